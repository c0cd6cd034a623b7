"""What a stack of diagonal linear recurrences can hold in floats. These are not from the thesis."""

from collections import Counter
from collections.abc import Sequence
from itertools import product

import numpy as np

from hardwire.automata.finite import Moore
from hardwire.automata.witnesses import Cycle
from hardwire.encodings.request import Obstructed
from hardwire.networks import evaluate
from hardwire.networks.diagonal import DiagonalNet, SignedDiagonalNet
from hardwire.proofs import verdicts
from hardwire.proofs.theorems.claims import Check, Claim, Trials, require
from hardwire.proofs.theorems.tools import built, certify, moore, small_tables
from hardwire.results import ACCEPTOR_LABELS
from hardwire.support.arrays import Array

_CHAIN = 6
_LAYERS, _WIDTH, _TURNS = 3, 2, 100
_MODULI = range(2, 17)


def is_allowed(period: int, signed: bool, layers: int | None = None) -> bool:
    """Whether a stack can have this period, counted in loops. None is any number of layers."""
    if not signed:
        return period == 1
    return period.bit_count() == 1 and (layers is None or period <= 2**layers)


def _periods(targets: Sequence[int]) -> set[int]:
    """The lengths of a map's cycles."""
    periods = set()
    for point in range(len(targets)):
        visited = [point]
        while targets[visited[-1]] not in visited:
            visited.append(targets[visited[-1]])
        periods.add(len(visited) - visited.index(targets[visited[-1]]))
    return periods


def monotone_maps_settle(_: Trials) -> str:
    maps = Counter[bool]()
    for targets in product(range(_CHAIN), repeat=_CHAIN):
        for reverses in (False, True):
            if list(targets) == sorted(targets, reverse=reverses):
                maps[reverses] += 1
                obeys = all(is_allowed(period, reverses, 1) for period in _periods(targets))
                require(obeys, f"the map {targets} has cycles of lengths {_periods(targets)}")
    return (
        f"on a chain of {_CHAIN} values, each of the {maps[False]} maps that keep the order has "
        f"only fixed points, and each of the {maps[True]} that reverse it has no cycle longer than "
        "2. So a layer keeps its input's period or doubles it. The induction is on paper."
    )


def rounded_steps_are_monotone(_: Trials) -> str:
    from ml_dtypes import float8_e5m2

    def rounded(values: Array) -> Array:
        return values.astype(float8_e5m2).astype(np.float64)

    with np.errstate(all="ignore"):
        every = np.arange(256, dtype=np.uint8).view(float8_e5m2).astype(np.float64)
        floats = np.unique(every[np.isfinite(every)])
        for a in floats:
            for product_ in (rounded(a * floats), a * floats):
                new = rounded(product_ + floats[:, None])
                lower, higher = new[:, :-1], new[:, 1:]
                in_order = lower <= higher if a >= 0 else lower >= higher
                require(in_order.all(), f"with a = {a} a rounded step is not monotone")
    return (
        f"in an 8-bit format with {len(floats)} finite values, for every a and b, the rounded step "
        "h ← a·h + b keeps the order of h if a ≥ 0 and otherwise reverses it, fused or not."
    )


def _random_stack(signed: bool, random: np.random.Generator) -> DiagonalNet:
    units, gates = _LAYERS * _WIDTH, 2 * _WIDTH
    arrays = {"h0": random.normal(size=units), "W_out": np.zeros((2, units)), "b_out": np.zeros(2)}
    for layer in range(_LAYERS):
        arrays[f"W_in{layer}"] = random.uniform(size=(gates, 2))
        arrays[f"c{layer}"] = random.uniform(size=gates)
        arrays[f"A{layer}"] = random.uniform(0.1, 0.3, (_WIDTH, gates))
        arrays[f"B{layer}"] = random.normal(size=(_WIDTH, gates))
        if layer:
            arrays[f"W_below{layer}"] = random.normal(0, 0.1, (gates, layer * _WIDTH))
    return (SignedDiagonalNet if signed else DiagonalNet).from_arrays(
        arrays,
        alphabet=("0", "1"),
        output_labels=ACCEPTOR_LABELS,
        unit_names=tuple(map(str, range(units))),
        dtype="bfloat16",
    )


def _period_in_loops(net: DiagonalNet, loop: Array) -> int | None:
    """Exactly, since floats repeat. None if they have not done so yet."""
    state, turn_of = evaluate.start(net), dict[tuple[float, ...], int]()
    for turn in range(_TURNS):
        first = turn_of.setdefault(tuple(state[0].astype(float)), turn)
        if first != turn:
            return turn - first
        for letter in loop:
            state = evaluate.step(net, state, letter[None])
    return None


