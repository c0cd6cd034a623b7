"""The two lemmas on continuous stacks, tried on the real stack, and their conditions broken."""

import random

import numpy as np
import pytest

import hardwire as hw
from hardwire.simulation.continuous_stack import ContinuousStack
from hardwire.storage.bundle import wrap

R, SHORTEST, LONGEST = 3 / 32, 24 / 32, 25 / 32
COLOUR = np.array([0, 0, 1, 2, 0, 1, 2])  # Of the bottom, and of two symbols in three colours.


def coloured_walk(seed, most_left=R):
    """Push and pop the worst lengths that the lemma allows. Say whether its conclusions hold."""
    draw, pile, stack = random.Random(seed), ContinuousStack(7), []
    for _ in range(300):
        read, colour = pile.read(), len(stack) % 3
        top = stack[-1] if stack else 0
        x = read[(colour - 1) % 3 != COLOUR].sum()
        rivals = read[colour == COLOUR].sum() - read[top]
        sound = pile.cells() == stack[::-1] and read[(colour + 1) % 3 == COLOUR].sum() <= R
        if stack:
            sound = sound and read[top] >= SHORTEST and rivals <= R and x <= LONGEST + 2 * R
        if not sound:
            return False
        if stack and draw.random() < 0.5:
            stack.pop()
            pile.pop(x - draw.choice([0, most_left]))
        else:
            stack.append(draw.choice([1, 4]) + (colour + 1) % 3)
            pile.push(stack[-1], draw.choice([SHORTEST, LONGEST]))
    return True


def test_the_worst_lengths_that_the_coloured_lemma_allows_keep_the_pile_right():
    assert all(coloured_walk(seed) for seed in range(20))
    assert not any(coloured_walk(seed, most_left=R + 1 / 64) for seed in range(20))


def test_a_plain_stack_blurs_by_at_most_the_shortfall_for_each_push():
    shortfall, nearest = 2.0**-8, 0.0
    for seed in range(40):
        draw, pile, stack, pushes = random.Random(seed), ContinuousStack(3), [], 0
        while pushes < 100:
            length = draw.choice([1, 1 - shortfall])
            if stack and draw.random() < 0.5:
                stack.pop()
                pile.pop(length)
            else:
                stack.append(draw.choice([1, 2]))
                pile.push(stack[-1], length)
                pushes += 1
            blur = 1 - pile.read()[stack[-1] if stack else 0]
            assert blur <= shortfall * pushes and pile.cells() == stack[::-1]
            nearest = max(nearest, blur / (shortfall * pushes))
    assert nearest == 1  # The bound is met, so it cannot be lowered.


@pytest.fixture(scope="module")
def correcting():
    return hw.compile(hw.catalog.get("dyck2"), stack="self-correcting")


@pytest.mark.parametrize("colour", [0, 1, 2])
def test_a_deciding_state_that_any_part_of_the_read_can_mislead_is_refused(correcting, colour):
    """For a state of colour 1, these are the layer below, the residue and the cover."""
    weights, names = correcting.weights(), correcting.unit_names
    state = next(k for k, name in enumerate(names) if name.endswith("1") and "after" not in name)
    weights["W"][names.index("input: advance"), state, 0, 1 + colour] += 400
    verdict = wrap(correcting._net.with_weights(weights), correcting.machine).certificate
    assert verdict.status == "unknown"


def test_a_push_in_the_wrong_colour_is_refused(correcting):
    weights, first = correcting.weights(), correcting._net.ports[1].write
    weights["W"][[first, first + 1]] = weights["W"][[first + 1, first]]
    verdict = wrap(correcting._net.with_weights(weights), correcting.machine).certificate
    assert verdict.status == "unknown"
