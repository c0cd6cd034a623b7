from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hardwire as hw
from hardwire.automata.finite import lower
from hardwire.networks.ctrn import ContinuousNet, Input
from hardwire.networks.reals import Reals
from hardwire.proofs import attempts
from hardwire.proofs.checker.arithmetic import Rejected
from hardwire.proofs.checker.ctrn import _wiring, check
from hardwire.storage.bundle import bare, wrap

TOMITA6 = hw.catalog.get("tomita6")
WIRED = hw.compile(TOMITA6, memory="ctrn")


def edited(edit, net=WIRED):
    weights = net.weights()
    edit(weights)
    names = {name: getattr(net, name) for name in ("alphabet", "output_labels", "unit_names")}
    return wrap(ContinuousNet.from_arrays(weights, **names, activation="tanh", dtype="float64"))


def live_word(machine, length, seed=0):
    """A random word that keeps out of the dead state."""
    table, word = lower(machine), []
    state, alive = table.start, ~np.isin(table.delta, table.sinks())
    for draw in np.random.default_rng(seed).random(length):
        choices = np.flatnonzero(alive[state])
        word.append(choices[int(draw * len(choices))])
        state = table.delta[state, word[-1]]
    return np.array(word)


def leads(net, machine, letters):
    """How far the right label's score leads after each prefix, by real integration."""
    table, weights = lower(machine), net.weights()
    values = net.trace([machine.alphabet[letter] for letter in letters]).values
    scores = values @ weights["W_out"].T + weights["b_out"]
    right = np.arange(scores.shape[1]) == table.output[table.walk(letters)][:, None]
    return scores[right] - np.where(right, -np.inf, scores).max(axis=1)


@pytest.mark.parametrize("number", range(1, 8))
def test_tomita_keeps_its_certified_margin_on_a_live_word_of_10000_symbols(number):
    machine = hw.catalog.get(f"tomita{number}")
    net = hw.compile(machine, memory="ctrn")
    verdict = hw.verify(net)
    assert (verdict.status, verdict.arithmetic) == ("certified", "exact")
    assert verdict.delay_tolerance >= 0.03
    assert 0.44 <= verdict.margin <= leads(net, machine, live_word(machine, 10_000)).min()


@settings(max_examples=15)
@given(
    st.sampled_from([hw.catalog.random_dfa, hw.catalog.random_moore, hw.catalog.random_mealy]),
    st.integers(1, 6),
    st.integers(1, 8),
    st.integers(0, 99),
)
def test_any_finite_machine_runs_like_its_network(draw, states, symbols, seed):
    machine = draw(states, symbols, seed=seed, density=0.9)
    net = hw.compile(machine, memory="ctrn")
    for length in (0, 1, 12):
        word = np.random.default_rng(seed).choice(machine.alphabet, length).tolist()
        assert net.run(word) == machine.run(word)


def test_the_high_precision_solution_on_a_word_is_the_float_one():
    precise = WIRED.integrate([1, 1.75, 2], word="10", digits=15).astype(float)
    assert abs(precise - WIRED.integrate([1, 1.75, 2], word="10")).max() < 1e-12


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_parameters_in_a_narrow_format_are_certified(dtype):
    net = hw.compile(hw.catalog.get("reset40"), memory="ctrn", dtype=dtype)
    assert net.dtype == dtype
    assert net.certificate.margin > 0.43


def test_a_state_with_a_thousand_predecessors_is_certified():
    assert hw.compile(hw.catalog.get("reset1000"), memory="ctrn").certificate.margin > 0.43


def test_a_machine_without_symbols_is_certified():
    assert hw.compile(hw.DFA({"q": {}}, start="q", accepting=["q"]), memory="ctrn").accepts("")


@pytest.mark.parametrize("signs", ["early", "late", "mixed"])
def test_the_margin_holds_with_every_delay_at_the_edge_of_the_tolerance(signs):
    verdict = WIRED.certificate
    sign = {"early": -1, "late": 1, "mixed": np.random.default_rng(0).choice([-1, 1], (6, 6))}

    def shift(weights):
        weights["tau"] = abs(weights["tau"] + verdict.delay_tolerance * sign[signs])

    assert leads(edited(shift), TOMITA6, live_word(TOMITA6, 300)).min() >= verdict.margin


