"""Every example in the README, the docs, the docstrings and ``--help`` runs."""

import doctest
import importlib
import re
import shlex
import shutil
from pathlib import Path

import pytest

from hardwire import HardwireError
from hardwire.cli import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
WITH_DOCTESTS = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted((ROOT / "hardwire").rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


def skip_if_it_needs_graphviz(complaint):
    if "Graphviz" in complaint and not shutil.which("dot"):
        pytest.skip("the rest needs Graphviz")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text(encoding="utf-8")), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def run_line(hardwire_cli, line):
    """A line may end in ``# exit N``, and otherwise must succeed."""
    status = re.search(r"# exit (\d)$", line)
    result = hardwire_cli(*shlex.split(line, comments=True)[1:])
    skip_if_it_needs_graphviz(result.stderr)
    assert result.exit_code == int(status[1] if status else 0), f"{line}\n{result.output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_runs_from_top_to_bottom(page, hardwire_cli):
    namespace = {"__name__": "__main__"}
    for language, title, body in FENCE.findall(page.read_text(encoding="utf-8")):
        if title:
            Path(title).write_text(body, encoding="utf-8")
        elif language == "python":
            try:
                exec(compile(body, page.name, "exec"), namespace)
            except HardwireError as error:
                skip_if_it_needs_graphviz(str(error))
                raise
        elif language == "console":
            for line in re.findall(r"^\$ (hardwire .*)", body, re.MULTILINE):
                run_line(hardwire_cli, line)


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
