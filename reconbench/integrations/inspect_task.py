"""The Inspect tasks `reconbench/reconcile`, `reconbench/desk` and `reconbench/shell`.

Inspect imports this module for each of its commands, so what is slow to load is imported late.
"""

import json
import math
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reconbench.errors import InputError, import_extra
from reconbench.prompts.episode import INTERRUPTED, NO_REPLY, REFUSED, DeskEpisode
from reconbench.prompts.prompting import ParsedReply
from reconbench.registry import Kind, Row, kind_named
from reconbench.storage.answer_file import ANSWER_FILE, answer_text

import_extra("inspect_ai", "inspect")

# ruff: noqa: E402
from inspect_ai import Epochs, Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
    GenerateConfig,
    ResponseSchema,
    get_model,
)
from inspect_ai.scorer import (
    CORRECT,
    INCORRECT,
    NOANSWER,
    Metric,
    SampleScore,
    Score,
    Scorer,
    ScoreReducer,
    Target,
    Value,
    metric,
    score_reducer,
    scorer,
)
from inspect_ai.solver import Generate, Solver, TaskState, generate, solver, use_tools
from inspect_ai.tool import Tool, ToolDef, ToolParams, bash, python
from inspect_ai.util import JSONSchema, OutputLimitExceededError
from inspect_ai.util import sandbox as sandbox_of_sample

if TYPE_CHECKING:
    from reconbench.integrations.harness import HarnessRun

_ROLES: dict[str, Any] = {
    "system": ChatMessageSystem,
    "user": ChatMessageUser,
    "assistant": ChatMessageAssistant,
}
# Without a file of ours, Inspect would build any Dockerfile that lies in the working folder.
_CONTAINER = ("docker", str(Path(__file__).with_name("inspect_compose.yaml")))
_SECONDS_FOR_A_CALL = 300
_MOST_MESSAGES = 200
# Each sample's episode, from its set-up to its score. A sample's own store takes only JSON.
_EPISODES: dict[str, DeskEpisode] = {}


@task
def reconcile(
    dataset: str | None = None,
    dataset_seed: int | None = None,
    split: str = "test",
    view: str = "wire",
    prompt: str = "default",
    group: str | None = None,
    train_seed: int | None = None,
    preregistration: str | None = None,
    recipe: str | None = None,
    costs: dict[str, float] | None = None,
    shots: int = 0,
    shots_from: str | None = None,
    shots_seed: int = 0,
    answer_schema: str | None = None,
) -> Task:
    """Reconcile a ledger with what the bank reported.

    `dataset` is a dataset folder, an export or a file of tasks. Without it, the tasks of
    `dataset_seed` (by default 7) and `recipe` are generated in memory.
    """
    run = _prepare(**locals())
    wanted = run.template.response_format
    return _task(
        run,
        solver=generate(),
        scorer=label(run.kind.name),
        config=GenerateConfig(response_schema=_response_schema(wanted) if wanted else None),
        epochs=Epochs(1, label_vote()),
    )


@task
def desk(
    dataset: str | None = None,
    dataset_seed: int | None = None,
    recipe: str | None = None,
    split: str = "test",
    prompt: str = "default",
    costs: dict[str, float] | None = None,
    max_steps: int | None = None,
    max_history: int | None = None,
    group: str | None = None,
    train_seed: int | None = None,
    preregistration: str | None = None,
) -> Task:
    """Reconcile a month through the desk's tools.

    Without `dataset`, the periods of `dataset_seed` (by default 7) are generated in memory.
    """
    run = _prepare(**locals(), tools=True, default_recipe="periods")
    return _task(run, setup=_desk_setup(run), solver=work_at_desk(), scorer=placed(run.kind.name))


@task
def shell(
    dataset: str | None = None,
    dataset_seed: int | None = None,
    recipe: str | None = None,
    split: str = "test",
    prompt: str = "default",
    costs: dict[str, float] | None = None,
    group: str | None = None,
    train_seed: int | None = None,
    preregistration: str | None = None,
) -> Task:
    """Reconcile a month's files with bash and Python, in a container that has no network.

    Without `dataset`, the periods of `dataset_seed` (by default 7) are generated in memory.
    """
    run = _prepare(**locals(), as_files=True, default_recipe="periods")
    return _task(
        run,
        _with_files,
        sandbox=_CONTAINER,
        setup=use_tools(bash(_SECONDS_FOR_A_CALL), python(_SECONDS_FOR_A_CALL)),
        solver=generate(),
        scorer=answer_file(run.kind.name),
        epochs=Epochs(1, label_vote()),
        message_limit=_MOST_MESSAGES,
    )


