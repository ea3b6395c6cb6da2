"""What a system answered, whatever file it came from."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reconbench.errors import InputError
from reconbench.prompts.replies import is_cut_off

# How work at a desk can end that the agent did not end itself.
NO_REPLY, REFUSED, LEFT = INTERRUPTED = ("no reply", "refused", "left")

# Reasoning tokens are a part of the completion's, and cached tokens a part of the prompt's.
REQUEST_NUMBERS = (
    "latency_s",
    "prompt_tokens",
    "completion_tokens",
    "reasoning_tokens",
    "cached_tokens",
)

_PLAIN_NUMBER = re.compile(r"(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?\s*(%?)", re.ASCII | re.IGNORECASE)


@dataclass(frozen=True)
class Prediction:
    """One row, with its `label` (of a pair) or `answer` (of a period) as written.

    `decided`: a null label there means no answer. `error`: why, if each of its requests failed.
    `cut_off`: the reply in `output` hit the token limit. At a desk, the `steps` taken, and how
    the work `ended`.
    """

    label: str | None
    output: str | None = None
    confidence: float | None = None
    requests: Sequence[Mapping[str, Any]] = ()
    decided: bool = False
    error: str | None = None
    answer: Any = None
    cut_off: bool = False
    steps: int | None = None
    ended: str | None = None


@dataclass(frozen=True)
class Predictions:
    name: str
    rows: Mapping[str, Prediction]
    record: Mapping[str, Any] | None = None
    path: Path | None = None
    warnings: Sequence[str] = ()


def canonical(word: str) -> str:
    """A label, flag or reason as we spell it."""
    return re.sub(r"[\s_-]+", "_", word.strip().upper())


def read_confidence(written: object) -> float | None:
    text = "" if written is None else str(written).strip()
    if not text:
        return None
    if number := _PLAIN_NUMBER.fullmatch(text):
        value = float(number[1].replace(",", ".") + (number[2] or "")) / (100 if number[3] else 1)
        if value <= 1:
            return value
    raise InputError(f'"confidence" must be a number from 0 to 1, not {written!r:.60}')


def run_warnings(
    task_ids: Sequence[str], run: Predictions, costs: Mapping[str, float]
) -> list[str]:
    """Why some tasks lack a whole answer, where the cause may be the file or the server."""
    warnings, n = list(run.warnings), len(task_ids)
    rows = [run.rows[task_id] for task_id in task_ids if task_id in run.rows]
    if len(rows) < n:
        warnings.append(
            f"{n - len(rows)} of {n} tasks have no prediction in {run.name}, and count as no answer"
        )
    if errors := [row.error for row in rows if row.error and not (row.label or row.answer)]:
        warnings.append(
            f"{len(errors)} of {n} tasks have no answer in {run.name} because "
            f"their requests failed or were refused, the last with: {errors[-1]:.200}"
        )
    if cut := sum(row.cut_off or any(map(is_cut_off, row.requests)) for row in rows):
        warnings.append(
            f"{cut} of {n} tasks in {run.name} have a reply that was cut off at the token limit; "
            "a larger --max-tokens may change the score"
        )
    if ended := Counter(row.ended for row in rows if row.ended in INTERRUPTED):
        causes = ", ".join(f"{cause}: {count}" for cause, count in ended.items())
        warnings.append(
            f"in {run.name}, the work on {ended.total()} of {n} periods was broken off ({causes}), "
            "and is scored as it stood"
        )
    told = ((run.record or {}).get("prompt") or {}).get("costs")
    told = told if isinstance(told, Mapping) else {}
    if other := [f"{name}={cost}" for name, cost in told.items() if costs.get(name) != cost]:
        warnings.append(
            f"the prompt of {run.name} stated other costs than these: to score with them, give "
            f"--cost {' --cost '.join(other)}"
        )
    return warnings
