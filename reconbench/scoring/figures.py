"""Error as a multiple of a baseline's error. Error is the share of tasks that are not right."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from reconbench.scoring.grader import Outcomes, Row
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
from reconbench.scoring.predictions import REQUEST_NUMBERS, Prediction, Predictions
from reconbench.scoring.results import AgainstBaseline, RiskPoint
from reconbench.scoring.slices import Slices


def error_ratio(wrong: Mask, baseline_wrong: Mask) -> Statistic:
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
    """Raw scores, errors and their ratio, and the ratio's unweighted mean over each slicing."""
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


def risk_curve(
    ranks: Floats,
    most_points: int,
    coverage_and_risk: Callable[[float], tuple[Statistic, Statistic]],
    sampling: Sampling,
) -> list[RiskPoint]:
    """`ranks` are the answers' confidences, with a negative one for an answer that has none."""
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


_PRICED = {"input_per_million": "prompt_tokens", "output_per_million": "completion_tokens"}


def per_task(tasks: Sequence[Row], run: Predictions) -> dict[str, Floats]:
    """NaN where a task does not report the quantity."""
    rows = [run.rows.get(task["id"]) for task in tasks]
    spent = {key: [_total(row, key) for row in rows] for key in REQUEST_NUMBERS}
    spent["steps"] = [row.steps if row else None for row in rows]
    return {key: np.array(values, dtype=np.float64) for key, values in spent.items()}


def usage_of(tasks: Sequence[Row], run: Predictions, seed: int) -> dict[str, Any]:
    """Means over the tasks that report each quantity. Money needs the user's own prices."""
    rows = [run.rows.get(task["id"]) for task in tasks]
    spent = per_task(tasks, run)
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
