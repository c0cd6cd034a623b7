from itertools import product

import numpy as np
import pytest
import torch

import hardwire as hw
from hardwire.training import datasets
from hardwire.training.choosing import objection
from hardwire.training.designs import DESIGNS, GROWTHS, RULES, Design

TOMITA, ANBN, PARITY = map(hw.catalog.get, ("tomita4", "anbn", "parity"))
MEMORIES = ("slfocc", "slsocc", "lrsi", "wit", "ciir", "cpa", "ctm")
TINY = {"count": 16, "max_length": 4, "epochs": 2}


def same_weights(one, other):
    return all(np.array_equal(w, other.weights()[name]) for name, w in one.weights().items())


@pytest.fixture(scope="module")
def learned():
    return hw.train(TOMITA, "second-order")


def test_a_trained_network_is_tested_on_longer_words(learned):
    assert (learned.ending, learned.test_accuracy) == ("learned", 1)
    assert min(map(len, learned.test.words)) > max(map(len, learned.words.words))
    assert [point.epoch for point in learned.curve] == list(range(len(learned.curve)))
    assert learned.curve[learned.best_epoch].error < learned.curve[0].error / 10


def test_the_saved_network_can_be_verified_and_extracted(learned, tmp_path):
    learned.network.save(tmp_path / "net.safetensors")
    net = hw.load(tmp_path / "net.safetensors")
    assert hw.verify(net).status == "certified"
    assert len(hw.extract(net).machine.states) == 4


def test_the_accuracies_are_those_of_real_runs():
    training = hw.train(TOMITA, epochs=1, count=64)
    said = training.network.accepts_many(training.test.words)
    assert 0 < training.test_accuracy == np.mean(said == training.test.labels) < 1
    right = [
        all(training.network.accepts(word[:end]) == y for end, y in enumerate(row))
        for word, row in zip(training.words.words, training.words.outputs, strict=True)
    ]
    assert training.curve[training.best_epoch].accuracy == np.mean(right)


def test_the_seed_alone_decides_the_weights():
    state = torch.get_rng_state()
    one, again, other = (hw.train(TOMITA, seed=s, shuffle=True, **TINY).network for s in (3, 3, 4))
    assert same_weights(one, again) and not same_weights(one, other)
    assert torch.equal(state, torch.get_rng_state())


def test_every_combination_trains_or_is_refused_with_a_reason():
    words = hw.Sample(["", "01", "11"], [True, False, True])
    allowed = 0
    for memory, layers, rule, growth in product(MEMORIES, range(3), RULES, GROWTHS):
        choices = {"memory": memory, "output_layers": layers, "rule": rule, "growth": growth}
        if objection(Design(**choices)):
            with pytest.raises(hw.HardwireError, match=r"cannot train this design.*\. Use "):
                hw.train(PARITY, **choices)
            continue
        allowed += 1
        training = hw.train(PARITY, **choices, words=words, test=words, epochs=1)
        assert training.curve[1].error != training.curve[0].error, choices
    assert allowed == 125
    assert len(DESIGNS) == 11 and not any(map(objection, DESIGNS.values()))


def test_stack_learning_counts_far_beyond_its_words():
    training = hw.train(ANBN, "cpa")
    assert max(map(len, training.words.words)) == 10
    for n, extra in product(range(1, 51), (-1, 0, 1)):
        assert training.network.accepts("a" * n + "b" * (n + extra)) == (extra == 0)


def test_a_predictor_learns_the_reber_probabilities():
    reber = hw.catalog.get("reber")
    training = hw.train(reber)
    errors = [
        abs(chance - reber.predict(prefix).get(symbol, 0))
        for prefix in ("", "p", "tsx", "ptv", "txxvpx", "pvv")
        for symbol, chance in training.network.predict(prefix).items()
    ]
    assert max(errors) < 0.05 and 0 < training.probability_error < 0.05


def test_unlabelled_words_train_a_predictor():
    net = hw.train(hw.Sample(["ab", "ab", "ab", "b"] * 8), hold_out=0, epochs=100).network
    assert net.predict("")["a"] == pytest.approx(0.75, abs=0.05)


