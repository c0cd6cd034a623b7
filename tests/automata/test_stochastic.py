from collections import Counter
from fractions import Fraction

import pytest

import hardwire as hw
from hardwire import catalog

REBER = catalog.get("reber")


def loop(probabilities):
    return hw.StochasticDFA(
        {"q": {"a": "q", "b": "q"}}, start="q", probabilities={"q": probabilities}
    )


def test_reber_words_have_the_probabilities_of_table_6_3():
    table = {8: "pvv txs", 16: "ptvv pvps tsxs", 32: "pttvv ptvps tssxs txxvv"}
    for denominator, words in table.items():
        assert {REBER.probability(word) for word in words.split()} == {Fraction(1, denominator)}
    assert REBER.probability("pv") == REBER.probability("pvvv") == 0


def test_reber_predictions_are_those_of_table_6_5_corrected():
    table = {"": "pt", "ts": "sx", "ptt": "tv", "ptv": "pv", "pvpx": "tv", "tssx": "sx"}
    for prefix, symbols in table.items():
        assert REBER.predict(prefix) == dict.fromkeys(symbols, Fraction(1, 2))
    assert REBER.predict("txs") == {None: 1}
    assert REBER.predict("x") == {}


def test_probabilities_are_kept_as_typed_and_the_language_is_their_support():
    assert loop({"a": 0.1, "b": "1/5", None: 0.7}).probability("ab") == Fraction(7, 500)
    assert loop(dict.fromkeys(["a", "b", None], 1 / 3)).probability("") == Fraction(1, 3)
    assert not loop({"a": 0.5, "b": 0, None: 0.5}).run("b").accept
    assert (
        hw.StochasticDFA(REBER.transitions, start="0", probabilities=REBER.probabilities) == REBER
    )


def test_the_prefix_tree_gives_each_word_its_frequency_and_minimising_keeps_that():
    words = hw.sample(REBER, 100).words
    tree = hw.StochasticDFA.from_words(words)
    least = tree.minimize()
    for word, count in Counter(words).items():
        assert tree.probability(word) == least.probability(word) == Fraction(count, 100)
    assert least.counterexample(tree) is None
    assert len(REBER.states) < len(least.states) < len(tree.states)


def test_minimising_a_tree_agrees_with_the_thesis_merging_from_the_leaves():
    tree = hw.StochasticDFA.from_words(hw.sample(REBER, 200, seed=1).words)
    moves, chances = tree.transitions, tree.probabilities

    def links(state):
        return frozenset((a, p, a and links(moves[state][a])) for a, p in chances[state].items())

    assert len(tree.minimize().states) == len(set(map(links, tree.states)))


def test_minimising_merges_loops_but_not_states_with_other_probabilities():
    def ring(second):
        chances = {"p": {"a": 0.5, None: 0.5}, "q": {"a": second, None: 1 - second}}
        return hw.StochasticDFA(
            {"p": {"a": "q"}, "q": {"a": "p"}}, start="p", probabilities=chances
        )

    assert len(ring(0.5).minimize().states) == 1
    assert len(ring(0.25).minimize().states) == 2
    assert ring(0.5).counterexample(ring(0.25)) == ("a",)
    assert ring(0.25).counterexample(hw.from_regex("a*", alphabet="a")) is None


@pytest.mark.parametrize(
    ("probabilities", "message"),
    [
        ({"a": 0.5, "b": 0.4}, "sum to 0.9"),
        ({"a": 0.5, None: 0.5}, "move for 'b', but no probability"),
        ({"a": 0.5, "b": 0.25, "c": 0.25}, "probability for 'c', but no move"),
        ({"a": 1.5, "b": -0.5}, "from 0 to 1"),
        ({"a": float("nan"), "b": 1}, "from 0 to 1"),
        ({"a": "1e999999999", "b": 1}, "from 0 to 1"),
        ([0.5, 0.5], "needs probabilities"),
    ],
)
def test_bad_probabilities_are_refused(probabilities, message):
    with pytest.raises(hw.HardwireError, match=message):
        loop(probabilities)
