"""Theorems 4-1 and 4-2: grammars for a window on the input."""

from collections.abc import Iterator, Sequence
from itertools import compress, product

from hardwire.automata.finite import DFA, lower
from hardwire.automata.windows import least_window
from hardwire.automata.witnesses import Lookalikes
from hardwire.formats.regex import from_regex
from hardwire.proofs.checker.witnesses import check_lookalikes
from hardwire.proofs.theorems.claims import Check, Claim, Failed, Trials, require
from hardwire.proofs.theorems.tools import SECONDS, certified
from hardwire.simulation.finite import accepts_many
from hardwire.support.budget import Budget

LETTERS, WIDTH = "ab", 2
_SHORT = ["".join(word) for n in range(WIDTH + 1) for word in product(LETTERS, repeat=n)]


def language(loops: str, endings: Sequence[str], whole: Sequence[str] = ()) -> DFA:
    """Of the grammar S → ``whole`` | T, and T → ``endings`` | xT for each x in ``loops``."""
    return from_regex("|".join([*whole, *(f"[{loops}]*{w}" for w in endings)]), LETTERS)


def _word_sets() -> Iterator[list[str]]:
    """Every non-empty set of words that fit in the window."""
    for chosen in product((False, True), repeat=len(_SHORT)):
        if any(chosen):
            yield list(compress(_SHORT, chosen))


def a_grammar_with_no_window(_: Trials) -> str:
    table = lower(language("a", ["b"]))
    witness = least_window(table, Budget.of(SECONDS), feedback=False)
    if not isinstance(witness, Lookalikes):
        raise Failed(f"the language has the window {witness}")
    check_lookalikes(table, witness)
    return f"S → aS | b has the printed form, but no window: {witness.explain(LETTERS)}."


def every_full_grammar_has_a_window(_: Trials) -> str:
    grammars = list(_word_sets())
    for endings in grammars:
        width = certified(language(LETTERS, endings), "wit").input_window
        require(width <= WIDTH, f"the endings {endings} need a window of {width}")
    return (
        f"all {len(grammars)} such grammars over a and b with n = {WIDTH} compile to certified "
        f"networks with a window of at most {WIDTH}."
    )


def a_window_with_no_grammar(_: Trials) -> str:
    """To derive a, a grammar needs S → a, or S → aS and S → ε. Try each with each loop."""
    machine = language(LETTERS, ["bb"], ["a"])
    width = certified(machine, "wit").input_window

    def accepts(word: str) -> bool:
        return bool(machine.run(word).accept)

    # A word with as many symbols as there are states can be pumped.
    require(accepts("b" * len(machine.states)), "the language may be finite")
    require(accepts("a") and not accepts(""), "the grammar does not need the rule S → a")
    for loop in LETTERS:
        require(not accepts(loop + "a"), f"the rules S → {loop}S and S → a do no harm")
    return (
        f"the language of a and the words that end in bb has a certified window of {width}. It is "
        "infinite, so its grammar needs a rule S → xS. It has a but not the empty word, so it "
        "needs S → a. Those derive aa or ba, which it lacks."
    )


def every_window_has_a_grammar(_: Trials) -> str:
    """A state of the window is the last symbols. The grammar is read off the network."""
    moves = {word: {x: (word + x)[-WIDTH:] for x in LETTERS} for word in _SHORT}
    windows = list(_word_sets())
    for accepting in windows:
        machine = DFA(moves, start="", accepting=accepting)
        accepted = list(compress(_SHORT, accepts_many(certified(machine, "wit"), _SHORT)))
        endings = [word for word in accepted if len(word) == WIDTH]
        grammar = language(LETTERS, endings, [word for word in accepted if len(word) < WIDTH])
        word = grammar.counterexample(machine)
        require(word is None, f"the grammar of the window {accepting} is wrong on {word}")
    return (
        f"for all {len(windows)} non-empty languages over a and b with a window of {WIDTH}, the "
        "grammar read off the certified network has exactly that language."
    )


CLAIMS = (
    Claim(
        id="4-1",
        statement="A window on the input (WIT) accepts the language of any grammar with one "
        "variable, whose rules are S → w with at most n symbols and S → xS with one symbol.",
        refutation=Check("example", a_grammar_with_no_window),
        correction="It does if the grammar has the rule S → xS for every symbol x. A window of n "
        "then suffices.",
        checks=(Check("exhaustive", every_full_grammar_has_a_window),),
    ),
    Claim(
        id="4-2",
        statement="Every language that a window on the input accepts has such a grammar.",
        refutation=Check("example", a_window_with_no_grammar),
        correction="It has one with two variables: S → w for the accepted words shorter than the "
        "window, S → T, T → xT for every symbol x, and T → w for the accepted full windows.",
        checks=(Check("exhaustive", every_window_has_a_grammar),),
    ),
)
