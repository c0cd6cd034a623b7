"""The flags that say what a checkpoint does not record."""

from functools import wraps
from typing import Any

import click

from hardwire.api.checkpoints import FLAGS
from hardwire.cli.common import Command, typed_alphabet
from hardwire.support.errors import naming

_HELP = {
    "alphabet": (
        "NAMES",
        "A checkpoint's input rows in order, special tokens too: 01, or '<pad> a b', or a .json "
        "or .txt vocabulary. The default is the machine's alphabet.",
    ),
    "pad": ("NAME", "The row for padding."),
    "bos": ("NAME", "The row that is read before each word."),
    "eos": ("NAME", "The row that is read after each word."),
    "activation": ("NAME", "tanh or relu, for a checkpoint of an nn.RNN."),
    "head_activations": (
        "NAMES",
        "The function after each layer of a checkpoint's head, such as relu,sigmoid.",
    ),
    "output_labels": ("NAMES", "A checkpoint's outputs in order. The default is reject,accept."),
}


def checkpoint_options(command: Command) -> Command:
    """Add the flags. The command gets ``description``, the keywords for ``open_network``."""

    @wraps(command)
    def gathered(**arguments: Any) -> Any:
        typed = {name: arguments.pop(f"checkpoint_{name}") for name in FLAGS}
        description = {name: _value(name, text) for name, text in typed.items() if text is not None}
        return command(description=description, **arguments)

    decorated: Command = gathered
    for name, flag in reversed(FLAGS.items()):
        metavar, text = _HELP[name]
        decorated = click.option(flag, f"checkpoint_{name}", metavar=metavar, help=text)(decorated)
    return decorated


def _value(name: str, text: str) -> str | tuple[str, ...]:
    if _HELP[name][0] == "NAME":
        return text
    if name == "alphabet" and text.lower().endswith((".json", ".txt")):
        from hardwire.formats.vocabulary import read_vocabulary

        return read_vocabulary(text, as_rows=True)
    with naming(FLAGS[name]):
        names = typed_alphabet(text, tokens=name == "head_activations")
    # One function stands for every gap of the head, as it does in from_torch.
    return names[0] if name == "head_activations" and len(names) == 1 else names
