import re
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from scipy.stats import chisquare

import hardwire as hw
from hardwire import catalog


def all_words(alphabet, longest):
    return [word for n in range(longest + 1) for word in product(alphabet, repeat=n)]


def texts(sample, label):
    return [
        "".join(w) for w, said in zip(sample.words, sample.labels, strict=True) if said == label
    ]


def assert_labels_are_the_machines(sample, machine):
    assert list(sample.labels) == [machine.run(word).accept for word in sample.words]


@pytest.mark.parametrize("name", ["tomita1", "tomita4", "anbn", "dyck2", "anbncn"])
def test_a_sample_is_balanced_seeded_and_rightly_labelled(name):
    machine = catalog.get(name)
    sample = hw.sample(machine, 60, max_length=8)
    assert Counter(sample.labels) == {True: 30, False: 30}
    assert_labels_are_the_machines(sample, machine)
    assert sample == hw.sample(machine, 60, max_length=8)
    assert sample != hw.sample(machine, 60, max_length=8, seed=1)


def test_each_label_is_spread_evenly_over_the_lengths_that_have_it():
    sample = hw.sample(catalog.get("tomita2"), 240, min_length=1, max_length=12)
    assert Counter(map(len, texts(sample, True))) == dict.fromkeys(range(2, 13, 2), 20)
    assert Counter(map(len, texts(sample, False))) == dict.fromkeys(range(1, 13), 10)


@pytest.mark.parametrize(("name", "mix"), [("tomita4", "rejected"), ("dyck2", "accepted")])
def test_words_of_one_length_are_equally_likely(name, mix):
    machine = catalog.get(name)
    expected = {
        word
        for word in product(machine.alphabet, repeat=6)
        if machine.run(word).accept == (mix == "accepted")
    }
    counts = Counter(hw.sample(machine, 2000, min_length=6, max_length=6, mix=mix).words)
    assert set(counts) == expected
    assert chisquare(list(counts.values())).pvalue > 0.001


def test_counts_past_64_bits_stay_exact():
    machine = hw.from_regex("0*1{3}0*|1*", alphabet="01")
    sample = hw.sample(machine, 20, min_length=150, max_length=150, distinct=True)
    assert len(set(sample.words)) == 20
    assert_labels_are_the_machines(sample, machine)
    assert Counter(sample.labels) == {True: 10, False: 10}


STRING_LABELS = hw.DPDA(
    [
        ("p", "ab", "", "p", "XY"),
        ("p", "aa", "XYX", "q", "X"),
        ("p", "b", "XYZ", "q", ""),
        ("q", "", "X", "r", ""),
        ("q", "b", None, "p", "Z"),
        ("r", "a", "Y", "p", ""),
    ],
    start="p",
    accepting=["q", "r"],
)
PUSHDOWNS = [STRING_LABELS, *(catalog.random_dpda(3, seed=seed) for seed in range(40))]


def test_a_dpda_lists_exactly_the_words_that_it_accepts_and_rejects():
    words = all_words(range(2), 6)
    for machine in PUSHDOWNS:
        spelled = [tuple(machine.alphabet[a] for a in word) for word in words]
        for mix in ("accepted", "rejected"):
            listed = hw.sample(machine, None, max_length=6, mix=mix, order="shortlex").words
            assert list(listed) == [
                w for w in spelled if machine.run(w).accept == (mix != "rejected")
            ]


def test_a_prefix_is_dead_exactly_when_no_continuation_is_accepted():
    finite = [catalog.random_dfa(5, seed=seed, density=0.7) for seed in range(5)]
    for machine in PUSHDOWNS[:3] + PUSHDOWNS[4:16] + finite:  # None needs over 9 symbols.
        accepted = hw.sample(machine, None, max_length=9, mix="accepted").words
        alive = {word[:end] for word in accepted for end in range(4)}
        sample = hw.sample(machine, None, max_length=3, dead=True)
        for word, dead in zip(sample.words, sample.dead, strict=True):
            assert list(dead) == [word[:end] not in alive for end in range(len(word) + 1)]


