"""Hypothesis strategies for machines and words, to test conjectures of your own.

Every machine is valid and deterministic. A failing one shrinks towards few states and few moves.
"""

from collections.abc import Iterable
from itertools import product
from typing import Any

from hardwire import extras
from hardwire.automata.finite import DFA
from hardwire.automata.names import choose_alphabet
from hardwire.automata.pushdown import ACCEPT_BY, DPDA
from hardwire.automata.turing import TuringMachine
from hardwire.errors import HardwireError, require_choice, require_whole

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
    symbols = choose_alphabet((), alphabet)

    @st.composite
    def machines(draw: st.DrawFn, states: list[str]) -> DFA:
        target = st.sampled_from([None, *states] if partial else states)
        moves = {q: {a: r for a in symbols if (r := draw(target))} for q in states}
        return DFA(moves, start=states[0], accepting=_some(draw, states), alphabet=symbols)

    return _states(min_states, max_states).flatmap(machines)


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

    @st.composite
    def machines(draw: st.DrawFn, states: list[str]) -> DPDA:
        moves = []
        for state, pop in product(states, [*([top] for top in tops), None]):
            silent = lambda_moves and draw(st.integers(0, 3)) == 3
            for read in [[]] if silent else [[symbol] for symbol in symbols if _present(draw)]:
                moves.append((state, read, pop, draw(st.sampled_from(states)), draw(pushes)))
        return DPDA(
            moves,
            start=states[0],
            accepting=_some(draw, states),
            accept_by=accept_by or draw(st.sampled_from(ACCEPT_BY)),
            initial_stack=tops[:1],
            alphabet=symbols,
            states=states,
        )

    return _states(min_states, max_states).flatmap(machines)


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

    @st.composite
    def machines(draw: st.DrawFn, states: list[str]) -> TuringMachine:
        everything = [*states, "accept"]
        moves: list[tuple[Any, ...]] = [
            (state, read, draw(writes), draw(shifts), draw(st.sampled_from(everything)))
            for state, read in product(states, product(symbols, repeat=tapes))
            if _present(draw)
        ]
        return TuringMachine(
            moves,
            start=states[0],
            blank=blank,
            accepting=["accept"],
            tapes=tapes,
            alphabet=symbols,
            states=everything,
        )

    return _states(min_states, max_states).flatmap(machines)


def _states(least: int, most: int) -> st.SearchStrategy[list[str]]:
    least = require_whole("min_states", least, 1)
    counts = st.integers(least, require_whole("max_states", most, least))
    return counts.map(lambda count: [f"q{number}" for number in range(count)])


def _some(draw: st.DrawFn, states: list[str]) -> list[str]:
    return [state for state in states if draw(st.booleans())]


def _present(draw: st.DrawFn) -> bool:
    """Most moves are there, or most runs would end at once. Shrinking removes them."""
    return draw(st.integers(0, 7)) > 0
