import copy
import pickle
from functools import cache

import numpy as np
import pytest
import torch
from torch.func import functional_call
from torch.nn.functional import cross_entropy

import hardwire as hw
from tests.small_machines import words

pytestmark = pytest.mark.filterwarnings("ignore:torch has no exact arithmetic")

MACHINES = {"wit": "ends-in-11", "cpa": "dyck1", "ctm": "anbncn", "rational": "anbn"}
DISCRETE = ["slfocc", "slsocc", "lrsi", "wit", "ciir", "cpa", "ctm", "rational"]


@cache
def compiled(memory):
    return hw.compile(hw.catalog.get(MACHINES.get(memory, "tomita4")), memory)


@pytest.mark.parametrize("memory", DISCRETE)
def test_a_padded_batch_gives_the_machines_verdict_after_every_prefix(memory):
    net = compiled(memory)
    module, batch = hw.export.to_torch(net), words(net.alphabet, 4)
    tokens, lengths = module.encode(batch)
    tokens[torch.arange(4) >= lengths[:, None]] = -100
    due = [[net.machine.run(word[:k]).accept for k in range(5)] for word in batch]
    for training in (True, False):
        assert module.train(training)(tokens, lengths).argmax(2).tolist() == due
    assert module(*module.encode([""])).shape == (1, 1, 2)
    assert module(*module.encode([])).shape == (0, 1, 2)


@pytest.mark.parametrize("memory", DISCRETE)
def test_a_module_comes_back_with_the_same_weights_and_its_machine(memory):
    net = compiled(memory)
    module = pickle.loads(pickle.dumps(copy.deepcopy(hw.export.to_torch(net))))
    back = hw.from_torch(module)
    assert back.machine == net.machine
    for name, array in net.weights().items():
        np.testing.assert_array_equal(back.weights()[name], array, strict=True)


@pytest.mark.parametrize("memory", DISCRETE)
def test_a_module_follows_its_dtype_and_its_device(memory):
    module = hw.export.to_torch(compiled(memory), fixed={"h0": True})
    for dtype in (torch.float16, torch.bfloat16):
        assert module.to(dtype)(*module.encode([module.alphabet[:1]])).dtype == dtype
        assert hw.from_torch(module).dtype == str(dtype).removeprefix("torch.")
    # Here a tensor that is made without the module's device would land elsewhere, and fail.
    tokens, lengths = module.encode([module.alphabet[:1], ()])
    with torch.device("meta"):
        assert module(tokens, lengths).device.type == "cpu"
    assert {tensor.device.type for tensor in module.to("meta").weights().values()} == {"meta"}


def softened(memory):
    """A small module whose units are off their rails, so that its gradients are far from zero."""
    if memory in ("slfocc", "slsocc"):
        return hw.export.to_torch(hw.hint(hw.catalog.get("parity"), memory, spare_units=1))
    if memory == "cpa":
        blank = hw.DFA({"q": {}}, start="q", accepting="q", alphabet="()")
        return hw.export.to_torch(hw.hint(blank, push="(", pop=")", strength=1, noise=0.3))
    net = hw.compile(hw.catalog.get("tomita1"), memory) if memory == "ctm" else compiled(memory)
    module = hw.export.to_torch(net).double()
    for parameter in module.parameters():
        noise = torch.randn_like(parameter)
        if memory == "rational":  # Off the corners of the clipped line.
            parameter.data += 1e-5 * noise
        else:
            parameter.data = parameter * (0.9 if memory == "ctm" else 0.2) + 0.05 * noise
    return module


@pytest.mark.parametrize("memory", DISCRETE)
def test_gradients_agree_with_finite_differences(memory):
    torch.manual_seed(0)
    module = softened(memory).double()
    first, second = module.alphabet
    batch = module.encode([[first, first, second], [second, first]])
    names, values = zip(*module.named_parameters(), strict=True)

    def scores(*tensors):
        return functional_call(module, dict(zip(names, tensors, strict=True)), batch)

    gradients = torch.autograd.grad(scores(*values).square().sum(), values)
    assert min(gradient.abs().max() for gradient in gradients) > 1e-3
    assert torch.autograd.gradcheck(
        scores, values, eps=1e-9 if memory == "rational" else 1e-6, fast_mode=True
    )


def test_the_gradient_reaches_a_push_through_the_stack():
    module = softened("cpa")
    module(*module.encode(["(()"]))[0, -1, 1].backward()
    action = module.template.unit_names.index("stack: action")
    assert module.W_free.grad[action, :, 1].abs().max() > 1e-3


@pytest.mark.parametrize("optimiser", ["SGD", "Adam", "AdamW", "RMSprop", "LBFGS"])
def test_fixed_weights_stay_bit_for_bit_under_any_optimiser(optimiser):
    net = hw.hint(hw.catalog.get("tomita4"), spare_units=2, fixed=[("0", "0"), "1"])
    mask = np.eye(2, 6, dtype=bool)
    module = hw.export.to_torch(net, fixed={"W_out": mask})
    options = {"max_iter": 2} if optimiser == "LBFGS" else {"weight_decay": 0.3}
    steps = getattr(torch.optim, optimiser)(module.parameters(), lr=0.1, **options)

    def loss():
        steps.zero_grad()
        value = cross_entropy(module(*module.encode(["0001", "11"]))[:, -1], torch.tensor([1, 0]))
        value.backward()
        return value

    for _ in range(3):
        steps.step(loss)
    after = hw.from_torch(module)
    same = {name: array == net.weights()[name] for name, array in after.weights().items()}
    assert np.argwhere(same["W"].all(axis=0)).tolist() == [[0, 0]]
    assert same["W"].sum() == 6 and same["bias"].all()
    assert (same["W_out"] == mask | (np.arange(6) == 1)).all()
    assert hw.export.to_torch(after).masks().keys() == {"W", "bias", "W_out", "b_out"}


def test_a_trained_cascade_is_still_a_cascade():
    module = softened("lrsi")
    module.W_lower.data += 1
    assert not np.triu(hw.from_torch(module).weights()["W_lower"]).any()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda module: module(torch.tensor([[0, 2]])), "word 0 has the index 2 at position 1"),
        (lambda module: module(torch.zeros(1, 3, 2)), "2-D tensor of integers"),
        (lambda module: module(["01"]), r"module\.encode"),
        (lambda module: module([[0, 1]], [3]), "lengths must be 1 numbers from 0 to 2"),
        (lambda module: module.encode(["0x"]), "symbol 'x' at position 1"),
        (lambda module: module.fix("W"), "cannot be 'W'"),
        (lambda module: module.fix("bias", [True] * 3), r"booleans of shape \(8,\)"),
        (lambda module: hw.from_torch(module, alphabet="01"), "Pass the module alone"),
        (lambda module: (module.bias.data.fill_(torch.nan), hw.from_torch(module)), "bias.*NaN"),
    ],
)
def test_misuse_is_refused_with_the_remedy(call, message):
    with pytest.raises(hw.HardwireError, match=message):
        call(hw.export.to_torch(compiled("slfocc")))


def test_a_continuous_time_network_has_no_module():
    net = hw.compile(hw.catalog.get("parity"), "ctrn", certify=False)
    with pytest.raises(hw.HardwireError, match="continuous time"):
        hw.export.to_torch(net)
