import inspect
import json
from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import hardwire as hw
from hardwire.api.prove import claims
from hardwire.automata import stochastic as stochastic_automata
from hardwire.encodings import bounds, finite, stack, tape
from hardwire.memories import Memory
from hardwire.networks.cascade import CascadeNet
from hardwire.networks.diagonal import DiagonalNet
from hardwire.networks.rational import Register
from hardwire.proofs.theorems import (
    cascades,
    devices,
    diagonals,
    few_units,
    stochastic,
    tools,
    windows,
    wired,
)
from hardwire.proofs.theorems.claims import evidence

CLAIMS = claims()
IDS = [
    *(f"4-{number}" for number in range(1, 11)),
    *(f"6-{number}" for number in range(1, 4)),
    *(f"lemma-4-{number}" for number in range(1, 5)),
    *(f"section-{s}" for s in ("4.4.1", "4.4.2", "4.4.2-complexity", "4.4.3", "4.5.1", "4.7")),
    "diagonal-limit",
    "diagonal-converse",
]


def changed(owner, name, change):
    """Pass what a function or a property gives through ``change``."""

    def apply(monkeypatch):
        old = getattr(owner, name)
        if isinstance(old, property):
            monkeypatch.setattr(owner, name, property(lambda self: change(old.fget(self))))
        else:
            monkeypatch.setattr(owner, name, lambda *given, **named: change(old(*given, **named)))

    return apply


def edited(function, old, new):
    """Change the text of a function."""

    def apply(monkeypatch):
        source, scope = inspect.getsource(function), dict(function.__globals__)
        assert old in source
        exec(source.replace(old, new, 1), scope)
        monkeypatch.setattr(function, "__code__", scope[function.__name__].__code__)

    return apply


def negated(value):
    if hasattr(value, "fill") and hasattr(value, "values"):
        return replace(value, values=-value.values, fill=-value.fill)
    return replace(value, weights=negated(value.weights)) if hasattr(value, "weights") else -value


def miswired(field):
    """Make every builder get the sign of one array wrong."""

    def wrong(built):
        return replace(built, net=replace(built.net, **{field: negated(getattr(built.net, field))}))

    def apply(monkeypatch):
        part = Memory.part

        def patched(self, name):
            found = part(self, name)
            return (lambda *given: map(wrong, found(*given))) if name == "build" else found

        monkeypatch.setattr(Memory, "part", patched)

    return apply


def fed_back(monkeypatch):
    """Let each unit's drive depend on the step before last, as no cascade can: period 4."""
    step, past = CascadeNet.step, {}

    def patched(self, ops, states, letters):
        past[self] = [*past.get(self, [0 * states] * 3)[1:], states]
        return (past[self][0] < 0.5) + 0 * step(self, ops, states, letters)

    monkeypatch.setattr(CascadeNet, "step", patched)


def reordered(monkeypatch):
    """Exchange the targets of one state's moves in the machines that the limits are shown on."""

    def exchange(table):
        delta = table.delta.copy()
        delta[1] = delta[1, ::-1]
        return replace(table, delta=delta)

    changed(few_units, "_table", exchange)(monkeypatch)


def a_rotation(monkeypatch):
    table = few_units._table("theorem-4-4")
    monkeypatch.setattr(few_units, "_table", lambda _: replace(table, delta=table.delta[:, [0, 0]]))


def halved(value):
    return value / 2


NO_DOUBLING = edited(cascades.allowed_period, "(1 + period % 2)", "1")
WRONG_PARITY = edited(cascades.allowed_period, "1 + period % 2", "2 - period % 2")
ONE_STEP_MORE = changed(cascades, "allowed_period", lambda period: period + 1)
SPLIT_BIAS = changed(bounds, "split_bias", lambda bias: bias * 99 / 100)
OUTPUT_BIAS = changed(bounds, "output_bias", negated)
SECOND_MARGIN = changed(bounds, "second_order_margin", lambda margin: 2 - margin)
MISS_SIGN = edited(stochastic._losses, "dtype=int) - outputs", "dtype=int) + outputs")
TARGET_SIGN = edited(stochastic._error_of_one_output, "(1 - output)", "(1 + output)")
OTHER_STEP = edited(cascades.unit_step, "weight * value", "weight * value**2")
MISSES_A_CYCLE = edited(cascades._breaks_rule, "visited[-1] != ", "visited[-1] == ")

