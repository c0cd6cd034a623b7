"""Cascades under periodic input: Lemmas 4-1 to 4-4, and Theorems 4-6 to 4-8."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import sympy
from numpy.typing import ArrayLike

from hardwire.automata import catalog
from hardwire.automata.finite import DFA, lower
from hardwire.automata.monoid import find_cycle
from hardwire.automata.witnesses import Cycle
from hardwire.encodings.request import Obstructed
from hardwire.networks import evaluate
from hardwire.networks.cascade import CascadeNet
from hardwire.proofs.checker.witnesses import check_cycle
from hardwire.proofs.theorems.algebra import logistic, same, size
from hardwire.proofs.theorems.claims import Check, Claim, Failed, Trials, require
from hardwire.proofs.theorems.tools import SECONDS, built, certify, moore, small_tables
from hardwire.results import ACCEPTOR_LABELS
from hardwire.simulation.periods import measure_period
from hardwire.support.budget import Budget

_SATURATED = 1000  # At sums of this size the logistic is exactly 0 or 1 in float64.
_SPREAD = 6.0  # Of random weights. A unit can latch or oscillate from a self-weight of ±4 on.
_TURNS = 200
_LOOPS = [word for n in range(1, 7) for word in product((0, 1), repeat=n)]
_ODD, _EVEN = (1, 3, 5), (2, 4)


def allowed_period(period: Any, negative: bool = True) -> Any:
    """What a unit's period must divide, if its self-weight may be ``negative``."""
    if not negative:
        return period
    return period * (1 + period % 2)  # An odd period doubles. This form takes a symbol too.


def _cascade(w_in: ArrayLike, w_lower: ArrayLike, w_self: ArrayLike, h0: ArrayLike) -> CascadeNet:
    units, letters = np.shape(w_in)
    silent = {"bias": np.zeros(units), "W_out": np.zeros((2, units)), "b_out": np.zeros(2)}
    return CascadeNet.from_arrays(
        {"W_in": w_in, "W_lower": w_lower, "w_self": w_self, "h0": h0, **silent},
        alphabet=tuple(map(str, range(letters))),
        output_labels=ACCEPTOR_LABELS,
        unit_names=tuple(map(str, range(units))),
        activation="sigmoid",
        dtype="float64",
    )


def unit_step(drive: Any, weight: Any, value: Any) -> Any:
    """A unit's next value. Its ``drive`` is what the symbol and the units below add to its sum."""
    return logistic(drive + weight * value)


def the_library_steps_so(_: Trials) -> str:
    """The symbolic checks are about ``unit_step``, so the library's cascade is held against it."""
    w_in, w_self = np.array([[1, -2], [0.5, 3], [-1, 0.25]]), np.array([2, -5, 1.5])
    w_lower = np.array([[0, 0, 0], [1.5, 0, 0], [-2, 0.75, 0]])
    word = "0110"
    net = _cascade(w_in, w_lower, w_self, [0.25, 0.5, 0.75])
    new = evaluate.start(net)[0]
    for letter in word:
        old, new = new, evaluate.step(net, new[None], np.array([int(letter)]))[0]
        drives = w_in[:, int(letter)] + w_lower @ new
        due = [float(unit_step(*parts)) for parts in zip(drives, w_self, old, strict=True)]
        require(np.allclose(new, due), f"the library's cascade steps to {new}, not to {due}")
    return (
        "the symbolic check is about the equation s ← σ(drive + w·s). The library's cascade of "
        f"{len(w_self)} units follows that equation on a word of {len(word)} symbols."
    )


def _require_increasing(weight: Any, steps: Any) -> None:
    """By the chain rule, so many steps have the slope w^steps times positive numbers."""
    drive, value = sympy.symbols("λ s", real=True)
    factor = sympy.diff(unit_step(drive, weight, value), value) / weight
    require(
        factor.is_positive and (weight ** sympy.expand(steps)).is_positive,
        f"{steps} steps may reverse order",
    )


def even_steps_increase(_: Trials) -> str:
    _require_increasing(sympy.Symbol("w", positive=True), allowed_period(size("n"), negative=False))
    _require_increasing(sympy.Symbol("w", negative=True), allowed_period(2 * size("k")))
    return (
        "if w > 0 or n is even, n steps of a logistic unit are an increasing map, for any drive. "
        "Its iterates are then monotone and bounded, so they converge."
    )


def two_periods_increase(_: Trials) -> str:
    _require_increasing(sympy.Symbol("w", negative=True), allowed_period(2 * size("k") - 1))
    return "if w < 0 and n is odd, 2n steps are an increasing map, so its iterates converge."


