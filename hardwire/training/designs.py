"""The thesis's four choices, its eleven named designs, and the combinations that mean nothing."""

from dataclasses import dataclass, replace
from typing import Any

from hardwire.support.errors import HardwireError, require_choice

RULES = {
    "bptt": "back-propagation through time",
    "rtrl": "real-time recurrent learning",
    "teacher-forcing": "teacher forcing",
    "truncated": "the truncated gradient",
    "auto-associative": "auto-association",
    "auto-associative-joint": "auto-association and the truncated gradient",
    "stack": "stack learning",
}
GROWTHS = ("fixed", "incremental")
WINDOWS = ("wit", "ciir")
WIRED = ("cpa", "ctm")


@dataclass(frozen=True, slots=True)
class Design:
    """A memory, the layers of its output function, a weight rule and a growth rule.

    If it ``predicts``, the outputs are the chances of the next symbol, and not a label.
    """

    memory: str
    output_layers: int
    rule: str
    growth: str = "fixed"
    predicts: bool = False

    @property
    def is_cascade_correlation(self) -> bool:
        return (self.memory, self.growth) == ("lrsi", "incremental")

    def __str__(self) -> str:
        growth = "fixed size" if self.growth == "fixed" else "growing"
        memory = self.memory + " predictor" * self.predicts
        return f"{memory}, {self.output_layers}-layer output, {RULES[self.rule]}, {growth}"


# Table 2-7, in its order. It gives raam and aarn the same four choices, but in Pollack's network
# the task's error never reaches the memory, and in Maskara and Noetzel's it does.
DESIGNS = {
    "wit": Design("wit", 2, "bptt"),
    "iir": Design("ciir", 2, "teacher-forcing"),
    "srn": Design("slfocc", 1, "truncated"),
    "raam": Design("slfocc", 1, "auto-associative"),
    "aarn": Design("slfocc", 1, "auto-associative-joint"),
    "rtrl": Design("slfocc", 0, "rtrl"),
    "second-order": Design("slsocc", 0, "bptt"),
    "rcc": Design("lrsi", 1, "bptt", "incremental"),
    "cpa": Design("cpa", 0, "stack"),
    "ctm": Design("ctm", 0, "bptt"),
    "constructive": Design("slsocc", 0, "bptt", "incremental"),
}

# What goes with each memory when no design is named.
USUAL = {
    **{memory: Design(memory, 1, "bptt") for memory in ("slfocc", "slsocc", "lrsi")},
    **{DESIGNS[name].memory: DESIGNS[name] for name in ("wit", "iir", "cpa", "ctm")},
}


def choose(name: str | None, fallback: str, **choices: str | int | None) -> Design:
    """The design called ``name``, or the usual one for its memory, changed by ``choices``."""
    given = {key: value for key, value in choices.items() if value is not None}
    if given.get("memory") == "predictor":
        given |= {"memory": "slfocc", "predicts": True}
    memory = given.get("memory", fallback)
    if name is not None:
        require_choice("design", name, tuple(DESIGNS))
    require_choice("the memory to train", memory, tuple(USUAL))
    design = replace(USUAL[str(memory)] if name is None else DESIGNS[name], **given)  # type: ignore[arg-type]
    require_choice("output_layers", design.output_layers, (0, 1, 2))
    require_choice("rule", design.rule, tuple(RULES))
    require_choice("growth", design.growth, GROWTHS)
    if reason := objection(design):
        raise HardwireError(f"cannot train this design ({design}): {reason}.")
    return design


def objection(design: Design) -> str | None:
    """Why the choices do not fit together, and the way out. None if they do."""
    memory, layers, rule = design.memory, design.output_layers, design.rule
    associates = rule.startswith("auto-associative")
    if design.predicts and (memory != "slfocc" or not layers):
        return "a predictor is a first-order memory under 1 or 2 output layers. Use those"
    if memory in WIRED and layers:
        return "its own units give its commands and its verdict. Use 0 output layers"
    if memory in WINDOWS and not layers:
        return (
            "a window only copies, so there would be no weight to train. Use 1 or 2 output layers"
        )
    if rule == "stack" and memory != "cpa":
        return "there is no stack. Use the memory cpa, or another rule"
    if memory == "cpa" and rule == "teacher-forcing":
        return (
            "its one output comes at the end of the word, so none is fed back. Use the rule stack"
        )
    if memory == "cpa" and (associates or rule == "truncated"):
        return (
            "a push or a pop matters only at later steps, which this rule's gradient does not "
            "reach. Use the rule stack, bptt or rtrl"
        )
    if rule == "teacher-forcing" and layers and memory != "ciir":
        return (
            "no output is fed back, so none can be forced. Use the memory ciir, or 0 output layers"
        )
    if associates and memory in WINDOWS:
        return (
            "auto-association trains a memory's weights, and a window has none. Use the rule bptt"
        )
    if rule == "auto-associative" and not layers:
        return "nothing would learn from the labels. Use the rule auto-associative-joint"
    if design.is_cascade_correlation and not layers:
        return "cascade-correlation freezes its units, so the outputs need a layer. Use 1 or 2"
    if design.is_cascade_correlation and associates:
        return "a new unit learns to follow the error, not to rebuild its input. Use the rule bptt"
    return None


def usual_settings(design: Design) -> dict[str, Any]:
    """The settings that were not given. ``reproduce designs`` measures how well these do."""
    usual: dict[str, Any] = {"count": 256, "max_length": 10, "units": 8, "window": 4}
    usual |= {"epochs": 200, "batch_size": 32, "learning_rate": 0.1, "noise": 0.1}
    if design.rule == "rtrl":  # Its cost is nearly all for each step, not for each word.
        usual |= {"batch_size": 128, "learning_rate": 0.3}
    if design.growth != "fixed":
        usual["units"] = 1
    if design.is_cascade_correlation:  # A unit is frozen once made, so it must not leak by then.
        usual |= {"units": 0, "max_length": 20}
        usual |= {"batch_size": 256, "learning_rate": 0.5, "noise": 0.02}
    if design.memory == "cpa":
        usual |= {"epochs": 100, "batch_size": 128, "learning_rate": 0.2, "noise": 0.3}
    if design.memory == "ctm":
        usual |= {"count": 64, "units": 24, "epochs": 300}
        usual |= {"batch_size": 64, "learning_rate": 0.2, "noise": 0.02}
    if design.predicts:  # In 8,192 draws, a fair choice's frequency is within 0.015 of 1/2.
        usual |= {"count": 8192, "max_length": None, "units": 16}
        usual |= {"epochs": 24, "batch_size": 128, "noise": 0.2}
    if design.rule == "truncated" or design.rule.startswith("auto-associative"):
        usual["noise"] = 0.0  # To resist it takes the gradient through more than one step.
    return usual
