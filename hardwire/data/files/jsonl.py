"""JSON Lines: one object for each word, such as ``{"word": ["a", "b"], "label": true}``."""

import json
from collections.abc import Sequence

from hardwire.data.columns import Columns, Warn
from hardwire.data.files.records import FIELDS, from_records, load_json, to_records
from hardwire.support.errors import HardwireError, listing, naming


def parse(text: str, alphabet: Sequence[str] | None, warn: Warn) -> Columns:
    records = []
    for line, content in enumerate(text.split("\n"), 1):
        if not content.strip() or content.lstrip().startswith(("#", "//")):
            continue
        with naming(f"line {line}"):
            if content.lstrip().startswith("[") or content.strip() == "{":
                raise HardwireError("this is one JSON document. Put each word's object on a line.")
            value = load_json(content)
            given = value if isinstance(value, dict) else {}
            keys = [key for key in given if key.strip().lower() in FIELDS]
            record = {FIELDS[key.strip().lower()]: given[key] for key in keys}
            if len(record) < len(keys):
                raise HardwireError(f"two of the keys {keys} mean the same. Keep one.")
            if "word" not in record:
                raise HardwireError('each line must be an object like {"word": "ab", "label": 1}.')
            if "label" not in record and "output" not in record and len(given) > len(record):
                others = listing([key for key in given if key not in keys])
                raise HardwireError(f"no key is called 'label'. Rename the right one of {others}.")
        records.append((line, record))
    return from_records(records, alphabet, warn)


def render(sample: Columns) -> str:
    names, rows = to_records(sample)
    return "".join(json.dumps(dict(zip(names, row, strict=True))) + "\n" for row in rows)