# For each claim: its refutation, its checks and then its errata, in order.
FAULTS = {
    "4-1": [edited(windows.a_grammar_with_no_window, '"a", [', '"ab", ['), miswired("hidden")],
    "4-2": [
        edited(windows.a_window_with_no_grammar, '["a"]', '["a", "aa"]'),
        edited(windows.every_window_has_a_grammar, "len(word) == WIDTH", "len(word) <= WIDTH"),
    ],
    "4-3": [SPLIT_BIAS, miswired("bias"), SPLIT_BIAS],
    "4-4": [a_rotation, edited(few_units.three_bits_suffice, "bits=3", "bits=2")],
    "4-5": [
        changed(stack, "gain_limit", lambda limit: 1.01 * limit),
        miswired("w"),
        miswired("w"),
        edited(devices.printed_dead_zone, "x / sympy.tanh(x)", "x * sympy.tanh(x)"),
    ],
    "4-6": [NO_DOUBLING, NO_DOUBLING, NO_DOUBLING],
    "4-7": [
        ONE_STEP_MORE,
        MISSES_A_CYCLE,
        changed(cascades, "find_cycle", lambda cycle: replace(cycle, period=4)),
        fed_back,
        edited(cascades.printed_oscillator, "(-1, -5)", "(-1, -3)"),
    ],
    "4-8": [ONE_STEP_MORE, WRONG_PARITY, miswired("bias"), fed_back],
    "4-9": [reordered, reordered],
    "4-10": [OUTPUT_BIAS, miswired("out"), changed(finite, "output_bias", negated), OUTPUT_BIAS],
    "6-1": [
        edited(stochastic.unequal_visits, "(3, 4)", "(3, 3)"),
        edited(stochastic.merge_chance, "Integer(4)", "Integer(3)"),
        changed(stochastic_automata, "row_classes", lambda found: (found[0], 0 * found[1])),
    ],
    "6-2": [TARGET_SIGN, MISS_SIGN],
    "6-3": [TARGET_SIGN, MISS_SIGN],
    "lemma-4-1": [ONE_STEP_MORE, OTHER_STEP, ONE_STEP_MORE, fed_back],
    "lemma-4-2": [NO_DOUBLING, OTHER_STEP, NO_DOUBLING, NO_DOUBLING],
    "lemma-4-3": [ONE_STEP_MORE, fed_back, fed_back],
    "lemma-4-4": [NO_DOUBLING, OTHER_STEP, NO_DOUBLING],
    "section-4.4.1": [reordered, reordered],
    "section-4.4.2": [
        lambda monkeypatch: monkeypatch.setattr(wired, "_PARITY_GAIN", 1),
        lambda monkeypatch: monkeypatch.setattr(wired, "PARITY_WEIGHTS", -wired.PARITY_WEIGHTS),
    ],
    "section-4.4.2-complexity": [
        edited(few_units.networks_are_few, "(units + 1) ** 3", "units ** 3"),
        edited(few_units.threshold_functions_are_few, "2 ** (k * k)", "2 ** (k + k)"),
        edited(few_units.languages_are_many, "(states + 1) % n", "(states + 2) % n"),
        miswired("bias"),
    ],
    "section-4.4.3": [
        edited(devices.register_digits, "2 * symbols + spare", "symbols + spare"),
        changed(Register, "base", halved),
        miswired("bias"),
        miswired("w_rec"),
    ],
    "section-4.5.1": [SECOND_MARGIN, miswired("w"), SECOND_MARGIN, miswired("w")],
    "section-4.7": [
        changed(tape, "rule_bias", lambda bias: bias + 1),
        miswired("bias"),
        miswired("w_read"),
        edited(devices.printed_split, '"bb3"', '"anbncn"'),
    ],
    "diagonal-limit": [
        edited(diagonals.rounded_steps_are_monotone, "a >= 0", "a >= -1"),
        edited(diagonals.is_allowed, "2**layers", "layers"),
        edited(diagonals.interpolation_escapes, "h + z * (c - h)", "(1 - z) * h + z * c"),
        changed(DiagonalNet, "factor", lambda factor: factor - 1),
    ],
    "diagonal-converse": [
        miswired("hidden"),
        edited(diagonals.is_allowed, "period.bit_count() == 1", "period % 2 == 0"),
    ],
}


