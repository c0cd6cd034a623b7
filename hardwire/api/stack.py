"""The stack network that users hold. It flags a word that its certificate does not cover."""

import warnings
from collections.abc import Iterable
from typing import cast

from hardwire.api.network import Network
from hardwire.networks.stack import StackNet
from hardwire.results import DEFAULT_MAX_STEPS, Run, Trace
from hardwire.support.errors import HardwireWarning
from hardwire.words import Word


class StackNetwork(Network):
    """A CPA. On a continuous stack, a word past ``certificate.max_length`` gives a warning."""

    def _run(self, word: Word, max_steps: int) -> Run:
        return super()._run(self._flagged(word), max_steps)

    def trace(self, word: Word, *, max_steps: int = DEFAULT_MAX_STEPS) -> Trace:
        """Run ``word``, and keep every unit's value and the stack at every tick."""
        return super().trace(self._flagged(word), max_steps=max_steps)

    def _flagged(self, word: Word) -> Word:
        continuous = cast(StackNet, self._net).has_continuous_stack
        if not (continuous and isinstance(word, Iterable)) or self.certificate is None:
            return word
        symbols, covered = list(word), self.certificate.max_length
        if covered is not None and len(symbols) > covered:
            warnings.warn(
                f"this continuous stack is certified only up to {covered:,} symbols, so the result "
                "for a longer word may be wrong. Compile with a larger max_length, or with a "
                "discrete stack.",
                HardwireWarning,
                stacklevel=3,
            )
        return symbols
