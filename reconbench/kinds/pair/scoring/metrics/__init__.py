"""The metrics. To add one, write a function from PairOutcomes to a Statistic and list it here."""

from reconbench.kinds.pair.scoring.metrics import calibration, cost, coverage, quality
from reconbench.kinds.pair.scoring.outcomes import PairOutcomes
from reconbench.scoring.grader import Metric

METRICS: dict[str, Metric[PairOutcomes]] = {
    "skill": Metric(cost.skill, additive=True),
    "operational_cost": Metric(cost.operational_cost, higher_is_better=False, additive=True),
    "accuracy": Metric(quality.accuracy, additive=True),
    "macro_f1": Metric(quality.macro_f1),
    "severity_weighted_recall": Metric(quality.severity_weighted_recall, additive=True),
    "flag_precision": Metric(quality.flag_precision),
    "flag_recall": Metric(quality.flag_recall, additive=True),
    "flag_f1": Metric(quality.flag_f1),
    "coverage": Metric(coverage.coverage),
    "answered_accuracy": Metric(coverage.answered_accuracy),
    "parse_rate": Metric(coverage.parse_rate),
    "strict_parse_rate": Metric(coverage.strict_parse_rate),
    "brier": Metric(calibration.brier, higher_is_better=False),
    "ece": Metric(calibration.ece, higher_is_better=False),
}
