"""What a builder is asked for, and what it gives back."""

from dataclasses import dataclass, field

from hardwire.automata.witnesses import Cycle, Lookalikes
from hardwire.networks.base import Net
from hardwire.support.arrays import Bools
from hardwire.support.budget import Budget


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """The keywords of ``hardwire.compile``. None leaves the choice to the builder.

    ``budget`` is the time for any search, if a caller has less to spare than the default.
    """

    memory: str
    dtype: str
    activation: str = "sigmoid"
    bounds: str | None = None
    epsilon: float | None = None
    gain: float | None = None
    output_layers: int | None = None
    smallest_weights: bool = False
    fewest_units: bool = False
    max_length: int | None = None
    stack: str | None = None
    budget: Budget | None = None


class Obstructed(Exception):
    """A builder's proposal that no network of its memory exists. It has not been checked."""

    def __init__(self, witness: Cycle | Lookalikes) -> None:
        super().__init__(witness)
        self.witness = witness


@dataclass(frozen=True, slots=True, kw_only=True)
class Recipe:
    """How the weights were chosen. It is shown to the user, and no proof relies on it.

    ``facts`` are lines for the summary, such as the bounds that ε and c meet. ``fixed``
    names arrays of ``Net.weights``, each with a mask of the entries that training must not change.
    ``moved`` is how far a repair moved the weights.
    """

    bounds: str | None = None
    epsilon: float | None = None
    gain: float | None = None
    facts: tuple[str, ...] = ()
    moved: float | None = None
    fixed: tuple[tuple[str, Bools], ...] = field(default=(), compare=False)


@dataclass(frozen=True, slots=True, eq=False)
class Built:
    net: Net
    recipe: Recipe
