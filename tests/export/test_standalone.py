"""Exported files give the machine's output after every prefix, in a process without hardwire."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

import hardwire as hw
from hardwire.export.stock import write
from hardwire.export.stock_form import stock_form
from tests import corpus

pytestmark = pytest.mark.filterwarnings("ignore::hardwire.HardwireWarning")

# A dense matrix is slow over 1,000 steps, so larger ones go through stock torch only on request.
MOST_UNITS = int(os.environ.get("HARDWIRE_TEST_STOCK_UNITS", 1000))


def walk(machine, moves, length, chance, careful):
    """A random word and its outputs. A careful one keeps clear of missing moves and of sinks."""

    def target(move):
        return move if isinstance(move, str) else move[0]

    def output(state, move):
        if isinstance(machine, hw.DFA):
            return "accept" if state in accepting else "reject"
        return outputs.get(state) if isinstance(machine, hw.Moore) else move and move[1]

    accepting, outputs = set(getattr(machine, "accepting", ())), getattr(machine, "outputs", {})
    live = {q for q, row in moves.items() if any(target(move) != q for move in row.values())}
    state, word, said = machine.start, [], [output(machine.start, None)]
    for _ in range(length):
        row = moves.get(state, {})
        safe = [symbol for symbol, move in row.items() if careful and target(move) in live]
        word.append(chance.choice(safe or machine.alphabet))
        move = row.get(word[-1])
        state = move and target(move)
        said.append(output(state, move))
    return word, said


def cases(machine):
    chance, moves = random.Random(0), machine.transitions
    for length, count in [(0, 2), (1, 4), (7, 8), (1000, 2)][: 4 if machine.alphabet else 1]:
        walks = [walk(machine, moves, length, chance, k % 4) for k in range(count)]
        yield list(zip(*walks, strict=True))


def tomita_machines():
    return [hw.catalog.get(f"tomita{k}") for k in range(1, 8)]


def corpus_machines():
    entries = corpus.entries("dfa", "nfa", "moore", "mealy")
    return [hw.read(corpus.ROOT / e["file"], **e.get("options", {})) for e in entries]


def run_without_hardwire(folder):
    script = [sys.executable, Path(__file__).with_name("standalone.py"), folder]
    return json.loads(subprocess.run(script, check=True, stdout=subprocess.PIPE).stdout)


@pytest.mark.sweep
@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
@pytest.mark.parametrize("machines", [tomita_machines, corpus_machines])
def test_gated_networks_are_certified_and_right(machines, dtype, tmp_path, monkeypatch):
    monkeypatch.setenv("HARDWIRE_MAX_SEARCH_SECONDS", "900")  # The largest needs about a minute.
    written = 0
    for number, machine in enumerate(m for m in machines() if m.alphabet):
        (tmp_path / f"{number}.json").write_text(json.dumps(list(cases(machine))))
        for memory in ("lstm", "gru"):
            net = hw.compile(machine, memory, dtype=dtype)
            assert net.certificate and stock_form(net) is net
            hw.export.to_onnx(net, tmp_path / f"{number}.{dtype}.{memory}.onnx")
            write(net, tmp_path / f"{number}.{dtype}.{memory}.pt")
            written += 2
    assert run_without_hardwire(tmp_path) == {"ran": written, "wrong": []}


def test_onnxruntime_and_stock_torch_follow_the_tomita_languages_and_the_corpus(tmp_path):
    machines = tomita_machines() + corpus_machines()
    for number, machine in enumerate(machines):
        (tmp_path / f"{number}.json").write_text(json.dumps(list(cases(machine))))
        net = hw.compile(machine)
        hw.export.to_onnx(net, tmp_path / f"{number}.onnx")
        if machine.alphabet and net.units <= MOST_UNITS:
            narrow = hw.compile(machine, activation="tanh" if number % 2 else "relu", certify=False)
            narrow = narrow.astype("bfloat16")
            narrow = narrow if narrow.certificate else hw.compile(machine, dtype="bfloat16")
            for stock in (stock_form(net), stock_form(narrow)):
                assert stock.certificate
                write(stock, tmp_path / f"{number}.{stock.dtype}.pt")
    # The script must be able to say no: this model is for another language than its cases.
    hw.export.to_onnx(hw.compile(machines[4]), tmp_path / "3.other.onnx")
    report = run_without_hardwire(tmp_path)
    assert {name for name, _ in report["wrong"]} == {"3.other.onnx"}
    assert report["ran"] == len(list(tmp_path.iterdir())) - len(machines) > 2.8 * len(machines)
