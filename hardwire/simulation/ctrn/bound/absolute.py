"""The rule that takes every weight by its size. It is quick, and suits any network.

Lemma. Let a stretch last h, let d = exp(-h / k), and let s ≤ S on it. If |e| ≤ E at its beginning,
then |e| ≤ F + kick at its end, where F = d E + (1 - d) S spread, and |e| ≤ max(E, F) + kick on it.

Proof. e is the sum of three solutions of k e' = -e + push. One starts from e and has no push. One
has a push of at most S spread. Their bounds add up to a function that moves steadily from E to F.
The third has the defect and the jump, and their effect only decays, so it is at most the kick. ∎
"""

from hardwire.simulation.ctrn.bound.defects import ZERO, Ball
from hardwire.simulation.ctrn.bound.growth import Drive
from hardwire.simulation.ctrn.problem import Problem


class AbsoluteRule:
    """The state is a bound on |e| for each neuron."""

    def __init__(self, problem: Problem) -> None:
        self.start = [ZERO for _ in problem.k]

    def step(self, state: list[Ball], drives: list[Drive]) -> tuple[list[Ball], list[Ball]]:
        ends, peaks = [], []
        for error, drive in zip(state, drives, strict=True):
            peak = error
            for stretch in drive.stretches:
                decay = (-stretch.share).exp()
                rest = -(-stretch.share).expm1()  # 1 - decay, without the cancellation.
                moved = decay * error + rest * stretch.steepest(drive.spread) * drive.spread
                peak = peak.max(error.max(moved) + stretch.part.kick)
                error = (moved + stretch.part.kick).upper()
            ends.append(error)
            peaks.append(peak.upper())
        return ends, peaks
