from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from automata.fa.nfa import NFA as TheirNFA
from hypothesis import given
from hypothesis import strategies as st

from hardwire import HardwireError
from hardwire.automata.nfa import LAMBDA, NFA, determinise

states = st.integers(0, 4)


def nfa(size, moves, accepting):
    return NFA(
        states=[f"q{q}" for q in range(size)],
        alphabet=("a", "b"),
        moves=np.array(moves, dtype=int).reshape(-1, 3),
        starts=[0],
        accepting=accepting,
    )


def nth_from_the_end(n):
    counting = [(q, a, q + 1) for q in range(1, n) for a in (0, 1)]
    return nfa(n + 1, [(0, 0, 0), (0, 1, 0), (0, 0, 1), *counting], [n])


@given(st.lists(st.tuples(states, st.integers(LAMBDA, 1), states), max_size=14), st.lists(states))
def test_the_dfa_has_the_language_that_automata_lib_gives_the_nfa(moves, accepting):
    rows = {q: {} for q in range(5)}
    for source, letter, target in moves:
        rows[source].setdefault(["a", "b", ""][letter], set()).add(target)
    theirs = TheirNFA(
        states=set(rows),
        input_symbols={"a", "b"},
        transitions=rows,
        initial_state=0,
        final_states=set(accepting),
    )
    ours = determinise(nfa(5, moves, accepting))
    for word in (word for length in range(6) for word in product("ab", repeat=length)):
        assert ours.run(word).accept == theirs.accepts_input("".join(word))


def test_a_deterministic_automaton_keeps_its_states_even_if_unreachable():
    assert determinise(nfa(3, [(0, 0, 1), (0, 0, 1)], [1])).states == ("q0", "q1", "q2")


def test_the_subset_limit_is_exact_and_long_sets_keep_distinct_names(monkeypatch):
    monkeypatch.setenv("HARDWIRE_MAX_SUBSETS", "1024")
    assert len(set(determinise(nth_from_the_end(10)).states)) == 1024
    monkeypatch.setenv("HARDWIRE_MAX_SUBSETS", "1023")
    with pytest.raises(HardwireError, match=r"1,023 states.*HARDWIRE_MAX_SUBSETS"):
        determinise(nth_from_the_end(10))


def test_few_but_huge_subsets_meet_the_limit_on_work(monkeypatch):
    monkeypatch.setenv("HARDWIRE_MAX_SUBSET_STEPS", "10000")
    optional = [(q, letter, q + 1) for q in range(300) for letter in (0, LAMBDA)]
    with pytest.raises(HardwireError, match="HARDWIRE_MAX_SUBSET_STEPS"):
        determinise(nfa(301, optional, [300]))


@given(st.lists(st.tuples(states, st.integers(LAMBDA, 1), states), max_size=14), st.lists(states))
def test_letters_that_act_alike_change_nothing_but_the_width(moves, accepting):
    copies = [0, 0, 1, 0, 1, 1, 0]
    wide = [(q, LAMBDA, r) for q, a, r in moves if a == LAMBDA]
    wide += [(q, b, r) for q, a, r in moves for b, copied in enumerate(copies) if copied == a]
    narrow = determinise(nfa(5, moves, accepting))
    widened = determinise(replace(nfa(5, wide, accepting), alphabet=tuple("tuvwxyz")))
    for small, large in ((narrow, widened), (narrow.minimize(), widened.minimize())):
        assert large.states == small.states
        assert np.array_equal(large.table, small.table[:, copies])
