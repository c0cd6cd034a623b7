"""Gated models that are only just right, or wrong only in the very long run."""

import numpy as np
import pytest
import torch

import hardwire as hw
from benchmarks._models import Case, Model

MILLION = 1_000_000


def creeping(forget):
    """Its cell gains about 2^-20 at each symbol, and it rejects once that is above 0.95."""
    model = Model("lstm", symbols=1, units=1)
    with torch.no_grad():
        for weights in model.parameters():
            weights.zero_()
        model.rnn.bias_ih_l0[:] = torch.tensor([30, forget, 0.9 * 2**-20, 30])
        model.head.weight[0], model.head.bias[1] = 1, np.tanh(0.95)
    return Case("creeping", model, np.zeros((1, 1), dtype=int), np.ones(1, dtype=bool))


@pytest.mark.parametrize("dtype", ["float32", "exact"])
@pytest.mark.parametrize("forget", [15, 30, 200])
def test_a_cell_that_creeps_is_not_certified(forget, dtype):
    case = creeping(forget)
    assert not hw.verify(case.network(), case.machine(), dtype=dtype, seconds=0.5)


def test_the_same_cell_is_certified_if_it_leaks():
    case = creeping(forget=3)
    assert hw.verify(case.network(), case.machine(), seconds=120)


@pytest.mark.sweep
@pytest.mark.parametrize("forget", [15, 30, 200])
def test_the_cell_that_creeps_fails_only_after_a_million_symbols(forget):
    case = creeping(forget)
    (wrong,) = case.mistakes(np.zeros((1, 3 * MILLION // 2), dtype=int))
    assert wrong.argmax() > MILLION
    assert not hw.verify(case.network(), case.machine(), seconds=10)


@pytest.mark.sweep
def test_models_at_the_edge_of_certification_are_right_in_torch_and_onnxruntime():
    from benchmarks.edges import faults, trials

    counts = trials(40, seed=1, languages=("tomita4",))
    assert counts["lstm with ellipsoids"] and counts["control: wrong beyond the edge"]
    assert not faults(counts)
