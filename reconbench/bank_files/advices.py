"""Merges what an advice, an interim report or a table tells into the statement that books it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from reconbench.bank_files.overlaps import (
    amount_and_day,
    day_of,
    drop_entries,
    fingerprint,
    replace_records,
)
from reconbench.readers.records import BOOKED, FileWarning, Message, WarningKind
from reconbench.task import Record
from reconbench.verifier.balances import is_complete
from reconbench.verifier.references import carried

INTERIM_REPORTS = ("camt.052", "MT942")
_MOST_TRIED = 20
_LEFT_TO_THE_STATEMENT = ("line", "status", "reversal", "fee", "interest", "transactions")

# A message's position in a list of messages, and an entry's in the message.
_Place = tuple[int, int]


class ReportMerger:
    """Merges each entry of `reports` into the entry of `statements` that books it, if one does."""

    def __init__(self, statements: list[Message], reports: list[Message]) -> None:
        self._statements, self._reports = statements, reports
        complete = [each for each in statements if is_complete(each) and each.closing_date]
        self._spans = [
            (e.opening_date or e.closing_date or "", e.closing_date or "") for e in complete
        ]
        self._first = min((first for first, _ in self._spans), default="")
        self._last = max((last for _, last in self._spans), default="")
        amounts = {entry["amount"] for report in reports for entry in report.records}
        self._places: dict[int, list[_Place]] = defaultdict(list)
        self._taken: set[_Place] = set()
        for number, statement in enumerate(statements):
            for at, entry in enumerate(statement.records):
                if entry["amount"] in amounts and entry["status"] == BOOKED:
                    for key in [*_reference_keys(entry), amount_and_day(entry)]:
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
            replace_records(statement, self._with_details(statement.records, details))
        for report, places in zip(self._reports, found, strict=True):
            if places:
                yield drop_entries(report, places, self._statements[min(places.values())[0]])
                # Among the statements' days, only their own balances have to chain.
                ends_later = (report.closing_date or "") > self._last
                if ends_later or (report.opening_date or "") >= self._first:
                    report.opening_balance = None
                if not ends_later:
                    report.closing_balance = None
            if lacking := self._lacking(report):
                yield report.warning(WarningKind.DOUBTFUL_ENTRY, lacking)

    def _match(
        self, number: int, report: Message, found: dict[int, _Place], by_reference: bool
    ) -> None:
        seen: Counter[int] = Counter()
        for at, entry in enumerate(report.records):
            earlier = self._merged_into[whole := fingerprint(entry)]
            seen[whole] += 1
            if at in found:
                continue
            if seen[whole] <= len(earlier) and _may_repeat(report, entry):
                found[at] = earlier[seen[whole] - 1]
            elif place := self._take(entry, by_reference, (number, at)):
                found[at] = place
                earlier.append(place)

    def _take(self, entry: Record, by_reference: bool, source: _Place) -> _Place | None:
        """Find a booked entry that stands for no other yet, and reserve it for this one."""
        for key in _reference_keys(entry) if by_reference else [amount_and_day(entry)]:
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
        if not statement.closing_date or day_of(entry) <= statement.closing_date:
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
        days = Counter(day_of(entry) for entry in report.records if entry["status"] == BOOKED)
        covered = [day for day in days if self._last and self._first <= day <= self._last]
        if is_complete(report):
            # A table may fill a gap, or list the day whose end an opening balance is dated by.
            covered = [
                day for day in covered if any(a < day <= b or day == b for a, b in self._spans)
            ]
        if not covered:
            return None
        count = sum(map(days.__getitem__, covered))
        return (
            f"the statement of {min(covered)} does not book {count:,} of these entries as such; "
            "they are counted beside its own"
        )


def _may_repeat(report: Message, entry: Record) -> bool:
    """Say whether a like entry is a copy, as an interim report may begin the day again."""
    return bool(entry["servicer_reference"]) or report.type.startswith(INTERIM_REPORTS)


def _reference_keys(entry: Record) -> list[int]:
    """Return the bank's reference with any date, and the others, which recur, with the day."""
    own = entry["servicer_reference"]
    day = amount_and_day(entry)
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
