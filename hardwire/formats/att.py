"""OpenFst's AT&T text: ``source target input [output] [weight]``, and ``state [weight]``."""

import math
import re
from collections import defaultdict

from hardwire.automata.machine import Machine
from hardwire.formats.labels import interpret
from hardwire.formats.likely_mistakes import names_lambda
from hardwire.formats.lines import quoted
from hardwire.formats.machine_builder import MachineBuilder
from hardwire.formats.options import Options, option
from hardwire.support import limits
from hardwire.support.errors import HardwireError

_Row = tuple[int, list[str]]

_GAP = re.compile(r"[ \t]+")  # Any other white space may be a symbol.
_FLAG = re.compile(r"@[PNRDCUE]\..+@")
_EPSILONS = frozenset({"<eps>", "<epsilon>", "@0@", "@_epsilon_symbol_@"})
_SPELLED = {"@_SPACE_@": " ", "@_TAB_@": "\t"}
_OPEN_ENDED = frozenset({"@_IDENTITY_SYMBOL_@", "@_UNKNOWN_SYMBOL_@"})


def parse(text: str, options: Options) -> Machine:
    rows = _rows(text)
    arcs = [row for row in rows if len(row[1]) > 2]
    width = _label_columns(arcs, options)
    symbol = _symbols({label for _, row in arcs for label in row[2 : 2 + width]}, options)
    builder, accepting, mealy = MachineBuilder([rows[0][1][0]]), [], options.kind == "mealy"
    if width == 2 and options.kind is None:
        mealy = any(symbol[row[2]] != symbol[row[3]] for _, row in arcs)
    for line, row in rows:
        if len(row) <= 2:
            builder.states.setdefault(row[0], len(builder.states))
            if _is_present(row[1:], line, options):
                accepting.append(row[0])
        elif _is_present(row[2 + width :], line, options):
            builder.add(row[0], symbol[row[2]], row[1], symbol[row[3]] if mealy else "", line)
    _doubt_start(rows, options)
    interpret(builder, options, options.alphabet)
    if not mealy:
        return builder.acceptor([rows[0][1][0]], accepting, options.alphabet)
    if options.kind is None and 0 < len(set(accepting)) < len(builder.states):
        options.doubt(
            "finals",
            "the arcs have outputs, so this is read as a Mealy machine, which has no final "
            f"states. For the language of its inputs, give {option('kind', 'nfa')}.",
        )
    return builder.mealy([rows[0][1][0]], options.alphabet)


def _doubt_start(rows: list[_Row], options: Options) -> None:
    """OpenFst starts at the first line, but foma, HFST and pyfoma at state 0, wherever it is."""
    start = rows[0][1][0]
    if start == "0" or not any(row[0] == "0" for _, row in rows):
        return
    targets = defaultdict(list)
    for _, row in rows:
        if len(row) > 2:
            targets[row[0]].append(row[1])
    reached, waiting = {start}, [start]
    while waiting and "0" not in reached:
        fresh = set(targets[waiting.pop()]) - reached
        reached |= fresh
        waiting += fresh
    # fstprint leaves out a weight of 0, and would not write it as a decimal fraction.
    from_another_tool = re.fullmatch(r"0\.0+", rows[0][1][-1]) and len(rows[0][1]) in (2, 5)
    if "0" not in reached or from_another_tool:
        options.doubt(
            "start",
            f"the start state is taken to be {start}, from the first line, as in OpenFst. foma and "
            "HFST start in state 0. For that, move a line of state 0 to the top.",
        )


