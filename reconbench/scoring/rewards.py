"""`grade`: one task and one reply. The reward functions and the harnesses all call it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from reconbench.arguments import as_mapping
from reconbench.errors import InputError
from reconbench.registry import Kind, Row, kind_of
from reconbench.scoring.predictions import Prediction, Predictions
from reconbench.scoring.results import CaseResult
from reconbench.storage.rows import as_task


@dataclass(frozen=True)
class Grade:
    """How one reply did on one task.

    `reward` is the task's skill: 1 if all is `right`, and less by the `cost` of its `cases`, in
    reviews. `answer` is what was read in the reply, or None. `wrong_cases` lists the errors,
    costliest first, with both answers and the evidence.
    """

    reward: float
    cost: float
    right: bool
    cases: int
    answer: Any
    _find_wrong_cases: Callable[[], Iterator[CaseResult]] = field(repr=False, compare=False)

    # On first use, since the evidence takes longer than the reward.
    @cached_property
    def wrong_cases(self) -> list[CaseResult]:
        return list(self._find_wrong_cases())


class Rewards(ABC):
    """A kind's `rewards` part. A task may hold the `shared_columns` of its training set."""

    # The figures that a harness reports. The YAML file of the kind's lm-eval task lists the same.
    harness_metrics: Sequence[str]
    # The names of the `shared_columns`.
    shared: Sequence[str] = ()

    @abstractmethod
    def reference_cost(self, task: Row, cases: int, costs: Mapping[str, float]) -> float:
        """Return the cost at which a task of so many cases has a reward of 0."""

    @abstractmethod
    def teaching_reward(self, task: Row, grade: Grade) -> float:
        """Return what `reconbench.reward` gives."""

    def shared_columns(self, tasks: Iterable[Any]) -> dict[str, Any]:
        """Return what the rewards need to know of a whole split, as columns for each row."""
        return {}

    def batch_columns(self, tasks: Sequence[Row], class_mix: Row | None) -> dict[str, Any]:
        """Return the shared columns that follow from a batch, and from a caller's `class_mix`."""
        return {}


def grade(task: Row, reply: Any, *, costs: Mapping[str, float] | None = None) -> Grade:
    """Grade one reply to one task, as `score` would.

    `task` is a task, or a row of a "grpo" export. `reply` is a model's text, its chat messages,
    an answer that is already parsed, or the `Desk` at which an agent worked. `costs` are `score`'s.
    """
    row = as_mapping("task", task)
    kind = kind_of(row)
    row = {"id": "", **as_task(row, required=[kind.answer_column])}
    grader, answer = kind.grader, _answer_in(reply, kind)
    options = grader.options(costs)
    outcomes = grader.outcomes(
        [row], Predictions("reply", {row["id"]: Prediction(answer)}), options
    )
    cost, cases = float(outcomes.cost[0]), len(outcomes.cases)
    reward = 1 - cost / kind.rewards.reference_cost(row, cases, options.costs)
    right = bool(outcomes.right[0])
    return Grade(reward, cost, right, cases, answer, lambda: grader.wrong_cases([row], outcomes))


def grading_row(kind: Kind, task: Row, costs: Mapping[str, float] | None) -> dict[str, Any]:
    """Return all that an adapter keeps of a task for `grade`, with the costs that were stated."""
    names = ("kind", kind.answer_column, *kind.grader.graded_columns)
    return {name: task[name] for name in names if name in task} | {"costs": costs}


def _answer_in(reply: Any, kind: Kind) -> Any:
    desk = kind.prompting.desk
    if desk and isinstance(reply, desk.desk_class):
        return reply.answer
    if isinstance(reply, Mapping) and reply.keys().isdisjoint(("role", "content", "tool_calls")):
        if kind.answer_column in reply or "output" not in reply:
            return reply.get(kind.answer_column, reply)
        reply = reply["output"]
    return kind.prompting.read_request(_request(reply)).answer


def _request(reply: Any) -> dict[str, Any]:
    """Return text or chat messages as a request. Of several, the model's last one answers."""
    if isinstance(reply, str | None):
        return {"output": reply}
    try:
        turn = [reply] if isinstance(reply, Mapping) else reply
        own = [message for message in turn if message.get("role", "assistant") == "assistant"]
        last = own[-1] if own else {}
        content = last.get("content") or ""
        if not isinstance(content, str):
            content = "".join(part.get("text") or "" for part in content)
        # Not its reasoning: here nothing says whether that was cut off.
        return {"output": content, "tool_calls": last.get("tool_calls")}
    except (AttributeError, TypeError):
        cause = f"a reply must be text, chat messages or a parsed answer, not {reply!r:.60}"
        raise InputError(cause) from None
