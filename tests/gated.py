"""Damaged GRUs and LSTMs, and stock torch's opinion of them."""

import numpy as np
import torch

import hardwire as hw
from tests.recurrences import FORMATS, trial_words, verdicts_of


def is_right_in_torch(net, dfa, tokens):
    """After every prefix of ``tokens``, (words, length), the empty one too."""
    rnn, head = hw.export.to_stock_torch(net)
    with torch.no_grad():
        states = rnn(torch.eye(len(dfa.alphabet), dtype=head.weight.dtype)[tokens.T])[0]
        scores = head(torch.cat([torch.zeros_like(states[:1]), states]))
    accepts = scores.argmax(2).T.numpy() == net.output_labels.index("accept")
    return bool(scores.isfinite().all()) and np.array_equal(accepts, verdicts_of(dfa, tokens))


def damaged(memory, seed):
    """A machine, and its network with up to four weights moved.

    A gate's weights are in the hundreds and the head's are about 1, so the moves span both.
    """
    random, dtype = np.random.default_rng(seed), FORMATS[seed % 3]
    dfa = hw.catalog.random_dfa(3 + seed % 5, 2 + seed % 2, seed=seed)
    net = hw.compile(dfa, memory, dtype=dtype, certify=False)
    weights = {name: array.astype(float) for name, array in net.weights().items()}
    for _ in range(random.integers(1, 5)):
        name = random.choice([name for name in weights if name != "h0"])
        size = random.uniform(0, 1.2) if name.endswith("out") else random.uniform(0, 400)
        weights[name].flat[random.integers(weights[name].size)] += random.choice([-1, 1]) * size
    names = {"alphabet": net.alphabet, "output_labels": net.output_labels}
    return dfa, hw.from_weights(weights, memory, activation="tanh", dtype=dtype, **names)


def judge_damaged(memory, seed, seconds):
    """The verdict, and whether stock torch goes wrong."""
    dfa, net = damaged(memory, seed)
    tokens = trial_words(len(dfa.alphabet), seed)
    return hw.verify(net, dfa, seconds=seconds), not is_right_in_torch(net, dfa, tokens)
