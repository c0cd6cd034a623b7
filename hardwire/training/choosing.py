"""From what a user asked for to a whole design and its settings, or to the reason against it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from hardwire.automata.machine import Machine, kind_of
from hardwire.automata.stochastic import StochasticDFA
from hardwire.data.sample import Sample
from hardwire.encodings.request import Built
from hardwire.memories import DEFAULT_MEMORY
from hardwire.support.errors import HardwireError, require_choice, require_number, require_whole
from hardwire.training import starts
from hardwire.training.designs import ASSOCIATING, DESIGNS, GROWTHS, RULES, Design
from hardwire.training.memories import NO_PREDICTOR, trainable, trained_by

# `reproduce designs` measures how well these do.
_USUAL_SETTINGS = {
    "count": 256,
    "max_length": 10,
    "units": 8,
    "window": 4,
    "epochs": 200,
    "batch_size": 32,
    "learning_rate": 0.1,
    "noise": 0.1,
}


def choose(
    name: str | None,
    choices: Mapping[str, Any],
    machine: Machine | None,
    words: Sample | None,
    start: Built | None,
) -> Design:
    """The design called ``name``, or the usual one for its memory, changed by ``choices``.

    What was not chosen follows the start, or else the source.
    """
    given = {key: value for key, value in choices.items() if value is not None}
    if name is not None:
        require_choice("design", name, tuple(DESIGNS))
    if start is None:
        implied = trainable(DEFAULT_MEMORY["finite" if machine is None else kind_of(machine)]).usual
    else:
        implied = trainable(start.net.memory).usual
        if name is None:
            given.setdefault("output_layers", starts.output_layers(start))
    usual = implied
    if "memory" in given:
        usual = trainable(given["memory"]).usual
        given["memory"] = usual.memory  # A predictor's is first-order.
    design = usual if name is None else DESIGNS[name]
    design = replace(design, **given, predicts=usual.predicts or implied.predicts)
    require_choice("output_layers", design.output_layers, (0, 1, 2))
    require_choice("rule", design.rule, tuple(RULES))
    require_choice("growth", design.growth, GROWTHS)
    if reason := objection(design):
        raise HardwireError(f"cannot train this design ({design}): {reason}.")
    if start is None and "memory" not in given and _calls_for_a_predictor(machine, words):
        predicting = replace(design, predicts=True)
        if objection(predicting) is None:
            return predicting
    return design


def _calls_for_a_predictor(machine: Machine | None, words: Sample | None) -> bool:
    unlabelled = isinstance(words, Sample) and {*words.labels} == {None} and not words.outputs
    return unlabelled or isinstance(machine, StochasticDFA)


def objection(design: Design) -> str | None:
    """Why the choices do not fit together, and the way out. None if they do."""
    memory, layers, rule = trained_by(design), design.output_layers, design.rule
    if design.memory != memory.usual.memory:
        return NO_PREDICTOR
    if layers in memory.refused_layers:
        return memory.refused_layers[layers]
    if rule in memory.refused_rules:
        return memory.refused_rules[rule]
    if rule == "teacher-forcing" and layers and not memory.feeds_output_back:
        return (
            "no output is fed back, so none can be forced. Use the memory ciir, or 0 output layers"
        )
    if rule == "auto-associative" and not layers:
        return "nothing would learn from the labels. Use the rule auto-associative-joint"
    if design.is_cascade_correlation and not layers:
        return "cascade-correlation freezes its units, so the outputs need a layer. Use 1 or 2"
    if design.is_cascade_correlation and rule in ASSOCIATING:
        return "a new unit learns to follow the error, not to rebuild its input. Use the rule bptt"
    return None


def usual_settings(design: Design) -> dict[str, Any]:
    """The value of each setting that is not given."""
    usual: dict[str, Any] = dict(_USUAL_SETTINGS)
    if design.rule == "rtrl":  # Its time goes by the steps, hardly by the words in a batch.
        usual |= {"batch_size": 128, "learning_rate": 0.3}
    if design.growth != "fixed":
        usual["units"] = 1
    if design.is_cascade_correlation:
        # A unit is frozen once it is made, so it must learn on long words to hold its value.
        usual |= {"units": 0, "max_length": 20}
        usual |= {"batch_size": 256, "learning_rate": 0.5, "noise": 0.02}
    usual |= trained_by(design).settings
    if design.rule in ("truncated", *ASSOCIATING):
        usual["noise"] = 0.0  # A gradient through one step cannot learn to resist noise.
    return usual


def settings(design: Design, **given: Any) -> dict[str, Any]:
    """The epochs, batch size, learning rate and noise: as given and checked, or else as usual."""
    usual = usual_settings(design)
    values = {name: usual[name] if value is None else value for name, value in given.items()}
    return {
        "epochs": require_whole("epochs", values["epochs"]),
        "batch_size": require_whole("batch_size", values["batch_size"], 1),
        "learning_rate": require_number("learning_rate", values["learning_rate"]),
        "noise": require_number("noise", values["noise"]),
    }
