"""Joins earlier reports to a period: settled groups are taken out, and open items carry forward.

The reports are read oldest first, and the period's own files last. Each time, an item that is known
already is replaced by its newer copy, so the files may reach back as far as they like.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise
from typing import Any, cast

from reconbench.bank_files.item_copies import day_and_amount, is_unchanged, newer_copies, record_of
from reconbench.bank_files.late_bookings import difference_of
from reconbench.bank_files.settled_files import (
    BANK,
    LEDGER,
    KnownGroup,
    KnownItem,
    SettledFile,
)
from reconbench.errors import InputError
from reconbench.readers.identifiers import is_same_account
from reconbench.readers.money import NO_CURRENCY, plain
from reconbench.readers.records import FileWarning, Message, WarningKind, quoted
from reconbench.task import PeriodFields, Record, SettledItems
from reconbench.verifier.balances import LONGEST_QUIET, days_between
from reconbench.verifier.periods.results import LeftOut
from reconbench.verifier.wording import some

_IF_CHANGED = "; if that is right, empty the group's cells under `group`"
_IF_DELETED = "; if that is right, change its `side` to deleted in the report"
_FILES = {LEDGER: "the ledger", BANK: "the statements"}


@dataclass
class Carried:
    """What earlier reports bring to a period, beside its items."""

    # For each file, oldest first, the groups that stand.
    settled: list[list[SettledItems]] = field(default_factory=list)
    # The ids of the lines that are still open from them.
    lines: set[str] = field(default_factory=set)
    deleted: list[LeftOut] = field(default_factory=list)
    warnings: list[FileWarning] = field(default_factory=list)


def carry_forward(
    fields: PeriodFields, files: Sequence[SettledFile], messages: Sequence[Message]
) -> Carried:
    """Leave in `fields` the items that are still to place, and move the others to `settled`."""
    books, carried = _Books(), Carried()
    for file in files:
        _refuse_other_period(file, fields, messages)
        books.add(file, [item for item in file.items if item.record])
    reported = books.lines()
    own = [KnownItem(row["id"], LEDGER, cast(Record, row)) for row in fields["rows"]]
    own += [KnownItem(line["id"], BANK, cast(Record, line)) for line in fields["lines"]]
    reports = [file for file in files if file.period_end]
    first = min((one for one in messages if one.opening_date), key=_opened, default=None)
    last = reports[-1] if reports and first and _opened(first) >= reports[-1].period_end else None
    follows_on = bool(
        last and first and _is_equal(first.opening_balance, last.period.get("bank_balance"))
    )
    books.add(None, own, has_only_new_lines=follows_on)
    if last and first and all(books.newest(line) is line for line in reported):
        carried.warnings += _gap(last, _opened(first), first.opening_balance, "the statements")
    for earlier, later in pairwise(reports):
        carried.warnings += _gap(earlier, later.period.get("period_start"), None, later.name)
    books.drop_what_is_gone(files, set(own), _opened(first) if first else "")
    settled = books.settled_groups(files)
    placed = {item for groups in settled for group in groups for item in group.items}
    carried.warnings += books.warnings()

    items = books.with_distinct_ids(own)
    for file, groups in zip(files, settled, strict=True):
        carried.settled.append([_sides(group.items, group.flags) for group in groups])
        carried.warnings += _edits(
            file, groups if file not in reports[:-1] else [], fields["currency"]
        )
        if again := [g.name for g in file.unconfirmed if books.newest(g.items[0]) not in placed]:
            text = f"groups of {file.name} that are not confirmed, and are matched again"
            carried.warnings.append(FileWarning(WarningKind.ASSUMPTION, f"{text}: {some(again)}"))
    sides = _sides([item for item in items if item not in placed], [])
    fields["rows"], fields["lines"] = sides["rows"], sides["lines"]
    fields["settled"] = [group for groups in carried.settled for group in groups]
    carried.lines = {record_of(books.newest(line))["id"] for line in reported}
    carried.deleted = list(map(_as_deleted, books.gone))
    return carried


def _edits(file: SettledFile, groups: Sequence[KnownGroup], currency: str) -> Iterator[FileWarning]:
    """Say what a person's edits did to the money, since a slip makes such an edit too."""
    if (stated := file.period.get("control_total")) and Decimal(stated) != file.total:
        text = (
            f"the amounts in {file.name} add up to {plain(file.total)}, and no longer to its "
            f"control_total of {stated}, so a row of it was lost or retyped"
        )
        yield FileWarning(WarningKind.BALANCE, text)
    named = [
        f"{some([item.id for item in group.items], ' + ')} ({plain(difference, currency)})"
        for group in groups
        if group.is_by_hand
        if (difference := difference_of(_sides(group.items, []), currency))
    ]
    if named:
        text = f"{file.name} writes off these differences (bank less books): {some(named)}"
        yield FileWarning(WarningKind.ASSUMPTION, text)


