"""The corpus of real files, read in place. Tests that use it are skipped where it is absent."""

import json
import os
from pathlib import Path

ROOT = Path(os.environ.get("HARDWIRE_CORPUS", Path(__file__).parents[2] / "shared" / "corpus"))
_MANIFEST = ROOT / "manifest.json"
MANIFEST = json.loads(_MANIFEST.read_text(encoding="utf-8")) if _MANIFEST.exists() else []


def entries(*kinds, refused=False):
    """Parameters for a test. pytest skips a test whose list of them is empty."""
    return [e for e in MANIFEST if e["kind"] in kinds and ("refuse" in e) == refused]


def name(entry):
    return entry["file"]


def readings(entry):
    """Each (options, cases) of a file: its own, then its variants'."""
    return [
        (part.get("options", {}), part["cases"]) for part in [entry, *entry.get("variants", [])]
    ]
