"""Each rule's gradient, against finite differences of its definition, written here in numpy."""

import numpy as np
import pytest
import torch
from scipy.special import expit, log_softmax, softmax

import hardwire as hw
from hardwire.training import starts
from hardwire.training.batches import batches
from hardwire.training.correlation import Pool, residuals
from hardwire.training.memories import learner_for, trainable
from hardwire.training.rules import RULES

WORDS = ["", "0", "0110", "10001", "000"]
NAMES = {"output_labels": ("reject", "accept"), "activation": "sigmoid", "dtype": "float64"}


def labelled(machine, words, **along):
    outputs = [[machine.run(w[:end]).accept for end in range(len(w) + 1)] for w in words]
    labels = [row[-1] for row in outputs]
    return hw.Sample(words, labels, outputs=outputs, alphabet=machine.alphabet, **along)


SAMPLE = labelled(hw.catalog.get("tomita4"), WORDS)
COUNTING = labelled(hw.catalog.get("anbn"), ["ab", "aabb", "aab", "ba", "abb", ""])


def setup(memory, layers=1, sample=SAMPLE):
    chance = starts.Chance(np.random.default_rng(1))
    task = trainable(memory).task(hw.catalog.get("anbn"))
    shape = {"units": 2 if memory in ("cpa", "ctm") else 3, "window": 2, "output_layers": layers}
    built = trainable(memory).blank(
        starts.Blank(
            **NAMES, **shape, alphabet=sample.alphabet, opening=1, wiring=task.wiring, chance=chance
        )
    )
    taught = task.lessons(sample, built.net)
    learner = learner_for(built)
    with torch.no_grad():
        for weight in learner.helpers.values():
            weight += torch.from_numpy(chance.within(1, *weight.shape))
    return learner, batches(list(taught), 99, torch.float64)[0]


def gradients(rule, learner, batch):
    for weight in learner.parameters():
        weight.grad = None
    RULES[rule](learner, batch)
    named = dict(learner.module.named_parameters()) if not isinstance(learner, Pool) else {}
    return {
        name.removesuffix("_free"): np.zeros(w.shape) if w.grad is None else w.grad.numpy().copy()
        for name, w in (named | learner.helpers).items()
    }


def arrays(learner):
    return {name: w.detach().numpy().copy() for name, w in learner.weights().items()}


def assert_is_gradient(rule, learner, batch, error, names):
    """``error(w)`` is the definition. Each array is checked along three random directions."""
    found, weights = gradients(rule, learner, batch), arrays(learner)
    random, masks = np.random.default_rng(0), learner.module.masks()
    for name in names * 3:
        step = 1e-6 * random.normal(size=weights[name].shape) * ~masks.get(name, np.False_)
        ahead, behind = (error(weights | {name: weights[name] + s}) for s in (step, -step))
        assert abs(ahead - behind) > 1e-10, name
        assert (found[name] * step).sum() == pytest.approx((ahead - behind) / 2, rel=1e-5), name


def first_order(w, h, symbol):
    return expit(w["W_in"][:, int(symbol)] + w["W_rec"] @ h + w["bias"])


def states(w, word):
    found = [w["h0"]]
    for symbol in word:
        found.append(first_order(w, found[-1], symbol))
    return found


def surprise(w, h, label):
    if "W_hidden" in w:
        h = expit(w["W_hidden"] @ h + w["b_hidden"])
    return -log_softmax(w["W_out"] @ h + w["b_out"])[int(label)]


def one_step_states(w, frozen, word):
    """Each state as one step by ``w`` from the state that the ``frozen`` weights had reached."""
    steps = zip(states(frozen, word), word, strict=False)
    return [w["h0"], *(first_order(w, h, symbol) for h, symbol in steps)]


def task_error(w, run):
    pairs = zip(WORDS, SAMPLE.outputs, strict=True)
    return sum(surprise(w, *p) for word, row in pairs for p in zip(run(word), row, strict=True))


MEMORY, OUTPUT = ["W_in", "W_rec", "bias"], ["W_out", "b_out"]


@pytest.mark.parametrize(
    ("memory", "layers"),
    [("slfocc", 0), ("slsocc", 1), ("lrsi", 2), ("wit", 2), ("ciir", 1), ("cpa", 0), ("ctm", 0)],
)
def test_the_two_full_gradients_agree(memory, layers):
    learner, batch = setup(memory, layers, COUNTING if memory in ("cpa", "ctm") else SAMPLE)
    unrolled, carried = (gradients(rule, learner, batch) for rule in ("bptt", "rtrl"))
    assert max(abs(part).max() for part in unrolled.values()) > 0.1
    assert max(abs(unrolled[name] - carried[name]).max() for name in unrolled) < 1e-8


def test_the_full_gradient_is_that_of_the_whole_run():
    def error(w):
        return task_error(w, lambda word: states(w, word))

    assert_is_gradient("bptt", *setup("slfocc"), error, MEMORY + OUTPUT)


def test_the_truncated_gradient_takes_the_last_state_as_given():
    learner, batch = setup("slfocc")
    frozen = arrays(learner)

    def error(w):
        return task_error(w, lambda word: one_step_states(w, frozen, word))

    assert_is_gradient("truncated", learner, batch, error, MEMORY + OUTPUT)
    with pytest.raises(AssertionError):
        assert_is_gradient("bptt", learner, batch, error, MEMORY)


