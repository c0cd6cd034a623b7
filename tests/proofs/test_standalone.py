"""The second checker, on proofs made by hand from docs/proof-file.md and on those that we write."""

import ast
import copy
import json
import math
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np
import pytest

import hardwire as hw
from benchmarks._proof_runs import leaves, mutated, runs_wrongly
from hardwire.api.proof_file import prove, write_witness
from hardwire.api.verify import ask
from hardwire.proofs import standalone

SOURCE = Path(standalone.__file__)
U, T, ALPHA = 2.0**-24, 2.0**-126, 2.0**-20
HEADING = {"format": "hardwire-proof", "version": 1}


@pytest.fixture
def check(tmp_path, capsys):
    def status(proof, *options):
        path = tmp_path / "proof.json"
        path.write_bytes(proof if isinstance(proof, bytes) else json.dumps(proof).encode())
        answer = standalone.main([*options, "--", str(path)])
        status.out, err = capsys.readouterr()
        assert len(err.splitlines()) == (answer == 2)
        assert ("Proved" in status.out) == (answer == 0)
        return answer

    return status


@pytest.fixture(scope="module")
def lstm(tmp_path_factory):
    path = tmp_path_factory.mktemp("lstm") / "proof.json"
    assert prove(ask(hw.compile(hw.catalog.get("tomita4"), "lstm")), None, path)
    return json.loads(path.read_text())


def constant(*values):
    return {"op": "constant", "values": list(values)}


def machine(moves, outputs):
    return {"alphabet": list("ab")[: len(moves[0])], "start": 0, "next": moves, "output": outputs}


def one_step(step, before, after, arithmetic="float32"):
    """It holds if the last entry of ``step``, from the box ``before``, is in the box ``after``."""
    network = {
        "arithmetic": arithmetic,
        "labels": ["go", None],
        "softmax": False,
        "assumes": [],
        "start": [constant(*(low for low, _ in before))],
        "step": [
            {"op": "units"},
            *step,
            {"op": "take", "x": len(step), "places": [0] * len(before)},
        ],
        "scores": [constant(0.0, 1.0)],
    }
    boxes = [
        {"low": [low for low, _ in box], "high": [high for _, high in box]}
        for box in (before, [after] * len(before))
    ]
    invariant = {"boxes": boxes, "next": [[1], [None]], "empty_word": False}
    parts = {"machine": machine([[1], [1]], ["go", None]), "network": network}
    return copy.deepcopy(HEADING | parts | {"invariant": invariant})


def dot(*weights, fill=0.0, width=None):
    row = [list(pair) for pair in enumerate(weights)]
    matrix = {"width": width or len(weights), "fill": fill, "rows": [row]}
    return [{"op": "sum", "products": [{"x": 0, "matrix": matrix}], "values": []}]


def of_units(kind, *keys):
    takes = [{"op": "take", "x": 0, "places": [place]} for place in range(len(keys))]
    return [*takes, {"op": kind} | {key: place + 1 for place, key in enumerate(keys)}]


def widened(low, high, error):
    return low - error, high + error


def g(k):
    return math.expm1(k * U)