def _opened(message: Message) -> str:
    return message.opening_date or ""


def _is_equal(one: str | None, other: str | None) -> bool:
    return one is not None and other is not None and Decimal(one) == Decimal(other)


def _gap(report: SettledFile, day: str | None, balance: str | None, what: str) -> list[FileWarning]:
    """Warn if entries may lie between a report and what follows, from its first day and balance."""
    closed = report.period.get("bank_balance")
    if closed and balance and not _is_equal(closed, balance):
        text = f"closed at {closed}, and {what} open at {balance}"
    elif (days_between(report.period_end, day) or 0) >= LONGEST_QUIET:
        text = f"ended on {report.period_end}, and the first day of {what} is {day}"
    else:
        return []
    return [
        FileWarning(
            WarningKind.SEQUENCE, f"{report.name} {text}, so a statement or a report is missing"
        )
    ]


def _refuse_other_period(
    file: SettledFile, fields: PeriodFields, messages: Sequence[Message]
) -> None:
    currency, end = fields["currency"], fields["closing_date"]
    if file.period_end > end:
        raise InputError(
            f"this report ends on {file.period_end}, after the period's {end}", file.name
        )
    account = next((one.account for one in messages if one.account), None)
    theirs = file.period.get("account", "")
    # A spreadsheet rounds an account of digits alone.
    if (
        account
        and theirs not in ("", account)
        and "E+" not in theirs
        and not is_same_account(theirs, account)
    ):
        cause = f"this report is of the account {quoted(theirs)}"
        raise InputError(f"{cause}, and the statements of {quoted(account)}", file.name)
    for item in file.items:
        if item.side == BANK and item.record:
            own = item.record.pop("currency")
            if own not in (None, currency) and currency != NO_CURRENCY:
                raise InputError(
                    f"this report is in {own}, and the account in {currency}", file.name
                )


def _shown(item: KnownItem) -> str:
    record = record_of(item)
    words = (record.get("reference"), record["party"], record["party_account"])
    return " ".join(filter(None, (record["amount"], "on", record["value_date"], *words)))


def _sides(items: Sequence[KnownItem], flags: list[str]) -> SettledItems:
    rows, lines = ([i.record for i in items if i.side == side] for side in (LEDGER, BANK))
    return {"rows": cast(Any, rows), "lines": cast(Any, lines), "flags": flags}


def _as_deleted(item: KnownItem) -> LeftOut:
    record = record_of(item)
    return {
        "id": item.id,
        "why": "deleted",
        "amount": record["amount"],
        "value_date": record["value_date"],
        "party": record["party"],
        "narrative": record.get("reference") or record.get("narrative"),
    }


