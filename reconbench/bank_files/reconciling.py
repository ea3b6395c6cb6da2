"""`reconcile`: makes a period of a user's books, and settles it by the period rules."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple, Unpack, cast

from reconbench.bank_files import closing
from reconbench.bank_files.books import BankFiles, Books, Paths, own_options, read_books
from reconbench.bank_files.carrying import Carried, carry_forward
from reconbench.bank_files.corrections import convert_orders, correct_lines, mark_as_cheque
from reconbench.bank_files.entries import Entry
from reconbench.bank_files.group_doubts import group_doubts
from reconbench.bank_files.late_bookings import Unbooked, add_bookings, take_bookings
from reconbench.bank_files.ledgers import LedgerFile
from reconbench.bank_files.options import ReadingOptions, with_keywords
from reconbench.bank_files.policies import read_period_policy
from reconbench.bank_files.settled_files import Settled, read_settled
from reconbench.errors import InputError
from reconbench.gc_pause import collector_paused
from reconbench.readers.identifiers import has_wrong_check_digits
from reconbench.readers.kind_words import KindWords
from reconbench.readers.money import (
    EXACT,
    NO_CURRENCY,
    USERS_CURRENCIES,
    fits_currency,
    iso_code,
    plain,
)
from reconbench.readers.records import FileWarning, Message, WarningKind, other_party, quoted
from reconbench.storage.jsonl import StrPath
from reconbench.task import BankLine, LedgerRow, PeriodFields, PeriodPolicy, Record
from reconbench.verifier.periods.lines import TracedEntry, trace_entries, value_date_fault
from reconbench.verifier.periods.results import LeftOut, NotCounted, Reconciliation
from reconbench.verifier.periods.settlement import settle
from reconbench.verifier.results import add_warnings
from reconbench.verifier.wording import some

_MOST_OF_A_SORT = 20


@with_keywords(ReadingOptions)
@collector_paused()
def reconcile(
    ledger: StrPath,
    statements: Paths,
    policy: StrPath | Mapping[str, Any] | None = None,
    *,
    settled: Settled | None = None,
    period_end: str | date | None = None,
    book_balance: str | Decimal | int | None = None,
    **options: Unpack[ReadingOptions],
) -> Reconciliation:
    """Match every row of a ledger with every line of one account's statements.

    `statements` is a file, a folder or a ZIP, or several of them. `policy` is a JSON file or a
    dict; by default amounts are exact, conversions within 0.1%, a line comes from 3 days before
    its row to 20 after, there are no fees, and a sum has up to 4 parts. `settled` is an earlier
    report or several, as files or as they were returned, or a list of groups. Their groups are
    taken out and teach habits, and their open items carry forward. `period_end` is by default the
    statements' last day. `book_balance` is the books' balance on that day, and by default the
    ledger's own. The other arguments are those of `check`. The result is `ok` if nothing needs
    attention. Raises InputError, with the file and line, for anything that can't be read.
    """
    rules, end = read_period_policy(policy), closing.as_period_end(period_end)
    given_balance = closing.as_book_balance(book_balance, options.get("decimal"))
    books = read_books(ledger, statements, options, LedgerFile.rows, one_account=True)
    bank, period = books.bank, _period_of(books, end)
    carried = Carried()
    if earlier := read_settled(settled, own_options(options)):
        carried = carry_forward(period.fields, earlier, bank.messages)
    report = _settled(period, rules, bank.dialects.words)
    unbooked = Unbooked(carried.settled, period.fields["currency"])
    if earlier and (bookings := take_bookings(report, period.fields, unbooked, carried.lines)):
        del report
        report = settle(period.fields, rules).report
        add_bookings(report, bookings)
    report["account"] = next((each.account for each in bank.messages if each.account), None)
    report["opening_date"] = closing.opening_date(bank.messages)
    report["left_out"] = period.left_out + carried.deleted
    books_balances = given_balance, books.ledger_file.closing_balance
    of_balances = closing.close(report, period.bank_balance, *books_balances, unbooked.totals)
    of_groups = list(group_doubts(report, period.pending, bank.own_accounts, bank.dialects.words))
    warnings = [
        *books.ledger_file.warnings,
        *bank.warnings,
        *period.warnings,
        *_value_warnings(period.fields),
        *_left_out_warnings(period.left_out),
        *_first_few(carried.warnings, "warnings about earlier reports"),
        *of_balances,
        *_first_few(of_groups, "such doubts"),
    ]
    add_warnings(report, warnings)
    return report


class _Period(NamedTuple):
    fields: PeriodFields
    # By a line's id, the entry that it was made from.
    entries: dict[str, Entry]
    pending: list[Entry]
    left_out: list[LeftOut]
    bank_balance: closing.BankBalance | None
    warnings: list[FileWarning]


def _settled(period: _Period, rules: PeriodPolicy, words: KindWords) -> Reconciliation:
    """Settle the period, and once more if its groups show that a line means something else."""
    report = settle(period.fields, rules).report
    if correct_lines(report, period.entries, words):
        del report  # Two at once would double the memory.
        report = settle(period.fields, rules).report
    return report


def _period_of(books: Books[LedgerRow], asked_end: str | None) -> _Period:
    rows, currency, messages = books.ledger, _account_currency(books), books.bank.messages
    same_money = {code for code in USERS_CURRENCIES if iso_code(code) == iso_code(currency)}
    for row in rows:
        if row["currency"] in same_money:
            row["currency"] = currency
    traced = trace_entries(_named_entries(books.bank), currency, [row["id"] for row in rows])
    if books.ledger_file.holds_orders:
        convert_orders(rows, currency, (cast(Entry, each.entry) for each in traced if each.line))
    end, about_end = closing.period_end(messages, traced, asked_end)
    found = (warning for each in traced for warning in _entry_warnings(each, currency))
    warnings = [*_first_few(found, "warnings about entries"), *about_end]
    warnings += closing.unconfirmed(messages, traced)
    lines, entries, left_out = [], {}, []
    for each in traced:
        if each.left_out:
            left_out.append(_left_out(each, each.left_out))
        elif each.line:
            if each.entry.get("is_cheque"):
                mark_as_cheque(each.line)
            lines.append(each.line)
            entries[each.line["id"]] = cast(Entry, each.entry)
    pending = [cast(Entry, each.entry) for each in traced if each.left_out == "pending"]
    fields = PeriodFields(currency=currency, closing_date=end, rows=rows, lines=lines)
    balance = closing.bank_balance(messages, traced, end)
    return _Period(fields, entries, pending, left_out, balance, warnings)


def _account_currency(books: Books[LedgerRow]) -> str:
    named = books.bank.currencies
    if len(named) > 1:
        raise InputError(f"the statements are in {some(named)}, and an account has one currency")
    if currency := named[0] if named else books.given_currency:
        return currency
    unconverted = {
        row["currency"] for row in books.ledger if row["currency"] and not row["fx_rate"]
    }
    if not any(row["currency"] for row in books.ledger):
        return NO_CURRENCY  # So the two sides can't differ in it.
    if len(unconverted) != 1:
        raise InputError("the statements name no currency: give the account's with --currency")
    return unconverted.pop()


def _named_entries(bank: BankFiles) -> Iterator[tuple[str, Message, Record]]:
    """Yield each entry with its file's own name, or its path where two files have one name."""
    uses = Counter(map(os.path.basename, {message.file for message in bank.messages}))
    for position, message in enumerate(bank.messages):
        name = os.path.basename(message.file)
        name = name if uses[name] == 1 else message.file
        for entry in bank.entries(position):
            yield name, message, cast(Record, entry)


