"""The registry of architectures. Each part is named, not imported, so it loads only when used."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

from hardwire.support.errors import HardwireError, require_choice

GENERAL_SEARCH = "proofs.search.graph"


@dataclass(frozen=True, slots=True, kw_only=True)
class Memory:
    """One architecture. The defaults suit a finite-state network with an equation.

    Attributes:
        title: Its name in words.
        net: Its subclass of ``networks.base.Net``.
        build: ``(machine, Request) -> Iterator[Built]``: candidates, the best first. It raises
            ``Obstructed`` with a witness if there is none.
        guarantee: For ``analyze``, why it holds a machine that no witness rules out.
        aliases: Other names that users may give.
        holds: The strongest class of machine that it takes: finite, pushdown or turing.
        options: The fields of the request that the builder honours, besides ``dtype``.
        refusals: The jobs that do not apply to it, each with the true reason and a remedy. The jobs
            are ``analyze``, ``extract``, ``from_weights``, ``onnx``, ``stock`` and ``torch``.
        limitation: The theorem that a witness against it must satisfy, if there is one.
        finding: ``(Question) -> Finding``, for ``analyze``.
        effort: The share of the time left that this finding may take.
        is_classical: Whether it is from the thesis or its time. ``analyze`` answers those first.
        propose: The quick search for a proof, as ``proofs.attempts`` describes a search.
        guess: ``(net, budget) -> Automaton``: what the units seem to follow, for ``extract``.
        investigate: The slower search for a counterexample or a proof.
        failure: The trusted confirmation of a counterexample.
        simulate: A module with ``run(net, word, max_steps)`` and ``trace(net, word, max_steps)``,
            and perhaps ``run_many(net, words)`` and ``accepts_many(net, words)``.
        module: Its trainable torch module.
        wrapper: The class that users get.
        variants: Subclasses of ``net`` that a saved file may hold, by their names there.
        is_discrete: False for continuous time, in which even few units have endless states.
        has_boxes: Whether an invariant of boxes can prove its labels, as a repair and a proof
            file need.
        predicts: Whether it gives probabilities, and not the label with the highest score.
    """

    title: str
    net: str
    build: str
    guarantee: str = ""
    aliases: tuple[str, ...] = ()
    holds: str = "finite"
    options: tuple[str, ...] = ()
    dtype: str = "float32"
    refusals: Mapping[str, str] = field(default_factory=dict)
    limitation: str | None = None
    finding: str = "analysis.deciding:universal_finding"
    effort: float = 1 / 4
    is_classical: bool = False
    propose: str = f"{GENERAL_SEARCH}:propose"
    guess: str | None = f"{GENERAL_SEARCH}:guess"
    investigate: str = "proofs.search.investigate:investigate"
    failure: str = "proofs.failures.finite:confirm"
    simulate: str = "simulation.finite"
    module: str = "export.modules.finite:Finite"
    wrapper: str = "api.network:Network"
    variants: Mapping[str, str] = field(default_factory=dict)
    is_discrete: bool = True
    has_boxes: bool = True
    predicts: bool = False

    @property
    def is_finite_state(self) -> bool:
        """Whether its whole memory is a fixed number of floats."""
        return self.holds == "finite" and self.is_discrete

    def part(self, name: str) -> Any:
        return resolve(getattr(self, name))

    def search(self, name: str, net: object) -> Any:
        """``propose`` or ``guess``. A subclass may have another equation than the entry's own."""
        if type(net) is not self.part("net") and self.is_finite_state:
            return resolve(f"{GENERAL_SEARCH}:{name}")
        return None if getattr(self, name) is None else self.part(name)

    def require(self, job: str) -> None:
        if job in self.refusals:
            raise HardwireError(self.refusals[job])


def resolve(part: str) -> Any:
    return resolve_name(f"hardwire.{part}")


_WIRED = ("bounds", "activation", "epsilon", "gain", "output_layers", "smallest_weights")


def _not_finite_state(name: str) -> dict[str, str]:
    return {
        "onnx": f"ONNX export is for the finite-state memories, and {name} is not one. "
        "Export its arrays as .npz.",
        "stock": f"torch.nn.RNN cannot run this {name} network. It needs a finite-state memory. "
        "Export its arrays as .npz.",
    }


def _with_devices(name: str) -> dict[str, Any]:
    """What the networks with a stack, tapes or registers have in common."""
    arrays_alone = f"arrays alone do not make a {name} network. Use compile, load or from_torch."
    return {
        "is_classical": True,
        "refusals": _not_finite_state(name) | {"from_weights": arrays_alone},
        "guess": None,
        "has_boxes": False,
        "investigate": "proofs.search.devices:investigate",
        "failure": "proofs.failures.devices:confirm",
    }


