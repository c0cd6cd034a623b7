"""A claim, its checks, and what came of running them."""

import textwrap
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from hardwire.proofs.checker.arithmetic import Rejected
from hardwire.support.errors import HardwireError

Method: TypeAlias = Literal["symbolic", "exhaustive", "example", "random trials"]


class Failed(Exception):
    """A check found something that contradicts its claim."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failed(otherwise)


@dataclass(frozen=True, slots=True)
class Trials:
    count: int
    random: np.random.Generator

    def seed(self) -> int:
        return int(self.random.integers(2**31))


@dataclass(frozen=True, slots=True)
class Check:
    """``run`` says in a sentence what it established, or raises :class:`Failed`."""

    method: Method
    run: Callable[[Trials], str]


@dataclass(frozen=True, slots=True, kw_only=True)
class Claim:
    """``refutation`` shows ``statement`` false, and ``checks`` are then of ``correction``.

    ``errata`` show faults in the printed proof of a statement that is true.
    """

    id: str
    statement: str
    checks: tuple[Check, ...]
    errata: tuple[Check, ...] = ()
    refutation: Check | None = None
    correction: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Evidence:
    """One check: its ``method``, whether it ``passed``, and what it found."""

    method: str
    passed: bool
    finding: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Theorem:
    """One claim, checked. It is true unless a check failed.

    Attributes:
        id: Such as ``4-3``, ``lemma-4-1`` or ``section-4.4.1``.
        verdict: ``holds``; ``corrected``, if the printed statement is false and ``correction``
            passed its checks; or ``fails``, if any check failed.
        method: The methods of ``checks``. ``random trials`` test a claim and prove nothing.
        statement: The statement, in our words.
        counterexample: Why the printed statement is false.
        correction: The true statement.
        checks: What was checked, and how far each check reaches.
        errata: Faults in the printed proof that leave the statement standing.
    """

    id: str
    verdict: Literal["holds", "corrected", "fails"]
    method: str
    statement: str
    counterexample: str | None
    correction: str | None
    checks: tuple[Evidence, ...]
    errata: tuple[Evidence, ...]

    def __bool__(self) -> bool:
        return self.verdict != "fails"

    def __str__(self) -> str:
        def line(title: str, item: Evidence) -> str:
            return f"{title}{'' if item.passed else ', FAILED'}: {item.finding}"

        lines = [self.statement]
        if self.counterexample:
            lines.append(f"counterexample: {self.counterexample}")
        if self.correction:
            lines.append(f"true statement: {self.correction}")
        lines += [line(item.method, item) for item in self.checks]
        lines += [line("erratum", item) for item in self.errata]
        wrapped = (
            textwrap.fill(s, 100, initial_indent="  ", subsequent_indent="    ") for s in lines
        )
        return "\n".join([f"{self.id}: {self.verdict}", *wrapped])


def examine(claim: Claim, trials: int, seed: int) -> Theorem:
    """Run every check. With no ``trials``, the random ones are left out."""

    def run(checks: tuple[Check, ...]) -> list[Evidence]:
        wanted = [check for check in checks if trials or check.method != "random trials"]
        return [evidence(check, claim.id, trials, seed) for check in wanted]

    checks, errata, counterexample = run(claim.checks), run(claim.errata), None
    if claim.refutation is not None:
        refutation = evidence(claim.refutation, claim.id, trials, seed)
        if refutation.passed:
            counterexample = refutation.finding
        else:
            checks.insert(0, refutation)
    verdict: Literal["holds", "corrected", "fails"] = "holds"
    if not all(item.passed for item in checks + errata):
        verdict = "fails"
    elif counterexample is not None:
        verdict = "corrected"
    return Theorem(
        id=claim.id,
        verdict=verdict,
        method=", ".join(dict.fromkeys(item.method for item in checks)),
        statement=claim.statement,
        counterexample=counterexample,
        correction=claim.correction,
        checks=tuple(checks),
        errata=tuple(errata),
    )


def evidence(check: Check, name: str, trials: int, seed: int) -> Evidence:
    """A claim's trials depend on its name and the seed, not on which other claims are run."""
    random = np.random.default_rng([seed, zlib.crc32(name.encode())])
    try:
        finding = check.run(Trials(trials, random))
    except (Failed, Rejected, HardwireError) as fault:
        return Evidence(method=check.method, passed=False, finding=str(fault))
    if check.method == "random trials":
        finding += " This is a test, not a proof."
    return Evidence(method=check.method, passed=True, finding=finding)
