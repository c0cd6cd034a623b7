import json
from dataclasses import replace
from itertools import count

import numpy as np
import pytest

import hardwire as hw
from hardwire.automata.equivalence import compare
from hardwire.automata.finite import lower
from hardwire.support import budget, extras
from tests import corpus
from tests.small_machines import rebuilt, words
from tests.soft_networks import one_unit, softened

TOMITA4 = hw.catalog.get("tomita4")
AMPLE = 120


def same(left, right):
    return compare(lower(left), lower(right)).word is None


def random_dfa(states, letters, seed):
    """Letter 0 is a cycle, so every state is reached."""
    random = np.random.default_rng(seed)
    table = random.integers(states, size=(states, letters))
    table[:, 0] = np.roll(np.arange(states), -1)
    return hw.DFA.from_table(table, random.random(states) < 0.5)


def anonymous(net):
    """The bare weights, with no machine and no names."""
    return rebuilt(net, net.weights())


def blurry(machine):
    """So many units in the middle that the machine can only be learned from runs."""
    net = hw.compile(machine, bounds="tight")
    for _ in range(12):
        net = softened(net)
    weights = net.weights()
    noise = np.random.default_rng(0).normal(0, 1e-3, weights["W_rec"].shape).astype(np.float32)
    return rebuilt(net, weights | {"W_rec": weights["W_rec"] + noise})


@pytest.mark.parametrize(
    ("states", "letters", "memory", "activation"),
    [(5, 2, "slfocc", "tanh"), (20, 3, "slsocc", "sigmoid"), (50, 2, "slfocc", "sigmoid")],
)
def test_a_disguised_network_gives_up_its_machine(states, letters, memory, activation):
    machine = random_dfa(states, letters, seed=1)
    net = hw.compile(machine, memory, bounds="tight", activation=activation)
    found = hw.extract(anonymous(hw.disguise(net).network), seconds=AMPLE)
    assert (found.proved, found.method, found.stopped) == (True, "patterns", None)
    assert same(found.machine, machine)
    assert len(found.machine.states) == states


def test_an_acceptor_may_list_accept_first():
    weights = hw.compile(TOMITA4).weights()
    weights |= {name: weights[name][::-1] for name in ("W_out", "b_out")}
    found = hw.extract(hw.from_weights(weights, alphabet="01", output_labels=["accept", "reject"]))
    assert (found.proved, type(found.machine)) == (True, hw.DFA)
    assert same(found.machine, TOMITA4)


def test_the_machine_in_the_file_is_not_consulted():
    mislabelled = hw.Network._wrap(hw.compile(TOMITA4)._net, hw.catalog.get("tomita5"))
    assert same(hw.extract(mislabelled).machine, TOMITA4)


MOORE = hw.Moore(
    {"a": {"go": "b"}, "b": {"go": "c", "stop": "a"}, "c": {"go": "c", "stop": "a"}},
    outputs={"a": "idle", "b": "slow", "c": "fast"},
    start="a",
)
MEALY = hw.Mealy({"a": {"0": ("b", "x"), "1": ("a", "y")}, "b": {"1": ("a", "x")}}, start="a")


@pytest.mark.parametrize(
    "machine", [random_dfa(12, 2, seed=3), MOORE, MEALY], ids=["dfa", "moore", "mealy"]
)
def test_units_that_are_not_on_or_off_are_learned_from_runs(machine):
    found = hw.extract(blurry(machine), seconds=AMPLE)
    assert (bool(found), found.method, type(found.machine)) == (True, "queries", type(machine))
    assert same(found.machine, machine)


def test_a_state_that_no_test_word_reaches_is_found_by_verifying():
    machine = hw.from_regex("0{20}1*", alphabet="01")
    found = hw.extract(blurry(machine), seconds=AMPLE)
    assert found.proved
    assert same(found.machine, machine)


@pytest.mark.parametrize("memory", ["lrsi", "wit", "ciir"])
def test_the_other_finite_memories_are_extracted(memory):
    machine = hw.from_regex("(0|1)*110")
    found = hw.extract(anonymous(hw.compile(machine, memory)), seconds=AMPLE)
    assert found.proved
    assert same(found.machine, machine)


@pytest.mark.parametrize(
    "entry", [e for e in corpus.entries("mealy") if "OpenSSL" in e["file"]], ids=corpus.name
)
def test_a_protocol_model_comes_back(entry):
    machine = hw.read(corpus.ROOT / entry["file"])
    found = hw.extract(anonymous(hw.disguise(machine).network), seconds=AMPLE)
    assert found.proved
    assert same(found.machine, machine)


def test_a_drifting_network_gives_its_short_term_machine_and_the_word_that_breaks_it():
    net = one_unit("tanh", start=1, loop=1, push=[0, 9], above=0.2)
    found = hw.extract(net, max_states=4, seconds=AMPLE)
    assert not found
    assert len(found.machine.states) == 1
    assert "--max-states" in found.stopped
    assert not net.accepts(found.verdict.counterexample)
    assert str(found).startswith("not proved")


