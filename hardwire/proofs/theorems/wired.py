"""What one-hot networks can do: Theorems 4-3 and 4-10, and sections 4.4.2 and 4.5.1."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from hardwire.automata import catalog
from hardwire.automata.finite import lower
from hardwire.encodings import bounds
from hardwire.networks import evaluate
from hardwire.networks.activations import sigmoid
from hardwire.networks.first_order import FirstOrderNet
from hardwire.proofs.theorems.algebra import COMPARED, EPSILON, derive_bounds, require_margin, size
from hardwire.proofs.theorems.claims import Check, Claim, Trials, require
from hardwire.proofs.theorems.tools import built, certified, certify, moore, small_tables
from hardwire.results import ACCEPTOR_LABELS
from hardwire.support.arrays import Array, Floats, Ints

_STEPS = 60
_ROUNDING = 1 + 1e-9  # The bounds are tight, so float64 may overstep ε by its own error.

# The columns are the bias, the two units and the two inputs. Letter 0 is the input (0, 1).
PARITY_WEIGHTS = np.array([[5, -2, -2, -2, 5], [-1, 2, 2, 2, -2]])
_PARITY_INPUTS = ((0, 1), (1, 0))
_EVEN, _ODD_AFTER = (1, 1), ((1, 0), (0, 1))
_PARITY_GAIN = 4


def split_bounds(_: Trials) -> str:
    """The sum is linear in the letter's input and the M sources, so its extremes are corners."""
    fan_in = size("M")
    bias = bounds.split_bias(EPSILON, fan_in)
    wrong_letter, no_source = EPSILON + 1 + bias, 1 + EPSILON + bias
    both = (1 - EPSILON) + (1 - EPSILON) / fan_in + bias
    margin = bounds.split_margin(EPSILON, fan_in)
    require_margin(margin, on=[both], off=[wrong_letter, no_source])
    derived = derive_bounds(margin, fan_in, bounds.split_bound)
    return (
        f"for every M, a unit with M sources stays within ε of its target if {derived}. {COMPARED}"
    )


def output_bounds(_: Trials) -> str:
    fan_in = size("m")
    bias, margin = bounds.output_bias(EPSILON, fan_in), bounds.output_margin(EPSILON, fan_in)
    require_margin(margin, on=[1 - EPSILON + bias], off=[fan_in * EPSILON + bias])
    derived = derive_bounds(margin, fan_in, bounds.output_bound)
    return (
        f"for every m, an output unit with m sources is within ε of its target if {derived}. "
        f"{COMPARED}"
    )


def one_hot_margin(states: Any) -> Any:
    """With weights of ±1, the live unit has the right sign, and at worst all others the wrong."""
    margin = bounds.second_order_margin(EPSILON, states)
    require_margin(margin, on=[(1 - EPSILON) - (states - 1) * EPSILON], off=[])
    return margin


def second_order_bounds(_: Trials) -> str:
    states = size("n")
    derived = derive_bounds(one_hot_margin(states), states, bounds.second_order_bound)
    return f"for every n, each of n units stays within ε of its target if {derived}. {COMPARED}"


def all_tables(memory: str, units_per_state: int, _: Trials) -> str:
    tables = list(small_tables())
    for rows in tables:
        units = certified(moore(rows), memory, bounds="thesis").units
        require(units == units_per_state * len(rows), f"the table {rows} takes {units} units")
    return (
        f"all {len(tables)} transition tables with two letters and up to three reachable states "
        "have networks, at the least gain, that are certified to track the state on every word."
    )


def all_outputs(_: Trials) -> str:
    machines = [
        moore(rows, outputs)
        for rows in small_tables(2)
        for outputs in product(range(3), repeat=len(rows))
    ]
    for machine in machines:
        certified(machine, "slfocc", bounds="thesis", output_layers=1)
    return (
        f"all {len(machines)} Moore machines with two letters, up to two reachable states and up "
        "to three outputs have certified networks."
    )


def _split_units(net: Any, units: Array, state: Ints, letter: Ints, _: Ints) -> tuple[Array, Ints]:
    return units, state * len(net.alphabet) + letter


def _state_units(net: Any, units: Array, state: Ints, *_: Ints) -> tuple[Array, Ints]:
    return units, state


def _output_units(net: Any, units: Array, state: Ints, _: Ints, output: Ints) -> tuple[Array, Ints]:
    return sigmoid(evaluate.scores(net, units)), output[state]


def random_machines(memory: str, watch: Callable[..., tuple[Array, Ints]], trials: Trials) -> str:
    """``watch`` gives some units' values, and the one among them that should be on."""
    worst = 0.0
    for _ in range(trials.count):
        states, letters, outputs = trials.random.integers(1, (13, 5, 5)).tolist()
        machine = catalog.random_moore(states, letters, outputs, seed=trials.seed())
        table, first = lower(machine), built(machine, memory, bounds="thesis")
        net: Any = first.net
        units, state = net.h0[None], np.array([table.start])
        for letter in trials.random.integers(letters, size=(_STEPS, 1)):
            units, state = evaluate.step(net, units, letter), table.delta[state, letter]
            values, due = watch(net, units, state, letter, table.output)
            error = abs(values - (np.arange(values.shape[1]) == due[:, None])).max()
            worst = max(worst, error / (first.recipe.epsilon or 0.0))
        require(worst <= _ROUNDING, f"for {machine.transitions}, a unit is {worst:.3g} ε off")
    return (
        f"on {trials.count} Moore machines with up to 12 states and 4 letters, run for {_STEPS} "
        f"symbols, no unit was more than {worst:.3f} ε from its target."
    )


