"""Pushdown automata in DOT: the textbooks' ``read, pop / push``, and AALpy's ``a / push(x)``."""

import re
from collections.abc import Iterable

from hardwire.automata.pushdown import DPDA, StackMove
from hardwire.formats.dot.diagram import Diagram, Moves
from hardwire.formats.dot.labels import Label, drawn, stack_action
from hardwire.formats.labels.structure import doubt_structure
from hardwire.formats.likely_mistakes import acceptance_mode, names_lambda
from hardwire.formats.options import Options, option
from hardwire.support import limits
from hardwire.support.errors import HardwireError, listing

# The first character of each part is never a separator, so ", , / | ;" can be symbols too.
_READ = r"(\S[^,;]{0,99}?)\s*+[,;]\s*+"
_POP = r"(\S[^,;/|→]{0,99}?)\s*+"
_TEXTBOOK = re.compile(rf"{_READ}{_POP}(->|=>|[→⟶↦/|;,])\s*+(\S[^,;/|→]*+)")
_IN_PARENTHESES = re.compile(r"\(\s*+([^\s,;].*[^\s,;/|>→])\s*+\)")
# Moves that share a line, as in "a,Z/AZ; a,A/AA". No part of these has a separator in it.
_PART = r"[^,;/|→>]++"
_PLAIN_MOVE = rf"{_PART},{_PART}[/|→>]{_PART}"
_PLAIN_MOVES = re.compile(rf"{_PLAIN_MOVE}(?:[,;|]{_PLAIN_MOVE})++")
_VERB = re.compile(r"(?i)(?:push|pop|no[ -]?op|nop|no change|none|skip|keep|empty)\b")
_STAND_INS = ("e", "-", "_", "^")  # For ε, where the author could not type it.


def is_textbook(diagram: Diagram, options: Options) -> bool:
    """Whether the labels are ``read, pop / push``, and not a Mealy machine's ``a,b / output``."""
    if options.kind not in (None, "dpda") or options.labels is not None:
        return False
    lines = (line[:1000] for text in diagram.texts() for line in _lines(text))
    if options.kind == "dpda":
        return any(_TEXTBOOK.fullmatch(line) and not _is_visible(line) for line in lines)
    is_evident = False
    for line in lines:
        move = _TEXTBOOK.fullmatch(line)
        if not move or move[3] == "," or _is_visible(line) or line in options.listed:
            return False
        says_nothing = any(map(names_lambda, move.groups()))
        is_evident |= move[3] != "/" or says_nothing or bool(diagram.accepting)
    return is_evident and options.comma_labels is None


def _lines(text: str) -> list[str]:
    """The moves in a label, each without any parentheses around it."""
    moves: list[str] = []
    for line in text.split("\n"):
        moves += re.findall(_PLAIN_MOVE, line) if _PLAIN_MOVES.fullmatch(line) else [line]
    return [_unwrapped(move.strip()) for move in moves if move.strip()]


def _unwrapped(move: str) -> str:
    """In ``(,Z/Z)`` the parentheses are symbols, and what is inside them is no move."""
    inside = _IN_PARENTHESES.fullmatch(move[:1000])
    return inside[1].strip() if inside and _TEXTBOOK.fullmatch(inside[1]) else move


def _is_visible(line: str) -> bool:
    return stack_action(Label(line, line, None)) is not None


def textbook(diagram: Diagram, options: Options) -> DPDA:
    def lines_of(label: str, line: int) -> list[Label]:
        limits.EXPANSION.check(len(label), f"line {line}: the label")
        return [Label(text, text, None) for text in _lines(drawn(label))]

    drawn_moves = diagram.moves(lines_of)
    parts = {label: _parts(label.text, line, options) for label, line in drawn_moves.labels.items()}
    _require_symbols(parts, drawn_moves, options)
    spelling = _spelling([p[1] for p in parts.values()], [p[2] for p in parts.values()])
    actions = {
        label: (_read(read), spelling.cut(pop), spelling.cut(push))
        for label, (read, pop, push) in parts.items()
    }
    moves = []
    for source, label, target, _ in drawn_moves.each:
        read, pop, push = actions[label]
        moves.append(StackMove(source, read, pop, target, push))
    limits.ITEMS.check(sum(len(move.push) for move in moves), "the pushes in the labels")
    reads = {parts[label][0]: line for label, line in reversed(drawn_moves.labels.items())}
    doubt_structure({read: line for read, line in reads.items() if read}, options)
    start = _only_start(diagram)
    if options.initial_stack is None:
        stack = _initial_stack(moves, start, options)
    else:
        stack = _given_stack(options.initial_stack, spelling)
    _doubt_emptying(moves, stack, diagram, options)
    return DPDA(
        moves,
        start=start,
        accepting=diagram.accepting,
        accept_by=acceptance_mode(diagram.accepting, options),
        initial_stack=stack,
        alphabet=options.alphabet,
        states=list(diagram.states),
    )


def _parts(text: str, line: int, options: Options) -> tuple[str, str, str]:
    """What a label reads, pops and pushes. A name for the empty word becomes ``""``."""
    move = _TEXTBOOK.fullmatch(text)
    if not move:
        raise HardwireError(
            f"line {line}: the label {text[:60]!r} is not of the form 'read, pop / push', as the "
            "others are. Write all three parts, with ε for nothing, and one move to a line."
        )
    read = "" if names_lambda(move[1]) and move[1] not in options.listed else move[1]
    pop, push = ("" if names_lambda(part) else part for part in (move[2], move[4]))
    return read, pop, push


