"""Sequences that keep a large file small in memory, by making each record when it is asked for."""

import marshal
import zlib
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import Any, Generic, TypeVar, overload

from reconbench.task import Record

Item = TypeVar("Item")
Source = TypeVar("Source")

# Unpacking a record of more bytes than this for each of its many references would be quadratic.
_LONG_RECORD = 4096
_LONG_RECORDS_KEPT = 64
# Past this many bytes, further records are compressed, a few together.
PLAIN_BYTES = 2**24
_PER_BLOCK = 32
# How many entries may stay unpacked, which is twice as quick and ten times as large. A function's
# result spells out every entry anyway, while a command prints them one by one.
UNPACKED_IN_A_RESULT = 500_000
UNPACKED_IN_A_COMMAND = 40_000


class MemoryBudget:
    """Counts how many more entries, over all of a user's files, may stay unpacked."""

    def __init__(self, *, for_command: bool = False) -> None:
        self._entries = UNPACKED_IN_A_COMMAND if for_command else UNPACKED_IN_A_RESULT

    def reserve(self, entries: int) -> bool:
        """Take so many entries from the budget, and return False if they don't fit."""
        fits = entries <= self._entries
        self._entries -= entries if fits else 0
        return fits


class _Lazy(Sequence[Item]):
    __slots__ = ()

    def _item(self, index: int) -> Item:
        raise NotImplementedError

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...
    def __getitem__(self, index: int | slice) -> Item | list[Item]:
        chosen = range(len(self))[index]
        return self._item(chosen) if isinstance(chosen, int) else list(map(self._item, chosen))

    def __iter__(self) -> Iterator[Item]:
        return map(self._item, range(len(self)))


class RecordStore:
    """Records one after another as bytes: a fraction of what their dicts take."""

    def __init__(self) -> None:
        self._blocks: list[bytes] = []
        self._open_block = bytearray()
        self._inflated = (-1, b"")
        self._ends = array("Q", [0])
        self._layouts: list[tuple[str, ...]] = []
        self._long: dict[int, Record] = {}
        self._inner: RecordStore | None = None

    def __len__(self) -> int:
        return len(self._ends) - 1

    @property
    def inner(self) -> "RecordStore":
        """The store that holds the records' transactions."""
        if self._inner is None:
            self._inner = RecordStore()
        return self._inner

    def add(self, record: Record) -> None:
        if batch := record.get("transactions"):
            if not isinstance(batch, PackedRecords):
                batch = PackedRecords(self.inner, batch)
            record = record | {"transactions": (batch.start, len(batch))}
        keys = tuple(record)
        if keys not in self._layouts:
            self._layouts.append(keys)
        data = marshal.dumps((*record.values(), self._layouts.index(keys)))
        self._open_block += data
        self._ends.append(self._ends[-1] + len(data))
        if len(self) % _PER_BLOCK == 0:
            block = bytes(self._open_block)
            is_plain = self._is_plain(len(self._blocks))
            self._blocks.append(block if is_plain else zlib.compress(block, 1))
            self._open_block.clear()

    def _is_plain(self, block: int) -> bool:
        return self._ends[block * _PER_BLOCK] < PLAIN_BYTES

    def _block(self, number: int) -> bytes | bytearray:
        if number == len(self._blocks):
            return self._open_block
        if self._is_plain(number):
            return self._blocks[number]
        if self._inflated[0] != number:
            self._inflated = (number, zlib.decompress(self._blocks[number]))
        return self._inflated[1]

    def get(self, index: int) -> Record:
        if index in self._long:
            return self._long[index]
        before = self._ends[index - index % _PER_BLOCK]
        start, end = self._ends[index] - before, self._ends[index + 1] - before
        values = marshal.loads(self._block(index // _PER_BLOCK)[start:end])
        record = dict(zip(self._layouts[values[-1]], values, strict=False))
        if place := record.get("transactions"):
            batch = record["transactions"] = PackedRecords(self.inner)
            batch.start, batch.size = place
        if end - start > _LONG_RECORD:
            if len(self._long) == _LONG_RECORDS_KEPT:
                del self._long[next(iter(self._long))]
            self._long[index] = record
        return record


class PackedRecords(_Lazy[Record]):
    """A run of a store's records. Changing one that was taken from it changes nothing here."""

    __slots__ = ("size", "start", "store")

    def __init__(self, store: RecordStore, records: Iterable[Record] = ()) -> None:
        self.store, self.start, self.size = store, len(store), 0
        self.extend(records)

    def append(self, record: Record) -> None:
        """Add a record. Only the store's latest run can grow."""
        self.store.add(record)
        self.size += 1

    def extend(self, records: Iterable[Record]) -> None:
        for record in records:
            self.append(record)

    def __len__(self) -> int:
        return self.size

    def _item(self, index: int) -> Record:
        return self.store.get(self.start + index)


class Mapped(_Lazy[Item], Generic[Source, Item]):
    """`function` of each item of a sequence, worked out at each access."""

    def __init__(self, function: Callable[[Source], Item], items: Sequence[Source]) -> None:
        self._function, self._items = function, items

    def __len__(self) -> int:
        return len(self._items)

    def _item(self, index: int) -> Item:
        return self._function(self._items[index])

    def __iter__(self) -> Iterator[Item]:
        return map(self._function, self._items)


class Joined(_Lazy[Item]):
    """Several sequences as one."""

    def __init__(self, parts: Iterable[Sequence[Item]]) -> None:
        self._parts = list(filter(None, parts))
        self._starts = array("Q", accumulate(map(len, self._parts), initial=0))

    def __len__(self) -> int:
        return self._starts[-1]

    def _item(self, index: int) -> Item:
        part = bisect_right(self._starts, index) - 1
        return self._parts[part][index - self._starts[part]]

    def __iter__(self) -> Iterator[Item]:
        return chain.from_iterable(self._parts)


class _Unbatched(_Lazy[Record]):
    def __init__(self, bookings: Sequence[Record]) -> None:
        self._bookings = bookings
        sizes = (len(booking.get("transactions") or ()) or 1 for booking in bookings)
        self._starts = array("Q", accumulate(sizes, initial=0))

    def __len__(self) -> int:
        return self._starts[-1]

    def _item(self, index: int) -> Record:
        at = bisect_right(self._starts, index) - 1
        return _listed(self._bookings[at])[index - self._starts[at]]

    def __iter__(self) -> Iterator[Record]:
        return chain.from_iterable(map(_listed, self._bookings))


def _listed(booking: Record) -> Sequence[Record]:
    return booking.get("transactions") or [booking]


def entries_of(messages: Iterable[Any]) -> Sequence[Record]:
    """Return the entries of detailed statements, with each batch's transactions in its place."""
    parts = [message.records for message in messages]
    stores = {part.store for part in parts if isinstance(part, PackedRecords)}
    if not stores:
        return [entry for part in parts for booking in part for entry in _listed(booking)]
    batched = any(len(store.inner) for store in stores)
    if batched or not all(isinstance(part, PackedRecords) for part in parts):
        return _Unbatched(Joined(parts))
    return Joined(parts)
