"""The kernels' logistic and tanh on every finite float32, against the certificate's contract."""

import numpy as np

from hardwire.proofs.checker.arithmetic import FORMATS
from hardwire.simulation.kernels import lanes

SINGLE = FORMATS["float32"]
BLOCK = 1 << 13  # Small enough that the allocator reuses its memory.
INFINITY_BITS = 0x7F800000


def worst_errors(z):
    """The largest error of each function on ``z``."""
    values, wide, errors = np.empty_like(z), z.astype(np.float64), []
    lanes.activate_all(lanes.SIGMOID, z, values)
    assert not values[z <= -SINGLE.logistic_zero].any()
    errors.append(abs(values - (1 + np.tanh(wide / 2)) / 2).max())
    lanes.activate_all(lanes.TANH, z, values)
    assert (values == np.sign(z))[abs(z) >= SINGLE.tanh_one].all()
    return [*errors, abs(values - np.tanh(wide)).max()]


def main():
    blocks = (np.arange(b, b + BLOCK, dtype=np.uint32) for b in range(0, INFINITY_BITS, BLOCK))
    errors = [worst_errors(sign * bits.view(np.float32)) for bits in blocks for sign in (1, -1)]
    for name, error in zip(("logistic", "tanh"), np.max(errors, axis=0), strict=True):
        assert error <= SINGLE.alpha
        print(
            f"{name}: off by at most {error / SINGLE.unit:.2f} u on {2 * INFINITY_BITS:,} inputs; "
            f"the contract allows {SINGLE.alpha / SINGLE.unit:g} u"
        )


if __name__ == "__main__":
    main()
