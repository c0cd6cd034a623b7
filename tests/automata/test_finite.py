import copy
import pickle
import re

import numpy as np
import pytest
from automata.fa.dfa import DFA as PeerDFA

import hardwire as hw
from tests.small_machines import words

TOMITA = {
    1: lambda w: "0" not in w,
    2: lambda w: re.fullmatch("(10)*", w),
    3: lambda w: not re.search("(?<!1)1(11)*0(00)*(?!0)", w),
    4: lambda w: "000" not in w,
    5: lambda w: w.count("0") % 2 == w.count("1") % 2 == 0,
    6: lambda w: (w.count("0") - w.count("1")) % 3 == 0,
    7: lambda w: re.fullmatch("0*1*0*1*", w),
}


def peer(dfa):
    return PeerDFA(
        states=set(dfa.states),
        input_symbols=set(dfa.alphabet),
        transitions=dfa.transitions,
        initial_state=dfa.start,
        final_states=set(dfa.accepting),
        allow_partial=True,
    )


@pytest.mark.parametrize("number", TOMITA)
def test_the_tomita_machines_accept_their_languages(number):
    dfa = hw.catalog.get(f"tomita{number}")
    for word in map("".join, words("01", 9)):
        assert dfa.run(word).accept == bool(TOMITA[number](word)), word


def test_the_families_count_and_nest():
    assert [hw.catalog.get("mod5").run("01" * n).accept for n in range(11)] == [
        n % 5 == 0 for n in range(11)
    ]
    dyck = hw.catalog.get("dyck2-depth2")
    verdicts = {"": True, "([])[]": True, "([)]": False, "((()))": False, "(": False}
    assert {word: dyck.run(word).accept for word in verdicts} == verdicts
    with pytest.raises(hw.HardwireError, match="Did you mean 'parity'"):
        hw.catalog.get("party")


@pytest.mark.parametrize("seed", range(40))
def test_minimising_agrees_with_automata_lib(seed):
    dfa = hw.catalog.random_dfa(2 + seed, 1 + seed % 3, seed=seed, density=1 - seed % 2 / 3)
    small = dfa.minimize()
    assert peer(small) == peer(dfa)
    if seed % 2 == 0:
        assert len(small.states) == len(peer(dfa).minify().to_complete().states)


def test_a_long_chain_is_minimised():
    states = np.arange(3000)
    twice_round = hw.DFA.from_table((states[:, None] + 1) % 3000, states % 1500 == 0)
    assert len(twice_round.minimize().states) == 1500


def test_minimising_a_partial_machine_keeps_its_language():
    moves = {"0": {"a": "1"}, "1": {"b": "2"}, "2": {"c": "3"}, "3": {"b": "4"}}
    small = hw.DFA(moves, start="0", accepting=["2", "4"]).minimize()
    assert ["".join(w) for w in words("abc", 6) if small.run(w).accept] == ["ab", "abcb"]


@pytest.mark.parametrize("draw", [hw.catalog.random_moore, hw.catalog.random_mealy])
@pytest.mark.parametrize("seed", range(10))
def test_minimising_a_transducer_keeps_its_outputs(draw, seed):
    machine = draw(6, 2, 1 + seed % 2, seed=seed, density=0.8)
    small = machine.minimize()
    assert all(small.run(word) == machine.run(word) for word in words("01", 7))


@pytest.mark.parametrize("seed", range(30))
def test_a_counterexample_is_a_shortest_one(seed):
    one, two = (hw.catalog.random_dfa(4, seed=seed + k, density=0.9) for k in (0, 100))
    differing = [word for word in words("01", 8) if one.run(word) != two.run(word)]
    found = one.counterexample(two)
    assert (found in differing and len(found) == len(differing[0])) if differing else found is None
    assert one.counterexample(one.minimize()) is None


def test_transducers_say_where_they_stick():
    moore = hw.Moore({"p": {"a": "q"}}, start="p", outputs={"p": "x", "q": "y"})
    mealy = hw.Mealy({"p": {"a": ("q", "y")}}, start="p")
    assert (moore.run("").outputs, mealy.run("").outputs) == (("x",), ())
    assert moore.run("aaa") == hw.Run(outputs=("x", "y"), stuck_at=1)
    assert mealy.run("aaa") == hw.Run(outputs=("y",), stuck_at=1)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: hw.DFA({"a": {"0": "a"}}, start="b", accepting=[]), "start state 'b'"),
        (lambda: hw.DFA({"a": {"0": "a"}}, start="a", accepting=["b"]), "accepting state 'b'"),
        (lambda: hw.DFA({"a": {0: "a"}}, start="a", accepting=[]), "string"),
        (lambda: hw.DFA({"a": {"0": "a"}}, start="a", accepting=[], alphabet="1"), "'0'"),
        (lambda: hw.DFA.from_table([[0, 2], [0, 0]], [0, 1]), "goes to 2"),
        (lambda: hw.DFA.from_table([[0.5]], [0]), "integers"),
        (lambda: hw.Moore({"a": {"0": "b"}}, start="a", outputs={"a": "x"}), "no output"),
        (lambda: hw.Mealy({"a": {"0": "a"}}, start="a"), r"\(target, output\)"),
        (lambda: hw.catalog.get("parity").run("012"), "'2' at position 2"),
        (lambda: hw.catalog.get("mod999999999"), "HARDWIRE_MAX_STATES"),
    ],
)
def test_a_bad_machine_or_word_is_refused_by_name(make, message):
    with pytest.raises(hw.HardwireError, match=message):
        make()


@pytest.mark.parametrize("name", ["tomita4", "reber"])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_copied_networks_machine_cannot_change_under_its_certificate(name, clone):
    net = hw.compile(hw.catalog.get(name))
    machine = clone(net).machine
    assert machine.transitions == net.machine.transitions
    with pytest.raises(ValueError, match="read-only"):
        machine.table[0, 0] = 0
