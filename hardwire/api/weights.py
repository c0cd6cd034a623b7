"""A network from anyone's arrays."""

from collections.abc import Iterable, Mapping
from typing import Any

from hardwire.api.network import Network
from hardwire.automata.names import choose_alphabet
from hardwire.memories import lookup
from hardwire.networks.base import Given
from hardwire.networks.floats import DTYPES, dtype_name
from hardwire.results import ACCEPTOR_LABELS
from hardwire.storage.bundle import wrap
from hardwire.support.errors import HardwireError


def from_weights(
    weights: Mapping[str, Any],
    memory: str = "slfocc",
    *,
    activation: str = "sigmoid",
    alphabet: Iterable[str],
    output_labels: Iterable[str | None] = ACCEPTOR_LABELS,
    unit_names: Iterable[str] | None = None,
    dtype: str | None = None,
) -> Network:
    """A network of a finite-state memory from arrays named as :meth:`Network.weights` names them.

    The arrays are copied, and may be dense, scipy matrices or torch tensors. Nothing is certified
    until ``verify``. ``dtype`` defaults to the widest float format among the dense arrays.
    """
    entry = lookup(memory)
    entry.require("from_weights")
    kind = entry.part("net")
    if not isinstance(weights, Mapping):
        raise HardwireError(f"weights must map names to arrays, not be a {type(weights).__name__}.")
    dtype = _widest(weights) if dtype is None else dtype_name(dtype)
    units = len(Given(weights, dtype).array("h0" if entry.is_discrete else "history", 1))
    net = kind.from_arrays(
        weights,
        alphabet=choose_alphabet((), alphabet),
        output_labels=_in_order("output_labels", output_labels),
        unit_names=_in_order(
            "unit_names", map("h{}".format, range(units)) if unit_names is None else unit_names
        ),
        activation=activation,
        dtype=dtype,
    )
    network: Network = wrap(net)
    return network


def _in_order(role: str, names: Iterable[Any]) -> tuple[Any, ...]:
    if not isinstance(names, Iterable) or isinstance(names, set | frozenset):
        raise HardwireError(f"{role} is {names!r:.60}. Give a list, in the order of the rows.")
    return tuple(names)


def _widest(weights: Mapping[str, Any]) -> str:
    """The narrowest format that loses nothing. scipy has no 16-bit types, so it does not count."""
    dense = (value for value in weights.values() if not hasattr(value, "tocoo"))
    found = {dtype_name(getattr(value, "dtype", "")) for value in dense} & {*DTYPES}
    if len(found) == 1:
        return found.pop()
    return "float32" if found and "float64" not in found else "float64"
