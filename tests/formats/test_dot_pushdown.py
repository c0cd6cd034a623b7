"""Pushdown automata drawn with the textbooks' labels."""

import pytest
from automata.pda.dpda import DPDA as TheirDPDA

import hardwire as hw
from tests.formats.machine_files import language, words

pytestmark = pytest.mark.filterwarnings("error::hardwire.HardwireWarning")

ANBN = {"ab", "aabb", "aaabbb"}


def drawing(*edges, accepting="f [shape=doublecircle]"):
    lines = [f'{source} -> {target} [label="{label}"]' for source, target, label in edges]
    return "\n".join(["digraph { i [shape=point]; i -> p", accepting, *lines, "}"])


def anbn(form, bottom="Z", counter="A", glue="", nothing="ε"):
    moves = [
        ("p", "p", "a", bottom, counter + glue + bottom),
        ("p", "p", "a", counter, counter + glue + counter),
        ("p", "q", "b", counter, nothing),
        ("q", "q", "b", counter, nothing),
        ("q", "f", nothing, bottom, bottom),
    ]
    return drawing(*((source, target, form.format(*label)) for source, target, *label in moves))


@pytest.mark.parametrize(
    "text",
    [
        anbn("{}, {} | {}"),
        anbn("({}, {} / {})"),
        anbn("{},{}/{}", bottom="Z0"),
        anbn("{},{}/{}", bottom="Z0", counter="0"),
        anbn("{}, {} → {}", bottom="$", nothing="ɛ"),
        anbn("{}, {} -> {}", bottom="Z_0", nothing="eps"),
        anbn("{} , {} ; {}", bottom="Z₀", nothing="λ"),
        anbn("{}; {} &rarr; {}", bottom="bottom", counter="item", glue=" ", nothing="&epsilon;"),
        anbn("{}, {} | {}", bottom="bottom", counter="item"),
    ],
)
def test_each_textbooks_notation_gives_the_same_language(read, text):
    machine = read(text)
    assert (language(machine, 6), len(machine.stack_alphabet)) == (ANBN, 2)


def test_three_parts_between_commas_need_the_kind(read):
    with pytest.warns(hw.HardwireWarning, match="comma_labels"):
        read(anbn("{}, {}, {}"))
    assert language(read(anbn("{}, {}, {}"), kind="dpda"), 6) == ANBN


def test_sipsers_machines_start_with_an_empty_stack(read):
    text = drawing(
        ("p", "q", "ε, ε → $"),
        ("q", "q", "a, ε → A"),
        ("q", "r", "b, A → ε"),
        ("r", "r", "b, A → ε"),
        ("r", "f", "ε, $ → ε"),
    )
    assert (language(read(text), 6), read(text).initial_stack) == (ANBN, ())


def test_a_label_may_have_several_lines_and_pop_several_symbols(read):
    text = drawing(("p", "p", r"a, ε / A\nb, ε / B"), ("p", "f", "c, AB / ε"))
    html = text.replace(r'"a, ε / A\nb, ε / B"', "<a, ε / A<br/>b, ε / B>")
    assert language(read(text), 3) == {"bac"}
    assert read(html) == read(text)


@pytest.mark.parametrize(
    "label", ["a,Z/AZ; a,A/AA", "a, Z -> AZ, a, A -> AA", "(a,Z/AZ) | (a,A/AA)"]
)
def test_moves_may_share_a_line(read, label):
    rest = [("p", "q", "b,A/ε"), ("q", "q", "b,A/ε"), ("q", "f", "ε,Z/Z")]
    assert language(read(drawing(("p", "p", label), *rest)), 6) == ANBN


def test_parentheses_may_be_the_symbols(read):
    text = drawing(("p", "p", r"(,Z/(Z\n(,(/((\n),(/ε"), ("p", "f", "#,Z/Z"))
    assert language(read(text), 3) == {"#", "()#"}


@pytest.mark.parametrize(
    ("push", "cause"),
    [
        ("pop", "'pop' looks like an action"),
        ("push A", "'push' looks like an action"),
        ("no change", "'no change' looks like an action"),
        ("e", "'e' may stand for nothing"),
        ("-", "'-' may stand for nothing"),
    ],
)
def test_a_word_for_an_action_is_not_pushed(read, push, cause):
    with pytest.raises(hw.HardwireError, match=f"line 3: .*{cause}"):
        read(drawing(("p", "f", f"a, Z / {push}")))


def test_automata_libs_labels_give_its_own_verdicts(read):
    theirs = TheirDPDA(
        states={"p", "q", "f"},
        input_symbols={"a", "b", "c"},
        stack_symbols={"0", "1", "2"},
        transitions={
            "p": {
                "a": {top: ("p", ("1", top)) for top in "012"},
                "b": {top: ("p", ("2", top)) for top in "012"},
                "c": {top: ("q", (top,)) for top in "012"},
            },
            "q": {"a": {"1": ("q", "")}, "b": {"2": ("q", "")}, "": {"0": ("f", ("0",))}},
        },
        initial_state="p",
        initial_stack_symbol="0",
        final_states={"f"},
    )
    edges = [(p, q, theirs._get_edge_name(*parts)) for p, q, parts in theirs.iter_transitions()]
    ours = read(drawing(*edges))
    assert "abcba" in language(ours, 5)
    for word in map("".join, words("abc", 5)):
        assert ours.run(word).accept == theirs.accepts_input(word)


def test_what_a_drawing_cannot_say_is_warned_of_or_asked_for(read):
    emptied = [("p", "p", "a, Z0 | ε"), ("p", "f", "b, Z0 | Z0")]
    with pytest.warns(hw.HardwireWarning, match="can empty the stack.*final_state_or_empty_stack"):
        assert language(read(drawing(*emptied))) == {"b"}
    with pytest.warns(hw.HardwireWarning, match="accepts by empty stack"):
        assert language(read(drawing(*emptied, accepting=""))) == {"a"}
    with pytest.warns(hw.HardwireWarning, match="taken to start as 'A'.*--initial-stack"):
        assert language(read(drawing(("p", "f", "a, A | B"), ("f", "p", "b, B | A"))), 2) == {"a"}
    two_bottoms = drawing(("p", "f", "a, Y0 | Y0"), ("p", "f", "b, Z0 | Z0"))
    with pytest.raises(hw.HardwireError, match=r"any of \['Y0', 'Z0'\].*--initial-stack"):
        read(two_bottoms)
    assert language(read(two_bottoms, initial_stack="Z0")) == {"b"}


def test_a_mealy_machine_with_lists_of_inputs_is_still_one(read):
    text = drawing(("p", "p", "a,b/x"), accepting="")
    assert read(text, comma_labels="alternatives").run("ab").outputs == ("x", "x")
    with pytest.warns(hw.HardwireWarning, match="--kind dpda.*--comma-labels"):
        assert isinstance(read(text), hw.Mealy)


def test_a_label_of_another_form_among_them_does_not_pass_in_silence(read):
    text = drawing(("p", "p", "a, Z | AZ"), ("p", "f", "b"))
    with pytest.warns(hw.HardwireWarning) as caught:
        read(text)
    assert "--kind dpda" in str(caught[-1].message)
    with pytest.raises(hw.HardwireError, match="line 4: the label 'b' is not of the form"):
        read(text, kind="dpda")
