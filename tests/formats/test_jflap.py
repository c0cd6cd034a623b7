import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hardwire as hw
from tests.formats.machine_files import STACK, TURING, jflap, jflap8, language, read_text, words

pytestmark = pytest.mark.filterwarnings("error::hardwire.HardwireWarning")


def fa(*labels):
    return jflap("fa", ["read"], *((0, 1, label) for label in labels))


def test_version_4_has_no_automaton_element(read):
    assert read(fa("a").replace("<automaton>", "").replace("</automaton>", "")) == read(fa("a"))


def test_ids_not_names_join_the_states(read):
    text = fa("a").replace('id="0"', 'id="0" name="1"').replace('id="1"', 'id="1" name="1"')
    assert read(text).transitions == {"1": {"a": "1#1"}, "1#1": {}, "q2": {}}


def test_a_label_is_a_string_in_which_a_space_is_a_symbol(read):
    assert language(read(fa("ab", "a", " ", "", "ac"))) == {"ab", "a", " ", "", "ac"}


def test_a_comma_is_a_symbol_until_the_option_says_otherwise(read):
    with pytest.warns(hw.HardwireWarning, match=r"line 5.*'a, b'.*--comma-labels alternatives"):
        assert language(read(fa("a, b"))) == {"a, b"}
    assert language(read(fa("a, b"), comma_labels="literal")) == {"a, b"}
    machine = read(fa("a, b,λ,[x-y]", ","), comma_labels="alternatives")
    assert language(machine, 2) == {"a", "b", "", "x", "y", ","}


def test_lambda_moves_follow_a_range(read):
    assert language(read(jflap("fa", ["read"], (0, 2, "[a-c]"), (2, 1, "")))) == set("abc")


@pytest.mark.parametrize(
    ("label", "words", "doubt"),
    [
        ("[a-cX-Z]", set("abc"), r"as the range \[a-c\]"),
        ("[other]", set(), "which is empty"),
        ("0-9", {"0-9"}, "looks like a pattern"),
        ("e\u0301", {"e\u0301"}, "a further symbol"),
        ("λ", {"λ"}, "reads it as a symbol"),
        ("eps", {"eps"}, "For the empty string"),
        ("a ", {"a "}, "the space in the label"),
        ("[", {"["}, "read as a symbol"),
    ],
)
def test_a_label_that_means_something_else_to_jflap_warns(read, label, words, doubt):
    with pytest.warns(hw.HardwireWarning, match=doubt):
        assert language(read(fa(label))) == words


def test_a_moore_state_gives_the_output_and_the_transition_does_not(read):
    machine = read(jflap("moore", ["read", "transout"], (0, 1, "a", "stale")))
    assert machine.run("aa") == hw.Run(outputs=("o0", "o1"), stuck_at=1)


def test_a_transducers_long_label_gives_its_output_last(read):
    with pytest.warns(hw.HardwireWarning, match="last of them"):
        machine = read(jflap("mealy", ["read", "transout"], (0, 0, "ab", "x"), (0, 0, "aa", "yz")))
    assert machine.run("abaa").outputs == ("", "x", "", "yz")


def test_a_pushdown_file_with_no_final_state_accepts_by_empty_stack(read):
    text = jflap("pda", STACK, (0, 1, "a", "Z", "xy"), (1, 1, "bb", "xy", ""), final=())
    with pytest.warns(hw.HardwireWarning, match="accept_by='empty_stack'"):
        assert language(read(text)) == {"abb"}
    assert language(read(text, accept_by="final_state")) == set()


def test_a_textbook_bottom_marker_is_pointed_out(read):
    text = jflap("pda", STACK, (0, 1, "a", "Z0", "Z0"))
    with pytest.warns(hw.HardwireWarning, match="initial_stack='Z0'"):
        assert language(read(text)) == set()
    assert language(read(text, initial_stack="Z0")) == {"a"}


def test_wildcards_take_symbols_that_the_file_never_names(read):
    moves = [(0, 0, "!", "~", "R"), (0, 2, "□", "", "L"), (2, 1, "!a", "x", "S")]
    machine = read(jflap("turing", TURING, *moves))
    assert machine.run("ж7").tape == ("ж", "x")
    assert (machine.run("7").accept, machine.run("7a").accept) == (True, False)


def test_a_variable_carries_a_symbol_along(read):
    moves = [(0, 2, "a,b}w", "", "R"), (2, 2, "!", "~", "R"), (2, 1, "", "w", "S")]
    machine = read(jflap("turing", TURING, *moves))
    assert ["".join(machine.run(word).tape) for word in ("abb", "baa")] == ["bba", "aab"]
    assert machine.run("ab").state == "q1"


def test_a_block_transition_neither_writes_nor_moves(read):
    text = jflap("turingbb", ["read"], (0, 1, "~"), tag="block")
    run = read(text.replace("<transition>", '<transition block="true">')).run("ab")
    assert (run.accept, run.tape, run.head) == (True, ("a", "b"), 0)


def test_version_8_transducers_keep_their_outputs_apart(read):
    def said(q, output, more=""):
        state = f"<state><name>q{q}</name><id>{q}</id></state>"
        return f"<output_func>{state}{more}<output>{output}</output></output_func>"

    moore = jflap8("moore_machine", ["input"], (0, 1, "a"), output_set=said(1, "y") + said(0, "x"))
    assert read(moore).run("a").outputs == ("x", "y")
    outputs = said(0, "x", "<input>a</input>") + said(0, "y", "<input>b</input>")
    mealy = jflap8("mealy_machine", ["input"], (0, 0, "a"), (0, 0, "b"), output_set=outputs)
    assert read(mealy).run("ba").outputs == ("y", "x")


