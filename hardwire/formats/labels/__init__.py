"""What the labels of a finite machine stand for: each a symbol, or each a guard over symbols."""

from collections.abc import Iterable

from hardwire.automata.names import choose_alphabet
from hardwire.formats.labels import bits, propositions
from hardwire.formats.labels.structure import doubt_structure
from hardwire.formats.machine_builder import MachineBuilder
from hardwire.formats.options import Options


def interpret(builder: MachineBuilder, options: Options, alphabet: Iterable[str] | None) -> None:
    """Read the labels that ``builder`` has as guards if that is asked, or else check them."""
    labels = builder.labels
    given = None if alphabet is None else choose_alphabet((), alphabet)
    if options.labels != "guards":
        doubt_structure(labels, options, given or ())
    elif bits.are_patterns(labels):
        builder.classes = bits.classes(labels, given)
    else:
        builder.classes = propositions.classes(labels, given)
