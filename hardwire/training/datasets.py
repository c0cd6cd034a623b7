"""The words that a network is trained on, and the longer ones that test it."""

import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from inspect import signature
from random import Random
from typing import Any

from hardwire.automata.finite import DFA, FiniteMachine, Mealy, Moore, lower
from hardwire.automata.machine import Machine
from hardwire.automata.pushdown import DPDA
from hardwire.automata.stochastic import StochasticDFA
from hardwire.automata.turing import TuringMachine
from hardwire.data.sample import Label, Sample
from hardwire.data.sampling.samples import sample
from hardwire.data.sampling.teachers import input_symbols
from hardwire.networks.base import Net
from hardwire.support.errors import (
    HardwireError,
    HardwireWarning,
    listing,
    require_absent,
    require_number,
)
from hardwire.training.choosing import usual_settings
from hardwire.training.designs import Design
from hardwire.training.lessons import label_name
from hardwire.training.tasks import Task
from hardwire.words import Word, spell

SAMPLING = tuple(name for name in signature(sample).parameters if name not in ("machine", "seed"))
TEST_STRETCH = 4  # Test words are up to this many times as long.


def plan(
    task: Task,
    design: Design,
    words: Sample | None,
    test: Sample | None,
    hold_out: float | None,
    seed: int,
    sampling: Mapping[str, Any],
) -> tuple[Sample, Sample | None]:
    """The training words and the test words."""
    for name in sampling:
        if name not in SAMPLING:
            raise HardwireError(
                f"train has no keyword {name!r}. See help(hardwire.train). Besides its own, it "
                f"takes those of sample: {listing(SAMPLING, 20)}."
            )
    machine, given = task.machine, words is not None
    if words is None:
        assert machine is not None
        words = drawn(machine, task, design, seed, sampling)
    else:
        require_absent("words that are given, only to drawn ones", **sampling)
    task.require_sampling(sampling)
    words = usable(words, task)
    if machine is not None and given:
        warn_if_at_odds(machine, words)
    if test is None and machine is None:
        share = 0.2 if hold_out is None else require_number("hold_out", hold_out)
        if share >= 1:
            raise HardwireError(f"hold_out is {hold_out!r}. Give a share from 0 to below 1.")
        words, test = split(words, share, seed)
    else:
        require_absent("training that has a machine or a test", hold_out=hold_out)
    if test is None and machine is not None:
        return words, longer(machine, words, task.test_count, seed)
    return words, None if test is None else testable(test, task)


def drawn(
    machine: Machine, task: Task, design: Design, seed: int, given: Mapping[str, Any]
) -> Sample:
    """Training words. ``given`` are the user's keywords for ``sample``."""
    usual: dict[str, Any] = {name: usual_settings(design)[name] for name in ("count", "max_length")}
    if given.get("phases"):
        del usual["max_length"]
    if task.mix is not None:
        usual["mix"] = task.mix
    elif _has_no_verdict(machine):
        machine, given = _any_word(machine, given.get("alphabet")), {**given, "alphabet": None}
        usual["mix"] = "uniform"
    else:
        usual |= {"mix": "balanced", "outputs": task.labels_prefixes}
        if given.get("mix", "balanced") == "balanced" and given.get("count", 1) is not None:
            usual["near_misses"] = _near_misses(machine)
    return _sample(machine, seed=seed, **usual | dict(given))


def longer(machine: Machine, words: Sample, count: int, seed: int) -> Sample:
    """Test words, all longer than any of ``words``."""
    longest = max(map(len, words.words))
    keywords = {"min_length": longest + 1, "max_length": TEST_STRETCH * max(longest, 1)}
    options: dict[str, Any] = {"mix": "balanced", "near_misses": _near_misses(machine)}
    if isinstance(machine, TuringMachine):
        options["alphabet"] = words.alphabet
    if _has_no_verdict(machine):
        machine, options = _any_word(machine, words.alphabet), {"mix": "uniform"}
    try:
        return _sample(machine, count=count, seed=seed, **keywords, **options)
    except HardwireError as error:
        raise HardwireError(f"cannot draw longer words, so give a test: {error}") from None


