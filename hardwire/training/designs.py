"""The thesis's four choices, and its eleven named designs."""

from dataclasses import dataclass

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
ASSOCIATING = ("auto-associative", "auto-associative-joint")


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
    def network(self) -> str:
        """The ``memory`` of the network that comes of it."""
        return "predictor" if self.predicts else self.memory

    @property
    def is_cascade_correlation(self) -> bool:
        return (self.memory, self.growth) == ("lrsi", "incremental")

    def __str__(self) -> str:
        growth = "fixed size" if self.growth == "fixed" else "growing"
        memory = f"{self.memory} predictor" if self.predicts else self.memory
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
