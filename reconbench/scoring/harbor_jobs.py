"""The folder of a Harbor job, read as a run's record and predictions.

The answers are graded again from their files, so no reward in the job is trusted.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Collection
from datetime import datetime
from pathlib import Path
from typing import Any

from reconbench.errors import InputError
from reconbench.registry import kind_named
from reconbench.scoring.harness_logs import Log, altered_prompt, voted_row
from reconbench.storage.answer_file import ANSWER_FILE, read_answer
from reconbench.storage.credentials import without_credentials
from reconbench.storage.jsonl import read_object
from reconbench.storage.runs import checked_record, read_record

TASK_PREFIX = "reconbench/"
# In the agent's container. Harbor keeps it under the same path in a trial's `artifacts`.
ANSWER_PATH = f"/app/{ANSWER_FILE}"

_LOCK, _RESULT = "lock.json", "result.json"
_TOKENS = {
    "prompt_tokens": "n_input_tokens",
    "cached_tokens": "n_cache_tokens",
    "completion_tokens": "n_output_tokens",
}


def read_job(folder: Path, task_ids: Collection[str]) -> Log | None:
    """Return a job's record and prediction rows, or None if the folder is not Harbor's."""
    if not ((folder / _LOCK).is_file() and (folder / "config.json").is_file()):
        return None
    try:
        record, rows = _read(folder, task_ids)
    except InputError:
        raise
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        cause = f"this Harbor job is damaged, or of another version: {error!r:.200}"
        raise InputError(cause, folder) from None
    return without_credentials(checked_record(record, folder)), rows


def _read(folder: Path, task_ids: Collection[str]) -> Log:
    lock = read_object(folder / _LOCK)
    if "trials" not in lock:
        raise InputError("this is one trial of a Harbor job; give the folder above it", folder)
    # The lock lists what was to be run, so a trial that is missing counts as no answer.
    planned = Counter(_task_id(trial["task"]["name"]) for trial in lock["trials"])
    results = {file.parent: read_object(file) for file in sorted(folder.glob(f"*/{_RESULT}"))}
    if not results:
        raise InputError("no trial of this Harbor job has finished", folder)
    agent = _the_same([trial["agent"] for trial in lock["trials"]], "agents", folder)
    records = [record for trial in results if (record := read_record(trial / "verifier"))]
    record = dict(_the_same(records or [{}], "datasets, splits or prompts", folder))

    attempts = defaultdict(list)
    for trial in sorted(results, key=lambda trial: results[trial].get("started_at") or ""):
        attempts[_task_id(results[trial]["task_name"])].append(_request(trial, results[trial]))
    info, settings = next(iter(results.values()))["agent_info"], agent.get("kwargs") or {}
    # As in `run`, the server's address is no setting.
    settings.pop("api_base", None)
    record |= {
        "model": agent.get("model_name") or info["name"],
        "tool_access": "code",
        "ids": None if planned.keys() == set(task_ids) else list(planned),
        "samples": max(planned.values()),
        "temperature": settings.pop("temperature", None),
        "max_tokens": settings.pop("max_tokens", None),
        "extra_body": {"agent": info["name"], **settings},
        "versions": {
            **record.get("versions", {}),
            "harbor": lock["harbor"].get("version"),
            "agent": info["version"],
        },
    }
    if record.get("prompt") and any(trial.get("extra_instructions") for trial in lock["trials"]):
        record["prompt"] = altered_prompt(record)
    kind = kind_named("period")
    return record, [voted_row(kind, task_id, made) for task_id, made in attempts.items()]


def _task_id(name: str) -> str:
    return name.removeprefix(TASK_PREFIX)


def _the_same(values: list[Any], what: str, folder: Path) -> Any:
    if len({json.dumps(value, sort_keys=True) for value in values}) > 1:
        raise InputError(f"this Harbor job mixes several {what}; run a job for each", folder)
    return values[0]


def _seconds(phase: dict[str, Any]) -> float | None:
    if not (phase.get("started_at") and phase.get("finished_at")):
        return None
    start, end = (datetime.fromisoformat(phase[key]) for key in ("started_at", "finished_at"))
    return max(0.0, (end - start).total_seconds())


def _request(trial: Path, result: dict[str, Any]) -> dict[str, Any]:
    """Return a trial as `run` records a request. An answer stands even if time then ran out."""
    output = read_answer(trial / f"artifacts{ANSWER_PATH}")
    usage, failure = result.get("agent_result") or {}, result.get("exception_info")
    error = f"the agent left no {ANSWER_FILE}"
    if failure:
        error = f"{failure['exception_type']}: {failure['exception_message']:.500}"
    return {
        "output": output,
        **{ours: usage.get(theirs) for ours, theirs in _TOKENS.items()},
        "latency_s": _seconds(result.get("agent_execution") or {}),
        "error": without_credentials(error) if output is None else None,
    }
