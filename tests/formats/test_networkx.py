import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hardwire as hw
from tests.formats.machine_files import SAMPLES, language

pytestmark = pytest.mark.filterwarnings("error::hardwire.HardwireWarning")


def assert_comes_back(machine):
    graph = machine.to_networkx()
    assert isinstance(graph, nx.MultiDiGraph)
    assert tuple(graph) == machine.states
    assert hw.read(graph) == machine


@pytest.mark.parametrize("sample", SAMPLES)
def test_every_kind_of_machine_comes_back_from_its_graph(read, sample):
    assert_comes_back(read(SAMPLES[sample]))


@given(st.integers(0, 999))
def test_random_machines_come_back_from_their_graphs(seed):
    for kind in ("dfa", "moore", "mealy", "dpda", "turing"):
        assert_comes_back(getattr(hw.catalog, f"random_{kind}")(4, seed=seed))


def test_names_that_mean_something_in_a_drawing_come_back_too():
    row = dict.fromkeys(["ε", "a,b", "a & b", "x/y"], "__start0")
    odd = {"__start": {}, "__start0": row}
    assert_comes_back(hw.DFA(odd, start="__start0", accepting=[], alphabet=["unused", *row]))
    assert_comes_back(hw.TuringMachine([], start="q", accepting=[], tapes=3))


def test_networkxs_algorithms_and_edits_apply():
    graph = hw.from_regex("ab*c|d").to_networkx()
    assert (graph.number_of_edges(), list(nx.simple_cycles(graph))) == (4, [["2"]])
    graph.remove_edge("2", "2", "b")
    graph = nx.relabel_nodes(graph, {"0": ("new", 0)})
    assert language(hw.read(graph)) == {"ac", "d"}


def ab_star(cls=nx.DiGraph, label="label", **settings):
    graph = cls(**settings)
    graph.add_edges_from([(0, 1, {label: "a"}), (1, 1, {label: "b"})])
    return graph


def flagged(graph, start, accepting, yes=True, no=False):
    graph.add_nodes_from([(0, {start: yes, accepting: no}), (1, {start: no, accepting: yes})])
    return graph


def drawn():
    graph = ab_star(nx.MultiDiGraph)
    graph.add_node("go", shape="point")
    graph.add_edge("go", 0)
    graph.add_node(1, shape="doublecircle")
    return graph


@pytest.mark.parametrize(
    "graph",
    [
        flagged(ab_star(), "start", "accepting"),
        flagged(ab_star(label="symbol"), "initial", "final", 1, 0),
        flagged(ab_star(nx.MultiDiGraph), "is_start", "is_final", "True", "False"),
        ab_star(label="input", start=0, accepting={1}),
        ab_star(initial_state=0, final_states=1),
        nx.MultiDiGraph([(0, 1, "a", {}), (1, 1, "b", {})], start=0, accepting=[1]),
        drawn(),
    ],
)
def test_a_users_own_graph_is_read_as_people_mark_it(graph):
    machine = hw.read(graph)
    assert (machine.states, language(machine, 3)) == (("0", "1"), {"a", "ab", "abb"})


def test_a_graph_may_be_an_nfa_with_lists_of_symbols():
    graph = nx.DiGraph(start="p", accepting=["r"])
    graph.add_edge("p", "p", label=[0, 1])
    graph.add_edge("p", "q", label=1)
    graph.add_edge("q", "r", label="ε")
    assert language(hw.read(graph, kind="nfa"), 2) == {"1", "01", "11"}
    with pytest.warns(hw.HardwireWarning, match="the DiGraph: 'ε' is read as a symbol"):
        assert hw.compile(graph).certificate.status == "certified"


def test_a_graphs_labels_may_be_guards():
    graph = nx.DiGraph([(0, 1, {"label": "a & !b"})], start=0, accepting=[1])
    assert hw.read(graph, labels="guards").transitions["0"] == {"{a}": "1"}
    with pytest.warns(hw.HardwireWarning, match="looks like a formula"):
        hw.read(graph)


def test_the_attributes_show_the_kind_of_machine():
    def loop(node, **edge):
        graph = nx.DiGraph([(0, 0, edge)])
        graph.add_node(0, start=True, **node)
        return hw.read(graph)

    assert loop({}, label="a", output=7).run("a").outputs == ("7",)
    assert loop({"output": "x"}, label="a").run("a").outputs == ("x", "x")
    assert loop({"final": True}, label="a", push="A").run("aa").stack == ("A", "A", "Z")
    assert loop({}, read="a", write="b", move="R").run("aa").tape == ("b", "b")
    assert loop({"ending": 0.75}, label="a", probability=0.25).probability("a") == 3 / 16


REFUSED = {
    "no directions": nx.path_graph(2),
    "no start state": ab_star(accepting=[1]),
    "no node says whether it accepts": ab_star(start=0),
    r"'accepting' names \[2\]": ab_star(start=0, accepting=[2]),
    "the edge from '0' to '1' has no symbol": ab_star(label="weight", start=0, accepting=[1]),
    "has start='maybe'": flagged(ab_star(), "start", "final", "maybe"),
    "has no attribute 'output'": ab_star(start=0, kind="mealy"),
    "kind cannot be 'buchi'": ab_star(start=0, kind="buchi"),
    "would both be the string": nx.DiGraph([(0, 0, {"label": [1, "1"]})], start=0, accepting=[]),
}


@pytest.mark.parametrize("reason", REFUSED)
def test_a_graph_that_is_no_machine_is_refused_with_the_remedy(reason):
    with pytest.raises(hw.HardwireError, match=reason):
        hw.read(REFUSED[reason])
