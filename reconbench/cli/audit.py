"""`reconbench audit`."""

import sys
from pathlib import Path
from typing import Any

import click

from reconbench.cli.scoring_options import scoring_options
from reconbench.cli.terminal import printable, say, say_json, say_table


@click.command("audit")
@click.argument("dataset", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("runs", metavar="[RUN]...", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    default="reconbench-audit",
    show_default=True,
    help="The folder for audit.json, audit.md and audit.html.",
)
@click.option(
    "--preregistration",
    type=click.Path(path_type=Path),
    help="The TOML file that was given to `run`. Without one, the report is exploratory.",
)
@scoring_options
def command(
    dataset: Path, runs: tuple[Path, ...], out: Path, as_json: bool, **options: Any
) -> None:
    """Check whether a result can be believed, and write a report.

    Runs whose records share a group are one side. The first side is compared with each other
    one, or else with a baseline. With no run, the dataset alone is checked. Exit status 1 means
    that a check or the pre-registration failed.
    """
    from reconbench.audit import audit_runs

    if sys.stderr.isatty():
        say("Fitting the baselines and probes...", err=True)
    result = audit_runs(dataset, runs, out=out, **options)
    for card in result["leaderboard"]:
        for warning in card["warnings"]:
            say(f"Warning: {printable(warning)}", err=True)
    if as_json:
        say_json(result)
    else:
        _say_audit(result)
        say(f"\nThe report is {printable(str(out / 'audit.html'))}, with audit.md and audit.json.")
    if not result["passed"]:
        raise SystemExit(1)


def _say_audit(result: dict[str, Any]) -> None:
    from reconbench.audit.report.tables import compact_leaderboard, headline, status

    title, sentence = status(result)
    say(f"{printable(headline(result))}\n\n{title}. {printable(sentence)}")
    if result["preregistration"]:
        _say_findings(result["preregistration"]["findings"])
    for place, check in enumerate(result["checks"], 1):
        say(f"\n{place}. {check['title']}: {check['verdict']}")
        _say_findings(check["findings"])
    table = compact_leaderboard(result)
    say()
    say_table(table.header, table.rows)


def _say_findings(findings: list[dict[str, Any]]) -> None:
    for one in findings:
        start = f"   {one['verdict']}: "
        say(click.wrap_text(printable(one["sentence"]), 100, start, " " * len(start)))
