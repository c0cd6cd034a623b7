"""The theorems that limit a memory, and the witness that each one needs."""

from collections.abc import Callable
from dataclasses import dataclass

from hardwire.automata.table import Table
from hardwire.automata.witnesses import Cycle, Lookalikes
from hardwire.proofs.checker.arithmetic import Rejected
from hardwire.proofs.checker.witnesses import check_cycle, check_lookalikes


@dataclass(frozen=True, slots=True)
class Limitation:
    """``check`` returns only if the witness rules out every ``subject``. ``moral`` says why."""

    subject: str
    check: Callable[[Table, object], None]
    moral: str = ""


def _rules_out_cascades(table: Table, witness: object) -> None:
    if not isinstance(witness, Cycle):
        raise Rejected("only a cycle rules out a cascade")
    check_cycle(table, witness, even=True)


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
INPUT_WINDOW = Limitation("window on the input", _rules_out_input_windows)
FEEDBACK_WINDOW = Limitation("window on the input and the output", _rules_out_feedback_windows)
