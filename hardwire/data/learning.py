"""Learning a DFA from a sample, and measuring it on words that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random
from typing import TypeAlias

from hardwire.automata.finite import DFA
from hardwire.automata.machine import describe
from hardwire.data.sample import Sample
from hardwire.support import extras, limits
from hardwire.support.budget import Budget, OutOfBudget, require_room
from hardwire.support.errors import HardwireError
from hardwire.support.text import counted, plain
from hardwire.words import spell

Verdicts: TypeAlias = dict[tuple[str, ...], bool]

METHODS = ("rpni", "edsm")  # The quicker first, so that there is an answer if time runs out.
_NODE_BYTES = 600  # One of AALpy's states with its moves, by tracemalloc.


@dataclass(frozen=True, slots=True, kw_only=True)
class Learning:
    """A machine that fits a sample. About any other word it is a guess.

    Attributes:
        machine: A DFA that gives each of the sample's words its label.
        method: The learner that found it, ``rpni`` or ``edsm``.
        words: How many distinct labelled words it was learned from.
        held_out: How many distinct words ``accuracy`` is about.
        accuracy: The share of those that a machine learned without them gets right, or None.
        baseline: The share of those that have the commoner label, or None.
        notes: What limits the result, a sentence each.
    """

    machine: DFA
    method: str
    words: int
    held_out: int = 0
    accuracy: float | None = None
    baseline: float | None = None
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        lines = [
            f"a guess, by {self.method.upper()}: {describe(self.machine)}",
            f"  it fits the sample's {counted(self.words, 'distinct word')}, and nothing is proved "
            "about others",
        ]
        if self.accuracy is None:
            lines.append("  held-out accuracy: not measured")
        else:
            lines.append(
                f"  held-out accuracy: {self.accuracy:.1%} of {counted(self.held_out, 'word')}, "
                f"where always giving the commoner label gets {self.baseline:.1%}"
            )
        lines += [f"  note: {note}" for note in self.notes]
        return "\n".join(map(plain, lines))


def learn(
    known: Verdicts,
    alphabet: tuple[str, ...],
    methods: Sequence[str],
    budget: Budget,
    *,
    hold_out: float = 0.0,
    test: Verdicts | None = None,
    seed: int = 0,
) -> Learning:
    """The smallest machine that ``methods`` find for all ``known`` words, and an accuracy.

    That is the machine's own on ``test``. Or else the share ``hold_out`` of the words is set aside,
    and it is that of a second machine, learned in the same way from the rest.
    """
    extras.require("aalpy", "learning a machine from a sample")
    notes: list[str] = []
    unseen: Verdicts = {}
    if test is not None:
        unseen = {word: label for word, label in test.items() if word not in known}
        if not unseen:
            raise HardwireError("every word of the test is in the sample. Test on other words.")
    _require_room(known)
    if len(set(known.values())) == 1:
        notes.append("every word has the same label, so nothing keeps any two states apart.")
    machines = _machines(known, alphabet, methods, budget.share(1 / 2), notes)
    method = _smallest(machines)
    scored = machines[method]
    assert _accuracy(scored, known) == 1, "no merge joins an accepted word to a rejected one"
    if test is None:
        held = Random(seed).sample(sorted(known), int(hold_out * len(known)))
        unseen = {word: known[word] for word in held}
    if test is None and unseen:
        rest = {word: label for word, label in known.items() if word not in unseen}
        try:
            others = _machines(rest, alphabet, list(machines), budget, notes)
            scored = others[_smallest(others)]
        except OutOfBudget as error:
            notes.append(str(error))
            unseen = {}
    accepted = sum(unseen.values())
    return Learning(
        machine=machines[method],
        method=method,
        words=len(known),
        held_out=len(unseen),
        accuracy=_accuracy(scored, unseen) if unseen else None,
        baseline=max(accepted, len(unseen) - accepted) / len(unseen) if unseen else None,
        notes=tuple(notes),
    )


def verdicts_of(sample: Sample, name: str) -> Verdicts:
    """Each distinct word that has a label. With ``outputs``, each prefix is such a word too."""
    labelled = list(zip(sample.words, sample.labels, strict=True))
    if sample.outputs is not None:
        symbols = sum(len(word) * (len(word) + 1) // 2 for word in sample.words)
        limits.SAMPLE.check(symbols, f"{name}, with each prefix as a word,")
        for word, outputs in zip(sample.words, sample.outputs, strict=True):
            labelled += [(word[:end], label) for end, label in enumerate(outputs)]
    verdicts: Verdicts = {}
    for word, label in labelled:
        if isinstance(label, str):
            raise HardwireError(
                f"{name} has a transducer's outputs, such as {label!r:.60}, and a DFA only accepts "
                "or rejects. Label the words 1 or 0, or train a network and extract its machine."
            )
        if label is not None and verdicts.setdefault(word, label) != label:
            raise HardwireError(
                f"{name} both accepts and rejects {spell(word, sample.alphabet)!r:.60}, so no "
                "machine fits it. Correct one label, or train a network, which bears noise."
            )
    if not verdicts:
        raise HardwireError(f"no word of {name} has a label. Label each 1 or 0.")
    return verdicts


def _require_room(verdicts: Verdicts) -> None:
    """The learners make a state for each prefix. In order, a word shares most with the last."""
    prefixes = 1
    for before, word in pairwise([(), *sorted(verdicts)]):
        shared = 0
        while shared < len(before) and before[shared] == word[shared]:
            shared += 1
        prefixes += len(word) - shared
        require_room(limits.SEARCH_BYTES, prefixes * _NODE_BYTES, "the tree of the sample's words")


def _machines(
    verdicts: Verdicts,
    alphabet: tuple[str, ...],
    methods: Sequence[str],
    budget: Budget,
    notes: list[str],
) -> dict[str, DFA]:
    """The machine of each method that ends in time, which at least the first must."""
    from hardwire.data.merging import merged  # It loads AALpy.

    machines: dict[str, DFA] = {}
    for method in methods:
        try:
            machines[method] = merged(verdicts, alphabet, method, budget)
        except OutOfBudget as error:
            if not machines:
                raise
            notes.append(str(error))
    return machines


def _smallest(machines: dict[str, DFA]) -> str:
    """The method whose machine has the fewest states. The later one wins a tie."""
    return min(reversed(machines), key=lambda method: len(machines[method].states))


def _accuracy(machine: DFA, verdicts: Verdicts) -> float:
    """A word with a symbol that the sample lacks takes a missing move, so it is rejected."""
    moves, accepting, right = machine.transitions, set(machine.accepting), 0
    for word, label in verdicts.items():
        state: str | None = machine.start
        for symbol in word:
            state = None if state is None else moves[state].get(symbol)
        if (state in accepting) == label:
            right += 1
    return right / len(verdicts)
