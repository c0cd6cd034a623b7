"""Settings of torch that break the rounding model, and the remedy for too narrow a format."""

import warnings

import pytest

import hardwire as hw

torch = pytest.importorskip("torch")


@pytest.fixture
def medium():
    torch.set_float32_matmul_precision("medium")
    yield
    torch.set_float32_matmul_precision("highest")


@pytest.mark.parametrize("name", ["to_torch", "to_stock_torch", "to_state_dict"])
def test_an_export_warns_of_reduced_precision_only_in_float32(medium, name):
    export, machine = getattr(hw.export, name), hw.catalog.get("parity")
    with pytest.warns(hw.HardwireWarning, match=r"set_float32_matmul_precision\('highest'\)"):
        export(hw.compile(machine, "lstm"))
    with warnings.catch_warnings(action="error"):
        export(hw.compile(machine, "lstm", dtype="bfloat16"))


def test_an_import_warns_too(medium):
    with pytest.warns(hw.HardwireWarning, match="No certificate covers"):
        hw.from_torch(torch.nn.GRU(2, 3), head=torch.nn.Linear(3, 2), alphabet="01")


def test_tanh_that_fails_in_bfloat16_points_to_relu_which_a_stock_rnn_runs():
    machine = hw.catalog.random_dfa(500, 2)
    with pytest.raises(hw.NotCertified, match="Try ReLU units"):
        hw.compile(machine, activation="tanh", dtype="bfloat16")
    net = hw.compile(machine, activation="relu", dtype="bfloat16")
    with warnings.catch_warnings(action="error"):
        rnn, _ = hw.export.to_stock_torch(net)
    assert net.certificate and rnn.nonlinearity == "relu"
