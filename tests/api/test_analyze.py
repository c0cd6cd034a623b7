import json
from fractions import Fraction
from itertools import product

import pytest

import hardwire as hw
from hardwire.analysis import deciding
from tests import corpus
from tests.small_machines import last_output, plenty, words

NINE = ["slfocc", "slsocc", "lrsi", "wit", "ciir", "cpa", "ctm", "rational", "ctrn"]
PARITY = hw.catalog.get("parity")
AMPLE = 600  # These searches end long before, however busy the machine is.


def verdicts(analysis):
    return "".join(analysis.memories[name].verdict[0] for name in NINE)


@pytest.mark.parametrize(
    ("name", "expected", "star_free"),
    [
        ("ends-in-11", "ppppppppp", True),
        ("tomita4", "pppippppp", True),
        ("parity", "ppiippppp", False),
        ("tomita5", "ppiiipppp", False),
        ("anbn", "iiiiipppu", False),
        ("bb2", "uuuuuuppu", None),
    ],
)
def test_the_table_agrees_with_compile(name, expected, star_free):
    machine = hw.catalog.get(name)
    analysis = hw.analyze(machine, seconds=AMPLE)
    assert (list(analysis.memories)[:9], verdicts(analysis)) == (NINE, expected)
    assert analysis.star_free is star_free
    for memory, finding in analysis.memories.items():
        if finding.verdict == "possible":
            assert finding.basis == "certified"
            assert finding.units == hw.compile(machine, memory).units
        else:
            assert finding.reason
            assert (finding.witness is not None) == (finding.verdict == "impossible")
            with pytest.raises((hw.Impossible, hw.NotCertified)) as refusal:
                hw.compile(machine, memory)
            assert getattr(refusal.value, "witness", None) == finding.witness


def test_a_machine_that_is_not_star_free_can_still_have_a_cascade():
    analysis = hw.analyze(hw.from_regex("(aa)*"), "lrsi", seconds=AMPLE)
    assert (analysis.star_free, analysis.cycle.loop) == (False, ("a",))
    assert (list(analysis.memories), analysis.memories["lrsi"].units) == (["lrsi"], 1)


def test_a_transducer_is_analysed_and_its_names_stay_text():
    moves = {"\x1b[31m": {"a\n": ("b", "x"), "c": ("b", "y")}, "b": {"c": ("\x1b[31m", "x")}}
    analysis = hw.analyze(hw.Mealy(moves, start="b"), seconds=4)
    assert verdicts(analysis)[5:] == "uuup"
    assert "\x1b" not in str(analysis)


def all_outputs(machine, word):
    return [last_output(machine, word[:end]) for end in range(len(word) + 1)]


def assert_borne_out(machine, memory, witness):
    """By the user's own machine, which is neither completed nor minimised."""
    starts = [witness.prefix] if memory == "lrsi" else [witness.left, witness.right]
    for start, turns in product(starts, range(8)):
        word = start + witness.loop * turns + witness.suffix
        assert machine.run(word).stuck_at in (None, len(word) - 1)
    if memory == "lrsi":
        said = [
            last_output(machine, witness.prefix + witness.loop * k + witness.suffix)
            for k in range(3 * witness.period)
        ]
        assert len(witness.loop) % 2 == 0
        assert said[witness.period :] == said[: -witness.period] and len(set(said)) > 1
        return
    shared = witness.loop * 8 + witness.suffix
    one, two = (
        all_outputs(machine, word + shared)[len(word) :] for word in (witness.left, witness.right)
    )
    assert witness.loop and one[-1] != two[-1]
    assert memory == "wit" or one[:-1] == two[:-1]


@pytest.mark.parametrize("make", ["random_dfa", "random_moore", "random_mealy"])
def test_each_verdict_on_partial_redundant_and_one_letter_machines_is_borne_out(make):
    met = set()
    for seed in range(21):
        size, letters, density = 1 + seed % 5, 1 + seed % 3, (1, 0.7)[seed % 2]
        machine = getattr(hw.catalog, make)(size, letters, seed=seed, density=density)
        found = {
            name: deciding.window_finding(deciding.Question(machine, name, plenty()))
            for name in ("wit", "ciir")
        }
        found["lrsi"] = deciding.cascade_finding(deciding.Question(machine, "lrsi", plenty()))
        for memory, finding in found.items():
            met.add((memory, finding.verdict))
            if finding.verdict == "impossible":
                assert_borne_out(machine, memory, finding.witness)
            else:
                tests = words(machine.alphabet, 4)
                assert hw.compile(machine, memory).run_many(tests) == list(map(machine.run, tests))
    assert len(met) == 6


def test_the_encodings_are_said_to_be_those_of_the_minimal_machine():
    # Parity with its odd state split has a first-order encoding. Parity itself has none.
    split = hw.DFA.from_table([[0, 2], [1, 0], [1, 0]], [1, 0, 0])
    every = hw.analyze(split, "wit", seconds=AMPLE)
    assert "of the minimal machine\n  first order: impossible" in every.details()
    own = hw.analyze(split, "wit", encoding={"0": "11", "1": "10", "2": "01"}, seconds=AMPLE)
    assert "your encoding\n  first order: possible" in str(own)