def test_a_word_that_fails_only_in_a_batch_refutes_nothing(monkeypatch):
    """Near a tie, a batch may round to the other label. Here it does so on one word."""
    run_many = hw.Network.run_many

    def batched(net, words, **options):
        pairs = zip(words, run_many(net, words, **options), strict=True)
        odd = len(words) > 1
        return [replace(run, accept=False) if odd and w == [*"101"] else run for w, run in pairs]

    monkeypatch.setattr(hw.Network, "run_many", batched)
    found = hw.extract(blurry(TOMITA4), seconds=AMPLE)
    assert found.proved
    assert same(found.machine, TOMITA4)


def test_a_random_test_word_is_not_passed_off_as_a_shortest_one():
    machine = hw.from_regex("(0|1){10}(0|1)*1")
    found = hw.extract(hw.compile(machine), max_states=1, seconds=AMPLE)
    assert found.verdict.details == ("a shorter counterexample may exist",)


def test_a_language_that_is_not_regular_is_never_proved():
    found = hw.extract(hw.compile(hw.catalog.get("anbn")), max_states=6, seconds=AMPLE)
    assert (found.proved, found.verdict.status) == (False, "refuted")


def test_with_no_time_there_is_still_a_machine_and_a_reason(monkeypatch):
    clock = count()
    monkeypatch.setattr(budget.time, "monotonic", lambda: next(clock) / 1000)
    found = hw.extract(blurry(TOMITA4), seconds=0)
    assert not found
    assert "--seconds" in found.stopped


def test_only_learning_needs_aalpy(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    assert hw.extract(hw.compile(TOMITA4))
    with pytest.raises(hw.HardwireError, match=r"pip install.*aalpy"):
        hw.extract(blurry(TOMITA4))


@pytest.mark.parametrize("options", [{"seconds": -1}, {"max_states": 0}, {"max_states": 2.5}])
def test_bad_options_are_refused_by_name(options):
    with pytest.raises(hw.HardwireError, match=next(iter(options))):
        hw.extract(hw.compile(TOMITA4), **options)


def test_what_has_no_finite_machine_is_refused():
    with pytest.raises(hw.HardwireError, match="not a hardwire network"):
        hw.extract(TOMITA4)
    with pytest.raises(hw.HardwireError, match="only leaves a tape"):
        hw.extract(hw.compile(hw.catalog.get("binary-addition")))


def test_the_command_writes_a_machine_that_reads_back(hardwire_cli):
    anonymous(hw.compile(MEALY)).save("net.safetensors")
    result = hardwire_cli("extract", "net.safetensors", "-o", "found.yaml", "--json")
    facts = json.loads(result.stdout)
    assert (result.exit_code, facts["proved"], facts["verdict"]["status"]) == (0, True, "certified")
    assert same(hw.read("found.yaml"), MEALY)


def test_the_command_exits_with_1_unproved_and_with_2_on_bad_input(hardwire_cli):
    hw.compile(TOMITA4).save("net.safetensors")
    unproved = hardwire_cli("extract", "net.safetensors", "--max-states", 2, "-o", "m.json")
    assert (unproved.exit_code, len(hw.read("m.json").states) <= 2) == (1, True)
    for arguments in (["-o", "m.png"], ["-o", "net.safetensors"], ["-o", "no/m.yaml"]):
        assert hardwire_cli("extract", "net.safetensors", *arguments).exit_code == 2
    assert hardwire_cli("extract", "m.json").exit_code == 2


def test_a_predictor_is_refused_for_what_it_is():
    with pytest.raises(hw.HardwireError, match="extract cannot recover"):
        hw.extract(hw.compile(hw.catalog.get("reber"), "predictor"))


@pytest.mark.parametrize("cell", ["RNN", "GRU", "LSTM"])
def test_an_imported_model_with_tokens_and_a_softmax_gives_a_machine_that_torch_follows(cell):
    """It soon forgets, and its head is set to tell the last symbol."""
    import torch

    torch.manual_seed(0)
    embedding, rnn = torch.nn.Embedding(4, 3), getattr(torch.nn, cell)(3, 4, num_layers=2)
    head = torch.nn.Sequential(torch.nn.Linear(4, 2), torch.nn.Softmax(dim=-1))

    def features(word):
        return rnn(embedding(torch.tensor([2, *map(int, word), 3])))[0][-1]

    with torch.no_grad():
        for name, weights in rnn.named_parameters():
            weights *= 0.05 if "weight_hh_l1" in name else 1
        rnn.weight_hh_l0 *= 0.3
        for bias in (rnn.bias_hh_l0, rnn.bias_hh_l1):
            bias[4:8] -= 4
        one, zero = features("1"), features("0")
        direction = (one - zero) / (one - zero).norm() ** 2
        head[0].weight[:] = torch.stack([0 * direction, direction])
        head[0].bias[:] = torch.tensor([0, -direction @ (one + zero) / 2])
    symbols = ["0", "1", "<s>", "</s>"]
    net = hw.from_torch(
        rnn, head=head, embedding=embedding, alphabet=symbols, bos="<s>", eos="</s>"
    )
    found = hw.extract(net, seconds=120)
    assert found.proved and len(found.machine.states) > 1
    for word in words("01", 5):
        assert found.machine.run(word).accept == (head(features(word)).argmax() == 1)
