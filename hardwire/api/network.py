"""The network that users hold."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, Self, cast

import numpy as np

from hardwire.api.strays import UNKNOWN, offering_rejection, runs_rejecting
from hardwire.automata.machine import describe
from hardwire.export.folders import is_model_folder
from hardwire.memories import lookup
from hardwire.networks.floats import dtype_name
from hardwire.networks.matrix import Matrix
from hardwire.proofs.symbols import Stored
from hardwire.results import DEFAULT_MAX_STEPS, Run, Trace, is_acceptor
from hardwire.storage.bundle import Bundle
from hardwire.support.arrays import Bools, Ints
from hardwire.support.errors import HardwireError, naming, require_choice
from hardwire.support.files import PathLike
from hardwire.support.sharing import Shared
from hardwire.support.text import plain
from hardwire.words import Encoded, Word, decode, encode, encode_many, index_rows


class Network(Bundle):
    """Frozen weights, with the machine that they came from and the certificate for them.

    Get one from ``compile``, ``load``, ``from_weights``, ``from_torch``, ``hint`` or ``train``.
    ``print`` shows a summary. Runs do the network's own arithmetic, and never look at the machine.
    """

    @property
    def bounds(self) -> str | None:
        """Which bounds the weights were chosen by, ``thesis`` or ``tight``, if either."""
        return self._recipe.bounds

    @property
    def epsilon(self) -> float | None:
        """The tolerance ε that the weights were chosen for, if any."""
        return self._recipe.epsilon

    @property
    def gain(self) -> float | None:
        """The gain c that the weights were chosen with, if any."""
        return self._recipe.gain

    @property
    def moved(self) -> float | None:
        """After ``repair``, the norm of the change in the weights, as a share of their norm."""
        return self._recipe.moved

    @property
    def _simulator(self) -> Any:
        return lookup(self.memory).part("simulate")

    def run(self, word: Word, *, max_steps: int = DEFAULT_MAX_STEPS, unknown: str = "error") -> Run:
        """Run ``word``. ``max_steps`` limits the moves of a Turing machine.

        A symbol that is not in the alphabet is an error. With ``unknown="reject"`` it rejects the
        word instead, or leaves a transducer stuck.
        """

        def run_each(words: list[Word]) -> list[Run]:
            return [self._run(word, max_steps) for word in words]

        return self._runs([word], run_each, unknown)[0]

    def run_many(
        self,
        words: Iterable[Word] | Ints,
        *,
        max_steps: int = DEFAULT_MAX_STEPS,
        unknown: str = "error",
    ) -> list[Run]:
        """Run words of any lengths, or an int array (batch, length) of alphabet indices."""
        return self._runs(words, lambda some: self._run_many(some, max_steps), unknown)

    def accepts(
        self, word: Word, *, max_steps: int = DEFAULT_MAX_STEPS, unknown: str = "error"
    ) -> bool:
        """Whether ``word`` is accepted. Running out of steps is an error, not a rejection."""
        return _verdict(self.run(word, max_steps=max_steps, unknown=unknown))

    def accepts_many(
        self,
        words: Iterable[Word] | Ints,
        *,
        max_steps: int = DEFAULT_MAX_STEPS,
        unknown: str = "error",
    ) -> Bools:
        """A bool for each word. It takes the same words as :meth:`run_many`."""
        is_direct = hasattr(self._simulator, "accepts_many") and is_acceptor(self.output_labels)
        if is_direct and unknown == "error":
            with offering_rejection():
                return np.asarray(
                    self._simulator.accepts_many(self._narrow, self._all_in_letters(words))
                )
        runs = self.run_many(words, max_steps=max_steps, unknown=unknown)
        return np.array([_verdict(run) for run in runs], dtype=bool)

    def trace(self, word: Word, *, max_steps: int = DEFAULT_MAX_STEPS) -> Trace:
        """Run ``word``, and keep every unit's value at every tick."""
        word = list(word) if isinstance(word, Iterator) else word
        trace: Trace = self._simulator.trace(self._narrow, self._in_letters(word), max_steps)
        return replace(trace, inputs=("", *word)) if isinstance(self._stored, Shared) else trace

    def astype(self, dtype: str) -> Self:
        """The network with its weights rounded to ``dtype``. It gets a certificate of its own."""
        net: Stored = self._narrow.astype(dtype_name(dtype))
        if isinstance(self._stored, Shared):
            net = replace(self._stored, narrow=net)
        return self._wrap(net, self.machine, self._recipe, invariant=self._invariant)

    def save(self, path: PathLike) -> None:
        """Write one safetensors file. An old file stays whole until the new one is."""
        from hardwire.storage import saved

        saved.save(self, path)

    def _runs(self, words: Any, run_many: Callable[[Any], list[Run]], unknown: str) -> list[Run]:
        from hardwire.networks.devices import wiring_of

        require_choice("unknown", unknown, UNKNOWN)
        wiring = wiring_of(self._narrow)
        reads_anything = wiring is not None and wiring.devices[0].is_open
        if unknown == "error" or reads_anything or index_rows(words, self.alphabet) is not None:
            with offering_rejection():
                return run_many(words)
        accepts = is_acceptor(self.output_labels) or lookup(self.memory).predicts
        return runs_rejecting(words, self.alphabet, run_many, transduces=not accepts)

    def _run(self, word: Word, max_steps: int) -> Run:
        run: Run = self._simulator.run(self._narrow, self._in_letters(word), max_steps)
        return run

    def _run_many(self, words: Iterable[Word] | Ints, max_steps: int) -> list[Run]:
        if hasattr(self._simulator, "run_many"):
            return list(self._simulator.run_many(self._narrow, self._all_in_letters(words)))
        runs = []
        for number, word in enumerate(self._spelled(words)):
            with naming(f"word {number}"):
                runs.append(self._run(word, max_steps))
        return runs

    def _in_letters(self, word: Word) -> Word:
        """``word``, with each symbol replaced by the letter whose weights it shares."""
        if not isinstance(self._stored, Shared):
            return word
        classes = self._stored.class_of[encode(word, self.alphabet)]
        return decode(classes.tolist(), self._narrow.alphabet)

    def _all_in_letters(self, words: Iterable[Word] | Ints) -> Iterable[Word] | Ints | Encoded:
        if not isinstance(self._stored, Shared):
            return words
        symbols, ends = encode_many(words, self.alphabet)
        return Encoded(self._stored.class_of[symbols], ends)

    def _spelled(self, words: Any) -> Iterable[Word]:
        rows = index_rows(words, self.alphabet)
        return words if rows is None else ([self.alphabet[a] for a in row] for row in rows.tolist())

    def __repr__(self) -> str:
        return f"<{self.memory} network: {self.units:,} {self.activation} units in {self.dtype}>"

    def __str__(self) -> str:
        lines = [
            f"{lookup(self.memory).title} ({self.memory}): "
            f"{self.units:,} {self.activation} units in {self.dtype}"
        ]
        if self.machine is not None:
            lines.append(f"  machine: {describe(self.machine)}")
        chosen = [f"{self.bounds} bounds"] if self.bounds else []
        chosen += [f"{s} = {v:.6g}" for s, v in (("ε", self.epsilon), ("c", self.gain)) if v]
        lines.append(f"  weights: {', '.join([*chosen, f'largest {largest_weight(self):.6g}'])}")
        lines += [f"    {fact}" for fact in self._recipe.facts]
        verdict = "not certified: there is no machine to compare it with"
        return "\n".join(
            [*map(plain, lines), verdict if self.certificate is None else str(self.certificate)]
        )


def largest_weight(network: Bundle) -> float:
    return max(
        part.largest()
        if isinstance(part, Matrix)
        else float(abs(part.astype(float)).max(initial=0))
        for part in network._narrow.arrays().values()
    )


def _verdict(run: Run) -> bool:
    if run.accept is not None:
        return run.accept
    if run.halts is False:
        raise HardwireError(
            f"the machine is still running after {run.steps or 0:,} moves, which is not a "
            "rejection. Raise max_steps."
        )
    gives = "outputs" if run.outputs is not None else "a tape"
    raise HardwireError(f"this run neither accepts nor rejects. It gives {gives}: use run().")


def load(path: PathLike) -> Network:
    """Read a file that :meth:`Network.save` wrote. Its certificate is checked anew on use.

    It also reads a folder from ``export.to_transformers``. That holds no machine.
    """
    if is_model_folder(path):
        from hardwire.export.folders.mamba import read

        return Network._wrap(read(path))
    from hardwire.storage import saved

    return cast(Network, saved.load(path))
