"""What the formats of space-separated tokens cannot hold."""

from hardwire.data.columns import Columns
from hardwire.support.errors import HardwireError


def require_tokens(sample: Columns, format: str) -> None:
    """Refuse a sample that ``format`` would lose part of. Its order stands for its phases."""
    lost = [name for name in ("outputs", "dead", "actions") if getattr(sample, name) is not None]
    for symbol in sample.alphabet or ():
        if symbol.split() != [symbol] or not symbol.isprintable():
            lost.append(f"the symbol {symbol!r}")
    if any(isinstance(label, str) for label in sample.labels):
        lost.append("a transducer's outputs")
    if format == "flare" and None in sample.labels:
        lost.append("an unknown label")
    if lost:
        raise HardwireError(f"the {format} format cannot hold {lost[0]}. Write csv or jsonl.")
