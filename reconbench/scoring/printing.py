"""Writes figures as text, and prints what `score` and `compare` show for every kind.

A kind's `printing` part adds its own tables.
"""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from reconbench.registry import kind_named
from reconbench.scoring.results import CompareResult, Figure, OptionsUsed, ScoreResult
from reconbench.terminal import printable, say, say_table

UNDEFINED = "n/a"
_WIDTH = 100
_DISAGREEMENTS_SHOWN = 20


def number(value: float | None, *, digits: int = 3, signed: bool = False) -> str:
    if value is None:
        return UNDEFINED
    # Rounding twice keeps noise in the last bits from deciding a tie such as 0.0125.
    rounded = round(round(value, 10), digits) + 0.0
    return f"{rounded:{'+' if signed and rounded else ''}.{digits}f}"


def interval(figure: Mapping[str, Any], *, digits: int = 3, signed: bool = False) -> str:
    ends = (number(end, digits=digits, signed=signed) for end in figure["ci"] or ())
    return f"[{', '.join(ends)}]" if figure["ci"] else ""


def with_interval(
    figure: Mapping[str, Any] | None, *, digits: int = 3, signed: bool = False
) -> str:
    if figure is None:
        return UNDEFINED
    value = number(figure["value"], digits=digits, signed=signed)
    return f"{value} {interval(figure, digits=digits, signed=signed)}".rstrip()


def in_full(figure: Mapping[str, Any], *, signed: bool = False) -> str:
    return f"{with_interval(figure, signed=signed)} (n = {figure['n']:,})"


def describe_settings(kind: str, settings: OptionsUsed) -> str:
    """Explain the costs and the intervals that a result's figures rest on."""
    costs = ", ".join(f"{name} {cost:g}" for name, cost in settings["costs"].items())
    note = kind_named(kind).grader.method_note.format_map({**settings, "costs": costs})
    if (rate := settings["exception_rate"]) is not None:
        note += f" Tasks are reweighted so that a share of {rate:g} are exceptions."
    return f"{note} This is version {settings['scoring_version']} of the scoring."


def _tasks(result: ScoreResult | CompareResult) -> str:
    dataset = result["dataset"]
    tasks = (
        f"{dataset['n']:,} {dataset['split'] or ''}".rstrip() + " task" + "s" * (dataset["n"] != 1)
    )
    return f"a subset: {result['n']:,} of {tasks}" if result["subset"] else tasks


def say_score(result: ScoreResult) -> None:
    say(f"{printable(result['name'])} on {_tasks(result)}\n")
    usage = {name: one for name, one in result["usage"].items() if not isinstance(one, str)}
    say_table(
        ("metric", "value", "95% interval", "n"),
        [
            (name, number(one["value"]), interval(one), one["n"])
            for name, one in (result["metrics"] | usage).items()
        ],
    )
    if rates := result.get("pass_rates"):
        say()
        say_table(
            ("samples (k)", "one is right (pass@k)", "all are right (pass^k)"),
            [
                (one["k"], with_interval(one["pass_at_k"]), with_interval(one["pass_all_k"]))
                for one in rates
            ],
        )
    kind_named(result["kind"]).printing.score(result)
    _say_notes(result)


def say_comparison(result: CompareResult) -> None:
    a, b, needed = result["a"], result["b"], result["tasks_to_settle"]
    say(f"A = {printable(a['name'])}, B = {printable(b['name'])}, on {_tasks(result)}\n")
    say_table(
        ("metric", "A", "B", "A minus B", "n", "tasks to settle"),
        [
            (
                name,
                *(with_interval(run["metrics"][name]) for run in (a, b)),
                with_interval(margin, signed=True),
                margin["n"],
                f"about {needed[name]:,}" if name in needed else "",
            )
            for name, margin in result["margins"].items()
        ],
    )
    if needed:
        say_paragraph(
            "A margin is not clear while its interval includes 0. If the true margin is the one "
            "seen here, the tasks to settle it would make it clear four times in five. Generate "
            "them afresh, and compare once."
        )
    kind_named(result["kind"]).printing.comparison(result)
    _say_notes(result)


def _say_notes(result: ScoreResult | CompareResult) -> None:
    say_paragraph(describe_settings(result["kind"], result["settings"]))
    for part, reason in result.get("absent", {}).items():
        say(f"Not shown: {part}, because {reason}.")


def say_paragraph(text: str) -> None:
    """Print a blank line, and then text that is wrapped to fit a terminal."""
    say("\n" + textwrap.fill(printable(text), _WIDTH, break_on_hyphens=False))


def say_slices(
    slices: Mapping[str, Mapping[str, Mapping[str, Figure]]],
    metrics: Sequence[str],
    counted: str = "n",
) -> None:
    """Print a table for each slicing. Its count is the n of the first metric."""
    for name, groups in slices.items():
        shown = [metric for metric in metrics if any(metric in one for one in groups.values())]
        say()
        say_table(
            (name, counted, *shown),
            [
                (key, one[shown[0]]["n"], *(with_interval(one.get(metric)) for metric in shown))
                for key, one in groups.items()
            ],
        )


def say_mcnemar(result: CompareResult, success: str) -> None:
    """Print McNemar's test. `success` words a count of right tasks, as "closes {} periods"."""
    test = result["mcnemar"]
    say_paragraph(
        f"A {success.format(test['b'])} that B does not, and B {success.format(test['c'])} that A "
        f"does not. McNemar's test ({test['method']}) gives p = {test['p_value']:.3g}, with "
        f"chi-squared {number(test['chi2'], digits=2)}."
    )
    say()


def say_margin_by_class(result: CompareResult, metrics: Sequence[str]) -> None:
    parts = result["margin_by_class"]
    say_table(
        ("part of A minus B, by class", "n", *metrics),
        [
            (
                name,
                one["n"],
                *(with_interval(parts[each].get(name), signed=True) for each in metrics),
            )
            for name, one in parts["skill"].items()
        ],
    )


def say_disagreements(result: CompareResult, columns: Mapping[str, str]) -> None:
    if differing := result["disagreements"]:
        shown = differing[:_DISAGREEMENTS_SHOWN]
        say(f"\nA and B disagree on {len(differing):,} tasks. The {len(shown)} costliest follow.")
        say("--json lists them all, and `reconbench show TASKS ID` prints one.")
        cells = [[one.get(key) for key in columns] for one in shown]
        rows = [[f"{cell:g}" if isinstance(cell, float) else cell for cell in row] for row in cells]
        say_table(list(columns.values()), rows)