ADD, MULTIPLY = of_units("add", "left", "right"), of_units("multiply", "left", "right")
BLEND = of_units("blend", "share", "old", "new")
SIGMOID, TANH, EXP, SOFTPLUS, RELU = (
    of_units(kind, "x") for kind in ("sigmoid", "tanh", "exp", "softplus", "relu")
)
NORM = [{"op": "normalize", "x": 0, "epsilon": 1.0}]
LN2, BIG = math.log(2), 2.0**127
RULES = {  # The step, the box, and the interval that the page gives.
    "add": (ADD, [(1.0, 1.0), (-U / 4, U / 4)], (1 - U, 1 + 2 * U)),
    "multiply": (MULTIPLY, [(-2.0, 1.0), (-3.0, 5.0)], (-10, 6)),
    "multiply underflows": (MULTIPLY, [(T, T), (0.5, 0.5)], (0, T)),
    "subnormal weight": ([constant(T / 2)], [(0.0, 0.0)], (0, T / 2)),
    "sum": (dot(2.0, -1.0, 0.0), [(1.0, 2.0)] * 3, widened(0, 3, 6 * g(2))),
    "sum with a fill": (dot(0.0, fill=1.0, width=3), [(1.0, 1.0)] * 3, widened(2, 2, 2 * g(2))),
    "exact sum": (dot(1.0, 1.0), [(2.0**24 - 1,) * 2, (1.0, 1.0)], (2**24, 2**24)),
    "exact sum of each sign": (dot(1.0, -1.0), [(2.0**24,) * 2, (2.0**24 - 1,) * 2], (1, 1)),
    "sum beyond the bits": (
        dot(1.0, 1.0),
        [(2.0**24,) * 2, (1.0, 1.0)],
        widened(2**24 + 1, 2**24 + 1, g(2) * (2**24 + 1)),
    ),
    "sum underflows": (dot(0.5), [(T, T)], widened(T / 2, T / 2, g(1) * 2.5 * T + 2 * T)),
    "blend": (BLEND, [(0.25, 0.5), (4.0, 8.0), (-4.0, 0.0)], widened(-2, 4, 10 * g(3))),
    "blend underflows": (
        BLEND,
        [(2.0, 2.0), (0.0, 0.0), (0.0, 0.0)],
        widened(0, 0, 24 * T * (1 + g(3))),
    ),
    "blend of no share": (BLEND, [(0.0, 0.0), (4.0, 8.0), (1.0, 2.0)], (1, 2)),
    "relu": (RELU, [(-1.0, 2.0)], (0, 2)),
    "sigmoid": (SIGMOID, [(-128.0, 0.0)], widened(0, 0.5, ALPHA)),
    "sigmoid saturates": (SIGMOID, [(-200.0, -128.0)], (0, 0)),
    "sigmoid nearly saturates": (SIGMOID, [(-200.0, -127.0)], widened(0, 0, ALPHA)),
    "sigmoid is never just 1": (SIGMOID, [(4096.0, 8192.0)], widened(1, 1, ALPHA)),
    "tanh": (TANH, [(-1.0, 0.0)], widened(math.tanh(-1), 0, ALPHA)),
    "tanh of 0": (TANH, [(0.0, 0.0)], (0, 0)),
    "tanh saturates": (TANH, [(-30.0, -20.0)], (-1, -1)),
    "tanh nearly saturates": (TANH, [(19.0, 30.0)], widened(1, 1, ALPHA)),
    "exp": (EXP, [(0.0, 1.0)], (1 - 2 * ALPHA, math.e + ALPHA * (1 + math.e))),
    "exp of 0": (EXP, [(0.0, 0.0)], (1, 1)),
    "softplus": (SOFTPLUS, [(0.0, 0.0)], widened(LN2, LN2, ALPHA * (1 + LN2))),
    "normalize": (NORM, [(2.0, 2.0), (1.0, 1.0), (2.0, 2.0)], (1 - 36 * U, 1 + 36 * U)),
    "floored": ([{"op": "floored", "x": 0, "floors": 0}], [(0.0, 3.0), (1.0, 2.0)], (1, 3)),
}


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_gives_the_interval_of_the_page_and_no_less(check, rule):
    step, before, (low, high) = RULES[rule]
    down, up = (abs(end) * 1e-13 or 1e-300 for end in (low, high))
    if rule == "normalize":  # Its low end is within one float of the bound on the scale.
        assert check(one_step(step, before, (1 - 35 * U + down, 2))) == 1
        low += U
        down += U
    assert check(one_step(step, before, (low - down, high + up))) == 0
    assert check(one_step(step, before, (low + down, high + 1))) == 1
    assert check(one_step(step, before, (low - 1, high - up))) == 1


@pytest.mark.parametrize(
    ("step", "before"),
    [
        (ADD, [(BIG, BIG)] * 2),
        (MULTIPLY, [(BIG, BIG), (2.0, 2.0)]),
        (dot(4.0, 4.0, -4.0), [(BIG / 4, BIG / 4)] * 3),
        (dot(4.0, -4.0), [(0.0, BIG / 4)] * 2),
        (dot(T, T), [(BIG, BIG)] * 2),  # The units' own sum overflows, if they are added first.
        (BLEND, [(0.0, 0.0), (BIG, BIG), (0.0, 0.0)]),
        (BLEND, [(2.0**100,) * 2] * 3),
        (EXP, [(0.0, 89.0)]),
        (EXP, [(0.0, BIG)]),
        (NORM, [(0.0, 2.0**51)]),
        ([NORM[0] | {"epsilon": 2.0**-61}], [(1.0, 1.0)]),
        ([NORM[0] | {"epsilon": 1.5}], [(1.0, 1.0)]),
        (RELU, [(0.0, 2 * BIG)]),
    ],
)
def test_what_may_overflow_or_is_out_of_range_fails(check, step, before):
    assert check(one_step(step, before, (-1e300, 1e300))) == 1
    assert "at operation" in check.out


def test_exact_arithmetic_neither_rounds_nor_saturates(check):
    assert check(one_step(ADD, [(1.0, 1.0), (U / 4, U / 4)], (1 + U / 4,) * 2, "exact")) == 0
    assert check(one_step(TANH, [(30.0, 30.0)], (1.0, 1.0), "exact")) == 1
    assert check(one_step(SIGMOID, [(-900.0, -900.0)], (0.0, 0.0), "exact")) == 1
    assert check(one_step(SIGMOID, [(-1e300, 1e300)], (0.0, 1.0), "exact")) == 0


