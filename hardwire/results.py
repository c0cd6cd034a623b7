"""What a run and a proof give back."""

from dataclasses import dataclass, replace
from typing import Literal

from hardwire.support.arrays import Array
from hardwire.support.display import Displayable
from hardwire.support.errors import require_whole
from hardwire.support.repeats import readable
from hardwire.support.text import plain

ACCEPTOR_LABELS = ("reject", "accept")
DEFAULT_MAX_STEPS = 1_000_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    """What a machine or a network did with one word. A field that does not apply is None.

    Attributes:
        accept: The verdict. None for a transducer, and for a Turing machine that is still
            running or has no notion of acceptance.
        outputs: A Mealy machine's output for each symbol. A Moore machine's start with the
            output of its start state.
        stuck_at: The index of the first symbol for which a transducer had no move.
        halts: Whether a Turing machine halted within ``max_steps``.
        steps: The moves that a Turing machine made.
        state: The name of a Turing machine's last state.
        tape: Tape 0, from its first to its last cell that is not blank.
        head: The head's offset from the start of ``tape``. None on an empty tape.
        tapes: Every tape, like ``tape``.
        heads: Every head, like ``head``.
        stack: A pushdown automaton's stack at the end, top first.
    """

    accept: bool | None = None
    outputs: tuple[str, ...] | None = None
    stuck_at: int | None = None
    halts: bool | None = None
    steps: int | None = None
    state: str | None = None
    tape: tuple[str, ...] | None = None
    head: int | None = None
    tapes: tuple[tuple[str, ...], ...] | None = None
    heads: tuple[int | None, ...] | None = None
    stack: tuple[str, ...] | None = None


def is_acceptor(labels: tuple[str | None, ...]) -> bool:
    """Whether these are an acceptor's labels, in either order."""
    return set(labels) == set(ACCEPTOR_LABELS)


def verdict_name(run: Run) -> str:
    """In a word, how a run ended that has no outputs and is not still running."""
    if run.accept is None:
        return "halted"
    return "accept" if run.accept else "reject"


def contrast(network: Run, machine: Run, length: int) -> str:
    """What each says where two runs on a word of ``length`` symbols last differ."""
    if network.outputs is None:
        return (
            f"the machine {verdict_name(machine)}s it, and the network {verdict_name(network)}s it"
        )
    ours, theirs = _said(network, length), _said(machine, length)
    ended = min(len(ours), len(theirs))
    place = max((k for k in range(ended) if ours[k] != theirs[k]), default=0)
    when = f"after symbol {place:,}" if place else "before the first symbol"
    return f"{when}, the machine says {theirs[place]}, and the network says {ours[place]}"


def _said(run: Run, length: int) -> list[str]:
    """A transducer's output after each prefix, until it is stuck."""
    answered = length if run.stuck_at is None else run.stuck_at
    said = [repr(output) for output in run.outputs or ()]
    if len(said) == answered:
        said.insert(0, "nothing")
    return said if run.stuck_at is None else [*said, "nothing"]


def run_from_outputs(outputs: list[str | None]) -> Run:
    """A transducer's run, from its label after each prefix. None means no output.

    A Mealy machine has none for the empty prefix. After that, none means stuck.
    """
    stuck_at = outputs.index(None, 1) - 1 if None in outputs[1:] else None
    said = outputs if stuck_at is None else outputs[: stuck_at + 1]
    return Run(outputs=tuple(item for item in said if item is not None), stuck_at=stuck_at)


def run_from_labels(labels: tuple[str | None, ...], said: list[str | None]) -> Run:
    """The run of a network with these ``labels``, from what it ``said`` after each prefix."""
    return Run(accept=said[-1] == "accept") if is_acceptor(labels) else run_from_outputs(said)


def run_from_tapes(outcome: Run, cells: list[list[str]], heads: list[int], blank: str) -> Run:
    """``outcome`` with its tapes, from each one's ``cells`` and its head's index into them."""
    tapes, offsets = [], []
    for tape, head in zip(cells, heads, strict=True):
        marked = [index for index, symbol in enumerate(tape) if symbol != blank]
        tapes.append(tuple(tape[marked[0] : marked[-1] + 1]) if marked else ())
        offsets.append(head - marked[0] if marked else None)
    return replace(
        outcome, tape=tapes[0], head=offsets[0], tapes=tuple(tapes), heads=tuple(offsets)
    )