def _left_out(traced: TracedEntry, why: NotCounted) -> LeftOut:
    entry = traced.entry
    return {
        "id": entry["servicer_reference"] or f"{traced.file}:{entry['line']}",
        "why": why,
        "amount": entry["amount"],
        "value_date": entry["value_date"],
        "party": other_party(entry, traced.statement)[0],
        "narrative": entry["purpose"] or " ".join(entry["references"]) or None,
    }


def _entry_warnings(traced: TracedEntry, currency: str) -> Iterator[FileWarning]:
    """Yield what a user should know about how an entry became a line, or did not."""
    entry, line = traced.entry, traced.line
    place = entry["line"], traced.file
    if traced.left_out == "foreign":
        text = (
            f"the entry is in {quoted(entry['currency'])}, but the account in {currency}, "
            f"so its {entry['amount']} is not counted"
        )
        yield FileWarning(WarningKind.SKIPPED_ENTRY, text, *place)
    if line is None:
        return
    if traced.rest_of:
        listed = plain(EXACT.subtract(Decimal(traced.rest_of), Decimal(line["amount"])), currency)
        text = (
            f"the entry of {traced.rest_of} lists transactions of {listed}; "
            f"the other {line['amount']} is a line of its own"
        )
        yield FileWarning(WarningKind.ASSUMPTION, text, *place)
    if line["value_date"] != (entry["value_date"] or entry["booking_date"]):
        fault = value_date_fault(entry["value_date"])
        text = f"{fault}, so the entry is dated {line['value_date']}"
        yield FileWarning(WarningKind.ASSUMPTION, text, *place)