@pytest.mark.parametrize("name", ["exp", "sigmoid", "tanh", "softplus"])
def test_the_bounds_hold_the_true_value_closely(name):
    truths = {"exp": mpmath.exp, "tanh": mpmath.tanh, "sigmoid": mpmath.sigmoid}
    function = truths.get(name, lambda x: mpmath.log1p(mpmath.exp(x)))
    with mpmath.workprec(6000):
        for size in (0.0, 1e-300, 1e-40, 1e-9, 0.3, 1.0, 19.0, 90.0, 700.0, 1999.0):
            for x in (size, -size):
                ends = standalone.bounds(name, Fraction(x))
                low, high = (mpmath.mpf(end.numerator) / end.denominator for end in ends)
                assert low <= function(mpmath.mpf(x)) <= high
                assert high - low <= 2.0**-100 * max(1, high)


def test_each_condition_of_the_claim_is_asked(check):
    def changed(part, **fields):
        proof = one_step(RELU, [(0.0, 0.0)], (0.0, 0.0))
        proof[part] |= fields
        return proof

    assert check(changed("network")) == 0
    assert "but the empty one" in check.out
    assert check(changed("network", start=[constant(1.0)])) == 1
    assert check(changed("network", scores=[constant(1.0, 1.0)])) == 1
    assert check(changed("network", labels=["go", "other"])) == 1
    assert check(changed("invariant", empty_word=True)) == 1
    assert check(changed("invariant", next=[[None], [None]])) == 1
    for lead, answer in ((4 * ALPHA, 1), (5 * ALPHA, 0)):
        assert check(changed("network", softmax=True, scores=[constant(0.0, lead)])) == answer
    returning = changed("machine", next=[[0], [0]])
    returning["invariant"]["next"] = [[0], [0]]
    assert check(returning) == 1
    assert check(changed("machine", next=[[0], [0]], output=[None, None])) == 1  # It is not stuck.


def counter(period, **fields):
    moves = [[(state + 1) % period, state] for state in range(period)]
    witness = {"kind": "cycle", "prefix": [], "loop": ["a"], "suffix": [], "period": period}
    witness |= {"rules_out": ["diagonal", "mamba"]} | fields
    return HEADING | {"machine": machine(moves, ["y"] + ["n"] * (period - 1)), "witness": witness}


def lookalikes(outputs=("n", "n", "y", "n"), **fields):
    witness = {"kind": "lookalikes", "left": [], "right": ["b"], "loop": ["a"], "suffix": ["b"]}
    witness |= {"same_outputs": False, "rules_out": ["wit"]} | fields
    moves = [[0, 1], [1, 2], [2, 3], [3, 3]]
    return HEADING | {"machine": machine(moves, list(outputs)), "witness": witness}


@pytest.mark.parametrize(
    ("proof", "answer"),
    [
        (counter(3, loop=["a", "b"], rules_out=["lrsi", "signed-diagonal"]), 0),
        (counter(3, rules_out=["lrsi"]), 1),
        (counter(4, rules_out=["signed-diagonal"]), 1),
        (counter(3, rules_out=["wit"]), 1),
        (counter(3, loop=[]), 1),
        (counter(3, loop=["b"]), 1),
        (counter(1), 1),
        (counter(3) | {"witness": counter(6)["witness"]}, 1),
        (counter(4) | {"witness": counter(2)["witness"]}, 1),
        (counter(2) | {"machine": machine([[1, 0], [2, 1], [1, 2]], ["n", "n", "y"])}, 1),
        (counter(2) | {"machine": machine([[1, 0], [0, 1]], ["y", None])}, 1),
        (counter(3, loop=["c"]), 2),
        (counter(3, kind="pump"), 2),
        (lookalikes(same_outputs=True, rules_out=["wit", "ciir"]), 0),
        (lookalikes(("n", "n", None, "n")), 0),
        (lookalikes(("n", "n", None, "y"), suffix=["b", "b"]), 1),
        (lookalikes(("m", "n", "y", "n")), 0),
        (lookalikes(("m", "n", "y", "n"), same_outputs=True), 1),
        (lookalikes(rules_out=["ciir"]), 1),
        (lookalikes(rules_out=["lrsi"]), 1),
        (lookalikes(right=[]), 1),
        (lookalikes(loop=["b"]), 1),
        (lookalikes(loop=[]), 1),
    ],
)
def test_each_condition_of_a_witness_is_asked(check, proof, answer):
    assert check(proof) == answer


