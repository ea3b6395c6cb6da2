"""All the requests of one task: its samples, or the turns of its work at a desk."""

import json
from typing import Any

from reconbench.kinds.period.desk.episode import NUDGE, DeskEpisode, Message
from reconbench.runner.endpoint import Endpoint
from reconbench.runner.journal import Journal
from reconbench.runner.plan import RunPlan
from reconbench.runner.replies import Request, is_refused
from reconbench.scoring.predictions import NO_REPLY, REFUSED


async def ask_samples(task: Any, plan: RunPlan, endpoint: Endpoint, journal: Journal) -> None:
    """Samples are separate requests, since many servers ignore `n`."""
    task_id, samples = task["id"], plan.record["samples"]
    messages, requests = plan.setting.wording.messages(task), journal.replies(task_id)
    while len(requests) < samples:
        if endpoint.stopped:
            return
        requests.append(await endpoint.ask(messages, again=journal.was_tried(task_id)))
        if len(requests) < samples:
            journal.keep(task_id, requests)
    journal.finish(task_id, requests)


async def work_at_desk(task: Any, plan: RunPlan, endpoint: Endpoint, journal: Journal) -> None:
    """A resume replays the stored turns, which gives the same desk and the same next request."""
    assert plan.setting.desk
    episode = DeskEpisode(task, plan.setting.wording.messages(task), plan.setting.desk)
    task_id, requests = task["id"], journal.replies(task["id"])
    for turn, request in enumerate(requests):
        _take_turn(episode, request, turn)
    while not (episode.is_over or (requests and is_refused(requests[-1]))):
        if endpoint.stopped:
            return
        opening, turns = episode.shown()
        request = await endpoint.ask([*opening, *turns], again=journal.was_tried(task_id))
        _take_turn(episode, request, len(requests))
        requests.append(request)
        journal.add(task_id, requests)
    if is_refused(requests[-1]):
        episode.interrupted = NO_REPLY if requests[-1].get("retryable") else REFUSED
    journal.finish(task_id, requests, episode.outcome())


def _take_turn(episode: DeskEpisode, request: Request, turn: int) -> None:
    """Each of the request's calls gains its `result`."""
    if is_refused(request):
        return
    calls = request.get("tool_calls") or []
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
    messages = [said, *(answers or [{"role": "user", "content": NUDGE}])]
    reasoning = json.dumps(sent_back) if sent_back else ""
    episode.remember(
        messages, [text or "", reasoning, *(one["arguments"] for one in calls), *results]
    )


def _as_object(arguments: str) -> str:
    """Servers parse the history's arguments, and would refuse all later turns for a broken one."""
    try:
        return arguments if isinstance(json.loads(arguments), dict) else "{}"
    except (ValueError, RecursionError):
        return "{}"
