import random
import warnings
from dataclasses import replace

import numpy as np
import pytest

import hardwire as hw
from hardwire.automata.controller import NEVER, STOPS
from hardwire.automata.lowering import lower_to_controller
from hardwire.device_layout import Device
from hardwire.proofs.checker.arithmetic import FORMATS, Box, Rejected
from hardwire.proofs.checker.controller import Invariant, sweep
from hardwire.proofs.checker.lowering import check_pushdown, check_turing
from hardwire.storage.bundle import wrap
from tests.pushdowns import BRACKETS, LAMBDA_LOOP, words, wordy_dpda

NETWORKS = [
    ("marked-palindromes", {"memory": "cpa"}),
    ("anbn", {"memory": "ctm"}),
    ("anbn", {"memory": "rational"}),
    ("anbn", {"max_length": 6}),
    ("dyck1", {"stack": "self-correcting"}),
    ("bb3", {"memory": "ctm"}),
    ("bb3", {"memory": "rational"}),
]
# Steps over one symbol, whatever it is.
SKIP = hw.TuringMachine(
    [("a", None, None, "R", "b"), ("b", None, None, "S", "h")], start="a", halting=["h"]
)


def behaves(net, machine, inputs):
    try:
        return all(net.run(w, max_steps=25) == machine.run(w, max_steps=25) for w in inputs)
    except hw.HardwireError:
        return False


def disturbed(net, name, place, change):
    weights = net.weights()
    weights[name][place] += change
    return wrap(net._net.with_weights(weights), net.machine)


@pytest.mark.parametrize(("name", "options"), NETWORKS)
def test_with_one_weight_disturbed_the_checker_refuses_or_the_net_still_behaves(name, options):
    machine, draw = hw.catalog.get(name), random.Random(0)
    net, refused = hw.compile(machine, **options), []
    places = [(key, at) for key, array in net.weights().items() for at in np.ndindex(array.shape)]
    for key, place in draw.sample(places, 20):
        other = disturbed(net, key, place, draw.choice([-1, 1]) * draw.choice([2**-10, 1, 8, 32]))
        verdict = other.certificate
        refused.append(verdict.status == "unknown")
        longest = min(4 if len(machine.alphabet) < 3 else 3, verdict.max_length or 9)
        with warnings.catch_warnings(action="ignore"):
            assert refused[-1] or behaves(other, machine, words(machine.alphabet, longest))
    assert any(refused)
    assert not all(refused)


def test_a_rational_weight_that_is_off_by_one_bit_is_refused():
    net = hw.compile(hw.catalog.get("bb2"), "rational")
    place = tuple(np.argwhere(net.weights()["W_rec"] == 0.25)[0])
    assert not disturbed(net, "W_rec", place, 2.0**-54).certificate
    assert not disturbed(net, "W_rec", place, 2.0**-10).certificate


def test_a_head_move_that_is_split_between_two_ticks_is_refused():
    net = hw.compile(SKIP, "rational")
    weights = net.weights()
    weights["W_move"] /= 2
    weights["W_move"][0, net.unit_names.index("b")] = 0.5
    other = wrap(net._net.with_weights(weights), SKIP)
    assert not behaves(other, SKIP, ["xyz"])
    assert not other.certificate


def test_a_head_move_that_is_exact_only_because_registers_cancel_is_refused():
    net = hw.compile(SKIP, "rational")
    weights = net.weights()
    for unit, name in enumerate(net.unit_names):
        weights["W_move"][0, unit] += name.endswith("new tape right") - (name == "tape right")
    assert not wrap(net._net.with_weights(weights), SKIP).certificate


@pytest.mark.parametrize(("name", "options"), NETWORKS)
def test_a_start_vector_that_is_not_the_start_state_is_refused(name, options):
    net = hw.compile(hw.catalog.get(name), **options)
    start, ending = net.weights()["h0"].argmax(), len(net._net.wiring.states)
    for unit, change in ((start, -0.5), (ending, 0.5), (start + 1, 1)):
        assert disturbed(net, "h0", unit, change).certificate.status == "unknown"


