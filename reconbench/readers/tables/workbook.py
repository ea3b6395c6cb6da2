"""Turns an .xlsx sheet into the text of a table, with each row on the line of its number."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import partial
from itertools import compress, repeat
from operator import attrgetter, is_not
from typing import Any

from reconbench.errors import InputError, ReconbenchError, import_extra
from reconbench.readers.file_options import FileOptions
from reconbench.readers.records import LARGEST_FILE, FileWarning, WarningKind
from reconbench.readers.tables.column_names import PERIOD_LEDGER, STATEMENT
from reconbench.readers.tables.header import MONEY, best_header
from reconbench.readers.tables.rows import UNCOMPUTED

_MOST_ROWS = 2**20
_MOST_COLUMNS = 1000
_MOST_CELLS = 200_000_000
# A row with a date and a number.
_RECORD = re.compile(
    r"^(?=.*[0-9]{1,4}([-./])[0-9]{1,2}\1[0-9]{2})(?:.*\t)?-?[0-9][0-9,]*(?:\.[0-9]+)?(?:\t|$)",
    re.M,
).search
_SERIAL = re.compile(r"([2-7][0-9]{4})(?:\.[0-9]+)?").fullmatch
# What is left over when Excel subtracts one amount from another is far below this.
_NOISE = Decimal("1e-8")


def sheet_text(data: bytes, options: FileOptions, found: list[FileWarning]) -> str:
    """Return the named sheet, or else the one visible sheet that has a column of amounts.

    In the second case, a warning goes to `found` if another sheet seems to hold records.
    """
    sheet = (options.ledger or options).sheet
    try:
        with warnings.catch_warnings(action="ignore"):  # Of styles and extensions that it skips.
            book = _Workbook(data)
            names = [each.title for each in book.values.worksheets]
            sheet = sheet if not options.ledger or sheet in names else None
            if sheet is not None and sheet not in names:
                raise InputError(f"there is no sheet {sheet!r}; the sheets are {_listed(names)}")
            texts = {
                each.title: _text(book.rows(each.title))
                for each in book.values.worksheets
                if sheet in (None, each.title)
            }
            shown = [name for name in texts if sheet or book.values[name].sheet_state == "visible"]
    except (ReconbenchError, MemoryError):
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part gives rise to.
        raise InputError(f"the workbook can't be read: {error!s:.200}") from None
    filled = [name for name in shown if texts[name].strip()]
    tables = [name for name in filled if _has_amounts(texts[name])] or filled
    if len(tables) > 1:
        raise InputError(f"the sheets {_listed(tables)} each hold a table; choose with --sheet")
    if not tables:
        raise InputError("the workbook is empty" if sheet is None else "the sheet is empty")
    if others := [name for name in texts if name != tables[0] and _RECORD(texts[name])]:
        text = f"the sheets {_listed(others)} are left out, but may hold rows; choose with --sheet"
        found.append(FileWarning(WarningKind.SKIPPED_ENTRY, text))
    text, epoch = texts[tables[0]], book.values.epoch
    return _text(_with_days_since(epoch, text, options)) if epoch.year == 1904 else text


def _listed(names: list[str]) -> str:
    return ", ".join(map(repr, names[:20]))


def _has_amounts(text: str) -> bool:
    try:
        return bool(best_header(text, PERIOD_LEDGER, FileOptions()).positions.keys() & MONEY)
    except InputError:
        return True


def _text(rows: Iterable[list[str]]) -> str:
    out = io.StringIO()
    writer = csv.writer(out, delimiter="\t", lineterminator="\n")
    for row in rows:
        writer.writerow(row)
        if out.tell() > LARGEST_FILE:  # Shared strings let a small workbook say a great deal.
            raise InputError(f"the sheet holds more than {LARGEST_FILE // 2**20} MiB of text")
    return out.getvalue()


def _with_days_since(epoch: datetime, text: str, options: FileOptions) -> Iterator[list[str]]:
    """Spell out the dates that are bare numbers, which the table's reader would count from 1900."""
    dated = set()
    for kind in (PERIOD_LEDGER, STATEMENT):
        with suppress(InputError):
            positions = best_header(text, kind, options).positions
            dated |= {*positions.get("value_date", ()), *positions.get("booking_date", ())}
    for row in csv.reader(io.StringIO(text, newline=""), delimiter="\t"):
        for at in dated:
            if at < len(row) and (serial := _SERIAL(row[at])):
                row[at] = (epoch + timedelta(int(serial[1]))).date().isoformat()
        yield row


