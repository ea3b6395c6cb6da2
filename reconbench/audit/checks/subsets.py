"""Judges whether the tasks of a run on a subset were picked fairly, for checks 3 and 6.

Only the first tasks of a split, as `run --limit` takes them, can't have been picked. Any others
may be a fair sample, or what was left when the errors were dropped. Systems tend to fail on the
same tasks, so such a choice shows in how the baselines do inside the subset and outside it.
"""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from reconbench.arguments import is_number
from reconbench.audit.findings import FAIL, PASS, WARN, finding, percent
from reconbench.audit.results import AuditFinding, AuditVerdict
from reconbench.audit.study import Study
from reconbench.audit.systems import Run, System
from reconbench.scoring.intervals import Floats, Mask, wilson

# The chance that a random sample is taken for a chosen one, by any of the signs.
_FALSE_ALARMS = 0.001
_MOST_FOR_EXACT = 500
_ADVICE = "Run every task, or the first ones with `run --limit N`, and audit that."


def own_subsets(system: System, study: Study) -> list[AuditFinding]:
    """Return a finding for each of the candidate's runs that was not given every task."""
    return [
        _judge(run, system, study, _signs_of_easy_picks)
        for run in system.runs
        if not run.given.all()
    ]


def reference_subsets(system: System, study: Study) -> list[AuditFinding]:
    """Judge a reference's subsets. A margin is on shared tasks, so these can bias it too."""
    ours = [run.given for run in study.systems[0].runs]
    return [
        _judge(run, system, study, _signs_of_unfair_picks)
        for run in system.runs
        if not any((run.given >= given).all() for given in ours)
    ]


def _judge(
    run: Run, system: System, study: Study, signs_of_bias: Callable[..., Iterator[str]]
) -> AuditFinding:
    given, word = run.given, study.kind.task_word
    n, total = int(given.sum()), len(given)

    def found(verdict: AuditVerdict, sentence: str) -> AuditFinding:
        return finding(verdict, sentence, "share of tasks given", wilson(n, total), advice=_ADVICE)

    if given[:n].all():
        return found(PASS, f"{run.name} was given the first {n:,} of {total:,} {word}s.")
    start = f"{run.name} was given {n:,} of {total:,} {word}s, and not the first ones"
    slices, _ = study.tasks.grader.slices(study.tasks.rows)
    for slicing, groups in slices.items():
        inside = [name for name, tasks in groups.items() if given[tasks].all()]
        if slicing != "difficulty" and sum(groups[name].sum() for name in inside) == n:
            which = f"{slicing.replace('_', ' ')} {', '.join(inside)}"
            return found(
                WARN, f"{start}. They are those of {which}, and its figures hold only there."
            )
    if band := _band_of_difficulty(given, study):
        return found(WARN, f"{start}. They are those of {band}, and its figures hold only there.")
    if not _is_by_position(given):
        strata = list(slices.get("class", {}).values()) or [np.ones(total, dtype=bool)]
        if sign := next(signs_of_bias(run, system, study, strata), None):
            return found(FAIL, f"{start}. They look picked by their results: {sign}.")
    return found(WARN, f"{start}. Nothing shows that they were picked fairly.")


def _difficulties(study: Study) -> Floats | None:
    levels = [task.get("difficulty") for task in study.tasks.rows]
    return np.array(levels, dtype=float) if all(is_number(one, 0, 1) for one in levels) else None


def _band_of_difficulty(given: Mask, study: Study) -> str | None:
    """Name the band if the subset is all tasks between two difficulties, or the first of them."""
    if (difficulty := _difficulties(study)) is None:
        return None
    low, high = difficulty[given].min(), difficulty[given].max()
    in_band = given[(low <= difficulty) & (difficulty <= high)]
    return f"difficulty {low:g} to {high:g}" if in_band[: given.sum()].all() else None


def _is_by_position(given: Mask) -> bool:
    """Return whether the subset is one stretch of the split, or every k-th task."""
    return len(set(np.diff(np.flatnonzero(given)))) == 1 and int(given.sum()) > 2


