"""Guards and bits, against an evaluation of each formula."""

import json
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hardwire as hw
from tests.formats.machine_files import SAMPLES, jflap, read_text, words

pytestmark = pytest.mark.filterwarnings("error::hardwire.HardwireWarning")

VALUATIONS = ["{a,b,c}", "{a,b}", "{a,c}", "{a}", "{b,c}", "{b}", "{c}", "{}"]


def mona(accepting, *edges, name="MONA_DFA", start=1):
    """A file in the layout that MONA and ltlf2dfa share."""
    lines = [
        f"digraph {name} {{",
        f" node [shape = doublecircle]; {accepting};",
        f" node [shape = circle]; {start};",
        ' init [shape = plaintext, label = ""];',
        f" init -> {start};",
        *(f' {source} -> {target} [label="{label}"];' for source, target, label in edges),
    ]
    return "\n".join([*lines, "}"])


def true_in(symbol):
    return set(symbol.strip("{}").split(","))


def joined(spellings, python):
    """A guard and its Python twin. Both languages bind not, and, or in that order."""
    return lambda inner: st.builds(
        lambda sign, x, y: (sign.format(x[0], y[0]), python.format(x[1], y[1])),
        st.sampled_from(spellings),
        inner,
        inner,
    )


CONNECTIVES = [
    joined(["{} & {}", "{}&&{}", "{} ∧ {}", "{} and {}"], "{} and {}"),
    joined(["{} | {}", "{}||{}", "{} ∨ {}", "{} OR {}"], "{} or {}"),
    joined(["~{}", "!{}", "¬{}", "not {}"], "not {}"),
    joined(["({})"], "({})"),
    joined(["({} -> {})", "({} => {})"], "(not ({}) or ({}))"),
    joined(["(({}) ^ ({}))"], "(({}) != ({}))"),
    joined(["({} <-> {})"], "(({}) == ({}))"),
]
formulas = st.recursive(
    st.sampled_from([*zip("abc", "abc", strict=True), ("true", "True"), ("false", "False")]),
    lambda inner: st.one_of([connective(inner) for connective in CONNECTIVES]),
    max_leaves=8,
)


@given(st.lists(formulas, min_size=3, max_size=3))
def test_a_word_is_accepted_if_its_valuations_satisfy_a_paths_guards(tmp_path_factory, guards):
    def holds(number, symbol):
        return eval(guards[number][1], {name: name in true_in(symbol) for name in "abc"})

    text = mona(3, (1, 2, guards[0][0]), (2, 3, guards[1][0]), (1, 1, guards[2][0]), name="G")
    machine = read_text(tmp_path_factory.getbasetemp(), text, labels="guards", alphabet=VALUATIONS)
    truth = {(n, symbol): holds(n, symbol) for n in range(3) for symbol in VALUATIONS}
    for word in words(VALUATIONS, 3):
        path = [*[2] * (len(word) - 2), 0, 1]
        expected = len(word) >= 2 and all(truth[step] for step in zip(path, word, strict=True))
        assert machine.run(word).accept == expected


def test_an_implication_groups_to_the_right(read):
    machine = read(mona(2, (1, 2, "~~a -> b -> c")))
    assert [s for s in machine.alphabet if not machine.run([s]).accept] == ["{a,b}"]


UNTIL = mona(
    3,
    (1, 2, "~a & (c | ~b)"),
    (1, 3, "b & ~c"),
    (1, 1, "a & (c | ~b)"),
    (2, 2, "true"),
    (3, 3, "true"),
)


def test_ltlf2dfas_automaton_accepts_the_traces_that_satisfy_its_formula(read):
    """The formula is a U (b & !c)."""
    machine = read(UNTIL)
    assert (machine.alphabet, machine.states) == (tuple(VALUATIONS), ("3", "1", "2"))
    for word in words(VALUATIONS, 3):
        trace = list(map(true_in, word))
        expected = any(
            "b" in now and "c" not in now and all("a" in before for before in trace[:t])
            for t, now in enumerate(trace)
        )
        assert machine.run(word).accept == expected


def test_an_alphabet_may_add_propositions_drop_valuations_or_name_events(read):
    eventually = mona(2, (1, 1, "~done"), (1, 2, "done"), (2, 2, "true"))
    wider = read(eventually, alphabet=["{x}", "{x, done}"])
    assert wider.transitions["1"] == {"{x}": "1", "{x, done}": "2"}
    events = read(eventually, alphabet=["work", "rest", "done"])
    assert events.transitions["1"] == {"work": "1", "rest": "1", "done": "2"}
    with pytest.raises(hw.HardwireError, match=r"name \['done'\], which the alphabet .* lacks"):
        read(eventually, alphabet=["{}", "{x}"])


def test_labels_stay_symbols_if_listed_or_if_asked_or_if_only_the_header_is_monas(read):
    text = mona(2, (1, 1, "~a"), (1, 2, "a"), (2, 2, "true"))
    assert read(text, labels="literal") == read(text, alphabet=["a", "true", "~a"])
    assert read(text, labels="literal").alphabet == ("a", "true", "~a")
    assert read(mona(2, (1, 2, "a"), (2, 1, "X"))).alphabet == ("X", "a")


def test_a_formula_with_no_proposition_has_one_symbol(read):
    assert read(mona(1, (1, 1, "true"))).alphabet == ("{}",)


