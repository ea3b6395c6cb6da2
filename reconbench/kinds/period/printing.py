"""What `score`, `compare` and `show` print for period tasks."""

from collections.abc import Mapping
from typing import Any

from reconbench.kinds.period.marking import VERDICTS
from reconbench.kinds.period.metrics import LINK_METRICS
from reconbench.scoring.printing import (
    number,
    say_disagreements,
    say_margin_by_class,
    say_mcnemar,
    say_paragraph,
    say_slices,
    with_interval,
)
from reconbench.scoring.results import CompareResult, ScoreResult
from reconbench.terminal import Printing, printable, say, say_table, say_task_heading

_BY_SLICE = ("case_accuracy", "skill", "match_rate", "closed")
_BY_CLASS = ("skill", "case_accuracy", "mismatch_rate")
_FEW_PERIODS = 20


def _say_score(result: ScoreResult) -> None:
    say_paragraph(
        "A case is one true group or open item. Skill is 1 when every case is right, 0 when all "
        "are left to a person, and negative when errors cost more than that. A period is closed "
        "when all of its cases are right."
    )
    _say_if_few(result["n"])
    if baseline := result["baseline"]:
        say_paragraph(
            f"The baseline {printable(baseline['name'])} has skill "
            f"{with_interval(baseline.get('baseline_skill'))}, and the share of periods that it "
            "closes is "
            f"{with_interval(baseline['baseline_accuracy'])}. The run's skill minus "
            "the baseline's is "
            f"{with_interval(baseline.get('skill_margin'), signed=True)}."
        )
    _say_links(result)
    say()
    say_table(
        ("cases", *(verdict.replace("_", " ") for verdict in VERDICTS)),
        [
            (name, *(count or "." for count in counts.values()))
            for name, counts in result["confusion"].items()
            if any(counts.values())
        ],
    )
    say_slices(result["slices"], _BY_SLICE, counted="cases")
    if result["risk_coverage"]:
        say()
        say_table(
            ("confidence at least", "groups", "match_rate", "share wrong"),
            [
                (
                    "any" if one["threshold"] is None else number(one["threshold"]),
                    one["risk"]["n"],
                    with_interval(one["coverage"]),
                    with_interval(one["risk"], digits=4),
                )
                for one in result["risk_coverage"]
            ],
        )


def _say_comparison(result: CompareResult) -> None:
    _say_if_few(result["n"])
    _say_links(result)
    say_mcnemar(result, "closes {} periods")
    say_margin_by_class(result, _BY_CLASS)
    columns = {"id": "id", "cost_a": "A's cost", "cost_b": "B's cost", "a": "A", "b": "B"}
    say_disagreements(result, columns)


def _say_links(result: ScoreResult | CompareResult) -> None:
    if ranked := result.get("links"):
        say_paragraph(
            "A system that gives no flags leaves every group unchecked, and closes no period. "
            "Rank it by link_skill, which ignores flags and reasons."
        )
        say_table(
            ("ranked on links", *LINK_METRICS),
            [(run["name"], *map(with_interval, run["metrics"].values())) for run in ranked],
        )


def _say_if_few(periods: int) -> None:
    if periods < _FEW_PERIODS:
        say_paragraph(
            f"With only {periods} periods the intervals are wide, however large the periods are."
        )


def _say_task(task: Mapping[str, Any]) -> None:
    from reconbench.verifier.periods.rendering import report_lines

    say_task_heading(task)
    format = printable(task.get("statement_format") or "")
    count = len(task["statements"])
    say(f"{count:,} {format} statement{'s' * (count != 1)}; --json prints the task's text.\n")
    say("\n".join(map(printable, report_lines(task["evidence"]))))
    if task.get("answer", task["verified_answer"]) != task["verified_answer"]:
        say("\nThe stored answer is another, which the text does not support.")


PRINTING = Printing(score=_say_score, comparison=_say_comparison, task=_say_task)
