"""What ``analyze`` gives back. The fields are the keys of its JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import fill
from typing import Literal, TypeAlias

from hardwire.automata.machine import Machine, describe
from hardwire.automata.windows import Window
from hardwire.automata.witnesses import Counting, Cycle, Lookalikes
from hardwire.memories import MEMORIES
from hardwire.support.display import Displayable
from hardwire.support.text import counted, plain, table_lines

Answer: TypeAlias = Literal["possible", "impossible", "unknown"]

_WIDTH = 100
_BRIEF = 34  # What the other columns of the table leave of that.


@dataclass(frozen=True, slots=True, kw_only=True)
class FewestUnits:
    """Bounds on the fewest threshold units, with a linear readout.

    Attributes:
        at_least: Fewer units cannot hold the machine.
        at_most: A network of this size was found, and certified with sigmoid units.
        reason: Why the two bounds differ, if they do.
        constant_unit: The bounds allow a second-order unit a bias for each letter. This says that
            the network needs one more unit, always on, to store those biases.
    """

    at_least: int
    at_most: int | None = None
    reason: str | None = None
    constant_unit: bool = False

    def __str__(self) -> str:
        if self.at_least == self.at_most:
            extra = ", and one that is always on" if self.constant_unit else ""
            return f"{self.at_least}{extra}"
        bounds = (
            f"{self.at_least} to {self.at_most}" if self.at_most else f"{self.at_least} or more"
        )
        return f"{bounds} ({(self.reason or '').rstrip('.')})"


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """Whether one memory can hold the machine.

    Attributes:
        verdict: ``possible``, ``impossible`` or ``unknown``.
        units: The size of the network that ``compile`` gives, if that is known.
        witness: For ``impossible``, the words that show it. They have been re-checked.
        basis: For ``possible``: ``certified`` if the network was built and proved right just
            now, or ``theorem`` if one is only known to exist.
        reason: The witness in words, the theorem, or the budget that ran out.
        window: The least window of a ``wit`` or ``ciir``.
        fewest_units: What the search for the smallest network found.
    """

    verdict: Answer
    units: int | None = None
    witness: Cycle | Lookalikes | Counting | None = None
    basis: Literal["certified", "theorem"] | None = None
    reason: str | None = None
    window: Window | None = None
    fewest_units: FewestUnits | None = None

    def __str__(self) -> str:
        text: str = self.verdict
        if self.units is not None:
            text += f" with {counted(self.units, 'unit')}"
        if self.window is not None:
            text += f" ({self.window}{'' if self.window.least else '; perhaps not the least'})"
        if self.basis:
            text += ", built and certified" if self.basis == "certified" else ", by a theorem"
        if self.reason:
            text += f": {self.reason.rstrip('.')}"
        if self.fewest_units:
            text += f". Fewest threshold units: {self.fewest_units}"
        return text + "."

    def _in_brief(self, alphabet: Sequence[str]) -> str:
        """The last column of the table."""
        if isinstance(self.witness, Cycle):
            period = f"cycles every {self.witness.period:,} loops"
            spelt = plain(f"{self.witness.words(alphabet)} {period}")
            return spelt if len(spelt) <= _BRIEF else f"a word {period}"
        if isinstance(self.witness, Lookalikes):
            return "words that end alike differ"
        if isinstance(self.witness, Counting):
            return "it must count without a bound"
        if self.verdict == "unknown":
            return "out of time" if "--seconds" in (self.reason or "") else ""
        basis = "certified" if self.basis == "certified" else "by a theorem"
        return basis if self.units is None else f"{counted(self.units, 'unit')}, {basis}"


@dataclass(frozen=True, slots=True, kw_only=True)
class FarkasCertificate:
    """Why no weights compute bit ``unit`` when the states have these ``codes``.

    ``moves`` are (state, symbol, multiplier). What the unit sees on them, times the multipliers,
    has the same total where it must turn on as where it must turn off.
    """

    codes: Mapping[str, str]
    unit: int
    moves: tuple[tuple[str, str, int], ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class EncodingFinding:
    """Whether threshold units follow the transitions with one binary code for each state.

    Attributes:
        verdict: ``possible``, ``impossible`` or ``unknown``.
        bits: The length of the codes.
        codes: For ``possible``, each state's code.
        weights: For ``possible``, each unit's integer weights.
        refuted: For ``impossible``, the number of encodings. Each has a re-checked certificate.
        certificates: The first 24 of those certificates, or all of them on request.
        reason: For ``unknown``, the budget that ran out.
    """

    verdict: Answer
    bits: int
    codes: Mapping[str, str] | None = None
    weights: tuple[tuple[int, ...], ...] | None = None
    refuted: int = 0
    certificates: tuple[FarkasCertificate, ...] = field(default=(), repr=False)
    reason: str | None = None

    def __str__(self) -> str:
        if self.codes is not None:
            shown = [f"{state}={code}" for state, code in list(self.codes.items())[:8]]
            if len(self.codes) > len(shown):
                shown.append("...")
            return f"possible, with {', '.join(shown)}."
        if self.refuted == 1:
            (proof,) = self.certificates
            moves = ", ".join(f"{state!r} on {symbol!r}" for state, symbol, _ in proof.moves)
            return f"impossible: no weights give bit {proof.unit} on all of the moves {moves}."
        if self.refuted:
            return f"impossible: each of the {self.refuted:,} encodings has a Farkas certificate."
        return f"unknown: {self.reason}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Analysis(Displayable):
    """Which memories can hold a machine. ``print`` shows a table, and ``details()`` the rest.

    Attributes:
        star_free: Whether no word makes the output cycle. None if that is not known.
        memories: A finding for each memory, by name.
        binary_encoding: For ``first_order``, ``second_order`` and ``second_order_with_bias``,
            whether a code of the fewest bits, or the code that was asked about, has weights.
        minimal_states: The states of the minimal complete machine, if the machine is finite.
        monoid_size: The size of the syntactic monoid, identity included, if that is known.
        cycle: If a finite machine is not star-free, a shortest cycle that shows it.
        solvable: Whether every subgroup of the monoid is solvable. None if that is not known.
        simple_groups: The composition factors of the monoid's maximal subgroups, the smallest
            first, such as ``("C2", "A5")``. None if they are not known.
        notes: The budget that ran out, for each of the facts above that is None.
    """

    star_free: bool | None
    memories: Mapping[str, Finding]
    binary_encoding: Mapping[str, EncodingFinding] | None = None
    minimal_states: int | None = None
    monoid_size: int | None = None
    cycle: Cycle | None = None
    solvable: bool | None = None
    simple_groups: tuple[str, ...] | None = None
    notes: tuple[str, ...] = ()
    _machine: Machine = field(repr=False)
    _own_encoding: bool = field(default=False, repr=False)

    def __str__(self) -> str:
        if len(self.memories) == 1:
            lines = [*self._facts(), *self._findings()]
        else:
            rows = [("memory", "network", "answer", "")]
            for name, finding in self.memories.items():
                brief = finding._in_brief(self._machine.alphabet)
                rows.append((name, MEMORIES[name].title, finding.verdict, brief))
            more = (
                "(For the reasons, the witnesses and the encodings, use --details or .details().)"
            )
            lines = [*self._facts(), "", *table_lines(rows), more]
        return "\n".join(lines + self._encodings() if self._own_encoding else lines)

    def details(self) -> str:
        """Every finding in full, with the binary encodings and any budget that ran out."""
        notes = [_entry("", note) for note in self.notes]
        return "\n".join([*self._facts(), *notes, *self._findings(), *self._encodings()])

    def _facts(self) -> list[str]:
        facts = []
        if states := self.minimal_states:
            facts.append(f"{counted(states, 'state')} when minimal")
        if self.monoid_size is not None:
            facts.append(f"a syntactic monoid of size {self.monoid_size:,}")
        if self.star_free is not None:
            facts.append("star-free" if self.star_free else "not star-free")
        lines = [plain(describe(self._machine))]
        if facts:
            lines.append(_entry("", "; ".join(facts)))
        if self.simple_groups:
            solvable = "solvable" if self.solvable else "not solvable"
            lines.append(_entry("simple groups: ", f"{', '.join(self.simple_groups)}; {solvable}"))
        elif self.simple_groups is None and self.minimal_states:
            lines.append(_entry("simple groups: ", "unknown"))
        return lines

    def _findings(self) -> list[str]:
        lines = []
        for name, finding in self.memories.items():
            lines += ["", f"{name}, the {MEMORIES[name].title}", _entry("", str(finding))]
        return lines

    def _encodings(self) -> list[str]:
        if not self.binary_encoding:
            return []
        bits = next(iter(self.binary_encoding.values())).bits
        every = f"one {bits}-bit code for each state of the minimal machine"
        entries = [
            _entry(f"{kind.replace('_', ' ')}: ", str(finding))
            for kind, finding in self.binary_encoding.items()
        ]
        return ["", "your encoding" if self._own_encoding else every, *entries]

    def _scene(self) -> dict[str, object]:
        """The machine, with the first witness against any memory."""
        scene: dict[str, object] = {"machine": self._machine, "analysis": self}
        for name, finding in self.memories.items():
            if finding.witness is not None:
                note = f"No {name} network can hold this machine."
                return scene | {"witness": finding.witness, "refused": name, "notes": (note,)}
            if len(self.memories) == 1:
                scene["notes"] = (f"The memory {name} is {finding}",)
        return scene


def _entry(title: str, text: str) -> str:
    return fill(
        plain(title + text),
        width=_WIDTH,
        initial_indent="  ",
        subsequent_indent="    ",
        break_long_words=False,
        break_on_hyphens=False,
    )
