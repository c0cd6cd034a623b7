"""Machines from other libraries, against those libraries' own runs."""

import random

import pytest
from aalpy.automata import Vpa
from aalpy.utils import generate_random_deterministic_automata, generate_random_ONFSM
from automata.fa.dfa import DFA
from automata.fa.nfa import NFA
from automata.pda.dpda import DPDA
from automata.tm.dtm import DTM
from automata.tm.mntm import MNTM

import hardwire as hw
from tests.formats.machine_files import words

REGEX = NFA.from_regex("(a|b)*ab?|()")
TAPE = {"states": {0, 1}, "input_symbols": {"a", "b"}, "tape_symbols": {"a", "b", "."}}
TAPE |= {"initial_state": 0, "blank_symbol": ".", "final_states": {1}}
TWO_TAPES = {
    ("a", "."): [(0, (("a", "R"), ("a", "N")))],
    ("b", "a"): [(0, (("b", "R"), (".", "L")))],
    (".", "."): [(1, ((".", "N"), (".", "N")))],
}


def pushdown(mode):
    return DPDA(
        states={"p", "q"},
        input_symbols={"a", "b"},
        stack_symbols={"Z", "A"},
        transitions={
            "p": {"a": {"Z": ("p", ("A", "Z")), "A": ("p", "AA")}, "b": {"A": ("q", "")}},
            "q": {"b": {"A": ("q", "")}, "": {"Z": ("q", "")}},
        },
        initial_state="p",
        initial_stack_symbol="Z",
        final_states={"p"},
        acceptance_mode=mode,
    )


@pytest.mark.parametrize(
    "theirs",
    [
        REGEX,
        DFA.from_nfa(REGEX, retain_names=True),
        *map(pushdown, ["both", "final_state", "empty_stack"]),
        DTM(**TAPE, transitions={0: {"a": (0, "b", "R"), ".": (1, ".", "N")}}),
        MNTM(**TAPE, n_tapes=2, transitions={0: TWO_TAPES}),
    ],
    ids=lambda theirs: type(theirs).__name__,
)
def test_an_automata_lib_machine_keeps_its_language(theirs):
    ours, tried = hw.read(theirs), ["".join(word) for word in words("ab", 5)]
    verdicts = [theirs.accepts_input(word) for word in tried]
    assert [ours.run(word).accept for word in tried] == verdicts
    assert len(set(verdicts)) == 2


def test_states_that_are_not_strings_get_names_and_stay_apart():
    chain = [0, "0", (0, 1), frozenset("cab")]
    moves = {state: {"x": chain[(i + 1) % 4]} for i, state in enumerate(chain)}
    theirs = DFA(
        states=set(chain), input_symbols={"x"}, transitions=moves, initial_state=0, final_states={0}
    )
    after = {state: row["x"] for state, row in hw.read(theirs).transitions.items()}
    assert after == {"0'": "0", "0": "(0, 1)", "(0, 1)": "{a, b, c}", "{a, b, c}": "0'"}


@pytest.mark.parametrize("kind", ["dfa", "moore", "mealy"])
def test_an_aalpy_machine_and_its_dot_file_keep_its_outputs(kind, read):
    random.seed(0)
    theirs = generate_random_deterministic_automata(kind, 6, 2, output_alphabet_size=3)
    for ours in (hw.read(theirs), read(str(theirs))):
        for word in words(theirs.get_input_alphabet(), 5)[1:]:
            said = theirs.execute_sequence(theirs.initial_state, word)
            run = ours.run(word)
            found = [run.accept] if kind == "dfa" else list(run.outputs[-len(word) :])
            assert found == said[-len(found) :]


def test_an_aalpy_vpa_and_its_dot_file_keep_its_language(read):
    moves = {"(": [("q", "push", 1)], ")": [("q", "pop", 1)], "x": [("p", None, None)]}
    setup = {"q": (True, moves), "p": (False, {")": [("q", "pop", 1)]})}
    theirs = Vpa.from_state_setup(setup, init_state_id="q")
    for ours in (hw.read(theirs), read(str(theirs))):
        assert all(ours.run(word).accept == theirs.accepts(word) for word in words("()x", 5))


@pytest.mark.parametrize("source", [None, 7, {"a": {}}, generate_random_ONFSM(2, 2, 2)], ids=type)
def test_anything_else_is_refused(source):
    with pytest.raises(hw.HardwireError, match="is not a machine"):
        hw.read(source)
