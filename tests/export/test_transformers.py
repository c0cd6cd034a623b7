"""The folder for transformers: what the stock model does with it, and reading it back."""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import torch

import hardwire as hw
from hardwire.export.folders.config import _HARMLESS
from hardwire.networks import evaluate
from hardwire.networks.floats import rounded
from hardwire.proofs.checker.arithmetic import FORMATS, Box
from hardwire.proofs.checker.intervals import IntervalOps
from hardwire.storage.bundle import bare
from tests.mambas import lively_word, randomised, wanted_tokens
from tests.proofs.test_unbounded import DEVICES, breaches
from tests.small_machines import rebuilt

transformers = pytest.importorskip("transformers")
AutoModelForCausalLM, AutoTokenizer = transformers.AutoModelForCausalLM, transformers.AutoTokenizer

DTYPES = ["float32", "float16", "bfloat16"]
TWICE = {"single": [{"Sequence": {"id": "A", "type_id": 0}}] * 2, "special_tokens": {}}
BENCHMARK = ["flip-flop", "tomita1", "tomita2", "tomita4", "tomita7", "dyck2-depth4"]


@cache
def compiled(name="tomita4", dtype="float32"):
    return hw.compile(hw.catalog.get(name), "mamba", dtype=dtype)


def unproved(net):
    """Without its machine, an export spends no time on a verdict."""
    return rebuilt(net, net.weights())


@pytest.fixture
def folder(tmp_path):
    hw.export.to_transformers(unproved(compiled()), tmp_path / "model")
    return tmp_path / "model"


def opened(net, tmp_path, device="cpu"):
    hw.export.to_transformers(unproved(net), tmp_path / "model")
    model = AutoModelForCausalLM.from_pretrained(tmp_path / "model")
    assert model.dtype == getattr(torch, net.dtype)
    return model.requires_grad_(False).to(device)


def whole(model, tokens):
    return model(tokens, use_cache=False).logits


def token_by_token(model, tokens, first=1):
    """The ``first`` tokens go in at once."""
    steps = [model(tokens[:, :first], use_cache=True)]
    for token in tokens[:, first:].unbind(1):
        steps.append(model(token[:, None], cache=steps[-1].cache))
    return torch.cat([step.logits for step in steps], 1)


