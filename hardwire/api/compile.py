"""Machine in, certified network out."""

from hardwire import compiler
from hardwire.api.machines import as_machine
from hardwire.api.network import Network
from hardwire.automata.machine import kind_of
from hardwire.encodings.request import Request
from hardwire.memories import DEFAULT_MEMORY, canonical, lookup
from hardwire.networks.floats import dtype_name
from hardwire.storage.bundle import wrap
from hardwire.support.errors import (
    HardwireError,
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
        memory: The architecture. The default is ``rnn`` for a finite machine, ``cpa`` for a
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
    memory = DEFAULT_MEMORY[kind_of(source)] if memory is None else canonical(memory)
    request = Request(
        memory=memory,
        dtype=lookup(memory).dtype if dtype is None else dtype_name(dtype),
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
    net, recipe, verdict = compiler.build(source, request, certify=certify, minimize=minimize)
    network: Network = wrap(net, source, recipe, verdict)
    return network


def _positive(name: str, value: object) -> float | None:
    try:
        return None if value is None else require_positive(name, value)
    except HardwireError:
        symbol = "ε" if name == "epsilon" else "c"
        raise HardwireError(
            f"{name} {value!r:.60} breaks 0 < {symbol} < ∞. Give a positive number."
        ) from None
