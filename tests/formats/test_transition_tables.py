"""Transition tables in CSV, TSV and Markdown."""

import pytest

import hardwire as hw
from tests.formats.machine_files import language, words

pytestmark = pytest.mark.filterwarnings("error::hardwire.HardwireWarning")

ODD = hw.DFA(
    {"odd": {"0": "odd", "1": "even"}, "even": {"0": "even", "1": "odd"}},
    start="even",
    accepting=["odd"],
)
CLEAN = "state,0,1\n*odd,odd,even\n->even,even,odd\n"
PAGE = """# Parity

Words with an odd number of 1s: see below.

| Author | Year |
|--------|------|
| Nobody | 2001 |

| δ | `0` | **1** |
|--:|:---:|:--|
| \\***odd** | odd | `even` |
| $\\to$ even | even | odd |

A star marks the accepting state.
"""


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", " , ").replace("->", "→ ").replace("state", ""),
        '"Q","0","1"\n"odd*","odd","even"\n"\'->even","even","*odd"\n',
        "Parity, odd\n,,\n,input,\n" + CLEAN + ",,\n-> is the start,,\n* accepts\n",
        "Parity, odd, by hand\n" + CLEAN,
        ",state,0,1,\n*,odd,odd,even,\n->,even,even,odd,\n",
        ",,,\n,state,0,1\n,←odd,odd,even\n,>even,even,odd\n",
        "state,0,1,final\nodd,odd,even,yes\n=>even,even,odd,no\n",
        "state | 0 | 1\n--- | --- | ---\n*odd | odd | even\n-&gt; even | even | odd\n",
        "| | 0 | 1 |\n| * odd | odd | even |\n| -> even | even | odd |\n",
        "+--+--+--+\n| |0|1|\n+==+==+==+\n|*odd|odd|even|\n+--+--+--+\n|->even|even|odd|\n",
        PAGE,
    ],
)
def test_a_table_as_people_type_it_is_the_same_machine(read, text):
    for name in ("machine", "machine.csv", "machine.md"):
        assert read(text, name) == ODD
    assert read(text, format="csv") == ODD


@pytest.mark.parametrize("marks", ["->*", "*->", "→ *", "↔", "<->"])
def test_a_state_may_both_start_and_accept(read, marks):
    assert language(read(f",a\n{marks}0,1\n1,0\n")) == {"", "aa", "aaaa"}


@pytest.mark.parametrize("corner", ["", "state", "Zustand"])
def test_numbers_as_states_are_not_taken_for_arcs(read, corner):
    machine = read(f"{corner}\t0\t1\n1\t2.0\t0\n->0\t0\t1\n*2\t1\t2\n")
    for word in map("".join, words("01", 5)):
        assert machine.run(word).accept == (int(word or "0", 2) % 3 == 2)


@pytest.mark.parametrize("several", ['"{p, q}"', "{p,q}", '"p,q"'])
def test_sets_and_a_column_for_epsilon_make_an_nfa(read, several):
    machine = read(f"state,a,b,ϵ,c\n->p,{several},{{p}},∅,\nq,-,{{}},r,\n*r,,,,\n")
    assert machine.alphabet == ("a", "b", "c")
    assert language(machine, 2) == {"a", "aa", "ba"}


def test_a_set_that_has_a_row_is_one_state(read):
    machine = read("state,a\n->{p},{q,p}\n*{p,q},∅\n∅,∅\n")
    assert machine.transitions == {"{p}": {"a": "{p,q}"}, "{p,q}": {"a": "∅"}, "∅": {"a": "∅"}}


def test_outputs_in_the_cells_or_in_a_column_make_a_transducer(read):
    assert read("state,a,b\n->p,q/0,-\nq,q/1,p/x\n").run("aab").outputs == ("0", "1", "x")
    assert read("state,a,Output\n->0,1,1\n1,1,0\n").run("a").outputs == ("1", "0")


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("state,a\n->p,p\n", "language is empty"),
        ("state,a,b\n->*p,p\n", "line 2: the row is shorter"),
        ("state,a\n->*p,p/1\n", "no accepting states"),
        ("state,0-9\n->*p,p\n", "line 1: the label '0-9' looks like a range"),
    ],
)
def test_a_doubtful_table_warns(read, text, doubt):
    with pytest.warns(hw.HardwireWarning, match=doubt):
        read(text)


REFUSED = {
    "no row of the table begins with an arrow": "state,0,1\n0,1,0\n1,0,1\n",
    "line 3: 'evne' is not among.*Did you mean 'even'": CLEAN.replace("n,even,", "n,evne,"),
    "line 4: the state 'odd' has a row already, on line 2": CLEAN + "odd,odd,odd\n",
    "line 1: this is a state's row, with no header": "->p,q\n*q,p\n",
    "line 2: this is a state's row": "a,b\nr,p,p\n->p,p,p\n",
    "line 3: the row has 4 cells": CLEAN.replace("even,odd", "even,odd,odd"),
    "a symbol heads two columns": CLEAN.replace("0,1", "1,1"),
    "a column has no symbol": CLEAN.replace("0,1", ",1"),
    "line 2: the row has a star on each side": CLEAN.replace("*odd", "*odd*"),
    "line 2: 'p' has no output": "state,a,b\n->p,p/1,p\n",
    "'maybe' should say whether": "state,a,final\n->p,p,maybe\n",
    "a second table": PAGE + PAGE,
    "line 2: 'a' is not among": "from,symbol,to\n->p,a,q\n*q,b,p\n",
    "labelled words": "text,class\nab,1\n",
}


@pytest.mark.parametrize("reason", REFUSED)
def test_a_faulty_table_is_refused_with_its_line(read, reason):
    with pytest.raises(hw.HardwireError, match=reason):
        read(REFUSED[reason], "machine.csv")


@pytest.mark.parametrize("title", ["is_final", "isAccepting", "Final state", "accepts", "Accept?"])
def test_a_column_of_flags_is_no_symbol_though_its_cells_name_states(read, title):
    machine = read(f"state,a,{title}\n->0,1,0\n1,0,1\n", "machine.csv")
    assert (machine.alphabet, list(machine.accepting)) == (("a",), ["1"])


def test_a_table_inside_a_description_is_only_text(read):
    text = "description: |\n  | | a |\n  |-|---|\n  | -> p | p |\nkind: dfa\nstart: z\n"
    assert read(text + "accepting: z\ntransitions: {z: {b: z}}\n").states == ("z",)


def test_a_folders_tables_are_skipped_but_a_named_one_is_read(hardwire_cli, tmp_path):
    for name in ("odd.csv", "odd.md"):
        (tmp_path / name).write_text(CLEAN)
    hw.write(ODD, tmp_path / "odd.yaml")
    assert [o.status for o in hw.batch("compile", tmp_path)] == ["certified", "skipped", "skipped"]
    assert "certified" in hardwire_cli("compile", "odd.csv").stdout
