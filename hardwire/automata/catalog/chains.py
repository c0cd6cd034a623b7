"""The chain automaton of a word (thesis, section 5.6.1, after Frasconi, Gori, Maggini and Soda)."""

from collections.abc import Iterable

from hardwire.automata.finite import DFA
from hardwire.automata.names import choose_alphabet
from hardwire.automata.rows import symbols_of
from hardwire.support.errors import require_whole
from hardwire.words import Word


def chain(word: Word, *, alphabet: Iterable[str] | None = None, skips: int = 0) -> DFA:
    """The DFA that looks for the symbols of ``word`` in order, and waits on any other.

    State k has got to the k-th symbol, and the last state accepts. Up to ``skips`` symbols in a
    row may be left out, but the symbol that was just found may repeat without skipping any.

    >>> numa = chain("numa", skips=1)
    >>> [numa.run(word).accept for word in ("nnuuma", "nma", "na")]
    [True, True, False]
    """
    wanted, reach = symbols_of(word, "the word"), require_whole("skips", skips) + 1
    symbols, moves = choose_alphabet(wanted, alphabet), {}
    for at in range(len(wanted) + 1):
        row = dict.fromkeys(symbols, at)
        # Backwards, so that of two places with one symbol, the nearer wins.
        for place in reversed(range(at, min(at + reach, len(wanted)))):
            repeats_the_last = at > 0 and wanted[place] == wanted[at - 1]
            if place == at or not repeats_the_last:
                row[wanted[place]] = place + 1
        moves[str(at)] = {symbol: str(target) for symbol, target in row.items()}
    return DFA(moves, start="0", accepting=[str(len(wanted))], alphabet=symbols)