def test_version_8_states_its_bottom_marker_and_its_symbols(read):
    text = jflap8(
        "pda",
        ["input", "pop", "push"],
        (0, 1, "ifi", "$", ""),
        BOS_symbol="<value>$</value>",
        input_alph="<symbol>i</symbol><symbol>if</symbol><symbol>unused</symbol>",
    )
    machine = read(text)
    assert machine.alphabet == ("i", "if", "unused")
    assert machine.run(["if", "i"]) == hw.Run(accept=True, stack=())


def test_version_8_numbers_its_tapes_from_0(read):
    parts = ["tapes", *(f"{part}{tape}" for tape in (0, 1) for part in TURING)]
    moves = [(0, 0, 2, "a", "□", "R", "□", "a", "L"), (0, 1, 2, "□", "□", "S", "□", "□", "S")]
    run = read(jflap8("turing", parts, *moves, blank_symbol="<value>□</value>")).run("aa")
    assert (run.accept, run.tapes) == (True, ((), ("a", "a")))


def expression(text):
    return f"<structure><type>re</type><expression>{text}</expression></structure>"


def joined(template, python_template):
    return lambda *parts: (
        template.format(*(part[0] for part in parts)),
        python_template.format(*(part[1] for part in parts)),
    )


expressions = st.recursive(
    st.sampled_from([("a", "a"), ("b", "b"), ("$", r"\$"), ("λ", ""), ("!", ""), ("a**", "a*")]),
    lambda inner: (
        st.builds(joined("{}{}", "{}{}"), inner, inner)
        | st.builds(joined("{}+{}", "{}|{}"), inner, inner)
        | st.builds(joined("({})", "({})"), inner)
        | st.builds(joined("({})*", "({})*"), inner)
    ),
    max_leaves=6,
)


@given(expressions)
def test_in_a_regular_expression_plus_is_union_and_lambda_is_empty(tmp_path_factory, pair):
    machine = read_text(tmp_path_factory.getbasetemp(), expression(pair[0]), alphabet="ab$")
    for word in map("".join, words("ab$", 4)):
        assert machine.run(word).accept == bool(re.fullmatch(pair[1], word))


def test_another_notations_operator_in_an_expression_is_a_symbol_with_a_warning(read):
    with pytest.warns(hw.HardwireWarning, match=r"reads '\|' .* as a symbol"):
        assert language(read(expression("a|b"))) == {"a|b"}
    assert language(read(expression("a|b"), labels="literal")) == {"a|b"}
    assert language(read(expression("a!"), alphabet="a!")) == {"a!"}


def test_version_8_declares_an_expressions_symbols(read):
    text = """<structure type="regex">
    <structure type="input_alph"><symbol>if</symbol><symbol>x</symbol><symbol>y</symbol></structure>
    <structure type="expression"><expression>if*x+λ</expression></structure></structure>"""
    assert (
        read(text).counterexample(hw.from_regex("if* x |", ["if", "x", "y"], tokens=True)) is None
    )


BLOCK = jflap("turing", TURING, tag="block").replace("<initial/>", "<initial/><tag>shift</tag>")
REFUSED = {
    "grammar": "<structure><type>grammar</type></structure>",
    "regular expression is empty": "<structure><type>re</type></structure>",
    "ends in '\\+'": expression("ab+"),
    "'\\*' at column 3 has nothing before": expression("a+*"),
    "never closed": expression("(a"),
    "column 2 closes nothing": expression("a)("),
    "MAX_NESTING": expression("(" * 999 + "a" + ")" * 999),
    "L-system": "<structure><type>lsystem</type></structure>",
    "pumping lemma": "<structure><type>regular pumping lemma</type></structure>",
    "made of building blocks": '<structure type="block_tm"/>',
    "line 2: state 'q0' is the building block 'shift'": BLOCK.replace(
        "</automaton>", '<shift><block id="0"><initial/></block></shift></automaton>'
    ),
    "line 5: the transition has <label>": jflap("fa", ["label"], (0, 1, "a")),
    "<pop> belongs to the type 'pda'": jflap("fa", STACK, (0, 1, "a", "Z", "")),
    "out of place": fa("a").replace("<tr", "<all><tr").replace("</auto", "</all></auto"),
    "whatever <final> holds": fa("a").replace("<final/>", "<final>false</final>"),
    "picture": '<svg xmlns="http://www.w3.org/2000/svg"/>',
    "line 5.*id '7', which no state has": jflap("fa", ["read"], (0, 7, "a")),
    "belongs to two states": fa("a").replace('id="2"', 'id="1"'),
    "second initial": fa("a").replace("<final/>", "<initial/>"),
    r"line 5.*fails on '\[.\]'": fa("[.]"),
    "line 5, column .*not valid XML": fa("<"),
    "lambda move": jflap("mealy", ["read", "transout"], (0, 1, "", "x")),
    "two moves on the input 'a', 'ab'": jflap("moore", ["read"], (0, 1, "a"), (0, 1, "ab")),
    "nondeterministic.*anything": jflap("turing", TURING, (0, 1, "~", "", "L"), (0, 1, *"aaR")),
    "reads 'a,b'.*comma_labels": jflap("turing", TURING, (0, 1, "a,b", "", "L")),
    "direction 'X'": jflap("turing", TURING, (0, 1, "a", "", "X")),
    "from 1 to 1": jflap("turing", ['read tape="2"'], (0, 1, "a")),
}


@pytest.mark.parametrize("reason", REFUSED)
def test_a_file_that_cannot_be_compiled_is_refused_by_name(read, reason):
    with pytest.raises(hw.HardwireError, match=reason):
        read(REFUSED[reason])
