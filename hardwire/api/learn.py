"""A DFA from labelled words."""

import os
import warnings
from typing import Any, Literal, overload

from hardwire.automata.finite import DFA
from hardwire.data import learning
from hardwire.data.learning import METHODS, Learning, Verdicts, verdicts_of
from hardwire.data.sample import Sample
from hardwire.support.budget import Budget
from hardwire.support.errors import (
    HardwireError,
    HardwireWarning,
    require_absent,
    require_choice,
    require_positive,
    require_share,
    require_whole,
)
from hardwire.support.files import PathLike

DEFAULT_SECONDS = 60.0
DEFAULT_HOLD_OUT = 0.2


@overload
def learn(sample: Sample | PathLike, *, report: Literal[False] = False, **options: Any) -> DFA: ...
@overload
def learn(sample: Sample | PathLike, *, report: Literal[True], **options: Any) -> Learning: ...
def learn(  # type: ignore[misc]
    sample: Sample | PathLike,
    *,
    method: str | None = None,
    seconds: float = DEFAULT_SECONDS,
    report: bool = False,
    hold_out: float | None = None,
    test: Sample | PathLike | None = None,
    seed: int = 0,
) -> DFA | Learning:
    """A small DFA that gives each word of ``sample`` its label. On other words it is a guess.

    A move that no word takes is missing: ``compile`` rejects there, and ``hint`` leaves it open.
    This needs the ``aalpy`` extra.

    Args:
        sample: A ``Sample``, or its file or folder. Words with no label are left out.
        method: The state-merging learner, ``rpni`` or ``edsm``. Left out, both run, and the machine
            with fewer states is kept.
        seconds: The time allowed, of which half is for the machine and the rest for a report.
        report: Return the ``machine`` together with an ``accuracy`` on held-out words.
        hold_out: With ``report``, the share of the distinct words to measure on, by default 0.2.
            A second machine is learned without them, so ``machine`` still fits the whole sample.
        test: With ``report``, measure ``machine`` on those of these words that ``sample`` lacks.
        seed: It chooses the held-out words.
    """
    if method is not None:
        require_choice("method", method, METHODS)
    budget = Budget.of(require_positive("seconds", seconds))
    methods = METHODS if method is None else (method,)
    known, alphabet = _labelled("sample", sample)
    if not report:
        require_absent("learn without report=True", hold_out=hold_out, test=test)
        found = learning.learn(known, alphabet, methods, budget)
        for note in found.notes:
            warnings.warn(note, HardwireWarning, stacklevel=2)
        return found.machine
    if test is not None:
        require_absent("learning that has a test", hold_out=hold_out)
        unseen, _ = _labelled("test", test)
        return learning.learn(known, alphabet, methods, budget, test=unseen)
    share = DEFAULT_HOLD_OUT if hold_out is None else require_share("hold_out", hold_out)
    if share == 1:
        raise HardwireError("hold_out is 1, which leaves nothing to learn from. Give less.")
    seed = require_whole("seed", seed)
    return learning.learn(known, alphabet, methods, budget, hold_out=share, seed=seed)


def _labelled(name: str, given: object) -> tuple[Verdicts, tuple[str, ...]]:
    """The labelled words and the alphabet of a sample or its file."""
    if isinstance(given, Sample):
        return verdicts_of(given, f"the {name}"), given.alphabet
    if isinstance(given, str | os.PathLike):
        sample = Sample.read(given)
        return verdicts_of(sample, os.fspath(given)), sample.alphabet
    raise HardwireError(
        f"{name} is a {type(given).__name__}. Give a hardwire.Sample, or the name of its file."
    )
