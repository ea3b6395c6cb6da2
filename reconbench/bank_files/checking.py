"""`check`: a whole ledger against whole statements."""

import os
from array import array
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, cast

from reconbench.bank_files.check_warnings import (
    Doubt,
    doubtful_match,
    near_references,
    shared_claims,
    unclaimed_returns,
    uneven_batches,
)
from reconbench.bank_files.coverage import FIELDS
from reconbench.bank_files.ledger_files import read_ledger_records
from reconbench.bank_files.parsing import shown
from reconbench.bank_files.policies import Policies
from reconbench.bank_files.record_results import RecordJudge
from reconbench.bank_files.statement_entries import StatementEntries
from reconbench.bank_files.statement_files import BankFiles, Paths, read_statement_files
from reconbench.errors import InputError
from reconbench.gc_pause import collector_paused
from reconbench.readers.dialects import DialectSource
from reconbench.readers.internal import INTERNAL
from reconbench.readers.money import EXACT, plain
from reconbench.readers.options import ReadingOptions
from reconbench.readers.packed import Mapped, PackedRecords, RecordStore, Room
from reconbench.readers.tables.statements import BANK_TABLE
from reconbench.storage.jsonl import StrPath
from reconbench.task import Record
from reconbench.taxonomy import LABELS, MATCH
from reconbench.verifier.results import CheckReport, RecordResult


@collector_paused()
def check(
    ledger: StrPath,
    statement: Paths,
    *,
    policy: StrPath | Mapping[str, Any] | None = None,
    columns: Mapping[str, str] | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    encoding: str | None = None,
    currency: str | None = None,
    money_out: str | None = None,
    sheet: str | None = None,
    account: str | None = None,
    statement_columns: Mapping[str, str] | None = None,
    statement_decimal: str | None = None,
    statement_date_order: str | None = None,
    statement_money_out: str | None = None,
    dialect: DialectSource | None = None,
) -> CheckReport:
    """Label each record of a ledger against the statements in a file, a folder, a ZIP or a list.

    What `policy` leaves out is exact amounts, 0.1% on conversions and the currency's bundled
    calendar. For a ledger table, `columns` maps our column names (or `debit` and `credit`, for
    `amount`) to the file's, `decimal` is "point" or "comma", `date_order` is "dmy", "mdy" or
    "ymd", `money_out` is the mark of a payment, such as "D", and `currency` is that of rows which
    name none. The `statement_` options are those of a bank's table. `account` picks one account.
    `dialect` is a TOML file of the bank's own codes.
    """
    options = ReadingOptions(
        *(columns, decimal, date_order, encoding, currency, money_out, sheet, account),
        *(statement_columns, statement_decimal, statement_date_order, statement_money_out, dialect),
    )
    report = _report(ledger, statement, policy, options, Room.ample())
    for key in ("results", "unclaimed", "entry_lines"):
        report[key] = list(report[key])
    return cast(CheckReport, report)


@collector_paused()
def check_lazily(
    ledger: StrPath, statement: Paths, policy: StrPath | None, options: ReadingOptions
) -> dict[str, Any]:
    """`check`, with `results`, `unclaimed` and `entry_lines` as sequences that take little room."""
    return _report(ledger, statement, policy, options, Room.tight())


