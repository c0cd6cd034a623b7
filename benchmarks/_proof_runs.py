"""What the network and the machine of a proof file do when run, and changes to such a file."""

import contextlib
import copy
import io
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

from hardwire.networks.floats import rounded
from hardwire.proofs import standalone

_FUNCTIONS = {
    "relu": lambda x: np.maximum(x, 0),
    "sigmoid": expit,
    "tanh": np.tanh,
    "exp": np.exp,
    "softplus": lambda x: np.logaddexp(x, 0),
}
_SWAPS = (tuple(_FUNCTIONS), ("add", "multiply"), ("float64", "float32", "float16", "bfloat16"))


def status(path: Path) -> int:
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        return standalone.main([str(path)])


def _dense(matrix: Any) -> np.ndarray:
    weights = np.full((len(matrix["rows"]), matrix["width"]), float(matrix["fill"]))
    for row, listed in zip(weights, matrix["rows"], strict=True):
        for column, weight in listed:
            row[column] = weight
    return weights


def evaluate(program: Any, dtype: str, units: Any, letters: np.ndarray) -> np.ndarray:
    """A batch through a program, with every product and partial sum rounded to the format."""

    def fit(values: Any) -> np.ndarray:
        return rounded(values, dtype).astype(np.float64)

    results: list[np.ndarray] = []
    for op in program:
        kind = op["op"]
        x = results[op["x"]] if "x" in op else None
        if kind == "units":
            value = units
        elif kind == "constant":
            value = np.tile(op["values"], (len(letters), 1))
        elif kind == "column":
            value = np.array(op["by_letter"])[letters]
        elif kind == "take":
            value = x[:, op["places"]]
        elif kind == "join":
            value = np.hstack([results[part] for part in op["parts"]])
        elif kind in ("add", "multiply"):
            value = getattr(np, kind)(results[op["left"]], results[op["right"]])
        elif kind == "blend":
            share, old, new = (results[op[key]] for key in ("share", "old", "new"))
            value = fit(share * fit(old - new)) + new
        elif kind == "normalize":
            value = x / np.sqrt((x * x).mean(axis=1, keepdims=True) + op["epsilon"])
        elif kind == "floored":
            value = np.maximum(x, results[op["floors"]].max(axis=1, keepdims=True))
        elif kind == "sum":
            terms = [results[place] for place in op["values"]]
            for product in op["products"]:
                matrices = product.get("by_letter") or [product["matrix"]]
                weights = np.array(list(map(_dense, matrices)))[letters % len(matrices)]
                terms.extend(fit(weights * results[product["x"]][:, None]).transpose(2, 0, 1))
            value = np.zeros((len(letters), 1))
            for term in terms:
                value = fit(value + term)
        else:
            value = _FUNCTIONS[kind](x)
        results.append(fit(value))
    return results[-1]


def words(symbols: int, random: np.random.Generator) -> np.ndarray:
    """Every beginning of 6 symbols, each continued at random to 20."""
    heads = np.array(list(itertools.product(range(symbols), repeat=6)))
    return np.hstack([heads, random.integers(symbols, size=(len(heads), 14))])


def runs_wrongly(proof: Any, random: np.random.Generator) -> bool:
    if "witness" in proof:
        return not _witness_holds(proof["machine"], proof["witness"])
    machine, network = proof["machine"], proof["network"]
    dtype = network["arithmetic"].replace("exact", "float64")
    batch = words(len(machine["alphabet"]), random)
    states, live = np.full(len(batch), machine["start"]), np.ones(len(batch), dtype=bool)
    places = {label: place for place, label in enumerate(network["labels"])}
    wanted = np.array([places.get(output, -1) for output in machine["output"]])
    is_stuck = np.array([output is None for output in machine["output"]])
    is_stuck[machine["start"]] = False
    units = evaluate(network["start"], dtype, None, batch[:, 0])
    for length, letters in enumerate(batch.T):
        scores = evaluate(network["scores"], dtype, units, letters)
        is_tied = (scores == scores.max(axis=1, keepdims=True)).sum(axis=1) != 1
        is_wrong = is_tied | (scores.argmax(axis=1) != wanted[states])
        if (length or proof["invariant"]["empty_word"]) and (is_wrong & live).any():
            return True
        live &= ~is_stuck[states]
        units = evaluate(network["step"], dtype, units, letters)
        states = np.array(machine["next"])[states, letters]
    return False


def _witness_holds(machine: Any, witness: Any) -> bool:
    def outputs(head: str, repeats: int) -> list[str | None]:
        states = [machine["start"]]
        for symbol in witness[head] + witness["loop"] * repeats + witness["suffix"]:
            states.append(machine["next"][states[-1]][machine["alphabet"].index(symbol)])
        return [machine["output"][state] for state in states[len(witness[head]) :]]

    if witness["kind"] == "cycle":
        said = [outputs("prefix", repeats)[-1] for repeats in range(40)]
        periods = [period for period in range(1, 20) if said[period:] == said[:-period]]
        return periods[:1] == [witness["period"]] != [1]
    pairs = [(outputs("left", repeats), outputs("right", repeats)) for repeats in range(40)]
    same = witness["same_outputs"]
    return all(a[-1] != b[-1] and (a[:-1] == b[:-1] or not same) for a, b in pairs)


def leaves(holder: Any) -> Iterator[tuple[Any, Any]]:
    """Each container and key of a value that the checker reads."""
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        if isinstance(holder[key], dict | list):
            yield from leaves(holder[key])
        elif key != "name":
            yield holder, key


def mutated(proof: Any, random: np.random.Generator, path: Path) -> Any:
    """A copy, also written to ``path``, with one or two values changed to others of their type."""
    proof = copy.deepcopy(proof)
    dtype = proof.get("network", {}).get("arithmetic", "exact").replace("exact", "float64")
    parts = [
        key for key in ("machine", "witness", "invariant", "network", "network") if key in proof
    ]
    for _ in range(random.integers(1, 3)):
        found = list(leaves(proof[random.choice(parts)]))
        holder, key = found[random.integers(len(found))]
        old = holder[key]
        if isinstance(old, bool):
            holder[key] = not old
        elif isinstance(old, float):
            change = random.normal() * 10 ** random.uniform(-4, 0.5)
            new = float(rounded(old + change * (abs(old) or 1), dtype))
            holder[key] = new if np.isfinite(new) else 0.0
        elif isinstance(old, str):
            groups = (*_SWAPS, proof["machine"]["alphabet"], ("accept", "reject"))
            holder[key] = str(random.choice(next((g for g in groups if old in g), [old])))
        else:
            holder[key] = abs((old or 0) + int(random.choice([-2, -1, 1])))
    path.write_text(json.dumps(proof))
    return proof
