"""Turns a run's marked periods into the tables that metrics read."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import compress
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from reconbench.errors import name_some
from reconbench.kinds.period.books import in_account_currency, minor_unit, unsound_fields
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
from reconbench.registry import Row
from reconbench.scoring.intervals import Floats, Mask, Statistic, ratio
from reconbench.scoring.outcomes import (
    CASE_FIELDS,
    Outcomes,
    Records,
    ScoringOptions,
    rows_of_tasks,
)
from reconbench.scoring.predictions import Predictions

# `weight` is by amount, and `confidence` is NaN where the system gave none.
_WEIGHED = [("weight", np.float64), ("confidence", np.float64)]
# `linked`: the system found the whole group. `raised`: the system put a flag on it.
_OF_GROUPS = [("is_group", np.bool_), ("linked", np.bool_), ("raised", np.bool_)]
# `link_cost` is the cost if flags and open items are ignored.
_CASE = np.dtype([*CASE_FIELDS, ("link_cost", np.float64), *_WEIGHED, *_OF_GROUPS])
_INVENTED = np.dtype([("task", np.int64), ("cost", np.float64), ("link_cost", np.float64)])
_MATCH = np.dtype([("task", np.int64), *_WEIGHED, ("right", np.bool_)])


@dataclass(frozen=True)
class PeriodOutcomes(Outcomes):
    """A case is a true group or open item. Its class is its first flag or its reason.

    `matches` has a row for each group that the system made. The pieces of a true group are one
    match, so that splitting it gains nothing. `invented` has a row for each entry with an unknown
    id. These are no cases, since two runs must have the same ones, but they add to a task's cost.
    """

    CLASSES = CLASSES
    OUTCOMES = VERDICTS

    periods: Sequence[MarkedPeriod]
    matches: Records
    invented: Records
    has_amounts: bool

    @cached_property
    def right(self) -> Mask:
        return np.asarray(super().right & (self.per_task(self.invented) == 0))

    @cached_property
    def cost(self) -> Floats:
        return self.total("cost")

    def total(self, cost: str) -> Floats:
        """Sum `cost` or `link_cost` over each task's cases and invented entries."""
        of_cases = self.per_task(self.cases, self.cases[cost])
        return of_cases + self.per_task(self.invented, self.invented[cost])

    @property
    def gives_flags(self) -> bool:
        groups = (group for period in self.periods for group in period.claims.groups)
        return any(group.flags is not None for group in groups)

    def share(self, table: Records, hits: Mask, among: NDArray[Any] | None = None) -> Statistic:
        """Return the share of a table's rows that are hits. `among` selects or weights rows."""
        among = np.ones(len(table)) if among is None else among
        below = self.per_task(table, among)
        return replace(
            ratio(self.per_task(table, among * hits), below),
            n=int(np.count_nonzero(among)),
            unseen=np.array([[0.0, 1.0], [1.0, 1.0]]) * usual_size(below),
        )

    def having(self, verdict: str) -> Mask:
        return np.asarray(self.cases["outcome"] == VERDICTS.index(verdict))

    def only(self, keep: Mask) -> Self:
        periods, matches = list(compress(self.periods, keep)), rows_of_tasks(self.matches, keep)
        invented = rows_of_tasks(self.invented, keep)
        return replace(super().only(keep), periods=periods, matches=matches, invented=invented)

    def within_class(self, name: str, elsewhere: Self) -> Self:
        return replace(super().within_class(name, elsewhere), invented=elsewhere.invented)

    def of_cases(self, keep: Mask) -> Self:
        """Keep only some cases. Only metrics that read `cases` alone hold for the result."""
        return replace(self, cases=self.cases[keep], invented=self.invented[:0])


def usual_size(sizes: Floats) -> float:
    """Return the mean size of the period that a case is in, which favours large periods."""
    return float((sizes**2).sum() / sizes.sum()) if sizes.any() else 0.0


