"""From a ``Model`` to a network. Whatever does not fit is refused by the model's own keys."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hardwire.automata.names import choose_alphabet
from hardwire.export.importing.model import (
    CELL_ARRAYS,
    GATES,
    OTHER_MODELS,
    Linear,
    Model,
    Recurrent,
)
from hardwire.networks.base import FiniteNet, Given, Layer
from hardwire.networks.floats import DTYPES, rounded
from hardwire.networks.gru import GRUNet
from hardwire.networks.head import LINEAR, SOFTMAXES, Head
from hardwire.networks.imported_rnn import ImportedRNN
from hardwire.networks.lstm import LSTMNet
from hardwire.networks.mixed import MixedGRUNet, MixedLSTMNet
from hardwire.networks.rnn import RNNNet
from hardwire.networks.stock import Cell, Origin, StockNet, Token
from hardwire.results import ACCEPTOR_LABELS
from hardwire.support.arrays import Array
from hardwire.support.errors import HardwireError, listing

_CLASSES: tuple[type[StockNet], ...] = (RNNNet, GRUNet, LSTMNet, MixedGRUNet, MixedLSTMNet)


@dataclass(frozen=True, slots=True)
class Inputs:
    """The names of a model's input rows, and the row that has each role, such as ``bos``."""

    rows: tuple[str, ...]
    special: Mapping[str, str]

    @classmethod
    def of(cls, alphabet: Any, **special: Any) -> "Inputs":
        if isinstance(alphabet, Mapping):
            alphabet = _by_index(alphabet)
        if isinstance(alphabet, set | frozenset):
            raise HardwireError("a set has no order. List the symbols as the input rows have them.")
        rows = choose_alphabet((), alphabet)
        special = {role: name for role, name in special.items() if name is not None}
        for role, name in special.items():
            if not isinstance(name, str) or name not in rows:
                raise HardwireError(
                    f"{role}={name!r} is not among the input rows {listing(rows)}. Give the "
                    "token's name, and list it at its row in alphabet= (--symbols)."
                )
        return cls(rows, special)

    @property
    def symbols(self) -> tuple[str, ...]:
        return tuple(name for name in self.rows if name not in self.special.values())


def _by_index(vocabulary: Mapping[Any, Any]) -> list[Any]:
    """A vocabulary maps its symbols to their rows, or its rows to their symbols."""
    for by_row in (vocabulary, {row: name for name, row in vocabulary.items()}):
        if set(by_row) == set(range(len(vocabulary))):
            return [by_row[row] for row in range(len(vocabulary))]
    raise HardwireError(f"the vocabulary must number its rows from 0 to {len(vocabulary) - 1}.")


def assemble(
    model: Model, inputs: Inputs, output_labels: Iterable[str | None] | None, h0: Any
) -> FiniteNet:
    reader = _Reader(model)
    reader.read_cells()
    embedding, tokens = reader.read_inputs(inputs)
    head, out = reader.read_head()
    given = Given(reader.arrays, reader.dtype)
    cells = tuple(Cell.of(kind, given, layer) for layer, kind in enumerate(reader.kinds))
    kind = next(kind for kind in _CLASSES if set(reader.kinds) <= set(kind.cell_types))
    labels = _labels(output_labels, reader.keys["W_out"], len(out.bias))
    start, assumed = _start(model, h0, reader.dtype), model.assumed
    if start.any():
        assumed += ("it starts from the h0 that was given",)
    if len(out.bias) == 1:
        assumed += (f"its one logit means {labels[1]!r} above 0, and {labels[0]!r} otherwise",)
    net = kind(
        alphabet=inputs.symbols,
        output_labels=labels,
        unit_names=_unit_names(kind, cells),
        activation="relu" if set(reader.kinds) == {"relu"} else "tanh",
        dtype=reader.dtype,
        h0=start,
        embedding=embedding,
        tokens=tokens,
        cells=cells,
        head=head,
        out=out,
        assumed=assumed,
        origin=Origin(
            rows=inputs.rows,
            keys=tuple(reader.keys.items()),
            tied=model.tied,
            others=tuple(model.others.items()),
        ),
    )
    is_plain = len(cells) == 1 and head is None and set(inputs.special) <= {"pad"}
    return ImportedRNN.of(net) if isinstance(net, RNNNet) and is_plain else net


