"""The memories that can be trained, and all that training knows about each.

A memory with no entry here is refused. Nothing else in the package asks which memory it has.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from hardwire.encodings.request import Built
from hardwire.networks.activations import ACTIVATIONS
from hardwire.support.errors import require_choice
from hardwire.training import growth, starts, tasks
from hardwire.training.designs import ASSOCIATING, DESIGNS, Design

if TYPE_CHECKING:
    from hardwire.training.learners import Learner

_NO_STACK = {"stack": "there is no stack. Use the memory cpa, or another rule"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Trainable:
    """How one memory is trained.

    Attributes:
        usual: The design that goes with it when none is named.
        blank: Makes the network that training starts from, with random weights.
        task: What its words teach, and how it is marked.
        learner: Its class in ``learners``. That module imports torch, so it is only named here.
        addition: What one step of growth adds to a network.
        activations: The functions that its units may have, the usual one first.
        settings: The usual settings in which it differs from the other memories.
        has_window: Whether its size is a window, and ``units`` is that of the hidden layer.
        feeds_output_back: Whether teacher forcing has an output to replace, whatever the layers.
        refused_layers: The numbers of output layers that mean nothing, each with the reason.
        refused_rules: Likewise, the weight rules.
    """

    usual: Design
    blank: Callable[[starts.Blank], Built]
    task: type[tasks.Task] = tasks.Task
    learner: str = "FiniteLearner"
    addition: Callable[[Any], growth.Addition] = growth.one_unit
    activations: tuple[str, ...] = tuple(ACTIVATIONS)
    settings: Mapping[str, Any] = field(default_factory=dict)
    has_window: bool = False
    feeds_output_back: bool = False
    refused_layers: Mapping[int, str] = field(default_factory=dict)
    refused_rules: Mapping[str, str] = field(default_factory=_NO_STACK.copy)


_WINDOW = Trainable(
    usual=DESIGNS["wit"],
    blank=starts.input_window,
    learner="WindowLearner",
    addition=growth.longer_window,
    has_window=True,
    refused_layers={
        0: "a window only copies, so there would be no weight to train. Use 1 or 2 output layers"
    },
    refused_rules=_NO_STACK
    | dict.fromkeys(
        ASSOCIATING,
        "auto-association trains a memory's weights, and a window has none. Use the rule bptt",
    ),
)
_NO_OUTPUT_LAYER = dict.fromkeys(
    (1, 2), "its own units give its commands and its verdict. Use 0 output layers"
)
NO_PREDICTOR = "a predictor is a first-order memory under 1 or 2 output layers. Use those"

TRAINABLE = {
    "slfocc": Trainable(usual=Design("slfocc", 1, "bptt"), blank=starts.first_order),
    "slsocc": Trainable(usual=Design("slsocc", 1, "bptt"), blank=starts.second_order),
    "lrsi": Trainable(usual=Design("lrsi", 1, "bptt"), blank=starts.cascade),
    "wit": _WINDOW,
    "ciir": replace(
        _WINDOW, usual=DESIGNS["iir"], blank=starts.feedback_window, feeds_output_back=True
    ),
    "cpa": Trainable(
        usual=DESIGNS["cpa"],
        blank=starts.pushdown,
        task=tasks.StackTask,
        learner="StackLearner",
        addition=growth.one_state,
        activations=("sigmoid",),
        settings={"epochs": 100, "batch_size": 128, "learning_rate": 0.2, "noise": 0.3},
        refused_layers=_NO_OUTPUT_LAYER,
        refused_rules={
            "teacher-forcing": "its one output comes at the end of the word, so none is fed back. "
            "Use the rule stack",
            **dict.fromkeys(
                ("truncated", *ASSOCIATING),
                "a push or a pop matters only at later steps, which this rule's gradient does not "
                "reach. Use the rule stack, bptt or rtrl",
            ),
        },
    ),
    "ctm": Trainable(
        usual=DESIGNS["ctm"],
        blank=starts.tape,
        task=tasks.TapeTask,
        learner="TapeLearner",
        addition=growth.one_state,
        activations=("sigmoid",),
        settings={
            "count": 64,
            "units": 24,
            "epochs": 300,
            "batch_size": 64,
            "learning_rate": 0.2,
            "noise": 0.02,
        },
        refused_layers=_NO_OUTPUT_LAYER,
    ),
    "predictor": Trainable(
        usual=Design("slfocc", 1, "bptt", predicts=True),
        blank=starts.predictor,
        task=tasks.PredictionTask,
        learner="PredictorLearner",
        settings={
            "count": 8192,  # A fair choice's frequency is then within 0.015 of 1/2.
            "max_length": None,
            "units": 16,
            "epochs": 24,
            "batch_size": 128,
            "noise": 0.2,
        },
        refused_layers={0: NO_PREDICTOR},
    ),
}


def trainable(memory: Any) -> Trainable:
    require_choice("the memory to train", memory, tuple(TRAINABLE))
    return TRAINABLE[memory]


def trained_by(design: Design) -> Trainable:
    """The entry for the network that ``design`` makes."""
    return trainable(design.network)


def learner_for(built: Built) -> "Learner":
    name = trainable(built.net.memory).learner
    learner: Learner = resolve_name(f"hardwire.training.learners:{name}")(built)
    return learner
