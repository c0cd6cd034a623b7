"""What few units cannot do: Theorems 4-4 and 4-9, section 4.4.1 and the bound of section 4.4.2."""

from itertools import count, product
from math import comb, log2

import numpy as np
import sympy

from hardwire.automata import catalog
from hardwire.automata.finite import DFA, FiniteMachine, lower
from hardwire.automata.minimize import minimal
from hardwire.automata.table import Table
from hardwire.encodings.linear import Conflict, solve
from hardwire.networks.threshold import FIRST_ORDER, LETTER_BIAS, SECOND_ORDER, features
from hardwire.proofs.checker.farkas import Refutations
from hardwire.proofs.search.binary_encoding import search_all
from hardwire.proofs.theorems.algebra import same, size
from hardwire.proofs.theorems.claims import Check, Claim, Failed, Trials, require
from hardwire.proofs.theorems.tools import SECONDS, certified
from hardwire.support.budget import Budget

_PARITY_BITS = (1, 2, 3, 4)
_COUNTED_STATES = 4
_COUNTED_INPUTS = 64


def _table(name: str) -> Table:
    machine = catalog.get(name)
    assert isinstance(machine, FiniteMachine)
    return lower(machine)


def _refuted(table: Table, kind: str, bits: int, off: int = 0) -> int:
    """How many encodings there are. ``search_all`` has had a certificate for each checked."""
    answer = search_all(table, kind, Budget.of(SECONDS), bits=bits, off=off)
    if not isinstance(answer, Refutations):
        raise Failed(f"the codes {answer.codes.astype(int).tolist()} have {kind} weights")
    return len(answer.codes)


def _crossed_sums() -> None:
    """Require that parity's two moves into even have the same total as its two moves into odd.

    A first-order unit's sum is a part from the old vector plus a part from the letter. The two
    old vectors here are any whose outputs are even and odd, of any length.
    """
    from_state, from_letter = sympy.symbols("α0:2"), sympy.symbols("β0:2")
    delta, totals = _table("parity").delta, [0, 0]
    for state, letter in np.ndindex(delta.shape):
        totals[delta[state, letter]] += from_state[state] + from_letter[letter]
    require(
        same(*totals), f"the sums total {totals[0]} into one state and {totals[1]} into the other"
    )


def no_vector_per_state(_: Trials) -> str:
    _crossed_sums()
    return (
        "for any weights, a unit's sums on the two moves into even total the same as on the two "
        "into odd. A non-decreasing activation cannot then make both of one pair higher, so no "
        "unit differs between the two states, in any dimension."
    )


def no_output_unit(_: Trials) -> str:
    _crossed_sums()
    return (
        "take any even and any odd state vector, split or not. An output unit would have to be "
        "higher on both moves into even than on both into odd, or lower, but for any weights its "
        "sums on the two pairs have the same total. No monotone activation allows that."
    )


def no_binary_parity(_: Trials) -> str:
    total = sum(_refuted(_table("parity"), FIRST_ORDER, bits) for bits in _PARITY_BITS)
    return (
        f"each of the {total} binary encodings of parity in up to {_PARITY_BITS[-1]} bits has a "
        "Farkas certificate, checked in integers."
    )


def exclusive_or(_: Trials) -> str:
    odd, letter = np.array(list(product((0, 1), repeat=2))).T
    seen = features(FIRST_ORDER, odd[:, None], letter, 2)

    def separable(due: np.ndarray) -> bool:
        answer = solve(np.where(due[:, None], seen, -seen), Budget.of(SECONDS), due)
        return not isinstance(answer, Conflict)

    require(separable(odd + letter > 0), "no unit computes OR")
    require(not separable(_table("parity").delta[odd, letter] == 1), "a unit computes parity")
    return "the proof calls the inseparable function OR. One unit computes OR; the function is XOR."


def no_two_bit_encoding(_: Trials) -> str:
    table = _table("theorem-4-4")
    for kind, off in product((SECOND_ORDER, LETTER_BIAS), (0, -1)):
        total = _refuted(table, kind, 2, off)
    return (
        f"each of the {total} two-bit encodings of the thesis's four-state automaton has a Farkas "
        "certificate, checked in integers: with and without a bias, and with bits of 0 and 1 or "
        "of -1 and 1."
    )


def three_bits_suffice(_: Trials) -> str:
    answer = search_all(_table("theorem-4-4"), LETTER_BIAS, Budget.of(SECONDS), bits=3)
    if isinstance(answer, Refutations):
        raise Failed("no three-bit encoding has weights either")
    codes = ", ".join("".join(map(str, code)) for code in answer.codes.astype(int).tolist())
    return f"one more bit is enough: with a bias, the codes {codes} have weights, also checked."


