"""`reconcile`: the period verifier on a user's own files."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from reconbench.bank_files.ledger_files import read_ledger_rows
from reconbench.bank_files.period_lines import StatementLines
from reconbench.bank_files.period_policy import read_policy
from reconbench.bank_files.refitting import doubts, refit
from reconbench.bank_files.statement_files import BankFiles, read_statement_files
from reconbench.errors import InputError
from reconbench.gc_pause import collector_paused
from reconbench.readers.dialects import DialectSource
from reconbench.readers.identifiers import has_wrong_check_digits
from reconbench.readers.money import USERS_CURRENCIES, fits_currency, iso_code
from reconbench.readers.options import ReadingOptions
from reconbench.readers.records import Message, quoted
from reconbench.storage.jsonl import StrPath
from reconbench.task import BankLine, LedgerRow, PeriodFields
from reconbench.verifier.periods.results import LeftOut, Reconciliation
from reconbench.verifier.periods.settlement import settle
from reconbench.verifier.wording import some


@collector_paused()
def reconcile(
    ledger: StrPath,
    statements: StrPath | Iterable[StrPath],
    policy: StrPath | Mapping[str, Any] | None = None,
    *,
    account: str | None = None,
    currency: str | None = None,
    columns: Mapping[str, str] | None = None,
    money_out: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    statement_columns: Mapping[str, str] | None = None,
    statement_decimal: str | None = None,
    statement_date_order: str | None = None,
    statement_money_out: str | None = None,
    dialect: DialectSource | None = None,
) -> Reconciliation:
    """Match every row of a ledger with every line of one account's statements.

    `statements` is a file, a folder or a ZIP, or several of them. `policy` is a JSON file or a
    dict; by default amounts are exact, conversions within 0.1%, a line comes from 3 days before
    its row to 20 after, there are no fees, and a sum has up to 4 parts. The other arguments are
    those of `check`. The result is `ok` if nothing needs attention. Raises InputError, with the
    file and line, for anything that can't be read.
    """
    options = ReadingOptions(
        account=account,
        currency=currency,
        columns=columns,
        money_out=money_out,
        decimal=decimal,
        date_order=date_order,
        sheet=sheet,
        encoding=encoding,
        statement_columns=statement_columns,
        statement_decimal=statement_decimal,
        statement_date_order=statement_date_order,
        statement_money_out=statement_money_out,
        dialect=dialect,
    )
    rules = read_policy(policy)
    # Every line is held in the end, so packing the entries would only cost time.
    bank = read_statement_files(statements, options, one_account=True, ledger=ledger)
    fields, found, warnings = _read(ledger, bank, options)
    dialects, accounts = bank.dialects, bank.accounts
    del bank
    report = settle(fields, rules).report
    if refit(report, found.hints, dialects):
        del report  # Two at once would double the memory.
        report = settle(fields, rules).report
    report["left_out"] = found.left_out
    report["warnings"][:0] = [*warnings, *_doubts(fields), *_not_counted(found.left_out)]
    report["warnings"] += doubts(report, accounts)
    return report


def _read(
    ledger: StrPath, bank: BankFiles, options: ReadingOptions
) -> tuple[PeriodFields, StatementLines, list[str]]:
    ours = read_ledger_rows(ledger, options, bank.currency)
    currency = _currency(bank, ours.rows, options)
    same_money = {code for code in USERS_CURRENCIES if iso_code(code) == iso_code(currency)}
    for row in ours.rows if len(same_money) > 1 else ():
        if row["currency"] in same_money:
            row["currency"] = currency
    ids = [row["id"] for row in ours.rows]
    found = StatementLines(_named(bank.messages), currency, ids)
    warnings = [*ours.warnings, *bank.warnings, *found.warnings]
    closing_date = found.closing_date
    if found.undated_until and found.undated_until > (closing_date or ""):
        closing_date = found.undated_until
        warnings.append(
            f"the last entries have no closing balance, so the period is taken to end with them, "
            f"on {closing_date}"
        )
    if closing_date is None:
        raise InputError("the statements have neither a closing balance nor a booked entry")
    fields: PeriodFields = {
        "currency": currency,
        "closing_date": closing_date,
        "rows": ours.rows,
        "lines": found.lines,
    }
    return fields, found, warnings


def _named(messages: list[Message]) -> list[tuple[str, Message]]:
    """Ids are made from a file's own name, or from its path where two files have one name."""
    paths = {message.file or "statement" for message in messages}
    names = {path: os.path.basename(path) for path in paths}
    uses = Counter(names.values())
    return [
        (names[path] if uses[names[path]] == 1 else path, message)
        for message in messages
        for path in [message.file or "statement"]
    ]


def _currency(bank: BankFiles, rows: list[LedgerRow], options: ReadingOptions) -> str:
    named = bank.currencies
    if len(named) > 1:
        raise InputError(f"the statements are in {some(named)}, and an account has one currency")
    if not named:
        unconverted = {row["currency"] for row in rows if not row["fx_rate"]}
        named = [options.currency] if options.currency else list(filter(None, unconverted))
    if len(named) != 1:
        raise InputError("the statements name no currency: give the account's with --currency")
    return named[0]


def _doubts(fields: PeriodFields) -> Iterator[str]:
    """Values that can't be right, and rows that can't be matched, one warning for each kind."""
    rows, currency = fields["rows"], fields["currency"]
    items: Sequence[LedgerRow | BankLine] = [*rows, *fields["lines"]]
    if currency not in USERS_CURRENCIES:
        yield f"the account's currency {quoted(currency)} is no ISO 4217 code"
    foreign = [row for row in rows if row["currency"] not in (None, currency)]
    accounts = filter(None, {item["party_account"] for item in items})
    wrong = set(filter(has_wrong_check_digits, accounts))
    own = {row["id"]: row["currency"] for row in foreign}
    kinds: dict[str, Sequence[LedgerRow | BankLine]] = {
        "a currency that is no ISO 4217 code": [
            row for row in foreign if row["currency"] not in USERS_CURRENCIES
        ],
        f"no fx_rate into {currency}, so no match and no place in the proof": [
            row for row in foreign if not row["fx_rate"]
        ],
        "an amount with digits past the currency's minor units, which is not rounded": [
            item
            for item in items
            if not fits_currency(item["amount"], own.get(item["id"], currency))
        ],
        "an IBAN with wrong check digits, which is compared as written": [
            item for item in items if item["party_account"] in wrong
        ],
    }
    for fault, found in kinds.items():
        if found:
            yield f"{fault}: {some([item['id'] for item in found])}"


def _not_counted(left_out: list[LeftOut]) -> Iterator[str]:
    for why, words in (
        ("pending", "pending, and not counted"),
        ("resent", "resent, and counted once"),
    ):
        if ids := [entry["id"] for entry in left_out if entry["why"] == why]:
            yield f"{words}: {some(ids)}"
