"""python standalone.py [--word=WORD] FILE checks a proof, by the rules of docs/proof-file.md."""

import getopt
import json
import math
import sys
from collections.abc import Iterable
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

ZERO, ONE, TWO = Fraction(0), Fraction(1), Fraction(2)
MAX_BYTES, MAX_WIDTH, MAX_ENTRIES, MAX_PAIRS = 2**26, 2**20, 2**24, 2**20
DIGITS, SLACK, FINEST = Context(prec=50), TWO**-120, TWO**-2400
remembered = lru_cache(2**15, typed=True)  # Only for speed. It knows intervals by identity.
UNREADABLE = (ValueError, KeyError, TypeError, OverflowError, RecursionError, MemoryError, OSError)
OPERANDS = dict.fromkeys(("take", "relu", "sigmoid", "tanh", "exp", "softplus", "normalize"), "x")
OPERANDS |= dict.fromkeys(("units", "constant", "column", "join", "sum"), "")
OPERANDS.update(add="left right", multiply="left right", blend="share old new", floored="x floors")
PROVED = """Proved: in {} arithmetic, the file's network gives its machine's output after {},
up to any stuck state. Assumed: unless exact, each sum and product rounds to nearest, in this format
or a wider one; a sum's terms go in any order; functions err as docs/certificates.md states."""


class Unproved(Exception):
    """The proof does not hold. A file that is no proof file raises ValueError instead."""


def require(condition: object, complaint: str, error: type[Exception] = Unproved) -> None:
    if not condition:
        raise error(complaint)


class Format:
    def __init__(self, p: int, t: Fraction, m: Fraction, alpha: Fraction, z: float) -> None:
        self.bits, self.tiny, self.largest, self.alpha, self.cutoff = p, t, m, alpha, z
        self.unit = TWO**-p if t else ZERO


class Interval:
    def __init__(self, low: Fraction, high: Fraction) -> None:
        self.low, self.high, self.size = low, high, max(-low, high)


expect = partial(require, error=ValueError)  # Of the file's form, and not of its proof.
Vector = tuple[Interval, ...]
Rows = tuple[tuple[tuple[int, ...], Vector], ...]  # Each row's listed columns, and their weights.
Operation = tuple[str, list[int], int, Any]  # Its kind, operands and width, and any other field.
UNIT = Interval(ONE, ONE)
FORMATS = {
    "float64": Format(53, TWO**-1022, TWO**1000, TWO**-49, 750),
    "float32": Format(24, TWO**-126, TWO**128 - TWO**104, TWO**-20, 128),
    "float16": Format(11, TWO**-14, Fraction(65504), TWO**-9, 128),
    "bfloat16": Format(8, TWO**-126, TWO**128 - TWO**120, TWO**-6, 128),
    "exact": Format(53, ZERO, TWO**1000, ZERO, math.inf),
}


def round_down(x: Fraction, bits: int, tiny: Fraction) -> Fraction:
    """The greatest number up to x that is 0, or has that many bits and a size of at least tiny."""
    if abs(x) < tiny:
        return ZERO if x >= 0 else -tiny
    exponent = x.numerator.bit_length() - x.denominator.bit_length()
    step = TWO ** (exponent - bits if abs(x) < TWO**exponent else exponent - bits + 1)
    return x // step * step


def outwards(low: Fraction, high: Fraction, bits: int = 160, tiny: Fraction = FINEST) -> Interval:
    """The defaults keep numbers short and their denominators powers of two, at next to no cost."""
    return Interval(round_down(low, bits, tiny), -round_down(-high, bits, tiny))


def flushed(form: Format, low: Fraction, high: Fraction) -> Interval:
    return outwards(ZERO if 0 < low < form.tiny else low, ZERO if -form.tiny < high < 0 else high)


def around(function: Any, x: Fraction) -> tuple[Fraction, Fraction]:
    """decimal's exp, ln and sqrt are correctly rounded, and 50 digits err far below SLACK."""
    value = Fraction(function(DIGITS.divide(x.numerator, x.denominator)))
    return value * (1 - SLACK), value * (1 + SLACK)