def _rows(text: str) -> list[_Row]:
    """The lines as fields. States are all numbers, or else all names from a table of states."""
    rows: list[_Row] = []
    sources, inputs = set[str](), set[str]()
    for line, content in enumerate(text.split("\n"), 1):
        if (row := _fields(content))[0] and not row[0].startswith("#"):
            rows.append((line, row))
            sources.add(row[0])
            inputs.update(row[2:3])
        if line % 100_000 == 0:  # A huge machine is refused without reading on. One may be epsilon.
            limits.SYMBOLS.check(len(inputs) - 1, "the alphabet")
            limits.TRANSITIONS.check(len(sources) * (len(inputs) - 1), "the machine")
    if not rows:
        raise HardwireError("there are no arcs and no final states, so there is no start state.")
    numbered = any(row[0].isdecimal() for _, row in rows)
    for line, row in rows:
        states = row[: 2 if len(row) > 2 else 1]
        if len(row) > 5 or (numbered and not "".join(states).isdecimal()):
            raise HardwireError(
                f"line {line}: {quoted(row)} is neither an arc, 'source target label', nor a "
                "final state. Separate the fields with tabs or spaces, and put '#' before a remark."
            )
        if numbered:
            row[: len(states)] = [state.lstrip("0") or "0" for state in states]
    return rows


def _fields(line: str) -> list[str]:
    """Tabs and spaces both separate, except that foma writes the symbol ' ' between tabs."""
    if "\t \t" in line or line.endswith("\t "):
        fields = line.split("\t", 5)
        if len(fields) in (4, 5) and all(fields) and " " in fields[2:4]:
            return [field.strip(" ") or " " for field in fields]
    return _GAP.split(line.strip(" \t"), 5)


def _label_columns(arcs: list[_Row], options: Options) -> int:
    """1 in acceptor form, where a fourth column is a weight; 2 where it is the output."""
    short = next((arc for arc in arcs if len(arc[1]) == 3), None)
    if options.kind == "mealy" or any(len(row) == 5 for _, row in arcs):
        if short:
            raise HardwireError(f"line {short[0]}: the arc {quoted(short[1])} has no output.")
        return 2
    if short:
        return 1
    if all(row[2] == row[3] for _, row in arcs) or any(_number(row[3]) is None for _, row in arcs):
        return 2
    if options.kind is None and all(row[3].isdecimal() for _, row in arcs):
        raise HardwireError(
            f"line {arcs[0][0]}: the fourth column could hold outputs or weights. For outputs "
            f"give {option('kind', 'mealy')}, and for weights {option('kind', 'nfa')}."
        )
    return 1


def _symbols(labels: set[str], options: Options) -> dict[str, str]:
    """The symbol that each label stands for. Epsilon is the empty one."""
    if open_ended := sorted(labels & _OPEN_ENDED):
        raise HardwireError(f"{open_ended[0]} stands for any symbol. Write out an arc for each.")
    if flags := sorted(filter(_FLAG.fullmatch, labels)):
        raise HardwireError(f"{flags[0]!r} is a flag diacritic. Eliminate the flags first.")
    symbol = {s: "" if s.lower() in _EPSILONS else _SPELLED.get(s, s) for s in labels}
    signs = sorted(filter(names_lambda, set(symbol.values())))
    if signs and options.alphabet is None and options.labels != "literal":
        options.doubt(
            "lambda",
            f"{signs[0]!r} is read as a symbol. If it is number 0 in the table of symbols, write "
            "it as <eps>. If not, list it in alphabet= (--alphabet).",
        )
    numbered = all(map(str.isdecimal, labels)) and options.labels is None
    if numbered and "0" in labels and "0" not in options.listed:
        symbol["0"] = ""
        if options.alphabet is None:
            options.doubt(
                "zero",
                "the labels are numbers, and OpenFst reads 0 as epsilon. If 0 is a symbol, "
                "list it in alphabet= (--alphabet).",
            )
    return symbol


def _is_present(weights: list[str], line: int, options: Options) -> bool:
    """In OpenFst's tropical and log semirings, an infinite weight means that there is no way."""
    if not weights:
        return True
    weight = _number(weights[0])
    if weight is None or math.isnan(weight):
        raise HardwireError(
            f"line {line}: {weights[0]!r} stands where a weight belongs, and is not a number. "
            "Give every arc the same columns, and a final state a line of its own."
        )
    if weight not in (0, math.inf):
        options.doubt(
            "weights", f"line {line}: the weight {weights[0]} is ignored, as all finite ones are."
        )
    return weight != math.inf


def _number(field: str) -> float | None:
    try:
        return float(field)
    except ValueError:
        return None