def outcomes_of(tasks: Sequence[Row], run: Predictions, options: ScoringOptions) -> PeriodOutcomes:
    periods = [
        mark(task, claims_of(task["id"], run.rows.get(task["id"])), options.costs) for task in tasks
    ]
    weights = _item_weights(tasks)
    costs, cases, matches, invented = verdict_costs(options.costs), [], [], []
    for at, period in enumerate(periods):
        weight_of = weights[at] if weights else {}
        cases += [(at, *_case_row(case, costs, weight_of)) for case in period.cases]
        matches += [(at, *row) for row in _match_rows(period, weight_of)]
        invented += [(at, one.cost, costs[one.link_verdict]) for one in period.invented]
    return PeriodOutcomes(
        size=len(tasks),
        cases=np.array(cases, dtype=_CASE),
        options=options,
        periods=periods,
        matches=np.array(matches, dtype=_MATCH),
        invented=np.array(invented, dtype=_INVENTED),
        has_amounts=weights is not None,
    )


def _item_weights(tasks: Sequence[Row]) -> list[dict[str, float]] | None:
    """Divide each item's unsigned amount by the mean total of the periods in its currency.

    Yen and euros can't be added, so each currency weighs as much as its number of periods.
    """
    if not all("fields" in task for task in tasks):
        return None
    amounts = [_unsigned_amounts(task) for task in tasks]
    totals = defaultdict(list)
    for task, each in zip(tasks, amounts, strict=True):
        totals[task["fields"]["currency"]].append(sum(each.values(), Decimal(0)))
    scale = {currency: len(each) / (sum(each) or Decimal(1)) for currency, each in totals.items()}
    return [
        {item: float(amount * scale[task["fields"]["currency"]]) for item, amount in each.items()}
        for task, each in zip(tasks, amounts, strict=True)
    ]


def _unsigned_amounts(task: Row) -> dict[str, Decimal]:
    try:
        fields = task["fields"]
        currency, unit = str(fields["currency"]), minor_unit(fields)
        amounts = {line["id"]: abs(Decimal(line["amount"])) for line in fields["lines"]}
        for row in fields["rows"]:
            amounts[row["id"]] = abs(
                in_account_currency(row, "amount", currency, unit) or Decimal(0)
            )
        if sum(amounts.values(), Decimal(0)) < 10**30:
            return amounts
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError):
        pass
    raise unsound_fields(task)


def _weight(ids: Sequence[str], weight_of: Mapping[str, float]) -> float:
    return sum(weight_of.get(item, 0.0) for item in dict.fromkeys(ids))


def _least_confidence(groups: Sequence[ClaimedGroup]) -> float:
    stated = [group.confidence for group in groups if group.confidence is not None]
    return min(stated) if stated and len(stated) == len(groups) else math.nan


def _case_row(
    case: MarkedCase, costs: Mapping[str, float], weight_of: Mapping[str, float]
) -> tuple[Any, ...]:
    return (
        CLASSES.index(case.of_class),
        VERDICTS.index(case.verdict),
        case.verdict == RIGHT,
        case.cost,
        costs[case.link_verdict],
        _weight(case.ids, weight_of),
        _least_confidence(case.pieces),
        case.is_group,
        case.is_linked,
        case.is_sound and any(piece.flags for piece in case.pieces),
    )


def _match_rows(period: MarkedPeriod, weight_of: Mapping[str, float]) -> Iterator[tuple[Any, ...]]:
    for case in period.cases:
        if case.pieces:
            ids = [item for piece in case.pieces for item in piece.ids]
            yield _weight(ids, weight_of), _least_confidence(case.pieces), case.is_sound
    for group in period.wrong_groups:
        yield _weight(group.ids, weight_of), _least_confidence([group]), False


def answer_warnings(tasks: Sequence[Row], run: Predictions, outcomes: PeriodOutcomes) -> list[str]:
    """Count each sort of malformed part in a run's answers, with examples."""
    warnings = []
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
