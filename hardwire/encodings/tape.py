"""Any controller as a first-order network (CTM), with two ticks for each step.

Odd ticks light the unit of the one rule that applies: an AND of its state and the symbols that
it tests. Even ticks light the next state and the commands: each an OR of the rules that give it.
The state units also feed "no change", so odd ticks leave the tapes alone. With n working states,
g symbols and k tapes there are at most n g^k + n + k (g + 3) units, and one for each ending.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from hardwire.automata.controller import rules
from hardwire.automata.lowering import lower_to_controller
from hardwire.encodings import bounds
from hardwire.encodings.devices import TIGHT_GAINS, Acceptor, above, shared_fields, styles
from hardwire.encodings.request import Built, Recipe, Request
from hardwire.networks.devices import ABSENT, layout, levels
from hardwire.networks.floats import fits, rounded
from hardwire.networks.matrix import Matrix
from hardwire.networks.tape import TapeNet
from hardwire.support import limits
from hardwire.support.arrays import boundaries


def rule_bias(epsilon: Any, tests: Any) -> Any:
    """An AND's bias, over c. With m exact reads, its sum is m + 1 - ε or more, or else m + ε.

    That leaves a margin of at least (1 - 3ε)/2, the same as an OR of two units has.
    """
    return -(tests + (1 - epsilon) / 2)


def tape_bound(fan_in: int) -> bounds.Bound:
    """The bounds on ε and c, for the largest fan-in F of an OR. They are Theorem 4-10's."""
    fan_in = max(fan_in, 2)
    return replace(
        bounds.output_bound(fan_in),
        source="Section 4.7",
        size=f"F = {fan_in}",
        limit_text="1/(F+1)",
        usual_epsilon=2.0 ** -math.ceil(math.log2(4 * (fan_in + 1))),
        gain_text="2 ln((1-ε)/ε) / (1 - (F+1)ε)",
    )


def build(machine: Acceptor, request: Request) -> Iterator[Built]:
    controller, dtype = lower_to_controller(machine).controller, request.dtype
    wiring, table = controller.wiring, list(rules(controller))
    ports, names = layout(wiring, signed=False)
    first_rule, units = len(names), len(names) + len(table)
    limits.DENSE.check(units * sum(wiring.sizes), "the network's read weights")
    first_read = boundaries(np.array(wiring.sizes))
    links = [(port.unchanged, k) for port in ports for k in range(len(wiring.states))]
    links = [link for link in links if link[0] != ABSENT]
    reads, first_command = [], len(wiring.names)
    shape = (len(table), len(ports))
    writes = np.reshape([rule.write for rule in table], shape)
    commands = levels(ports, writes, np.reshape([rule.move for rule in table], shape))
    for unit, rule in enumerate(table, first_rule):
        issued = np.flatnonzero(commands[unit - first_rule])
        links += [(unit, rule.state), (rule.target, unit)]
        links += [(first_command + command, unit) for command in issued.tolist()]
        reads += [(unit, first_read[device] + symbol) for device, symbol in rule.tests.items()]
    linked, read = (np.array(pairs, dtype=np.int64).reshape(-1, 2).T for pairs in (links, reads))
    fan_in = np.bincount(linked[0], minlength=units)[:first_rule]
    tests = np.array([len(rule.tests) for rule in table])
    names += [rule.name(wiring) for rule in table]
    for recipe in _recipes(request, int(fan_in.max()), len(links) + len(reads) + units):
        epsilon, gain = recipe.epsilon or 0.0, recipe.gain or 0.0
        bias = gain * np.append(bounds.output_bias(epsilon, fan_in), rule_bias(epsilon, tests))
        if fits(max(gain, -bias.min()), dtype):
            net = TapeNet(
                **shared_fields(machine, controller, names, dtype),
                activation="sigmoid",
                dtype=dtype,
                w_rec=Matrix.from_entries((units, units), linked[0], linked[1], gain, dtype),
                w_read=Matrix.from_entries((units, first_read[-1]), read[0], read[1], gain, dtype),
                bias=rounded(bias, dtype),
            )
            yield Built(net, recipe)


def _recipes(request: Request, fan_in: int, weights: int) -> Iterator[Recipe]:
    for style in styles(request, weights):
        if style == "tight":  # The biases of ε = 0, which do not depend on the fan-in.
            gains = TIGHT_GAINS if request.gain is None else [request.gain]
            yield from (Recipe(bounds="tight", gain=gain) for gain in gains)
        else:
            for _, gain, _, recipe in bounds.choices(request, tape_bound(fan_in), None):
                yield replace(recipe, gain=request.gain or above(gain))