def from_a_cache(model, tokens):
    return token_by_token(model, tokens, first=tokens.shape[1] // 2)


def assert_runs_right(net, model, run, length):
    words = [lively_word(net.machine, length, seed) for seed in range(3)]
    tokens = torch.tensor([[net.alphabet.index(a) for a in word] for word in words])
    said = np.array(bare(net).tokens)[run(model, tokens.to(model.device)).argmax(-1).cpu()]
    assert said.tolist() == [wanted_tokens(net.machine, word) for word in words]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("dtype", DTYPES)
def test_the_stock_model_is_right_whole_token_by_token_and_from_a_cache(dtype, device, tmp_path):
    net = compiled("tomita4", dtype)
    model = opened(net, tmp_path, device)
    for run in (whole, token_by_token, from_a_cache):
        assert_runs_right(net, model, run, 40)


@pytest.mark.sweep
@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", BENCHMARK)
def test_the_stock_model_is_right_on_20_000_symbols(name, dtype, device, tmp_path):
    net = compiled(name, dtype)
    assert_runs_right(net, opened(net, tmp_path, device), whole, 20_000)


def test_the_equation_is_the_stock_models_on_any_weights(tmp_path):
    net = randomised(compiled())
    tokens = np.random.default_rng(0).integers(2, size=(5, 12))
    logits = whole(opened(net, tmp_path), torch.from_numpy(tokens)).numpy()
    floored = np.maximum(logits[..., 2:], logits[..., :2].max(-1, keepdims=True))
    assert 0.1 < (floored == logits[..., 2:]).mean() < 1
    states = evaluate.start(bare(net))
    for place, letters in enumerate(tokens.T):
        states = evaluate.step(bare(net), states, letters)
        assert evaluate.scores(bare(net), states) == pytest.approx(floored[:, place], abs=1e-4)


class Recorder(torch.overrides.TorchFunctionMode):
    """Keeps the argument and the result of each activation that torch is asked for."""

    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_function__(self, function, types, arguments=(), keywords=None):
        result = function(*arguments, **keywords or {})
        if getattr(function, "__name__", "") in ("exp", "softplus", "silu"):
            self.calls.append((function.__name__, arguments[0].cpu(), result.cpu()))
        return result


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("weights", ["wired", "random"])
def test_each_activation_inside_the_stock_model_keeps_its_contract(
    weights, dtype, device, tmp_path
):
    net = compiled("tomita4", dtype)
    model = opened(net if weights == "wired" else randomised(net), tmp_path, device)
    norms = []
    for norm in [model.backbone.norm_f, *(block.norm for block in model.backbone.layers)]:
        norm.register_forward_hook(lambda module, x, y: norms.append((module.weight, x[0], y)))
    with Recorder() as recorder:
        from_a_cache(model, torch.tensor([[0, 1, 0, 0, 1, 1, 0, 0]], device=device))
    assert {name for name, _, _ in recorder.calls} == {"exp", "softplus", "silu"}
    ops = IntervalOps(None, FORMATS[dtype])
    for name, x, y in recorder.calls:
        box = ops.silu(point(x)) if name == "silu" else ops.activate(name, point(x))
        assert holds(box, y), name
    for weight, x, y in norms:
        assert holds(ops.multiply(point(weight), ops.normalize(point(x), 1e-5)), y)


def point(tensor):
    values = tensor.cpu().double().numpy().reshape(-1, tensor.shape[-1])
    return Box(values, values)


def holds(box, tensor):
    values = point(tensor).low
    return ((box.low <= values) & (values <= box.high)).all()


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("weights", ["wired", "random"])
def test_each_step_of_the_stock_model_lies_in_the_checkers_box(weights, dtype, device, tmp_path):
    """This measures the convolution and the sums too, which a GPU could round more coarsely."""
    net = compiled("tomita4", dtype)
    net = net if weights == "wired" else randomised(net, layers=1)
    model, own = opened(net, tmp_path, device), bare(net)
    ops, tokens = IntervalOps(own.stored, FORMATS[dtype]), np.array([[0, 1, 0, 0, 1, 0]] * 4)
    for run in (whole, token_by_token):
        logits, box = run(model, torch.from_numpy(tokens).to(device)), own.start(ops)
        floored = torch.maximum(logits[..., 2:], logits[..., :2].amax(-1, keepdim=True))
        for place, letters in enumerate(tokens.T):
            box = own.step(ops, box, letters)
            assert holds(own.scores(ops, box), floored[:, place])


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("dtype", DTYPES)
def test_the_stock_norm_keeps_its_contract_at_every_scale(dtype, device):
    from transformers.models.mamba.modeling_mamba import MambaRMSNorm

    random = np.random.default_rng(0)
    z = rounded(random.normal(size=(300, 127)) * 10.0 ** random.uniform(-9, 3.5, (300, 1)), dtype)
    x = torch.from_numpy(z.astype(np.float64)).to(device, getattr(torch, dtype))
    values = MambaRMSNorm(127, eps=1e-5).to(x)(x).detach()
    assert breaches("norm", z, values.cpu().double()) == []


def test_the_tokens_are_the_symbols_and_then_the_labels(tmp_path):
    symbols = ["a", "aa", "a.b", "(", " ", "é\\", "😀"]
    moves = {"p": dict.fromkeys(symbols[1:], ("p", "x>y")) | {"a": ("q", "z")}, "q": {}}
    net = hw.compile(hw.Mealy(moves, start="p", alphabet=symbols), "mamba")
    model, tokenizer = opened(net, tmp_path), AutoTokenizer.from_pretrained(tmp_path / "model")
    vocabulary = tokenizer.convert_ids_to_tokens(list(range(len(tokenizer))))
    assert vocabulary[:7] == symbols and set(vocabulary[7:]) == {"<out:x>y>", "<out:z>", "<stuck>"}
    given = tokenizer("aa(é\\ 😀\ta.b\na(", return_tensors="pt")
    assert given.input_ids.tolist() == [[1, 3, 5, 4, 6, 2, 0, 3]]
    said = tokenizer.convert_ids_to_tokens(model(**given).logits[0].argmax(-1))
    assert said == ["<out:x>y>"] * 6 + ["<out:z>", "<stuck>"]
    with pytest.raises(Exception, match="UNK"):
        tokenizer("ab")
    loaded = hw.load(tmp_path / "model")
    assert (loaded.alphabet, loaded.output_labels) == (net.alphabet, net.output_labels)
    assert hw.verify(loaded, net.machine)


@pytest.mark.sweep
def test_it_opens_in_a_process_without_hardwire(folder):
    script = (
        "import sys; sys.modules['hardwire'] = None; import transformers as t; "
        "model = t.AutoModelForCausalLM.from_pretrained('model'); "
        "tokenizer = t.AutoTokenizer.from_pretrained('model'); "
        "logits = model(**tokenizer('1000', return_tensors='pt')).logits; "
        "print(tokenizer.decode(logits[0].argmax(-1)))"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=folder.parent, capture_output=True)
    assert done.stdout.split() == [b"<out:accept>"] * 3 + [b"<out:reject>"], done.stderr


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_it_comes_back_whole_and_no_verdict_counts_the_empty_word(dtype, tmp_path):
    net = compiled("tomita4", dtype)
    verdict = hw.export.to_transformers(net, tmp_path / "model")
    loaded = hw.load(tmp_path / "model")
    np.testing.assert_equal(loaded.weights(), net.weights())
    assert loaded.accepts("") and loaded.dtype == dtype
    loaded.save(tmp_path / "again.safetensors")
    for found in (verdict, hw.verify(hw.load(tmp_path / "again.safetensors"), net.machine)):
        assert found.status == "certified" and found.domain == "words of at least 1 symbol"
        assert "no output for the empty word" in str(found) and "parallel scan" in str(found)
    assert hw.verify(loaded, hw.from_regex("0|1")).counterexample == ("0", "0")


def test_a_model_that_transformers_saved_again_is_read(folder, tmp_path):
    AutoModelForCausalLM.from_pretrained(folder).bfloat16().save_pretrained(tmp_path / "again")
    AutoTokenizer.from_pretrained(folder).save_pretrained(tmp_path / "again")
    loaded = hw.load(tmp_path / "again")
    assert loaded.dtype == "bfloat16" and hw.verify(loaded, compiled().machine)


def test_any_weight_in_the_padding_is_read(folder):
    """Each tensor's last entry is padding in this layer, but for the norm and x_proj."""
    tensors, units = safetensors.numpy.load_file(folder / "model.safetensors"), compiled().units
    for key in [key for key in tensors if key.startswith("backbone.layers.3.mixer")]:
        changed = tensors[key].copy()
        changed.flat[-1] = 0.375
        safetensors.numpy.save_file(tensors | {key: changed}, folder / "model.safetensors")
        loaded = hw.load(folder)
        assert loaded.units > units and any((w == 0.375).any() for w in loaded.weights().values())


def test_a_symbols_logit_that_wins_is_never_certified(tmp_path):
    weights = compiled().weights()
    weights["lm_head"][0, 0] = 1
    net = rebuilt(compiled(), weights)
    assert (whole(opened(net, tmp_path), torch.tensor([[0, 1]])).argmax(-1) == 0).all()
    assert not hw.verify(hw.load(tmp_path / "model"), compiled().machine, seconds=0)


def edit(file, change):
    document = json.loads(file.read_text())
    change(document)
    file.write_text(json.dumps(document))


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("model_type", "mamba2"),
        ("architectures", ["MambaModel"]),
        ("state_size", 16),
        ("state_size", True),
        ("state_size", ...),
        ("conv_kernel", 4),
        ("use_bias", True),
        ("use_conv_bias", False),
        ("hidden_act", "gelu"),
        ("tie_word_embeddings", ...),
        ("rescale_prenorm_residual", True),
        ("dtype", "float64"),
        ("dtype", "bfloat16"),
        ("layer_norm_epsilon", "1e-5"),
        ("time_step_rank", "auto"),
        ("intermediate_size", 7),
        ("auto_map", {"AutoModelForCausalLM": "own.Model"}),
        ("transformers_weights", "other.safetensors"),
    ],
)
def test_a_config_that_the_equation_does_not_cover_is_refused(key, value, folder):
    change = (lambda c: c.pop(key)) if value is ... else (lambda c: c.update({key: value}))
    edit(folder / "config.json", change)
    with pytest.raises(hw.HardwireError, match=f"config.json: .*{key}"):
        hw.load(folder)