def _value_warnings(fields: PeriodFields) -> Iterator[FileWarning]:
    """Yield one warning for each sort of value that can't be right, or can't be matched."""
    rows, currency = fields["rows"], fields["currency"]
    if currency == NO_CURRENCY:
        yield FileWarning(WarningKind.CURRENCY, "no file names a currency; --currency gives one")
    elif currency not in USERS_CURRENCIES:
        text = f"the account's currency {quoted(currency)} is no ISO 4217 code"
        yield FileWarning(WarningKind.CURRENCY, text)
    items: Sequence[LedgerRow | BankLine] = [*rows, *fields["lines"]]
    foreign = [row for row in rows if row["currency"] not in (None, currency)]
    yield from _naming(
        WarningKind.CURRENCY,
        "a currency that is no ISO 4217 code",
        [row["id"] for row in foreign if row["currency"] not in USERS_CURRENCIES],
    )
    own = {row["id"]: row["currency"] for row in foreign}
    yield from _naming(
        WarningKind.ASSUMPTION,
        "an amount with digits past the currency's minor units, which is not rounded",
        [
            item["id"]
            for item in items
            if not fits_currency(item["amount"], own.get(item["id"], currency))
        ],
    )
    accounts = filter(None, {item["party_account"] for item in items})
    wrong = set(filter(has_wrong_check_digits, accounts))
    yield from _naming(
        WarningKind.ASSUMPTION,
        "an IBAN with wrong check digits, which is compared as written",
        [item["id"] for item in items if item["party_account"] in wrong],
    )


def _left_out_warnings(left_out: list[LeftOut]) -> Iterator[FileWarning]:
    pending = [entry["id"] for entry in left_out if entry["why"] == "pending"]
    yield from _naming(WarningKind.PENDING, "pending, and not counted", pending)
    resent = [entry["id"] for entry in left_out if entry["why"] == "resent"]
    yield from _naming(WarningKind.REPEAT, "resent, and counted once", resent)


def _naming(kind: WarningKind, fault: str, ids: list[str]) -> Iterator[FileWarning]:
    """Yield one warning that names the items with this fault, if there are any."""
    if ids:
        yield FileWarning(kind, f"{fault}: {some(ids)}")


def _first_few(warnings: Iterable[FileWarning], sort: str) -> list[FileWarning]:
    """Keep the first few of each kind, so that harmless warnings can't crowd out a doubt."""
    counts: Counter[WarningKind] = Counter()
    first = []
    for warning in warnings:
        counts[warning.kind] += 1
        if counts[warning.kind] <= _MOST_OF_A_SORT:
            first.append(warning)
    if more := counts.total() - len(first):
        first.append(FileWarning(WarningKind.TOO_MANY, f"and {more:,} more {sort}"))
    return first
