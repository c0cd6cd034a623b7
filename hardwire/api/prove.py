"""The thesis's theorems and those on diagonal recurrences, checked."""

import re
from collections.abc import Iterable
from importlib import import_module

from hardwire.proofs.theorems.claims import Claim, Theorem, examine
from hardwire.support.errors import HardwireError, listing, require_whole
from hardwire.support.progress import progress

DEFAULT_TRIALS = 50
_SUBJECTS = ("windows", "wired", "few_units", "devices", "cascades", "stochastic")


def prove(*ids: str | Iterable[str], trials: int = DEFAULT_TRIALS, seed: int = 0) -> list[Theorem]:
    """Check claims of Kremer's thesis against the library's own formulas, builders and checkers.

    Args:
        ids: Such as ``"4-3"``, ``"lemma-4-1"`` or ``"section-4.4.1"``. Two are not the thesis's:
            ``"diagonal-limit"`` and ``"diagonal-converse"``. With none, all are checked.
        trials: How many cases each random check draws. 0 leaves those checks out.
        seed: The seed of the random checks.
    """
    trials, seed = require_whole("trials", trials), require_whole("seed", seed)
    known = claims()
    given: list[object] = []
    for item in ids:
        if isinstance(item, Iterable) and not isinstance(item, str):
            given.extend(item)
        else:
            given.append(item)
    chosen = list(known)
    if given:
        chosen = list(dict.fromkeys(_identify(name, known) for name in given))
    results = []
    with progress("checking", len(chosen), "claims") as advance:
        for name in chosen:
            results.append(examine(known[name], trials, seed))
            advance(1)
    return results


def claims() -> dict[str, Claim]:
    """The thesis's theorems, lemmas and unnumbered claims, each in its order, and then the rest."""

    def place(claim: Claim) -> tuple[str, list[int], str]:
        kind = re.split(r"\d", claim.id)[0]
        return kind, [int(number) for number in re.findall(r"\d+", claim.id)], claim.id

    modules = (import_module(f"hardwire.proofs.theorems.{subject}") for subject in _SUBJECTS)
    every = [claim for module in modules for claim in module.CLAIMS]
    later = import_module("hardwire.proofs.theorems.diagonals").CLAIMS
    return {claim.id: claim for claim in (*sorted(every, key=place), *later)}


def _identify(name: object, known: Iterable[str]) -> str:
    """Also takes an id as the thesis prints it, such as ``Theorem 4-3`` or ``§4.4.1``."""
    text = re.sub(r"[\s_–]+", "-", str(name).lower().replace("§", "section ").strip())
    if (wanted := text.removeprefix("theorem-")) not in known:
        raise HardwireError(f"there is no claim {name!r}. Choose from {listing(list(known), 40)}.")
    return wanted
