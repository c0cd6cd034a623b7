"""Graphviz's DOT language, as nodes and edges with their attributes. It knows no automata."""

import re
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise, product
from typing import Any, NamedTuple, TypeAlias

from lark import Lark, Token, Transformer, UnexpectedInput

from hardwire.support import limits
from hardwire.support.errors import HardwireError

Attributes: TypeAlias = dict[str, str]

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
start: _STRICT? _DIGRAPH ID? block
block: _OPEN statement* _CLOSE
?statement: end (_ARROW end)* ATTRIBUTES* -> chain
          | DEFAULTS ATTRIBUTES+          -> defaults
          | ID "=" ID                     -> setting
          | SIMPLE
?end: node | node ("," node)+ -> several | (_SUBGRAPH ID?)? block
?node: ID | ID (":" ID)+ -> port
_STRICT.2: /strict(?![\w.])/i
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


class Html(str):
    """A value written in angle brackets."""


class _Several(list[list[Token]]):
    """Nodes with commas between them: a block, except that attributes apply to its nodes."""


class Edge(NamedTuple):
    source: str
    target: str
    attributes: Attributes
    line: int


@dataclass(slots=True)
class Graph:
    """Nodes are in the order in which they are first named. Attributes may be shared."""

    nodes: dict[str, Attributes] = field(default_factory=dict)
    edges: list[Edge] = field(default_factory=list)
    _copies: int = 0
    _lists: dict[str, Attributes] = field(default_factory=dict)

    def _run(self, statements: list[Any], defaults: dict[str, Attributes]) -> list[str]:
        """Carry out a block's statements, and return the nodes that it names."""
        named: list[str] = []
        defaults = dict(defaults)
        for statement in statements:
            if statement is None:
                continue
            if isinstance(statement, Token):
                named += self._run_simple(statement, defaults)
                continue
            given: Attributes = {}
            while isinstance(statement[-1], Token) and statement[-1].type == "ATTRIBUTES":
                token = statement.pop()
                earlier = self._attributes(token.value, token.line)
                given = earlier | given if given else earlier
            first = statement[0]
            if isinstance(first, Token) and first.type == "DEFAULTS":
                defaults[first.lower()] = defaults[first.lower()] | given
                continue
            groups = [self._nodes(end, defaults) for end in statement]
            named.extend(name for group in groups for name in group)
            if len(groups) > 1:
                line = next((end.line for end in statement if isinstance(end, Token)), None)
                self._join(groups, defaults["edge"] | given if defaults["edge"] else given, line)
            elif isinstance(first, Token | _Several):
                self.nodes.update({name: self.nodes[name] | given for name in groups[0]})
        return named

    def _run_simple(self, token: Token, defaults: dict[str, Attributes]) -> list[str]:
        nodes, named, line = self.nodes, [], token.line or 1
        for match in re.finditer(_SIMPLE, token.value):
            name, given = str(_value(match[1])), self._attributes(match[3], line)
            named.append(name)
            node = nodes.setdefault(name, defaults["node"])
            if match[2] is None:
                nodes[name] = node | given if node else given
            else:
                named.append(target := str(_value(match[2])))
                nodes.setdefault(target, defaults["node"])
                given = defaults["edge"] | given if defaults["edge"] else given
                self.edges.append(Edge(name, target, given, line))
            line += match[0].count("\n")
        return named

    def _nodes(self, end: Token | list[Any], defaults: dict[str, Attributes]) -> list[str]:
        if not isinstance(end, Token):
            return list(dict.fromkeys(self._run(end, defaults)))
        name = str(_value(end.value))
        self.nodes.setdefault(name, defaults["node"])
        return [name]

    def _join(self, groups: list[list[str]], attributes: Attributes, line: int | None) -> None:
        for sources, targets in pairwise(groups):
            if (count := len(sources) * len(targets)) > 1:
                self._copies += count
                limits.EXPANSION.check(self._copies, "an edge between groups of nodes")
            for source, target in product(sources, targets):
                self.edges.append(Edge(source, target, attributes, line or 1))

    def _attributes(self, brackets: str, line: int | None) -> Attributes:
        text = brackets[1:-1]
        if text not in self._lists:
            found, position = {}, 0
            while (pair := _PAIR.match(text, position)) and pair[1] and pair[2]:
                name, position = _value(pair[1]), pair.end()
                if name.lower() in ("label", "shape", "style", "color", "peripheries", "dir"):
                    found[name.lower()] = _value(pair[2])
            if not pair or pair[1]:
                raise HardwireError(
                    f"line {line}: cannot read the attribute {text[position:][:40]!r}. "
                    'Write name="value", with quotes around anything but a word or a number.'
                )
            self._lists[text] = found
        return self._lists[text]


class _Statements(Transformer[Token, Any]):
    """A block is a list of statements, and a statement the list of its parts."""

    block = chain = defaults = staticmethod(list[Any])

    def start(self, parts: list[Any]) -> Any:
        return parts[-1]

    end = start

    def port(self, parts: list[Token]) -> Token:
        return parts[0]

    def several(self, nodes: list[Token]) -> _Several:
        return _Several([node] for node in nodes)

    def setting(self, parts: list[Token]) -> None:
        return None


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
        statements: Any = parser.feed_eof(token)  # type: ignore[no-untyped-call]
    except UnexpectedInput as error:
        raise _syntax_error(error, text) from None
    graph = Graph()
    graph._run(statements, {"node": {}, "edge": {}, "graph": {}})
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
