"""Mambas with other weights, and words on which their outputs keep changing."""

import numpy as np

import hardwire as hw
from hardwire.automata.finite import lower
from hardwire.networks.floats import rounded
from tests.small_machines import rebuilt


def randomised(net, layers=9):
    """The same shapes, in at most so many layers, with every weight drawn at random."""
    random, weights = np.random.default_rng(0), {}
    for name, array in net.weights().items():
        layer = name.rpartition("_l")[2]
        if not layer.isdigit() or int(layer) < layers:
            weights[name] = rounded(random.normal(0, 0.5, array.shape), net.dtype)
    weights["lm_head"][-1] = -weights["lm_head"][-2]  # So that a label's logit often shows.
    carried = 2 * sum(len(array) for name, array in weights.items() if name.startswith("skip"))
    weights["h0"] = rounded(np.zeros(carried + len(net.output_labels)), net.dtype)
    return rebuilt(net, weights)


def lively_word(dfa, length, seed):
    """A random word that stays out of dead states until its last tenth, if it can."""
    table, random = lower(dfa.minimize()), np.random.default_rng(seed)
    is_dead = (table.delta == np.arange(len(table.delta))[:, None]).all(axis=1)
    state, word = table.start, []
    for place in range(length):
        alive = np.flatnonzero(~is_dead[table.delta[state]])
        is_free = place >= 0.9 * length or not len(alive)
        letter = random.integers(len(table.alphabet)) if is_free else random.choice(alive)
        state = table.delta[state, letter]
        word.append(table.alphabet[letter])
    return word


def wanted_tokens(dfa: hw.DFA, word):
    """The token after each symbol, from the machine's own transitions."""
    state, moves, tokens = dfa.start, dfa.transitions, []
    for symbol in word:
        state = moves.get(state, {}).get(symbol)
        tokens.append("<out:accept>" if state in dfa.accepting else "<out:reject>")
    return tokens


def damaged(net, seed):
    """``net`` with one weight or one array changed, by much or by little."""
    random, weights = np.random.default_rng(seed), net.weights()
    name = random.choice([name for name in weights if name != "h0" and weights[name].any()])
    values, kind = weights[name].astype(np.float64), seed % 4
    if kind == 0:
        values.flat[random.choice(np.flatnonzero(values))] *= random.choice([0, -1, 0.1, 0.5, 4])
    elif kind == 1:
        values.flat[random.integers(values.size)] += random.normal() * 10 ** random.uniform(-1, 3)
    elif kind == 2:
        values *= 1 + random.normal(size=values.shape) * 10 ** random.uniform(-1.5, 0.3)
    else:  # The latches leak, and perhaps too slowly for a short word to show it.
        name = random.choice([name for name in weights if name.startswith("dt_bias")][:-1])
        values = np.full(weights[name].shape, -random.uniform(3, 16))
    weights[name] = rounded(values, net.dtype)
    return rebuilt(net, weights)
