"""A finite machine from a network's behaviour, and the verdict on it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count, islice, product

import numpy as np

from hardwire.api.network import Network
from hardwire.api.verify import verify
from hardwire.automata.finite import lower
from hardwire.automata.lifting import Lifted, lift
from hardwire.automata.machine import describe
from hardwire.automata.table import Table
from hardwire.memories import lookup
from hardwire.networks.base import Net
from hardwire.proofs import verdicts
from hardwire.proofs.checker.arithmetic import Rejected
from hardwire.results import ACCEPTOR_LABELS, Run, Verdict
from hardwire.storage.bundle import bare
from hardwire.support.budget import Budget, OutOfBudget
from hardwire.support.display import Drawable
from hardwire.support.errors import HardwireError, require_number, require_whole
from hardwire.support.extras import require
from hardwire.support.text import plain
from hardwire.words import decode, encode

DEFAULT_SECONDS = 20.0

# Every machine is first tried on the shortest words and on some random ones, which costs a few
# milliseconds. So the search for a proof is spent only on machines that may be right.
_SHORTEST, _RANDOM, _RANDOM_LENGTH = 1023, 256, 16
_SEARCHED = 0.1  # The share of the time below which "unknown" says little for a machine.
_MAX_STEPS = 10_000  # Moves after which a Turing machine's run counts as having no answer.

_Letters = tuple[int, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Extraction(Drawable):
    """A machine recovered from a network. True only when ``proved``.

    Attributes:
        machine: A minimal DFA for an acceptor, and a Moore or Mealy machine for a transducer.
        proved: Whether the network is certified to behave like ``machine`` on every input, in the
            arithmetic that ``verdict`` names.
        verdict: The verdict on the network against ``machine``.
        method: ``patterns`` if the machine was read from the units that are on, and ``queries`` if
            it was learned from runs.
        stopped: Why the search ended without a proof, or None.
    """

    machine: Lifted
    proved: bool
    verdict: Verdict
    method: str
    stopped: str | None = None

    def __bool__(self) -> bool:
        return self.proved

    def __str__(self) -> str:
        how = "read from its units" if self.method == "patterns" else "learned from its runs"
        lines = [
            f"{'proved' if self.proved else 'not proved'}: {describe(self.machine)}",
            f"  method: {how}",
            *([f"  stopped: {self.stopped}"] if self.stopped else []),
        ]
        return "\n".join([*map(plain, lines), str(self.verdict)])

    def _scene(self) -> dict[str, object]:
        return {"machine": self.machine, "word": self.verdict.counterexample}


def extract(
    net: Network, *, seconds: float = DEFAULT_SECONDS, max_states: int | None = None
) -> Extraction:
    """Recover a finite machine from the weights of ``net``, and try to prove them equivalent.

    The machine that ``net`` may have been compiled from is not consulted. If the units are not
    plainly on or off, the machine is learned from runs, which needs the ``aalpy`` extra.

    A trained network often follows a small machine on short words and drifts on long ones. So if
    no machine is proved or withstands the search, the result is the first that was right on all
    the short test words, or else the last.

    Args:
        net: Any network that accepts words or gives outputs.
        seconds: The budget for learning and for the searches of ``verify``.
        max_states: Stop before a machine has more states than this.
    """
    weights = bare(net)
    budget = Budget.of(require_number("seconds", seconds))
    most = np.inf if max_states is None else require_whole("max_states", max_states, 1)
    if not net.alphabet:
        raise HardwireError("this network reads no symbols, so there is no machine to extract.")
    lookup(net.memory).require("extract")
    guess = _pattern_automaton(weights, budget.share(0.5))
    read = None if guess is None else lift(guess)
    if read is None or len(read.states) > most:
        read = None
    elif verdict := verify(net, read, seconds=0):
        return Extraction(machine=read, proved=True, verdict=verdict, method="patterns")
    stopped = "no counterexample or proof was found"
    with budget.search("the extraction", "runs") as spend:
        trial = _Trial(net, budget, most, spend)
        try:
            if read is None or trial.objection(read, "patterns") is not None:
                require("aalpy", "learning a machine from this network's runs")
                from hardwire.proofs.search.learning import learn

                trial.forget()
                learn(net.alphabet, trial.labels, trial.label_after, trial.objection_to_table)
            spend(0)  # The last search may have ended only because the time did.
        except OutOfBudget as error:
            stopped = str(error)
    machine, verdict, method = trial.best()
    return Extraction(
        machine=machine,
        proved=bool(verdict),
        verdict=verdict,
        method=method,
        stopped=None if verdict else stopped,
    )


def _pattern_automaton(net: Net, budget: Budget) -> Table | None:
    """The automaton on the patterns of on-units, unless there are too many or no such thing."""
    guess = lookup(net.memory).search("guess", net)
    try:
        return None if guess is None else guess(net, budget).table(net)
    except (Rejected, HardwireError):
        return None


@dataclass(eq=False)
class _Trial:
    """The questions put to a network, and the verdicts on the machines proposed for it."""

    net: Network
    budget: Budget
    most: float
    spend: Callable[[int], object]
    last: tuple[Lifted, Verdict, str] | None = None
    plausible: tuple[Lifted, Verdict, str] | None = None
    tests: list[tuple[_Letters, int]] = field(default_factory=list)

    def __post_init__(self) -> None:
        transducer = self.net.run((), max_steps=_MAX_STEPS).outputs is not None
        said = tuple(dict.fromkeys((*self.net.output_labels, None)))
        self.labels = said if transducer else ACCEPTOR_LABELS
        self.number = {label: index for index, label in enumerate(self.labels)}
        words, share = _test_words(len(self.net.alphabet)), self.budget.share(0.25)
        while share.left and (batch := list(islice(words, 1 + len(self.tests)))):
            self.tests += zip(batch, self._labels_after(batch), strict=True)

    def _labels_after(self, words: list[_Letters]) -> list[int]:
        spelled = [[self.net.alphabet[letter] for letter in word] for word in words]
        runs = self.net.run_many(spelled, max_steps=_MAX_STEPS)
        return [self.number[_last_label(*both)] for both in zip(runs, spelled, strict=True)]

    def label_after(self, word: _Letters) -> int:
        if self.last is not None:  # However small the budget, there is a machine to show.
            self.spend(1)
        return self._labels_after([word])[0]

    def forget(self) -> None:
        self.last = self.plausible = None

    def objection_to_table(self, table: Table) -> _Letters | None:
        machine = lift(table)
        if len(machine.states) > self.most:
            raise OutOfBudget(
                f"the next machine has {len(machine.states):,} states. "
                "For more, raise max_states= or --max-states."
            )
        return self.objection(machine, "queries")

    def objection(self, machine: Lifted, method: str) -> _Letters | None:
        """A word on which the network and ``machine`` differ, if one can be found."""
        verdict = self._failed_test(machine)
        if verdict is None:
            searched = self.budget.left > _SEARCHED * self.budget.seconds
            verdict = self._verdict(machine)
            if self.plausible is None or (searched and verdict.status == "unknown"):
                self.plausible = machine, verdict, method
        self.last = machine, verdict, method
        if verdict.counterexample is None:
            return None
        return tuple(encode(verdict.counterexample, self.net.alphabet).tolist())

    def _failed_test(self, machine: Lifted) -> Verdict | None:
        table, weights = lower(machine), bare(self.net)
        said = table.output_among(self.labels)
        for index, (word, label) in enumerate(self.tests):
            if said[table.walk(np.array(word))[-1]] == label:
                continue
            found = verdicts.Counterexample(decode(word, weights.alphabet), index < _SHORTEST)
            verdict = verdicts.refute(weights, machine, weights.dtype, found)
            if verdict.status == "refuted":
                return verdict
            self.tests[index] = word, self._labels_after([word])[0]  # A batch rounded otherwise.
        return None

    def _verdict(self, machine: Lifted) -> Verdict:
        try:
            return verify(self.net, machine, seconds=self.budget.left)
        except HardwireError as error:  # This memory has no proofs against a finite machine.
            return verdicts.unknown(self.net.dtype, error)

    def best(self) -> tuple[Lifted, Verdict, str]:
        assert self.last is not None
        return self.last if self.last[1] else self.plausible or self.last


def _test_words(letters: int) -> Iterator[_Letters]:
    random = np.random.default_rng(0)
    words = (word for length in count() for word in product(range(letters), repeat=length))
    yield from islice(words, _SHORTEST if letters > 1 else _RANDOM)
    for length in np.sort(random.integers(_RANDOM_LENGTH, size=_RANDOM)).tolist():
        yield tuple(random.integers(letters, size=1 + length).tolist())


def _last_label(run: Run, word: list[str]) -> str | None:
    if run.accept is not None:
        return "accept" if run.accept else "reject"
    if run.outputs is None:
        what = f"runs for over {_MAX_STEPS:,} moves" if run.halts is False else "only leaves a tape"
        raise HardwireError(
            f"on the word {word}, this network {what}. A finite machine can be extracted only "
            "from one that accepts, rejects or gives outputs."
        )
    return run.outputs[-1] if run.outputs and run.stuck_at is None else None