def test_teacher_forcing_fills_the_output_window_with_the_targets():
    def window(word, labels):
        recent = [[word[::-1], labels[::-1]][part][age : age + 1] for part, age in np.ndindex(2, 2)]
        return np.concatenate([np.eye(2)[int(x[0])] if x else np.zeros(2) for x in recent])

    def error(w):
        said = dict(zip(WORDS, SAMPLE.outputs, strict=True))
        return task_error(w, lambda u: [window(u[:t], said[u][:t]) for t in range(len(u) + 1)])

    names = ["W_hidden", "b_hidden", *OUTPUT]
    assert_is_gradient("teacher-forcing", *setup("ciir", 2), error, names)


def test_teacher_forcing_replaces_the_units_that_are_the_output():
    def run(w, word):
        found = [w["h0"]]
        for symbol, label in zip(word, SAMPLE.outputs[WORDS.index(word)], strict=False):
            found.append(first_order(w, np.array([found[-1][0], not label, label]), symbol))
        return found

    def error(w):
        return task_error(w, lambda word: run(w, word))

    assert_is_gradient("teacher-forcing", *setup("slfocc", 0), error, MEMORY)


@pytest.mark.parametrize("joint", [False, True])
def test_auto_association_rebuilds_the_input_and_the_last_state(joint):
    learner, batch = setup("slfocc")
    frozen = arrays(learner)

    def error(w):
        total = task_error(w, lambda word: one_step_states(w if joint else frozen, frozen, word))
        for word in WORDS:
            for before, symbol in zip(states(frozen, word), word, strict=False):
                rebuilt = w["W_extract"] @ first_order(w, before, symbol) + w["b_extract"]
                total += ((rebuilt - [*np.eye(2)[int(symbol)], *before]) ** 2).sum() / 2
        return total

    names = [*MEMORY, *OUTPUT, "W_extract", "b_extract"]
    assert_is_gradient("auto-associative" + "-joint" * joint, learner, batch, error, names)


def stack_run(w, word):
    """The verdict's two scores and each action, with the stack as a list of [symbol, length]."""
    h, stack, actions = w["h0"], [], []
    for symbol in [*(" ab".index(letter) for letter in word), 0]:
        read, room = np.zeros(3), 1.0
        for held, length in reversed(stack):
            read[held] += min(length, room)
            room -= min(length, room)
        read[0] = room
        sums = np.einsum("ljk,j,k", w["W"][:, :, symbol], h[:5], read) + w["bias"]
        h = expit(sums)
        actions.append(action := 2 * h[6] - 1)
        stack += [[symbol, action]] * int(action > 0)
        while action < 0 and stack:
            stack[-1][1] += action
            action = stack.pop()[1] if stack[-1][1] < 0 else 0
    return sums[[4, 3]], np.array(actions[:-1])


def stack_error(w, word, legal):
    scores, actions = stack_run(w, word)
    excess = actions.sum() if legal else max(softmax(scores)[1] - actions.sum(), 0)
    return -log_softmax(scores)[int(legal)] + excess**2 / 2


def test_stack_learning_adds_the_square_of_the_last_length():
    def error(w):
        return sum(map(stack_error, [w] * len(COUNTING), COUNTING.words, COUNTING.labels))

    learner, batch = setup("cpa", 0, COUNTING)
    with torch.no_grad():
        learner.module.W_free[6, 0, 2] -= 1.5  # So that b pops, through more than one segment.
    assert stack_run(arrays(learner), "aabb")[1][-1] < 0
    assert_is_gradient("stack", learner, batch, error, ["W", "bias"])


def test_push_and_pop_labels_are_targets_for_the_action():
    def error(w):
        misses = stack_run(w, "aabb")[1] - [1, 1, -1, -1]
        return stack_error(w, "aabb", True) + (misses**2).sum() / 2

    sample = hw.Sample(["aabb"], [True], actions=[["push", "push", "pop", "pop"]])
    assert_is_gradient("stack", *setup("cpa", 0, sample), error, ["W", "bias"])


def test_dead_labels_are_targets_for_one_more_output():
    dead = [[False] * 3 + [True] * 2]

    def error(w):
        run = np.array(states(w, "0001"))
        said = expit(run @ w["W_dead"][0] + w["b_dead"])
        return surprise(w, run[-1], False) - np.log(np.where(dead[0], said, 1 - said)).sum()

    learner, batch = setup("slfocc", 1, hw.Sample(["0001"], [False], dead=dead))
    assert_is_gradient("bptt", learner, batch, error, [*MEMORY, "W_dead", "b_dead"])


@pytest.mark.parametrize("rule", ["bptt", "rtrl"])
def test_a_candidate_unit_climbs_its_correlation_with_the_error(rule):
    cascade, batch = setup("lrsi")
    net = hw.from_torch(cascade.module)
    units = [net.trace(word).values for word in WORDS]
    scores = np.concatenate(units) @ net.weights()["W_out"].T + net.weights()["b_out"]
    errors = softmax(scores, 1) - np.eye(2)[np.concatenate(SAMPLE.outputs).astype(int)]

    def error(w):
        values = []
        for word, below in zip(WORDS, units, strict=True):
            values.append(w["h0"])
            for symbol, h in zip(word, below[1:], strict=True):
                fed = w["W"] @ [*np.eye(2)[int(symbol)], *h] + w["bias"]
                values.append(expit(fed + w["w_self"] * values[-1]))
        centred = values - np.mean(values, 0)
        return -abs(centred.T @ (errors - errors.mean(0))).sum()

    pool, pooled = (
        Pool(cascade, 2, starts.Chance(np.random.default_rng(2))),
        residuals(cascade, [batch]),
    )
    pool.correlate(pooled)
    assert_is_gradient(rule, pool, pooled[0], error, ["W", "w_self", "bias"])
