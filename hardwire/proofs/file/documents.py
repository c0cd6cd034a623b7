"""The contents of a proof file."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from hardwire.automata.finite import FiniteMachine, lower
from hardwire.automata.table import Table
from hardwire.automata.witnesses import Cycle, Lookalikes
from hardwire.memories import MEMORIES
from hardwire.networks.base import FiniteNet
from hardwire.proofs.checker.arithmetic import Rejected
from hardwire.proofs.checker.invariant import Invariant
from hardwire.proofs.checker.proof import NO_CLAIM
from hardwire.proofs.file.recorder import programs
from hardwire.support.errors import HardwireError
from hardwire.support.files import PathLike, write_bytes

Document = dict[str, Any]

LARGEST = 64 << 20  # Bytes. It is part of the format, so no setting raises it.
_HEADER = {"format": "hardwire-proof", "version": 1}


def of_invariant(
    net: FiniteNet, machine: FiniteMachine, arithmetic: str, boxes: Invariant, empty_word: bool
) -> Document:
    network = {
        "arithmetic": arithmetic,
        "labels": net.output_labels,
        "softmax": net.ends_in_softmax,
        "assumes": net.caveats,
    }
    ends = zip(boxes.low.tolist(), boxes.high.tolist(), strict=True)
    invariant = {
        "empty_word": empty_word,
        "next": [
            [None if to == NO_CLAIM else to for to in row] for row in boxes.successor.tolist()
        ],
        "boxes": [{"low": low, "high": high} for low, high in ends],
    }
    return _HEADER | {
        "machine": _machine(lower(machine).in_order(net.alphabet)),
        "network": network | programs(net),
        "invariant": invariant,
    }


def of_witness(machine: FiniteMachine, witnesses: Iterable[Cycle | Lookalikes]) -> Document:
    """Of several, it takes the one that rules out most."""
    table = lower(machine)
    witness = max(witnesses, key=lambda witness: len(_ruled_out(table, witness)))
    kind = "cycle" if isinstance(witness, Cycle) else "lookalikes"
    claim = {"kind": kind, **asdict(witness), "rules_out": _ruled_out(table, witness)}
    return _HEADER | {"machine": _machine(table), "witness": claim}


def _ruled_out(table: Table, witness: Cycle | Lookalikes) -> list[str]:
    names = []
    for name, entry in MEMORIES.items():
        if entry.limitation is None:
            continue
        try:
            entry.part("limitation").check(table, witness)
        except Rejected:
            continue
        names.append(name)
    return names


def _machine(table: Table) -> Document:
    return {
        "alphabet": table.alphabet,
        "start": int(table.start),
        "next": table.delta.tolist(),
        "output": [table.labels[output] for output in table.output.tolist()],
    }


def write(document: Document, path: PathLike) -> None:
    """A key on each line, so that the machine can be read at the top."""
    lines = (
        f"{json.dumps(key)}: {json.dumps(value, separators=(',', ':'), allow_nan=False)}"
        for key, value in document.items()
    )
    content = ("{\n" + ",\n".join(lines) + "\n}\n").encode()
    if len(content) > LARGEST:
        raise HardwireError(
            f"{path}: the proof would take {len(content) >> 20:,} MiB, and a proof file may have "
            f"{LARGEST >> 20}. Compile the minimal machine, or to a memory with fewer units."
        )
    write_bytes(path, content)
