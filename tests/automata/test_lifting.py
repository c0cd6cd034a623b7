import numpy as np
import pytest

import hardwire as hw
from hardwire.automata.finite import lower
from hardwire.automata.lifting import lift
from tests.small_machines import words


def random_machine(kind, seed, order=1):
    """A partial machine. ``order`` changes only how its states are listed."""
    random, states = np.random.default_rng(seed), list("pqrst")
    outputs = {state: "xy"[random.integers(2)] for state in states}
    moves = {
        state: {a: states[random.integers(5)] for a in "01" if random.random() < 0.85}
        for state in states
    }
    moves, names = dict(list(moves.items())[::order]), {"start": "p", "alphabet": "01"}
    if kind is hw.DFA:
        return hw.DFA(moves, accepting=[q for q in states if outputs[q] == "x"], **names)
    if kind is hw.Moore:
        return hw.Moore(moves, outputs=outputs, **names)
    said = {
        q: {a: (r, outputs[r if a == "0" else q]) for a, r in row.items()}
        for q, row in moves.items()
    }
    return hw.Mealy(said, **names)


@pytest.mark.parametrize("kind", [hw.DFA, hw.Moore, hw.Mealy])
def test_lifting_undoes_lowering_and_gives_one_smallest_machine(kind):
    for seed in range(25):
        machine = random_machine(kind, seed)
        lifted = lift(lower(machine))
        assert type(lifted) is kind
        assert all(lifted.run(word) == machine.run(word) for word in words("01", 6))
        assert len(lifted.minimize().states) == len(lifted.states)
        assert lifted.transitions == lift(lower(random_machine(kind, seed, -1))).transitions
