"""Ordinary training on short words, for a network that has not yet learned its machine.

Boxes cannot teach it: where the states are not told apart, they all shrink to one box.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from hardwire.export.modules.torch_ops import TorchOps
from hardwire.networks.base import FiniteNet
from hardwire.proofs.checker.proof import NO_CLAIM
from hardwire.proofs.search.recent import Graph
from hardwire.support.arrays import Ints
from hardwire.training.tuning import Tuning

_TAIL = 10  # Random letters after the longest word that is needed to reach a node.
_BATCH, _TEST_WORDS = 64, 512
_RATE, _STEPS, _TEST_EVERY = 0.01, 2000, 50


def warmed_up(
    net: FiniteNet,
    nodes: Graph,
    label: Ints,
    random: np.random.Generator,
    spend: Callable[[int], None],
) -> FiniteNet:
    """``net`` after training until it is right on a sample."""
    tuning = Tuning(net)
    weights = tuning.weights
    optimizer, access = torch.optim.Adam(weights.values(), _RATE, fused=True), _access(nodes)

    def scores_and_labels(count: int) -> tuple[Tensor, Tensor]:
        words, visited = _sample(nodes, access, count, random)
        wanted = torch.from_numpy(label[visited]).long().flatten()
        claimed = wanted != NO_CLAIM
        return _logits(net, weights, words).flatten(0, 1)[claimed], wanted[claimed]

    for step in range(_STEPS):
        if step % _TEST_EVERY == 0:
            with torch.no_grad():
                logits, wanted = scores_and_labels(_TEST_WORDS)
            if (logits.argmax(1) == wanted).all():
                break
        optimizer.zero_grad()
        with torch.enable_grad():
            torch.autograd.backward(torch.nn.functional.cross_entropy(*scores_and_labels(_BATCH)))
        tuning.restrict_gradients()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
        spend(1)
    return tuning.network() if step else net


def _access(nodes: Graph) -> Ints:
    """A shortest word to each node, padded with -1. The nodes are in breadth-first order."""
    words: dict[int, list[int]] = {0: []}
    for source, row in enumerate(nodes.successor.tolist()):
        for letter, target in enumerate(row):
            if target not in words:
                words[target] = [*words[source], letter]
    padded = np.full((len(words), max(map(len, words.values())) + _TAIL), -1)
    for node, word in words.items():
        padded[node, : len(word)] = word
    return padded


def _sample(
    nodes: Graph, access: Ints, count: int, random: np.random.Generator
) -> tuple[Ints, Ints]:
    """Words that go to a random node and then on at random, and the node after each prefix."""
    words = access[random.integers(len(access), size=count)]
    words = np.where(words < 0, random.integers(nodes.successor.shape[1], size=words.shape), words)
    visited = np.zeros((count, words.shape[1] + 1), dtype=np.int64)
    for time, letters in enumerate(words.T):
        visited[:, time + 1] = nodes.successor[visited[:, time], letters]
    return words, visited


def _logits(net: FiniteNet, weights: dict[str, Tensor], words: Ints) -> Tensor:
    """After each prefix, (words, length + 1, labels)."""
    ops = TorchOps(weights)
    states = [net.start(ops).reshape(1, -1).expand(len(words), -1)]
    for letters in torch.from_numpy(words).T:
        states.append(net.step(ops, states[-1], letters))
    logits: Tensor = net.logits(ops, torch.stack(states, dim=1).flatten(0, 1))
    return logits.reshape(len(words), len(states), -1)
