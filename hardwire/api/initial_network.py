"""The network that training starts from, and the wired one that a tape network imitates."""

from hardwire.api import datasets
from hardwire.api.compile import compile
from hardwire.automata.machine import Machine, kind_of
from hardwire.data.sample import Sample
from hardwire.encodings.request import Built
from hardwire.networks.activations import ACTIVATIONS
from hardwire.networks.base import Net
from hardwire.networks.devices import DeviceNet
from hardwire.results import ACCEPTOR_LABELS
from hardwire.storage.bundle import bare
from hardwire.support.errors import HardwireError, require_absent, require_choice, require_whole
from hardwire.training import lessons, starts
from hardwire.training.designs import WINDOWS, WIRED, Design, usual_settings

_DTYPES = ("float32", "float64")


def tape_teacher(machine: Machine | None, design: Design, start: Built | None) -> DeviceNet | None:
    """The wired network whose commands a tape network learns to give."""
    if design.memory != "ctm":
        return None
    if machine is None:
        raise HardwireError(
            "a ctm learns from a machine's moves, which labelled words do not show. Give a machine."
        )
    teacher = bare(compile(machine, "ctm", certify=False))
    assert isinstance(teacher, DeviceNet)
    if start is not None and isinstance(start.net, DeviceNet):
        ours, theirs = start.net.wiring, teacher.wiring
        if (ours.devices, ours.endings) != (theirs.devices, theirs.endings):
            raise HardwireError(
                "the start has other symbols or halting states than this machine. "
                "Start from a network that was made for it."
            )
    return teacher


def blank(
    design: Design,
    machine: Machine | None,
    words: Sample,
    teacher: DeviceNet | None,
    chance: starts.Chance,
    units: int | None,
    window: int | None,
    activation: str | None,
    dtype: str | None,
) -> Built:
    usual, activation, dtype = usual_settings(design), activation or "sigmoid", dtype or "float32"
    require_choice("dtype", dtype, _DTYPES)
    require_choice(
        f"the activation of a {design.memory}",
        activation,
        ("sigmoid",) if design.memory in WIRED else tuple(ACTIVATIONS),
    )
    if design.memory not in WINDOWS:
        require_absent(f"the memory {design.memory}", window=window)
    elif design.output_layers == 1:
        require_absent("a window with no hidden layer", units=units)
    alphabet = words.alphabet
    if machine is not None and (teacher is not None or kind_of(machine) != "turing"):
        alphabet = machine.alphabet
    if not alphabet:
        raise HardwireError("the words have no symbols, so there is nothing to learn.")
    labels = (*alphabet, None) if design.predicts else datasets.output_labels(words, machine)
    if design.memory in WIRED and labels != ACCEPTOR_LABELS:
        raise HardwireError(f"a {design.memory} only accepts or rejects. Use a finite memory.")
    names = {
        "alphabet": alphabet,
        "output_labels": labels,
        "activation": activation,
        "dtype": dtype,
    }
    if units is None:
        units = max(usual["units"], (len(labels) + 1) * (design.output_layers == 0))
    units = require_whole("units", units, int(not design.is_cascade_correlation))
    if teacher is not None:
        return starts.tape(teacher.wiring, units, chance, **names)
    if design.memory == "cpa":
        return starts.pushdown(units, chance, **names)
    window = require_whole("window", usual["window"] if window is None else window, 1)
    return starts.finite(design, units, window, _opening(words, labels), chance, **names)


def _opening(words: Sample, labels: tuple[str | None, ...]) -> int:
    """The empty word's label if the sample shows it, and else the first."""
    rows = zip(words.words, words.labels, strict=True)
    said = [row[0] for row in words.outputs or ()] + [label for word, label in rows if not word]
    names = [name for name in map(lessons.label_name, said) if name in labels]
    return labels.index(names[0]) if names else 0


def trainable(net: Net, dtype: str | None) -> Net:
    dtype = dtype or (net.dtype if net.dtype in _DTYPES else "float32")
    require_choice("dtype", dtype, _DTYPES)
    return net.astype(dtype)
