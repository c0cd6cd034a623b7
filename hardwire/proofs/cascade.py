"""The verdict on a cascade, from its patterns of on-units."""

from collections.abc import Callable

import numpy as np

from hardwire.automata.equivalence import compare
from hardwire.automata.finite import FiniteMachine, lower
from hardwire.automata.table import Table
from hardwire.networks.activations import off_value
from hardwire.networks.cascade import CascadeNet
from hardwire.proofs.checker.arithmetic import FORMATS, Rejected, assumptions
from hardwire.proofs.checker.cascade import Certificate, check
from hardwire.proofs.checker.patterns import check_pairs
from hardwire.results import Verdict
from hardwire.support import limits
from hardwire.support.arrays import Array, Bools, row_classes
from hardwire.support.budget import Budget, OutOfBudget, require_room

_TASK = "the proof of the cascade"
_BATCH = 1 << 22  # Activations in one step: a deep cascade pays for each level once a batch.


def prove(
    net: CascadeNet, machine: FiniteMachine, arithmetic: str, budget: Budget | None = None
) -> Verdict:
    """Certify ``net``, or refute it if it provably follows another automaton."""
    table = lower(machine).in_order(net.alphabet)
    try:
        with (budget or Budget.default()).search(_TASK, "moves") as spend:
            certificate = find(net, spend)
            levels, margin = check(net, certificate, FORMATS[arithmetic], spend)
        automaton = Table(
            alphabet=net.alphabet,
            labels=net.output_labels,
            names=(),
            delta=certificate.successor,
            output=certificate.label,
            start=len(certificate.patterns),
        )
        comparison = compare(automaton, table)
        if comparison.word is not None:
            return Verdict(status="refuted", arithmetic=arithmetic, counterexample=comparison.word)
        check_pairs(automaton, table, comparison.pairs)
    except (Rejected, OutOfBudget) as refusal:
        return Verdict(status="unknown", arithmetic=arithmetic, reason=str(refusal))
    off, on = (f"[{low + 0:.6g}, {high + 0:.6g}]" for low, high in zip(*levels, strict=True))
    return Verdict(
        status="certified",
        arithmetic=arithmetic,
        margin=margin,
        assumptions=assumptions(arithmetic, net.activation),
        details=(
            f"invariant: {len(certificate.patterns):,} patterns, on in {on} and off in {off}",
        ),
    )


def find(net: CascadeNet, spend: Callable[[int], object]) -> Certificate:
    """Guess the automaton: step from each pattern's ideal point, and round to a pattern.

    Only the units with a self-loop affect the next step, so patterns that agree on those share
    their moves. So do letters with the same weights.
    """
    off, remembers = off_value(net.activation), np.flatnonzero(net.w_self != 0)
    letters, classes = row_classes(net.w_in.T)

    def ideal(patterns: Bools) -> Array:
        return np.array([off, 1], dtype=net.h0.dtype)[patterns.view(np.uint8)]

    numbers: dict[bytes, int] = {}
    memories: dict[bytes, int] = {}
    patterns, memory_of, labels, moves = [], [], [], []
    waiting, size = [net.h0], 1 + _BATCH // (1 + net.units * len(letters))
    while waiting:
        sources, waiting = np.repeat(waiting[:size], len(letters), axis=0), waiting[size:]
        with np.errstate(all="ignore"):
            reached = net.step(sources, np.resize(letters, len(sources))) > (1 + off) / 2
        fresh = []
        for row, key in enumerate(map(bytes, np.packbits(reached, axis=1))):
            if key not in numbers:
                numbers[key] = len(numbers)
                fresh.append(row)
            moves.append(numbers[key])
        patterns.append(reached[fresh])
        points = ideal(patterns[-1])
        with np.errstate(all="ignore"):
            labels.append(net.scores(points).argmax(axis=1))
        for point, bits in zip(points, patterns[-1][:, remembers], strict=True):
            if (key := np.packbits(bits).tobytes()) not in memories:
                memories[key] = len(memories) + 1
                waiting.append(point)
            memory_of.append(memories[key])
        # Each pattern is held twice, and the checker keeps several integers for each move.
        each = 2 * net.units + 100 * len(net.alphabet) + 200
        require_room(limits.SEARCH_BYTES, len(numbers) * each, _TASK)
        spend(len(sources))
    table = np.array(moves, dtype=np.int64).reshape(len(memories) + 1, len(letters))
    return Certificate(
        patterns=np.concatenate(patterns),
        successor=table[[*memory_of, 0]][:, classes],
        label=np.concatenate([*labels, net.scores(net.h0[None]).argmax(axis=1)]),
    )
