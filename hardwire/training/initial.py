"""The network that training starts from: a blank one, or one that the user gave."""

from dataclasses import replace

from hardwire.data.sample import Sample
from hardwire.encodings.request import Built
from hardwire.support.errors import HardwireError, require_absent, require_choice, require_whole
from hardwire.training import starts
from hardwire.training.choosing import usual_settings
from hardwire.training.designs import Design
from hardwire.training.lessons import label_name
from hardwire.training.memories import trained_by
from hardwire.training.tasks import Labels, Task

_DTYPES = ("float32", "float64")


def blank(
    design: Design,
    task: Task,
    words: Sample,
    chance: starts.Chance,
    *,
    units: int | None,
    window: int | None,
    activation: str | None,
    dtype: str | None,
) -> Built:
    """A network with random weights. A keyword that is None gets its usual value."""
    memory, usual = trained_by(design), usual_settings(design)
    activation, dtype = activation or memory.activations[0], dtype or _DTYPES[0]
    require_choice("dtype", dtype, _DTYPES)
    require_choice(f"the activation of a {design.memory}", activation, memory.activations)
    if not memory.has_window:
        require_absent(f"the memory {design.memory}", window=window)
    elif design.output_layers == 1:
        require_absent("a window with no hidden layer", units=units)
    alphabet = task.alphabet(words)
    if not alphabet:
        raise HardwireError("the words have no symbols, so there is nothing to learn.")
    labels = task.output_labels(words)
    if units is None:
        units = usual["units"]
        if design.output_layers == 0:  # Each label takes a unit, and the memory needs one more.
            units = max(units, len(labels) + 1)
    return memory.blank(
        starts.Blank(
            alphabet=alphabet,
            output_labels=labels,
            activation=activation,
            dtype=dtype,
            units=require_whole("units", units, 0 if design.is_cascade_correlation else 1),
            window=require_whole("window", usual["window"] if window is None else window, 1),
            output_layers=design.output_layers,
            opening=_opening(words, labels),
            wiring=task.wiring,
            chance=chance,
        )
    )


def _opening(words: Sample, labels: Labels) -> int:
    """The empty word's label if the sample shows it, and else the first."""
    rows = zip(words.words, words.labels, strict=True)
    said = [row[0] for row in words.outputs or ()] + [label for word, label in rows if not word]
    names = [name for name in map(label_name, said) if name in labels]
    return labels.index(names[0]) if names else 0


def resumed(start: Built, design: Design, task: Task, dtype: str | None) -> Built:
    """A given network, in a format that trains and with the output function of ``design``."""
    net = start.net
    if design.network != net.memory:
        raise HardwireError(
            f"the design has the memory {design.network}, but the start has {net.memory}. "
            "Leave out the design and the memory, or start from another network."
        )
    task.require_start(net)
    if dtype is None:
        dtype = net.dtype if net.dtype in _DTYPES else _DTYPES[0]
    require_choice("dtype", dtype, _DTYPES)
    return starts.with_output_layers(replace(start, net=net.astype(dtype)), design.output_layers)