def printed_output_bias(_: Trials) -> str:
    sources, epsilon = 4, 0.1
    gain = bounds.output_bound(sources).least_gain(epsilon)
    biases = np.array(
        [-(1 - epsilon - sources * epsilon) / 2, bounds.output_bias(epsilon, sources)]
    )
    printed, right = sigmoid(gain * (sources * epsilon + biases))
    require(right <= epsilon * _ROUNDING < printed, f"the outputs are {printed} and {right}")
    return (
        f"the bias is printed as -c(1-ε-mε)/2, with ε < 1/(m-1) and an upper bound on c. At m = "
        f"{sources} and ε = {epsilon}, an output that should be off then reaches {printed:.4f}. "
        f"With -c(1-ε+mε)/2 it stays at {right:.4f}."
    )


def printed_second_order_signs(_: Trials) -> str:
    net: Any = built(catalog.get("mod3"), "slsocc", bounds="thesis", epsilon=0.1).net
    reversed_signs = replace(net, w=replace(net.w, values=-net.w.values, fill=-net.w.fill))
    one = np.array([1])
    right, printed = (
        evaluate.step(n, evaluate.step(n, n.h0[None], one), one)[0] for n in (net, reversed_signs)
    )
    require((right > 0.5).sum() == 1 < (printed > 0.5).sum(), f"the states are {right}, {printed}")
    return (
        "the weights are printed as -c on a transition and +c elsewhere. Counting modulo 3, the "
        f"word 11 then gives {_shown(printed)}. The opposite signs give {_shown(right)}."
    )


def _shown(values: Floats) -> str:
    return "(" + ", ".join(f"{value:.2f}" for value in values) + ")"


def _parity_moves_right(*, inputs_first: bool) -> int:
    """How many of the threshold network's six moves are right, with its columns in this order."""
    right = 0
    for code, letter in product((_EVEN, *_ODD_AFTER), (0, 1)):
        inputs = _PARITY_INPUTS[letter]
        seen = [1, *inputs, *code] if inputs_first else [1, *code, *inputs]
        was_even = code == _EVEN
        is_even = was_even if letter == 0 else not was_even
        due = _EVEN if is_even else _ODD_AFTER[letter]
        if np.array_equal(PARITY_WEIGHTS @ seen > 0, due):
            right += 1
    return right


def parity_in_two_units(_: Trials) -> str:
    require(
        _parity_moves_right(inputs_first=False) == 6,
        "a transition of the threshold network is wrong",
    )
    weights = _PARITY_GAIN * PARITY_WEIGHTS
    arrays = {"bias": weights[:, 0], "W_rec": weights[:, 1:3], "W_in": weights[:, [4, 3]]}
    net = FirstOrderNet.from_arrays(
        {**arrays, "h0": _EVEN, "W_out": [[0, 0], [1, 1]], "b_out": [1.5, 0]},
        alphabet=("0", "1"),
        output_labels=ACCEPTOR_LABELS,
        unit_names=("s1", "s2"),
        activation="sigmoid",
        dtype="float64",
    )
    certify(net, catalog.get("parity"))
    return (
        "all 6 transitions of the thesis's matrix are right, and with logistic units at "
        f"k = {_PARITY_GAIN} it is certified for parity on every word."
    )


def printed_column_order(_: Trials) -> str:
    right = _parity_moves_right(inputs_first=True)
    require(
        right < _parity_moves_right(inputs_first=False), "the order of the columns does not matter"
    )
    return (
        "the matrix's columns are bias, state, input. In the order that section 2.5.1 defines "
        f"(bias, input, state), only {right} of the 6 transitions are right."
    )


CLAIMS = (
    Claim(
        id="4-3",
        statement="A first-order network (SLFOCC) can follow the transitions of any finite "
        "automaton, with one unit for each pair of a state and a symbol.",
        checks=(
            Check("symbolic", split_bounds),
            Check("exhaustive", partial(all_tables, "slfocc", 2)),
            Check("random trials", partial(random_machines, "slfocc", _split_units)),
        ),
    ),
    Claim(
        id="4-10",
        statement="With one output layer, a first-order network can emulate any Moore machine.",
        checks=(
            Check("symbolic", output_bounds),
            Check("exhaustive", all_outputs),
            Check("random trials", partial(random_machines, "slfocc", _output_units)),
        ),
        errata=(Check("example", printed_output_bias),),
    ),
    Claim(
        id="section-4.4.2",
        statement="With the odd state split by the last symbol, two first-order units can "
        "hold parity.",
        checks=(Check("exhaustive", parity_in_two_units),),
        errata=(Check("example", printed_column_order),),
    ),
    Claim(
        id="section-4.5.1",
        statement="A second-order network (SLSOCC) can follow any finite automaton with one unit "
        "for each state, and no state split.",
        checks=(
            Check("symbolic", second_order_bounds),
            Check("exhaustive", partial(all_tables, "slsocc", 1)),
            Check("random trials", partial(random_machines, "slsocc", _state_units)),
        ),
        errata=(Check("example", printed_second_order_signs),),
    ),
)
