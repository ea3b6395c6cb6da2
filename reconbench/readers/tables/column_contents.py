"""Places columns by their cells, where the header's names say too little or mislead."""

import re
from collections.abc import Collection
from itertools import islice

from reconbench.errors import InputError
from reconbench.readers.money import MINOR_UNITS
from reconbench.readers.records import WarningKind, quoted
from reconbench.readers.tables.amounts import named_currency
from reconbench.readers.tables.column_names import JOURNAL_ACCOUNTS, VAGUE_NAMES, name_key
from reconbench.readers.tables.header import BOOK_SIDES, SIDES
from reconbench.readers.tables.rows import ParsedTable

_MARK_AFTER_AMOUNT = re.compile(r"(.*[0-9]) ?([SH])")
_IS_CODE = re.compile(r"[A-Za-z]{0,4}[-_/]?[0-9][-0-9]{2,}").fullmatch
_IS_NO_SUM = re.compile(r"[^0-9]+|.*[0-9]%|[0-9]+([-./])[0-9]{1,2}\1[0-9]+").fullmatch
# The currency of some other sum than the row's amount.
_IS_ANOTHERS = re.compile(r"orig|instruct|urspr|fee|charge|gebühr", re.IGNORECASE).search
_IS_VOID = re.compile(
    r"void(?:ed)?|cancell?ed|deleted|rejected|storniert|gelöscht", re.IGNORECASE
).fullmatch
_HAS_WORDS = re.compile(r"[^\W\d_]{2}.*[ 0-9]").search


def place_by_content(table: ParsedTable, mapped: Collection[str]) -> None:
    """Correct the header's columns. One that the user has `mapped` stays as it is."""
    positions = table.header.positions
    for column in [column for column in positions if column not in mapped]:
        if _is_misnamed(table, column):
            _move(table, column, None)
    if _holds_no_sums(table, SIDES):  # Such as `Paid: yes`.
        for side in SIDES:
            _move(table, side, None)
    if _holds_no_sums(table, BOOK_SIDES):  # Then they name accounts.
        for side, account in zip(BOOK_SIDES, JOURNAL_ACCOUNTS, strict=True):
            _move(table, side, account)
    _split_off_marks(table)
    if "currency" not in (*table.header.positions, *mapped):
        _find_currency_column(table)
    if table.kind.is_statement and "narrative" not in (*table.header.positions, *mapped):
        _find_free_text(table)


def _move(table: ParsedTable, column: str, to: str | None) -> None:
    found = table.header.positions.pop(column)
    cells = [row.pop(column) for row in table.rows]
    if to:
        table.header.positions[to] = found
        for row, cell in zip(table.rows, cells, strict=True):
            row[to] = cell


def _holds_no_sums(table: ParsedTable, sides: tuple[str, str]) -> bool:
    if not table.header.positions.keys() >= {"amount", *sides}:
        return False
    return any(_IS_NO_SUM(row[side]) for row in table.rows for side in sides)


def _is_misnamed(table: ParsedTable, column: str) -> bool:
    """Tell a supplier's number under a party's heading, or our own IBAN under a payee's."""
    name = name_key(table.header.name(column))
    cells = (cell for row in table.rows if (cell := row[column]))
    if column in ("party", "beneficiary") and name != column:
        return any(cells) and all(_IS_CODE(row[column] or "000") for row in table.rows)
    if column in ("party_account", "counterparty") and name in VAGUE_NAMES:
        parties = {row.get("party") or row.get("beneficiary") for row in table.rows} - {None, ""}
        is_constant = len({row[column] for row in table.rows}) == 1 and any(cells)
        # Two payees may well have one bank, and seldom one account.
        return is_constant and len(parties) > (1 if column == "party_account" else 5)
    return False


def _unused(table: ParsedTable) -> list[int]:
    used = {at for found in table.header.positions.values() for at in found}
    return [at for at in range(len(table.header.cells)) if at not in used]


def _find_free_text(table: ParsedTable) -> None:
    """Take unused columns of words as the narrative, or no reference would be found."""
    found = [at for at in _unused(table) if any(_HAS_WORDS(row[at][:200]) for row in table.written)]
    if found:
        table.header.positions["narrative"] = found
        for row, written in zip(table.rows, table.written, strict=True):
            row["narrative"] = "\n".join(written[at] for at in found)
        names = ", ".join(quoted(table.header.cells[at].strip(), 30) for at in found[:20])
        table.contents.warn(
            WarningKind.ASSUMPTION, table.header.line, f"read as free text: {names}"
        )


def warn_of_void_rows(table: ParsedTable) -> None:
    """Warn of void rows. They are still checked, so a MATCH means that the bank paid one."""
    if table.kind.is_statement:
        return
    for at in _unused(table):
        rows = zip(table.lines, table.written, strict=True)
        for line, word in islice(((n, row[at]) for n, row in rows if _IS_VOID(row[at])), 20):
            table.contents.warn(
                WarningKind.DOUBTFUL_ENTRY,
                line,
                f"the row is marked {quoted(word)}, and is read like any other",
            )


def warn_of_unused_columns(table: ParsedTable) -> None:
    header = table.header
    unused = [
        quoted(name, 30)
        for at in _unused(table)
        if (name := header.cells[at].strip()) and any(row[at].strip() for row in table.written)
    ]
    if unused:
        names = ", ".join(unused[:20])
        table.contents.warn(
            WarningKind.UNUSED,
            header.line,
            f"columns not used: {names}; {table.flag('column')} maps one",
        )


def _split_off_marks(table: ParsedTable) -> None:
    """Split a cell such as `1.190,00 S` into an amount and a mark of direction."""
    header = table.header
    if "direction" in header.positions or "amount" not in header.positions:
        return
    if any(row["amount"].endswith(("S", "H")) for row in table.rows):
        header.positions["direction"] = [len(header.cells)]
        header.cells.append(header.name("amount"))
        for at, row in enumerate(table.rows):
            found = _MARK_AFTER_AMOUNT.fullmatch(row["amount"])
            row["amount"], mark = found.groups() if found else (row["amount"], "")
            table.written[at] = [*table.written[at][: len(header.cells) - 1], mark]


def _find_currency_column(table: ParsedTable) -> None:
    """Find currencies under any name, even `Valuta`, or rows would pass for the account's."""
    header = table.header
    used = {
        at for column, found in header.positions.items() if column != "value_date" for at in found
    }
    if header.currency or not table.rows:
        return
    for at in range(len(header.cells)):
        cells = (row[at].strip() for row in table.written)
        if at not in used and not _IS_ANOTHERS(header.cells[at]) and all(map(_is_currency, cells)):
            if (
                header.positions.get("value_date") == [at]
                and "booking_date" not in header.positions
            ):
                cause = f"the column {quoted(header.name('value_date'))} holds currencies"
                advice = f"name the column of dates with {table.flag('column')} value_date=NAME"
                raise InputError(f"{cause}; {advice}", line=header.line)
            header.positions["currency"] = [at]
            for row, written in zip(table.rows, table.written, strict=True):
                row["currency"] = written[at].strip()
                if row.get("value_date") == row["currency"] and "booking_date" in row:
                    row["value_date"] = ""
            return


def _is_currency(cell: str) -> bool:
    """Tell a currency from a word: `All` and `Top` are words, though ALL and TOP are codes."""
    return cell in MINOR_UNITS or (len(cell) != 3 and named_currency(cell) in MINOR_UNITS)
