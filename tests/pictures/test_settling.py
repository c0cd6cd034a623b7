import pytest

import hardwire as hw
from hardwire.automata.finite import lower
from hardwire.automata.lifting import lift
from hardwire.automata.unrolling import unrolled
from tests.pictures.looking import texts
from tests.small_machines import words

PARITY = hw.catalog.get("parity")
MEALY = hw.catalog.random_mealy(5, 2, 3, seed=2, density=0.9)


def witness(machine):
    with pytest.raises(hw.Impossible) as refusal:
        hw.compile(machine, "lrsi")
    return refusal.value.witness


@pytest.mark.parametrize("machine", [PARITY, MEALY, hw.catalog.random_moore(4, density=0.8)])
def test_an_unrolled_machine_is_right_up_to_its_length_and_has_a_cascade(machine):
    table, length = unrolled(lower(machine), 5, 100)
    net = hw.compile(lift(table), "lrsi")
    assert length == 5
    assert all(net.run(word) == machine.run(word) for word in words(machine.alphabet, 5))


def test_unrolling_stops_at_the_size_given_but_takes_one_symbol():
    assert [unrolled(lower(PARITY), 50, most)[1] for most in (0, 7, 8, 9)] == [1, 3, 3, 4]


def test_why_not_shows_a_cascade_that_follows_the_machine_and_then_settles(hardwire_cli):
    said = hardwire_cli("show", "parity", "--why-not", "lrsi", "-o", "why.svg").stdout
    assert "right on every word of up to 8 symbols" in said and "would fail too" in said
    assert "first at k = 5." in said  # Four loops of 01 are 8 symbols.
    assert "From k = 5 to 12, no unit changes" in said


def test_a_saved_cascade_is_itself_the_one_that_is_shown(hardwire_cli):
    trained = hw.train(PARITY, "rcc", count=None, max_length=3, epochs=0).network
    trained.save("rcc.safetensors")
    slip = next(k for k in range(9) if trained.accepts("01" * k) != (k % 2 == 0))
    said = hardwire_cli("show", "rcc.safetensors", "--why-not", "lrsi", "-o", "why.svg").stdout
    assert f"first at k = {slip}." in said and "compiled" not in said


def test_a_network_that_holds_the_machine_is_not_said_to_settle():
    captions = hw.draw(hw.compile(PARITY), witness(PARITY), view="settling").captions
    assert captions[1:] == ("The network is right for every k up to 12.",)


def test_a_transducers_outputs_are_named_as_text():
    moves = {"p": {"a": "q"}, "q": {"a": "r"}, "r": {"a": "p"}}
    machine = hw.Moore(moves, start="p", outputs={"p": "$x$", "q": "<b>", "r": "z"})
    assert {"$x$", "<b>", "z"} <= set(texts(hw.draw(machine, witness(machine), view="settling")))


def test_without_a_cycle_there_is_no_such_view(hardwire_cli):
    with pytest.raises(hw.HardwireError, match="witness whose outputs cycle"):
        hw.draw(PARITY, "01", view="settling")
    result = hardwire_cli("show", "parity", "--why-not", "wit", "--view", "settling", "-o", "a.svg")
    assert result.exit_code == 2
