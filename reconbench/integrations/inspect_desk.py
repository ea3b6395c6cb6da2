"""`inspect eval reconbench/desk`. docs/agents.md describes it."""

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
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
    Target,
    Value,
    metric,
    scorer,
)
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool, ToolDef, ToolParams

if TYPE_CHECKING:
    from reconbench.prompts.episode import DeskEpisode

_ROLES: dict[str, Any] = {
    "system": ChatMessageSystem,
    "user": ChatMessageUser,
    "assistant": ChatMessageAssistant,
}
# By sample, from its set-up to its score. A sample's own store is logged, and takes only JSON.
_EPISODES: dict[str, "DeskEpisode"] = {}


def chat_of(messages: Sequence[Mapping[str, Any]]) -> list[ChatMessage]:
    return [_ROLES[message["role"]](content=message["content"]) for message in messages]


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
    # Inspect imports this module for each of its commands, so the rest loads only here.
    from reconbench.integrations.harness import prepare
    from reconbench.prompts.episode import DeskEpisode, tool_schemas

    setting, tasks, record = prepare(
        dataset,
        seed=dataset_seed,
        recipe=recipe or (None if dataset else "periods"),
        split=split,
        view="wire",
        prompt=prompt,
        costs=costs,
        tools=True,
        max_steps=max_steps,
        max_history=max_history,
        group=group,
        train_seed=train_seed,
        preregistration=preregistration,
    )
    wording, by_id = setting.wording, {row["id"]: row for row in tasks}

    @solver
    def lay_out() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            assert setting.desk
            row = by_id[state.sample_id]
            episode = _EPISODES[state.uuid] = DeskEpisode(row, wording.messages(row), setting.desk)
            state.messages = chat_of(episode.opening)
            state.tools = [_tool(episode, schema) for schema in tool_schemas()]
            return state

        return solve

    samples = [
        Sample(
            id=row["id"],
            input=chat_of(wording.messages(row)),
            target=wording.kind.prompting.target(row),
        )
        for row in tasks
    ]
    return Task(
        dataset=MemoryDataset(samples, name=f"reconbench {split}"),
        setup=lay_out(),
        solver=work_at_desk(),
        scorer=placed(),
        # Otherwise a refused request would leave the denominator.
        score_on_error=True,
        version=record["tools"]["version"],
        metadata={"reconbench": record, "reconbench_kind": wording.kind.name},
    )


def _tool(episode: "DeskEpisode", schema: Mapping[str, Any]) -> Tool:
    async def execute(**kwargs: Any) -> str:
        return episode.desk(schema["name"], kwargs)

    parameters = ToolParams.model_validate(schema["parameters"])
    return ToolDef(execute, schema["name"], schema["description"], parameters).as_tool()


@solver
def work_at_desk() -> Solver:
    """The loop of `run --tools`. Inspect's own would answer a bad call without counting it."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        from reconbench.prompts.episode import NUDGE
        from reconbench.scoring.predictions import NO_REPLY, REFUSED

        episode = _EPISODES[state.uuid]
        while not episode.is_over:
            opening, turns = episode.shown()
            episode.interrupted = NO_REPLY  # It stands if the request raises.
            state.output = await get_model().generate([*chat_of(opening), *turns], state.tools)
            is_refused = state.output.stop_reason in ("model_length", "content_filter")
            episode.interrupted = REFUSED if is_refused else None
            if is_refused:
                break
            said = state.output.message
            calls = said.tool_calls or []
            written = ["{" if call.parse_error else json.dumps(call.arguments) for call in calls]
            results = episode.answer_calls(
                [(call.function, text) for call, text in zip(calls, written, strict=True)]
            )
            answers: list[ChatMessage] = [
                ChatMessageTool(content=result, tool_call_id=call.id, function=call.function)
                for call, result in zip(calls, results, strict=True)
            ]
            turn = [said, *(answers or [ChatMessageUser(content=NUDGE)])]
            reasoning = (getattr(part, "reasoning", "") for part in said.content_list)
            episode.remember(turn, [said.text, *reasoning, *written, *results])
            state.messages.extend(turn)
        return state

    return solve


@metric(scores="unreduced")
def desk_figures() -> Metric:
    def compute(scores: list[SampleScore]) -> Value:
        from reconbench.integrations import harness
        from reconbench.prompts.prompting import Vote
        from reconbench.registry import kind_named
        from reconbench.scoring.predictions import INTERRUPTED

        facts = [sample.score.metadata or {} for sample in scores]
        votes = [(one["target"], Vote(one["answer"], None, False, None)) for one in facts]
        failed = sum(one["ended"] in INTERRUPTED for one in facts)
        steps = sum(one["steps"] for one in facts) / len(facts)
        has_replies = bool(steps) or failed < len(facts)
        values = harness.figures_if(has_replies, kind_named("period"), votes)
        return {**values, "failed_requests": failed, "steps": steps}

    return compute


@scorer(metrics=[desk_figures()])
def placed() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        from reconbench.registry import kind_named

        if state.uuid not in _EPISODES:
            raise RuntimeError("the desk is gone; to score a log again, use `reconbench score`")
        episode, kind = _EPISODES.pop(state.uuid), kind_named("period")
        outcome = episode.outcome()
        is_right = kind.prompting.outcome(
            kind.prompting.graded_columns(target.text), outcome["answer"]
        ).right[0]
        return Score(
            value=NOANSWER if outcome["answer"] is None else CORRECT if is_right else INCORRECT,
            answer=json.dumps(outcome["answer"]),
            metadata={**outcome, "target": target.text},
        )

    return score
