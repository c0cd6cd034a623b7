"""Optional dependencies."""

from importlib.util import find_spec

from hardwire.support.errors import HardwireError

_EXTRA_OF = {
    "aalpy": "aalpy",
    "hypothesis": "hypothesis",
    "matplotlib": "plots",
    "onnx": "onnx",
    "pysat": "sat",
    "torch": "torch",
}


def require(module: str, purpose: str) -> None:
    """Refuse ``purpose``, with the install command, unless ``module`` can be imported."""
    if find_spec(module) is None:
        raise HardwireError(
            f"{purpose} needs {module}, which is not installed. "
            f"In hardwire's source folder, run: pip install '.[{_EXTRA_OF[module]}]'"
        )
