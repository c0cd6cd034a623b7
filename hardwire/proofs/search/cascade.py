"""Finding the automaton of patterns that a cascade seems to follow."""

from collections.abc import Callable

import numpy as np

from hardwire.networks import evaluate
from hardwire.networks.activations import off_value
from hardwire.networks.cascade import CascadeNet
from hardwire.proofs.checker.arithmetic import Format
from hardwire.proofs.checker.cascade import Certificate
from hardwire.proofs.checker.proof import Automaton
from hardwire.proofs.search import Proposals
from hardwire.proofs.search.switches import require_plain_units
from hardwire.support import limits
from hardwire.support.arrays import Array, Bools, row_classes
from hardwire.support.budget import Budget, require_room

_TASK = "the proof of the cascade"
_BATCH = 1 << 22  # Activations in one step: a deep cascade pays for each level once a batch.


def propose(net: CascadeNet, machine: object, fmt: Format, budget: Budget) -> Proposals:
    require_plain_units(net, threshold=(1 + off_value(net.activation)) / 2)
    with budget.search(_TASK, "moves") as spend:
        certificate = find(net, spend)
    yield certificate


def guess(net: CascadeNet, budget: Budget) -> Automaton:
    """The automaton alone, for a caller that has no machine yet."""
    require_plain_units(net, threshold=(1 + off_value(net.activation)) / 2)
    with budget.search("reading the cascade", "moves") as spend:
        return find(net, spend).automaton


def find(net: CascadeNet, spend: Callable[[int], object]) -> Certificate:
    """Guess the automaton: step from each pattern's ideal point, and round to a pattern.

    Only the units with a self-loop affect the next step, so patterns that agree on those share
    their moves. So do letters with the same weights.
    """
    off, remembers = off_value(net.activation), np.flatnonzero(net.w_self != 0)
    letters, classes = row_classes(net.w_in.T)

    levels = np.array([off, 1], dtype=net.h0.dtype)

    def ideal(patterns: Bools) -> Array:
        return np.asarray(np.where(patterns, levels[1], levels[0]))

    numbers: dict[bytes, int] = {}
    memories: dict[bytes, int] = {}
    patterns, memory_of, labels, moves = [], [], [], []
    waiting, size = [net.h0], 1 + _BATCH // (1 + net.units * len(letters))
    while waiting:
        sources, waiting = np.repeat(waiting[:size], len(letters), axis=0), waiting[size:]
        with np.errstate(all="ignore"):
            reached = evaluate.step(net, sources, np.resize(letters, len(sources))) > (1 + off) / 2
        fresh = []
        for row, key in enumerate(map(bytes, np.packbits(reached, axis=1))):
            if key not in numbers:
                numbers[key] = len(numbers)
                fresh.append(row)
            moves.append(numbers[key])
        patterns.append(reached[fresh])
        points = ideal(patterns[-1])
        with np.errstate(all="ignore"):
            labels.append(evaluate.scores(net, points).argmax(axis=1))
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
        label=np.concatenate([*labels, evaluate.scores(net, net.h0[None]).argmax(axis=1)]),
    )
