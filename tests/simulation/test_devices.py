import random

import numpy as np
import pytest
from automata.base.exceptions import RejectionException
from automata.pda.dpda import DPDA
from automata.tm.dtm import DTM

import hardwire as hw
from hardwire.device_layout import KEEP
from hardwire.networks.devices import layout, levels
from hardwire.simulation.continuous_stack import ContinuousStack
from hardwire.simulation.devices import decode
from tests import corpus
from tests.pushdowns import words, wordy_dpda

STACKS = [
    {"memory": "cpa"},
    {"memory": "ctm"},
    {"memory": "rational"},
    {"memory": "cpa", "max_length": 8, "dtype": "float64"},
]
TAPES = ["ctm", "rational"]
PEER_MOVES = 100


def peer_accepts(machine, word):
    """automata-lib's verdict, or None if it is still running."""
    table = {}
    for move in machine.moves:
        row = table.setdefault(move.state, {}).setdefault("".join(move.read), {})
        row[move.pop[0]] = (move.target, move.push or "")
    peer = DPDA(
        states=set(machine.states),
        input_symbols=set(machine.alphabet),
        stack_symbols=set(machine.stack_alphabet),
        transitions=table,
        initial_state=machine.start,
        initial_stack_symbol="Z",
        final_states=set(machine.accepting),
        acceptance_mode=machine.accept_by.replace("final_state_or_empty_stack", "both"),
    )
    try:
        made = list(zip(range(PEER_MOVES), peer.read_input_stepwise("".join(word)), strict=False))
    except RejectionException:
        return False
    return True if len(made) < PEER_MOVES else None


def test_random_dpdas_agree_with_automata_lib_on_every_memory():
    verdicts = []
    for seed in range(24):
        mode = ("final_state", "empty_stack", "final_state_or_empty_stack")[seed % 3]
        machine = hw.catalog.random_dpda(3, seed=seed, lambdas=0.35, accept_by=mode)
        nets = [hw.compile(machine, **options) for options in STACKS]
        # automata-lib misses an accepting start that has a lambda move, so the empty word is out.
        for word in words("01", 3)[1:]:
            verdicts.append(peer_accepts(machine, word))
            assert {net.run(word) for net in nets} == {machine.run(word)}
            assert machine.run(word).accept == bool(verdicts[-1])
            assert (machine.run(word).stack is None) == (verdicts[-1] is None)
    assert min(verdicts.count(kind) for kind in (True, False, None)) >= 10


def test_dpdas_that_read_and_pop_strings_give_the_reference_run():
    for seed in range(16):
        machine = wordy_dpda(seed)
        net = hw.compile(machine, **STACKS[seed % 4])
        assert all(net.run(word) == machine.run(word) for word in words("ab", 5))


def test_the_self_correcting_stack_gives_the_reference_run():
    for seed in range(4):
        machine = hw.catalog.random_dpda(2, seed=seed)
        net = hw.compile(machine, stack="self-correcting")
        assert all(net.run(word) == machine.run(word) for word in words("01", 4))


@pytest.mark.parametrize("options", [*STACKS, {"stack": "self-correcting"}])
@pytest.mark.parametrize("initial_stack", ["", "Z"])
def test_a_dpda_with_no_moves_and_no_letters_runs(options, initial_stack):
    machine = hw.DPDA([], start="q", initial_stack=initial_stack, accept_by="empty_stack")
    assert hw.compile(machine, **options).run("") == machine.run("")


@pytest.mark.parametrize("max_steps", [-1, 2.5, True, "9"])
def test_a_bad_step_limit_is_refused_even_where_it_is_not_needed(max_steps):
    machine = hw.catalog.get("anbn")
    for runner in (machine, hw.compile(machine)):
        with pytest.raises(hw.HardwireError, match=r"max_steps.*whole number"):
            runner.run("ab", max_steps=max_steps)


def test_random_turing_machines_agree_with_automata_lib_on_every_memory():
    for seed in range(20):
        machine = hw.catalog.random_turing(4, 3, seed=seed)
        table = {state: {} for state in machine.states[:-1]}
        for move in machine.moves:
            action = (move.target, move.write[0], move.move[0].replace("S", "N"))
            table[move.state][move.read[0].symbols[0]] = action
        peer = DTM(
            states=set(machine.states),
            input_symbols={"1", "2"},
            tape_symbols=set(machine.alphabet),
            transitions=table,
            initial_state="q0",
            blank_symbol="0",
            final_states={"accept"},
        )
        nets = [hw.compile(machine, memory) for memory in TAPES]
        for word in ("", "1", "212"):
            history = []
            try:
                for _, moment in zip(range(32), peer.read_input_stepwise(word), strict=False):
                    history.append(moment)
                accept = True if len(history) < 32 else None
            except RejectionException:
                accept = False
            last = history[:31][-1]
            wanted = (accept, len(history[:31]) - 1, last.state, "".join(last.tape.tape).strip("0"))
            for net in nets:
                run = net.run(word, max_steps=30)
                assert (run.accept, run.steps, run.state, "".join(run.tape)) == wanted


