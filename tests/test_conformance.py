"""Every entry of the registry goes through every job, or gives the refusal that it declares."""

import json
import re
from contextlib import nullcontext
from functools import cache
from itertools import product

import numpy as np
import onnxruntime
import pytest
import torch

import hardwire as hw
from hardwire.memories import MEMORIES
from hardwire.networks import evaluate
from hardwire.networks.base import FiniteNet
from hardwire.storage.bundle import bare
from tests.pictures.looking import texts

pytestmark = [
    pytest.mark.parametrize("memory", MEMORIES),
    pytest.mark.filterwarnings("ignore::hardwire.HardwireWarning"),
]

JOBS = {"analyze", "extract", "from_weights", "onnx", "stock", "torch"}
# Every architecture holds these: each letter resets the machine, and the last one decides.
LAST_LETTER = "[abc]*[ab]"
OTHER = hw.from_regex("[abc]*[ab]|cac")


def machine_for(memory):
    return hw.catalog.get("reber") if MEMORIES[memory].predicts else hw.from_regex(LAST_LETTER)


@cache
def compiled(memory):
    return hw.compile(machine_for(memory), memory)


def words_for(net, longest=3):
    lengths = range(longest + 1 if len(net.alphabet) <= 3 else 3)
    return [word for length in lengths for word in product(net.alphabet, repeat=length)]


def job(memory, name):
    """The job must work, unless the entry declares a refusal. Then it must give just that."""
    refusal = MEMORIES[memory].refusals.get(name)
    if refusal is None:
        return nullcontext()
    return pytest.raises(hw.HardwireError, match=re.escape(refusal))


def assert_scores_are_right(net, tokens, scores):
    """``scores`` are for each prefix that is not empty, (batch, length, labels)."""
    for word, rows in zip(tokens.tolist(), np.asarray(scores), strict=True):
        symbols = [net.alphabet[token] for token in word]
        if MEMORIES[net.memory].predicts:
            chances = net.probabilities(symbols)[1:]
            assert 1 / (1 + np.exp(-rows)) == pytest.approx(chances, abs=1e-3)
        else:
            wanted = [net.machine.run(symbols[: k + 1]).accept for k in range(len(symbols))]
            assert [net.output_labels[k] == "accept" for k in rows.argmax(1)] == wanted


def tokens_for(net):
    return np.random.default_rng(0).integers(len(net.alphabet), size=(4, 9))


def test_its_entry_names_only_what_exists(memory):
    entry = MEMORIES[memory]
    assert entry.part("net").memory == memory and set(entry.refusals) <= JOBS
    assert entry.guarantee or "analyze" in entry.refusals
    for alias in entry.aliases:
        assert hw.compile(machine_for(memory), alias).memory == memory


def test_it_compiles_and_verifies(memory):
    net = compiled(memory)
    assert net.memory == memory and net.certificate and hw.verify(net, machine_for(memory))
    assert MEMORIES[memory].title in str(net)


def test_it_is_refuted_against_another_machine(memory):
    net = compiled(memory)
    other = OTHER
    if MEMORIES[memory].predicts:
        evenly = dict.fromkeys((*net.alphabet, None), f"1/{len(net.alphabet) + 1}")
        moves = {"q": dict.fromkeys(net.alphabet, "q")}
        other = hw.StochasticDFA(moves, start="q", probabilities={"q": evenly})
    verdict = hw.verify(net, other, seconds=60)
    assert verdict.status == "refuted"
    assert verdict.counterexample == (() if MEMORIES[memory].predicts else tuple("cac"))


def test_it_runs_and_traces_like_the_machine(memory):
    net = compiled(memory)
    words = words_for(net)
    wanted = [net.machine.run(word).accept for word in words]
    assert [run.accept for run in net.run_many(words)] == wanted == net.accepts_many(words).tolist()
    trace = net.trace(words[-1])
    assert trace.run.accept == wanted[-1] and trace.values.shape[1] == len(net.unit_names)


def test_its_fast_loop_follows_its_equation(memory):
    net = bare(compiled(memory))
    if not isinstance(net, FiniteNet):
        assert not MEMORIES[memory].is_finite_state
        return
    (letters,), states = tokens_for(net)[:1], [evaluate.start(net)]
    for letter in letters:
        states.append(evaluate.step(net, states[-1], letter[None]))
    traced = compiled(memory).trace([net.alphabet[letter] for letter in letters]).values
    assert traced == pytest.approx(np.vstack(states), abs=1e-5)


