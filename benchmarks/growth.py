"""Jobs whose cost once grew out of proportion, each against its goal.

CPU time and peak memory, each job in a process of its own. Imports are not timed.
"""

import contextlib
import io
import itertools
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import hardwire as hw
from hardwire.cli import main as command
from hardwire.support import limits

AT_ONCE = 2  # Seconds in which a refusal must come.
DONE = 30  # Seconds in which a job that is not refused must end.
ADDRESS_SPACE = 8 << 30  # A job that runs away must not take the computer with it.


def timed(job, *arguments, **keywords):
    began = time.process_time()
    job(*arguments, **keywords)
    return time.process_time() - began


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def analyze():
    """`analyze(seconds=1)`, 5 states and 2,560 symbols"""
    hw.analyze(hw.catalog.get("tomita4"), seconds=5)
    machine, before = hw.catalog.random_dfa(5, 2560), peak_megabytes()
    seconds = timed(hw.analyze, machine, seconds=1)
    grown, room = peak_megabytes() - before, limits.SEARCH_BYTES.value / 1e6
    met = seconds <= 1.1 and grown <= room
    return f"{seconds:.2f} s, {grown:.0f} MB more", f"1 s, {room:.0f} MB", met


def brackets():
    """Compile a one-state DPDA with 100 kinds of bracket"""
    kinds = [f"k{kind}" for kind in range(100)]
    closing = [("q", [f"){kind}"], [kind], "q", []) for kind in kinds]
    blind = [("q", [f"({kind}"], [], "q", [kind]) for kind in kinds]
    # A textbook has a move for each symbol that may be on top.
    looking = [("q", [f"({kind}"], [top], "q", [kind, top]) for kind in kinds for top in kinds]
    looking += [("q", [f"({kind}"], None, "q", [kind]) for kind in kinds]
    hw.compile(hw.catalog.get("anbn"))
    seconds = max(
        timed(certified, hw.DPDA(moves, start="q", initial_stack="", accept_by="empty_stack"))
        for moves in (blind + closing, looking + closing)
    )
    return f"{seconds:.2f} s", "4 s", seconds <= 4


def certified(machine):
    net = hw.compile(machine)
    assert net.certificate.status == "certified"
    return net


def ctrn():
    """Compile 5 states and 2,560 symbols to `ctrn`"""
    hw.compile(hw.catalog.get("tomita4"), "ctrn")
    machines = [hw.catalog.random_dfa(5, symbols) for symbols in (2560, 25_600)]
    few, many = (min(timed(hw.compile, dfa, "ctrn") for _ in range(3)) for dfa in machines)
    result = f"{few:.2f} s, and {many / few:.1f} times that for 10 times the symbols"
    return result, "linear: at most 15 times", many <= 15 * few


def words():
    """`run --words`, 5,000 one-character symbols"""
    narrow, wide = (seconds_for_words(symbols) for symbols in (2, 5000))
    return f"{wide / narrow:.2f} times 2 symbols", "1.5 times", wide <= 1.5 * narrow


def seconds_for_words(symbols):
    """The time for 100,000 more words, so that loading the network does not count."""
    alphabet = [chr(0x4E00 + number) for number in range(symbols)]
    parity = np.arange(symbols) % 2
    dfa = hw.DFA.from_table(np.array([parity, 1 - parity]), [True, False], alphabet=alphabet)
    letters = np.random.default_rng(0).integers(symbols, size=(110_000, 20))
    lines = ["".join(word) + "\n" for word in np.array(alphabet)[letters].tolist()]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        hw.compile(dfa, "slsocc").save("net")

        def run(count):
            Path("words").write_text("".join(lines[:count]), encoding="utf-8")
            with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(SystemExit):
                command(["run", "net", "--words", "words"])

        few, many = (min(timed(run, count) for _ in range(3)) for count in (10_000, 110_000))
    return many - few


def done_or_refused(job):
    began = time.process_time()
    try:
        job()
        outcome, allowed = "done", DONE
    except hw.HardwireError:
        outcome, allowed = "refused", AT_ONCE
    seconds = time.process_time() - began
    return f"{outcome} in {seconds:.2f} s", "done, or refused at once", seconds <= allowed


def push():
    """A push of 100,000 symbols"""
    moves = [("q", "a", "", "q", "X" * 100_000), ("q", "b", "X", "q", "")]
    hw.compile(hw.catalog.get("anbn"))
    return done_or_refused(lambda: certified(hw.DPDA(moves, start="q", accepting=["q"])))


def tapes():
    """8 tapes"""
    moves = [("q", [a] + ["_"] * 7, [a] * 8, ["R"] * 8, "q") for a in "abc"]
    moves.append(("q", ["_"] * 8, ["_"] * 8, ["S"] * 8, "yes"))
    hw.compile(hw.catalog.get("anbn"))
    return done_or_refused(lambda: certified(hw.TuringMachine(moves, start="q", accepting=["yes"])))


def long_word():
    """A word too long for memory"""
    net = hw.compile(hw.catalog.get("parity"))
    too_long = (
        lambda: net.accepts(itertools.repeat("1", 10**12)),
        lambda: net.accepts_many(np.broadcast_to(np.int8(1), (1, 10**12))),
        lambda: net.accepts(text),
    )
    text = "1" * 2_000_000_000
    return max((done_or_refused(job) for job in too_long), key=lambda row: (not row[2], row[0]))


JOBS = {job.__name__: job for job in (analyze, brackets, ctrn, words, push, tapes, long_word)}


def row(name):
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
    resource.setrlimit(resource.RLIMIT_CPU, (2 * DONE, 2 * DONE))
    result, goal, met = JOBS[name]()
    print(f"| {JOBS[name].__doc__} | {result} | {goal} | {'yes' if met else 'no'} |", flush=True)
    return met


def main():
    print("| Job | Result | Goal | Met |\n|---|---|---|---|", flush=True)
    statuses = [subprocess.run([sys.executable, "-m", __spec__.name, n]).returncode for n in JOBS]
    missed = [name for name, status in zip(JOBS, statuses, strict=True) if status]
    sys.exit(f"Missed: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        sys.exit(0 if row(sys.argv[1]) else 1)
    main()
