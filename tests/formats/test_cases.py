"""Small files in the manner of real tools, which lie beside the corpus. Skipped if absent."""

import json
import warnings

import pytest

import hardwire as hw
from tests import corpus

FOLDER = corpus.ROOT.parent / "cases" / "files"
_MANIFEST = FOLDER / "manifest.json"
ENTRIES = json.loads(_MANIFEST.read_text(encoding="utf-8")) if _MANIFEST.exists() else []
CAUSES = {
    "att-start-zero.att": "start in state 0",
    "dot-range.dot": "looks like a range",
    "dot-fst.dot": "looks like a pair",
    "dot-graphviz-rules.dot": "'strict'",
    "dot-two-slashes.dot": "several slashes",
    "dot-flexfringe.dot": "FlexFringe",
}


@pytest.mark.parametrize("entry", [e for e in ENTRIES if e["reader"] == "machine"], ids=corpus.name)
def test_a_file_gives_its_results_or_a_warning_names_the_cause(entry):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        machine = hw.read(FOLDER / entry["file"], **entry["options"])
    if entry["must"] != "read":
        assert any(CAUSES[entry["file"]] in str(warning.message) for warning in caught)
        return
    assert not caught
    assert [machine.run(case["word"]).accept for case in entry["cases"]] == [
        case["accept"] for case in entry["cases"]
    ]
