"""Finds a table's delimiter, its header row and the position of each column."""

import csv
import io
import re
import shlex
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import filterfalse, islice

from reconbench.errors import InputError
from reconbench.readers.file_options import FileOptions
from reconbench.readers.internal import csv_rows
from reconbench.readers.money import USERS_CURRENCIES
from reconbench.readers.records import quoted
from reconbench.readers.tables.amounts import named_currency
from reconbench.readers.tables.column_names import PAIR_LEDGER, VAGUE_NAMES, TableKind, name_key
from reconbench.readers.tables.products import Product, product_of

SIDES = ("debit", "credit")
BOOK_SIDES = ("left", "right")
MONEY = ("amount", *SIDES, *BOOK_SIDES)
# As the file's name for a column, this says that the file has no such column.
NO_COLUMN = "-"

_DELIMITERS = ",;\t|"
_ROWS_SEARCHED = 100
# No title names so many columns, so the search can end.
_SURE_COLUMNS = 7
_YEAR = re.compile(r"(?<=[^\W\d]) \(?20[0-9]{2}\)?$")
_IS_NAME = re.compile(r"(?!\s*[-+(]?[0-9][-0-9.,/: )]*$)\s*\S").match
_WITH_CURRENCY = re.compile(r"(.+?)(?: in |[ _(\[]+)([A-Za-z]{3}|€|£|[Ee]uro)s?[)\]]?")
# All columns of free text are read, and so are all of a statement's columns of references.
TEXT = ("narrative", "description")
_ALWAYS_READ = (*MONEY, "direction", "balance", "other_amount", "other_currency", "fee")
_VAGUE_AMOUNTS = ("total", "gross", "value", "netamount", "totalamount", "grossamount", "brutto")
_OUR_NAMES = ("reference", "amount", "currency", "value_date")
_ROWS_SAMPLED = 20

has_date_shape = re.compile(
    r"(?:[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{1,4}|[0-9]{1,2}[-. ]+[^\W\d]{3,9}[-. ]+[0-9]{2,4}"
    r"|[^\W\d]{3,9}\.? [0-9]{1,2},? [0-9]{4}|20[0-9]{2}[01][0-9][0-3][0-9])(?:[T ].{0,30})?"
).fullmatch


class HeaderError(InputError):
    """No row names the columns that are needed."""


@dataclass
class Header:
    delimiter: str
    line: int
    cells: list[str]
    options: FileOptions
    positions: dict[str, list[int]] = field(default_factory=dict)
    product: Product | None = None
    # From a name such as `Amount (EUR)`.
    currency: str | None = None
    # The column of dates has no name that we know, and was found by its cells.
    dates_by_content: bool = False

    def name(self, column: str) -> str:
        return self.cells[self.positions[column][0]].strip()

    def currency_of(self, column: str) -> str | None:
        return _without_currency(self.name(column))[1]

    @property
    def is_ruled(self) -> bool:
        """Whether the table is drawn with bars, as SAP prints it. A quote is then a character."""
        return self.delimiter == "|" and not self.cells[0] and not self.cells[-1]

    def rows(self, text: str) -> Iterator[tuple[int, list[str]]]:
        return csv_rows(text, self.delimiter, has_quotes=not self.is_ruled)

    def option(self, ours: str, column: str) -> str:
        """Return the option that gives this column another meaning, as it is typed."""
        return f"{self.options.flag('column')} " + shlex.quote(f"{ours}={self.name(column)}")


def _candidates(text: str, options: FileOptions) -> Iterator[Header]:
    for delimiter in _DELIMITERS:
        start = io.StringIO(text[:100_000], newline="")
        reader, line = csv.reader(start, delimiter=delimiter, skipinitialspace=True), 1
        with suppress(csv.Error):
            for row in islice(reader, _ROWS_SEARCHED):
                yield Header(delimiter, line, row, options)
                line = reader.line_num + 1


def _refuse_bad_mapping(options: FileOptions, kind: TableKind) -> None:
    mapped, flag = options.columns, options.flag("column")
    known = [column for column in kind.names if column not in BOOK_SIDES]
    if unknown := [column for column in mapped if column not in known]:
        raise InputError(f"{flag}: {unknown[0]!r} is none of {', '.join(known)}")
    named = {column: name for column, name in mapped.items() if name != NO_COLUMN}
    if "amount" in named and named.keys() & SIDES:
        raise InputError(f"{flag}: map either amount, or debit and credit")
    if len(set(map(name_key, named.values()))) < len(named):
        raise InputError(f"{flag}: one column of the file is mapped twice")


