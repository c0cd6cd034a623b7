import json
import random
import warnings

import pytest

import hardwire as hw
from hardwire.automata.finite import lower
from hardwire.support.budget import OutOfBudget
from tests import corpus
from tests.small_machines import words

learners = pytest.importorskip("aalpy.learning_algs")
pytestmark = pytest.mark.filterwarnings("error")

PARITY = hw.catalog.get("parity")


def noise(count, length=12):
    chance = random.Random(0)
    distinct = sorted({"".join(chance.choices("01", k=length)) for _ in range(count)})
    return hw.Sample(distinct, [chance.random() < 0.5 for _ in distinct])


def fits(machine, sample):
    return [machine.run(word).accept for word in sample.words] == list(sample.labels)


@pytest.mark.parametrize("number", range(1, 8))
def test_two_thousand_words_give_each_tomita_language(number):
    target = hw.catalog.get(f"tomita{number}")
    assert hw.learn(hw.sample(target, 2000)).counterexample(target) is None


@pytest.mark.parametrize("method", ["rpni", "edsm", None])
def test_the_machine_fits_the_held_out_words_too_but_is_not_measured_on_what_it_saw(method):
    sample = noise(100)
    found = hw.learn(sample, method=method, report=True, hold_out=0.5)
    assert fits(found.machine, sample) and found.machine == hw.learn(sample, method=method)
    assert found.held_out == len(sample) // 2 and found.accuracy < 0.75


def test_the_machine_fits_any_small_sample_with_or_without_the_empty_word():
    for seed in range(150):
        chance = random.Random(seed)
        chosen = chance.sample(words("abc"[: 1 + seed % 3], 4), 5)
        sample = hw.Sample(chosen, [0, 1, *chance.choices((0, 1), k=3)])
        assert all(fits(hw.learn(sample, method=method), sample) for method in ("rpni", "edsm"))


def test_a_repeated_word_is_never_both_learned_from_and_held_out():
    once = noise(60)
    often = hw.Sample(once.words * 10, once.labels * 10)
    assert hw.learn(often, report=True) == hw.learn(once, report=True)


def test_the_evidence_is_that_of_aalpy_s_own_edsm():
    for seed in range(5):
        sample = hw.sample(hw.catalog.random_dfa(8, seed=seed), 80, distinct=True, order="shortlex")
        examples = list(zip(sample.words, sample.labels, strict=True))
        with warnings.catch_warnings(action="ignore"):  # AALpy warns of the missing moves.
            theirs = hw.read(learners.run_EDSM(examples, "dfa", print_info=False))
        assert hw.learn(sample, method="edsm").counterexample(theirs) is None


def test_of_the_two_learners_the_one_with_fewer_states_is_kept():
    winners = set()
    for seed in range(12):
        sample = hw.sample(hw.catalog.get("tomita7"), 40, seed=seed)
        sizes = {m: len(hw.learn(sample, method=m).states) for m in ("rpni", "edsm")}
        found = hw.learn(sample, report=True, hold_out=0)
        assert len(found.machine.states) == sizes[found.method] == min(sizes.values())
        winners.add(found.method)
    assert winners == {"rpni", "edsm"}


def test_a_test_counts_only_the_words_that_the_sample_lacks():
    short = words("01", 4)
    sample = hw.Sample(short, [PARITY.run(word).accept for word in short])
    test = hw.Sample(["11", "11111", "111111", "000000", "2"], [1, 0, 1, 0, 0])  # 000000 is wrong.
    found = hw.learn(sample, report=True, test=test)
    assert (found.held_out, found.accuracy, found.baseline) == (4, 0.75, 0.75)


def test_the_labels_of_prefixes_are_fitted_too():
    sample = hw.Sample(["aaa"], [True], outputs=[[False, True, False, True]])
    assert hw.learn(sample).counterexample(hw.from_regex("a(aa)*")) is None


