"""Turns an .xlsx sheet into the text of a table, with each row on the line of its number."""

import csv
import io
import warnings
from collections.abc import Iterator
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from reconbench.errors import InputError, ReconbenchError, import_extra
from reconbench.readers.file_options import FileOptions
from reconbench.readers.records import LARGEST_FILE
from reconbench.readers.tables.column_names import PERIOD_LEDGER
from reconbench.readers.tables.header import MONEY, best_header

_MOST_ROWS = 2**20
# What is left over when Excel subtracts one amount from another is far below this.
_NOISE = Decimal("1e-8")


def sheet_text(data: bytes, sheet: str | None, *, must_have_it: bool = True) -> str:
    """Return the named sheet, or else the one visible sheet that has a column of amounts."""
    openpyxl = import_extra("openpyxl", "xlsx")
    try:
        with warnings.catch_warnings(action="ignore"):  # Of styles and extensions that it skips.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            names = [each.title for each in book.worksheets]
            sheet = sheet if must_have_it or sheet in names else None
            if sheet is not None and sheet not in names:
                raise InputError(f"there is no sheet {sheet!r}; the sheets are {_listed(names)}")
            texts = {
                each.title: _text(each)
                for each in book.worksheets
                if (each.title == sheet if sheet else each.sheet_state == "visible")
            }
    except (ReconbenchError, MemoryError):
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part gives rise to.
        raise InputError(f"the workbook can't be read: {error!s:.200}") from None
    filled = [name for name, text in texts.items() if text.strip()]
    tables = [name for name in filled if _has_amounts(texts[name])] or filled
    if len(tables) > 1:
        raise InputError(f"the sheets {_listed(tables)} each hold a table; choose with --sheet")
    if not tables:
        raise InputError("the workbook is empty" if sheet is None else "the sheet is empty")
    return texts[tables[0]]


def _listed(names: list[str]) -> str:
    return ", ".join(map(repr, names[:20]))


def _has_amounts(text: str) -> bool:
    try:
        return bool(best_header(text, PERIOD_LEDGER, FileOptions()).positions.keys() & MONEY)
    except InputError:
        return True


def _text(sheet: Any) -> str:
    out = io.StringIO()
    writer = csv.writer(out, delimiter="\t", lineterminator="\n")
    for row in _rows(sheet):
        writer.writerow(row)
        if out.tell() > LARGEST_FILE:  # Shared strings let a small workbook say a great deal.
            raise InputError(f"the sheet holds more than {LARGEST_FILE // 2**20} MiB of text")
    return out.getvalue()


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Exports often state them wrongly.
    for number, row in enumerate(sheet.iter_rows()):
        if number > _MOST_ROWS:
            raise InputError(f"the sheet has more than {_MOST_ROWS:,} rows")
        yield [_cell(cell) for cell in row]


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
