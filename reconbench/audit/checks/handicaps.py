"""Judges whether a reference lost tasks to its limits or its server, for check 6.

The same token limit can suit one model and stop another, so equal settings don't rule this out.
"""

from collections import Counter

from reconbench.audit.findings import FAIL, WARN, clear_sign, finding, sign
from reconbench.audit.results import AuditFinding
from reconbench.audit.study import Study
from reconbench.audit.systems import Pairing, Run
from reconbench.prompts.episode import INTERRUPTED, OUT_OF_STEPS
from reconbench.scoring.intervals import wilson
from reconbench.scoring.predictions import Prediction
from reconbench.scoring.printing import in_full

_MOST_LOST = 0.1
_CUT_OFF = "cut off"
# A loss is no handicap if the setting that causes it is the difference under study.
_SETTING_BEHIND = {_CUT_OFF: "max_tokens", OUT_OF_STEPS: "max_steps"}


def handicap(pairing: Pairing, study: Study) -> list[AuditFinding]:
    """Return a finding if the candidate leads a reference that lost tasks which it did not."""
    metric = study.endpoint
    if pairing.b.is_baseline or sign(pairing.gain(metric)) <= 0:
        return []
    shared = {task["id"] for task in pairing.tasks}
    ours = set.intersection(*(set(_lost(run, study)) for run in pairing.a.runs))
    lost = {
        task_id: cause
        for run in pairing.b.runs
        for task_id, cause in _lost(run, study).items()
        if task_id in shared and task_id not in ours
    }
    if not lost:
        return []
    causes = ", ".join(f"{n:,} {cause}" for cause, n in Counter(lost.values()).most_common())
    sentence = (
        f"{pairing.b.name} has no whole reply on {len(lost):,} of {len(shared):,} "
        f"{study.kind.task_word}s where {pairing.a.name} has one ({causes})."
    )
    is_unfair = len(lost) > _MOST_LOST * len(shared)
    if (rest := pairing.without(set(lost))).tasks:
        before, after = pairing.gain(metric), rest.gain(metric)
        is_unfair |= clear_sign(before) > 0 and 2 * (after["value"] or 0) < (before["value"] or 0)
        sentence += (
            f" The gain in {metric} is {in_full(before, signed=True)}, and without those it is "
            f"{in_full(after, signed=True)}."
        )
    advice = (
        f"Resume {pairing.b.name} until every task has its reply, or run both systems with higher "
        "limits. Until then, claim no margin over it."
    )
    share = wilson(len(lost), len(shared))
    return [
        finding(FAIL if is_unfair else WARN, sentence, "share of tasks lost", share, advice=advice)
    ]


def _lost(run: Run, study: Study) -> dict[str, str]:
    """Return the tasks that a run left to a person for want of a whole reply, with the cause."""
    is_left = study.kind.left_to_a_person(run.outcomes) & run.given
    causes = {
        task["id"]: _cause(run.predictions.rows.get(task["id"]))
        for task, left in zip(study.tasks.rows, is_left, strict=True)
        if left
    }
    return {
        task_id: cause
        for task_id, cause in causes.items()
        if cause and _SETTING_BEHIND.get(cause) not in study.varies
    }


def _cause(row: Prediction | None) -> str | None:
    if row is None:
        return "missing"
    if row.ended in (*INTERRUPTED, OUT_OF_STEPS):
        return OUT_OF_STEPS if row.ended == OUT_OF_STEPS else "broken off"
    if row.error:
        return "failed or refused"
    if row.cut_off:
        return _CUT_OFF
    has_spoken = row.answer not in (None, "") or (row.output or "").strip() or row.steps
    return None if has_spoken else "empty"
