"""Machine in, certified network out."""

from dataclasses import fields

from hardwire.analysis.regularity import require_room_or_witness
from hardwire.api.machines import as_machine
from hardwire.api.network import Network
from hardwire.automata.finite import FiniteMachine
from hardwire.automata.machine import Machine, kind_of
from hardwire.encodings.request import Request
from hardwire.memories import DEFAULT_MEMORY, MEMORIES, lookup
from hardwire.networks.activations import ACTIVATIONS
from hardwire.networks.floats import DTYPES, dtype_name
from hardwire.results import Verdict
from hardwire.storage.bundle import wrap
from hardwire.support.errors import (
    HardwireError,
    NotCertified,
    require_choice,
    require_positive,
    require_whole,
)


def compile(
    machine: object,
    memory: str | None = None,
    *,
    bounds: str | None = None,
    activation: str = "sigmoid",
    dtype: str | None = None,
    epsilon: float | None = None,
    gain: float | None = None,
    max_length: int | None = None,
    certify: bool = True,
    output_layers: int | None = None,
    smallest_weights: bool = False,
    fewest_units: bool = False,
    minimize: bool = False,
    stack: str | None = None,
) -> Network:
    """Wire ``machine`` into a network, and prove that the two agree on every input.

    Args:
        machine: One of hardwire's machines, or one from automata-lib or AALpy.
        memory: The architecture. The default is ``slfocc`` for a finite machine, ``cpa`` for a
            pushdown automaton and ``ctm`` for a Turing machine.
        bounds: ``thesis`` or ``tight``. Left out, it is the thesis's if that network has at most
            250,000 weights and certifies.
        activation: ``sigmoid``, ``tanh`` or ``relu``.
        dtype: ``float32``, ``float64``, ``float16`` or ``bfloat16``; ``exact`` for ``rational``.
        epsilon: The thesis's tolerance ε.
        gain: The thesis's gain c. Left out, it is raised from the least until rounding is covered.
        max_length: Settle for a proof up to this length. A ``cpa`` then has a continuous stack.
        certify: If False, return the first network that the construction gives, unproved.
        output_layers: 0, 1 or 2.
        smallest_weights: Search for the smallest tight weights that certify.
        fewest_units: Search for the network with the fewest units. For small machines only.
        minimize: Build from the minimal machine. The proof is still against the one given.
        stack: For ``cpa``: ``discrete``, ``continuous`` or ``self-correcting``.

    Raises:
        Impossible: The memory cannot hold this machine. The error carries a witness.
        NotCertified: No network that was tried could be proved right.
    """
    source = as_machine(machine)
    memory = DEFAULT_MEMORY[kind_of(source)] if memory is None else memory
    entry = lookup(memory)
    request = Request(
        memory=memory,
        dtype=entry.dtype if dtype is None else dtype_name(dtype),
        activation=activation,
        bounds=bounds,
        epsilon=_positive("epsilon", epsilon),
        gain=_positive("gain", gain),
        output_layers=output_layers,
        smallest_weights=smallest_weights,
        fewest_units=fewest_units,
        max_length=None if max_length is None else require_whole("max_length", max_length),
        stack=stack,
    )
    _validate(request)
    require_room_or_witness(memory, source)
    verdict = None
    for built in entry.part("build")(_minimal(source) if minimize else source, request):
        if certify:
            verdict = entry.part("prove")(built.net, source, built.net.dtype)
        if verdict is None or _suffices(verdict, max_length):
            network: Network = wrap(built.net, source, built.recipe, verdict)
            return network
    raise NotCertified(_failure(request, verdict))


def _minimal(machine: Machine) -> Machine:
    if not isinstance(machine, FiniteMachine):
        raise HardwireError("only a finite machine can be minimised. Leave out minimize.")
    return machine.minimize()


def _suffices(verdict: Verdict, max_length: int | None) -> bool:
    if verdict.status == "bounded" and max_length is not None:
        return (verdict.max_length or 0) >= max_length
    return bool(verdict)


def _positive(name: str, value: object) -> float | None:
    try:
        return None if value is None else require_positive(name, value)
    except HardwireError:
        symbol = "ε" if name == "epsilon" else "c"
        raise HardwireError(
            f"{name} {value!r:.60} breaks 0 < {symbol} < ∞. Give a positive number."
        ) from None


def _validate(request: Request) -> None:
    """Refuse a value that means nothing, and an option that the memory would ignore."""
    entry = lookup(request.memory)
    require_choice("dtype", request.dtype, tuple(dict.fromkeys([entry.dtype, *DTYPES])))
    require_choice("activation", request.activation, tuple(ACTIVATIONS))
    for name, values in (("bounds", ("thesis", "tight")), ("output_layers", (0, 1, 2))):
        if getattr(request, name) is not None:
            require_choice(name, getattr(request, name), values)
    for field in fields(request):
        # A proof for all lengths covers any max_length.
        honoured = field.name in ("memory", "dtype", "max_length", *entry.options)
        if not honoured and getattr(request, field.name) != field.default:
            takers = [name for name, other in MEMORIES.items() if field.name in other.options]
            raise HardwireError(
                f"{field.name} does not apply to the memory {request.memory}. Leave it out, or "
                f"use {', '.join(takers)}."
            )


def _failure(request: Request, verdict: Verdict | None) -> str:
    remedies = [f"a {'lower' if verdict is None else 'higher'} gain"] * (request.gain is not None)
    by_thesis = request.bounds == "thesis" or request.epsilon or request.gain
    if request.memory in ("slfocc", "slsocc") and by_thesis:
        remedies.append("tight bounds")
    remedies += ["sigmoid units"] * (request.activation != "sigmoid")
    if request.memory == "rational":
        remedies += ["the dtype exact"] * (request.dtype != "exact")
    else:
        remedies += ["a wider dtype"] * (request.dtype != "float64")
    if verdict is None:
        cause = "its weights overflow"
    else:
        cause = verdict.reason or str(verdict).replace("\n ", ";", 1).splitlines()[0]
        if "HARDWIRE_MAX_" in cause:  # It names its own remedy, and no other setting helps.
            remedies = []
        remedies.append("certify=False (--no-certify) for the network without a proof")
    return (
        f"no {request.memory} network for this machine was certified in {request.dtype}: "
        f"{cause.rstrip('.')}. Try {', or '.join(remedies or ['a lower gain'])}."
    )
