"""Binary state encodings: weights for one of them, or a Farkas certificate for each.

This is about the transitions alone, with one code for each state and threshold units. It says
nothing of split states or of analogue codes. A stuck transducer's run has ended, so its state needs
a code, but no move from that state is asked for.
"""

from dataclasses import dataclass
from itertools import permutations
from math import perm

import numpy as np

from hardwire.automata.table import Table
from hardwire.encodings.linear import Conflict, solve
from hardwire.networks.threshold import FIRST_ORDER, LETTER_BIAS, SECOND_ORDER, features, least_bits
from hardwire.proofs.checker.farkas import (
    Refutations,
    check_complete,
    check_refutations,
    check_weights,
)
from hardwire.support import limits
from hardwire.support.arrays import Bools, Ints
from hardwire.support.budget import Budget, OutOfBudget, require_room

KINDS = (FIRST_ORDER, SECOND_ORDER, LETTER_BIAS)
_TASK = "the search for a binary encoding"


@dataclass(frozen=True, slots=True, eq=False)
class Realised:
    """The states' ``codes``, (states, bits), and each unit's weights on its ``features``."""

    codes: Bools
    weights: Ints


def search_all(
    table: Table, kind: str, budget: Budget, *, bits: int | None = None, off: int = 0
) -> Realised | Refutations:
    """Decide every encoding with ``bits`` bits, by default the fewest. The answer is checked."""
    size = len(table.delta)
    bits = least_bits(size) if bits is None else bits
    # The first 20 states alone have more codes than any limit, so a huge number is never formed.
    count = perm(2**bits, min(size, 20))
    if count > limits.ENCODINGS.value:
        raise OutOfBudget(
            f"{size:,} states have more than the limit of {limits.ENCODINGS.value:,} encodings in "
            f"{bits} bits. To raise the limit, set the environment variable "
            f"{limits.ENCODINGS.variable}."
        )
    # A tuple, a row of indices and the codes for each encoding, made before any look at the clock.
    require_room(limits.SEARCH_BYTES, count * (size * (bits + 32) + 100), _TASK)
    words = (np.arange(2**bits)[:, None] >> np.arange(bits)[::-1]) % 2 == 1
    chosen = np.array(list(permutations(range(2**bits), size))).reshape(-1, size)
    answer = _search(_moves_taken(table), kind, off, words, chosen, budget)
    if isinstance(answer, Refutations):
        check_complete(answer.codes)
    return answer


def search_one(table: Table, kind: str, codes: Bools, budget: Budget) -> Realised | Refutations:
    """Decide one encoding, (states, bits). The answer is checked."""
    return _search(_moves_taken(table), kind, 0, codes, np.arange(len(codes))[None], budget)


def _moves_taken(table: Table) -> Ints:
    """The table of moves, with -1 for those that no run takes."""
    return np.where(table.stuck()[:, None], -1, table.delta)


def _search(
    delta: Ints, kind: str, off: int, words: Bools, chosen: Ints, budget: Budget
) -> Realised | Refutations:
    """``chosen[e, q]`` is the row of ``words`` that encoding e gives to state q.

    A conflict is a statement about a few codes and letters, so one found for one encoding and unit
    is tried on all the rest. A few hundred linear programs then settle 40,320 encodings.
    """
    (count, size), symbols = chosen.shape, delta.shape[1]
    require_room(limits.SEARCH_BYTES, 64 * delta.size * symbols * (words.shape[1] + 1), _TASK)
    codes, holder = words[chosen], np.full((count, len(words)), -1)
    np.put_along_axis(holder, chosen, np.arange(size), axis=1)
    states, letters = np.nonzero(delta >= 0)
    unit, refuted = np.zeros(count, dtype=np.int64), []
    left = np.arange(count)
    with budget.search(_TASK, "encodings") as spend:
        while len(left):
            own, weights = codes[left[0]], []
            seen = features(kind, np.where(own[states], 1, off), letters, symbols)
            for due_on in own[delta[states, letters]].T:
                answer = solve(np.where(due_on[:, None], seen, -seen), budget, due_on)
                spend(0)
                if isinstance(answer, Conflict):
                    break
                weights.append(answer)
            else:
                realised = Realised(own, np.array(weights))
                check_weights(delta, kind, off, realised.codes, realised.weights)
                return realised
            sources = holder[left[:, None], chosen[left[0], states[answer.rows]]]
            read, wanted = letters[answer.rows], due_on[answer.rows, None]
            targets = delta[sources, read]
            after = codes[left[:, None], targets]
            # With on and off exchanged, the rows still cancel, but a strict one must remain.
            fits = (after == wanted).all(axis=1) | (after != wanted).all(axis=1)
            has_those_moves = ((sources >= 0) & (targets >= 0)).all(axis=1, keepdims=True)
            fits &= after.any(axis=1) & has_those_moves
            hit = fits.any(axis=1)
            unit[left[hit]] = fits[hit].argmax(axis=1)
            refuted.append((left[hit], sources[hit], read, answer.multipliers))
            left = left[~hit]
            spend(int(hit.sum()))
    moves = np.zeros((3, count, max(len(item[2]) for item in refuted)), dtype=np.int64)
    for encodings, *parts in refuted:
        for column, part in zip(moves, parts, strict=True):
            column[encodings, : part.shape[-1]] = part
    proof = Refutations(
        codes=codes, unit=unit, states=moves[0], letters=moves[1], multipliers=moves[2]
    )
    check_refutations(delta, kind, off, proof)
    return proof
