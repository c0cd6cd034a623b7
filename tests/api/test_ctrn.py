from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import hardwire as hw
from hardwire.storage.bundle import bare

PAIR = {"w": [[0, "-1/3"], [2, 0.5]], "theta": ["0.1", 0], "k": "0.7", "tau": [[0, "0.3"], [1, 0]]}


def test_text_and_fractions_are_exact_and_a_float_is_its_binary_value():
    given = ["0.1", "1 / 3", Fraction(1, 7), Decimal("1e-3"), 0.1, mpmath.mpf(-0.1), np.int8(2)]
    net = hw.CTRN(w=np.zeros((7, 7)), theta=given, k=1)
    tenth = Fraction(0.1)
    wanted = [*(Fraction(1, n) for n in (10, 3, 7, 1000)), tenth, -tenth, 2]
    assert bare(net).theta.fractions() == wanted


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"tau": [[-1, 0], [0, 0]]}, r"tau\[0\]\[0\] is -1, but a delay cannot be negative"),
        ({"k": [1, 0]}, r"k\[1\] is 0, but a time constant must be positive"),
        ({"k": -1}, "time constant"),
        ({"w": np.array([[0, np.nan], [0, 0]])}, r"w\[0\]\[1\] is NaN"),
        ({"theta": ["nan", 0]}, r"theta\[0\] is 'nan'"),
        ({"history": mpmath.inf}, "history is"),
        ({"theta": "1e999999999"}, "theta is out of range"),
        ({"theta": "1/0"}, "theta is '1/0'"),
        ({"theta": [True, 1j]}, r"theta\[0\] is True"),
        ({"gain": 0}, "gain must be positive"),
        ({"gain": [1, 2]}, "gain has shape"),
        ({"w": [[1, 2]]}, "w has shape"),
        ({"w": [[1, 2], [3]]}, "w is not rectangular"),
        ({"w": None}, "w is None"),
        ({"theta": [1, 2, 3]}, "theta has shape"),
        ({"tau": [1, 2]}, "tau has shape"),
        ({"v": [[1]]}, "v has shape"),
        ({"v": 1}, "v has shape"),
        ({"inputs": [(0, 1)]}, "v has 0 columns"),
        ({"v": [1, 1], "inputs": [(1, 1), (1, 0)]}, "must increase"),
        ({"v": [1, 1], "inputs": [1, 2]}, "pairs"),
        ({"unit_names": ["a", "a"]}, "unit_names"),
    ],
)
def test_a_bad_parameter_is_refused_by_name(change, message):
    with pytest.raises(hw.HardwireError, match=message):
        hw.CTRN(**PAIR | change)


def test_the_network_does_not_share_the_callers_arrays():
    theta = np.zeros(2)
    net = hw.CTRN(**PAIR | {"theta": theta})
    theta[0] = net.weights()["theta"][1] = 5
    assert net.weights()["theta"].tolist() == [0, 0]


def test_saving_keeps_every_digit(tmp_path):
    net = hw.CTRN(**PAIR, v=["1/7", 0], inputs={"0.2": "1/3"}, history=["0.1", -1])
    net.save(tmp_path / "net.safetensors")
    loaded = hw.load(tmp_path / "net.safetensors")
    assert isinstance(loaded, hw.CTRN)
    assert loaded.integrate([0.5], digits=30).tolist() == net.integrate([0.5], digits=30).tolist()


def test_a_wired_network_is_certified_again_after_loading(tmp_path):
    hw.compile(hw.catalog.get("parity"), memory="ctrn").save(tmp_path / "net.safetensors")
    loaded = hw.load(tmp_path / "net.safetensors")
    assert hw.verify(loaded)
    assert loaded.accepts_many(["", "1", "101"]).tolist() == [True, False, True]
    assert hw.verify(hw.from_weights(loaded.weights(), "ctrn", alphabet="01"), loaded.machine)


def test_a_network_without_a_readout_says_that_it_reads_no_words():
    net = hw.CTRN(**PAIR)
    assert "2 tanh units" in str(net)
    for use in (lambda: net.run("0"), lambda: hw.verify(net, hw.catalog.get("parity"))):
        with pytest.raises(hw.HardwireError, match="cannot read words"):
            use()


def test_rounded_delays_are_exact_multiples_of_the_grid():
    net = hw.CTRN(w=np.ones((2, 2)), theta=0, k=1, tau=[[0.123, 0.004], [0.3, 1]])
    assert bare(net.round_delays(0.01)).tau.fractions() == [
        Fraction(n, 100) for n in (12, 0, 30, 100)
    ]
