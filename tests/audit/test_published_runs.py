"""The committed runs of language models are whole, and reach the leaderboards."""

import json
from pathlib import Path

import pytest

import reconbench
from exports.scorecards import small_periods
from tests.scoring.cases import write_rows

EXPORTS = Path(__file__).resolve().parents[2] / "exports"
MODEL = "smollm2-1.7b-instruct"


def test_a_run_leads_the_leaderboard_of_small_periods():
    first, *others = small_periods(EXPORTS).rows
    assert first[:3] == [f"{MODEL} (fields view)", "run", "10"]
    assert {row[1] for row in others} == {"baseline", "trivial baseline", "ceiling"}


@pytest.mark.parametrize(
    ("runs", "recipe", "size"),
    [
        ("runs", "default", 100),
        ("runs-realistic", "realistic", 100),
        ("runs-small-periods", EXPORTS / "small-periods.toml", 10),
    ],
)
def test_a_published_run_has_a_reply_to_each_task_under_todays_prompt(runs, recipe, size, tmp_path):
    tasks = list(reconbench.tasks(7, "test", recipe=recipe, size=size))
    file = write_rows(tmp_path / "tasks.jsonl", tasks)
    folders = sorted((EXPORTS / runs).iterdir())
    assert folders
    for folder in folders:
        record = json.loads((folder / "run.json").read_bytes())
        rows = [json.loads(one) for one in (folder / "predictions.jsonl").read_bytes().splitlines()]
        assert {row["id"] for row in rows} >= {task["id"] for task in tasks}
        assert all(request["output"] for row in rows for request in row["requests"])
        today = reconbench.run_record(file, view=record["view"], prompt=record["prompt"]["name"])
        assert record["prompt"] == today["prompt"]
