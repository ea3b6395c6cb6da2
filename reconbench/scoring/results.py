"""What `score` and `compare` return. docs/scoring.md defines each figure."""

from typing import Any, NotRequired, TypedDict


class Figure(TypedDict):
    """A value, how many things it rests on, and its 95% interval. Undefined values are None."""

    value: float | None
    n: int
    ci: list[float] | None


class OptionsUsed(TypedDict):
    """Figures of two scoring versions can't be compared. A result that names none is of 1."""

    scoring_version: int
    costs: dict[str, float]
    exception_rate: float | None
    bins: int
    seed: int
    resamples: int


class CaseResult(TypedDict):
    """How a run did on one case, in plain text. `items` are its ids, which a pair has none of."""

    task: str
    items: list[str]
    true_class: str
    outcome: str
    cost: float
    expected: str
    given: str
    evidence: list[str]


class BestConstant(TypedDict):
    """The one answer to every task that costs least, which has skill 0."""

    answer: str
    operational_cost: Figure


class RiskPoint(TypedDict):
    """The answers at or above a confidence: their share of all, and how often they are wrong."""

    threshold: float | None
    coverage: Figure
    risk: Figure


class ReliabilityBin(TypedDict):
    low: float
    high: float
    confidence: Figure
    accuracy: Figure


class AgainstBaseline(TypedDict):
    """Errors beside a baseline's. `mean_relative_error` and `slices_left_out` are by slicing."""

    name: str
    description: str | None
    accuracy: Figure
    baseline_accuracy: Figure
    error: Figure
    baseline_error: Figure
    relative_error: Figure
    mean_relative_error: dict[str, Figure]
    slices_left_out: dict[str, list[str]]
    baseline_skill: NotRequired[Figure]
    skill_margin: NotRequired[Figure]


class PassRates(TypedDict):
    """The chance that some one of `k` samples is right (pass@k), and that all are (pass^k)."""

    k: int
    pass_at_k: Figure
    pass_all_k: Figure


class RunMetrics(TypedDict):
    name: str
    metrics: dict[str, Figure]


class Scorecard(TypedDict):
    """One run's figures. `slices[slicing][slice][metric]` is a figure.

    `confusion[class][outcome]` counts cases. `usage` holds figures, and `money_total` as text.
    Pairs have `by_clause[clause]`, with `accuracy` and `as_without` on the tasks that it decides.
    `held_out_gap[metric]` is its value on held-out layouts minus that on shared ones.
    Where a period's run gives no flags, `links` ranks it and the baseline by `link_skill`.
    `pass_rates` needs several samples of each task. `absent` says why a part is missing.
    """

    n: int
    metrics: dict[str, Figure]
    best_constant: BestConstant
    confusion: dict[str, dict[str, int]]
    slices: dict[str, dict[str, dict[str, Figure]]]
    by_clause: NotRequired[dict[str, dict[str, Figure]]]
    held_out_gap: NotRequired[dict[str, Figure]]
    links: NotRequired[list[RunMetrics]]
    pass_rates: NotRequired[list[PassRates]]
    risk_coverage: list[RiskPoint]
    reliability: list[ReliabilityBin]
    baseline: AgainstBaseline | None
    usage: dict[str, Any]
    absent: dict[str, str]
    warnings: list[str]


class McNemar(TypedDict):
    """`b` counts the tasks that only A got right, and `c` those that only B did."""

    b: int
    c: int
    n: int
    chi2: float | None
    p_value: float
    method: str


class Disagreement(TypedDict):
    """A task with different outcomes. A pair has the true `label`, and labels in `a` and `b`."""

    id: str
    label: NotRequired[str]
    a: str
    b: str
    cost_a: float
    cost_b: float


class PairedAccuracy(TypedDict):
    """`margin` is A's figure minus B's."""

    a: Figure
    b: Figure
    margin: Figure


class PairedFigures(TypedDict):
    """Two runs on the same tasks. `margin_by_class[metric][class]` is a part of A minus B.

    `tasks_to_settle[metric]` is about how many tasks would make a margin clear that is not yet.
    Pairs also have accuracy `by_clause` and `by_layout`. `absent` says why a part is missing.
    """

    n: int
    a: RunMetrics
    b: RunMetrics
    margins: dict[str, Figure]
    tasks_to_settle: dict[str, int]
    mcnemar: McNemar
    relative_error_reduction: Figure
    margin_by_class: dict[str, dict[str, Figure]]
    by_clause: NotRequired[dict[str, PairedAccuracy]]
    by_layout: NotRequired[dict[str, PairedAccuracy]]
    links: NotRequired[list[RunMetrics]]
    held_out_gap: NotRequired[PairedAccuracy]
    absent: NotRequired[dict[str, str]]
    disagreements: list[Disagreement]
    warnings: list[str]


class ScoredSplit(TypedDict):
    """`sha256` is None for rows in memory, and for rows that lack columns."""

    split: str | None
    sha256: str | None
    n: int


class ResultHeader(TypedDict):
    """`kind` is "pair" or "period". `subset`: only `n` of the split's tasks were scored."""

    format_version: int
    kind: str
    dataset: ScoredSplit
    subset: bool
    settings: OptionsUsed


class ScoreResult(ResultHeader, Scorecard):
    """One run's figures. `metrics` maps each name to `{value, n, ci}`."""

    name: str


class CompareResult(ResultHeader, PairedFigures):
    """Two runs on the same tasks. Each of `margins` is A's value minus B's."""


class BaselineScore(TypedDict):
    description: str
    metrics: dict[str, Figure]