def threshold_functions_are_few(_: Trials) -> str:
    """Schläfli: N points are cut by a hyperplane in k dimensions in at most 2 Σ C(N-1, i) ways."""
    for k in range(2, _COUNTED_INPUTS + 1):
        functions = 2 * sum(comb(2**k - 1, i) for i in range(k + 1))
        require(functions <= 2 ** (k * k), f"threshold functions of {k} bits exceed 2^{k * k}")
    return (
        f"for each k from 2 to {_COUNTED_INPUTS}, Schläfli's count of the threshold functions of k "
        "bits is at most 2^(k²)."
    )


def networks_are_few(_: Trials) -> str:
    """Over two letters, a unit is a threshold function of the m units and of one more bit."""
    units, states = size("m"), sympy.Symbol("n", positive=True)
    bits = units * (units + 1) ** 2 + units + units**2  # The units, the start and the output.
    spare = sympy.expand((units + 1) ** 3 - bits)
    require(spare.is_nonnegative, f"a network takes {sympy.expand(bits)} bits to describe")
    least = sympy.cbrt(states * sympy.log(states, 2)) - 1
    require(
        sympy.limit(least / sympy.log(states, 2), states, sympy.oo) == sympy.oo, "log n will do"
    )
    beyond = next(n for n in (2**k for k in count(1)) if least.subs(states, n) > log2(n))
    return (
        "if k bits have at most 2^(k²) threshold functions, then for every m, m units over two "
        "letters have at most 2^((m+1)³) behaviours. So nⁿ languages need m ≥ (n log₂ n)^(1/3) - "
        f"1, which outgrows log₂ n: it is larger at n = {beyond}."
    )


def languages_are_many(_: Trials) -> str:
    """One letter walks round all n states, so each is named by a word. The other does anything."""
    for n in range(1, _COUNTED_STATES + 1):
        states, found = np.arange(n), set()
        for other in product(range(n), repeat=n):
            machine = DFA.from_table(np.column_stack([(states + 1) % n, other]), states == 0)
            table = minimal(lower(machine))
            require(len(table.delta) == n, f"the machine {machine.transitions} is not minimal")
            # For each state, the other letter's target is told by the words 0^i 1 0^j.
            words = ("0" * i + "1" + "0" * j for i, j in product(range(n), repeat=2))
            found.add(tuple(machine.run(word).accept for word in words))
        require(len(found) == n**n, f"{n} states give {len(found)} languages")
    return (
        f"for n up to {_COUNTED_STATES}, the nⁿ machines in which one letter cycles through the "
        "states and the other does anything are minimal, and have nⁿ different languages."
    )


def split_units_suffice(trials: Trials) -> str:
    for _ in range(trials.count):
        states, letters = trials.random.integers(1, (31, 5)).tolist()
        machine = catalog.random_dfa(states, letters, seed=trials.seed())
        units = certified(machine, "slfocc", bounds="thesis").units
        require(units <= states * letters, f"{states} states and {letters} letters took {units}")
    return f"{trials.count} DFAs with up to 30 states have certified networks of n·p units or less."


CLAIMS = (
    Claim(
        id="4-4",
        statement="A second-order network cannot follow every automaton with a binary encoding of "
        "its states in the fewest bits.",
        checks=(Check("exhaustive", no_two_bit_encoding), Check("example", three_bits_suffice)),
    ),
    Claim(
        id="4-9",
        statement="With no output layer, a first-order network cannot compute every output "
        "function: no unit of it can be the output of parity.",
        checks=(Check("symbolic", no_output_unit),),
        errata=(Check("example", exclusive_or),),
    ),
    Claim(
        id="section-4.4.1",
        statement="No first-order network, however wide, has one state vector for the even words "
        "and another for the odd ones.",
        checks=(Check("symbolic", no_vector_per_state), Check("exhaustive", no_binary_parity)),
    ),
    Claim(
        id="section-4.4.2-complexity",
        statement="To follow every automaton with n states and p symbols, a first-order threshold "
        "network needs Ω((n log n)^(1/3)) units, and n·p suffice.",
        checks=(
            Check("symbolic", networks_are_few),
            Check("exhaustive", threshold_functions_are_few),
            Check("exhaustive", languages_are_many),
            Check("random trials", split_units_suffice),
        ),
    ),
)
