"""Time, tokens, steps and money per task, from the requests that a run recorded."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from reconbench.scoring.grader import Row
from reconbench.scoring.intervals import Floats, Sampling, estimate, ratio
from reconbench.scoring.predictions import Prediction, Predictions

# Reasoning tokens are a part of the completion's, and cached tokens a part of the prompt's.
REQUEST_NUMBERS = (
    "latency_s",
    "prompt_tokens",
    "completion_tokens",
    "reasoning_tokens",
    "cached_tokens",
)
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