def test_with_no_time_nothing_is_guessed():
    analysis = hw.analyze(hw.catalog.get("dyck2-depth4"), seconds=1e-9)
    assert (analysis.star_free, analysis.monoid_size, len(analysis.notes)) == (None, None, 3)
    assert verdicts(analysis) == "ppuuupppp"
    for finding in analysis.memories.values():
        assert finding.basis != "certified"
        assert "--seconds" in finding.reason or "does not apply" in finding.reason
    assert {finding.verdict for finding in analysis.binary_encoding.values()} == {"unknown"}


def test_without_the_sat_extra_only_the_fewest_units_are_missing(monkeypatch):
    monkeypatch.setattr("hardwire.support.extras.find_spec", lambda module: None)
    analysis = hw.analyze(PARITY, seconds=AMPLE)
    assert verdicts(analysis) == "ppiippppp"
    assert "'.[sat]'" in analysis.memories["slfocc"].fewest_units.reason


def test_the_json_s_farkas_certificates_hold_in_rationals(hardwire_cli):
    result = hardwire_cli("analyze", "theorem-4-4", "--json", "--seconds", AMPLE)
    moves, report = hw.catalog.get("theorem-4-4").transitions, json.loads(result.stdout)
    for kind, constant in (("second_order", []), ("second_order_with_bias", [1])):
        certificates = report["binary_encoding"][kind]["certificates"]
        assert len({str(proof["codes"]) for proof in certificates}) == 24
        for proof in certificates:
            codes, totals, strict = proof["codes"], {}, False
            for state, symbol, times in proof["moves"]:
                on = codes[moves[state][symbol]][proof["unit"]] == "1"
                strict |= on
                assert times > 0
                for place, seen in enumerate([*codes[state], *constant]):
                    term = Fraction(times) * int(seen) * (1 if on else -1)
                    totals[symbol, place] = totals.get((symbol, place), 0) + term
            assert strict
            assert not any(totals.values())


def test_the_json_has_the_documented_shape(hardwire_cli):
    result = hardwire_cli("analyze", "tomita6", "--json", "--seconds", AMPLE)
    report = json.loads(result.stdout)
    assert (result.exit_code, report["star_free"], report["monoid_size"]) == (0, False, 3)
    assert all({"verdict", "units", "witness"} <= set(row) for row in report["memories"].values())
    witness = {"prefix": [], "loop": ["0", "0"], "suffix": [], "period": 3}
    assert report["memories"]["lrsi"]["witness"] == witness
    refusal = hardwire_cli("compile", "tomita6", "--memory", "lrsi", "--json")
    assert (refusal.exit_code, json.loads(refusal.stdout)["witness"]) == (1, witness)


def test_one_memory_sets_the_exit_status(hardwire_cli):
    assert hardwire_cli("analyze", "parity", "--memory", "ciir").exit_code == 0
    result = hardwire_cli("analyze", "parity", "--memory", "lrsi")
    assert result.exit_code == 1
    assert "the output on '01'×k never settles" in result.stdout


def test_an_encoding_of_one_s_own_gets_weights_or_a_certificate():
    found = hw.analyze(PARITY, "wit", encoding={"0": "01", "1": [1, 0]}).binary_encoding
    assert (found["first_order"].refuted, len(found["first_order"].certificates[0].moves)) == (1, 4)
    assert found["second_order"].codes == {"0": "01", "1": "10"}
    assert found["second_order"].weights == ((1, 0, 0, 1), (0, 1, 1, 0))


def test_an_encoding_is_refused_when_two_states_of_a_mealy_machine_read_alike():
    mealy = hw.Mealy({"a/b": {"x": ("a", "b")}, "a": {"x": ("a", "b")}}, start="a/b")
    with pytest.raises(hw.HardwireError, match="same name"):
        hw.analyze(mealy, encoding={"a/b": "0"})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--code", "0=0"], "no code for ['1']"),
        (["--code", "0=0", "--code", "1=0"], "both have the code 0"),
        (["--code", "0=0", "--code", "1=01"], "differ in length"),
        (["--code", "0=0", "--code", "1=2"], "0s and 1s"),
        (["--code", "0=0", "--code", "0=1"], "twice"),
        (["--code", "even=0"], "the states are ['0', '1']"),
        (["--code", "01"], "has no '='"),
        (["--seconds", "nan"], "positive number"),
        (["--memory", "abacus"], "Choose from"),
    ],
)
def test_bad_arguments_are_refused_by_name(hardwire_cli, arguments, message):
    result = hardwire_cli("analyze", "parity", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    "entry", [e for e in corpus.MANIFEST if "Zp" in e["file"]], ids=corpus.name
)
def test_the_corpus_s_counters_get_witnesses_that_the_machine_bears_out(entry):
    dfa = hw.read(corpus.ROOT / entry["file"])
    witness = hw.analyze(dfa, "lrsi", seconds=AMPLE).memories["lrsi"].witness
    said = [dfa.run(witness.prefix + witness.loop * k + witness.suffix).accept for k in range(20)]
    assert said[witness.period :] == said[: -witness.period] and len(set(said)) == 2
