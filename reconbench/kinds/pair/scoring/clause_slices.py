"""The tasks that each clause of the prompt decides, and how runs do on them.

The verifier is imported late, since scoring ids and labels needs none of it.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from reconbench.kinds.pair.scoring.outcomes import ANSWERS, PairOutcomes
from reconbench.scoring.figures import Figure
from reconbench.scoring.grader import Row, UnavailableError
from reconbench.scoring.intervals import Mask, Sampling, estimate, proportion

# Some seconds of work.
_MOST_JUDGED = 50_000


class ClauseSlices:
    """From the column `decided_by`, or else from `fields` and `policy`. Slices overlap."""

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
        """For each clause that decides the task, the label that a solver gives without it."""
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
        """`as_without` is the share of answers that are those of a solver without the clause."""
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
