"""The table of memories. Each part is named, not imported, so that it loads only when used."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from hardwire.support.errors import require_choice


@dataclass(frozen=True, slots=True, kw_only=True)
class Memory:
    """One architecture.

    Attributes:
        title: Its name in words.
        holds: The strongest class of machine that it takes: finite, pushdown or turing.
        net: Its subclass of ``networks.base.Net``.
        build: ``(machine, Request) -> Iterator[Built]``: candidates, the best first. Untrusted.
        prove: ``(net, machine, arithmetic) -> Verdict``, from the stored weights. Quick.
        simulate: A module with ``run(net, word, max_steps)`` and ``trace(net, word, max_steps)``,
            and perhaps ``accepts_many(net, words)``.
        options: The fields of the request that the builder honours, besides ``dtype``.
        investigate: ``(net, machine, arithmetic, seconds) -> Verdict``: the slower search for a
            counterexample or a proof, tried when ``prove`` answers unknown.
        wrapper: The class that users get.
    """

    title: str
    holds: str
    net: str
    build: str
    prove: str
    simulate: str
    options: tuple[str, ...]
    investigate: str = "proofs.search.investigate:investigate"
    wrapper: str = "api.network:Network"
    dtype: str = "float32"

    def part(self, name: str) -> Any:
        return resolve_name(f"hardwire.{getattr(self, name)}")


_WIRED = ("bounds", "activation", "epsilon", "gain", "output_layers", "smallest_weights")

MEMORIES = {
    "slfocc": Memory(
        title="first-order network",
        holds="finite",
        net="networks.first_order:FirstOrderNet",
        build="encodings.first_order:build",
        prove="proofs.finite:prove",
        simulate="simulation.finite",
        options=(*_WIRED, "fewest_units"),
    ),
    "slsocc": Memory(
        title="second-order network",
        holds="finite",
        net="networks.second_order:SecondOrderNet",
        build="encodings.second_order:build",
        prove="proofs.finite:prove",
        simulate="simulation.finite",
        options=(*_WIRED, "fewest_units"),
    ),
    "lrsi": Memory(
        title="cascade of self-loops",
        holds="finite",
        net="networks.cascade:CascadeNet",
        build="encodings.cascade.build:build",
        prove="proofs.cascade:prove",
        simulate="simulation.finite",
        options=("activation", "output_layers", "fewest_units"),
    ),
    "wit": Memory(
        title="window on the input",
        holds="finite",
        net="networks.window:InputWindowNet",
        build="encodings.window:build",
        prove="proofs.window:prove",
        simulate="simulation.finite",
        options=("activation", "output_layers"),
    ),
    "ciir": Memory(
        title="window on the input and the output",
        holds="finite",
        net="networks.window:FeedbackWindowNet",
        build="encodings.window:build",
        prove="proofs.window:prove",
        simulate="simulation.finite",
        options=("activation", "output_layers"),
    ),
    "cpa": Memory(
        title="third-order network with a stack",
        holds="pushdown",
        net="networks.stack:StackNet",
        build="encodings.stack:build",
        prove="proofs.controller:prove",
        investigate="proofs.search.devices:investigate",
        simulate="simulation.devices",
        options=("bounds", "epsilon", "gain", "max_length", "stack"),
        wrapper="api.stack:StackNetwork",
    ),
    "ctm": Memory(
        title="first-order network with a tape",
        holds="turing",
        net="networks.tape:TapeNet",
        build="encodings.tape:build",
        prove="proofs.controller:prove",
        investigate="proofs.search.devices:investigate",
        simulate="simulation.devices",
        options=("bounds", "epsilon", "gain"),
    ),
    "rational": Memory(
        title="saturated-linear network",
        holds="turing",
        net="networks.rational:RationalNet",
        build="encodings.rational:build",
        prove="proofs.rational:prove",
        investigate="proofs.search.devices:investigate",
        simulate="simulation.rational",
        options=(),
        dtype="exact",
    ),
    "ctrn": Memory(
        title="continuous-time network",
        holds="finite",
        net="networks.ctrn:ContinuousNet",
        build="encodings.ctrn:build",
        prove="proofs.ctrn:prove",
        investigate="proofs.ctrn:investigate",
        simulate="simulation.ctrn",
        options=(),
        wrapper="api.ctrn:CTRN",
        dtype="float64",
    ),
    "predictor": Memory(
        title="next-symbol predictor",
        holds="finite",
        net="networks.predictor:PredictorNet",
        build="encodings.predictor:build",
        prove="proofs.predictor:prove",
        investigate="proofs.predictor:investigate",
        simulate="simulation.predictor",
        options=("epsilon",),
        wrapper="api.predictor:Predictor",
    ),
}

DEFAULT_MEMORY = {"finite": "slfocc", "pushdown": "cpa", "turing": "ctm"}


def lookup(name: str) -> Memory:
    require_choice("memory", name, tuple(MEMORIES))
    return MEMORIES[name]