def _prepare(**options: Any) -> "HarnessRun":
    from reconbench.integrations.harness import prepare

    return prepare(**options)


def _in_messages(run: "HarnessRun", row: Row) -> dict[str, Any]:
    return {"input": _chat(run.template.prompt.messages(row))}


def _task(
    run: "HarnessRun",
    shown: Callable[["HarnessRun", Row], dict[str, Any]] = _in_messages,
    **options: Any,
) -> Task:
    samples = [Sample(id=row["id"], target=run.target(row), **shown(run, row)) for row in run.tasks]
    return Task(
        dataset=MemoryDataset(samples, name=f"reconbench {run.record['dataset']['split']}"),
        # Otherwise a refused request would leave the denominator.
        score_on_error=True,
        version=run.template.prompt.version or 0,
        metadata={"reconbench": run.record, "reconbench_kind": run.kind.name},
        **options,
    )


def _chat(messages: Sequence[Mapping[str, Any]]) -> list[ChatMessage]:
    return [_ROLES[message["role"]](content=message["content"]) for message in messages]


def _score(kind: Kind, target: str, answer: Any, facts: Mapping[str, Any]) -> Score:
    """Grade one answer. The metrics and `reconbench score` read `facts` back from the log."""
    from reconbench.integrations.harness import task_of
    from reconbench.scoring.rewards import grade

    graded = grade(task_of(kind, target), {kind.answer_column: answer})
    return Score(
        value=NOANSWER if answer is None else CORRECT if graded.right else INCORRECT,
        answer=answer if isinstance(answer, str | None) else json.dumps(answer),
        metadata={"kind": kind.name, "answer": answer, **facts},
    )


def _facts(score: Score) -> dict[str, Any]:
    return score.metadata or {}


# One question for each task. Stored logs hold the names of the solvers, scorers and metrics.


def _response_schema(response_format: dict[str, Any]) -> ResponseSchema:
    """Convert an answer schema, or refuse it: Inspect knows only a part of JSON Schema."""
    wrapper = response_format["json_schema"]
    with suppress(ValueError):
        schema = JSONSchema.model_validate(wrapper["schema"])
        if schema.model_dump(exclude_none=True) == wrapper["schema"]:
            return ResponseSchema(
                name=wrapper["name"], json_schema=schema, strict=wrapper.get("strict")
            )
    raise InputError("Inspect would drop a part of this answer schema; use `reconbench run`")


@metric
def figures() -> Metric:
    def compute(scores: list[SampleScore]) -> Value:
        from reconbench.integrations import harness

        if not scores:  # Inspect asks before the first task is done.
            return math.nan
        facts = [_facts(sample.score) for sample in scores]
        kind, targets = kind_named(facts[0]["kind"]), [one["label"] for one in facts]
        replies = [kind.prompting.vote(one["requests"]) for one in facts]
        failed = sum(not any(each["finish_reason"] for each in one["requests"]) for one in facts)
        values = harness.figures(kind, targets, replies, has_replies=failed < len(facts))
        return {**values, "failed_requests": failed}

    return compute


@scorer(metrics=[figures()])
def label(kind: str | None = None) -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        from reconbench.scoring.harness_logs import inspect_request

        return _score_vote(kind_named(kind), target.text, [inspect_request(state.output)])

    return score


# Inspect has a "majority" of its own, which votes on right and wrong and not on the label.
@score_reducer(name="reconbench_vote")
def label_vote() -> ScoreReducer:
    """Let epochs vote as the samples of `reconbench run` do."""

    def reduce(scores: list[Score]) -> Score:
        first, requests = _facts(scores[0]), [_facts(one)["requests"][0] for one in scores]
        return _score_vote(kind_named(first.get("kind")), first["label"], requests)

    return reduce


def _score_vote(kind: Kind, target: str, requests: list[dict[str, Any]]) -> Score:
    vote = kind.prompting.vote(requests)
    facts = {
        "label": target,
        "requests": requests,
        "output": vote.output,
        "confidence": vote.confidence,
        "answer_column": kind.answer_column,
    }
    return _score(kind, target, vote.answer, facts)


# Work in a sandbox.


def _with_files(run: "HarnessRun", row: Row) -> dict[str, Any]:
    text, files = run.workspace(row)
    # Inspect would take plain text for a path or a URL, if it looked like one.
    urls = {
        name: f"data:text/plain;base64,{b64encode(content.encode()).decode()}"
        for name, content in files.items()
    }
    return {"input": text, "files": urls}


