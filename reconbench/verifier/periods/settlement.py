"""Settle a period: give its answer, with the evidence and the proof, from its fields and policy."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import starmap
from typing import cast

from reconbench.arguments import as_choice
from reconbench.clauses import SWITCHES
from reconbench.errors import InputError
from reconbench.readers.records import FileWarning, WarningKind
from reconbench.task import (
    FLAGS,
    PASSES,
    REASONS,
    Link,
    OpenItem,
    PeriodAnswer,
    PeriodFields,
    PeriodPolicy,
)
from reconbench.task import Group as AnswerGroup
from reconbench.verifier.periods.clusters import Cluster
from reconbench.verifier.periods.evidence import EvidenceBuilder, link_of
from reconbench.verifier.periods.groups import ItemGroup
from reconbench.verifier.periods.items import Period, PeriodItem, position, total
from reconbench.verifier.periods.passes import Passes
from reconbench.verifier.periods.results import (
    EXPECTED,
    ExplainedGroup,
    ExplainedItem,
    GroupEvidence,
    OpenEvidence,
    OpenMoney,
    PartyHabit,
    PeriodEvidence,
    PeriodSummary,
    Proof,
    Reconciliation,
)
from reconbench.verifier.periods.statement import statement_of
from reconbench.verifier.results import add_warnings
from reconbench.verifier.wording import some

_MOST_CANDIDATES = 2_000_000


class Settlement:
    """A settled period. The passes run at once, and each other part when it is first read."""

    def __init__(self, period: Period, policy: PeriodPolicy) -> None:
        self._period = period
        self._policy = policy
        self._passes = Passes(period)
        self._groups = [self._answer_group(group) for group in self._passes.groups]
        reasons = ((item, self._passes.reason(item)) for item in self._passes.open)
        self._reasons = {item: reason for item, reason in reasons if reason}
        self._open: list[OpenItem] = [
            {"id": item.id, "reason": reason} for item, reason in self._reasons.items()
        ]

    def _answer_group(self, group: ItemGroup) -> AnswerGroup:
        return {
            "ledger": [row.id for row in group.rows],
            "bank": [line.id for line in group.lines],
            "flags": self._passes.flags_of(group),
            "by": group.by,
            "difference": self._period.text(group.sums.difference),
            "interchangeable": self._passes.is_interchangeable(group),
        }

    @cached_property
    def answer(self) -> PeriodAnswer:
        """The groups and the open items, as a task stores them."""
        groups = list(self._groups)
        for at, group in enumerate(self._passes.groups):
            if groups[at]["interchangeable"]:
                candidates = _candidates(group, self._passes.cluster_of[group])
                groups[at] = {**groups[at], "candidates": candidates}
        return {"groups": groups, "open": self._open}

    @cached_property
    def evidence(self) -> PeriodEvidence:
        """The grounds of each group and open item, in the order of the answer."""
        groups, left = self._explained()
        return {"groups": list(groups), "open": list(left)}

    def _explained(self) -> tuple[Iterator[GroupEvidence], Iterator[OpenEvidence]]:
        builder = EvidenceBuilder(self._passes)
        flags = (group["flags"] for group in self._groups)
        return (
            map(builder.of_group, self._passes.groups, flags),
            starmap(builder.of_open, self._reasons.items()),
        )

    @cached_property
    def proof(self) -> Proof:
        """The totals that show that the answer accounts for all the money."""
        return prove(self._period, self._groups, self._open)

    @cached_property
    def warnings(self) -> list[str]:
        """A sentence for each pass, and for the habits, if a search reached its limit of steps."""
        return _unlearned(self._passes.unlearned) + [
            f"the search reached its limit of steps in pass {PASSES.index(by) + 1} ({by}), on "
            f"{some([item.id for item in sorted(items, key=position)])}: those that no reference "
            "joins are AMBIGUOUS" + ("; a lower max_parts may help" if by in PASSES[1:3] else "")
            for by, items in self._passes.unsearched.items()
        ]

    @cached_property
    def doubts(self) -> list[FileWarning]:
        """The warnings, and all else that kept the rules from looking at some money."""
        found = [FileWarning(WarningKind.SEARCH_LIMIT, text) for text in self.warnings]
        if lines := [line.id for line in self._passes.crowded_out()]:
            text = f"no sums were tried for {some(lines)}, as the party has over 30 items in the "
            found.append(FileWarning(WarningKind.SEARCH_LIMIT, f"{text}window"))
        if rows := self.proof["without_rate"]:
            text = f"with no fx_rate, {some(rows)} in another currency can't be matched or counted"
            found.append(FileWarning(WarningKind.NO_RATE, text))
        found += [FileWarning(WarningKind.DOUBTFUL_MATCH, text) for text, _ in self._history_doubts]
        return found

    @cached_property
    def _history_doubts(self) -> list[tuple[str, list[PeriodItem]]]:
        if not (history := self._period.history):
            return []
        from reconbench.verifier.periods.habits.doubts import doubts_of

        groups = self._passes.groups
        plain = [it for it, said in zip(groups, self._groups, strict=True) if not said["flags"]]
        return [*doubts_of(history, self._period, groups, plain)]

    @cached_property
    def habits(self) -> list[PartyHabit]:
        """The habits of the parties that have an item in the period, in sentences."""
        if not (history := self._period.history):
            return []
        from reconbench.verifier.periods.habits.sentences import sentences_of

        return [
            {"party": party.name, "text": text}
            for party in history.present_parties()
            for text in sentences_of(party, history, self._period)
        ]

    @cached_property
    def report(self) -> Reconciliation:
        """All the parts in one, as `reconcile` returns it. Groups don't list their candidates."""
        of_groups, of_open = self._explained()
        groups = [
            cast(ExplainedGroup, {**group, **evidence, "confirmed": not group["flags"]})
            for group, evidence in zip(self._groups, of_groups, strict=True)
        ]
        if doubted := {line.id for _, lines in self._history_doubts for line in lines}:
            for each in groups:
                each["confirmed"] &= doubted.isdisjoint(each["bank"])
        left: list[ExplainedItem] = [
            {**named, **evidence, "age": self._period.closing_day - item.day}
            for item, named, evidence in zip(self._reasons, self._open, of_open, strict=True)
        ]
        fields, summary = self._period.fields, self._summary(groups)
        report: Reconciliation = {
            "account": None,
            "currency": fields["currency"],
            "opening_date": None,
            "closing_date": fields["closing_date"],
            "ok": not summary["attention"],
            "doubts": [],
            "statement": statement_of(self._period, groups, left),
            "groups": groups,
            "open": left,
            "proof": self.proof,
            "warnings": [],
            "summary": summary,
            "habits": self.habits,
            "policy": self._policy,
            "rows": fields["rows"],
            "lines": fields["lines"],
            "left_out": [],
        }
        add_warnings(report, self.doubts)
        if not self.proof["holds"]:
            text = "the proof fails: an item is missing from the result, or stands in it twice"
            add_warnings(report, [FileWarning(WarningKind.BALANCE, text)])
        return report

    def _summary(self, groups: list[ExplainedGroup]) -> PeriodSummary:
        unexpected = [item for item, why in self._reasons.items() if why not in EXPECTED]
        return {
            "rows": len(self._period.rows),
            "lines": len(self._period.lines),
            "groups": len(groups),
            "settled": len(self._period.settled),
            "attention": sum(bool(group["flags"]) for group in groups) + len(unexpected),
            "by": _counted((group["by"] for group in groups), PASSES),
            "flags": _counted((flag for group in groups for flag in group["flags"]), FLAGS),
            "reasons": _counted(self._reasons.values(), REASONS),
            "unclaimed": self._money([item for item in self._reasons if not item.is_row]),
            "unmatched": self._money([item for item in self._reasons if item.is_row]),
            "partly_compared": sum(g["not_compared"] not in ([], ["reference"]) for g in groups),
        }

    def _money(self, items: list[PeriodItem]) -> OpenMoney:
        amounts = [item.amount - item.charges for item in items]
        return {
            "count": len(items),
            "money_in": self._period.text(sum(amount for amount in amounts if amount > 0)),
            "money_out": self._period.text(-sum(amount for amount in amounts if amount < 0)),
        }