@pytest.mark.parametrize(("name", "options"), NETWORKS)
def test_a_weight_that_is_not_finite_is_refused(name, options):
    net = hw.compile(hw.catalog.get(name), **options, certify=False)
    for key, array in net.weights().items():
        for value in (np.nan, np.inf):
            with pytest.raises(hw.HardwireError, match="NaN"):
                disturbed(net, key, (0,) * array.ndim, value)


@pytest.mark.parametrize("memory", ["cpa", "ctm"])
def test_a_command_unit_on_its_threshold_is_refused(memory):
    net = hw.compile(hw.catalog.get("anbn"), memory)
    weights, unit = net.weights(), net.unit_names.index("input: advance")
    for key in weights.keys() - {"h0"}:
        weights[key][unit] = 0
    verdict = wrap(net._net.with_weights(weights), net.machine).certificate
    assert "read wrongly" in verdict.reason


def test_weights_that_are_right_only_without_rounding_are_certified_only_without_it():
    net = hw.compile(hw.catalog.get("bb2"), dtype="float64")
    weights, unit = net.weights(), net.unit_names.index("tape: left")
    weights["W_read"][unit] += 2.0**30  # One read unit is always on, so the two cancel.
    weights["bias"][unit] -= 2.0**30
    other = wrap(net._net.with_weights(weights), net.machine)
    assert other.certificate
    assert hw.verify(other, dtype="float32").status == "refuted"
    assert hw.verify(other, dtype="float16").status == "unknown"


@pytest.mark.parametrize("memory", ["ctm", "rational"])
def test_a_difference_that_only_an_unnamed_symbol_shows_is_refuted(memory):
    def machine(direction):
        moves = [("q", "_", None, "S", "h"), ("q", hw.TuringMachine.any_but("_"), "_", *direction)]
        return hw.TuringMachine(moves, start="q", halting=["h"])

    verdict = hw.verify(hw.compile(machine("Rq"), memory), machine("Rh"))
    assert (verdict.status, verdict.counterexample) == ("refuted", ("?",))


@pytest.mark.parametrize(("weight", "change"), [(2.0, 0.2), (2.0, -0.1), (2.75, -2), (-3.25, 0.5)])
def test_a_self_correcting_action_of_the_wrong_length_is_refused(weight, change):
    net = hw.compile(hw.catalog.get("dyck1"), stack="self-correcting")
    verdict = disturbed(net, "W", net.weights()["W"] == weight, change).certificate
    assert verdict.status == "unknown"
    assert ("push" if weight == 2 else "pop") in verdict.reason


def test_a_discrete_certificate_does_not_carry_over_to_a_continuous_stack():
    net = hw.compile(hw.catalog.get("dyck2"))
    assert not wrap(replace(net._net, stack="continuous"), net.machine).certificate


def test_boxes_that_do_not_hold_their_images_prove_nothing():
    net, controller = hw.compile(BRACKETS)._net, lower_to_controller(BRACKETS).controller

    def within(epsilon):
        ends = np.outer([-epsilon, epsilon], np.ones(4))
        return sweep(net, controller, Invariant(Box(*ends), Box(*ends + 1)), FORMATS["float32"])

    assert within(1 / 16).closed()
    assert not within(1 / 64).closed()
    with pytest.raises(Rejected, match="read wrongly"):
        within(1 / 4)


@pytest.mark.parametrize(("name", "options"), NETWORKS)
def test_everything_that_the_driver_reads_is_certified(name, options):
    net = hw.compile(hw.catalog.get(name), **options)
    wiring, first = net._net.wiring, net._net.wiring.devices[0]
    swapped = (*first.symbols[:-2], *first.symbols[:-3:-1])
    changes = [
        {"devices": (Device(first.kind, swapped), *wiring.devices[1:])},
        {"endings": (replace(wiring.endings[0], accept=False), *wiring.endings[1:])},
        {"endings": (replace(wiring.endings[0], cause="stuck"), *wiring.endings[1:])},
    ]
    if wiring.kind == "turing":
        changes += [{"states": wiring.states[::-1]}]
    else:
        changes += [{"kind": "finite"}, {"steps_per_symbol": wiring.steps_per_symbol - 1 or 2}]
    for change in changes:
        other = wrap(replace(net._net, wiring=replace(wiring, **change)), net.machine)
        assert other.certificate.status == "unknown"


