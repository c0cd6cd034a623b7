"""The simple groups that analyze names, and its table."""

import json
from itertools import product

import numpy as np
import pytest
from sympy.combinatorics import Permutation, PermutationGroup

import hardwire as hw
from hardwire.analysis.groups import simple_groups
from hardwire.automata.finite import lower
from hardwire.automata.subgroups import maximal_subgroups
from hardwire.memories import MEMORIES
from hardwire.support.budget import OutOfBudget
from tests.recurrences import D4, Q8, counter
from tests.small_machines import plenty


def permuting(*generators):
    """A machine that says which point it is at. Any state can be reached by a reset."""
    size = len(generators[0])
    moves = {
        str(point): {str(a): str(row[point]) for a, row in enumerate(generators)}
        | {f"to {other}": str(other) for other in range(size)}
        for point in range(size)
    }
    return hw.Moore(moves, start="0", outputs={point: point for point in moves})


def cycles(size, *parts):
    return Permutation([list(part) for part in parts], size=size).array_form


def names(machine):
    return [group.name for group in simple_groups(lower(machine), plenty())]


def projective_line(prime):
    """x + 1 and -1/x, with infinity as the last point."""
    inverted = [prime, *(-pow(x, -1, prime) % prime for x in range(1, prime)), 0]
    return permuting(cycles(prime + 1, range(prime)), inverted)


FANO = [0, 2, 4, 6, 3, 1, 7, 5], [0, 1, 3, 2, 4, 5, 7, 6]  # Linear maps of three bits.
A5_TWICE = cycles(10, range(5)), cycles(10, range(3)), [*range(5, 10), *range(5)]


@pytest.mark.parametrize(
    ("machine", "expected"),
    [
        (hw.catalog.get("tomita4"), []),
        (counter(60), ["C2", "C3", "C5"]),
        (D4, ["C2"]),
        (Q8, ["C2"]),
        (hw.catalog.get("s4"), ["C2", "C3"]),
        (hw.catalog.get("a5"), ["A5"]),
        (hw.catalog.get("s5"), ["C2", "A5"]),
        (permuting(cycles(7, range(7)), cycles(7, range(3))), ["A7"]),
        (permuting(cycles(60, range(60)), cycles(60, range(2))), ["C2", "A60"]),
        (projective_line(7), ["PSL(2,7)"]),
        (projective_line(5), ["A5"]),
        (permuting(*FANO, [x ^ 1 for x in range(8)]), ["C2", "PSL(2,7)"]),
        (permuting(*A5_TWICE), ["C2", "A5"]),
        (permuting(cycles(8, range(5)), cycles(8, range(3), range(5, 8))), ["C3", "A5"]),
    ],
)
def test_known_groups_have_their_known_factors(machine, expected):
    assert names(machine) == expected


def orders_by_listing(delta):
    """For each idempotent e, the group is the maps e·m·e that lose no more states than e does."""
    maps, seen = [tuple(range(len(delta)))], set()
    for known in maps:
        fresh = {tuple(column[list(known)].tolist()) for column in delta.T} - seen
        seen |= fresh
        maps += fresh
    every = np.array(maps)
    return {
        len({row for row in map(tuple, e[every[:, e]].tolist()) if len(set(row)) == len(set(e))})
        for e in every
        if (e[e] == e).all()
    } - {1}


def test_the_maximal_subgroups_are_those_of_the_listed_monoid():
    met = set()
    for seed, size in product(range(40), (3, 4, 5)):
        delta = np.random.default_rng(seed).integers(size, size=(size, 2))
        orders = {
            PermutationGroup([Permutation(row) for row in generators.tolist()]).order()
            for generators in maximal_subgroups(delta, lambda _: None)
        }
        assert orders == orders_by_listing(delta)
        met |= orders
    assert met >= {2, 3, 6}


def test_a_permuted_set_that_no_idempotent_ends_in_adds_no_factor():
    # The last letter leaves three of A5's five points, and then none. Their C3 is only a subgroup.
    rows = [[*cycles(5, range(5)), *range(5, 11)], [*cycles(5, range(3)), *range(5, 11)]]
    rows = [[*row[:5], *(5 + np.array(row[:5])), 10] for row in rows]
    rows.append([5, 6, 7, 7, 7, *[10] * 6])
    found = list(maximal_subgroups(np.transpose(rows), lambda _: None))
    assert [generators.shape[1] for generators in found] == [11]


def test_a_large_group_on_many_points_is_unknown_until_its_limit_is_raised(monkeypatch):
    monkeypatch.setenv("HARDWIRE_MAX_GROUP_POINTS", "9")
    with pytest.raises(OutOfBudget, match="HARDWIRE_MAX_GROUP_POINTS"):
        names(permuting(*A5_TWICE))


def test_the_json_names_the_groups_and_answers_for_every_memory(hardwire_cli):
    report = json.loads(hardwire_cli("analyze", "tomita6", "--json", "--seconds", 600).stdout)
    assert (report["solvable"], report["simple_groups"]) == (True, ["C3"])
    assert set(report["memories"]) == set(MEMORIES) - {"predictor"}
    witness = {"prefix": [], "loop": ["0"], "suffix": [], "period": 3}
    assert report["memories"]["signed-diagonal"]["witness"] == witness
    analysis = hw.analyze(hw.catalog.get("a5"), "delta", seconds=600)
    assert (analysis.solvable, analysis.memories["delta"].basis) == (False, "certified")


@pytest.mark.parametrize("name", ["parity", "anbn"])
def test_the_table_fits_a_screen_and_the_details_come_on_request(name, hardwire_cli):
    table = hardwire_cli("analyze", name, "--seconds", 600).stdout
    assert len(table.splitlines()) <= 24 and max(map(len, table.splitlines())) <= 100
    details = hardwire_cli("analyze", name, "--seconds", 600, "--details").stdout
    for phrase in ("never settles", "Farkas") if name == "parity" else ("must be counted",):
        assert phrase in " ".join(details.split()) and phrase not in table
