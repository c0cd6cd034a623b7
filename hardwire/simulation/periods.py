"""The period that a network settles into when one word is fed to it over and over."""

import numpy as np

from hardwire.networks import evaluate
from hardwire.networks.base import FiniteNet
from hardwire.words import Word, encode

# An alternation that dies away slowly repeats better after two turns than after one. So a run
# counts as settled only far below the distance at which two states count as the same.
_SETTLED, _SAME = 1e-12, 1e-6
_LONGEST = 24


def measure_period(net: FiniteNet, loop: Word, *, turns: int = 2000) -> int | None:
    """The least period, in steps, of the units in the limit. ``loop`` must not be empty.

    The run is in float64. None means that within ``turns`` turns of the loop, it had not settled
    into a period of up to 24 turns. This is a measurement, not a proof.
    """
    net, letters = net.astype("float64"), encode(loop, net.alphabet)
    state, span = evaluate.start(net), len(letters)
    history = state
    for _ in range(turns):
        states = [state := evaluate.step(net, state, letter[None]) for letter in letters]
        history = np.concatenate([history[-_LONGEST * span :], *states])
        gaps = abs(history[::-span][1:] - state).max(axis=1, initial=0)
        if (gaps < _SETTLED).any():
            settled = int(np.argmax(gaps < _SETTLED))
            orbit = history[-(settled + 1) * span :]
            shifts = range(1, len(orbit) + 1)
            return next(k for k in shifts if abs(np.roll(orbit, k, 0) - orbit).max() < _SAME)
    return None
