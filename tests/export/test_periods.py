import csv
import json
from decimal import Decimal

import pytest

import reconbench
from reconbench import export_dataset


def links(answer):
    return sorted((one["ledger"], one["bank"], one["flags"]) for one in answer["groups"])


@pytest.fixture(scope="module")
def files(periods, tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    export_dataset(periods, folder, format="files", splits=["test"], jobs=1)
    return folder


def test_reconcile_finds_the_answer_from_the_files_and_the_export_scores_it(periods, files):
    given = []
    for task in reconbench.load(periods, "test"):
        home = files / "test" / task["id"]
        found = reconbench.reconcile(
            home / "ledger.csv", home / "statements", policy=home / "policy.json"
        )
        assert links(found) == links(task["answer"])
        given.append({"id": task["id"], "answer": {key: found[key] for key in ("groups", "open")}})
    for tasks in (files, files / "answers.jsonl", periods):
        assert reconbench.score(tasks, given, baseline=None)["metrics"]["closed"]["value"] == 1


def test_one_csv_has_the_lines_of_all_statements(periods, files):
    for task in reconbench.load(periods, "test"):
        home = files / "test" / task["id"]
        (copy,) = (home / "statements-csv").iterdir()
        rows = list(csv.DictReader(copy.read_text("utf-8").splitlines(keepends=True)))
        booked = [entry["amount"] for entry in reconbench.parse(home / "statements")["entries"]]
        assert sum(Decimal(row["amount"]) for row in rows) == sum(map(Decimal, booked))
        assert [row["id"] for row in rows] == [line["id"] for line in task["fields"]["lines"]]


def test_the_answers_lie_in_one_file_apart(files):
    assert {entry.name for entry in files.glob("[!.]*")} == {"answers.jsonl", "export.json", "test"}
    for file in (files / "test").rglob("*.*"):
        assert not any(word in file.read_text("utf-8") for word in ('"groups"', "MISSING_MESSAGE"))


def test_a_hub_export_loads_verifies_and_describes_periods(periods, tmp_path):
    record = export_dataset(periods, tmp_path, jobs=1)
    assert reconbench.load(tmp_path) == reconbench.load(periods)
    report = reconbench.verify(tmp_path, second_opinion="none", jobs=1)
    assert (report["problems"], report["notes"]) == ([], [])
    assert record["baselines"]["scores"]["oracle"]["closed"]["value"] == 1
    card = (tmp_path / "README.md").read_text("utf-8")
    rows = sum(len(task["fields"]["rows"]) for task in reconbench.load(periods, "test"))
    assert f" | {rows:,} |" in next(line for line in card.split("\n") if "| Ledger rows" in line)
    assert "contrast" not in card


@pytest.mark.parametrize("rationale", [False, True])
def test_the_replies_that_fine_tuning_teaches_are_perfect(periods, tmp_path, rationale):
    export_dataset(periods, tmp_path, format="sft", splits=["test"], rationale=rationale, jobs=1)
    rows = map(json.loads, (tmp_path / "test.jsonl").read_text("ascii").splitlines())
    given = [{"id": row["id"], "output": row["messages"][-1]["content"]} for row in rows]
    metrics = reconbench.score(periods, given, baseline=None)["metrics"]
    assert (metrics["skill"]["value"], metrics["strict_parse_rate"]["value"]) == (1, 1)
    assert ("rationale" in given[0]["output"]) == rationale
