import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hardwire as hw
from tests.formats.machine_files import words

ALPHABET = "abA\n"
WORDS = ["".join(word) for word in words(ALPHABET, 4)]
ATOMS = [
    "a",
    "b",
    "",
    ".",
    "(?s:.*)",
    "(?s:.+)",
    "[^a]",
    "[a-z]",
    r"\w",
    r"\S",
    r"\n",
    "(?i:a)",
    "(?s:.)",
    r"\x41",
]
REPEATS = ["*", "+", "?", "*?", "{2}", "{,2}", "{1,3}", "{2,}", "{0}"]
patterns = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: (
        st.builds("{}{}".format, inner, inner)
        | st.builds("{}|{}".format, inner, inner)
        | st.builds("({}){}".format, inner, st.sampled_from(REPEATS))
    ),
    max_leaves=6,
)


def agrees(pattern):
    dfa = hw.from_regex(pattern, ALPHABET)
    return all(dfa.run(word).accept == bool(re.fullmatch(pattern, word)) for word in WORDS)


@settings(max_examples=150)
@given(patterns)
def test_the_dfa_matches_what_fullmatch_matches(pattern):
    assert agrees(pattern)


@pytest.mark.parametrize(
    "pattern",
    ["ba*|a", "ab*", "^a$", "^a|^b$", r"\A(a|b$)\Z", "^$", "(?x) a b # c", re.compile("a.", re.I)],
)
def test_anchors_flags_and_precedence_are_pythons(pattern):
    assert agrees(pattern)


def test_the_dfa_is_minimal():
    assert len(hw.from_regex("(a|b)*a(a|b){5}").states) == 2**6


def test_the_alphabet_is_what_the_pattern_names():
    assert "".join(hw.from_regex(r"[x-z]\d(?i:é)").alphabet) == "0123456789xyzÉé"
    with pytest.warns(hw.HardwireWarning, match="--alphabet"):
        assert hw.from_regex("a.b").alphabet == ("a", "b")


@pytest.mark.parametrize(
    ("pattern", "reason"),
    [
        ("a(?=b)|c", "look-ahead .* column 2"),
        (r"[(?!]\(?!(?<!b)", "look-behind .* column 10"),
        (r"(a)\1", "back-reference .* column 4"),
        ("^a|b^a$", "anchor .* column 5"),
        ("(a$)*", "anchor .* column 3"),
        (r"a\b", "word boundary .* column 2"),
        ("a*+a", "possessive repeat .* column 2"),
        ("a(b", "column 2: missing"),
        (".*", "--alphabet"),
        ("a{99999999999}", "not valid"),
        ("((a{999}){999}){999}", "HARDWIRE_MAX_SUBSETS"),
        ("(a|b)*a(a|b){40}", "100,000 states.*HARDWIRE_MAX_SUBSETS"),
        pytest.param("(" * 5000 + ")" * 5000, "HARDWIRE_MAX_NESTING", id="deep"),
        (b"a", "is a string"),
    ],
)
def test_a_pattern_that_cannot_be_compiled_is_refused_with_its_column(pattern, reason):
    with pytest.raises(hw.HardwireError, match=reason):
        hw.from_regex(pattern)


def test_a_literal_outside_the_alphabet_is_refused():
    with pytest.raises(hw.HardwireError, match=r"reads \['c'\]"):
        hw.from_regex("a|c", alphabet="ab")
