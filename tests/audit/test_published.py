"""What is published under exports/ is whole, and meets its aims.

Fitting on the whole datasets takes minutes, so `make baselines` does it. CI fails if the generator
no longer writes the manifests that these results name.
"""

import json
from pathlib import Path

import pytest

import reconbench
from exports.build_report import earlier_runs
from reconbench.clauses import SWITCHES
from reconbench.storage.manifest import file_sha256

EXPORTS = Path(__file__).resolve().parents[2] / "exports"


def published(name):
    return json.loads((EXPORTS / name).read_bytes())


@pytest.mark.parametrize(("ending", "count"), [("", 56), ("-periods", 41)])
def test_no_probe_finds_a_hint_in_the_published_tasks(ending, count):
    manifest = file_sha256(EXPORTS / f"seed-7{ending}" / "manifest.json")
    assert published(f"baselines{ending}/fitted.json")["manifest_sha256"] == manifest
    verdicts = [probe["verdict"] for probe in published(f"report{ending}/audit.json")["probes"]]
    assert verdicts == ["pass"] * count


def test_each_clause_decides_thirty_cases_of_the_published_periods():
    decided = published("baselines-periods/facts.json")["decided"]
    decided |= published("baselines-history/facts.json")["decided"]
    assert [clause for clause in SWITCHES if decided[clause]["cases"] < 30] == []


def test_the_earlier_runs_have_the_scores_that_are_published():
    assert [(row[0], row[2], row[3]) for row in earlier_runs(EXPORTS).rows] == [
        ("smollm2-1.7b-realistic", "100", "-0.940 [-1.000, -0.860]"),
        ("smollm2-1.7b-small-periods", "10", "-3.529 [-4.119, -2.247]"),
        ("smollm2-135m-default", "100", "-0.530 [-0.640, -0.410]"),
    ]


@pytest.mark.parametrize("folder", sorted(EXPORTS.glob("earlier-runs/*")), ids=lambda one: one.name)
def test_an_earlier_run_has_a_reply_to_each_task_and_its_tasks_verify(folder):
    tasks = reconbench.load(folder / "tasks.jsonl.gz")
    rows = [json.loads(line) for line in (folder / "predictions.jsonl").read_bytes().splitlines()]
    assert {row["id"] for row in rows} == {task["id"] for task in tasks}
    assert all(request["output"] for row in rows for request in row["requests"])
    assert reconbench.verify(tasks, second_opinion="none", jobs=1)["agreed"] == len(tasks)
