"""Error as a multiple of a baseline's error. Error is the share of tasks that are not right."""

import numpy as np

from reconbench.scoring.figures import AgainstBaseline
from reconbench.scoring.grader import Outcomes
from reconbench.scoring.intervals import (
    Floats,
    Mask,
    Sampling,
    Statistic,
    divide,
    estimate,
    proportion,
    stack,
)
from reconbench.scoring.predictions import Predictions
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
