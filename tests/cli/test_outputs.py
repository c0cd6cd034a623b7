"""Places that a command cannot write to, or should not."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import hardwire as hw

VERDICT = [sys.executable, "-m", "hardwire", "run", "parity", "1"]


@pytest.mark.parametrize("name", ["", "-", "new/", "x" * 300, "loop", "net.onnx", "net.SVG"])
def test_a_misleading_or_impossible_output_is_refused_and_nothing_is_written(hardwire_cli, name):
    Path("loop").symlink_to("loop")
    result = hardwire_cli("compile", "parity", "-o", name)
    assert (result.exit_code, result.stdout) == (2, "")
    assert [path.name for path in Path().iterdir()] == ["loop"]


def test_a_batch_that_saves_nothing_makes_no_folder(hardwire_cli):
    assert hardwire_cli("compile", "parity", "mod3", "--memory", "x", "-o", "nets").exit_code == 2
    assert not Path("nets").exists()
    Path("nets").touch()
    assert "it is a file" in hardwire_cli("compile", "parity", "mod3", "-o", "nets").stderr


@pytest.mark.parametrize("path", [None, 3, b"net", "a\0b", sys.stdout])
def test_what_is_no_path_is_refused(path):
    net = hw.compile(hw.catalog.get("parity"))
    for use in (net.save, hw.load, hw.CTRN.read, hw.Sample.read):
        with pytest.raises(hw.HardwireError, match="is not a path"):
            use(path)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full device")
def test_a_full_standard_output_is_one_message():
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run(VERDICT, stdout=full, stderr=subprocess.PIPE, check=False)
    assert done.returncode == 2
    assert done.stderr.startswith(b"error: output: ") and done.stderr.count(b"\n") == 1


def test_a_closed_pipe_is_silent_and_does_not_pass_for_a_refutation():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(VERDICT, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(
    ("read", "written"), [("words", "words/main.tok"), ("words/labels.txt", "words")]
)
def test_no_half_of_a_flare_sample_replaces_its_input(hardwire_cli, read, written):
    hw.sample(hw.catalog.get("parity"), 4).save("words", format="flare")
    assert "also an input" in hardwire_cli("sample", "--read", read, "-o", written).stderr
    assert hardwire_cli("sample", "--read", read, "-o", "words/copy.csv").exit_code == 0


@pytest.mark.parametrize(
    "line",
    ["train words", "train parity --words words", "train parity --test words", "learn words"],
)
def test_no_command_writes_over_a_file_of_the_flare_folder_that_it_reads(hardwire_cli, line):
    hw.sample(hw.catalog.get("parity"), 4).save("words", format="flare")
    assert "also an input" in hardwire_cli(*line.split(), "-o", "words/main.tok").stderr


def test_the_words_of_a_flare_folder_can_be_run(hardwire_cli):
    hw.Sample(["11", "", "1"], [1, 1, 0]).save("words", format="flare")
    by_folder = hardwire_cli("run", "parity", "--words", "words")
    assert by_folder.stdout == hardwire_cli("run", "parity", "11", "", "1").stdout != ""


@pytest.mark.parametrize(
    "line", ["show net --regex a", "sample --read s.csv --blank x", "sample parity --to csv --json"]
)
def test_a_flag_that_would_do_nothing_is_refused(hardwire_cli, line):
    hardwire_cli("compile", "parity", "-o", "net")
    hardwire_cli("sample", "parity", "-n", 2, "-o", "s.csv")
    assert hardwire_cli(*line.split()).exit_code == 2


def test_train_does_not_save_under_another_formats_name(hardwire_cli):
    result = hardwire_cli("train", "tomita1", "-o", "net.onnx")
    assert (result.exit_code, "hardwire export" in result.stderr) == (2, True)