@pytest.mark.parametrize("sign", [-1, 1])
def test_the_network_stays_right_with_the_worst_certified_noise(sign):
    def disturb(weights):
        noise = sign * WIRED.certificate.noise
        weights["w"] -= noise  # Most neurons are at -1, so these all push one way.
        weights["theta"] -= noise
        weights["v"] += noise

    assert leads(edited(disturb), TOMITA6, live_word(TOMITA6, 100)).min() > 0


SOURCE = int(np.flatnonzero(WIRED.weights()["w"][0])[0])
STRANGER = int(np.flatnonzero(WIRED.weights()["w"][0] == 0)[0])


@pytest.mark.parametrize(
    ("name", "place", "value"),
    [
        ("w", (0, SOURCE), 0),
        ("w", (0, SOURCE), 2),
        ("w", (0, SOURCE), -6),
        ("w", (0, STRANGER), 6),
        ("w", (0, STRANGER), -6),
        ("tau", (0, SOURCE), 0),
        ("tau", (0, SOURCE), 0.55),
        ("tau", (0, SOURCE), 0.99),
        ("tau", (0, SOURCE), 1.875),
        ("theta", 0, 0),
        ("theta", 0, 20),
        ("v", (0, 0), 5),
        ("v", (0, 1), 11),
        ("k", 0, 2),
        ("k", 0, 0.02),
        ("gain", (), 0.1),
        ("strobe", (), 0.05),
        ("strobe", (), 1),
        ("history", 0, -1),
        ("history", 0, 3),
        ("history", 3, 0.8),
        ("history", 3, -3),
        ("W_out", (1, 0), -1),
        ("b_out", 1, 3),
    ],
)
def test_a_wrong_parameter_is_not_certified(name, place, value):
    assert not hw.verify(edited(lambda w: w[name].__setitem__(place, value)), TOMITA6, seconds=0)


def test_whatever_is_certified_after_random_damage_keeps_its_margin():
    random, word, certified = np.random.default_rng(0), live_word(TOMITA6, 40), 0

    def damage(weights):
        for name in random.choice(["w", "tau", "theta", "k", "v", "W_out", "strobe", "gain"], 2):
            weights[name] *= 1 + random.uniform(-1, 1, weights[name].shape) * 0.6 * random.random()

    for _ in range(120):
        net = edited(damage)
        if verdict := hw.verify(net, TOMITA6, seconds=0):
            certified += 1
            assert leads(net, TOMITA6, word).min() >= verdict.margin
    assert 10 < certified < 110


def test_what_is_only_just_certified_keeps_its_margin():
    """Damage of every kind, stray connections too, grows until the checker is about to object."""
    random, word, base = np.random.default_rng(1), live_word(TOMITA6, 60), WIRED.weights()
    for _ in range(12):
        names = random.choice(list(base), 3, replace=False)
        moves = {name: random.normal(size=base[name].shape) for name in names}
        for name in {"history", "k", "gain"} & set(moves):
            moves[name] = abs(moves[name]) * np.where(base[name] > 0, -0.1, 0.1)
        strays = np.where(base["w"] == 0, random.uniform(0.5, 3, (6, 6)), 0)
        size, last = 0.0, WIRED
        for step in 0.5 ** np.arange(1, 9):
            moved = {name: base[name] + (size + step) * move / 2 for name, move in moves.items()}
            moved["tau"] = abs(moved.get("tau", base["tau"]) + strays)
            moved["strobe"] = np.clip(moved.get("strobe", base["strobe"]), 0.01, 1)
            net = edited(lambda weights, moved=moved: weights.update(moved))
            if hw.verify(net, TOMITA6, seconds=0):
                size, last = size + step, net
        assert leads(last, TOMITA6, word).min() >= hw.verify(last, TOMITA6).margin


