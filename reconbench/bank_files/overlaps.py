"""Makes each entry count once where statements repeat each other, whole or in part.

A statement may be given twice, perhaps in two formats, and two downloads may share some days.
Balances settle what is shared. Without them, two tables must agree on all of their common days.
"""

from array import array
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from decimal import Decimal
from hashlib import sha256
from itertools import pairwise

from reconbench.bank_files.accounts import Account, accounts_of
from reconbench.readers.money import EXACT, total
from reconbench.readers.packed import PackedRecords, RecordStore
from reconbench.readers.records import BOOKED, FileWarning, Message, WarningKind
from reconbench.readers.tables.statements import BANK_TABLE
from reconbench.task import Record
from reconbench.verifier.balances import as_balance

# The first two letters of the types of MT messages, camt documents and tables.
_FAMILIES = ("MT", "ca", "CS")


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


def day_of(entry: Record) -> str:
    day: str = entry["booking_date"] or entry["value_date"] or ""
    return day


def amount_and_day(entry: Record) -> int:
    return hash((entry["amount"], entry["value_date"] or entry["booking_date"]))


def fingerprint(entry: Record) -> int:
    """Return a hash of all that an entry says, which a copy in the same format shares."""
    keys = ("amount", "value_date", "servicer_reference", "narrative", "beneficiary", "payer")
    return hash((*map(entry.get, keys), *entry["references"]))


def replace_records(message: Message, records: Iterable[Record]) -> None:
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


def remove_overlaps(statements: list[Message]) -> Iterator[FileWarning]:
    """Take out of each statement what an earlier one has. They are of one account, in order."""
    yield from _overlaps_by_balances([each for each in statements if each.adds_up])
    tables = [each for each in statements if each.type == BANK_TABLE]
    for before, after in reversed(list(pairwise(tables))):
        has_balances = before.adds_up and after.adds_up
        if after.opening_date and before.file != after.file and not has_balances:
            yield from _overlap_by_days(before, after, after.opening_date)


def _overlaps_by_balances(statements: list[Message]) -> Iterator[FileWarning]:
    """Drop the entries that lead from a statement's opening balance to one already reached."""
    if all(_goes_on(*pair) for pair in pairwise(statements)):
        return
    # Two formats share no more of an entry than its amount and day.
    is_one_format = len({each.format for each in statements}) == 1
    key_of = fingerprint if is_one_format else amount_and_day
    seen: Counter[int] = Counter()
    reached: set[Decimal] = set()
    last = None
    for each in sorted(statements, key=lambda each: each.opening_date or ""):
        if last and not _goes_on(last, each) and _starts_within(last, each):
            common = _common(each, seen, key_of)
            balance = Decimal(each.opening_balance or 0)
            balance = EXACT.add(balance, total(each.records[at]["amount"] for at in common))
            is_inside = (
                len(common) == sum(entry["status"] == BOOKED for entry in each.records)
                and (each.closing_date or "") <= (last.closing_date or "")
                and balance in reached
            )
            if is_inside or balance == as_balance(last.closing_balance):
                if common:
                    yield drop_entries(each, common, last)
                each.number, each.opening_date = None, last.closing_date
                each.opening_balance = last.closing_balance
            if is_inside:
                each.opening_balance = each.closing_balance = each.opening_date = None
                continue
        last, balance = each, Decimal(each.opening_balance or 0)
        reached.add(balance)
        for entry in each.records:
            if entry["status"] == BOOKED:
                seen[key_of(entry)] += 1
                reached.add(balance := EXACT.add(balance, Decimal(entry["amount"])))


def _goes_on(before: Message, after: Message) -> bool:
    return as_balance(before.closing_balance) == as_balance(after.opening_balance)


def _starts_within(before: Message, after: Message) -> bool:
    return bool(after.opening_date) and (after.opening_date or "") <= (before.closing_date or "")


def _common(statement: Message, seen: Counter[int], key_of: Callable[[Record], int]) -> set[int]:
    """Return the positions of the booked entries that were seen, each as often as it was."""
    used: Counter[int] = Counter()
    found = set()
    for at, entry in enumerate(statement.records):
        if entry["status"] == BOOKED and used[key := key_of(entry)] < seen[key]:
            used[key] += 1
            found.add(at)
    return found


def _overlap_by_days(before: Message, after: Message, first_day: str) -> Iterator[FileWarning]:
    """Drop the rows that an export repeats, if it has all of the one before for their days."""
    shared = [e for e in before.records if day_of(e) >= first_day and e["status"] == BOOKED]
    if not shared:
        return
    common = _common(after, Counter(map(fingerprint, shared)), fingerprint)
    if len(common) == len(shared):
        yield drop_entries(after, common, before)
        after.opening_date, after.opening_balance = None, None  # It now goes on from the other.
        return
    # Entries are two if the bank has given each a reference, and one if it is resent whole.
    unnamed = {amount_and_day(entry) for entry in shared if not entry["servicer_reference"]}
    named = {entry["servicer_reference"]: fingerprint(entry) for entry in shared}
    alike = set(map(amount_and_day, shared))
    for entry in after.records:
        own, key = entry["servicer_reference"], amount_and_day(entry)
        is_changed = own in named and named[own] != fingerprint(entry)
        if key in unnamed or (key in alike and (not own or is_changed)):
            text = f"entries may count twice: this starts on {first_day}, within {before.file}"
            yield after.warning(WarningKind.SEQUENCE, f"{text}, and the two differ on those days")
            return


def drop_entries(message: Message, positions: Collection[int], other: Message) -> FileWarning:
    """Take out of a message the entries that another has too, and return a warning that says so."""
    replace_records(message, (e for at, e in enumerate(message.records) if at not in positions))
    if len(positions) == 1:
        text = f"1 entry is also in {other.file}, and counts once"
    else:
        text = f"{len(positions):,} entries are also in {other.file}, and count once"
    return message.warning(WarningKind.REPEAT, text)
