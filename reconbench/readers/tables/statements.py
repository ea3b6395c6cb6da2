"""Reads a bank's own table of an account's entries as a statement."""

import re
from collections import defaultdict
from dataclasses import replace
from decimal import Decimal
from itertools import filterfalse

from reconbench.errors import InputError
from reconbench.readers import LARGE_TEXT
from reconbench.readers.file_options import FileOptions
from reconbench.readers.identifiers import is_bic, name_as_written, real_references
from reconbench.readers.money import decimal_text, is_decimal, negated, plain
from reconbench.readers.packed import PackedRecords, RecordStore
from reconbench.readers.records import (
    BLANK_DETAILED_ENTRY,
    PENDING,
    FileContents,
    FileWarning,
    Message,
    WarningKind,
    quoted,
)
from reconbench.readers.tables.account_balances import AccountBalances, in_file_order
from reconbench.readers.tables.amounts import AmbiguousValueError
from reconbench.readers.tables.column_names import PERIOD_LEDGER, STATEMENT, name_key
from reconbench.readers.tables.header import MONEY, best_header
from reconbench.readers.tables.rows import NOT_BOOKED, Cells
from reconbench.readers.tables.summaries import Summary
from reconbench.readers.tables.table import read_table_in_parts
from reconbench.task import Record

BANK_TABLE = "CSV"
POSSIBLE, CERTAIN = 1, 2

_BETWEEN_REFERENCES = re.compile(r"\n| \| ")
_BANKS_OWN = {"buchungstag", "bookingdate", "wertstellung", "narrative"}


_FEE = re.compile(
    r"\b(?:fees?|chg|bank charges?|service charges?)\b|^fee_|entgelt|gebühr|^abschluss"
)
_INTEREST = re.compile(
    r"\binterest\b|^(?:\w+ )?int\.?(?: paid| earned| charged)?$|zinsen|zinsabschluss"
)
_RETURN = re.compile(
    r"\b(?:return|revers|unpaid)|retoure|storno|r(?:ü|ue)ck(?:last|bel|ü|ue|gabe|buch)"
)
_CAME_BACK = re.compile(r"refunded|bounced|recalled|dishono|zurück|retourn|devuelt")
_BOOKED = re.compile(
    r"^$|book|complet|posted|settled|cleared|success|executed|processed|reconciled|paid|sent|done"
    r"|received|final|\bok\b|gebucht|ausgeführt|abgeschlossen|geboekt|voltooid|exécut|termin"
    r"|comptabilis|contabilizz|eseguit|bokförd|utförd"
)


def ledger_evidence(text: str) -> str | None:
    """Say what shows that a table is a ledger, if anything does."""
    header = best_header(text, PERIOD_LEDGER, FileOptions())
    if header.product:
        return f"it is an export of {header.product.name}"
    cells = {cell for cell in header.cells if cell}
    is_ours = cells <= set(PERIOD_LEDGER.own) or cells >= {"label", "fired", "evidence"}
    return "it has the columns of one" if is_ours and "amount" in cells else None


def statement_likelihood(text: str) -> int:
    """Tell whether a table is a bank's statement: 0, POSSIBLE or CERTAIN.

    A bank's has free text or a balance, and seldom a column of references.
    """
    try:
        header = best_header(text, STATEMENT, FileOptions())
        found = header.positions.keys()
        if ledger_evidence(text) or not found & MONEY or not found & {"narrative", "balance"}:
            return 0
    except InputError:
        return 0
    has_own_names = not _BANKS_OWN.isdisjoint(map(name_key, header.cells))
    return CERTAIN if has_own_names or "reference" not in found else POSSIBLE


def read_statement_table(text: str, options: FileOptions) -> FileContents:
    """Read a bank's table. Beside a ledger, it takes the ledger's options where it is in doubt."""
    try:
        return _read(text, options)
    except AmbiguousValueError:
        if (ledger := options.ledger) is None:
            raise
    decimal, order = options.decimal or ledger.decimal, options.date_order or ledger.date_order
    return _read(text, replace(options, decimal=decimal, date_order=order))


def _read(text: str, options: FileOptions) -> FileContents:
    """Return one message for each account and currency."""
    runs: dict[tuple[str, str], _AccountRows] = defaultdict(
        lambda: _AccountRows(len(text) > LARGE_TEXT)
    )
    warnings: dict[FileWarning, None] = {}
    is_party_account, has_all_amounts = None, True
    summaries: list[Summary] = []
    for table in read_table_in_parts(text, STATEMENT, options):
        header = table.header
        statuses = {cells.get("status", "") for cells in table.rows}
        unknown = sorted(filterfalse(_is_known_status, statuses))
        # Some banks give a status under `Info`, and others any remark.
        if unknown and header.name("status").casefold() != "info":
            listed = ", ".join(quoted(status, 30) for status in unknown[:5])
            table.contents.warn(
                WarningKind.DOUBTFUL_ENTRY,
                header.line,
                f"a status that is not known counts as booked: {listed}",
            )
        amounts = {cells["amount"] for cells in table.rows}
        for line, row in zip(table.lines, table.rows, strict=True):
            if _came_back(row.get("status", "")) and negated(row["amount"]) not in amounts:
                text = f"the entry is marked {quoted(row['status'])}, but no other undoes it"
                table.contents.warn(WarningKind.DOUBTFUL_ENTRY, line, text)
        warnings |= dict.fromkeys(table.contents.warnings)
        if is_party_account is None:
            # Under this name some banks give the account's own number, and some the other party's.
            numbers = {cells.get("account") for cells in table.rows}
            is_party_account = (
                len(numbers) > 1 and name_key(header.name("account")) == "accountnumber"
            )
        has_all_amounts = has_all_amounts and table.has_all_amounts
        for line, cells in in_file_order(table):
            if isinstance(cells, Summary):
                summaries.append(cells)
            else:
                if is_party_account:
                    cells.setdefault("party_account", cells.pop("account"))
                run = runs[cells.get("account", ""), cells["currency"]]
                run.take(summaries)
                run.add(
                    _entry(cells, line, negated(cells["amount"]) in amounts), cells.get("balance")
                )
    contents = FileContents(detailed=True, warnings=list(warnings))
    for (account, currency), run in runs.items() or [(("", ""), _AccountRows(False))]:
        message = Message(BANK_TABLE, header.line, True)
        message.account, message.currency = account or None, currency or None
        run.take(summaries)
        # Nothing says which of several accounts a total or a balance row is for.
        run.fill(message, reads_summaries=len(runs) < 2)
        if len(runs) < 2:
            contents.warnings += run.balances.faults(checks_totals=has_all_amounts)
        contents.messages.append(message)
    return contents


