import pytest

import hardwire as hw
from hardwire.encodings.rational import safe_depth

# Writes 1s and walks right for ever, so its left register deepens by one symbol a move.
WALKER = hw.TuringMachine(
    [("q", "0", "1", "R", "q"), ("q", "1", "0", "L", "q")], start="q", blank="0"
)


def test_the_registers_hold_the_tape_in_base_four():
    net = hw.compile(hw.catalog.get("bb2"), "rational")
    columns = [net.unit_names.index(name) for name in ("tape right", "tape left")]
    codes = net.trace("").values[2::2, columns] * 128
    assert codes.tolist() == [[0, 64], [80, 0], [20, 0], [21, 0], [84, 64], [80, 80]]
    assert (net.units, net.dtype, net.certificate.arithmetic) == (7 * 2 + 6, "exact", "exact")


def test_exact_runs_have_no_limit_on_depth():
    assert hw.compile(hw.catalog.get("dyck2"), "rational").accepts("([" * 300 + "])" * 300)


@pytest.mark.parametrize(
    ("dtype", "precision"), [("float64", 53), ("float32", 24), ("float16", 11), ("bfloat16", 8)]
)
def test_a_float_run_is_right_to_the_safe_depth_and_then_stops(dtype, precision):
    net = hw.compile(WALKER, "rational", dtype=dtype, certify=False)
    depth = safe_depth(4, 1, precision)
    # The network looks one move ahead, to see whether the machine has halted.
    assert net.run("", max_steps=depth - 1) == WALKER.run("", max_steps=depth - 1)
    with pytest.raises(hw.HardwireError, match=f"depth.*{dtype} would lose digits"):
        net.run("", max_steps=depth + 2)
    with pytest.raises(hw.HardwireError, match="lose digits"):
        net.run("1" * 30, max_steps=0)


def test_floats_are_never_certified():
    with pytest.raises(hw.NotCertified, match="26 symbols"):
        hw.compile(WALKER, "rational", dtype="float64")
    assert hw.verify(hw.compile(WALKER, "rational"), dtype="float32").status == "unknown"
