"""Places columns by their cells, where the header's names say too little or mislead."""

import re
from collections import Counter
from collections.abc import Collection
from decimal import Decimal

from reconbench.errors import InputError
from reconbench.readers.identifiers import compact, is_whole_iban
from reconbench.readers.money import MINOR_UNITS, total
from reconbench.readers.records import WarningKind, quoted
from reconbench.readers.tables.amounts import named_currency
from reconbench.readers.tables.balances import counted_rows
from reconbench.readers.tables.column_names import JOURNAL_ACCOUNTS, VAGUE_NAMES, name_key
from reconbench.readers.tables.header import BOOK_SIDES, SIDES, has_date_shape
from reconbench.readers.tables.rows import ParsedTable

_MARK_AFTER_AMOUNT = re.compile(r"(.*[0-9]) ?([SH])")
_IS_CODE = re.compile(r"[A-Za-z]{0,4}[-_/]?[0-9][-0-9]{2,}").fullmatch
_IS_NO_SUM = re.compile(r"[^0-9]+|.*[0-9]%|[0-9]+([-./])[0-9]{1,2}\1[0-9]+").fullmatch
# The currency of some other sum than the row's amount.
_IS_ANOTHERS = re.compile(r"orig|instruct|urspr|fee|charge|gebühr", re.IGNORECASE).search
_IS_VOID = re.compile(
    r"void(?:ed)?|cancell?ed|deleted|rejected|failed|declined|storniert|gelöscht|abgebrochen"
    r"|annulée?|anulad[oa]|annullat[oa]|geannuleerd",
    re.IGNORECASE,
).fullmatch
_MAY_BE_VOID = re.compile(r"stop|revers|return|bounce|stale|draft|entwurf|zurück", re.I).search
_IS_TICK_OF_VOID = re.compile(
    r"(?:is[ _]?)?(?:void(?:ed)?|cancell?ed|deleted|storniert|storno)(?:[ _](?:date|on|at))?\??",
    re.I,
).fullmatch
_IS_STATUS = re.compile(
    r"(?:(?:payment|transaction|check|cheque|document|posting|zahlungs|beleg|buchungs)\W?_?)?"
    r"(?:stat(?:us|e|ut|o)|état|estado|docstatus)",
    re.I,
).fullmatch
_IS_YES = re.compile(r"y|yes|true|x|1|j|ja|wahr|oui", re.IGNORECASE).fullmatch
_IS_OURS = re.compile(r"\b(?:own|our|my)\b|eigen|auftragskonto|source|debtor", re.IGNORECASE).search
_IS_PAYEES = re.compile(
    r"\bto\b|payee|benef|creditor|recipient|receiv|destin|target|empf|ziel", re.IGNORECASE
).search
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
    if not {*positions, *mapped} & {"party_account", "beneficiary_account"}:
        _find_party_accounts(table, mapped)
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


def _find_party_accounts(table: ParsedTable, mapped: Collection[str]) -> None:
    """Find the other party's IBAN under any name, or a payment to a wrong account would pass."""
    header, written = table.header, table.written
    positions = header.positions
    misnamed = [
        column
        for column in ("counterparty", "party")
        if column in positions
        and column not in mapped
        and _holds_ibans(table, positions[column][0])
    ]
    found = [positions[column][0] for column in misnamed]
    found += [at for at in _unused(table) if _holds_ibans(table, at)]
    if not found:
        return
    for column in misnamed:
        _move(table, column, None)
    own = {compact(row.get("account", "")) for row in table.rows}
    # An IBAN that is in every row, whoever the party is, is the account's own.
    everywhere = set.intersection(*({compact(row[at]) for at in found} for row in written))
    parties = {
        row.get("party") or row.get("narrative") or row.get("description") for row in table.rows
    }
    own |= everywhere if len(parties) > 1 and len(everywhere) == 1 and not misnamed else set()
    for at in found:
        name = header.cells[at]
        if _IS_OURS(name) or name_key(name) in VAGUE_NAMES:
            own |= everywhere & {compact(written[0][at])}
    found.sort(key=lambda at: not _IS_PAYEES(header.cells[at]))
    for row, cells in zip(table.rows, written, strict=True):
        others = [cell for at in found if compact(cell := cells[at].strip()) not in (*own, "")]
        is_paid = row.get("amount", "").startswith("-") or row.get("debit") or row.get("left")
        row["party_account"] = others[0 if is_paid else -1] if others else ""
    if any(row["party_account"] for row in table.rows):
        positions["party_account"] = found
        names = ", ".join(quoted(header.cells[at].strip(), 30) for at in found[:20])
        text = f"read as the other party's account: {names}"
        table.contents.warn(WarningKind.ASSUMPTION, header.line, text)


def _holds_ibans(table: ParsedTable, at: int) -> bool:
    """Tell a column of accounts. Beside IBANs it may have national numbers."""
    cells = (cell for row in table.written if (cell := row[at].strip()))
    has_ibans = False
    for cell in cells:
        if len(cell) < 50 and is_whole_iban(cell.upper()):
            has_ibans = True
        elif not _IS_CODE(compact(cell)):
            return False
    return has_ibans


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


def drop_cancelled_rows(table: ParsedTable) -> None:
    """Take out the rows that a ledger marks as cancelled, each with the row that reverses it."""
    if table.kind.is_statement:
        return
    marks: dict[int, str] = {}
    for at in _unused(table):
        name = table.header.cells[at].strip()
        is_tick, is_status = _IS_TICK_OF_VOID(name), _IS_STATUS(name)
        for index, row in enumerate(table.written):
            if not (cell := row[at].strip()):
                continue
            if is_tick and (_IS_YES(cell) or has_date_shape(cell)):
                marks[index] = f"is marked under {quoted(name)}"
            elif is_status and _IS_VOID(cell):
                marks[index] = f"is marked {quoted(cell)}"
            elif _IS_VOID(cell) or (is_status and _MAY_BE_VOID(cell)):
                text = f"the row is marked {quoted(cell)} under {quoted(name)}, and still counts"
                table.contents.warn(WarningKind.DOUBTFUL_ENTRY, table.lines[index], text)
    if not marks:
        return
    keys = [(row.get("reference"), Decimal(row["amount"])) for row in table.rows]
    spare = Counter(keys[index] for index in marks if keys[index][0])
    for index, (reference, amount) in enumerate(keys):
        undone = reference, amount.copy_negate()
        if index not in marks and spare[undone] > spare[reference, amount]:
            spare[undone] -= 1
            marks[index] = "reverses a cancelled one"
    for index in sorted(marks):
        line = table.lines[index]
        table.cancelled.append((line, table.rows[index]))
        table.contents.warn(WarningKind.VOID, line, f"the row {marks[index]}, and is left out")
    counted = counted_rows(table, (row for _, row in table.cancelled))
    if amount := total(row["amount"] for row in counted):
        text = f"the running balance counts cancelled rows of {amount}"
        table.contents.warn(WarningKind.BALANCE, table.cancelled[0][0], text)
    has_all_amounts = table.has_all_amounts  # `cancelled` keeps theirs.
    table.keep([index not in marks for index in range(len(table.rows))])
    table.has_all_amounts = has_all_amounts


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
