from functools import cache
from itertools import product

import numpy as np
import pytest

import hardwire as hw
from hardwire.automata.finite import lower
from hardwire.automata.reduced import reduced
from hardwire.encodings.fewest import clauses
from hardwire.encodings.fewest.build import KINDS
from hardwire.encodings.fewest.search import attempt, fewest
from hardwire.support.budget import Budget
from tests.small_machines import last_output, minimal_dfas, plenty, words

pytest.importorskip("pysat")


def search(machine, memory, budget=None):
    return fewest(reduced(lower(machine))[0], KINDS[memory], budget or plenty())


@pytest.mark.parametrize(
    ("memory", "expected"), [("slfocc", [1, 2, 3, 3, 3, 3, 3]), ("slsocc", [1, 2, 3, 2, 2, 2, 3])]
)
def test_the_fewest_units_for_the_tomita_languages(memory, expected):
    tests = words("01", 8)
    for number, units in enumerate(expected, 1):
        dfa = hw.catalog.get(f"tomita{number}")
        found = search(dfa, memory)
        assert (found.at_least, found.units) == (units, units)
        net = hw.compile(dfa, memory, fewest_units=True)
        assert net.certificate.status == "certified"
        # Only Tomita 5 needs biases of opposite signs, which are stored on a constant unit.
        assert net.units == units + ((memory, number) == ("slsocc", 5))
        assert net.accepts_many(tests).tolist() == [dfa.run(word).accept for word in tests]


@pytest.mark.parametrize(
    ("name", "memory", "units"),
    [
        ("theorem-4-4", "slfocc", 3),
        ("theorem-4-4", "slsocc", 3),
        ("parity", "slfocc", 2),
        ("tomita4", "lrsi", 3),
        ("tomita7", "lrsi", 4),
    ],
)
def test_the_smallest_networks_are_certified(name, memory, units):
    net = hw.compile(hw.catalog.get(name), memory, fewest_units=True)
    assert (net.units, net.certificate.status) == (units, "certified")


def test_one_unit_is_claimed_exactly_when_some_small_weights_do():
    tables = {
        tuple(int(w * h + u > 0) for h in (0, 1) for u in letters)
        for w, *letters in product(range(-3, 4), repeat=3)
    }
    for dfa in minimal_dfas(2):
        assert (search(dfa, "slfocc").units == 1) == (tuple(dfa.table.ravel()) in tables)


def functions(inputs):
    """The truth table of every threshold function."""
    points = np.array(list(product((0, 1), repeat=inputs)))
    weights = np.array(list(product(range(-3, 4), repeat=inputs + 1)))
    return np.unique(weights[:, 1:] @ points.T + weights[:, :1] > 0, axis=0).astype(np.uint8)


@cache
def two_unit_runs(memory):
    """Every two-unit network's code after each word of up to 5 symbols, by trying all weights."""
    tables = functions(3).reshape(-1, 2, 2, 2)  # By the two bits and the letter.
    if memory == "slsocc":
        tables = np.stack(list(map(np.transpose, product(functions(2), repeat=2)))).reshape(
            -1, 2, 2, 2
        )
    lowest = tables[(tables[:, :, 0] == tables[:, :, 1]).all(axis=(1, 2))]
    first = lowest if memory == "lrsi" else tables
    one, two, a, b = np.indices((len(first), len(tables), 2, 2)).reshape(4, -1)
    codes = {(): (a, b)}
    for word in words((0, 1), 5)[1:]:
        (a, b), x = codes[word[:-1]], word[-1]
        new = first[one, a, b, x]
        codes[word] = new, tables[two, new if memory == "lrsi" else a, b, x]
    return np.stack([2 * a + b for a, b in codes.values()], axis=1).astype(np.uint8)


def two_unit_languages(memory):
    runs = two_unit_runs(memory)
    return {bytes(row) for readout in functions(2) for row in np.packbits(readout[runs], axis=1)}


