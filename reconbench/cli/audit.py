"""`reconbench audit`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reconbench.cli.scoring_options import scoring_options
from reconbench.terminal import printable, say, say_json, say_table

if TYPE_CHECKING:
    from reconbench.audit.results import AuditFinding, AuditResult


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

    The first RUN is the candidate, together with any runs of its group. The others are references,
    and it is also held against the best trivial baseline. With no run, the dataset alone is
    checked. Exit status 1 means that the candidate, the dataset or the pre-registration failed, or
    that nothing could be checked.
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


def _say_audit(result: "AuditResult") -> None:
    from reconbench.audit.report.overview import VERDICT_WORDS, facts, plan_status, steps
    from reconbench.audit.report.tables import compact_leaderboard

    for name, text in facts(result):
        _say_wrapped(f"{name + ':':<11}", text)
    for place, check in enumerate(result["checks"], 1):
        say(f"\n{place}. {check['title']}: {check['verdict']}")
        _say_findings(check["findings"])
        for one in check["context"]:
            _say_wrapped("   context: ", one["sentence"])
    if result["preregistration"]:
        say(f"\n{printable(plan_status(result)[0])}")
        _say_findings(result["preregistration"]["findings"])
    table = compact_leaderboard(result)
    say()
    say_table(table.header, table.rows)
    # Last, where a terminal leaves it in view.
    say()
    _say_wrapped("", f"{VERDICT_WORDS[result['verdict']]}. {result['summary']}")
    for step in steps(result):
        _say_wrapped(f"   {step.label} ({step.verdict}): ", step.advice)


def _say_findings(findings: Iterable["AuditFinding"]) -> None:
    for one in findings:
        _say_wrapped(f"   {one['verdict']}: ", one["sentence"])


def _say_wrapped(start: str, text: str) -> None:
    say(click.wrap_text(printable(text), 100, start, " " * len(start)))
