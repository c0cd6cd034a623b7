"""Learning a table from questions, with AALpy's Kearns–Vazirani learner."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from aalpy.base import SUL, Oracle
from aalpy.learning_algs import run_KV

from hardwire.automata.table import Table

Letters = tuple[int, ...]

_REMEMBERED = 1 << 16  # Answers.


def learn(
    alphabet: tuple[str, ...],
    labels: tuple[str | None, ...],
    label_after: Callable[[Letters], int],
    objection: Callable[[Table], Letters | None],
) -> None:
    """Offer ever larger tables to ``objection``, until it has no word on which one is wrong.

    Letters and labels are indices into ``alphabet`` and ``labels``. Either function may raise.
    """
    letters, answer = list(range(len(alphabet))), lru_cache(_REMEMBERED)(label_after)

    class Subject(SUL):  # type: ignore[misc]
        def pre(self) -> None:
            self.word: Letters = ()

        def post(self) -> None:
            """A run leaves nothing behind."""

        def step(self, letter: int | None) -> int:
            self.word += () if letter is None else (letter,)
            return answer(self.word)

        def query(self, word: Letters) -> list[int]:
            # This learner reads only the last output, so the prefixes are not run.
            return [answer(tuple(word))]

    class Critic(Oracle):  # type: ignore[misc]
        def find_cex(self, hypothesis: Any) -> Letters | None:
            states = hypothesis.states
            number = {id(state): index for index, state in enumerate(states)}
            moves = [[number[id(state.transitions[a])] for a in letters] for state in states]
            table = Table(
                alphabet=alphabet,
                labels=labels,
                names=(),
                delta=np.array(moves, dtype=np.int32),
                output=np.array([state.output for state in states]),
                start=number[id(hypothesis.initial_state)],
            )
            word = objection(table)
            # The learner would go round for ever on a word that the table already gets right.
            if word is None or table.output[table.walk(np.array(word))[-1]] == answer(word):
                return None
            return word

    subject = Subject()
    critic = Critic(letters, subject)
    run_KV(letters, subject, critic, "moore", cache_and_non_det_check=False, print_level=0)