class _Reader:
    """Collects the ``arrays`` under our names, and the model's ``keys`` for them."""

    def __init__(self, model: Model) -> None:
        self.model, self.dtype = model, _one_format(model.tensors)
        self.arrays: dict[str, Array] = {}
        self.keys: dict[str, str] = {}
        self.kinds: list[str] = []
        self.giver = model.embedding  # The key of the part whose output the next part reads.

    def _take(self, name: str, key: str, shape: tuple[int, ...]) -> None:
        tensor = self.model.tensors[key]
        if tensor.shape != shape:
            raise HardwireError(f"{key} has shape {tensor.shape}, but its layer needs {shape}.")
        self.arrays[name], self.keys[name] = tensor, key

    def _take_bias(self, name: str, key: str, rows: int) -> None:
        if key in self.model.tensors:
            self._take(name, key, (rows,))
        else:
            self.arrays[name] = rounded(np.zeros(rows), self.dtype)

    def _follow(self, key: str) -> int:
        """The width that ``key`` reads, which must be what the part before it gives."""
        width = int(self.model.tensors[key].shape[1])
        if self.giver is not None:
            rows, columns = self.model.tensors[self.giver].shape
            given = rows if self.giver in self._linear_keys() else columns
            if width != given:
                raise HardwireError(
                    f"{key} reads a vector of width {width:,}, but {self.giver} comes before it "
                    f"and gives one of width {given:,}. If the model does more than feed each "
                    f"part to the next, {OTHER_MODELS}"
                )
        return width

    def _linear_keys(self) -> list[str]:
        return [f"{step.prefix}weight" for step in self.model.head if isinstance(step, Linear)]

    def read_cells(self) -> None:
        for part in self.model.recurrent:
            for ending in part.endings:
                key = {array: f"{part.prefix}{array}{ending}" for array in CELL_ARRAYS}
                name = {array: f"{array}_l{len(self.kinds)}" for array in CELL_ARRAYS}
                size = self.model.tensors[key["weight_hh"]].shape[1]
                rows, width = GATES[part.kind] * size, self._follow(key["weight_ih"])
                self._take(name["weight_ih"], key["weight_ih"], (rows, width))
                self._take(name["weight_hh"], key["weight_hh"], (rows, size))
                self._take_bias(name["bias_ih"], key["bias_ih"], rows)
                self._take_bias(name["bias_hh"], key["bias_hh"], rows)
                self.kinds.append(part.kind)
                self.giver = key["weight_hh"]

    def read_inputs(self, inputs: Inputs) -> tuple[Array | None, tuple[Token, ...]]:
        """The embedding, if any, and the tokens. Only the symbols' columns stay in the table."""
        if self.model.embedding is None:
            name, table = "weight_ih_l0", self.arrays["weight_ih_l0"]
        else:
            name, table = "embedding", self.model.tensors[self.model.embedding].T
            self.keys[name] = self.model.embedding
        if table.shape[1] != len(inputs.rows):
            unit = "one-hot inputs" if self.model.embedding is None else "rows"
            raise HardwireError(
                f"{self.keys[name]} has {table.shape[1]:,} {unit}, but {len(inputs.rows):,} are "
                f"named: {listing(inputs.rows)}. Name each in order with alphabet= (--symbols), "
                "and say which are special with pad=, bos= and eos=."
            )
        tokens = []
        for token in dict.fromkeys(inputs.special.values()):
            roles = tuple(role for role, other in inputs.special.items() if other == token)
            vector = table[:, inputs.rows.index(token)].copy()
            tokens.append(Token(name=token, roles=roles, vector=vector))
        is_symbol = [row not in inputs.special.values() for row in inputs.rows]
        self.arrays[name] = np.ascontiguousarray(table[:, is_symbol])
        return self.arrays.get("embedding"), tuple(tokens)

    def read_head(self) -> tuple[Head | None, Layer]:
        steps = self.model.head
        linears = [step for step in steps if isinstance(step, Linear)]
        names = [*(f"head{number}" for number in range(len(linears) - 1)), "out"]
        for name, linear in zip(names, linears, strict=True):
            key = f"{linear.prefix}weight"
            rows = len(self.model.tensors[key])
            self._take(f"W_{name}", key, (rows, self._follow(key)))
            self._take_bias(f"b_{name}", f"{linear.prefix}bias", rows)
            self.giver = key
        *layers, out = map(Given(self.arrays, self.dtype).layer, names)
        words = tuple(LINEAR if isinstance(step, Linear) else step for step in steps)
        if set(words[:-1]) & set(SOFTMAXES):
            raise HardwireError(f"a softmax can only be the head's last step. {OTHER_MODELS}")
        if words[-1] in SOFTMAXES and len(out.bias) == 1:
            raise HardwireError(
                f"{self.giver} gives one logit, whose softmax is the same for every word. "
                "A sigmoid was probably meant."
            )
        if len(steps) == 1:
            return None, out
        last = steps.index(linears[-1])
        return Head(before=words[:last], layers=tuple(layers), after=words[last + 1 :]), out


