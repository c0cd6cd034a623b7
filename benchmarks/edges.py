"""Whether GRUs and LSTMs at the very edge of certification are right in torch and onnxruntime.

Run: python -m benchmarks.edges

It disturbs every weight of a small repaired model, and finds a new invariant, of ellipsoids or of
boxes in turn. Each trial bisects for the most further noise that the checker accepts, and then
raises one label's bias until the proved margin is almost 0.
"""

import argparse
import itertools
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import onnxruntime
import torch

import hardwire as hw
from benchmarks._models import Case, untrained
from hardwire.networks.base import FiniteNet
from hardwire.proofs import verdicts
from hardwire.proofs.checker.agreement import Goal
from hardwire.proofs.checker.arithmetic import FORMATS, Rejected
from hardwire.proofs.checker.dynamics import Dynamics
from hardwire.proofs.checker.invariant import Invariant
from hardwire.proofs.search import ellipsoids, recent
from hardwire.proofs.search.counterexamples import loops
from hardwire.proofs.search.runs import Runner
from hardwire.storage.bundle import bare, wrap

LANGUAGES = ("tomita4", "parity", "tomita6", "flipflop")
BEYOND = 0.1  # The control: how much further the bias is raised, where failures should appear.
_MARGIN, _REUSED = 1e-5, 8
_UNITS, _LENGTH, _SEARCH_STEPS = 6, 100, 400


def models(languages: tuple[str, ...]) -> Iterator[tuple[Case, FiniteNet]]:
    for language, cell in itertools.product(languages, ("gru", "lstm")):
        case = untrained(cell, _UNITS, language, seed=0)
        net = bare(hw.repair(case.network(), case.machine(), seconds=600))
        assert isinstance(net, FiniteNet)
        yield case, net


def moved(net: FiniteNet, direction: dict[str, np.ndarray], size: float) -> FiniteNet:
    arrays = net.weights()
    return net.with_arrays(
        arrays | {k: arrays[k] + size * v for k, v in direction.items()}, net.dtype
    )


def search(net: FiniteNet, machine: hw.DFA, kind: str) -> Invariant | None:
    goal, fmt = Goal.of(net, machine), FORMATS[net.dtype]
    if kind == "ellipsoids":
        steps = ellipsoids.find(Runner(net, goal, lambda word: None), fmt)
    else:
        steps = recent.find(Dynamics(net, fmt, affine=False), goal)
    try:
        for _ in range(_SEARCH_STEPS):
            next(steps)
    except StopIteration as end:
        found: Invariant = end.value
        return found
    except Rejected:
        pass
    return None


def largest(holds: Callable[[float], bool], low: float, high: float, halvings: int) -> float:
    for _ in range(halvings):
        middle = (low + high) / 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low


def noise(net: FiniteNet, random: np.random.Generator) -> dict[str, np.ndarray]:
    return {k: random.normal(size=v.shape) for k, v in net.weights().items() if k != "h0"}


def proved(
    languages: tuple[str, ...], random: np.random.Generator
) -> Iterator[tuple[Case, FiniteNet, Invariant]]:
    """For ever: disturbed models with their invariants, each ``_REUSED`` times."""
    turns = itertools.product(models(languages), ("ellipsoids", "boxes"))
    for (case, net), kind in itertools.cycle(turns):
        direction = noise(net, random)
        for size in 0.05 * random.uniform(0.5, 1) / 3 ** np.arange(3):
            if proof := search(disturbed := moved(net, direction, size), case.machine(), kind):
                yield from [(case, disturbed, proof)] * _REUSED
                break


def at_the_edge(
    net: FiniteNet, machine: hw.DFA, proof: Invariant, random: np.random.Generator
) -> tuple[FiniteNet, FiniteNet] | None:
    """A network that ``proof`` only just certifies, and one that is ``BEYOND`` it."""

    def margin(candidate: FiniteNet) -> float:
        verdict = verdicts.judge(candidate, machine, net.dtype, proof, lambda _: None)
        return (verdict.margin or 0.0) if verdict else 0.0

    direction, bias = noise(net, random), {"b_out": np.eye(2)[random.integers(2)]}
    # The tenth power spreads the halvings over many sizes, and a tight proof may allow none.
    root = largest(lambda r: margin(moved(net, direction, r**10)) > 0, 0, 0.8, 7)
    disturbed, rise = moved(net, direction, root**10), 0.0
    while (left := margin(edge := moved(disturbed, bias, rise))) > 2 * _MARGIN:
        rise += left - _MARGIN
    return (edge, moved(disturbed, bias, rise + BEYOND)) if left else None


def escapes(case: Case, proof: Invariant, words: np.ndarray) -> bool:
    """Whether torch's h ever leaves its node's box, or the shadow of its ellipsoid."""
    with torch.no_grad():
        states = case.model.rnn(case.model.embedding(torch.from_numpy(words)))[0].double().numpy()
    walk = itertools.accumulate(
        words.T, lambda n, a: proof.successor[n, a], initial=0 * words[:, 0]
    )
    nodes = np.array(list(walk))[1:].T
    if ((states < proof.low[nodes, :_UNITS]) | (states > proof.high[nodes, :_UNITS])).any():
        return True
    if proof.ellipsoids is None:
        return False
    inverses = np.linalg.pinv(proof.ellipsoids.generators[..., :_UNITS])
    offsets = states - proof.ellipsoids.centre[nodes, :_UNITS]
    noise = np.einsum("wtu,wtug->wtg", offsets, inverses[nodes])
    return bool((np.linalg.norm(noise, axis=2) > 1).any())


def trials(count: int, seed: int, languages: tuple[str, ...] = LANGUAGES) -> Counter[str]:
    random, counts = np.random.default_rng(seed), Counter[str]()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    with tempfile.TemporaryDirectory() as folder, np.errstate(all="ignore"):
        for case, net, proof in itertools.islice(proved(languages, random), count):
            if (found := at_the_edge(net, case.machine(), proof, random)) is None:
                counts["not brought to the edge"] += 1
                continue
            edge, beyond = found
            kind = "boxes" if proof.ellipsoids is None else "ellipsoids"
            pumped = [np.resize(v, _LENGTH) for v in itertools.islice(loops(len(net.alphabet)), 23)]
            words = np.vstack([case.words(random, 64, _LENGTH), pumped])
            words[64:, :3] = words[:23, :3]
            counts[f"{net.memory} with {kind}"] += 1
            case.model.load_state_dict(hw.export.to_state_dict(wrap(edge)))
            counts["wrong in torch"] += bool(case.mistakes(words).any())
            counts["outside the invariant in torch"] += escapes(case, proof, words)
            hw.export.to_onnx(wrap(edge), path := Path(folder, "net.onnx"))
            scores = onnxruntime.InferenceSession(path, options).run(None, {"tokens": words})[0]
            counts["wrong in onnxruntime"] += bool(
                (scores.argmax(axis=2) != case.labels(words)).any()
            )
            case.model.load_state_dict(hw.export.to_state_dict(wrap(beyond)))
            counts["control: wrong beyond the edge"] += bool(case.mistakes(words).any())
    return counts


def faults(counts: Counter[str]) -> int:
    return sum(count for name, count in counts.items() if name.startswith(("wrong", "outside")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=256, help="trials")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    torch.set_num_threads(1)
    counts = trials(options.count, options.seed)
    for name, count in sorted(counts.items()):
        print(f"{name}: {count:,}")
    if faults(counts):
        raise SystemExit("a certified model misbehaved")


if __name__ == "__main__":
    main()