def induction_step(even: bool, _: Trials) -> str:
    period = 2 * size("k") if even else 2 * size("k") - 1
    allowed = allowed_period(period)
    _require_increasing(sympy.Symbol("w", negative=True), allowed)
    require(same(allowed_period(allowed), allowed), "a higher unit can lengthen the period again")
    kind, steps = ("even", "n") if even else ("odd", "2n")
    return (
        f"for an {kind} input period n, if the units below repeat every {steps} steps, those steps "
        "are an increasing map of the next unit, so it settles too. The lower units only converge "
        "to such a drive; the manual argues that this is enough, which is not checked here."
    )


def all_threshold_units(cases: Sequence[tuple[int, int]], _: Trials) -> str:
    """At each step the drive forces a threshold unit off, forces it on, or leaves it to itself."""
    runs = 0
    for (period, sign), start in product(cases, (0, 1)):
        drives = _SATURATED * np.array([[-3, -sign, 3]])
        unit = _cascade(drives, [[0]], [2 * sign * _SATURATED], [start])
        found = [measure_period(unit, loop) for loop in product("012", repeat=period)]
        allowed, runs = allowed_period(period, sign < 0), runs + len(found)
        require(
            all(length and allowed % length == 0 for length in found),
            f"a drive of period {period} gives the periods {set(found)}",
        )
    return (
        f"a threshold unit obeys this in all {runs:,} cases of a start, a sign of w and a drive "
        f"with such a period up to {max(cases)[0]}."
    )


def random_cascades(units: int, cases: Sequence[tuple[int, int]], trials: Trials) -> str:
    """Each case is an input period, and the sign of the self-weights or 0 for either."""
    random = trials.random
    outcomes: Counter[str] = Counter()
    for trial in range(trials.count):
        period, sign = cases[trial % len(cases)]
        w_self = random.normal(0, 2 * _SPREAD, units)
        if sign:
            w_self = sign * abs(w_self)
        w_lower = np.tril(random.normal(0, _SPREAD, (units, units)), -1)
        # Centred sums keep the units away from saturation, where every period is trivially right.
        centre = (w_self + w_lower.sum(axis=1))[:, None] / 2
        w_in = random.normal(0, _SPREAD / 4, (units, period)) - centre
        net = _cascade(w_in, w_lower, w_self, random.random(units))
        length = measure_period(net, net.alphabet, turns=_TURNS)
        obeys = length is None or allowed_period(period, sign <= 0) % length == 0
        require(obeys, f"trial {trial} has period {length} under input of period {period}")
        if length is None:
            outcomes["unsettled"] += 1
        elif length > period:
            outcomes["doubled"] += 1
        else:
            outcomes["kept"] += 1
    # About 1 in 20 fails to settle, so more than a few would hide whatever those runs do.
    require(
        outcomes["unsettled"] <= 3 + trials.count // 4, f"{outcomes['unsettled']} never settled"
    )
    subject = "logistic units" if units == 1 else f"cascades of {units} logistic units"
    return (
        f"of {trials.count} random {subject}, {outcomes['kept']} settled into a divisor of the "
        f"input's period, {outcomes['doubled']} into twice it, and {outcomes['unsettled']} had not "
        f"settled after {_TURNS} turns."
    )


def _breaks_rule(rows: list[tuple[int, ...]], loops: Sequence[tuple[int, ...]]) -> bool:
    """Whether some loop drives the states round a cycle whose length the rule forbids."""
    for loop, start in product(loops, range(len(rows))):
        visited = [start]
        # Long enough to be on the cycle, and then to test it.
        for letter in loop * (len(rows) + 2):
            visited.append(rows[visited[-1]][letter])
        if visited[-1] != visited[-1 - allowed_period(len(loop))]:
            return True
    return False


def _has_cascade(rows: list[tuple[int, ...]]) -> bool:
    """Either answer is checked: the cascade by its certificate, and the refusal by its witness."""
    machine = moore(rows)
    try:
        net = built(machine, "lrsi").net
    except Obstructed as refusal:
        if not isinstance(refusal.witness, Cycle):
            raise Failed(f"the table {rows} is refused without a witness") from None
        check_cycle(lower(machine), refusal.witness, even=True)
        return False
    certify(net, machine)
    return True


def refused_tables(loops: Sequence[tuple[int, ...]], _: Trials) -> str:
    tables = [rows for rows in small_tables() if _breaks_rule(rows, loops)]
    for rows in tables:
        require(not _has_cascade(rows), f"the table {rows} has such a cycle, and a cascade")
    return (
        f"each of the {len(tables)} two-letter tables with up to three states that has such a "
        "cycle is refused a cascade, with a checked loop of even length on which it never settles."
    )


