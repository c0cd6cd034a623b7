"""The theorems that limit a memory, and the witness that each one needs."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from hardwire.automata.table import Table
from hardwire.automata.witnesses import Cycle, Lookalikes
from hardwire.proofs.checker.arithmetic import Rejected
from hardwire.proofs.checker.witnesses import check_cycle, check_lookalikes


@dataclass(frozen=True, slots=True)
class Limitation:
    """``check`` returns only if the witness rules out every ``subject``. ``moral`` says why.

    ``instead`` is the nearest memory that holds every machine.
    """

    subject: str
    check: Callable[[Table, object], None]
    moral: str = ""
    instead: str = "slfocc"


def _rules_out_cascades(table: Table, witness: object) -> None:
    if not isinstance(witness, Cycle):
        raise Rejected("only a cycle rules out a cascade")
    check_cycle(table, witness, even=True)


def _rules_out_nonnegative_diagonals(table: Table, witness: object) -> None:
    """The theorem is about finitely many layers that update each unit as h ← a·h + b, in floats.

    h occurs once, and a and b depend only on a window of the layer's input. Once that input is
    periodic, a period applies one map to the finite chain of floats. With a ≥ 0 the map keeps
    their order, so the unit reaches a fixed point. So on prefix + loop × k + suffix the output is
    in the end constant in k.
    """
    if not isinstance(witness, Cycle):
        raise Rejected("only a cycle rules out a diagonal recurrence")
    check_cycle(table, witness, even=False)


def _rules_out_signed_diagonals(table: Table, witness: object) -> None:
    """A map that reverses the order has a square that keeps it. So a layer at most doubles k's
    period, which is in the end a power of 2.
    """
    _rules_out_nonnegative_diagonals(table, witness)
    assert isinstance(witness, Cycle)
    if witness.period.bit_count() == 1:
        raise Rejected("the period is a power of 2, and each signed layer can double a period")


def _rules_out_input_windows(table: Table, witness: object) -> None:
    if not isinstance(witness, Lookalikes):
        raise Rejected("only two words that look alike rule out a window")
    check_lookalikes(table, witness)


def _rules_out_feedback_windows(table: Table, witness: object) -> None:
    if not (isinstance(witness, Lookalikes) and witness.same_outputs):
        raise Rejected("a window on the output can tell two words apart unless their outputs agree")
    check_lookalikes(table, witness)


CASCADE = Limitation(
    "cascade", _rules_out_cascades, "a cascade always settles on a loop of even length"
)
NONNEGATIVE_DIAGONAL = Limitation(
    "stack of diagonal recurrences h ← a·h + b with a ≥ 0",
    _rules_out_nonnegative_diagonals,
    "in floats, step by step, such a stack always settles on a repeated loop",
    instead="linear",
)
# Its a is exp(ΔA), which is never negative, whatever its sizes.
MAMBA = replace(
    NONNEGATIVE_DIAGONAL,
    subject="Mamba",
    moral="in floats, step by step, a Mamba always settles on a repeated loop",
)
SIGNED_DIAGONAL = Limitation(
    "stack of diagonal recurrences h ← a·h + b with real a",
    _rules_out_signed_diagonals,
    "in floats, step by step, such a stack's period on a repeated loop is a power of 2",
    instead="linear",
)
INPUT_WINDOW = Limitation("window on the input", _rules_out_input_windows)
FEEDBACK_WINDOW = Limitation("window on the input and the output", _rules_out_feedback_windows)
