"""Figures that every kind has: slices, errors beside a baseline's, McNemar's test and usage."""

import math
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from reconbench.arguments import is_number
from reconbench.registry import Row, kind_of
from reconbench.scoring.intervals import (
    Floats,
    Mask,
    Sampling,
    Statistic,
    divide,
    estimate,
    proportion,
    ratio,
    stack,
)
from reconbench.scoring.outcomes import Outcomes
from reconbench.scoring.predictions import REQUEST_NUMBERS, Prediction, Predictions
from reconbench.scoring.results import AgainstBaseline, McNemar, RiskPoint

BANDS = ("0.0-0.2", "0.2-0.4", "0.4-0.6", "0.6-0.8", "0.8-1.0")


Slices = dict[str, dict[str, Mask]]
# Below this many disagreements, the chi-squared approximation is poor.
_EXACT_BELOW = 25
_PRICED = {"input_per_million": "prompt_tokens", "output_per_million": "completion_tokens"}


def _text(value: Any) -> str:
    return "none" if value is None else str(value)


class Slicing(NamedTuple):
    """A way to divide tasks by one column. `slice_of` names the slice that a value falls in."""

    column: str
    order: Sequence[str]
    slice_of: Callable[[Any], str] = _text


def _band(difficulty: Any) -> str:
    if not is_number(difficulty, 0, 1):
        return "none"
    return BANDS[bisect_right((0.2, 0.4, 0.6, 0.8), difficulty)]


BY_DIFFICULTY = Slicing("difficulty", BANDS, _band)


def slices_of(
    tasks: Sequence[Row], slicings: Mapping[str, Slicing]
) -> tuple[Slices, dict[str, str]]:
    """Return the tasks in each slice of each slicing, and why any slicing is absent."""
    slices: Slices = {}
    absent = {}
    for name, (column, order, slice_of) in slicings.items():
        if not any(column in task for task in tasks):
            absent[f"slices by {name}"] = f"the tasks have no {column} column"
            continue
        values = [slice_of(task.get(column)) for task in tasks]
        present, array = set(values), np.array(values)
        ordered = [value for value in order if value in present] + sorted(present - set(order))
        slices[name] = {value: array == value for value in ordered}
    return slices, absent


def class_warnings(tasks: Sequence[Row], outcomes: Outcomes) -> list[str]:
    """Warn of the classes that no task has, unless there are too few cases to expect them all."""
    present = {*outcomes.classes, *chain.from_iterable(map(kind_of(tasks[0]).classes, tasks))}
    lacking = [name for name in outcomes.CLASSES if name not in present]
    if not lacking or len(outcomes.cases) < len(outcomes.CLASSES):
        return []
    return [
        f"no scored task has the class {', '.join(lacking)}, so the figures say nothing about "
        f"{'them' if lacking[1:] else 'it'}; score more tasks, or ones with more exceptions"
    ]


def error_ratio(wrong: Mask, baseline_wrong: Mask) -> Statistic:
    """Return a run's error as a multiple of a baseline's. Error is the share of tasks not right."""
    return Statistic(
        stack(wrong, baseline_wrong), lambda totals: divide(totals[:, 0], totals[:, 1]), len(wrong)
    )


def error_statistics(outcomes: Outcomes, baseline: Outcomes) -> dict[str, Statistic]:
    return {
        "error": proportion(~outcomes.right),
        "baseline_error": proportion(~baseline.right),
        "relative_error": error_ratio(~outcomes.right, ~baseline.right),
    }


def _mean_of_ratios(totals: Floats) -> Floats:
    ratios = divide(totals[:, 0::2], totals[:, 1::2])
    return divide(np.nansum(ratios, axis=1), np.isfinite(ratios).sum(axis=1))


def against_baseline(
    outcomes: Outcomes, baseline: Outcomes, source: Predictions, slices: Slices, sampling: Sampling
) -> AgainstBaseline:
    """Compare errors with a baseline's, overall and as a plain mean over each slicing."""
    overall = {
        "accuracy": proportion(outcomes.right),
        "baseline_accuracy": proportion(baseline.right),
        **error_statistics(outcomes, baseline),
    }
    means, left_out = {}, {}
    for name, groups in slices.items():
        # Where the baseline makes no error the ratio is null, so the slice can't be averaged.
        left_out[name] = [key for key, inside in groups.items() if baseline.right[inside].all()]
        columns = [
            inside & ~one.right for inside in groups.values() for one in (outcomes, baseline)
        ]
        n = sum(int(inside.sum()) for key, inside in groups.items() if key not in left_out[name])
        means[name] = Statistic(stack(*columns), _mean_of_ratios, n)
    figures = estimate(overall, sampling)
    return {
        "name": source.name,
        "description": (source.record or {}).get("description"),
        "accuracy": figures["accuracy"],
        "baseline_accuracy": figures["baseline_accuracy"],
        "error": figures["error"],
        "baseline_error": figures["baseline_error"],
        "relative_error": figures["relative_error"],
        "mean_relative_error": estimate(means, sampling),
        "slices_left_out": left_out,
    }


