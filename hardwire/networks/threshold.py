"""What a threshold unit of each memory sees. It is on when its weighted sum is positive."""

import numpy as np

from hardwire.support.arrays import Ints
from hardwire.support.errors import require_choice

FIRST_ORDER = "first_order"
SECOND_ORDER = "second_order"
LETTER_BIAS = "second_order_with_bias"
SHARED_BIAS = "second_order_with_shared_bias"


def least_bits(states: int) -> int:
    """The fewest units that give each state a code of its own."""
    return max((states - 1).bit_length(), 1)


def features(kind: str, codes: Ints, letters: Ints, symbols: int) -> Ints:
    """A row for each move, from the old state's code, (moves, bits), and the letter.

    A first-order unit sees the code and then the one-hot letter, whose weights serve as a bias.
    A second-order unit has a block of weights on the code for each letter. Its bias, if it has
    one, is the last weight of each block, or else one shared weight after all the blocks.

    >>> features(LETTER_BIAS, np.array([[1, 0]]), np.array([1]), 2).tolist()
    [[0, 0, 0, 1, 0, 1]]
    """
    require_choice("kind", kind, (FIRST_ORDER, SECOND_ORDER, LETTER_BIAS, SHARED_BIAS))
    one_hot = (letters[:, None] == np.arange(symbols)).astype(np.int64)
    ones = np.ones((len(codes), 1), dtype=np.int64)
    if kind == FIRST_ORDER:
        return np.hstack([codes, one_hot])
    block = np.hstack([codes, ones]) if kind == LETTER_BIAS else codes
    blocks = (one_hot[:, :, None] * block[:, None, :]).reshape(len(codes), symbols * block.shape[1])
    return np.hstack([blocks, ones]) if kind == SHARED_BIAS else blocks