def bounds(function: str, x: Fraction) -> tuple[Fraction, Fraction]:
    """Bounds on the true value of exp, tanh, sigmoid or softplus."""
    if function == "exp":
        require(x <= 2000, "an exponential overflows")
        low, high = around(DIGITS.exp, x) if x >= -2000 else (ZERO, FINEST)
        return max(low, 1 + x), (min(high, 1 / (1 - x)) if x < 1 else high)  # Tight near 0.
    if function == "tanh":
        low, high = bounds("sigmoid", 2 * x)
        return 2 * low - 1, 2 * high - 1
    least, most = bounds("exp", -abs(x))
    low, high = least / (1 + least), most / (1 + most)
    if function == "sigmoid":
        return (low, high) if x <= 0 else (1 - high, 1 - low)
    # Softplus is max(x, 0) + ln(1 + y), for y = exp(−|x|), and y/(1 + y) ≤ ln(1 + y) ≤ y.
    low = max(around(DIGITS.ln, 1 + least)[0] - SLACK, low)
    high = min(around(DIGITS.ln, 1 + most)[1] + SLACK, most)
    return max(x, ZERO) + low, max(x, ZERO) + high


@remembered
def growth(form: Format, k: int) -> Fraction:
    return outwards(ZERO, bounds("exp", k * form.unit)[1] - 1).high  # The page's g(k).


def times(a: Interval, b: Interval) -> Interval:
    factors = (a.low,) if a.low == a.high else (a.low, a.high)
    corners = sorted(factor * end for factor in factors for end in (b.low, b.high))
    return Interval(corners[0], corners[-1])


def blend(form: Format, share: Interval, old: Interval, new: Interval) -> Interval:
    size = share.size * (old.size + new.size) + new.size
    reach, g = max(share.size, old.size, new.size), growth(form, 3)
    error = g * size + 12 * form.tiny * (1 + g) * max(reach, ONE)
    require(max(4 * reach, size + error) <= form.largest, "a blend may overflow")
    if not share.size:
        return new
    zs, olds, news = ((x.low, x.high) for x in (share, old, new))
    corners = [z * a + (1 - z) * b for z in zs for a in olds for b in news]  # Linear in each.
    return flushed(form, min(corners) - error, max(corners) + error)


@remembered
def entry(form: Format, kind: str, x: Interval, *y: Interval) -> Interval:
    """One entry of an operation that works entry by entry."""
    if kind in ("add", "multiply"):
        x = Interval(x.low + y[0].low, x.high + y[0].high) if kind == "add" else times(x, y[0])
        return outwards(x.low, x.high, *((form.bits, form.tiny) if form.unit else ()))
    if kind == "blend":
        return blend(form, x, *y)
    if kind == "relu":
        return Interval(max(x.low, ZERO), max(x.high, ZERO))
    if kind == "tanh" and form.unit and (x.low >= 20 or x.high <= -20):
        return UNIT if x.low > 0 else Interval(-ONE, -ONE)
    if kind != "tanh" and x.high <= -form.cutoff:
        return Interval(ZERO, ZERO)
    low, high = bounds(kind, x.low)[0], bounds(kind, x.high)[1]  # Each function is increasing.
    if kind in ("tanh", "exp") and not x.size:
        return Interval(low, high)
    if kind in ("exp", "softplus"):
        return flushed(form, low - form.alpha * (1 + low), high + form.alpha * (1 + high))
    return flushed(form, low - form.alpha, high + form.alpha)


def normalize(form: Format, xs: Vector, epsilon: Fraction) -> Vector:
    require(1 <= len(xs) <= 2**16 and TWO**-60 <= epsilon <= 1, "a norm is out of range")
    require(all(x.size <= 2**50 for x in xs), "a norm may overflow")
    least = total(max(x.low, -x.high, ZERO) ** 2 for x in xs) / len(xs) + epsilon
    most = total(x.size**2 for x in xs) / len(xs) + epsilon
    error = (len(xs) + 32) * min(form.unit, TWO**-24)
    low, high = around(DIGITS.sqrt, 1 / most)[0], around(DIGITS.sqrt, 1 / least)[1]
    scale = Interval(low * (1 - error), high * (1 + error))
    return tuple(entry(form, "multiply", x, scale) for x in xs)


class Terms:
    """Totals over k terms. Each is a point and a multiple of ``grain``, unless that is 0."""

    def __init__(self, low: Fraction, high: Fraction, size: Fraction, k: int, grain: Fraction):
        self.low, self.high, self.size, self.count, self.grain = low, high, size, k, grain


