"""The times at which a run's derivatives jump. A high-precision step must not straddle one."""

from itertools import pairwise

from hardwire.simulation.ctrn.problem import Problem
from hardwire.support import limits
from hardwire.support.errors import HardwireError

# Jump points that each switch of the input may bring without counting towards the limit: a
# long word makes a long run, which is no explosion.
_PER_SWITCH = 16


def jump_points(problem: Problem, depth: int) -> list[set[int]]:
    """For each neuron, the times at which one of its first ``depth`` derivatives can jump.

    The first derivative jumps at time 0 and where the neuron's offset switches. A connection
    passes each jump on after its delay, to the next derivative up.
    """
    n = len(problem.k)
    listeners: list[list[tuple[int, int]]] = [[] for _ in range(n)]
    for target, edges in enumerate(problem.edges):
        for edge in edges:
            listeners[edge.source].append((target, edge.delay))
    fresh = [{0} for _ in range(n)]
    for time, (old, new) in zip(problem.switches[1:-1], pairwise(problem.offsets), strict=True):
        for i in range(n):
            if old[i] != new[i]:
                fresh[i].add(time)
    jumps, distinct = [set(times) for times in fresh], set[int]()
    for _ in range(depth):
        latest, fresh = fresh, [set() for _ in range(n)]
        for source, times in enumerate(latest):
            for target, delay in listeners[source]:
                later = {time + delay for time in times if time + delay < problem.end}
                fresh[target] |= later - jumps[target]
                jumps[target] |= later
                distinct |= later
                require_few(problem, len(distinct))
    return jumps


def require_few(problem: Problem, count: int) -> None:
    """Refuse a run that must stop at ``count`` jump points, if that is too many."""
    limit = limits.JUMP_POINTS
    if count - _PER_SWITCH * (len(problem.switches) - 2) > limit.value:
        raise HardwireError(
            f"the delays (tau) add up to more than {limit.value:,} {limit.noun}, and high "
            "precision must stop at each. Round the delays to a grid, with round_delays('0.01') "
            "or --round-delays 0.01, which changes the network. Or integrate in float64, or for a "
            f"shorter time, or raise the limit with the environment variable {limit.variable}."
        )
