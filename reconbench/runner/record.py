"""A run's settings: what is sent with each request, and what a resume must keep."""

import hashlib
import json
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

from reconbench.arguments import as_number, as_text, as_whole_number
from reconbench.errors import InputError
from reconbench.prompts.wording import wording_of
from reconbench.runner.results import RunRecord
from reconbench.storage.jsonl import StrPath
from reconbench.storage.runs import RUN_FORMAT_VERSION, is_price
from reconbench.storage.tasks import kind_at, split_sha256

Price = str | int | Decimal

# What changes the answers or how they are judged. The URL, concurrency and time-outs do neither.
_FIXED = (
    "model",
    "dataset",
    "prompt",
    "view",
    "shots",
    "answer_schema",
    "tools",
    "samples",
    "temperature",
    "max_tokens",
    "extra_body",
    "group",
    "train_seed",
    "preregistration_sha256",
    "stated",
    "prices",
)
_NOT_IN_EXTRA_BODY = {
    "model": "use --model",
    "messages": "the prompt makes them",
    "n": "use --samples",
    "stream": "replies are read whole",
}


def run_record(
    tasks: StrPath,
    *,
    split: str = "test",
    view: str = "wire",
    prompt: StrPath = "default",
    costs: Mapping[str, float] | None = None,
) -> RunRecord:
    """The start of a `run.json`: the hashes of a split and of a prompt.

    For predictions made elsewhere, add the model and its settings, as docs/running.md lists them.
    """
    wording = wording_of(kind_at(tasks, as_text("split", split)), view, prompt, costs)
    return {
        "format_version": RUN_FORMAT_VERSION,
        "prompt": wording.record(),
        "view": view,
        "dataset": {"split": split, "sha256": split_sha256(tasks, split)},
    }


def decoding(
    temperature: float | None, max_tokens: int | None, extra_body: Mapping[str, Any] | None
) -> dict[str, Any]:
    """The record's three keys. A setting with a key of its own moves there from `extra_body`."""
    try:
        extra = json.loads(json.dumps({**(extra_body or {})}, allow_nan=False))
    except (TypeError, ValueError):
        raise InputError("the extra body must be a JSON object") from None
    for name, advice in _NOT_IN_EXTRA_BODY.items():
        if name in extra:
            raise InputError(f"the extra body can't set {name}: {advice}")
    settings: dict[str, Any] = {"temperature": temperature, "max_tokens": max_tokens}
    for name in [name for name in settings if name in extra]:
        if settings[name] is not None:
            raise InputError(f"{name} is given twice: as an option and in the extra body")
        settings[name] = extra.pop(name)
    if settings["temperature"] is not None:
        settings["temperature"] = as_number("temperature", settings["temperature"])
    if settings["max_tokens"] is not None:
        settings["max_tokens"] = as_whole_number("max_tokens", settings["max_tokens"], 1)
    return {**settings, "extra_body": extra or None}


def prices(input_price: Price | None, output_price: Price | None) -> dict[str, str] | None:
    if input_price is None and output_price is None:
        return None
    if input_price is None or output_price is None:
        raise InputError("give both the input price and the output price, or neither")
    for price in (input_price, output_price):
        if not is_price(price):
            raise InputError(f"a price must be a decimal such as 0.15, not {price!r}")
    return {
        "input_per_million": f"{Decimal(str(input_price)):f}",
        "output_per_million": f"{Decimal(str(output_price)):f}",
    }


def request_body(record: Mapping[str, Any]) -> dict[str, Any]:
    """All of a request but its messages. What the user left unset is left to the server."""
    given = {name: record.get(name) for name in ("model", "temperature", "max_tokens")}
    return {name: value for name, value in given.items() if value is not None} | dict(
        record.get("extra_body") or {}
    )


def settings_tag(record: Mapping[str, Any]) -> str:
    """Short, and the same for every resume of a run."""
    fixed = json.dumps([record.get(name) for name in _FIXED], sort_keys=True)
    return hashlib.sha256(fixed.encode("ascii")).hexdigest()[:8]


def resumed_record(earlier: dict[str, Any], now: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The record of a run that goes on. It may take in more tasks, and change nothing else."""
    changes = [
        f"{name} was {json.dumps(earlier.get(name))} and is now {json.dumps(now.get(name))}"
        for name in _FIXED
        if earlier.get(name) != now.get(name)
    ]
    before, after = earlier.get("ids"), now["ids"]
    if after is not None and (before is None or len(after) < len(before)):
        changes.append(f"limit was {len(before) if before else 'none'} and is now {len(after)}")
    if changes:
        raise InputError(
            f"this run was started under other settings: {'; '.join(changes)}. "
            "Give the same ones to resume, or choose another folder",
            folder,
        )
    record = {**earlier, "ids": after}
    later = earlier.get("resumed_with") or []
    if now["versions"] not in (earlier["versions"], *later):
        record["resumed_with"] = [*later, now["versions"]]
    return record | {key: now[key] for key in ("channel",) if key in now}
