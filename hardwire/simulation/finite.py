"""Runs of a finite-state memory, in the network's own arithmetic."""

from collections.abc import Callable, Iterable
from itertools import pairwise

import numpy as np

from hardwire.networks import evaluate
from hardwire.networks.base import FiniteNet
from hardwire.results import Run, Trace, is_acceptor, run_from_labels, run_from_outputs
from hardwire.simulation.dispatch import advance
from hardwire.support import limits
from hardwire.support.arrays import Array, Bools, Ints, batches
from hardwire.support.progress import progress
from hardwire.words import Word, decode, encode, encode_many

_HELD = 1 << 24  # Activations in memory at once.


def run(net: FiniteNet, word: Word, max_steps: int | None = None) -> Run:
    letters = encode(word, net.alphabet)
    return _runs(net, letters, np.array([0, len(letters)]))[0]


def run_many(net: FiniteNet, words: Iterable[Word] | Ints) -> list[Run]:
    return _runs(net, *encode_many(words, net.alphabet))


def accepts_many(net: FiniteNet, words: Iterable[Word] | Ints) -> Bools:
    labels = last_labels(net, *encode_many(words, net.alphabet))
    return np.asarray(labels == net.output_labels.index("accept"))


def trace(net: FiniteNet, word: Word, max_steps: int | None = None) -> Trace:
    letters = encode(word, net.alphabet)
    limits.TRACE.check((len(letters) + 1) * net.units, "a trace of this word")
    values = _starts(net, len(letters) + 1)
    with progress("tracing", len(letters), "symbol") as report:
        advance(net, _starts(net, 1), letters, np.array([0, len(letters)]), report, values[1:])
    said = [net.output_labels[label] for label in _labels(net, values).tolist()]
    return Trace(
        unit_names=net.unit_names,
        values=values,
        inputs=("", *decode(letters.tolist(), net.alphabet)),
        outputs=tuple(said),
        run=run_from_labels(net.output_labels, said),
    )


def last_labels(net: FiniteNet, letters: Ints, first: Ints) -> Ints:
    """The index of the label after each word."""
    labels, size = np.empty(len(first) - 1, dtype=np.int64), max(_HELD // _width(net), 1)
    with progress("running", len(letters), "symbol") as report:
        for begin in range(0, len(labels), size):
            part = first[begin : begin + size + 1]
            states = _starts(net, len(part) - 1)
            advance(net, states, letters, part, report)
            labels[begin : begin + size] = _labels(net, states)
    return labels


def prefix_labels(net: FiniteNet, letters: Ints, first: Ints) -> Ints:
    """The index of the label after each of ``letters``."""
    labels, size = np.empty(len(letters), dtype=np.int64), max(_HELD // _width(net), 1)
    with progress("running", len(letters), "symbol") as report:
        for words in batches(np.diff(first) + 1, size):
            part = first[words[0] : words[-1] + 2]
            _label_words(net, letters, part, size, labels, report)
    return labels


def _label_words(
    net: FiniteNet,
    letters: Ints,
    first: Ints,
    size: int,
    labels: Ints,
    report: Callable[[int], object],
) -> None:
    """Fill in the ``labels`` of some words, ``size`` symbols at a time."""
    states = _starts(net, len(first) - 1)
    for begin, end in pairwise([*range(first[0], first[-1], size), first[-1]]):
        history = np.empty((end - begin, net.units), dtype=states.dtype)
        advance(net, states, letters[begin:end], first.clip(begin, end) - begin, report, history)
        labels[begin:end] = _labels(net, history)


def _runs(net: FiniteNet, letters: Ints, first: Ints) -> list[Run]:
    if is_acceptor(net.output_labels):
        verdicts = [Run(accept=label == "accept") for label in net.output_labels]
        return [verdicts[label] for label in last_labels(net, letters, first).tolist()]
    opening = net.output_labels[_labels(net, _starts(net, 1))[0]]
    said = [net.output_labels[label] for label in prefix_labels(net, letters, first).tolist()]
    return [
        run_from_outputs([opening, *said[begin:end]]) for begin, end in pairwise(first.tolist())
    ]


def _starts(net: FiniteNet, count: int) -> Array:
    return evaluate.start(net).repeat(count, axis=0)


def _labels(net: FiniteNet, states: Array) -> Ints:
    with np.errstate(over="ignore", invalid="ignore"):
        return np.asarray(evaluate.scores(net, states).argmax(axis=1))


def _width(net: FiniteNet) -> int:
    return max(net.units, *net.out.weights.shape)