@pytest.mark.parametrize("memory", ["cpa", "ctm", "rational"])
def test_an_altered_pushdown_automaton_is_refuted_by_a_real_counterexample(memory):
    machine = hw.catalog.get("marked-palindromes")
    net = hw.compile(machine, memory)
    altered = [
        replace(machine, accepting=["match"]),
        replace(machine, accept_by="empty_stack"),
        replace(machine, moves=machine.moves[1:]),
        replace(machine, moves=[replace(machine.moves[0], push=("b",)), *machine.moves[1:]]),
    ]
    for other in altered:
        verdict = hw.verify(net, other)
        assert verdict.status == "refuted"
        assert net.accepts(verdict.counterexample) != other.run(verdict.counterexample).accept


@pytest.mark.parametrize("memory", ["ctm", "rational"])
def test_an_altered_turing_machine_is_refuted_by_a_real_counterexample(memory):
    machine = hw.catalog.get("bb3")
    net = hw.compile(machine, memory)
    for number, move in enumerate(machine.moves):
        turned = replace(move, move=("S",))
        other = replace(
            machine, moves=[*machine.moves[:number], turned, *machine.moves[number + 1 :]]
        )
        word = hw.verify(net, other).counterexample
        assert net.run(word, max_steps=300) != other.run(word, max_steps=300)


def test_the_order_of_the_alphabet_does_not_matter_but_its_symbols_do():
    machine = hw.catalog.get("anbn")
    net = hw.compile(machine)
    assert hw.verify(net, replace(machine, alphabet="ba"))
    with pytest.raises(hw.HardwireError, match="alphabets differ"):
        hw.verify(net, replace(machine, alphabet="abc"))


@pytest.mark.parametrize(("name", "options"), NETWORKS)
def test_a_saved_network_is_certified_anew(name, options, tmp_path):
    net = hw.compile(hw.catalog.get(name), **options)
    net.save(tmp_path / "net.safetensors")
    loaded = hw.load(tmp_path / "net.safetensors")
    assert (loaded.machine, loaded.certificate) == (net.machine, net.certificate)
    assert loaded.run("") == net.run("")


def test_a_proof_past_the_limit_is_refused_before_it_starts(monkeypatch):
    monkeypatch.setenv("HARDWIRE_MAX_INTERVALS", "10")
    with pytest.raises(hw.NotCertified, match="HARDWIRE_MAX_INTERVALS"):
        hw.compile(BRACKETS)


def test_the_lowering_check_refuses_every_changed_row_of_a_turing_controller():
    machine = hw.catalog.get("bb2")
    for name in ("target", "write", "move"):
        for row in np.ndindex(2, 2):
            controller = lower_to_controller(machine).controller
            getattr(controller, name)[row] -= 1
            with pytest.raises(Rejected, match="differs"):
                check_turing(machine, controller)


def test_the_lowering_check_passes_only_the_controller_of_the_same_machine():
    refusals = 0
    for seed in range(12):
        machine = wordy_dpda(seed)
        for number, move in enumerate(machine.moves):
            changed = replace(move, push=(*move.push, "X"))
            other = replace(
                machine, moves=[*machine.moves[:number], changed, *machine.moves[number + 1 :]]
            )
            wrong = lower_to_controller(other)
            try:
                check_pushdown(
                    machine, wrong.controller, wrong.uncut, wrong.stands_for, wrong.summaries
                )
                assert move.state not in wrong.stands_for  # The move cannot be reached.
            except Rejected:
                refusals += 1
    assert refusals > 50


@pytest.mark.parametrize(("was", "claimed"), [(NEVER, STOPS), (STOPS, NEVER)])
def test_the_lowering_check_refuses_a_false_claim_about_a_loop(was, claimed):
    lowered = lower_to_controller(LAMBDA_LOOP)
    summaries = lowered.summaries
    summaries.exit[tuple(np.argwhere(summaries.exit == was)[-1])] = claimed
    cut = lowered.uncut.diverted(summaries.exit == NEVER, len(lowered.stands_for) + 2)
    controller = replace(cut, wiring=lowered.controller.wiring)
    with pytest.raises(Rejected, match="lambda runs"):
        check_pushdown(LAMBDA_LOOP, controller, lowered.uncut, lowered.stands_for, summaries)
