"""Two runs on the same tasks, of either kind."""

import math

from reconbench.scoring.figures import McNemar, PairedFigures
from reconbench.scoring.grader import Grader, KindOutcomes
from reconbench.scoring.intervals import Mask, Sampling, combine, estimate, figure
from reconbench.scoring.relative import error_ratio

# Below this many disagreements, the chi-squared approximation is poor.
EXACT_BELOW = 25


def paired_figures(
    grader: Grader[KindOutcomes],
    a: tuple[str, KindOutcomes],
    b: tuple[str, KindOutcomes],
    sampling: Sampling,
) -> PairedFigures:
    """`a` and `b` are names and outcomes. The grader adds the disagreements and warnings."""
    (name_a, of_a), (name_b, of_b) = a, b
    reduction = combine([error_ratio(~of_a.right, ~of_b.right)], lambda ratio: 1 - ratio)
    return {
        "n": len(of_a),
        "a": {"name": name_a, "metrics": estimate(grader.statistics([of_a]), sampling)},
        "b": {"name": name_b, "metrics": estimate(grader.statistics([of_b]), sampling)},
        "margins": estimate(grader.margins([of_a], [of_b]), sampling),
        "mcnemar": mcnemar(of_a.right, of_b.right),
        "relative_error_reduction": figure(reduction, sampling),
        "margin_by_class": {
            name: estimate(grader.margin_by_class([of_a], [of_b], name), sampling)
            for name, metric in grader.metrics.items()
            if metric.additive
        },
        "disagreements": [],
        "warnings": [],
    }


def mcnemar(a_right: Mask, b_right: Mask) -> McNemar:
    b, c = int((a_right & ~b_right).sum()), int((~a_right & b_right).sum())
    n = b + c
    chi2 = (abs(b - c) - 1) ** 2 / n if n else None
    if chi2 is None or n < EXACT_BELOW:
        p_value = min(1.0, 2 * sum(math.comb(n, k) for k in range(min(b, c) + 1)) / (1 << n))
    else:
        p_value = math.erfc(math.sqrt(chi2 / 2))
    return {
        "b": b,
        "c": c,
        "n": n,
        "chi2": chi2,
        "p_value": p_value,
        "method": "exact" if n < EXACT_BELOW else "continuity-corrected",
    }
