"""Patterns over words, against ``re`` on the same pattern with a letter for each word."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hardwire as hw
from tests.formats.machine_files import words
from tests.formats.test_regex import REPEATS

pytestmark = pytest.mark.filterwarnings("error::hardwire.HardwireWarning")

LETTERS = {"how": "a", "How": "A", "u.s.": "b", "New York": "c", "unnamed": "d"}
ATOMS = {
    "how": "a",
    r"u\.s\.": "b",
    re.escape("New York"): "c",
    ".": ".",
    ".*": ".*",
    "": "",
    "[^how]": "[^a]",
    r"[^how | u.s.]": "[^ab]",
    r"[How New\ York]": "[Ac]",
    "(?i:HOW)": "(?i:a)",
}
pairs = st.recursive(
    st.sampled_from(list(ATOMS.items())),
    lambda inner: (
        st.builds(lambda x, y: (f"{x[0]} {y[0]}", x[1] + y[1]), inner, inner)
        | st.builds(lambda x, y: (f"{x[0]}\n| {y[0]}", f"{x[1]}|{y[1]}"), inner, inner)
        | st.builds(
            lambda x, times: (f"( {x[0]} ){times}", f"({x[1]}){times}"),
            inner,
            st.sampled_from(REPEATS),
        )
    ),
    max_leaves=6,
)


def rule(pattern, alphabet=None):
    return hw.from_regex(pattern, alphabet, tokens=True)


@settings(max_examples=100)
@given(pairs)
def test_a_pattern_over_words_matches_what_fullmatch_matches_over_letters(pair):
    dfa = rule(pair[0], list(LETTERS))
    for word in words(LETTERS, 3):
        assert dfa.run(word).accept == bool(re.fullmatch(pair[1], "".join(map(LETTERS.get, word))))


def test_a_repeat_applies_to_the_whole_word():
    dfa = rule("very{2,3} good+")
    assert dfa.alphabet == ("good", "very")
    assert dfa.run(["very", "very", "good", "good"]).accept
    assert not dfa.run(["very", "good"]).accept


def test_special_tokens_and_valuations_need_no_escapes():
    sentence = ["[CLS]", "<s>", "##ing", "{a,b}", "{}", "don't", ","]
    assert rule(" ".join(sentence), sentence).run(sentence).accept


def test_a_tokenizers_numbers_order_the_alphabet():
    assert rule("a", {"a": 2, "b": 0, "c": 1}).alphabet == ("b", "c", "a")
    assert rule("a", {"a": 7, "b": 7}).alphabet == ("a", "b")
    assert rule("to", "to be").alphabet == ("to", "be")


@pytest.mark.parametrize("pattern", ["is it ?", "the u.s.", "is it.", "it c+"])
def test_punctuation_that_is_probably_text_warns(pattern):
    with pytest.warns(hw.HardwireWarning, match="read as an operator. If it is a word, write"):
        rule(pattern, ["is", "it", "the", "u", "s", "c", "?", "c+"])


def test_operators_that_a_vocabulary_also_holds_do_not_warn():
    assert rule("( a | b ) . .*", ["a", "b", "(", ")", "|", ".", ".*"]).run(["a", "|"]).accept


@pytest.mark.parametrize(
    ("pattern", "reason"),
    [
        ("how (many", "column 5: missing"),
        ("how (?!many) .*", "look-ahead .* column 5"),
        ("how $ many", "anchor .* column 5"),
        (r"how \d+", r"\\d at column 5"),
        ("how [many", "stray '\\[' at column 5"),
        ("how []", "empty set"),
        ("how mnay", r"names \['mnay'\], which the alphabet .* lacks"),
        ("[^mnay]", "lacks"),
    ],
)
def test_a_faulty_rule_is_refused_with_its_column(pattern, reason):
    with pytest.raises(hw.HardwireError, match=reason):
        rule(pattern, ["how", "many"])


def test_words_without_tokens_point_to_the_option():
    with pytest.raises(hw.HardwireError, match="tokens=True"):
        hw.from_regex("how many", ["how", "many"])


def test_rules_that_end_in_anything_do_not_multiply_the_states(monkeypatch):
    monkeypatch.setenv("HARDWIRE_MAX_SUBSETS", "100")
    vocabulary = [f"w{n}" for n in range(128_000)]
    dfa = rule("|".join(f".* w{n} w{n + 50} .*" for n in range(20)), vocabulary)
    assert dfa.table.shape == (22, 128_000)
    assert dfa.run(["w127999", "w3", "w53", "w0"]).accept
    assert not dfa.run(["w3", "w127999", "w53"]).accept
    assert dfa.minimize() == dfa


@pytest.mark.parametrize(
    "content",
    ["how\r\nmany \r\n\r\ncats\r\n", '["how", "many", "cats"]', '{"cats": 2, "how": 0, "many": 1}'],
)
def test_the_command_takes_rules_and_a_vocabulary_file(hardwire_cli, tmp_path, content):
    (tmp_path / "vocab").write_text(content)
    flags = ["--regex", "how many .*", "--tokens", "--vocabulary", "vocab"]
    assert hardwire_cli("compile", *flags, "-o", "rule.safetensors").exit_code == 0
    assert hw.load("rule.safetensors").alphabet == ("how", "many", "cats")
    done = hardwire_cli("run", "rule.safetensors", "how many cats", "many cats", "--json")
    assert [run["accept"] for run in json.loads(done.stdout)] == [True, False]


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (["parity", "--tokens"], "only to --regex"),
        (["--regex", "a", "--alphabet", "ab", "--vocabulary", "counts"], "Keep one"),
        (["--regex", "a", "--vocabulary", "counts"], "several columns"),
        (["--regex", "a", "--vocabulary", "blank"], "is empty"),
    ],
)
def test_the_command_refuses_flags_that_do_not_fit(hardwire_cli, tmp_path, flags, reason):
    (tmp_path / "counts").write_text("a\t12\nb\t7\n")
    (tmp_path / "blank").write_text("\n")
    assert reason in hardwire_cli("compile", *flags).stderr
