"""The verdicts of the quick and the slow searches on bare weights."""

from hardwire.proofs import attempts


def prove(net, machine, arithmetic, budget=None):
    return attempts.direct(net, machine, arithmetic, budget).verdict


def investigate(net, machine, arithmetic, seconds):
    return attempts.investigate(net, machine, arithmetic, seconds).verdict
