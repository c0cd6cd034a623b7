import json
import shutil
import subprocess

import pytest

import hardwire as hw
from hardwire.formats.dot.syntax import parse_graph
from tests.formats.machine_files import language

pytestmark = pytest.mark.filterwarnings("error::hardwire.HardwireWarning")

AWKWARD = r"""/* a { remark */ DiGraph "two words" {
# a preprocessor line
  rankdir=LR label="" graph [fontsize=9]
  NODE [shape=doublecircle]; 0 -1.5 "a b"
  node [shape=circle] edge [label=default]
  0->nodes->é[label=x color=red,style=bold;]  // a chain
  "a b":n:s -> {p q} [label="say \"hi\"" + " ]"] [color=blue]
  subgraph cluster { node [shape=box] edge [label=inner] r -> s; 0 }
  t [shape=point] [label=late] t -> r [label="split \
line"] s -> t [ /* ] */ ]
  {r s} -> u
  v, w:n [shape=egg] v, w -> u, r
}"""


def graph(body):
    return f"digraph {{\n__start0 -> a\n{body}\n}}"


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_the_syntax_means_what_it_means_to_graphviz():
    done = subprocess.run(["dot", "-Tdot_json"], input=AWKWARD.encode(), capture_output=True)
    theirs, ours = json.loads(done.stdout), parse_graph(AWKWARD)
    nodes = theirs["objects"]
    shapes = {node["name"]: node["shape"] for node in nodes[theirs["_subgraph_cnt"] :]}
    assert {name: node["shape"] for name, node in ours.nodes.items()} == shapes
    assert sorted((e.source, e.target, e.attributes["label"]) for e in ours.edges) == sorted(
        (nodes[e["tail"]]["name"], nodes[e["head"]]["name"], e["label"]) for e in theirs["edges"]
    )


@pytest.mark.parametrize(
    "start",
    [
        "init [shape=point]; b -> b [label=y]; init -> a",
        '"" [shape=none]; b -> b [label=y]; "" -> a [label=Start]',
        "a [color=red]; a -> b [label=x]; b -> b [label=y]",
    ],
)
def test_the_start_is_found_as_people_mark_it(read, start):
    machine = read(f"digraph {{ {start}; a -> b [label=x]; b [peripheries=2] }}")
    assert (machine.start, len(machine.states), language(machine, 2)) == ("a", 2, {"x", "xy"})


def test_an_unmarked_start_is_the_source_of_the_first_edge(read):
    with pytest.warns(hw.HardwireWarning, match="taken to be 'b'"):
        assert read('digraph { a; b -> a [label="x/y"] }').start == "b"


def test_a_visible_node_is_taken_for_the_start_marker_only_with_a_warning(read):
    with pytest.warns(hw.HardwireWarning, match="'begin' has only edges with no label"):
        assert read('digraph { begin -> a; a -> a [label="x/y"] }').states == ("a",)


def test_an_nfa_may_have_several_starts_and_lambda_moves(read):
    text = graph('__start1 -> b; c [shape=doublecircle]; a -> c [label=x]; b -> c [label="ε"]')
    assert language(read(text, kind="nfa")) == {"x", ""}
    with pytest.warns(hw.HardwireWarning, match="--kind nfa"):
        assert language(read(text)) == {"x", "ε"}


def test_a_mealy_label_splits_at_its_first_slash_and_at_line_breaks(read):
    machine = read(
        graph(r'a -> a [label="A(1,2) | b / x/y\n0/ "]; a -> a [label=<&lt;<BR/>&amp;>]')
    )
    assert machine.transitions["a"] == {"A(1,2) | b": ("a", "x/y"), "0": ("a", ""), "<": ("a", "&")}


def test_a_list_of_symbols_is_one_symbol_until_the_option_says_otherwise(read):
    text = graph('a [shape=doublecircle]; a -> a [label="0, 1"]')
    with pytest.warns(hw.HardwireWarning, match="comma_labels"):
        assert read(text).alphabet == ("0, 1",)
    assert read(text, comma_labels="alternatives").alphabet == ("0", "1")


