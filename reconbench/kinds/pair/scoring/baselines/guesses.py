"""Baselines that never look at a task."""

import hashlib
from collections.abc import Sequence

from reconbench.scoring.grader import Baseline, Row
from reconbench.scoring.predictions import Prediction


def constant(answer: str) -> Baseline:
    return Baseline(
        f"Answers {answer} to every task",
        lambda train: lambda tasks: [Prediction(answer)] * len(tasks),
        trivial=True,
    )


def _draw_labels(tasks: Sequence[Row]) -> list[Prediction]:
    labels = sorted(task["label"] for task in tasks)
    draws = (hashlib.sha256(b"stratified:" + task["id"].encode()).digest() for task in tasks)
    return [Prediction(labels[int.from_bytes(draw[:8]) % len(labels)]) for draw in draws]


STRATIFIED_RANDOM = Baseline(
    "Draws each answer at random, as often as it is the true label",
    lambda train: _draw_labels,
    trivial=True,
)
