"""A label that is no plain name is understood or gets a warning, and a name gets none."""

import json
import warnings
from xml.sax.saxutils import escape

import pytest

import hardwire as hw
from tests.formats.machine_files import STACK, jflap

pytestmark = pytest.mark.filterwarnings("error::hardwire.HardwireWarning")

STRUCTURED = {
    "a formula": ["a & !b", "~a", "¬p", "p∧q", "a|b", "ab | cd", "x > 3", "not a", "on and off"],
    "a range": ["1-7", "b-y", "10-20", "a-zA-Z", "0..9", "a – z", r"\u0000-\uffff", "'a'-'z'"],
    "a class of symbols": ["[abc]", "[^x]", "{a,b}", r"\d", "Σ", "Σ∖{a}"],
    "a pair": ["m:m", "cat:dog", "(0,1)", "<c:d>"],
    "a list": ["a b c", "go; stop", "0 1"],
    "a regular expression": ["a+b", "ab*", "(ab)*", "ab + ba"],
    "a stack action": ["a push X", "a, Z; pop"],
    "more than a name": ["(ab)", 'say"x"'],
}
NAMES = [
    *["!ack", "?req", "ack!", "true", "X", "-1", "3.5", "e-mail", "go left", "don't", "a_b", "é"],
    *["SYN+ACK(V,V,0)", "f(g(x))", "push(x)", "x[0]", "ns::put", "C++", "req+", "@home", "GET /"],
    *["<s>", "</s>", "==", "->", "<->", "()", "&", "|", "नमस्ते", "👍🏽", "0x1F"],
]


def native(*labels):
    row = dict.fromkeys(labels, "q")
    return json.dumps({"kind": "dfa", "start": "q", "accepting": "q", "transitions": {"q": row}})


def dot(label):
    quoted = label.replace('"', r"\"")
    return f'digraph {{ __start0 -> q; q [peripheries=2]; q -> q [label="{quoted}"] }}'


@pytest.mark.parametrize(
    ("look", "label"), [(look, label) for look, labels in STRUCTURED.items() for label in labels]
)
def test_a_structured_label_warns_until_it_is_said_to_be_a_symbol(read, look, label):
    text = native(label)
    with pytest.warns(hw.HardwireWarning) as caught:
        doubted = read(text)
    assert f"looks like {look}," in str(caught[-1].message)
    assert read(text, labels="literal") == read(text, alphabet=[label]) == doubted


@pytest.mark.parametrize("label", ["a & b", "1-7", "[abc]", "m:m", "a; b", "a,b"])
def test_the_rule_is_the_same_in_every_format(read, label):
    files = [
        dot(label),
        dot(f"{label} / out").replace("q [peripheries=2];", ""),
        f'state,"{label}"\n->*q,q\n',
        f"0 0 {label.replace(' ', '')}\n0\n".replace("a,b", "a|b"),
        jflap("fa", ["read"], (0, 1, escape(label.replace("[abc]", "{abc}")))),
        jflap("pda", STACK, (0, 1, escape(label), "", "")),
        f"kind: dpda\nstart: p\naccepting: p\nmoves: [{{from: p, read: '{label}', to: p}}]",
        f"kind: tm\nstart: p\nblank: _\nmoves: [{{from: p, read: '{label}', move: R, to: p}}]",
        f"kind: stochastic\nstart: p\ntransitions: {{p: {{'{label}': [q, 1]}}}}",
    ]
    for text in files:
        with pytest.warns(hw.HardwireWarning):
            doubted = read(text)
        assert read(text, labels="literal") == doubted


def test_names_get_no_warning(read):
    assert set(read(native(*NAMES)).alphabet) == set(NAMES)
    for name in NAMES:
        assert read(dot(name), kind="dfa").alphabet == (name,)


@pytest.mark.parametrize(
    ("labels", "warns"),
    [
        (["a", "!a", "true"], True),
        (["a", "!a", "b", "!b"], True),
        (["!ack", "?ack", "true"], False),
        (["ack", "!ack", "send"], False),
        (["0X", "10", "11"], True),
        (["0", "1", "X"], False),
        (["00", "01"], False),
    ],
)
def test_names_that_together_look_like_guards_warn_but_stay_symbols(read, labels, warns):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert set(read(native(*labels)).alphabet) == set(labels)
    assert ["--labels guards" in str(w.message) for w in caught] == ([True] if warns else [])


def test_a_list_gets_one_warning_and_its_items_are_checked_in_turn(read):
    with pytest.warns(hw.HardwireWarning) as caught:
        read(dot("a, b"))
    assert len(caught) == 1
    with pytest.warns(hw.HardwireWarning, match="'1-7' looks like a range"):
        read(dot("a, 1-7"), comma_labels="alternatives")


def test_a_look_alike_of_epsilon_among_its_own_scripts_letters_stays_a_letter(read):
    text = native("ɛ", "ə").replace('"dfa"', '"nfa"')
    with pytest.warns(hw.HardwireWarning, match="like the letters beside it"):
        assert read(text).alphabet == ("ə", "ɛ")
