"""Numbers as spreadsheets and people write them. The column as a whole tells the decimal mark."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from reconbench.errors import InputError
from reconbench.readers.file_options import FileOptions
from reconbench.readers.money import USERS_CURRENCIES
from reconbench.readers.records import quoted

DECIMAL_MARKS = {"point": ".", "comma": ","}

_LONGEST = 60
_HAS_CENTS = re.compile(r"-?[0-9]{1,30}[.,][0-9]{2}").fullmatch
_PLAIN = re.compile(r"(-?)([0-9.,]+)")
_SCIENTIFIC = re.compile(r"-?[0-9](?:[.,][0-9]{1,20})?[Ee][+-]?[0-9]{1,2}")
_DRESSED = re.compile(r"([^0-9.,]*)([0-9.,](?:[0-9.,'’ ]*[0-9.,])?)([^0-9]*)")
_DRESSING = re.compile(r"[A-Z]{0,2}\$|[A-ZŁČ]+|\S")
_SYMBOLS = re.compile(r"[A-Z]{0,2}\$|[€£¥￥₩₹₪₺₽₫]|KR|ZŁ|KČ|FT|S?FR|RS|LEI")
# The dot of `Fr.` is no decimal mark, and the dash for no cents in `12,-` is no minus.
_LOOKALIKES = re.compile(r"(?<=[A-ZŁČ])\.(?![0-9])|(?<=[0-9][.,])[-\u2013\u2014]{1,2}")
_NEGATIVE = ("-", "\u2212", "\u2013", "(", "DR", "D")
_NEUTRAL = ("+", ")", "CR", "C")


def _grammar(mark: str, separator: str) -> re.Pattern[str]:
    # Groups of two are the Indian way: 12,34,567.
    apart = f"[{separator}'’ ]"
    grouped = f"[1-9][0-9]{{0,2}}(?:{apart}[0-9]{{2,3}})*{apart}[0-9]{{3}}"
    return re.compile(f"(?=.?[0-9])({grouped}|[0-9]*)(?:[{mark}]([0-9]*))?")


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}
_NOT_DIGITS = re.compile("[^0-9]")


class AmbiguousValueError(InputError):
    """A number or a date can be read in two ways, and nothing in its table says which."""


class Number(NamedTuple):
    written: str
    line: int
    # The value under each decimal mark that makes sense of it.
    readings: dict[str, str]


def spelled_number(written: str, column: str, line: int, currency: str = "") -> Number:
    if _HAS_CENTS(written):
        return Number(written, line, {written[-3]: written.replace(",", ".")})
    if len(written) > _LONGEST:
        sign = digits = ""
    elif plain := _PLAIN.fullmatch(written):
        sign, digits = plain.groups()
    elif in_full := _without_exponent(written):
        return Number(written, line, dict.fromkeys(_GRAMMARS, in_full))
    else:
        text = " ".join(unicodedata.normalize("NFKC", written).upper().split())
        sign, digits = _undressed(text, currency.upper())
    readings = {}
    for mark, grammar in _GRAMMARS.items():
        if found := grammar.fullmatch(digits):
            readings[mark] = f"{sign}{_NOT_DIGITS.sub('', found[1]) or 0}.{found[2] or ''}"
    if not readings:
        cause = f"the {column} {quoted(written)} is not a number"
        if _SCIENTIFIC.fullmatch(written):
            cause += " in full: a spreadsheet may have rounded it, so format the column and resave"
        raise InputError(cause, line=line)
    return Number(written, line, readings)


def _without_exponent(written: str) -> str | None:
    """None for 1.23E+07 too: the digits that it leaves out may not have been zeros."""
    if not _SCIENTIFIC.fullmatch(written):
        return None
    text = f"{(number := Decimal(written.replace(',', '.'))):f}"
    return text if "." in text or len(text.lstrip("-")) == len(number.as_tuple().digits) else None


def _undressed(written: str, currency: str) -> tuple[str, str]:
    """The sign and the digits, without brackets, symbols or the row's own currency code."""
    found = _DRESSED.fullmatch(_LOOKALIKES.sub("", written))
    if not found:
        return "", ""
    dressing = _DRESSING.findall(f"{found[1]} {found[3]}")
    minuses = sum(piece in _NEGATIVE for piece in dressing)
    allowed = (*_NEGATIVE, *_NEUTRAL, currency if currency in USERS_CURRENCIES else "")
    if minuses > 1 or not all(piece in allowed or _SYMBOLS.fullmatch(piece) for piece in dressing):
        return "", ""
    return "-" * minuses, found[2]


def marks_in_use(numbers: Iterable[Number]) -> set[str]:
    """The decimal marks shown by the numbers that can be read one way only."""
    return {mark for number in numbers if len(number.readings) == 1 for mark in number.readings}


def settled(number: Number, column: str, mark: str | None, options: FileOptions) -> str:
    """Return the number's value. `mark` is the file's decimal mark, if that is known."""
    if mark is not None and mark in number.readings:
        return number.readings[mark]
    values, flag = set(number.readings.values()), options.flag("decimal")
    value = f"the {column} {quoted(number.written)}"
    if options.decimal:
        raise InputError(f"{value} does not have the {flag} mark {mark!r}", line=number.line)
    if len(values) == 1:
        return values.pop()
    either, other = sorted(value.rstrip(".") for value in values)
    raise AmbiguousValueError(
        f"{value} is ambiguous: it could be {either} or {other}. "
        f"Settle it with {flag} point or {flag} comma",
        line=number.line,
    )
