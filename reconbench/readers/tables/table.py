"""Reads a table with any delimiter, any spelling of its values, and other rows around it."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from decimal import Decimal
from functools import cache
from itertools import chain, islice, takewhile

from reconbench.errors import InputError
from reconbench.readers.file_options import FileOptions
from reconbench.readers.money import MINOR_UNITS, negated, total
from reconbench.readers.records import WarningKind, quoted
from reconbench.readers.tables.amounts import (
    DECIMAL_MARKS,
    Number,
    currency_beside,
    is_shared_sign,
    marks_in_use,
    named_currency,
    number_value,
    spelled_number,
)
from reconbench.readers.tables.balances import add_fees, book_counted_rows, drop_other_balance
from reconbench.readers.tables.column_contents import (
    drop_cancelled_rows,
    place_by_content,
    warn_of_unused_columns,
)
from reconbench.readers.tables.column_names import TableKind
from reconbench.readers.tables.dates import days_named, iso_dates
from reconbench.readers.tables.direction import sign_amounts
from reconbench.readers.tables.header import (
    BOOK_SIDES,
    MONEY,
    NO_COLUMN,
    find_header,
    has_date_shape,
)
from reconbench.readers.tables.products import DATEV, datev_batch
from reconbench.readers.tables.rows import Cells, NumberedRow, ParsedTable, read_rows
from reconbench.readers.tables.summaries import Role

# A cell of each row whose currency is the account's only because it names none.
ASSUMED = "currency_assumed"
ROWS_IN_A_PART = 5000

_RESTATED = "restated"
_SUMS = (*MONEY, "discount", "charges", "fee", "net", "other_amount")
_DATES = ("value_date", "booking_date")
_TOTALS = frozenset({"total", "totals", "grand total", "sum", "summe", "gesamt"})
_DECIMAL_MARK = re.compile(r"(?<![0-9.,])[0-9]{1,3}(?:[.,']?[0-9]{3})*([.,])[0-9]{2}(?![0-9.,])")
_ENDS_IN_A_SUM = re.compile(
    r"[^\W\d]:? (\W{0,2}[0-9]{1,3}(?:[.,' ]?[0-9]{3})*[.,][0-9]{2}[^0-9.]{0,4})$"
).search
_IS_BARE = re.compile(r"[-+0-9.,]*").fullmatch


def read_table(
    text: str, kind: TableKind, options: FileOptions, account_currency: str | None = None
) -> ParsedTable:
    """Return rows with a signed `amount`, a `currency`, decimal points and ISO dates.

    A row's currency is empty where neither it, the header, `options` nor the account has one.
    """
    header = find_header(text, kind, options, options.currency or account_currency)
    return _normalised(read_rows(header.rows(text), header, kind), options, account_currency)


def read_table_in_parts(text: str, kind: TableKind, options: FileOptions) -> Iterator[ParsedTable]:
    """Read so many rows at a time that a large table is never held whole.

    A part that can't be read alone, such as one with no day past the 12th, is read together with
    the first part that can.
    """
    header = find_header(text, kind, options)
    above = list(takewhile(lambda row: row[0] < header.line, header.rows(text)))

    is_first = True

    def parts() -> Iterator[list[NumberedRow]]:
        rows = islice(header.rows(text), len(above), None)
        part = list(islice(rows, ROWS_IN_A_PART))
        while len(following := list(islice(rows, ROWS_IN_A_PART))) == ROWS_IN_A_PART:
            # A record's text may run on in the rows below it.
            start = next((at for at, (_, row) in enumerate(following) if row[0].strip()), 0)
            yield part + following[:start]
            part = following[start:]
        yield part + following  # A few rows alone would show too little of the table's ways.

    def read(rows: list[NumberedRow]) -> ParsedTable:
        table = _normalised(read_rows(chain(above, rows), deepcopy(header), kind), options, None)
        table.summaries = [each for each in table.summaries if each.line > header.line or is_first]
        return table

    @cache
    def plain_part() -> list[NumberedRow]:
        for part in parts():
            with suppress(InputError):
                read(part)
                return part
        return []

    for part in parts():
        try:
            table = read(part)
        except InputError:
            if not plain_part():
                raise
            table, own = read(sorted(part + plain_part())), range(part[0][0], part[-1][0] + 1)
            table.keep([line in own for line in table.lines])
            table.summaries = [each for each in table.summaries if each.line in own]
        yield table
        is_first = False


def _normalised(
    table: ParsedTable, options: FileOptions, account_currency: str | None
) -> ParsedTable:
    place_by_content(table, options.columns)
    _normalise_currencies(table, options.currency, account_currency)
    _normalise_numbers(table, options)
    _normalise_dates(table, options.date_order)
    if table.rows:
        reads_marks = options.columns.get("direction") != NO_COLUMN
        sign_amounts(table, options.money_out, reads_marks=reads_marks)
        _restate(table)
        add_fees(table)
        drop_other_balance(table)
    _drop_dated_total(table)
    drop_cancelled_rows(table)
    book_counted_rows(table)
    warn_of_unused_columns(table)
    if len(accounts := {row.get("gl_account") for row in table.rows} - {None, ""}) > 1:
        cause = f"the rows are of {len(accounts)} accounts, and all are read as the bank's"
        table.contents.warn(
            WarningKind.DOUBTFUL_ENTRY, table.header.line, f"{cause}; export the bank account alone"
        )
    table.contents.warnings.sort(key=lambda each: each.line or math.inf)
    table.written = [[]] * len(table.rows)
    return table


def _drop_dated_total(table: ParsedTable) -> None:
    """Drop a last row of totals. A payee may be called Total, but is not paid the others' sum."""
    rows = table.rows
    labels = {cell.strip(" :").casefold() for row in table.written[-1:] for cell in row}
    if len(rows) > 2 and labels & _TOTALS and not rows[-1].get("reference"):
        *amounts, last = (row["amount"] for row in rows)
        if total(amounts) == Decimal(last):
            table.contents.warn(
                WarningKind.SKIPPED_TEXT, table.lines[-1], "a row of totals is left out"
            )
            table.keep([True] * len(amounts) + [False])


