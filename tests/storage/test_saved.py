import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import hardwire as hw
from hardwire.memories import MEMORIES

FIXTURES = Path(__file__).with_name("format_1")
# For each memory: the machine in its fixture, and a word that it accepts and one that it does not.
CONTENTS = {
    **dict.fromkeys(["slfocc", "slsocc", "lrsi", "ctrn", "gru"], ("tomita4", "1001", "10001")),
    "lstm": ("tomita4", "1001", "10001"),
    **dict.fromkeys(["wit", "ciir"], ("ends-in-11", "011", "110")),
    **dict.fromkeys(["cpa", "rational"], ("anbn", "aabb", "aab")),
    **dict.fromkeys(["linear", "diagonal", "mamba"], ("tomita4", "1001", "10001")),
    **dict.fromkeys(["signed-diagonal", "delta"], ("tomita5", "1001", "10001")),
    "ctm": ("anbncn", "aabbcc", "aabbc"),
}


@pytest.fixture
def saved(tmp_path):
    hw.compile(hw.catalog.get("tomita4"), bounds="tight").save(tmp_path / "net.safetensors")
    return tmp_path / "net.safetensors"


def edit(path, change):
    with safetensors.safe_open(path, "numpy") as opened:
        document = json.loads(opened.metadata()["hardwire"])
    tensors = safetensors.numpy.load_file(path)
    change(document, tensors)
    safetensors.numpy.save_file(tensors, path, {"hardwire": json.dumps(document)})


def test_each_memory_has_a_fixture():
    assert {path.stem for path in FIXTURES.iterdir()} >= set(MEMORIES)


@pytest.mark.filterwarnings("error::hardwire.HardwireWarning")
@pytest.mark.parametrize("memory", CONTENTS)
def test_a_file_of_format_version_1_opens_whole(memory):
    name, accepted, rejected = CONTENTS[memory]
    net = hw.load(FIXTURES / f"{memory}.safetensors")
    assert (net.memory, net.machine) == (memory, hw.catalog.get(name))
    assert hw.verify(net)
    assert net.accepts_many([accepted, rejected]).tolist() == [True, False]


@pytest.mark.filterwarnings("error::hardwire.HardwireWarning")
def test_a_predictor_of_format_version_1_opens_whole():
    net = hw.load(FIXTURES / "predictor.safetensors")
    assert net.machine == hw.catalog.get("reber")
    assert hw.verify(net).probability_error <= 1e-4


@pytest.mark.parametrize("memory", ["slfocc", "slsocc"])
@pytest.mark.parametrize("dtype", ["float64", "float32", "float16", "bfloat16"])
def test_a_network_comes_back_bit_for_bit(memory, dtype, tmp_path):
    moves = {"p\n": {"é": ("q", "<b>"), "=1+1": ("p\n", "")}, "q": {"é": ("p\n", "None")}}
    net = hw.compile(hw.Mealy(moves, start="p\n"), memory, dtype=dtype, output_layers=2)
    net.save(tmp_path / "net")
    back = hw.load(tmp_path / "net")
    assert (str(back), back.machine, back.unit_names) == (str(net), net.machine, net.unit_names)
    assert back.output_labels == net.output_labels
    for name, array in net.weights().items():
        assert back.weights()[name].tobytes() == array.tobytes()


def test_many_names_come_back(tmp_path):
    net = hw.compile(hw.catalog.get("mod1500"))
    net.save(tmp_path / "net")
    assert hw.load(tmp_path / "net").unit_names == net.unit_names


def test_the_bytes_do_not_depend_on_the_hash_seed(tmp_path):
    for seed in "12":
        command = ["compile", "--regex", "(ab|c)*a[bc]d?", "-o", tmp_path / seed]
        environment = os.environ | {"PYTHONHASHSEED": seed}
        subprocess.run([sys.executable, "-m", "hardwire", *command], env=environment, check=True)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


def test_a_stored_verdict_is_not_believed(saved):
    edit(saved, lambda _, tensors: tensors.update({"net.out.bias": np.float32([0, 5])}))
    with pytest.warns(hw.HardwireWarning, match="edited"):
        net = hw.load(saved)
    assert net.certificate.status == hw.verify(net).status == "refuted"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda document, _: document.update(format_version=2), "Upgrade hardwire"),
        (lambda document, _: document.update(memory="os:system"), "damaged"),
        (lambda document, _: document.pop("net"), "lacks 'net'"),
        (lambda document, _: document["net"].update(alphabet=["0", "0"]), "distinct"),
        (lambda document, _: document["machine"].update(start="nowhere"), "start state"),
        (lambda _, tensors: tensors.pop("net.h0"), "net.h0"),
        (lambda _, tensors: tensors["net.bias"].fill(np.nan), "NaN"),
        (lambda _, tensors: tensors["net.w_rec.columns"].fill(99), "out of range"),
        (
            lambda _, t: t.update({"net.w_rec.columns": t["net.w_rec.columns"].astype("i1")}),
            "indices",
        ),
        (lambda _, tensors: tensors.update({"net.h0": np.zeros(2, "f")}), "shape"),
    ],
)
def test_a_damaged_file_is_refused_with_its_name(saved, change, message):
    edit(saved, change)
    with pytest.raises(hw.HardwireError, match=f"net.safetensors: .*{message}"):
        hw.load(saved)


@pytest.mark.filterwarnings("error::hardwire.HardwireWarning")
def test_no_cut_or_flipped_bit_passes_in_silence(saved):
    content, random = saved.read_bytes(), np.random.default_rng(0)
    for place in random.integers(len(content), size=300).tolist():
        flipped = bytearray(content)
        flipped[place] ^= 1 << place % 8
        for damaged in (flipped, content[:place]):
            saved.write_bytes(damaged)
            with pytest.raises((hw.HardwireError, hw.HardwireWarning)):
                hw.load(saved)


def test_a_full_disk_leaves_the_old_file_whole(saved, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(hw.HardwireError, match="No space left on device"):
        hw.compile(hw.catalog.get("parity")).save(saved)
    assert (saved.read_bytes(), list(saved.parent.iterdir())) == (before, [saved])


def test_a_kill_in_mid_save_leaves_the_old_file_whole(saved):
    before = saved.read_bytes()
    script = (
        "import os, sys, hardwire as hw; os.fsync = lambda _: os._exit(9); "
        "hw.compile(hw.catalog.get('parity')).save(sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", script, saved]).returncode == 9
    assert saved.read_bytes() == before
