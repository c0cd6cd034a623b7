"""Hypothesis strategies for machines and words, to test conjectures of your own.

Every machine is valid and deterministic. A failing one shrinks towards few states and few moves.
"""

from collections.abc import Iterable
from itertools import product
from typing import Any

from hardwire.automata.finite import DFA
from hardwire.automata.names import choose_alphabet
from hardwire.automata.pushdown import ACCEPT_BY, DPDA
from hardwire.automata.turing import TuringMachine
from hardwire.support import extras
from hardwire.support.errors import HardwireError, require_choice, require_whole

extras.require("hypothesis", "hardwire.strategies")

from hypothesis import strategies as st  # noqa: E402

__all__ = ["dfas", "dpdas", "turing_machines", "words"]


def words(alphabet: Iterable[str], *, max_length: int = 12) -> st.SearchStrategy[tuple[str, ...]]:
    """Words over ``alphabet``, such as a machine's."""
    symbols, longest = choose_alphabet((), alphabet), require_whole("max_length", max_length)
    return (
        st.lists(st.sampled_from(symbols), max_size=longest).map(tuple) if symbols else st.just(())
    )


def dfas(
    *,
    min_states: int = 1,
    max_states: int = 6,
    alphabet: Iterable[str] = "01",
    partial: bool = False,
) -> st.SearchStrategy[DFA]:
    """DFAs, not always minimal or connected. With ``partial``, moves may be missing."""
    symbols, target = choose_alphabet((), alphabet), _targets(min_states, max_states)
    move = _mostly(target) if partial else target
    row = st.tuples(st.booleans(), *[move] * len(symbols))  # Whether it accepts, and its moves.

    def machine(rows: list[Any]) -> DFA:
        states = _names(rows)
        moves = {
            state: {
                a: _pick(states, r) for a, r in zip(symbols, targets, strict=True) if r is not None
            }
            for state, (_, *targets) in zip(states, rows, strict=True)
        }
        return DFA(moves, start=states[0], accepting=_accepting(rows), alphabet=symbols)

    return st.lists(row, min_size=min_states, max_size=max_states).map(machine)


def dpdas(
    *,
    min_states: int = 1,
    max_states: int = 4,
    alphabet: Iterable[str] = "ab",
    stack_alphabet: Iterable[str] = "ZX",
    max_push: int = 3,
    lambda_moves: bool = True,
    accept_by: str | None = None,
) -> st.SearchStrategy[DPDA]:
    """DPDAs whose moves pop one symbol, or apply on the empty stack. Lambda loops occur.

    The stack starts as the first of ``stack_alphabet``. ``accept_by`` is drawn unless given.
    """
    symbols, tops = choose_alphabet((), alphabet), choose_alphabet((), stack_alphabet)
    pushes = words(tops, max_length=require_whole("max_push", max_push))
    if accept_by is not None:
        require_choice("accept_by", accept_by, ACCEPT_BY)

    pops = [*([top] for top in tops), None]
    target = _targets(min_states, max_states)
    reading = st.tuples(*(_mostly(st.tuples(st.just([a]), target, pushes)) for a in symbols))
    silent: st.SearchStrategy[Any] = st.tuples(st.tuples(st.just([]), target, pushes))
    # A state and a top have either moves that read or, one time in four, a lambda move.
    cell = st.integers(0, 3).flatmap(lambda k: silent if lambda_moves and k == 3 else reading)
    row = st.tuples(st.booleans(), *[cell] * len(pops))

    def machine(rows: list[Any], mode: str) -> DPDA:
        states = _names(rows)
        moves = [
            (state, read, pop, _pick(states, target), push)
            for state, (_, *cells) in zip(states, rows, strict=True)
            for pop, cell in zip(pops, cells, strict=True)
            for read, target, push in filter(None, cell)
        ]
        return DPDA(
            moves,
            start=states[0],
            accepting=_accepting(rows),
            accept_by=mode,
            initial_stack=tops[:1],
            alphabet=symbols,
            states=states,
        )

    modes = st.sampled_from([accept_by] if accept_by else ACCEPT_BY)
    return st.builds(machine, st.lists(row, min_size=min_states, max_size=max_states), modes)


def turing_machines(
    *,
    min_states: int = 1,
    max_states: int = 4,
    alphabet: Iterable[str] = "1",
    blank: str = "_",
    tapes: int = 1,
) -> st.SearchStrategy[TuringMachine]:
    """Turing machines with so many working states, and one more called ``accept``.

    A missing move rejects. Many never halt, so give ``max_steps`` when you run them.
    """
    symbols = tuple(dict.fromkeys([*choose_alphabet((), [blank]), *choose_alphabet((), alphabet)]))
    if len(symbols) ** min(require_whole("tapes", tapes, 1), 64) > 1000:
        raise HardwireError("each state would have over 1,000 moves. Use fewer tapes or symbols.")
    writes, shifts = (st.tuples(*[st.sampled_from(items)] * tapes) for items in (symbols, "RLS"))
    reads = list(product(symbols, repeat=tapes))
    # A write, a shift and a target. The target -1 is the state accept.
    action = st.tuples(writes, shifts, st.integers(-1, 0) | _targets(min_states, max_states))

    def machine(rows: list[Any]) -> TuringMachine:
        states = _names(rows)
        moves = [
            (state, read, *cell[:2], "accept" if cell[2] < 0 else _pick(states, cell[2]))
            for state, row in zip(states, rows, strict=True)
            for read, cell in zip(reads, row, strict=True)
            if cell
        ]
        return TuringMachine(
            moves,
            start=states[0],
            blank=blank,
            accepting=["accept"],
            tapes=tapes,
            alphabet=symbols,
            states=[*states, "accept"],
        )

    row = st.tuples(*[_mostly(action)] * len(reads))
    return st.lists(row, min_size=min_states, max_size=max_states).map(machine)


def _targets(least: int, most: int) -> st.SearchStrategy[int]:
    """A target is taken modulo the number of states, so that shrinking can delete any state."""
    most = require_whole("max_states", most, require_whole("min_states", least, 1))
    return st.integers(0, most - 1)


def _pick(states: list[str], target: int) -> str:
    return states[target % len(states)]


def _names(rows: list[Any]) -> list[str]:
    return [f"q{number}" for number in range(len(rows))]


def _accepting(rows: list[Any]) -> list[str]:
    return [state for state, row in zip(_names(rows), rows, strict=True) if row[0]]


def _mostly(moves: st.SearchStrategy[Any]) -> st.SearchStrategy[Any]:
    """A move, or now and then None, so that most runs go on. It shrinks towards None."""
    return st.builds(lambda odds, move: move if odds else None, st.integers(0, 7), moves)
