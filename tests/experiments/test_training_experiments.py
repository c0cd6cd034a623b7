import json

import hardwire as hw
from hardwire.experiments import reproduce, trials
from hardwire.experiments.designs import brackets, parity_slip
from hardwire.training.designs import DESIGNS


def test_the_designs_learn_their_tasks(hardwire_cli):
    (table,) = json.loads(hardwire_cli("reproduce", "designs", "--quick", "--json").stdout)[
        "tables"
    ]
    rows = [dict(zip(table["columns"], row, strict=True)) for row in table["rows"]]
    assert [row["design"] for row in rows] == list(DESIGNS)
    # One seed each, and another processor's rounding can make it an unlucky one.
    assert sum(row["learned"] == "1 of 1" for row in rows) >= 9
    assert min(row["test %"] for row in rows) > 70


def test_the_tape_task_is_balanced_brackets():
    words = hw.sample(hw.catalog.get("dyck1"), None, max_length=6)
    assert tuple(brackets().run(word).accept for word in words.words) == words.labels


def test_a_parity_slip_is_found_only_where_there_is_one():
    assert parity_slip(hw.compile(hw.catalog.get("parity"))) is None
    assert parity_slip(hw.compile(hw.catalog.get("mod4"))) == 2


def test_reber_puts_the_trained_error_beside_the_certified_one():
    chances, errors = reproduce("reber", quick=True).tables
    trained, wired = errors.rows
    assert len(chances.rows) == len(hw.catalog.get("reber").states)
    assert wired[2] <= 1e-4 < trained[2] < 0.5 and wired[3].startswith("certified")


def test_the_dead_state_runs_differ_only_in_their_labels(monkeypatch):
    runs = []

    def recorded(*arguments, **options):
        runs.append(hw.train(*arguments, **options))
        return runs[-1]

    monkeypatch.setattr(trials, "train", recorded)
    rows = reproduce("dead-state", quick=True).tables[0].rows
    without, given = runs
    assert [(row[1], row[3]) for row in rows] == [
        ("without", round(100 * without.test_accuracy, 1)),
        ("with", round(100 * given.test_accuracy, 1)),
    ]
    assert without.words.dead is None and any(map(any, given.words.dead))
    assert (without.words.words, without.curve[0]) == (given.words.words, given.curve[0])
    assert without.curve[-1].error != given.curve[-1].error