class _Workbook:
    """Reads the stored values, and the formulas only where a cell has no value."""

    def __init__(self, data: bytes) -> None:
        self._load = partial(import_extra("openpyxl", "xlsx").load_workbook, read_only=True)
        self._data, self._cells = data, 0
        self.values = self._load(io.BytesIO(data), data_only=True)

    def rows(self, name: str) -> Iterator[list[str]]:
        formulas, width = _Formulas(lambda: self._load(io.BytesIO(self._data))[name]), 0
        for number, row in enumerate(_sheet_rows(self.values[name])):
            self._cells += len(row)
            if number > _MOST_ROWS or self._cells > _MOST_CELLS:
                raise InputError(
                    f"the workbook has more than {_MOST_ROWS:,} rows or {_MOST_CELLS:,} cells, "
                    "counting formatted empty ones; delete the rows and columns beyond the table"
                )
            if any(map(attrgetter("value"), _real_cells(row, _MOST_COLUMNS))):
                raise InputError(f"the sheet has more than {_MOST_COLUMNS:,} columns")
            cells = {}
            for cell in _real_cells(row[:_MOST_COLUMNS], 0):
                if cell.value is not None:
                    cells[cell.column] = _cell(cell)
                elif cell.data_type == "n" and formulas.has(number, cell.column):
                    cells[cell.column] = UNCOMPUTED
            width = max(width, *cells, 0)
            yield [cells.get(column, "") for column in range(1, width + 1)] if cells else []


class _Formulas:
    """Goes through a sheet's formulas in step with its values, from the first time it is asked."""

    def __init__(self, sheet: Callable[[], Any]) -> None:
        self._sheet = sheet
        self._rows: Iterator[tuple[Any, ...]] | None = None
        self._number = -1
        self._row: tuple[Any, ...] = ()

    def has(self, number: int, column: int) -> bool:
        self._rows = self._rows or _sheet_rows(self._sheet())
        while self._number < number:
            self._number, self._row = self._number + 1, next(self._rows)
        return bool(self._row[column - 1].data_type == "f")


def _sheet_rows(sheet: Any) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # Exports often state them wrongly.
    yield from sheet.iter_rows()


def _real_cells(row: Sequence[Any], start: int) -> Iterator[Any]:
    """Pass over the padding, at C's speed: one formatted cell can make a row 16,384 wide."""
    from openpyxl.cell.read_only import EMPTY_CELL

    return compress(row[start:], map(is_not, row[start:], repeat(EMPTY_CELL)))


def _cell(cell: Any) -> str:
    value = cell.value
    if isinstance(value, date):
        return (value.date() if isinstance(value, datetime) else value).isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool):
        digits = _digits(value)
        is_padded = digits.isdigit() and not cell.number_format.strip("0")
        return digits.zfill(len(cell.number_format)) if is_padded else digits
    return "" if value is None else " ".join(str(value).splitlines())


def _digits(value: int | float) -> str:
    """Return the number as it was typed, which is the 15 digits that Excel keeps.

    The cell's binary value ends here: all that follows is done on this text.
    """
    if isinstance(value, int):
        return str(value)
    if not abs(value) < 1e15:
        return f"{value:.5E}"  # Which the table's reader refuses as rounded.
    number = Decimal(f"{value:.15g}" if abs(value) < 1e12 else repr(value))
    if abs(number - round(number, 4)) < _NOISE:
        number = round(number, 4)
    text = f"{number.normalize():f}"
    # With a fourth decimal, nobody can take the point in 1.234 for a mark of thousands.
    return text + "0" if text[-4:-3] == "." else text
