"""The typed entry that `parse`, `check` and `reconcile` work on, and sequences of entries."""

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple, NotRequired, TypedDict, cast

from reconbench.readers.packed import Mapped, entries_of
from reconbench.readers.records import ENTRY_KEYS, Message
from reconbench.task import Record
from reconbench.verifier.results import StatementFile

# The keys that a result shows of an entry, whatever its format.
SHOWN_KEYS = (*ENTRY_KEYS, "payer", "booking_date", "payer_account", "interest", "return_reason")
_UNPACKED_AT_ONCE = 64


class Entry(TypedDict):
    """One entry of a user's statement, or one transaction of a batch.

    It is the reader's own dict with its place added, so the rules take it as it is, and a large
    file is never copied. Amounts are decimal strings, negative for money paid out.
    """

    # The place: `message` is the position of its statement in `BankFiles.messages`.
    file: str
    line: int
    message: int
    # Its statement's balances count every entry, so this one was not merely resent.
    in_balances: bool

    references: list[str]
    # The bank's own reference.
    servicer_reference: str | None
    # On a listed transaction, the references of its batch.
    batch_references: Sequence[str]
    # Only a transaction of a batch can lack an amount.
    amount: str | None
    currency: str | None
    # The charges that `amount` includes.
    charges: str | None
    original_amount: str | None
    original_currency: str | None
    fx_rate: str | None
    value_date: str | None
    booking_date: str | None
    beneficiary: str | None
    beneficiary_account: str | None
    payer: str | None
    payer_account: str | None
    # The BIC of the other party's bank.
    counterparty: str | None
    status: str
    reversal: bool
    return_reason: str | None
    fee: bool
    interest: bool
    # The text as written, and as running text without the bank's codes.
    narrative: str | None
    purpose: str | None
    transactions: NotRequired[Sequence["Entry"]]

    # A code or a column says that its reference is a cheque's number.
    is_cheque: NotRequired[bool]
    # A reversal that is a return, and so may differ from its payment by fees.
    returned: NotRequired[bool]
    # The index of the posting that such a reversal takes back. `corrections` sets it.
    undoes: NotRequired[int]

    # What a dialect suggests and only the ledger can confirm, which `corrections` does.
    # Charges that the bank names without saying whether `amount` includes them.
    stated_charges: NotRequired[str]
    # A second name, such as the supplier for whom a factor is paid.
    ultimate_party: NotRequired[str]
    # The other party's account stands where some banks repeat the owner's.
    names_own_account: NotRequired[bool]
    # A word makes the entry a fee or interest, and no code does.
    kind_by_dialect: NotRequired[bool]


# `parse` shows entries that were never placed.
_PLACE_KEYS = ("file", "message", "in_balances")
_HIDDEN_KEYS = sorted(Entry.__required_keys__.difference(SHOWN_KEYS, _PLACE_KEYS))


def placed(statement: Message, position: int, record: Record) -> Entry:
    """Add the place to a reader's record, and to its transactions as they are asked for."""
    record["file"], record["message"] = statement.file, position
    record["in_balances"] = bool(statement.adds_up)
    if batch := record.get("transactions"):
        record = record | {"transactions": Mapped(partial(placed, statement, position), batch)}
    return cast(Entry, record)


def resent_key(entry: Entry) -> str | None:
    """Return the bank's reference if an earlier entry with it could make this one a mere copy."""
    return None if entry["in_balances"] else entry["servicer_reference"]


def as_records(entries: Sequence[Entry]) -> Sequence[Record]:
    """Return the same entries under the type that the verifier takes."""
    return cast("Sequence[Record]", entries)


def shown(entry: Entry) -> Record:
    """Return an entry with only its `SHOWN_KEYS`."""
    # Copying a dict and deleting a few keys is three times as quick as building one.
    listed = cast(Record, entry.copy())
    for key in _HIDDEN_KEYS:
        del listed[key]
    if len(listed) > len(SHOWN_KEYS):
        for key in (*_PLACE_KEYS, *Entry.__optional_keys__):
            listed.pop(key, None)
    return listed


class Batch(NamedTuple):
    """An entry as the bank booked it, and the indices of its transactions."""

    booking: Entry
    indices: range


class IndexedEntries:
    """The entries of all the statements in one sequence, as `check` numbers them.

    Each transaction of a batch is an entry here. A large statement stays packed, and only a few
    numbers are kept for each of its entries.
    """

    def __init__(self, statements: Sequence[Message]) -> None:
        self.lines = array("L")
        self.files: list[StatementFile] = []
        self._statements = statements
        self._statement_of = array("I")
        self._batches: list[tuple[int, int, range]] = []
        for position, statement in enumerate(statements):
            self._add(position, statement)
        self._records = entries_of(statements)
        indices = range(len(self.lines))
        self.entries: Sequence[Entry]
        if isinstance(self._records, list):
            self.entries = list(map(self._entry, indices))
        else:
            self.entries = Mapped(lru_cache(_UNPACKED_AT_ONCE)(self._entry), indices)

    def _add(self, position: int, statement: Message) -> None:
        first = len(self.lines)
        for at, booking in enumerate(statement.records):
            if batch := booking.get("transactions"):
                start = len(self.lines)
                self._batches.append((position, at, range(start, start + len(batch))))
                self.lines.extend(each["line"] for each in batch)
            else:
                self.lines.append(booking["line"])
        count = len(self.lines) - first
        self._statement_of += array("I", [position]) * count
        if self.files and self.files[-1]["file"] == statement.file:
            self.files[-1]["entries"] += count
        else:
            self.files.append({"file": statement.file, "first_entry": first, "entries": count})

    def _entry(self, at: int) -> Entry:
        position = self._statement_of[at]
        return placed(self._statements[position], position, self._records[at])

    def batches(self) -> Iterator[Batch]:
        for position, at, indices in self._batches:
            statement = self._statements[position]
            yield Batch(placed(statement, position, statement.records[at]), indices)


class Overlay(Sequence[Entry]):
    """A sequence of entries in which a few are replaced, by their index."""

    def __init__(self, entries: Sequence[Entry], replaced: Mapping[int, Entry]) -> None:
        self._entries, self._replaced = entries, replaced

    def __getitem__(self, at: Any) -> Any:
        return self._replaced.get(at) or self._entries[at]

    def __len__(self) -> int:
        return len(self._entries)


class Streamed(list[Any]):
    """A list whose items are made as they are asked for, so that a command never holds them all.

    It is a `list` because the JSON encoder takes no other sequence. It can be indexed, and gone
    through twice, only if `items` can.
    """

    def __init__(self, items: Iterable[Any], size: int) -> None:
        self._items, self._size = items, size

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)

    def __getitem__(self, at: Any) -> Any:
        return cast("Sequence[Any]", self._items)[at]

    def __len__(self) -> int:
        return self._size


def as_list(items: Iterable[Any], size: int, *, lazily: bool) -> list[Any]:
    """Return a list for a result: a `Streamed` one for a command, a plain one for a function."""
    return Streamed(items, size) if lazily else list(items)
