import csv
import json
from pathlib import Path

import mpmath
import pytest
from click.testing import CliRunner

from hardwire.cli import main

DECAY = 'w: [[0, 0], [0, 0]]\ntheta: 0\nk: [1, 0.1]\nunit_names: [é, "=1+1"]\n'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("net.yaml").write_text(DECAY, encoding="utf-8")


def integrate(*arguments):
    return CliRunner().invoke(main, ["integrate", *arguments])


def test_csv_has_a_row_for_each_time_and_names_stay_text():
    header, *rows = csv.reader(integrate("net.yaml", "--until", "0.25").stdout.splitlines())
    assert header == ["t", "é", "'=1+1"]
    assert [row[0] for row in rows] == ["0.0", "0.1", "0.2", "0.25"]
    assert float(rows[1][2]) == pytest.approx(float(mpmath.exp(-1)), abs=1e-13)


def test_json_keeps_every_digit_of_a_number_that_the_file_gives_exactly():
    assert integrate("net.yaml", "--times", "0.1", "--digits", "40", "-o", "a.json").exit_code == 0
    printed = json.loads(integrate("net.yaml", "--times", "0.1", "--digits", "40", "--json").stdout)
    assert printed == json.loads(Path("a.json").read_text())
    assert printed["digits"] == 40
    assert printed["values"][0][1] == "0.3678794411714423215955237701614608674458"


def test_the_bound_covers_the_numbers_as_they_are_written():
    result = integrate("net.yaml", "--times", "0.1", "--digits", "12", "--json")
    printed = json.loads(result.stdout)
    exact = [mpmath.exp(-0.1), mpmath.exp(-1)]
    error = max(abs(float(text) - y) for text, y in zip(printed["values"][0], exact, strict=True))
    assert 1e-14 < error <= float(printed["error_bound"]) < 1e-12
    assert result.stderr == ""
    said = integrate("net.yaml", "--times", "0.1", "--digits", "12").stderr
    assert f"12 proved digits. No value is off by more than {printed['error_bound']}." in said


@pytest.mark.parametrize("flags", ["", "--json", "-o a.csv", "-o a.json --json"])
def test_digits_without_a_bound_are_said_not_to_be_proved(flags, monkeypatch):
    monkeypatch.setattr("hardwire.simulation.ctrn.precise._DEPTH", 10)
    Path("long.yaml").write_text("{w: [[-2]], theta: 0.3, k: 1, tau: 0.2}")
    result = integrate("long.yaml", "--times", "60", "--digits", "5", *flags.split())
    assert result.exit_code == 0
    assert "5 digits on which two runs agree. They are not proved." in result.output
    if "--json" in flags:
        assert json.loads(result.stdout)["error_bound"] is None


def test_unconfirmed_digits_are_not_written(monkeypatch):
    monkeypatch.setattr("hardwire.simulation.ctrn.precise._DEPTH", 10)
    Path("edge.yaml").write_text("{w: [[0, -10], [-10, 0]], theta: -5, k: 1, history: 0.5}")
    result = integrate("edge.yaml", "--times", "10", "--digits", "5")
    assert (result.exit_code, result.stdout.splitlines()[1]) == (1, "10,nan,nan")


def test_a_compiled_network_is_integrated_over_a_word():
    CliRunner().invoke(main, ["compile", "parity", "--memory", "ctrn", "-o", "net.safetensors"])
    run = json.loads(integrate("net.safetensors", "--word", "10", "--every", "1", "--json").stdout)
    active = [run["unit_names"][row.index(max(row))] for row in run["values"]]
    assert active == ["0 on 0", "1 on 1", "1 on 0"]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + DECAY.replace("\n", "\r\n"),
        "# Two decays.\n\n" + DECAY.replace("w:", "W:").replace("0.1", "1e-1"),
        '{"w": [[0, 0], [0, 0]], "theta": 0, "k": [1, "1/10"], "unit_names": ["é", "=1+1"]}',
    ],
)
def test_a_file_as_people_save_it_gives_the_same_trajectory(text):
    Path("other.TXT").write_bytes(text.encode())
    assert integrate("other.TXT").stdout == integrate("net.yaml").stdout != ""


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DECAY + "tau: -1\n", "line 5: tau is -1"),
        (DECAY + "tau: .nan\n", "line 5: tau is '.nan'"),
        (DECAY + "gain: 1,5\n", "line 5: gain is '1,5'"),
        (DECAY + "tau:\n", "line 5: tau has no value"),
        (DECAY + "taus: 1\n", "Did you mean 'tau'"),
        (DECAY + "K: 1\n", "line 5: k is given twice"),
        ("w: [[1]]\nk: 1\n", "lacks the key 'theta'"),
        ("", "not a CTRN"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_line(text, message):
    Path("bad.yaml").write_text(text, encoding="utf-8")
    result = integrate("bad.yaml")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "bad.yaml" in result.stderr
    assert message in result.stderr


@pytest.mark.parametrize(
    "flags",
    [
        "--every 0",
        "--every 1e-12",
        "--times 1 --until 2",
        "--times soon",
        "--word 01",
        "--round-delays 0",
        "-o net.yaml",
        "-o run.png",
    ],
)
def test_a_bad_flag_is_refused_and_nothing_is_written(flags):
    assert integrate("net.yaml", *flags.split()).exit_code == 2
    assert [path.read_text(encoding="utf-8") for path in Path().iterdir()] == [DECAY]
