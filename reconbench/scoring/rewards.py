"""Grades answers one by one, for the reward functions and the harnesses."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from reconbench.errors import InputError
from reconbench.registry import Kind, Row
from reconbench.scoring.predictions import Prediction, Predictions
from reconbench.storage.rows import BadValueError


class Grade(NamedTuple):
    """How an `answer`, which may be None, did on the `cases` of one task, against its `truth`."""

    truth: Any
    answer: Any
    right: bool
    cost: float
    cases: int


class Rewards(ABC):
    """A kind's `rewards` part. `class_mix` is the caller's count or share of each class."""

    # The figures that a harness reports. The YAML file of the kind's lm-eval task lists the same.
    harness_metrics: Sequence[str]

    @abstractmethod
    def rewards(
        self, grades: Sequence[Grade], class_mix: Mapping[str, float] | None
    ) -> list[float]:
        """Return what `reconbench.reward` gives for each grade."""

    @abstractmethod
    def reference_costs(
        self,
        grades: Sequence[Grade],
        costs: Mapping[str, float],
        class_mix: Mapping[str, float] | None,
        columns: Row,
    ) -> list[float]:
        """Return, for each grade, the cost at which its skill is 0. `columns` are the dataset's."""

    def shared_columns(self, tasks: Iterable[Any]) -> dict[str, Any]:
        """Return what `reference_costs` needs of a whole training set, as columns for each row."""
        return {}


def grade(
    kind: Kind,
    truths: Sequence[Any],
    answers: Sequence[Any],
    costs: Mapping[str, float] | None = None,
) -> list[Grade]:
    """Grade each answer, as a reply was read, against a value of the kind's answer column."""
    tasks = bare_tasks(kind, truths)
    if not tasks:
        return []
    rows = {task["id"]: Prediction(answer) for task, answer in zip(tasks, answers, strict=True)}
    outcomes = kind.grader.outcomes(tasks, Predictions("replies", rows), kind.grader.options(costs))
    cases = np.bincount(outcomes.cases["task"], minlength=len(tasks))
    return [
        Grade(task[kind.answer_column], answer, bool(right), float(cost), int(count))
        for task, answer, right, cost, count in zip(
            tasks, answers, outcomes.right, outcomes.cost, cases, strict=True
        )
    ]


def bare_tasks(kind: Kind, truths: Iterable[Any]) -> list[dict[str, Any]]:
    """Return tasks with just an id and the truth, which a table may have kept as JSON text."""
    (column,) = (one for one in kind.columns if one.name == kind.answer_column)
    try:
        return [{"id": str(at), column.name: column.check(one)} for at, one in enumerate(truths)]
    except BadValueError as error:
        raise InputError(f"the column `{column.name}` {error}") from None