def step_limit(max_steps: int | None) -> int:
    """The moves that a Turing machine may make."""
    return DEFAULT_MAX_STEPS if max_steps is None else require_whole("max_steps", max_steps)


@dataclass(frozen=True, slots=True, kw_only=True)
class Cells:
    """A stack (top first) or a tape at one moment of a trace.

    A tape's ``symbols`` begin at cell ``offset``, and its head is on cell ``head``. Cell 0 is
    where the word began.
    """

    kind: Literal["stack", "tape"]
    symbols: tuple[str, ...]
    offset: int = 0
    head: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Trace(Displayable):
    """Every unit's value through one run. Row 0 is the start, and each tick adds a row.

    Attributes:
        unit_names: A name for each column of ``values``.
        values: The activations, (rows, units).
        inputs: For each row, what the network was shown. Empty for row 0.
        outputs: For each row, what the network said: a label, or its commands.
        memories: For each row, the stack or tapes. Empty for a finite-state memory.
        run: The result.
    """

    unit_names: tuple[str, ...]
    values: Array
    inputs: tuple[str, ...]
    outputs: tuple[str | None, ...]
    memories: tuple[tuple[Cells, ...], ...] = ()
    run: Run

    def _scene(self) -> dict[str, object]:
        return {"trace": self}


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict(Displayable):
    """What is known about a network and a machine. True only when certified.

    Attributes:
        status: ``certified`` is a proof for every input. ``bounded`` is a proof for words up to
            ``max_length``. ``refuted`` has a ``counterexample`` on which the network really
            fails. Its ``reason`` says how, and that of ``unknown`` says why.
        arithmetic: The float format that the verdict is about, or ``exact`` for real numbers.
        domain: The words that the verdict is about, in a phrase. None is for all words.
        margin: How far, at the least, the right output is proved to be from a wrong one.
        noise: Every weight, zeros included, may move this far, and the proof still holds.
        delay_tolerance: In continuous time, every delay may instead move this far.
        probability_error: For a predictor, a bound on the error of every probability.
        assumptions: What the proof takes for granted about the arithmetic.
        details: Further facts that the proof established, a sentence each.
    """

    status: Literal["certified", "bounded", "refuted", "unknown"]
    arithmetic: str
    max_length: int | None = None
    domain: str | None = None
    counterexample: tuple[str, ...] | None = None
    reason: str | None = None
    margin: float | None = None
    noise: float | None = None
    delay_tolerance: float | None = None
    probability_error: float | None = None
    assumptions: tuple[str, ...] = ()
    details: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.status == "certified"

    def __str__(self) -> str:
        scope = {
            "certified": "right on every input" if self.domain is None else "right on its domain",
            "bounded": f"right on every word of up to {self.max_length or 0:,} symbols",
            "refuted": "wrong on the counterexample",
            "unknown": "neither proved nor refuted",
        }[self.status]
        if self.status == "bounded" and self.domain is not None:
            scope += " in its domain"
        lines = [f"{self.status} in {self.arithmetic} arithmetic: {scope}"]
        if self.domain is not None:
            lines.append(f"  domain: {self.domain}")
        if self.counterexample is not None:
            lines.append(f"  counterexample: {readable(self.counterexample)}")
        if self.reason:
            lines.append(f"  reason: {self.reason}")
        if self.counterexample == ():
            lines.append(
                "  to leave out the empty word, verify with min_length=1 or --min-length 1"
            )
        if self.margin is not None:
            lines.append(f"  margin: {self.margin:.4g}")
        if self.noise is not None:
            lines.append(f"  noise tolerated on every weight: {self.noise:.3g}")
        if self.delay_tolerance is not None:
            lines.append(f"  error tolerated in every delay: {self.delay_tolerance:.3g}")
        if self.probability_error is not None:
            lines.append(f"  error in any probability: at most {self.probability_error:g}")
        lines += [f"  {detail}" for detail in self.details]
        lines += [f"  assumes: {assumption}" for assumption in self.assumptions]
        return "\n".join(plain(line) for line in lines)
