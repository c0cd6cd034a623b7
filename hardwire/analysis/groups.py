"""The simple groups that a machine is made of: the composition factors of its maximal subgroups.

sympy has the group theory. A call to it cannot be stopped, so it gets only groups that are small
in order or in points. A factor is known by its order and its name.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import count, takewhile
from math import factorial, gcd
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from hardwire.automata.reduced import components, reduced
from hardwire.automata.subgroups import TASK, maximal_subgroups
from hardwire.automata.table import Table
from hardwire.support import limits
from hardwire.support.arrays import Ints
from hardwire.support.budget import Budget, require_room

_Group: TypeAlias = Any  # sympy's PermutationGroup.
_Spend: TypeAlias = Callable[[int], None]

_LISTED = 1 << 20  # The most entries in a list of all of a group's permutations.
_TESTED = 16  # If so many generators give every even permutation, the others need no test.
_SPORADIC = {7_920: "M11", 95_040: "M12", 443_520: "M22", 10_200_960: "M23", 244_823_040: "M24"}


class Factor(NamedTuple):
    order: int
    name: str
    is_cyclic: bool = False


def simple_groups(table: Table, budget: Budget) -> list[Factor]:
    """Each one once, the smallest first."""
    factors: set[Factor] = set()
    seen = set()
    with budget.search(TASK, "steps") as spend:
        for generators in maximal_subgroups(reduced(table)[0].delta, spend):
            # A group has just the factors that its actions on its orbits have between them.
            for part in _on_orbits(generators):
                if (key := (part.shape, part.tobytes())) not in seen:
                    seen.add(key)
                    factors |= _of_transitive(part, spend)
    return sorted(factors)


def _on_orbits(generators: Ints) -> Iterator[Ints]:
    orbit = components(generators.T)
    for number in np.flatnonzero(np.bincount(orbit) > 1):
        points = np.flatnonzero(orbit == number)
        yield np.unique(np.searchsorted(points, generators[:, points]), axis=0)


def _of_transitive(generators: Ints, spend: _Spend) -> set[Factor]:
    points = generators.shape[1]
    if _commute(generators, spend):  # Then it has as many elements as points.
        return set(_cyclic(points))
    if few := _few_generators(generators, spend):
        return set(_factors(_group(few), spend))
    permutations = []
    for row in generators:
        spend(1)
        permutations += _permutations([row])
    # The test is random, but it is never wrong when it says yes.
    if points >= 8 and _group(generators[:_TESTED]).is_alt_sym(eps=1e-6):
        has_odd = any(each.is_odd for each in permutations)
        return {_alternating(points), *_cyclic(2 if has_odd else 1)}
    require_room(limits.GROUP_POINTS, points, TASK)
    group = _group(generators[:1])
    for each in permutations:
        spend(1)
        if not group.contains(each):
            group = _group([known.array_form for known in (*group.generators, each)])
    return set(_factors(group, spend))


def _commute(generators: Ints, spend: _Spend) -> bool:
    for each in generators:
        spend(len(generators))
        if not np.array_equal(each[generators], generators[:, each]):
            return False
    return True


def _few_generators(generators: Ints, spend: _Spend) -> list[Ints] | None:
    """Those that the earlier ones do not generate, or None if the group is too large to list."""
    identity = np.arange(generators.shape[1], dtype=generators.dtype)
    elements, seen, few = [identity], {identity.tobytes()}, []
    for generator in generators:
        if generator.tobytes() in seen:
            continue
        few.append(generator)
        for element in elements:  # It grows as products are reached.
            for product in (each[element] for each in few):
                if product.tobytes() not in seen:
                    seen.add(product.tobytes())
                    elements.append(product)
            spend(1)
            if len(elements) * max(len(identity), 256) > _LISTED:
                return None
    return few


def _permutations(rows: Sequence[Any] | Ints) -> list[Any]:
    from sympy.combinatorics import Permutation

    return [Permutation(list(map(int, row))) for row in rows]


def _group(rows: Sequence[Any] | Ints) -> _Group:
    from sympy.combinatorics import PermutationGroup

    return PermutationGroup(_permutations(rows))


def _cyclic(order: int) -> Counter[Factor]:
    """The factors of an abelian group. Its primes are no larger than the number of points."""
    factors, prime = Counter[Factor](), 2
    while order > 1:
        if order % prime:
            prime += 1
        else:
            order //= prime
            factors[Factor(prime, f"C{prime}", is_cyclic=True)] += 1
    return factors


def _alternating(points: int) -> Factor:
    return Factor(factorial(points) // 2, f"A{points}")


def _factors(group: _Group, spend: _Spend) -> Counter[Factor]:
    """With repeats. Any normal subgroup divides them between itself and its quotient."""
    spend(1)
    abelian = _cyclic(order := int(group.order()))
    if len(abelian) <= 2:  # By Burnside's theorem it is solvable.
        return abelian
    derived = group.derived_subgroup()
    if derived.order() < order:
        return _cyclic(order // int(derived.order())) + _factors(derived, spend)
    if blocks := _blocks(group, spend):
        image, kernel = _action(group, blocks)
        return _factors(image, spend) + _factors(kernel, spend)
    if order == _alternating(group.degree).order:
        return Counter([_alternating(group.degree)])
    if normal := _normal_subgroup(group, spend):
        # It is transitive, so the quotient is that of the two groups that fix a point.
        quotient = _factors(group.stabilizer(0), spend) - _factors(normal.stabilizer(0), spend)
        return _factors(normal, spend) + quotient
    return Counter([Factor(order, _name(group, order))])


def _blocks(group: _Group, spend: _Spend) -> dict[int, int] | None:
    """Each point's block, for a smaller action than the group's own. None if it is primitive."""
    if not group.is_transitive():
        return {point: point for point in max(group.orbits(), key=len)}
    for orbit in group.stabilizer(0).orbits():
        spend(1)
        if 0 not in orbit and len(set(blocks := group.minimal_block([0, min(orbit)]))) > 1:
            return dict(enumerate(blocks))
    return None


def _action(group: _Group, blocks: dict[int, int]) -> tuple[_Group, _Group]:
    """The group of permutations of the blocks, and the subgroup that keeps every block."""
    member = {block: point for point, block in blocks.items()}
    number = {block: place for place, block in enumerate(member)}
    rows, size = [each.array_form for each in group.generators], group.degree
    moved = [[number[blocks[row[point]]] for point in member.values()] for row in rows]
    both = _group([[*row, *(size + np.array(new))] for row, new in zip(rows, moved, strict=True)])
    kept = both.pointwise_stabilizer(list(range(size, size + len(member))))
    return _group(moved), _group([each.array_form[:size] for each in kept.generators])


def _normal_subgroup(group: _Group, spend: _Spend) -> _Group | None:
    """A proper one of a perfect primitive group. It is transitive, so it can take 0 to 1."""
    primes = _cyclic(group.degree)
    is_higher_power = len(primes) == 1 and primes.total() > 1
    if group.degree < 60 and not is_higher_power:  # By O'Nan and Scott, it has none if perfect.
        return None
    carrier = group.orbit_rep(0, 1)
    for fixing in group.stabilizer(0).generate():
        spend(1)
        closure = group.normal_closure(fixing * carrier)
        if closure.order() < group.order():
            return closure
    return None


def _name(group: _Group, order: int) -> str:
    """Of a simple group. Among these families, only A8 and PSL(3,4) have the same order."""
    if order == _alternating(8).order and all(each.order() != 15 for each in group.generate()):
        return "PSL(3,4)"
    for points in takewhile(lambda points: _alternating(points).order <= order, count(5)):
        if _alternating(points).order == order:
            return f"A{points}"
    for field in takewhile(lambda field: field**3 <= 3 * order, count(7)):
        if len(_cyclic(field)) == 1 and field**3 - field == order * gcd(2, field - 1):
            return f"PSL(2,{field})"
    return _SPORADIC.get(order, f"the simple group of order {order}")