@np.errstate(all="ignore")
def random_stacks(trials: Trials) -> str:
    periods = Counter[int | None]()
    for trial in range(trials.count):
        signed, loop = bool(trial % 2), trials.random.integers(2, size=1 + trial % 3)
        period = _period_in_loops(_random_stack(signed, trials.random), loop)
        obeys = period is None or is_allowed(period, signed, _LAYERS)
        require(obeys, f"trial {trial} has a period of {period} loops")
        periods[period] += 1
    late = periods[None]
    require(late <= 3 + trials.count // 2, f"{late} never repeated")
    return (
        f"of {trials.count} random stacks of {_LAYERS} layers in bfloat16, {periods[1]} settled, "
        f"{trials.count - periods[1] - late} signed ones took a period that divides {2**_LAYERS} "
        f"loops, and {late} had not repeated after {_TURNS} loops."
    )


def interpolation_escapes(_: Trials) -> str:
    h, seen = np.float32(0), []
    while h not in seen:
        seen.append(h)
        for z, c in np.array([(0.75, 0.7), (0.9, 2)], dtype=np.float32):
            h = h + z * (c - h)
    period = len(seen) - seen.index(h)
    require(period > 1, "the interpolation settles")
    return (
        "h must occur once. In float32, h ← h + z·(c - h) with (z, c) = (0.75, 0.7) and (0.9, 2) "
        f"in turn has a period of {period} loops, although 1 - z is never negative."
    )


def _is_held(machine: Moore, signed: bool) -> bool:
    """Either answer is checked: the network by its certificate, and the refusal by its witness."""
    memory = (SignedDiagonalNet if signed else DiagonalNet).memory
    try:
        net = built(machine, memory).net
    except Obstructed as refusal:
        require(isinstance(refusal.witness, Cycle), "the refusal has no cycle for a witness")
        verdicts.impossible(memory, machine, refusal.witness)
        return False
    certify(net, machine)
    return True


def _every_period(rows: list[tuple[int, ...]]) -> set[int]:
    """The lengths of the cycles of every word, by listing the maps that words induce."""
    maps = [tuple(range(len(rows)))]
    for known in maps:  # It grows as maps are reached.
        for letter in (0, 1):
            if (longer := tuple(rows[state][letter] for state in known)) not in maps:
                maps.append(longer)
    return {period for targets in maps for period in _periods(targets)}


def small_tables_are_decided(_: Trials) -> str:
    tables, held = list(small_tables()), Counter[bool]()
    for rows, signed in product(tables, (False, True)):
        expected = all(is_allowed(period, signed) for period in _every_period(rows))
        require(_is_held(moore(rows), signed) == expected, f"the rule misjudges the table {rows}")
        held[signed] += expected
    return (
        f"of all {len(tables)} two-letter tables with up to three states, the {held[False]} with "
        f"no cycle have certified stacks with a ≥ 0, and the {held[True]} with no cycle of three "
        "have signed ones. Each of the others is refused with a checked witness."
    )


def counters_are_decided(_: Trials) -> str:
    held = []
    for modulus in _MODULI:
        counter = moore([((state + 1) % modulus, 0) for state in range(modulus)])
        is_held = _is_held(counter, signed=True)
        require(is_held == is_allowed(modulus, True), f"the rule misjudges counting to {modulus}")
        if is_held:
            held.append(str(modulus))
    return (
        f"of the counters with a reset, modulo 2 to {_MODULI[-1]}, those modulo {', '.join(held)} "
        "have certified signed stacks, and the others have checked witnesses."
    )


CLAIMS = (
    Claim(
        id="diagonal-limit",
        statement="Let L layers update each unit step by step as h ← a·h + b in floats, where a "
        "and b depend only on a window of the layer's input. On prefix + loop×k + suffix, the "
        "output is in the end constant in k if a is never negative, and otherwise has a period "
        "that divides 2^L loops. This says nothing of lerp, attention or complex values.",
        checks=(
            Check("exhaustive", rounded_steps_are_monotone),
            Check("exhaustive", monotone_maps_settle),
            Check("example", interpolation_escapes),
            Check("random trials", random_stacks),
        ),
    ),
    Claim(
        id="diagonal-converse",
        statement="Such a stack with a ≥ 0 holds every star-free machine, and with signed a it "
        "holds every machine whose cycles all have a power of 2 for their length in loops.",
        checks=(
            Check("exhaustive", small_tables_are_decided),
            Check("exhaustive", counters_are_decided),
        ),
    ),
)