def _normalise_currencies(table: ParsedTable, given: str | None, of_account: str | None) -> None:
    header, expected = table.header, given or of_account
    stated = datev_batch(table.above).currency if header.product is DATEV else ""
    money = [column for column in MONEY if column in header.positions]
    for line, row in zip(table.lines, table.rows, strict=True):
        written = header.currency or row.get("currency") or stated
        for column in money:
            written = written or ("" if _IS_BARE(row[column]) else currency_beside(row[column]))
        if row.get("other_amount"):
            written = _currency_of_two(row, written, stated, expected, header.currency)
        if not written:
            row["currency"] = expected or ""
            if of_account and not given:
                row[ASSUMED] = "yes"
            continue
        # NetSuite's currencies have names of the user's choosing, and this is the first it offers.
        code = "USD" if header.product and written == "USA" else named_currency(written, expected)
        if code not in MINOR_UNITS and is_shared_sign(code):
            if expected or row.get("currency"):
                cause = f"several currencies are written {quoted(code)}"
                unfit = f", and {expected} is none of them" if expected else ""
                raise InputError(f"{cause}{unfit}; say which with --currency", line=line)
            code = ""
        row["currency"] = code


def _currency_of_two(
    row: Cells, written: str, stated: str, expected: str | None, in_header: str | None
) -> str:
    """Choose between a row's two amounts. The second counts if it is in the account's currency."""
    if "other_currency" in row or stated:
        own, other = written, row.get("other_currency") or stated
    else:  # The only column of currencies describes the second amount.
        own, other = in_header or "", row.get("currency") or currency_beside(row["other_amount"])
    is_first = own and (not expected or named_currency(own, expected) == expected)
    if not is_first and other and named_currency(other, expected) == (expected or other):
        row[_RESTATED] = "yes"
        return other
    return own


def _restate(table: ParsedTable) -> None:
    """Give the rows their second amount, with the sign that the first was found to have."""
    rows = [row for row in table.rows if _RESTATED in row]
    sizes = [(row["amount"].lstrip("-"), row["other_amount"].lstrip("-")) for row in rows]
    if not any(Decimal(other) not in (0, Decimal(own)) for own, other in sizes):
        return
    for row, (own, other) in zip(rows, sizes, strict=True):
        is_paid = row["amount" if Decimal(own) else "other_amount"][0] == "-"
        row["amount"] = negated(other) if is_paid and Decimal(other) else other
    # The balances and totals are in the other currency.
    table.summaries.clear()
    for line, row in zip(table.lines, table.rows, strict=True):
        row.pop("balance", None)
        if _RESTATED in row and not Decimal(row["amount"]):
            text = "a revaluation, which moves none of the account's currency, is left out"
            table.contents.warn(WarningKind.SKIPPED_TEXT, line, text)
    table.keep([_RESTATED not in row or bool(Decimal(row["amount"])) for row in table.rows])


def _name_in_messages(table: ParsedTable, column: str) -> str:
    """Return what a message calls the column."""
    return table.header.name(column) if column in BOOK_SIDES else column


def _numbers(table: ParsedTable, *columns: str) -> Iterator[tuple[Number, str, Cells]]:
    for column in columns:
        name = _name_in_messages(table, column)
        for line, row in zip(table.lines, table.rows, strict=True):
            if not row.get(column):
                continue
            try:
                yield spelled_number(row[column], name, line, row["currency"]), column, row
            except InputError:
                if column not in ("net", "other_amount") or _RESTATED in row:
                    raise
                row[column] = ""  # It would only have borne out the amount.


