from dataclasses import replace

import pytest

import hardwire as hw
from hardwire.automata.finite import lower
from hardwire.automata.pushdown import without_stack
from hardwire.automata.witnesses import Cycle, Lookalikes
from hardwire.proofs.checker.arithmetic import Rejected
from hardwire.proofs.checker.counting import check_counting
from hardwire.proofs.checker.witnesses import check_cycle, check_lookalikes
from hardwire.proofs.search.counting import find_counting
from tests.small_machines import plenty

PARITY = lower(hw.catalog.get("parity"))


def test_the_cycle_checker_refuses_near_misses():
    cycle = Cycle(prefix=(), loop=("0", "1"), suffix=(), period=2)
    check_cycle(PARITY, cycle, even=True)
    check_cycle(PARITY, replace(cycle, loop=("1",)), even=False)
    for change in ({"loop": ("1",)}, {"loop": ("1", "1")}, {"loop": ()}, {"period": 4}):
        with pytest.raises(Rejected):
            check_cycle(PARITY, replace(cycle, **change), even=True)
    for period in (2, 1, None):  # The output changes once, and then settles.
        with pytest.raises(Rejected):
            check_cycle(lower(hw.catalog.get("tomita1")), replace(cycle, period=period), even=True)
    with pytest.raises(Rejected):
        check_cycle(PARITY, replace(cycle, loop=("1", "1"), period=1), even=True)


def test_the_lookalike_checker_refuses_near_misses():
    twins = Lookalikes(left=(), right=("1",), loop=("0",), suffix=(), same_outputs=False)
    check_lookalikes(PARITY, twins)
    for change in ({"same_outputs": True}, {"loop": ()}, {"right": ("0",)}):
        with pytest.raises(Rejected):
            check_lookalikes(PARITY, replace(twins, **change))
    with pytest.raises(Rejected):  # The two differ for k = 0 and 1, but not later.
        check_lookalikes(lower(hw.from_regex("[01]*1[01]|1")), twins)


def test_a_witness_whose_words_go_on_after_a_run_is_stuck_is_refused():
    only_a = lower(hw.Moore({"p": {"a": "p"}}, start="p", outputs={"p": "P"}, alphabet="ab"))
    with pytest.raises(Rejected, match="stuck"):
        twins = Lookalikes(left=(), right=("b",), loop=("a",), suffix=(), same_outputs=False)
        check_lookalikes(only_a, twins)
    # Each a swaps two states, and b gets one of them stuck.
    moves = {"p": {"a": "q", "b": "p"}, "q": {"a": "p"}}
    swap = lower(hw.Moore(moves, start="p", outputs={"p": "y", "q": "y"}))
    cycle = Cycle(prefix=(), loop=("a",), suffix=("b",), period=2)
    twins = Lookalikes(left=(), right=("a",), loop=("a",), suffix=("b",), same_outputs=True)
    check_cycle(swap, cycle, even=False)
    check_lookalikes(swap, twins)
    with pytest.raises(Rejected, match="stuck"):
        check_cycle(swap, replace(cycle, suffix=("b", "b")), even=False)
    for change in ({"suffix": ("b", "b")}, {"loop": ("b",)}, {"left": ("a", "b")}):
        with pytest.raises(Rejected, match="stuck"):
            check_lookalikes(swap, replace(twins, same_outputs=False, **change))


def test_a_mealy_machine_is_not_stuck_before_its_first_symbol():
    flip = lower(hw.Mealy({"p": {"a": ("q", "x")}, "q": {"a": ("p", "y")}}, start="p"))
    twins = Lookalikes(left=(), right=("a",), loop=("a",), suffix=(), same_outputs=False)
    check_lookalikes(flip, twins)


def assert_counts(machine, found):
    for i in range(7):
        for j in range(i + 1):
            word = found.prefix + found.up * i + found.middle + found.down * j + found.suffix
            assert machine.run(word).accept == (found.accept == (i == j))


@pytest.mark.parametrize("name", ["anbn", "dyck2", "marked-palindromes"])
def test_the_classic_context_free_languages_are_shown_to_count(name):
    machine = hw.catalog.get(name)
    found = find_counting(machine, plenty())
    assert_counts(machine, found)
    for change in ({"accept": not found.accept}, {"down": found.down * 2}, {"up": ()}):
        with pytest.raises(Rejected):
            check_counting(machine, replace(found, **change))


def test_every_counter_found_in_a_random_automaton_is_borne_out_by_its_runs(monkeypatch):
    monkeypatch.setattr("hardwire.proofs.search.counting._WIDTHS", (8,))
    machines = [hw.catalog.random_dpda(2 + seed % 3, seed=seed) for seed in range(100)]
    found = [(m, witness) for m in machines if (witness := find_counting(m, plenty()))]
    assert len(found) >= 3
    for machine, witness in found:
        assert_counts(machine, witness)


def test_a_stack_that_does_not_matter_is_no_counter(monkeypatch):
    monkeypatch.setattr("hardwire.proofs.search.counting._WIDTHS", (8,))
    idle = [("q", "a", "", "q", "X"), ("q", "b", "X", "q", ""), ("q", "b", "Z", "q", "Z")]
    assert find_counting(hw.DPDA(idle, start="q", accepting=["q"]), plenty()) is None
    assert find_counting(without_stack(hw.catalog.get("tomita5")), plenty()) is None
