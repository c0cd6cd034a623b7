"""The checker of invariants accepts a true one, and no false one."""

from dataclasses import replace

import numpy as np
import pytest

import hardwire as hw
from hardwire.automata.finite import lower
from hardwire.proofs.checker.arithmetic import FORMATS, Box, Rejected
from hardwire.proofs.checker.invariant import Certificate, Dynamics, check
from hardwire.storage.bundle import bare
from tests.small_machines import rebuilt, with_one_verdict_flipped
from tests.soft_networks import EVERYTHING, one_unit

# The last letter decides: h is above 0.59 after a 1, and below -0.59 after a 0.
ENDS_IN_1 = hw.DFA(
    {q: {"0": "no", "1": "yes"} for q in ("no", "yes")}, start="no", accepting=["yes"]
)
NET = one_unit("tanh", start=-0.7, loop=0.3, push=[-1, 1], above=0)


def checked(net, machine, intervals, states, propose=lambda images, states: states, dtype="exact"):
    boxes = Box(*np.array(intervals, dtype=float).T[..., None])
    certificate = Certificate(boxes=boxes, states=np.array(states), propose=propose)
    work = iter(range(200))  # A checker that would go on for ever fails the test.
    return check(
        Dynamics(bare(net), FORMATS[dtype]), lower(machine), certificate, lambda _: next(work)
    )


def only(box):
    return lambda images, states: np.full(len(states), box)


TRUE = [(-1, -0.5), (0.5, 1)]


@pytest.mark.parametrize("dtype", FORMATS)
def test_a_true_invariant_gives_its_margin(dtype):
    assert 0.45 < checked(NET, ENDS_IN_1, TRUE, [0, 1], dtype=dtype) <= 0.5


@pytest.mark.parametrize(
    "machine", [*with_one_verdict_flipped(ENDS_IN_1), hw.catalog.get("parity")]
)
def test_it_proves_no_other_machine(machine):
    with pytest.raises(Rejected):
        checked(NET, machine, TRUE, [0, 1])


@pytest.mark.parametrize(
    ("intervals", "states"),
    [
        (TRUE, [1, 0]),
        (TRUE, [0, 2]),
        (TRUE, [0, -1]),
        (TRUE, [0]),
        ([(-1, 0), (0.5, 1)], [0, 1]),  # A tie.
        ([(-1, -0.5), (-0.1, 1)], [0, 1]),
        ([(-1, -0.5), (1, 0.5)], [0, 1]),
        ([(-1, -0.5), (0.5, np.nan)], [0, 1]),
        ([(-np.inf, -0.5), (0.5, 1)], [0, 1]),
    ],
)
def test_it_refuses_boxes_that_are_no_invariant(intervals, states):
    with pytest.raises(Rejected), np.errstate(invalid="ignore"):
        checked(NET, ENDS_IN_1, intervals, states)


def test_it_checks_the_start_though_no_box_holds_it():
    with pytest.raises(Rejected, match="may not lead"):
        checked(rebuilt(NET, NET.weights() | {"h0": [0.1]}), ENDS_IN_1, TRUE, [0, 1])


def test_a_box_of_another_state_holds_no_image():
    """The network stays in the first box, whose label is right only until the first letter."""
    stays = one_unit("tanh", start=-0.7, loop=0.3, push=[-1, -1], above=0)
    with pytest.raises(Rejected, match="may not lead"):
        checked(stays, ENDS_IN_1, TRUE, [0, 1], only(0))


def test_an_image_may_take_some_letters_to_land_but_not_for_ever():
    machine = hw.DFA({"q": {"0": "q"}}, start="q", accepting=["q"])
    weights = one_unit("relu", start=100, loop=0.5, push=[1, 1], above=0).weights()
    net = hw.from_weights(weights | {"W_in": [[1]]}, activation="relu", alphabet="0")
    assert checked(net, machine, [(1.5, 2.5)], [0]) > 1
    with pytest.raises(Rejected, match="in no box"):
        checked(net, machine, [(2.1, 2.5)], [0])


def moves_the_images(images, states):
    images.low[:] = images.high[:] = 1
    return states


@pytest.mark.parametrize(
    "propose",
    [
        lambda _, states: states[:0],
        lambda *_: False,
        only(False),
        only(-3),
        only(2),
        moves_the_images,
    ],
)
def test_a_forged_proposal_excuses_no_image(propose):
    weights = one_unit("tanh", start=1, loop=0.5, push=[0, 0], above=0.1).weights()
    fades = hw.from_weights(weights | {"W_in": [[0]]}, activation="tanh", alphabet="0")
    machine = hw.DFA({"q": {"0": "q"}}, start="q", accepting=["q"])
    assert not fades.accepts("0000")
    for intervals in (np.zeros((0, 2)), [(0.9, 1)]):
        with pytest.raises(Rejected):
            checked(fades, machine, intervals, np.zeros(len(intervals), dtype=int), propose)


def test_a_proposal_cannot_change_the_state_that_was_reached():
    def renames(images, states):
        states[:] = 0
        return states

    stays = one_unit("tanh", start=-0.7, loop=0.3, push=[-1, -1], above=0)
    with pytest.raises(Rejected, match="may not lead"):
        checked(stays, ENDS_IN_1, TRUE, [0, 1], renames)


def test_rounding_counts_unless_the_arithmetic_is_exact():
    narrow = one_unit("relu", start=1, loop=0, push=[1, 1], above=1 - 2**-12)
    for dtype in ("exact", "float32"):
        assert checked(narrow, EVERYTHING, [(1 - 1e-4, 1.1)], [0], dtype=dtype) > 0
    with pytest.raises(Rejected, match="may not lead"):
        checked(narrow, EVERYTHING, [(1 - 1e-4, 1.1)], [0], dtype="float16")


def test_a_label_that_the_network_lacks_never_wins():
    table = replace(lower(ENDS_IN_1), labels=("reject", "perhaps"))
    certificate = Certificate(
        boxes=Box(*np.array(TRUE, dtype=float).T[..., None]),
        states=np.arange(2),
        propose=lambda images, states: states,
    )
    with pytest.raises(Rejected, match="may not lead"):
        check(Dynamics(bare(NET), FORMATS["exact"]), table, certificate, lambda _: None)
