"""`reconbench contamination`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from reconbench.registry import kind_named
from reconbench.terminal import (
    jobs_option,
    json_option,
    printable,
    progress_bar,
    say,
    say_json,
    say_table,
)

if TYPE_CHECKING:
    from reconbench.contamination.results import ContaminationReport

_LISTED = 20
_BAR = 40


@click.command("contamination")
@click.argument("train", type=click.Path(path_type=Path))
@click.argument("test", type=click.Path(path_type=Path), required=False)
@click.option("--split", help="Check this split of the tasks alone.  [default: all held-out ones]")
@click.option("--out", type=click.Path(path_type=Path), metavar="FILE", help="Save the JSON here.")
@jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@json_option
def command(
    train: Path,
    test: Path | None,
    split: str | None,
    out: Path | None,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Find test tasks in training data. Exits 1 on a leak.

    Given one dataset, checks its held-out splits against its train split. Otherwise TRAIN is a
    dataset, or any training file (JSON Lines, Parquet or plain text, with tasks, chats or
    documents) or a folder of them, and TEST is a dataset or a file of tasks: pairs or periods.
    """
    from reconbench.contamination.measure import measure_contamination
    from reconbench.storage.jsonl import object_pieces
    from reconbench.storage.reports import CONTAMINATION

    if out:
        CONTAMINATION.check(out, [train, test])
    with progress_bar("Comparing") as progress:
        report = measure_contamination(
            train, test, split=split, jobs=jobs, scheduler=scheduler, progress=progress
        )
    if out:
        CONTAMINATION.save(out, object_pieces(report))
    if as_json:
        say_json(report)
    else:
        _summarise(report)
    raise SystemExit(1 if report["leaks"] else 0)


def _summarise(report: "ContaminationReport") -> None:
    say(f"{report['test']['tasks']:,} tasks against {report['train']['rows']:,} training rows\n")
    say_table(
        ("split", "tasks", "exact", "near", "highest similarity"),
        [
            (name, f"{row['tasks']:,}", row["exact"], row["near"], f"{row['max_similarity']:.3f}")
            for name, row in report["test"]["splits"].items()
        ],
    )
    say("\nSimilarity to the nearest training row")
    tallest = max(row["count"] for row in report["histogram"])
    for row in report["histogram"]:
        if row["count"]:
            bar = "#" * max(1, _BAR * row["count"] // tallest)
            say(f"{row['from']:.2f}-{row['to']:.2f}  {row['count']:>7,}  {bar}")
    if surface := report["surface"]:
        say("\nDistinct forms that also occur in train")
        forms = next(iter(surface.values()))
        say_table(
            (
                kind_named(report["kind"]).contamination.class_heading,
                *(form.replace("_", " ") for form in forms),
            ),
            [
                (label, *(f"{count['seen']}/{count['total']}" for count in row.values()))
                for label, row in surface.items()
            ],
        )
    leaks = [
        (kind, pair["id"], pair["neighbour"], f"{pair['similarity']:.3f}")
        for kind, pairs in (("exact", report["exact"]), ("near", report["near"]))
        for pair in pairs
    ]
    for note in report["notes"]:
        say("\nNote: " + printable(note))
    if not leaks:
        scope = " in what was searched" if report["notes"] else ""
        say(f"\nNo leak{scope}: no exact copy, and no similarity of {report['threshold']} or more.")
        return
    say()
    say_table(("leak", "task", "training row", "similarity"), leaks[:_LISTED])
    more = f" The first {_LISTED} are shown; --json lists all." if len(leaks) > _LISTED else ""
    say(f"\nLeaks: {len(report['exact']):,} exact, {len(report['near']):,} near.{more}")
