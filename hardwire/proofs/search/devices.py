"""The search for a word on which a stack, tape or register network really fails."""

import random
from collections.abc import Iterator
from itertools import count, islice, product

from hardwire.automata.finite import DFA
from hardwire.automata.names import fresh_name
from hardwire.automata.pushdown import BOTTOM, DPDA, without_stack
from hardwire.automata.turing import TuringMachine
from hardwire.encodings.devices import Acceptor
from hardwire.networks.devices import WiredNet
from hardwire.proofs.checker.arithmetic import Format, Rejected
from hardwire.proofs.checker.domain import Domain
from hardwire.proofs.failures.devices import MOVES, can_run, confirm
from hardwire.proofs.search import Proposals
from hardwire.proofs.verdicts import Counterexample
from hardwire.support.budget import Budget
from hardwire.support.errors import HardwireError

_SHORT_WORDS, _LONGER_WORDS = 300, 1000


def investigate(
    net: WiredNet, machine: Acceptor, fmt: Format, budget: Budget, domain: Domain
) -> Proposals:
    """Run both on the shortest words, and then on seeded random ones."""
    steps = net.wiring.steps_per_symbol
    if not can_run(net, fmt.name) or (steps is not None and steps > 10 * MOVES):
        return  # No run is in that arithmetic, or one run could outlast the search.
    tried, unfinished = 0, None
    for word, in_order in _words(machine):
        if not domain.holds(word):
            continue
        try:
            failure = confirm(net, machine, fmt.name, word)
        except HardwireError as error:
            raise Rejected(str(error)) from None
        if failure is not None:
            found = Counterexample(word, is_shortest=in_order and unfinished is None)
            if not failure.is_unfinished:
                yield found
            unfinished = unfinished or found
        tried += 1
        if not budget.left:
            break
    if unfinished is not None:  # Runs that were both cut short are the less telling failure.
        yield unfinished
    raise Rejected(f"the network agreed with the machine on {tried:,} words")


def _words(machine: Acceptor) -> Iterator[tuple[tuple[str, ...], bool]]:
    """With each word comes whether all the shorter words came before it."""
    alphabet, draw = machine.alphabet, random.Random(0)
    if isinstance(machine, TuringMachine) and machine._has_wildcards:
        alphabet += (fresh_name("?", alphabet),)
    lengths = count() if alphabet else [0]
    shortest = (word for length in lengths for word in product(alphabet, repeat=length))
    for word in islice(shortest, _SHORT_WORDS if len(alphabet) > 1 else 40):
        yield word, True
    walker = without_stack(machine) if isinstance(machine, DFA) else machine
    for number in range(_LONGER_WORDS if alphabet else 0):
        length = draw.randrange(8 + number // 10)
        if isinstance(walker, TuringMachine):
            yield tuple(draw.choices(alphabet, k=length)), False
        else:
            yield _walk(walker, length, draw) + tuple(draw.choices(alphabet, k=number % 2)), False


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
