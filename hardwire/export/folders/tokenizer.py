"""A Mamba's tokenizer, which has a token for each symbol and then for each label."""

import re
from collections.abc import Sequence
from typing import Any

from hardwire.networks.mamba import MambaNet
from hardwire.support.errors import HardwireError

SETTINGS = {
    "tokenizer_class": "PreTrainedTokenizerFast",
    "model_input_names": ["input_ids", "attention_mask"],
    "clean_up_tokenization_spaces": False,
}
_LABEL = re.compile(r"<stuck>|<out:(.*)>", re.DOTALL)


def document(net: MambaNet) -> dict[str, Any]:
    """Text is cut into the longest tokens, and other white space is skipped.

    Any other character becomes a piece of its own. There is no token for it, so it is an error.
    """
    for symbol in net.alphabet:
        if _LABEL.fullmatch(symbol):
            raise HardwireError(f"the symbol {symbol!r:.60} is spelt like a label. Rename it.")
    for token in net.tokens:
        if re.search("[\ud800-\udfff]", token):
            raise HardwireError(f"the token {token!r:.60} is not Unicode text. Rename it.")
    escaped = (
        "".join(f"\\x{{{ord(character):X}}}" for character in token)
        for token in sorted(net.tokens, key=len, reverse=True)
    )
    return {
        "version": "1.0",
        "added_tokens": [],
        **dict.fromkeys(["truncation", "padding", "normalizer", "post_processor", "decoder"]),
        "pre_tokenizer": {
            "type": "Split",
            "pattern": {"Regex": "|".join([*escaped, r"\S"])},
            "behavior": "Removed",
            "invert": True,
        },
        "model": {
            "type": "WordLevel",
            "vocab": {token: number for number, token in enumerate(net.tokens)},
            "unk_token": "",  # No symbol is empty, so this is no token.
        },
    }


def tokens_in(document: dict[str, Any], count: int) -> list[str]:
    """The tokens, in the order of their numbers."""
    model = document.get("model")
    vocabulary = model.get("vocab") if isinstance(model, dict) else None
    is_numbered = (
        isinstance(vocabulary, dict)
        and len(vocabulary) == count
        and all(type(number) is int for number in vocabulary.values())
        and sorted(vocabulary.values()) == list(range(count))
    )
    if not (is_numbered and isinstance(vocabulary, dict)):
        raise HardwireError(
            f"its vocabulary is not the config's {count:,} tokens, numbered from 0. "
            "Export it again."
        )
    after = document.get("post_processor")
    adds_nothing = after is None or (isinstance(after, dict) and after.get("special_tokens") == {})
    if document.get("added_tokens") or document.get("normalizer") or not adds_nothing:
        raise HardwireError(
            "it adds or changes tokens, and hardwire's Mamba reads just the symbols of a word. "
            "Export it again."
        )
    return sorted(vocabulary, key=vocabulary.__getitem__)


def names_in(tokens: Sequence[str]) -> tuple[tuple[str, ...], tuple[str | None, ...]]:
    """The alphabet and the labels."""
    matches = [_LABEL.fullmatch(token) for token in tokens]
    symbols, labels = matches.count(None), [match[1] for match in matches if match]
    if any(matches[:symbols]) or not symbols or len(labels) < 2:
        raise HardwireError(
            "its tokens must be the symbols, and then two or more labels, spelt <out:LABEL> or "
            "<stuck>. Rename them."
        )
    return tuple(tokens[:symbols]), tuple(labels)