@pytest.mark.parametrize("memory", ["lrsi", "wit", "ciir", "diagonal", "signed-diagonal"])
def test_the_witnesses_that_we_write_hold(tmp_path, memory):
    language = hw.catalog.get("tomita7" if memory in ("wit", "ciir") else "tomita6")
    with pytest.raises(hw.Impossible) as answer:
        hw.compile(language, memory)
    assert write_witness(language, [answer.value.witness], tmp_path / "witness.json")
    assert standalone.main([str(tmp_path / "witness.json")]) == 0


def test_a_value_of_a_wrong_type_anywhere_is_no_proof_file(check, lstm):
    proof = copy.deepcopy(lstm)
    for count, (holder, key) in enumerate(list(leaves(proof))):
        old = holder[key]
        wrong = {int: (True, float(old == 1), -1), float: (True, "1", math.nan, math.inf, 10**400)}
        choices = (*wrong.get(type(old), (0,)), [], {})
        holder[key] = choices[count % len(choices)]
        assert check(proof) == 2, (key, old, holder[key])
        holder[key] = old


def test_damaged_text_is_no_proof_file(check, lstm, tmp_path):
    text = json.dumps(lstm).encode()
    repeated = text.replace(b'"version": 1', b'"version": 1, "version": 1')
    cuts = [text[:length] for length in range(0, len(text), 97)]
    for damaged in (
        *cuts,
        repeated,
        b"[" * 10**6,
        b"[]",
        b"\xff",
        b"9" * 10**5,
        text + b" " * 2**26,
    ):
        assert check(damaged) == 2
    for arguments in ([], ["--what"], [str(tmp_path)], [str(tmp_path / "absent")]):
        assert standalone.main(arguments) == 2


@pytest.mark.parametrize(
    "step",
    [
        [constant(0.1)],
        [constant(2.0**-150)],
        [constant(2.0**128)],
        [{"op": "relu", "x": 1}],
        [{"op": "relu"}],
        [{"op": "winner", "x": 0}],
        [{"op": "column", "by_letter": [[1.0], [1.0]]}],
        [constant(1.0, 2.0), constant(1.0, 2.0, 3.0), {"op": "add", "left": 1, "right": 2}],
        [constant(), {"op": "floored", "x": 0, "floors": 1}],
        dot(1.0, 1.0),
        [{"op": "join", "parts": [place, place]} for place in range(19)],
        [{"op": "join", "parts": [place, place]} for place in range(200)],
    ],
)
def test_a_bad_program_is_no_proof_file_even_if_the_proof_fails_earlier(check, step):
    proof = one_step(step, [(0.0, 0.0)], (0.0, 0.0))
    proof["network"]["start"] = [constant(1.0)]
    assert check(proof) == 2


def test_repeated_products_do_not_lengthen_the_numbers(check):
    squares = [{"op": "blend", "share": place, "old": place, "new": 0} for place in range(200)]
    assert check(one_step(squares, [(0.3, 0.3)], (0.0, 1.0), "exact")) == 0


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # A mutated network may overflow.
def test_no_mutated_proof_is_accepted_that_runs_wrongly(check, lstm, tmp_path):
    random, wrong = np.random.default_rng(0), 0
    for _ in range(80):
        proof = mutated(lstm, random, tmp_path / "mutated.json")
        if (answer := check(proof)) < 2 and runs_wrongly(proof, random):
            assert answer == 1
            wrong += 1
    assert wrong >= 10


def test_a_word_is_shown_and_the_files_text_is_escaped(check, lstm):
    proof = copy.deepcopy(lstm)
    proof["network"]["assumes"] = ["\x1b[2J\n\ud800"]
    assert check(proof, "--word=1000") == 0
    assert r"'\x1b[2J\n\ud800'" in check.out
    shown = [json.loads(line.split(" is in ")[1][:-1]) for line in check.out.splitlines()[:10]]
    assert [shown[at + 1][0] > shown[at][1] for at in range(0, 10, 2)] == [True] * 4 + [False]
    assert check(proof, "--word=12") == 2
    proof["machine"]["alphabet"] = ["zero", "one"]
    assert check(proof, "--word=one zero") == 0
    assert check.out.count("The score") == 6


def test_it_runs_alone_and_is_short(lstm, tmp_path):
    shutil.copy(SOURCE, tmp_path)
    (tmp_path / "proof.json").write_text(json.dumps(lstm))
    command = [sys.executable, "-I", "-S", SOURCE.name, "proof.json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("Proved: in float32 arithmetic")
    source = SOURCE.read_text(encoding="utf-8")
    assert len(source.splitlines()) <= 500
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            assert {alias.name for alias in node.names} <= sys.stdlib_module_names
        elif isinstance(node, ast.ImportFrom):
            assert node.module.partition(".")[0] in sys.stdlib_module_names
