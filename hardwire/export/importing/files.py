"""Opening a checkpoint. No code in it is run."""

import pickle
import re
import warnings
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import safetensors

from hardwire.networks.floats import numpy_type
from hardwire.support import limits
from hardwire.support.errors import HardwireError
from hardwire.support.extras import require
from hardwire.support.files import PathLike, reading, require_path

_TORCH_SUFFIXES = (".pt", ".pth", ".ckpt", ".bin")
_SUFFIXES = (*_TORCH_SUFFIXES, ".pth.tar", ".npz")

_SAVE = "Save the weights alone, with torch.save(model.state_dict(), FILE)."
_WEIGHTS = re.compile(r"(^|\.)(weight|bias)(_(ih|hh|hr)\w*)?$")
_SAFETENSORS, _ZIP, _PICKLE = b'\0\0\0\0{"', b"PK\3\4", b"\x80"


def is_checkpoint(path: PathLike) -> bool:
    """Whether ``path`` is meant as someone's weights, and is no network that hardwire saved."""
    with reading(path) as file:
        if not file.is_file():
            return file.suffix.lower() in _SUFFIXES
        beginning = _beginning(file)
        if beginning[4:] == _SAFETENSORS:
            return _is_foreign(file)
        if beginning.startswith(_ZIP) and b"/data.pkl" in _beginning(file, 512):
            return True
        if file.suffix.lower() == ".bin":  # Many other files are named so.
            return beginning.startswith(_PICKLE)
        return file.name.lower().endswith(_SUFFIXES)


def require_checkpoint_name(path: PathLike) -> None:
    """Refuse a name that does not say in which format a checkpoint is to be written."""
    if require_path(path).suffix.lower() not in (*_TORCH_SUFFIXES, ".safetensors"):
        raise HardwireError(f"{path}: the name gives the format. End it in .pt or .safetensors.")


def _beginning(file: Path, size: int = 10) -> bytes:
    with file.open("rb") as stream:
        return stream.read(size)


def _is_foreign(file: Path) -> bool:
    try:
        with safetensors.safe_open(file, framework="numpy") as opened:
            return "hardwire" not in (opened.metadata() or {})
    except safetensors.SafetensorError:
        return False


def read_checkpoint(path: PathLike) -> Any:
    """What the file holds: tensors or arrays by their keys, perhaps inside other dicts."""
    with reading(path) as file:
        beginning = _beginning(file)
        limits.WEIGHTS.check(file.stat().st_size // 8, f"{file}: the checkpoint")
        if beginning[4:] == _SAFETENSORS:
            return _with_aliases(file, _read_safetensors(file))
        if not beginning.startswith((_ZIP, _PICKLE)):
            cause = "it is not a checkpoint" if beginning else "the file is empty"
            if beginning.startswith(b"version ht"):
                cause = "it is a Git LFS pointer, so run git lfs pull"
            raise HardwireError(f"{file}: {cause}. Give a .pt or .safetensors file of weights.")
        members = _members(file) if beginning.startswith(_ZIP) else []
        if members and all(member.endswith(".npy") for member in members):
            return _read_arrays(file)
        if any(member.endswith("/constants.pkl") for member in members):
            raise HardwireError(f"{file}: it is TorchScript, which is code. {_SAVE}")
        return _read_torch(file)


def _damaged(file: Path) -> HardwireError:
    return HardwireError(f"{file}: it is damaged or cut short, or it is no checkpoint. {_SAVE}")


def _members(file: Path) -> list[str]:
    try:
        with zipfile.ZipFile(file) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
            limits.WEIGHTS.check(unpacked // 8, f"{file}: the checkpoint")
            # torch does not look at the checksums, and writes them as 0 if it is told to.
            if all(member.CRC for member in archive.infolist()) and archive.testzip():
                raise _damaged(file)
            return archive.namelist()
    except (HardwireError, OSError):
        raise
    except Exception:  # Each method of compression has errors of its own.
        raise _damaged(file) from None


def read_safetensors(path: PathLike) -> dict[str, Any]:
    """The same for a file that may be of no other format."""
    with reading(path) as file:
        limits.WEIGHTS.check(file.stat().st_size // 8, f"{file}: the checkpoint")
        return _read_safetensors(file)


def _read_safetensors(file: Path) -> dict[str, Any]:
    numpy_type("bfloat16")  # numpy learns of this type on import.
    try:
        with safetensors.safe_open(file, framework="numpy") as opened:
            if "hardwire" in (opened.metadata() or {}):
                raise HardwireError(f"{file}: hardwire saved this network. Open it with hw.load.")
            return {key: opened.get_tensor(key) for key in opened.keys()}  # noqa: SIM118
    except (safetensors.SafetensorError, AttributeError, TypeError, ValueError):
        raise _damaged(file) from None


def _with_aliases(file: Path, tensors: dict[str, Any]) -> dict[str, Any]:
    """``save_model`` keeps a tied tensor under one key, and names its others in the metadata."""
    with safetensors.safe_open(file, framework="numpy") as opened:
        metadata = opened.metadata() or {}
    aliases = {key: kept for key, kept in metadata.items() if _WEIGHTS.search(key)}
    return {key: tensors[kept] for key, kept in aliases.items() if kept in tensors} | tensors


def _read_arrays(file: Path) -> dict[str, Any]:
    """An archive often has data beside the weights. Those are floats, or are named as weights."""
    try:
        with np.load(file, allow_pickle=False) as archive:
            return {k: a for k, a in archive.items() if a.dtype.kind == "f" or _WEIGHTS.search(k)}
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile):
        raise _damaged(file) from None


def _read_torch(file: Path) -> Any:
    require("torch", f"reading {file}")
    import torch

    if torch.__version__ < "2.6":  # It compares as a version. Before it, weights_only had a hole.
        raise HardwireError(
            f"{file}: torch {torch.__version__} cannot open it without the risk of running code. "
            "Install torch 2.6 or later, or save the weights as .safetensors."
        )
    # A loss or an accuracy that was saved beside the weights is often one of numpy's numbers.
    numbers = [np.float64, np.float32, np.int64, np.int32, np.bool_]
    plain: list[Any] = [np.float64(0).__reduce__()[0], np.dtype]
    plain += [type(np.dtype(number)) for number in numbers]
    try:
        with warnings.catch_warnings(action="ignore"), torch.serialization.safe_globals(plain):
            return torch.load(file, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError as error:
        if found := re.search(r"GLOBAL ([\w.]+)", str(error)):
            raise HardwireError(
                f"{file}: it holds a pickled {found[1]}, and opening that would run code. {_SAVE}"
            ) from None
        raise _damaged(file) from None
    except Exception:  # A broken pickle can fail in any way.
        raise _damaged(file) from None
