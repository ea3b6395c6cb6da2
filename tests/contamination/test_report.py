import json
import random
import shutil

import pytest
from click.testing import CliRunner

import reconbench
from reconbench.cli import main
from reconbench.contamination import training_files
from reconbench.contamination.measure import (
    measure_contamination,
    nearest_neighbours,
    surface_overlap,
)
from reconbench.kinds.pair.contamination import similarity
from tests.contamination.planting import exact_copy, new_references, planted, write_rows
from tests.dataset.helpers import rehash


def run(*arguments):
    return CliRunner().invoke(main, ["contamination", *map(str, arguments)])


@pytest.fixture(scope="module")
def report(dataset):
    return measure_contamination(dataset, jobs=1)


@pytest.fixture(scope="module")
def tasks(dataset):
    return reconbench.load(dataset, "test")[:30]


def test_a_generated_dataset_is_clean_though_contrast_holds_twins(report):
    assert (report["leaks"], report["exact"], report["near"]) == (0, [], [])
    counts = {name: row["tasks"] for name, row in report["test"]["splits"].items()}
    assert counts == {"validation": 40, "test": 200, "contrast": 100}
    assert sum(row["count"] for row in report["histogram"]) == 340


def test_names_and_banks_are_held_out_and_shapes_are_not(report):
    clean = report["surface"]["MATCH"]
    for kind in ("names", "name_pairs", "banks"):
        assert clean[kind]["total"] > 0
        assert all(row[kind]["seen"] == 0 for row in report["surface"].values())
    assert clean["shapes"]["seen"] > 0


def test_tasks_compared_with_themselves_overlap_wholly(dataset):
    tasks = reconbench.load(dataset, "test")
    overlap = surface_overlap(tasks, tasks)
    assert all(each["seen"] == each["total"] for row in overlap.values() for each in row.values())
    assert overlap["PARTIAL_MATCH"]["abbreviated_words"]["total"] > 0


def test_the_function_over_rows_agrees_with_the_report(dataset, report):
    held_out = [task for task in reconbench.load(dataset) if task["split"] != "train"]
    found = nearest_neighbours(reconbench.load(dataset, "train"), held_out)
    closest = sorted(found, key=lambda pair: -pair.similarity)[:10]
    assert [pair._asdict() for pair in closest] == report["closest"]


def test_stored_fields_and_signatures_are_not_believed(tasks, tmp_path):
    disguised = tasks[1] | exact_copy(tasks[0], None) | {"id": "disguised"}
    test = write_rows(tmp_path / "test.jsonl", tasks[:2])
    report = measure_contamination(write_rows(tmp_path / "train.jsonl", [disguised]), test)
    assert report["exact"] == [{"id": tasks[0]["id"], "neighbour": "disguised", "similarity": 1.0}]
    assert report["near"] == []


def test_what_lsh_misses_is_still_reported(tasks, tmp_path, monkeypatch):
    monkeypatch.setattr(similarity.LshIndex, "candidates", lambda self, rows: ([] for _ in rows))
    train = write_rows(tmp_path / "train.jsonl", planted(tasks, "new references"))
    report = measure_contamination(train, write_rows(tmp_path / "test.jsonl", tasks), jobs=1)
    assert report["near_found_by"] == {
        "lsh": 0,
        "exact_search": 30,
        "mention": 0,
        "shared_values": 0,
    }


def test_a_leak_in_a_dataset_exits_1_and_is_named(dataset, tasks, tmp_path):
    folder = shutil.copytree(dataset, tmp_path / "leaky")
    leak = tasks[3] | new_references(tasks[3], random.Random(0)) | {"id": "\x1b[2Jleak"}
    with (folder / "train-00000.jsonl").open("a", encoding="utf-8") as shard:
        shard.write(json.dumps(leak) + "\n")
    rehash(folder)
    result = run(folder, "--split", "test", "--jobs", 1)
    assert result.exit_code == 1
    assert f"near  {tasks[3]['id']}  \\x1b[2Jleak" in result.stdout


def test_a_datasets_row_that_is_no_task_is_an_error(dataset, tmp_path):
    folder = shutil.copytree(dataset, tmp_path / "damaged")
    write_rows(folder / "train-00000.jsonl", [{"id": "a", "statement": None}])
    rehash(folder)
    result = run(folder, "--split", "validation")
    assert result.exit_code == 2
    assert "train-00000.jsonl, line 1: not a task" in result.stderr


def test_the_saved_report_is_the_printed_one_with_any_number_of_jobs(
    dataset, report, tmp_path, monkeypatch
):
    monkeypatch.setattr(training_files, "PIECE_ROWS", 70)
    result = run(dataset, "--json", "--jobs", 2, "--out", tmp_path / "report.json")
    saved = (tmp_path / "report.json").read_text("ascii")
    assert result.exit_code == 0
    assert result.stdout == saved.rstrip() + "\n" == json.dumps(report, indent=1) + "\n"
    assert str(dataset) not in saved


def test_a_cluster_gives_the_same_report(dataset, report, monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setattr(training_files, "PIECE_ROWS", 70)
    # Threads share one scanner, which processes would not put to the test.
    workers = {"n_workers": 2, "threads_per_worker": 2, "processes": False}
    loopback = {"protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**workers, **loopback) as cluster:
        on_cluster = measure_contamination(dataset, scheduler=cluster.scheduler_address)
    assert json.dumps(on_cluster) == json.dumps(report)


def test_bad_arguments_exit_2_and_lose_nothing(dataset, tmp_path):
    mine = write_rows(tmp_path / "mine.jsonl", [{"text": "hello"}])
    for arguments, message in [
        ([mine], "TRAIN and TEST"),
        ([dataset, mine], "line 1: not a task"),
        ([dataset, "--split", "train"], "against itself"),
        ([dataset, "--split", "tset"], "its splits are"),
        ([tmp_path / "absent"], "no such file"),
        ([mine, dataset, "--out", mine], "inputs"),
    ]:
        result = run(*arguments)
        assert (result.exit_code, message in result.stderr) == (2, True), result.output
    assert json.loads(mine.read_text("utf-8")) == {"text": "hello"}
