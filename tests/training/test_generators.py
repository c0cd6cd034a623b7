import json
import re

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.optimize import approx_fprime

import hardwire as hw
from hardwire.cli import main
from hardwire.experiments import chen_wermter
from hardwire.storage.bundle import wrap
from hardwire.training import annealing, feedforward
from hardwire.training.generators import Generators


def test_an_annealed_network_spells_its_word_under_an_accurate_integrator():
    generators = Generators(alphabet=("a", "b"), repeats=2, evaluations=3000, seed=0)
    vectors, generating = generators.fit(["aba"])
    assert generating.all()
    assert abs(vectors).max() <= 1
    for vector in vectors[0]:
        values = wrap(annealing.network(vector, ["a", "b", "stop"])).integrate([1, 2, 3, 4])
        assert values.argmax(axis=1).tolist() == [0, 1, 0, 2]


def test_a_words_vectors_depend_only_on_it_and_the_seed():
    generators = Generators(alphabet=("0", "1"), repeats=2, evaluations=50, seed=3)
    alone, among = generators.fit(["01"])[0][0], generators.fit(["1", "01"])[0][1]
    assert (alone == among).all()
    assert (alone[0] != alone[1]).any()


def test_the_classifiers_gradient_is_that_of_its_loss():
    random = np.random.default_rng(0)
    vectors, classes, flat = random.normal(size=(9, 2)), np.arange(9) % 3, random.normal(size=12)

    def loss(x):
        return feedforward.FeedForward(*x.reshape(2, 2, 3)).loss(vectors, classes)

    assert loss(flat)[1] == pytest.approx(approx_fprime(flat, lambda x: loss(x)[0]), abs=1e-5)


def test_hidden_units_are_added_until_the_training_set_is_learnt():
    corners, parity = np.array([[-1.0, -1], [-1, 1], [1, -1], [1, 1]]), np.array([0, 1, 1, 0])
    net = feedforward.train(corners, parity, 2, np.random.default_rng(0))
    assert len(net.hidden) > 1
    assert net.classify(corners).tolist() == parity.tolist()


def test_a_users_words_and_labels_are_learnt(tmp_path):
    examples = {"a": "x", "ab": "x", "b": "y", "bc": "y", "c": "z", "cc": "z"}
    hw.Sample(examples, examples.values()).save(tmp_path / "words.csv")
    for source in (examples, tmp_path / "words.csv"):
        learnt = hw.CTRN.learn(source, repeats=3, evaluations=200)
        assert learnt.predict(examples) == list(examples.values())
    assert learnt.votes(["abc", ""]).sum(axis=1).tolist() == [3, 3]


@pytest.mark.parametrize(
    ("examples", "options", "message"),
    [
        ({"0": True, "1": True}, {}, "two different labels"),
        (hw.Sample(["0", "0"], [True, False]), {}, "labelled both"),
        ({"0": True, "1": False}, {"repeats": 0}, "repeats is 0"),
        (["0", "1"], {}, "must map words to labels"),
    ],
)
def test_bad_examples_are_refused(examples, options, message):
    with pytest.raises(hw.HardwireError, match=message):
        hw.CTRN.learn(examples, **options)


def test_the_languages_are_the_papers():
    definitions = {
        "L1": lambda word: "0" not in word,
        "L2": lambda word: re.fullmatch("(10)*", word),
        "L3": lambda word: not re.search("(?<!1)1(11)*(?!1).*(?<!0)0(00)*(?!0)", word),
        "L4": lambda word: "000" not in word,
        "L5": lambda word: word.count("0") % 2 == word.count("1") % 2 == 0,
        "L6": lambda word: (word.count("1") - word.count("0")) % 3 == 0,
        "L7": lambda word: re.fullmatch("0*1*0*1*", word),
        "CF": lambda word: word in ("10", "1100"),
        "overlapping L5": lambda word: word[0] == word[-1],
    }
    for name, holds in definitions.items():
        for word in chen_wermter.WORDS:
            assert chen_wermter.member(name, word) == bool(holds(word)), (name, word)


def test_the_reproduction_shows_the_paper_the_baseline_and_the_wired_route():
    result = CliRunner().invoke(main, ["reproduce", "chen-wermter", "--quick", "--json"])
    _, test2 = json.loads(result.stdout)["tables"]
    mean = dict(zip(test2["columns"], test2["rows"][-1], strict=True))
    assert (mean["paper plain"], mean["paper voting"], mean["majority"]) == (74.8, 77.7, 84.8)
    assert mean["wired"] >= 95