@pytest.mark.parametrize("memory", TAPES)
def test_several_tapes_give_the_reference_run_at_every_step_limit(memory):
    for seed in range(4):
        machine = hw.catalog.random_turing(3, tapes=2 + seed % 2, seed=seed, density=0.85)
        net = hw.compile(machine, memory)
        for limit in range(12):
            assert net.run("0110", max_steps=limit) == machine.run("0110", max_steps=limit)


@pytest.mark.parametrize("memory", TAPES)
def test_the_tape_keeps_the_symbols_that_the_network_sees_as_other(memory):
    moves = [
        ("left", None, None, "L", "mark"),
        ("mark", None, "#", "R", "right"),
        ("right", "a", "b", "R", "right"),
        ("right", hw.TuringMachine.any_but("a", "_"), None, "R", "right"),
    ]
    machine = hw.TuringMachine(moves, start="left")
    run = hw.compile(machine, memory).run("xaéy")
    assert "".join(run.tape) == "#xbéy"
    assert run == machine.run("xaéy")


@pytest.mark.parametrize("memory", TAPES)
def test_a_machine_that_starts_in_a_final_state_makes_no_move(memory):
    machine = hw.TuringMachine([("q", "a", "b", "R", "q")], start="q", accepting="q")
    assert hw.compile(machine, memory).run("a") == machine.run("a")


def test_a_machine_that_does_not_halt_is_still_running_and_not_rejected():
    net = hw.compile(hw.TuringMachine([("q", "_", "_", "L", "q")], start="q", accepting=()))
    run = net.run("", max_steps=100)
    assert (run.halts, run.accept, run.steps) == (False, None, 100)
    with pytest.raises(hw.HardwireError, match="still running"):
        net.accepts("", max_steps=100)


@pytest.mark.parametrize("memory", TAPES)
def test_a_trace_numbers_the_cells_from_where_the_word_began(memory):
    (tape,) = hw.compile(hw.catalog.get("bb2"), memory).trace("").memories[-1]
    assert (tape.symbols, tape.offset, tape.head) == (("1",) * 4, -2, 0)


def test_a_trace_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setenv("HARDWIRE_MAX_TRACE", "1000")
    with pytest.raises(hw.HardwireError, match="max_steps"):
        hw.compile(hw.catalog.get("bb5")).trace("")


@pytest.mark.parametrize(("name", "signed"), [("dyck2", True), ("dyck2", False), ("anbncn", False)])
def test_the_driver_decodes_every_command_as_the_checker_understands_it(name, signed):
    wiring = hw.compile(hw.catalog.get(name))._net.wiring
    ports = layout(wiring, signed)[0]
    for number, (device, port) in enumerate(zip(wiring.devices, ports, strict=True)):
        commands = {
            "input": [(KEEP, 0), (KEEP, 1)],
            "stack": [(KEEP, 0), (KEEP, -1), *((s, 1) for s in device.named)],
            "tape": [(s, move) for s in (KEEP, *device.named) for move in (-1, 0, 1)],
        }[device.kind]
        for command in commands:
            write, move = np.full((1, len(ports)), KEEP), np.zeros((1, len(ports)))
            write[0, number], move[0, number] = command
            units = [0.0] * len(wiring.names) + levels(ports, write, move)[0].tolist()
            assert decode(port, units) == command


def test_the_continuous_stack_reads_the_top_unit_of_depth():
    draw, stack, grains = random.Random(0), ContinuousStack(3), []
    for _ in range(300):
        symbol, eighths = draw.randrange(3), draw.randrange(1, 9)
        if symbol and draw.random() < 0.8:
            stack.push(symbol, eighths / 8)
            grains += [symbol] * eighths
        else:
            stack.pop(eighths / 8)
            del grains[-eighths:]
        top = ([0] * 8 + grains)[-8:]
        assert stack.read().tolist() == [top.count(s) / 8 for s in range(3)]


@pytest.mark.filterwarnings("ignore::hardwire.HardwireWarning")
@pytest.mark.parametrize("entry", corpus.entries("dpda", "tm"), ids=corpus.name)
def test_corpus_machines_are_certified_and_give_every_expected_run(entry):
    for options, cases in corpus.readings(entry):
        net = hw.compile(hw.read(corpus.ROOT / entry["file"], **options))
        assert net.certificate.status == "certified"
        for case in cases:
            if case.get("steps", 0) > 10**6:
                continue  # The 5-state beaver's whole run is in the benchmarks.
            run = net.run(case["word"], max_steps=case.get("steps", 0))
            found = {"accept": run.accept}
            if "steps" in case:
                found |= {name: getattr(run, name) for name in ("halts", "steps", "head", "state")}
                found["tape"] = "".join(run.tape)
            assert found == {name: case[name] for name in found}


@pytest.mark.parametrize("entry", corpus.entries("multitape-tm", refused=True), ids=corpus.name)
def test_corpus_machines_with_several_tapes_run(entry):
    machine = hw.read(corpus.ROOT / entry["file"])
    net = hw.compile(machine)
    assert all(
        net.run(w, max_steps=99) == machine.run(w, max_steps=99) for w in words(net.alphabet, 3)
    )
