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
_PLAIN_CLASSES = (SETTINGS["tokenizer_class"], "TokenizersBackend")
_AS_IT_IS = [{"Sequence": {"id": "A", "type_id": 0}}]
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
    return {
        "version": "1.0",
        "added_tokens": [],
        **dict.fromkeys(["truncation", "padding", "normalizer", "post_processor", "decoder"]),
        "pre_tokenizer": _splitter(net.tokens),
        "model": {
            "type": "WordLevel",
            "vocab": {token: number for number, token in enumerate(net.tokens)},
            "unk_token": "",  # No symbol is empty, so this is no token.
        },
    }


def _splitter(tokens: Sequence[str]) -> dict[str, Any]:
    escaped = (
        "".join(f"\\x{{{ord(character):X}}}" for character in token)
        for token in sorted(tokens, key=lambda token: (-len(token), token))
    )
    pattern = {"Regex": "|".join([*escaped, r"\S"])}
    return {"type": "Split", "pattern": pattern, "behavior": "Removed", "invert": True}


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
    tokens = sorted(vocabulary, key=vocabulary.__getitem__)
    after, splitter = document.get("post_processor"), document.get("pre_tokenizer")
    is_plain = {
        "model": document["model"].get("type") == "WordLevel",
        "pre_tokenizer": splitter in (_splitter(tokens), {"type": "WhitespaceSplit"}),
        "post_processor": after is None
        or (isinstance(after, dict) and after.get("single") == _AS_IT_IS),
        **{key: not document.get(key) for key in ("added_tokens", "normalizer", "truncation")},
    }
    for key, holds in is_plain.items():
        if not holds:
            raise _changes_tokens(key)
    return tokens


def require_plain(settings: dict[str, Any], *, lists_tokens: bool) -> None:
    """transformers applies these files on top of the tokenizer's own."""
    if not lists_tokens and settings.get("tokenizer_class") not in _PLAIN_CLASSES:
        raise _changes_tokens("tokenizer_class")
    for key, value in settings.items():
        is_about_tokens = lists_tokens or key == "auto_map" or "token" in key
        if is_about_tokens and key != "tokenizer_class" and (value or type(value) is int):
            raise _changes_tokens(key)


def _changes_tokens(key: str) -> HardwireError:
    return HardwireError(
        f"with {key!r:.60} as it is, it adds or changes tokens, and hardwire's Mamba reads just "
        "the symbols of a word. Export it again."
    )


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
