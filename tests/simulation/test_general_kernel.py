"""The kernel that runs any recorded step, against the reference loop and numpy's rounding."""

import subprocess
import sys
from dataclasses import dataclass

import numba
import numpy as np
import pytest

import hardwire as hw
from hardwire.networks import evaluate
from hardwire.networks.first_order import FirstOrderNet
from hardwire.networks.floats import numpy_type
from hardwire.simulation import reference
from hardwire.simulation.kernels import finite, lanes, recording
from hardwire.support.arrays import boundaries
from tests.simulation.test_kernels import unsaturated

pytestmark = pytest.mark.xdist_group("kernels")


def both_histories(net):
    random = np.random.default_rng(0)
    first = boundaries(np.array([60, 0, *random.integers(1, 40, size=29)]))
    letters = random.integers(len(net.alphabet), size=first[-1], dtype=np.int32)
    found = []
    for loop, subject in (
        (reference.advance, net),
        (finite.advance_generally, recording.record(net)),
    ):
        states = evaluate.start(net).repeat(len(first) - 1, axis=0)
        history = np.zeros((len(letters), net.units), dtype=states.dtype)
        loop(subject, states, letters, first[:-1].copy(), first[1:].copy(), history)
        found.append(np.vstack([history, states]).astype(np.float64))
    return found


@pytest.mark.parametrize("cell", ["RNN", "GRU", "LSTM"])
@pytest.mark.parametrize(("size", "layers"), [(1, 1), (19, 2), (32, 1)])
def test_it_runs_the_cells_of_torch(cell, size, layers):
    torch = pytest.importorskip("torch")
    from tests.torch_models import Classifier

    model = Classifier(getattr(torch.nn, cell), 4, size, layers)
    parts = {"embedding": model.lookup, "head": model.fc}
    net = hw.from_torch(model.core, **parts, alphabet="abc^", bos="^")._net
    np.testing.assert_allclose(*both_histories(net), atol=1e-5)


@pytest.mark.parametrize(
    ("density", "instruction"), [(1, recording.DENSE), (0.01, recording.SPARSE)]
)
@pytest.mark.parametrize("dtype", ["float64", "float32", "float16", "bfloat16"])
def test_it_rounds_where_the_reference_does(density, instruction, dtype):
    net = unsaturated("slfocc", 131, 3, density, "relu", dtype)
    assert instruction in recording.record(net).code[:, 0]
    expected, found = both_histories(net)
    if dtype.endswith("16"):  # The order of a wide sum seldom shows after it is rounded.
        assert (found == expected).mean() > 0.97
    np.testing.assert_allclose(found, expected, atol=0.05 if dtype.endswith("16") else 1e-5)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_narrowing_is_numpys_on_every_float_and_every_tie(dtype):
    @numba.njit
    def narrowed(values, spare_bits, tiny, largest):
        for k in range(0, len(values), lanes.LANES):
            lanes.store(values, k, lanes.narrow(lanes.load(values, k), spare_bits, tiny, largest))
        return values

    with np.errstate(all="ignore"):
        floats = np.arange(1 << 16, dtype=np.uint16).view(numpy_type(dtype)).astype(np.float32)
        ties = floats / 2 + np.roll(floats, 1) / 2
        near = [np.nextafter(ties, np.float32(end)) for end in (-np.inf, np.inf)]
        values = np.concatenate([floats, ties, *near, floats * np.float32(1.0004), floats * 3])
        expected = values.astype(numpy_type(dtype)).astype(np.float32)
    np.testing.assert_array_equal(narrowed(values, *recording._ROUNDINGS[dtype]), expected)


def test_a_subclass_is_run_by_its_own_step_or_left_to_the_reference():
    @dataclass(frozen=True, kw_only=True, eq=False, repr=False)
    class Squared(FirstOrderNet):
        def step(self, ops, h, letters):
            new = super().step(ops, h, letters)
            return ops.multiply(new, new)

    net = unsaturated("slfocc", 20, 2, 1)
    own = {"w_in": net.w_in, "w_rec": net.w_rec, "bias": net.bias}
    np.testing.assert_allclose(*both_histories(Squared(**net.shared_fields(), **own)), atol=1e-6)
    assert recording.record(unsaturated("slsocc", 20, 2, 1)) is None


def test_a_large_batch_leaves_the_threads_of_torch_alone():
    pytest.importorskip("torch")
    program = """
import numpy as np, torch, hardwire as hw
torch.set_num_threads(1)
hw.compile(hw.catalog.get("parity")).accepts_many(np.zeros((64, 50_000), dtype=int))
assert torch.get_num_threads() == 1
"""
    subprocess.run([sys.executable, "-c", program], check=True)
