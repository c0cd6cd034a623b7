import json
import os

import joblib
import pytest

import hardwire as hw


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in" / "deep").mkdir(parents=True)
    for name, machine in [("a.yaml", "tomita4"), ("a.json", "parity"), ("deep/a.yaml", "anbn")]:
        hw.write(hw.catalog.get(machine), tmp_path / "in" / name)
    (tmp_path / "in" / "broken.dot").write_text("digraph {")
    (tmp_path / "in" / "README.md").write_text("Our machines.")
    return tmp_path / "in"


def statuses(outcomes):
    return [outcome.status for outcome in outcomes]


def test_one_bad_file_does_not_stop_the_others_and_no_output_replaces_another(folder, tmp_path):
    outcomes = hw.batch("compile", folder, output=tmp_path / "out")
    assert statuses(outcomes) == ["certified", "certified", "error", "certified", "skipped"]
    for outcome in (outcomes[place] for place in (0, 1, 3)):
        assert hw.load(outcome.output).machine == hw.read(outcome.source)
    verdicts = hw.batch("verify", tmp_path / "out", machine=hw.catalog.get("parity"), seconds=0)
    assert statuses(verdicts) == ["certified", "refuted", "error"]


def test_machines_names_and_keywords_are_taken():
    outcomes = hw.batch("compile", [hw.catalog.get("tomita1"), "parity"], memory="lrsi")
    assert [(o.source, o.status) for o in outcomes] == [
        ("#0", "certified"),
        ("parity", "impossible"),
    ]
    with pytest.raises(hw.HardwireError, match="'memroy'"):
        hw.batch("compile", ["parity"], memroy="lrsi")


def test_the_commands_print_one_table_and_exit_with_the_worst_status(folder, hardwire_cli):
    result = hardwire_cli("compile", "in", "-o", "out", "--jobs", 2)
    assert result.exit_code == 2
    assert result.stdout.splitlines()[-1] == "3 certified, 1 error, 1 skipped"
    assert hardwire_cli("verify", "out").exit_code == 0
    result = hardwire_cli("analyze", "tomita1", "parity", "--memory", "wit", "--json")
    assert result.exit_code == 1
    assert [row["status"] for row in json.loads(result.stdout)] == ["impossible"] * 2


def test_the_same_call_spreads_over_a_dask_cluster(folder):
    from distributed import Client, LocalCluster, get_task_stream

    private = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, scheduler_kwargs=scheduler, **private) as cluster,
        Client(cluster) as client,
        get_task_stream(client) as stream,
        joblib.parallel_config(backend="dask"),
    ):
        outcomes = hw.batch("compile", folder)
        assert os.getpid() not in client.run(os.getpid).values()
    assert stream.data
    assert statuses(outcomes) == statuses(hw.batch("compile", folder, jobs=1))
    assert outcomes[1].result.accepts_many(["100", "000"]).tolist() == [True, False]
