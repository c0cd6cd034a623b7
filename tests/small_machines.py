"""Small machines in bulk, and plain re-implementations to hold the real ones against."""

from functools import cache
from itertools import product

import numpy as np

import hardwire as hw
from hardwire.support.budget import Budget


def plenty():
    return Budget.of(600)


@cache
def minimal_dfas(states):
    """Every minimal DFA of this size over two letters, once."""
    found = []
    for cells in product(range(states), repeat=2 * states):
        met = [0]
        for state in met:
            met += [r for r in dict.fromkeys(cells[2 * state : 2 * state + 2]) if r not in met]
        if met == list(range(states)):  # Numbered in breadth-first order, so no renaming recurs.
            for accepting in product((False, True), repeat=states):
                dfa = hw.DFA.from_table(np.reshape(cells, (states, 2)), accepting)
                found += [dfa] * (len(dfa.minimize().states) == states)
    return found


def partial_transducers(count, *, most_states=4):
    """Moore and Mealy machines in turn, of one to three letters, that can mostly get stuck."""
    for seed in range(count):
        random = np.random.default_rng(seed)
        make = hw.catalog.random_mealy if seed % 2 else hw.catalog.random_moore
        states, letters, outputs = random.integers(1, [most_states + 1, 4, 4]).tolist()
        yield make(states, letters, outputs, seed=seed, density=random.uniform(0.3, 0.9))


def words(alphabet, longest):
    return [word for length in range(longest + 1) for word in product(alphabet, repeat=length)]


def last_output(machine, word):
    run = machine.run(word)
    if run.accept is not None:
        return run.accept
    return None if run.stuck_at is not None or not run.outputs else run.outputs[-1]


def sigmoid(z):
    return (1 + np.tanh(z / 2)) / 2


ACTIVATIONS = {"sigmoid": sigmoid, "tanh": np.tanh, "relu": lambda z: np.maximum(z, 0)}


def label(weights, h, f):
    if "W_hidden" in weights:
        h = f(weights["W_hidden"] @ h + weights["b_hidden"])
    return int(np.argmax(weights["W_out"] @ h + weights["b_out"]))


def rebuilt(net, weights):
    """``net`` with other arrays."""
    names = {"alphabet": net.alphabet, "output_labels": net.output_labels}
    return hw.from_weights(weights, net.memory, activation=net.activation, **names)


def with_one_verdict_flipped(dfa):
    for state in dfa.states:
        accepting = set(dfa.accepting) ^ {state}
        yield hw.DFA(
            dfa.transitions, start=dfa.start, accepting=sorted(accepting), alphabet=dfa.alphabet
        )
