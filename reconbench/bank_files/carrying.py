"""Joins earlier reports to a period: settled groups are taken out, and open items carry forward.

The reports are read oldest first, and the period's own files last. Each time, an item that is known
already is replaced by its newer copy, so the files may reach back as far as they like.
"""

import re
from collections import defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from typing import Any, cast

from reconbench.bank_files.settled_files import (
    BANK,
    LEDGER,
    KnownGroup,
    KnownItem,
    SettledFile,
)
from reconbench.errors import InputError
from reconbench.readers.identifiers import is_made_id, is_same_account
from reconbench.readers.money import EXACT, MINOR_UNITS, NO_CURRENCY, total
from reconbench.readers.records import FileWarning, Message, WarningKind, quoted
from reconbench.task import PeriodFields, Record, SettledItems
from reconbench.verifier.balances import LONGEST_QUIET, days_between
from reconbench.verifier.periods.results import LeftOut
from reconbench.verifier.wording import some

_NOT_COMPARED = re.compile(r"\b0+|[\W_]+")
_TEXTS = {LEDGER: ("reference", "party", "party_account"), BANK: ("narrative",)}
_FILES = {LEDGER: "the ledger", BANK: "the statements"}


@dataclass
class Carried:
    """What earlier reports bring to a period, beside its items."""

    warnings: list[FileWarning] = field(default_factory=list)
    deleted: list[LeftOut] = field(default_factory=list)
    # For each file, oldest first, its settled groups' lines as booked less their rows.
    differences: list[Decimal] = field(default_factory=list)


def carry_forward(
    fields: PeriodFields, files: Sequence[SettledFile], messages: Sequence[Message]
) -> Carried:
    """Leave in `fields` the items that are still to place, and move the others to `settled`."""
    books, carried = _Books(), Carried()
    for file in files:
        _refuse_other_account(file, fields["currency"], messages)
        books.add(file, [item for item in file.items if item.record])
    own = [KnownItem(row["id"], LEDGER, cast(Record, row)) for row in fields["rows"]]
    own += [KnownItem(line["id"], BANK, cast(Record, line)) for line in fields["lines"]]
    last = next((file for file in reversed(files) if file.period_end), None)
    first = min((one for one in messages if one.opening_date), key=_opened, default=None)
    follows_on = False
    if last and first and _opened(first) >= (last.period_end or ""):
        follows_on = _is_equal(first.opening_balance, last.bank_balance)
        carried.warnings += [] if follows_on else _gap(last, first)
    books.add(None, own, has_only_new_lines=follows_on)
    books.drop_what_is_gone(files, set(own), _opened(first) if first else "")
    settled = books.settled_groups(files)
    carried.warnings += books.warnings
    placed = {item for groups in settled for group in groups for item in group.items}
    for file in files:
        if again := [g.name for g in file.unconfirmed if books.newest(g.items[0]) not in placed]:
            text = f"groups of {file.name} that are not confirmed, and are matched again"
            carried.warnings.append(FileWarning(WarningKind.ASSUMPTION, f"{text}: {some(again)}"))
    carried.deleted = list(map(_as_deleted, books.gone))

    items = books.with_distinct_ids(own)
    sides = _sides([item for item in items if item not in placed], [])
    fields["rows"], fields["lines"], fields["settled"] = sides["rows"], sides["lines"], []
    for file, groups in zip(files, settled, strict=True):
        if file is last or not file.period_end:
            carried.warnings += _write_offs(file, groups)
        each = [_sides(group.items, group.flags) for group in groups]
        fields["settled"] += each
        carried.differences.append(total(_difference(one, fields["currency"]) for one in each))
    return carried


def _write_offs(file: SettledFile, groups: Sequence[KnownGroup]) -> list[FileWarning]:
    """Name the items that are alone in their groups, since a slip in a group's name makes one."""
    alone = [group.items[0] for group in groups if len(group.items) == 1]
    named = [f"{item.id} ({_record(item)['amount']})" for item in alone]
    text = f"written off in {file.name}, each in a group of its own: {some(named)}"
    return [FileWarning(WarningKind.ASSUMPTION, text)] if alone else []


