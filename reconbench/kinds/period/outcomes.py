"""One run's marked periods, as arrays that metrics read."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reconbench.errors import name_some
from reconbench.kinds.period.books import item_weights
from reconbench.kinds.period.claims import ClaimedGroup, claims_of
from reconbench.kinds.period.marking import (
    CLASSES,
    RIGHT,
    VERDICTS,
    MarkedCase,
    MarkedPeriod,
    mark,
    verdict_costs,
)
from reconbench.scoring.grader import Outcomes, Row, ScoringOptions
from reconbench.scoring.intervals import Floats, Integers, Mask, Statistic, ratio
from reconbench.scoring.predictions import Predictions, run_warnings

Records = NDArray[np.void]

# `weight` is by amount, and `confidence` is NaN where none was given.
_EVERY_TABLE = [("period", np.int64), ("weight", np.float64), ("confidence", np.float64)]
# `of_class` indexes CLASSES, and `verdict` VERDICTS. `raised`: the system put a flag on it.
_CASE = np.dtype(
    [
        *_EVERY_TABLE,
        *[(name, np.int64) for name in ("of_class", "verdict")],
        *[(name, np.bool_) for name in ("is_group", "linked", "raised")],
    ]
)
_MATCH = np.dtype([*_EVERY_TABLE, ("right", np.bool_)])


@dataclass(frozen=True)
class PeriodOutcomes(Outcomes):
    """`cases` has a row for each true case, and `matches` one for each group of the system.

    The pieces of an interchangeable group are one match, so that splitting it gains nothing.
    """

    periods: Sequence[MarkedPeriod]
    cases: Records
    matches: Records
    has_amounts: bool
    options: ScoringOptions

    def __len__(self) -> int:
        return len(self.periods)

    def per_period(self, table: Records, values: NDArray[Any] | None = None) -> Floats:
        """The sum of a value over each period's rows of a table; without one, their number."""
        return np.bincount(table["period"], values, len(self)).astype(np.float64)

    def share(self, table: Records, hits: Mask, among: NDArray[Any] | None = None) -> Statistic:
        """The share of a table's rows that are hits. `among` chooses rows, or weighs them."""
        among = np.ones(len(table)) if among is None else among
        below = self.per_period(table, among)
        return replace(
            ratio(self.per_period(table, among * hits), below),
            n=int(np.count_nonzero(among)),
            unseen=np.array([[0.0, 1.0], [1.0, 1.0]]) * usual_size(below),
        )

    def having(self, verdict: str) -> Mask:
        return np.asarray(self.cases["verdict"] == VERDICTS.index(verdict))

    @property
    def right(self) -> Mask:
        return np.asarray(self.per_period(self.cases, ~self.having(RIGHT)) == 0)

    @property
    def cost(self) -> Floats:
        costs = np.array(list(verdict_costs(self.options.costs).values()))
        return self.per_period(self.cases, costs[self.cases["verdict"]])

    @property
    def classes(self) -> dict[str, Integers]:
        codes = self.cases["of_class"]
        return {
            CLASSES[code]: self.per_period(self.cases, codes == code).astype(np.int64)
            for code in np.unique(codes)
        }

    @property
    def mistakes(self) -> list[Hashable]:
        return [_mistakes(period) for period in self.periods]

    def only(self, keep: Mask) -> "PeriodOutcomes":
        cases, matches = (table[keep[table["period"]]] for table in (self.cases, self.matches))
        for table in (cases, matches):
            table["period"] = (np.cumsum(keep) - 1)[table["period"]]
        periods = list(compress(self.periods, keep))
        return replace(self, periods=periods, cases=cases, matches=matches)

    def of_cases(self, keep: Mask) -> "PeriodOutcomes":
        """For the metrics that read `cases` alone."""
        return replace(self, cases=self.cases[keep])

    def within_class(self, name: str, elsewhere: "PeriodOutcomes") -> "PeriodOutcomes":
        cases, inside = elsewhere.cases.copy(), self.cases["of_class"] == CLASSES.index(name)
        cases[inside] = self.cases[inside]
        return replace(self, cases=cases)


