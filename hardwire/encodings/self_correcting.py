"""A CPA that is right on every word, although its stack is continuous.

Each stack symbol is coloured with its depth modulo 3, and the states count that depth too. A
step is split in two. A *deciding* state follows the controller, looks only at its own colour, and
leaves the stack alone. An *acting* state then pushes about 0.76 of a cell, or pops. A pop
measures how much lies above the colour below, and stops just short of it, so errors do not
accumulate. ``proofs.checker.continuous_stack`` has the lemma.
"""

from dataclasses import replace

import numpy as np

from hardwire.automata.controller import Controller
from hardwire.device_layout import KEEP, UNBOUNDED, Device
from hardwire.encodings.bounds import logit
from hardwire.encodings.devices import Acceptor, above, shared_fields
from hardwire.encodings.request import Built, Recipe, Request
from hardwire.networks.devices import layout, levels
from hardwire.networks.floats import fits, rounded
from hardwire.networks.matrix import Matrix
from hardwire.networks.stack import StackNet
from hardwire.support import limits
from hardwire.support.errors import HardwireError

# The action's weights. A push has length tanh(2/2) = 0.76. With x of the read above the colour
# below, a pop has length tanh((6x - 2.75)/2), which is 0.02 to 0.06 short of x in [0.75, 0.97].
_PUSH, _POP_BELOW, _POP_ABOVE = 2.0, 2.75, -3.25

# The controller's state, the colour, and the move and write owed.
Phase = tuple[int, int, int, int]


def self_correcting_epsilon(states: int) -> float:
    """The other states then move the action's sum by at most 3.25 n ε = 0.0325."""
    return 1 / (100 * states)


def self_correcting_gain(states: int) -> float:
    """The true top has 0.75 of the read, the rest of its colour 0.1, and other states n ε."""
    return logit(self_correcting_epsilon(states)) / (0.75 - 0.1 - 0.01)


def phases(controller: Controller) -> list[Phase]:
    """What each state unit stands for. The endings come last, with colour 0."""
    working, total = len(controller.wiring.states), len(controller.wiring.names)
    rows = controller.target, controller.move[..., 1], controller.write[..., 1]
    acts = np.unique(np.stack([part.ravel() for part in rows], axis=1), axis=0).tolist()
    found = [(k, 0, KEEP) for k in range(working)]
    found += [(k, move, write) for k, move, write in acts if move != 0]
    coloured = [(k, colour, move, write) for k, move, write in found for colour in range(3)]
    return coloured + [(k, 0, 0, KEEP) for k in range(working, total)]


def build_self_correcting(machine: Acceptor, controller: Controller, request: Request) -> Built:
    if request.epsilon is not None or request.bounds == "tight":
        raise HardwireError("the self-correcting stack fixes epsilon and bounds. Leave them out.")
    base, stages, dtype = controller.wiring, phases(controller), request.dtype
    letters, tops = base.devices[0].symbols, base.devices[1].symbols
    wiring = replace(
        base,
        devices=(
            base.devices[0],
            Device("stack", (tops[0], *(s for s in tops[1:] for _ in range(3)))),
        ),
        states=tuple(_name(controller, stage) for stage in stages[: -len(base.endings)]),
        steps_per_symbol=min(2 * (base.steps_per_symbol or UNBOUNDED), UNBOUNDED),
    )
    ports, names = layout(wiring, signed=True)
    for offset in range(ports[1].writes):
        names[ports[1].write + offset] += f", colour {offset % 3}"
    states, gain = len(stages), request.gain or above(self_correcting_gain(len(stages)))
    if not fits(gain, dtype):
        raise HardwireError(f"gain {gain:g} is too large for {dtype}. Lower it.")
    shape = (*wiring.sizes, states, len(names))
    limits.WEIGHTS.check(int(np.prod(shape)), "the self-correcting network")
    number = {stage: j for j, stage in enumerate(stages)}

    def weights(stage: Phase, advance: int = 0, move: int = 0, write: int = KEEP) -> np.ndarray:
        k, colour, owed, symbol = stage
        is_ending = k >= len(base.states) and owed == 0
        target = number[k, 0 if is_ending else colour, owed, symbol]
        commands = levels(ports, np.array([[KEEP, write]]), np.array([[advance, move]]))
        return np.asarray(gain * (2 * np.append(np.arange(states) == target, commands) - 1))

    tensor, action = np.zeros(shape), ports[1].forward
    # The bottom has colour 0. The controller's symbol s in colour m is number 3s - 2 + m.
    colours = np.append(0, np.arange(3 * len(tops) - 3) % 3)
    for j, (k, colour, move, write) in enumerate(stages):
        if move == 0 and k < len(base.states):
            for letter, shown in np.ndindex(len(letters), len(colours)):
                if colours[shown] == colour:
                    row = (k, letter, (shown + 2) // 3)
                    advance, owed = controller.move[row].tolist()
                    after = (
                        controller.target.item(row),
                        colour,
                        owed,
                        int(controller.write[row][1]),
                    )
                    tensor[letter, shown, j] = weights(after, advance)
            continue
        after_colour = (colour + move) % 3
        pushed = 3 * write - 2 + after_colour if move > 0 else KEEP
        tensor[:, :, j] = weights((k, after_colour, 0, KEEP), 0, move, pushed)
        if move:
            pop = np.where(colours == after_colour, _POP_BELOW, _POP_ABOVE)
            tensor[:, :, j, action] = _PUSH if move > 0 else pop
    start = replace(controller, wiring=wiring, start=number[controller.start, 0, 0, KEEP])
    net = StackNet(
        **shared_fields(machine, start, names, dtype),
        activation="sigmoid",
        dtype=dtype,
        w=Matrix.from_dense(tensor.reshape(-1, len(names)), dtype),
        bias=rounded(np.zeros(len(names)), dtype),
        stack="continuous",
    )
    facts = (
        "self-correcting continuous stack",
        f"ε = 1/(100n), c ≥ ln((1-ε)/ε) / 0.64, n = {states}",
    )
    return Built(net, Recipe(epsilon=self_correcting_epsilon(states), gain=gain, facts=facts))


def _name(controller: Controller, stage: Phase) -> str:
    k, colour, move, write = stage
    owed = f"push {controller.wiring.devices[1].symbols[write]}" if move > 0 else "pop"
    state = controller.wiring.names[k]
    return f"{state} after {owed}, colour {colour}" if move else f"{state}, colour {colour}"
