"""bbchallenge, Morphett and turingmachine.io."""

import pytest

import hardwire as hw

pytestmark = pytest.mark.filterwarnings("error::hardwire.HardwireWarning")


@pytest.mark.parametrize(
    ("code", "steps", "ones"),
    [("1RB1LB_1LA1RZ", 6, 4), ("1rb1rh_1lb0rc_1lc1la", 21, 5), ("1RB1LB_1LA--- Halt 6 4", 5, 4)],
)
def test_a_one_liner_is_its_own_source(code, steps, ones):
    run = hw.read(code).run("")
    assert (run.halts, run.steps, run.tape.count("1"), run.accept) == (True, steps, ones, None)


def test_morphett_prefers_exact_then_the_states_fallback_then_the_symbols(read):
    rules = "0 a 1 r *\n0 > * r p\n0 * 2 r *\n* b 3 R *\n* _ _ * HALTED\n* * 4 r *\np a 1 r *\n"
    run = read(rules).run("abж>abж")
    assert ("".join(run.tape), run.state, run.accept) == ("122>134", "HALTED", None)


def test_the_later_of_two_morphett_rules_wins(read):
    with pytest.warns(hw.HardwireWarning, match="lines 1 and 2"):
        assert read("0 _ a r halt-accept\n0 _ b r halt-reject !\n").run("").accept is False


def test_morphett_starts_in_state_0_whatever_comes_first(read):
    with pytest.warns(hw.HardwireWarning, match="add the rule '0 . . . go'"):
        assert read("go _ a r halt\n").run("").steps == 0


TMIO = "input: '0101'\nblank: _\nstart state: no\ntable:\n  no:\n    %s\n  on:\n"


@pytest.mark.parametrize("key", ["[0, 1, ',']", "'0,1,,'"])
def test_a_tmio_key_may_list_symbols_and_a_bare_direction_keeps_the_state(read, key):
    run = read(TMIO % f"{key}: {{write: x, R}}\n    _: {{L: on}}").run("0,1")
    assert (run.tape, run.state, run.head, run.accept) == (("x",) * 3, "on", 2, None)


def test_a_tmio_state_may_be_named_like_a_key_of_our_own_format(read):
    assert read((TMIO % "0: {R: moves}").replace("on:", "moves:")).run("0").state == "moves"


REFUSED = {
    "lists 2 machines": "1RB1LB_1LA1RZ\n1RB1RZ_1LB0RC_1LC1LA Halt 21 5\n",
    "line 1.*with no spaces": "1RB 1LB  1LA 1RH\n",
    "state B has 1": "1RB1LB_1LA\n",
    "writes 2": "1RB2LB_1LA1RZ\n",
    "line 2: '0 1 1 r' is not a rule": "0 0 0 r 0\n0 1 1 r\n",
    "line 2.*one character": "0 0 0 r 0\n0 10 1 r 0\n",
    "line 6: the table has no state 'onn'. Did you mean 'on'": TMIO % "0: {R: onn}",
    "one direction": TMIO % "0: {R, L}",
    "unknown key 'S'": TMIO % "0: {S: on}",
    "'0, 1' stands where a symbol": TMIO % "'0, 1': R",
    "nondeterministic": TMIO % "[0, 1]: R\n    1: L",
    "line 8: the table has no state 'x'": "name: saved\nsource code: |\n  "
    + (TMIO % "0: {R: x}").replace("\n", "\n  "),
}


@pytest.mark.parametrize("reason", REFUSED)
def test_a_faulty_turing_machine_is_refused_with_its_place(read, reason):
    with pytest.raises(hw.HardwireError, match=reason):
        read(REFUSED[reason])


def test_morphetts_head_marker_is_not_taken_for_a_symbol_in_silence(read):
    machine = read("0 _ _ * halt\n0 * * r 0\n", format="morphett")
    with pytest.warns(hw.HardwireWarning, match="where the head starts"):
        assert machine.run("a*b").tape == ("a", "*", "b")
