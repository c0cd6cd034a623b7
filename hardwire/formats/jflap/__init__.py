"""JFLAP's XML, versions 4 to 8."""

from hardwire.automata.machine import Machine
from hardwire.formats.jflap import expression, finite, pushdown, turing
from hardwire.formats.jflap.drawing import read_drawing
from hardwire.formats.options import Options


def parse(text: str, options: Options) -> Machine:
    drawing = read_drawing(text)
    if drawing.type == "re":
        return expression.build(drawing, options)
    if drawing.type == "turing":
        return turing.build(drawing, options)
    if drawing.type == "pda":
        return pushdown.build(drawing, options)
    return finite.build(drawing, options)
