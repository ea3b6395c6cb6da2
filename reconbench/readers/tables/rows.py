"""Tells a table's records from what stands around them: titles, rules, totals and notes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from reconbench.errors import InputError
from reconbench.readers.money import CURRENCIES
from reconbench.readers.records import FileContents, WarningKind, quoted
from reconbench.readers.tables.column_names import TableKind
from reconbench.readers.tables.header import MONEY, TEXT, Header

Cells = dict[str, str]
NumberedRow = tuple[int, list[str]]

_NO_VALUE = frozenset(
    {"-", "–", "—", "--", "N/A", "n/a", "#N/A", "NULL", "null", "None", "NaN", "nan"}
)
_NEVER_BLANKED = ("reference", "amount", "currency", "value_date", "direction")
_TOTAL = re.compile(
    r"(?:tota+l[es]?|\bsum|summen?|\bgesamt\w*|saldo\w*|\bbalance|bestand|kontostand|übertrag"
    r"|forward|net (?:movement|change))\b|^\*+(?: |$)",
    re.IGNORECASE,
)
# A row that has a date is a total or a balance only under one of these labels.
_BALANCE = re.compile(
    r"(?:opening|closing|beginning|ending|starting) balance(?: as of .*)?|balance [bc]/?f(?:wd)?"
    r"|(?:balance )?(?:brought|carried) forward|(?:anfangs|end|schluss)(?:saldo|bestand)"
    r"|saldovortrag|(?:alter|neuer) (?:kontostand|saldo)|eb-wert",
    re.IGNORECASE,
)
_BALANCE_STARTS = frozenset("obcesanOBCESAN")
_RULE = re.compile(r"[-=_+|─═\s]*[-=_─═]{3}[-=_+|─═\s]*").fullmatch
_NO_MONEY = re.compile(r"\bvoid|\bbalance\b|saldo|kontostand", re.IGNORECASE)
_NOT_YET = frozenset({"offen", "vorgemerkt", "Vorgemerkt", "Pending", "pending", "PENDING"})
_KEPT_AS_TEXT = re.compile(r'="(.*)"|\'([-+=@0-9].*)')
_ROUNDED = re.compile(r"[0-9](?:[.,][0-9]+)?E\+[0-9]+")
_IDENTIFIERS = ("reference", "beneficiary_account", "party_account", "batch")
# A name's last space may count.
_NAMES = ("beneficiary", "party")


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

    def flag(self, name: str) -> str:
        """Return the command-line option that sets `name` for this table."""
        return self.header.options.flag(name)

    @property
    def is_our_own(self) -> bool:
        return set(self.header.cells) <= set(self.kind.own)

    def keep(self, kept: list[bool]) -> None:
        for each in (self.rows, self.lines, self.written):
            each[:] = [item for item, stays in zip(each, kept, strict=True) if stays]  # type: ignore[misc]


def _cell(written: str, column: str) -> str:
    text = written.strip()
    if not text:
        return ""
    if text[0] in "='" and (found := _KEPT_AS_TEXT.fullmatch(text)):
        return found[1] or found[2] or ""
    # A spreadsheet's accounting format shows zero as `€ -`.
    if text.strip("€$£ ") in _NO_VALUE and column not in _NEVER_BLANKED:
        return ""
    return written if column in _NAMES else text


def read_rows(rows: Iterable[NumberedRow], header: Header, kind: TableKind) -> ParsedTable:
    table = ParsedTable(header, kind)
    width = len(header.cells)
    single = [(column, found[0]) for column, found in header.positions.items()]
    several = [(column, found) for column, found in header.positions.items() if found[1:]]
    money = [column for column in MONEY if column in header.positions]
    identifiers = [column for column in _IDENTIFIERS if column in header.positions]
    names = [cell.strip() for cell in header.cells]
    for line, row in rows:
        if line <= header.line:
            if line < header.line:
                _note_above(table, line, row)
            continue
        if row[0].strip() == names[0] and [cell.strip() for cell in row] == names:
            continue
        if len(row) != width:
            if "".join(row[width:]).strip() and not _RULE("".join(row)):
                raise InputError(
                    f"{len(row)} cells under {width} columns; a cell that holds "
                    f"{header.delimiter!r} must be in double quotes",
                    line=line,
                )
            row = row + [""] * (width - len(row))
        cells = {column: row[at] and _cell(row[at], column) for column, at in single}
        for column, found in several:
            filled = [cell for at in found if (cell := _cell(row[at], column))] or [""]
            if column == "value_date":
                cells[column] = next((cell for cell in filled if cell not in CURRENCIES), "")
            else:
                is_joined = kind.is_statement or column in TEXT
                cells[column] = "\n".join(dict.fromkeys(filled)) if is_joined else filled[0]
        if _is_record(table, line, row, cells, any(map(cells.get, money))):
            for column in identifiers:
                if "E+" in cells[column] and _ROUNDED.fullmatch(cells[column]):
                    cause = f"a spreadsheet has rounded the {column} to {cells[column]}"
                    advice = "format the column as text and export again"
                    raise InputError(f"{cause}; {advice}", line=line)
            table.rows.append(cells)
            table.lines.append(line)
            table.written.append(row)
    return table


def _note_above(table: ParsedTable, line: int, row: list[str]) -> None:
    table.above.append(row)
    if sum(map(bool, row)) >= 4 and row[0] not in ("EXTF", "DTVF") and not _RULE("".join(row)):
        table.contents.warn(WarningKind.SKIPPED_ENTRY, line, "a row above the header is left out")


def _is_record(
    table: ParsedTable, line: int, row: list[str], cells: Cells, has_amount: bool
) -> bool:
    """Tell whether to keep a row. One that is left out gives a warning, and a gap an error."""
    day = cells.get("value_date") or cells.get("booking_date", "")
    reference = cells.get("reference", "")
    if table.kind.is_statement and _NOT_YET.intersection((day, cells.get("booking_date"))):
        table.contents.warn(
            WarningKind.SKIPPED_ENTRY, line, "an entry that is not yet booked is left out"
        )
        return False
    if day and not day[0].isdigit():
        if _RULE("".join(row)):
            return False
        # A total's label or a heading, in a table that starts with its dates.
        if _TOTAL.search(day) or not (has_amount or any(map(str.isdigit, day))):
            day = ""
    if day and has_amount:
        is_total = reference.casefold() in ("total", "summe") and not cells.get("currency")
        if not is_total and not _has_balance_label([reference] if reference else row):
            return True
        kind, what = WarningKind.SKIPPED_TEXT, "a row of totals"
    elif _RULE("".join(row)):
        return False
    else:
        kind, what = _other_row(table, row, cells, day, line)
    table.contents.warn(kind, line, f"{what} is left out")
    return False


def _has_balance_label(cells: list[str]) -> bool:
    return any(cell[:1] in _BALANCE_STARTS and _BALANCE.fullmatch(cell.strip()) for cell in cells)


def _other_row(
    table: ParsedTable, row: list[str], cells: Cells, day: str, line: int
) -> tuple[WarningKind, str]:
    filled = [cell.strip() for cell in row if cell.strip()]
    reference = cells.get("reference")
    sums = {cells.get(column) for column in (*MONEY, "currency", "balance", "other_amount")}
    # An account's heading may carry its opening balance.
    if set(filled[1:]) <= {cells.get("balance")} and filled[0] not in sums:
        is_first = row[0].strip() and " " in filled[0]
        is_heading = filled[0] != reference and any(map(str.isalpha, filled[0]))
        if is_first or is_heading:
            return WarningKind.SKIPPED_TEXT, f"the note {quoted(filled[0])}"
    if filled[0][0] == "#":
        return WarningKind.SKIPPED_TEXT, f"the note {quoted(filled[0])}"
    # A record that has lost only its date is no total, whatever its beneficiary is called.
    labels = [reference] if reference else filled
    labels += [cell for cell in filled[:1] if cell.startswith("*")]
    is_labelled = _has_balance_label(filled) or (not day and any(map(_TOTAL.search, labels)))
    if is_labelled or set(filled) <= sums:
        return WarningKind.SKIPPED_TEXT, "a row of totals"
    has_amount = any(map(cells.get, MONEY))
    # A voided cheque, a day's balance, or text that runs on from the row before.
    is_expected = not day or any(map(_NO_MONEY.search, filled))
    if not has_amount and is_expected and (table.header.product or table.kind.is_statement):
        return (
            WarningKind.SKIPPED_TEXT,
            f"the row {quoted(' '.join(filled), 40)}, which has no amount,",
        )
    if not day and cells.get("status"):
        return WarningKind.SKIPPED_ENTRY, f"a row that is {quoted(cells['status'])} and has no date"
    missing = ["amount"] * (not has_amount) + ["value_date"] * (not day)
    raise InputError(f"the row has no {' and no '.join(missing)}", line=line)
