"""Running the examples on a page of the manual."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from hardwire import HardwireError

FENCE = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def skip_if_it_needs_graphviz(complaint):
    if "Graphviz" in complaint and not shutil.which("dot"):
        pytest.skip("the rest needs Graphviz")


def run_line(hardwire_cli, line):
    """A line may end in ``# exit N``, and otherwise must succeed."""
    status = re.search(r"# exit (\d)$", line)
    result = hardwire_cli(*shlex.split(line, comments=True)[1:])
    skip_if_it_needs_graphviz(result.stderr)
    assert result.exit_code == int(status[1] if status else 0), f"{line}\n{result.output}"


def run_page(hardwire_cli, page):
    namespace = {"__name__": "__main__"}
    for language, title, body in FENCE.findall(page.read_text(encoding="utf-8")):
        if title:
            Path(title).write_text(body, encoding="utf-8")
        elif language == "python":
            try:
                exec(compile(body, page.name, "exec"), namespace)
            except ModuleNotFoundError as error:
                if error.name == "transformers":
                    pytest.skip("the rest needs transformers")
                raise
            except HardwireError as error:
                skip_if_it_needs_graphviz(str(error))
                raise
        elif language == "console":
            for line in re.findall(r"^\$ (hardwire .*)", body, re.MULTILINE):
                run_line(hardwire_cli, line)
