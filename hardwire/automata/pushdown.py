"""Deterministic pushdown automata."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from typing import Any

from hardwire.automata.finite import DFA
from hardwire.automata.multigraph import MultiGraph, empty_graph, mark
from hardwire.automata.names import choose_alphabet, require_strings
from hardwire.automata.rows import by_state, choose_states, five_parts, some_states, symbols_of
from hardwire.results import Run, step_limit
from hardwire.support import limits
from hardwire.support.display import Displayable
from hardwire.support.errors import HardwireError, listing, require_choice
from hardwire.words import Word, decode, encode

ACCEPT_BY = (
    "final_state",
    "empty_stack",
    "final_state_and_empty_stack",
    "final_state_or_empty_stack",
)
BOTTOM = ""  # What an empty stack shows. No symbol is empty, so it is no user's symbol.


@dataclass(frozen=True, slots=True)
class StackMove:
    """In ``state``, consume ``read``, replace ``pop`` by ``push``, and go to ``target``.

    The top of the stack comes first. An empty ``read`` is a lambda move. An empty ``pop`` does
    not look at the stack, and a ``pop`` of None applies only when the stack is empty.
    """

    state: str
    read: tuple[str, ...]
    pop: tuple[str, ...] | None
    target: str
    push: tuple[str, ...]

    @property
    def sees(self) -> tuple[str, ...]:
        """What the stack must begin with, if ``BOTTOM`` lies under its last symbol."""
        return (BOTTOM,) if self.pop is None else self.pop

    def __str__(self) -> str:
        pop = "on an empty stack" if self.pop is None else f"pop {_shown(self.pop)}"
        return f"(read {_shown(self.read)}, {pop}, push {_shown(self.push)}, to {self.target!r})"


@dataclass(frozen=True, init=False, repr=False)
class DPDA(Displayable):
    """A deterministic pushdown automaton.

    Each move is ``(state, read, pop, target, push)``. The three words are strings, read one
    character at a time, or lists of symbols; any may be empty, and the top of the stack comes
    first. A ``pop`` of None applies only when the stack is empty. A missing move rejects.

    A word is accepted if any configuration with all input read qualifies under ``accept_by``:
    ``final_state``, ``empty_stack``, ``final_state_and_empty_stack`` or
    ``final_state_or_empty_stack``. The stack is empty when ``initial_stack`` is gone too.

    >>> moves = [("q", "(", "", "q", "X"), ("q", ")", "X", "q", "")]
    >>> brackets = DPDA(moves, start="q", initial_stack="", accept_by="empty_stack")
    >>> brackets.run("(())").accept, brackets.run("(()").stack
    (True, ('X',))
    """

    moves: tuple[StackMove, ...]
    start: str
    accepting: tuple[str, ...]
    accept_by: str
    initial_stack: tuple[str, ...]
    alphabet: tuple[str, ...]
    states: tuple[str, ...]

    def __init__(
        self,
        moves: Iterable[StackMove | Sequence[Any]],
        *,
        start: str,
        accepting: Iterable[str] = (),
        accept_by: str = "final_state",
        initial_stack: Word = "Z",
        alphabet: Iterable[str] | None = None,
        states: Iterable[str] | None = None,
    ) -> None:
        require_choice("accept_by", accept_by, ACCEPT_BY)
        rows = five_parts(moves, StackMove, "(state, read, pop, target, push)")
        parsed = tuple(dict.fromkeys(_move(*row) for row in rows))
        named = choose_states([q for m in parsed for q in (m.state, m.target)], start, states)
        vars(self).update(
            moves=parsed,
            start=start,
            accepting=some_states(accepting, named, "accepting"),
            accept_by=accept_by,
            initial_stack=symbols_of(initial_stack, "initial_stack"),
            alphabet=choose_alphabet((a for move in parsed for a in move.read), alphabet),
            states=named,
        )
        limits.SYMBOLS.check(len(self.stack_alphabet), "the stack alphabet")
        for group in self._moves_from.values():
            _require_deterministic(group)

    @cached_property
    def stack_alphabet(self) -> tuple[str, ...]:
        """The stack symbols, sorted."""
        used = {symbol for move in self.moves for symbol in (*(move.pop or ()), *move.push)}
        return tuple(sorted(used.union(self.initial_stack)))

    @cached_property
    def _moves_from(self) -> dict[str, tuple[StackMove, ...]]:
        """The moves out of each state."""
        return by_state(self.moves, self.states)

    @cached_property
    def _filed(self) -> dict[tuple[str, tuple[str, ...], tuple[str, ...]], list[StackMove]]:
        """The moves by their state, and by the first letter and the top that they need, if any."""
        filed = defaultdict(list)
        for move in self.moves:
            filed[move.state, move.read[:1], move.sees[:1]].append(move)
        return dict(filed)

    def _moves_on(self, state: str, letter: str, top: str) -> list[StackMove]:
        """The moves of ``state`` that the next letter and the top of the stack do not rule out."""
        keys = product([state], [(letter,), ()], [(top,), ()])
        return [move for key in keys for move in self._filed.get(key, ())]

    @cached_property
    def _reach(self) -> int:
        """One more than the most stack symbols that a move looks at."""
        return max((len(move.sees) for move in self.moves), default=0) + 1

    @cached_property
    def _final(self) -> frozenset[str]:
        return frozenset(self.accepting)

    def _qualifies(self, state: str, empty: bool) -> bool:
        """Whether a configuration with all input read accepts."""
        final = state in self._final
        if self.accept_by == "final_state":
            return final
        if self.accept_by == "empty_stack":
            return empty
        if self.accept_by == "final_state_and_empty_stack":
            return final and empty
        return final or empty

    def run(self, word: Word, *, max_steps: int | None = None) -> Run:
        """The reference run. It always finishes, whatever ``max_steps``.

        It stops at the first configuration that accepts or has no move, and gives that stack.
        If the lambda moves never end, the word is rejected and ``stack`` is None.
        """
        step_limit(max_steps)
        text = decode(encode(word, self.alphabet).tolist(), self.alphabet)
        reach, moves_on = self._reach, cache(self._moves_on)
        state, position, stack = self.start, 0, [BOTTOM, *reversed(self.initial_stack)]
        # Lambda moves never end if a state and the top `reach` symbols recur, and the stack was
        # no lower in between: the same moves then follow again. Heights here only increase.
        visited: dict[tuple[str, tuple[str, ...]], int] = {}
        while not (position == len(text) and self._qualifies(state, len(stack) == 1)):
            top = tuple(reversed(stack[-reach:]))
            letter = text[position] if position < len(text) else ""  # No symbol is empty.
            for move in moves_on(state, letter, top[0]):
                ahead = text[position : position + len(move.read)]
                if ahead == move.read and top[: len(move.sees)] == move.sees:
                    break
            else:
                return Run(accept=False, stack=_top_first(stack))
            if (state, top) in visited:
                return Run(accept=False)
            visited[state, top] = len(stack)
            stack[len(stack) - len(move.pop or ()) :] = reversed(move.push)
            state, position = move.target, position + len(move.read)
            while visited and (move.read or next(reversed(visited.values())) > len(stack)):
                visited.popitem()
        return Run(accept=True, stack=_top_first(stack))

    def to_networkx(self) -> MultiGraph:
        """A ``MultiDiGraph`` with an edge for each move, from which ``read`` gives it back.

        A node has ``start`` and ``accepting``. An edge has ``read``, ``pop`` and ``push``, and the
        move's number as its key.
        """
        graph = empty_graph(
            self,
            "dpda",
            len(self.moves),
            accept_by=self.accept_by,
            initial_stack=self.initial_stack,
        )
        mark(graph, "accepting", self.accepting)
        for key, move in enumerate(self.moves):
            graph.add_edge(
                move.state, move.target, key, read=move.read, pop=move.pop, push=move.push
            )
        return graph

    def __repr__(self) -> str:
        return (
            f"<DPDA with {len(self.states):,} states over {listing(self.alphabet)}, "
            f"accepting by {self.accept_by}>"
        )

    def _scene(self) -> dict[str, object]:
        return {"machine": self}


def _top_first(stack: list[str]) -> tuple[str, ...]:
    """A run's stack as users see it, without ``BOTTOM``."""
    return tuple(reversed(stack[1:]))