def _without_currency(cell: str) -> tuple[str, str | None]:
    found = _WITH_CURRENCY.fullmatch(unicodedata.normalize("NFKC", cell).strip())
    code = named_currency(found[2]) if found else None
    return (name_key(found[1]), code) if found and code in USERS_CURRENCIES else ("", None)


def _place_columns(
    header: Header, kind: TableKind, mapped: Mapping[str, str], currency: str | None
) -> None:
    keys = [name_key(_YEAR.sub("", cell)) for cell in header.cells]
    given = {*keys, *map(name_key, mapped), *(["amount"] if mapped.keys() & SIDES else [])}
    # A ledger that names its columns as we do means those, whatever other columns it has.
    is_ours = kind.own is PAIR_LEDGER.own and given.issuperset(map(name_key, _OUR_NAMES))
    header.product = product_of(keys)
    preferred = header.product.names if header.product and not kind.is_statement else {}
    if is_ours and not mapped.keys() & _OUR_NAMES:
        preferred = {column: preferred[column] for column in preferred if column not in _OUR_NAMES}
    names: dict[str, tuple[str, ...]] = {
        column: (name_key(_YEAR.sub("", name)),) for column, name in mapped.items()
    }
    taken = {key for (key,) in names.values()}.union(VAGUE_NAMES if is_ours else ())
    replaced = set(MONEY) if any(mapped.get(each, NO_COLUMN) != NO_COLUMN for each in MONEY) else ()
    for column in {**preferred, **kind.names}:
        first = preferred.get(column, ())
        if column not in mapped and column not in replaced and first != (NO_COLUMN,):
            usual = () if set(first) & set(keys) else kind.names.get(column, ())
            own = (name_key(column),) if column in kind.own and not first else ()
            names[column] = tuple(filterfalse(taken.__contains__, (*own, *first, *usual)))
    in_currency = [_without_currency(cell)[0] for cell in header.cells]
    present = {*keys, *in_currency} - {NO_COLUMN}
    for column, listed in names.items():
        if column in TEXT and column not in mapped:  # Banks number its parts.
            listed += tuple(key for key in keys if key.rstrip("0123456789") in listed)
        listed = tuple(filter(present.__contains__, listed))
        found = [at for name in listed for at, key in enumerate(keys) if key == name]
        if column in _ALWAYS_READ and not found:
            found = [at for name in listed for at, key in enumerate(in_currency) if key == name]
            # A ledger may have each amount in the company's currency and in the account's.
            found.sort(key=lambda at: _without_currency(header.cells[at])[1] != currency)
        if found:
            header.positions[column] = list(dict.fromkeys(found))


def _merit(header: Header) -> tuple[bool, int, int]:
    filled = sum(map(bool, header.cells))
    has_money = any(column in header.positions for column in MONEY)
    # A record's `Deposit` is no name of a column.
    figures = filled - sum(map(bool, map(_IS_NAME, header.cells)))
    is_record = figures > 1 and len(header.positions) < 3
    return has_money and filled > 1 and not is_record, len(header.positions), min(filled, 4)


