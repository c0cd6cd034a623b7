"""Stacks and tapes: Theorem 4-5, and sections 4.4.3 and 4.7."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import combinations, product
from typing import Any

import sympy

from hardwire.automata import catalog
from hardwire.automata.pushdown import DPDA
from hardwire.automata.turing import TuringMachine
from hardwire.encodings import bounds, stack, tape
from hardwire.memories import MEMORIES
from hardwire.networks.rational import Register
from hardwire.proofs.theorems.algebra import (
    COMPARED,
    EPSILON,
    GAIN,
    SIZES,
    derive_bounds,
    logistic,
    require_margin,
    size,
)
from hardwire.proofs.theorems.claims import Check, Claim, Failed, Trials, require
from hardwire.proofs.theorems.tools import built, certified, random_word
from hardwire.proofs.theorems.wired import one_hot_margin

_MOVES = 40
_REGISTER_SYMBOLS = 256
_BEAVERS = ("bb2", "bb3", "bb4", "bb5")
_PUSH_LEVEL = sympy.Rational(3, 4)  # The stack pushes above this value of the action unit.


def stack_bounds(_: Trials) -> str:
    """With exact reads the third-order sum is a second-order one. A keep has the live weight 0."""
    states = size("n")
    derived = derive_bounds(one_hot_margin(states), states, bounds.second_order_bound)
    (most,) = sympy.solve(logistic(GAIN * (states - 1) * EPSILON) - _PUSH_LEVEL, GAIN)
    least = sympy.log(1 / EPSILON - 1) / one_hot_margin(states)
    require(sympy.limit(least * EPSILON, EPSILON, 0) == 0, "no ε is small enough for both bounds")
    for value in SIZES:
        epsilon = stack.usual_epsilon(value)
        lower, upper = (float(end.subs({states: value, EPSILON: epsilon})) for end in (least, most))
        used = stack.least_gain(epsilon, value), stack.gain_limit(epsilon, value)
        require(
            lower < upper and all(map(math.isclose, used, (lower, upper))),
            f"at n = {value}, the library's gains run over {used}, not from {lower} to {upper}",
        )
    return (
        f"on a discrete stack, n state units stay within ε of their targets if {derived}, and no "
        f"keep is taken for a push or a pop if c < {most}. For every n, a small ε allows both. "
        f"{COMPARED}"
    )


def _thesis_dpdas() -> Iterator[DPDA]:
    """One state over a and b, with no lambda moves, that push only the symbol that they read."""
    choices = []
    for read, top in product("ab", ("a", "b", None)):
        # Push, keep or pop. The top None is the empty stack, which has nothing to pop.
        replacements = [read, ""] if top is None else [read + top, top, ""]
        choices.append([("q", read, top, "q", replacement) for replacement in replacements])
    for moves in product(*choices):
        yield DPDA(moves, start="q", initial_stack="", accept_by="empty_stack")


def all_stack_machines(_: Trials) -> str:
    machines = list(_thesis_dpdas())
    for machine in machines:
        certified(machine, "cpa", bounds="thesis")
    return (
        f"all {len(machines)} complete one-state machines of this kind over two letters have "
        "networks that are certified on every word, with a discrete stack."
    )


def random_stack_machines(trials: Trials) -> str:
    for _ in range(trials.count):
        machine = catalog.random_dpda(int(trials.random.integers(1, 5)), seed=trials.seed())
        net = built(machine, "cpa", bounds="thesis").net
        for word in (random_word(machine, trials.random, 12) for _ in range(4)):
            said = MEMORIES["cpa"].part("simulate").run(net, word, None).accept
            require(
                said == machine.run(word).accept, f"{machine!r} and its network differ on {word}"
            )
    return (
        f"{trials.count} DPDAs with lambda moves and any pushes, which go beyond the theorem, "
        "agree with their networks on 4 words each."
    )


def printed_dead_zone(_: Trials) -> str:
    """For a = 2σ(z) - 1 = tanh(z/2) and two states, with one ε for units, pushes and keeps."""
    x = sympy.Symbol("x", positive=True)  # The level of a is tanh(x), so its sum is 2x.
    gain_for_level = 2 * x / sympy.tanh(x)
    slope = sympy.simplify(sympy.diff(gain_for_level, x) * sympy.sinh(x) ** 2)
    rising = slope.subs(x, 0) == 0 and sympy.simplify(slope.diff(x) - 4 * sympy.sinh(x) ** 2) == 0
    require(rising, f"the slope {slope} is not seen to be positive")
    return (
        "the proof uses one ε for the units, for a push (a ≥ 1-ε) and for a keep (|a| ≤ ε). A push "
        "then needs c ≥ g(1-ε) and a keep c ≤ g(ε), where g(u) = 2 artanh(u)/u. As g increases and "
        "ε < 1/2, no c does both. The keep needs a dead zone of its own."
    )


def tape_bounds(_: Trials) -> str:
    """A rule's unit has weight 1 from its state's unit and from each of the m symbols it tests."""
    tests, fan_in = size("m"), size("F")
    bias = tape.rule_bias(EPSILON, tests)
    require_margin((1 - EPSILON) / 2, on=[tests + 1 - EPSILON + bias], off=[tests + bias])
    require_margin(bounds.output_margin(EPSILON, 2), on=[], off=[tests + EPSILON + bias])
    derived = derive_bounds(bounds.output_margin(EPSILON, fan_in), fan_in, tape.tape_bound)
    return (
        "a rule's unit has at least the margin of an OR of two units. So with ORs of up to F ≥ 2 "
        f"units, for every F, all stay within ε of their targets if {derived}. {COMPARED}"
    )


def register_digits(_: Trials) -> str:
    """A register holds Σ 2 s_j / B^j. Times B, that is twice the top symbol plus a register."""
    spare, more = sympy.symbols("d e", nonnegative=True, integer=True)
    symbols = more + 2
    base = 2 * symbols + spare
    # The register is largest when every digit is the last symbol, so that a pop leaves it as it is.
    value = sympy.Symbol("v")
    (largest,) = sympy.solve((2 * (symbols - 1) + value) / base - value, value)
    require(sympy.factor(1 - largest).is_positive, f"a register can reach {largest}")
    return (
        "with any number g of symbols and any base B ≥ 2g, a register v of any depth stays below "
        "1. So one saturated unit, sat(Bv - 2i + 1), tells whether the top symbol is at least i."
    )


def register_bases(_: Trials) -> str:
    for symbols in range(2, _REGISTER_SYMBOLS + 1):
        base = Register(0, symbols).base
        require(base >= 2 * symbols, f"the base for {symbols} symbols is only {base}")
    return f"the library's base is at least 2g, for each g up to {_REGISTER_SYMBOLS}."


def all_tape_machines(memory: str, options: dict[str, Any], _: Trials) -> str:
    actions = [None, *product("01", "LR", ("q", "yes"))]
    machines: list[Any] = [
        TuringMachine(
            [("q", read, *action) for read, action in zip("01", pair, strict=True) if action],
            start="q",
            blank="0",
            accepting=["yes"],
            alphabet="01",
            states=["q", "yes"],
        )
        for pair in product(actions, repeat=2)
    ]
    for machine in [*machines, *map(catalog.get, _BEAVERS)]:
        net = certified(machine, memory, **options)
        require(net.ticks == 2, f"a move takes {net.ticks} ticks")
    return (
        f"all {len(machines)} binary machines with one working state, and the busy beavers with 2 "
        "to 5 states, have networks that are certified for every run, at two ticks a move."
    )


def random_tape_machines(memory: str, options: dict[str, Any], trials: Trials) -> str:
    for _ in range(trials.count):
        states, symbols, tapes = trials.random.integers((1, 2, 1), (5, 4, 3)).tolist()
        machine = catalog.random_turing(states, symbols, tapes=tapes, seed=trials.seed())
        word = random_word(machine, trials.random, 6)
        net = built(machine, memory, **options).net
        run = MEMORIES[memory].part("simulate").run(net, word, _MOVES)
        require(run == machine.run(word, max_steps=_MOVES), f"{machine!r} differs on {word}")
    return (
        f"{trials.count} Turing machines with one or two tapes agree with their networks in "
        f"verdict, state, tapes and heads after up to {_MOVES} moves."
    )


def printed_split(_: Trials) -> str:
    machine = catalog.get("bb3")
    assert isinstance(machine, TuringMachine)
    for one, two in combinations(machine.moves, 2):
        if (one.target, one.read) == (two.target, two.read) and one.move != two.move:
            return (
                "Theorem 4-3 splits by next state and symbol read, which does not settle the "
                f"command. In the 3-state busy beaver, {one.state} and {two.state} both go to "
                f"{one.target} on {one.read[0]}, but move opposite ways. "
                "Split by the current state instead."
            )
    raise Failed("the next state and the symbol read settle the move")


_THESIS = {"bounds": "thesis"}

CLAIMS = (
    Claim(
        id="4-5",
        statement="A third-order network with a stack (CPA) can perform the stack operations of "
        "any deterministic pushdown automaton that has no lambda moves and pushes only the symbol "
        "that it reads.",
        checks=(
            Check("symbolic", stack_bounds),
            Check("exhaustive", all_stack_machines),
            Check("random trials", random_stack_machines),
        ),
        errata=(Check("symbolic", printed_dead_zone),),
    ),
    Claim(
        id="section-4.4.3",
        statement="A finite first-order network of saturated-linear units, in exact arithmetic, "
        "can simulate any Turing machine in linear time, with no external memory.",
        checks=(
            Check("symbolic", register_digits),
            Check("exhaustive", register_bases),
            Check("exhaustive", partial(all_tape_machines, "rational", {})),
            Check("random trials", partial(random_tape_machines, "rational", {})),
        ),
    ),
    Claim(
        id="section-4.7",
        statement="A first-order network with a tape (CTM) can implement any Turing machine, "
        "taking two ticks for each move.",
        checks=(
            Check("symbolic", tape_bounds),
            Check("exhaustive", partial(all_tape_machines, "ctm", _THESIS)),
            Check("random trials", partial(random_tape_machines, "ctm", _THESIS)),
        ),
        errata=(Check("example", printed_split),),
    ),
)
