"""What the second checker accepts, how fast, and whether it ever disagrees unsafely with the first.

Run: python -m benchmarks.proof_files

For coverage and speed it is copied alone into an empty folder, and run with ``python -I -S``.
A disturbed network is put to the first checker, and the second must accept the file of each one
that is certified. Its weights are also put into the proof of the undisturbed network. Whatever the
second accepts, there or among mutated files, is run and must be right.
"""

import argparse
import itertools
import json
import resource
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import hardwire as hw
from benchmarks._proof_runs import mutated, runs_wrongly, status, words
from hardwire.api.proof_file import prove, write_witness
from hardwire.api.verify import ask
from hardwire.memories import MEMORIES
from hardwire.proofs import standalone
from hardwire.proofs.checker.domain import ALL_WORDS
from hardwire.proofs.file import documents
from hardwire.proofs.file.boxes import confirmed_boxes
from hardwire.storage.bundle import bare, wrap

PARTS = ("coverage", "repaired", "speed", "disturbed", "mutated")
FORMATS = ("float64", "float32", "float16", "bfloat16", "exact")
FINITE = [name for name, entry in MEMORIES.items() if entry.is_finite_state and not entry.predicts]
WINDOWS = ("wit", "ciir")
TOMITA = [f"tomita{number}" for number in range(1, 8)]
_HALVINGS = 14
faults: list[str] = []


