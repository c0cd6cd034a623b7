"""The certificate of a first- or second-order network, for words of every length.

The certificate claims that the network is an automaton whose states are patterns of on-units.
The checker looks for two intervals, ON and OFF, such that

1. one step from the exact start, and from anywhere in a pattern's box (ON for its units and OFF
   for the rest), lands in the box of the claimed successor; and
2. at the start, and anywhere in each box, the claimed label's score is strictly the highest.

By induction on the word, the network then says what that automaton says.

This is a fast path. It knows the two equations, and its work is linear in the stored weights.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from hardwire.networks.activations import off_value
from hardwire.networks.base import FiniteNet, Layer
from hardwire.networks.first_order import FirstOrderNet
from hardwire.networks.matrix import Matrix
from hardwire.networks.second_order import SecondOrderNet
from hardwire.proofs.checker.arithmetic import Box, Format, Rejected, assumptions, enclose
from hardwire.proofs.checker.cases import DUE_ON, HEIGHT, Feed, Levels, Rows, distinct
from hardwire.proofs.checker.proof import Automaton, Proof, Proved, Spend
from hardwire.support.arrays import Array, Floats, Ints

_ROUNDS = 200
_GROWTH = 1.01  # An end that moves overshoots a little, so that the widening stops.
_NOISE_EXPONENTS = (-40.0, 8.0)
_NOISE_HALVINGS = 8  # The tolerance is then found to within 14%.
_NOISE_ROUNDS = 24


@dataclass(frozen=True, kw_only=True, eq=False)
class Certificate(Proof):
    """An automaton on ``patterns``. The start is one more state, numbered last.

    ``hidden`` has, for each state, the pattern of a 2-layer output function's hidden units.
    Finding the noise that it tolerates takes ten times as long as the proof, so that is a choice.
    """

    covers = (FirstOrderNet, SecondOrderNet)

    patterns: Matrix
    successor: Ints
    label: Ints
    hidden: Matrix | None
    with_noise: bool = True

    @property
    def automaton(self) -> Automaton:
        return Automaton(successor=self.successor, label=self.label, start=self.patterns.shape[0])

    @np.errstate(over="ignore", invalid="ignore")  # An infinity or a NaN is rejected in the end.
    def confirm(self, net: FiniteNet, machine: object, fmt: Format, spend: Spend) -> Proved:
        obligations = Obligations(net, self, fmt)
        invariant = obligations.check()
        on, off = (f"[{low + 0:.6g}, {high + 0:.6g}]" for low, high in invariant.levels)
        count = self.patterns.shape[0]
        return Proved(
            follows=self.automaton,
            margin=invariant.margin,
            noise=obligations.tolerated_noise() if self.with_noise else None,
            assumptions=assumptions(fmt.name, net.activation),
            details=(f"invariant: {count:,} patterns, on in {on} and off in {off}",),
        )


@dataclass(frozen=True, slots=True)
class Invariant:
    """What was proved: where the units stay, and the least lead of the right label's score."""

    levels: Levels
    margin: float


def recurrent_rows(net: FiniteNet) -> Rows:
    """The memory's step. A second-order network has a row for each letter and unit."""
    if type(net) not in _ROWS:
        raise Rejected(f"this kind of certificate does not cover a {net.memory} network")
    return _ROWS[type(net)](net)


_ROWS: dict[type[FiniteNet], Callable[[Any], Rows]] = {
    FirstOrderNet: lambda net: Rows(net.w_rec, net.bias, net.w_in),
    SecondOrderNet: lambda net: Rows.without_letters(net.w, np.tile(net.bias, len(net.alphabet))),
}


