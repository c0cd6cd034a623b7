"""The certificate of a first- or second-order network, for words of every length.

The certificate claims that the network is an automaton whose states are patterns of on-units.
The checker looks for two intervals, ON and OFF, such that

1. one step from the exact start, and from anywhere in a pattern's box (ON for its units and OFF
   for the rest), lands in the box of the claimed successor; and
2. at the start, and anywhere in each box, the claimed label's score is strictly the highest.

By induction on the word, the network then says what that automaton says. A set of pairs of
states that holds the two starts, is closed under every letter and agrees on outputs shows that
the automaton says what the machine says.
"""

from dataclasses import dataclass

import numpy as np

from hardwire.automata.table import Table
from hardwire.networks.activations import off_value
from hardwire.networks.base import FiniteNet, Layer
from hardwire.networks.first_order import FirstOrderNet
from hardwire.networks.matrix import Matrix
from hardwire.networks.second_order import SecondOrderNet
from hardwire.proofs.checker.arithmetic import Format, Rejected, enclose
from hardwire.proofs.checker.cases import DUE_ON, HEIGHT, Feed, Levels, Rows, distinct
from hardwire.support.arrays import Array, Floats, Ints

_ROUNDS = 200
_GROWTH = 1.01  # An end that moves overshoots a little, so that the widening stops.


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Certificate:
    """An automaton on ``patterns``. The start is one more state, numbered last.

    ``hidden`` has, for each state, the pattern of a 2-layer output function's hidden units.
    """

    patterns: Matrix
    successor: Ints
    label: Ints
    hidden: Matrix | None

    def automaton(self, net: FiniteNet) -> Table:
        return Table(
            alphabet=net.alphabet,
            labels=net.output_labels,
            names=(),
            delta=self.successor,
            output=self.label,
            start=self.patterns.shape[0],
        )


@dataclass(frozen=True, slots=True)
class Invariant:
    """What was proved: where the units stay, and the least lead of the right label's score."""

    levels: Levels
    margin: float


def recurrent_rows(net: FiniteNet) -> Rows:
    """The memory's step. A second-order network has a row for each letter and unit."""
    if isinstance(net, FirstOrderNet):
        return Rows(net.w_rec, net.bias, net.w_in)
    if isinstance(net, SecondOrderNet):
        return Rows.without_letters(net.w, np.tile(net.bias, len(net.alphabet)))
    raise Rejected(f"this kind of certificate does not cover a {net.memory} network")


def check_pairs(left: Table, right: Table, pairs: Ints) -> None:
    """Return only if ``pairs``, (count, 2), proves that the tables agree on every word."""
    right, (ones, twos) = right.in_order(left.alphabet), pairs.astype(np.int64).T
    width = len(right.delta)
    if not ((ones >= 0) & (ones < len(left.delta)) & (twos >= 0) & (twos < width)).all():
        raise Rejected("a pair names a state that does not exist")
    reached = left.delta[ones].astype(np.int64) * width + right.delta[twos]
    reached = np.sort(np.append(reached, left.start * width + right.start))
    known = np.append(np.sort(ones * width + twos), len(left.delta) * width)
    if (known[np.searchsorted(known, reached)] != reached).any():
        raise Rejected("the pairs of states are not closed under the letters")
    if (left.output[ones] != right.output_among(left.labels)[twos]).any():
        raise Rejected("the outputs differ")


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

    def _widened(
        self, levels: Levels, claims: list[tuple[Feed, Floats]], source: Levels, noise: float
    ) -> Levels:
        """``levels``, with each end moved past every image that it did not hold."""
        ends = [list(levels.on), list(levels.off)]
        for feed, table in claims:
            sums = feed.sums(table, source, noise, self.fmt)
            for end, (ideal, _), due in zip(ends, self.ideal, (1, 0), strict=True):
                chosen = table[DUE_ON] == due
                if chosen.any():
                    extremes = sums.low[chosen].min(), sums.high[chosen].max()
                    low, high = map(float, enclose(self.activation, *extremes, self.fmt))
                    if low < end[0]:
                        end[0] = min(low, ideal + _GROWTH * (low - ideal))
                    if high > end[1]:
                        end[1] = max(high, ideal + _GROWTH * (high - ideal))
        (on_low, on_high), (off_low, off_high) = ends
        if not off_high < on_low:
            raise Rejected("errors can grow until a unit that is on looks like one that is off")
        return Levels((on_low, on_high), (off_low, off_high))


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
    """Each pattern's claimed label against every other label."""

    def __init__(self, feed: Feed, label: Ints) -> None:
        self.feed, labels = feed, np.arange(len(feed.layer.bias))
        alone = Matrix.from_entries((len(labels),) * 2, labels, labels, 1, "float32")
        duels, winners = [np.empty((2 * HEIGHT, 0))], [np.empty((HEIGHT + 1, 0))]
        idlers = winners.copy()
        for pattern, row, table in feed.cases(alone, label[:, None]):
            named, wins = np.vstack([table, row]), table[DUE_ON] == 1
            if (pattern < 0).any():
                idlers.append(named)
                continue
            # Each pattern of the batch has one winner, and they come in order.
            rival = np.searchsorted(pattern[wins], pattern[~wins])
            duels.append(distinct([np.vstack([table[:, wins][:, rival], table[:, ~wins]])]))
            winners.append(distinct([named[:, wins]]))
        self.duels, self.winners, self.idlers = map(distinct, (duels, winners, idlers))

    def margin(self, levels: Levels, noise: float, fmt: Format) -> float:
        winner, loser, champion, idler = (
            self.feed.sums(table, levels, noise, fmt)
            for table in (self.duels[:HEIGHT], self.duels[HEIGHT:], self.winners, self.idlers)
        )
        margin = (winner.low - loser.high).min(initial=np.inf)
        if len(idler.high):
            # A label that a pattern leaves idle is held against every winner but itself.
            best = self.idlers[HEIGHT, idler.high.argmax()]
            second = idler.high[self.idlers[HEIGHT] != best].max(initial=-np.inf)
            rival = np.where(self.winners[HEIGHT] == best, second, idler.high.max())
            margin = (champion.low - rival).min(initial=margin)
        return float(margin)
