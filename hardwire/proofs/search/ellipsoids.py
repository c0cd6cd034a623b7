"""The search for an invariant of ellipsoids and boxes. Nothing here is trusted.

The nodes of a graph of ``anchors`` begin as points, and grow until each holds the images that enter
it. If a label fails first, the graph is made finer where they grew most.

Every function yields between its steps, so that its caller keeps the time.
"""

from collections.abc import Generator, Iterator

import numpy as np

from hardwire.automata.graphs import dead_states
from hardwire.networks import evaluate
from hardwire.networks.parameters import selector
from hardwire.proofs.checker.arithmetic import Box, Format, Rejected
from hardwire.proofs.checker.ellipsoids import (
    Ellipsoid,
    EllipsoidDynamics,
    Ellipsoids,
    bounding_terms,
    diagonal,
    gram,
    intersection,
)
from hardwire.proofs.checker.invariant import Invariant
from hardwire.proofs.checker.proof import NO_CLAIM
from hardwire.proofs.checker.regions import Region
from hardwire.proofs.search.anchors import Anchors, Graph
from hardwire.proofs.search.runs import Runner
from hardwire.support import limits
from hardwire.support.arrays import Bools, Floats, Ints

# These were chosen on RNNs, GRUs and LSTMs like those of benchmarks/decide.py, from other seeds.
_MOST_NODES, _SWEEPS = 4_000, 200
_FINER = 1.6  # A graph is tried once it has this many times the nodes of the last.
_SHRINK, _FINEST = 0.35, 1e-5  # What a node's reach may lose at a time, and the least reach.
_INFLATION, _ROUNDNESS = 1.02, 0.003  # A new ellipsoid has room to spare, so that growing stops.
_PADDING, _LEAST_PADDING = 0.01, 1e-5  # So has a box.
_DEPTH = 8  # Letters over which the effect of a displacement is measured.
_CELL_WEIGHT, _LARGE_CELL = 0.003, 4  # A cell matters only through h, and not once tanh is flat.
_SPARE = 1e-6  # Of each squared width, for the checker's own rounding.
_LEAST = 1e-12


