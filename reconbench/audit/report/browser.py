"""The cases that the page's browser holds: some of each class, and of each system's errors."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, islice, zip_longest
from typing import Any

import numpy as np

from reconbench.audit.report.case_views import CaseViews
from reconbench.audit.study import Study
from reconbench.audit.systems import Run
from reconbench.kinds.pair.audit.cases import PairViews
from reconbench.kinds.period.audit.cases import PeriodViews
from reconbench.scoring.intervals import Mask

_VIEWS: dict[str, type[CaseViews]] = {"pair": PairViews, "period": PeriodViews}
_MOST_BY_CLASS = 200
# Of one system in one class. Past the first of each, errors are added until the page is full.
_MOST_ERRORS = 10
_FULL_PAGE = 260


def browser_data(study: Study, names: Sequence[str]) -> dict[str, Any]:
    known = {
        run.name: run for one in (*study.systems, *study.baselines.values()) for run in one.runs
    }
    runs = [known[name] for name in names]
    views = _VIEWS[study.tasks.grader.kind](study, runs)
    cases = views.cases()
    task_of = np.array([at for at, _ in cases], dtype=np.int64)
    class_of = np.array([name for _, name in cases], dtype=str)
    classes = {name: class_of == name for name in views.classes if name in class_of}
    wrong = [study.kind.wrong_cases(run.outcomes) & run.given[task_of] for run in runs]
    is_run = [study.cards[name]["kind"] == "run" for name in names]

    can_show = np.array([views.can_show(task) for task in study.tasks.rows])[task_of]
    order = _order(runs, wrong, is_run, task_of)
    members = [order[(inside & can_show)[order]] for inside in classes.values()]
    return {
        "unit": study.kind.case_word,
        "class_title": views.class_title,
        "totals": {name: int(inside.sum()) for name, inside in classes.items()},
        "systems": [
            {"name": name, "errors": dict(sorted(Counter(class_of[mask].tolist()).items()))}
            for name, mask in zip(names, wrong, strict=True)
        ],
        "cases": [views.view(place) for place in _sample(members, wrong)],
    }


def _order(runs: Sequence[Run], wrong: Sequence[Mask], is_run: Sequence[bool], task_of: Any) -> Any:
    """Cases that more runs were given, then got wrong, come first; then each task's in turn."""
    given, missed = np.zeros(len(task_of), dtype=int), np.zeros(len(task_of), dtype=bool)
    for run, mask, counts in zip(runs, wrong, is_run, strict=True):
        if counts:
            given += run.given[task_of]
            missed |= mask
    place_in_task = np.arange(len(task_of)) - np.searchsorted(task_of, task_of)
    return np.lexsort((task_of, place_in_task, ~missed, -given))


def _in_turn(lists: Iterable[Iterable[int]]) -> Iterable[int]:
    return (int(one) for one in chain.from_iterable(zip_longest(*lists)) if one is not None)


def _sample(members: Sequence[Any], wrong: Sequence[Mask]) -> list[int]:
    """`members` are each class's cases, in order."""
    chosen = dict.fromkeys(islice(_in_turn(members), _MOST_BY_CLASS))
    errors = [cases[mask[cases]].tolist() for mask in wrong for cases in members]
    for wanted in range(1, _MOST_ERRORS + 1):
        for cases in errors:
            if wanted > 1 and len(chosen) >= _FULL_PAGE:
                return list(chosen)
            if sum(map(chosen.__contains__, cases)) < min(wanted, len(cases)):
                chosen[next(one for one in cases if one not in chosen)] = None
    return list(chosen)
