"""Large alphabets, whose symbols share their weights and their proof."""

import json
import pickle
import random
import re
from dataclasses import dataclass

import numpy as np
import pytest
import safetensors.numpy

import hardwire as hw
from hardwire.encodings import first_order
from hardwire.memories import MEMORIES
from hardwire.networks.first_order import FirstOrderNet
from hardwire.networks.lookup import LookupNet
from hardwire.proofs.symbols import narrowed

VOCABULARY = tuple(f"w{k}" for k in range(1500))
RULES = "w1 (w2|w3) .* | .* w1400 w5"
MACHINE = hw.from_regex(RULES, VOCABULARY, tokens=True)
SHARING = [
    name
    for name, entry in MEMORIES.items()
    if issubclass(entry.part("net"), LookupNet) and not entry.predicts
]
_random = random.Random(0)
WORDS = [
    _random.choices(["w1", "w2", "w3", "w5", "w1400", "w0", "w777"], k=_random.randrange(5))
    for _ in range(200)
]
WANTED = [bool(re.fullmatch(r"w1 w[23] .*|(.* )?w1400 w5 ", " ".join([*w, ""]))) for w in WORDS]


def written_out(machine):
    return hw.DFA(
        machine.transitions, start=machine.start, accepting=machine.accepting, alphabet=VOCABULARY
    )


def rebuilt(net, weights):
    return hw.from_weights(weights, net.memory, alphabet=VOCABULARY, activation=net.activation)


@pytest.mark.parametrize("memory", SHARING)
def test_the_shared_weights_and_those_written_out_follow_the_rules(memory, tmp_path):
    net = hw.compile(MACHINE, memory)
    assert "symbols: 1,500, of which 5 differ" in str(net.certificate)
    net.save(tmp_path / "net.safetensors")
    loaded = hw.load(tmp_path / "net.safetensors")
    assert loaded.machine == MACHINE
    assert any(WANTED)
    assert net.astype("float64").accepts_many(WORDS).tolist() == WANTED
    for copy in (net, loaded, rebuilt(net, net.weights())):
        assert copy.alphabet == VOCABULARY
        assert copy.accepts_many(WORDS).tolist() == WANTED
        assert hw.verify(copy, MACHINE).status == "certified"
    assert [net.accepts(word) for word in WORDS[:30]] == WANTED[:30]
    assert net.accepts_many(np.array([[1, 3], [3, 1], [1400, 5]])).tolist() == [True, False, True]
    assert net.trace(iter(["w777", "w3"])).inputs == ("", "w777", "w3")


@pytest.mark.parametrize("memory", SHARING)
def test_one_symbol_with_wrong_weights_is_found(memory):
    net = hw.compile(MACHINE, memory)
    weights = net.weights()
    table = weights[net._narrow.looked_up]
    table[..., 1499] = table[..., 1]
    wrong = rebuilt(net, weights)
    verdict = hw.verify(wrong, MACHINE)
    assert verdict.status == "refuted"
    assert "w1499" in verdict.counterexample
    assert wrong.accepts(verdict.counterexample) != MACHINE.run(verdict.counterexample).accept


def test_one_symbol_that_only_the_machine_tells_apart_is_found():
    net = hw.compile(MACHINE)
    other = hw.from_regex(f"{RULES} | w999", VOCABULARY[::-1], tokens=True)
    assert hw.verify(net, other).counterexample == ("w999",)
    assert MACHINE.counterexample(other) == ("w999",)
    assert hw.verify(net, hw.from_regex(RULES, VOCABULARY[::-1], tokens=True))
    with pytest.raises(hw.HardwireError, match=r"only one has \['w0'\]"):
        hw.verify(net, hw.from_regex(RULES, VOCABULARY[1:], tokens=True))


def test_a_builder_that_numbers_the_classes_otherwise_is_not_believed(monkeypatch):
    honest = first_order.build

    def build(machine, request):
        letters = np.arange(len(machine.alphabet))[::-1]
        return honest(machine.on_letters(letters, machine.alphabet[::-1]), request)

    monkeypatch.setattr(first_order, "build", build)
    with pytest.raises(hw.NotCertified, match="refuted"):
        hw.compile(MACHINE)


def test_the_symbols_of_another_equation_are_not_taken_to_be_alike():
    @dataclass(frozen=True, kw_only=True, eq=False, repr=False)
    class Other(FirstOrderNet):
        pass

    net = hw.compile(MACHINE)._net
    assert len(narrowed(net, MACHINE).net.alphabet) == 5
    other = Other(**net.shared_fields(), w_in=net.w_in, w_rec=net.w_rec, bias=net.bias)
    assert narrowed(other, MACHINE).net is other


