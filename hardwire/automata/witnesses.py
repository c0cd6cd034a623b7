"""Words that show what a memory cannot do, and the short searches that supply their parts.

No word of a witness goes on after a transducer is stuck: a run ends there, so a network may say
anything afterwards. The last symbol may be the one that gets it stuck.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

from hardwire.automata.table import Table
from hardwire.support import limits
from hardwire.support.budget import Budget, require_room
from hardwire.words import Word, spell

Pair: TypeAlias = tuple[int, int]
_Node = TypeVar("_Node", int, Pair)

NODE_BYTES = 250  # A dictionary entry with its tuples and integers, by tracemalloc.
_SHOWN = 40  # The most symbols of one word that an explanation spells out.


@dataclass(frozen=True, slots=True, kw_only=True)
class Cycle:
    """The output on ``prefix + loop * k + suffix`` has least period ``period`` > 1 in k.

    So ``period`` counts loops, not symbols. No star-free machine has such a cycle. If the loop has
    even length, no cascade has one.
    """

    prefix: tuple[str, ...]
    loop: tuple[str, ...]
    suffix: tuple[str, ...]
    period: int

    def words(self, alphabet: Sequence[str]) -> str:
        return _family(self.prefix, self.loop, self.suffix, alphabet)

    def explain(self, alphabet: Sequence[str]) -> str:
        word = self.words(alphabet)
        return (
            f"the output on {word} never settles as k grows: it has period {self.period}, "
            f"counted in loops, so it repeats every {self.period * len(self.loop):,} symbols"
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Lookalikes:
    """For every k, ``left + loop * k + suffix`` and ``right + loop * k + suffix`` end differently.

    The two words end in the same k loops, so no window on the input tells them apart. With
    ``same_outputs``, all their outputs from the first loop up to the last but one agree too.
    """

    left: tuple[str, ...]
    right: tuple[str, ...]
    loop: tuple[str, ...]
    suffix: tuple[str, ...]
    same_outputs: bool

    def explain(self, alphabet: Sequence[str]) -> str:
        one, two = (_family(u, self.loop, self.suffix, alphabet) for u in (self.left, self.right))
        shared = "symbols and earlier outputs" if self.same_outputs else "symbols"
        return (
            f"{one} and {two} get different outputs for every k, "
            f"although their recent {shared} are the same"
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Counting:
    """A pushdown automaton's verdict on ``prefix + up * i + middle + down * j + suffix``.

    It is ``accept`` when j = i, and the opposite when j < i. So no two of the words
    ``prefix + up * i`` may share a state, and the language is not regular.
    """

    prefix: tuple[str, ...]
    up: tuple[str, ...]
    middle: tuple[str, ...]
    down: tuple[str, ...]
    suffix: tuple[str, ...]
    accept: bool

    def explain(self, alphabet: Sequence[str]) -> str:
        parts = (self.prefix, ""), (self.up, "×i"), (self.middle, ""), (self.down, "×j")
        word = _joined([*parts, (self.suffix, "")], alphabet)
        one, other = ("accepted", "rejected") if self.accept else ("rejected", "accepted")
        return f"{word} is {one} when j = i and {other} when j < i, so i must be counted"


def _family(prefix: Word, loop: Word, suffix: Word, alphabet: Sequence[str]) -> str:
    return _joined([(prefix, ""), (loop, "×k"), (suffix, "")], alphabet)


def _joined(parts: list[tuple[Word, str]], alphabet: Sequence[str]) -> str:
    def shown(word: Word, times: str) -> str:
        text = f"'{spell(word[:_SHOWN], alphabet)}'"
        if len(word) > _SHOWN:
            text = f"({text} and {len(word) - _SHOWN:,} more)"
        return text + times

    return " + ".join(shown(word, times) for word, times in parts if word)


def shortest_path(
    sources: Iterable[_Node],
    moves: Callable[[_Node], Iterable[tuple[int, _Node]]],
    goal: Callable[[_Node], bool],
    budget: Budget,
) -> tuple[list[int], _Node]:
    """The letters of a shortest path to a goal, which must exist, and that goal."""
    came: dict[_Node, tuple[int, _Node] | None] = dict.fromkeys(sources)
    waiting = deque(came)
    with budget.search("spelling out the witness", "steps") as spend:
        while not goal(node := waiting.popleft()):
            for letter, target in moves(node):
                if target not in came:
                    came[target] = letter, node
                    waiting.append(target)
            spend(1)
            require_room(limits.SEARCH_BYTES, len(came) * NODE_BYTES, "spelling out the witness")
    letters, end = [], node
    while (step := came[node]) is not None:
        letter, node = step
        letters.append(letter)
    return letters[::-1], end


def word_to(table: Table, states: Iterable[int], budget: Budget) -> tuple[list[int], int]:
    """A shortest word that reaches one of ``states``, and that state."""

    def moves(state: int) -> Iterator[tuple[int, int]]:
        return enumerate(table.delta[state].tolist())

    goals = set(states)
    return shortest_path([table.start], moves, lambda state: state in goals, budget)


def pair_moves(table: Table, pair: Pair) -> Iterator[tuple[int, Pair]]:
    """Each letter that keeps two states apart, with where it takes them, the lower first."""
    ones, twos = table.delta[pair[0]].tolist(), table.delta[pair[1]].tolist()
    for letter, (one, two) in enumerate(zip(ones, twos, strict=True)):
        if one != two:
            yield letter, (min(one, two), max(one, two))


def separating_word(table: Table, pairs: Iterable[Pair], budget: Budget) -> list[int]:
    """A shortest word after which one of ``pairs``, of a minimal machine, differs in output.

    No run is stuck before its last letter. Until then the two states of each pair have the same
    output, and two stuck states are never told apart.
    """

    def differs(pair: Pair) -> bool:
        return bool(table.output[pair[0]] != table.output[pair[1]])

    return shortest_path(pairs, lambda pair: pair_moves(table, pair), differs, budget)[0]
