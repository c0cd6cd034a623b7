"""The size of compiled LSTMs and GRUs, and what becomes of damaged ones.

Run: python -m benchmarks.gated
"""

import time
from collections import Counter

import hardwire as hw
from tests.gated import judge_damaged

MEMORIES = ("lstm", "gru")
DAMAGED = 500  # For each memory.


def sizes() -> None:
    machines = {
        "tomita5": hw.catalog.get("tomita5"),
        "30 states, 16 symbols": hw.catalog.random_dfa(30, 16, seed=0),
        "100 states, 8 symbols": hw.catalog.random_dfa(100, 8, seed=0),
        "s5": hw.catalog.get("s5"),
    }
    for name, machine in machines.items():
        for memory in MEMORIES:
            began = time.process_time()
            net = hw.compile(machine, memory)
            seconds = time.process_time() - began
            narrow = hw.compile(machine, memory, dtype="bfloat16", certify=False)
            print(
                f"{name}, {memory}: {net.units:,} units, certified in {seconds:.1f} CPU s; "
                f"{narrow.units:,} units in bfloat16",
                flush=True,
            )


def damaged_networks() -> None:
    for memory in MEMORIES:
        outcomes = Counter()
        for seed in range(DAMAGED):
            verdict, is_wrong = judge_damaged(memory, seed, seconds=0.5)
            outcomes["runs wrongly" if is_wrong else "runs rightly", verdict.status] += 1
        print(f"{memory}, damaged: {dict(sorted(outcomes.items()))}", flush=True)
        assert not outcomes["runs wrongly", "certified"]


if __name__ == "__main__":
    sizes()
    damaged_networks()
