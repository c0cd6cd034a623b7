"""Any network as a numpy archive, which loads without pickle."""

import json
import warnings
from dataclasses import fields
from typing import Any

import numpy as np

from hardwire.networks.base import Net
from hardwire.networks.devices import wiring_of
from hardwire.networks.matrix import Matrix
from hardwire.storage.bundle import bare
from hardwire.support import limits
from hardwire.support.arrays import Array, Ints
from hardwire.support.errors import HardwireError, HardwireWarning
from hardwire.support.files import PathLike, replacing


def write(network: object, path: PathLike, sparse: bool) -> None:
    net = bare(network)
    if not sparse:
        _require_dense(net)
    arrays: dict[str, Any] = {"info": json.dumps(_info(net))}
    kind = {"bfloat16": "float32", "exact": "float64"}.get(net.dtype, net.dtype)
    for name, value in net.weights(sparse).items():
        if isinstance(value, list) and not value:  # A matrix for each symbol, and no symbols.
            arrays[name] = np.zeros((net.units, net.units, 0), kind)
        elif isinstance(value, np.ndarray):
            arrays[name] = value.astype(kind, copy=False)
        else:
            shape, indices, values = _coordinates(value)
            parts = {"shape": shape, "indices": indices, "values": values.astype(kind)}
            arrays |= {f"{name}.{part}": array for part, array in parts.items()}
    with replacing(path) as scratch, scratch.open("wb") as stream:
        np.savez_compressed(stream, **arrays)
    if change := _change(net):
        warnings.warn(change, HardwireWarning, stacklevel=3)


def _require_dense(net: Net) -> None:
    sizes = (
        m.shape[0] * m.width if isinstance(m, Matrix) else m.size for m in net.arrays().values()
    )
    try:
        limits.DENSE.check(sum(sizes), "this network")
    except HardwireError as error:
        raise HardwireError(f"{error} Or write it with sparse=True (--sparse).") from None


def _change(net: Net) -> str | None:
    if net.folded() is not net:
        return (
            "these arrays fold the model's embedding and two biases together, so they round "
            "differently. A certificate for this network is about the model: verify the arrays "
            "through from_weights."
        )
    if net.dtype == "bfloat16":
        return (
            "an .npz file has no bfloat16, so the same numbers were written as float32. "
            "A certificate for this network is about bfloat16: cast them back to run them."
        )
    # The exact weights of a network with registers are dyadic, and are stored as float64 already.
    if net.dtype == "exact" and wiring_of(net) is None:
        return "an .npz file has no fractions, so the exact weights were rounded to float64."
    return None


def _coordinates(matrix: Any) -> tuple[Ints, Ints, Array]:
    """The shape, an index for each axis, and the values. A list's axis comes after a matrix's."""
    if not isinstance(matrix, list):
        entries = matrix.tocoo()
        return np.array(matrix.shape), np.array(entries.coords, dtype=np.int64), entries.data
    shapes, indices, values = zip(*map(_coordinates, matrix), strict=True)
    placed = [np.insert(part, 2, k, axis=0) for k, part in enumerate(indices)]
    return np.insert(shapes[0], 2, len(matrix)), np.hstack(placed), np.concatenate(values)


def _is_plain(value: object) -> bool:
    if isinstance(value, tuple):
        return all(item is None or _is_plain(item) for item in value)
    return isinstance(value, str | int | float)


def _info(net: Net) -> dict[str, Any]:
    """All that it takes to run the arrays."""
    values = {field.name: getattr(net, field.name) for field in fields(net)}
    plain = {name: value for name, value in values.items() if _is_plain(value)}
    return {"memory": net.memory, **plain, **net.description()}
