"""`run` asks a model for the answers to a split's tasks, many at once, and records them."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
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
from reconbench.prompts.episode import NO_REPLY, REFUSED, REJECTED_CALL, DeskEpisode, Message
from reconbench.runner.access import DEFAULT_KEY_VARIABLE, read_access
from reconbench.runner.chat_api import Request, is_refused
from reconbench.runner.endpoint import Endpoint
from reconbench.runner.journal import Journal, open_journal
from reconbench.runner.plan import Price, RunPlan, plan_run
from reconbench.runner.results import RunResult
from reconbench.storage.jsonl import StrPath

# The other arguments of `run` say what is asked.
SENDING_OPTIONS = (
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
    input_price: Price | None = None,
    output_price: Price | None = None,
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
    planned = {name: value for name, value in options.items() if name not in SENDING_OPTIONS}
    libraries = {"openai": import_extra("openai", "run").__version__}
    plan = plan_run(folder=folder, libraries=libraries, **planned)
    if access.is_revealed_by(json.dumps(plan.record)):
        raise InputError("an option holds the key, and options are recorded: take it out")

    with open_journal(folder, plan.record, plan.prompt.kind, plan.ids, retry_refused) as journal:
        resumed = len(journal.rows)
        waiting = (task for task in plan.tasks() if task["id"] not in journal.rows)
        tell(resumed, len(plan.ids))
        endpoint = Endpoint(
            access,
            plan.body(),
            at_desk=bool(plan.template.desk),
            timeout=timeout,
            retries=retries,
            adapted=journal.record.get("adapted") or (),
            on_adapting=journal.note_adaptation,
        )
        ask = _work_at_desk if plan.template.desk else _ask_samples

        async def ask_one(task: Any) -> None:
            await ask(task, plan, endpoint, journal)
            tell(len(journal.rows), len(plan.ids))

        _wait_for(_ask_all(waiting, ask_one, endpoint, min(concurrency, len(plan.ids))))
    return journal.summary(str(out), resumed, endpoint.stopped)


def _wait_for(job: Coroutine[Any, Any, None]) -> None:
    """Run `job` to its end. It gets a thread, since a notebook's own event loop is running."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(job)
    try:
        with ThreadPoolExecutor(1) as thread:
            try:
                thread.submit(loop.run_until_complete, task).result()
            finally:
                loop.call_soon_threadsafe(task.cancel)
                thread.submit(loop.run_until_complete, loop.shutdown_asyncgens())
    finally:
        loop.close()


async def _ask_all(
    tasks: Iterator[Any], ask: Callable[[Any], Awaitable[None]], endpoint: Endpoint, at_once: int
) -> None:
    async def work() -> None:
        for task in tasks:
            await ask(task)
            if endpoint.stopped:
                return

    workers = [asyncio.create_task(work()) for _ in range(at_once)]
    try:
        await asyncio.gather(*workers)
    finally:
        for worker in workers:
            worker.cancel()
        await asyncio.gather(*workers, return_exceptions=True)
        await endpoint.close()


async def _ask_samples(task: Any, plan: RunPlan, endpoint: Endpoint, journal: Journal) -> None:
    """Ask for a task's samples one by one, since many servers ignore `n`."""
    task_id, samples = task["id"], plan.record["samples"]
    messages, requests = plan.prompt.messages(task), journal.replies(task_id)
    while len(requests) < samples:
        if endpoint.stopped:
            return
        requests.append(await endpoint.ask(messages, again=journal.was_tried(task_id)))
        if len(requests) < samples:
            journal.save_replies(task_id, requests)
    journal.finish(task_id, requests)


async def _work_at_desk(task: Any, plan: RunPlan, endpoint: Endpoint, journal: Journal) -> None:
    """Hold the conversation on one task. A resume replays the stored turns first."""
    assert plan.template.desk
    episode = DeskEpisode(task, plan.prompt.messages(task), plan.template.desk)
    task_id, requests = task["id"], journal.replies(task["id"])
    for turn, request in enumerate(requests):
        _take_turn(episode, request, turn)
    while not (episode.is_over or (requests and is_refused(requests[-1]))):
        if endpoint.stopped:
            return
        opening, turns = episode.visible_messages()
        request = await endpoint.ask([*opening, *turns], again=journal.was_tried(task_id))
        _take_turn(episode, request, len(requests))
        requests.append(request)
        journal.save_last_reply(task_id, requests)
    if is_refused(requests[-1]):
        episode.interrupted = NO_REPLY if requests[-1].get("retryable") else REFUSED
    journal.finish(task_id, requests, episode.outcome())


def _take_turn(episode: DeskEpisode, request: Request, turn: int) -> None:
    """Make the calls in a reply, add each one's `result` to it, and remember the turn."""
    if is_refused(request):
        return
    calls = request.get("tool_calls") or []
    if [call["name"] for call in calls] == [REJECTED_CALL]:
        told = episode.reject_call(calls[0]["arguments"])
        calls[0]["result"] = told[-1]["content"]
        episode.remember(told, [calls[0]["result"]])
        return
    results = episode.answer_calls([(call["name"], call["arguments"]) for call in calls])
    sent_back = dict(request.get("sent_back") or {})
    extras = sent_back.pop("tool_calls", [])
    # Servers refuse a turn that has neither text nor calls.
    text = request["output"] or (None if calls else "(nothing)")
    said: Message = {"role": "assistant", "content": text, **sent_back}
    answers: list[Message] = []
    for place, (call, result) in enumerate(zip(calls, results, strict=True)):
        call["result"] = result
        function = {"name": call["name"], "arguments": _as_object(call["arguments"])}
        # Mistral's templates want nine letters or digits.
        written = {"id": f"{turn:05x}{place:04x}", "type": "function", "function": function}
        written |= extras[place] if len(extras) == len(calls) else {}
        said.setdefault("tool_calls", []).append(written)
        answers.append({"role": "tool", "tool_call_id": written["id"], "content": result})
    messages = [said, *(answers or [{"role": "user", "content": episode.settings.type.nudge}])]
    reasoning = json.dumps(sent_back) if sent_back else ""
    episode.remember(
        messages, [text or "", reasoning, *(one["arguments"] for one in calls), *results]
    )


def _as_object(arguments: str) -> str:
    """Replace broken arguments, for which a server would refuse all later turns."""
    try:
        return arguments if isinstance(json.loads(arguments), dict) else "{}"
    except (ValueError, RecursionError):
        return "{}"
