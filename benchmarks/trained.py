"""How many trained networks ``verify`` decides, and what ``extract`` recovers.

Run: python benchmarks/trained.py

Each setting takes the first networks, by seed and then by language, that are perfect on every
word of up to 14 symbols. None is left out for any other reason.
"""

import argparse
import itertools
import time
from collections import Counter
from collections.abc import Iterator

import numpy as np

import hardwire as hw
from hardwire.automata.equivalence import compare
from hardwire.automata.finite import lower

SETTINGS = ((4, 0.0), (8, 0.0), (8, 0.2), (16, 0.2))  # Units, and state noise in training.
LENGTH = 14
DISGUISED = ((5, 2), (10, 4), (20, 3), (35, 2), (50, 2), (50, 4))  # States and letters.
_STEPS, _BATCH, _RATE = 500, 96, 0.03
_TEST_WORDS, _TEST_LENGTH = 48, 5_000


def complete(machine: hw.DFA) -> tuple[np.ndarray, np.ndarray]:
    """The moves and verdicts, with a last state for the missing moves."""
    table = np.vstack([machine.table, [-1, -1]]) % (len(machine.states) + 1)
    return table, np.array([*(state in machine.accepting for state in machine.states), False])


def train(machine: hw.DFA, units: int, noise: float, seed: int) -> hw.Network:
    """A tanh Elman network, by Adam on the verdict after every prefix of random words."""
    table, accepting = complete(machine)
    sink = (table == np.arange(len(table))[:, None]).all(axis=1)[table]
    random = np.random.default_rng(seed)
    shapes = ((units, units), 0.5), ((2, units), 1.0), (units, 0.5), (units, 0.5), (1, 0.0)
    weights = [random.normal(0, spread, shape) for shape, spread in shapes]
    means, squares = [0 * w for w in weights], [0 * w for w in weights]
    recurrent, inputs, start, readout, offset = weights
    for step in range(1, _STEPS + 1):
        states, share = np.full(_BATCH, machine.states.index(machine.start)), random.random(_BATCH)
        values, seen, letters = [np.tile(np.tanh(start), (_BATCH, 1))], [], []
        wanted = [accepting[states]]
        for _ in range(LENGTH):
            letter = (random.random(_BATCH) < 0.2 + 0.6 * share).astype(int)
            # Most words would otherwise fall into the dead state at once.
            letter ^= (
                sink[states, letter] & ~sink[states, 1 - letter] & (random.random(_BATCH) < 0.8)
            )
            states = table[states, letter]
            seen.append(values[-1] + (random.normal(0, noise, values[-1].shape) if noise else 0))
            values.append(np.tanh(seen[-1] @ recurrent.T + inputs[letter]))
            letters.append(letter)
            wanted.append(accepting[states])
        history = np.array(values)
        errors = (0.5 + np.tanh((history @ readout + offset) / 2) / 2 - wanted) / (_BATCH * LENGTH)
        sums, back = np.empty_like(history), 0.0
        for t in range(LENGTH, -1, -1):
            sums[t] = (back + errors[t, :, None] * readout) * (1 - history[t] ** 2)
            back = sums[t] @ recurrent
        later = sums[1:].reshape(-1, units)
        gradients = [
            later.T @ np.concatenate(seen),
            np.eye(2)[np.concatenate(letters)].T @ later,
            sums[0].sum(axis=0),
            errors.ravel() @ history.reshape(-1, units),
            errors.sum(),
        ]
        clip = max(1.0, np.sqrt(sum(np.sum(gradient**2) for gradient in gradients)))
        for weight, gradient, mean, square in zip(weights, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient / clip - mean)
            square += 0.01 * ((gradient / clip) ** 2 - square)
            weight -= _RATE * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    arrays = {
        "W_in": inputs.T,
        "W_rec": recurrent,
        "bias": np.zeros(units),
        "h0": np.tanh(start),
        "W_out": np.array([0 * readout, readout]),
        "b_out": np.append(0, offset),
    }
    return hw.from_weights(arrays, activation="tanh", alphabet=machine.alphabet, dtype="float32")


def agrees(net: hw.Network, machine: hw.DFA, words: np.ndarray) -> bool:
    table, accepting = complete(machine)
    states = np.full(len(words), machine.states.index(machine.start))
    for letters in words.T:
        states = table[states, letters]
    return bool((net.accepts_many(words) == accepting[states]).all())