def test_no_setting_that_is_passed_over_changes_the_stock_models_logits(folder):
    """Those that steer initialisation could, since transformers runs some of that on loading."""
    unusual = {
        "pad_token_id": 0,
        "bos_token_id": 0,
        "eos_token_id": 1,
        "_name_or_path": "other",
        "initializer_range": 0.9,
        "residual_in_fp32": False,
        "time_step_floor": 1.0,
        "time_step_init_scheme": "constant",
        "time_step_max": 2.0,
        "time_step_min": 1.0,
        "time_step_scale": 7.0,
        "transformers_version": "4.39.0",
        "use_associative_scan": False,
        "use_cache": False,
        "use_mambapy": True,
    }
    assert set(unusual) == set(_HARMLESS)
    tokens = torch.tensor([[0, 1, 0, 0, 0, 1]])
    usual = whole(AutoModelForCausalLM.from_pretrained(folder), tokens)
    edit(folder / "config.json", lambda c: c.update(unusual))
    assert torch.equal(whole(AutoModelForCausalLM.from_pretrained(folder), tokens), usual)
    np.testing.assert_equal(hw.load(folder).weights()["lm_head"], compiled().weights()["lm_head"])


@pytest.mark.parametrize(
    ("name", "change", "complaint"),
    [
        ("config.json", lambda c: c.update(num_hidden_layers=3), "disagree on the keys"),
        ("config.json", lambda c: c.update(num_hidden_layers=10**12), "fewer layers"),
        ("config.json", lambda c: c.update(time_step_rank=9), "has shape"),
        ("config.json", lambda c: c.update(dtype="float16", torch_dtype=None), "is float32"),
        ("tokenizer.json", lambda t: t["model"]["vocab"].update({"1": 0}), "numbered from 0"),
        (
            "tokenizer.json",
            lambda t: t["model"]["vocab"].update({"1": 3, "<out:accept>": 1}),
            "then",
        ),
        ("tokenizer.json", lambda t: t.update(added_tokens=[{"id": 4}]), "adds or changes"),
        ("tokenizer.json", lambda t: t["pre_tokenizer"]["pattern"].update(Regex="1"), "pre_tok"),
        ("tokenizer.json", lambda t: t.update(post_processor=TWICE), "post_processor"),
        ("tokenizer.json", lambda t: t["model"].update(type="BPE"), "'model'"),
        ("tokenizer_config.json", lambda t: t.update(pad_token="00"), "pad_token"),
        ("tokenizer_config.json", lambda t: t.pop("tokenizer_class"), "tokenizer_class"),
    ],
)
def test_files_that_disagree_are_refused(name, change, complaint, folder):
    edit(folder / name, change)
    with pytest.raises(hw.HardwireError, match=complaint):
        hw.load(folder)