def _linear_recurrence(name: str) -> dict[str, Any]:
    """What the layers that no framework ships have in common."""
    return {
        "refusals": {
            "stock": f"torch ships no layer that can run a {name} network. Use to_torch, or "
            "export to ONNX or .npz."
        },
        "propose": "proofs.search.points:propose",
        "guess": "proofs.search.points:guess",
    }


_BY_PATTERNS: dict[str, Any] = {
    "is_classical": True,
    "options": (*_WIRED, "fewest_units"),
    "propose": "proofs.search.patterns:propose",
    "guess": "proofs.search.patterns:guess",
}
_WINDOW: dict[str, Any] = {
    "is_classical": True,
    "build": "encodings.window:build",
    "options": ("activation", "output_layers"),
    "finding": "analysis.deciding:window_finding",
    "propose": "proofs.search.window:propose",
    "guess": None,
    "has_boxes": False,
    "module": "export.modules.finite:Window",
}

MEMORIES = {
    "slfocc": Memory(
        title="first-order network",
        aliases=("rnn", "elman"),
        net="networks.first_order:FirstOrderNet",
        build="encodings.first_order:build",
        guarantee="state splitting holds any finite machine (Theorem 4-3)",
        variants={
            "imported": "networks.imported_rnn:ImportedRNN",
            "stock": "networks.rnn:RNNNet",
        },
        **_BY_PATTERNS,
    ),
    "slsocc": Memory(
        title="second-order network",
        aliases=("second-order",),
        net="networks.second_order:SecondOrderNet",
        build="encodings.second_order:build",
        guarantee="one unit for each state holds any finite machine (section 4.5.1)",
        **_BY_PATTERNS,
    ),
    "lrsi": Memory(
        title="cascade of self-loops",
        aliases=("cascade",),
        net="networks.cascade:CascadeNet",
        build="encodings.cascade.build:build",
        guarantee="a cascade holds any machine that has no forbidden cycle",
        options=("activation", "output_layers", "fewest_units"),
        limitation="proofs.checker.limitations:CASCADE",
        finding="analysis.deciding:cascade_finding",
        effort=3 / 4,
        is_classical=True,
        propose="proofs.search.cascade:propose",
        guess="proofs.search.cascade:guess",
        module="export.modules.finite:Cascade",
    ),
    "wit": Memory(
        title="window on the input",
        net="networks.window:InputWindowNet",
        guarantee="the last few symbols decide the output",
        limitation="proofs.checker.limitations:INPUT_WINDOW",
        **_WINDOW,
    ),
    "ciir": Memory(
        title="window on the input and the output",
        net="networks.window:FeedbackWindowNet",
        guarantee="the last few symbols and outputs decide the next output",
        limitation="proofs.checker.limitations:FEEDBACK_WINDOW",
        **_WINDOW,
    ),
    "cpa": Memory(
        title="third-order network with a stack",
        holds="pushdown",
        net="networks.stack:StackNet",
        build="encodings.stack:build",
        guarantee="its controller holds any finite machine, and with the stack any pushdown "
        "automaton",
        options=("bounds", "epsilon", "gain", "max_length", "stack"),
        propose="proofs.search.controllers:propose_for_stack",
        simulate="simulation.devices",
        module="export.modules.stack:Pushdown",
        wrapper="api.stack:StackNetwork",
        **_with_devices("cpa"),
    ),
    "ctm": Memory(
        title="first-order network with a tape",
        holds="turing",
        net="networks.tape:TapeNet",
        build="encodings.tape:build",
        guarantee="its controller holds any finite machine, and with the tape any Turing machine",
        options=("bounds", "epsilon", "gain"),
        propose="proofs.search.controllers:propose_for_tape",
        simulate="simulation.devices",
        module="export.modules.tape:Tape",
        **_with_devices("ctm"),
    ),
    "rational": Memory(
        title="saturated-linear network",
        holds="turing",
        net="networks.rational:RationalNet",
        build="encodings.rational:build",
        guarantee="saturated-linear units hold any machine, in exact arithmetic",
        dtype="exact",
        propose="proofs.search.controllers:propose_for_registers",
        simulate="simulation.rational",
        module="export.modules.tape:Registers",
        **_with_devices("rational"),
    ),
    "ctrn": Memory(
        title="continuous-time network",
        net="networks.ctrn:ContinuousNet",
        build="encodings.ctrn:build",
        guarantee="a clocked network holds any finite machine",
        dtype="float64",
        refusals={
            **_not_finite_state("ctrn"),
            "torch": "a ctrn network runs in continuous time, so it has no torch module. "
            "Export its arrays with to_npz.",
        },
        is_classical=True,
        propose="proofs.search.ctrn:propose",
        guess=None,
        investigate="proofs.search.ctrn:investigate",
        failure="proofs.failures.ctrn:confirm",
        simulate="simulation.ctrn",
        wrapper="api.ctrn:CTRN",
        has_boxes=False,
        is_discrete=False,
    ),
    "predictor": Memory(
        title="next-symbol predictor",
        net="networks.predictor:PredictorNet",
        build="encodings.predictor:build",
        options=("epsilon",),
        refusals={
            "analyze": "analyze is about outputs, and a predictor gives probabilities. It holds "
            "any stochastic automaton: compile one.",
            "extract": "a predictor gives probabilities, which extract cannot recover. Verify it "
            "against a stochastic automaton, or train an acceptor.",
        },
        is_classical=True,
        propose="proofs.search.predictor:propose",
        guess=None,
        investigate="proofs.search.predictor:investigate",
        failure="proofs.failures.predictor:confirm",
        simulate="simulation.predictor",
        wrapper="api.predictor:Predictor",
        has_boxes=False,
        predicts=True,
    ),
    "lstm": Memory(
        title="long short-term memory",
        net="networks.lstm:LSTMNet",
        build="encodings.lstm:build",
        variants={"mixed": "networks.mixed:MixedLSTMNet"},
        propose="proofs.search.lstm:propose",
        guarantee="two gates that test the rank of the last state hold any finite machine",
    ),
    "gru": Memory(
        title="gated recurrent unit",
        net="networks.gru:GRUNet",
        build="encodings.gru:build",
        variants={"mixed": "networks.mixed:MixedGRUNet"},
        propose="proofs.search.points:propose",
        guarantee="two gates that test the rank of the last state hold any finite machine",
    ),
    "linear": Memory(
        title="linear recurrence",
        net="networks.linear:LinearNet",
        build="encodings.linear_recurrence:build",
        guarantee="a matrix for each symbol holds any finite machine",
        module="export.modules.finite:Linear",
        **_linear_recurrence("linear"),
    ),
    "diagonal": Memory(
        title="diagonal recurrence",
        net="networks.diagonal:DiagonalNet",
        build="encodings.diagonal:build",
        guarantee="layers of latches hold any star-free machine",
        limitation="proofs.checker.limitations:NONNEGATIVE_DIAGONAL",
        finding="analysis.recurrences:diagonal_finding",
        **_linear_recurrence("diagonal"),
    ),
    "signed-diagonal": Memory(
        title="diagonal recurrence with signs",
        net="networks.diagonal:SignedDiagonalNet",
        build="encodings.diagonal:build_signed",
        guarantee="layers of latches and toggles hold any machine whose subgroups are 2-groups",
        limitation="proofs.checker.limitations:SIGNED_DIAGONAL",
        finding="analysis.recurrences:signed_diagonal_finding",
        **_linear_recurrence("signed-diagonal"),
    ),
    "delta": Memory(
        title="product of delta rules",
        net="networks.delta:DeltaNet",
        build="encodings.delta:build",
        guarantee="reflections hold any machine whose symbols each permute or reset its states",
        finding="analysis.recurrences:delta_finding",
        module="export.modules.finite:Delta",
        **_linear_recurrence("delta"),
    ),
    "mamba": Memory(
        title="selective state-space model",
        net="networks.mamba:MambaNet",
        build="encodings.mamba:build",
        guarantee="layers of latches hold any star-free machine",
        refusals={
            "stock": "torch ships no Mamba. Export it to a folder for transformers, with "
            "to_transformers or hardwire export -o FOLDER."
        },
        limitation="proofs.checker.limitations:MAMBA",
        finding="analysis.recurrences:mamba_finding",
        propose="proofs.search.signs:propose",
        guess="proofs.search.signs:guess",
    ),
}

