import hypothesis
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import hardwire as hw
from hardwire import strategies

MACHINES = st.one_of(
    strategies.dfas(partial=True),
    strategies.dpdas(),
    strategies.turing_machines(),
    strategies.turing_machines(max_states=2, tapes=2),
)


@settings(max_examples=25)
@given(MACHINES, st.data())
def test_a_drawn_machine_compiles_and_agrees_with_its_network(machine, data):
    word = data.draw(strategies.words(machine.alphabet))
    assert (
        hw.compile(machine).run(word, max_steps=30).accept == machine.run(word, max_steps=30).accept
    )


@given(strategies.dfas(min_states=2, max_states=3, alphabet=["on", "off"]))
def test_dfas_keep_to_their_limits(dfa):
    assert len(dfa.states) in (2, 3) and dfa.alphabet == ("on", "off") and (dfa.table >= 0).all()


@settings(max_examples=20)
@given(strategies.dpdas(lambda_moves=False, max_push=1, accept_by="empty_stack"))
def test_dpdas_keep_to_their_limits(dpda):
    assert dpda.accept_by == "empty_stack"
    assert all(len(move.read) == 1 >= len(move.push) for move in dpda.moves)


def find(machines, condition):
    quick = settings(max_examples=500, phases=[Phase.generate, Phase.shrink])
    return hypothesis.find(machines, condition, settings=quick)


def test_a_false_conjecture_shrinks_to_a_smallest_machine():
    found = find(strategies.dfas(), lambda dfa: dfa.run("").accept != dfa.run("1").accept)
    assert len(found.states) == 2
    assert len(find(strategies.dpdas(max_states=2), lambda dpda: dpda.run("a").accept).states) == 1
    machine = find(
        strategies.turing_machines(max_states=2), lambda tm: tm.run("", max_steps=9).accept
    )
    assert (len(machine.states), len(machine.moves)) == (2, 1)


def test_impossible_limits_are_refused():
    with pytest.raises(hw.HardwireError, match="max_states"):
        strategies.dfas(min_states=3, max_states=2)
