"""Searches for proofs, counterexamples and witnesses. They only propose, and are not trusted."""

from collections.abc import Generator
from typing import TypeAlias

from hardwire.proofs.checker.arithmetic import Rejected
from hardwire.proofs.checker.proof import Proof
from hardwire.proofs.verdicts import Counterexample

Proposals: TypeAlias = Generator[Proof | Counterexample, None, None]


class GaveUp(Rejected):
    """A search has ended without a proposal. ``details`` say what it did see."""

    def __init__(self, reason: str, *details: str) -> None:
        super().__init__(reason)
        self.details = details
