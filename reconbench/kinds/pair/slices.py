"""Slices that only pair tasks have: by the clause that decides them, and by held-out layout.

The verifier is imported late, since scoring ids and labels needs none of it.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reconbench.kinds.pair.outcomes import ANSWERS, PairOutcomes
from reconbench.registry import Row
from reconbench.scoring.grader import UnavailableError
from reconbench.scoring.intervals import (
    Mask,
    Sampling,
    Statistic,
    combine,
    estimate,
    figure,
    proportion,
)
from reconbench.scoring.results import Figure

# Working out the clauses of this many tasks takes some seconds.
_MOST_JUDGED = 50_000
SHARED, HELD_OUT = "shared", "held-out"


class ClauseSlices:
    """The tasks whose label each clause of the rules decides. A task can be in several slices.

    They come from the column `decided_by`, or else are worked out from `fields` and `policy`.
    """

    def __init__(self, tasks: Sequence[Row]) -> None:
        self._tasks = tasks
        self._labels: dict[int, dict[str, str]] = {}
        self._has_fields = all("fields" in task and "policy" in task for task in tasks)
        unmarked = sum(task.get("decided_by") is None for task in tasks)
        if unmarked and not self._has_fields:
            raise UnavailableError("the tasks have no decided_by column, nor fields and policy")
        if unmarked > _MOST_JUDGED:
            raise UnavailableError(f"over {_MOST_JUDGED:,} tasks have no decided_by column")
        try:
            from reconbench.verifier.pairs.clauses import CLAUSES
        except ImportError as error:
            raise UnavailableError(f"the verifier needs {error.name}") from None
        masks: defaultdict[str, Mask] = defaultdict(lambda: np.zeros(len(tasks), dtype=bool))
        for at, task in enumerate(tasks):
            stored = task.get("decided_by")
            for name in self._labels_without(at) if stored is None else stored:
                masks[name][at] = True
        order = [*filter(masks.__contains__, CLAUSES), *sorted(masks.keys() - CLAUSES.keys())]
        self.masks = {name: masks[name] for name in order}

    def _labels_without(self, at: int) -> dict[str, str]:
        """Return, for each clause that decides a task, the label of a solver that ignores it."""
        from reconbench.verifier.pairs.ablation import Ablation

        if at not in self._labels:
            task = self._tasks[at]
            try:
                ablation = Ablation(task["fields"], task["policy"])
                self._labels[at] = ablation.deciding() if ablation.label == task["label"] else {}
            except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
                raise UnavailableError(f"the fields of task {task['id']} are malformed") from None
        return self._labels[at]

    def figures(self, outcomes: PairOutcomes, sampling: Sampling) -> dict[str, dict[str, Figure]]:
        """Return each clause's accuracy, and the share answered as if it were ignored."""
        right, found = outcomes.right, {}
        is_wrong = outcomes.answered & ~right
        for name, inside in self.masks.items():
            statistics = {"accuracy": proportion(right, among=inside)}
            if self._has_fields:
                alike = np.zeros_like(inside)
                for at in np.flatnonzero(inside & is_wrong).tolist():
                    alike[at] = self._labels_without(at).get(name) == ANSWERS[outcomes.answer[at]]
                statistics["as_without"] = proportion(alike, among=inside)
            found[name] = estimate(statistics, sampling)
        return found


def layout_slices(tasks: Sequence[Row]) -> dict[str, Mask]:
    """Slice by layout only if one is held out, since a user's `layout` may mean anything."""
    masks = {
        name: np.array(
            [isinstance(one := task.get("layout"), str) and one == name for task in tasks]
        )
        for name in (SHARED, HELD_OUT)
    }
    return {name: mask for name, mask in masks.items() if mask.any() and masks[HELD_OUT].any()}


def gap(statistic: Statistic, layouts: Mapping[str, Mask]) -> Statistic:
    """Return a statistic's value on the held-out tasks minus its value on the shared ones."""
    parts = [
        replace(statistic, columns=statistic.columns * layouts[name][:, None], unseen=None)
        for name in (HELD_OUT, SHARED)
    ]
    return combine(parts, np.subtract, int(layouts[HELD_OUT].sum()))


def accuracy_gap(right: Mask, layouts: Mapping[str, Mask], sampling: Sampling) -> Figure:
    """Return that gap for accuracy, with Newcombe's interval, which holds with no errors too."""
    held, shared = (figure(proportion(right, layouts[one]), sampling) for one in (HELD_OUT, SHARED))
    (a, (a_low, a_high)), (b, (b_low, b_high)) = (
        (one["value"] or 0.0, one["ci"] or (0.0, 1.0)) for one in (held, shared)
    )
    ends = [a - b - math.hypot(a - a_low, b_high - b), a - b + math.hypot(a_high - a, b - b_low)]
    return Figure(value=a - b, n=held["n"], ci=ends)
