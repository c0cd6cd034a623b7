"""A warning where torch is set to multiply float32 with fewer bits than a certificate assumes."""

import sys
import warnings

from hardwire.support.errors import HardwireWarning


def warn_of_reduced_precision(dtype: str) -> None:
    if dtype == "float32" and _is_reduced():
        warnings.warn(
            "torch is set to round the factors of float32 products to bfloat16 or TF32, which "
            "some CPUs do too. No certificate covers that. "
            "Call torch.set_float32_matmul_precision('highest').",
            HardwireWarning,
            stacklevel=4,
        )


def _is_reduced() -> bool:
    torch = sys.modules.get("torch")
    if torch is None:  # Then nothing has been set, and a checkpoint may be read without it.
        return False
    recurrent = getattr(torch.backends.mkldnn, "rnn", None)  # Older releases have no such setting.
    if getattr(recurrent, "fp32_precision", None) in ("bf16", "tf32"):
        return True
    try:
        return bool(torch.get_float32_matmul_precision() != "highest")
    except RuntimeError:  # torch refuses to answer once a back end has a lower setting of its own.
        return True