def rule_is_exact(_: Trials) -> str:
    answers = Counter[bool]()
    for rows in small_tables():
        possible = _has_cascade(rows)
        answers[possible] += 1
        require(possible != _breaks_rule(rows, _LOOPS), f"the rule misjudges the table {rows}")
    return (
        f"of all {answers.total()} two-letter tables with up to three states, the {answers[False]} "
        f"that break the rule are refused with a checked witness. The other {answers[True]} have "
        "certified cascades, so on these the rule is sufficient too."
    )


def parity_cycles(_: Trials) -> str:
    parity = catalog.get("parity")
    assert isinstance(parity, DFA)
    table = lower(parity)
    cycle = find_cycle(table, Budget.of(SECONDS), even=True)
    if cycle is None:
        raise Failed("parity has no cycle on a loop of even length")
    check_cycle(table, cycle, even=True)
    symbols = cycle.period * len(cycle.loop)
    require(symbols > 2, f"parity repeats every {symbols} symbols")
    return (
        f"on '{''.join(cycle.loop)}' over and over, parity has a period of {symbols} symbols. "
        f"That is {cycle.period} loops, which is the period that analyze reports."
    )


def printed_oscillator(_: Trials) -> str:
    periods = [measure_period(_cascade([[-w / 2]], [[0]], [w], [0]), "0") for w in (-1, -5)]
    require(periods == [1, 2], f"the self-weights -1 and -5 give the periods {periods}")
    return (
        "the proof makes an oscillator from the self-weight -1. The logistic's slope is at most "
        "1/4, so that unit settles. It takes a weight below -4: at -5 the period is 2."
    )


_ONE_UNIT = [(n, 1) for n in _ODD + _EVEN] + [(n, -1) for n in _EVEN]
_DOUBLING = [(n, -1) for n in _ODD]
_SAME_STEP = Check("example", the_library_steps_so)
_EVEN_STEP = Check("symbolic", partial(induction_step, True))
_ODD_STEP = Check("symbolic", partial(induction_step, False))


def _cascades(*periods: int) -> Check:
    return Check("random trials", partial(random_cascades, 6, [(n, 0) for n in periods]))


CLAIMS = (
    Claim(
        id="lemma-4-1",
        statement="If a unit's drive has period n, and n is even or its self-weight is positive, "
        "the unit settles into a period that divides n.",
        checks=(
            Check("symbolic", even_steps_increase),
            _SAME_STEP,
            Check("exhaustive", partial(all_threshold_units, _ONE_UNIT)),
            Check("random trials", partial(random_cascades, 1, _ONE_UNIT)),
        ),
    ),
    Claim(
        id="lemma-4-2",
        statement="If a unit's drive has an odd period n and its self-weight is negative, the unit "
        "settles into a period that divides 2n.",
        checks=(
            Check("symbolic", two_periods_increase),
            _SAME_STEP,
            Check("exhaustive", partial(all_threshold_units, _DOUBLING)),
            Check("random trials", partial(random_cascades, 1, _DOUBLING)),
        ),
    ),
    Claim(
        id="lemma-4-3",
        statement="Under input of even period n, every unit of a cascade of self-loops (LRSI) "
        "settles into a period that divides n.",
        checks=(_EVEN_STEP, _SAME_STEP, _cascades(*_EVEN)),
    ),
    Claim(
        id="lemma-4-4",
        statement="Under input of odd period n, every unit of a cascade settles into a period that "
        "divides 2n.",
        checks=(_ODD_STEP, _SAME_STEP, _cascades(*_ODD)),
    ),
    Claim(
        id="4-6",
        statement="A cascade cannot represent an automaton whose states cycle with a period of "
        "more than two symbols under constant input.",
        checks=(
            _ODD_STEP,
            Check("exhaustive", partial(refused_tables, [(0,), (1,)])),
            _cascades(1),
        ),
    ),
    Claim(
        id="4-7",
        statement="A cascade cannot represent an automaton, such as parity, whose states cycle "
        "with a period of more than two symbols when two symbols alternate.",
        checks=(
            _EVEN_STEP,
            Check("exhaustive", partial(refused_tables, [(0, 1)])),
            Check("example", parity_cycles),
            _cascades(2),
        ),
        errata=(Check("example", printed_oscillator),),
    ),
    Claim(
        id="4-8",
        statement="Under input of period n, a cascade can represent only cycles of states whose "
        "length, in symbols, divides n if n is even, and 2n if n is odd.",
        checks=(
            _EVEN_STEP,
            _ODD_STEP,
            Check("exhaustive", rule_is_exact),
            _cascades(*_ODD, *_EVEN, 6),
        ),
    ),
)
