"""The catalogue's stochastic automata."""

from collections.abc import Callable

from hardwire.automata.stochastic import StochasticDFA

# Table 6-4 of the thesis, after Reber (1967). The columns are p, s, t, v and x.
_REBER = [
    [2, -1, 1, -1, -1],
    [-1, 1, -1, -1, 3],
    [-1, -1, 2, 4, -1],
    [-1, 5, -1, -1, 2],
    [3, -1, -1, 5, -1],
    [-1, -1, -1, -1, -1],
]


def reber() -> StochasticDFA:
    """The Reber grammar as the thesis gives it: no begin or end marker, and every choice fair."""
    return StochasticDFA.from_table(_REBER, [0, 0, 0, 0, 0, 1], alphabet="pstvx")


def elman_sentences() -> StochasticDFA:
    """Elman's sentences without relative clauses (Table 6-1 of the thesis), all equally likely."""
    singular = ["boy", "girl", "cat", "dog", "John", "Mary"]
    plural = ["boys", "girls", "cats", "dogs"]
    endings = {
        **{verb: [["."]] for verb in ("walk", "live")},
        **{verb: [[noun, "."] for noun in singular + plural] for verb in ("chase", "feed")},
    }
    endings |= dict.fromkeys(("see", "hear"), endings["walk"] + endings["chase"])
    sentences = [
        [subject, verb + agreement, *ending]
        for subjects, agreement in ((singular, "s"), (plural, ""))
        for subject in subjects
        for verb in endings
        for ending in endings[verb]
    ]
    return StochasticDFA.from_words(sentences).minimize()


MACHINES: dict[str, Callable[..., StochasticDFA]] = {"reber": reber, "elman": elman_sentences}