@pytest.mark.parametrize("key", ["net_symbols", "machine_symbols"])
def test_a_files_classes_are_proved_again(key, tmp_path):
    path = tmp_path / "net.safetensors"
    hw.compile(MACHINE).save(path)
    with safetensors.safe_open(path, "numpy") as opened:
        metadata = opened.metadata()
    tensors = safetensors.numpy.load_file(path)
    classes = tensors[json.loads(metadata["hardwire"])[key]["class_of"]["tensor"]]
    classes[1234] = classes[1]
    safetensors.numpy.save_file(tensors, path, metadata)
    with pytest.warns(hw.HardwireWarning, match="edited"):
        assert "w1234" in hw.load(path).certificate.counterexample
    classes[1234] = -1
    safetensors.numpy.save_file(tensors, path, metadata)
    with pytest.raises(hw.HardwireError, match="damaged: each symbol"):
        hw.load(path)


def test_a_machine_in_classes_is_the_machine_written_out():
    whole = written_out(MACHINE)
    assert whole == MACHINE == pickle.loads(pickle.dumps(MACHINE)) == MACHINE.minimize()
    assert hash(whole) == hash(MACHINE)
    assert whole != hw.from_regex(RULES.replace("w3", "w4"), VOCABULARY, tokens=True)
    assert [MACHINE.run(word).accept for word in WORDS] == WANTED
    assert hw.compile(whole).accepts_many(WORDS).tolist() == WANTED


def test_symbols_with_the_same_moves_but_other_outputs_stay_apart():
    moves = {"q": {word: ("q", "odd" if word == "w1201" else "usual") for word in VOCABULARY}}
    net = hw.compile(hw.Mealy(moves, start="q"))
    assert net.run(["w7", "w1201"]).outputs == ("usual", "odd")
    moves["q"]["w1202"] = ("q", "odd")
    assert hw.verify(net, hw.Mealy(moves, start="q")).counterexample == ("w1202",)


def test_a_witness_names_the_machines_own_symbols():
    parity = hw.from_regex("(w1400 w1400 w1400)*", VOCABULARY, tokens=True)
    with pytest.raises(hw.Impossible, match="w1400"):
        hw.compile(parity, "cascade")


def test_a_vocabulary_too_large_to_write_out_compiles_and_runs():
    vocabulary = [f"w{k}" for k in range(128_000)]
    rules = " | ".join(f".* w{k} .* w{127_999 - k} .*" for k in range(9))
    net = hw.compile(hw.from_regex(rules, vocabulary, tokens=True))
    assert "513 states" in str(net)
    assert net.certificate.status == "certified"
    assert net.accepts(["w3", "w64000", "w127996"])
    assert not net.accepts(["w3", "w64000", "w127995"])
    with pytest.raises(hw.HardwireError, match=r"every symbol.*HARDWIRE_MAX_WEIGHTS"):
        net.weights()


@pytest.mark.parametrize("memory", SHARING)
def test_a_module_looks_up_the_same_scores_and_gradients_as_its_steps(memory):
    torch = pytest.importorskip("torch")
    net = hw.compile(MACHINE, memory)
    tokens, lengths = (module := hw.export.to_torch(net)).encode(WORDS)
    assert (module(tokens, lengths)[:, -1].argmax(1) == 1).tolist() == WANTED
    module.double()
    torch.manual_seed(0)
    for parameter in module.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    weights = module.weights()
    state = module.start(len(tokens), weights)
    for letters in tokens.unbind(1):
        state = module.step(state, letters, weights)
    table = getattr(module, net._narrow.looked_up)
    stepped, whole = module.scores(state, weights), module(tokens)[:, -1]
    gradients = [torch.autograd.grad(scores.sum(), table)[0] for scores in (stepped, whole)]
    assert gradients[0].any()
    torch.testing.assert_close(*gradients)
    torch.testing.assert_close(stepped, whole)


@pytest.mark.parametrize("memory", SHARING)
def test_onnx_takes_every_symbol(memory, tmp_path):
    runtime = pytest.importorskip("onnxruntime")
    hw.export.to_onnx(hw.compile(MACHINE, memory), tmp_path / "net.onnx")
    session = runtime.InferenceSession(tmp_path / "net.onnx")
    tokens = np.array([[1, 3], [3, 1], [1400, 5], [1399, 5]])
    scores = session.run(["scores"], {"tokens": tokens})[0]
    assert scores[:, -1].argmax(1).tolist() == [1, 0, 1, 0]


def test_the_words_that_count_may_tell_apart_symbols_that_act_alike():
    net = hw.compile(MACHINE)
    other = hw.from_regex(f"{RULES} | w0 | w777", VOCABULARY, tokens=True)
    only = hw.from_regex("w777*", tokens=True)
    assert hw.verify(net, other, within=only).counterexample == ("w777",)
    assert hw.verify(net, other, min_length=2).status == "certified"
