"""A Mamba's config.json, and which of its settings the network's equation covers."""

import json
from dataclasses import dataclass
from typing import Any, Self

from hardwire.networks.mamba import MambaNet
from hardwire.support.errors import HardwireError

DTYPES = ("float32", "float16", "bfloat16")  # In float64, transformers still narrows the norm.

_OPENING = "hardwire_empty_word_token"
# The one value that the equation covers, and what transformers takes if the key is left out.
_FIXED: dict[str, tuple[object, object]] = {
    "model_type": ("mamba", None),
    "architectures": (["MambaForCausalLM"], ["MambaForCausalLM"]),
    "state_size": (1, 16),
    "conv_kernel": (2, 4),
    "use_bias": (False, False),
    "use_conv_bias": (True, True),
    "hidden_act": ("silu", "silu"),
    "tie_word_embeddings": (False, True),
    "rescale_prenorm_residual": (False, False),  # It divides out_proj again at every loading.
}
_SIZES = ("vocab_size", "hidden_size", "num_hidden_layers", "expand", "time_step_rank")
_SPECIAL_TOKENS = ("pad_token_id", "bos_token_id", "eos_token_id")
# These choose among evaluations that a verdict speaks of, or do not bear on the logits.
_HARMLESS = (
    *_SPECIAL_TOKENS,
    "_name_or_path",
    "initializer_range",
    "residual_in_fp32",
    "time_step_floor",
    "time_step_init_scheme",
    "time_step_max",
    "time_step_min",
    "time_step_scale",
    "transformers_version",
    "use_associative_scan",
    "use_cache",
    "use_mambapy",
)
_DTYPE_KEYS = ("dtype", "torch_dtype")
_READ = ("intermediate_size", "layer_norm_epsilon", _OPENING, *_DTYPE_KEYS)


@dataclass(frozen=True, slots=True, kw_only=True)
class Config:
    """``opening`` is the token that hardwire gives for the empty word. transformers ignores it."""

    vocab_size: int
    hidden_size: int
    num_hidden_layers: int
    expand: int
    time_step_rank: int
    epsilon: float
    dtype: str | None
    opening: object

    @property
    def channels(self) -> int:
        return self.expand * self.hidden_size

    @classmethod
    def of(cls, net: MambaNet) -> Self:
        """The least sizes that every layer fits in."""
        return cls(
            vocab_size=len(net.tokens),
            hidden_size=net.width,
            num_hidden_layers=len(net.blocks),
            expand=-(-max(block.channels for block in net.blocks) // net.width),
            time_step_rank=max(block.rank for block in net.blocks),
            epsilon=net.norm_epsilon,
            dtype=net.dtype,
            opening=net.tokens[len(net.alphabet) + int(net.h0[net.visible].argmax())],
        )

    def document(self) -> dict[str, Any]:
        return {
            **{key: covered for key, (covered, _) in _FIXED.items()},
            **{key: getattr(self, key) for key in _SIZES},
            "intermediate_size": self.channels,
            "layer_norm_epsilon": self.epsilon,
            **dict.fromkeys(_SPECIAL_TOKENS),
            **dict.fromkeys(_DTYPE_KEYS, self.dtype),
            _OPENING: self.opening,
        }

    @classmethod
    def read(cls, document: dict[str, Any]) -> Self:
        """Refuse any setting that could make transformers compute something else."""
        for key, (covered, default) in _FIXED.items():
            value = document.get(key, default)
            if type(value) is not type(covered) or value != covered:
                raise _uncovered(key, value, json.dumps(covered))
        for key in document:
            if key not in (*_FIXED, *_SIZES, *_HARMLESS, *_READ):
                raise HardwireError(
                    f"hardwire does not know the setting {key!r:.60}, which could change what the "
                    "model computes. If it does not, remove it."
                )
        sizes = {key: document.get(key) for key in _SIZES}
        for key, value in sizes.items():
            if type(value) is not int or value < 1:
                raise _uncovered(key, value, "a whole number from 1 up")
        epsilon = document.get("layer_norm_epsilon", 1e-5)
        if type(epsilon) is not float or not 0 < epsilon <= 1:
            raise _uncovered("layer_norm_epsilon", epsilon, "a number above 0 and up to 1")
        dtypes = [document[key] for key in _DTYPE_KEYS if document.get(key) is not None]
        if any(dtype not in DTYPES or dtype != dtypes[0] for dtype in dtypes):
            raise _uncovered("dtype", dtypes[-1], f"one of {', '.join(DTYPES)}, stated once")
        config = cls(
            **{key: document[key] for key in _SIZES},
            epsilon=epsilon,
            dtype=dtypes[0] if dtypes else None,
            opening=document.get(_OPENING),
        )
        if document.get("intermediate_size", config.channels) != config.channels:
            raise _uncovered(
                "intermediate_size", document["intermediate_size"], "expand times hidden_size"
            )
        return config


def _uncovered(key: str, value: object, covered: str) -> HardwireError:
    return HardwireError(
        f"{key} is {json.dumps(value):.60}, and hardwire's Mamba covers only {covered}. "
        "hw.from_function takes any model: it can refute and extract, but never certify."
    )
