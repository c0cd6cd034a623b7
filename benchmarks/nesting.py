"""Time and memory of the stack network on deeply nested brackets, and the time to certify."""

import time
import tracemalloc

import hardwire as hw


def nested(depth):
    return "([" * (depth // 2) + "])" * (depth // 2)


def seconds(job):
    start = time.process_time()
    assert job()
    return time.process_time() - start


def peak_bytes(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main():
    net = hw.compile(hw.catalog.get("dyck2"))
    assert not net.accepts(nested(100_000)[:-1] + "]")  # This loads the compiled loop, too.
    print("    depth  seconds  ns/symbol  bytes/symbol")
    for depth in (100_000, 1_000_000, 4_000_000):
        word = nested(depth)
        took = min(seconds(lambda word=word: net.accepts(word)) for _ in range(3))
        held = peak_bytes(lambda word=word: net.accepts(word))
        print(f"{depth:9,} {took:8.3f} {1e9 * took / len(word):10.0f} {held / len(word):13.0f}")
    machine = hw.catalog.random_turing(100, 20)
    took = seconds(lambda: hw.compile(machine).certificate)
    print(f"a Turing machine of 100 states and 20 symbols compiles and certifies in {took:.1f} s")


if __name__ == "__main__":
    main()