def _opened(message: Message) -> str:
    return message.opening_date or ""


def _is_equal(one: str | None, other: str | None) -> bool:
    return one is not None and other is not None and Decimal(one) == Decimal(other)


def _gap(report: SettledFile, first: Message) -> list[FileWarning]:
    """Warn if entries may lie between the last report and the first statement."""
    days = days_between(report.period_end, first.opening_date) or 0
    if days and report.bank_balance and first.opening_balance:
        text = (
            f"closed at {report.bank_balance}, and the statements open at {first.opening_balance}"
        )
    elif days > LONGEST_QUIET:
        text = f"ended on {report.period_end}, and the statements begin on {first.opening_date}"
    else:
        return []
    text = f"this report {text}, so a statement or a later report is missing"
    return [FileWarning(WarningKind.SEQUENCE, text, None, report.name)]


def _refuse_other_account(file: SettledFile, currency: str, messages: Sequence[Message]) -> None:
    account = next((one.account for one in messages if one.account), None)
    # A spreadsheet rounds an account of digits alone.
    theirs = file.account if "E+" not in (file.account or "") else None
    if account and theirs and theirs != account and not is_same_account(theirs, account):
        cause = f"this report is of the account {quoted(theirs)}"
        raise InputError(f"{cause}, and the statements of {quoted(account)}", file.name)
    for item in file.items:
        if item.side == BANK and item.record:
            own = item.record.pop("currency")
            if own not in (None, currency) and currency != NO_CURRENCY:
                raise InputError(
                    f"this report is in {own}, and the account in {currency}", file.name
                )


def _record(item: KnownItem) -> Record:
    assert item.record
    return item.record


def _money(item: KnownItem) -> tuple[str, Decimal]:
    return _record(item)["value_date"], Decimal(_record(item)["amount"])


def _texts(item: KnownItem) -> tuple[str, ...]:
    """Return what names an item, without what a spreadsheet may change."""
    texts = (_record(item)[key] or "" for key in _TEXTS[item.side])
    return tuple(_NOT_COMPARED.sub("", text).casefold() for text in texts)


def _content(item: KnownItem) -> Hashable:
    return _money(item), _texts(item), Decimal(_record(item).get("fx_rate") or 0)


def _is_unchanged(old: KnownItem, new: KnownItem) -> bool:
    # The bank's words for one entry differ from format to format.
    return _money(old) == _money(new) if old.side == BANK else _content(old) == _content(new)


def _is_another(old: KnownItem, new: KnownItem) -> bool:
    """Tell whether two items of one id have nothing in common."""
    ours, theirs = ((*_money(item), _texts(item)) for item in (old, new))
    return all(one != other for one, other in zip(ours, theirs, strict=True))


def _shown(item: KnownItem) -> str:
    record = _record(item)
    words = (record.get("reference"), record["party"], record["party_account"])
    return " ".join(filter(None, (record["amount"], "on", record["value_date"], *words)))


def _sides(items: Sequence[KnownItem], flags: list[str]) -> SettledItems:
    rows, lines = ([i.record for i in items if i.side == side] for side in (LEDGER, BANK))
    return {"rows": cast(Any, rows), "lines": cast(Any, lines), "flags": flags}


def _difference(group: SettledItems, currency: str) -> Decimal:
    booked, unit = Decimal(0), Decimal(1).scaleb(-MINOR_UNITS.get(currency, 2))
    for row in group["rows"]:
        amount = Decimal(row["amount"])
        if row["currency"] not in (None, currency):
            amount = EXACT.multiply(amount, Decimal(row["fx_rate"] or 0)).quantize(
                unit, ROUND_HALF_UP, EXACT
            )
        booked = EXACT.add(booked, amount)
    return EXACT.subtract(total(line["amount"] for line in group["lines"]), booked)