def _one_format(tensors: Mapping[str, Array]) -> str:
    first: dict[str, str] = {}
    for key, tensor in tensors.items():
        if tensor.dtype.name not in DTYPES:
            raise HardwireError(f"{key} is {tensor.dtype.name}. Use one of {listing(DTYPES)}.")
        if not tensor.size:
            raise HardwireError(f"{key} is empty: its shape is {tensor.shape}.")
        if not np.isfinite(tensor).all():
            raise HardwireError(
                f"{key} holds a NaN or an infinity. Its training has probably diverged."
            )
        first.setdefault(tensor.dtype.name, key)
    if len(first) > 1:
        examples = " and ".join(f"{first[name]} is {name}" for name in sorted(first))
        raise HardwireError(
            f"the weights mix {' and '.join(sorted(first))}: {examples}. Call .to(dtype) on the "
            "whole model."
        )
    return next(iter(first))


def _labels(given: Iterable[str | None] | None, key: str, outputs: int) -> tuple[str | None, ...]:
    if given is not None and (not isinstance(given, Iterable) or isinstance(given, set)):
        raise HardwireError(f"output_labels is {given!r:.60}. List them in the order of {key}.")
    labels = ACCEPTOR_LABELS if given is None else tuple(given)
    if len(labels) != max(outputs, 2):
        raise HardwireError(
            f"{key} scores {max(outputs, 2):,} outputs, but the labels are {listing(labels)}. "
            "Name each in order with output_labels= (--outputs)."
        )
    return labels


def _unit_names(kind: type[StockNet], cells: Sequence[Cell]) -> tuple[str, ...]:
    """Such as ``h0`` and ``c0``, or ``1.h0`` for the second of several layers."""
    names = []
    for layer, cell in enumerate(cells):
        prefix = f"{layer}." if len(cells) > 1 else ""
        for state in kind.cell_types[cell.kind].states:
            names += [f"{prefix}{state}{unit}" for unit in range(cell.size)]
    return tuple(names)


def starts_of(parts: int, h0: Any) -> Sequence[Any]:
    """``h0`` for each of the recurrent parts."""
    if h0 is None or parts == 1:
        return [h0] * parts
    if not isinstance(h0, list | tuple) or len(h0) != parts:
        raise HardwireError(f"h0 must be a list with an entry for each of the {parts} modules.")
    return h0


def _start(model: Model, h0: Any, dtype: str) -> Array:
    starts = starts_of(len(model.recurrent), h0)
    pairs = zip(model.recurrent, starts, strict=True)
    return np.concatenate([start_of(model, part, own, dtype).ravel() for part, own in pairs])


def start_of(model: Model, part: Recurrent, h0: Any, dtype: str) -> Array:
    """What the part starts from, (layers, vectors, size). An LSTM has two vectors."""
    layers = len(part.endings)
    size = model.tensors[f"{part.prefix}weight_hh{part.endings[0]}"].shape[1]
    vectors = 2 if part.kind == "lstm" else 1
    if h0 is None:
        return rounded(np.zeros((layers, vectors, size)), dtype)
    try:
        given = h0 if vectors == 2 else [h0]
        flat = [v.reshape(-1) if hasattr(v, "reshape") else np.ravel(v) for v in given]
        arrays = [Given({"h0": v}, dtype).array("h0", 1).reshape(layers, size) for v in flat]
    except (HardwireError, TypeError, ValueError):
        arrays = []
    if len(arrays) != vectors or not np.isfinite(arrays).all():
        form = "a pair (h, c), each of " if vectors == 2 else ""
        raise HardwireError(f"h0 must be {form}{layers * size:,} numbers, one for each unit.")
    return np.stack(arrays, axis=1)
