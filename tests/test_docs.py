"""Every example in the README, the docs, the docstrings and ``--help`` runs."""

import doctest
import importlib
import re
from pathlib import Path

import pytest

from hardwire.cli import COMMANDS
from tests.pages import FENCE, run_line, run_page

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
WITH_DOCTESTS = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted((ROOT / "hardwire").rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text(encoding="utf-8")), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_runs_from_top_to_bottom(page, hardwire_cli):
    run_page(hardwire_cli, page)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_links_only_to_what_exists(page):
    prose = FENCE.sub("", page.read_text(encoding="utf-8"))
    links = re.findall(r"\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)", re.sub("`.*?`", "", prose))
    for name, anchor in links:
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{name}#{anchor}"


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)], ids=str)
def test_help_ends_in_an_example_that_runs(command, hardwire_cli):
    example = hardwire_cli(*command, "--help").stdout.partition("Example:")[2]
    lines = re.findall(r"^ +(hardwire .*)", example, re.MULTILINE)
    assert any(" ".join(["hardwire", *command]) in line for line in lines)
    for line in lines:
        run_line(hardwire_cli, line)


@pytest.mark.parametrize("name", WITH_DOCTESTS)
def test_docstring_examples_hold(name):
    assert doctest.testmod(importlib.import_module(name)).failed == 0