def test_monas_lines_are_tracks_and_its_columns_alternatives(read):
    """As MONA draws 'P sub Q', with a first step for Boolean variables."""
    edges = [(0, 1, r"X\nX"), (1, 1, r"0 1\nX,1"), (1, 2, r"1\n0"), (2, 2, r"X\nX")]
    machine = read(mona(1, *edges, start=0))
    assert machine.alphabet == ("00", "01", "10", "11")
    for word in words(machine.alphabet, 3):
        assert machine.run(word).accept == (len(word) > 0 and all(p <= q for p, q in word[1:]))


def test_bits_on_one_line_need_the_option(read):
    text = mona(2, (1, 2, "1X0"), (1, 2, "0-1"), name="G")
    with pytest.warns(hw.HardwireWarning, match="'1X0' looks like a guard.*--labels guards"):
        read(text)
    machine = read(text, labels="guards")
    assert set(machine.transitions["1"]) == {"100", "110", "001", "011"}
    assert machine.alphabet == tuple(map("".join, product("01", repeat=3)))


@pytest.mark.parametrize(
    "text",
    [
        mona("q1", ("q0", "q1", "a & !b"), start="q0", name="G"),
        "kind: dfa\nstart: q0\naccepting: q1\ntransitions: {q0: {'a & !b': q1}, q1: {}}",
        "state,a & !b\n->q0,q1\n*q1,-\n",
        "0 1 a&!b\n1\n",
        jflap("fa", ["read"], (0, 1, "a &amp; !b")),
    ],
)
def test_every_format_warns_of_a_guard_and_reads_it_on_request(read, text):
    with pytest.warns(hw.HardwireWarning, match="looks like a formula.*--labels guards"):
        read(text)
    machine = read(text, labels="guards")
    assert [s for s in machine.alphabet if machine.run([s]).accept] == ["{a}"]
    assert len(machine.alphabet) == 4


def test_a_transducers_guards_must_not_overlap(read):
    text = 'digraph { __start0 -> p; p -> p [label="a & b / go"]; p -> p [label="GUARD / stay"] }'
    machine = read(text.replace("GUARD", "!a"), labels="guards")
    assert machine.run(["{a,b}", "{b}", "{a}"]) == hw.Run(outputs=("go", "stay"), stuck_at=2)
    with pytest.raises(hw.HardwireError, match=r"two moves on the input '\{a,b\}'"):
        read(text.replace("GUARD", "b"), labels="guards")


@pytest.mark.parametrize("guard", ["~a &", "~(a", "~a)", "~a b", "F ~a", "~x > 3", "~2", "~&"])
def test_a_guard_that_is_no_formula_is_refused_with_its_line(read, guard):
    with pytest.raises(hw.HardwireError, match=r"line 6: the guard .* is not a formula.*literal"):
        read(mona(2, (1, 2, guard)))


@pytest.mark.parametrize("sample", ["pda.jff", "tm.yaml", "coin.yaml", "mealy.kiss2", "regex.jff"])
def test_guards_are_refused_where_they_cannot_be_honoured(read, sample):
    with pytest.raises(hw.HardwireError, match="has no guards"):
        read(SAMPLES[sample], labels="guards")


def test_the_command_takes_guards_and_valuations(hardwire_cli, tmp_path):
    (tmp_path / "m.dot").write_text(UNTIL.replace("MONA_DFA", "G"))
    flags = ["--labels", "guards", "--alphabet", "{a}, {a,c} {b}", "--json"]
    done = hardwire_cli("run", "m.dot", "{a,c} {a} {b}", "{a,c}", *flags)
    assert [run["accept"] for run in json.loads(done.stdout)] == [True, False]


def spot(title, edge="a & !b", state="peripheries=2"):
    return (
        f'digraph "" {{ {title}\nI [label="", style=invis, width=0]\nI -> 0\n0 [{state}]\n'
        f'0 -> 0 [label="{edge}"] }}'
    )


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('/* note */ HOA: v1\nStates: 1\nAP: 1 "a"\n--BODY--\nState: 0\n[0] 0\n--END--', "HOA"),
        (
            "never { /* Ga */\naccept_init:\n  if\n  :: (a) -> goto accept_init\n  fi;\n}",
            "never claim",
        ),
        ("DRA v2 explicit\nStates: 1\n", "Rabin"),
        ("1 1\n0 1 0 -1\n0 p0\n-1\n", "LBTT"),
        ('<structure type="fa"><acc type="buchi"/></structure>', "GOAL's Buchi"),
        (spot('label="[Büchi]"'), "Büchi"),
        (spot(r'label="t\n[all]"'), r"\[all\]"),
        (spot('graph [label=<Fin(<font color="red">⓿</font>)<br/>[co-Büchi]>]'), "co-Büchi"),
        (spot(r'label="Fin(0) & Inf(1)\n[Rabin 1]"'), "Rabin"),
        (spot("", edge=r"a\n{0,1}"), "Büchi acceptance"),
        (spot("", state=r'label="0\n{0}"'), "Büchi acceptance"),
    ],
)
def test_an_automaton_on_infinite_words_is_refused_by_name(read, text, name):
    for options in ({}, {"labels": "guards", "kind": "nfa"}):
        with pytest.raises(hw.HardwireError, match=f"{name}.*infinite words"):
            read(text, **options)


def test_a_drawing_that_only_hints_at_infinite_words_is_read_with_a_warning(read):
    with pytest.warns(hw.HardwireWarning, match="as Spot draws.*infinite words"):
        read(spot(""), labels="guards")
    assert read(spot(""), labels="guards", kind="nfa").run(["{a}"]).accept
    with pytest.warns(hw.HardwireWarning, match="the title says 'Buchi'"):
        read(spot('label="My Buchi automaton"', edge="a"))
    assert read(spot('label="Rabin-Scott, for [all words]"', edge="a")).alphabet == ("a",)