def _readable_balances(table: ParsedTable) -> list[tuple[Number, str, Cells]]:
    """Return the balances. They only bear out the amounts, so an unreadable one is no error."""
    try:
        return list(_numbers(table, "balance"))
    except InputError as error:
        advice = f"if the column is no balance, add {table.flag('column')} balance={NO_COLUMN}"
        text = f"{error.cause}, so no balance is checked; {advice}"
        table.contents.warn(WarningKind.BALANCE, error.line, text)
        del table.header.positions["balance"]
        for row in table.rows:
            del row["balance"]
        return []


def _normalise_numbers(table: ParsedTable, options: FileOptions) -> None:
    """Respell each amount and rate with a decimal point and nothing else."""
    header = table.header
    amounts = list(_numbers(table, *(column for column in _SUMS if column in header.positions)))
    rates = list(_numbers(table, "fx_rate")) if "fx_rate" in header.positions else []
    balances = _readable_balances(table) if "balance" in header.positions else []
    decimal = options.decimal
    chosen = decimal is not None
    in_rates = marks_in_use(rate for rate, _, _ in rates)
    in_amounts = marks_in_use(amount for amount, _, _ in amounts)
    shown = in_amounts or in_rates or marks_in_use(balance for balance, _, _ in balances)
    if not shown and table.kind.is_statement:  # Its balance may stand among the titles.
        shown = set(_DECIMAL_MARK.findall(" ".join(chain.from_iterable(table.above))))
    marks = {DECIMAL_MARKS[decimal]} if decimal else shown
    mark = next(iter(marks)) if len(marks) == 1 else None
    rate_mark = next(iter(in_rates)) if len(in_rates) == 1 and not chosen else mark
    # Where commas part the cells and nothing shows a decimal comma, a point is a decimal point
    # in the layout of a task, and wherever three decimals are to be expected.
    takes_points = header.delimiter == "," and not marks
    is_our_own = table.is_our_own
    called = {column: _name_in_messages(table, column) for column in header.positions}
    for amount, column, row in (*amounts, *balances):
        is_point = takes_points and "," not in amount.written
        is_point = is_point and (is_our_own or MINOR_UNITS.get(row["currency"]) == 3)
        try:
            row[column] = number_value(amount, called[column], "." if is_point else mark, options)
        except InputError:
            if column != "balance":
                raise
            row[column] = ""
    _read_summaries(table, "." if takes_points else mark, options)
    for rate, _, row in rates:
        # A rate is seldom in the thousands, so the other cells can't make one of 1.085.
        own = "," if "," in rate.written else "."
        is_decimal = rate_mark == own or (takes_points and own == ".")
        its_mark = mark if chosen else own if is_decimal else None
        row["fx_rate"] = number_value(rate, "fx_rate", its_mark, options)


def _read_summaries(table: ParsedTable, mark: str | None, options: FileOptions) -> None:
    """Read the numbers of totals and balance rows, which may hold their label in any column."""

    def number(cell: str) -> Decimal | None:
        with suppress(InputError):
            found = spelled_number(cell.strip(), "", 0, named_currency(currency_beside(cell)))
            return Decimal(number_value(found, "", mark, options))
        return None

    for each in table.summaries:
        cells = {column: each.cells.get(column) for column in (*MONEY, "balance")}
        values = {column: number(cell) for column, cell in cells.items() if cell}
        each.values = {column: value for column, value in values.items() if value is not None}
        each.amounts = [each.values[column] for column in MONEY if column in each.values]
        if each.role is not Role.TOTAL and not each.values:
            sums = [number(cell) for cell in each.written if not has_date_shape(cell.strip())]
            if label_ends := [end for cell in each.written if (end := _ENDS_IN_A_SUM(cell))]:
                sums = sums if any(sums) else [number(label_ends[0][1])]
            if len(found := [value for value in sums if value is not None]) == 1:
                each.values["balance"] = found[0]


def _normalise_dates(table: ParsedTable, order: str | None) -> None:
    header = table.header
    columns = [column for column in _DATES if column in header.positions]
    if header.dates_by_content:
        text = f"the column {quoted(header.name('value_date'))} is read as the date"
        table.contents.warn(WarningKind.ASSUMPTION, header.line, text)
    first_lines: dict[str, int] = {}
    for line, row in zip(table.lines, table.rows, strict=True):
        for column in columns:
            first_lines.setdefault(row[column], line)
    first_lines.pop("", None)
    titles = [*map(" ".join, table.above), *map(header.name, columns)]
    period = days_named("\n".join(titles))
    if header.product is DATEV:
        order, period = order or "dmy", datev_batch(table.above).days or period
    dates = {"": "", **iso_dates(first_lines, order, period, table.flag("date-order"))}
    for row in table.rows:
        for column in columns:
            row[column] = dates[row[column]]
        row["value_date"] = row.get("value_date") or row["booking_date"]
    for each in table.summaries:
        day = next(filter(None, map(each.cells.get, _DATES)), "")
        if each.role is Role.CLOSING and has_date_shape(day):
            with suppress(InputError):
                each.day = iso_dates({**first_lines, day: each.line}, order, period, "")[day]
