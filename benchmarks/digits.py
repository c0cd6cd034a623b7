"""The CPU time of 50 proved digits. Run: python -m benchmarks.digits [OTHER_CHECKOUT]

Given another checkout of hardwire, it runs each job there too, by turns, and prints the ratios.
"""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from statistics import median

import hardwire as hw
from benchmarks.ctrn import TIMES, fitted, timed

WORD = "10110"
REPEATS = 2


def groups():
    fits = fitted()
    wired = [hw.compile(hw.catalog.get(f"tomita{n}"), memory="ctrn") for n in range(1, 8)]
    return {
        "annealed, to time 6.2": [partial(hw.CTRN(**fit).integrate, TIMES) for fit in fits],
        "the same without delays": [
            partial(hw.CTRN(**fit | {"tau": 0}).integrate, TIMES) for fit in fits
        ],
        "Tomita 1 to 7, on 5 symbols": [
            partial(net.integrate, [1, 2, 3, 4, 5], word=WORD) for net in wired
        ],
    }


def serve():
    """Print the time of each job in turn, whenever a line arrives."""
    for jobs in groups().values():
        for job in jobs:
            input()
            print(timed(partial(job, digits=50), REPEATS)[1], flush=True)


def measure(other):
    """``other`` is a process that serves, or None."""
    for title, jobs in groups().items():
        times, ratios = [], []
        for job in jobs:
            result, spent = timed(partial(job, digits=50), REPEATS)
            assert result.digits == 50
            assert result.error_bound is not None
            times.append(spent)
            if other:
                print(file=other.stdin, flush=True)
                ratios.append(spent / float(other.stdout.readline()))
        print(f"{title}: median {median(times):.2f} s, worst {max(times):.2f} s")
        if ratios:
            print(
                f"  over the other checkout: median {median(ratios):.2f}, worst {max(ratios):.2f}"
            )


def main(arguments):
    if not arguments:
        measure(None)
    elif arguments == ["--serve"]:
        serve()
    else:
        with subprocess.Popen(
            [sys.executable, "-P", __file__, "--serve"],
            env=os.environ | {"PYTHONPATH": str(Path(arguments[0]).resolve(strict=True))},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as other:
            measure(other)


if __name__ == "__main__":
    main(sys.argv[1:])
