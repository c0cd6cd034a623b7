"""JFLAP's pushdown automata."""

from hardwire.automata.pushdown import DPDA
from hardwire.formats.jflap.drawing import Drawing
from hardwire.formats.jflap.finite import doubt_input, doubt_typing, reads
from hardwire.formats.likely_mistakes import acceptance_mode
from hardwire.formats.options import Options, option


def build(drawing: Drawing, options: Options) -> DPDA:
    moves = []
    for arrow in drawing.arrows:
        pop, push = (drawing.symbols(arrow.label.get(p, ""), "stack_alph") for p in ("pop", "push"))
        for label in reads(arrow, options):
            read = drawing.symbols(label, "input_alph")
            doubt_input(read, arrow.line, options)
            for part in (pop, push):
                doubt_typing(part, arrow.line, options)
            moves.append((arrow.source, read, pop, arrow.target, push))
    bottom = drawing.declared.get("BOS_symbol", ["Z"])
    machine = DPDA(
        moves,
        start=drawing.start,
        accepting=drawing.accepting,
        accept_by=acceptance_mode(drawing.accepting, options),
        initial_stack=bottom if options.initial_stack is None else options.initial_stack,
        alphabet=drawing.alphabet({a for move in moves for a in move[1]}, options.alphabet),
        states=drawing.names.values(),
    )
    if options.initial_stack is None:
        _doubt_bottom(machine, options)
    return machine


def _doubt_bottom(machine: DPDA, options: Options) -> None:
    """A symbol that is popped, but can never get onto the stack, was meant to start there."""
    present = set(machine.initial_stack)
    for move in machine.moves:
        present.update(set(move.push).difference(move.pop or ()))
    for move in (*machine._moves_from[machine.start], *machine.moves):
        if not present.issuperset(move.pop or ()):
            popped = "".join(move.pop or ())
            options.doubt(
                "initial_stack",
                f"state {move.state!r} pops {popped!r}, which is never on the stack: JFLAP starts "
                f"it as {''.join(machine.initial_stack)!r}. If it should start so, give "
                f"{option('initial_stack', popped)}.",
            )
            return
