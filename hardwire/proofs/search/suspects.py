"""From the words on which a batch seemed to fail to a counterexample worth showing.

It should fail in any library's arithmetic, and be short enough to read. Nothing here is trusted.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial

import numpy as np

from hardwire.automata.finite import FiniteMachine
from hardwire.networks import evaluate
from hardwire.networks.base import FiniteNet
from hardwire.networks.ops import Product
from hardwire.networks.parameters import Parameters
from hardwire.proofs.checker.agreement import Goal
from hardwire.proofs.checker.arithmetic import FORMATS
from hardwire.proofs.checker.domain import Domain
from hardwire.proofs.failures.finite import confirm
from hardwire.proofs.search.runs import margins
from hardwire.proofs.verdicts import Counterexample
from hardwire.support.arrays import Array, Bools, Floats, Ints
from hardwire.support.budget import Budget
from hardwire.support.repeats import repeats
from hardwire.words import decode

# A failure is clear if it is this many times what a wider format changes, plus the contract's α.
_CLEAR = 8
_PATIENCE = 24  # Narrow failures after which the search settles for the first.
_SHAKES = 16  # Runs with random rounding errors, in all of which a clear failure must stay one.
_CANDIDATES, _LONGEST_SHORTENED = 96, 5_000


class Settled(Exception):
    """The search need not go on."""


class _ShakenOps(evaluate.NumpyOps):
    """Each term of a sum is off by up to one rounding ``unit``, at random."""

    def __init__(self, parameters: Parameters, unit: float) -> None:
        super().__init__(parameters)
        self.unit, self.random = unit, np.random.default_rng(0)

    def sum(self, *terms: Product[Array, Ints] | Array) -> Array:
        total = super().sum(*terms)
        for term in terms:
            error = self.random.uniform(-self.unit, self.unit, total.shape)
            total = total + error * super().sum(term)
        return total


class Suspects:
    """``best`` is the counterexample so far. A clear one, or many narrow ones, end the search."""

    def __init__(self, net: FiniteNet, machine: FiniteMachine, goal: Goal, domain: Domain) -> None:
        self.net, self.machine, self.goal, self.domain = net, machine, goal, domain
        self.wanted = goal.table.output_among(net.output_labels)
        self.best: Counterexample | None = None
        self.in_order = True  # Whether every word that is shorter than the next was right.
        self._letters: Sequence[int] = ()
        self._narrow = 0

    def report(self, letters: Sequence[int]) -> None:
        is_first, self.in_order = self.in_order, False  # A batch reports only one of its words.
        if (word := self._confirmed(letters)) is None:
            return
        is_clear = self._clearly_wrong([letters])[0, -1]
        if is_clear or self.best is None:
            is_shortest = is_first and len(word) == len(letters)
            self.best = Counterexample(word, is_shortest, is_narrow=not is_clear)
            self._letters = letters
        self._narrow += 1
        if is_clear or self._narrow > _PATIENCE:
            raise Settled

    def shorten(self, budget: Budget) -> None:
        """Drop repeats and stretches from a clear counterexample, while it stays one."""
        if self.best is None or self.best.is_shortest or self.best.is_narrow:
            return
        letters, random = self._letters, np.random.default_rng(0)
        while 0 < len(letters) <= _LONGEST_SHORTENED and budget.left:
            words = list(dict.fromkeys(_reductions(letters)))
            most = min(_CANDIDATES, 1 + (1 << 25) // max(self.net.stored.sparse_weights, 1))
            words = [tuple(letters), *(words[k] for k in random.permutation(len(words))[:most])]
            wrong = self._clearly_wrong(words, budget)
            cut = [
                word[: row.argmax()] for word, row in zip(words, wrong, strict=True) if row.any()
            ]
            shorter = min(cut, key=lambda word: (len(repeats(word)), len(word)), default=letters)
            if len(shorter) >= len(letters) or (word := self._confirmed(shorter)) is None:
                return
            letters, self.best = shorter, Counterexample(word)

    def _confirmed(self, letters: Sequence[int]) -> tuple[str, ...] | None:
        """The word, completed to one that counts, if it fails when it is run alone."""
        net, domain = self.net, self.domain
        if not domain.has_room(len(letters)):
            return None
        if (word := domain.completed(decode(letters, net.alphabet), net.alphabet)) is None:
            return None
        failure = confirm(net, self.machine, net.dtype, word)
        return word if failure and (not failure.is_only_at_start or domain.holds(())) else None

    @cached_property
    def _wide(self) -> FiniteNet:
        return self.net.astype("float64")

    def _clearly_wrong(self, words: Sequence[Sequence[int]], budget: Budget | None = None) -> Bools:
        """For each word and each length, whether that prefix fails by more than rounding could."""
        lengths = np.array([len(word) for word in words])
        tape = np.zeros((len(words), lengths.max()), dtype=np.int64)
        for row, word in zip(tape, words, strict=True):
            row[: len(word)] = word
        own = self._margins(self.net, tape, budget)
        wide = own if self._wide is self.net else self._margins(self._wide, tape, budget)
        doubt = np.nan_to_num(abs(own - wide), nan=0) + FORMATS[self.net.dtype].alpha
        is_clear = (own < -_CLEAR * doubt) & (np.arange(own.shape[1]) <= lengths[:, None])
        if is_clear.any() and not FORMATS[self.net.dtype].is_wide:
            # With so few bits, a sum of large terms can be right here by luck, and far off there.
            ops = _ShakenOps(self._wide.stored, FORMATS[self.net.dtype].unit)
            shaken = self._margins(self._wide, tape.repeat(_SHAKES, axis=0), budget, ops)
            is_clear &= (shaken < 0).reshape(len(tape), _SHAKES, -1).all(axis=1)
        return np.asarray(is_clear)

    @np.errstate(all="ignore")
    def _margins(
        self,
        net: FiniteNet,
        tape: Ints,
        budget: Budget | None,
        ops: evaluate.NumpyOps | None = None,
    ) -> Floats:
        """Infinite where nothing is asked, and where the time ran out."""
        found = np.full((len(tape), tape.shape[1] + 1), np.inf)
        values = evaluate.start(net).repeat(len(tape), axis=0)
        states = np.full(len(tape), self.goal.table.start)
        step = partial(evaluate.step, net) if ops is None else partial(net.step, ops)
        for length in range(found.shape[1]):
            if length:
                values = step(values, tape[:, length - 1])
                states = self.goal.table.delta[states, tape[:, length - 1]]
            if budget is not None and not budget.left:
                break
            leads = margins(evaluate.logits(net, values), self.wanted[states])
            found[:, length] = np.where(self.goal.judged[states], leads, np.inf)
        return found


def _reductions(letters: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """The word with one block repeated less often, or without a stretch of its blocks."""
    parts = repeats(letters)
    word, begins = tuple(letters), np.cumsum([0, *(len(block) * count for block, count in parts)])
    for index, (block, count) in enumerate(parts):
        for dropped in {1, 2, 3, 4, 6, count // 8, count // 4, count // 2}:
            if 0 < dropped < count:
                yield word[: begins[index]] + word[begins[index] + dropped * len(block) :]
        for size in {1, 2, 3, 4, 6, len(parts) // 4, len(parts) // 2}:
            if 0 < size <= len(parts) - index:
                yield word[: begins[index]] + word[begins[index + size] :]
