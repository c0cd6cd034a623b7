"""Real files, against the results of the tools that define their formats."""

import re
import warnings

import pytest

import hardwire as hw
from tests import corpus

KINDS = ("dfa", "nfa", "moore", "mealy", "dpda", "npda", "tm")
READABLE = corpus.entries(*KINDS)
LONGEST_RUN = 20_000
REASONS = {
    "nondeterministic PDA": r"nondeterministic: in state .* the moves \(read .* and \(read ",
    "no initial state": "no initial state",
    "nondeterministic Mealy": "Mealy machine is nondeterministic: state .* two moves on the input",
    "Markov decision process": "Markov decision process",
}
DOUBTS = {
    "jflap/DFA_withTrapState.jff": "comma_labels='alternatives'",
    "jflap/ProbDeterministic.jff": "initial_stack='z'",
    "jflap/RegExCon2.jff": "looks like a pattern",
    "jflap/TManbncn.jff": "blank='#'",
}


def quietly(path, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", hw.HardwireWarning)
        return hw.read(path, **options)


def observed(machine, case):
    run = machine.run(case["word"], max_steps=case.get("steps"))
    seen = {"stuck_at": run.stuck_at, "outputs": list(run.outputs or ())}
    seen |= {"tape": "".join(run.tape or ())}
    keys = {"accept", "outputs", "stuck_at", "halts", "steps", "tape", "head", "state"} & set(case)
    return {key: seen[key] if key in seen else getattr(run, key) for key in keys}


@pytest.mark.parametrize("entry", READABLE, ids=corpus.name)
def test_a_real_file_gives_its_tools_results(entry):
    for part in [entry, *entry.get("variants", [])]:
        machine = quietly(corpus.ROOT / entry["file"], **part.get("options", {}))
        if "blank" not in part.get("options", {}):
            assert sorted(machine.alphabet) == sorted(part.get("alphabet", entry["alphabet"]))
        if entry["kind"] != "nfa" and "multi-character labels" not in entry["quirks"]:
            uncounted = machine.halting if entry["format"] == "bbchallenge" else ()
            counted = len(machine.states) - len(uncounted)
            assert counted == entry["states"] or "comma labels" in entry["quirks"]
        for case in part["cases"]:
            if case.get("steps", 0) <= LONGEST_RUN:
                assert observed(machine, case).items() <= case.items(), case


@pytest.mark.parametrize("entry", READABLE, ids=corpus.name)
def test_only_the_doubtful_files_warn(entry):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        hw.read(corpus.ROOT / entry["file"], **entry.get("options", {}))
    said = [str(w.message) for w in caught if w.category is hw.HardwireWarning]
    expected = DOUBTS.get(entry["file"])
    assert [expected in message for message in said if expected] == [True] * bool(expected)
    assert len(said) == bool(expected)


@pytest.mark.parametrize("entry", corpus.entries(*KINDS, refused=True), ids=corpus.name)
def test_a_file_marked_so_is_refused_for_its_reason(entry):
    (reason,) = (ours for start, ours in REASONS.items() if entry["refuse"].startswith(start))
    for options in ({}, {"kind": entry["kind"], "format": entry["format"]}):
        with pytest.raises(hw.HardwireError, match=f"{re.escape(entry['file'])}.*{reason}"):
            hw.read(corpus.ROOT / entry["file"], **entry.get("options", {}), **options)


@pytest.mark.parametrize("entry", corpus.entries("multitape-tm", refused=True), ids=corpus.name)
def test_a_real_machine_with_two_tapes_runs(entry):
    machine = hw.read(corpus.ROOT / entry["file"])
    assert (machine.tapes, len(machine.states)) == (2, entry["states"])
    words = ["", "a", "ab", "aba", "abba", "abab"]
    assert [machine.run(word).accept for word in words] == [word == word[::-1] for word in words]


@pytest.mark.parametrize("entry", corpus.entries("sample"), ids=corpus.name)
def test_labelled_words_are_not_taken_for_a_machine(entry):
    with pytest.raises(hw.HardwireError, match="labelled words"):
        hw.read(corpus.ROOT / entry["file"])


@pytest.mark.parametrize("entry", READABLE, ids=corpus.name)
def test_a_file_resaved_on_windows_under_a_wrong_name_and_in_our_format_is_the_same(
    entry, tmp_path
):
    path, options = corpus.ROOT / entry["file"], entry.get("options", {})
    machine = quietly(path, **options)
    resaved = tmp_path / ("machine.JFF" if entry["format"] == "dot" else "machine.DOT")
    lines = ["", *path.read_text(encoding="utf-8").split("\n"), ""]
    resaved.write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    assert quietly(resaved, **options) == machine
    hw.write(machine, tmp_path / "ours.json")
    assert hw.read(tmp_path / "ours.json") == machine