def test_the_thesis_example_dies_at_its_sixth_symbol():
    sample = hw.sample(
        catalog.get("anbn"), None, max_length=7, dead=True, actions=True, outputs=True
    )
    place = sample.words.index(tuple("aaaabab"))
    assert sample.dead[place].index(True) == 6
    assert sample.actions[place] == ("push",) * 4 + ("pop", "keep", "keep")
    assert sample.outputs[sample.words.index(tuple("abb"))] == (True, False, True, False)


def test_rare_words_of_a_dpda_are_found_at_every_length():
    sample = hw.sample(catalog.get("anbn"), 102, max_length=100)
    assert set(texts(sample, True)) == {"a" * n + "b" * n for n in range(51)}


def test_rare_words_of_a_turing_machine_are_found_at_every_length():
    sample = hw.sample(catalog.get("anbncn"), 44, max_length=30)
    assert sample.alphabet == ("a", "b", "c")
    assert set(texts(sample, True)) == {"a" * n + "b" * n + "c" * n for n in range(11)}


def test_a_word_on_which_a_turing_machine_runs_on_has_no_label():
    moves = [("q", "a", "a", "S", "q"), ("q", "b", "b", "S", "yes")]
    machine = hw.TuringMachine(moves, start="q", accepting=["yes"])
    sample = hw.sample(machine, None, max_length=1, order="shortlex", max_steps=20)
    assert sample.labels == (False, None, True)


def test_a_transducer_is_balanced_over_its_outputs():
    machine = catalog.random_mealy(6, outputs=3, density=0.8)
    sample = hw.sample(machine, 90, outputs=True)
    assert sorted(Counter(sample.labels).values()) == [30, 30, 30]
    assert [row[1:] for row in sample.outputs] == [machine.run(w).outputs for w in sample.words]


def test_near_misses_are_rejected_words_one_edit_from_accepted_ones():
    machine = catalog.get("anbn")
    sample = hw.sample(machine, 100, min_length=20, max_length=30, near_misses=1)
    assert Counter(sample.labels) == {True: 50, False: 50}
    for word in texts(sample, False):
        assert re.fullmatch("a*b?a*b*a?b*", word) and abs(word.count("a") - word.count("b")) <= 2


def test_generated_words_have_the_machines_frequencies():
    machine = hw.StochasticDFA(
        {"p": {"a": "p", "b": "q"}, "q": {"a": "p"}},
        start="p",
        probabilities={"p": {"a": 0.5, "b": 0.4, None: 0.1}, "q": {"a": 0.3, None: 0.7}},
    )
    short = [word for word in all_words("ab", 3) if machine.probability(word)]
    chances = [float(machine.probability(word)) for word in short]
    counts = Counter(hw.sample(machine, 3000).words)
    seen = [counts[word] for word in short]
    expected = [3000 * chance for chance in [*chances, 1 - sum(chances)]]
    assert chisquare([*seen, 3000 - sum(seen)], expected).pvalue > 0.001
    counts = Counter(hw.sample(machine, 3000, max_length=3).words)
    expected = [3000 * chance / sum(chances) for chance in chances]
    assert chisquare([counts[word] for word in short], expected).pvalue > 0.001


def test_generated_words_too_long_for_a_float_probability_are_still_drawn():
    sample = hw.sample(catalog.get("reber"), 2, min_length=4000, max_length=4000)
    assert sample.labels == (True, True) and set(map(len, sample.words)) == {4000}


def test_orders_sort_as_they_say():
    machine = catalog.get("parity")
    words = {
        order: list(hw.sample(machine, 50, order=order).words)
        for order in ("random", "lengthening", "alphabetical", "shortlex")
    }
    assert words["alphabetical"] == sorted(words["random"]) != words["random"]
    assert words["shortlex"] == sorted(words["alphabetical"], key=len) != words["lengthening"]
    assert list(map(len, words["lengthening"])) == sorted(map(len, words["random"]))