def usual_size(sizes: Floats) -> float:
    """The size of the period that a case is in, on average: the total over Kish's count."""
    return float((sizes**2).sum() / sizes.sum()) if sizes.any() else 0.0


def _mistakes(period: MarkedPeriod) -> Hashable:
    wrong = tuple(
        (at, case.verdict, frozenset(case.reasons), frozenset(one.flags for one in case.pieces))
        for at, case in enumerate(period.cases)
        if case.verdict != RIGHT
    )
    # Junk that touches no case must not make a copy of a run look like another run.
    touching = {id(one): one for case in period.cases for one in case.wrong_groups}
    return (wrong, frozenset(frozenset(one.ids) for one in touching.values())) if wrong else None


def outcomes_of(tasks: Sequence[Row], run: Predictions, options: ScoringOptions) -> PeriodOutcomes:
    periods = [
        mark(task, claims_of(task["id"], run.rows.get(task["id"])), options.costs) for task in tasks
    ]
    weights = item_weights(tasks)
    cases, matches = [], []
    for at, period in enumerate(periods):
        weight_of = weights[at] if weights else {}
        cases += [(at, *_case_row(case, weight_of)) for case in period.cases]
        matches += [(at, *row) for row in _match_rows(period, weight_of)]
    tables = np.array(cases, dtype=_CASE), np.array(matches, dtype=_MATCH)
    return PeriodOutcomes(periods, *tables, weights is not None, options)


def _weight(ids: Sequence[str], weight_of: Mapping[str, float]) -> float:
    return sum(weight_of.get(item, 0.0) for item in ids)


def _least_confidence(groups: Sequence[ClaimedGroup]) -> float:
    stated = [group.confidence for group in groups if group.confidence is not None]
    return min(stated) if stated and len(stated) == len(groups) else math.nan


def _case_row(case: MarkedCase, weight_of: Mapping[str, float]) -> tuple[Any, ...]:
    return (
        _weight(case.ids, weight_of),
        _least_confidence(case.pieces),
        CLASSES.index(case.of_class),
        VERDICTS.index(case.verdict),
        case.is_group,
        case.is_linked,
        any(piece.flags for piece in case.pieces),
    )


def _match_rows(period: MarkedPeriod, weight_of: Mapping[str, float]) -> Iterator[tuple[Any, ...]]:
    for case in period.cases:
        if case.pieces:
            weight = sum(_weight(piece.ids, weight_of) for piece in case.pieces)
            yield weight, _least_confidence(case.pieces), True
    for group in period.wrong_groups:
        yield _weight(group.ids, weight_of), _least_confidence([group]), False


def warnings_for(tasks: Sequence[Row], run: Predictions, outcomes: PeriodOutcomes) -> list[str]:
    warnings = run_warnings([task["id"] for task in tasks], run, outcomes.options.costs)
    seen_in: defaultdict[str, list[str]] = defaultdict(list)
    first_task: dict[str, str] = {}
    for task, period in zip(tasks, outcomes.periods, strict=True):
        for problem, examples in period.claims.problems.items():
            seen_in[problem] += examples
            first_task.setdefault(problem, task["id"])
    for problem, examples in seen_in.items():
        where = "" if examples[0] == first_task[problem] else f" (first in {first_task[problem]})"
        named = name_some(list(dict.fromkeys(examples)))
        warnings.append(f"in {run.name}, {problem}. Found {len(examples):,}: {named}{where}")
    flags = {group.flags for period in outcomes.periods for group in period.claims.groups}
    passed = outcomes.cases["linked"] & (outcomes.cases["of_class"] != 0)
    if flags == {frozenset()} and passed.any():
        warnings.append(
            f"{run.name} gives every group empty flags, so each flagged group that it links is a "
            "mismatch. A system that knows no flags should leave out the key, or the column"
        )
    return warnings
