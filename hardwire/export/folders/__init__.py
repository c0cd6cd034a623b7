"""A Mamba as a folder for transformers, out and in. Neither way needs transformers or torch."""

from pathlib import Path

from hardwire.support.files import PathLike

CONFIG, WEIGHTS = "config.json", "model.safetensors"
TOKENIZER, TOKENIZER_CONFIG = "tokenizer.json", "tokenizer_config.json"
FILES = (CONFIG, WEIGHTS, TOKENIZER, TOKENIZER_CONFIG)


def is_model_folder(path: PathLike) -> bool:
    """Whether ``path`` is meant as a model for transformers, of any kind."""
    try:
        config = Path(path, CONFIG)
        if not config.is_file():
            return False
        with config.open("rb") as stream:
            return b'"model_type"' in stream.read(1 << 20)
    except (OSError, TypeError, ValueError):  # Whoever opens it next words the error.
        return False
