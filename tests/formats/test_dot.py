import json
import random
import shutil
import subprocess

import pytest

import hardwire as hw
from hardwire.formats.dot.labels import drawn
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
ENTITIES = r"""digraph {
  a -> b [label="&#x6d;&#109;&#X6D;&amp;&lt;&epsilon;&amp;lt;"]
  a -> c [label="a&not &ltx a&&b &AMP; &apos; &nosuch; &#955;"]
  a -> d [label="one&#92;ntwo\lthree\\n"]
  a -> e [label=<&amp;lt;&lambda;<br/>&#65;>]
}"""
needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")


def by_graphviz(text):
    """Each node's shape, and each edge with its label and the lines that are drawn for it."""
    done = subprocess.run(["dot", "-Tjson"], input=text.encode(), capture_output=True, check=True)
    drawing = json.loads(done.stdout)
    nodes = drawing.get("objects", [])
    shapes = {node["name"]: node.get("shape") or None for node in nodes[drawing["_subgraph_cnt"] :]}
    return shapes, [
        (
            nodes[edge["tail"]]["name"],
            nodes[edge["head"]]["name"],
            edge.get("label", ""),
            [part["text"] for part in edge.get("_ldraw_", []) if part["op"] == "T"],
        )
        for edge in drawing.get("edges", [])
    ]


def assert_as_in_graphviz(text):
    (shapes, edges), ours = by_graphviz(text), parse_graph(text)
    assert {name: node.get("shape") for name, node in ours.nodes.items()} == shapes, text
    labelled = [(e.source, e.target, e.attributes.get("label", "")) for e in ours.edges]
    assert sorted(labelled) == sorted(edge[:3] for edge in edges), text


def statements(generator, depth=0):
    """Random statements, in which a few names of nodes and of subgraphs keep recurring."""
    pick = generator.choice

    def end():
        if depth < 2 and generator.random() < 0.3:
            return (
                f"{pick(['subgraph s', 'subgraph t', ''])} {{ {statements(generator, depth + 1)} }}"
            )
        return pick("abcdefgh")

    forms = [
        lambda: f"node [shape={pick(['box', 'egg', 'doublecircle'])}]",
        lambda: f"edge [label={pick('uvw')}]",
        lambda: f"{end()} -> {end()} {pick(['', '[label=x]', '[label=y]', '[color=red]'])}",
        lambda: f"{pick('abcd')} [shape=circle]",
        end,
    ]
    return "; ".join(pick(forms)() for _ in range(generator.randint(0, 4 if depth else 12)))


def graph(body):
    return f"digraph {{\n__start0 -> a\n{body}\n}}"


@needs_graphviz
def test_the_syntax_means_what_it_means_to_graphviz():
    assert_as_in_graphviz(AWKWARD)


@needs_graphviz
@pytest.mark.parametrize("count", [12, pytest.param(1000, marks=pytest.mark.sweep)])
def test_strict_and_reopened_subgraphs_mean_what_they_mean_to_graphviz(count):
    generator = random.Random(count)
    for number in range(count):
        kind = "strict digraph" if number % 2 else "digraph"
        assert_as_in_graphviz(f"{kind} {{ {statements(generator)} }}")


@needs_graphviz
@pytest.mark.parametrize("kind", ["digraph", "strict digraph"])
def test_a_key_names_an_edge_as_in_graphviz(kind):
    edges = "a -> b [key=1 label=x]; a -> b [key=1 label=y]; a -> b [key=2 label=z]"
    assert_as_in_graphviz(f"{kind} {{ {edges}; b -> a [key=1 label=w] }}")


@needs_graphviz
def test_a_label_is_the_text_that_graphviz_draws():
    ours = [drawn(edge.attributes["label"]).split("\n") for edge in parse_graph(ENTITIES).edges]
    assert ours == [edge[3] for edge in by_graphviz(ENTITIES)[1]]


def test_entities_are_decoded_in_symbols_and_outputs_unless_the_alphabet_lists_them(read):
    text = graph('a [label="a|x&#124;y"]; a -> a [label="&#x6d;"]')
    assert (read(text).alphabet, read(text).outputs) == (("m",), {"a": "x|y"})
    assert read(text, alphabet=["&#x6d;"]).alphabet == ("&#x6d;",)


def test_a_reopened_subgraph_keeps_its_defaults(read):
    text = "subgraph f { node [shape=doublecircle]; b } c; subgraph f { d } a -> c [label=x]"
    assert read(graph(text)).accepting == ("b", "d")


