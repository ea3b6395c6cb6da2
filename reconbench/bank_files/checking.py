"""`check`: labels each record of a ledger against whole statements, and sums up the labels."""

import os
from array import array
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any, Unpack, cast

from reconbench.bank_files import doubts
from reconbench.bank_files.books import BankFiles, Paths, read_books
from reconbench.bank_files.entries import Entry, IndexedEntries, as_list, shown
from reconbench.bank_files.ledgers import LedgerFile
from reconbench.bank_files.options import ReadingOptions, with_keywords
from reconbench.bank_files.policies import CheckPolicies
from reconbench.bank_files.record_results import FIELDS, RecordJudge
from reconbench.bank_files.reference_search import ReferenceSearch
from reconbench.errors import InputError, errors_in
from reconbench.gc_pause import collector_paused
from reconbench.readers.internal import INTERNAL
from reconbench.readers.money import EXACT, is_decimal, plain
from reconbench.readers.packed import Mapped, PackedRecords, RecordStore
from reconbench.readers.records import BOOKED, FileWarning, WarningKind
from reconbench.readers.tables.statements import BANK_TABLE
from reconbench.storage.jsonl import StrPath
from reconbench.task import Record
from reconbench.taxonomy import LABELS, MATCH
from reconbench.verifier.results import CheckReport, RecordResult, UnclaimedMoney, add_warnings

# Together with the references, these tell an entry that was sent again.
_WHOLE = ("servicer_reference", "amount", "currency", "value_date", "reversal", "narrative")


@with_keywords(ReadingOptions)
def check(
    ledger: StrPath,
    statement: Paths,
    *,
    policy: StrPath | Mapping[str, Any] | None = None,
    **options: Unpack[ReadingOptions],
) -> CheckReport:
    """Label each record of a ledger against the statements in a file, a folder, a ZIP or a list.

    What `policy` leaves out is exact amounts, 0.1% on conversions and the currency's bundled
    calendar. For a ledger table, `columns` maps our column names (or `debit` and `credit`, for
    `amount`) to the file's, `decimal` is "point" or "comma", `date_order` is "dmy", "mdy" or
    "ymd", `money_out` is the mark of a payment, such as "D", and `currency` is that of rows which
    name none. The `statement_` options are those of a bank's table. `encoding` is that of all the
    files, unless `statement_encoding` names the statements'. `account` picks one account.
    `dialect` is a TOML file of the bank's own codes. The result is `ok` if every record is MATCH
    and there is no doubt.
    """
    return check_files(ledger, statement, policy, options, lazily=False)


@collector_paused()
def check_files(
    ledger: StrPath,
    statement: Paths,
    policy: StrPath | Mapping[str, Any] | None,
    options: ReadingOptions,
    *,
    lazily: bool,
) -> CheckReport:
    """Return the result of `check`. With `lazily`, its long lists take little memory."""
    policies = CheckPolicies(policy)
    books = read_books(ledger, statement, options, LedgerFile.records, lazily=lazily)
    records, bank, words = books.ledger, books.bank, books.bank.dialects.words
    indexed = IndexedEntries(bank.messages)
    entries, cancelled = indexed.entries, books.ledger_file.cancelled
    with errors_in(ledger):
        usual_currency = _usual_currency([*records, *cancelled], bank)
        search = ReferenceSearch([*records, *cancelled], indexed, words)
    judge = RecordJudge(search, bank.currencies, policies, words)
    tally = _Tally(entries, bank.own_accounts)
    results: list[Record] | PackedRecords = PackedRecords(RecordStore()) if lazily else []
    for record in records:
        result = judge.result(record)
        tally.add(record, result)
        results.append(cast(Record, result))
    for indices in search.claimed_in_runs:
        tally.claims.update(indices)

    unclaimed = array("L", (at for at in range(len(entries)) if at not in tally.claims))
    found = [
        *tally.doubts,
        *doubts.other_parties(records, tally.unnamed, entries),
        *doubts.cancelled_but_booked(map(judge.result, cancelled), entries, tally.claims),
        *doubts.shared_claims(entries, tally.claims),
        *doubts.uneven_batches(indexed.batches()),
        *doubts.near_references(tally.not_found, search.near, entries, tally.claims),
        *doubts.unclaimed_repeats(tally.matched, search.near, entries, unclaimed),
        *doubts.unclaimed_returns(tally.matched, entries, unclaimed, words),
    ]
    found.sort(key=lambda doubt: (doubt.entry, doubt.warning.line, doubt.warning.text))
    warnings = [
        *books.ledger_file.warnings,
        *tally.sign_warnings(ledger, (records or cancelled)[0]["format"]),
        *bank.warnings,
        *(doubt.warning for doubt in found),
        *policies.warnings,
    ]

    def listed(at: int) -> Record:
        entry = entries[at]
        return {"entry": at, "line": entry["line"], **shown(entry), "file": entry["file"]}

    report: CheckReport = {
        "ok": tally.labels.keys() <= {MATCH},
        "doubts": [],
        "results": as_list(results, len(results), lazily=lazily),
        "unclaimed": as_list(Mapped(listed, unclaimed), len(unclaimed), lazily=lazily),
        "entry_lines": as_list(indexed.lines, len(entries), lazily=lazily),
        "totals": {label: tally.labels[label] for label in LABELS if tally.labels[label]},
        "amount_at_risk": {
            code: plain(tally.at_risk[code], code) for code in sorted(tally.at_risk)
        },
        "unclaimed_money": _money(_unclaimed_bookings(indexed, tally.claims), usual_currency),
        "not_compared": {each: count for each in FIELDS if (count := tally.not_compared[each])},
        "files": indexed.files,
        "warnings": [],
    }
    add_warnings(report, warnings)
    return report


