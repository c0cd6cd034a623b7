"""Only the verdict module decides, and only on what the checker has confirmed."""

import ast
import copy
import pickle
from dataclasses import dataclass, fields, is_dataclass, replace
from pathlib import Path

import numpy as np
import pytest

import hardwire as hw
from hardwire.automata.witnesses import Cycle
from hardwire.encodings.request import Obstructed
from hardwire.memories import MEMORIES
from hardwire.networks.first_order import FirstOrderNet
from hardwire.proofs import attempts, verdicts
from hardwire.proofs.checker.arithmetic import Rejected
from hardwire.proofs.checker.proof import Proof
from hardwire.storage.bundle import bare, wrap
from tests.soft_networks import softened

PACKAGE = Path(hw.__file__).parent
TOMITA4, PARITY = hw.catalog.get("tomita4"), hw.catalog.get("parity")
LAST_TWO = hw.from_regex("[01]*11")


def test_no_other_module_makes_a_verdict_or_says_impossible():
    makers = set()
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call):
                name = ast.unparse(node.func).rpartition(".")[2]
                statuses = [ast.unparse(k.value) for k in node.keywords if k.arg == "status"]
                sets_status = any(status != "'error'" for status in statuses)  # A batch's own.
                if name in ("Verdict", "Impossible") or (name == "replace" and sets_status):
                    makers.add(path.relative_to(PACKAGE).as_posix())
    assert makers == {"proofs/verdicts.py"}


def test_only_the_checker_defines_a_kind_of_proof():
    with pytest.raises(TypeError, match="only the checker"):

        class Lenient(Proof):
            covers = None

    with pytest.raises(TypeError, match="no kind of proof"):
        verdicts.judge(bare(hw.compile(TOMITA4)), TOMITA4, "float32", object(), print)


def with_step(net, step):
    kind = type("Other", (type(net),), {"step": step})
    kind = dataclass(frozen=True, kw_only=True, eq=False, repr=False)(kind)
    return kind(**{field.name: getattr(net, field.name) for field in fields(net)})


@pytest.mark.parametrize("memory", ["slfocc", "slsocc", "lrsi", "wit", "ciir"])
def test_a_subclass_is_judged_and_run_by_its_own_step(memory):
    net = bare(hw.compile(LAST_TWO, memory))
    deaf = wrap(with_step(net, lambda self, ops, h, letters: h), LAST_TWO)
    assert deaf.certificate.status == "refuted" and deaf.certificate.counterexample == ("1", "1")
    assert not deaf.accepts_many(["11"] * 30_000).any()  # Enough work to wake the kernels.
    own_proof = attempts.direct(net, LAST_TWO, "float32").proof
    assert (
        "does not cover" in verdicts.judge(bare(deaf), LAST_TWO, "float32", own_proof, print).reason
    )


def test_a_subclass_with_another_right_step_is_certified():
    def rectified(self, ops, h, letters):
        return ops.activate("relu", FirstOrderNet.step(self, ops, h, letters))

    other = wrap(with_step(bare(hw.compile(TOMITA4)), rectified), TOMITA4)
    assert other.certificate and "ReLU is exact" in other.certificate.assumptions
    with pytest.raises(hw.HardwireError, match="cannot record the equation"):
        other.save("unwritten.safetensors")


def test_a_proof_in_one_format_is_not_taken_for_weights_in_another():
    net = bare(hw.compile(TOMITA4))
    proof = attempts.direct(net, TOMITA4, "float32").proof
    assert not verdicts.judge(net, TOMITA4, "float16", proof, lambda _: None)


@pytest.mark.parametrize("memory", ["slfocc", "cpa", "rational", "ctrn"])
def test_a_word_on_which_the_network_is_right_refutes_nothing(memory):
    net = bare(hw.compile(TOMITA4, memory))
    proposal = verdicts.Counterexample(("0", "0", "0"))
    assert verdicts.refute(net, TOMITA4, net.dtype, proposal).status == "unknown"
    verdict = verdicts.refute(net, hw.from_regex("[01]*"), net.dtype, proposal)
    assert verdict.status == "refuted" and verdicts.NOT_SHORTEST in verdict.details


def test_a_size_limit_refutes_nothing(monkeypatch):
    runaway = hw.read("1RA1RA")
    net = bare(hw.compile(runaway))
    monkeypatch.setenv("HARDWIRE_MAX_CELLS", "1")
    verdict = attempts.investigate(net, runaway, "float32", 5).verdict
    assert verdict.status == "unknown" and "HARDWIRE_MAX_CELLS" in verdict.reason


