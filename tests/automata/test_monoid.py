import numpy as np
import pytest

import hardwire as hw
from hardwire.automata.finite import lower
from hardwire.automata.monoid import find_cycle, monoid_size
from hardwire.proofs.checker.witnesses import check_cycle
from hardwire.support.budget import Budget, OutOfBudget
from tests import corpus
from tests.small_machines import last_output, plenty, words

ATT = [entry for entry in corpus.MANIFEST if entry["format"] == "att"]


@pytest.mark.parametrize("entry", ATT, ids=corpus.name)
def test_star_freeness_and_monoid_size_are_the_published_ones(entry):
    table = lower(hw.read(corpus.ROOT / entry["file"]))
    assert (find_cycle(table, plenty(), even=False) is None) == entry["star_free"]
    assert monoid_size(table, plenty()) == entry["published"]["syntactic_monoid_size"]


def test_a_cycle_a_swap_and_a_merge_generate_all_maps():
    moves = [[1, 1, 0], [2, 0, 0], [3, 2, 2], [4, 3, 3], [0, 4, 4]]
    assert monoid_size(lower(hw.DFA.from_table(moves, [1, 0, 0, 0, 0])), plenty()) == 5**5


def shortest_cycling_length(dfa, even):
    for word in words((0, 1), 6):
        if even and len(word) % 2:
            continue
        turn = np.arange(len(dfa.states))
        for letter in word:
            turn = dfa.table[turn, letter]
        far = turn
        for _ in dfa.states:
            far = turn[far]
        if (turn[far] != far).any():
            return len(word)
    return None


@pytest.mark.parametrize("even", [False, True])
def test_no_shorter_word_has_a_cycle(even):
    lengths = set()
    for seed in range(200):
        dfa = hw.catalog.random_dfa(3 + seed % 4, seed=seed).minimize()
        cycle = find_cycle(lower(dfa), plenty(), even=even)
        length = len(cycle.loop) if cycle and len(cycle.loop) <= 6 else None
        assert length == shortest_cycling_length(dfa, even)
        lengths.add(length)
    assert len(lengths) >= 3


@pytest.mark.parametrize("make", ["random_dfa", "random_moore", "random_mealy"])
def test_the_outputs_really_have_the_witness_s_least_period(make):
    periods = set()
    for seed in range(40):
        machine = getattr(hw.catalog, make)(6, 3, seed=seed, density=0.9)
        if cycle := find_cycle(lower(machine), plenty(), even=True):
            check_cycle(lower(machine), cycle, even=True)
            said = [
                last_output(machine, cycle.prefix + cycle.loop * k + cycle.suffix)
                for k in range(20)
            ]
            assert cycle.period == next(r for r in range(1, 10) if said[r:] == said[:-r]) > 1
            periods.add(cycle.period)
    assert len(periods) > 1


def test_the_period_is_the_outputs_not_the_states():
    # On 00, six states cycle. Only 1 (period 2) and 2 (period 3) show where in the cycle a run is.
    moves = [[(q + 1) % 12, 12 + (q % 4 < 2), 12 + (q % 6 < 2)] for q in range(12)]
    dfa = hw.DFA.from_table([*moves, [12] * 3, [13] * 3], np.arange(14) == 13)
    assert len(dfa.minimize().states) == 14
    cycle = find_cycle(lower(dfa), plenty(), even=True)
    assert (cycle.loop, cycle.period) == (("0", "0"), 2)


def test_a_cycle_among_equivalent_states_is_no_witness():
    dfa = hw.DFA.from_table([[1], [2], [0]], [1, 1, 1])
    assert find_cycle(lower(dfa), plenty(), even=False) is None


def test_a_huge_monoid_runs_out_of_time_or_room(monkeypatch):
    table = lower(hw.catalog.random_dfa(60, 3))
    with pytest.raises(OutOfBudget, match=r"used up its 0\.05 s"):
        monoid_size(table, Budget.of(0.05))
    monkeypatch.setenv("HARDWIRE_MAX_SEARCH_BYTES", "100000")
    with pytest.raises(OutOfBudget, match="HARDWIRE_MAX_SEARCH_BYTES"):
        monoid_size(table, plenty())
