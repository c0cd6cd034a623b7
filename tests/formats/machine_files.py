"""Small files in every format, and ways to read text as a file."""

from itertools import product

import hardwire as hw


def words(alphabet, longest):
    return [word for length in range(longest + 1) for word in product(alphabet, repeat=length)]


def language(machine, longest=4):
    return {"".join(w) for w in words(machine.alphabet, longest) if machine.run(w).accept}


def read_text(folder, text, name="machine", **options):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return hw.read(path, **options)


def jflap(kind, parts, *moves, final=(1,), states=3, header="", tag="state"):
    """A version 7 file. A move is (from, to, a value for each of ``parts``)."""
    lines = [f"<structure><type>{kind}</type>{header}<automaton>"]
    for q in range(states):
        marks = "<initial/>" * (q == 0) + "<final/>" * (q in final)
        lines.append(f'<{tag} id="{q}">{marks}<output>o{q}</output></{tag}>')
    for source, target, *values in moves:
        label = "".join(
            f"<{part}>{value}</{part.split()[0]}>"
            for part, value in zip(parts, values, strict=True)
        )
        lines.append(f"<transition><from>{source}</from><to>{target}</to>{label}</transition>")
    return "\n".join([*lines, "</automaton></structure>\n"])


def jflap8(kind, parts, *moves, **declared):
    """A version 8 file with the states q0 and q1, which is final."""

    def state(q, tag="state"):
        return f"<{tag}><name>q{q}</name><id>{q}</id></{tag}>"

    body = {"final_states": state(1), "start_state": state(0), "state_set": state(0) + state(1)}
    body["transition_set"] = "\n".join(
        f"<transition>{state(source, 'from')}{state(target, 'to')}"
        + "".join(f"<{part}>{value}</{part}>" for part, value in zip(parts, values, strict=True))
        + "</transition>"
        for source, target, *values in moves
    )
    inner = "\n".join(
        f'<structure type="{k}">{v}</structure>' for k, v in (body | declared).items()
    )
    return f'<structure mode="Default mode" type="{kind}">\n{inner}\n</structure>\n'


TURING = ("read", "write", "move")
STACK = ("read", "pop", "push")

SAMPLES = {
    "fa.jff": jflap("fa", ["read"], (0, 1, "é"), (1, 1, "[a-c]"), (1, 2, ""), (2, 0, "жa")),
    "mealy.jff": jflap("mealy", ["read", "transout"], (0, 1, "a", "é"), (1, 0, "b", "")),
    "pda.jff": jflap("pda", STACK, (0, 0, "a", "", "é"), (0, 1, "b", "é", ""), (1, 2, "", "Z", "")),
    "tm.jff": jflap("turing", TURING, (0, 2, "a,é}w", "", "R"), (2, 1, "", "w", "S"), tag="block"),
    "fa.jflap": jflap8("fsa", ["input"], (0, 1, "é"), (1, 0, "ab")),
    "dfa.dot": "digraph g {\nnode [shape=doublecircle]; é\nnode [shape=circle]\n__start0 -> é\n"
    'é -> q [label="ж"];\nsubgraph s { q -> é -> é [label=a] }\n}\n',
    "mealy.dot": 'digraph {\na -> b [label="x / é"]\n'
    "b -> a [label=<x | y<br />z>]\n__start0 -> a\n}\n",
    "moore.dot": 'digraph {\na [label="a|é"]\nb [label="b|1"]\n'
    "a -> b [label=x]\n__start0 -> a\n}\n",
    "vpa.dot": 'digraph {\na [shape=doublecircle]\na -> a [label="( / push(é)"]\n'
    'a -> a [label=") / pop(é)"]\n__start0 -> a\n}\n',
    "guards.dot": "digraph MONA_DFA {\n2 [shape=doublecircle]\n__start0 -> 1\n"
    '1 -> 1 [label="~é & (b | ~c)"]\n1 -> 2 [label="é"]\n2 -> 2 [label="true"]\n}\n',
    "bits.dot": "digraph MONA_DFA {\n1 [shape=doublecircle]\n__start0 -> 0\n"
    '0 -> 0 [label="0 1\\nX,0"]\n0 -> 1 [label="1\\n1"]\n}\n',
    "pda.dot": "strict digraph {\nf [shape=doublecircle]\n__start0 -> p\n"
    'p -> p [label="é, Z0 / AZ0\\nb, A / &epsilon;"]\np -> f [label="c, Z0 / Z0"]\n}\n',
    "regex.jff": "<structure>\n<type>re</type>\n"
    "<expression>(é+b(a+λ))*a</expression>\n</structure>\n",
    "table.csv": 'state,é,b,ε\n->p,"{p,q}",p,-\nq,-,r,r\n*r,,p,-\n',
    "table.md": "| δ | é | b |\n|---|:-:|---|\n| → p | q/1 | p/0 |\n| **q** | - | `p/1` |\n",
    "dfa.att": "1\t0\té\té\n0\t1\tb\tb\n0\t0\té\té\n0\n",
    "mealy.kiss2": ".i 2\n.o 1\n.r é\n0- a é 1\n1- a a -\n11 a a 0\n-- * a 0\n.e\n",
    "beaver.txt": "1RB1LB_1LA1RZ\n",
    "morphett.txt": "0 é 1 r 0\n0 _ _ l back\nback * * l *\nback _ * * halt-accept !\n",
    "tmio.yaml": "blank: ' '\nstart state: é\ntable:\n  é:\n    [0, 1]: R\n"
    "    ' ': {write: 1, L: accept}\n  accept:\n",
    "dfa.yaml": "kind: dfa\nstart: é\naccepting: [é]\ntransitions:\n"
    "  é: &r {0: é, 1: no}\n  no: *r\n",
    "mealy.json": '{"kind": "mealy",\n"start": "é",\n"transitions": {"é": {"0": ["é", 1]}}}\n',
    "moore.yaml": "kind: moore\nstart: a\noutputs: {a: é, b: 1}\ntransitions:\n  a: {[x, y]: b}\n",
    "coin.yaml": "kind: stochastic\nstart: é\nending: {é: 1/3}\ntransitions:\n  é: {a: [é, 2/3]}\n",
    "dpda.yaml": "kind: dpda\nstart: p\naccepting: é\nmoves:\n"
    "- {from: p, read: a, push: AB, to: p}\n"
    "- {from: p, read: b, pop: [A], to: é}\n- {from: é, if_empty: true, to: p}\n",
    "tm.yaml": "kind: tm\nstart: é\nhalting: [h]\ntapes: 2\nmoves:\n"
    "- {from: é, read: [{any_but: _}, {}], write: [{}, x], move: [R, R], to: é}\n"
    "- {from: é, read: [_, [_, x]], move: [S, L], to: h}\n",
}
