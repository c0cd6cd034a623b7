"""Our own format, in YAML or JSON. ``hardwire.write`` writes it."""

from collections.abc import Callable

from hardwire.automata.machine import Machine
from hardwire.formats import documents
from hardwire.formats.documents import Section, suggestion
from hardwire.formats.native import finite, moves
from hardwire.formats.native.values import text_at
from hardwire.formats.options import Options
from hardwire.support.errors import HardwireError, listing

_BUILDERS: dict[str, Callable[[Section, Options], Machine]] = {
    "dfa": finite.acceptor,
    "nfa": finite.acceptor,
    "moore": finite.moore,
    "mealy": finite.mealy,
    "stochastic": finite.stochastic,
    "dpda": moves.pushdown,
    "tm": moves.turing,
}
_OTHER_NAMES = {"pda": "dpda", "turing": "tm"}


def parse(text: str, options: Options) -> Machine:
    document = documents.parse(text)
    try:
        return _machine(document, options)
    except HardwireError:
        # JSON's parser gives no lines. YAML's reads the same text and does, so it raises the same
        # refusal with its line. It cannot read the surrogate pairs that JSON may spell as \ud....
        is_json = isinstance(document, Section) and not document.lines
        if is_json and "\\ud" not in text.lower():
            _machine(documents.parse_yaml(text), options)
        raise


def _machine(document: object, options: Options) -> Machine:
    if not isinstance(document, Section):
        raise HardwireError("this is not a machine: it has no keys such as 'kind' and 'start'.")
    if "kind" in document:
        kind = text_at(document, "kind").strip().lower()
    elif not (kind := options.kind or _evident_kind(document)):
        raise HardwireError(
            f"the key 'kind' is missing; the file has {listing(list(document))}. If it is a "
            f"machine in hardwire's format, add 'kind', one of {listing(list(_BUILDERS))}."
        )
    kind = _OTHER_NAMES.get(kind, kind)
    if kind not in _BUILDERS:
        raise HardwireError(
            f"{document.place('kind')}kind cannot be {kind!r}. {suggestion(kind, list(_BUILDERS))}"
            f"Choose from {listing(list(_BUILDERS))}."
        )
    document["kind"] = kind
    return _BUILDERS[kind](document, options)


def _evident_kind(document: Section) -> str:
    if "transitions" not in document or ("outputs" in document) == ("accepting" in document):
        return ""
    return "moore" if "outputs" in document else "dfa"
