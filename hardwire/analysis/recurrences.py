"""The findings for the linear recurrences that do not hold every machine."""

from collections.abc import Callable, Iterator
from functools import partial

from hardwire.analysis import deciding
from hardwire.analysis.deciding import Question
from hardwire.analysis.findings import Finding
from hardwire.automata.finite import lower
from hardwire.automata.minimize import minimal
from hardwire.automata.monoid import find_cycle, find_odd_cycle
from hardwire.automata.table import Table
from hardwire.automata.witnesses import Cycle
from hardwire.encodings import delta, diagonal, mamba
from hardwire.encodings.request import Built
from hardwire.support.budget import Budget


def diagonal_finding(question: Question) -> Finding:
    make = partial(diagonal.network, signed=False)
    return _finding(question, partial(find_cycle, even=False), make)


def signed_diagonal_finding(question: Question) -> Finding:
    return _finding(question, find_odd_cycle, partial(diagonal.network, signed=True))


def mamba_finding(question: Question) -> Finding:
    return _finding(question, partial(find_cycle, even=False), mamba.network)


def _finding(
    question: Question,
    find: Callable[[Table, Budget], Cycle | None],
    make: Callable[[Table, str, Budget], Built | None],
) -> Finding:
    def networks() -> Iterator[Built]:
        built = make(lower(question.finite), question.request.dtype, question.budget)
        assert built is not None, "the decomposition fails only at a cycle"
        yield built

    return deciding.unless_cycle(question, find, networks())


def delta_finding(question: Question) -> Finding:
    """No theorem limits this memory, so the answer is never impossible."""
    if reason := delta.obstacle(minimal(lower(question.finite))):
        return deciding.unknown(reason)
    return deciding.universal_finding(question)
