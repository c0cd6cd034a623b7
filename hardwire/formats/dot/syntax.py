"""Graphviz's DOT language: its grammar, and what each statement does to the graph."""

import re
from collections.abc import Collection
from functools import cache
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedInput

from hardwire.formats.dot.graph import Attributes, Edge, Graph, Html, Subgraph
from hardwire.support import limits
from hardwire.support.errors import HardwireError

_KEPT = ("label", "xlabel", "shape", "style", "color", "peripheries", "dir", "key", "width")
_QUOTED = r'"(?:[^"\\]++|\\[\s\S])*+"'
_HTML = r"<(?:[^<>]++|<[^<>]*+>)*+>"
_COMMENT = r"\/\/[^\n]*+|#[^\n]*+|\/\*[\s\S]*?\*\/"
_BARE = r"-?(?:[\w.]|[^\x00-\x7f\s])++"
_ID = rf"(?:{_BARE}|{_QUOTED}(?:\s*+\+\s*+{_QUOTED})*+|{_HTML})"
_GAP = rf"(?:[\s,;]++|{_COMMENT})*+"
_PAIR = re.compile(rf"{_GAP}(?:({_ID})\s*+(?:=\s*+({_ID}))?|$)")
_ATTRIBUTES = rf'\[(?:[^\]["<#\/]++|{_QUOTED}|{_HTML}|{_COMMENT})*+\]'
_SIMPLE = (
    rf"(?!(?i:node|edge|graph)\b)({_ID})\s*+(?:->\s*+({_ID})\s*+)?({_ATTRIBUTES})"
    rf"(?:[\s;]++|{_COMMENT})*+(?!\[)"
)

# Two tokens are coarse, for speed. A whole attribute list is one: files repeat a few lists, and
# each is split only once. So is a run of simple statements, ``a [...]`` and ``a -> b [...]``,
# which is nearly all of a generated file.
_GRAMMAR = rf"""
start: STRICT? _DIGRAPH ID? block
block: _OPEN statement* _CLOSE
?statement: end (_ARROW end)* ATTRIBUTES* -> chain
          | DEFAULTS ATTRIBUTES+          -> defaults
          | ID "=" ID                     -> setting
          | SIMPLE
?end: node | node ("," node)+ -> several | (_SUBGRAPH ID?)? block -> subgraph
?node: ID | ID (":" ID)+ -> port
STRICT.2: /strict(?![\w.])/i
_DIGRAPH.2: /digraph(?![\w.])/i
_SUBGRAPH.2: /subgraph(?![\w.])/i
DEFAULTS.2: /(?:node|edge|graph)(?![\w.])/i
_ARROW: "->"
_OPEN: "{{"
_CLOSE: "}}"
ID: /{_ID}/
ATTRIBUTES: /{_ATTRIBUTES}/
SIMPLE.1: /(?:{_SIMPLE}){{1,1000}}+/
%ignore /[\s;]++|{_COMMENT}/
"""


class _Block(NamedTuple):
    name: str
    statements: list[Any]
    strict: bool = False


class _Several(list[Token]):
    """Nodes with commas between them. Unlike a block's nodes, they take attributes."""


class _Chain(NamedTuple):
    """One node or block, or several with arrows between them, and the lists of attributes."""

    ends: list[Token | _Several | _Block]
    lists: list[Token]


class _Defaults(NamedTuple):
    of: str
    lists: list[Token]


class _Setting(NamedTuple):
    name: str
    value: str


class _Statements(Transformer[Token, Any]):
    block = staticmethod(list[Any])
    several = staticmethod(_Several)

    def start(self, parts: list[Any]) -> _Block:
        if isinstance(parts[0], Token) and parts[0].type == "STRICT":
            return self.subgraph(parts[1:])._replace(strict=True)
        return self.subgraph(parts)

    def subgraph(self, parts: list[Any]) -> _Block:
        return _Block(str(_value(parts[0])) if len(parts) > 1 else "", parts[-1])

    def port(self, parts: list[Token]) -> Token:
        return parts[0]

    def chain(self, parts: list[Any]) -> _Chain:
        lists = [part for part in parts if getattr(part, "type", "") == "ATTRIBUTES"]
        return _Chain(parts[: len(parts) - len(lists)], lists)

    def defaults(self, parts: list[Token]) -> _Defaults:
        return _Defaults(parts[0].lower(), parts[1:])

    def setting(self, parts: list[Token]) -> _Setting:
        return _Setting(_value(parts[0].value).lower(), _value(parts[1].value))