def test_tokens_that_another_file_adds_are_refused(folder):
    (folder / "special_tokens_map.json").write_text("{}")
    assert hw.load(folder).alphabet == ("0", "1")
    (folder / "added_tokens.json").write_text('{"00": 4}')
    with pytest.raises(hw.HardwireError, match=r"added_tokens\.json: with '00'"):
        hw.load(folder)


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_file_that_is_cut_short_or_missing_is_named(name, folder):
    (folder / name).write_bytes((folder / name).read_bytes()[:200])
    with pytest.raises(hw.HardwireError, match=f"{name}: it is damaged"):
        hw.load(folder)
    (folder / name).unlink()
    with pytest.raises(hw.HardwireError, match="cannot read it"):
        hw.load(folder)


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_what_cannot_be_exported_changes_nothing(folder):
    before = contents(folder.parent)
    for net, complaint in (
        (hw.compile(compiled().machine, "gru"), "memory 'mamba'"),
        (compiled("tomita4", "float64"), "Compile it in float32"),
        (hw.compile(hw.DFA({"q": {"<stuck>": "q"}}, start="q", accepting=[]), "mamba"), "Rename"),
    ):
        with pytest.raises(hw.HardwireError, match=complaint):
            hw.export.to_transformers(net, folder)
    for path in (folder.parent, folder / "config.json", folder / "no" / "such"):
        with pytest.raises(hw.HardwireError, match="cannot write it"):
            hw.export.to_transformers(compiled(), path)
    assert contents(folder.parent) == before


@pytest.mark.parametrize(("step", "failing"), [("write_text", 2), ("rename", 1), ("rename", 2)])
def test_an_old_folder_stays_whole_until_the_new_one_is(step, failing, folder, monkeypatch):
    before, real, calls = contents(folder.parent), getattr(Path, step), []

    def fail_once(*arguments, **keywords):
        calls.append(arguments)
        if len(calls) == failing:
            raise OSError(28, "No space left on device")
        return real(*arguments, **keywords)

    monkeypatch.setattr(Path, step, fail_once)
    with pytest.raises(hw.HardwireError, match="Nothing was changed"):
        hw.export.to_transformers(compiled("flip-flop"), folder)
    assert contents(folder.parent) == before and len(list(folder.parent.iterdir())) == 1
    hw.export.to_transformers(compiled("flip-flop"), folder)
    assert "i" in hw.load(folder).alphabet and len(list(folder.parent.iterdir())) == 1


def test_the_commands_write_and_read_it(hardwire_cli):
    written = json.loads(hardwire_cli("export", "tomita4", "-o", "tomita4", "--json").stdout)
    assert (written["format"], written["status"]) == ("transformers", "certified")
    assert written["certificate"]["domain"] == "words of at least 1 symbol"
    assert "at least 1 symbol" in hardwire_cli("verify", "tomita4", "--against", "tomita4").stdout
    assert hardwire_cli("verify", "tomita4", "--against", "tomita7").exit_code == 1
    assert "1 certified" in hardwire_cli("verify", ".", "--against", "tomita4").stdout
    assert "reject" in hardwire_cli("run", "tomita4", "1000").stdout
    assert "no Mamba can" in hardwire_cli("export", "tomita3", "-o", "other.v2/").output
    assert not Path("other.v2").exists()
