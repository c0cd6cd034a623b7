"""The certificate of a next-symbol predictor, for prefixes of every length.

1. The pattern certificate shows that the memory follows an automaton of patterns, with its units
   inside ON and OFF for ever.
2. A set of pairs (pattern, machine state) holds the two starts, and is closed under every symbol
   that the state can generate. So each prefix that the machine can generate leads to a pair.
3. For each pair, each output unit is enclosed over the pattern's whole box. It must be near the
   state's probability, and its score above the cutoff exactly if that probability is positive.

By 3, the first impossible symbol of a word is seen to be impossible, so the network also accepts
exactly the machine's words. Nothing is claimed of its outputs after that symbol.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from hardwire.automata.finite import FiniteMachine, lower
from hardwire.automata.stochastic import distributions, require_stochastic, support
from hardwire.networks.base import Layer
from hardwire.networks.first_order import FirstOrderNet
from hardwire.networks.matrix import Matrix
from hardwire.networks.predictor import PredictorNet
from hardwire.proofs.checker.arithmetic import Format, Rejected, assumptions, enclose
from hardwire.proofs.checker.cases import DUE_ON, Feed, Levels, Rows
from hardwire.proofs.checker.patterns import Certificate, Obligations
from hardwire.proofs.checker.proof import Proof, Proved, Spend
from hardwire.support.arrays import Array, Bools, Floats, Ints, boundaries, spans

_ROUNDING = 2.0**-51  # A probability's rounding to float64, and that of one subtraction.


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Generator:
    """A stochastic automaton, with its symbols in the network's order and the end last."""

    delta: Ints
    start: int
    possible: Bools
    chances: Floats


def generator_of(net: PredictorNet, machine: FiniteMachine) -> Generator:
    machine = require_stochastic(machine)
    table = lower(machine).in_order(net.alphabet)
    column = {symbol: number for number, symbol in enumerate((*machine.alphabet, None))}
    order = [column[label] for label in net.output_labels]
    return Generator(
        delta=table.delta,
        start=table.start,
        possible=support(machine)[:, order],
        chances=distributions(machine)[:, order],
    )


@dataclass(frozen=True, eq=False)
class PredictorProof(Proof):
    """The patterns of the memory, and the ``pairs`` of a pattern and a state."""

    covers = (PredictorNet,)

    certificate: Certificate
    pairs: Ints

    @np.errstate(over="ignore", invalid="ignore")  # An infinity or a NaN is rejected in the end.
    def confirm(
        self, net: PredictorNet, machine: FiniteMachine, fmt: Format, spend: Spend
    ) -> Proved:
        error, margin = check(net, self.certificate, self.pairs, generator_of(net, machine), fmt)
        bound = _rounded_up(error)
        if not error <= net.tolerance:
            raise Rejected(
                f"the error of the probabilities is bounded only by {bound:.2g}, not by the "
                f"tolerance {net.tolerance:g}. A larger epsilon or a wider dtype may do"
            )
        if not margin > 0:
            raise Rejected("a symbol may score on the wrong side of the cutoff")
        return Proved(
            follows=None,
            margin=margin,
            probability_error=min(bound, net.tolerance),
            assumptions=assumptions(fmt.name, net.activation, "sigmoid"),
            details=(f"the network's tolerance is {net.tolerance:g}",),
        )


def _rounded_up(value: float) -> float:
    """``value`` to two digits, so that what is printed is still a bound."""
    step = 10.0 ** (math.floor(math.log10(value)) - 1)
    return float(f"{(math.floor(value / step * (1 + 1e-9)) + 1) * step:.2g}")


def memory_of(net: PredictorNet) -> FirstOrderNet:
    """The same memory with one constant output, so that a pattern certificate is about it alone."""
    nothing = Matrix.from_entries((1, net.units), [], [], [], net.dtype)
    silent = Layer(weights=nothing, bias=np.zeros(1, dtype=net.bias.dtype))
    kept = ("alphabet", "unit_names", "activation", "dtype", "h0", "w_in", "w_rec", "bias")
    parts = {name: getattr(net, name) for name in kept}
    return FirstOrderNet(**parts, out=silent, output_labels=(None,))


def check(
    net: PredictorNet, certificate: Certificate, pairs: Ints, machine: Generator, fmt: Format
) -> tuple[float, float]:
    """A bound on the error of every probability, and the least distance of a score from cutoff."""
    if net.hidden is not None:
        raise Rejected("this kind of certificate does not cover a hidden output layer")
    levels = Obligations(memory_of(net), certificate, fmt).check().levels
    _check_closed(certificate, pairs, machine)
    patterns, (pattern, state) = certificate.patterns, pairs.T
    later = pattern < patterns.shape[0]  # The start is numbered last, and no move leads to it.
    place = spans(patterns.first, pattern[later])[1]
    paired = replace(
        patterns,
        first=boundaries(np.diff(patterns.first)[pattern[later]]),
        columns=patterns.columns[place],
        values=patterns.values[place],
    )
    errors, margins = zip(
        _outputs(net, net.h0, np.array([machine.start]), machine, levels, fmt),
        _outputs(net, paired, state[later], machine, levels, fmt),
        strict=True,
    )
    return max(errors), min(margins)


def _check_closed(certificate: Certificate, pairs: Ints, machine: Generator) -> None:
    successor, width = certificate.successor, len(machine.possible)
    if not ((pairs >= 0) & (pairs < [len(successor), width])).all():
        raise Rejected("a pair names a state that does not exist")
    pattern, state = pairs.astype(np.int64).T
    reached = successor[pattern].astype(np.int64) * width + machine.delta[state]
    start = (len(successor) - 1) * width + machine.start
    needed = np.append(reached[machine.possible[state, :-1]], start)
    if not np.isin(needed, pattern * width + state).all():
        raise Rejected("the pairs of states are not closed under the possible symbols")


def _outputs(
    net: PredictorNet,
    source: Matrix | Array,
    states: Ints,
    machine: Generator,
    levels: Levels,
    fmt: Format,
) -> tuple[float, float]:
    """Step 3, for patterns or the start point that stand for ``states``."""
    error, margin = 0.0, np.inf
    if not len(states):
        return error, margin
    feed = Feed(Rows.without_letters(net.out.weights, net.out.bias), source)
    due = Matrix.from_dense(machine.possible, "float32")
    for pattern, row, table in feed.cases(due, states[:, None]):
        scores, on = feed.sums(table, levels, 0.0, fmt), table[DUE_ON] == 1
        low, high = enclose("sigmoid", *scores, fmt)
        # A case that is not due on, those for "any other pattern" among them, has probability 0.
        true = np.where(on, machine.chances[states[pattern], row], 0.0)
        error = float(np.maximum(high - true, true - low).max(initial=error))
        lead = np.where(on, scores.low - net.cutoff, net.cutoff - scores.high)
        margin = float(lead.min(initial=margin))
    return error + _ROUNDING, margin
