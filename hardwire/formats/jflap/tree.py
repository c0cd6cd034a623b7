"""XML as a tree whose elements know their lines. Entities and deep nesting are refused."""

from typing import Any, cast
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError

from hardwire.support import limits
from hardwire.support.errors import HardwireError


class _Placed(Element):
    __slots__ = ("line",)
    line: int


def line_of(element: Element) -> int:
    return cast(_Placed, element).line


def parse_tree(text: str) -> Element:
    body = text.lstrip()  # XML allows nothing before its declaration, but a paste adds lines.
    skipped = text.count("\n", 0, len(text) - len(body))
    builder, depth, deepest = TreeBuilder(_Placed), 0, limits.NESTING.value
    parser = DefusedXMLParser(target=builder)
    expat = parser.parser

    def start(tag: str, attributes: Any) -> None:
        nonlocal depth
        depth += 1
        element: Any = builder.start(tag, attributes)
        element.line = expat.CurrentLineNumber + skipped
        if depth > deepest:
            limits.NESTING.check(depth, f"line {element.line}: the document")

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    expat.ordered_attributes = False
    expat.StartElementHandler, expat.EndElementHandler = start, end
    try:
        parser.feed(body)
        root: Element = parser.close()
    except DefusedXmlException:
        raise HardwireError(
            "the XML declares an entity, which JFLAP never does and which could expand without "
            "bound. Remove the <!DOCTYPE>."
        ) from None
    except ParseError as error:
        line, column = error.position
        raise HardwireError(
            f"line {line + skipped}, column {column + 1}: this is not valid XML: "
            f"{ErrorString(error.code)}. If the file is cut short or was edited, save it again."
        ) from None
    return root
