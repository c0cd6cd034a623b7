"""The devices that a controller is wired to, and the names of its states.

A device shows one symbol and obeys one command a tick. A command is a ``write`` (a symbol's
index, or ``KEEP``) and a ``move``:

    device   shows                 move +1    move -1   write
    input    the next symbol       advance              never
    stack    the top               push       pop       the symbol pushed
    tape     the cell at the head  right      left      before the move

A lowered machine and a network each hold a :class:`DeviceLayout`. It is all that is needed to
turn a network's behaviour into a run, so a certificate checks that the two are equal.
"""

from dataclasses import dataclass

from hardwire.support.errors import HardwireError, require_choice

KEEP = -1
NAMELESS = ""  # No user's symbol is empty.
UNBOUNDED = 2**62  # More steps than any run will live to make.
_NAMELESS_LABELS = {"input": "end", "stack": "⊥", "tape": "other"}


@dataclass(frozen=True, slots=True)
class Device:
    """An ``input``, a ``stack`` or a ``tape``.

    Symbol 0 is the nameless end of the input, the nameless bottom of the stack, or the blank.
    A tape's last symbol is nameless if it stands for every symbol that the machine never names.
    """

    kind: str
    symbols: tuple[str, ...]

    def __post_init__(self) -> None:
        require_choice("a device", self.kind, ("input", "stack", "tape"))
        if not self.symbols or (self.symbols[0] == NAMELESS) == (self.kind == "tape"):
            raise HardwireError(f"the first symbol of a {self.kind} is wrong or missing.")
        if NAMELESS in [self.symbols[symbol] for symbol in self.named]:
            raise HardwireError(f"a symbol of a {self.kind} has no name.")

    @property
    def is_open(self) -> bool:
        """Whether this is a tape that takes any symbol."""
        return self.kind == "tape" and self.symbols[-1] == NAMELESS

    @property
    def named(self) -> range:
        """The symbols that have names."""
        first = 0 if self.kind == "tape" else 1
        return range(first, len(self.symbols) - 1 if self.is_open else len(self.symbols))

    def label(self, symbol: int) -> str:
        return self.symbols[symbol] or _NAMELESS_LABELS[self.kind]


@dataclass(frozen=True, slots=True)
class Ending:
    """A halting state.

    Its ``cause`` is that the machine ``entered`` a state that stops it, was ``stuck`` with no
    move, or met a ``loop`` of lambda moves.
    """

    name: str
    accept: bool | None
    cause: str

    def __post_init__(self) -> None:
        require_choice("the cause of an ending", self.cause, ("entered", "stuck", "loop"))


@dataclass(frozen=True, slots=True, kw_only=True)
class DeviceLayout:
    """States are numbered with the working ``states`` first, and then the ``endings``.

    Attributes:
        kind: The class of the machine: ``finite``, ``pushdown`` or ``turing``.
        devices: An input and a stack, or else tapes. The word starts on the first.
        steps_per_symbol: A run on n symbols ends within n + 1 times this many steps. None for a
            Turing machine.
    """

    kind: str
    devices: tuple[Device, ...]
    states: tuple[str, ...]
    endings: tuple[Ending, ...]
    steps_per_symbol: int | None = None

    def __post_init__(self) -> None:
        require_choice("the class of a machine", self.kind, ("finite", "pushdown", "turing"))
        kinds, bound = [device.kind for device in self.devices], self.steps_per_symbol
        if self.kind == "turing":
            sound = set(kinds) == {"tape"} and bound is None
        else:
            sound = kinds == ["input", "stack"] and bound is not None and 0 < bound <= UNBOUNDED
        if not sound or not self.endings:
            raise HardwireError(f"the devices and endings do not fit a {self.kind} machine.")

    @property
    def blank(self) -> str | None:
        """The blank of the tapes, or None if there is no tape."""
        return self.devices[0].symbols[0] if self.kind == "turing" else None

    @property
    def sizes(self) -> tuple[int, ...]:
        """How many symbols each device can show."""
        return tuple(len(device.symbols) for device in self.devices)

    @property
    def names(self) -> tuple[str, ...]:
        """The name of every state."""
        return (*self.states, *(ending.name for ending in self.endings))

    def title(self, device: int) -> str:
        """What to call a device."""
        several = self.kind == "turing" and len(self.devices) > 1
        return f"tape {device}" if several else self.devices[device].kind
