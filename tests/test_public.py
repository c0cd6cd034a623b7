"""The package's front door."""

import inspect
import re
import subprocess
import sys
from functools import cached_property
from pathlib import Path

import pytest

import hardwire as hw

HEAVY = {"torch", "numba", "onnx", "sympy", "scipy", "networkx", "matplotlib", "joblib"}


def public_members(value):
    if inspect.ismodule(value):
        return {name: getattr(value, name) for name in value.__all__}
    ours = [cls for cls in getattr(value, "__mro__", ()) if cls.__module__.startswith("hardwire")]
    return {
        name: getattr(value, name)
        for cls in ours
        for name, member in vars(cls).items()
        if name[0] != "_"
        and (
            inspect.isfunction(member)
            or isinstance(member, property | cached_property | classmethod)
        )
    }


@pytest.mark.parametrize("name", dir(hw))
def test_every_public_name_has_a_docstring(name):
    value = getattr(hw, name)
    members = {name: value, **public_members(value)}
    assert [name for name, member in members.items() if not inspect.getdoc(member)] == []


def test_type_checkers_and_the_manual_know_every_public_name():
    declared = re.findall(r"import (\w+) as \1\b", Path(hw.__file__).read_text(encoding="utf-8"))
    assert sorted(declared) == dir(hw)
    manual = (Path(__file__).parents[1] / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in dir(hw) if not re.search(rf"`hw\.{name}\b", manual)] == []


def test_compiling_and_running_a_small_machine_loads_no_heavy_library():
    script = (
        "import sys, hardwire as hw, hardwire.cli.compile; "
        "hw.compile(hw.catalog.get('tomita4')).accepts('0110'); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "hardwire.simulation.finite" in loaded.split()
    assert not HEAVY & set(loaded.split())
