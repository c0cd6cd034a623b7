"""The saved file: one safetensors file, with a JSON document under the metadata key "hardwire"."""

import hashlib
import json
import warnings
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from hardwire.automata.finite import DFA
from hardwire.encodings.request import Recipe
from hardwire.memories import lookup, resolve
from hardwire.networks.base import Net
from hardwire.networks.floats import numpy_type
from hardwire.proofs.checker.invariant import Invariant
from hardwire.proofs.symbols import looks_up_letters
from hardwire.storage.bundle import Bundle, wrap
from hardwire.storage.records import pack, unpack
from hardwire.support.arrays import Array, Ints
from hardwire.support.errors import HardwireError, HardwireWarning, require_choice
from hardwire.support.files import PathLike, reading, write_bytes
from hardwire.support.sharing import Shared

FORMAT_VERSION = 1
_KEY = "hardwire"  # One key only: safetensors writes several in a random order.
_MACHINES = {
    "DFA": "finite",
    "Moore": "finite",
    "Mealy": "finite",
    "StochasticDFA": "stochastic",
    "DPDA": "pushdown",
    "TuringMachine": "turing",
}


@dataclass(frozen=True, slots=True)
class _Symbols:
    """A large alphabet, with the letter that stands for each symbol."""

    alphabet: tuple[str, ...]
    class_of: Ints


def save(bundle: Bundle, path: PathLike) -> None:
    if bundle.machine is None:
        bundle = bundle._as_proved()
    tensors: dict[str, Array] = {}
    classes = bundle.machine._classes if isinstance(bundle.machine, DFA) else None
    kinds = (kind.__name__ for kind in type(bundle.machine).__mro__)
    document = {
        "format_version": FORMAT_VERSION,
        "memory": bundle.memory,
        "net": pack(bundle._narrow, "net", tensors),
        "machine_class": next((name for name in kinds if name in _MACHINES), None),
        "machine": pack(bundle.machine if classes is None else classes.narrow, "machine", tensors),
        "recipe": pack(bundle._recipe, "recipe", tensors),
        "certificate": pack(bundle.certificate, "certificate", tensors),
    }
    if variant := _variant(bundle._narrow):
        document["variant"] = variant
    for key, shared in (("net_symbols", bundle._stored), ("machine_symbols", classes)):
        if isinstance(shared, Shared):
            document[key] = pack(_Symbols(shared.alphabet, shared.class_of), key, tensors)
    if bundle._invariant is not None:
        document["invariant"] = pack(bundle._invariant, "invariant", tensors)
    document["checksum"] = _checksum(document, tensors)
    try:
        content = safetensors.numpy.save(
            tensors, {_KEY: json.dumps(document, separators=(",", ":"))}
        )
    except safetensors.SafetensorError as error:
        raise HardwireError(f"{path}: cannot write it: {error}. Nothing was changed.") from None
    write_bytes(path, content)


def _variant(net: Net) -> str | None:
    """The name of the network's class, unless that is its memory's own."""
    entry = lookup(net.memory)
    classes: list[tuple[str | None, str]] = [(None, entry.net), *entry.variants.items()]
    for name, part in classes:
        if type(net) is resolve(part):
            return name
    raise HardwireError(f"a file cannot record the equation of a {type(net).__name__}.")


def is_saved(path: PathLike) -> bool:
    """Whether ``path`` is meant as a saved network: by its name, or by how it begins."""
    with reading(path) as file:
        if file.suffix.lower() == ".safetensors" or not file.is_file():
            return file.suffix.lower() == ".safetensors"
        with file.open("rb") as stream:
            return stream.read(10)[4:] == b'\0\0\0\0{"'


def load(path: PathLike) -> Bundle:
    """The validated network in a saved file. Its stored verdict proves nothing, and is ignored."""
    with reading(path) as file:
        text, tensors = _read(file)
    try:
        document = json.loads(text)
        version = document["format_version"]
        if version == FORMAT_VERSION:
            bundle = _bundle(document, tensors)
            intact = document.pop("checksum") == _checksum(document, tensors)
    except (
        HardwireError,
        ArithmeticError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
    ) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise HardwireError(f"{path}: the file is damaged: {cause}. Save it again.") from None
    if version != FORMAT_VERSION:
        raise HardwireError(
            f"{path}: the file has format version {version!r}, and this release reads "
            f"{FORMAT_VERSION}. Upgrade hardwire."
        )
    if not intact:
        warnings.warn(
            f"{path}: the file was damaged or edited after it was saved. Verify it against the "
            "machine's own file before you rely on it.",
            HardwireWarning,
            stacklevel=3,
        )
    return bundle


def _read(file: Path) -> tuple[str, dict[str, Array]]:
    file.open("rb").close()  # The operating system words its errors better.
    numpy_type("bfloat16")  # numpy learns of this type on import.
    try:
        with safetensors.safe_open(file, framework="numpy") as opened:
            text = (opened.metadata() or {}).get(_KEY)
            if text is None:
                raise HardwireError(
                    f"{file}: this safetensors file was not saved by hardwire. Load its arrays, "
                    "and pass them to from_weights."
                )
            return text, {name: opened.get_tensor(name) for name in opened.keys()}  # noqa: SIM118
    except (safetensors.SafetensorError, AttributeError, TypeError, ValueError) as error:
        raise HardwireError(
            f"{file}: this is not a saved network, or it is damaged ({error}). "
            "Make one with: hardwire compile SOURCE -o FILE.safetensors"
        ) from None


def _bundle(document: dict[str, Any], tensors: dict[str, Array]) -> Bundle:
    entry = lookup(document["memory"])
    part = entry.net
    if "variant" in document:
        require_choice("variant", document["variant"], tuple(entry.variants))
        part = entry.variants[document["variant"]]
    net = unpack(resolve(part), document["net"], "net", tensors)
    machine, name = None, document["machine_class"]
    if name is not None:
        require_choice("machine_class", name, tuple(_MACHINES))
        kind = resolve_name(f"hardwire.automata.{_MACHINES[name]}:{name}")
        machine = unpack(kind, document["machine"], "machine", tensors)
    if "net_symbols" in document:
        if not looks_up_letters(net):
            raise ValueError(f"the symbols of a {net.memory} network cannot share letters")
        net = _shared(net, "net_symbols", document, tensors)
    if "machine_symbols" in document:
        require_choice("machine_class", name, ("DFA",))
        machine = DFA._of_classes(_shared(machine, "machine_symbols", document, tensors))
    recipe = unpack(Recipe, document["recipe"], "recipe", tensors)
    invariant = unpack(Invariant | None, document.get("invariant"), "invariant", tensors)
    bundle: Bundle = wrap(net, machine, recipe, invariant=invariant)
    return bundle


def _shared(
    narrow: Any, key: str, document: dict[str, Any], tensors: dict[str, Array]
) -> Shared[Any]:
    symbols = unpack(_Symbols, document[key], key, tensors)
    return Shared(narrow, symbols.alphabet, symbols.class_of)


def _checksum(document: dict[str, Any], tensors: dict[str, Array]) -> str:
    digest = hashlib.sha256(json.dumps(document).encode())
    for name in sorted(tensors):
        digest.update(tensors[name].ravel().view(np.uint8).data)
    return digest.hexdigest()
