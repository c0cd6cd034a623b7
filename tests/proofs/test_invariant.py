"""The checker of invariants accepts a true one, and no false one."""

import numpy as np
import pytest

import hardwire as hw
from hardwire.proofs import verdicts
from hardwire.proofs.checker.invariant import Invariant
from hardwire.storage.bundle import bare
from tests.small_machines import rebuilt, with_one_verdict_flipped
from tests.soft_networks import EVERYTHING, one_unit

# The last letter decides: h is above 0.59 after a 1, and below -0.59 after a 0.
ENDS_IN_1 = hw.DFA(
    {q: {"0": "no", "1": "yes"} for q in ("no", "yes")}, start="no", accepting=["yes"]
)
NET = one_unit("tanh", start=-0.7, loop=0.3, push=[-1, 1], above=0)


TRUE = [(-1, -0.5), (0.5, 1)]
MOVES = [[0, 1], [0, 1]]
ALL_ZEROS = hw.DFA({"q": {"0": "q"}}, start="q", accepting=["q"])


def judged(net, machine, intervals=TRUE, successor=MOVES, label=(0, 1), dtype="exact", **more):
    low, high = np.array(intervals, dtype=float).reshape(-1, 2).T[..., None]
    proof = Invariant(
        low=low, high=high, successor=np.array(successor), label=np.array(label), **more
    )
    weights = bare(net if dtype == "exact" else net.astype(dtype))
    work = iter(range(200))  # A checker that would go on for ever fails the test.
    return verdicts.judge(weights, machine, dtype, proof, lambda _: next(work))


def on_one_letter(activation, **weights):
    arrays = one_unit(activation, **weights).weights()
    arrays["W_in"] = arrays["W_in"][:, :1]
    return hw.from_weights(arrays, activation=activation, alphabet="0")


@pytest.mark.parametrize("affine", [False, True])
@pytest.mark.parametrize("dtype", ["exact", "float64", "float32", "float16", "bfloat16"])
def test_a_true_invariant_gives_its_margin(dtype, affine):
    verdict = judged(NET, ENDS_IN_1, dtype=dtype, affine=affine)
    assert verdict and 0.45 < verdict.margin <= 0.5


@pytest.mark.parametrize(
    "machine", [*with_one_verdict_flipped(ENDS_IN_1), hw.catalog.get("parity")]
)
def test_it_refutes_any_other_machine_with_a_shortest_word(machine):
    verdict = judged(NET, machine)
    assert verdict.status == "refuted"
    assert len(verdict.counterexample) == len(ENDS_IN_1.counterexample(machine))
    assert NET.run(verdict.counterexample) != machine.run(verdict.counterexample)


@pytest.mark.parametrize("affine", [False, True])
@pytest.mark.parametrize(
    "forged",
    [
        {"label": (1, 0)},
        {"label": (0, 2)},
        {"label": (0, -2)},
        {"label": (0,)},
        {"label": (False, True)},
        {"label": (0, -1)},
        {"successor": [[0, 0], [0, 1]]},
        {"successor": [[0, 2], [0, 1]]},
        {"successor": [[0, 1], [-2, 1]]},
        {"successor": [[0, 1], [-1, 1]]},
        {"successor": [[0], [0]]},
        {"successor": [[False, True], [False, True]]},
        {"intervals": []},
        {"intervals": [(-1, 0), (0.5, 1)]},  # A tie.
        {"intervals": [(-1, -0.5), (-0.1, 1)]},
        {"intervals": [(-1, -0.5), (0.7, 1)]},
        {"intervals": [(-1, -0.5), (1, 0.5)]},
        {"intervals": [(-1, -0.5), (0.5, np.nan)]},
        {"intervals": [(-np.inf, -0.5), (0.5, 1)]},
    ],
    ids=str,
)
def test_what_is_no_invariant_neither_certifies_nor_refutes(forged, affine):
    assert judged(NET, ENDS_IN_1, affine=affine, **forged).status == "unknown"


def test_the_first_box_must_hold_the_start():
    verdict = judged(rebuilt(NET, NET.weights() | {"h0": [0.1]}), ENDS_IN_1)
    assert "start is not in" in verdict.reason


def test_an_image_may_take_some_letters_to_land():
    net = on_one_letter("relu", start=10, loop=0.5, push=[1, 1], above=0)
    # From 10 it goes to 6, 4, 3 and 2.5. Nodes 2 to 4 are the first three of those.
    chain = {"successor": [[2], [1], [3], [4], [1]], "label": [1] * 5}
    assert judged(net, ALL_ZEROS, [(10, 10), (1.5, 2.6)], **chain)
    assert "not inside" in judged(net, ALL_ZEROS, [(10, 10), (1.5, 2.4)], **chain).reason


def test_an_image_that_never_lands_proves_nothing():
    fades = on_one_letter("tanh", start=1, loop=0.5, push=[0, 0], above=0.1)
    assert not fades.accepts("0000")
    for successor in ([[1], [1]], [[1], [2], [1]], [[1], [-1]]):
        label = [1] * len(successor)
        assert judged(fades, ALL_ZEROS, [(0.9, 1)], successor, label).status == "unknown"


def test_rounding_counts_unless_the_arithmetic_is_exact():
    narrow = one_unit("relu", start=1, loop=0, push=[1, 1], above=1 - 2**-11)
    proof = [(1 - 1e-4, 1.1)], [[0, 0]], [1]
    for dtype in ("exact", "float32"):
        assert judged(narrow, EVERYTHING, *proof, dtype=dtype)
    assert "may not lead" in judged(narrow, EVERYTHING, *proof, dtype="float16").reason


def test_a_claim_that_is_left_out_does_not_pass_for_a_label_that_the_network_lacks():
    net = hw.from_weights(NET.weights(), activation="tanh", alphabet="01", output_labels="ab")
    machine = hw.Moore(ENDS_IN_1.transitions, start="no", outputs={"no": "a", "yes": "c"})
    assert judged(net, machine, label=(0, -1)).status == "unknown"
    assert judged(net, machine).counterexample == ("1",)