def without_stack(dfa: DFA) -> DPDA:
    """``dfa`` as a pushdown automaton that never touches its stack."""
    return DPDA(
        [(q, [a], "", r, "") for q, row in dfa.transitions.items() for a, r in row.items()],
        start=dfa.start,
        accepting=dfa.accepting,
        initial_stack="",
        alphabet=dfa.alphabet,
        states=dfa.states,
    )


def _move(state: str, read: Word, pop: Word | None, target: str, push: Word) -> StackMove:
    place = f"a move of state {state!r}"
    popped = None if pop is None else symbols_of(pop, f"the pop in {place}")
    read, push = symbols_of(read, f"the read in {place}"), symbols_of(push, f"the push in {place}")
    require_strings([state, target], "state")
    return StackMove(state, read, popped, target, push)


def _require_deterministic(moves: Sequence[StackMove]) -> None:
    """Two moves clash when one read begins the other, and one pop begins the other."""
    # Each move is filed under its read, both alone and with the top that it needs, if any.
    filed: dict[tuple[object, ...], list[StackMove]] = defaultdict(list)
    for move in moves:
        filed[(move.read,)].append(move)
        filed[move.read, move.sees[:1]].append(move)
    lengths = sorted({len(move.read) for move in moves})
    for move in moves:
        for read in (move.read[:length] for length in lengths if length <= len(move.read)):
            rivals = filed[read, move.sees[:1]] + filed[read, ()] if move.sees else filed[(read,)]
            for other in rivals:
                same = all(a == b for a, b in zip(move.sees, other.sees, strict=False))
                if same and other is not move:
                    raise HardwireError(
                        f"the pushdown automaton is nondeterministic: in state {move.state!r}, "
                        f"the moves {move} and {other} can both apply. Only a deterministic one "
                        "can be compiled, so make them differ in what they read or pop."
                    )


def _shown(symbols: tuple[str, ...]) -> str:
    if not symbols:
        return "nothing"
    return repr("".join(symbols)) if all(len(s) == 1 for s in symbols) else listing(symbols)
