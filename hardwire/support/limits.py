"""The stated limits on input. An environment variable raises each one."""

import os
from dataclasses import dataclass

from hardwire.support.errors import HardwireError


@dataclass(frozen=True, slots=True)
class Limit:
    variable: str
    default: int
    noun: str

    @property
    def value(self) -> int:
        text = os.environ.get(self.variable)
        if text is None:
            return self.default
        try:
            return int(float(text.replace(",", "")))
        except (ValueError, OverflowError):
            raise HardwireError(f"{self.variable} is {text!r}. Set it to a number.") from None

    def check(self, amount: int, subject: str, error: type[Exception] = HardwireError) -> None:
        """Refuse ``subject`` if it needs more than the limit. Call this before allocating."""
        if amount > self.value:
            raise error(
                f"{subject} needs more than the limit of {self.value:,} {self.noun}. "
                f"To raise the limit, set the environment variable {self.variable}."
            )


FILE_BYTES = Limit("HARDWIRE_MAX_FILE_BYTES", 100_000_000, "bytes in a text file")
ITEMS = Limit("HARDWIRE_MAX_ITEMS", 4_000_000, "lines, tags or list items")
EXPANSION = Limit("HARDWIRE_MAX_EXPANSION", 1_000_000, "copies made by aliases, ranges or groups")
DOT_TOKENS = Limit("HARDWIRE_MAX_DOT_TOKENS", 150_000, "tokens outside plain statements")
NESTING = Limit("HARDWIRE_MAX_NESTING", 100, "levels of nesting")
STATES = Limit("HARDWIRE_MAX_STATES", 4_000_000, "states")
SUBSETS = Limit("HARDWIRE_MAX_SUBSETS", 100_000, "states when made deterministic")
SUBSET_STEPS = Limit("HARDWIRE_MAX_SUBSET_STEPS", 10_000_000, "steps to be made deterministic")
SYMBOLS = Limit("HARDWIRE_MAX_SYMBOLS", 262_144, "symbols")
TAPES = Limit("HARDWIRE_MAX_TAPES", 16, "tapes")
TRANSITIONS = Limit("HARDWIRE_MAX_TRANSITIONS", 32_000_000, "transitions")
WEIGHTS = Limit("HARDWIRE_MAX_WEIGHTS", 100_000_000, "stored weights")
DENSE = Limit("HARDWIRE_MAX_DENSE", 500_000_000, "entries in a dense array")
SAMPLE = Limit("HARDWIRE_MAX_SAMPLE", 50_000_000, "symbols in a sample")
COUNTING = Limit("HARDWIRE_MAX_COUNTING", 200_000_000, "additions when counting words")
SEARCH_SECONDS = Limit("HARDWIRE_MAX_SEARCH_SECONDS", 60, "seconds in a search")
SEARCH_BYTES = Limit("HARDWIRE_MAX_SEARCH_BYTES", 400_000_000, "bytes in a search")
CONFIGURATIONS = Limit("HARDWIRE_MAX_CONFIGURATIONS", 20_000, "configurations")
GROUP_POINTS = Limit("HARDWIRE_MAX_GROUP_POINTS", 32, "points for a large group to permute")
JUMP_POINTS = Limit("HARDWIRE_MAX_JUMP_POINTS", 10_000, "jump points")
INTEGRATION_STEPS = Limit("HARDWIRE_MAX_INTEGRATION_STEPS", 200_000_000, "integration steps")
DIGITS = Limit("HARDWIRE_MAX_DIGITS", 1_000, "digits")
GATES = Limit("HARDWIRE_MAX_GATES", 20_000, "hidden units that read a window")
INTERVALS = Limit("HARDWIRE_MAX_INTERVALS", 200_000_000, "intervals to check")
TRACE = Limit("HARDWIRE_MAX_TRACE", 20_000_000, "values and cells in a trace")
ENCODINGS = Limit("HARDWIRE_MAX_ENCODINGS", 100_000, "binary encodings")
CLAUSES = Limit("HARDWIRE_MAX_CLAUSES", 3_000_000, "clauses")
WORD_SYMBOLS = Limit("HARDWIRE_MAX_WORD_SYMBOLS", 500_000_000, "symbols in the words of one call")
OWED = Limit("HARDWIRE_MAX_OWED", 25_000_000, "symbols that the controller's states remember")
CELLS = Limit("HARDWIRE_MAX_CELLS", 200_000_000, "cells of input, stack and tape")
CONTROLLER_ROWS = Limit("HARDWIRE_MAX_CONTROLLER_ROWS", 2_000_000, "rows in its table")
BATCH = Limit("HARDWIRE_MAX_BATCH", 50_000_000, "values in training")
