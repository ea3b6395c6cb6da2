"""How many cases each clause of the period rules decides, and how many parties were redrawn.

Settling the test split once for each clause is slow, so the counts are saved beside the probes.
"""

from collections.abc import Iterable
from pathlib import Path

from reconbench.audit.report.tables import ReportTable
from reconbench.clauses import CLAUSES
from reconbench.registry import Row
from reconbench.scoring.inputs import TaskSet
from reconbench.storage.atomic import write_bytes
from reconbench.storage.jsonl import encode_object, read_object
from reconbench.storage.manifest import read_manifest
from reconbench.verifier.periods import settle

_FILE = "facts.json"
_FEWEST_DECIDED = 30


def save_facts(tasks: TaskSet, dataset: Path, folder: Path) -> None:
    splits = read_manifest(dataset)["counts"]
    facts = {
        "decided": {
            one.name: decided_by(one.name, tasks.rows) for one in CLAUSES if one.switchable
        },
        "parties": sum(_parties(task) for split in splits for task in tasks.of_split(split)),
    }
    write_bytes(folder / _FILE, encode_object(facts))


def decided_by(clause: str, tasks: Iterable[Row]) -> dict[str, int]:
    """The true cases that come out otherwise without the clause, and the periods that hold them."""
    changed = [
        len(
            _cases(task["answer"]) - _cases(settle(task["fields"], task["policy"], [clause]).answer)
        )
        for task in tasks
    ]
    return {"cases": sum(changed), "periods": sum(map(bool, changed))}


def _cases(answer: Row) -> set[tuple[object, ...]]:
    """As they are scored: a group that another pass finds is the same group."""
    groups = {
        (*map(frozenset, (one["ledger"], one["bank"], one["flags"])),) for one in answer["groups"]
    }
    return groups | {(one["id"], one["reason"]) for one in answer["open"]}


def _parties(task: Row) -> int:
    return len({row["party"] for row in task["fields"]["rows"]} - {None})


def fact_tables(dataset: Path, folder: Path) -> dict[str, ReportTable]:
    facts, manifest = read_object(folder / _FILE), read_manifest(dataset)
    part_of = {clause.name: clause.part for clause in CLAUSES}
    rows = [
        [
            name,
            part_of[name],
            f"{counts['cases']:,}"
            + f" (under {_FEWEST_DECIDED})" * (counts["cases"] < _FEWEST_DECIDED),
            f"{counts['periods']:,}",
        ]
        for name, counts in facts["decided"].items()
    ]
    periods, parties, redraws = (
        sum(manifest["counts"].values()),
        facts["parties"],
        manifest["redraws"],
    )
    counts = [f"{periods:,}", f"{parties:,}", f"{redraws:,}", f"{redraws / parties:.3%}"]
    return {
        "ablation": ReportTable("Ablation", ["Clause", "Part", "Cases decided", "Periods"], rows),
        "redraws": ReportTable("Redraws", ["Periods", "Parties", "Redrawn", "Share"], [counts]),
    }
