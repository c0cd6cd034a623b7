from itertools import product

import pytest

import hardwire as hw
from hardwire.automata.finite import lower
from hardwire.automata.windows import Window, least_window, window_units
from hardwire.automata.witnesses import Lookalikes
from hardwire.proofs.checker.witnesses import check_lookalikes
from tests.small_machines import minimal_dfas, partial_transducers, plenty


def suffices(table, inputs, outputs):
    """Visit every window that a run can produce, and see whether one has two outputs."""
    start = table.start, (None,) * inputs, (None,) * outputs
    met, said, waiting = {start}, {}, [start]
    for state, read, earlier in waiting:
        output = int(table.output[state])
        if said.setdefault((read, earlier), output) != output:
            return False
        if table.label(state) is None and (state, read, earlier) != start:
            continue  # The run has ended.
        for letter, target in enumerate(table.delta[state].tolist()):
            node = target, (letter, *read)[:inputs], (output, *earlier)[:outputs]
            if node not in met:
                met.add(node)
                waiting.append(node)
    return True


@pytest.mark.parametrize("feedback", [False, True])
def test_the_least_window_is_what_a_table_of_windows_finds(feedback):
    machines = minimal_dfas(1) + minimal_dfas(2) + minimal_dfas(3)[::3]
    machines += [hw.catalog.random_moore(4, 2, 3, seed=seed) for seed in range(40)]
    machines += [hw.catalog.random_mealy(2, 3, 2, seed=seed) for seed in range(20)]
    machines += partial_transducers(300)
    answers = set()
    for table in map(lower, machines):
        answer = least_window(table, plenty(), feedback=feedback)
        if isinstance(answer, Lookalikes):
            check_lookalikes(table, answer)
            assert answer.same_outputs == feedback
            assert not suffices(table, 3, 3 * feedback)
            continue
        answers.add(answer)
        assert suffices(table, answer.inputs, answer.outputs)
        for inputs, outputs in product(range(8), range(8 if feedback else 1)):
            if window_units(Window(inputs, outputs), table) < window_units(answer, table):
                assert not suffices(table, inputs, outputs)
    assert len(answers) >= 3


@pytest.mark.parametrize(
    ("name", "window"),
    [("tomita4", Window(3, 1)), ("theorem-4-4", Window(2, 3)), ("ends-in-11", Window(2, 0))],
)
def test_the_two_lengths_are_chosen_apart(name, window):
    assert least_window(lower(hw.catalog.get(name)), plenty(), feedback=True) == window


def test_no_window_need_remember_that_a_run_got_stuck():
    only_a = hw.Moore({"p": {"a": "p"}}, start="p", outputs={"p": "P"}, alphabet="ab")
    for feedback in (False, True):
        assert least_window(lower(only_a), plenty(), feedback=feedback) == Window(1)
    # A DFA rejects after a missing move, and goes on rejecting.
    assert isinstance(
        least_window(lower(hw.from_regex("a*", alphabet="ab")), plenty(), feedback=False),
        Lookalikes,
    )


def test_a_transducer_of_one_long_word_needs_a_shorter_window_than_that_word():
    # The output is the place in the word, and each pair of neighbouring letters occurs once.
    word = "aabacbbcca"
    moves = {str(place): {letter: str(place + 1)} for place, letter in enumerate(word)}
    outputs = {str(place): str(place) for place in range(len(word) + 1)}
    table = lower(hw.Moore(moves, start="0", outputs=outputs))
    window = least_window(table, plenty(), feedback=False)
    assert suffices(table, window.inputs, 0) and not suffices(table, window.inputs - 1, 0)
    assert window == Window(3)


def test_a_large_machine_gets_a_witness_without_its_pairs_being_listed():
    table = lower(hw.catalog.get("reset20000"))
    check_lookalikes(table, least_window(table, plenty(), feedback=False))


def test_a_window_that_was_not_shrunk_to_the_end_suffices_and_says_so(monkeypatch):
    monkeypatch.setattr("hardwire.automata.windows._SHRINKING", 0)
    table = lower(hw.catalog.get("tomita4"))
    window = least_window(table, plenty(), feedback=True)
    assert not window.least and suffices(table, window.inputs, window.outputs)


def test_merging_states_and_listing_pairs_give_the_same_window(monkeypatch):
    tables = [lower(hw.from_regex(f"[01]*({end})")) for end in ("1", "101", "1[01]0|0111")]
    merged = [least_window(table, plenty(), feedback=False) for table in tables]
    monkeypatch.setattr("hardwire.automata.windows._merging_rounds", lambda *_: None)
    assert merged == [least_window(table, plenty(), feedback=False) for table in tables]
    assert [window.inputs for window in merged] == [1, 3, 4]