def test_a_counterexample_from_a_random_word_does_not_pass_for_the_shortest():
    nothing = hw.DFA({"q": {"0": "q", "1": "q"}}, start="q", accepting=[])
    verdict = hw.verify(hw.compile(nothing, "cpa"), hw.from_regex("[01]*110100111"), seconds=30)
    assert verdict.status == "refuted" and verdicts.NOT_SHORTEST in verdict.details
    assert not hw.verify(hw.compile(nothing, "cpa"), hw.from_regex("[01]*11")).details


@pytest.mark.parametrize("memory", ["slfocc", "slsocc", "lrsi", "ctrn"])
def test_what_a_network_says_after_it_is_stuck_does_not_count(memory):
    moves = {"p": {"a": "p", "b": "x"}, "x": {"a": "p", "b": "x"}}
    source = hw.compile(hw.Moore(moves, start="p", outputs={"p": "P", "x": "X"}), memory)
    labels = [{"X": None, None: "unused"}.get(label, label) for label in source.output_labels]
    net = hw.from_weights(
        source.weights(), memory, alphabet="ab", output_labels=labels, activation=source.activation
    )
    partial = hw.Moore({"p": {"a": "p"}}, start="p", outputs={"p": "P"}, alphabet="ab")
    assert hw.verify(net, partial, seconds=0)
    never_stuck = hw.Moore({"p": {"a": "p", "b": "p"}}, start="p", outputs={"p": "P"})
    assert hw.verify(net, never_stuck, seconds=0).counterexample == ("b",)


def test_a_builders_false_witness_is_not_passed_on(monkeypatch):
    def obstructed(machine, request):
        raise Obstructed(Cycle(prefix=(), loop=("1", "1"), suffix=(), period=2))

    monkeypatch.setattr("hardwire.encodings.cascade.build.build", obstructed)
    with pytest.raises(Rejected):
        hw.compile(TOMITA4, "cascade")


def test_a_witness_counts_only_against_the_memory_that_its_theorem_is_about():
    lookalikes = hw.analyze(PARITY, "wit").memories["wit"].witness
    assert isinstance(verdicts.impossible("wit", PARITY, lookalikes), hw.Impossible)
    assert hw.compile(PARITY, "ciir").certificate
    for memory in ("ciir", "lrsi", "slfocc"):
        with pytest.raises(Rejected):
            verdicts.impossible(memory, PARITY, replace(lookalikes, same_outputs=False))
    anbn = hw.catalog.get("anbn")
    counting = hw.analyze(anbn, "slfocc").memories["slfocc"].witness
    with pytest.raises(Rejected):
        verdicts.not_regular("ctrn", anbn, counting)
    with pytest.raises(Rejected):
        verdicts.not_regular("slfocc", anbn, replace(counting, accept=not counting.accept))


def arrays_in(value):
    if isinstance(value, np.ndarray):
        yield value
    elif is_dataclass(value):
        for field in fields(value):
            yield from arrays_in(getattr(value, field.name))
    elif isinstance(value, tuple):
        for item in value:
            yield from arrays_in(item)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda net: pickle.loads(pickle.dumps(net))])
@pytest.mark.parametrize("memory", MEMORIES)
def test_a_copy_keeps_its_certificate_only_because_its_weights_stay_frozen(memory, duplicate):
    machine = hw.catalog.get("reber") if MEMORIES[memory].predicts else hw.from_regex("[01]*1")
    net = hw.compile(machine, memory)
    net.run(machine.alphabet)
    twin = duplicate(net)
    arrays = list(arrays_in(bare(twin)))
    assert twin.certificate and arrays and not any(array.flags.writeable for array in arrays)


def test_a_network_keeps_the_proof_that_verify_found(tmp_path):
    net = softened(hw.compile(TOMITA4))
    net = wrap(bare(net), TOMITA4)
    assert net.certificate.status == "unknown"
    assert not hw.verify(net, PARITY) and hw.verify(net, dtype="float64") and not net.certificate
    assert hw.verify(net) and net.certificate
    net.save(tmp_path / "net.safetensors")
    assert hw.load(tmp_path / "net.safetensors").certificate


def test_a_network_with_no_machine_is_saved_with_the_one_that_it_was_proved_for(tmp_path):
    weights = softened(hw.compile(TOMITA4)).weights()
    net = hw.from_weights(weights, alphabet="01")
    assert hw.verify(net, TOMITA4) and net.machine is None
    net.save(tmp_path / "net.safetensors")
    loaded = hw.load(tmp_path / "net.safetensors")
    assert loaded.machine == TOMITA4 and loaded.certificate


def test_a_kept_invariant_proves_nothing_of_other_weights():
    net = wrap(bare(softened(hw.compile(TOMITA4))), TOMITA4)
    assert hw.verify(net)
    flipped = replace(
        bare(net).out, weights=replace(bare(net).out.weights, values=-bare(net).out.weights.values)
    )
    assert not wrap(replace(bare(net), out=flipped), TOMITA4, invariant=net._invariant).certificate
