"""A certified network that does not look compiled, together with its answer key."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hardwire.api.compile import compile
from hardwire.api.network import Network
from hardwire.api.weights import from_weights
from hardwire.automata.machine import Machine
from hardwire.encodings.disguise import camouflage, require_shufflable, with_most_noise
from hardwire.storage.bundle import Bundle, bare
from hardwire.support.errors import HardwireError, NotCertified, require_number, require_whole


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
    require_shufflable(bare(source))
    machine = source.machine
    if machine is None or not source.certificate:
        raise NotCertified("only a certified network has an answer key. Compile one first.")
    decoys = (source.units + 1) // 2 if decoys is None else require_whole("decoys", decoys)
    hidden = camouflage(bare(source), decoys, np.random.default_rng(require_whole("seed", seed)))
    meanings = tuple(None if unit is None else source.unit_names[unit] for unit in hidden.origins)

    def attempt(share: float) -> Disguise | None:
        try:
            noisy = from_weights(
                hidden.weights(share),
                source.memory,
                activation=source.activation,
                alphabet=source.alphabet,
                output_labels=source.output_labels,
                dtype=source.dtype,
            )
        except HardwireError:  # A weight overflowed.
            return None
        network = Network._wrap(bare(noisy), machine)
        key = AnswerKey(machine=machine, origins=hidden.origins, meanings=meanings, noise=share)
        return Disguise(network, key) if network.certificate else None

    best = with_most_noise(attempt) if noise is None else attempt(require_number("noise", noise))
    if best is None:
        remedy = "Lower the noise, or leave it out"
        if source.activation == "relu":
            remedy = "ReLU units do not damp noise, so compile with sigmoid or tanh"
        elif noise is None:
            remedy = "Compile with tight bounds, or in a wider dtype"
        raise NotCertified(f"the network is not certified once it has noise. {remedy}.")
    return best
