"""The learning curve."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Epoch:
    """The network on all its training words, after ``epoch`` passes over them.

    Attributes:
        error: The mean cross-entropy for each target.
        accuracy: The share of the words on which every output with a target is right.
        units: The network's size, which a growth rule raises.
        phase: The last phase whose words have been presented, counted from 1.
    """

    epoch: int
    error: float
    accuracy: float
    units: int
    phase: int
