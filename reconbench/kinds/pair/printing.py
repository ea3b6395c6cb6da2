"""What `score`, `compare` and `show` print for pair tasks."""

from collections.abc import Mapping
from typing import Any

from reconbench.scoring.printing import (
    in_full,
    number,
    say_disagreements,
    say_margin_by_class,
    say_mcnemar,
    say_paragraph,
    say_slices,
    with_interval,
)
from reconbench.scoring.results import (
    AgainstBaseline,
    CompareResult,
    Figure,
    PairedAccuracy,
    ScoreResult,
)
from reconbench.terminal import Printing, printable, say, say_table, say_task_heading

_BY_SLICE = ("accuracy", "operational_cost", "ece", "relative_error")
_BY_CLASS = ("skill", "accuracy", "severity_weighted_recall")
_CLAUSES_SHOWN = 15


def _say_score(result: ScoreResult) -> None:
    best = result["best_constant"]
    cost = number(best["operational_cost"]["value"])
    say_paragraph(
        f"Skill is 1 when every task is right. It is 0 at a cost of {cost} a task, which is what "
        f"always answering {best['answer']} costs, and it is negative when a run costs more."
    )
    if result["baseline"]:
        _say_baseline(result["baseline"])
    say_slices(result["slices"], _BY_SLICE)
    if gaps := result.get("held_out_gap"):
        each = (f"{name} {with_interval(one, signed=True)}" for name, one in gaps.items())
        say(f"Held-out layouts minus shared ones: {', '.join(each)}.")
    if clauses := result.get("by_clause"):
        _say_clauses(clauses)
    _say_confusion(result["confusion"])
    _say_curves(result)


def _say_comparison(result: CompareResult) -> None:
    points = 100 * (result["margins"]["accuracy"]["value"] or 0)
    margin = number(points, digits=2, signed=True)
    say(f"\nA's accuracy minus B's is {margin} percentage points.")
    reduction = in_full(result["relative_error_reduction"])
    say(f"The relative error reduction, 1 - A's error / B's error, is {reduction}.")
    say_mcnemar(result, "gets {} tasks right")
    say_margin_by_class(result, _BY_CLASS)
    _say_paired_slices(result)
    say_disagreements(result, {"id": "id", "label": "true label", "a": "A", "b": "B"})


def _say_clauses(clauses: Mapping[str, Mapping[str, Figure]]) -> None:
    from reconbench.verifier.pairs.clauses import CLAUSES

    failed = [name for name, one in clauses.items() if (one["accuracy"]["value"] or 0) < 1]
    if not failed:
        say(f"\nThe run gets right every task that one of {len(clauses)} clauses decides.")
        return
    # By the interval's upper end, so that one error on a rare clause does not lead.
    failed.sort(key=lambda name: max(clauses[name]["accuracy"]["ci"] or [1]))
    shown = failed[:_CLAUSES_SHOWN]
    say_paragraph(
        f"A clause is one detail of the rules. These are the {len(shown)} of {len(clauses)} "
        "clauses on which the run is weakest, each scored on the tasks whose label it decides. "
        "as_without is the share of those tasks on which the run answered like a solver that "
        "ignores the clause. --json lists every clause."
    )
    say_table(
        ("clause: a solver that ignores it...", "n", "accuracy", "as_without"),
        [
            (
                f"{name}: {CLAUSES[name]}" if name in CLAUSES else name,
                clauses[name]["accuracy"]["n"],
                with_interval(clauses[name]["accuracy"]),
                number(alike["value"] if (alike := clauses[name].get("as_without")) else None),
            )
            for name in shown
        ],
    )


def _say_paired_slices(result: CompareResult) -> None:
    if layouts := result.get("by_layout"):
        say()
        gap = {"held-out minus shared": result["held_out_gap"]} if "held_out_gap" in result else {}
        _say_paired("accuracy by layout", {**layouts, **gap})
    clauses = result.get("by_clause", {})
    if differing := [name for name, one in clauses.items() if one["margin"]["value"]]:
        differing.sort(key=lambda name: -_least_size(clauses[name]["margin"]))
        shown = differing[:_CLAUSES_SHOWN]
        say(f"\nA and B differ most on these {len(shown)} of {len(clauses)} clauses.")
        _say_paired("accuracy by clause", {name: clauses[name] for name in shown})