@pytest.mark.parametrize("label", ["a|x/y", "{ a | x/y }", "0 / x/y"])
def test_a_moore_output_follows_the_first_separator(read, label):
    assert read(graph(f'a [label="{label}"]')).outputs == {"a": "x/y"}


def test_a_dfa_with_no_accepting_state_is_read_with_a_warning(read):
    with pytest.warns(hw.HardwireWarning, match="language is empty"):
        assert language(read(graph("a [label=a]; a -> a [label=x]"))) == set()


def test_a_slash_can_be_a_symbol(read):
    assert language(read(graph('a [shape=doublecircle]; a -> a [label="/"]')), 1) == {"", "/"}
    assert read(graph('a -> a [label="GET /"]'), kind="dfa").alphabet == ("GET /",)


@pytest.mark.parametrize("label", ["x/1, y/0", "x / 1; y / 0", r"x/1,\ny/0"])
def test_a_list_of_moves_is_one_move_until_the_option_says_otherwise(read, label):
    text = graph(f'a -> a [label="{label}"]')
    with pytest.warns(hw.HardwireWarning, match="comma_labels"):
        assert read(text).alphabet == ("x",)
    assert read(text, comma_labels="alternatives").run("xy").outputs == ("1", "0")


@pytest.mark.parametrize("label", ["[a-z]", "0 | 1", "eps", "&lambda;"])
def test_a_symbol_that_looks_like_something_else_warns_until_the_alphabet_has_it(read, label):
    text = graph(f'a [shape=doublecircle]; a -> a [label="{label}"]')
    with pytest.warns(hw.HardwireWarning, match="line 3: .* is read as (one|a) symbol"):
        doubted = read(text)
    assert read(text, alphabet=[label]) == doubted


def test_a_move_goes_where_its_arrow_points(read):
    machine = read(graph('b -> a [label="x/1" dir=back]; b -> c [label="y/2" dir=both]'))
    assert machine.run("xyyx") == hw.Run(outputs=("1", "2", "2"), stuck_at=3)


@pytest.mark.parametrize("label", [r'"a\n1"', "<a<br/>1>", '"{{a|1}}"', '"{p,q}|1"'])
def test_a_moore_output_is_told_from_the_name_and_the_frame(read, label):
    assert read(graph(f"a [label={label}]"), kind="moore").outputs == {"a": "1"}


REFUSED = {
    "'a' has an output, but others": graph('a [shape=record label="a|1"]; b [peripheries=2]'),
    "may end in a probability.*--kind mealy": graph('a -> a [label="x/port:1"]'),
    "label 'on' of 'a' may be an output.*--kind moore": graph("a [label=on]; a -> a [label=x]"),
    "line 4: the label 'y' has no output": graph('a -> a [label="x/1"]\na -> a [label=y]'),
    r"two moves on the input 'x'.*\(line 3\).*\(line 4\)": graph(
        'a -> a [label="x/1"]\na -> a [label="x/2"]'
    ),
    "'x/y:0.8' gives a probability": graph('a -> a [label="x/y:0.8"]; a -> b [label="x/z:0.2"]'),
    "'0.5' gives a probability": graph("a -> a [label=0.5]; a -> b [label=0.5]"),
    "line 3: the edge from 'a' to 'b' has no input": graph("a -> b"),
    "--kind dpda": graph('a -> a [label="x / push(y)"]'),
    "no start state": "digraph { __start0; a -> a [label=x] }",
    "is a 'digraph'": "graph { a -- b }",
    "cut short": graph("a")[:-1],
    "one graph": graph("a") * 2,
    "line 3: cannot read the attribute": graph("a -> a [label=x+y]"),
    "line 3, column 8": graph('a -> a [label="x]'),
}


@pytest.mark.parametrize("reason", REFUSED)
def test_a_graph_that_is_no_machine_or_could_be_two_is_refused(read, reason):
    with pytest.raises(hw.HardwireError, match=reason):
        read(REFUSED[reason])