@pytest.mark.parametrize("factor", [0, 1e-320, 1e308])
def test_a_readout_that_ties_underflows_or_overflows_is_not_certified(factor):
    net = edited(lambda w: w.update(W_out=w["W_out"] * factor, b_out=w["b_out"] * factor))
    assert not hw.verify(net, TOMITA6, seconds=0)


def test_two_labels_with_one_score_are_not_certified():
    weights = WIRED.weights()
    said = {state: "yes" if state in TOMITA6.accepting else "no" for state in TOMITA6.states}
    moore = hw.Moore(TOMITA6.transitions, start=TOMITA6.start, outputs=said)
    assert hw.verify(
        hw.from_weights(weights, "ctrn", alphabet="01", output_labels=["no", "yes"]), moore
    )
    weights |= {name: weights[name][[0, 1, 1]] for name in ("W_out", "b_out")}
    net = hw.from_weights(weights, "ctrn", alphabet="01", output_labels=["no", "yes", "x"])
    assert not hw.verify(net, moore, seconds=0)


def test_a_history_a_hair_below_minus_one_is_not_certified():
    net = bare(WIRED).astype("exact")
    history = net.history.fractions()
    history[3] -= Fraction(1, 10**30)
    hair = replace(net, history=Reals.of("history", history))
    assert not hw.verify(wrap(hair), TOMITA6, seconds=0)


def test_a_network_that_reads_words_cannot_carry_an_input_that_the_proof_ignores():
    with pytest.raises(hw.HardwireError, match="inputs must be left out"):
        replace(bare(WIRED), inputs=Input.of([(0, [1, 1])]))


def test_an_acceptor_with_its_labels_in_the_other_order_is_certified_and_accepts():
    weights = WIRED.weights()
    weights |= {name: weights[name][::-1] for name in ("W_out", "b_out")}
    net = hw.from_weights(weights, "ctrn", alphabet="01", output_labels=["accept", "reject"])
    assert hw.verify(net, TOMITA6)
    assert net.accepts_many(["10", "1"]).tolist() == [True, False]


def test_a_cut_connection_is_refuted_by_a_word_on_which_the_network_fails():
    net = edited(lambda weights: weights["w"].__setitem__((0, SOURCE), 0))
    word = hw.verify(net, TOMITA6).counterexample
    assert net.accepts(word) != TOMITA6.run(word).accept


def test_a_right_network_without_a_proof_is_unknown():
    net = edited(lambda weights: weights["history"].__setitem__(3, -1.001))
    verdict = hw.verify(net, TOMITA6, seconds=0.05)
    assert verdict.status == "unknown"
    assert "history" in verdict.reason


def test_a_network_too_stiff_to_integrate_is_unknown():
    verdict = hw.verify(edited(lambda weights: weights["k"].fill(1e-12)), TOMITA6)
    assert verdict.status == "unknown"
    assert "HARDWIRE_MAX_INTEGRATION_STEPS" in verdict.reason


def test_the_proof_is_about_behaviour_and_not_about_states():
    sixfold = hw.DFA.from_table([[(q + 1) % 6, (q - 1) % 6] for q in range(6)], [1, 0, 0] * 2)
    assert hw.verify(WIRED, sixfold)
    other = hw.catalog.get("tomita5")
    word = hw.verify(WIRED, other).counterexample
    assert WIRED.accepts(word) != other.run(word).accept


def test_the_checker_refuses_every_false_reading_of_a_right_network():
    net = bare(WIRED)
    neurons = attempts.direct(net, WIRED.machine, "float64").proof.neurons
    lies = [replace(neurons, start=3), replace(neurons, output=1 - neurons.output)]
    lies += [replace(neurons, epsilon=epsilon) for epsilon in (0, 1e-9, 0.3, float("nan"))]
    for place, shift in product(np.ndindex(6, 2), range(1, 6)):
        successor = neurons.successor.copy()
        successor[place] = (successor[place] + shift) % 6
        lies.append(replace(neurons, successor=successor))
    for lie in lies:
        with pytest.raises(Rejected):
            check(net, lie)