def total(numbers: Iterable[Fraction]) -> Fraction:
    """Their sum, brought to lowest terms once and not at each addition."""
    ratios = [number.as_integer_ratio() for number in numbers]
    common = math.lcm(*(below for _, below in ratios))
    return Fraction(sum(above * (common // below) for above, below in ratios), common)


@remembered
def tally(weights: Vector, xs: Vector) -> Terms:
    terms = [times(w, x) for w, x in zip(weights, xs, strict=True) if w.size and x.size]
    low, high = total(term.low for term in terms), total(term.high for term in terms)
    grain = ZERO
    if low == high:  # n & -n is the highest power of two that divides n.
        ratios = [term.low.as_integer_ratio() for term in terms]
        grain = min((Fraction(n & -n, below) for n, below in ratios), default=ZERO)
    return Terms(low, high, total(term.size for term in terms), len(terms), grain)


@remembered
def row_terms(fill: Interval, whole: Terms, weights: Vector, xs: Vector) -> Terms:
    """``whole`` is a row of nothing but the fill. The listed terms replace some of its own."""
    listed, replaced = tally(weights, xs), tally((fill,) * len(xs), xs)
    low, high = whole.low - replaced.low + listed.low, whole.high - replaced.high + listed.high
    size, k = whole.size - replaced.size + listed.size, whole.count - replaced.count + listed.count
    return Terms(low, high, size, k, ZERO) if fill.size else listed


@lru_cache(maxsize=64)
def product(form: Format, fill: Interval, rows: Rows, xs: Vector) -> list[Terms]:
    if form.unit and form.bits >= 24:  # Units may be added before they are weighted.
        pooled = total(x.size for x in xs) * (1 + growth(form, len(xs)))
        require(pooled <= form.largest, "the sum of the units may overflow")
    whole = tally((fill,) * len(xs), xs) if fill.size else tally((), ())
    return [row_terms(fill, whole, ws, tuple(xs[c] for c in columns)) for columns, ws in rows]


@remembered
def summed(form: Format, *parts: Terms | Interval) -> Interval:
    groups = [part if isinstance(part, Terms) else tally((UNIT,), (part,)) for part in parts]
    low, high = total(group.low for group in groups), total(group.high for group in groups)
    size, k = total(group.size for group in groups), sum(group.count for group in groups)
    grain = min((group.grain for group in groups if group.count), default=ZERO)
    one_sign = (size + abs(low)) / 2  # For points, the larger of the two signs' totals.
    if grain >= form.tiny and one_sign <= min(2**form.bits * grain, form.largest):
        return Interval(low, high)
    error = growth(form, k) * size + 2 * k * form.tiny * (1 + growth(form, k))
    require(size + error <= form.largest, "a sum may overflow")
    return flushed(form, low - error, high + error)


def apply(form: Format, operation: Operation, inputs: list[Vector], letter: int) -> Vector:
    kind, _, width, data = operation
    if kind in ("constant", "column"):  # Weights are listed by letter, or once for all letters.
        return tuple(data[letter % len(data)])
    if kind == "take":
        return tuple(inputs[0][place] for place in data)
    if kind == "join":
        return tuple(x for part in inputs for x in part)
    if kind == "normalize":
        return normalize(form, inputs[0], data)
    if kind == "floored":
        low, high = max(x.low for x in inputs[1]), max(x.high for x in inputs[1])
        return tuple(Interval(max(x.low, low), max(x.high, high)) for x in inputs[0])
    parts: list[Any] = list(inputs)
    for place, matrices in enumerate(data or ()):  # A sum's first operands have matrices.
        parts[place] = product(form, *matrices[letter % len(matrices)], xs=inputs[place])
    rule = partial(summed, form) if kind == "sum" else partial(entry, form, kind)
    return tuple(map(rule, *(part * width if len(part) == 1 else part for part in parts)))


def run(form: Format, program: list[Operation], units: Vector, letter: int, place: str) -> Vector:
    results: list[Vector] = []
    try:
        for op in program:
            inputs = [results[operand] for operand in op[1]]
            result = units if op[0] == "units" else apply(form, op, inputs, letter)
            require(all(x.size <= form.largest for x in set(result)), "a value may overflow")
            results.append(result)
    except Unproved as failure:
        raise Unproved(f"{place}, at operation {len(results)}, {failure}") from None
    return results[-1]


def inside(xs: Vector, box: Vector) -> bool:
    return all(b.low <= x.low and x.high <= b.high for x, b in set(zip(xs, box, strict=True)))


def typed(value: Any, name: str, kind: type = list, length: int | None = None) -> Any:
    expect(type(value) is kind, f"{name} is not of the type {kind.__name__}")
    expect(length is None or len(value) == length, f"{name} does not have the length {length}")
    return value


def field(holder: Any, key: str, kind: type = list, length: int | None = None) -> Any:
    return typed(typed(holder, f"what holds {key}", dict)[key], key, kind, length)


def indices(values: list[Any], name: str, count: int) -> list[int]:
    expect(all(type(v) is int and 0 <= v < count for v in values), f"{name} has a bad entry")
    return values


def names(holder: Any, key: str, nulls: bool = False, distinct: bool = False) -> list[Any]:
    values: list[Any] = field(holder, key)
    expect(all(type(v) is str or (nulls and v is None) for v in values), f"{key} must hold text")
    expect(not distinct or len(set(values)) == len(values), f"{key} has a repeated name")
    return values


@remembered
def span(low: Any, high: Any, form: Format | None = None) -> Interval:
    """Two numbers of the file as an interval. With a format, they are one weight."""
    expect({type(low), type(high)} <= {int, float} and low <= high, "a number or a box is bad")
    x = Interval(Fraction(float(low)), Fraction(float(high)))
    if form is not None and form.bits < 53:
        on_grid = x.low % (2 * form.unit * form.tiny) == 0  # That is the least subnormal number.
        nearest = round_down(x.low, form.bits, ZERO) if x.size <= form.largest else None
        expect(on_grid and nearest == x.low, f"the weight {low} is no float of the format")
    return x if form is None else flushed(form, x.low, x.high)


def read_matrix(form: Format, matrix: Any, width: int) -> tuple[Interval, Rows]:
    expect(field(matrix, "width", int) == width, "a matrix is not as wide as its operand")
    rows = []
    for row in field(matrix, "rows"):
        pairs = [typed(pair, "an entry of a row", list, 2) for pair in typed(row, "a row")]
        columns = indices([pair[0] for pair in pairs], "a row", width)
        expect(columns == sorted(set(columns)), "the columns of a row do not increase")
        rows.append((tuple(columns), tuple(span(w, w, form) for _, w in pairs)))
    return span(matrix["fill"], matrix["fill"], form), tuple(rows)


def read_operation(form: Format, op: Any, widths: list[int], units: int, count: int) -> Operation:
    """``count`` is the number of letters in step, and 0 elsewhere."""
    expect((kind := field(op, "op", str)) in OPERANDS, f"{kind!a:.40} is no operation")
    data: Any = None
    places = field(op, "parts") if kind == "join" else [op[key] for key in OPERANDS[kind].split()]
    if kind == "sum":
        places = [field(term, "x", int) for term in field(op, "products")] + field(op, "values")
    sizes = [widths[place] for place in indices(places, kind, len(widths))]
    if kind in ("constant", "column"):
        lists = [op["values"]] if kind == "constant" else field(op, "by_letter", list, count)
        data = [[span(w, w, form) for w in typed(ws, kind, list, len(lists[0]))] for ws in lists]
        sizes = [len(values) for values in data]
    elif kind == "take":
        data, sizes = indices(field(op, "places"), kind, sizes[0]), [len(op["places"])]
    elif kind == "normalize":
        data = span(op["epsilon"], op["epsilon"]).low
    elif kind == "floored":
        expect(sizes.pop(), "there are no floors")
    elif kind == "sum":
        data = []
        for place, term in enumerate(op["products"]):
            expect(("matrix" in term) != ("by_letter" in term), "a product needs one matrix")
            given = [term["matrix"]] if "matrix" in term else field(term, "by_letter", list, count)
            data.append([read_matrix(form, matrix, sizes[place]) for matrix in given])
            expect(len({len(rows) for _, rows in data[-1]}) == 1, "a product has no one height")
            sizes[place] = len(given[0]["rows"])
    elif kind in ("units", "join"):
        sizes = [sum(sizes) if kind == "join" else units]
    expect(sizes and len(set(sizes) - {1}) <= 1, f"the widths in {kind} do not fit")
    return kind, places, next((size for size in sizes if size != 1), 1), data


class Machine:
    def __init__(self, given: Any) -> None:
        self.alphabet = names(given, "alphabet", distinct=True)
        self.output = names(given, "output", nulls=True)
        rows, count = field(given, "next", list, len(self.output)), len(self.alphabet)
        self.next = [indices(typed(row, "next", list, count), "next", len(rows)) for row in rows]
        (self.start,) = indices([given["start"]], "start", len(rows))

    def letters(self, word: Iterable[str]) -> list[int]:
        places = {symbol: letter for letter, symbol in enumerate(self.alphabet)}
        return indices([places.get(symbol) for symbol in word], "a word", len(places))

    def is_stuck(self, state: int) -> bool:
        return self.output[state] is None and state != self.start

    def walk(self, state: int, word: list[int]) -> list[int]:
        """The states on the way, with the first and the last."""
        path = [state]
        for letter in word:
            require(not self.is_stuck(path[-1]), "a word goes on after it is stuck")
            path.append(self.next[path[-1]][letter])
        return path


class Network:
    def __init__(self, proof: Any, budget: int) -> None:
        given, invariant = proof["network"], proof["invariant"]
        self.machine, self.arithmetic = Machine(proof["machine"]), field(given, "arithmetic", str)
        expect(self.arithmetic in FORMATS, "the arithmetic is unknown")
        self.form, self.labels = FORMATS[self.arithmetic], names(given, "labels", True, True)
        self.softmax, self.assumes = field(given, "softmax", bool), names(given, "assumes")
        self.run, units, count = {}, 0, len(self.machine.alphabet)
        for name, letters in (("start", 0), ("step", count), ("scores", 0)):
            program, widths = [], list[int]()
            for op in field(given, name):
                program.append(read_operation(self.form, op, widths, units, letters))
                widths.append(program[-1][2])
                expect(name != "start" or op["op"] != "units", "start reads the units")
                expect(widths[-1] <= MAX_WIDTH, f"a vector of {name} is too wide")
            expect(program and sum(widths) <= budget, f"{name} is empty, or has too many entries")
            units = widths[-1] if name == "start" else units
            wanted = len(self.labels) if name == "scores" else units
            expect(widths[-1] == wanted, f"{name} does not give {wanted} entries")
            self.run[name] = partial(run, self.form, program)
        boxes = field(invariant, "boxes")
        rows = field(invariant, "next", list, len(boxes))
        ends = ([field(box, end, list, units) for end in ("low", "high")] for box in boxes)
        self.boxes = [tuple(map(span, low, high)) for low, high in ends]
        self.next = [typed(row, "next", list, count) for row in rows]
        indices([0, *(n for row in rows for n in row if n is not None)], "next", len(boxes))
        self.empty_word = field(invariant, "empty_word", bool)

    def prove(self) -> list[str]:
        machine, boxes = self.machine, self.boxes
        require(inside(self.run["start"]((), 0, "in start"), boxes[0]), "start is not in box 0")
        pairs, reached, checked = [(0, machine.start)], set(), set()
        for node, state in pairs:  # The list grows on the way.
            for letter, symbol in enumerate(() if machine.is_stuck(state) else machine.alphabet):
                target, place = self.next[node][letter], f"from box {node} on {symbol!a}"
                require(target is not None, f"{place}, there is no next box")
                if (node, letter) not in checked:
                    checked.add((node, letter))
                    result = self.run["step"](boxes[node], letter, place)
                    require(inside(result, boxes[target]), f"{place}, step misses box {target}")
                if (pair := (target, machine.next[state][letter])) not in reached:
                    reached.add(pair)
                    pairs.append(pair)
            expect(len(pairs) <= MAX_PAIRS, "there are too many pairs")
        doublings = max(1, (len(self.labels) - 1).bit_length())
        gap = 4 * self.form.alpha * doublings if self.softmax else 0
        judged = pairs if self.empty_word else pairs[1:]  # The first comes again if it is reached.
        for node, output in dict.fromkeys((node, machine.output[state]) for node, state in judged):
            result = self.run["scores"](boxes[node], 0, f"in the scores of box {node}")
            scores = dict(zip(self.labels, result, strict=True))
            own = scores.pop(output, None)
            leads = own is not None and all(own.low - x.high > gap for x in scores.values())
            require(leads, f"in box {node}, the score of {output!a} does not lead")
        words = "every word" if self.empty_word else "every word but the empty one"
        return [PROVED.format(self.arithmetic, words), *(f"Assumed: {s!a}" for s in self.assumes)]

    def show(self, word: str) -> None:
        symbols = list(word) if all(len(s) == 1 for s in self.machine.alphabet) else word.split()
        down, up = Context(9, ROUND_FLOOR).divide, Context(9, ROUND_CEILING).divide
        units: Vector = ()
        for length, letter in enumerate([0, *self.machine.letters(symbols)]):
            place = f"after {length} of the word's symbols"
            units = self.run["step" if length else "start"](units, letter, place)
            for label, x in zip(self.labels, self.run["scores"](units, 0, place), strict=True):
                low, high = down(*x.low.as_integer_ratio()), up(*x.high.as_integer_ratio())
                print(f"The score of {label!a} {place} is in [{low}, {high}].")


def prove_witness(machine: Machine, witness: Any) -> list[str]:
    kind, claimed = field(witness, "kind", str), names(witness, "rules_out")
    expect(kind in ("cycle", "lookalikes"), "the kind of witness is unknown")
    keys = ("loop", "suffix", *(("prefix",) if kind == "cycle" else ("left", "right")))
    loop, suffix, *heads = (machine.letters(names(witness, key)) for key in keys)
    period = field(witness, "period", int) if kind == "cycle" else 0
    same = kind == "lookalikes" and field(witness, "same_outputs", bool)
    require(loop, "the loop is empty")
    states = tuple(machine.walk(machine.start, head)[-1] for head in heads)
    seen, outputs = dict[tuple[int, ...], int](), list[str | None]()
    while states not in seen:
        seen[states] = len(seen)
        expect(len(seen) * (len(loop) + len(suffix) + 64) <= MAX_ENTRIES, "the witness is too long")
        loops, ends = ([machine.walk(s, word) for s in states] for word in (loop, suffix))
        if kind == "lookalikes":
            left, right = ([machine.output[s] for s in loops[i] + ends[i]] for i in (0, 1))
            require(left.pop() != right.pop(), f"after {len(outputs)} loops, the words end alike")
            require(left == right or not same, "an earlier output differs")
        outputs.append(machine.output[ends[0][-1]])
        states = tuple(path[-1] for path in loops)
    if kind == "cycle":
        outputs += outputs[seen[states] :]  # The states' own cycle, a second time.
        turn = len(seen) - seen[states]  # The least period, if there is one, divides this.
        periods = (p for p in range(1, turn + 1) if turn % p == 0 and outputs[p:] == outputs[:-p])
        require(period > 1 and next(periods, None) == period, "that is no least period above 1")
        fact = f"the output after prefix + loop * k + suffix has the least period {period} in k"
        allowed = {"diagonal": True, "mamba": True, "lrsi": len(loop) % 2 == 0}
        allowed["signed-diagonal"] = period.bit_count() > 1
    else:
        fact = "left + loop * k + suffix and right + loop * k + suffix end in different outputs"
        allowed = {"wit": True, "ciir": same}
    require(all(map(allowed.get, claimed)), "the witness does not rule out all that it lists")
    fact += ", and agree in those before, from the end of left and right on" if same else ""
    cited = f"Cited, not checked: the theorems by which this rules out {claimed}."
    return [f"Proved of the file's machine, for every k: {fact}.", cited]


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    expect(len(dict(pairs)) == len(pairs), "a key is repeated")
    return dict(pairs)


def check(path: str, word: str | None) -> list[str]:
    with Path(path).open("rb") as file:
        expect(len(text := file.read(MAX_BYTES + 1)) <= MAX_BYTES, "it is larger than 64 MiB")
    proof = json.loads(text.decode(), object_pairs_hook=without_repeats)
    heading = field(proof, "format", str), field(proof, "version", int)
    expect(heading == ("hardwire-proof", 1), "the format or the version is unknown")
    if "witness" in proof:
        expect("network" not in proof and word is None, "a witness has no network to run")
        return prove_witness(Machine(proof["machine"]), proof["witness"])
    network = Network(proof, budget=min(MAX_ENTRIES, 16 * len(text)))
    if word is not None:
        try:
            network.show(word)
        except Unproved as failure:  # Only the proof decides the status.
            print(f"The word's run ends: {failure}.")
    return network.prove()


def main(argv: list[str]) -> int:
    paths = argv
    try:
        options, paths = getopt.gnu_getopt(argv, "", ["word="])
        expect(len(paths) == 1, "give the arguments [--word=WORD] FILE")
        print(*check(paths[0], dict(options).get("--word")), sep="\n")
    except Unproved as failure:
        print(f"Not proved: {failure}.")
        return 1
    except (*UNREADABLE, getopt.GetoptError) as error:
        reason = f"the key {error} is missing" if isinstance(error, KeyError) else str(error)
        print(f"Cannot check {' '.join(paths)!a}: {ascii(reason)[1:-1]:.200}.", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
