"""Run the exported files in a folder, as someone without hardwire would. Print what is wrong."""

import json
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import torch

sys.modules["hardwire"] = None  # Importing it now fails.


def from_onnx(path):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    facts = session.get_modelmeta().custom_metadata_map
    names = [json.loads(facts[key]) for key in ("alphabet", "output_labels")]
    return *names, lambda tokens: session.run(["scores"], {"tokens": tokens})[0].argmax(2)


def from_stock(path):
    saved = torch.load(path, weights_only=True)
    units, symbols = saved["head"]["weight"].shape[1], len(saved["alphabet"])
    dtype = saved["head"]["bias"].dtype
    assert str(dtype) == f"torch.{path.suffixes[0][1:]}"
    options = {"nonlinearity": saved["nonlinearity"]} if saved["module"] == "RNN" else {}
    rnn = getattr(torch.nn, saved["module"])(symbols, units, dtype=dtype, **options)
    head = torch.nn.Linear(units, len(saved["output_labels"]), dtype=dtype)
    rnn.load_state_dict(saved["rnn"])
    head.load_state_dict(saved["head"])

    @torch.no_grad()
    def run(tokens):
        states = torch.zeros(1, len(tokens), units, dtype=dtype)
        if tokens.size:
            inputs = torch.eye(symbols, dtype=dtype)[tokens.T]
            states = torch.cat([states, rnn(inputs)[0]])
        return head(states).argmax(2).T.numpy()

    return saved["alphabet"], saved["output_labels"], run


def main(folder):
    ran, wrong = 0, []
    for path in sorted([*folder.glob("*.onnx"), *folder.glob("*.pt")]):
        alphabet, labels, run = (from_onnx if path.suffix == ".onnx" else from_stock)(path)
        for words, outputs in json.loads((folder / f"{path.name.split('.')[0]}.json").read_text()):
            tokens = np.array([[alphabet.index(a) for a in word] for word in words], dtype=np.int64)
            if [[labels[k] for k in row] for row in run(tokens)] != outputs:
                wrong.append([path.name, len(words[0])])
        ran += 1
    print(json.dumps({"ran": ran, "wrong": wrong}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