@pytest.mark.parametrize("choices", [{}, {"memory": "slfocc"}, {"design": "srn"}])
def test_a_predictor_that_is_trained_further_stays_one(choices):
    reber = hw.catalog.get("reber")
    training = hw.train(reber, start=hw.compile(reber, "predictor"), **choices, **TINY)
    assert training.design.predicts and training.network.memory == "predictor"


def test_a_transducer_learns_its_outputs():
    moves = {q: {a: (a, "same" if a == q else "new") for a in "ab"} for q in "ab"}
    machine = hw.Mealy(moves, start="a")
    training = hw.train(machine, memory="slsocc")
    assert training.test_accuracy == 1
    assert training.network.run("abba") == machine.run("abba")


def test_a_partial_transducer_learns_where_it_is_stuck():
    machine = hw.Mealy({"p": {"a": ("q", "x")}, "q": {"b": ("p", "y")}}, start="p")
    training = hw.train(machine, memory="slsocc")
    assert None in training.test.labels and training.test_accuracy == 1
    assert training.network.run("abb") == machine.run("abb") and machine.run("abb").stuck_at == 2


def test_a_tape_network_is_marked_on_its_tape_too():
    machine = hw.catalog.get("binary-addition")
    words, right = hw.Sample(["1+1", "10+1"]), hw.compile(machine)
    assert hw.train(machine, words=words, test=words, epochs=0).test_accuracy == 0
    assert hw.train(machine, words=words, test=words, epochs=0, start=right).test_accuracy == 1


def test_a_finite_memory_may_try_a_stack_language_but_is_not_tied_to_it():
    assert hw.train(ANBN, "srn", **TINY).network.machine is None


def test_fixed_hints_survive_training_and_the_rest_is_learned():
    known = hw.DFA({"e": {"0": "e", "1": "o"}, "o": {}}, start="e", accepting=["e"])
    start = hw.hint(known, fixed=True, strength=6)
    training = hw.train(PARITY, start=start)
    before, after = start.weights(), training.network.weights()
    assert training.test_accuracy == 1 and start._recipe.fixed
    assert all(np.array_equal(before[k][mask], after[k][mask]) for k, mask in start._recipe.fixed)


def test_a_saved_start_keeps_its_design(tmp_path):
    first = hw.train(TOMITA, "second-order", **TINY)
    first.network.save(tmp_path / "net")
    second = hw.train(TOMITA, start=hw.load(tmp_path / "net"), **TINY)
    assert second.design == first.design
    assert second.curve[0].error == first.curve[first.best_epoch].error


def test_later_phases_wait_for_earlier_ones():
    words = hw.Sample(["0", "1", "0"], [True, False, False], phases=[1, 1, 2])
    training = hw.train(words, hold_out=0, epochs=60)
    phases = [point.phase for point in training.curve]
    assert phases == sorted(phases) and phases[-1] == 2
    end = training.curve[phases.index(2) - 1]
    assert end.accuracy == pytest.approx(2 / 3) and end.error > 1  # Sure of the first phase.


def test_the_order_of_presentation_matters():
    words = hw.sample(TOMITA, 32, order="lengthening", max_length=6)
    backwards = hw.Sample(words.words[::-1], words.labels[::-1])
    one, other = (hw.train(w, hold_out=0, epochs=1, batch_size=4) for w in (words, backwards))
    assert one.curve[0].error == pytest.approx(other.curve[0].error)
    assert one.curve[1].error != pytest.approx(other.curve[1].error)


def test_words_sorted_by_label_get_a_warning():
    words = hw.Sample(["0"] * 40 + ["1"] * 40, [True] * 40 + [False] * 40)
    with pytest.warns(hw.HardwireWarning, match="shuffle"):
        hw.train(words, epochs=0)


def test_words_that_the_machine_would_label_otherwise_get_a_warning():
    with pytest.warns(hw.HardwireWarning, match="disagree on 1 of 2 labels, first on '000'"):
        hw.train(TOMITA, words=hw.Sample(["0", "000"], [True, True]), epochs=0)


