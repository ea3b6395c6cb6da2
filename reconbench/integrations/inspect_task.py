"""`inspect eval reconbench/reconcile`. Inspect finds `reconbench/desk` through this module too."""

import json
from contextlib import suppress
from typing import Any

from reconbench.errors import InputError, import_extra

import_extra("inspect_ai", "inspect")

# ruff: noqa: E402
from inspect_ai import Epochs, Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import GenerateConfig, ResponseSchema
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
from inspect_ai.solver import TaskState, generate
from inspect_ai.util import JSONSchema

from reconbench.integrations.inspect_desk import chat_of
from reconbench.integrations.inspect_desk import desk as desk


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
    # Inspect imports this module for each of its commands, so the generator loads only here.
    from reconbench.integrations.harness import prepare

    setting, tasks, record = prepare(
        dataset,
        seed=dataset_seed,
        split=split,
        view=view,
        prompt=prompt,
        group=group,
        train_seed=train_seed,
        preregistration=preregistration,
        recipe=recipe,
        costs=costs,
        shots=shots,
        shots_from=shots_from,
        shots_seed=shots_seed,
        answer_schema=answer_schema,
    )
    kind, wanted = setting.wording.kind, setting.response_format
    samples = [
        Sample(
            id=row["id"],
            input=chat_of(setting.wording.messages(row)),
            target=kind.prompting.target(row),
        )
        for row in tasks
    ]
    return Task(
        dataset=MemoryDataset(samples, name=f"reconbench {split}"),
        solver=generate(),
        scorer=label(kind.name),
        config=GenerateConfig(response_schema=_response_schema(wanted) if wanted else None),
        epochs=Epochs(1, label_vote()),
        # Otherwise a refused request would leave the denominator.
        score_on_error=True,
        version=record["prompt"]["version"] or 0,
        metadata={"reconbench": record, "reconbench_kind": kind.name},
    )


def _response_schema(response_format: dict[str, Any]) -> ResponseSchema:
    """Inspect passes it to each provider, but keeps only a part of JSON Schema."""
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
        from reconbench.registry import kind_named

        facts = [_facts(sample.score) for sample in scores]
        kind = kind_named(facts[0]["kind"])
        votes = [(one["label"], kind.prompting.vote(one["requests"])) for one in facts]
        failed = sum(not any(each["finish_reason"] for each in one["requests"]) for one in facts)
        return {**harness.figures_if(failed < len(facts), kind, votes), "failed_requests": failed}

    return compute


@scorer(metrics=[figures()])
def label(kind: str | None = None) -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        from reconbench.scoring.harness_logs import inspect_request

        return _judged(kind, target.text, [inspect_request(state.output)])

    return score


# Inspect has a "majority" of its own, which votes on right and wrong and not on the label.
@score_reducer(name="reconbench_vote")
def label_vote() -> ScoreReducer:
    """Epochs vote as the samples of `reconbench run` do."""

    def reduce(scores: list[Score]) -> Score:
        first = _facts(scores[0])
        return _judged(
            first.get("kind"), first["label"], [_facts(one)["requests"][0] for one in scores]
        )

    return reduce


def _judged(kind_name: str | None, target: str, requests: list[dict[str, Any]]) -> Score:
    from reconbench.registry import kind_named

    kind = kind_named(kind_name)
    vote = kind.prompting.vote(requests)
    is_right = kind.prompting.outcome(kind.prompting.graded_columns(target), vote.answer).right[0]
    return Score(
        value=NOANSWER if vote.answer is None else CORRECT if is_right else INCORRECT,
        answer=vote.answer if isinstance(vote.answer, str | None) else json.dumps(vote.answer),
        metadata={
            "kind": kind.name,
            "label": target,
            "requests": requests,
            "output": vote.output,
            "confidence": vote.confidence,
            "answer_column": kind.answer_column,
            "answer": vote.answer,
        },
    )


def _facts(score: Score) -> dict[str, Any]:
    return score.metadata or {}