def alone(path: Path, name: str) -> float:
    """The CPU seconds that the copied checker takes to accept the file."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-I", "-S", "standalone.py", str(path)]
    done = subprocess.run(command, cwd=path.parent / "alone", capture_output=True, text=True)
    if done.returncode:
        faults.append(f"{name} is refused: {done.stdout}{done.stderr}")
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def written(net: hw.Network, machine: object, dtype: str | None, path: Path, seconds=None) -> str:
    try:
        return "written" if prove(ask(net, machine, dtype), seconds, path) else "not certified"
    except hw.HardwireError as error:
        if "the network is certified" not in str(error):
            raise
        return "certified, with no file"


def coverage(path: Path) -> None:
    counts = Counter()
    for language, memory, dtype in itertools.product(TOMITA, FINITE, FORMATS):
        machine, name = hw.catalog.get(language), f"{language} as {memory} in {dtype}"
        try:
            net = hw.compile(machine, memory, dtype=dtype.replace("exact", "float64"))
        except hw.Impossible as answer:
            if dtype == FORMATS[0] and write_witness(machine, [answer.witness], path):
                counts[f"{json.loads(path.read_text())['witness']['kind']} against {memory}"] += 1
                alone(path, f"the witness for {name}")
            continue
        except hw.HardwireError:
            counts[f"not compiled as {memory}"] += 1
            continue
        if memory not in WINDOWS:
            counts[outcome := written(net, machine, dtype, path)] += 1
            if outcome == "written":
                alone(path, name)
            else:
                print(f"  {name}: {outcome}")
    print("Tomita 1-7:", dict(counts))


def repaired(path: Path, files: list[Path] | None) -> None:
    from benchmarks._models import fresh, stored

    cases = fresh(7000) if files is None else map(stored, files)
    for case in itertools.islice((case for case in cases if not case.name.startswith("rnn")), 10):
        net = hw.repair(case.network(), case.machine())
        outcome = written(net, case.machine(), None, path)
        seconds = f", checked in {alone(path, case.name):.1f} s" if outcome == "written" else ""
        print(f"Repaired {case.name}: {outcome}{seconds}")


def speed(path: Path) -> None:
    random = np.random.default_rng(0)
    table = random.integers(100, size=(100, 4))
    table[:, 0] = np.roll(np.arange(100), -1)  # So that every state is reached.
    large = hw.DFA.from_table(table, random.random(100) < 0.5)
    for name, net in (
        ("Tomita 4 as an LSTM", hw.compile(hw.catalog.get("tomita4"), "lstm")),
        ("100 states, first order", hw.compile(large)),
        ("100 states, second order", hw.compile(large, "slsocc")),
    ):
        assert written(net, None, None, path) == "written"
        print(f"{name}, {net.units} units: {alone(path, name):.2f} s")


def compiled(random: np.random.Generator, memories: list[str] = FINITE) -> Iterator[hw.Network]:
    """Each architecture in turn, for a language and a format in which it compiles."""
    for memory in itertools.cycle(name for name in memories if name not in WINDOWS):
        for _ in range(10):
            machine = hw.catalog.get(str(random.choice(TOMITA)))
            try:
                net = hw.compile(machine, memory, dtype=str(random.choice(FORMATS[:-1])))
            except hw.HardwireError:
                continue
            yield net
            break


def disturb(net: hw.Network, random: np.random.Generator, path: Path) -> Iterator[str]:
    """What befalls it along one random direction, bisected to the edge of certification."""
    machine, dtype, weights = net.machine, net.dtype, bare(net).weights()
    boxes = confirmed_boxes(bare(net), machine, dtype, ask(net).answer(None).proof, ALL_WORDS)
    chosen = [name for name in weights if random.random() < 0.5] or [*weights]
    moves = {name: random.normal(size=weights[name].shape) * weights[name] for name in chosen}
    batch = words(len(net.alphabet), random)
    spelled = [[net.alphabet[a] for a in word[:n]] for word in batch for n in (1, 2, 3, 4, 6, 20)]
    truth = [machine.run(word).accept for word in spelled]
    low, high = -24.0, 2.0  # The binary logarithm of the relative change.
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        changed = {name: weights[name] + 2**middle * move for name, move in moves.items()}
        try:
            other = wrap(bare(net).with_arrays(weights | changed, dtype))
        except hw.HardwireError:  # Such as a weight beyond the format, or of a forbidden sign.
            high = middle
            continue
        yield (outcome := written(other, machine, None, path, seconds=0))
        low, high = (middle, high) if outcome == "written" else (low, middle)
        name = f"{net.memory} in {dtype}, disturbed by 2^{middle}"
        if outcome == "written" and status(path):
            faults.append(f"{name}, is certified and refused")
        is_accepted = outcome == "written"
        if boxes is not None:
            documents.write(documents.of_invariant(bare(other), machine, dtype, boxes, True), path)
            if status(path) == 0:
                is_accepted = True
                yield "also accepted with the old boxes"
        is_wrong = other.accepts_many(spelled).tolist() != truth
        if is_wrong:
            yield "seen to run wrongly"
        if is_accepted and is_wrong:
            faults.append(f"{name}, is accepted and runs wrongly")


def disturbed(
    path: Path, directions: int, memories: list[str], random: np.random.Generator
) -> None:
    counts = Counter()
    for done, net in enumerate(itertools.islice(compiled(random, memories), directions), 1):
        counts.update(disturb(net, random, path))
        if done % 10 == 0 or done == directions:
            print(f"Disturbed networks, {done} bisections, {len(faults)} faults:", dict(counts))


def mutations(path: Path, count: int, random: np.random.Generator) -> None:
    proofs, counts = [], Counter()
    for net in itertools.islice(compiled(random), 30):
        if written(net, None, None, path) == "written":
            proofs.append(json.loads(path.read_text()))
    for language, memory in (("tomita6", "lrsi"), ("tomita4", "wit"), ("tomita7", "ciir")):
        try:
            hw.compile(machine := hw.catalog.get(language), memory)
        except hw.Impossible as answer:
            assert write_witness(machine, [answer.witness], path)
            proofs.append(json.loads(path.read_text()))
    odds = np.array([1 / max(len(json.dumps(proof)), 2000) for proof in proofs])  # To save time.
    for original in random.choice(proofs, count, p=odds / odds.sum()):
        while (proof := mutated(original, random, path)) == original:
            pass
        said = status(path)
        counts[("accepted", "not proved", "malformed")[said]] += 1
        if said < 2 and runs_wrongly(proof, random):
            counts["seen to run wrongly"] += 1
            if said == 0:
                faults.append(f"this is accepted and runs wrongly: {json.dumps(proof)}")
    print("Mutated proofs:", dict(counts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--files", type=Path, nargs="+", help="repair the models in these files")
    parser.add_argument("--directions", type=int, default=160, help="bisections of networks")
    parser.add_argument("--memories", nargs="+", choices=FINITE, default=FINITE, help="to disturb")
    parser.add_argument("--mutations", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, np.errstate(all="ignore"):
        path = Path(folder, "proof.json")
        Path(folder, "alone").mkdir()
        source = Path(shutil.copy(standalone.__file__, Path(folder, "alone")))
        print(f"The checker has {len(source.read_text().splitlines())} lines.")
        if "coverage" in options.parts:
            coverage(path)
        if "repaired" in options.parts:
            repaired(path, options.files)
        if "speed" in options.parts:
            speed(path)
        if "disturbed" in options.parts:
            random = np.random.default_rng(options.seed)
            disturbed(path, options.directions, options.memories, random)
        if "mutated" in options.parts:
            mutations(path, options.mutations, np.random.default_rng(options.seed))
    print(*faults, f"{len(faults)} faults.", sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
