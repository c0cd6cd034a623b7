"""Models as people write and train them in plain PyTorch, with the machines that they aim at."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

import hardwire as hw

CELLS = {"rnn": nn.RNN, "gru": nn.GRU, "lstm": nn.LSTM}
LANGUAGES = {  # The moves from each state, and the states that accept.
    "tomita3": ([[0, 1], [2, 0], [3, 4], [2, 1], [4, 4]], [0, 1, 3]),
    "tomita4": ([[1, 0], [2, 0], [3, 0], [3, 3]], [0, 1, 2]),
    "tomita5": ([[1, 2], [0, 3], [3, 0], [2, 1]], [0]),
    "tomita6": ([[1, 2], [2, 0], [0, 1]], [0]),
    "tomita7": ([[0, 1], [2, 1], [2, 3], [4, 3], [4, 4]], [0, 1, 2, 3]),
    "parity": ([[0, 1], [1, 0]], [0]),
    "flipflop": ([[0, 1, 0], [0, 1, 1]], [1]),
    "dyck3": ([[1, 4], [2, 0], [3, 1], [4, 2], [4, 4]], [0]),
}
_STEPS, _BATCH, _RATE = 2000, 32, 0.01


class Model(nn.Module):
    def __init__(self, cell: str, symbols: int, units: int, layers: int = 1) -> None:
        super().__init__()
        self.embedding = nn.Embedding(symbols, 8)
        self.rnn = CELLS[cell](8, units, layers, batch_first=True)
        self.head = nn.Linear(units, 2)

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        """The scores after every prefix, the empty one first."""
        states = self.rnn(self.embedding(words))[0]
        scores: torch.Tensor = self.head(nn.functional.pad(states, (0, 0, 1, 0)))
        return scores


class Case(NamedTuple):
    """A model, and its machine as a table that starts in state 0."""

    name: str
    model: Model
    table: np.ndarray
    accepting: np.ndarray

    def machine(self) -> hw.DFA:
        return hw.DFA.from_table(self.table, self.accepting)

    def network(self) -> hw.Network:
        model, alphabet = self.model, self.machine().alphabet
        return hw.from_torch(
            model.rnn, head=model.head, embedding=model.embedding, alphabet=alphabet
        )

    def labels(self, words: np.ndarray) -> np.ndarray:
        states = [np.zeros(len(words), dtype=int)]
        for letters in words.T:
            states.append(self.table[states[-1], letters])
        return np.asarray(self.accepting[np.array(states).T])

    def mistakes(self, words: np.ndarray) -> np.ndarray:
        """Whether stock torch is wrong after each prefix of each word."""
        with torch.no_grad():
            said = self.model(torch.from_numpy(words)).argmax(dim=2).numpy()
        return np.asarray(said != self.labels(words))

    def fails_on(self, word: Sequence[str]) -> bool:
        # torch runs no empty word, so a letter is added whose answer is not read.
        letters = [*map(self.machine().alphabet.index, word), 0]
        return bool(self.mistakes(np.array([letters]))[0, -2])

    def words(self, random: np.random.Generator, count: int, length: int) -> np.ndarray:
        """Half are uniform. The others have their own odds, and mostly avoid the dead state."""
        symbols, is_uniform = self.table.shape[1], np.arange(count)[:, None] % 2 == 0
        is_dead = (self.table == np.arange(len(self.table))[:, None]).all(axis=1)
        odds = np.where(is_uniform, 1.0, random.dirichlet([2] * symbols, count))
        states, words = np.zeros(count, dtype=int), np.empty((count, length), dtype=int)
        for letters in words.T:
            shunned = is_dead[self.table[states]] & ~is_uniform
            ends = (odds * np.where(shunned, 0.03, 1)).cumsum(axis=1)
            letters[:] = (random.random((count, 1)) * ends[:, -1:] > ends).sum(axis=1)
            states = self.table[states, letters]
        return words


def untrained(cell: str, units: int, language: str, seed: int, layers: int = 1) -> Case:
    moves, accepting = LANGUAGES[language]
    torch.manual_seed(seed)
    model = Model(cell, len(moves[0]), units, layers)
    name = f"{cell}{units}x{layers}-{language}"
    return Case(name, model, np.array(moves), np.isin(range(len(moves)), accepting))


def train(case: Case, seed: int) -> bool:
    """Whether Adam made it right on all words of up to 10 symbols, and on 200 words of 100."""
    random, optimiser = (
        np.random.default_rng(seed),
        torch.optim.Adam(case.model.parameters(), _RATE),
    )
    pool = case.words(random, 8192, 30)
    labels = torch.from_numpy(case.labels(pool)).long()
    short = np.array(list(itertools.product(range(case.table.shape[1]), repeat=10)))
    tests = [case.words(random, 200, 100), *np.array_split(short, 1 + len(short) // 2048)]
    for step in range(1, _STEPS + 1):
        rows, length = random.integers(len(pool), size=_BATCH), random.integers(5, 31)
        scores = case.model(torch.from_numpy(pool[rows, :length]))
        loss = nn.functional.cross_entropy(scores.transpose(1, 2), labels[rows, : length + 1])
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(case.model.parameters(), 1.0)
        optimiser.step()
        if step % 100 == 0 and not any(case.mistakes(words).any() for words in tests):
            return True
    return False


def fresh(first_seed: int) -> Iterator[Case]:
    """Each cell, width and language in rotation, without the models that did not learn."""
    shapes = itertools.cycle(itertools.product((16, 32, 64), CELLS))
    for seed, (units, cell), language in zip(
        itertools.count(first_seed), shapes, itertools.cycle(LANGUAGES)
    ):
        if train(case := untrained(cell, units, language, seed), seed):
            yield case


def stored(path: Path) -> Case:
    """From an npz file that holds a state dict, a ``table`` and ``accepting``."""
    arrays = dict(np.load(path))
    table, accepting = arrays.pop("table"), arrays.pop("accepting")
    rows, units = arrays["rnn.weight_hh_l0"].shape
    cell = {1: "rnn", 3: "gru", 4: "lstm"}[rows // units]
    model = Model(cell, table.shape[1], units, sum("weight_hh" in key for key in arrays))
    model.load_state_dict({key: torch.from_numpy(array) for key, array in arrays.items()})
    return Case(path.stem, model, table, accepting)