def perfect_nets(units: int, noise: float, first_seed: int) -> Iterator[tuple[str, hw.Network]]:
    """Tomita 1 to 7 in turn, again and again, without the networks that did not learn."""
    for seed, language in itertools.product(range(first_seed, first_seed + 100), range(1, 8)):
        machine = hw.catalog.get(f"tomita{language}")
        net = train(machine, units, noise, 7 * seed + language)
        words = (np.arange(1 << n)[:, None] >> np.arange(n) & 1 for n in range(LENGTH + 1))
        if all(agrees(net, machine, batch) for batch in words):
            yield f"tomita{language}", net


def passes_long_words(net: hw.Network, machine: hw.DFA) -> bool:
    """Random words, from almost all zeros to almost all ones, checked after every symbol."""
    random, (table, accepting) = np.random.default_rng(1), complete(machine)
    ones = np.linspace(0.002, 0.998, _TEST_WORDS)[:, None]
    arrays = {name: array.T for name, array in net.weights().items()}
    values = np.tile(arrays["h0"], (_TEST_WORDS, 1))
    states = np.full(_TEST_WORDS, machine.states.index(machine.start))
    for letters in (random.random((_TEST_WORDS, _TEST_LENGTH)) < ones).astype(int).T:
        values = np.tanh(arrays["W_in"][letters] + values @ arrays["W_rec"] + arrays["bias"])
        states = table[states, letters]
        if ((values @ arrays["W_out"] + arrays["b_out"]).argmax(axis=1) != accepting[states]).any():
            return False
    return True


def recovers(net: hw.Network, machine: hw.DFA) -> bool:
    found = hw.extract(net)
    return found.proved and compare(lower(found.machine), lower(machine)).word is None


def decide(each: int, seed: int) -> None:
    columns = ("certified", "refuted", "unknown", "extracted")
    boxes, lengths, times = [], [], []
    print("units  noise", *columns, sep="  ")
    for units, noise in SETTINGS:
        counts: Counter[str] = Counter()
        for name, net in itertools.islice(perfect_nets(units, noise, seed), each):
            machine, began = hw.catalog.get(name), time.monotonic()
            verdict = hw.verify(net, machine)
            times.append((time.monotonic() - began, verdict.status != "unknown"))
            counts[verdict.status] += 1
            if verdict:
                if not passes_long_words(net, machine):
                    raise SystemExit(f"a certified network for {name} failed a long word")
                boxes.append(int(verdict.details[0].split()[1].replace(",", "")))
                counts["extracted"] += recovers(net, machine)
            if (word := verdict.counterexample) is not None:
                if net.run(word) == machine.run(word):
                    raise SystemExit(f"a counterexample for {name} does not fail")
                lengths.append(len(word))
        cells = (f"{counts[column]:{len(column)}}" for column in columns)
        print(f"{units:5}  {noise:5}", *cells, sep="  ", flush=True)
    decided = [seconds for seconds, settled in times if settled]
    print(f"decided in float32: {len(decided)} of {len(times)} ({len(decided) / len(times):.0%})")
    print(f"a decision: median {np.median(decided):.2f} s, at most {max(decided):.1f} s")
    print(f"any answer: at most {max(times)[0]:.1f} s")
    for name, sizes in (("boxes in a proof", boxes), ("symbols in a counterexample", lengths)):
        if sizes:
            print(f"{name}: {min(sizes)} to {max(sizes)}, median {np.median(sizes):g}")


def unmask(seed: int) -> None:
    print("states  letters  memory  units  recovered  seconds")
    random = np.random.default_rng(seed)
    for (states, letters), memory in itertools.product(DISGUISED, ("slfocc", "slsocc")):
        table = random.integers(states, size=(states, letters))
        table[:, 0] = np.roll(np.arange(states), -1)  # So that every state is reached.
        machine = hw.DFA.from_table(table, np.arange(states) % 3 == 0)
        activation = "tanh" if memory == "slfocc" else "sigmoid"
        clean = hw.compile(machine, memory, bounds="tight", activation=activation)
        weights = hw.disguise(clean, seed=seed).network.weights()
        net = hw.from_weights(weights, memory, activation=activation, alphabet=machine.alphabet)
        began, recovered = time.monotonic(), recovers(net, machine)
        print(
            f"{len(machine.minimize().states):6}  {letters:7}  {memory}  {net.units:5}  "
            f"{recovered!s:9}  {time.monotonic() - began:7.2f}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each", type=int, default=14, help="networks for each setting")
    parser.add_argument("--seed", type=int, default=1000, help="the first seed")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, on a busy computer")
    options = parser.parse_args()
    if options.cpu:
        time.monotonic = time.process_time
    if options.each:
        decide(options.each, options.seed)
    unmask(options.seed)


if __name__ == "__main__":
    main()
