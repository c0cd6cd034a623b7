from itertools import islice, product

import pytest

import hardwire as hw
from hardwire.pictures.graph import graph_of
from hardwire.pictures.highlight import of_witness
from hardwire.pictures.style import BLUE, GREEN, ORANGE
from tests.pictures.looking import needs_dot, texts

pytestmark = needs_dot
get = hw.catalog.get


@pytest.mark.parametrize(
    ("machine", "labels"),
    [
        (hw.from_regex("[a-z0-9]x"), ["0–9, a–z", "x"]),
        (hw.Moore({"p": {"a": "p"}}, start="p", outputs={"p": "hum"}), ["p", "hum", "a"]),
        (hw.Mealy({"p": {"a": ("p", "x"), "b": ("p", "x")}}, start="p"), ["a, b / x"]),
        (get("reber"), ["t (0.5)", "end 1"]),
        (get("anbn"), ["a, λ → A", "b, A → λ"]),
        (get("bb2"), ["0 → 1, R", "1 → L", "halts"]),
        (hw.TuringMachine([("p", [None, "a"], ["b", None], ["L", "R"], "p")], start="p"),
         ["any → b, L  |  a → R"]),
    ],
    ids=repr,
)  # fmt: skip
def test_every_kind_of_machine_is_labelled_as_in_a_textbook(machine, labels):
    assert set(labels) <= set(texts(hw.draw(machine)))


def test_a_counterexample_lights_up_its_moves_in_order():
    verdict = hw.verify(hw.compile(get("tomita4")), get("tomita3"))
    assert verdict.counterexample == ("1", "0")
    assert texts(hw.draw(get("tomita3"), verdict), ORANGE) == ["1  ①", "0  ②"]


def test_a_missing_move_is_named():
    picture = hw.draw(hw.from_regex("ab"), "aa")
    assert "which has no move on a. Result: reject." in picture.captions[1]


def test_a_witness_is_its_prefix_loop_and_suffix():
    machine = hw.from_regex("x(aaa)*y")
    with pytest.raises(hw.Impossible) as refusal:
        hw.compile(machine, "lrsi")
    lit = of_witness(graph_of(machine), machine, refusal.value.witness, 0)
    painted = sorted((machine.alphabet[letter], c) for (_, letter), c in lit.colours.items())
    assert painted == [("a", ORANGE)] * 3 + [("x", BLUE), ("y", GREEN)]
    assert texts(hw.draw(machine, refusal.value), ORANGE) == ["a"] * 3


@pytest.mark.parametrize("seed", range(20))
def test_the_moves_of_a_pushdown_walk_lead_to_the_stack_of_the_reference_run(seed):
    machine = hw.catalog.random_dpda(3, seed=seed)
    for word in product("01", repeat=4):
        stack, walked = machine.initial_stack, list(islice(graph_of(machine).walk(word), 300))
        for step in walked:
            move = machine._moves_from[machine.states[step.source]][step.key]
            stack = move.push + stack[len(move.pop) :]
        assert machine.run(word).stack == (None if len(walked) == 300 else stack)


@pytest.mark.parametrize("seed", range(20))
def test_a_turing_walk_ends_where_the_reference_run_does(seed):
    machine = hw.catalog.random_turing(4, tapes=1 + seed % 2, seed=seed)
    run, walked = machine.run("101", max_steps=50), [*islice(graph_of(machine).walk("101"), 50)]
    assert len(walked) == run.steps
    assert (machine.states[walked[-1].target] if walked else machine.start) == run.state


def test_of_a_large_machine_both_ends_of_the_path_are_shown():
    picture = hw.draw(get("mod100000"), "1" * 5000)
    assert {"0", "4999", "5000"} <= set(texts(picture))
    assert "2500" not in texts(picture)
    assert "of the 100,000 states" in picture.captions[-1]


def test_around_and_max_states_choose_the_part():
    shown = texts(hw.draw(get("mod1000"), around="500", max_states=3))
    assert [text for text in shown if len(text) == 3] == ["500", "501", "502"]


def test_a_busy_dead_state_is_left_out_only_with_a_note():
    moves = {f"s{i}": {"a": f"s{(i + 1) % 9}", "b": "trap"} for i in range(9)}
    machine = hw.DFA(moves | {"trap": {"a": "trap", "b": "trap"}}, start="s0", accepting="s0")
    picture = hw.draw(machine)
    assert "trap" not in texts(picture)
    assert "Moves into the dead state trap are left out." in picture.captions
    assert "trap" in texts(hw.draw(machine, "ab"))


def test_states_that_cannot_be_reached_are_drawn_too():
    assert "island" in texts(hw.draw(hw.DFA({"p": {}, "island": {}}, start="p", accepting=[])))
