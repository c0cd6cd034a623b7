from itertools import product

import pytest

import hardwire as hw
from hardwire.data.identify import smallest_dfas


@pytest.mark.parametrize("name", ["tomita2", "tomita3", "tomita4", "tomita5", "tomita6"])
def test_enough_words_leave_only_the_minimal_machine(name):
    machine = hw.catalog.get(name)
    words = [word for length in range(7) for word in product("01", repeat=length)]
    (found,) = smallest_dfas({word: machine.run(word).accept for word in words}, "01")
    assert len(found.states) == len(machine.states)
    assert found.counterexample(machine) is None


def test_every_smallest_machine_is_found():
    found = [dfa.table.tolist() for dfa in smallest_dfas({"": True, "a": False, "aaa": False}, "a")]
    assert found == [[[1], [0]], [[1], [1]]]
