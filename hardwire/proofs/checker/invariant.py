"""The certificate of any finite-state network: a graph of sets of states.

The first nodes of the graph are boxes. Each later node is entered by one move only, and stands
for that move's image, so that an image may take several letters to land in a box. The checker
reads the network's own equation, and confirms that

1. the units on the empty word lie in box 0;
2. a move into a box maps all of its source into that box; and
3. everywhere in a node, the node's label has strictly the highest score.

By induction on the word, the units lie in the node that the word leads to, and the network says
that node's label. Where a move or a label is left out, nothing is claimed.

With ``ellipsoids``, every node is the part of its box that lies in its ellipsoid. Node 0 is a whole
box, and a move must land in both the box and the ellipsoid.
"""

from dataclasses import dataclass

import numpy as np

from hardwire.networks.base import FiniteNet
from hardwire.networks.frozen import Frozen
from hardwire.proofs.checker.arithmetic import Box, Format, Rejected, assumptions
from hardwire.proofs.checker.dynamics import Dynamics
from hardwire.proofs.checker.ellipsoids import EllipsoidDynamics, Ellipsoids
from hardwire.proofs.checker.proof import NO_CLAIM, Automaton, Proof, Proved, Spend
from hardwire.proofs.checker.regions import Region
from hardwire.support.arrays import Floats, Ints, frozen


@dataclass(frozen=True, kw_only=True, eq=False)
class Invariant(Proof, Frozen):
    """Boxes from ``low`` to ``high``, (boxes, units), and each node's successors and label.

    With ``affine``, an image is enclosed by an affine form as well as a box. The fields are part
    of the saved file.
    """

    covers = None

    low: Floats
    high: Floats
    successor: Ints
    label: Ints
    affine: bool = False
    ellipsoids: Ellipsoids | None = None

    def __post_init__(self) -> None:
        for array in (self.low, self.high, self.successor, self.label):
            frozen(array)

    @np.errstate(over="ignore", invalid="ignore")  # An infinity or a NaN is rejected in the end.
    def confirm(self, net: FiniteNet, machine: object, fmt: Format, spend: Spend) -> Proved:
        self._require_fit(net)
        boxes, is_plain = len(self.low), self.ellipsoids is None
        dynamics = Dynamics(net, fmt, self.affine) if is_plain else EllipsoidDynamics(net, fmt)
        if not self._holds(np.zeros(1, dtype=np.int64), dynamics.start()):
            raise Rejected("the start is not in the first box")
        margin = np.inf
        for begin in range(0, boxes, dynamics.batch):
            nodes: Ints = np.arange(begin, min(begin + dynamics.batch, boxes))
            waiting = [(nodes, self._region(dynamics, nodes))]
            while waiting:
                nodes, region = waiting.pop()
                margin = min(margin, self._margin(dynamics, nodes, region))
                waiting += self._moves(dynamics, nodes, region, spend)
        within = "" if is_plain else ", cut by ellipsoids"
        assumed = assumptions(fmt.name, *dynamics.intervals.activations)
        if self.affine and fmt.unit:  # A form gives a unit one value, where a box allows it many.
            assumed += ("a unit that is carried to the next step is rounded alike for every use",)
        return Proved(
            follows=Automaton(successor=self.successor, label=self.label, start=0),
            margin=margin,
            # Affine forms note no step, so they are taken to cover no scan.
            covers_scans=dynamics.intervals.scans.never_round,
            assumptions=assumed,
            details=(f"invariant: {boxes:,} {'box' if boxes == 1 else 'boxes'}{within}",),
        )

    def _require_fit(self, net: FiniteNet) -> None:
        successor, label = self.successor, self.label
        fits = (
            isinstance(net, FiniteNet)
            and self.low.dtype == self.high.dtype == np.float64
            and successor.dtype.kind == label.dtype.kind == "i"
            and label.ndim == 1
            and self.low.shape == self.high.shape
            and self.low.shape[1:] == (net.units,)
            and 1 <= len(self.low) <= len(label)
            and successor.shape == (len(label), len(net.alphabet))
            and ((successor >= NO_CLAIM) & (successor < len(label))).all()
            and ((label >= NO_CLAIM) & (label < len(net.output_labels))).all()
        )
        if not fits:
            raise Rejected("the invariant does not fit the network")
        if not (np.isfinite([self.low, self.high]).all() and (self.low <= self.high).all()):
            raise Rejected("a box is empty or unbounded")
        images = successor[successor >= len(self.low)]
        if len(np.unique(images)) != len(images):
            raise Rejected("a node that is no box is entered by two moves")
        if self.ellipsoids is not None:
            if not self.affine or len(self.low) != len(label):
                raise Rejected("ellipsoids need affine forms, and a box for every node")
            self.ellipsoids.require_fit(len(label), len(net.alphabet), net.units)

    def _region(self, dynamics: Dynamics, nodes: Ints) -> Region:
        box = Box(self.low[nodes], self.high[nodes])
        return dynamics.region(box) if self.ellipsoids is None else self.ellipsoids.cut(nodes, box)

    def _holds(self, nodes: Ints, images: Box) -> bool:
        return bool(((self.low[nodes] <= images.low) & (images.high <= self.high[nodes])).all())

    def _margin(self, dynamics: Dynamics, nodes: Ints, region: Region) -> float:
        # Scores that are not claimed are enclosed too, so that none of them can overflow.
        leads = dynamics.leads(region, self.label[nodes])
        margin = float(leads[self.label[nodes] != NO_CLAIM].min(initial=np.inf))
        if not margin > 0:
            raise Rejected(f"the right label's score may not lead: its margin is {margin:.3g}")
        return margin

    def _moves(
        self, dynamics: Dynamics, nodes: Ints, region: Region, spend: Spend
    ) -> list[tuple[Ints, Region]]:
        """Check the moves into boxes, and give the nodes that the other moves enter."""
        onward = []
        for rows, letters in dynamics.moves(len(nodes)):
            targets = self.successor[nodes[rows], letters]
            claimed = targets != NO_CLAIM
            if not claimed.any():
                continue
            spend(len(rows))
            image = dynamics.step(region.take(rows[claimed]), letters[claimed])
            targets = targets[claimed]
            is_box = targets < len(self.low)
            if not self._holds(targets[is_box], image.take(is_box).box):
                raise Rejected("an image is not inside its box")
            if self.ellipsoids is not None:
                self.ellipsoids.require_inside(
                    image, nodes[rows[claimed]], letters[claimed], targets
                )
            if not is_box.all():
                onward.append((targets[~is_box], image.take(~is_box)))
        return onward
