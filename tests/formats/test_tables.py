"""The finite formats that have one record a line: AT&T and KISS2."""

import pytest

import hardwire as hw
from tests.formats.machine_files import language

pytestmark = pytest.mark.filterwarnings("error::hardwire.HardwireWarning")


@pytest.mark.parametrize(
    "text",
    [
        "5 2 a\n2 2 b\n2\n",
        "5\t2\ta\t0.0\n2\t2\tb\n2\t0\n5\tInfinity\n5 5 b inf",
        "5 2 a a 0\n02 2 b b\n2\n",
        "# a remark\n5 1 <eps> <eps>\n1 2 a a\n1 3 a a\n2 2 b b\n2\n",
    ],
)
def test_every_form_of_an_acceptor_has_the_same_language(read, text):
    assert language(read(text), 3) == {"a", "ab", "abb"}


def test_the_first_line_names_the_start_even_if_it_is_no_arc(read):
    assert language(read("1\n2 1 a\n")) == {""}


@pytest.mark.parametrize("text", ["1 2 b\n0 1 a\n2\n", "1 0 b b 0.0\n0 1 a a 0.0\n0 0.0\n"])
def test_a_start_that_foma_would_take_to_be_state_0_is_pointed_out(read, text):
    with pytest.warns(hw.HardwireWarning, match="taken to be 1.*foma"):
        assert language(read(text), 2) == {"b"}
    assert read("1 0 b\n0 1 a\n0\n").start == "1"


def test_label_0_is_epsilon_unless_it_is_in_the_alphabet(read):
    text = "0 1 0\n1 2 1\n2\n"
    with pytest.warns(hw.HardwireWarning, match="alphabet="):
        assert language(read(text)) == {"1"}
    assert language(read(text, alphabet="01")) == {"01"}
    assert language(read(text, alphabet="1")) == {"1"}


def test_outputs_make_a_mealy_machine(read):
    assert read("0 0 a x\n0 0 b <eps>\n0\n").run("ab").outputs == ("x", "")
    assert read("0 0 a 1\n0 0 b 2\n0\n", kind="mealy").run("ab").outputs == ("1", "2")


def test_a_space_between_tabs_is_a_symbol(read):
    assert language(read("0\t1\ta\ta\n1\t0\t \t \n0\n"), 3) == {"", "a "}


def test_an_epsilon_by_another_name_is_pointed_out(read):
    with pytest.warns(hw.HardwireWarning, match="'eps' is read as a symbol"):
        read("0 1 eps\n1\n")


def test_a_dash_for_the_next_state_leaves_the_move_out(read):
    assert read(".i 1\n.o 1\n0 a a 1\n1 a - -\n").transitions == {"a": {"0": ("a", "1")}}


def test_ignored_weights_are_mentioned(read):
    with pytest.warns(hw.HardwireWarning, match="line 1: the weight 0.5 is ignored"):
        assert language(read("0 1 a 0.5\n1\n")) == {"a"}


def test_kiss_rows_for_any_state_apply_only_where_the_state_has_none(read):
    machine = read(".o 1\n.i 2\n1- * a 1\n11 a b 0\n10 b * -\n00 ANY b -\n")
    assert machine.start == "a"
    assert machine.transitions == {
        "a": {"00": ("b", "-"), "10": ("a", "1"), "11": ("b", "0")},
        "b": {"00": ("b", "-"), "11": ("a", "1")},
    }


def test_overlapping_kiss_rows_give_the_output_that_satisfies_both(read):
    machine = read(".i 2\n.o 2\n1- a a 1-\n-1 a a -0\n")
    assert machine.run(["10", "01", "11"]).outputs == ("1-", "-0", "10")


def test_a_blif_model_around_the_table_is_passed_over(read):
    table = ".i 1\n.o 1\n.r 7\n0 3 7 1\n"
    wrapped = f".model m\n.inputs x\n.start_kiss\n{table}.end_kiss\n.names x y\n1 1\n.end\n"
    assert read(wrapped) == read(table)


def test_a_kiss_file_that_lacks_promised_rows_warns(read):
    with pytest.warns(hw.HardwireWarning, match="promises 2 rows, but there are 1"):
        read(".i 1\n.o 1\n.p 2\n0 a a 1\n")


REFUSED = {
    "flag diacritic": "0 1 @P.case.upper@ @P.case.upper@\n1\n",
    "table of symbols": "<eps> 0\na 1\n",
    "outputs or weights": "0 0 a 1\n0 0 b 2\n0\n",
    "line 1: 'My small automaton' is neither": "My small automaton\n0 1 a\n1\n",
    "line 2: 'b' stands where a weight belongs": "0 1 a\n1 1 b b\n",
    "two moves on the input 'a'": "0 0 a x\n0 0 a y\n",
    r"input '11'.*\(line 3\).*\(line 4\)": ".i 2\n.o 1\n1- a a 1\n-1 a b 1\n",
    "Rows that overlap must agree": ".i 1\n.o 1\n- a a 1\n1 a a 0\n",
    "line 3: the input '1' must be 2": ".i 2\n.o 1\n1 a a 1\n",
    "reset state 'b'": ".i 1\n.o 1\n.r b\n1 a a 1\n",
    "no .o line": ".i 1\n1 a a 1\n",
    "follows the end": ".i 1\n.o 1\n1 a a 1\n.e\n0 a a 1\n",
    "27 input bits.*HARDWIRE_MAX_SYMBOLS": f".i 27\n.o 1\n{'-' * 27} a a 1\n",
    "unrelated to KISS2": "s0 -- in / out -> s1\n",
}


@pytest.mark.parametrize("reason", REFUSED)
def test_a_faulty_table_is_refused_with_its_place(read, reason):
    with pytest.raises(hw.HardwireError, match=reason):
        read(REFUSED[reason])