class _Books:
    """Every item that the files so far have shown, each in its newest copy."""

    def __init__(self) -> None:
        self._items: dict[KnownItem, None] = {}
        self._newer: dict[KnownItem, KnownItem] = {}
        # Old copies that have changed or are gone. Each has what to say, unless a report did.
        self._void: dict[KnownItem, str | None] = {}
        self._told: set[KnownItem] = set()
        self.gone: list[KnownItem] = []
        self._warnings: list[FileWarning] = []

    def add(
        self, file: SettledFile | None, items: list[KnownItem], has_only_new_lines: bool = False
    ) -> None:
        """Take in a report's items, or with no `file`, those of the period's own files."""
        deleted = file.deleted if file else ()
        for old in [item for item in self._items if (item.id, day_and_amount(item)[0]) in deleted]:
            self._void[old] = None
            del self._items[old]
        for side in (LEDGER,) if has_only_new_lines else (LEDGER, BANK):
            olds, news = ([i for i in each if i.side == side] for each in (self._items, items))
            for old, new in newer_copies(olds, news):
                self._newer[old] = new
                del self._items[old]
                if not is_unchanged(old, new):
                    change = f"was {_shown(old)}, and is now {_shown(new)}"
                    self._void[old] = None if file else change
        self._items |= dict.fromkeys(items)

    def lines(self) -> list[KnownItem]:
        return [item for item in self._items if item.side == BANK]

    def _copies_of(self, item: KnownItem) -> list[KnownItem]:
        """Return an item and its newer copies, in order."""
        copies = [item]
        while copies[-1] in self._newer:
            copies.append(self._newer[copies[-1]])
        return copies

    def newest(self, item: KnownItem) -> KnownItem:
        return self._copies_of(item)[-1]

    def drop_what_is_gone(
        self, files: Sequence[SettledFile], own: set[KnownItem], opening_date: str
    ) -> None:
        """Drop each item that the period's files lack, though they cover its date."""
        for side in (LEDGER, BANK):
            last_day = max(
                (day_and_amount(item)[0] for item in own if item.side == side), default=""
            )
            for file in files:
                items = [i for group in file.groups for i in group.items if i.side == side]
                days = [(day_and_amount(i)[0], self.newest(i) in own) for i in items]
                first_day = _covered_from(days)
                for item in file.items if first_day else ():
                    newest = self.newest(item)
                    if item.side != side or newest in own or newest not in self._items:
                        continue
                    day = day_and_amount(newest)[0]
                    # A statement holds what was booked in it, whatever the value date.
                    if first_day <= day <= last_day and (side == LEDGER or day >= opening_date):
                        self._drop(newest)

    def _drop(self, item: KnownItem) -> None:
        del self._items[item]
        self.gone.append(item)
        self._void[item] = f"({_shown(item)}) is gone from {_FILES[item.side]}"

    def warnings(self) -> list[FileWarning]:
        """Return the warnings about settled groups, and then those about the other items."""
        warnings = list(self._warnings)
        for item, change in self._void.items():
            if change and item not in self._told:
                is_gone = item not in self._newer
                kind = WarningKind.SKIPPED_ENTRY if is_gone else WarningKind.ASSUMPTION
                text = f"{item.id}, which was open, {change}" + _IF_DELETED * is_gone
                warnings.append(FileWarning(kind, text))
        return warnings

    def settled_groups(self, files: Sequence[SettledFile]) -> list[list[KnownGroup]]:
        """Return each file's groups that still stand, with the newest copies of their items."""
        by_id = {item.id: item for item in self._items}
        place_of: dict[KnownItem, tuple[SettledFile, KnownGroup]] = {}
        settled: list[list[KnownGroup]] = []
        for file in files:
            for item in file.items:
                if not item.record:
                    self._newer[item] = by_id.get(item.id) or _refuse_unknown(item, file)
            settled.append([])
            for group in file.groups:
                if not self._stands(group, file):
                    continue
                group = group._replace(items=list(map(self.newest, group.items)))
                taken = next((item for item in group.items if item in place_of), None)
                if taken is None:
                    settled[-1].append(group)
                    place_of |= dict.fromkeys(group.items, (file, group))
                elif set(place_of[taken][1].items) != set(group.items):
                    other, its = place_of[taken]
                    raise InputError(
                        f"the id {quoted(taken.id)} is used twice: in the group {group.name}, and "
                        f"in the group {its.name} of {other.name}. Take it out of one of them",
                        file.name,
                    )
        return settled

    def _stands(self, group: KnownGroup, file: SettledFile) -> bool:
        """Tell whether all of a group's items are as they were, and warn if that is news."""
        for item in group.items:
            for copy in filter(self._void.__contains__, self._copies_of(item)):
                if change := self._void[copy]:
                    text = f"{item.id} {change}, so {file.name}'s group {group.name} is reopened"
                    text += _IF_CHANGED if copy in self._newer else _IF_DELETED
                    self._warnings.append(FileWarning(WarningKind.DOUBTFUL_ENTRY, text))
                    self._told.add(copy)
                return False
        return True

    def with_distinct_ids(self, own: Sequence[KnownItem]) -> list[KnownItem]:
        """Return all items. An earlier one whose id a later one has gets its date after the id."""
        taken, is_own = {item.id for item in own}, set(own).__contains__
        for item in reversed(self._items):
            if not is_own(item):
                record = record_of(item)
                while record["id"] in taken:
                    record["id"] += f"@{record['value_date']}"
                taken.add(record["id"])
        return list(self._items)


def _covered_from(days: list[tuple[str, bool]]) -> str:
    """Return the first day that files cover, from a report's settled items and which they hold.

    An export of open items holds no settled one, and covers nothing. One that lacks only the first
    day of a month's items is taken to have lost that day.
    """
    first = min((day for day, is_held in days if is_held), default="")
    before = {day for day, _ in days if first[:8] <= day < first}
    return before.pop() if len(before) == 1 else first


def _refuse_unknown(item: KnownItem, file: SettledFile) -> KnownItem:
    raise InputError(
        f"no row, line or report describes the id {quoted(item.id)}. Give a ledger and statements "
        "that reach back to it, or the report of its month",
        file.name,
        item.line,
    )
