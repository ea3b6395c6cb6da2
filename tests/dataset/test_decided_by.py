"""The column that names a task's deciding clauses."""

import pytest
from click.testing import CliRunner

import reconbench
from reconbench.cli import main
from reconbench.verifier import deciding_clauses
from tests.scoring.cases import write_rows


@pytest.fixture(scope="module")
def tasks():
    return list(reconbench.tasks(seed=7, split="test", recipe="realistic", size=20))


def test_the_gate_fills_it_in_only_where_the_recipe_asks(tasks):
    assert any(task["decided_by"] for task in tasks)
    for task in tasks:
        assert task["decided_by"] == deciding_clauses(task["fields"], task["policy"])
    assert "decided_by" not in reconbench.tasks(7, "test", recipe={"annotations": False})[0]


def test_verify_and_show_work_it_out_again(tasks, tmp_path):
    task = next(task for task in tasks if task["decided_by"])
    assert reconbench.verify(write_rows(tmp_path / "true.jsonl", tasks))["problems"] == []
    edited = write_rows(tmp_path / "edited.jsonl", [task | {"decided_by": ["luck"]}])
    assert [one["check"] for one in reconbench.verify(edited)["problems"]] == ["decided_by"]
    assert list(reconbench.show(edited, task["id"])["label_without"]) == task["decided_by"]
    printed = CliRunner().invoke(main, ["show", str(edited), task["id"]]).output
    assert f"Decided by\n  {task['decided_by'][0]}: a solver that " in printed
    assert "The stored clauses are luck" in printed
