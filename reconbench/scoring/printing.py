"""What `score` and `compare` print for every kind. The kind's `printing` part adds the rest."""

from collections.abc import Mapping, Sequence
from typing import Any

from reconbench.registry import kind_named
from reconbench.scoring.results import CompareResult, Figure, ScoreResult
from reconbench.terminal import printable, say, say_table

UNDEFINED = "n/a"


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


def describe_settings(settings: Mapping[str, Any]) -> str:
    costs = ", ".join(f"{name} {cost:g}" for name, cost in settings["costs"].items())
    if "mismatched" in settings["costs"]:
        return (
            f"Costs for each case: {costs}. Intervals are 95%, over periods: Wilson for shares of "
            f"periods, else {settings['resamples']:,} bootstrap resamples from seed "
            f"{settings['seed']}, allowing for one period unlike those seen."
        )
    rate = settings["exception_rate"]
    reweighted = "" if rate is None else f" Reweighted to an exception rate of {rate:g}."
    return (
        f"Costs: {costs} x weight.{reweighted} ECE uses {settings['bins']} equal bins. "
        f"Intervals are 95%: Wilson for proportions, else {settings['resamples']:,} bootstrap "
        f"resamples from seed {settings['seed']}."
    )


_DISAGREEMENTS_SHOWN = 20


def _tasks(result: ScoreResult | CompareResult) -> str:
    dataset = result["dataset"]
    tasks = (
        f"{dataset['n']:,} {dataset['split'] or ''}".rstrip() + " task" + "s" * (dataset["n"] != 1)
    )
    return f"a subset: {result['n']:,} of {tasks}" if result["subset"] else tasks


def say_score(result: ScoreResult) -> None:
    say(f"{printable(result['name'])} on {_tasks(result)}\n")
    figures = result["metrics"] | {
        name: one for name, one in result["usage"].items() if not isinstance(one, str)
    }
    say_table(
        ("metric", "value", "95% interval", "n"),
        [(name, number(one["value"]), interval(one), one["n"]) for name, one in figures.items()],
    )
    kind_named(result["kind"]).printing.score(result)
    say(f"\n{describe_settings(result['settings'])}")
    for part, reason in result["absent"].items():
        say(f"No {part}: {reason}.")


def say_comparison(result: CompareResult) -> None:
    a, b = result["a"], result["b"]
    say(f"A = {printable(a['name'])}, B = {printable(b['name'])}, on {_tasks(result)}\n")
    say_table(
        ("metric", "A", "B", "A less B", "n"),
        [
            (
                name,
                *(with_interval(run["metrics"][name]) for run in (a, b)),
                with_interval(margin, signed=True),
                margin["n"],
            )
            for name, margin in result["margins"].items()
        ],
    )
    kind_named(result["kind"]).printing.comparison(result)
    say(f"\n{describe_settings(result['settings'])}")
    for part, reason in result.get("absent", {}).items():
        say(f"No {part}: {reason}.")


def say_slices(
    slices: Mapping[str, Mapping[str, Mapping[str, Figure]]],
    metrics: Sequence[str],
    counted: str = "n",
) -> None:
    """A table for each slicing. Every slice has the first metric, whose n is shown."""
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


def say_mcnemar(result: CompareResult, succeeds: str) -> None:
    test = result["mcnemar"]
    say(
        f"McNemar ({test['method']}): only A {succeeds.format(test['b'])} and only B "
        f"{test['c']}; chi-squared {number(test['chi2'], digits=2)}, p = {test['p_value']:.3g}.\n"
    )


def say_margin_by_class(result: CompareResult, metrics: Sequence[str]) -> None:
    parts = result["margin_by_class"]
    say_table(
        ("margin by class", "n", *metrics),
        [
            (name, one["n"], *(with_interval(parts[each][name], signed=True) for each in metrics))
            for name, one in parts["skill"].items()
        ],
    )


def say_disagreements(result: CompareResult, columns: Mapping[str, str]) -> None:
    if differing := result["disagreements"]:
        shown = differing[:_DISAGREEMENTS_SHOWN]
        say(f"\nThe {len(shown)} costliest of {len(differing):,} disagreements (--json has all).")
        say("Read one with: reconbench show TASKS ID")
        cells = [[one.get(key) for key in columns] for one in shown]
        rows = [[f"{cell:g}" if isinstance(cell, float) else cell for cell in row] for row in cells]
        say_table(list(columns.values()), rows)
