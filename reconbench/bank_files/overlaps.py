"""Makes each entry count once, though several messages may report it.

A statement may be given twice, perhaps in two formats. An advice or an interim report tells of
entries that a statement books later. Two exports of a bank's table may share some days.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import chain, islice, pairwise

from reconbench.bank_files.accounts import Account, accounts_of, by_account
from reconbench.readers.packed import PackedRecords, RecordStore
from reconbench.readers.records import BOOKED, FileWarning, Message, WarningKind
from reconbench.task import Record
from reconbench.verifier.balances import as_balance, in_order
from reconbench.verifier.references import carried

_TABLES = ("CSV",)
_INTERIM_REPORTS = ("camt.052", "MT942")
# The types of message, from those that have the last word on an entry to those that have the first.
_BY_FINALITY = (
    ("MT940", "MT950", "camt.053"),
    _TABLES,
    _INTERIM_REPORTS,
    ("camt.054",),
    ("MT900", "MT910"),
)
# The first two letters of the types of MT messages, camt documents and tables.
_FAMILIES = ("MT", "ca", "CS")
_MOST_TRIED = 20
_LEFT_TO_THE_STATEMENT = ("line", "status", "reversal", "fee", "interest", "transactions")

# A message's position in a list of messages, and an entry's in the message.
_Place = tuple[int, int]


def warning_about(message: Message, kind: WarningKind, text: str) -> FileWarning:
    return FileWarning(kind, text, message.line, message.file)


def repeats(messages: Sequence[Message]) -> dict[int, Message]:
    """Return, by the position of each statement that was given before, the first of its copies.

    Balances that move tell a statement in any format. Without them all of it must be the same.
    """
    accounts = accounts_of(messages)
    # Only a hash of each is kept, since a file may hold millions.
    hashes = array("q", map(hash, map(_outline, accounts, messages)))
    shared = {one for one, other in pairwise(sorted(hashes)) if one == other}
    first: dict[object, Message] = {}
    found = {}
    for at, message in enumerate(messages):
        if not (message.is_statement and message.records and hashes[at] in shared):
            continue
        outline, family = _outline(accounts[at], message), message.type[:2]
        amounts = _digest(message, "amount")
        words = ("references", "servicer_reference", "narrative", "status")
        # Two statements of one format that say different things are two, whatever they add up to.
        keys = [(outline, family, _digest(message, "amount", "value_date", *words))]
        if _has_moving_balances(message):
            keys += [(outline, other, amounts) for other in _FAMILIES if other != family]
        if earlier := next((first[key] for key in keys if key in first), None):
            found[at] = earlier
        else:
            first[keys[0]] = first[outline, family, amounts] = message
    return found


def _has_moving_balances(message: Message) -> bool:
    opening, closing = as_balance(message.opening_balance), as_balance(message.closing_balance)
    return None not in (opening, closing) and opening != closing


def _outline(account: Account, message: Message) -> tuple[object, ...]:
    """Return what all copies of a statement share, short of its entries."""
    balances = as_balance(message.opening_balance), as_balance(message.closing_balance)
    name = message.type, message.reference, message.number, message.page
    return account, *balances, message.closing_date, None if _has_moving_balances(message) else name


def _digest(message: Message, *keys: str) -> bytes:
    digest = sha256()
    for record in message.records:
        digest.update(ascii([record.get(key) for key in keys]).encode())
    return digest.digest()


def count_once(messages: Sequence[Message]) -> Iterator[FileWarning]:
    """Take each entry out of all but its most final message, and say what was done."""
    for own in map(in_order, by_account(messages)):
        yield from _overlapping_tables([each for each in own if each.type.startswith(_TABLES)])
        more_final: list[Message] = []
        for types in _BY_FINALITY:
            reports = [each for each in own if each.type.startswith(types)]
            if more_final and reports:
                yield from _ReportMerger(more_final, reports).merge()
            more_final += reports


def _day(entry: Record) -> str:
    day: str = entry["booking_date"] or entry["value_date"] or ""
    return day


def _fingerprint(entry: Record) -> int:
    """Return a hash of all that an entry says, which a copy in the same format shares."""
    keys = ("amount", "value_date", "servicer_reference", "narrative", "beneficiary", "payer")
    return hash((*map(entry.get, keys), *entry["references"]))


def _replace_records(message: Message, records: Iterable[Record]) -> None:
    """Give a message other records, packed if its own were."""
    if isinstance(message.records, list):
        message.records = list(records)
        return
    # A batch's transactions lie in the store of the message that listed them.
    message.records = PackedRecords(
        RecordStore(),
        (
            each | {"transactions": iter(each["transactions"])}
            if each.get("transactions")
            else each
            for each in records
        ),
    )


def _overlapping_tables(tables: list[Message]) -> Iterator[FileWarning]:
    """Drop the rows that an export repeats, if it has all of the one before for their days."""
    for before, after in reversed(list(pairwise(tables))):
        if not after.opening_date or before.file == after.file:
            continue
        common = Counter(
            _fingerprint(each)
            for each in before.records
            if _day(each) >= after.opening_date and each["status"] == BOOKED
        )
        if not common:
            continue
        kept, count = [], common.total()
        for at, entry in enumerate(after.records):
            if entry["status"] == BOOKED and common[fingerprint := _fingerprint(entry)]:
                common[fingerprint] -= 1
            else:
                kept.append(at)
        if not common.total():
            _replace_records(after, map(after.records.__getitem__, kept))
            yield _counted_once(after, count, before)
            # It now goes on from the other.
            after.opening_date, after.opening_balance = None, None


def _counted_once(message: Message, count: int, other: Message) -> FileWarning:
    if count == 1:
        text = f"1 entry is also in {other.file}, and counts once"
    else:
        text = f"{count:,} entries are also in {other.file}, and count once"
    return warning_about(message, WarningKind.REPEAT, text)


class _ReportMerger:
    """Merges each entry of `reports` into the entry of `statements` that books it, if one does."""

    def __init__(self, statements: list[Message], reports: list[Message]) -> None:
        self._statements, self._reports = statements, reports
        amounts = {entry["amount"] for report in reports for entry in report.records}
        self._places: dict[int, list[_Place]] = defaultdict(list)
        self._taken: set[_Place] = set()
        for number, statement in enumerate(statements):
            for at, entry in enumerate(statement.records):
                if entry["amount"] in amounts and entry["status"] == BOOKED:
                    for key in chain(_reference_keys(entry), _day_keys(entry)):
                        self._places[key].append((number, at))
        for places in self._places.values():
            places.reverse()
        # What reports add to an entry: the report's position, and its entry's.
        self._details: dict[int, dict[int, _Place]] = defaultdict(dict)
        # By its fingerprint, where each entry of a report went. A later report may repeat it.
        self._merged_into: dict[int, list[_Place]] = defaultdict(list)

    def merge(self) -> Iterator[FileWarning]:
        found: list[dict[int, _Place]] = [{} for _ in self._reports]
        # Those that share a reference go first, so that no mere likeness takes their entry.
        for by_reference in (True, False):
            for number, report in enumerate(self._reports):
                self._match(number, report, found[number], by_reference)
        for number, details in self._details.items():
            statement = self._statements[number]
            _replace_records(statement, self._with_details(statement.records, details))
        for report, places in zip(self._reports, found, strict=True):
            if places:
                _replace_records(
                    report, (e for at, e in enumerate(report.records) if at not in places)
                )
                yield _counted_once(report, len(places), self._statements[min(places.values())[0]])
            if lacking := self._lacking(report):
                yield warning_about(report, WarningKind.DOUBTFUL_ENTRY, lacking)

    def _match(
        self, number: int, report: Message, found: dict[int, _Place], by_reference: bool
    ) -> None:
        seen: Counter[int] = Counter()
        for at, entry in enumerate(report.records):
            earlier = self._merged_into[fingerprint := _fingerprint(entry)]
            seen[fingerprint] += 1
            if at in found:
                continue
            if seen[fingerprint] <= len(earlier) and _may_repeat(report, entry):
                found[at] = earlier[seen[fingerprint] - 1]
            elif place := self._take(entry, by_reference, (number, at)):
                found[at] = place
                earlier.append(place)

    def _take(self, entry: Record, by_reference: bool, source: _Place) -> _Place | None:
        """Find a booked entry that stands for no other yet, and reserve it for this one."""
        for key in _reference_keys(entry) if by_reference else _day_keys(entry):
            places = self._places.get(key, [])
            while places and places[-1] in self._taken:
                places.pop()
            free = [
                each for each in islice(reversed(places), _MOST_TRIED) if each not in self._taken
            ]
            fits = {place: self._fit(entry, place) for place in free}
            likely = [place for place in free if by_reference or fits[place] is not False]
            likely = [place for place in likely if self._is_in_time(entry, place)]
            if likely:
                place = next((each for each in likely if fits[each]), likely[0])
                self._taken.add(place)
                if by_reference or fits[place] or len(likely) == 1 or entry.get("transactions"):
                    self._details[place[0]][place[1]] = source
                return place
        return None

    def _fit(self, entry: Record, place: _Place) -> bool | None:
        """Say whether the references make the two one entry, or None if either has none."""
        booked = self._statements[place[0]].records[place[1]]
        ours, theirs = entry["references"][:_MOST_TRIED], booked["references"][:_MOST_TRIED]
        if carried(ours, booked) or carried(theirs, entry):
            return True
        if entry["narrative"] and entry["narrative"] == booked["narrative"]:
            return True
        return False if ours and theirs and not entry.get("transactions") else None

    def _is_in_time(self, entry: Record, place: _Place) -> bool:
        """Say whether the entry can be in that statement, and was not booked after it closed."""
        statement = self._statements[place[0]]
        if not statement.closing_date or _day(entry) <= statement.closing_date:
            return True
        booked = statement.records[place[1]]  # Its value date may lie ahead.
        return not entry["booking_date"] and entry["value_date"] == booked["value_date"]

    def _with_details(
        self, entries: Iterable[Record], details: dict[int, _Place]
    ) -> Iterator[Record]:
        for at, entry in enumerate(entries):
            if at in details:
                number, index = details[at]
                yield _merged(entry, self._reports[number].records[index])
            else:
                yield entry

    def _lacking(self, report: Message) -> str | None:
        """Say how many of a report's entries remain, though a statement covers their day."""
        spans = [
            (each.opening_date or each.closing_date, each.closing_date)
            for each in self._statements
            if each.closing_date and each.closing_balance
        ]
        days = Counter(_day(entry) for entry in report.records if entry["status"] == BOOKED)
        covered = [day for day in days if any(a < day <= b or day == b for a, b in spans)]
        if not covered:
            return None
        count = sum(map(days.__getitem__, covered))
        return (
            f"the statement of {min(covered)} does not book {count:,} of these entries as such; "
            "they are counted beside its own"
        )


