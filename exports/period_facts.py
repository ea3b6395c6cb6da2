"""How many cases each clause of the period rules decides, and how many parties were redrawn.

Settling the test split once for each clause is slow, so `measure` is run by `make baselines`
and its result is saved.
"""

from collections.abc import Iterable
from typing import Any

from reconbench.audit.report.tables import ReportTable
from reconbench.audit.results import AuditResult
from reconbench.clauses import CLAUSES
from reconbench.registry import Row
from reconbench.scoring.inputs import TaskSet
from reconbench.storage.manifest import read_manifest
from reconbench.verifier.periods import settle


def measure(tasks: TaskSet) -> dict[str, Any]:
    manifest = read_manifest(tasks.source)
    splits = manifest["counts"]
    return {
        "decided": {one.name: decided_by(one.name, tasks.rows) for one in CLAUSES},
        "parties": sum(_parties(task) for split in splits for task in tasks.of_split(split)),
        "redraws": manifest["redraws"],
    }


def decided_by(clause: str, tasks: Iterable[Row]) -> dict[str, int]:
    """Count the true cases that come out otherwise without a clause, and their periods."""
    changed = [
        len(
            _cases(task["answer"]) - _cases(settle(task["fields"], task["policy"], [clause]).answer)
        )
        for task in tasks
    ]
    return {"cases": sum(changed), "periods": sum(map(bool, changed))}


def _cases(answer: Row) -> set[tuple[object, ...]]:
    """List cases as they are scored: a group that another pass finds is the same group."""
    groups = {
        (*map(frozenset, (one["ledger"], one["bank"], one["flags"])),) for one in answer["groups"]
    }
    return groups | {(one["id"], one["reason"]) for one in answer["open"]}


def _parties(task: Row) -> int:
    return len({row["party"] for row in task["fields"]["rows"]} - {None})


def tables(facts: Row, result: AuditResult) -> list[ReportTable]:
    part_of = {clause.name: clause.part for clause in CLAUSES}
    parties, redraws = facts["parties"], facts["redraws"]
    return [
        ReportTable(
            "What each clause decides",
            ["Clause", "Part", "Test cases", "Periods"],
            [
                [name, part_of[name], f"{counts['cases']:,}", f"{counts['periods']:,}"]
                for name, counts in facts["decided"].items()
            ],
            "Each clause is switched off in turn. It decides a case if that group, its flags or "
            "that reason then come out otherwise. The aim is 30 cases or more for each.",
        ),
        ReportTable(
            "Parties redrawn",
            ["Parties", "Redrawn", "Share"],
            [[f"{parties:,}", f"{redraws:,}", f"{redraws / parties:.3%}"]],
            "Where the verifier disagrees with the simulated history, that party is drawn again. "
            "The count is over all splits, and a party is a distinct name in one period's ledger.",
        ),
    ]
