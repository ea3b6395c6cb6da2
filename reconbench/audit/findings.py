"""A check is a list of findings, and its verdict is the worst of theirs."""

from collections.abc import Iterable, Mapping
from typing import Any, Final, cast

from reconbench.audit.results import AuditFinding, AuditVerdict
from reconbench.audit.study import NO_FIGURE
from reconbench.scoring.printing import number

PASS: Final = "pass"
WARN: Final = "warn"
FAIL: Final = "fail"
NOT_MEASURED: Final = "not measured"
# A part that was not measured keeps its check from passing.
WORST_FIRST = (FAIL, WARN, NOT_MEASURED, PASS)


def finding(
    verdict: AuditVerdict,
    sentence: str,
    measure: str | None = None,
    figure: Mapping[str, Any] = NO_FIGURE,
    *,
    advice: str | None = None,
    **details: Any,
) -> AuditFinding:
    """`measure` says what `figure` is. A pass needs no advice, and drops it."""
    found = {
        "verdict": verdict,
        "sentence": sentence,
        "measure": measure,
        "figure": dict(figure),
        "advice": None if verdict == PASS else advice,
    }
    return cast(AuditFinding, found | details)


def about(reference: str, found: AuditFinding) -> AuditFinding:
    """A finding on a reference, which is told as context and decides nothing."""
    return {**found, "advice": None, "about": reference}


def worst(findings: Iterable[AuditFinding]) -> AuditFinding:
    return min(findings, key=lambda one: WORST_FIRST.index(one["verdict"]))


def clear_sign(figure: Mapping[str, Any]) -> int:
    """1 if the whole interval is above zero, -1 if it is below, else 0."""
    low, high = (round(end, 10) for end in figure["ci"] or (0, 0))
    return int(low > 0) - int(high < 0)


def sign(figure: Mapping[str, Any]) -> int:
    value = round(figure["value"] or 0, 10)
    return int(value > 0) - int(value < 0)


def percent(share: float) -> str:
    return f"{number(100 * share, digits=0)}%"