def find(runner: Runner, fmt: Format) -> Generator[None, None, Invariant]:
    dynamics, units = EllipsoidDynamics(runner.net, fmt), runner.net.units
    if not runner.letters:
        raise Rejected("with no symbol, there is no other proof")
    each = 8 * (units + 8) ** 2 * (2 * runner.letters + 5)
    most = min(_MOST_NODES, limits.SEARCH_BYTES.value // each + 1)
    anchors, graph, tried = Anchors(runner), None, 0
    while finer := (yield from anchors.build(graph, most)):
        if graph is None or len(finer.reach) >= _FINER * tried:
            nodes, tried = _Nodes(runner, dynamics, finer), len(finer.reach)
            failing = yield from nodes.grow()
            if not failing.any():
                return nodes.invariant()
            graph, shrink = finer, 1 - _SHRINK * _blame(runner, finer, failing, nodes.growth)
        graph = graph._replace(reach=graph.reach * shrink)
        if not graph.reach.min() > _FINEST:
            break
    raise Rejected("no invariant was found")


def _blame(runner: Runner, graph: Graph, failing: Bools, growth: Floats) -> Floats:
    """From 0 to 1, how much each node grew, if its state leads to that of a node that failed."""
    states = graph.points.states
    has_failed = np.isin(np.arange(len(runner.wanted)), states[failing])
    blame = growth * ~dead_states(runner.table.delta, has_failed)[states] + _LEAST
    return np.asarray(blame / blame.max())


class _Nodes:
    """The sets of one graph, and the latest image under each move.

    ``metric`` has a matrix R for each node, such that ‖d @ R‖ is how much a displacement d matters.
    """

    def __init__(self, runner: Runner, dynamics: EllipsoidDynamics, graph: Graph) -> None:
        self.runner, self.dynamics, self.successor = runner, dynamics, graph.successor
        self.sources, self.letters = np.nonzero(graph.successor != NO_CLAIM)
        self.targets = graph.successor[self.sources, self.letters]
        states, self.centre = graph.points.states, graph.points.values.astype(np.float64)
        self.label = np.where(runner.judged[states], runner.wanted[states], NO_CLAIM)
        self.is_judged = runner.judged[states]
        (count, units), moves = self.centre.shape, len(self.targets)
        self.is_cell = np.ones(units, dtype=bool)
        self.is_cell[selector(runner.net.switches)] = False
        self.is_bound = ~self.is_cell | (abs(self.centre) < _LARGE_CELL)
        self.is_bound[0] = False
        self.low, self.high = self.centre - _LEAST_PADDING, self.centre + _LEAST_PADDING
        self.low[:1], self.high[:1] = dynamics.start()
        self.generators = diagonal(np.where(self.is_bound, _LEAST_PADDING, 0.0))
        self.images = Ellipsoid.of(Box(*np.zeros((2, moves, units))), units)
        self.shares, self.growth = np.ones((moves, 2 + units)), np.zeros(count)
        self.metric = np.empty((count, units, units))
        self.batch = 1 + (1 << 16) // units**2

    def grow(self) -> Generator[None, None, Bools]:
        """The nodes that fail. If there is none, they are an invariant."""
        changed, sizes = np.ones(len(self.centre), dtype=bool), np.zeros(len(self.centre))
        try:
            yield from self._measure()
            for sweep in range(_SWEEPS):
                failing = np.zeros_like(changed)
                for nodes in self._batches(changed):
                    leads = self.dynamics.leads(self._region(nodes), self.label[nodes])
                    failing[nodes] = self.is_judged[nodes] & ~(leads > 0)
                    sizes[nodes] = _norms(self.generators[nodes] @ self.metric[nodes])
                    yield
                self.growth += sizes / (sizes.max() + _LEAST)
                if failing.any() or not changed.any():
                    return failing
                is_small = np.zeros_like(changed)
                for moves in self._batches(changed[self.sources]):
                    self._follow(moves)
                    is_small[self.targets[moves[self._sticks_out(moves)]]] = True
                    yield
                for nodes in self._batches(is_small):
                    yield from self._enclose(nodes)
                changed = is_small | self._widen_boxes(sweep)
        except (Rejected, np.linalg.LinAlgError):  # Something has overflowed.
            return np.ones_like(changed)
        return changed if changed.any() else ~changed

    def invariant(self) -> Invariant:
        shares = np.ones((*self.successor.shape, self.shares.shape[1]))
        shares[self.sources, self.letters] = self.shares / self.shares.max(axis=1, keepdims=True)
        return Invariant(
            low=self.low,
            high=self.high,
            successor=self.successor,
            label=self.label,
            affine=True,
            ellipsoids=Ellipsoids(centre=self.centre, generators=self.generators, shares=shares),
        )

    def _batches(self, chosen: Bools) -> Iterator[Ints]:
        rows = np.flatnonzero(chosen)
        return (rows[begin : begin + self.batch] for begin in range(0, len(rows), self.batch))

    def _region(self, nodes: Ints) -> Region:
        box = Box(self.low[nodes], self.high[nodes])
        return intersection(self.centre[nodes], self.generators[nodes], box)

    def _measure(self) -> Iterator[None]:
        """The Gramian M = I + mean of J M' Jᵀ over the moves, with J the step's derivative."""
        net, (count, units) = self.runner.net.astype("float64"), self.centre.shape
        nudge, every_move = 1e-6, np.ones(len(self.targets), dtype=bool)
        slopes = self.images.generators  # Its room is not yet needed.
        for moves in self._batches(every_move):
            points = self.centre[self.sources[moves], None] + nudge * np.eye(units + 1, units)
            letters = self.letters[moves].repeat(units + 1)
            after = evaluate.step(net, points.reshape(-1, units), letters).reshape(points.shape)
            slopes[moves] = (after[:, :-1] - after[:, -1:]) / nudge
            yield
        now = np.diag(np.where(self.is_cell, _CELL_WEIGHT, 1.0))
        gramians = np.tile(now, (count, 1, 1))
        for _ in range(_DEPTH):
            later, gramians = gramians, np.tile(now, (count, 1, 1))
            for moves in self._batches(every_move):
                terms = slopes[moves] @ later[self.targets[moves]] @ slopes[moves].swapaxes(1, 2)
                sources, first = np.unique(self.sources[moves], return_index=True)
                gramians[sources] += np.add.reduceat(terms, first) / self.runner.letters
                yield
        for nodes in self._batches(np.ones(count, dtype=bool)):
            bound = self.is_bound[nodes]
            own = gramians[nodes] * bound[:, None] * bound[..., None]
            floor = 1e-3 + _LEAST * np.einsum("buu->b", own)
            self.metric[nodes] = np.linalg.cholesky(own + floor[:, None, None] * np.eye(units))
            yield
        self.weights = np.linalg.norm(self.metric, axis=2)

    def _follow(self, moves: Ints) -> None:
        """New images. Each term's share is its size in the target's metric."""
        image = self.dynamics.step(self._region(self.sources[moves]), self.letters[moves])
        for whole, part in zip(self.images, image, strict=True):
            whole[moves] = part
        targets = self.targets[moves]
        bound = self.is_bound[targets]
        self.shares[moves, 0] = (
            _norms((image.generators * bound[:, None]) @ self.metric[targets]) + _LEAST
        )
        self.shares[moves, 2:] = image.radius * self.weights[targets] * bound + _LEAST

    def _needs(self, moves: Ints) -> Floats:
        """For each move, the matrix that its target's must exceed."""
        targets, image = self.targets[moves], self.images.take(moves)
        centre, bound = self.centre[targets], self.is_bound[targets]
        offsets = (image.centre - centre) * bound
        self.shares[moves, 1] = _norms(offsets[:, None] @ self.metric[targets]) + _LEAST
        rows, errors = bounding_terms(image, self.shares[moves], centre, bound)
        return gram(rows) + diagonal(errors**2)

    def _sticks_out(self, moves: Ints) -> Bools:
        from scipy.linalg.lapack import dpotrf

        targets = self.targets[moves]
        shapes = gram(self.generators[targets])
        spare = np.where(self.is_bound[targets], _SPARE * np.einsum("buu->bu", shapes), -1)
        gaps = shapes - diagonal(spare) - self._needs(moves)
        return np.array([dpotrf(gap)[1] != 0 for gap in gaps])

    def _enclose(self, nodes: Ints) -> Iterator[None]:
        """Draw each node's ellipsoid afresh, around all the images that enter it."""
        moves = np.flatnonzero(np.isin(self.targets, nodes))
        sizes = self.shares[moves, 0] + self.shares[moves, 2:].sum(axis=1)
        order = np.lexsort((-sizes, self.targets[moves]))
        moves, sizes = moves[order], sizes[order]
        targets = self.targets[moves]
        _, first, group = np.unique(targets, return_index=True, return_inverse=True)
        centres = self.images.centre[moves]
        places = ((centres * self.is_bound[targets])[:, None] @ self.metric[targets])[:, 0]
        pulls = _pulls(places, sizes, first, group)
        self.centre[nodes] = np.add.reduceat(pulls[:, None] * centres, first)
        metric, bound = self.metric[nodes], self.is_bound[nodes]
        shapes = metric.swapaxes(1, 2) @ self._needs(moves[first]) @ metric
        ranks = np.arange(len(moves)) - first[group]
        for rank in range(1, ranks.max() + 1):
            rows = group[ranks == rank]
            needs = metric[rows].swapaxes(1, 2) @ self._needs(moves[ranks == rank]) @ metric[rows]
            shapes[rows] += _positive_part(needs - shapes[rows])
            yield
        floor = _ROUNDNESS * np.einsum("buu->b", shapes) / len(self.is_cell) + _LEAST
        shapes = _INFLATION * shapes + floor[:, None, None] * np.eye(len(self.is_cell))
        inverse = np.linalg.inv(metric)
        shapes = inverse.swapaxes(1, 2) @ shapes @ inverse * bound[:, None] * bound[..., None]
        shapes += diagonal(np.where(bound, 2 * _SPARE * np.einsum("buu->bu", shapes), 1))
        self.generators[nodes] = np.linalg.cholesky(shapes).swapaxes(1, 2) * bound[:, None]

    def _widen_boxes(self, sweep: int) -> Bools:
        """Make each box hold its images. A large cell that creeps is widened ever faster."""
        low, high = self.low.copy(), self.high.copy()
        np.minimum.at(low, self.targets, self.images.low)
        np.maximum.at(high, self.targets, self.images.high)
        padding = _PADDING * np.minimum(high - low, 2) + _LEAST_PADDING
        haste = ~self.is_bound * min(sweep / 6, 10)
        fell, rose = low < self.low, high > self.high
        self.low = low - fell * padding - haste * (self.low - low)
        self.high = high + rose * padding + haste * (high - self.high)
        return np.asarray((fell | rose).any(axis=1))


def _norms(matrices: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("bij,bij->b", matrices, matrices)))


def _pulls(places: Floats, sizes: Floats, first: Ints, group: Ints) -> Floats:
    """Weights on each group's balls, whose mean nearly centres the least ball around them."""
    pulls = 1 / np.bincount(group)[group]
    for _ in range(12):
        middle = np.add.reduceat(pulls[:, None] * places, first)[group]
        reach = sizes + np.linalg.norm(places - middle, axis=1)
        pulls = pulls * (reach / np.maximum.reduceat(reach, first)[group] + 1e-9)
        pulls /= np.add.reduceat(pulls, first)[group]
    return np.asarray(pulls)


def _positive_part(matrices: Floats) -> Floats:
    """Q + (S - Q)₊ is the matrix of least trace that is above both Q and S."""
    values, vectors = np.linalg.eigh(matrices)
    return np.asarray((vectors * np.maximum(values, 0)[:, None]) @ vectors.swapaxes(1, 2))
