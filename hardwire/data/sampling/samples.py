"""Labelled words from any machine, and the number of draws that covers a phase of them."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import pairwise
from numbers import Real
from random import Random

from hardwire.automata.finite import DFA, FiniteMachine
from hardwire.automata.machine import Machine
from hardwire.automata.names import choose_alphabet
from hardwire.automata.pushdown import DPDA
from hardwire.automata.stochastic import StochasticDFA
from hardwire.automata.turing import TuringMachine
from hardwire.data.sample import Sample
from hardwire.data.sampling import teachers
from hardwire.data.sampling.coverage import Coverage, cover, word_chances
from hardwire.data.sampling.drawing import MIXES, ORDERS, PHASED, Supply, arranged, in_phases
from hardwire.formats.objects import convert
from hardwire.support import limits
from hardwire.support.errors import (
    HardwireError,
    listing,
    require_choice,
    require_share,
    require_whole,
)

_MAX_LENGTH = 16
_MAX_STEPS = 10_000


def sample(
    machine: Machine,
    count: int | None = 1000,
    *,
    min_length: int = 0,
    max_length: int | None = None,
    mix: str | None = None,
    distinct: bool = False,
    near_misses: float = 0.0,
    order: str = "random",
    phases: Iterable[int] = (),
    outputs: bool = False,
    dead: bool = False,
    actions: bool = False,
    alphabet: Iterable[str] | None = None,
    max_steps: int = _MAX_STEPS,
    seed: int = 0,
) -> Sample:
    """Labelled words of ``machine``. The same arguments give the same sample.

    Each label's words are spread evenly over the lengths that have any. Within a length they
    are exactly uniform, except that a Turing machine's come from a search.

    Args:
        count: How many words to draw. None gives every word up to ``max_length``, once.
        max_length: 16 if not given, but unbounded for the mix ``generated``.
        mix: ``balanced`` has equally many words for each label, ``uniform`` ignores the labels,
            and ``accepted`` and ``rejected`` have only those. ``generated`` follows a stochastic
            machine's probabilities, and is its default. Otherwise the default is ``balanced``.
        distinct: Do not let words repeat.
        near_misses: The share of a balanced sample's rejected words to replace by rejected words
            that are one edit from an accepted one.
        order: ``random``, ``lengthening``, ``alphabetical``, ``shortlex`` (by length, then
            alphabetical), ``multi-phase`` or ``multi-phase-non-uniform``.
        phases: For a multi-phase order, the lengths at which the complete phases end. Each holds
            every word of its lengths, and ``count`` longer words come besides.
        outputs: Add the label of every prefix.
        dead: Add, for every prefix, whether no continuation is accepted.
        actions: Add push and pop labels, for a pushdown automaton.
        alphabet: A Turing machine's input symbols. By default, the tape symbols less the blank
            and the marks that the machine writes.
        max_steps: The moves after which a Turing machine's word is left without a label.
    """
    machine = convert(machine)
    mix = mix or ("generated" if isinstance(machine, StochasticDFA) else "balanced")
    require_choice("order", order, ORDERS)
    require_whole("seed", seed)
    _check_mix(machine, mix, distinct, near_misses, count)
    ends = _phase_ends(phases, order, require_whole("min_length", min_length))
    shortest = ends[-1] + 1 if ends else int(min_length)
    if max_length is not None:
        max_length = require_whole("max_length", max_length, shortest)
    elif count is None:
        raise HardwireError("a list of every word needs a longest length. Give max_length.")
    longest = max(_MAX_LENGTH, 2 * shortest) if max_length is None else max_length
    drawn = 1 if count is None else require_whole("count", count)
    limits.SAMPLE.check(max(drawn, 1) * ((shortest + longest) // 2 + 1), "the sample")

    teacher = _teacher(machine, alphabet, require_whole("max_steps", max_steps))
    for wanted, labeller in ((dead, teacher.dead), (actions, teacher.actions)):
        if wanted:
            labeller(())  # Refuse before the work, not after it.
    supply = Supply(
        teacher=teacher,
        generator=machine if isinstance(machine, StochasticDFA) and mix == "generated" else None,
        mix=mix,
        distinct=distinct,
        near_misses=near_misses,
        random=Random(int(seed)),
    )
    if count is None:
        words = supply.every(range(shortest, longest + 1))
    else:
        words = supply.some(drawn, shortest, max_length if supply.generator else longest)
    if ends:
        groups = in_phases(supply, int(min_length), ends, words, order == "multi-phase")
    else:
        groups = [arranged(words, order, supply.random)]
    words = [word for group in groups for word in group]
    return Sample(
        map(teacher.spell, words),
        map(teacher.label, words),
        alphabet=teacher.alphabet,
        outputs=map(teacher.outputs, words) if outputs else None,
        dead=map(teacher.dead, words) if dead else None,
        actions=map(teacher.actions, words) if actions else None,
        phases=[k for k, group in enumerate(groups, 1) for _ in group] if ends else None,
    )


def coverage(
    words: Machine | int,
    *,
    min_length: int = 0,
    max_length: int | None = None,
    draws: int | None = None,
    risk: float = 0.01,
) -> Coverage:
    """How many independent draws it takes to see every word of a phase.

    ``words`` is a number of equally likely words, or a machine: the phase is then its accepted
    words up to ``max_length``. A stochastic machine's words have its probabilities. Without
    ``draws``, the result is for the least number that keeps the chance of a miss within ``risk``.

    >>> print(coverage(440, draws=10_000))
    440 words take 2,932.66 draws to see, on average. \