def _report(
    ledger: StrPath,
    statement: Paths,
    policy: StrPath | Mapping[str, Any] | None,
    options: ReadingOptions,
    room: Room,
) -> dict[str, Any]:
    policies = Policies(policy)
    found = read_statement_files(statement, options, ledger=ledger, room=room)
    records, warnings = read_ledger_records(ledger, options, found.currency)
    usual_currency = _usual_currency(records, found, ledger)
    statements = StatementEntries(found.messages)
    entries = statements.entries
    batches, currencies = statements.batches(), set(found.currencies)
    judge = RecordJudge(records, entries, batches, currencies, policies, found.dialects, ledger)
    tally = _Tally(found.accounts)
    # A result is as large as two entries.
    results: list[Record] | PackedRecords
    results = [] if room.takes(2 * len(records)) else PackedRecords(RecordStore())
    for record in records:
        result = judge.result(record)
        tally.add(record, result, entries)
        results.append(cast(Record, result))
    for indices in set(judge.claimed_in_runs):
        tally.claims.update(indices)

    unclaimed = array("L", (at for at in range(len(entries)) if at not in tally.claims))
    doubts = [
        *tally.doubts,
        *shared_claims(statements.lines, tally.claims),
        *uneven_batches(statements.batches()),
        *near_references(tally.not_found, judge.near, statements.lines, tally.claims),
        *unclaimed_returns(tally.matched, entries, unclaimed, found.dialects.words),
    ]
    if tally.is_reversed and records[0]["format"] == INTERNAL:
        warnings.append(
            f"{os.fspath(ledger)}: every posting goes the other way than its record. If the "
            "amounts are payments without a sign, give --column debit=NAME"
        )
    warnings += found.warnings
    warnings += [
        f"{statements.file_of(at)}, line {line}: {why}" for at, line, why in sorted(doubts)
    ]

    def listed(at: int) -> Record:
        entry = entries[at]
        return {"entry": at, "line": entry["line"], **shown(entry), "file": statements.file_of(at)}

    return {
        "results": results,
        "unclaimed": Mapped(listed, unclaimed),
        "entry_lines": statements.lines,
        "totals": {label: tally.labels[label] for label in LABELS if tally.labels[label]},
        "amount_at_risk": {
            code: plain(tally.at_risk[code], code) for code in sorted(tally.at_risk)
        },
        "unclaimed_money": statements.unclaimed_money(tally.claims, usual_currency),
        "not_compared": {each: count for each in FIELDS if (count := tally.not_compared[each])},
        "files": statements.files,
        "warnings": warnings + policies.warnings,
    }


def _usual_currency(records: list[Record], found: BankFiles, ledger: StrPath) -> str:
    """That of the entries which name none. One side may be silent only if the other has one."""
    ours = {record["currency"] for record in records}
    if None in ours and len(found.currencies) > 1:
        cause = f"the ledger names no currency, and the statements are in {len(found.currencies)}"
        raise InputError(f"{cause}; give --currency or --account", ledger)
    for message in found.messages if len(ours) > 1 else ():
        if message.type == BANK_TABLE and message.records and not message.currency:
            cause = "the table names no currency, and the ledger has several; give --currency"
            raise InputError(cause, message.file)
    return (ours.pop() if len(ours) == 1 else None) or ""


class _Tally:
    """What the report says of all the records together."""

    def __init__(self, own_accounts: set[str]) -> None:
        self._own_accounts = own_accounts
        self.matched: list[Record] = []
        self.labels: Counter[str] = Counter()
        self.at_risk: dict[str, Decimal] = defaultdict(Decimal)
        self.claims: Counter[int] = Counter()
        self.not_compared: Counter[str] = Counter()
        self.not_found: list[str] = []
        self.doubts: set[Doubt] = set()
        self._agrees: Counter[bool] = Counter()

    @property
    def is_reversed(self) -> bool:
        return self._agrees[False] > 1 and not self._agrees[True]

    def add(self, record: Record, result: RecordResult, entries: Sequence[Record]) -> None:
        self.labels[result["label"]] += 1
        related = result["entries"]
        if result["label"] == MATCH:
            self.doubts.update(doubtful_match(record, entries, result, self._own_accounts))
            self.matched.append(record)
        else:
            currency, size = result["currency"] or "", Decimal(result["amount"]).copy_abs()
            self.at_risk[currency] = EXACT.add(self.at_risk[currency], size)
        if not related:
            self.not_found += record["references"]
        for each in related:
            if each["role"] == "posting" or not entries[each["entry"]]["fee"]:
                self.claims[each["entry"]] += 1
            if each["amount"] is None:
                doubt = "this transaction of a batch has no amount to compare"
                self.doubts.add((each["entry"], entries[each["entry"]]["line"], doubt))
            elif each["role"] == "posting":
                self._agrees[(each["amount"][0] == "-") == (result["amount"][0] == "-")] += 1
        if result["compared"] and result["not_compared"]:
            self.not_compared.update(result["not_compared"])
