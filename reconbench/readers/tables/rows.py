"""Tells a table's records from what stands around them: titles, rules, totals and notes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from reconbench.errors import InputError
from reconbench.readers.money import CURRENCIES
from reconbench.readers.records import FileContents, WarningKind, quoted
from reconbench.readers.tables.column_names import TableKind
from reconbench.readers.tables.header import MONEY, TEXT, Header, has_date_shape
from reconbench.readers.tables.summaries import (
    Role,
    Summary,
    balance_role,
    has_word_of_total,
    is_label_of_total,
)

Cells = dict[str, str]
NumberedRow = tuple[int, list[str]]

# A workbook's cell that holds a formula and no value.
UNCOMPUTED = "#FORMULA!"

_NO_VALUE = frozenset(
    {"-", "–", "—", "--", "N/A", "n/a", "#N/A", "NULL", "null", "None", "NaN", "nan"}
)
_NEVER_BLANKED = ("reference", "amount", "currency", "value_date", "direction")
_RULE = re.compile(r"[-=_+|─═\s]*[-=_─═]{3}[-=_+|─═\s]*").fullmatch
_SAYS_VOID = re.compile(r"\bvoid", re.IGNORECASE).search
_SAYS_BALANCE = re.compile(r"\bbalance\b|saldo|kontostand", re.IGNORECASE).search
_NOT_YET = frozenset({"offen", "vorgemerkt", "Vorgemerkt", "Pending", "pending", "PENDING"})
NOT_BOOKED = re.compile(
    r"pending|pdng|revert|declin|fail|cancel|reject|denied|refus|void|expired|schedul|processing"
    r"|progress|\bhold\b|await|uncleared|authori[sz]|reserv|incomplete|unsuccess|\bnot\b|\bnicht\b"
    r"|vorgemerkt|ausstehend|storniert|abgelehnt|fehlgeschl|geplant|terminiert|bearbeitung|offen"
    r"|\bun(?:post|settl|book|process|gebucht)|\bnon\b|\bniet\b|attente|annul|rejet|geweigerd"
    r"|behandeling|pendiente|rechaz|rifiut"
)
_KEPT_AS_TEXT = re.compile(r'="(.*)"|\'([-+=@0-9].*)')
_ROUNDED = re.compile(r"[0-9](?:[.,][0-9]+)?E\+[0-9]+")
_IDENTIFIERS = ("reference", "beneficiary_account", "party_account", "batch")
_FEES = ("fee", "charges")
# A name's last space may count.
_NAMES = ("beneficiary", "party")
_IS_SUM = re.compile(r"[^\w]{0,4}[0-9][0-9.,' ]*[^0-9]{0,4}").fullmatch
_HAS_CENTS = re.compile(r"[^\w]{0,4}[0-9][0-9.,' ]*[.,][0-9]{2}[^0-9]{0,4}").fullmatch


@dataclass
class ParsedTable:
    """A table's records. `rows`, `lines` and `written` run side by side."""

    header: Header
    kind: TableKind
    contents: FileContents = field(default_factory=lambda: FileContents(detailed=True))
    above: list[list[str]] = field(default_factory=list)
    rows: list[Cells] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    written: list[list[str]] = field(default_factory=list)
    summaries: list[Summary] = field(default_factory=list)
    # A ledger's cancelled rows, each with its line.
    cancelled: list[tuple[int, Cells]] = field(default_factory=list)
    # False once amounts are changed or lost, since a total then has others.
    has_all_amounts: bool = True

    def flag(self, name: str) -> str:
        """Return the command-line option that sets `name` for this table."""
        return self.header.options.flag(name)

    @property
    def is_our_own(self) -> bool:
        return set(self.header.cells) <= set(self.kind.own)

    def keep(self, kept: list[bool]) -> None:
        self.has_all_amounts = self.has_all_amounts and all(kept)
        for each in (self.rows, self.lines, self.written):
            each[:] = [item for item, stays in zip(each, kept, strict=True) if stays]  # type: ignore[misc]


def cell_text(written: str, column: str) -> str:
    text = written.strip()
    if not text:
        return ""
    if text[0] in "='" and (found := _KEPT_AS_TEXT.fullmatch(text)):
        return found[1] or found[2] or ""
    # A spreadsheet's accounting format shows zero as `€ -`.
    if text.strip("€$£ ") in _NO_VALUE and column not in _NEVER_BLANKED:
        return ""
    return written if column in _NAMES else text


def refuse_rounded(cells: Cells, identifiers: Iterable[str], line: int) -> None:
    for column in identifiers:
        if _ROUNDED.fullmatch(cells.get(column, "")):
            cause = f"a spreadsheet has rounded the {column} to {cells[column]}"
            raise InputError(f"{cause}; format the column as text and export again", line=line)


