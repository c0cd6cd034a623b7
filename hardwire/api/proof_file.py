"""The answers of ``verify``, ``compile`` and ``analyze``, with their proofs written to a file."""

from collections.abc import Iterable
from typing import Any

from hardwire.api.compile import compile
from hardwire.api.network import Network
from hardwire.api.verify import Question, ask
from hardwire.automata.finite import FiniteMachine
from hardwire.automata.machine import Machine
from hardwire.automata.witnesses import Cycle, Lookalikes
from hardwire.memories import lookup
from hardwire.networks.base import FiniteNet
from hardwire.proofs.checker.domain import ALL_WORDS, Domain
from hardwire.proofs.file import documents
from hardwire.proofs.file.boxes import confirmed_boxes
from hardwire.results import Verdict
from hardwire.storage.bundle import bare
from hardwire.support.errors import HardwireError, Impossible
from hardwire.support.files import PathLike


def prove(question: Question, seconds: float | None, path: PathLike) -> Verdict:
    """The verdict. The file is written only if it is certified."""
    net, machine, arithmetic = bare(question.net), question.machine, question.arithmetic
    entry = lookup(net.memory)
    if not entry.has_boxes:
        raise _uncovered(f"the proof of a {entry.title}")
    if question.domain not in (ALL_WORDS, Domain(min_length=1)):
        raise _uncovered(f"a proof for only the {question.domain.description}")
    outcome = question.answer(seconds)
    if not outcome.verdict:
        return outcome.verdict
    assert isinstance(net, FiniteNet) and isinstance(machine, FiniteMachine)
    if arithmetic != "exact":
        net = net.astype(arithmetic)
    boxes = confirmed_boxes(net, machine, arithmetic, outcome.proof, question.domain)
    if boxes is None:
        raise HardwireError(
            f"the network is certified ({outcome.verdict.details[0]}), but a proof file covers "
            "only plain boxes, and none were found that suffice. hardwire repair gives a network "
            "that has them."
        )
    empty_word = question.domain == ALL_WORDS
    documents.write(documents.of_invariant(net, machine, arithmetic, boxes, empty_word), path)
    return outcome.verdict


def compile_with_proof(machine: Machine, path: PathLike, **settings: Any) -> Network:
    """If that is impossible, the file has the witness."""
    try:
        network = compile(machine, **settings)
    except Impossible as answer:
        if not write_witness(machine, [answer.witness], path):
            raise _uncovered("the answer that a memory lacks a stack or a tape") from answer
        raise
    verdict = prove(ask(network), None, path)
    if not verdict:
        raise HardwireError(
            f"there is no proof to write: the network's verdict is {verdict.status}."
        )
    return network


def write_witness(machine: Machine, witnesses: Iterable[object], path: PathLike) -> bool:
    """Whether there was one to write. The ``witnesses`` may include None."""
    found = [witness for witness in witnesses if witness is not None]
    finite = [witness for witness in found if isinstance(witness, Cycle | Lookalikes)]
    if found and not finite:
        raise _uncovered("the witness that a pushdown automaton counts")
    if not finite or not isinstance(machine, FiniteMachine):
        return False
    documents.write(documents.of_witness(machine, finite), path)
    return True


def _uncovered(subject: str) -> HardwireError:
    return HardwireError(f"a proof file does not cover {subject}. Leave out --proof.")