def test_a_strobe_too_short_to_be_read_is_not_certified():
    net = bare(WIRED)
    brief = replace(net, reader=replace(net.reader, strobe=Fraction(3, 1000)))
    assert not hw.verify(wrap(brief), TOMITA6, seconds=0)


# Three states and twelve symbols, so each neuron stands for the moves between two states.
BROAD = hw.catalog.random_dfa(3, 12, seed=1)
SHARED = hw.compile(BROAD, memory="ctrn")


@pytest.mark.parametrize("dtype", ["float64", "bfloat16"])
def test_a_wide_alphabet_costs_no_neurons_and_keeps_its_margin(dtype):
    machine = hw.catalog.random_dfa(5, 2560)
    net = hw.compile(machine, memory="ctrn", dtype=dtype)
    assert net.units == 25
    assert 0.43 < net.certificate.margin <= leads(net, machine, live_word(machine, 500)).min()


def test_a_word_may_use_all_of_a_very_wide_alphabet():
    table = np.array([np.arange(20_000) % 2, 1 - np.arange(20_000) % 2])
    machine = hw.DFA.from_table(table, [True, False])
    net = hw.compile(machine, memory="ctrn")
    assert net.run(machine.alphabet) == machine.run(machine.alphabet)


def test_the_high_precision_solution_reads_the_right_lines_of_a_wide_alphabet():
    word = [BROAD.alphabet[letter] for letter in (9, 2)]
    precise = SHARED.integrate([1, 2], word=word, digits=10).astype(float)
    levels = np.eye(12)
    pulses = [(0.5, levels[9]), (1, 0 * levels[9]), (1.5, levels[2])]
    assert abs(precise - SHARED.integrate([1, 2], inputs=pulses)).max() < 1e-10


@pytest.mark.parametrize("factor", [0, 0.6, 1.5])
def test_each_of_a_neurons_symbols_is_checked(factor):
    for place in np.argwhere(SHARED.weights()["v"]):

        def damage(weights, place=tuple(place)):
            weights["v"][place] *= factor

        assert not hw.verify(edited(damage, SHARED), BROAD, seconds=0)


def test_shared_neurons_that_are_only_just_certified_keep_their_margin():
    random, word, base = np.random.default_rng(2), live_word(BROAD, 200), SHARED.weights()
    for _ in range(6):
        move, size, last = random.normal(size=base["v"].shape), 0.0, SHARED
        for step in 0.5 ** np.arange(8):
            v = base["v"] + (size + step) * move
            net = edited(lambda weights, v=v: weights.update(v=v), SHARED)
            if hw.verify(net, BROAD, seconds=0):
                size, last = size + step, net
        assert 0.01 < size < 1.9
        assert leads(last, BROAD, word).min() >= hw.verify(last, BROAD).margin


def test_a_neuron_that_follows_another_on_only_some_of_its_symbols_is_refused():
    net = bare(SHARED)
    neurons = attempts.direct(net, BROAD, "float64").proof.neurons
    for letter, target in product(range(12), range(net.units)):
        successor = neurons.successor.copy()
        if successor[0, letter] != target:
            successor[0, letter] = target
            with pytest.raises(Rejected, match="only some of"):
                check(net, replace(neurons, successor=successor))


def test_the_wiring_is_accepted_exactly_if_each_neuron_follows_on_all_its_symbols():
    net = bare(hw.CTRN(w=np.ones((3, 3)), theta=0, k=1))
    for one, other in product(product(range(3), repeat=3), repeat=2):
        successor = np.array([one, other, one])
        own = [(successor == target).any(axis=0) for target in range(3)]
        if all((row[own[target]] == target).all() for row in successor for target in row):
            _, main = _wiring(net, successor)
            assert main.tolist() == [target in row for target in range(3) for row in successor]
        else:
            with pytest.raises(Rejected, match="only some of"):
                _wiring(net, successor)
