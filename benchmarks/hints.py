"""How much sooner a GRU, an LSTM and a linear recurrence learn a DFA that is partly wired.

Run: python -m benchmarks.hints

The hints and their rates were chosen on seeds below 100. The default initialisation gets the best
of its three rates on the very seeds that are reported.
"""

from itertools import product

import numpy as np
import torch
from torch import nn

import hardwire as hw

STATES, UNITS, LONGEST, MOST_EPOCHS, KNOWN = 10, 24, 8, 500, 0.75
SEEDS = range(5000, 5032)
HINTED_RATES = {"gru": 0.03, "lstm": 0.1, "softmax": 0.6}
DEFAULT_RATES = {"gru": (0.02, 0.03, 0.06), "lstm": (0.02, 0.03, 0.06), "softmax": (0.1, 0.3, 0.6)}
WORDS = np.array(list(product(range(2), repeat=LONGEST)))
# The shorter words are the prefixes of the longest. These weights count each of them once.
ONCE = 2.0 ** (torch.arange(LONGEST + 1) - LONGEST) / (2 ** (LONGEST + 1) - 1)


class Stock(nn.Module):
    """The scores after each prefix, from torch's own layer and its zero state."""

    def __init__(self, rnn, head):
        super().__init__()
        self.rnn, self.head = rnn, head

    def forward(self, tokens):
        states = self.rnn(torch.eye(2)[tokens.T])[0]
        return self.head(nn.functional.pad(states, (0, 0, 0, 0, 1, 0))).transpose(0, 1)


def minimal_dfa(random):
    while True:
        dfa = hw.catalog.random_dfa(STATES, seed=int(random.integers(2**32)))
        if len(dfa.minimize().states) == STATES:
            return dfa


def accepting(dfa):
    return np.isin(dfa.states, list(dfa.accepting))


def hinted(kind, dfa, is_known, seed):
    part = hw.DFA.from_table(np.where(is_known, dfa.table, -1), accepting(dfa))
    if kind == "softmax":
        net = hw.hint(part, "linear", spare_units=UNITS - STATES, seed=seed)
        return hw.export.to_torch(net).use_softmax()
    net = hw.hint(part, kind, spare_units=UNITS - 2 * STATES, seed=seed)
    return Stock(*hw.export.to_stock_torch(net))


def by_default(kind, seed):
    """torch's own initialisation. The linear recurrence's logits get that of a Linear."""
    torch.manual_seed(seed)
    head = nn.Linear(UNITS, 2)
    if kind != "softmax":
        return Stock(getattr(nn, kind.upper())(2, UNITS), head)
    logits = torch.empty(UNITS, UNITS, 2).uniform_(-1, 1) / UNITS**0.5
    weights = {"A": logits.softmax(0), "h0": torch.eye(UNITS)[0]}
    net = hw.from_weights(
        weights | {"W_out": head.weight, "b_out": head.bias}, "linear", alphabet="01"
    )
    return hw.export.to_torch(net).use_softmax()


def leads(model, dfa, words):
    """How far the right score is ahead after each prefix."""
    states = [np.zeros(len(words), dtype=int)]
    for letters in words.T:
        states.append(dfa.table[states[-1], letters])
    scores = model(torch.tensor(words))
    return (scores[..., 1] - scores[..., 0]) * torch.tensor(2 * accepting(dfa)[states].T - 1)


def trial(kind, start, rate, seed):
    """The epochs until every training word is right, and then the accuracy at length 100."""
    random = np.random.default_rng(seed)
    target, other = minimal_dfa(random), minimal_dfa(random)
    is_known = random.permutation(2 * STATES).reshape(STATES, 2) < KNOWN * 2 * STATES
    if start == "default":
        model = by_default(kind, seed)
    else:
        model = hinted(kind, target if start == "true hints" else other, is_known, seed)
    optimiser, epochs = torch.optim.Adam(model.parameters(), lr=rate), 0
    while epochs < MOST_EPOCHS and not ((lead := leads(model, target, WORDS)) > 0).all():
        optimiser.zero_grad()
        (nn.functional.softplus(-lead) * ONCE).sum().backward()
        optimiser.step()
        epochs += 1
    with torch.no_grad():
        is_right = leads(model, target, random.integers(2, size=(500, 100)))[:, -1] > 0
    return epochs, float(is_right.double().mean())


def arm(kind, start, rate, seeds=SEEDS):
    epochs, accuracy = np.transpose([trial(kind, start, rate, seed) for seed in seeds])
    low, median, high = np.percentile(epochs, [25, 50, 75])
    print(
        f"{kind}, {start}, rate {rate}: {median:g} epochs ({low:.0f} to {high:.0f}), "
        f"{(epochs < MOST_EPOCHS).sum()} of {len(seeds)} learned, "
        f"{np.median(accuracy):.0%} right at length 100",
        flush=True,
    )
    return median


def main():
    for kind, rate in HINTED_RATES.items():
        default = min(arm(kind, "default", each) for each in DEFAULT_RATES[kind])
        true, _ = (arm(kind, start, rate) for start in ("true hints", "wrong hints"))
        print(f"{kind}: {default / true:.1f} times as fast with true hints", flush=True)


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    main()