def test_it_is_saved_and_loaded_whole(memory, tmp_path):
    net = compiled(memory)
    net.save(tmp_path / "net.safetensors")
    loaded = hw.load(tmp_path / "net.safetensors")
    assert type(loaded) is type(net) and loaded.machine == net.machine
    assert loaded.certificate == net.certificate
    np.testing.assert_equal(loaded.weights(), net.weights())


def test_its_arrays_make_it_again(memory):
    net = compiled(memory)
    names = {"alphabet": net.alphabet, "output_labels": net.output_labels}
    with job(memory, "from_weights"):
        again = hw.from_weights(net.weights(), memory, activation=net.activation, **names)
        assert hw.verify(again, net.machine, seconds=0)


def test_it_exports_its_arrays(memory, tmp_path):
    net = compiled(memory)
    hw.export.to_npz(net, tmp_path / "net.npz")
    with np.load(tmp_path / "net.npz") as arrays:
        assert json.loads(str(arrays["info"]))["memory"] == memory
        assert set(arrays) == {"info", *net.weights()}


def test_it_exports_to_onnx(memory, tmp_path):
    net = compiled(memory)
    with job(memory, "onnx"):
        hw.export.to_onnx(net, tmp_path / "net.onnx")
        session = onnxruntime.InferenceSession(tmp_path / "net.onnx")
        (scores,) = session.run(None, {"tokens": tokens_for(net)})
        assert_scores_are_right(net, tokens_for(net), scores[:, 1:])


def test_it_exports_to_a_torch_module_and_comes_back(memory):
    net = compiled(memory)
    with job(memory, "torch"):
        module, tokens = hw.export.to_torch(net).eval(), tokens_for(net)
        scores = module(torch.from_numpy(tokens))
        assert scores.requires_grad
        assert_scores_are_right(net, tokens, scores.detach()[:, 1:])
        assert hw.verify(hw.from_torch(module), dtype="exact" if net.dtype == "exact" else None)


def test_it_exports_to_stock_torch(memory):
    net = compiled(memory)
    with job(memory, "stock"), torch.no_grad():
        (rnn, head), tokens = hw.export.to_stock_torch(net), tokens_for(net)
        assert type(rnn).__module__.startswith("torch.nn")
        scores = head(rnn(torch.eye(len(net.alphabet))[tokens.T])[0])
        assert_scores_are_right(net, tokens, scores.transpose(0, 1))


def test_its_weights_and_its_run_are_drawn(memory):
    net = compiled(memory)
    shown = " ".join(texts(hw.draw(net, view="weights")))
    assert all(name in shown for name in net.weights())
    assert texts(hw.draw(net, word=words_for(net)[-1]))


def test_analyze_answers_for_it(memory):
    with job(memory, "analyze"):
        finding = hw.analyze(machine_for(memory), memory, seconds=60).memories[memory]
        assert finding.basis == "certified"
        assert finding.units == compiled(memory).units


def test_its_machine_is_extracted(memory):
    net = compiled(memory)
    with job(memory, "extract"):
        found = hw.extract(net, seconds=60 if MEMORIES[memory].guess else 1)
        assert found.machine.counterexample(net.machine) is None


def test_the_command_line_takes_it(memory, hardwire_cli):
    entry = MEMORIES[memory]
    source = ["reber"] if entry.predicts else ["--regex", LAST_LETTER]
    name = (memory, *entry.aliases)[-1]
    word = " ".join(compiled(memory).alphabet[:1])
    for line in (
        ["compile", *source, "--memory", name, "-o", "net.safetensors"],
        ["verify", "net.safetensors"],
        ["run", "net.safetensors", word, "--trace"],
        ["export", "net.safetensors", "-o", "net.npz"],
    ):
        assert hardwire_cli(*line).exit_code == 0, line
    refusable = {
        "onnx": ["export", "net.safetensors", "-o", "net.onnx"],
        "stock": ["export", "net.safetensors", "-o", "net.pt"],
        "analyze": ["analyze", *source, "--memory", name, "--seconds", 60],
    }
    for task, line in refusable.items():
        result = hardwire_cli(*line)
        assert result.exit_code == (2 if task in entry.refusals else 0), result.output
        assert entry.refusals.get(task, "") in result.stderr
