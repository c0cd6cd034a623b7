"""Computers as they are: caches that fail, outputs that are no files, and jobs that are stopped."""

import importlib.util
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numba
import psutil
import pytest
from click.testing import CliRunner

import hardwire as hw
from hardwire.cli import main

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's devices and limits")

HARDWIRE = [sys.executable, "-m", "hardwire"]
KERNEL = """
from hardwire.support.compiled import kernel
from beside import FACTOR

@kernel
def scaled(x):
    return FACTOR * x
"""


@pytest.fixture
def fresh_kernel(tmp_path, monkeypatch):
    """Import a small kernel as a new process would, which knows it only from the disk."""
    from hardwire.support import compiled

    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "small.py").write_text(KERNEL)
    (tmp_path / "beside.py").write_text("FACTOR = 3")

    def load():
        compiled._source_hash.cache_clear()
        for name in ("beside", "small"):
            spec = importlib.util.spec_from_file_location(name, tmp_path / f"{name}.py")
            module = importlib.util.module_from_spec(spec)
            monkeypatch.setitem(sys.modules, name, module)
            spec.loader.exec_module(module)
        return module.scaled

    return load


def came_from_the_cache(function):
    assert function(14) == 42
    return bool(function.stats.cache_hits)


def test_a_kernel_is_compiled_once(fresh_kernel):
    assert not came_from_the_cache(fresh_kernel())
    assert came_from_the_cache(fresh_kernel())


def test_a_kernel_runs_with_no_folder_for_its_cache(fresh_kernel, tmp_path, monkeypatch):
    # Permissions do not stop root, but a file that stands in a folder's place stops everyone.
    (tmp_path / "__pycache__").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "__pycache__"))
    assert not came_from_the_cache(fresh_kernel())
    assert not came_from_the_cache(fresh_kernel())


def test_a_kernel_runs_when_the_disk_is_full(fresh_kernel, tmp_path):
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, before[1]))
    try:
        assert not came_from_the_cache(fresh_kernel())
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert list((tmp_path / "__pycache__").iterdir()) == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content[:400] + bytes(64) + content[464:],  # Inside the machine code.
    ],
)
def test_a_damaged_cache_is_compiled_again_and_mended(fresh_kernel, tmp_path, damage):
    fresh_kernel()(1)
    (path,) = (tmp_path / "__pycache__").iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert not came_from_the_cache(fresh_kernel())
    assert came_from_the_cache(fresh_kernel())


def test_a_change_to_a_module_beside_a_kernel_is_seen(fresh_kernel, tmp_path):
    fresh_kernel()(1)
    (tmp_path / "beside.py").write_text("FACTOR = 5")
    assert fresh_kernel()(1) == 5


def test_no_kernel_uses_numbas_own_cache():
    sources = Path(hw.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if b"(cache=True" in path.read_bytes()] == []


@pytest.mark.parametrize("fault", [AssertionError, EOFError, RecursionError, BaseException])
def test_a_fault_of_ours_does_not_pass_for_a_refutation(monkeypatch, fault):
    def fail(*arguments, **keywords):
        raise fault("the cause")

    monkeypatch.setattr("hardwire.api.source.Source.network", fail)
    result = CliRunner().invoke(main, ["run", "parity", "1"])
    assert (result.exit_code, result.stdout) == (70, "")
    assert "the cause" in result.stderr and "hardwire itself failed" in result.stderr


@pytest.mark.parametrize("line", ["run no-such-machine 1", "run --no-such-flag", "--help"])
def test_output_and_messages_that_cannot_be_written_do_not_pass_for_a_refutation(line):
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([*HARDWIRE, *line.split()], stdout=full, stderr=full, check=False)
    assert done.returncode == 2


def test_standard_output_is_appended_to_and_gets_nothing_but_the_file(tmp_path):
    log = tmp_path / "log"
    log.write_bytes(b"before\n")
    with log.open("ab") as stream:
        line = [*HARDWIRE, "compile", "parity", "-o", "/dev/stdout"]
        done = subprocess.run(line, stdout=stream, stderr=subprocess.PIPE, check=True)
    assert b"certified" in done.stderr
    before, network = log.read_bytes().split(b"\n", 1)
    (tmp_path / "net").write_bytes(network)
    assert before == b"before" and hw.load(tmp_path / "net").accepts("11")


@pytest.mark.parametrize("write", [hw.Network.save, hw.export.to_npz])
def test_an_open_descriptor_is_written_at_its_position(tmp_path, write):
    net = hw.compile(hw.catalog.get("parity"))
    write(net, tmp_path / "plain.npz")
    with (tmp_path / "log").open("wb", buffering=0) as log:
        (tmp_path / "link.npz").symlink_to(f"/dev/fd/{log.fileno()}")
        log.write(b"before")
        write(net, tmp_path / "link.npz")
        log.write(b"after")
    content, plain = (tmp_path / "log").read_bytes(), (tmp_path / "plain.npz").read_bytes()
    assert (content[:10], content[-5:]) == (b"before" + plain[:4], b"after")
    assert len(content) == len(plain) + len("beforeafter")


def test_a_named_pipe_is_written_through(hardwire_cli):
    os.mkfifo("pipe.csv")
    reader = os.open("pipe.csv", os.O_RDONLY | os.O_NONBLOCK)
    assert hardwire_cli("sample", "parity", "-n", 4, "-o", "pipe.csv").exit_code == 0
    assert os.read(reader, 10_000).decode() == hardwire_cli("sample", "parity", "-n", 4).stdout
    os.close(reader)
    assert Path("pipe.csv").is_fifo()


def test_a_device_is_written_through(hardwire_cli):
    screen, terminal = os.openpty()
    device = os.ttyname(terminal)
    assert hardwire_cli("sample", "parity", "-n", 4, "--to", "csv", "-o", device).exit_code == 0
    assert os.read(screen, 4) == hardwire_cli("sample", "parity", "-n", 4).stdout_bytes[:4]
    os.close(terminal)
    os.close(screen)


def test_a_descriptor_that_is_not_open_is_one_message(hardwire_cli):
    result = hardwire_cli("compile", "parity", "-o", "/dev/fd/987")
    assert result.exit_code == 2 and result.stderr.startswith("error: /dev/fd/987: cannot write")


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_no_worker_outlives_a_batch_that_is_stopped(tmp_path, number, status):
    pipes = [tmp_path / "a.yaml", tmp_path / "b.yaml"]
    for pipe in pipes:
        os.mkfifo(pipe)
    batch = subprocess.Popen([*HARDWIRE, "compile", *pipes, "-j", "2"], stderr=subprocess.DEVNULL)
    # Each of these opens once a worker is reading it, and then keeps that worker waiting.
    with pipes[0].open("w"), pipes[1].open("w"):
        children = psutil.Process(batch.pid).children(recursive=True)
        batch.send_signal(number)
        assert batch.wait(60) == status
        deadline = time.monotonic() + 60
        while any(map(is_working, children)) and time.monotonic() < deadline:
            time.sleep(0.05)
        assert len(children) >= 2 and not any(map(is_working, children))


def is_working(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
