"""The entries of all the statements as one sequence: where each stands, and what is unclaimed."""

from array import array
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from decimal import Decimal
from itertools import chain
from typing import Any, cast

from reconbench.readers.money import EXACT, is_decimal, plain
from reconbench.readers.packed import entries_of
from reconbench.readers.records import BOOKED, Message
from reconbench.task import Record
from reconbench.verifier.results import StatementFile, UnclaimedMoney

# Together, these tell an entry that was sent again.
_WHOLE = ("servicer_reference", "amount", "currency", "value_date", "reversal", "narrative")
_LATEST_KEPT = 64


class _LatestKept(dict[int, Record]):
    """Stands in for a large statement's entries, which are made afresh each time they are read."""

    def __init__(self, entries: Sequence[Record]) -> None:
        self._entries = entries

    def __missing__(self, at: int) -> Record:
        if super().__len__() == _LATEST_KEPT:
            self.clear()
        entry = self[at] = self._entries[at]
        return entry

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._entries)


class StatementEntries:
    """Each transaction of a batch is an entry here. Only numbers are kept for each."""

    def __init__(self, statements: Sequence[Message]) -> None:
        self.entries = entries_of(statements)
        if not isinstance(self.entries, list):
            self.entries = cast(Sequence[Record], _LatestKept(self.entries))
        self.lines = array("L")
        self.files: list[StatementFile] = []
        self._batches: list[tuple[Message, int, range]] = []
        for statement in statements:
            if not self.files or self.files[-1]["file"] != statement.file:
                first = len(self.lines)
                self.files.append({"file": statement.file, "first_entry": first, "entries": 0})
            for at, booking in enumerate(statement.records):
                if batch := booking.get("transactions"):
                    start = len(self.lines)
                    self._batches.append((statement, at, range(start, start + len(batch))))
                    self.lines.extend(each["line"] for each in batch)
                else:
                    self.lines.append(booking["line"])
            self.files[-1]["entries"] = len(self.lines) - self.files[-1]["first_entry"]

    def file_of(self, entry: int) -> str:
        return file_of(self.files, entry)

    def batches(self) -> Iterator[tuple[Record, range]]:
        """Each batch as the bank booked it, with the indices of its transactions."""
        return ((each.records[at], indices) for each, at, indices in self._batches)

    def unclaimed_money(
        self, claimed: Container[int], usual_currency: str
    ) -> dict[str, UnclaimedMoney]:
        counts: Counter[str] = Counter()
        sums: dict[tuple[str, bool], Decimal] = defaultdict(Decimal)
        seen = set()
        for entry in self._unclaimed(claimed):
            amount, currency = entry["amount"] or "", entry["currency"] or usual_currency
            if entry["status"] != BOOKED or not is_decimal(amount):
                continue
            if entry["servicer_reference"]:  # An entry that was sent again is no more money.
                whole = hash((*map(entry.get, _WHOLE), *entry["references"]))
                if whole in seen:
                    continue
                seen.add(whole)
            counts[currency] += 1
            side = currency, amount[0] == "-"
            sums[side] = EXACT.add(sums[side], Decimal(amount).copy_abs())
        return {
            currency: {
                "entries": counts[currency],
                "debits": plain(sums[currency, True], currency),
                "credits": plain(sums[currency, False], currency),
            }
            for currency in sorted(counts)
        }

    def _unclaimed(self, claimed: Container[int]) -> Iterator[Record]:
        """A batch of which nothing is claimed counts whole: its parts may have no amounts."""
        start = 0
        for booking, indices in chain(self.batches(), [({}, range(len(self.lines), 0))]):
            is_whole = booking and not any(at in claimed for at in indices)
            singly = chain(range(start, indices.start), () if is_whole else indices)
            yield from (self.entries[at] for at in singly if at not in claimed)
            if is_whole:
                yield booking
            start = indices.stop


def file_of(files: Sequence[StatementFile], entry: int) -> str:
    return files[bisect_right(files, entry, key=lambda each: each["first_entry"]) - 1]["file"]
