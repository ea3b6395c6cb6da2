"""`inspect eval reconbench/reconcile`. docs/integrations.md describes it."""

from typing import Any

from reconbench.errors import import_extra
from reconbench.prompts import PROMPTS, messages, vote

import_extra("inspect_ai", "inspect")

# ruff: noqa: E402
from inspect_ai import Epochs, Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import ChatMessage, ChatMessageSystem, ChatMessageUser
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
) -> Task:
    """Label a ledger record against a bank statement.

    `dataset` is a dataset folder, an export or a file of tasks. Without it, the tasks of
    `dataset_seed` (by default 7) are generated in memory.
    """
    # Inspect imports this module for each of its commands, so the generator loads only here.
    from reconbench.integrations.harness import prepare

    tasks, record = prepare(
        dataset,
        seed=dataset_seed,
        split=split,
        view=view,
        prompt=prompt,
        group=group,
        train_seed=train_seed,
        preregistration=preregistration,
    )
    samples = []
    for row in tasks:
        system, user = (turn["content"] for turn in messages(row, view=view, prompt=prompt))
        turns: list[ChatMessage] = [
            ChatMessageSystem(content=system),
            ChatMessageUser(content=user),
        ]
        samples.append(Sample(id=row["id"], input=turns, target=row["label"]))
    return Task(
        dataset=MemoryDataset(samples, name=f"reconbench {split}"),
        solver=generate(),
        scorer=label(),
        epochs=Epochs(1, label_vote()),
        # Otherwise a refused request would leave the denominator.
        score_on_error=True,
        version=PROMPTS[prompt].version,
        metadata={"reconbench": record},
    )


@metric
def figures() -> Metric:
    def compute(scores: list[SampleScore]) -> Value:
        from reconbench.integrations import harness

        return harness.figures([_facts(sample.score) for sample in scores])

    return compute


@scorer(metrics=[figures()])
def label() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        return _judged(target.text, [state.output.completion])

    return score


# Inspect has a "majority" of its own, which votes on right and wrong and not on the label.
@score_reducer(name="reconbench_vote")
def label_vote() -> ScoreReducer:
    """Epochs vote as the samples of `reconbench run` do."""

    def reduce(scores: list[Score]) -> Score:
        return _judged(_facts(scores[0])["label"], [_facts(one)["output"] for one in scores])

    return reduce


def _judged(truth: str, outputs: list[str]) -> Score:
    answer, output = vote(outputs)
    return Score(
        value=CORRECT if answer.label == truth else INCORRECT if answer.label else NOANSWER,
        answer=answer.label,
        metadata={"label": truth, "output": output, "confidence": answer.confidence},
    )


def _facts(score: Score) -> dict[str, Any]:
    return score.metadata or {}
