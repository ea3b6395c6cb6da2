"""Findings, and the words that checks share. A check's verdict is its worst finding's."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Final, cast

from reconbench.audit.results import AuditFinding, AuditVerdict
from reconbench.scoring.printing import number
from reconbench.scoring.results import Figure

PASS: Final = "pass"
WARN: Final = "warn"
FAIL: Final = "fail"
NOT_MEASURED: Final = "not measured"
# A part that was not measured keeps its check from passing.
WORST_FIRST = (FAIL, WARN, NOT_MEASURED, PASS)

NO_FIGURE = Figure(value=None, n=0, ci=None)


def finding(
    verdict: AuditVerdict,
    sentence: str,
    measure: str | None = None,
    figure: Mapping[str, Any] = NO_FIGURE,
    *,
    advice: str | None = None,
    **details: Any,
) -> AuditFinding:
    """Return a finding. `measure` says what `figure` is, and a pass drops its advice."""
    found = {
        "verdict": verdict,
        "sentence": sentence,
        "measure": measure,
        "figure": dict(figure),
        "advice": None if verdict == PASS else advice,
    }
    return cast(AuditFinding, found | details)


def about(reference: str, found: AuditFinding) -> AuditFinding:
    """Mark a finding as context on a reference, so that it has no say in the verdict."""
    return {**found, "advice": None, "about": reference}


def worst(findings: Iterable[AuditFinding]) -> AuditFinding:
    return min(findings, key=lambda one: WORST_FIRST.index(one["verdict"]))


def clear_sign(figure: Mapping[str, Any]) -> int:
    """Return 1 if the whole interval is above zero, -1 if it is below zero, or else 0."""
    low, high = (round(end, 10) for end in figure["ci"] or (0, 0))
    return int(low > 0) - int(high < 0)


def sign(figure: Mapping[str, Any]) -> int:
    value = round(figure["value"] or 0, 10)
    return int(value > 0) - int(value < 0)


def percent(share: float) -> str:
    return f"{number(100 * share, digits=0)}%"


def listed(words: Sequence[str]) -> str:
    """Join words as a sentence does: "a, b and c"."""
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))
