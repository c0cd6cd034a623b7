"""Regular expressions over characters or words, with the meaning that ``re.fullmatch`` gives them.

Python's own parser reads the pattern. Symbols that no part of it tells apart share one column
while the DFA is built, so the work does not grow with the alphabet.
"""

import re
from collections.abc import Iterable

from hardwire.automata.finite import DFA
from hardwire.automata.nfa import minimal_dfa
from hardwire.formats.regex import characters, words
from hardwire.formats.regex.thompson import SUBJECT, require_length
from hardwire.support.errors import HardwireError


def from_regex(pattern: str, alphabet: Iterable[str] | None = None, *, tokens: bool = False) -> DFA:
    """The minimal DFA for the words that ``re.fullmatch(pattern, word)`` matches.

    Look-arounds, back-references, word boundaries, atomic groups and possessive repeats are
    refused; ``^`` and ``$`` may stand at the ends.

    Args:
        alphabet: The symbols in order. Left out, they are those that the pattern names, with
            ASCII for ``\\d``, ``\\s`` and ``\\w``. With ``tokens`` it may be a tokenizer's
            mapping from each word to its number.
        tokens: Whether each word of the pattern is one symbol, rather than each character.
            Spaces then only separate, ``.`` is any word, ``[^a b]`` is any word but those, and
            ``re.escape`` spells a word that holds an operator or a space.

    >>> from_regex("(0|1)*11").run("011").accept
    True
    >>> from_regex("how (many|much)", tokens=True).run(["how", "much"]).accept
    True
    """
    flags = 0
    if isinstance(pattern, re.Pattern):
        pattern, flags = pattern.pattern, pattern.flags
    if not isinstance(pattern, str):
        raise HardwireError(f"a regular expression is a string, not a {type(pattern).__name__}.")
    require_length(pattern)
    read = words.read if tokens else characters.read
    graph, letters = read(pattern, flags, alphabet)
    dfa = minimal_dfa(graph.nfa(letters.matches), SUBJECT)
    return letters.widen(dfa)