def settle(fields: PeriodFields, policy: PeriodPolicy, without: Collection[str] = ()) -> Settlement:
    """Apply the rules of docs/period-rules.md and docs/habits.md, but for those in `without`."""
    switched_off = frozenset(as_choice("each of without", name, SWITCHES) for name in without)
    return Settlement(Period(fields, policy, switched_off), policy)


def _unlearned(habits: list[str]) -> list[str]:
    text = f"the search reached its limit of steps in the history, on {some(habits)}"
    return [f"{text}: the ordinary rules apply there"] if habits else []


def _counted(names: Iterable[str], order: Iterable[str]) -> dict[str, int]:
    counts = Counter(names)
    return {name: counts[name] for name in order if counts[name]}


def _candidates(group: ItemGroup, cluster: Cluster) -> list[Link] | None:
    """List the candidates of an interchangeable group. None means any row with any line."""
    count = sum(map(cluster.count, cluster.patterns))
    is_one_to_one = all(len(pattern) == 2 for pattern in cluster.patterns) and not any(
        bucket.short_group for bucket in cluster.buckets.values()
    )
    if is_one_to_one and count == len(group.rows) * len(group.lines):
        return None
    if count > _MOST_CANDIDATES:
        raise InputError(
            f"the interchangeable group of {group.rows[0].id} has {count:,} candidates, "
            f"and an answer lists at most {_MOST_CANDIDATES:,}"
        )

    def places(items: list[PeriodItem]) -> tuple[list[int], list[int]]:
        ordered = sorted([item.position for item in items])
        rows = sum([item.is_row for item in items])
        return ordered[:rows], ordered[rows:]

    candidates = (items for pattern in cluster.patterns for items in cluster.candidates(pattern))
    return [link_of(items) for items in sorted(candidates, key=places)]


def prove(period: Period, groups: Sequence[AnswerGroup], open_items: Sequence[OpenItem]) -> Proof:
    """Work out the proof from the answer's ids and differences, trusting no sum of the passes."""
    bank = sum([period.units(line["amount"]) for line in period.fields["lines"]])
    ledger = total(period.rows)
    differences = sum([period.units(group["difference"]) for group in groups])
    charges = sum([line.charges for line in period.lines])
    left = {item["id"] for item in open_items}
    open_bank = total(line for line in period.lines if line.id in left)
    open_ledger = total(row for row in period.rows if row.id in left)
    residual = (bank - ledger) - (differences - charges + open_bank - open_ledger)

    # Items that cancel out could be lost, or used twice, without leaving a residual.
    named = [item["id"] for item in open_items]
    for group in groups:
        named += group["ledger"] + group["bank"]
    ids = [item.id for item in (*period.rows, *period.lines)]
    return {
        "bank": period.text(bank),
        "ledger": period.text(ledger),
        "differences": period.text(differences),
        "charges": period.text(charges),
        "open_bank": period.text(open_bank),
        "open_ledger": period.text(open_ledger),
        "residual": period.text(residual),
        "without_rate": [row.id for row in period.rows if row.lacks_rate],
        "holds": not residual and len(named) == len(ids) and set(named) == set(ids),
    }
