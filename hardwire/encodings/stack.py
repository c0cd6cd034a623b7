"""A pushdown controller as a third-order network (CPA), with one tick for each step.

There is a unit for each of the n states, one to advance the input, one signed action, and one
for each stack symbol, to say which is pushed. Each weight is c (2 t - 1), where t is the value
that the unit should take next: 0 or 1, or 1/2 for the action "keep". This extends the tensor of
Theorem 4-5 to machines with lambda moves that push any strings.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import numpy as np

from hardwire.automata.controller import Controller
from hardwire.automata.lowering import lower_to_controller
from hardwire.encodings.bounds import logit, second_order_margin
from hardwire.encodings.devices import TIGHT_GAINS, Acceptor, above, shared_fields, styles
from hardwire.encodings.request import Built, Recipe, Request
from hardwire.networks.devices import layout, levels
from hardwire.networks.floats import fits, rounded
from hardwire.networks.matrix import Matrix
from hardwire.networks.stack import StackNet
from hardwire.support.arrays import Floats, Ints
from hardwire.support.errors import HardwireError, require_choice

STACKS = ("discrete", "continuous", "self-correcting")
_DOUBLINGS = 6  # Enough to make the units that are off exactly 0.


def epsilon_limit(states: int) -> float:
    """ε must be below this: 1/n for a positive margin, and 1/4 to tell a push from a keep."""
    return min(1 / states, 1 / 4)


def least_gain(epsilon: float, states: int) -> float:
    """The live state gives c (1 - ε) with the right sign, and the others c ε each against it."""
    return logit(epsilon) / float(second_order_margin(epsilon, states))


def gain_limit(epsilon: float, states: int) -> float:
    """c must be below this. On a keep the sum is up to c (n-1) ε, and σ(ln 3) = 3/4 would push."""
    return math.log(3) / ((states - 1) * epsilon)


def usual_epsilon(states: int) -> float:
    """The largest power of two, up to 1/16, for which some gain meets both bounds."""
    trials = (2.0**-power for power in count(4) if 2.0**-power < epsilon_limit(states))
    return next(e for e in trials if above(least_gain(e, states)) < gain_limit(e, states))


def safe_pushes(gain: float) -> float:
    """The pushes that a continuous stack is sure to survive, if c >= 3 and this is at least n/2.

    While at most 1/(2c) of the read is off the true top, units stay within ε = e^(3/2 - c). Each
    push or pop then falls short by at most 2ε, and that is all it can add to the blur.
    """
    return math.exp(gain - 1.5) / (4 * gain)


def gain_for_pushes(pushes: int, states: int) -> float:
    """The inverse of :func:`safe_pushes`. Each round shrinks the error at least threefold."""
    gain = 4.0
    for _ in range(40):
        gain = 1.5 + math.log(max(pushes, states // 2 + 1)) + math.log(4 * gain)
    return gain


def build(machine: Acceptor, request: Request) -> Iterator[Built]:
    stack = request.stack or ("discrete" if request.max_length is None else "continuous")
    require_choice("stack", stack, STACKS)
    lowered = lower_to_controller(machine)
    controller, states = lowered.controller, len(lowered.controller.wiring.names)
    if stack == "self-correcting":
        from hardwire.encodings.self_correcting import build_self_correcting

        yield build_self_correcting(machine, controller, request)
        return
    ports, names = layout(controller.wiring, signed=True)
    action = ports[1].forward
    rows, units, targets = ideal_entries(controller)
    shape = (states * math.prod(controller.wiring.sizes), len(names))
    for style in styles(request, math.prod(shape)):
        if stack == "continuous":
            assert lowered.summaries is not None
            recipes = _continuous(request, states, lowered.summaries.per_symbol()[1])
        else:
            recipes = _tight(request) if style == "tight" else _discrete(request, states)
        for recipe in recipes:
            if not fits(2 * (recipe.gain or 0.0), request.dtype):
                break
            gain, bias = float(rounded(recipe.gain or 0.0, request.dtype)), np.zeros(len(names))
            weights = 2 * gain * targets
            if style == "tight":
                # A bias of -c stands in for the -c from every state, so that zeros stay zeros.
                # The action keeps its own weights, since on a keep they must not merely cancel.
                bias[np.arange(len(names)) != action] = -gain
                weights[units == action] -= gain
            w = Matrix.from_entries(shape, rows, units, weights, request.dtype)
            net = StackNet(
                **shared_fields(machine, controller, names, request.dtype),
                activation="sigmoid",
                dtype=request.dtype,
                w=w if style == "tight" else replace(w, fill=-gain, filled=len(names)),
                bias=rounded(bias, request.dtype),
                stack=stack,
            )
            yield Built(net, replace(recipe, bounds=style, facts=(f"{stack} stack", *recipe.facts)))


def ideal_entries(controller: Controller) -> tuple[Ints, Ints, Floats]:
    """The row of ``StackNet.w``, the unit and the value t, for the action and wherever t > 0.

    A halting state leads to itself and does nothing.
    """
    wiring = controller.wiring
    states, ports = len(wiring.names), layout(wiring, signed=True)[0]
    rest = Controller.idle(replace(wiring, states=wiring.names), 0, 0)
    rest.target[:] = np.arange(states)[:, None, None]
    parts: list[tuple[Ints, Ints, Floats]] = []
    for name in ("target", "write", "move"):
        getattr(rest, name)[: len(wiring.states)] = getattr(controller, name)
    for letter in range(wiring.sizes[0]):
        write, move = (
            part[:, letter].swapaxes(0, 1).reshape(-1, 2) for part in (rest.write, rest.move)
        )
        commands, first = levels(ports, write, move), letter * len(write)
        is_action = states + np.arange(commands.shape[1]) == ports[1].forward
        row, unit = np.nonzero((commands > 0) | is_action)
        parts.append((first + row, states + unit, commands[row, unit]))
        target = rest.target[:, letter].T.ravel()
        parts.append((first + np.arange(len(target)), target, np.ones(len(target))))
    rows, units, targets = map(np.concatenate, zip(*parts, strict=True))
    return rows, units, targets


def _discrete(request: Request, states: int) -> Iterator[Recipe]:
    """The least gain first, and then larger ones, to make room for rounding."""
    limit, where = epsilon_limit(states), f"(n = {states})"
    if request.epsilon is not None and not request.epsilon < limit:
        raise HardwireError(
            f"epsilon {request.epsilon:g} breaks 0 < ε < min(1/n, 1/4) = {limit:.6g} {where}. "
            "Lower it, or leave it out."
        )
    first = request.gain or above(least_gain(request.epsilon or usual_epsilon(states), states))
    for gain in (first * 2**k for k in range(1 if request.gain else _DOUBLINGS + 1)):
        epsilon = request.epsilon or _epsilon_for(gain, states)
        least, most = least_gain(epsilon, states), gain_limit(epsilon, states)
        fact = f"ln((1-ε)/ε) / (1 - nε) = {least:.6g} ≤ c < ln 3 / ((n-1)ε) = {most:.6g} {where}"
        if least <= gain < most:
            yield Recipe(epsilon=epsilon, gain=gain, facts=(f"Theorem 4-5: {fact}",))
        elif gain == first:
            raise HardwireError(
                f"gain {gain:g} and epsilon {epsilon:.6g} break {fact}. "
                "Lower epsilon and raise the gain, or leave them out."
            )


def _epsilon_for(gain: float, states: int) -> float:
    """The usual ε if it suits this gain. Otherwise the least, in steps of 2^(1/8), that does."""
    usual = usual_epsilon(states)
    if least_gain(usual, states) <= gain < gain_limit(usual, states):
        return usual
    trials = [epsilon_limit(states) * 2 ** (-k / 8) for k in range(1, 800)]
    return min((e for e in trials if least_gain(e, states) <= gain), default=usual)


def _tight(request: Request) -> Iterator[Recipe]:
    gains = TIGHT_GAINS if request.gain is None else [request.gain]
    return (Recipe(gain=gain) for gain in gains)


def _continuous(request: Request, states: int, pushes_per_symbol: int) -> Iterator[Recipe]:
    if request.epsilon is not None:
        raise HardwireError("on a continuous stack, ε is e^(3/2 - c). Give gain instead.")
    if request.gain is not None:
        gains = [request.gain]
    elif request.max_length is None:
        raise HardwireError("a continuous stack is right only up to a length. Give max_length.")
    else:
        least = above(gain_for_pushes(pushes_per_symbol * (request.max_length + 1), states))
        gains = [least + extra for extra in (0, 0.5, 1, 2, 4)]  # Room for rounding.
    for gain in gains:
        fact = f"pushes on a word of length L: at most {pushes_per_symbol:,} × (L + 1)"
        yield Recipe(epsilon=math.exp(1.5 - gain), gain=gain, facts=(fact,))
