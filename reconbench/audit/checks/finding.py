"""A check is a list of findings, and its verdict is the worst of theirs."""

from collections.abc import Mapping
from typing import Any

from reconbench.audit.sides import NO_FIGURE

PASS, WARN, FAIL, NOT_MEASURED = "pass", "warn", "fail", "not measured"
# A part that was not measured keeps its check from passing.
WORST_FIRST = (FAIL, WARN, NOT_MEASURED, PASS)

Finding = dict[str, Any]


def finding(
    verdict: str,
    sentence: str,
    measure: str | None = None,
    figure: Mapping[str, Any] = NO_FIGURE,
    **details: Any,
) -> Finding:
    """`measure` says what `figure` is."""
    return {
        "verdict": verdict,
        "sentence": sentence,
        "measure": measure,
        "figure": dict(figure),
        **details,
    }


def clear_sign(figure: Mapping[str, Any]) -> int:
    """1 if the whole interval is above zero, -1 if it is below, else 0."""
    low, high = (round(end, 10) for end in figure["ci"] or (0, 0))
    return int(low > 0) - int(high < 0)


def sign(figure: Mapping[str, Any]) -> int:
    value = round(figure["value"] or 0, 10)
    return int(value > 0) - int(value < 0)
