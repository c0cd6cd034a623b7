"""The linear recurrences again in plain torch, with machines and damaged networks to try."""

from itertools import product

import numpy as np
import torch

import hardwire as hw

FORMATS = ("float32", "float16", "bfloat16")
TARGETS = ("diagonal", "signed-diagonal", "linear", "delta")


def group(*generators):
    """The word problem of the group that these permutations generate."""
    elements = [tuple(range(len(generators[0])))]
    rows = []
    for element in elements:
        products = [tuple(generator[point] for point in element) for generator in generators]
        elements += [new for new in dict.fromkeys(products) if new not in elements]
        rows.append([elements.index(each) for each in products])
    return hw.DFA.from_table(rows, [number == 0 for number in range(len(rows))])


def counter(modulus):
    return group(tuple(range(modulus)), (*range(1, modulus), 0))


D4 = group((1, 2, 3, 0), (0, 3, 2, 1))
Q8 = group((2, 3, 1, 0, 6, 7, 5, 4), (4, 5, 7, 6, 1, 0, 2, 3))
S3 = group((1, 0, 2), (0, 2, 1))


def random_machine(seed):
    """A DFA, Moore or Mealy machine of 2 to 7 states and 1 to 3 symbols. Some are partial."""
    random = np.random.default_rng(seed)
    make = getattr(hw.catalog, ("random_dfa", "random_moore", "random_mealy")[seed % 3])
    states, symbols = int(random.integers(2, 8)), int(random.choice([1, 2, 2, 2, 3]))
    return make(states, symbols, seed=seed, density=float(random.choice([1, 1, 0.8])))


def permutation_reset_machine(seed):
    random = np.random.default_rng(seed)
    states = int(random.integers(2, 8))
    columns = [random.permutation(states), random.permutation(states)]
    columns += [np.full(states, random.integers(states))] * (seed % 2)
    return hw.DFA.from_table(np.transpose(columns), np.arange(states) % 3 == 0)


def has_period(machine, witness):
    """Whether the user's own machine shows the witness's least period."""
    said = []
    for turns in range(4 * witness.period):
        run = machine.run(witness.prefix + witness.loop * turns + witness.suffix)
        is_stuck = run.stuck_at is not None
        said.append(run.accept if run.accept is not None else (is_stuck or run.outputs[-1:]))
    periods = [r for r in range(1, witness.period + 1) if said[r:] == said[:-r]]
    return witness.period > 1 and periods == [witness.period]


def _by_doubling(steps, compose):
    """Each prefix of ``steps``, composed as a parallel scan does. Time is the first axis."""
    for shift in (2**power for power in range(len(steps[0]).bit_length())):
        later = compose([part[:-shift] for part in steps], [part[shift:] for part in steps])
        steps = [torch.cat([part[:shift], new]) for part, new in zip(steps, later, strict=True)]
    return steps


def _diagonal(w, letters, signed, scan):
    units = w["h0"][:0].expand(len(letters) + 1, letters.shape[1], 0)
    for layer in range(sum(name.startswith("A") for name in w)):
        sums = w[f"W_in{layer}"].T[letters] + w[f"c{layer}"]
        if layer:
            sums = sums + units[:-1] @ w[f"W_below{layer}"].T
        gates = sums.relu()
        a, b = (1 - (gates @ w[f"A{layer}"].T).relu()).relu(), gates @ w[f"B{layer}"].T
        if signed:
            a = 2 * a - 1
        below = units.shape[2]
        h = [w["h0"][below : below + a.shape[2]].expand_as(a[0])]
        if scan:
            a, b = _by_doubling(
                [a, b], lambda one, two: (two[0] * one[0], two[0] * one[1] + two[1])
            )
            h += list(a * h[0] + b)
        else:
            for factor, term in zip(a, b, strict=True):
                h.append(factor * h[-1] + term)
        units = torch.cat([units, torch.stack(h)], 2)
    return units


def _linear(w, letters, scan):
    matrices, h = w["A"].permute(2, 0, 1)[letters], [w["h0"].expand(letters.shape[1], -1)]
    if scan:
        (products,) = _by_doubling([matrices], lambda one, two: [two[0] @ one[0]])
        return torch.stack([h[0], *(products @ w["h0"])])
    for matrix in matrices:
        h.append((matrix @ h[-1][..., None])[..., 0])
    return torch.stack(h)


