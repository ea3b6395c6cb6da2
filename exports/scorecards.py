"""Leaderboards of tasks that are drawn in memory, with the published runs on them."""

from pathlib import Path
from typing import Any, cast

import reconbench
from reconbench.audit.report.tables import ReportTable, compact_leaderboard
from reconbench.audit.results import AuditResult
from reconbench.scoring.baselines import run_baseline
from reconbench.scoring.inputs import TaskSet, read_run
from reconbench.scoring.scorecard import scorecard
from reconbench.storage.rows import rows_sha256

SEED = 7
Card = dict[str, Any]


def cards_of(tasks: TaskSet, runs: Path, fitted: Path | None = None) -> list[Card]:
    """Of each run and baseline, the best first. Without `fitted`, of none that must learn."""
    grader = tasks.grader
    folders = sorted(one.parent for one in runs.glob("*/run.json"))
    systems = [("reference", *read_run(folder, tasks)) for folder in folders]
    for name, baseline in grader.baselines.items():
        role = "trivial" if baseline.trivial else "ceiling" if baseline.ceiling else "baseline"
        if not baseline.train_size:
            systems.append((role, run_baseline(name, tasks, tasks.rows), tasks.rows))
        elif fitted:
            systems.append((role, *read_run(fitted / f"{name}.jsonl", tasks)))
    cards = [
        {
            "name": run.name,
            "role": role,
            "record": run.record if role == "reference" else {},
            "subset": len(rows) < len(tasks.rows),
            **scorecard(rows, run, grader.options(), None, [grader.right_metric]),
        }
        for role, run, rows in systems
    ]
    return sorted(cards, key=lambda card: -round(card["metrics"]["skill"]["value"], 10))


def small_periods(exports: Path) -> ReportTable:
    test = list(reconbench.tasks(SEED, "test", recipe=exports / "small-periods.toml"))
    tasks = TaskSet(test, "test", rows_sha256(test), test)
    cards = cards_of(tasks, exports / "runs-small-periods")
    return compact_leaderboard(cast(AuditResult, {"kind": "period", "leaderboard": cards}))
