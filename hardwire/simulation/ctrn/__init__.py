"""Runs a continuous-time network on a word, by integrating its equation in float64."""

from collections.abc import Iterator

import numpy as np

from hardwire.networks.ctrn import ContinuousNet, Reader
from hardwire.results import Run, Trace, run_from_labels
from hardwire.simulation.ctrn.signals import strobed
from hardwire.support import limits
from hardwire.support.arrays import Floats, Ints
from hardwire.support.errors import HardwireError
from hardwire.support.progress import progress
from hardwire.words import Word, decode, encode

# A wired network forgets its errors within a symbol, and its margin is a million times this.
TOLERANCE = 1e-7


def run(net: ContinuousNet, word: Word, max_steps: int | None = None) -> Run:
    """The verdict or the outputs that the network gives at the whole times."""
    reader_of(net)
    blocks = states(net, encode(word, net.alphabet))
    said = [label for block in blocks for label in _labels(net, block)]
    return run_from_labels(net.output_labels, said)


def trace(net: ContinuousNet, word: Word, max_steps: int | None = None) -> Trace:
    """The run, with y after each symbol."""
    reader_of(net)
    letters = encode(word, net.alphabet)
    limits.TRACE.check((len(letters) + 1) * net.units, "the trace")
    values = np.concatenate(list(states(net, letters)))
    outputs = _labels(net, values)
    return Trace(
        unit_names=net.unit_names,
        values=values,
        inputs=("", *decode(letters.tolist(), net.alphabet)),
        outputs=tuple(outputs),
        run=run_from_labels(net.output_labels, outputs),
    )


def states(net: ContinuousNet, letters: Ints, tolerance: float = TOLERANCE) -> Iterator[Floats]:
    """y after each prefix of a word, the empty one first, a block of rows at a time."""
    from hardwire.simulation.ctrn import adaptive

    signal = strobed(net, reader_of(net).strobe, letters)
    with progress("integrating", total=len(letters) + 1, unit="symbol") as advance:
        for block in adaptive.blocks(signal, np.arange(len(letters) + 1.0), tolerance):
            advance(len(block))
            yield block


def reader_of(net: ContinuousNet) -> Reader:
    if net.reader is None:
        raise HardwireError(
            "this CTRN has no alphabet and no readout, so it cannot read words. Use integrate, "
            "or compile a machine with the memory 'ctrn'."
        )
    return net.reader


def _labels(net: ContinuousNet, values: Floats) -> list[str | None]:
    best = reader_of(net).out.apply(values).argmax(axis=1)
    return [net.output_labels[index] for index in best.tolist()]
