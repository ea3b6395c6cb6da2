from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import click

from reconbench.terminal import jobs_option, json_option, printable, progress_bar, say, say_json

_SHOWN = 200


@click.command("verify")
@click.argument("tasks", type=click.Path(path_type=Path))
@click.option(
    "--xsd-dir",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Validate XML against the official schemas in this folder, not our profiles.",
)
@click.option(
    "--second-opinion",
    type=click.Choice(["sample", "all", "none"]),
    default="sample",
    is_flag=False,
    flag_value="all",
    show_default=True,
    help="Which XML messages xmlschema validates as well as lxml. It is far slower.",
)
@click.option("--regenerate", is_flag=True, help="Also compare every task with a new draw of it.")
@click.option(
    "--secret", type=click.Path(path_type=Path), metavar="FILE", help="A sealed dataset's secret."
)
@click.option(
    "--out", type=click.Path(path_type=Path), metavar="FILE", help="Save the report as JSON."
)
@jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Run on Dask; its workers must share TASKS.")
@json_option
def command(
    tasks: Path,
    xsd_dir: Path | None,
    second_opinion: Literal["sample", "all", "none"],
    regenerate: bool,
    secret: Path | None,
    out: Path | None,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Recompute every answer, signature and shard hash.

    TASKS is a dataset folder, a downloaded export or one file of rows. Exit status 1 names each
    task that is wrong.
    """
    from reconbench.dataset.verification import verify
    from reconbench.storage.jsonl import encode_object
    from reconbench.storage.reports import VERIFICATION

    if out:
        VERIFICATION.check(out)
    with progress_bar("Verifying") as progress:
        report = verify(
            tasks,
            xsd_dir=xsd_dir,
            second_opinion=second_opinion,
            regenerate=regenerate,
            secret=secret,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    if out:
        VERIFICATION.save(out, encode_object(report))
    if as_json:
        say_json(report)
    else:
        _say_report(report)
    if not report["ok"]:
        raise SystemExit(1)


def _say_report(report: Mapping[str, Any]) -> None:
    for problem in report["problems"][:_SHOWN]:
        place = [problem["file"]]
        if problem["line"] is not None:
            place.append(f"line {problem['line']}")
        if problem["id"] is not None:
            place.append(f"task {problem['id']}")
        say(printable(f"{', '.join(place)}: {problem['detail']}"))
    if report["problem_count"] > _SHOWN:
        say(f"... and {report['problem_count'] - _SHOWN:,} more.")
    for note in report["notes"]:
        say(printable(f"Note: {note}"))

    say(
        f"Messages validated: {report['messages_validated']:,} "
        f"({report['second_opinions']:,} by xmlschema too)."
    )
    if report["shards"]:
        say(f"Shard hashes that match: {report['shards_matched']:,} of {report['shards']:,}.")
    verdict = "Verified" if report["ok"] else f"FAILED. Problems: {report['problem_count']:,}"
    say(f"{verdict}. The verifier agrees on {report['agreed']:,} of {report['tasks']:,} tasks.")