class Obligations:
    """The inequalities that make a network follow a certificate's automaton."""

    def __init__(self, net: FiniteNet, certificate: Certificate, fmt: Format) -> None:
        self.activation, self.fmt = net.activation, fmt
        self.ideal = Levels((1.0, 1.0), (off_value(net.activation),) * 2)
        start = abs(net.h0.astype(np.float64))
        if ((start > 0) & (start < fmt.tiny)).any():
            raise Rejected("h0 holds a subnormal number, which hardware may or may not read as 0")
        patterns, hidden = certificate.patterns, certificate.hidden
        count = patterns.shape[0]
        if certificate.successor.shape != (count + 1, len(net.alphabet)):
            raise Rejected("the certificate lacks a successor for each state and letter")
        states: list[tuple[Matrix | Array, slice]] = [
            (patterns, slice(count)),
            (net.h0, slice(count, None)),
        ]
        self.memory = _claims(recurrent_rows(net), states, patterns, certificate.successor)
        self.hidden = None
        if net.hidden is not None:
            if hidden is None:
                raise Rejected("the certificate lacks the hidden layer's patterns")
            own = np.arange(count + 1)[:, None]
            self.hidden = _claims(_rows(net.hidden), states, hidden, own)
            states = [(hidden, slice(None))]
        scores = _rows(net.out)
        self.contests = [
            _Contest(Feed(scores, source), certificate.label[part]) for source, part in states
        ]

    def check(self, noise: float = 0.0, rounds: int = _ROUNDS) -> Invariant:
        """Return only if they hold, for every network with each weight within ``noise``."""
        levels = self.ideal
        for _ in range(rounds):
            wider = self._widened(levels, self.memory, levels, noise)
            if wider == levels:
                break
            levels = wider
        else:
            raise Rejected(f"the units' errors were still growing after {rounds} steps")
        last = self._widened(self.ideal, self.hidden, levels, noise) if self.hidden else levels
        margin = min(contest.margin(last, noise, self.fmt) for contest in self.contests)
        if not margin > 0:
            raise Rejected(f"the right label's score may not lead: its margin is {margin:.3g}")
        return Invariant(levels, margin)

    def tolerated_noise(self) -> float:
        """A change to every weight and bias at once for which they were checked to hold."""
        low, high = _NOISE_EXPONENTS
        tolerated = 0.0
        for _ in range(_NOISE_HALVINGS):
            middle = (low + high) / 2
            noise = float(f"{2**middle:.2g}")  # What is printed is what was proved.
            try:
                self.check(noise, _NOISE_ROUNDS)
                low, tolerated = middle, noise
            except Rejected:
                high = middle
        return tolerated

    def _widened(
        self, levels: Levels, claims: list[tuple[Feed, Floats]], source: Levels, noise: float
    ) -> Levels:
        """``levels``, with each end moved past every image that it did not hold."""
        on, off = levels
        for feed, table in claims:
            sums, due_on = feed.sums(table, source, noise, self.fmt), table[DUE_ON] == 1
            on = self._holding(on, self.ideal.on[0], sums.low[due_on], sums.high[due_on])
            off = self._holding(off, self.ideal.off[0], sums.low[~due_on], sums.high[~due_on])
        if not off[1] < on[0]:
            raise Rejected("errors can grow until a unit that is on looks like one that is off")
        return Levels(on, off)

    def _holding(
        self, level: tuple[float, float], ideal: float, lows: Floats, highs: Floats
    ) -> tuple[float, float]:
        """``level``, widened to hold the units whose sums are between ``lows`` and ``highs``."""
        if not len(lows):
            return level
        least, most = level
        low, high = map(float, enclose(self.activation, lows.min(), highs.max(), self.fmt))
        if low < least:
            least = min(low, ideal + _GROWTH * (low - ideal))
        if high > most:
            most = max(high, ideal + _GROWTH * (high - ideal))
        return least, most


def _rows(layer: Layer) -> Rows:
    return Rows.without_letters(layer.weights, layer.bias)


def _claims(
    layer: Rows, states: list[tuple[Matrix | Array, slice]], targets: Matrix, successor: Ints
) -> list[tuple[Feed, Floats]]:
    feeds = [(Feed(layer, source), successor[part]) for source, part in states]
    return [
        (feed, distinct(table for _, _, table in feed.cases(targets, moves)))
        for feed, moves in feeds
    ]


class _Contest:
    """Each pattern's claimed label against every other label.

    A label that a pattern feeds meets that pattern's winner in a duel. One that it does not feed
    has the same score for all such patterns, and is held against every winner but itself.
    """

    def __init__(self, feed: Feed, label: Ints) -> None:
        self.feed, labels = feed, np.arange(len(feed.layer.bias))
        alone = Matrix.from_entries((len(labels),) * 2, labels, labels, 1, "float32")
        duels = [np.empty((2 * HEIGHT, 0))]
        winners, unfed = [np.empty((HEIGHT + 1, 0))], [np.empty((HEIGHT + 1, 0))]
        for pattern, row, table in feed.cases(alone, label[:, None]):
            named, wins = np.vstack([table, row]), table[DUE_ON] == 1
            if (pattern < 0).any():
                unfed.append(named)
                continue
            # Each pattern of the batch has one winner, and they come in order.
            rival = np.searchsorted(pattern[wins], pattern[~wins])
            duels.append(distinct([np.vstack([table[:, wins][:, rival], table[:, ~wins]])]))
            winners.append(distinct([named[:, wins]]))
        self.duels, self.winners, self.unfed = map(distinct, (duels, winners, unfed))

    def margin(self, levels: Levels, noise: float, fmt: Format) -> float:
        def scores(table: Floats) -> Box:
            return self.feed.sums(table, levels, noise, fmt)

        winner, loser = scores(self.duels[:HEIGHT]), scores(self.duels[HEIGHT:])
        margin = (winner.low - loser.high).min(initial=np.inf)
        any_winner, unfed = scores(self.winners), scores(self.unfed)
        if len(unfed.high):
            best_label = self.unfed[HEIGHT, unfed.high.argmax()]
            second_best = unfed.high[self.unfed[HEIGHT] != best_label].max(initial=-np.inf)
            rival = np.where(self.winners[HEIGHT] == best_label, second_best, unfed.high.max())
            margin = (any_winner.low - rival).min(initial=margin)
        return float(margin)
