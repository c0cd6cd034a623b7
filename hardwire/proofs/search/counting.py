"""Looking, among short words, for a witness that a pushdown automaton counts.

Finding none shows nothing. Whether such a language is regular can be decided, but only in far
more time than this search takes.
"""

from collections.abc import Callable, Iterator
from functools import cache

from hardwire.automata.pushdown import BOTTOM, DPDA
from hardwire.automata.witnesses import Counting
from hardwire.proofs.checker.counting import Symbols, Top, check_counting, consume, verdict
from hardwire.support.budget import Budget

_WIDTHS = (8, 32, 128)  # How many configurations are tried for each part, in successive passes.
_TOP = 4  # The longest top of the stack that a loop may depend on.


def find_counting(machine: DPDA, budget: Budget) -> Counting | None:
    """A checked witness that the language is not regular, or None."""
    with budget.search("the search for a counter", "words") as spend:
        for width in _WIDTHS:
            for witness in _witnesses(machine, width, spend):
                check_counting(machine, witness)
                return witness
    return None


def _witnesses(machine: DPDA, width: int, spend: Callable[[int], None]) -> Iterator[Counting]:
    reads = list(dict.fromkeys(move.read for move in machine.moves if move.read))

    @cache
    def runs(top: Top) -> list[tuple[Symbols, Top]]:
        """Short words, the empty one first, with where they lead from ``top``."""
        queue: list[tuple[Symbols, Top]] = [((), top)]
        met = {top}
        for word, source in queue:
            for read in reads:
                spend(1)
                if (target := consume(machine, source, read)) and target not in met:
                    met.add(target)
                    queue.append((word + read, target))
            if len(queue) > width:
                break
        return queue

    @cache
    def counters(top: Top) -> list[tuple[Symbols, Symbols, Symbols, Top, Top]]:
        found = []
        for up, (state, stack) in runs(top):
            if (state, stack[: len(top[1])]) == top and (pushed := stack[len(top[1]) :]):
                for middle, turned in runs(top):
                    deeper = turned[0], turned[1] + pushed
                    downs = [down for down, target in runs(deeper) if target == turned]
                    found += [(up, middle, down, turned, deeper) for down in downs[:1]]
        return found

    for prefix, (state, stack) in runs((machine.start, (*machine.initial_stack, BOTTOM))):
        for cut in range(min(len(stack), _TOP + 1)):
            for up, middle, down, turned, deeper in counters((state, stack[:cut])):
                level = turned[0], turned[1] + stack[cut:]
                for suffix, _ in runs(level) + runs(deeper):
                    spend(1)
                    accept = verdict(machine, level, suffix)
                    if accept is not None and verdict(machine, deeper, suffix) is (not accept):
                        yield Counting(
                            prefix=prefix,
                            up=up,
                            middle=middle,
                            down=down,
                            suffix=suffix,
                            accept=accept,
                        )
