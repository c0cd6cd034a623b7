"""How long the command takes to start, against importing numpy. Wall time, the median of 15."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

COMMANDS = {
    "import numpy": ["-c", "import numpy"],
    "hardwire --help": ["-m", "hardwire", "--help"],
    "hardwire compile tomita4": ["-m", "hardwire", "compile", "tomita4"],
}


def main():
    times = {name: [] for name in COMMANDS}
    with tempfile.TemporaryDirectory() as folder:
        # An installed package has its bytecode, so let a checkout have it too.
        cached = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
        for _ in range(15):
            for name, arguments in COMMANDS.items():
                began = time.perf_counter()
                subprocess.run(
                    [sys.executable, *arguments], env=cached, capture_output=True, check=True
                )
                times[name].append(time.perf_counter() - began)
    medians = {name: statistics.median(seconds) for name, seconds in times.items()}
    for name, seconds in medians.items():
        print(f"{name}: {seconds:.3f} s, {seconds / medians['import numpy']:.1f} times numpy")


if __name__ == "__main__":
    main()