def test_a_move_that_no_word_takes_is_missing_so_that_a_hint_leaves_it_open():
    machine = hw.learn(hw.Sample(["", "1", "11", "0"], [1, 0, 1, None], alphabet="01"))
    assert machine.transitions == {"q0": {"1": "q1"}, "q1": {"1": "q0"}}
    assert len(lower(machine).delta) == 3 and hw.compile(machine).certificate
    assert hw.hint(machine).accepts_many(["11", "1"]).tolist() == [True, False]


def test_a_sample_with_one_label_gets_a_warning():
    with pytest.warns(hw.HardwireWarning, match="same label"):
        assert len(hw.learn(hw.Sample(["a", "ab"], [1, 1])).states) == 1


def test_a_learner_that_runs_out_of_time_leaves_the_other_s_machine(monkeypatch):
    def late(merged_into):
        raise OutOfBudget("learning by EDSM used up its time.")

    monkeypatch.setattr("hardwire.data.merging._evidence", late)
    found = hw.learn(noise(30), report=True)
    assert (found.method, found.notes) == ("rpni", ("learning by EDSM used up its time.",))
    with pytest.raises(hw.NotCertified, match=r"RPNI used up .* --seconds"):
        hw.learn(noise(30), seconds=1e-9)


def test_a_sample_that_is_too_large_is_refused_before_the_work(monkeypatch):
    monkeypatch.setenv("HARDWIRE_MAX_SEARCH_BYTES", "10000")
    assert hw.learn(hw.Sample(["a" * k for k in range(15)], [k % 2 for k in range(15)]))
    with pytest.raises(hw.HardwireError, match="HARDWIRE_MAX_SEARCH_BYTES"):
        hw.learn(noise(30))


@pytest.mark.parametrize(
    ("sample", "options", "message"),
    [
        (hw.Sample(["ab", "ab"], [1, 0]), {}, "both accepts and rejects 'ab'"),
        (hw.Sample(["ab"]), {}, "no word of the sample has a label"),
        (hw.Sample(["ab"], ["y"]), {}, "transducer's outputs"),
        ({"ab": True}, {}, "Give a hardwire.Sample"),
        (noise(5), {"method": "best"}, "Choose from"),
        (noise(5), {"hold_out": 0.5}, "without report=True"),
        (noise(5), {"report": True, "hold_out": 1}, "nothing to learn from"),
        (noise(5), {"report": True, "test": noise(5)}, "every word of the test is in the sample"),
    ],
)
def test_what_cannot_be_learned_says_why(sample, options, message):
    with pytest.raises(hw.HardwireError, match=message):
        hw.learn(sample, **options)


@pytest.mark.parametrize(("name", "to"), [("w.csv", None), ("w.txt", "abbadingo"), ("w", "flare")])
def test_the_command_writes_the_machine_and_calls_it_a_guess(hardwire_cli, name, to):
    hw.sample(PARITY, 200).save(name, format=to)
    result = hardwire_cli("learn", name, "-o", "m.yaml")
    assert result.exit_code == 0 and "a guess" in result.stdout and "100.0%" in result.stdout
    assert hw.read("m.yaml") == hw.learn(name) and hw.read("m.yaml").counterexample(PARITY) is None
    facts = json.loads(hardwire_cli("learn", name, "--json").stdout)
    assert (facts["accuracy"], facts["proved"], facts["machine"]["states"]) == (1, False, 2)


def test_a_file_that_cannot_be_learned_is_named(hardwire_cli):
    hw.Sample(["a", "a"], [1, 0]).save("odd.csv")
    result = hardwire_cli("learn", "odd.csv")
    assert result.exit_code == 2 and "odd.csv both accepts and rejects 'a'" in result.stderr
    with pytest.raises(hw.HardwireError, match=r"odd\.csv both"):
        hw.learn(noise(5), report=True, test="odd.csv")


@pytest.mark.parametrize("entry", corpus.entries("sample"), ids=corpus.name)
def test_the_machine_of_a_corpus_sample_fits_it(entry):
    path = corpus.ROOT / entry["file"]
    assert fits(hw.learn(path), hw.Sample.read(path))
