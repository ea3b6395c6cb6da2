"""Entries that several messages report: an advice, an interim report and then the statement."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import chain, islice, pairwise

from reconbench.bank_files.accounts import Account, accounts_of
from reconbench.readers.packed import PackedRecords, RecordStore
from reconbench.readers.records import BOOKED, Message
from reconbench.task import Record
from reconbench.verifier.balances import as_balance
from reconbench.verifier.references import carried

# From the last word on an entry to the first.
_STAGES = (
    ("MT940", "MT950", "camt.053"),
    ("CSV",),
    ("camt.052", "MT942"),
    ("camt.054",),
    ("MT900", "MT910"),
)
_MOST_TRIED = 20
_LEFT_TO_THE_STATEMENT = ("line", "status", "reversal", "fee", "interest", "transactions")

# A message's position among those of its account, and an entry's in the message.
_Place = tuple[int, int]
Finding = tuple[Message, str]


def _digest(message: Message, *keys: str) -> bytes:
    digest = sha256()
    for record in message.records:
        digest.update(ascii([record.get(key) for key in keys]).encode())
    return digest.digest()


def _outline(account: Account, message: Message) -> tuple[object, ...]:
    opening, closing = as_balance(message.opening_balance), as_balance(message.closing_balance)
    moves = None not in (opening, closing) and opening != closing
    name = None if moves else (message.type, message.reference, message.number, message.page)
    return account, opening, closing, message.closing_date, name


def repeats(messages: Sequence[Message]) -> dict[int, Message]:
    """By position, each statement that was given before, with the first.

    Balances that move tell a statement in any format. Without them all of it must be the same.
    """
    accounts = accounts_of(messages)
    # Only a hash of each is kept, since a file may hold millions.
    hashes = array("q", map(hash, map(_outline, accounts, messages)))
    shared = {one for one, other in pairwise(sorted(hashes)) if one == other}
    first: dict[object, Message] = {}
    found = {}
    for at, message in enumerate(messages):
        if message.is_statement and message.records and hashes[at] in shared:
            outline = _outline(accounts[at], message)
            words = ("references", "servicer_reference", "narrative", "status")
            # Two statements of one format that say different things are two, whatever they add to.
            own = outline, message.type[:2], _digest(message, "amount", "value_date", *words)
            others = [] if outline[-1] else [kind for kind in ("MT", "ca", "CS") if kind != own[1]]
            sums = _digest(message, "amount")
            keys = [own, *((outline, kind, sums) for kind in others)]
            if earlier := next((first[key] for key in keys if key in first), None):
                found[at] = earlier
            else:
                first[own] = first[outline, own[1], sums] = message
    return found


def count_once(messages: Sequence[Message]) -> Iterator[Finding]:
    """Take each entry out of all but its most final message, and say what was done."""
    accounts: dict[Account, list[Message]] = defaultdict(list)
    for account, message in zip(accounts_of(messages), messages, strict=True):
        accounts[account].append(message)
    for own in accounts.values():
        stages = [[each for each in own if each.type.startswith(types)] for types in _STAGES]
        yield from _overlapping_tables(stages[1])
        later: list[Message] = []
        for stage in stages:
            if later and stage:
                yield from _Bookings(later, stage).absorb()
            later += stage


def _day(entry: Record) -> str:
    day: str = entry["booking_date"] or entry["value_date"] or ""
    return day


def _wording(entry: Record) -> int:
    keys = ("amount", "value_date", "servicer_reference", "narrative", "beneficiary", "payer")
    return hash((*map(entry.get, keys), *entry["references"]))


def _rewrite(message: Message, records: Iterable[Record]) -> None:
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


def _overlapping_tables(tables: list[Message]) -> Iterator[Finding]:
    """Two exports overlap if the second lists all that the first has for their common days."""
    for before, after in reversed(list(pairwise(tables))):
        start = after.opening_date or "9"
        common = Counter(
            _wording(each)
            for each in before.records
            if _day(each) >= start and each["status"] == BOOKED
        )
        if not common or before.file == after.file:
            continue
        kept, count = [], common.total()
        for at, entry in enumerate(after.records):
            if entry["status"] == BOOKED and common[wording := _wording(entry)]:
                common[wording] -= 1
            else:
                kept.append(at)
        if not common.total():
            _rewrite(after, map(after.records.__getitem__, kept))
            yield after, _counted_once(count, before)
            # It now goes on from the other.
            after.opening_date, after.opening_balance = None, None


def _counted_once(count: int, other: Message) -> str:
    if count == 1:
        return f"1 entry is also in {other.file}, and counts once"
    return f"{count:,} entries are also in {other.file}, and count once"


class _Bookings:
    """The entries of the more final messages, each of which stands for one entry of `reports`."""

    def __init__(self, statements: list[Message], reports: list[Message]) -> None:
        self._statements, self._reports = statements, reports
        amounts = {entry["amount"] for report in reports for entry in report.records}
        self._places: dict[int, list[_Place]] = defaultdict(list)
        self._taken: set[_Place] = set()
        for number, statement in enumerate(statements):
            for at, entry in enumerate(statement.records):
                if entry["amount"] in amounts and entry["status"] == BOOKED:
                    for key in chain(_by_reference(entry), _by_day(entry)):
                        self._places[key].append((number, at))
        for places in self._places.values():
            places.reverse()
        # What reports add to an entry: the report's position, and its entry's.
        self._details: dict[int, dict[int, _Place]] = defaultdict(dict)
        # By its wording, where each entry of a report went. A later report may repeat it.
        self._absorbed: dict[int, list[_Place]] = defaultdict(list)

    def absorb(self) -> Iterator[Finding]:
        found: list[dict[int, _Place]] = [{} for _ in self._reports]
        # Those that share a reference go first, so that no mere likeness takes their entry.
        for is_strict in (True, False):
            for number, report in enumerate(self._reports):
                self._match(number, report, found[number], is_strict)
        for number, details in self._details.items():
            statement = self._statements[number]
            _rewrite(statement, self._with_details(statement.records, details))
        for report, places in zip(self._reports, found, strict=True):
            if places:
                _rewrite(report, (e for at, e in enumerate(report.records) if at not in places))
                yield report, _counted_once(len(places), self._statements[min(places.values())[0]])
            if lacking := self._lacking(report):
                yield report, lacking

    def _match(self, number: int, report: Message, found: dict[int, _Place], strict: bool) -> None:
        seen: Counter[int] = Counter()
        for at, entry in enumerate(report.records):
            earlier = self._absorbed[wording := _wording(entry)]
            seen[wording] += 1
            if at in found:
                continue
            if seen[wording] <= len(earlier) and _may_repeat(report, entry):
                found[at] = earlier[seen[wording] - 1]
            elif place := self._take(entry, strict, (number, at)):
                found[at] = place
                earlier.append(place)

    def _take(self, entry: Record, is_strict: bool, source: _Place) -> _Place | None:
        for key in _by_reference(entry) if is_strict else _by_day(entry):
            places = self._places.get(key, [])
            while places and places[-1] in self._taken:
                places.pop()
            free = [
                each for each in islice(reversed(places), _MOST_TRIED) if each not in self._taken
            ]
            fits = {place: self._fit(entry, place) for place in free}
            likely = [place for place in free if is_strict or fits[place] is not False]
            likely = [place for place in likely if self._is_in_time(entry, place)]
            if likely:
                place = next((each for each in likely if fits[each]), likely[0])
                self._taken.add(place)
                if is_strict or fits[place] or len(likely) == 1 or entry.get("transactions"):
                    self._details[place[0]][place[1]] = source
                return place
        return None

    def _fit(self, entry: Record, place: _Place) -> bool | None:
        """Whether the references say that the two are one. None if either has none."""
        booked = self._statements[place[0]].records[place[1]]
        ours, theirs = entry["references"][:_MOST_TRIED], booked["references"][:_MOST_TRIED]
        if carried(ours, booked) or carried(theirs, entry):
            return True
        if entry["narrative"] and entry["narrative"] == booked["narrative"]:
            return True
        return False if ours and theirs and not entry.get("transactions") else None

    def _is_in_time(self, entry: Record, place: _Place) -> bool:
        """What was booked after a statement closed is not in it."""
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
    """An interim report may start at the day's start again. Two advices tell of two entries."""
    return bool(entry["servicer_reference"]) or report.type.startswith(_STAGES[2])


def _by_day(entry: Record) -> list[int]:
    return [hash((entry["amount"], entry["value_date"] or entry["booking_date"]))]


def _by_reference(entry: Record) -> list[int]:
    """The bank's reference holds though the date moves. Any other may be quoted again."""
    own = entry["servicer_reference"]
    day = _by_day(entry)[0]
    words = [*entry["references"][:_MOST_TRIED], entry["narrative"]]
    keys = [(entry["amount"], own)] if own else []
    return list(map(hash, [*keys, *((day, each) for each in words if each)]))


def _merged(booked: Record, reported: Record) -> Record:
    """A statement often has the sum alone, and leaves references and parties to the advice."""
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