def _least_size(margin: Figure) -> float:
    """Return how far an interval lies from zero, which is negative if it includes zero."""
    low, high = margin["ci"] or (0, 0)
    return max(low, -high)


def _say_paired(heading: str, rows: Mapping[str, PairedAccuracy]) -> None:
    say_table(
        (heading, "n", "A", "B", "A minus B"),
        [
            (
                name,
                one["a"]["n"],
                with_interval(one["a"]),
                with_interval(one["b"]),
                with_interval(one["margin"], signed=True),
            )
            for name, one in rows.items()
        ],
    )


def _say_baseline(baseline: AgainstBaseline) -> None:
    about = f" ({baseline['description']})" if baseline["description"] else ""
    say(f"\nAgainst the baseline {printable(baseline['name'])}{about}")
    rows = {
        "baseline's accuracy": baseline["baseline_accuracy"],
        "baseline's error": baseline["baseline_error"],
        "error": baseline["error"],
        "error / baseline's error": baseline["relative_error"],
        **{f"  averaged by {name}": one for name, one in baseline["mean_relative_error"].items()},
    }
    say_table(
        ("", "value", "n"), [(key, with_interval(one), one["n"]) for key, one in rows.items()]
    )


def _say_confusion(confusion: dict[str, dict[str, int]]) -> None:
    say()
    say_table(
        ("true label \\ answer", *map(str, range(1, len(confusion) + 1)), "ESCALATE", "none"),
        [
            (f"{place:2} {label}", *(count or "." for count in counts.values()))
            for place, (label, counts) in enumerate(confusion.items(), 1)
        ],
    )


def _say_curves(result: ScoreResult) -> None:
    if not result["reliability"]:
        return
    say()
    say_table(
        ("confidence", "n", "mean confidence", "accuracy"),
        [
            (
                f"{one['low']:.3g} to {one['high']:.3g}",
                one["accuracy"]["n"],
                with_interval(one["confidence"]),
                with_interval(one["accuracy"]),
            )
            for one in result["reliability"]
        ],
    )
    say()
    say_table(
        ("confidence at least", "n", "coverage", "share wrong"),
        [
            (
                "any" if one["threshold"] is None else number(one["threshold"]),
                one["risk"]["n"],
                with_interval(one["coverage"]),
                with_interval(one["risk"]),
            )
            for one in result["risk_coverage"]
        ],
    )


def _say_task(task: Mapping[str, Any]) -> None:
    say_task_heading(task, "twin", "layout")
    for side in ("ledger", "statement"):
        format = task.get(f"{side}_format")
        say(f"\n{side.capitalize()}" + (f" ({printable(format)})" if format else ""))
        say((task[side] or "Nothing arrived.").rstrip())

    say("\nPolicy")
    for key in ("amount_tolerance", "fx_tolerance"):
        say(f"  {key}: {task['policy'][key]}")
    for key in ("weekend", "closed_days"):
        say(f"  {key}: {', '.join(task['policy'][key]) or 'none'}")

    say(f"\nLabel: {task['verified_label']}")
    if task.get("label", task["verified_label"]) != task["verified_label"]:
        say(printable(f"The stored label is {task['label']}, which the text does not support."))
    for evidence in task["evidence"]:
        _say_evidence(evidence)
    _say_deciding_clauses(task)


def _say_deciding_clauses(task: Mapping[str, Any]) -> None:
    from reconbench.verifier.pairs.clauses import CLAUSES

    if labels := task["label_without"]:
        say("\nDecided by")
    for name, label in labels.items():
        say(f"  {name}: a solver that {CLAUSES[name]} answers {label}")
    if task.get("decided_by") not in (None, list(labels)):
        stored = ", ".join(task["decided_by"]) or "none"
        say(printable(f"The stored clauses are {stored}, which the text does not support."))


def _say_evidence(evidence: Mapping[str, Any]) -> None:
    entry = "" if evidence["entry"] is None else f", entry {evidence['entry'] + 1}"
    say(printable(f"  {evidence['rule']}{entry}: {evidence['detail']}"))
    for side in ("ledger", "statement"):
        if (value := evidence[f"{side}_value"]) is not None:
            say(printable(f"    {side:<9}  {evidence['field'] or 'value'}: {value}"))


PRINTING = Printing(score=_say_score, comparison=_say_comparison, task=_say_task)