# What from_function gives. Nothing compiles to it, so no user names it.
_FUNCTION = Memory(
    title="function",
    has_boxes=False,
    net="networks.function:FunctionNet",
    build="networks.function:refuse_weights",
    holds="pushdown",
    refusals=dict.fromkeys(
        ("onnx", "stock", "torch"),
        "a function shows no weights, so it cannot be exported. Compile what extract finds.",
    ),
    guess=None,
    failure="proofs.failures.function:confirm",
    simulate="simulation.function",
    wrapper="api.from_function:Function",
)

DEFAULT_MEMORY = {"finite": "slfocc", "pushdown": "cpa", "turing": "ctm"}

_NAME_OF = {alias: name for name, entry in MEMORIES.items() for alias in (name, *entry.aliases)}
NAMES = tuple(_NAME_OF)


def canonical(name: str) -> str:
    """The name that a network of this memory reports, for any name that a user may give."""
    require_choice("memory", name, NAMES)
    return _NAME_OF[name]


def unaliased(name: Any) -> Any:
    """The same, for a caller that has its own refusal of other values."""
    return _NAME_OF.get(name, name) if isinstance(name, str) else name


def lookup(name: str) -> Memory:
    return _FUNCTION if name == _FUNCTION.title else MEMORIES[canonical(name)]
