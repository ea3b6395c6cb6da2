"""Slices by clause and by layout."""

import pytest
from click.testing import CliRunner

import reconbench
from reconbench.cli import main
from reconbench.verifier import deciding_clauses
from reconbench.verifier.pairs.clauses import label_without
from tests.scoring.cases import write_rows


@pytest.fixture(scope="module")
def tasks(dataset):
    return reconbench.load(dataset, "test")


def solver(tasks, *without):
    return {task["id"]: label_without(task["fields"], task["policy"], without) for task in tasks}


def scored(tasks, answers, **options):
    return reconbench.score(tasks, answers, baseline=None, **options)


def laid_out(held_out, shared):
    """From (right, wrong) for each layout."""
    kinds = [("held-out", held_out), ("shared", shared)]
    rows = [
        {"layout": layout, "label": "DUPLICATE" if at % 2 else "MATCH", "right": at < right}
        for layout, (right, wrong) in kinds
        for at in range(right + wrong)
    ]
    rows = [row | {"id": f"t{at}"} for at, row in enumerate(rows)]
    return rows, {row["id"]: row["label"] if row["right"] else "ESCALATE" for row in rows}


def test_a_solver_fails_at_the_clause_that_it_lacks(tasks):
    clauses = scored(tasks, solver(tasks, "fee_line"))["by_clause"]
    decided = sum("fee_line" in deciding_clauses(one["fields"], one["policy"]) for one in tasks)
    assert clauses["fee_line"]["accuracy"]["n"] == decided > 5
    assert clauses["fee_line"]["accuracy"]["value"] == 0
    assert [name for name, one in clauses.items() if one["as_without"]["value"] == 1] == [
        "fee_line"
    ]


def test_the_column_serves_without_fields(tasks):
    answers = solver(tasks, "amount_tolerance")
    bare = [{"id": task["id"], "label": task["label"]} for task in tasks]
    assert "no decided_by column" in scored(bare, answers)["absent"]["slices by clause"]
    for row, task in zip(bare, tasks, strict=True):
        row["decided_by"] = deciding_clauses(task["fields"], task["policy"])
    whole = scored(tasks, answers)["by_clause"]
    assert scored(bare, answers)["by_clause"] == {
        name: {"accuracy": one["accuracy"]} for name, one in whole.items()
    }


def test_malformed_fields_cost_the_slices_and_not_the_score(tasks):
    malformed = {"fields": {"ledger": {}, "entries": []}, "decided_by": None}
    edited = [tasks[0] | malformed, *tasks[1:20]]
    result = scored(edited, solver(tasks[:20]))
    assert result["metrics"]["accuracy"]["value"] == 1
    assert tasks[0]["id"] in result["absent"]["slices by clause"]


def test_a_comparison_shows_the_clause_that_tells_two_runs_apart(tasks):
    result = reconbench.compare(tasks, solver(tasks), solver(tasks, "fee_line"))
    fee_line = result["by_clause"]["fee_line"]
    assert [fee_line[key]["value"] for key in ("a", "b", "margin")] == [1, 0, 1]
    assert 0 < fee_line["margin"]["ci"][0] < 1


def test_the_held_out_gap_has_newcombes_interval():
    result = scored(*laid_out((56, 14), (48, 32)))
    assert [one["accuracy"]["n"] for one in result["slices"]["layout"].values()] == [80, 70]
    gaps = result["held_out_gap"]
    assert gaps["accuracy"]["value"] == pytest.approx(0.2)
    assert gaps["accuracy"]["ci"] == pytest.approx([0.0524, 0.3339], abs=1e-4)
    assert gaps["operational_cost"]["value"] == pytest.approx(-0.2)
    assert gaps["skill"]["ci"][0] < gaps["skill"]["value"] == pytest.approx(0.2)


def test_a_comparison_gives_each_gap_and_their_difference():
    rows, answers = laid_out((10, 30), (60, 0))
    gap = reconbench.compare(rows, {row["id"]: row["label"] for row in rows}, answers)
    assert [one["value"] for one in gap["held_out_gap"].values()] == [0, -0.75, 0.75]
    assert gap["held_out_gap"]["a"]["ci"][0] < 0 < gap["held_out_gap"]["margin"]["ci"][0]


@pytest.mark.parametrize("layout", ["shared", "A4", ["held-out"], None])
def test_without_held_out_tasks_there_is_no_layout_slice(layout):
    rows, answers = laid_out((3, 3), (3, 3))
    result = scored([row | {"layout": layout} for row in rows], answers)
    assert "layout" not in result["slices"]
    assert "held_out_gap" not in result


def test_the_commands_print_the_weakest_clause_first(tasks, tmp_path):
    rows = [task | {"layout": "shared" if at % 4 else "held-out"} for at, task in enumerate(tasks)]
    paths = [write_rows(tmp_path / "tasks.jsonl", rows)]
    for name, answers in {"a": solver(tasks, "fee_line"), "b": solver(tasks)}.items():
        given = [{"id": key, "label": label} for key, label in answers.items()]
        paths.append(write_rows(tmp_path / f"{name}.jsonl", given))
    for command, heading, gap in (
        (
            ["score", *paths[:2]],
            "clause: a solver",
            "Held-out layouts minus shared ones: accuracy ",
        ),
        (["compare", *paths], "accuracy by clause", "held-out minus shared"),
    ):
        printed = CliRunner().invoke(main, list(map(str, command))).output
        assert printed.partition(heading)[2].splitlines()[1].startswith("fee_line")
        assert gap in printed