@pytest.mark.parametrize("memory", ["slfocc", "slsocc", "lrsi"])
def test_two_units_are_called_impossible_exactly_when_no_small_weights_do(memory):
    known, answers = two_unit_languages(memory), []
    for dfa in minimal_dfas(3)[::67]:
        said = np.packbits([dfa.run(word).accept for word in words("01", 5)])
        answers.append(attempt(reduced(lower(dfa))[0], KINDS[memory], 2, plenty()) != "impossible")
        assert answers[-1] == (bytes(said) in known)
    assert True in answers and (False in answers or memory == "slsocc")


def two_units_give_the_runs(machine, memory):
    """Whether some two-unit network has the runs of a machine that has just one output."""
    tests = words("01", 5)
    seen = [machine.run(word).stuck_at in (None, len(word) - 1) for word in tests]
    speaks = np.array([last_output(machine, word) is not None for word in tests])[seen]
    codes = two_unit_runs(memory)[:, seen]
    return any((readout[codes] == speaks).all(axis=1).any() for readout in functions(2))


@pytest.mark.parametrize("memory", ["slfocc", "lrsi"])
def test_the_bound_for_a_partial_machine_asks_nothing_after_a_run_is_stuck(memory):
    answers = set()
    for seed in range(24):
        make = hw.catalog.random_mealy if seed % 2 else hw.catalog.random_moore
        machine = make(3, 2, 1, seed=seed, density=0.7)
        found = attempt(reduced(lower(machine))[0], KINDS[memory], 2, plenty())
        assert (found != "impossible") == two_units_give_the_runs(machine, memory)
        answers.add(found != "impossible")
    assert answers == {True, False}


@pytest.mark.parametrize("memory", KINDS)
def test_a_mealy_machine_may_start_in_the_code_that_it_gets_stuck_in(memory):
    only_a = hw.Mealy({"p": {"a": ("p", "y")}}, start="p", alphabet="ab")  # It has three states.
    found = search(only_a, memory)
    assert (found.at_least, found.units) == (1, 1)
    net, tests = hw.compile(only_a, memory, fewest_units=True, certify=False), words("ab", 4)
    assert net.run_many(tests) == [only_a.run(word) for word in tests]


def test_the_linear_programs_alone_reach_the_same_answers(monkeypatch):
    machines = [hw.catalog.get(name) for name in ("parity", "tomita2", "ends-in-11")]
    machines += [hw.catalog.random_moore(3, 2, 3, seed=seed) for seed in range(3)]
    expected = [search(machine, "slsocc").units for machine in machines]
    nothing = np.zeros(0, dtype=int)
    monkeypatch.setattr(clauses, "_equal_sums", lambda rows: (nothing,) * 3)
    assert [search(machine, "slsocc").units for machine in machines] == expected
    assert search(machines[0], "slfocc").units == 2


@pytest.mark.parametrize("memory", ["slfocc", "slsocc"])
@pytest.mark.parametrize("seed", range(4))
def test_more_letters_and_more_outputs(memory, seed):
    moore = hw.catalog.random_moore(4, 3, 3, seed=seed)
    net, tests = hw.compile(moore, memory, fewest_units=True), words("012", 4)
    assert net.units <= 4
    assert net.run_many(tests) == [moore.run(word) for word in tests]


def test_a_hard_machine_gets_only_a_lower_bound(monkeypatch):
    dfa = hw.catalog.random_dfa(24, seed=1)
    found = search(dfa, "slfocc", Budget.of(0.2))
    assert (found.at_least, found.units) == (5, None)
    assert "used up its 0.2 s" in found.reason
    monkeypatch.setenv("HARDWIRE_MAX_CLAUSES", "1000")
    with pytest.raises(hw.NotCertified, match=r"at least 5 .*HARDWIRE_MAX_CLAUSES"):
        hw.compile(dfa, fewest_units=True)


def test_a_cascade_is_not_searched_for_when_there_is_a_witness():
    with pytest.raises(hw.Impossible):
        hw.compile(hw.catalog.get("parity"), "lrsi", fewest_units=True)