The chance that 10,000 draws miss one is at most 5.78e-08.
    """
    if not isinstance(risk, Real) or not 0 < risk < 1:
        raise HardwireError(f"risk is {risk!r}. Give a probability above 0 and below 1.")
    draws = None if draws is None else require_whole("draws", draws)
    if isinstance(words, Real):
        if min_length or max_length is not None:
            raise HardwireError("lengths are for a machine, not a number of words. Leave them out.")
        total = require_whole("words", words, 1)
        return cover({Fraction(1, total): total}, draws, float(risk))
    shortest = require_whole("min_length", min_length)
    lengths = range(shortest, require_whole("max_length", max_length, shortest) + 1)
    if not (chances := _phase_chances(convert(words), lengths)):
        raise HardwireError(f"the machine accepts no word of length {shortest} to {max_length}.")
    return cover(chances, draws, float(risk))


def _phase_chances(machine: Machine, lengths: range) -> Mapping[Fraction, int]:
    if isinstance(machine, StochasticDFA):
        return word_chances(machine, lengths)
    if isinstance(machine, TuringMachine):
        raise HardwireError("a Turing machine's words cannot be counted. Give their number.")
    (pool,) = _teacher(machine, None, 0).pools("accepted", lengths[-1], 0, Random(0))
    total = sum(map(pool.size, lengths))
    return {Fraction(1, total): total} if total else {}


def _teacher(machine: Machine, alphabet: Iterable[str] | None, max_steps: int) -> teachers.Teacher:
    if isinstance(machine, TuringMachine):
        symbols = teachers.input_symbols(machine) if alphabet is None else alphabet
        return teachers.TapeTeacher(machine, choose_alphabet((), symbols), max_steps)
    if alphabet is not None:
        raise HardwireError("alphabet= is for a Turing machine. Others have their own.")
    if isinstance(machine, FiniteMachine):
        return teachers.FiniteTeacher(machine)
    return teachers.StackTeacher(machine)


def _check_mix(
    machine: Machine, mix: str, distinct: bool, near_misses: float, count: int | None
) -> None:
    require_choice("mix", mix, MIXES)
    if mix == "generated" and not isinstance(machine, StochasticDFA):
        raise HardwireError("the mix 'generated' needs a stochastic machine. Use 'accepted'.")
    if mix == "generated" and distinct and count is not None:
        raise HardwireError("generated words must be free to repeat. Use the mix 'accepted'.")
    require_share("near_misses", near_misses)
    acceptor = isinstance(machine, DFA | DPDA | TuringMachine)
    if near_misses and not (acceptor and mix == "balanced" and count is not None):
        raise HardwireError("near misses need an acceptor, a count and the mix 'balanced'.")


def _phase_ends(phases: Iterable[int], order: str, shortest: int) -> list[int]:
    given = phases if isinstance(phases, Iterable) else [phases]
    ends = [require_whole("a phase's length", end, shortest) for end in given]
    if bool(ends) != (order in PHASED):
        raise HardwireError(
            f"the orders {listing(PHASED)} need phases, the lengths at which the complete phases "
            "end, and no other order takes them."
        )
    if any(low >= high for low, high in pairwise(ends)):
        raise HardwireError(f"the phases end at the lengths {listing(ends)}. Make them increase.")
    return ends