@pytest.mark.parametrize("uniform", [True, False])
def test_a_phase_is_complete_and_only_a_non_uniform_one_has_longer_words(uniform):
    order = "multi-phase" if uniform else "multi-phase-non-uniform"
    sample = hw.sample(catalog.get("parity"), 30, order=order, phases=[2, 4])
    assert list(sample.phases) == sorted(sample.phases)
    phase = {
        k: [w for w, p in zip(sample.words, sample.phases, strict=True) if p == k]
        for k in (1, 2, 3)
    }
    assert sorted(w for w in phase[1] if len(w) <= 4) == sorted(all_words("01", 2))
    assert len({w for w in phase[2] if 2 < len(w) <= 4}) == 24
    longer = [sum(len(word) > 4 for word in words) for words in phase.values()]
    assert longer == ([0, 0, 30] if uniform else [10, 10, 10])


def test_a_language_with_one_label_warns_that_it_cannot_be_balanced():
    with pytest.warns(hw.HardwireWarning, match="not balanced"):
        assert len(hw.sample(hw.from_regex("[ab]*", alphabet="ab"), 10)) == 10


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("tomita1", {"count": 100, "distinct": True}, "have only 17"),
        ("tomita1", {"count": -1}, "count is -1"),
        ("tomita1", {"count": 10**12}, "HARDWIRE_MAX_SAMPLE"),
        ("tomita1", {"count": None}, "max_length"),
        ("tomita1", {"count": None, "max_length": 60}, "HARDWIRE_MAX_SAMPLE"),
        ("tomita1", {"count": 1, "max_length": 10**6}, "HARDWIRE_MAX_COUNTING"),
        ("tomita1", {"min_length": 5, "max_length": 4}, "5 or more"),
        ("tomita1", {"seed": "x"}, "seed"),
        ("tomita1", {"order": "multi-phase"}, "need phases"),
        ("tomita1", {"order": "multi-phase", "phases": [3, 3]}, "increase"),
        ("tomita1", {"mix": "generated"}, "stochastic"),
        ("tomita1", {"actions": True}, "pushdown"),
        ("tomita2", {"mix": "accepted", "min_length": 3, "max_length": 3}, "no word"),
        ("reber", {"max_length": 2}, "no word"),
        ("anbncn", {"dead": True}, "cannot be decided"),
        ("bb2", {}, "no notion of acceptance"),
    ],
)
def test_a_sample_that_cannot_be_had_is_refused(name, options, message):
    with pytest.raises(hw.HardwireError, match=message):
        hw.sample(catalog.get(name), **options)


def test_the_figures_of_chapter_6_come_out():
    found = hw.coverage(catalog.get("elman"), max_length=4, draws=10_000)
    assert found == hw.coverage(440, draws=10_000)
    assert (found.words, f"{found.expected_draws:,.2f}") == (440, "2,932.66")
    assert f"{found.miss_chance:.2e}" == "5.78e-08"


def test_the_draws_for_a_risk_are_the_least_that_meet_it():
    found = hw.coverage(catalog.get("dyck1"), max_length=8, risk=1e-3)
    assert found.words == 1 + 1 + 2 + 5 + 14
    assert found.miss_chance <= 1e-3 < hw.coverage(23, draws=found.draws - 1).miss_chance
    assert hw.coverage(1).draws == 1


def test_unequal_chances_agree_with_inclusion_and_exclusion():
    # Reber's words of up to 4 symbols: two with probability 1/8 and three with 1/16.
    chances = [Fraction(k, 7) for k in (2, 2, 1, 1, 1)]
    subsets = [
        [p for p, used in zip(chances, bits, strict=True) if used]
        for bits in product((0, 1), repeat=5)
    ]
    exact = sum((-1) ** (len(subset) + 1) / sum(subset) for subset in subsets if subset)
    found = hw.coverage(catalog.get("reber"), max_length=4)
    assert (found.words, found.expected_draws) == (5, pytest.approx(float(exact), rel=1e-9))