class _Interpreter:
    """Carries out statements. ``defaults`` are those in force, from a block and its parents."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.lists: dict[str, Attributes] = {}

    def run(self, block: _Block, scope: Subgraph, outer: dict[str, Attributes]) -> list[str]:
        """Return the nodes that the block names."""
        named: list[str] = []
        defaults = {of: outer.get(of, {}) | own for of, own in scope.defaults.items()}
        for statement in block.statements:
            if isinstance(statement, Token):
                named += self._run_simple(statement, defaults)
            elif isinstance(statement, _Chain):
                named += self._run_chain(statement, scope, defaults)
            elif isinstance(statement, _Defaults):
                given = self._merged(statement.lists)
                scope.defaults[statement.of] |= given
                defaults[statement.of] = defaults[statement.of] | given
            elif statement.name in _KEPT:
                scope.defaults["graph"][statement.name] = statement.value
        if scope is not self.graph.root:
            scope.members.update(dict.fromkeys(named))
        return named

    def _run_simple(self, token: Token, defaults: dict[str, Attributes]) -> list[str]:
        nodes, named, line = self.graph.nodes, [], token.line or 1
        for match in re.finditer(_SIMPLE, token.value):
            name, given = str(_value(match[1])), self._attributes(match[3], line)
            named.append(name)
            node = nodes.setdefault(name, defaults["node"])
            if match[2] is None:
                nodes[name] = node | given if node else given
            else:
                named.append(target := str(_value(match[2])))
                nodes.setdefault(target, defaults["node"])
                self.graph.add_edge(Edge(name, target, given, line), defaults["edge"])
            line += match[0].count("\n")
        return named

    def _run_chain(
        self, chain: _Chain, scope: Subgraph, defaults: dict[str, Attributes]
    ) -> list[str]:
        nodes, given = self.graph.nodes, self._merged(chain.lists)
        named: list[str] = []
        groups: list[Collection[str]] = []
        for end in chain.ends:
            if isinstance(end, _Block):
                inner = self.graph.subgraph(scope, end.name)
                named += self.run(end, inner, defaults)
                groups.append(inner.members)
                continue
            tokens = end if isinstance(end, _Several) else [end]
            groups.append(dict.fromkeys(str(_value(token.value)) for token in tokens))
            named += groups[-1]
            for name in groups[-1]:
                nodes.setdefault(name, defaults["node"])
                if len(chain.ends) == 1:
                    nodes[name] = nodes[name] | given
        placed = [part for part in (*chain.ends, *chain.lists) if isinstance(part, Token)]
        line = placed[0].line if placed else None
        self.graph.join(groups, given, defaults["edge"], line or 1)
        return named

    def _merged(self, lists: list[Token]) -> Attributes:
        given: Attributes = {}
        for token in lists:
            given |= self._attributes(token.value, token.line)
        return given

    def _attributes(self, brackets: str, line: int | None) -> Attributes:
        text = brackets[1:-1]
        if text not in self.lists:
            found, position = {}, 0
            while (pair := _PAIR.match(text, position)) and pair[1] and pair[2]:
                name, position = _value(pair[1]).lower(), pair.end()
                if name in _KEPT:
                    found[name] = _value(pair[2])
            if not pair or pair[1]:
                raise HardwireError(
                    f"line {line}: cannot read the attribute {text[position:][:40]!r}. "
                    'Write name="value", with quotes around anything but a word or a number.'
                )
            self.lists[text] = found
        return self.lists[text]


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", transformer=_Statements())


def parse_graph(text: str) -> Graph:
    limits.ITEMS.check(text.count("\\"), "the graph")  # Each may begin a line of a label.
    parser, depth = _parser().parse_interactive(text), 0
    try:
        token, most = None, limits.DOT_TOKENS.value
        for count, token in enumerate(parser.iter_parse()):
            if count > most:
                limits.DOT_TOKENS.check(count, f"line {token.line}: the graph")
            if token.type in ("_OPEN", "_CLOSE"):
                depth += 1 if token.type == "_OPEN" else -1
                limits.NESTING.check(depth, f"line {token.line}: the graph")
        block: Any = parser.feed_eof(token)  # type: ignore[no-untyped-call]
    except UnexpectedInput as error:
        raise _syntax_error(error, text) from None
    graph = Graph(Subgraph(block.name), block.strict)
    _Interpreter(graph).run(block, graph.root, {})
    return graph


def _syntax_error(error: UnexpectedInput, text: str) -> HardwireError:
    token = getattr(error, "token", None)
    if token is not None and token.type == "$END":
        return HardwireError("the graph ends before its closing '}'. Is the file cut short?")
    found = text[error.pos_in_stream or 0 :][:30].split("\n")[0]
    advice = "Close every quote and bracket, and put '//' before a remark."
    if found.lower().startswith(("graph", "--")):
        advice = "An automaton is a 'digraph', with edges written '->'."
    elif found.lower().startswith("digraph"):
        advice = "Keep one graph to a file."
    return HardwireError(
        f"line {error.line}, column {error.column}: this is not valid DOT: "
        f"did not expect {found!r}. {advice}"
    )


def _value(text: str) -> str:
    """An identifier without its quotes. As in Graphviz, other escapes are left to the label."""
    if text[0] == "<":
        return Html(text[1:-1])
    if text[0] != '"':
        return text
    parts = re.findall(_QUOTED, text) if text.count('"') > 2 else [text]
    inner = "".join([part[1:-1] for part in parts])
    if '\\"' not in inner and "\\\n" not in inner:
        return inner
    return re.sub(r"(?s)\\.", lambda m: {'\\"': '"', "\\\n": ""}.get(m[0], m[0]), inner)
