"""A payment run that the ledger books as one row, and the bank lists transaction by transaction."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from reconbench.task import Record
from reconbench.verifier.references import ReferenceIndex


class PaymentRun(NamedTuple):
    booking: Record
    indices: range
    reference: str


class PaymentRuns:
    def __init__(self, references: list[str], batches: Iterable[tuple[Record, range]]) -> None:
        self._bookings: list[Record] = []
        self._indices: list[range] = []
        for booking, indices in batches:
            if len(indices) > 1:
                # A run pays nobody in particular, and its transactions are entries of their own.
                self._bookings.append(booking | {"transactions": ()})
                self._indices.append(indices)
        self._index = ReferenceIndex(references if self._bookings else (), self._bookings)

    def booked_as_one(
        self, record: Record, references: list[str], entries: Sequence[Record], carrying: list[int]
    ) -> list[PaymentRun]:
        """The runs that have the record's reference themselves, or in each of their transactions.

        Not where a transaction has it and the record's amount too: the record is then that one.
        """
        if not self._bookings:
            return []
        named = set(self._index.carriers(references))
        touched = {
            bisect_left(self._indices, at + 1, key=lambda each: each.start) - 1 for at in carrying
        }
        runs = []
        for at in sorted((named | touched) - {-1}):
            indices = self._indices[at]
            inside = carrying[
                bisect_left(carrying, indices.start) : bisect_left(carrying, indices.stop)
            ]
            if any(entries[each]["amount"] == record["amount"] for each in inside):
                continue
            is_sum = (
                len(inside) == len(indices) and self._bookings[at]["amount"] == record["amount"]
            )
            if is_sum or (at in named and len(inside) in (0, len(indices))):
                reference = self._index.carried(references, at) or references[0]
                runs.append(PaymentRun(self._bookings[at], indices, reference))
        return runs