def _amount(written: str, currency: str | None, line: int) -> str:
    whole, _, fraction = written.lstrip("-").partition(".")
    amount = "-" * (written[0] == "-") + decimal_text(whole, fraction, currency)
    if not is_decimal(amount):
        raise InputError(f"the amount {quoted(written)} is no number", line=line)
    return amount


def _entry(cells: Cells, line: int, has_opposite: bool) -> Record:
    get = cells.get
    entry = BLANK_DETAILED_ENTRY.copy()
    currency = entry["currency"] = cells["currency"] or None
    entry["line"] = line
    entry["amount"] = _amount(cells["amount"], currency, line)
    entry["value_date"], entry["booking_date"] = cells["value_date"], get("booking_date") or None
    entry["references"] = real_references(_BETWEEN_REFERENCES.split(get("reference", "")))
    entry["servicer_reference"] = get("id") or None
    entry["narrative"] = entry["purpose"] = " ".join(get("narrative", "").split()) or None
    if get("cheque"):
        entry["is_cheque"] = True
    if get("charges", "").strip("-0."):
        entry["charges"] = _amount(cells["charges"].lstrip("-"), currency, line)
    _mark_entry(entry, get("type", ""), get("status", ""), has_opposite=has_opposite)
    if get("return_reason"):
        entry["reversal"], entry["return_reason"] = True, cells["return_reason"]
    other = "beneficiary" if (entry["amount"][0] == "-") != entry["reversal"] else "payer"
    for role in ("beneficiary", "payer"):
        entry[role] = name_as_written(get(role))
    party, bank = get("party"), get("counterparty", "")
    if bank.isupper() and " " not in bank and is_bic(bank):
        entry["counterparty"] = bank
    elif not bank.isdigit():
        party = party or bank
    entry[other] = entry[other] or name_as_written(party)
    entry[f"{other}_account"] = get("party_account") or None
    return entry


class _Backwards(PackedRecords):
    __slots__ = ()

    def __init__(self, records: PackedRecords) -> None:
        self.store, self.start, self.size = records.store, records.start, records.size

    def _item(self, index: int) -> Record:
        return super()._item(self.size - 1 - index)


class _AccountRows:
    """One account's rows. Many banks list the newest first, which dates or balances show."""

    def __init__(self, is_large: bool) -> None:
        self._records: list[Record] | PackedRecords = (
            PackedRecords(RecordStore()) if is_large else []
        )
        self.balances = AccountBalances()

    def add(self, entry: Record, shown: str | None) -> None:
        self._records.append(entry)
        if entry["status"] == PENDING:
            self.balances.leave_out(Decimal(entry["amount"]))
        else:
            day = entry["booking_date"] or entry["value_date"]
            self.balances.add(day, Decimal(entry["amount"]), shown)

    def take(self, summaries: list[Summary]) -> None:
        while summaries:
            self.balances.add_summary(summaries.pop(0))

    def fill(self, message: Message, *, reads_summaries: bool) -> None:
        balances, records = self.balances, self._records
        if balances.is_newest_first:
            records = records[::-1] if isinstance(records, list) else _Backwards(records)
        message.records = records
        message.opening_date = min(balances.days, default=None)
        message.closing_date = balances.closing_day
        if found := balances.opening_and_closing() if reads_summaries else balances.running():
            opening, closing = (plain(each, message.currency) for each in found)
            message.opening_balance, message.closing_balance = opening, closing


def _mark_entry(entry: Record, kind: str, status: str, *, has_opposite: bool) -> None:
    """Flag an entry by its type and status columns, and never by its free text.

    A row called returned is the payment that failed, unless the table has that one too.
    """
    kind, status = kind.casefold(), status.casefold()
    if kind:
        entry["reversal"] = bool(_RETURN.search(kind))
        entry["fee"] = not entry["reversal"] and bool(_FEE.search(kind))
        entry["interest"] = bool(_INTEREST.search(kind))
    if not status:
        return
    came_back = _came_back(status)
    if came_back and (has_opposite or entry["reversal"]):
        entry["reversal"], entry["fee"] = True, False
    elif came_back or NOT_BOOKED.search(status):
        entry["status"] = PENDING


def _came_back(status: str) -> bool:
    return bool(
        status and (_RETURN.search(status.casefold()) or _CAME_BACK.search(status.casefold()))
    )


def _is_known_status(status: str) -> bool:
    return any(
        words.search(status.casefold()) for words in (_BOOKED, NOT_BOOKED, _RETURN, _CAME_BACK)
    )