def _narrow(header: Header, kind: TableKind, mapped: Mapping[str, str]) -> None:
    """Keep the columns that will be read, and of several for one purpose the best."""
    positions = header.positions
    for one, other in (SIDES, BOOK_SIDES):
        if (one in positions) != (other in positions) and not mapped.keys() & SIDES:
            positions.pop(one if one in positions else other)
    is_in_two = positions.keys() & {*SIDES, *BOOK_SIDES}
    if is_in_two and "amount" in positions and name_key(header.name("amount")) in _VAGUE_AMOUNTS:
        del positions["amount"]
    if not header.product and "gl_account" not in mapped:
        positions.pop("gl_account", None)
    # Buchungstext is the entry's type only beside another column of free text.
    if positions.get("type") == positions.get("narrative") and "type" not in mapped:
        positions.pop("type", None)
    if "other_amount" in positions and not positions.keys() & MONEY:
        positions["amount"] = positions.pop("other_amount")
        if "other_currency" in positions:
            positions["currency"] = positions.pop("other_currency")
    for column, found in list(positions.items()):
        first = name_key(header.cells[found[0]])
        is_ours = first == name_key(column) and not kind.is_statement
        twins = [at for at in found[1:] if name_key(header.cells[at]) == first]
        if column in kind.names and column not in (*kind.wanted, *_ALWAYS_READ):
            del positions[column]
        elif twins and column not in TEXT and (is_ours or column in (*mapped, *MONEY)):
            cause = f"the header has the column {quoted(header.cells[twins[0]])} twice"
            raise InputError(cause, line=header.line)
        elif column not in ("value_date", *TEXT) and (
            column != "reference" or not (kind.is_statement or header.product)
        ):
            del found[1:]
    money = next((column for column in MONEY if column in positions), None)
    header.currency = header.currency_of(money) if money else None


def best_header(
    text: str, kind: TableKind, options: FileOptions, currency: str | None = None
) -> Header:
    """Return the row that names the most columns. `currency` is the account's."""
    mapped = options.columns
    _refuse_bad_mapping(options, kind)
    best = Header(",", 1, [], options)
    for candidate in _candidates(text, options):
        # A row can't name more columns than it has words, and most rows are mostly figures.
        if sum(map(bool, map(_IS_NAME, candidate.cells))) >= max(len(best.positions), 1):
            _place_columns(candidate, kind, mapped, currency)
            best = max(best, candidate, key=_merit)
            if len(best.positions) >= min(len(best.cells), _SURE_COLUMNS) > 3:
                break
    _narrow(best, kind, mapped)
    return best


def _find_dates(header: Header, text: str) -> None:
    """Take the only column of dates as the value date, whatever it is called."""
    below = (row for line, row in header.rows(text) if line > header.line)
    rows = [row for row in islice(below, _ROWS_SAMPLED) if len(row) == len(header.cells)]
    used = {at for found in header.positions.values() for at in found}
    dated = [
        at
        for at, name in enumerate(header.cells)
        if at not in used
        and _IS_NAME(name)
        and 2 * sum(bool(has_date_shape(row[at].strip())) for row in rows) > len(rows)
    ]
    if len(dated) == 1:
        header.positions["value_date"], header.dates_by_content = dated, True


def find_header(
    text: str, kind: TableKind, options: FileOptions, currency: str | None = None
) -> Header:
    """Return the best header, and refuse it if it lacks a column that the kind requires."""
    header = best_header(text, kind, options, currency)
    mapped, flag = options.columns, options.flag("column")
    if not {*header.positions, *mapped} & {"value_date", "booking_date"}:
        _find_dates(header, text)
    found = set(header.positions)
    found |= {"amount"} if found & set(MONEY) else set()
    found |= {"value_date"} if "booking_date" in found else set()
    asked = [column for column, name in mapped.items() if name != NO_COLUMN]
    needed = dict.fromkeys([*kind.required, *set(asked) & {*kind.wanted, *_ALWAYS_READ}])
    missing = [column for column in (*kind.required, *asked) if column in needed.keys() - found]
    if not missing:
        return header
    if len(header.cells) < 2 or (not found and len(header.cells) < 3):
        raise HeaderError(
            "the format is not recognised: this is no MT message, no ISO 20022 XML and no "
            f"table with the columns {', '.join(kind.required)}"
        )
    mappings = " ".join(f"{flag} {column}=NAME" for column in dict.fromkeys(missing))
    advice = f"Map a column of another name with {mappings}"
    if not found and not all(map(_IS_NAME, filter(None, header.cells))):
        advice = "If the table has no header, add a first row such as Date,Amount,Description"
    elif "amount" in missing:
        advice += (
            f". For amounts in two columns, give {flag} debit=NAME for money paid out "
            f"and {flag} credit=NAME for money received, or the first alone if all are payments"
        )
    names = ", ".join(dict.fromkeys(mapped.get(each, each) for each in missing))
    raise HeaderError(
        f"the header has no column {names}; "
        f"it has {', '.join(quoted(cell.strip(), 30) for cell in header.cells[:20])}. {advice}",
        line=header.line,
    )
