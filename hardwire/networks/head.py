"""The head of someone's model: linear layers and activations, around the last layer ``out``."""

from collections.abc import Iterator
from dataclasses import dataclass

from hardwire.networks.activations import ACTIVATIONS
from hardwire.networks.base import Layer, affine
from hardwire.networks.ops import L, Ops, V
from hardwire.support.errors import HardwireError, require_choice

LINEAR = "linear"
SOFTMAXES = ("softmax", "log_softmax")


@dataclass(frozen=True, kw_only=True, eq=False)
class Head:
    """What a head has besides its last linear layer.

    Attributes:
        before: The steps before that layer. Each is an activation, or ``linear`` for the next of
            ``layers``.
        after: The activations after it. The very last may be a softmax.
    """

    before: tuple[str, ...] = ()
    layers: tuple[Layer, ...] = ()
    after: tuple[str, ...] = ()

    def validate(self, width: int, dtype: str) -> int:
        """The width of what the last layer reads, where the head reads ``width`` units."""
        for step in self.before:
            require_choice("a step of the head", step, (LINEAR, *ACTIVATIONS))
        for step in self.after[:-1] if self.ends_in_softmax else self.after:
            require_choice("a step after the head's last layer", step, tuple(ACTIVATIONS))
        if self.before.count(LINEAR) != len(self.layers):
            raise HardwireError("the head's steps do not match its layers.")
        for name, layer in self.named_layers():
            layer.validate(name, (layer.weights.shape[0], width), dtype)
            width = layer.weights.shape[0]
        return width

    @property
    def ends_in_softmax(self) -> bool:
        return bool(self.after) and self.after[-1] in SOFTMAXES

    def named_layers(self) -> Iterator[tuple[str, Layer]]:
        """The arrays of the layer ``head0`` are ``W_head0`` and ``b_head0``."""
        return ((f"head{number}", layer) for number, layer in enumerate(self.layers))

    def features(self, ops: Ops[V, L], x: V) -> V:
        """What the last layer reads."""
        names = (name for name, _ in self.named_layers())
        for step in self.before:
            x = affine(ops, next(names), x) if step == LINEAR else ops.activate(step, x)
        return x

    def finish(self, ops: Ops[V, L], logits: V) -> V:
        """The scores, from what the last layer gives."""
        for step in self.after:
            logits = ops.softmax(step, logits) if step in SOFTMAXES else ops.activate(step, logits)
        return logits
