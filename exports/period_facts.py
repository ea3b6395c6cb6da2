"""How many cases each clause of the period rules decides, and how many parties were redrawn.

With a history, the clauses are the habits. Settling the test split once for each clause is slow,
so `measure` is run by `make baselines` and its result is saved.
"""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from reconbench.audit.report.tables import ReportTable
from reconbench.audit.results import AuditResult
from reconbench.clauses import CLAUSES, HABITS, SWITCHES
from reconbench.kinds.period.tables import every_item
from reconbench.registry import Row
from reconbench.scoring.figures import BANDS, BY_DIFFICULTY
from reconbench.scoring.inputs import TaskSet
from reconbench.storage.manifest import read_manifest
from reconbench.verifier.periods import settle


def measure(tasks: TaskSet) -> dict[str, Any]:
    manifest = read_manifest(tasks.source)
    splits = manifest["counts"]
    has_history = "settled" in tasks.rows[0]
    clauses = HABITS if has_history else [one for one in SWITCHES if one not in HABITS]
    return {
        "decided": {clause: decided_by(clause, tasks.rows) for clause in clauses},
        **({"withheld": _without_settled(tasks.rows)} if has_history else {}),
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


def _without_settled(tasks: Iterable[Row]) -> dict[str, dict[str, int]]:
    """Count by difficulty the lines to place, and those that come out right with no history."""
    counts = {band: Counter[str]() for band in BANDS}
    for task in tasks:
        fields, count = task["fields"], counts[BY_DIFFICULTY.slice_of(task["difficulty"])]
        count["lines"] += len(fields["lines"])
        to_place, true = {line["id"] for line in fields["lines"]}, _cases(task["answer"])
        every = dict(zip(("rows", "lines"), every_item(fields), strict=True))
        for name, items in (("open items", {}), ("all items", every)):
            found = _cases(settle({**fields, **items, "settled": []}, task["policy"]).answer)
            for case in true & found:
                count[name] += len(to_place & (case[1] if len(case) == 3 else {case[0]}))
    return {band: dict(count) for band, count in counts.items()}


def _parties(task: Row) -> int:
    return len({row["party"] for row in every_item(task["fields"])[0]} - {None})


def _withheld_table(counts: Row) -> ReportTable:
    return ReportTable(
        "Without the history",
        ["Difficulty", "Lines", "Right, given the open items", "Right, given all items"],
        [
            [band, f"{one['lines']:,}"]
            + [f"{one[name] / one['lines']:.1%}" for name in ("open items", "all items")]
            for band, one in counts.items()
        ],
        "The verifier settles each test period with `settled` withheld. A line is right if its "
        "group and flags, or its reason, are the true ones. The aim is under half in the hardest "
        "band.",
    )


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
        *([_withheld_table(facts["withheld"])] if "withheld" in facts else []),
    ]
