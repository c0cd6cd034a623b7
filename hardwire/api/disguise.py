"""A certified network that does not look compiled, together with its answer key."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hardwire.api.compile import compile
from hardwire.api.network import Network
from hardwire.api.weights import from_weights
from hardwire.automata.machine import Machine
from hardwire.encodings.disguise import camouflage
from hardwire.storage.bundle import Bundle, bare
from hardwire.support import limits
from hardwire.support.errors import HardwireError, NotCertified, require_number, require_whole
from hardwire.support.progress import progress

_EXPONENTS = (-24.0, 0.0)  # From float32's rounding to noise as large as the weights.
_HALVINGS = 9  # The most noise is then found to within 2^(24/512), or 3.3%.


@dataclass(frozen=True, slots=True, kw_only=True)
class AnswerKey:
    """What a disguised network really is.

    Attributes:
        machine: The machine that it is certified to be.
        origins: For each unit, its index in the original network, or None for a decoy.
        meanings: For each unit, its name in the original network, or None for a decoy.
        noise: The noise's standard deviation, as a share of each layer's largest weight.
    """

    machine: Machine
    origins: tuple[int | None, ...]
    meanings: tuple[str | None, ...]
    noise: float


class Disguise(NamedTuple):
    """A disguised ``network``, and the ``key`` to it."""

    network: Network
    key: AnswerKey


def disguise(
    net: object, *, decoys: int | None = None, noise: float | None = None, seed: int = 0
) -> Disguise:
    """Shuffle a network's units, add decoys, and add noise to every weight. It still certifies.

    Args:
        net: A certified ``slfocc`` or ``slsocc`` network, or a finite machine, which is compiled
            with tanh units, so that stock torch can run the result as it is.
        decoys: How many units to add. They switch on and off with the input, and reach the output
            only through the noise. The default is half as many as there are units.
        noise: The standard deviation, as a share of each layer's largest weight. The default is
            the most that certifies.
        seed: The same seed gives the same disguise.

    Raises:
        NotCertified: ``net`` is not certified, or is no longer so with the noise.
    """
    source = net if isinstance(net, Bundle) else compile(net, "slfocc", activation="tanh")
    machine = _certified_machine(source)
    decoys = (source.units + 1) // 2 if decoys is None else require_whole("decoys", decoys)
    size, symbols = source.units + decoys, len(source.alphabet)
    weights = size * (size * symbols if source.memory == "slsocc" else size + symbols)
    limits.WEIGHTS.check(weights, "the dense, disguised network")
    random = np.random.default_rng(require_whole("seed", seed))
    clean, jitter, origins = camouflage(source.weights(), decoys, random)

    def attempt(share: float) -> Disguise | None:
        try:
            noisy = from_weights(
                {name: clean[name] + share * jitter[name] for name in clean},
                source.memory,
                activation=source.activation,
                alphabet=source.alphabet,
                output_labels=source.output_labels,
                dtype=source.dtype,
            )
        except HardwireError:  # A weight overflowed.
            return None
        network = Network._wrap(bare(noisy), machine)
        meanings = tuple(None if unit is None else source.unit_names[unit] for unit in origins)
        key = AnswerKey(machine=machine, origins=origins, meanings=meanings, noise=share)
        return Disguise(network, key) if network.certificate else None

    best = None
    if noise is not None:
        best = attempt(require_number("noise", noise))
    else:
        low, high = _EXPONENTS
        with progress("disguising", total=_HALVINGS, unit="proofs") as advance:
            for _ in range(_HALVINGS):
                middle = (low + high) / 2
                if found := attempt(float(f"{2**middle:.3g}")):
                    low, best = middle, found
                else:
                    high = middle
                advance(1)
    if best is None:
        remedy = "Lower the noise, or leave it out"
        if source.activation == "relu":
            remedy = "ReLU units do not damp noise, so compile with sigmoid or tanh"
        elif noise is None:
            remedy = "Compile with tight bounds, or in a wider dtype"
        raise NotCertified(f"the network is not certified once it has noise. {remedy}.")
    return best


def _certified_machine(source: Bundle) -> Machine:
    if source.memory not in ("slfocc", "slsocc"):
        raise HardwireError(
            f"the units of a {source.memory} network cannot be shuffled and made dense. "
            "Compile with the memory slfocc or slsocc."
        )
    if source.machine is None or not source.certificate:
        raise NotCertified("only a certified network has an answer key. Compile one first.")
    return source.machine
