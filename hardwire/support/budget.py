"""The budget of a search that can take exponential time or memory."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

from hardwire.support import limits
from hardwire.support.errors import NotCertified
from hardwire.support.progress import progress

_GRACE = 0.05  # Seconds. A step as short as this is always taken.


class OutOfBudget(NotCertified):
    """A search stopped before it had an answer."""


@dataclass(frozen=True, slots=True)
class Budget:
    """``seconds`` of wall-clock time that end at ``deadline``, and how a user gets more."""

    seconds: float
    deadline: float
    remedy: str

    @classmethod
    def of(cls, seconds: float, remedy: str = "raise seconds= or --seconds") -> Self:
        return cls(seconds, time.monotonic() + seconds, remedy)

    @classmethod
    def default(cls) -> Self:
        """The budget of a search that ``compile`` starts."""
        limit = limits.SEARCH_SECONDS
        return cls.of(limit.value, f"set the environment variable {limit.variable}")

    @property
    def left(self) -> float:
        return max(self.deadline - time.monotonic(), 0.0)

    def share(self, fraction: float) -> Self:
        """A part of the time that is left, so that one search cannot starve the next."""
        return self.of(self.left * fraction, self.remedy)

    def require_time(self, seconds: float, task: str) -> None:
        """Do not begin a step of about ``seconds`` that cannot be stopped and would end late."""
        if seconds > self.left + _GRACE:
            raise OutOfBudget(f"{task} needs over {seconds:,.1f} s. For more time, {self.remedy}.")

    @contextmanager
    def search(self, task: str, unit: str) -> Iterator[Callable[[int], None]]:
        """Yield a function that reports finished work, and that raises when the time is up."""
        with progress(task, unit=f" {unit}") as advance:
            total = 0

            def spend(done: int) -> None:
                nonlocal total
                total += done
                advance(done)
                if time.monotonic() > self.deadline:
                    raise OutOfBudget(
                        f"{task} used up its {self.seconds:.3g} s, after {total:,} {unit}. "
                        f"For more time, {self.remedy}."
                    )

            yield spend


def require_room(limit: limits.Limit, amount: int, task: str) -> None:
    """Stop a search that has outgrown ``limit``. Its answer is unknown; the input is not bad."""
    limit.check(amount, task, OutOfBudget)