def mcnemar(a_right: Mask, b_right: Mask) -> McNemar:
    """Test whether A and B are equally often the only one that gets a task right."""
    b, c = int((a_right & ~b_right).sum()), int((~a_right & b_right).sum())
    n = b + c
    chi2 = (abs(b - c) - 1) ** 2 / n if n else None
    if chi2 is None or n < _EXACT_BELOW:
        p_value = min(1.0, 2 * sum(math.comb(n, k) for k in range(min(b, c) + 1)) / (1 << n))
    else:
        p_value = math.erfc(math.sqrt(chi2 / 2))
    return {
        "b": b,
        "c": c,
        "n": n,
        "chi2": chi2,
        "p_value": p_value,
        "method": "exact" if n < _EXACT_BELOW else "continuity-corrected",
    }


def risk_curve(
    ranks: Floats,
    most_points: int,
    coverage_and_risk: Callable[[float], tuple[Statistic, Statistic]],
    sampling: Sampling,
) -> list[RiskPoint]:
    """Return risk against coverage, as the threshold of confidence falls.

    `ranks` are the answers' confidences, with a negative number for an answer that has none.
    """
    ranked = np.sort(ranks)[::-1]
    thresholds = np.unique(ranked)[::-1]
    if len(thresholds) > most_points:
        steps = np.arange(1, most_points + 1) * len(ranked) // most_points - 1
        thresholds = np.unique(ranked[steps])[::-1]
    statistics = {}
    for at in thresholds:
        statistics[at, "coverage"], statistics[at, "risk"] = coverage_and_risk(at)
    figures = estimate(statistics, sampling)
    return [
        {
            "threshold": None if at < 0 else float(at),
            "coverage": figures[at, "coverage"],
            "risk": figures[at, "risk"],
        }
        for at in thresholds
    ]


def usage_per_task(tasks: Sequence[Row], run: Predictions) -> dict[str, Floats]:
    """Return each task's time, tokens and steps, with NaN where the run did not record one."""
    rows = [run.rows.get(task["id"]) for task in tasks]
    spent = {key: [_total(row, key) for row in rows] for key in REQUEST_NUMBERS}
    spent["steps"] = [row.steps if row else None for row in rows]
    return {key: np.array(values, dtype=np.float64) for key, values in spent.items()}


def usage_of(tasks: Sequence[Row], run: Predictions, seed: int) -> dict[str, Any]:
    """Return mean usage over the tasks that record it. Money needs prices in the run's record."""
    rows = [run.rows.get(task["id"]) for task in tasks]
    spent = usage_per_task(tasks, run)
    prices = (run.record or {}).get("prices") or {}
    money_total = None
    if all(prices.get(price) is not None for price in _PRICED):
        money = [_money(row, prices) for row in rows]
        spent["money_per_1000_tasks"] = np.array(money, dtype=np.float64) * 1000
        if known := [amount for amount in money if amount is not None]:
            money_total = f"{sum(known, Decimal(0)):f}"
    statistics = {
        key: ratio(np.nan_to_num(values), ~np.isnan(values))
        for key, values in spent.items()
        if not np.isnan(values).all()
    }
    usage: dict[str, Any] = dict(estimate(statistics, Sampling(seed)))
    return usage if money_total is None else {**usage, "money_total": money_total}


def _total(row: Prediction | None, key: str) -> float | None:
    known = [one[key] for one in (row.requests if row else ()) if one.get(key) is not None]
    return sum(known) if known else None


def _money(row: Prediction | None, prices: Row) -> Decimal | None:
    amount = Decimal(0)
    for price, key in _PRICED.items():
        if (tokens := _total(row, key)) is None:
            return None
        amount += Decimal(str(tokens)) * Decimal(str(prices[price])) / 1_000_000
    return amount
