"""The sample: words with their labels."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import chain
from typing import Any

import numpy as np

from hardwire.automata.names import choose_alphabet, require_strings
from hardwire.data.columns import ACTIONS, Columns
from hardwire.data.columns import Label as Label
from hardwire.data.files import read_columns, write_columns
from hardwire.support.errors import HardwireError, HardwireWarning, listing, naming
from hardwire.support.files import PathLike
from hardwire.words import Word


@dataclass(frozen=True, init=False, repr=False)
class Sample:
    """Words in the order of their presentation, with what is known about each.

    Attributes:
        words: Tuples of symbols. They may repeat.
        labels: For each word, whether it is accepted, or a transducer's last output. None is
            unknown, or no output.
        alphabet: The symbols, sorted unless an order was given.
        outputs: For each word, the label of each prefix, the empty one first.
        dead: For each word and prefix, whether no continuation can be accepted.
        actions: For each word and symbol, ``push``, ``pop`` or ``keep``.
        phases: For each word, its phase of training, counted from 1.

    The last four are None where they were not asked for.
    """

    words: tuple[tuple[str, ...], ...]
    labels: tuple[Label, ...]
    alphabet: tuple[str, ...]
    outputs: tuple[tuple[Label, ...], ...] | None
    dead: tuple[tuple[bool, ...], ...] | None
    actions: tuple[tuple[str, ...], ...] | None
    phases: tuple[int, ...] | None

    def __init__(
        self,
        words: Iterable[Word],
        labels: Iterable[Label | int] | None = None,
        *,
        alphabet: Iterable[str] | None = None,
        outputs: Iterable[Iterable[Label | int]] | None = None,
        dead: Iterable[Iterable[bool | int]] | None = None,
        actions: Iterable[Iterable[str]] | None = None,
        phases: Iterable[int] | None = None,
    ) -> None:
        rows = tuple(
            tuple(word) if isinstance(word, str) else _items("each word", word)
            for word in _items("words", words)
        )
        require_strings(chain.from_iterable(rows), "symbol")
        used = set(chain.from_iterable(rows))
        symbols = choose_alphabet(used if alphabet is None else (), alphabet)
        if missing := sorted(used - set(symbols)):
            raise HardwireError(
                f"the words use {listing(missing)}, which the alphabet {listing(symbols)} lacks."
            )
        if labels is None:
            labels = [None] * len(rows)
        if phases is not None:
            phases = tuple(map(_phase, _items("phases", phases, len(rows))))
        vars(self).update(
            words=rows,
            alphabet=symbols,
            labels=tuple(map(_label, _items("labels", labels, len(rows)))),
            outputs=_along("outputs", outputs, rows, 1, _label),
            dead=_along("dead", dead, rows, 1, _flag),
            actions=_along("actions", actions, rows, 0, _action),
            phases=phases,
        )
        if {bool, str} <= set(map(type, chain(self.labels, *(self.outputs or ())))):
            raise HardwireError("the labels mix booleans and strings. Use one kind.")

    @classmethod
    def read(
        cls, path: PathLike, *, format: str | None = None, alphabet: Iterable[str] | None = None
    ) -> "Sample":
        """Read an ``abbadingo``, ``csv`` or ``jsonl`` file, or a ``flare`` folder.

        The content tells the format. ``alphabet`` widens or orders the symbols, and settles how
        a typed word is cut into them.
        """
        doubts: list[str] = []
        columns = read_columns(path, format, alphabet, doubts.append)
        with naming(path):
            sample = cls(**vars(columns))
        for doubt in doubts:
            warnings.warn(f"{path}: {doubt}", HardwireWarning, stacklevel=2)
        return sample

    def save(self, path: PathLike, *, format: str | None = None) -> None:
        """Write the sample, whole or not at all. The suffix tells the format."""
        write_columns(columns_of(self), path, format)

    def __len__(self) -> int:
        return len(self.words)

    def __repr__(self) -> str:
        accepted = f", {self.labels.count(True):,} accepted," if True in self.labels else ""
        return f"<Sample of {len(self):,} words{accepted} over {listing(self.alphabet)}>"


def columns_of(sample: Sample) -> Columns:
    return Columns(**{field.name: getattr(sample, field.name) for field in fields(Columns)})


def _items(name: str, given: Any, count: int | None = None) -> tuple[Any, ...]:
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise HardwireError(f"{name} must be a list, not {given!r:.60}.")
    items = tuple(given)
    if count is not None and len(items) != count:
        raise HardwireError(f"{name} has {len(items):,} items, but must have {count:,}.")
    return items


def _along(
    name: str, given: Any, words: Sequence[Word], extra: int, convert: Any
) -> tuple[tuple[Any, ...], ...] | None:
    """A row for each word, with an item for each symbol and ``extra`` more."""
    if given is None:
        return None
    rows = enumerate(zip(_items(name, given, len(words)), words, strict=True))
    return tuple(
        tuple(map(convert, _items(f"{name}[{i}]", row, len(word) + extra)))
        for i, (row, word) in rows
    )


def _flag(value: object) -> bool:
    if not isinstance(value, int | np.integer | np.bool_) or value not in (0, 1):
        raise HardwireError(f"{value!r} is not a label. Give True or False.")
    return bool(value)


def _label(value: object) -> Label:
    return value if value is None or isinstance(value, str) else _flag(value)


def _action(value: object) -> str:
    if not isinstance(value, str) or value not in ACTIONS:
        raise HardwireError(f"{value!r} is not an action. Choose from {listing(ACTIONS)}.")
    return value


def _phase(value: object) -> int:
    if not isinstance(value, int | np.integer) or value < 1:
        raise HardwireError(f"{value!r} is not a phase. Number the phases from 1.")
    return int(value)
