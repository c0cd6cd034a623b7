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

_MOVES = 200  # A run with this many more moves than symbols is given up, and shows nothing.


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
    """Whether the argument holds with ``top`` as (q, α) and ``below`` as σ."""
    q, alpha = top
    after_up = consume(machine, top, witness.up)
    after_middle = consume(machine, top, witness.middle)
    if after_up is None or after_middle is None:
        return False
    state, stack = after_up
    if state != q or stack[: len(alpha)] != alpha:
        return False
    beta = stack[len(alpha) :]
    r, gamma = after_middle
    return (
        consume(machine, (r, gamma + beta), witness.down) == (r, gamma)
        and verdict(machine, (r, gamma + below), witness.suffix) is witness.accept
        and verdict(machine, (r, gamma + beta), witness.suffix) is (not witness.accept)
    )


def consume(machine: DPDA, top: Top, word: Symbols) -> Top | None:
    """Where the run is just as it has read ``word``, or None if ``top`` does not show that."""
    for _ in range(len(word) + _MOVES):
        if not word:
            return top
        _, stack = top
        move = _next_move(machine, top, word)
        if move is None or len(move.sees) > len(stack):
            return None
        top, word = _apply(move, top), word[len(move.read) :]
    return None


def verdict(machine: DPDA, top: Top, word: Symbols) -> bool | None:
    """Whether the rest of the input, ``word``, is accepted, or None if ``top`` does not show."""
    for _ in range(len(word) + _MOVES):
        state, stack = top
        if not word:
            # With nothing in sight, the stack may be empty or not, and both must give one answer.
            emptiness = [stack == (BOTTOM,)] if stack else [True, False]
            accepted = [machine._qualifies(state, is_empty) for is_empty in emptiness]
            if all(accepted):
                return True
            if any(accepted):
                return None
        move = _next_move(machine, top, word)
        if move is None:
            return False
        if len(move.sees) > len(stack):
            return None
        top, word = _apply(move, top), word[len(move.read) :]
    return None


def _next_move(machine: DPDA, top: Top, word: Symbols) -> StackMove | None:
    """A move that nothing in sight rules out. It may need to see more of the stack."""
    state, stack = top
    for move in machine._moves_from[state]:
        fits = all(a == b for a, b in zip(move.sees, stack, strict=False))
        if fits and word[: len(move.read)] == move.read:
            return move
    return None


def _apply(move: StackMove, top: Top) -> Top:
    _, stack = top
    return move.target, move.push + stack[len(move.pop or ()) :]
