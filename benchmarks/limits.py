"""How reading scales, and how soon input past a limit is refused. Run: python -m benchmarks.limits

CPU time and peak memory. Each file is read in a process of its own, under a cap of 2 GB.
"""

import json
import random
import resource
import sys
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import hardwire as hw

CAP = 2 << 30


def moves(n):
    """A random machine with n states over 0 and 1, as (source, symbol, target)."""
    draw = random.Random(0).randrange
    return [(q, a, draw(n)) for q in range(n) for a in "01"]


def rows(n):
    table = moves(n)
    return [(q, table[2 * q][2], table[2 * q + 1][2]) for q in range(n)]


def lines(form, items):
    return "".join(form.format(*item) + "\n" for item in items)


def numbers(n):
    return ((k,) for k in range(n))


def jflap(kind, n, label):
    return (
        f'<structure><type>{kind}</type><automaton><state id="{n}"><initial/><final/></state>\n'
        + lines('<state id="{0}" name="q{0}"><x>1.0</x><y>1.0</y></state>', numbers(n))
        + lines("<transition><from>{0}</from><to>{2}</to>" + label + "</transition>", moves(n))
        + "</automaton></structure>"
    )


def words(n):
    return [(" ".join(f"{k:020b}"), k % 2) for k in range(n)]


# Each gives a file with n states, or n words.
LARGE = {
    "JFLAP fa": lambda n: jflap("fa", n, "<read>{1}</read>"),
    "JFLAP pda": lambda n: jflap("pda", n, "<read>{1}</read><pop>Z</pop><push>Z</push>"),
    "JFLAP turing": lambda n: jflap("turing", n, "<read>{1}</read><write/><move>R</move>"),
    "DOT": lambda n: (
        "digraph {\n__start0 -> s0\n"
        + lines('s{0} [label="s{0}"];', numbers(n))
        + lines('s{0} -> s{2} [label="{1}/x"];', moves(n))
        + "}"
    ),
    "AT&T": lambda n: lines("{0}\t{2}\ta{1}\ta{1}", moves(n)) + "0\n",
    "KISS2": lambda n: ".i 1\n.o 1\n" + lines("{1} s{0} s{2} 1", moves(n)),
    "Morphett": lambda n: lines("{0} {1} 1 r {2}", moves(n)),
    "turingmachine.io": lambda n: (
        "blank: 0\nstart state: 0\ntable:\n"
        + lines("  {0}:\n    0: {{R: {1}}}\n    1: {{write: 0, L: {2}}}", rows(n))
    ),
    "YAML": lambda n: (
        "kind: dfa\nstart: 0\naccepting: [0]\ntransitions:\n"
        + lines("  {0}: {{0: {1}, 1: {2}}}", rows(n))
    ),
    "JSON": lambda n: json.dumps(
        {"start": 0, "accepting": [0], "transitions": {q: {0: a, 1: b} for q, a, b in rows(n)}}
    ),
    "words: CSV": lambda n: "word,label\n" + lines("{0},{1}", words(n)),
    "words: JSON Lines": lambda n: lines('{{"word": "{0}", "label": {1}}}', words(n)),
    "words: Abbadingo": lambda n: f"{n} 2\n" + lines("{1} 20 {0}", words(n)),
}


def laughs():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    return f'<!DOCTYPE s [<!ENTITY e0 "a">{entities}]><structure>&e12;</structure>'


def mona(label):
    return f'digraph MONA_DFA {{ __start0 -> 1; 1 [peripheries=2]; 1 -> 1 [label="{label}"] }}'


def group(n):
    return "{" + " ".join(f"s{k}" for k in range(n)) + "}"


