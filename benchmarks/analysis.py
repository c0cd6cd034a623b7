"""``analyze`` and the cascade on the MLRegTest files. Run: python -m benchmarks.analysis"""

import time

import hardwire as hw
from tests import corpus


def main() -> None:
    print("file, analyze in wall s, in CPU s, monoid (published), cascade units, compile in CPU s")
    for entry in corpus.MANIFEST:
        if entry["format"] != "att":
            continue
        machine = hw.read(corpus.ROOT / entry["file"])
        wall, cpu = time.perf_counter(), time.process_time()
        analysis = hw.analyze(machine)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        published = entry["published"]["syntactic_monoid_size"]
        line = f"{entry['file']:28} {wall:5.1f} {cpu:5.1f} {analysis.monoid_size:5} ({published})"
        if analysis.memories["lrsi"].verdict == "possible":
            began = time.process_time()
            units = hw.compile(machine, memory="lrsi").units
            line += f" {units:5} {time.process_time() - began:5.2f}"
        print(line, flush=True)


if __name__ == "__main__":
    main()