def _may_repeat(report: Message, entry: Record) -> bool:
    """Say whether a like entry is a copy, as an interim report may begin the day again."""
    return bool(entry["servicer_reference"]) or report.type.startswith(_INTERIM_REPORTS)


def _day_keys(entry: Record) -> list[int]:
    return [hash((entry["amount"], entry["value_date"] or entry["booking_date"]))]


def _reference_keys(entry: Record) -> list[int]:
    """Return the bank's reference with any date, and the others, which recur, with the day."""
    own = entry["servicer_reference"]
    day = _day_keys(entry)[0]
    words = [*entry["references"][:_MOST_TRIED], entry["narrative"]]
    keys = [(entry["amount"], own)] if own else []
    return list(map(hash, [*keys, *((day, each) for each in words if each)]))


def _merged(booked: Record, reported: Record) -> Record:
    """Return the booked entry with the references and parties that only the report has."""
    entry = dict(booked)
    for key, value in reported.items():
        if key not in _LEFT_TO_THE_STATEMENT and not entry.get(key):
            entry[key] = value
    entry["references"] = list(dict.fromkeys([*booked["references"], *reported["references"]]))
    for key in ("narrative", "purpose"):
        entry[key] = " ".join(dict.fromkeys(filter(None, (booked[key], reported[key])))) or None
    entry["reversal"] = booked["reversal"] or reported["reversal"]
    listed = reported.get("transactions") or ()
    if len(listed) > len(booked.get("transactions") or ()):
        own = {"line": booked["line"], "status": booked["status"]}
        entry["transactions"] = [each | own for each in listed]
    return entry
