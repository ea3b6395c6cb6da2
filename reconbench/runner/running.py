"""`run`: from a split's tasks to a run's folder."""

import json
from collections.abc import Mapping
from typing import Any

from reconbench.arguments import (
    Progress,
    as_flag,
    as_number,
    as_path,
    as_progress,
    as_text,
    as_whole_number,
)
from reconbench.errors import InputError, import_extra
from reconbench.runner import record as settings
from reconbench.runner.access import DEFAULT_KEY_VARIABLE, read_access
from reconbench.runner.conversations import ask_samples, work_at_desk
from reconbench.runner.endpoint import Endpoint
from reconbench.runner.journal import open_journal
from reconbench.runner.plan import plan_run
from reconbench.runner.pool import ask_all, wait_for
from reconbench.runner.results import RunResult
from reconbench.runner.summary import summary
from reconbench.storage.jsonl import StrPath

# The other arguments of `run` say what is asked.
OF_SENDING = (
    *("base_url", "out", "api_key_env", "concurrency", "timeout", "retries", "retry_refused"),
    "progress",
)


def run(
    tasks: StrPath,
    *,
    model: str,
    base_url: str,
    out: StrPath,
    split: str = "test",
    limit: int | None = None,
    view: str = "wire",
    prompt: StrPath = "default",
    costs: Mapping[str, float] | None = None,
    shots: int = 0,
    shots_from: StrPath | None = None,
    shots_seed: int = 0,
    answer_schema: StrPath | None = None,
    tools: bool = False,
    max_steps: int | None = None,
    max_history: int | None = None,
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
    api_key_env: str = DEFAULT_KEY_VARIABLE,
    concurrency: int = 4,
    timeout: float = 600,
    retries: int = 4,
    retry_refused: bool = False,
    progress: Progress | None = None,
) -> RunResult:
    """Ask a model for each task's answer, write the run to the folder `out`, and count the replies.

    The same call resumes a run that stopped. `result["ok"]` is false while requests remain to be
    asked, or if the model replied to none. docs/running.md describes each option.
    """
    options = dict(locals())
    access = read_access(as_text("base_url", base_url), as_text("api_key_env", api_key_env))
    concurrency = as_whole_number("concurrency", concurrency, 1)
    retries, timeout = as_whole_number("retries", retries), as_number("timeout", timeout)
    retry_refused = as_flag("retry_refused", retry_refused)
    folder, tell = as_path("out", out), as_progress(progress)
    if not timeout:
        raise InputError("timeout must be above 0")
    planned = {name: value for name, value in options.items() if name not in OF_SENDING}
    plan = plan_run(libraries={"openai": import_extra("openai", "run").__version__}, **planned)
    if access.is_revealed_by(json.dumps(plan.record)):
        raise InputError("an option holds the key, and options are recorded: take it out")

    kind = plan.setting.wording.kind
    with open_journal(folder, plan.record, kind, plan.ids, retry_refused) as journal:
        resumed = len(journal.rows)
        waiting = (task for task in plan.tasks() if task["id"] not in journal.rows)
        tell(resumed, len(plan.ids))
        endpoint = Endpoint(
            access,
            plan.body(),
            timeout=timeout,
            retries=retries,
            adapted=journal.record.get("adapted") or (),
            on_adapting=journal.note_adaptation,
        )
        ask = work_at_desk if plan.setting.desk else ask_samples

        async def ask_one(task: Any) -> None:
            await ask(task, plan, endpoint, journal)
            tell(len(journal.rows), len(plan.ids))

        wait_for(ask_all(waiting, ask_one, endpoint, min(concurrency, len(plan.ids))))
    return summary(str(out), journal, resumed, endpoint.stopped)