def read_rows(rows: Iterable[NumberedRow], header: Header, kind: TableKind) -> ParsedTable:
    table = ParsedTable(header, kind)
    width = len(header.cells)
    single = [(column, found[0]) for column, found in header.positions.items()]
    several = [(column, found) for column, found in header.positions.items() if found[1:]]
    money = [column for column in MONEY if column in header.positions]
    names = [cell.strip() for cell in header.cells]
    follows_a_record = False
    for line, row in rows:
        if line <= header.line:
            if line < header.line:
                _note_above(table, line, row)
            continue
        if row[0].strip() == names[0] and [cell.strip() for cell in row] == names:
            continue
        if "\n" in (joined := "".join(row)) or "\r" in joined:
            _refuse_swallowed_rows(header, line, row)
        if len(row) != width:
            if "".join(row[width:]).strip() and not _RULE("".join(row)):
                raise InputError(
                    f"{len(row)} cells under {width} columns; a cell that holds "
                    f"{header.delimiter!r} must be in double quotes",
                    line=line,
                )
            row = row + [""] * (width - len(row))
        cells = {column: row[at] and cell_text(row[at], column) for column, at in single}
        for column, found in several:
            filled = [cell for at in found if (cell := cell_text(row[at], column))] or [""]
            if column == "value_date":
                cells[column] = next((cell for cell in filled if cell not in CURRENCIES), "")
            else:
                is_joined = kind.is_statement or column in TEXT
                cells[column] = "\n".join(dict.fromkeys(filled)) if is_joined else filled[0]
        if UNCOMPUTED in joined:
            row = _without_formulas(line, row, cells)
        if follows_a_record and _runs_on(table, row, cells):
            continue
        follows_a_record = _is_record(table, line, row, cells, any(map(cells.get, money)))
        if follows_a_record:
            if "E+" in joined:
                refuse_rounded(cells, _IDENTIFIERS, line)
            table.rows.append(cells)
            table.lines.append(line)
            table.written.append(row)
    return table


def _fits(header: Header, row: list[str]) -> bool:
    """Tell whether a row has a date and a sum where the header has them."""

    def cells(*columns: str) -> list[str]:
        found = (at for column in columns for at in header.positions.get(column, ()))
        return [row[at].strip() for at in found if at < len(row)]

    days = cells("value_date", "booking_date")
    has_day = any(has_date_shape(day) or (len(day) > 3 and day.isdigit()) for day in days)
    return has_day and any(map(_IS_SUM, cells(*MONEY)))


def _refuse_swallowed_rows(header: Header, line: int, row: list[str]) -> None:
    """Refuse a quoted cell of several lines if two of them, as they are written, are records."""
    mark = header.delimiter
    cells = (cell if len(cell.splitlines()) > 1 else cell.replace(mark, "") for cell in row)
    records = sum(_fits(header, each.split(mark)) for each in mark.join(cells).splitlines())
    if records > 1:
        raise InputError(
            f"a quotation mark joins {records} rows into one cell; remove it, or write it twice "
            "inside a quoted cell",
            line=line,
        )


def _without_formulas(line: int, row: list[str], cells: Cells) -> list[str]:
    """Empty the formulas that have no value, unless a record needs one."""
    lacking = [column for column, cell in cells.items() if UNCOMPUTED in cell]
    is_dated = bool(has_date_shape(cells.get("value_date") or cells.get("booking_date", "")))
    is_summary = balance_role(row, is_dated=is_dated) or (
        not is_dated and any(is_label_of_total(cell.strip()) for cell in row)
    )
    if set(lacking) - {"balance"} and not is_summary:
        raise InputError(
            f"the {lacking[0]} is a formula whose value is not stored; open the workbook in a "
            "spreadsheet and save it",
            line=line,
        )
    cells |= dict.fromkeys(lacking, "")
    return ["" if cell == UNCOMPUTED else cell for cell in row]


def _runs_on(table: ParsedTable, row: list[str], cells: Cells) -> bool:
    """Add a row that has only text to the record above it, and say whether it is such a row."""
    column = next((each for each in TEXT if each in cells), None)
    if not column or not cells[column] or row[0].strip():  # A heading or a note starts its row.
        return False
    if any(map(cells.get, (*MONEY, *_FEES, "value_date", "booking_date", "balance"))):
        return False
    if _RULE(cells[column]) or balance_role(row, is_dated=False):
        return False
    above = table.rows[-1]
    more = (cells.get(each, "") for each in (column, "reference", "party"))
    above[column] = "\n".join(filter(None, (above[column], *more)))
    return True