def _signs_of_easy_picks(
    run: Run, system: System, study: Study, strata: Sequence[Mask]
) -> Iterator[str]:
    """Yield each sign that the candidate kept the tasks that it got right."""
    given, word = run.given, study.kind.task_word
    by_others = _right_by_others(system, study)
    limit = _FALSE_ALARMS / (len(by_others) + len(strata) + 1)
    for name, right in by_others.items():
        if _chance_of_excess(right.astype(float), given, strata) < limit:
            yield _inside_and_outside(name, right, given)
    difficulty = _difficulties(study)
    if difficulty is not None and _chance_of_excess(1 - difficulty, given, strata) < limit:
        inside, outside = difficulty[given].mean(), difficulty[~given].mean()
        yield f"their mean difficulty is {inside:.2f}, and that of the rest {outside:.2f}"
    n, total = int(given.sum()), len(given)
    # A sample may well be drawn class by class, but not one that keeps most of the split.
    if 2 * n > total and len({int(given[tasks].sum()) for tasks in strata}) > 2:
        for tasks in strata:
            if _chance_of_excess(tasks.astype(float), given, [np.ones_like(given)]) < limit:
                yield (
                    f"one class is {percent(tasks[given].mean())} of them, and "
                    f"{percent(tasks[~given].mean())} of the rest"
                )
    is_like_a_sample = 4 * n <= total or (2 * n <= total and n % 10 == 0)
    if run.outcomes.right[given].all() and not is_like_a_sample:
        yield f"the run has every one right, and the {total - n:,} other {word}s are scattered"


def _signs_of_unfair_picks(
    run: Run, system: System, study: Study, strata: Sequence[Mask]
) -> Iterator[str]:
    """Yield each sign that a reference was given tasks that favour the candidate."""
    for ours in study.systems[0].runs:
        right = ours.outcomes.right
        within = [tasks & ours.given for tasks in strata]
        if _chance_of_excess(right.astype(float), run.given, within) < _FALSE_ALARMS / 2:
            yield _inside_and_outside(ours.name, right[ours.given], run.given[ours.given])
    # Hard tasks are a fair choice. Only those that the reference gets wrong are not.
    n = int(run.given.sum())
    if n >= study.kind.fewest_tasks and not run.outcomes.right[run.given].any():
        by_others = _right_by_others(system, study)
        for name, right in by_others.items():
            chance = _chance_of_excess((~right).astype(float), run.given, strata)
            if chance < _FALSE_ALARMS / 2 / len(by_others):
                yield f"the run has none right, and {_inside_and_outside(name, right, run.given)}"


def _right_by_others(system: System, study: Study) -> dict[str, Mask]:
    """Return which tasks each baseline, and each other run on all tasks, gets right."""
    others = (*study.baselines.values(), *study.systems)
    runs = (run for other in others if other is not system for run in other.runs)
    return {run.name: run.outcomes.right for run in runs if run.given.all()}


def _inside_and_outside(name: str, right: Mask, given: Mask) -> str:
    inside, outside = percent(right[given].mean()), percent(right[~given].mean())
    return f"{name} gets {inside} of them right, and {outside} of the rest"


def _chance_of_excess(values: Floats, given: Mask, strata: Sequence[Mask]) -> float:
    """Return how often a random draw from each stratum would hold as high a sum of `values`.

    Values lie from 0 to 1. The result is Bernstein's bound, since the normal curve is far too sure
    where few tasks are left out. On few tasks that bound is too cautious, so for values that are
    all 0 or 1 the chance is then exact.
    """
    drawn = [tasks for tasks in strata if 0 < given[tasks].sum() < tasks.sum()]
    excess = variance = 0.0
    for tasks in drawn:
        total, n = int(tasks.sum()), int(given[tasks].sum())
        excess += values[tasks & given].sum() - n * values[tasks].mean()
        variance += n * (total - n) / (total - 1) * values[tasks].var()
    if excess <= 1e-9:
        return 1.0
    if len(values) > _MOST_FOR_EXACT or not np.isin(values, (0, 1)).all():
        return math.exp(-(excess**2) / (2 * (variance + excess / 3)))
    chances, held = np.ones(1), 0
    for tasks in drawn:
        total, n, ones = int(tasks.sum()), int(given[tasks].sum()), int(values[tasks].sum())
        ways = (math.comb(ones, k) * math.comb(total - ones, n - k) for k in range(n + 1))
        chances = np.convolve(chances, [each / math.comb(total, n) for each in ways])
        held += int(values[tasks & given].sum())
    return float(chances[held:].sum())