def test_the_longest_words_of_a_sample_are_held_out():
    words = hw.sample(TOMITA, 200, max_length=20)
    kept, held = datasets.split(words, 0.2, 0)
    assert max(map(len, kept.words)) < min(map(len, held.words))
    assert 20 <= len(held) == 200 - len(kept) <= 40
    kept, held = datasets.split(hw.sample(TOMITA, None, max_length=4), 0.2, 0)
    assert len(held) == 6 and not {*held.words} & {*kept.words}


def test_an_interrupted_run_keeps_its_best_network():
    def interrupt(point):
        if point.epoch == 3:
            raise KeyboardInterrupt

    training = hw.train(TOMITA, on_epoch=interrupt)
    assert (training.ending, len(training.curve), training.test_accuracy) == (
        "interrupted",
        4,
        None,
    )
    again = hw.train(TOMITA, start=training.network, epochs=0).curve[0]
    best = max(training.curve, key=lambda point: (point.accuracy, -point.error))
    assert (again.accuracy, again.error) == (best.accuracy, best.error)


def test_an_error_that_is_no_number_stops_the_run():
    with pytest.warns(hw.HardwireWarning, match="NaN.*learning rate"):
        training = hw.train(TOMITA, activation="relu", learning_rate=1e30)
    assert training.ending == "diverged"
    assert all(np.isfinite(w).all() for w in training.network.weights().values())


WORDS = hw.Sample(["0", "1"], [True, False])


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (TOMITA, {"design": "lstm"}, "design cannot be 'lstm'"),
        (TOMITA, {"memory": "ctrn"}, "memory to train"),
        (TOMITA, {"epochs": 1.5}, "epochs is 1.5"),
        (TOMITA, {"learning_rate": float("nan")}, "learning_rate is nan"),
        (TOMITA, {"units": 10**6}, "limit"),
        (TOMITA, {"lr": 0.1}, "no keyword 'lr'"),
        (TOMITA, {"count": 0}, "nothing to learn"),
        (TOMITA, {"window": 3}, "window does not apply"),
        (TOMITA, {"max_units": 3}, "max_units does not apply"),
        (TOMITA, {"dtype": "float16"}, "dtype cannot be"),
        (TOMITA, {"words": ["01"]}, "Give a hardwire.Sample"),
        (TOMITA, {"start": "net.safetensors"}, "not a hardwire network"),
        (TOMITA, {"test": hw.Sample(["2"], [True])}, r"the test uses \['2'\]"),
        (TOMITA, {"test": hw.Sample(["0"], ["x"])}, r"the test has the labels \['x'\]"),
        (TOMITA, {"design": "rcc", "start": hw.compile(TOMITA)}, "the start has slfocc"),
        (TOMITA, {"memory": "predictor", "start": hw.compile(TOMITA)}, "the start has slfocc"),
        (ANBN, {"start": hw.compile(ANBN, "rational")}, "memory to train cannot be 'rational'"),
        (TOMITA, {"design": "rtrl", "start": hw.compile(TOMITA)}, "Set output_layers to 1"),
        (ANBN, {"activation": "tanh"}, "activation of a cpa"),
        (ANBN, {"memory": "slfocc", "actions": True}, "push and pop labels"),
        (WORDS, {"design": "ctm"}, "Give a machine"),
        (WORDS, {"count": 5}, "count does not apply"),
        (WORDS, {"hold_out": 1}, "hold_out is 1"),
        (hw.Sample(["0"]), {"memory": "slsocc"}, "no word has a label"),
        (hw.Sample([""], [True]), {}, "no symbols"),
        (hw.Sample(["0"], ["x"]), {"design": "cpa"}, "only accepts or rejects"),
        (hw.Sample(["0" * 60_000], [True]), {}, "HARDWIRE_MAX_BATCH"),
    ],
)
def test_a_senseless_request_is_refused(source, options, message):
    with pytest.raises(hw.HardwireError, match=message):
        hw.train(source, **options)
