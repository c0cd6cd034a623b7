"""No back end counts a depth, a head or a length in the network's own floats."""

import numpy as np
import pytest
import torch

import hardwire as hw
from hardwire.export.modules.stacks import DiscreteStack, ExactStack, SoftStack
from hardwire.simulation.continuous_stack import ContinuousStack

DYCK = hw.catalog.get("dyck2")
# The first whole number that each format cannot hold is 257, and 2,049.
PAST_THE_DIGITS = [("bfloat16", 258), pytest.param("float16", 2050, marks=pytest.mark.sweep)]


def nested(depth):
    return ["[" + "(" * depth + ")" * depth + closer for closer in "])"]


def last_scores(module, words):
    weights = module.weights()
    state = module.start(len(words), weights)
    for letters in module.encode(words)[0].unbind(1):
        state = module.step(state, letters, weights)
    return module.scores(state, weights)


@torch.no_grad()
@pytest.mark.parametrize(("dtype", "depth"), PAST_THE_DIGITS)
def test_a_stack_module_is_right_deeper_than_its_floats_can_count(dtype, depth):
    net = hw.compile(DYCK, dtype=dtype)
    assert net.accepts_many(nested(depth)).tolist() == [True, False]
    # The stack of training is continuous, so it takes a gain that makes every action whole.
    saturated = hw.compile(DYCK, dtype=dtype, gain=32, certify=False)
    for module in (hw.export.to_torch(net).eval(), hw.export.to_torch(saturated).train()):
        assert last_scores(module, nested(depth)).argmax(1).tolist() == [1, 0]


@torch.no_grad()
@pytest.mark.parametrize(("dtype", "depth"), PAST_THE_DIGITS)
def test_a_tape_module_is_right_further_than_its_floats_can_count(dtype, depth):
    net = hw.compile(DYCK, "ctm", dtype=dtype)
    assert net.accepts_many(nested(depth)).tolist() == [True, False]
    module = hw.export.to_torch(net)
    module.max_steps = 3 * depth
    assert module.run(*module.encode(nested(depth))).argmax(1).tolist() == [1, 0]


@torch.no_grad()
@pytest.mark.parametrize("options", [{"stack": "self-correcting"}, {"max_length": 100}])
def test_a_module_with_a_continuous_stack_has_the_units_of_the_run(options):
    net = hw.compile(DYCK, **options)
    module, word = hw.export.to_torch(net).eval(), nested(20)[0]
    weights = module.weights()
    state = module.start(1, weights)
    for letters in module.encode([word])[0].unbind(1):
        state = module.step(state, letters, weights)
    found = module.finish(state, weights).h[0]
    np.testing.assert_allclose(found, net.trace(word).values[-1], atol=1e-5)


def test_the_exact_stack_reads_what_the_stack_in_integers_does_to_the_last_bit():
    random, rows = np.random.default_rng(0), 3
    ours, theirs = ExactStack.empty(torch.zeros(rows, 1), 2), [ContinuousStack(3) for _ in "abc"]
    for chance_of_push in [0.9] * 150 + [0.1] * 200:
        lengths = random.uniform(0.5, 1, rows) * (random.random(rows) < 0.9)
        actions = np.where(random.random(rows) < chance_of_push, lengths, -lengths)
        symbols = random.integers(2, size=rows)
        ours = ours.act(torch.from_numpy(actions), torch.eye(2)[symbols])
        for stack, action, symbol in zip(theirs, actions, symbols, strict=True):
            if action > 0:
                stack.push(1 + symbol, action)
            else:
                stack.pop(-action)
        assert ours.read(2).tolist() == [stack.read().tolist() for stack in theirs]


@pytest.mark.parametrize("kind", [SoftStack, ExactStack, DiscreteStack])
def test_whole_actions_work_every_stack_like_a_list(kind):
    random, rows = np.random.default_rng(1), 4
    ours, lists = kind.empty(torch.zeros(rows, 1), 2), [[] for _ in range(rows)]
    for _ in range(60):
        actions, symbols = random.integers(-1, 2, rows), random.integers(2, size=rows)
        ours = ours.act(torch.from_numpy(actions).float(), torch.eye(2)[symbols])
        for held, action, symbol in zip(lists, actions, symbols, strict=True):
            if action > 0:
                held.append(1 + symbol)
            elif action < 0 and held:
                held.pop()
        assert ours.height.tolist() == [len(held) for held in lists]
        assert ours.read(2).tolist() == np.eye(3)[[[0, *held][-1] for held in lists]].tolist()


def test_the_gradient_passes_through_the_lengths_of_the_exact_stack():
    def read(actions):
        stack = ExactStack.empty(torch.zeros(1, 1), 2)
        for action, symbol in zip(actions, (0, 1, 0, 0), strict=True):
            stack = stack.act(action[None], torch.eye(2)[[symbol]])
        return stack.read(2)

    actions = torch.tensor([0.7, 0.8, 0.6, -0.9], dtype=torch.float64, requires_grad=True)
    assert read(actions).tolist() == [pytest.approx([0, 0.5, 0.5])]
    assert torch.autograd.gradcheck(read, actions)


def test_a_pop_is_read_from_the_unit_and_not_from_a_rounded_action():
    module = hw.export.to_torch(hw.compile(DYCK, dtype="bfloat16")).eval()
    weights, action = module.weights(), module.template.ports[1].forward
    state = module.step(module.start(1, weights), module.encode(["("])[0][0], weights)
    sums = torch.full_like(state.h, -9)
    sums[0, action] = -1.1015625
    assert sums.sigmoid()[0, action] < 0.25 and 2 * sums.sigmoid()[0, action] - 1 == -0.5
    module.sums = lambda *_: sums
    after = module.tick(state, torch.tensor([1]), weights, torch.tensor([True]))
    assert (state.stack.height.item(), after.stack.height.item()) == (1, 0)
