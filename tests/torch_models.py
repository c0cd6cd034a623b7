"""Models as people write them, in plain PyTorch."""

import torch
from torch import nn

import hardwire as hw


class Classifier(nn.Module):
    """An embedding, a recurrent module and a head, under names of its own."""

    def __init__(self, cell=nn.GRU, rows=2, size=5, layers=1, head=None, seed=0):
        super().__init__()
        torch.manual_seed(seed)
        self.lookup = nn.Embedding(rows, 3)
        self.core = cell(3, size, num_layers=layers, batch_first=True)
        self.fc = nn.Linear(size, 2) if head is None else head()

    def forward(self, tokens):
        return self.fc(self.core(self.lookup(tokens))[0][:, -1])


def wired(name, memory="gru", rows=("0", "1")):
    """A ``Classifier`` that is right for a machine. A row that is not 0 or 1 is never used."""
    weights = hw.compile(hw.catalog.get(name), memory).weights()
    weights = {key: torch.from_numpy(array) for key, array in weights.items()}
    assert not weights["h0"].any()
    model = Classifier(
        {"gru": nn.GRU, "lstm": nn.LSTM}[memory], len(rows), weights["W_out"].shape[1]
    )
    weights["weight_ih_l0"] = nn.functional.pad(weights["weight_ih_l0"], (0, 1))
    model.core.load_state_dict({key: weights[key] for key in model.core.state_dict()})
    model.fc.load_state_dict({"weight": weights["W_out"], "bias": weights["b_out"]})
    model.lookup.weight.data = torch.eye(3)[["01".find(row) for row in rows]]
    return model