# All but the first are within the limit on bytes, so some other limit has to stop them.
EXCESSIVE = {
    "101 MB": lambda: "0" * 101_000_000,
    "XML, nested": lambda: "<a>" * 3_000_000,
    "XML, many tags": lambda: "<structure>" + "<a/>" * 24_000_000,
    "XML, many attributes": lambda: (
        "<structure " + lines('a{}=""', numbers(7_000_000)).replace("\n", " ") + "/>"
    ),
    "XML, entities": laughs,
    "JFLAP, ranges": lambda: jflap("fa", 1000, "<read>[!-\ud7ff]</read>"),
    "JFLAP fa, long label": lambda: jflap("fa", 1, f"<read>{'a' * 45_000_000}</read>"),
    "JFLAP pda, long label": lambda: jflap(
        "pda", 1, f"<read>{{1}}</read><push>{'a' * 45_000_000}</push>"
    ),
    "DOT, nested": lambda: "digraph " + "{" * 3_000_000,
    "DOT, one line": lambda: "digraph {" + "a->b " * 19_000_000 + "}",
    "DOT, one chain": lambda: "digraph {" + "a->" * 30_000_000 + "a}",
    "DOT, many names": lambda: "digraph {" + "a " * 45_000_000 + "}",
    "DOT, groups": lambda: f"digraph {{ {group(5000)} -> {group(5000)} }}",
    "DOT, many blocks": lambda: "digraph {" + "{}" * 45_000_000 + "}",
    "DOT, long label": lambda: 'digraph { a -> a [label="' + "a\\n" * 30_000_000 + '"] }',
    "DOT, many symbols": lambda: "digraph {" + lines("a->a[label=x{}]", numbers(900_000)) + "}",
    "DOT, long guard": lambda: mona("~a" + "|a" * 45_000_000),
    "DOT, many tracks": lambda: mona("X\\n" * 3_000_000),
    "DOT, long push": lambda: mona("a, Z | " + "A" * 95_000_000),
    "JFLAP, long expression": lambda: (
        f"<structure><type>re</type><expression>{'a+' * 450_000}a</expression></structure>"
    ),
    "table, many cells": lambda: "state\ta\n->p" + "\tp" * 45_000_000,
    "table, many transitions": lambda: (
        ("state" + lines(",a{}", numbers(9000)).replace("\n", "") + "\n->p,p\n")
        + lines("q{},p", numbers(900_000))
    ),
    "table, long cell": lambda: "|state|a|\n|-|-|\n|->p|" + "p " * 45_000_000,
    "AT&T, many lines": lambda: "0 0 a\n" * 16_000_000,
    "AT&T, one line": lambda: "0 0 " + "ab " * 33_000_000,
    "AT&T, many symbols": lambda: lines("0 0 a{}", numbers(3_000_000)),
    "AT&T, many transitions": lambda: "".join(f"{k} 0 a{k % 1000}\n" for k in range(3_000_000)),
    "AT&T, many subsets": lambda: (
        "0 0 a\n0 0 b\n0 1 a\n" + "".join(f"{k} {k + 1} a\n{k} {k + 1} b\n" for k in range(1, 60))
    ),
    "KISS2, many bits": lambda: ".i 40\n.o 1\n" + lines("{:040b} a a 1", numbers(2_000_000)),
    "KISS2, many transitions": lambda: (
        ".i 16\n.o 1\n" + lines("-" * 16 + " s{} s0 1", numbers(900_000))
    ),
    "Morphett, wildcards": lambda: (
        lines("{0} a a r {0}", numbers(100_000))
        + "".join(f"* {chr(k)} a r 0\n" for k in range(0x4E00, 0x5E00))
    ),
    "bbchallenge, one line": lambda: "1RB1LB_" * 14_000_000 + "1RB1LB",
    "YAML, nested": lambda: "kind: " + "[" * 3_000_000,
    "YAML, nested lists": lambda: "kind:\n" + "- " * 45_000_000,
    "YAML, aliases": lambda: (
        "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 10}]\n" for n in range(12))
    ),
    "JSON, nested": lambda: '{"a":' * 3_000_000,
    "JSON, many lists": lambda: '{"kind": [' + ("[" * 50 + "]" * 50 + ",") * 900_000 + "1]}",
    "words: many rows": lambda: "word,label\n" + "a,1\n" * 24_000_000,
    "words: many cells": lambda: "word,label" + "," * 99_000_000,
    "words: one long": lambda: "word,label\n" + "a" * 99_000_000 + ",1\n",
    "words: many long": lambda: "word,label\n" + ("a" * 1000 + ",1\n") * 98_000,
    "words: no header": lambda: "a" * 99_000_000,
    "words: nested": lambda: '{"word": ' + "[" * 99_000_000,
    "words: Abbadingo": lambda: "24000000 2\n" + "1 0\n" * 24_000_000,
}


def measured(name, path):
    """The CPU seconds and megabytes that reading takes, and the refusal if there is one."""
    resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    warnings.simplefilter("ignore", hw.HardwireWarning)
    read, refusal = hw.Sample.read if name.startswith("words") else hw.read, None
    began = time.process_time()
    try:
        read(path)
    except hw.HardwireError as error:
        refusal = str(error).removeprefix(f"{path}: ")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time() - began, peak / (1e6 if sys.platform == "darwin" else 1e3), refusal


def alone(name, text):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "file")
        path.write_text(text, encoding="utf-8")
        with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
            return pool.submit(measured, name, path).result()


def main():
    for name, text in LARGE.items():
        (small, _, _), (large, megabytes, refusal) = (alone(name, text(n)) for n in (10**4, 10**5))
        assert refusal is None, refusal
        print(
            f"{name:25} 10^5: {large:5.2f} s {megabytes:5.0f} MB, {large / small:4.1f} times 10^4"
        )
    for name, text in EXCESSIVE.items():
        seconds, megabytes, refusal = alone(name, text())
        assert refusal, name
        print(f"{name:25} refused: {seconds:5.2f} s {megabytes:5.0f} MB, {refusal[-50:]}")


if __name__ == "__main__":
    main()