@scorer(metrics=[figures()])
def answer_file(kind: str | None = None) -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        from reconbench.scoring.harness_logs import inspect_request

        ending = inspect_request(state.output)["finish_reason"] and "stop"
        request = {"output": None, "finish_reason": ending, "error": None}
        try:
            content = await sandbox_of_sample().read_file(ANSWER_FILE, text=False)
            request["output"] = answer_text(content)
        except (OSError, OutputLimitExceededError):
            request["error"] = f"the agent left no {ANSWER_FILE}"
        return _score_vote(kind_named(kind), target.text, [request])

    return score


# Work at a desk.


def _desk_setup(run: "HarnessRun") -> Solver:
    settings, tasks = run.template.desk, {row["id"]: row for row in run.tasks}

    @solver
    def lay_out() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            assert settings
            row = tasks[state.sample_id]
            episode = DeskEpisode(row, run.template.prompt.messages(row), settings)
            _EPISODES[state.uuid] = episode
            state.messages = _chat(episode.opening)
            state.tools = [_tool(episode, function) for function in settings.functions]
            return state

        return solve

    return lay_out()


def _tool(episode: DeskEpisode, function: Mapping[str, Any]) -> Tool:
    async def execute(**kwargs: Any) -> str:
        return episode.desk(function["name"], kwargs)

    parameters = ToolParams.model_validate(function["parameters"])
    return ToolDef(execute, function["name"], function["description"], parameters).as_tool()


@solver
def work_at_desk() -> Solver:
    """Run the loop of `run --tools`. Inspect's own would answer a bad call without counting it."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        from reconbench.runner.chat_api import LONGEST_ERROR, rejects_a_call

        episode = _EPISODES[state.uuid]
        while not episode.is_over:
            opening, turns = episode.visible_messages()
            episode.interrupted = NO_REPLY  # It stands if the request raises.
            try:
                state.output = await get_model().generate([*_chat(opening), *turns], state.tools)
            except RuntimeError as error:
                # Its last line is the server's error, and the others quote the request.
                if not rejects_a_call(why := str(error).rpartition("\n")[2]):
                    raise
                told = _chat(episode.reject_call(why[:LONGEST_ERROR]))
                episode.remember(told, [told[-1].text])
                state.messages.extend(told)
                continue
            is_refused = state.output.stop_reason in ("model_length", "content_filter")
            episode.interrupted = REFUSED if is_refused else None
            if is_refused:
                break
            state.messages.extend(_take_turn(episode, state.output.message))
        return state

    return solve


def _take_turn(episode: DeskEpisode, said: ChatMessageAssistant) -> list[ChatMessage]:
    """Make the calls in a model's message, and return that message with what answers it."""
    calls = said.tool_calls or []
    written = ["{" if call.parse_error else json.dumps(call.arguments) for call in calls]
    results = episode.answer_calls(
        [(call.function, text) for call, text in zip(calls, written, strict=True)]
    )
    answers: list[ChatMessage] = [
        ChatMessageTool(content=result, tool_call_id=call.id, function=call.function)
        for call, result in zip(calls, results, strict=True)
    ]
    turn = [said, *(answers or [ChatMessageUser(content=episode.settings.type.nudge)])]
    reasoning = (getattr(part, "reasoning", "") for part in said.content_list)
    episode.remember(turn, [said.text, *reasoning, *written, *results])
    return turn


@metric(scores="unreduced")
def desk_figures() -> Metric:
    def compute(scores: list[SampleScore]) -> Value:
        from reconbench.integrations import harness

        facts = [_facts(sample.score) for sample in scores]
        kind, targets = kind_named(facts[0]["kind"]), [one["target"] for one in facts]
        replies = [ParsedReply(one["answer"], None, False, None) for one in facts]
        failed = sum(one["ended"] in INTERRUPTED for one in facts)
        steps = sum(one["steps"] for one in facts) / len(facts)
        has_replies = bool(steps) or failed < len(facts)
        values = harness.figures(kind, targets, replies, has_replies=has_replies)
        return {**values, "failed_requests": failed, "steps": steps}

    return compute


@scorer(metrics=[desk_figures()])
def placed(kind: str | None = None) -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        if state.uuid not in _EPISODES:
            raise RuntimeError("the desk is gone; to score a log again, use `reconbench score`")
        outcome = _EPISODES.pop(state.uuid).outcome()
        facts = {**outcome, "target": target.text}
        return _score(kind_named(kind), target.text, outcome["answer"], facts)

    return score
