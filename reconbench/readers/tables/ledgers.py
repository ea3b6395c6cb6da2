"""Turns a ledger table's rows into the records of `check`, or into the rows of a period."""

from collections.abc import Sequence
from decimal import Decimal

from reconbench.errors import InputError
from reconbench.readers.dates import weekday
from reconbench.readers.file_options import FileOptions
from reconbench.readers.identifiers import NO_REFERENCE, is_bic, make_ids_distinct, name_as_written
from reconbench.readers.internal import INTERNAL, ledger_record
from reconbench.readers.money import EXACT, decimal_text, is_decimal, plain
from reconbench.readers.records import FileContents, Message, WarningKind, quoted
from reconbench.readers.tables.account_balances import AccountBalances, in_file_order
from reconbench.readers.tables.column_names import PAIR_LEDGER, PERIOD_LEDGER, STATEMENT
from reconbench.readers.tables.rows import Cells, ParsedTable
from reconbench.readers.tables.summaries import Role, Summary
from reconbench.readers.tables.table import ASSUMED, read_table
from reconbench.task import LedgerRow, Record


def _names_under_counterparty(table: ParsedTable) -> None:
    """Read `counterparty` as the other party's name, as most tables mean it, if it has no BIC."""
    if "counterparty" in table.header.positions and not table.header.positions.keys() & {
        "party",
        "beneficiary",
    }:
        cells = [cell for row in table.rows if (cell := row["counterparty"])]
        if not any(cell.isupper() and " " not in cell and is_bic(cell) for cell in cells):
            for row in table.rows:
                row["party"] = row.pop("counterparty")


def read_ledger_table(
    text: str,
    options: FileOptions,
    account_currency: str | None = None,
    *,
    needs_references: bool = True,
) -> FileContents:
    kind = PAIR_LEDGER if needs_references else PAIR_LEDGER._replace(required=STATEMENT.required)
    table = read_table(text, kind, options, account_currency)
    if not table.is_our_own:
        _names_under_counterparty(table)
    message = Message(INTERNAL, table.header.line, False)
    message.records = list(map(_record, table.lines, table.rows))
    message.opening_balance, message.closing_balance = ledger_balances(table)
    table.contents.cancelled = [_record(line, cells) for line, cells in table.cancelled]
    if any(record["currency"] is None for record in message.records):
        table.contents.warn(
            WarningKind.CURRENCY,
            table.header.line,
            "the table names no currency; --currency gives one",
        )
    table.contents.messages.append(message)
    return table.contents


def _record(line: int, cells: Cells) -> Record:
    is_payment = cells["amount"][0] == "-"
    if is_payment:
        cells["beneficiary"] = cells.get("beneficiary") or cells.get("party", "")
        account = cells.get("beneficiary_account") or cells.get("party_account", "")
        cells["beneficiary_account"] = account
    record = ledger_record(cells, line)
    record["line"] = line
    if not is_payment and cells.get("party"):
        record["payer"] = name_as_written(cells["party"])
    if not is_payment and cells.get("party_account"):
        record["payer_account"] = cells["party_account"]
    if ASSUMED in cells:
        record[ASSUMED] = True
    return record


def ledger_balances(table: ParsedTable) -> tuple[str | None, str | None]:
    """Return the books' balance before the first row and after the last, and warn of any fault."""
    if not table.summaries and "balance" not in table.header.positions:
        return None, None
    if len({row.get("gl_account") for row in table.rows} - {None, ""}) > 1:
        return None, None
    balances = AccountBalances()
    for _, cancelled in table.cancelled:
        balances.leave_out(Decimal(cancelled["amount"]))
    for _, row in in_file_order(table):
        if isinstance(row, Summary):
            balances.add_summary(row)
        else:
            balances.add(row["value_date"], Decimal(row["amount"]), row.get("balance"))
    found = balances.opening_and_closing()
    if len({row["currency"] for row in table.rows}) > 1:  # Then the rows can't be added up.
        is_stated = balances.states(Role.CLOSING) or balances.running() is not None
        return None, plain(found[1]) if found and is_stated else None
    table.contents.warnings += balances.faults(checks_totals=table.has_all_amounts)
    if not found:
        return None, None
    currency = table.rows[0]["currency"] if table.rows else None
    opening, closing = (plain(each, currency) for each in found)
    if EXACT.add(found[0], balances.moved) != found[1]:
        table.contents.warn(
            WarningKind.BALANCE,
            table.header.line,
            f"the balance goes from {opening} to {closing}, but the rows add up to "
            f"{plain(balances.moved, currency)}, so a row may be missing. If the column is not "
            f"this account's balance, add {table.flag('column')} balance=-",
        )
    # A report's column of balances may only be a running total, which starts from nothing.
    is_stated = balances.states(Role.OPENING) or balances.states(Role.CLOSING)
    return (opening, closing) if found[0] or is_stated else (None, None)


def period_rows(text: str) -> list[LedgerRow]:
    """Read the ledger of a period task."""
    table = read_period_table(text, FileOptions(decimal="point"))
    return ledger_rows(table.rows, table.lines)


def read_period_table(
    text: str, options: FileOptions, account_currency: str | None = None
) -> ParsedTable:
    table = read_table(text, PERIOD_LEDGER, options, account_currency)
    _names_under_counterparty(table)
    return table


def ledger_rows(rows: Sequence[Cells], lines: Sequence[int]) -> list[LedgerRow]:
    """Return a period's rows. An id that is missing or repeated is made from the row's content."""
    found = [
        _row(cells.get("id") or "", cells, line) for line, cells in zip(lines, rows, strict=True)
    ]
    make_ids_distinct("L", found)
    return found


def _number(written: str, column: str, line: int, currency: str | None) -> str:
    whole, _, fraction = written.lstrip("-").partition(".")
    text = decimal_text(whole, fraction if currency else fraction.rstrip("0"), currency)
    if not is_decimal(text):
        raise InputError(f"the {column} {quoted(written)} is no number", line=line)
    return text


def _row(row_id: str, cells: Cells, line: int) -> LedgerRow:
    get = cells.get
    currency, day = get("currency") or None, cells["value_date"]
    if not weekday(day):
        raise InputError(f"the value_date {quoted(day)} is no day of the calendar", line=line)
    # Without a currency an amount keeps the decimals that it was written with.
    amount = _number(cells["amount"], "amount", line, currency or "XXX")
    reference, batch, discount, rate = (
        get("reference"),
        get("batch"),
        get("discount"),
        get("fx_rate"),
    )
    if rate and (rate[0] == "-" or not rate.strip("0.")):
        if rate[0] == "-":
            raise InputError(f"the fx_rate {quoted(rate)} is negative", line=line)
        rate = None  # Some systems write a rate of 0 where there is none.
    row: LedgerRow = {
        "id": row_id,
        "reference": None if reference in NO_REFERENCE else reference,
        "amount": "-" + amount if cells["amount"][0] == "-" and amount.strip("0.") else amount,
        "currency": currency,
        "value_date": day,
        "party": name_as_written(get("party") or get("beneficiary")),
        "party_account": get("party_account") or get("beneficiary_account") or None,
        "batch": None if batch in NO_REFERENCE else batch,
        "discount": _number(discount, "discount", line, currency or "XXX") if discount else None,
        "fx_rate": _number(rate, "fx_rate", line, None) if rate else None,
    }
    if text := " ".join(get("description", "").split()):
        row["description"] = text
    if order := get("order"):
        row["order"] = order
    return row
