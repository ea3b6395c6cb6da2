"""Puts a period's marked cases into words: the true answer, the system's, and the evidence."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice

from reconbench.errors import InputError
from reconbench.kinds.period.claims import ClaimedGroup
from reconbench.kinds.period.marking import INVENTED, MONEY_COLUMNS, MarkedCase
from reconbench.kinds.period.outcomes import PeriodOutcomes
from reconbench.registry import Row
from reconbench.scoring.results import CaseResult

# A payment run may have thousands of rows, and an answer any number of entries about it.
_MOST_ITEMS = 12
_MOST_ENTRIES = 6
_LONGEST = 80


def case_results(
    tasks: Sequence[Row], outcomes: PeriodOutcomes, places: Iterable[int]
) -> Iterator[CaseResult]:
    cases = [case for period in outcomes.periods for case in period.cases]
    evidence_of = cache(lambda at: _Evidence(tasks[at]))
    for place in places:
        at, case = int(outcomes.cases["task"][place]), cases[place]
        yield _result(tasks[at], case, evidence_of(at).of(case))


def invented_results(tasks: Sequence[Row], outcomes: PeriodOutcomes) -> list[CaseResult]:
    """Return a result for each entry with an unknown id, costliest first."""
    results = [
        _result(task, case, [f"The period has no row or line {_listed(case.ids, ', ')} to place."])
        for task, period in zip(tasks, outcomes.periods, strict=True)
        for case in period.invented
    ]
    return sorted(results, key=lambda one: -one["cost"])


def _result(task: Row, case: MarkedCase, evidence: list[str]) -> CaseResult:
    said = [*map(_linked, (*case.wrong_groups, *case.pieces)[: _MOST_ENTRIES + 1])]
    said += [_left_open(*one) for one in case.reasons[: _MOST_ENTRIES + 1]]
    if len(said) > _MOST_ENTRIES:
        said[_MOST_ENTRIES:] = ["and more"]
    return {
        "task": task["id"],
        "items": list(case.ids),
        "true_class": case.of_class,
        "outcome": case.verdict,
        "cost": case.cost,
        "expected": _expected(case),
        "given": "; ".join(said) or "nothing",
        "evidence": evidence,
    }


def _expected(case: MarkedCase) -> str:
    if case.is_group:
        return _linked(ClaimedGroup(tuple(case.ids), frozenset(case.truth["flags"]), None))
    return "nothing" if case.of_class == INVENTED else _left_open(case.ids[0], case.of_class)


def _listed(words: Sequence[str], between: str) -> str:
    shown, more = (word[:_LONGEST] for word in words[:_MOST_ITEMS]), len(words) - _MOST_ITEMS
    return between.join(shown) + (f" and {more:,} more" if more > 0 else "")


def _linked(group: ClaimedGroup) -> str:
    flags = "unchecked" if group.flags is None else _listed(sorted(group.flags), ", ") or "clean"
    return f"{_listed(group.ids, ' + ')} linked, {flags}"


def _left_open(item: str, reason: str | None) -> str:
    return f"{item[:_LONGEST]} open, {(reason or 'no reason')[:_LONGEST]}"


class _Evidence:
    """The verifier's grounds for a period's cases. A task without its fields has none."""

    def __init__(self, task: Row) -> None:
        # Imported late: most scoring needs no verifier.
        from reconbench.verifier.periods import settle
        from reconbench.verifier.periods.rendering import Sections, grounds

        self._grounds: dict[frozenset[str], list[str]] = {}
        self._ids: set[str] = set()
        if not all(column in task for column in MONEY_COLUMNS):
            return
        try:
            report = settle(task["fields"], task["policy"]).report
        except InputError:
            return
        self._sections = Sections(report)
        self._ids = {item["id"] for item in (*report["rows"], *report["lines"])}
        for group in report["groups"]:
            why = [f"Linked by: {grounds(group)}.", *group["notes"]]
            self._grounds[frozenset([*group["ledger"], *group["bank"]])] = why
        for item in report["open"]:
            self._grounds[frozenset([item["id"]])] = item["notes"]

    def of(self, case: MarkedCase) -> list[str]:
        """Return the grounds, and then the case's items and those that were linked with them."""
        strangers = (item for group in case.wrong_groups for item in group.ids)
        ids = dict.fromkeys([*case.ids[:_MOST_ITEMS], *islice(strangers, _MOST_ITEMS)])
        items = (self._sections.item(one) for one in ids if one in self._ids)
        return [
            *self._grounds.get(frozenset(case.ids), ()),
            *(" ".join("  ".join(item).split()) for item in items),
        ]
