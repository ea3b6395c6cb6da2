"""Reads CSV rows, and a task's INTERNAL ledger, which has decimal points and ISO dates."""

import csv
import re
from collections.abc import Iterator, Mapping

from reconbench.errors import InputError
from reconbench.readers.identifiers import name_as_written, real_references
from reconbench.readers.money import currency_code, decimal_text
from reconbench.readers.records import BLANK_LEDGER, FileContents, Message, quoted
from reconbench.task import Record

INTERNAL = "INTERNAL"
REQUIRED_COLUMNS = ("reference", "amount", "currency", "value_date")
COLUMNS = (*REQUIRED_COLUMNS, "beneficiary", "beneficiary_account", "counterparty", "fx_rate")

_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
_NUMBER = re.compile(r"\s*(?:\+|(-))?([0-9]{1,30})(?:\.([0-9]{0,30}))?\s*")


def csv_rows(
    text: str, delimiter: str = ",", *, has_quotes: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Yield the rows that hold anything, each with the line on which it starts."""
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for found in _LINE.finditer(text):
            taken.append(found[0])
            yield taken[-1]

    # Strictly, since a quote left open would swallow the rows after it.
    reader = csv.reader(
        lines(),
        delimiter=delimiter,
        quotechar='"' if has_quotes else None,
        skipinitialspace=True,
        strict=True,
    )
    while True:
        line = reader.line_num + 1
        taken.clear()
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            written = taken[0]
            if len(written) > csv.field_size_limit():
                raise InputError(f"the CSV can't be read: {error}", line=line) from None
            if len(taken) > 1 or written.count('"') % 2:
                raise InputError("the CSV can't be read: a quote is left open", line=line) from None
            # Only text after a closing quote, as in `"Nord" AG`, which harms no other row.
            row = next(csv.reader([written], delimiter=delimiter, skipinitialspace=True))
        if "".join(row).strip():
            yield line, row


def read_internal(text: str, contents: FileContents) -> None:
    (line, header), *rows = list(csv_rows(text)) or [(1, [])]
    if missing := [column for column in REQUIRED_COLUMNS if column not in header]:
        raise InputError(f"the header has no column {', '.join(missing)}", line=line)
    message = Message(INTERNAL, line, False)
    for line, row in rows:
        if len(row) > len(header):
            raise InputError(f"{len(row)} cells under {len(header)} columns", line=line)
        message.records.append(ledger_record(dict(zip(header, row, strict=False)), line))
    contents.messages.append(message)


def _number(cells: Mapping[str, str], column: str, line: int) -> tuple[str, ...]:
    found = _NUMBER.fullmatch(cells.get(column, ""))
    if not found:
        raise InputError(f"the {column} {quoted(cells.get(column, ''))} is no number", line=line)
    return found.groups("")


def ledger_record(cells: Mapping[str, str], line: int) -> Record:
    record = BLANK_LEDGER.copy()
    record["format"] = INTERNAL
    record["references"] = real_references([cells.get("reference")])
    currency = record["currency"] = currency_code(cells.get("currency"))
    sign, whole, fraction = _number(cells, "amount", line)
    record["original_amount"] = decimal_text(whole, fraction, currency)
    record["original_currency"] = currency
    record["amount"] = sign + record["original_amount"]
    record["beneficiary"] = name_as_written(cells.get("beneficiary"))
    for column in ("value_date", "beneficiary_account", "counterparty"):
        if cell := cells.get(column):
            record[column] = cell.strip() or None
    if "fx_rate" in cells and cells["fx_rate"].strip():
        sign, whole, fraction = _number(cells, "fx_rate", line)
        record["fx_rate"] = sign + decimal_text(whole, fraction.rstrip("0"))
    return record