def checks_of(claim):
    return [*filter(None, [claim.refutation]), *claim.checks, *claim.errata]


@pytest.mark.parametrize("name", IDS)
def test_a_claim_holds_or_is_corrected_with_a_counterexample(name):
    (result,) = hw.prove(name, trials=6)
    false_as_printed = name in ("4-1", "4-2", "6-1")
    assert result.verdict == ("corrected" if false_as_printed else "holds"), str(result)
    assert bool(result.counterexample) == bool(result.correction) == false_as_printed
    assert {"symbolic", "exhaustive"} & {item.method for item in result.checks}
    for item in result.checks:
        assert ("not a proof" in item.finding) == (item.method == "random trials")


def test_every_claim_is_listed_and_every_check_has_a_fault_to_find():
    assert list(CLAIMS) == IDS
    assert [len(FAULTS[name]) for name in IDS] == [len(checks_of(CLAIMS[name])) for name in IDS]


@pytest.mark.parametrize(
    ("name", "number"), [(name, number) for name in FAULTS for number in range(len(FAULTS[name]))]
)
def test_a_check_fails_when_a_constant_or_a_sign_is_broken(name, number, monkeypatch):
    FAULTS[name][number](monkeypatch)
    assert not evidence(checks_of(CLAIMS[name])[number], name, 20, 0).passed


def test_the_small_tables_give_the_published_numbers_of_minimal_dfas():
    sizes = Counter(
        len(rows)
        for rows in tools.small_tables()
        for flags in product((0, 1), repeat=len(rows))
        if len(hw.DFA.from_table(rows, flags).minimize().states) == len(rows)
    )
    assert sizes == {1: 2, 2: 24, 3: 1028}  # OEIS A129622


def test_theorem_6_1_is_refuted_by_the_chances_that_a_count_by_hand_gives():
    # With 3 and 4 visits, only all x and all y agree: 2 of 2^7. With 5 and 5, C(10, 5) of 2^10.
    (result,) = hw.prove("6-1", trials=0)
    assert "chance 1/64 after 3 and 4" in result.counterexample
    assert "chance 63/256 after 5 and 5" in result.counterexample


@pytest.mark.parametrize("symbols", [1, 2, 40])
def test_the_error_on_a_one_hot_target_is_the_sum_of_each_output_s_own(symbols):
    random = np.random.default_rng(0)
    chances, outputs = random.dirichlet(np.ones(symbols)), random.random(symbols)
    error, _ = stochastic._losses(chances, outputs)
    assert error == pytest.approx(stochastic._error_of_one_output(chances, outputs).sum())


def test_analyze_and_prove_both_say_what_a_period_counts():
    reason = hw.analyze(hw.catalog.get("parity"), "lrsi").memories["lrsi"].reason
    assert "period 2, counted in loops, so it repeats every 4 symbols" in reason
    assert "a period of 4 symbols. That is 2 loops" in cascades.parity_cycles(None)


def test_trials_follow_the_seed_and_can_be_left_out():
    (first,), (other,) = hw.prove("6-3", trials=3), hw.prove("6-3", trials=3, seed=1)
    assert first != other and first == hw.prove("6-2", "Theorem 6-3", trials=3)[1]
    assert hw.prove(["6-3"], trials=0)[0].method == "symbolic"


def test_the_command_prints_json_and_exits_by_the_verdicts(hardwire_cli, monkeypatch):
    result = hardwire_cli("prove", "4-9", "§4.4.2", "--json")
    items = [(item["id"], item["verdict"], item["method"]) for item in json.loads(result.stdout)]
    assert items == [("4-9", "holds", "symbolic"), ("section-4.4.2", "holds", "exhaustive")]
    assert (result.exit_code, hardwire_cli("prove", "4-11").exit_code) == (0, 2)
    reordered(monkeypatch)
    result = hardwire_cli("prove", "4-9")
    assert result.exit_code == 1 and "4-9: fails" in result.stdout and "FAILED" in result.stdout
