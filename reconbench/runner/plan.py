"""What a run is to ask, and its record, however the requests then travel."""

import platform
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import islice
from numbers import Integral
from typing import Any

from reconbench.arguments import as_text, as_whole_number
from reconbench.errors import InputError
from reconbench.kinds.period.desk import Desk
from reconbench.prompts.setting import Setting, setting_of, stored
from reconbench.runner import record as settings
from reconbench.storage.jsonl import StrPath
from reconbench.storage.runs import RUN_FORMAT_VERSION, checked_record, preregistration_sha256
from reconbench.storage.tasks import kind_at, split_sha256


@dataclass(frozen=True)
class RunPlan:
    source: StrPath
    setting: Setting
    record: dict[str, Any]
    ids: list[str]

    def tasks(self) -> Iterator[Any]:
        read = stored(self.source, self.record["dataset"]["split"])
        return islice(read(self.setting.wording.columns), len(self.ids))

    def body(self) -> dict[str, Any]:
        """All of a request but its messages."""
        body = settings.request_body(self.record)
        if self.setting.response_format:
            body["response_format"] = self.setting.response_format
        if self.setting.desk:
            body["tools"] = Desk.schemas
        return body


def plan_run(
    tasks: StrPath,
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
    input_price: settings.Price | None = None,
    output_price: settings.Price | None = None,
    **asking: Any,
) -> RunPlan:
    """`asking` are the options of `setting_of`. `libraries` are versions for the record."""
    samples = as_whole_number("samples", samples, 1)
    limit = None if limit is None else as_whole_number("limit", limit, 1)
    if isinstance(train_seed, Integral) and not isinstance(train_seed, bool):
        train_seed = int(train_seed)
    if not model:
        raise InputError("the model needs a name")
    kind, asked = kind_at(tasks, as_text("split", split)), stored(tasks, split)
    setting = setting_of(
        kind, lambda columns: islice(asked(columns), limit), stored(tasks, "train"), **asking
    )
    if setting.desk and samples > 1:
        raise InputError("work at a desk is not put to a vote: for its spread, make several runs")
    ids = [task["id"] for task in islice(asked(setting.wording.columns), limit)]
    if repeated := [task_id for task_id, count in Counter(ids).items() if count > 1]:
        raise InputError(f"duplicate ids: {', '.join(repeated[:10])}", tasks)
    record = {
        "format_version": RUN_FORMAT_VERSION,
        **setting.record,
        "dataset": {"split": split, "sha256": split_sha256(tasks, split)},
        "model": model,
        "samples": samples,
        **settings.decoding(temperature, max_tokens, extra_body),
        "group": group,
        "train_seed": train_seed,
        "preregistration_sha256": preregistration_sha256(preregistration),
        "stated": {"checkpoint": checkpoint, "runtime": runtime, "hardware": hardware},
        "prices": settings.prices(input_price, output_price),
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
    return RunPlan(tasks, setting, checked_record(record), ids)