def _delta(w, letters):
    states = [w["h0"].expand(letters.shape[1], -1)]
    for letter in letters:
        h = w["gate"].T[letter] * states[-1]
        keys = w["K"].T[letter].unflatten(1, (len(w["V"]), -1))
        for k, v in zip(keys.unbind(1), w["V"][:, letter], strict=True):
            h = h + 2 * (v - (k * h).sum(1))[:, None] * k
        states.append(h)
    return torch.stack(states)


def plain_scores(net, tokens, scan=False):
    """The scores after each prefix, (batch, length + 1, labels), in the network's own format."""
    dtype = getattr(torch, net.dtype)
    w = {
        name: torch.tensor(array.astype(float), dtype=dtype)
        for name, array in net.weights().items()
    }
    letters = torch.tensor(tokens).T
    if net.memory == "linear":
        h = _linear(w, letters, scan)
    elif net.memory == "delta":
        h = _delta(w, letters)
    else:
        h = _diagonal(w, letters, net.memory == "signed-diagonal", scan)
    if "W_hidden" in w:
        h = (h @ w["W_hidden"].T + w["b_hidden"]).relu()
    return (h @ w["W_out"].T + w["b_out"]).transpose(0, 1).float().numpy()


def verdicts_of(dfa, tokens):
    """Whether a complete DFA accepts each prefix."""
    accepts = np.array([state in dfa.accepting for state in dfa.states])
    states = [np.full(len(tokens), dfa.states.index(dfa.start))]
    for letters in tokens.T:
        states.append(np.asarray(dfa.table)[states[-1], letters])
    return accepts[np.transpose(states)]


def trial_words(symbols, seed, length=200):
    """Every beginning of four symbols, continued at random, and each symbol over and over."""
    starts = np.array(list(product(range(symbols), repeat=4)))
    rest = np.random.default_rng(seed).integers(symbols, size=(len(starts), length - 4))
    return np.vstack([np.hstack([starts, rest]), np.arange(symbols)[:, None].repeat(length, 1)])


def runs_wrongly(net, dfa, tokens, scan=False):
    scores = plain_scores(net, tokens, scan)
    accepts = scores.argmax(2) == net.output_labels.index("accept")
    return bool((accepts != verdicts_of(dfa, tokens)).any() or not np.isfinite(scores).all())


def covers_scans(verdict):
    return "or by any parallel scan" in str(verdict)


_HELD = {
    "diagonal": ["flip-flop", "tomita2", "tomita4", "tomita7", "ends-in-11"],
    "signed-diagonal": ["parity", "tomita3", "tomita5", counter(4), D4],
    "linear": ["parity", "tomita3", "tomita6", "tomita7", S3],
    "delta": ["parity", "flip-flop", "tomita5", "tomita6", S3],
}


def damaged(memory, seed):
    """A machine, and its network with one to three weights moved by between 0.001 and 2."""
    random = np.random.default_rng(seed)
    dfa = _HELD[memory][seed % 5]
    dfa = hw.catalog.get(dfa) if isinstance(dfa, str) else dfa
    dtype = FORMATS[seed % 3]
    net = hw.compile(dfa, memory, dtype=dtype, certify=False)
    weights = {name: array.astype(float) for name, array in net.weights().items()}
    for _ in range(random.integers(1, 4)):
        array = weights[random.choice(list(weights))]
        change = random.choice([-1, 1]) * random.choice([0.001, 0.02, 0.25, 0.5, 1, 2])
        array.flat[random.integers(array.size)] += change
    names = {"alphabet": net.alphabet, "output_labels": net.output_labels}
    return dfa, hw.from_weights(weights, memory, dtype=dtype, **names)


def judge_damaged(memory, seed, seconds):
    """The verdict, and whether an evaluation that it would cover goes wrong."""
    dfa, net = damaged(memory, seed)
    verdict, tokens = hw.verify(net, dfa, seconds=seconds), trial_words(len(dfa.alphabet), seed)
    is_wrong = runs_wrongly(net, dfa, tokens)
    if verdict.counterexample:
        letters = [dfa.alphabet.index(symbol) for symbol in verdict.counterexample]
        is_wrong |= runs_wrongly(net, dfa, np.array([letters]))
    if covers_scans(verdict):
        is_wrong |= runs_wrongly(net, dfa, tokens, scan=True)
    return verdict, is_wrong
