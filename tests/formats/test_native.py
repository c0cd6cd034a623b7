"""Our own YAML and JSON."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hardwire as hw
from hardwire.formats import documents
from tests.formats.machine_files import SAMPLES, language, read_text

pytestmark = pytest.mark.filterwarnings("error::hardwire.HardwireWarning")

DFA = (
    "kind: dfa\nstart: even\naccepting: [even]\ntransitions:\n  even: {1: odd}\n  odd: {1: even}\n"
)
AWKWARD = [
    "<<",
    "~",
    "null",
    "007",
    "λ",
    "a,b",
    " ",
    "\n",
    "\r",
    "\x85",
    "'\"",
    "#",
    "{}",
    "😀",
    "!",
]
names = st.lists(
    st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8"), min_size=1, max_size=3),
    min_size=3,
    max_size=3,
    unique=True,
)


def test_scalars_stay_text():
    text = "[0, 007, no, on, 1e3, 0x1F, null, ~, 1:30, 2001-01-01]"
    assert documents.parse(text) == text[1:-1].split(", ")
    assert documents.parse('{"a": [1.10, true, null]}') == {"a": ["1.10", "true", None]}


def test_an_alias_repeats_a_value_and_a_merge_fills_gaps():
    merged = documents.parse("a: &row {x: 1, y: 2}\nb: {<<: *row, y: 3}\n'<<': *row")
    assert (merged["b"], merged["<<"]) == ({"x": "1", "y": "3"}, merged["a"])


def test_an_nfa_lists_targets_and_spells_lambda_as_the_empty_string(read):
    text = "kind: nfa\nstart: [a, b]\naccepting: c\ntransitions:\n  a: {x: [a, c]}\n  b: {'': c}\n"
    assert language(read(text), 2) == {"", "x", "xx"}


def test_a_slip_in_a_target_is_pointed_out(read):
    with pytest.warns(hw.HardwireWarning, match="'od' is only ever a target.*Did you mean 'odd'"):
        read(DFA.replace("{1: odd}", "{1: od}"))


@pytest.mark.parametrize("suffix", [".yaml", ".JSON"])
@pytest.mark.parametrize("sample", SAMPLES)
def test_what_is_written_is_read_back(read, tmp_path, sample, suffix):
    machine = read(SAMPLES[sample])
    hw.write(machine, tmp_path / f"out{suffix}")
    assert hw.read(tmp_path / f"out{suffix}") == machine


@settings(max_examples=30)
@given(names=names, suffix=st.sampled_from(["yaml", "json"]))
def test_any_text_survives_as_a_name_or_symbol(tmp_path_factory, names, suffix):
    p, q, a = names
    path = tmp_path_factory.getbasetemp() / f"names.{suffix}"
    for machine in (
        hw.DFA({p: {a: q, q: p}}, start=q, accepting=[p]),
        hw.Moore({p: {a: q}}, start=p, outputs={p: a, q: ""}),
        hw.Mealy({p: {a: (q, a), p: (p, "")}}, start=p),
        hw.DPDA([(p, [a], [q], q, [a, p])], start=p, initial_stack=[q]),
        hw.TuringMachine([(p, hw.TuringMachine.any_but(a), q, "L", q)], start=p, blank=p),
    ):
        hw.write(machine, path)
        assert hw.read(path) == machine


def test_a_name_that_promises_another_format_is_not_written(tmp_path):
    with pytest.raises(hw.HardwireError, match=r"\.yaml"):
        hw.write(read_text(tmp_path, DFA, "even.jff"), tmp_path / "even.jff")
    assert (tmp_path / "even.jff").read_text() == DFA


REFUSED = {
    "line 7: the key 'odd' is given twice, first on line 6": DFA + "  odd: {}\n",
    "line 2: the key 'a' is given twice": '{"a": 1,\n "a": 2}',
    "line 6: the key '1' is given twice": DFA.replace("{1: even}", "{1: even, [0, 1]: odd}"),
    "line 3.*unknown key 'acepting'. Did you mean 'accepting'": DFA.replace(
        "accepting", "acepting"
    ),
    "line 3: 'start' has": '{"kind": "mealy",\n"transitions": {},\n"start": [1]}',
    "line 5: '1:odd' has nothing": DFA.replace("dfa", "nfa").replace(": odd", ":odd"),
    "'initial_stack' has nothing": SAMPLES["dpda.yaml"] + "initial_stack: #\n",
    "no-break space": DFA.replace("kind: ", "kind:\xa0"),
    "fence": f"```yaml\n{DFA}```",
    "accent encoded differently": SAMPLES["dfa.yaml"].replace("é", "e\u0301", 1),
    "lacks the key 'start'": DFA.replace("start: even\n", ""),
    "line 3: 'accepting' names the state 'evn'.*Did you mean 'even'": DFA.replace(
        "[even]", "[evn]"
    ),
    "line 5.*kind: nfa": DFA.replace("{1: odd}", "{1: [odd, even]}"),
    "kind cannot be 'mealey'. Did you mean 'mealy'": DFA.replace("dfa", "mealey"),
    "'kind' is missing": '{"name": "a package"}',
    "line 7.*second document": DFA + "--- a\n",
    "line 6.*not valid YAML": DFA.replace("  odd", "\todd"),
    "line 2: the tag.*python": DFA.replace("start:", "start: !!python/object/apply:print"),
    "line 1: the alias .a names no finished value": "kind: &a [*a]",
    "line 5.*'1' has 'odd'.*next state, output": DFA.replace("accepting: [even]", "").replace(
        "dfa", "mealy"
    ),
    "line 5: move 1 has the unknown key 'puhs'": SAMPLES["dpda.yaml"].replace("push", "puhs"),
    "line 7: 'read'.*one for each tape": SAMPLES["tm.yaml"].replace("[_, [_, x]]", "_"),
}


@pytest.mark.parametrize("reason", REFUSED)
def test_a_faulty_document_is_refused_with_its_line(read, reason):
    with pytest.raises(hw.HardwireError, match=reason):
        read(REFUSED[reason])


STACK_MOVE = "kind: dpda\nstart: p\naccepting: done\nmoves:\n- {from: p, to: done, %s}\n"
TAPE_MOVE = STACK_MOVE.replace("dpda", "tm").replace("%s", "move: R, %s")
SLIPS = {
    "line 5: 'push' has 'A Z'": STACK_MOVE % "push: A Z",
    "line 5: 'read' has 'eps'": STACK_MOVE % "read: eps",
    "no move leaves the state 'dnoe'. Did you mean 'done'": STACK_MOVE % "read: a"
    + "- {from: p, read: b, to: dnoe}",
    "no move enters the state 'pp'": TAPE_MOVE % "read: a"
    + "- {from: pp, read: b, move: L, to: p}",
    "'null' is read as one tape symbol": TAPE_MOVE % "read: a, write: null",
    "'a,b' is read as one tape symbol": TAPE_MOVE % "read: 'a,b'",
    "give blank=' '": TAPE_MOVE % "read: ' '",
    "line 4: 'eps' is read as a symbol": "kind: nfa\nstart: p\naccepting: p\n"
    "transitions: {p: {eps: p}}",
}


@pytest.mark.parametrize("doubt", SLIPS)
@pytest.mark.filterwarnings("error::hardwire.HardwireWarning")
def test_a_likely_slip_warns_but_not_once_the_machine_is_written_out(read, tmp_path, doubt):
    with pytest.warns(hw.HardwireWarning, match=doubt):
        machine = read(SLIPS[doubt])
    hw.write(machine, tmp_path / "again.yaml")
    assert hw.read(tmp_path / "again.yaml") == machine
