import json

import pytest
from click.testing import CliRunner

import hardwire as hw
from hardwire.cli import main


def run(*arguments):
    return CliRunner().invoke(main, ["sample", *map(str, arguments)])


def test_the_command_writes_what_the_library_draws(tmp_path):
    options = ["anbn", "-n", 20, "--dead", "--actions", "--seed", 3]
    expected = hw.sample(hw.catalog.get("anbn"), 20, dead=True, actions=True, seed=3)
    assert run(*options, "-o", tmp_path / "s.jsonl").exit_code == 0
    assert run("--read", tmp_path / "s.jsonl", "-o", tmp_path / "s.csv").exit_code == 0
    assert hw.Sample.read(tmp_path / "s.csv") == expected
    assert run(*options).stdout == (tmp_path / "s.csv").read_text()
    assert hw.Sample(**json.loads(run(*options, "--json").stdout)) == expected


def test_the_calculator_prints_the_figures_of_chapter_6():
    text = run("elman", "--cover", "--max-length", 4, "-n", 10_000).stdout
    assert all(figure in text for figure in ("440 words", "2,932.66", "5.78e-08"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("parity --all -n 5 --max-length 2", "--count does not apply"),
        ("parity --cover --max-length 2 --dead", "--dead does not apply"),
        ("parity --risk 0.1", "--risk does not apply"),
        ("parity --read s.csv", "does not apply to --read"),
        ("parity --cover", "max_length"),
        ("parity --to flare", "folder"),
    ],
)
def test_an_option_that_would_be_ignored_is_refused(arguments, message):
    result = run(*arguments.split())
    assert result.exit_code == 2 and message in result.stderr
