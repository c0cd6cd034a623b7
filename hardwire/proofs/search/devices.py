"""The search for a word on which a stack, tape or register network really fails."""

import random
import time
from collections.abc import Iterator
from itertools import count, islice, product

from hardwire.automata.finite import DFA
from hardwire.automata.names import fresh_name
from hardwire.automata.pushdown import BOTTOM, DPDA, without_stack
from hardwire.automata.turing import TuringMachine
from hardwire.encodings.devices import Acceptor
from hardwire.memories import lookup
from hardwire.networks.devices import WiredNet
from hardwire.results import Run, Verdict
from hardwire.support.errors import HardwireError

_SHORT_WORDS, _LONGER_WORDS = 300, 1000
_MOVES = 300  # For each run of a Turing machine.


def investigate(net: WiredNet, machine: Acceptor, arithmetic: str, seconds: float) -> Verdict:
    """Run both on the shortest words, and then on seeded random ones."""
    if (arithmetic == "exact") != (net.memory == "rational"):
        return Verdict(status="unknown", arithmetic=arithmetic)  # No run is in that arithmetic.
    net, run = net.astype(arithmetic), lookup(net.memory).part("simulate").run
    if net.wiring.steps_per_symbol is not None and net.wiring.steps_per_symbol > 10 * _MOVES:
        return Verdict(status="unknown", arithmetic=arithmetic)  # One run could outlast the search.
    deadline, tried, unfinished = time.monotonic() + seconds, 0, None
    for word in _words(machine):
        wanted = machine.run(word, max_steps=_MOVES)
        try:
            found = run(net, word, _MOVES)
        except HardwireError as error:
            return _refuted(arithmetic, word, str(error))
        if reason := _difference(found, wanted):
            if found.halts is not False or wanted.halts is not False:
                return _refuted(arithmetic, word, reason)
            unfinished = unfinished or _refuted(arithmetic, word, f"after {_MOVES} moves, {reason}")
        tried += 1
        if time.monotonic() > deadline:
            break
    agreed = f"the network agreed with the machine on {tried:,} words"
    return unfinished or Verdict(status="unknown", arithmetic=arithmetic, reason=agreed)


def _refuted(arithmetic: str, word: tuple[str, ...], reason: str) -> Verdict:
    return Verdict(status="refuted", arithmetic=arithmetic, counterexample=word, reason=reason)


def _difference(found: Run, wanted: Run) -> str | None:
    """State names and the stack are the machine's own affair, so they refute nothing."""
    for name in ("accept", "halts", "steps", "tapes", "heads"):
        if (ours := getattr(found, name)) != (theirs := getattr(wanted, name)):
            if name == "tapes":
                return "the network leaves other symbols on the tape than the machine"
            return f"the network gives {name}={ours}, and the machine {theirs}"
    return None


def _words(machine: Acceptor) -> Iterator[tuple[str, ...]]:
    alphabet, draw = machine.alphabet, random.Random(0)
    if isinstance(machine, TuringMachine) and machine._has_wildcards:
        alphabet += (fresh_name("?", alphabet),)
    lengths = count() if alphabet else [0]
    shortest = (word for length in lengths for word in product(alphabet, repeat=length))
    yield from islice(shortest, _SHORT_WORDS if len(alphabet) > 1 else 40)
    walker = without_stack(machine) if isinstance(machine, DFA) else machine
    for number in range(_LONGER_WORDS if alphabet else 0):
        length = draw.randrange(8 + number // 10)
        if isinstance(walker, TuringMachine):
            yield tuple(draw.choices(alphabet, k=length))
        else:
            yield _walk(walker, length, draw) + tuple(draw.choices(alphabet, k=number % 2))


def _walk(machine: DPDA, moves: int, draw: random.Random) -> tuple[str, ...]:
    """What the machine reads on a random run. Its second half prefers to empty the stack."""
    state, stack, word = machine.start, (*machine.initial_stack, BOTTOM), list[str]()
    for made in range(2 * moves):
        options = [m for m in machine._moves_from[state] if stack[: len(m.sees)] == m.sees]
        if not options or (made >= moves and machine._qualifies(state, len(stack) == 1)):
            break
        shrinking = [m for m in options if made >= moves and len(m.push) < len(m.pop or ())]
        move = draw.choice(shrinking or options)
        state, stack = move.target, move.push + stack[len(move.pop or ()) :]
        word += move.read
    return tuple(word)