def _usual_currency(records: list[Record], bank: BankFiles) -> str:
    """Return the currency of entries that name none. A side may be silent if the other has one."""
    ours = {record["currency"] for record in records}
    if None in ours and len(bank.currencies) > 1:
        cause = f"the ledger names no currency, and the statements are in {len(bank.currencies)}"
        raise InputError(f"{cause}; give --currency or --account")
    if len(ours) == 1:
        return ours.pop() or ""
    for message in bank.messages:
        if message.type == BANK_TABLE and message.records and not message.currency:
            cause = "the table names no currency, and the ledger has several; give --currency"
            raise InputError(cause, message.file)
    return ""


class _Tally:
    """What the report says of all the records together."""

    def __init__(self, entries: Sequence[Entry], own_accounts: set[str]) -> None:
        self._entries, self._own_accounts = entries, own_accounts
        self.matched: list[Record] = []
        # Those of them whose party the posting has at most in its text, with the posting.
        self.unnamed: list[tuple[Record, int]] = []
        self.labels: Counter[str] = Counter()
        self.at_risk: dict[str, Decimal] = defaultdict(Decimal)
        # By an entry's index, how many records claim it. A fee line stays unclaimed.
        self.claims: Counter[int] = Counter()
        self.not_compared: Counter[str] = Counter()
        self.not_found: list[str] = []
        self.doubts: set[doubts.Doubt] = set()
        self._postings_by_same_sign: Counter[bool] = Counter()

    def add(self, record: Record, result: RecordResult) -> None:
        self.labels[result["label"]] += 1
        self.doubts.update(doubts.result_doubts(record, result, self._entries, self._own_accounts))
        if result["label"] == MATCH:
            self.matched.append(record)
        else:
            currency, size = result["currency"] or "", Decimal(result["amount"]).copy_abs()
            self.at_risk[currency] = EXACT.add(self.at_risk[currency], size)
        if not result["entries"]:
            self.not_found += record["references"]
        for each in result["entries"]:
            is_posting = each["role"] == "posting"
            if is_posting or not self._entries[each["entry"]]["fee"]:
                self.claims[each["entry"]] += 1
            if is_posting and result["label"] == MATCH and doubts.party_name(record):
                posting = self._entries[each["entry"]]
                if posting["purpose"] and not doubts.party_name(posting):
                    self.unnamed.append((record, each["entry"]))
            if is_posting and each["amount"]:
                has_same_sign = (each["amount"][0] == "-") == (result["amount"][0] == "-")
                self._postings_by_same_sign[has_same_sign] += 1
        if result["compared"] and result["not_compared"]:
            self.not_compared.update(result["not_compared"])

    def sign_warnings(self, ledger: StrPath, ledger_format: str) -> Iterator[FileWarning]:
        counts = self._postings_by_same_sign
        if ledger_format == INTERNAL and counts[False] > 1 and not counts[True]:
            yield FileWarning(
                WarningKind.ASSUMPTION,
                f"{os.fspath(ledger)}: every posting goes the other way than its record. If the "
                "amounts are payments without a sign, give --column debit=NAME",
            )


def _unclaimed_bookings(indexed: IndexedEntries, claimed: Container[int]) -> Iterator[Entry]:
    """Yield the unclaimed entries, with a wholly unclaimed batch as one: parts may lack amounts."""

    def between(start: int, stop: int) -> Iterator[Entry]:
        return (indexed.entries[at] for at in range(start, stop) if at not in claimed)

    start = 0
    for booking, indices in indexed.batches():
        if not any(at in claimed for at in indices):
            yield from between(start, indices.start)
            yield booking
            start = indices.stop
    yield from between(start, len(indexed.entries))


def _money(entries: Iterator[Entry], usual_currency: str) -> dict[str, UnclaimedMoney]:
    """Sum the booked entries by currency, with debits and credits apart."""
    counts: Counter[str] = Counter()
    sums: dict[tuple[str, bool], Decimal] = defaultdict(Decimal)
    seen = set()
    for entry in entries:
        amount, currency = entry["amount"] or "", entry["currency"] or usual_currency
        if entry["status"] != BOOKED or not is_decimal(amount):
            continue
        if entry["servicer_reference"]:  # An entry that was sent again is no more money.
            whole = hash((*map(entry.get, _WHOLE), *entry["references"]))
            if whole in seen and not entry["in_balances"]:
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
