"""Re-checking the witness that a pushdown automaton's language is not regular.

A move that applies to the top of a stack applies whatever lies below, and then no other move does.
So a run on the top alone holds on any stack. Four such runs make the argument, tops first:

    start -prefix-> (q, α σ)      (q, α) -up-> (q, α β)
    (q, α) -middle-> (r, γ)       (r, γ β) -down-> (r, γ)

After ``prefix + up * i + middle + down * j`` the automaton is then in (r, γ βⁱ⁻ʲ σ). It remains to
see that the suffix gets one verdict from (r, γ σ), and the other from (r, γ β) on any stack.
"""

from typing import TypeAlias

from hardwire.automata.pushdown import BOTTOM, DPDA, StackMove
from hardwire.automata.witnesses import Counting
from hardwire.proofs.checker.arithmetic import Rejected

Symbols: TypeAlias = tuple[str, ...]
Top: TypeAlias = tuple[str, Symbols]  # A state and the top of the stack, or all of it with BOTTOM.

_MOVES = 200  # Beyond those that read, before a run is given up as telling nothing.


def check_counting(machine: DPDA, witness: Counting) -> None:
    """Return only if the witness holds for all j <= i."""
    start = consume(machine, (machine.start, (*machine.initial_stack, BOTTOM)), witness.prefix)
    if start is not None and witness.up and witness.down:
        state, stack = start
        for cut in range(len(stack)):
            if _counts(machine, (state, stack[:cut]), stack[cut:], witness):
                return
    raise Rejected("the runs of the witness do not fit together")


def _counts(machine: DPDA, top: Top, below: Symbols, witness: Counting) -> bool:
    grown, turned = consume(machine, top, witness.up), consume(machine, top, witness.middle)
    if grown is None or turned is None or (grown[0], grown[1][: len(top[1])]) != top:
        return False
    deeper = turned[0], turned[1] + grown[1][len(top[1]) :]
    return (
        consume(machine, deeper, witness.down) == turned
        and verdict(machine, (turned[0], turned[1] + below), witness.suffix) is witness.accept
        and verdict(machine, deeper, witness.suffix) is (not witness.accept)
    )


def consume(machine: DPDA, top: Top, word: Symbols) -> Top | None:
    """Where the run is just as it has read ``word``, or None if ``top`` does not show that."""
    for _ in range(len(word) + _MOVES):
        if not word:
            return top
        move = _next_move(machine, top, word)
        if move is None or len(move.sees) > len(top[1]):
            break
        top, word = _apply(move, top), word[len(move.read) :]
    return None


def verdict(machine: DPDA, top: Top, word: Symbols) -> bool | None:
    """Whether the rest of the input, ``word``, is accepted, or None if ``top`` does not show."""
    for _ in range(len(word) + _MOVES):
        state, stack = top
        empty = [stack == (BOTTOM,)] if stack else [True, False]
        answers = {not word and machine._qualifies(state, case) for case in empty}
        if True in answers:
            return True if len(answers) == 1 else None
        move = _next_move(machine, top, word)
        if move is None:
            return False
        if len(move.sees) > len(stack):
            break
        top, word = _apply(move, top), word[len(move.read) :]
    return None


def _next_move(machine: DPDA, top: Top, word: Symbols) -> StackMove | None:
    """A move that nothing in sight rules out. It may need to see more of the stack."""
    for move in machine._moves_from[top[0]]:
        fits = all(a == b for a, b in zip(move.sees, top[1], strict=False))
        if fits and word[: len(move.read)] == move.read:
            return move
    return None


def _apply(move: StackMove, top: Top) -> Top:
    return move.target, move.push + top[1][len(move.pop or ()) :]
