from itertools import product

import pytest

import hardwire as hw
from tests.pushdowns import words

any_but = hw.TuringMachine.any_but


@pytest.mark.parametrize(
    ("name", "steps", "ones"), [("bb2", 6, 4), ("bb3", 21, 5), ("bb4", 107, 13)]
)
def test_the_beavers_have_their_published_figures(name, steps, ones):
    run = hw.catalog.get(name).run("")
    assert (run.halts, run.steps, run.tape.count("1"), run.accept) == (True, steps, ones, None)


def test_the_adder_adds():
    adder = hw.catalog.get("binary-addition")
    for a, b in product(range(10), repeat=2):
        assert int("".join(adder.run(f"{a:b}+{b:b}").tape), 2) == a + b


def test_anbncn_has_its_language():
    machine = hw.catalog.get("anbncn")
    accepted = ["".join(word) for word in words("abc", 6) if machine.run(word).accept]
    assert accepted == ["", "abc", "aabbcc"]


def test_running_out_of_steps_is_not_a_rejection():
    machine = hw.TuringMachine([("q", "a", "a", "R", "q")], start="q", accepting=())
    assert (machine.run("aa", max_steps=1).halts, machine.run("aa", max_steps=1).accept) == (
        False,
        None,
    )
    # Finding no move is not a step, so two are enough.
    assert (machine.run("aa", max_steps=2).halts, machine.run("aa", max_steps=2).accept) == (
        True,
        False,
    )


def test_only_a_machine_with_wildcards_takes_unnamed_symbols():
    machine = hw.TuringMachine([("q", any_but("_"), None, "R", "q")], start="q")
    assert machine.run("é!").tape == ("é", "!")
    with pytest.raises(hw.HardwireError, match="not in the alphabet"):
        hw.catalog.get("bb2").run("é")


@pytest.mark.parametrize(
    ("one", "other"),
    [("a", "a"), (None, "a"), (any_but("a"), any_but("b")), (["a", None], [any_but("b"), "b"])],
)
def test_nondeterminism_is_refused_with_the_state_and_both_moves(one, other):
    rest = ([None, None], ["L", "L"]) if isinstance(one, list) else (None, "L")
    with pytest.raises(hw.HardwireError, match=r"in state 'q'.*'left'.*'right'"):
        hw.TuringMachine([("q", one, *rest, "left"), ("q", other, *rest, "right")], start="q")


@pytest.mark.parametrize(
    ("move", "options", "culprit"),
    [
        (("q", "a", "a", "up", "q"), {}, "direction"),
        (("q", 0, "a", "L", "q"), {}, "not a string"),
        (("q", ["a", "a"], "a", "L", "q"), {}, "tape"),
        (("q", "a", "a", "L", "h"), {"accepting": "h", "halting": "h"}, "in two"),
        (("q", "a", "a", "L", "q"), {"blank": ""}, "blank"),
    ],
)
def test_a_malformed_machine_is_refused_by_name(move, options, culprit):
    with pytest.raises(hw.HardwireError, match=culprit):
        hw.TuringMachine([move], start="q", **options)


@pytest.mark.parametrize("max_steps", [-1, 1.5, "9"])
def test_a_bad_step_limit_is_refused(max_steps):
    with pytest.raises(hw.HardwireError, match="max_steps"):
        hw.catalog.get("bb2").run("", max_steps=max_steps)
