"""What a run is to ask, and its record, however the requests then travel."""

import json
import platform
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from importlib.metadata import version
from itertools import islice
from numbers import Integral
from pathlib import Path
from typing import Any

from reconbench.arguments import as_number, as_text, as_whole_number
from reconbench.errors import InputError
from reconbench.prompts.prompt import Prompt, load_prompt
from reconbench.prompts.request_template import RequestTemplate, request_template, stored_tasks
from reconbench.runner.chat_api import request_body
from reconbench.runner.journal import record_to_resume
from reconbench.runner.results import RunRecord
from reconbench.storage.credentials import without_credentials
from reconbench.storage.jsonl import StrPath
from reconbench.storage.runs import (
    RUN_FORMAT_VERSION,
    checked_record,
    is_price,
    preregistration_sha256,
)
from reconbench.storage.tasks import kind_at, split_sha256

Price = str | int | Decimal

_NOT_IN_EXTRA_BODY = {
    "model": "use --model",
    "messages": "the prompt makes them",
    "n": "use --samples",
    "stream": "replies are read whole",
}


@dataclass(frozen=True)
class RunPlan:
    """The tasks that a run asks, by their `ids` in `source`, and how it asks them."""

    source: StrPath
    template: RequestTemplate
    record: dict[str, Any]
    ids: list[str]

    @property
    def prompt(self) -> Prompt:
        return self.template.prompt

    def tasks(self, more_columns: Iterable[str] = ()) -> Iterator[Any]:
        read = stored_tasks(self.source, self.record["dataset"]["split"])
        return islice(read((*self.prompt.columns, *more_columns)), len(self.ids))

    def body(self) -> dict[str, Any]:
        """Return all of a request but its messages."""
        body = request_body(self.record)
        if self.template.response_format:
            body["response_format"] = self.template.response_format
        if self.template.desk:
            body["tools"] = self.template.desk.type.desk_class.schemas
        return body


def run_record(
    tasks: StrPath,
    *,
    split: str = "test",
    view: str = "wire",
    prompt: StrPath = "default",
    costs: Mapping[str, float] | None = None,
) -> RunRecord:
    """Return the start of a `run.json`: the hashes of a split and of a prompt.

    For predictions made elsewhere, add the model and its settings, as docs/running.md lists them.
    """
    kind = kind_at(tasks, as_text("split", split))
    return {
        "format_version": RUN_FORMAT_VERSION,
        "prompt": load_prompt(kind, view, prompt, costs).record(),
        "view": view,
        "dataset": {"split": split, "sha256": split_sha256(tasks, split)},
    }


def plan_run(
    tasks: StrPath,
    folder: Path,
    *,
    model: str,
    libraries: Mapping[str, str],
    split: str = "test",
    limit: int | None = None,
    samples: int = 1,
    temperature: float | None = None,
    max_tokens: int | None = None,
    extra_body: Mapping[str, Any] | None = None,
    group: str | None = None,
    train_seed: int | None = None,
    preregistration: StrPath | None = None,
    checkpoint: str | None = None,
    runtime: str | None = None,
    hardware: str | None = None,
    input_price: Price | None = None,
    output_price: Price | None = None,
    **template_options: Any,
) -> RunPlan:
    """Check the options of `run`, and plan the run that starts or goes on in `folder`.

    `libraries` are versions for the record. A run that goes on keeps its version of the prompt.
    """
    samples = as_whole_number("samples", samples, 1)
    limit = None if limit is None else as_whole_number("limit", limit, 1)
    if isinstance(train_seed, Integral) and not isinstance(train_seed, bool):
        train_seed = int(train_seed)
    if not model:
        raise InputError("the model needs a name")
    kind, asked = kind_at(tasks, as_text("split", split)), stored_tasks(tasks, split)
    template = request_template(
        kind,
        lambda columns: islice(asked(columns), limit),
        stored_tasks(tasks, "train"),
        resumed=record_to_resume(folder),
        **template_options,
    )
    if template.desk and samples > 1:
        raise InputError("work at a desk is not put to a vote: for its spread, make several runs")
    ids = [task["id"] for task in islice(asked(template.prompt.columns), limit)]
    if repeated := [task_id for task_id, count in Counter(ids).items() if count > 1]:
        raise InputError(f"duplicate ids: {', '.join(repeated[:10])}", tasks)
    record = {
        "format_version": RUN_FORMAT_VERSION,
        **template.record,
        "dataset": {"split": split, "sha256": split_sha256(tasks, split)},
        "model": model,
        "samples": samples,
        **_decoding_settings(temperature, max_tokens, extra_body),
        "group": group,
        "train_seed": train_seed,
        "preregistration_sha256": preregistration_sha256(preregistration),
        "stated": {"checkpoint": checkpoint, "runtime": runtime, "hardware": hardware},
        "prices": _prices(input_price, output_price),
        "versions": {
            "reconbench": version("reconbench"),
            **libraries,
            "python": platform.python_version(),
        },
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "ids": None if limit is None else ids,
    }
    for key, option in (("response_format", "answer_schema"), ("tools", "tools")):
        if option in record and key in (record["extra_body"] or {}):
            flag = option.replace("_", "-")
            raise InputError(f"{key} is given twice: by --{flag} and in the extra body")
    for name, value in checked_record(record).items():
        if without_credentials(value) != value:
            cause = f"`{name}` holds a key or a password, and would be recorded: take it out"
            raise InputError(cause)
    return RunPlan(tasks, template, record, ids)


def _decoding_settings(
    temperature: float | None, max_tokens: int | None, extra_body: Mapping[str, Any] | None
) -> dict[str, Any]:
    """Return these three keys of the record. The first two move out of `extra_body`, if there."""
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


def _prices(input_price: Price | None, output_price: Price | None) -> dict[str, str] | None:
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
