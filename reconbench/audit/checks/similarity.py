"""Check 1: are test tasks near copies of training tasks, and does a margin rest on them?"""

import numpy as np

from reconbench.audit.findings import FAIL, NOT_MEASURED, PASS, WARN, clear_sign, finding
from reconbench.audit.results import AuditFinding, AuditVerdict, SimilarityToTrain
from reconbench.audit.study import Study
from reconbench.audit.systems import Pairing
from reconbench.contamination.results import NEAR_THRESHOLD
from reconbench.scoring.intervals import Sampling, figure, mean, wilson
from reconbench.scoring.printing import in_full, number

_MOST_NEAR = 0.01
_BINS = 20
_ADVICE = (
    "Remove the copies from train and train again, or score on tasks from a new seed. "
    "`reconbench contamination DIR` lists the copies."
)


def distribution(study: Study) -> SimilarityToTrain | None:
    """Summarise how similar each task is to its nearest training task."""
    neighbours, seed = study.neighbours, study.options.seed
    if not neighbours:
        return None
    values = np.array([one.similarity for one in neighbours])
    counts = np.bincount(np.searchsorted(np.arange(1, _BINS) / _BINS, values, "right"), None, _BINS)
    return {
        "threshold": NEAR_THRESHOLD,
        "mean": figure(mean(values), Sampling(seed)),
        "highest": float(values.max()),
        "histogram": [
            {"low": at / _BINS, "high": (at + 1) / _BINS, "count": int(count)}
            for at, count in enumerate(counts)
        ],
        "near": [
            one._asdict() if study.shows_tasks else {"similarity": one.similarity}
            for one in neighbours
            if one.similarity >= NEAR_THRESHOLD
        ],
    }


def check(study: Study) -> list[AuditFinding]:
    neighbours = study.neighbours
    if not neighbours:
        why = study.absent["similarity"]
        return [finding(NOT_MEASURED, f"The tasks were not compared with train, because {why}.")]
    near = {one.id for one in neighbours if one.similarity >= NEAR_THRESHOLD}
    share = wilson(len(near), len(neighbours))
    sentence = (
        f"{len(near):,} of {len(neighbours):,} {study.kind.task_word}s are near-duplicates of a "
        f"training task, with a similarity of {NEAR_THRESHOLD} or more. The highest similarity is "
        f"{number(max(one.similarity for one in neighbours))}."
    )
    many = len(near) > _MOST_NEAR * len(neighbours)
    verdict: AuditVerdict = FAIL if many else WARN if near else PASS
    return [
        finding(verdict, sentence, "share of near-duplicates", share, advice=_ADVICE),
        *(_margin_without(near, pairing, study.endpoint) for pairing in study.pairings),
    ]


def _margin_without(near: set[str], pairing: Pairing, metric: str) -> AuditFinding:
    rest, measure = pairing.without(near), f"{metric} margin without near-duplicates"
    if not rest.tasks:
        sentence = (
            f"All tasks that {pairing.a.name} and {pairing.b.name} share are near-duplicates."
        )
        return finding(FAIL, sentence, advice=_ADVICE)
    before = pairing.margin(metric)
    if len(rest.tasks) == len(pairing.tasks):
        sentence = f"{pairing.describe_margin(metric, before)}, on tasks with no near-duplicate."
        return finding(PASS, sentence, measure, before, margin=before)
    after = rest.margin(metric)
    verdict: AuditVerdict = PASS
    # A reference that gains from the copies is no fault of the candidate's.
    if clear_sign(pairing.gain(metric)) > 0:
        kept = (after["value"] or 0) / (before["value"] or 1)
        verdict = FAIL if kept < 0.5 else PASS if clear_sign(after) else WARN
    sentence = (
        f"{pairing.describe_margin(metric, before)}. Without the near-duplicates it is "
        f"{in_full(after, signed=True)}."
    )
    return finding(verdict, sentence, measure, after, advice=_ADVICE, margin=before)
