"""A program written against a released main keeps working.

Each folder here is named for a release's commit. It holds that release's public names, parameters
and flags, and the examples of its manual.
"""

import inspect
import json
from functools import reduce
from pathlib import Path

import click
import pytest

import hardwire as hw
from hardwire.cli import main
from tests.pages import run_page

HERE = Path(__file__).parent
SURFACES = sorted(HERE.glob("*/surface.json"))
EXAMPLES = sorted(HERE.glob("*/examples/*.txt"))


def exists(owner, name):
    """A dataclass field with no default is only an annotation of its class."""
    classes = getattr(owner, "__mro__", ())
    return hasattr(owner, name) or any(name in inspect.get_annotations(cls) for cls in classes)


def broken_calls(old, value):
    """The ways in which a call that fitted the ``old`` parameters may not fit ``value``."""
    signature = inspect.signature(value)
    named = [p for p in old if not p["kind"].startswith("VAR")]
    by_keyword = {p["name"]: None for p in named}
    only_required = {p["name"]: None for p in named if p["required"]}
    faults = []
    for keywords in (by_keyword, only_required):
        try:
            signature.bind(**keywords)
        except TypeError as error:
            faults.append(str(error))
    order = [p["name"] for p in named if p["kind"] != "KEYWORD_ONLY"]
    positional = [p.name for p in signature.parameters.values() if p.kind != p.KEYWORD_ONLY]
    if positional[: len(order)] != order:
        faults.append(f"its arguments no longer begin with {order}")
    return faults


def python_faults(path, old):
    *owners, name = path.split(".")[1:]
    owner = reduce(getattr, owners, hw)
    if not exists(owner, name):
        return ["it is gone"]
    return broken_calls(old, getattr(owner, name)) if old else []


def command_faults(line):
    _, name, *flags = line.split()
    command = main.get_command(click.Context(main), name)
    if command is None:
        return ["it is gone"]
    known = {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}
    return [f"{flag} is gone" for flag in flags if flag not in known]


def losses(surface):
    faults = {
        name: python_faults(name, old) if name.startswith("hw.") else command_faults(name)
        for name, old in surface.items()
    }
    return {name: found for name, found in faults.items() if found}


@pytest.mark.parametrize("path", SURFACES, ids=lambda path: path.parent.name)
def test_no_released_name_parameter_or_flag_is_lost(path):
    assert losses(json.loads(path.read_text(encoding="utf-8"))) == {}


def test_each_kind_of_loss_is_noticed():
    def taking(*names):
        return [{"name": n, "kind": "POSITIONAL_OR_KEYWORD", "required": True} for n in names]

    lost = {
        "hw.vanished": [],
        "hw.Run.vanished": [],
        "hw.load": taking("path", "vanished"),
        "hw.compile": taking("memory", "machine"),
        "hw.write": taking("machine"),
        "hardwire vanished": [],
        "hardwire compile --vanished": [],
    }
    assert losses(lost).keys() == lost.keys()


@pytest.mark.sweep
@pytest.mark.parametrize("page", EXAMPLES, ids=lambda page: f"{page.parts[-3]}-{page.stem}")
def test_a_released_manuals_examples_run(page, hardwire_cli):
    run_page(hardwire_cli, page)
