"""The commands `score`, `compare` and `audit`."""

import sys
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reconbench.terminal import json_option, printable, say, say_json, say_table

_CASES_SHOWN = 3


def read_costs(ctx: click.Context, _: object, given: tuple[str, ...]) -> dict[str, float]:
    costs = {}
    for pair in given:
        name, _, value = pair.partition("=")
        try:
            costs[name.strip().replace("-", "_")] = float(value)
        except ValueError:
            raise click.BadParameter(f"{pair!r} is not NAME=NUMBER, such as review=2") from None
    return costs


_OPTIONS = (
    click.option("--split", help="By default test, or the only split that a file holds."),
    click.option(
        "--cost",
        "costs",
        multiple=True,
        metavar="NAME=NUMBER",
        callback=read_costs,
        help="Set a cost, in reviews by a person. For pairs: review=1 (ESCALATE or no answer), "
        "false_flag=2, wrong_type=2 and miss=20 (times the exception's weight). For each case of "
        "a period: review=1 (left out; half of it if unchecked), misjudged=2 and mismatched=20.",
    ),
    click.option(
        "--exception-rate",
        type=float,
        help="Reweight the figures of pairs to this share of exceptions, such as 0.02.",
    ),
    click.option(
        "--bins", default=10, show_default=True, help="Equal bins for the calibration of pairs."
    ),
    click.option("--seed", default=0, show_default=True, help="The bootstrap's seed."),
    json_option,
)


def _scoring_options(function: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


@click.command("score")
@click.argument("tasks", type=click.Path(path_type=Path))
@click.argument("predictions", type=click.Path(path_type=Path))
@click.option(
    "--baseline",
    default="default",
    help="What the run is measured against: other predictions, none, or a name. For pairs: "
    "tfidf (the default), always-match, always-flag, always-escalate, stratified-random, "
    "ledger-only, statement-only, one-sided, naive, trees, oracle. For periods: greedy (the "
    "default), silence, statement-only, one-sided, amount-and-date, reference-only, "
    "perfect-links, oracle, and with a history, learner.",
)
@click.option(
    "--wrong-cases",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write every wrong case to this .csv or .jsonl file, costliest first, with both answers "
    "and the evidence.",
)
@_scoring_options
def score(tasks: Path, predictions: Path, as_json: bool, **options: Any) -> None:
    """Score predictions, with each figure's n and 95% interval.

    TASKS is a dataset folder, or a file of rows with id and the true label or answer. PREDICTIONS
    is a JSON Lines file of id and label, answer or raw output; a run's folder; or an Inspect or
    lm-eval log. For periods it may also be a CSV of task, group, id, flags, reason; one JSON
    object of answers by task id; or a folder of such files, named by task id.
    """
    from reconbench.scoring.printing import say_score
    from reconbench.scoring.scorecard import score_with_cases
    from reconbench.scoring.wrong_cases import say_cases

    result, wrong = score_with_cases(tasks, predictions, **options)
    _say_warnings(result["warnings"])
    if as_json:
        say_json(result)
        return
    say_score(result)
    if costliest := list(islice(wrong, _CASES_SHOWN)):
        say("\nThe costliest wrong cases follow. --wrong-cases FILE writes them all, and")
        say("`reconbench show TASKS ID PREDICTIONS` prints those of one task.")
        say_cases(costliest)


@click.command("compare")
@click.argument("tasks", type=click.Path(path_type=Path))
@click.argument("a", type=click.Path(path_type=Path))
@click.argument("b", type=click.Path(path_type=Path))
@_scoring_options
def compare(tasks: Path, a: Path, b: Path, as_json: bool, **options: Any) -> None:
    """Compare two runs, paired on the same tasks. A margin is A's figure minus B's."""
    from reconbench.scoring.comparison import compare as compare_runs
    from reconbench.scoring.printing import say_comparison

    result = compare_runs(tasks, a, b, **options)
    _say_warnings(result["warnings"])
    if as_json:
        say_json(result)
    else:
        say_comparison(result)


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
@click.option(
    "--varies",
    multiple=True,
    metavar="SETTING",
    help="A setting in which the runs are meant to differ, such as tools, prompt, view, samples, "
    "shots or max_tokens. Any other difference fails the audit.",
)
@click.option(
    "--show-tasks",
    is_flag=True,
    help="Put tasks and their answers in the report even if they are sealed, or have no manifest.",
)
@_scoring_options
def audit(dataset: Path, runs: tuple[Path, ...], out: Path, as_json: bool, **options: Any) -> None:
    """Check whether a result can be believed, and write a report.

    The first RUN is the candidate, together with any runs of its group. The others are references,
    and it is also held against the best trivial baseline. With no run, the dataset alone is
    checked. Exit status 1 means that the candidate, the dataset or the pre-registration failed, or
    that nothing could be checked.
    """
    from reconbench.audit import audit_runs
    from reconbench.audit.report.overview import warnings

    if sys.stderr.isatty():
        say("Fitting the baselines and probes...", err=True)
    result = audit_runs(dataset, runs, out=out, **options)
    _say_warnings(warnings(result))
    if as_json:
        say_json(result)
    else:
        _say_audit(result)
        say(f"\nThe report is {printable(str(out / 'audit.html'))}, with audit.md and audit.json.")
    if not result["passed"]:
        raise SystemExit(1)


def _say_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(f"Warning: {printable(warning)}", err=True)


def _say_audit(result: "AuditResult") -> None:
    from reconbench.audit.report.overview import VERDICT_WORDS, facts, plan_status, steps
    from reconbench.audit.report.tables import compact_leaderboard

    for name, text in facts(result):
        _say_wrapped(f"{name + ':':<11}", text)
    for place, check in enumerate(result["checks"], 1):
        say(f"\n{place}. {check['title']}: {check['verdict']}")
        _say_findings(check["findings"])
        for one in check["context"]:
            _say_wrapped("   about a reference: ", one["sentence"])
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
