"""What `audit_runs` returns. docs/audit.md describes each part."""

from typing import Any, Literal, NotRequired, TypedDict

from reconbench.scoring.results import Figure, McNemar, OptionsUsed, Scorecard, ScoredSplit

AuditVerdict = Literal["pass", "warn", "fail", "not measured"]
Role = Literal["candidate", "reference", "trivial", "baseline", "ceiling"]


class AuditFinding(TypedDict):
    """`measure` says what `figure` is. `advice` says what to do, where there is something.

    A finding of a check's `context` names the reference that it is `about`. The other keys
    are the figures behind the sentences of some findings.
    """

    verdict: AuditVerdict
    sentence: str
    measure: str | None
    figure: Figure
    advice: str | None
    about: NotRequired[str]
    margin: NotRequired[Figure]
    # Check 2: the best trivial baseline on the run's tasks.
    floor: NotRequired[str]
    # Check 3: the margins that may pay for recall.
    flag_precision: NotRequired[Figure]
    match_precision: NotRequired[Figure]
    operational_cost: NotRequired[Figure]
    # Check 4.
    by_class: NotRequired[dict[str, Figure]]
    base_rates: NotRequired[dict[str, float]]
    carried_by: NotRequired[str]
    prompt_defines_it: NotRequired[bool | None]
    surface_overlap: NotRequired[dict[str, dict[str, int]] | None]
    # Check 5. `scores` has each system's, by seed.
    scores: NotRequired[dict[str, list[float]]]
    sd: NotRequired[Figure]
    sd_over_margin: NotRequired[float | None]
    margin_over_seeds: NotRequired[list[float]]
    # Check 6: by setting, each run's value.
    conditions: NotRequired[dict[str, dict[str, str]]]


class AuditCheck(TypedDict):
    """The first of the worst `findings` gives the verdict. `context` has no say in it."""

    name: str
    title: str
    verdict: AuditVerdict
    sentence: str
    measure: str | None
    figure: Figure
    advice: str | None
    findings: list[AuditFinding]
    context: list[AuditFinding]


class PlanOutcome(TypedDict):
    """`conclusion` is None where the plan was not followed."""

    verdict: AuditVerdict
    outcome: Literal["met", "not met", "not followed"]
    conclusion: str | None
    date: str
    sha256: str
    candidate: str
    reference: str
    findings: list[AuditFinding]


class AuditComparison(TypedDict):
    """The candidate's values minus those of `b`. `mcnemar` needs one run on each side."""

    a: str
    b: str
    n: int
    margins: dict[str, Figure]
    mcnemar: McNemar | None


class LeaderboardRow(Scorecard):
    """A run is the `candidate` or a `reference`, and `system` is its group or its own name.

    A baseline is `trivial`, a `ceiling` that knows the answer, or else just a `baseline`.
    `tool_access` is none, desk, code or program, or None if the run's record does not say.
    """

    name: str
    kind: Literal["run", "baseline"]
    role: Role
    system: str
    subset: bool
    tool_access: str | None
    record: dict[str, Any]


class SimilarityToTrain(TypedDict):
    """Each task's nearest neighbour in train. `near` has `id`, `neighbour` and `similarity`.

    A report that shows no tasks has only the `similarity`.
    """

    threshold: float
    mean: Figure
    highest: float
    histogram: list[dict[str, Any]]
    near: list[dict[str, Any]]


class ProbeResult(TypedDict):
    """How well a `model` that `sees` too little tells `faulty` cases from the `clean` ones.

    For periods, `fault` is a flag or a reason; or LINK, where `faulty` counts true pairs.
    """

    fault: str
    sees: str
    model: str
    against: str
    faulty: int
    clean: int
    auc: Figure
    verdict: AuditVerdict


class AuditResult(TypedDict):
    """`verdict` and `passed` are about the `candidate` and the dataset, never about a reference.

    `floor` names the best trivial baseline. `absent` says why a part was not measured. `varies`
    names the settings under study. Unless it `shows_tasks`, the result quotes no task or answer.
    """

    format_version: int
    kind: str
    status: Literal["exploratory", "pre-registered"]
    passed: bool
    verdict: AuditVerdict
    summary: str
    candidate: str | None
    floor: str
    source: str
    dataset: ScoredSplit
    settings: OptionsUsed
    endpoint: str
    varies: list[str]
    shows_tasks: bool
    preregistration: PlanOutcome | None
    checks: list[AuditCheck]
    comparisons: list[AuditComparison]
    leaderboard: list[LeaderboardRow]
    similarity: SimilarityToTrain | None
    probes: list[ProbeResult]
    absent: dict[str, str]
