"""The linear recurrences on random, published and damaged cases.

Run: python -m benchmarks.recurrences
"""

import time
import warnings
from collections import Counter

import hardwire as hw
from tests import corpus
from tests.recurrences import FORMATS, TARGETS, has_period, judge_damaged, random_machine
from tests.small_machines import words

MACHINES = 1000
DAMAGED = 200  # For each target.


def answer(machine, memory: str, dtype: str = "float32") -> str:
    """Either answer is also tried on the user's own machine."""
    try:
        net = hw.compile(machine, memory, dtype=dtype)
    except hw.Impossible as refusal:
        assert has_period(machine, refusal.witness)
        return "witness"
    except hw.NotCertified:
        return "unknown"
    tests = words(machine.alphabet[:3], 5)
    assert net.certificate and net.run_many(tests) == list(map(machine.run, tests))
    return "certified"


def random_machines() -> None:
    for memory in ("diagonal", "signed-diagonal"):
        began, answers = time.process_time(), Counter()
        for seed in range(MACHINES):
            answers[answer(random_machine(seed), memory, FORMATS[seed // 3 % 3])] += 1
        print(f"{memory}: {dict(answers)} in {time.process_time() - began:.0f} CPU s", flush=True)


def published_machines() -> None:
    for entry in corpus.MANIFEST:
        if entry["format"] == "att":
            machine, began = hw.read(corpus.ROOT / entry["file"]), time.process_time()
            found = answer(machine, "diagonal")
            assert found != ("witness" if entry["star_free"] else "certified")
            print(f"{entry['file']:28} {found:10} {time.process_time() - began:5.1f} CPU s")


def damaged_networks() -> None:
    for memory in TARGETS:
        outcomes = Counter()
        for seed in range(DAMAGED):
            verdict, is_wrong = judge_damaged(memory, seed, seconds=0.5)
            outcomes["runs wrongly" if is_wrong else "runs rightly", verdict.status] += 1
        print(f"{memory}, damaged: {dict(sorted(outcomes.items()))}", flush=True)
        assert not outcomes["runs wrongly", "certified"]


if __name__ == "__main__":
    warnings.simplefilter("ignore", hw.HardwireWarning)
    random_machines()
    published_machines()
    damaged_networks()
