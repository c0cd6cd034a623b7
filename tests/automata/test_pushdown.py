import re

import pytest

import hardwire as hw
from tests.pushdowns import BRACKETS, LAMBDA_LOOP, words


def balanced(word):
    text = "".join(word)
    while (shorter := text.replace("()", "").replace("[]", "")) != text:
        text = shorter
    return not text


def mirrored(word):
    match = re.fullmatch("([ab]*)c([ab]*)", "".join(word))
    return bool(match) and match[1] == match[2][::-1]


@pytest.mark.parametrize(
    ("name", "member"),
    [
        ("anbn", lambda w: "".join(w) == "a" * (len(w) // 2) + "b" * (len(w) // 2)),
        ("dyck2", balanced),
        ("marked-palindromes", mirrored),
    ],
)
def test_the_catalogue_has_the_languages_that_it_names(name, member):
    machine = hw.catalog.get(name)
    for word in words(machine.alphabet, 6):
        assert machine.run(word).accept == member(word)


def test_dyck_names_its_brackets_when_the_characters_run_out():
    assert hw.catalog.get("dyck5").run(["(5", "(1", ")1", ")5"]).accept


@pytest.mark.parametrize(
    ("accept_by", "accepted"),
    [
        ("final_state", ["a", "ab"]),
        ("empty_stack", ["ab", "b"]),
        ("final_state_and_empty_stack", ["ab"]),
        ("final_state_or_empty_stack", ["a", "ab", "b"]),
    ],
)
def test_the_mode_decides_what_is_accepted(accept_by, accepted):
    moves = [("p", "a", "", "f", ""), ("f", "b", "Z", "f", ""), ("p", "b", "Z", "p", "")]
    machine = hw.DPDA(moves, start="p", accepting="f", accept_by=accept_by)
    assert [w for w in ("", "a", "ab", "b") if machine.run(w).accept] == accepted
    assert accept_by in repr(machine)


def test_a_lambda_move_out_of_a_final_state_does_not_undo_acceptance():
    machine = hw.DPDA([("p", "", "", "q", "X")], start="p", accepting="p")
    assert machine.run("") == hw.Run(accept=True, stack=("Z",))


def test_endless_lambda_moves_end_the_run():
    assert LAMBDA_LOOP.run("").accept
    assert LAMBDA_LOOP.run("a") == hw.Run(accept=False, stack=None)


def test_lambda_moves_that_drain_the_stack_are_not_a_loop():
    machine = hw.DPDA(
        [("p", "", "X", "p", "")], start="p", initial_stack="X" * 50, accept_by="empty_stack"
    )
    assert machine.run("").accept


def test_a_move_can_test_for_the_bare_bottom():
    assert not BRACKETS.run(")(()").accept
    assert BRACKETS.run("(())()").accept


@pytest.mark.parametrize(
    ("one", "other"),
    [(("", "Z"), ("a", "Z")), (("a", ""), ("ab", "XZ")), (("a", None), ("a", ""))],
)
def test_nondeterminism_is_refused_with_the_state_and_both_moves(one, other):
    with pytest.raises(hw.HardwireError, match=r"nondeterministic: in state 'p'") as refusal:
        hw.DPDA([("p", *one, "left", ""), ("p", *other, "right", "")], start="p")
    assert "'left'" in str(refusal.value)
    assert "'right'" in str(refusal.value)


@pytest.mark.parametrize(
    ("moves", "options", "culprit"),
    [
        ({"p": {}}, {}, "list of"),
        ([("p", "a", "Z")], {}, "not a move"),
        ([("p", 1, "Z", "p", "")], {}, "the read"),
        ([("p", [""], "Z", "p", "")], {}, "empty symbol"),
        ([("q", "a", "Z", "q", "")], {}, "start state"),
        ([("p", "a", "Z", "p", "")], {"accepting": ["x"]}, "accepting state"),
        ([("p", "a", "Z", "p", "")], {"accept_by": "both"}, "accept_by"),
        ([("p", "a", "Z", "p", "")], {"alphabet": "b"}, "lacks"),
    ],
)
def test_a_malformed_machine_is_refused_by_name(moves, options, culprit):
    with pytest.raises(hw.HardwireError, match=culprit):
        hw.DPDA(moves, start="p", **options)