def _as_deleted(item: KnownItem) -> LeftOut:
    record = _record(item)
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
        self.gone: list[KnownItem] = []
        self.warnings: list[FileWarning] = []

    def add(
        self, file: SettledFile | None, items: list[KnownItem], has_only_new_lines: bool = False
    ) -> None:
        """Take in a report's items, or with no `file`, those of the period's own files."""
        for old in [item for item in self._items if file and item.id in file.deleted]:
            self._void[old] = None
            del self._items[old]
        for side in (LEDGER,) if has_only_new_lines else (LEDGER, BANK):
            olds, news = ([i for i in each if i.side == side] for each in (self._items, items))
            for old, new in _copies(olds, news):
                self._newer[old] = new
                del self._items[old]
                if not _is_unchanged(old, new):
                    change = f"was {_shown(old)}, and is now {_shown(new)}"
                    self._void[old] = None if file else change
        self._items |= dict.fromkeys(items)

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
            last_day = max((_money(item)[0] for item in own if item.side == side), default="")
            for file in files:
                items = [i for group in file.groups for i in group.items if i.side == side]
                days = [(_money(i)[0], self.newest(i) in own) for i in items]
                first_day = _covered_from(days)
                for item in file.items if first_day else ():
                    newest = self.newest(item)
                    if item.side != side or newest in own or newest not in self._items:
                        continue
                    day = _money(newest)[0]
                    # A statement holds what was booked in it, whatever the value date.
                    if first_day <= day <= last_day and (side == LEDGER or day >= opening_date):
                        self._drop(newest, file)

    def _drop(self, item: KnownItem, file: SettledFile) -> None:
        del self._items[item]
        self.gone.append(item)
        text = f"({_shown(item)}) is gone from {_FILES[item.side]}"
        self._void[item] = text
        if item.side == BANK:
            text = f"{item.id} {text}, which cover its date"
            self.warnings.append(FileWarning(WarningKind.SKIPPED_ENTRY, text, item.line, file.name))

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
                    text = (
                        f"{item.id} {change}, so its settled group {group.name} is matched again; "
                        "if the change is right, empty that group's cells under `group`"
                    )
                    kind = WarningKind.DOUBTFUL_ENTRY
                    self.warnings.append(FileWarning(kind, text, item.line, file.name))
                return False
        return True

    def with_distinct_ids(self, own: Sequence[KnownItem]) -> list[KnownItem]:
        """Return all items. An earlier one whose id a later one has gets its date after the id."""
        taken, is_own = {item.id for item in own}, set(own).__contains__
        for item in reversed(self._items):
            if not is_own(item):
                record = _record(item)
                while record["id"] in taken:
                    record["id"] += f"@{record['value_date']}"
                taken.add(record["id"])
        return list(self._items)


def _copies(olds: list[KnownItem], news: list[KnownItem]) -> Iterator[tuple[KnownItem, KnownItem]]:
    """Pair the items of one side with their newer copies: by id, or failing that by content."""
    by_id = {new.id: new for new in news}
    # Of two earlier items with one id, the later is the likelier to recur.
    shared = {by_id[old.id]: old for old in olds if old.id in by_id}
    # Some systems number the rows of each export from 1.
    restart = 2 * sum(_is_another(old, new) for new, old in shared.items()) > len(shared)
    paired = {new: old for new, old in shared.items() if not restart or _is_unchanged(old, new)}
    yield from ((old, new) for new, old in paired.items())
    alike: dict[Hashable, deque[KnownItem]] = defaultdict(deque)
    done = set(paired.values())
    for old in olds:
        if old not in done:
            alike[_content(old)].append(old)
    for new in news if alike else ():
        if new not in paired and (twins := alike.get(_content(new))):
            # Under two ids of the books' own, equal content was booked twice.
            ids = twins[0].id, new.id
            if restart or any(map(is_made_id, ids)) or ids[0].lstrip("0") == ids[1].lstrip("0"):
                yield twins.popleft(), new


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
