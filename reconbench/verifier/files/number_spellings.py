"""Numbers as spreadsheets and people write them. The column as a whole tells the decimal mark."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from reconbench.errors import InputError
from reconbench.verifier.records import quoted
from reconbench.verifier.values.currencies import CURRENCIES

DECIMAL_MARKS = {"point": ".", "comma": ","}

_PLAIN = re.compile(r"(-?)([0-9.,]+)")
_DRESSED = re.compile(r"([^0-9.,]*)([0-9.,](?:[0-9.,'’ ]*[0-9.,])?)([^0-9]*)")
_DRESSING = re.compile(r"[A-Z]{0,2}\$|[A-Z]+|\S")
_SYMBOLS = re.compile(r"[A-Z]{0,2}\$|[€£¥￥₩₹₪₺₽₫]")
_NEGATIVE = ("-", "\u2212", "\u2013", "(", "DR", "D")
_NEUTRAL = ("+", ")", "CR", "C")


def _grammar(mark: str, separator: str) -> re.Pattern[str]:
    # Groups of two are the Indian way: 12,34,567.
    apart = f"[{separator}'’ ]"
    grouped = f"[1-9][0-9]{{0,2}}(?:{apart}[0-9]{{2,3}})*{apart}[0-9]{{3}}"
    return re.compile(f"(?=.?[0-9])({grouped}|[0-9]*)(?:[{mark}]([0-9]*))?")


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}
_NOT_DIGITS = re.compile("[^0-9]")


class Number(NamedTuple):
    written: str
    line: int
    # The value under each decimal mark that makes sense of it.
    readings: dict[str, str]


def spelled_number(written: str, column: str, line: int, currency: str = "") -> Number:
    if plain := _PLAIN.fullmatch(written):
        sign, digits = plain.groups()
    else:
        sign, digits = _undressed(" ".join(written.upper().split()), currency.upper())
    readings = {}
    for mark, grammar in _GRAMMARS.items() if len(digits) < 60 else ():
        if found := grammar.fullmatch(digits):
            readings[mark] = f"{sign}{_NOT_DIGITS.sub('', found[1]) or 0}.{found[2] or ''}"
    if not readings:
        cause = f"the {column} {quoted(written)} is not a number"
        if re.search(r"[0-9][Ee][+-]?[0-9]", written):
            cause += " in full: a spreadsheet may have rounded it, so format the column and resave"
        raise InputError(cause, line=line)
    return Number(written, line, readings)


def _undressed(written: str, currency: str) -> tuple[str, str]:
    """The sign and the digits, without brackets, symbols or the row's own currency code."""
    found = _DRESSED.fullmatch(written)
    if not found:
        return "", ""
    dressing = _DRESSING.findall(f"{found[1]} {found[3]}")
    minuses = sum(piece in _NEGATIVE for piece in dressing)
    allowed = (*_NEGATIVE, *_NEUTRAL, currency if currency in CURRENCIES else "")
    if minuses > 1 or not all(piece in allowed or _SYMBOLS.fullmatch(piece) for piece in dressing):
        return "", ""
    return "-" * minuses, found[2]


def marks_in_use(numbers: Iterable[Number]) -> set[str]:
    """The decimal marks shown by the numbers that can be read one way only."""
    return {mark for number in numbers if len(number.readings) == 1 for mark in number.readings}


def settled(number: Number, column: str, mark: str | None, *, chosen: bool) -> str:
    """The number's value. `mark` is the file's decimal mark, if known, and `chosen` by the user."""
    if mark is not None and mark in number.readings:
        return number.readings[mark]
    values = set(number.readings.values())
    if chosen:
        cause = f"the {column} {quoted(number.written)} does not have the --decimal mark {mark!r}"
    elif len(values) == 1:
        return values.pop()
    else:
        either, other = sorted(value.rstrip(".") for value in values)
        cause = (
            f"the {column} {quoted(number.written)} is ambiguous: it could be {either} or {other}. "
            "Settle it with --decimal point or --decimal comma"
        )
    raise InputError(cause, line=number.line)