def _require_symbols(
    parts: dict[Label, tuple[str, str, str]], moves: Moves, options: Options
) -> None:
    """Refuse words for an action, and stand-ins for ε, which would pass for stack symbols."""
    popped = {pop for _, pop, _ in parts.values()}
    has_lambda = any("" in part for part in parts.values())
    for label, (_, _, push) in parts.items():
        place = f"line {moves.labels[label]}: in the label {label.text[:60]!r}"
        verb = _VERB.match(push)
        if verb and verb[0] not in popped:
            raise HardwireError(
                f"{place}, {verb[0]!r} looks like an action. Write what takes the popped symbol's "
                "place instead: 'a, Z / AZ' pushes A, and 'a, A / ε' pops it."
            )
        if push in _STAND_INS and push not in options.listed and not has_lambda:
            raise HardwireError(
                f"{place}, {push!r} may stand for nothing. If it does, write ε or eps. If it is a "
                "symbol, list it in alphabet= (--alphabet)."
            )


def _read(text: str) -> tuple[str, ...]:
    return (text,) if text else ()


class _Spelling:
    """Cuts text into stack symbols: the longest of ``longer`` that fits, or else one character."""

    def __init__(self, longer: set[str]) -> None:
        self.longer = longer
        self.lengths = sorted(set(map(len, longer)), reverse=True)

    def cut(self, text: str) -> tuple[str, ...]:
        if " " in text:
            return tuple(text.split())
        symbols, place = [], 0
        while place < len(text):
            fitting = (n for n in self.lengths if text[place : place + n] in self.longer)
            symbols.append(text[place : place + next(fitting, 1)])
            place += len(symbols[-1])
        return tuple(symbols)


def _spelling(pops: list[str], pushes: list[str]) -> _Spelling:
    """Find the stack symbols of several characters.

    Words with spaces between them are symbols. So is a popped word such as Z0, unless each of its
    characters is also a symbol elsewhere: then it pops several, as AB does.
    """
    texts = {*pops, *pushes}
    spaced = {word for text in texts if " " in text for word in text.split()}
    popped = {text for text in pops if " " not in text}
    at_most = _Spelling({word for word in spaced | popped if len(word) > 1})
    work = max(len(at_most.lengths), 1) * sum(map(len, texts))
    limits.ITEMS.check(work, "spelling the stack symbols")
    alone = {symbol for text in texts for symbol in at_most.cut(text)}
    return _Spelling({w for w in at_most.longer if w in spaced or not alone.issuperset(w)})


def _given_stack(given: Iterable[str], spelling: _Spelling) -> tuple[str, ...]:
    """The option arrives as characters if it was a string, so Z0 is put together again."""
    symbols = tuple(given)
    if all(len(symbol) == 1 for symbol in symbols):
        return spelling.cut("".join(symbols))
    return symbols


def _initial_stack(moves: list[StackMove], start: str, options: Options) -> tuple[str, ...]:
    """A drawing does not say how the stack starts. Its bottom is popped, but never first pushed."""
    pushed = {symbol for move in moves for symbol in set(move.push).difference(move.pop or ())}
    never_pushed = {symbol for move in moves for symbol in move.pop or ()} - pushed
    first_pops = [move.pop for move in moves if move.state == start]
    bottoms = never_pushed
    if all(first_pops):  # No move could be made on an empty stack.
        tops = {pop[0] for pop in first_pops if pop}
        bottoms = (never_pushed & tops) or tops
    if len(bottoms) > 1:
        raise HardwireError(
            f"the stack could start as any of {listing(sorted(bottoms))}. Say which, as in "
            f"{option('initial_stack', min(bottoms))}."
        )
    if bottoms and bottoms != never_pushed:
        options.doubt(
            "initial_stack",
            f"the stack is taken to start as {min(bottoms)!r}, which the start state pops. If "
            f"that is right, give {option('initial_stack', min(bottoms))}.",
        )
    return tuple(bottoms)


def _doubt_emptying(
    moves: list[StackMove], stack: tuple[str, ...], diagram: Diagram, options: Options
) -> None:
    """automata-lib also accepts by empty stack unless told not to, and draws both alike."""
    if options.accept_by is not None or not diagram.accepting or not stack:
        return
    accepting = set(diagram.accepting)
    for move in moves:
        pops_the_bottom = move.pop and move.pop[-1] == stack[-1]
        if pops_the_bottom and not move.push and move.target not in accepting:
            options.doubt(
                "accept_by",
                f"state {move.state!r} can empty the stack without accepting. If an empty stack "
                f"accepts too, give {option('accept_by', 'final_state_or_empty_stack')}. If not, "
                f"give {option('accept_by', 'final_state')}.",
            )
            return


def visibly(diagram: Diagram, drawn_moves: Moves, options: Options) -> DPDA:
    """AALpy's: the stack starts empty, and must end so in an accepting state."""
    moves, reads = [], dict[str, int]()
    for source, label, target, line in drawn_moves.each:
        symbol, action, top = stack_action(label) or (label.text, "", "")
        pop = [top] if action == "pop" else []
        push = [top] if action == "push" else []
        moves.append((source, [symbol], pop, target, push))
        reads.setdefault(symbol, line)
    doubt_structure(reads, options)
    return DPDA(
        moves,
        start=_only_start(diagram),
        accepting=diagram.accepting,
        accept_by=options.accept_by or "final_state_and_empty_stack",
        initial_stack=options.initial_stack or "",
        alphabet=options.alphabet,
        states=list(diagram.states),
    )


def _only_start(diagram: Diagram) -> str:
    if len(diagram.starts) > 1:
        raise HardwireError("the pushdown automaton has several start states. Keep one.")
    return diagram.starts[0]
