"""What a system answered, whatever file it came from."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reconbench.errors import InputError
from reconbench.prompts.episode import INTERRUPTED
from reconbench.prompts.replies import is_cut_off
from reconbench.registry import Row
from reconbench.storage import runs
from reconbench.storage.jsonl import read_rows

# Rows, each with its line in a file if it has one.
NumberedRows = Iterable[tuple[int | None, Any]]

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
    """What a system said about one task."""

    # A pair's label or a period's groups, as written. Without one, `output` is parsed.
    answer: Any
    # A model's raw reply, and whether it hit the token limit.
    output: str | None = None
    cut_off: bool = False
    confidence: float | None = None
    requests: Sequence[Mapping[str, Any]] = ()
    # The same requests whole, with their raw replies and calls, which an audit reads again.
    replies: Sequence[Mapping[str, Any]] = ()
    # Whether a run recorded the answer, so that a null one stands and `output` is not parsed.
    decided: bool = False
    # Why there is no answer, if every request failed.
    error: str | None = None
    # For an agent with tools: how many steps it took, and how its work ended.
    steps: int | None = None
    ended: str | None = None


@dataclass(frozen=True)
class Predictions:
    """A run: its predictions by task id, and the record of how they were made."""

    name: str
    rows: Mapping[str, Prediction]
    record: Mapping[str, Any] | None = None
    path: Path | None = None
    warnings: Sequence[str] = ()


class AnswerReader:
    """Reads answers from JSON Lines. A kind whose answers come in more forms subclasses this."""

    # Keys of the answer itself, which a row may hold directly and not under `key`.
    inline_keys: Collection[str] = ()

    def __init__(self, key: str) -> None:
        self.key = key

    def rows_of_dict(self, answers: Mapping[str, Any], task_ids: Collection[str]) -> list[Row]:
        """Turn a mapping from task id to an answer, or to a row, into rows."""
        return [
            {**one, "id": task_id} if isinstance(one, Mapping) else {"id": task_id, self.key: one}
            for task_id, one in answers.items()
        ]

    def rows_of_file(self, path: Path, task_ids: Collection[str]) -> NumberedRows:
        return read_rows(path)

    def files_in(self, folder: Path, task_ids: Collection[str]) -> tuple[list[Path], list[str]]:
        """Return the answer files of a folder that is not a run, and the names of the others."""
        raise InputError(f"not a run's folder: it has no {runs.PREDICTIONS}", folder)


def read_confidence(written: object) -> float | None:
    """Read a confidence such as 0.9, "0,9" or "90%". An empty one is None."""
    text = "" if written is None else str(written).strip()
    if not text:
        return None
    if number := _PLAIN_NUMBER.fullmatch(text):
        value = float(number[1].replace(",", ".") + (number[2] or "")) / (100 if number[3] else 1)
        if value <= 1:
            return value
    raise InputError(f'"confidence" must be a number from 0 to 1, not {written!r:.60}')


def run_warnings(tasks: Sequence[Row], run: Predictions, costs: Mapping[str, float]) -> list[str]:
    """Explain why some tasks lack a whole answer, where the file or the server is the cause."""
    warnings, n = list(run.warnings), len(tasks)
    rows = [run.rows[task["id"]] for task in tasks if task["id"] in run.rows]
    if len(rows) < n:
        warnings.append(
            f"{n - len(rows)} of {n} tasks have no prediction in {run.name}, and count as no answer"
        )
    if errors := [row.error for row in rows if row.error and not row.answer]:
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
            f"in {run.name}, the work on {ended.total()} of {n} tasks was broken off ({causes}), "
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
