"""pass@k and pass^k, for a run that asked each task several times."""

from collections.abc import Sequence
from math import comb

import numpy as np

from reconbench.prompts.replies import answer_texts
from reconbench.registry import Row, kind_of
from reconbench.scoring.intervals import Floats, Integers, Sampling, estimate, mean, proportion
from reconbench.scoring.outcomes import ScoringOptions
from reconbench.scoring.predictions import Prediction, Predictions
from reconbench.scoring.results import PassRates


def _samples(row: Prediction | None) -> Sequence[Row]:
    """Return a task's replies, unless they are an agent's turns or a mere record of usage."""
    if row is None or row.ended is not None or row.steps is not None:
        return ()
    are_text = all(isinstance(reply.get("output"), str | None) for reply in row.replies)
    return row.replies if are_text and any(any(answer_texts(one)) for one in row.replies) else ()


def pass_rates(
    tasks: Sequence[Row], run: Predictions, options: ScoringOptions, sampling: Sampling
) -> list[PassRates]:
    """Return the rates for k = 1, 2, 4, ... and for all samples. A missing sample is wrong."""
    kind = kind_of(tasks[0])
    samples = {task["id"]: _samples(run.rows.get(task["id"])) for task in tasks}
    n = max(map(len, samples.values()))
    if n < 2:
        return []
    right = np.zeros(len(tasks), dtype=np.int64)
    for at in range(n):
        rows = {
            task_id: Prediction(kind.prompting.read_request(replies[at]).answer)
            for task_id, replies in samples.items()
            if at < len(replies)
        }
        right += kind.grader.outcomes(tasks, Predictions(run.name, rows), options).right

    def all_among(counts: Integers, k: int) -> Floats:
        """Return the chance that k of the n samples, drawn at random, are all among `counts`."""
        return np.array([comb(count, k) / comb(n, k) for count in counts.tolist()])

    rates: list[PassRates] = []
    for k in sorted({min(2**power, n) for power in range(n.bit_length() + 1)}):
        chances = {"some": 1 - all_among(n - right, k), "all": all_among(right, k)}
        # Of all n samples the chance is 0 or 1, so the figure is a share of tasks.
        found = estimate(
            {key: proportion(one == 1) if k == n else mean(one) for key, one in chances.items()},
            sampling,
        )
        rates.append({"k": k, "pass_at_k": found["some"], "pass_all_k": found["all"]})
    return rates