def _sample(machine: Machine, **keywords: Any) -> Sample:
    """``sample``, except that a partial transducer's "stuck" is one of the labels to balance."""
    partial = isinstance(machine, Moore | Mealy) and (machine.table < 0).any()
    if not partial or keywords["mix"] != "balanced" or keywords.get("dead"):
        return sample(machine, **keywords)
    assert isinstance(machine, FiniteMachine)
    table = lower(machine)
    moves = {
        str(state): dict(zip(table.alphabet, map(str, row), strict=True))
        for state, row in enumerate(table.delta.tolist())
    }
    numbers = dict(zip(moves, map(str, table.output.tolist()), strict=True))
    total = Moore(moves, start=str(table.start), outputs=numbers, alphabet=table.alphabet)
    found = sample(total, **keywords)
    labels: dict[Label, Label] = {str(k): label for k, label in enumerate(table.labels)}
    return Sample(
        found.words,
        map(labels.get, found.labels),
        alphabet=found.alphabet,
        outputs=found.outputs and [map(labels.get, row) for row in found.outputs],
        phases=found.phases,
    )


def _near_misses(machine: Machine) -> float:
    """Most rejected words of these machines go wrong at once, and so teach and test little."""
    return 0.5 if isinstance(machine, DPDA | TuringMachine | StochasticDFA) else 0.0


def _has_no_verdict(machine: Machine) -> bool:
    return isinstance(machine, TuringMachine) and machine.accepting is None


def _any_word(machine: Any, alphabet: Iterable[str] | None) -> DFA:
    symbols = input_symbols(machine) if alphabet is None else tuple(alphabet)
    return DFA({"q": dict.fromkeys(symbols, "q")}, start="q", accepting=["q"], alphabet=symbols)


def usable(words: Sample, task: Task) -> Sample:
    """The words that have something to teach."""
    if not isinstance(words, Sample):
        raise HardwireError(f"words is a {type(words).__name__}. Give a hardwire.Sample.")
    keep = task.instructive(words)
    if not keep:
        raise HardwireError(f"there is nothing to learn from: no word has {task.needs}.")
    return part(words, keep)


def warn_if_at_odds(machine: Machine, words: Sample) -> None:
    """Noisy labels may be meant, but the machine will mark the test."""
    if not isinstance(machine, DFA | DPDA):
        return
    pairs = zip(words.words, words.labels, strict=True)
    odd = [word for word, y in pairs if y is not None and machine.run(word).accept != y]
    if odd:
        warnings.warn(
            f"the machine and the words disagree on {len(odd):,} of {len(words):,} labels, first "
            f"on {spell(odd[0], machine.alphabet)!r}. The words teach, and the machine tests.",
            HardwireWarning,
            stacklevel=4,
        )


def testable(words: Sample, task: Task) -> Sample:
    """The words that have a right answer."""
    if not isinstance(words, Sample):
        raise HardwireError(f"test is a {type(words).__name__}. Give a hardwire.Sample.")
    keep = [at for at, label in enumerate(words.labels) if task.can_mark(label)]
    if not keep:
        raise HardwireError("no word of the test has a label. Label them, or leave the test out.")
    return part(words, keep)


def part(words: Sample, places: Sequence[int]) -> Sample:
    if len(places) == len(words):
        return words
    columns = {f.name: getattr(words, f.name) for f in fields(words) if f.name != "alphabet"}
    chosen = {name: rows and [rows[at] for at in places] for name, rows in columns.items()}
    return Sample(**chosen, alphabet=words.alphabet)


def split(words: Sample, share: float, seed: int) -> tuple[Sample, Sample | None]:
    """Hold out the longest words: whole lengths if any fits in ``share``, else part of one."""
    counts, budget, held = Counter(words.words), share * len(words), set[Word]()
    by_length = sorted(Random(seed).sample(list(counts), len(counts)), key=len, reverse=True)
    for word in by_length:
        budget -= counts[word]
        if budget < 0:
            held = {other for other in held if len(other) > len(word)} or held
            break
        held.add(word)
    if not held:
        return words, None
    training = [at for at, word in enumerate(words.words) if word not in held]
    test = [at for at, word in enumerate(words.words) if word in held]
    return part(words, training), part(words, test)


def require_fit(net: Net, task: Task, words: Sample, name: str) -> None:
    """Refuse, before any work, words that the network cannot read."""
    used = {symbol for word in words.words for symbol in word}
    if strange := sorted(used - set(net.alphabet)):
        raise HardwireError(
            f"{name} uses {listing(strange)}, but the network's alphabet is "
            f"{listing(net.alphabet)}. Correct the words, or widen the alphabet."
        )
    labels = task.word_labels(net)
    if strange := sorted({str(label_name(y)) for y in words.labels if y is not None} - {*labels}):
        raise HardwireError(
            f"{name} has the labels {listing(strange)}, but the network's are {listing(labels)}. "
            "Label all the words in one way."
        )
