"""Wire half of a language, learn the rest, prove the result right, and export it to ONNX.

It needs the extras torch and onnx, and writes learned.onnx in the present folder.
"""

from itertools import product

import torch

import hardwire as hw

# The language is "no three 0s in a row". Four of its eight moves are known.
target = hw.catalog.get("tomita4")
known = hw.DFA(
    {"none": {"0": "one", "1": "none"}, "one": {"0": "two"}, "two": {"0": "three"}},
    start="none",
    accepting=["none", "one", "two"],
)
module = hw.export.to_torch(hw.hint(known, spare_units=2))
optimiser = torch.optim.Adam(module.parameters(), lr=0.1)
words = [word for length in range(7) for word in product("01", repeat=length)]

for _ in range(10):
    tokens, lengths = module.encode(words)
    labels = torch.tensor([target.run(word).accept for word in words]).long()
    for _ in range(50):
        loss = torch.nn.functional.cross_entropy(module(tokens, lengths)[:, -1], labels)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    net = hw.from_torch(module)
    verdict = hw.verify(net, target)
    print(f"{verdict.status}, at a loss of {loss.item():.2g} on {len(words)} words")
    if verdict:
        hw.export.to_onnx(net, "learned.onnx")
        break
    if verdict.counterexample is not None:
        words.append(verdict.counterexample)
else:
    raise SystemExit("No network was certified, so none was exported.")