def _note_above(table: ParsedTable, line: int, row: list[str]) -> None:
    table.above.append(row)
    labels = [
        (at, role) for at, cell in enumerate(row) if (role := balance_role([cell], is_dated=True))
    ]
    if labels:
        # One row may hold the opening and the closing balance.
        cuts = [0, *(at for at, _ in labels[1:]), len(row)]
        for (_, role), (start, end) in zip(labels, pairwise(cuts), strict=True):
            table.summaries.append(Summary(role, line, {}, row[start:end]))
    elif _fits(table.header, row) or (
        sum(map(bool, row)) >= 4 and any(map(has_date_shape, row)) and any(map(_HAS_CENTS, row))
    ):
        kind = WarningKind.SKIPPED_ENTRY
        table.contents.warn(kind, line, "a row above the header is left out")


def _is_record(
    table: ParsedTable, line: int, row: list[str], cells: Cells, has_amount: bool
) -> bool:
    """Tell whether to keep a row. One that is left out gives a warning, and a gap an error."""
    day = cells.get("value_date") or cells.get("booking_date", "")
    reference = cells.get("reference", "")
    if table.kind.is_statement and _NOT_YET.intersection((day, cells.get("booking_date"))):
        table.contents.warn(
            WarningKind.PENDING, line, "an entry that is not yet booked is left out"
        )
        return False
    if day and not day[0].isdigit():
        if _RULE("".join(row)):
            return False
        # A total's label or a heading, in a table that starts with its dates.
        is_label = has_word_of_total(day) or balance_role([day], is_dated=False)
        if is_label or not (has_amount or any(map(str.isdigit, day))):
            day = ""
    labels = [reference] if reference and day and has_amount else row
    role = balance_role(labels, is_dated=bool(day and has_amount))
    kind, what = WarningKind.SKIPPED_TEXT, "a row of totals"
    if role:
        what = "a balance"
    elif day and has_amount:
        if reference.casefold() not in ("total", "summe") or cells.get("currency"):
            return True
    elif _RULE("".join(row)):
        return False
    else:
        kind, what = _other_row(table, row, cells, day, line)
    table.contents.warn(kind, line, f"{what} is left out")
    if kind is WarningKind.SKIPPED_TEXT:
        # An account's heading may carry its opening balance.
        is_opening = not (role or has_amount or table.rows or day) and cells.get("balance")
        role = Role.OPENING if is_opening else role or Role.TOTAL
        table.summaries.append(Summary(role, line, cells, row))
    return False


def _other_row(
    table: ParsedTable, row: list[str], cells: Cells, day: str, line: int
) -> tuple[WarningKind, str]:
    filled = [cell.strip() for cell in row if cell.strip()] or [""]
    reference = cells.get("reference")
    sums = {cells.get(column) for column in (*MONEY, "currency", "balance", "other_amount")}
    parts = [part.strip() for part in re.split(r"[;\t|]|,(?![0-9]{2}\b)", filled[0])]
    if not filled[1:] and any(map(has_date_shape, parts)) and any(map(_HAS_CENTS, parts)):
        raise InputError("the whole row is in one cell; check its quotes and separators", line=line)
    if set(filled[1:]) <= {cells.get("balance")} and filled[0] not in sums:
        is_first = row[0].strip() and " " in filled[0]
        is_heading = filled[0] != reference and any(map(str.isalpha, filled[0]))
        if is_first or is_heading:
            return WarningKind.SKIPPED_TEXT, f"the note {quoted(filled[0])}"
    if filled[0].startswith("#"):
        return WarningKind.SKIPPED_TEXT, f"the note {quoted(filled[0])}"
    # A record that has lost only its date is no total, whatever its beneficiary is called.
    labels = [reference] if reference else filled
    labels += [cell for cell in filled[:1] if cell.startswith("*")]
    if (not day and any(map(has_word_of_total, labels))) or set(filled) <= {*sums, ""}:
        return WarningKind.SKIPPED_TEXT, "a row of totals"
    has_amount = any(map(cells.get, MONEY))
    is_balance = any(map(_SAYS_BALANCE, filled)) and any(map(_IS_SUM, filled))
    # A voided cheque, a day's balance, or text that belongs to no record.
    is_expected = not day or is_balance or any(map(_SAYS_VOID, filled))
    is_expected = is_expected and not has_amount and not any(map(cells.get, _FEES))
    if is_expected and (table.header.product or table.kind.is_statement):
        return (
            WarningKind.SKIPPED_TEXT,
            f"the row {quoted(' '.join(filled), 40)}, which has no amount,",
        )
    if not day and cells.get("status"):
        is_harmless = NOT_BOOKED.search(cells["status"].casefold())
        kind = WarningKind.PENDING if is_harmless else WarningKind.SKIPPED_ENTRY
        return kind, f"a row that is {quoted(cells['status'])} and has no date"
    missing = ["amount"] * (not has_amount) + ["value_date"] * (not day)
    raise InputError(f"the row has no {' and no '.join(missing)}", line=line)