def test_an_edge_that_strict_hides_is_left_out_with_a_warning(read):
    text = "strict " + graph("b [peripheries=2]; a -> b [label=x]\na -> b [label=y]")
    with pytest.warns(hw.HardwireWarning, match="line 3: .* 'x' is left out.*'strict'"):
        assert language(read(text)) == {"y"}
    assert language(read(text.replace("label=y", "color=red"))) == {"x"}


PLAIN = "go [shape=point]; go -> p; q [shape=doublecircle]; p -> q [label=x]; q -> r [label=y]"


@pytest.mark.parametrize(
    "decoration",
    [
        "go -> q [style=invis]",
        'r -> p [label=spacer, style="dashed,invis"]',
        "{ edge [style=invis]; p -> q -> r }",
        "pad [style=invis]; pad -> q [style=invis]",
        'title [shape=plaintext, label="Words with one x"]; title -> q [style=invis]',
        'remark [shape=note, label="a|b"]',
        'Legend [shape=record, label="{circle | state}"]',
        "k1 [shape=plaintext]; k2 [shape=plaintext]; k1 -> k2 [color=red]",
        "subgraph cluster_legend { i [shape=point]; f [peripheries=2]; i -> f -> f [label=a] }",
        'subgraph cluster_0 { label="Key:"; from -> to [label="a move"] } to -> p [style=invis]',
    ],
)
def test_what_is_there_only_for_the_drawing_changes_nothing(read, decoration):
    assert read(f"digraph {{ {PLAIN}; {decoration} }}") == read(f"digraph {{ {PLAIN} }}")


def test_states_are_not_mistaken_for_decoration(read):
    inside = read(f"digraph {{ subgraph cluster_key {{ {PLAIN} }} }}")
    outlineless = read(f"digraph {{ node [shape=plaintext]; {PLAIN}; r -> key [label=z] }}")
    unreachable = read(f"digraph {{ {PLAIN}; u -> v [label=z] }}")
    assert [machine.states for machine in (inside, outlineless, unreachable)] == [
        ("p", "q", "r"),
        ("p", "q", "r", "key"),
        ("p", "q", "r", "u", "v"),
    ]


def test_a_start_that_only_an_invisible_edge_marks_is_kept(read):
    text = 'digraph { b -> a [label="x/y"]; NAME [shape=point]; NAME -> a [style=invis] }'
    assert read(text.replace("NAME", "__start0")).start == "a"
    with pytest.warns(hw.HardwireWarning, match="from the invisible edge"):
        assert read(text).start == "a"


def test_a_label_beside_its_edge_counts(read):
    assert language(read(graph("b [peripheries=2]; a -> b [xlabel=x]"))) == {"x"}


def test_several_slashes_warn_until_the_alphabet_says_where_the_input_ends(read):
    text = graph('a -> a [label="GET /in/200"]')
    with pytest.warns(hw.HardwireWarning, match="several slashes.*alphabet="):
        assert read(text).alphabet == ("GET",)
    assert read(text, labels="literal").alphabet == ("GET",)
    assert read(text, alphabet=["GET /in"]).run(["GET /in"]).outputs == ("200",)


def test_a_turing_machines_labels_do_not_pass_for_outputs(read):
    with pytest.warns(hw.HardwireWarning, match="looks like a Turing machine's"):
        read(graph('a -> a [label="0/1,R"]; a -> b [label="_/_, L"]'))


def test_flexfringes_counts_say_which_states_accept(read):
    text = """digraph DFA { -1 [label="root" shape=box]; I -> -1;
    -1 [label="-1 #9 fin: 0:2 , \n path: 1:7 , "]; -1 -> 4 [label="a "]; -1 -> 5 [label="b "];
    4 [label="4 #5 fin: 1:5 , \n path: "]; 5 [label="5 #2 fin: \n path: 1:2 , "];
    5 -> 4 [label="a "] }"""
    with pytest.warns(hw.HardwireWarning) as caught:
        assert language(read(text)) == {"a", "ba"}
    assert "FlexFringe" in str(caught[-1].message)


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
    machine = read(graph(r'a -> a [label="A(1,2) go / x/y\n0/ "]; a -> a [label=<&lt;<BR/>&amp;>]'))
    assert machine.transitions["a"] == {"A(1,2) go": ("a", "x/y"), "0": ("a", ""), "<": ("a", "&")}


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


@pytest.mark.parametrize("label", ["[a-z]", "0 | 1", "eps", "λ"])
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
