"""CPU time and memory to draw large machines and networks as PNG, Graphviz included."""

import os
import tracemalloc

import hardwire as hw


def measure(name, subject, *word, **options):
    def job():
        return hw.draw(subject, *word, **options).png()

    start = sum(os.times()[:4])
    job()
    seconds = sum(os.times()[:4]) - start
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"{name:58} {seconds:5.1f} s {peak / 1e6:5.0f} MB")


def main():
    machine, beaver = hw.catalog.random_dfa(1_000_000, 2), hw.compile(hw.catalog.get("bb5"))
    net = hw.compile(machine)
    hw.draw(beaver, view="tape", max_steps=100_000).png()  # This loads the libraries.
    measure("diagram of 1,000,000 states, with a word", machine, "0110100110")
    measure(f"weights of {net.units:,} units", net, view="weights")
    measure("their run on 10 symbols", net, "0110100110", view="run")
    measure("tape of bb5 for 1,000,000 moves", beaver, view="tape", max_steps=1_000_000)


if __name__ == "__main__":
    main()
