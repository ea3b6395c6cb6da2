"""Reads numbers and currencies as people write them. The whole column tells the decimal mark."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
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
_WITH_SYMBOLS = re.compile(r"([^0-9.,]*)([0-9.,](?:[0-9.,'’ ]*[0-9.,])?)([^0-9]*)")
_SYMBOL_OR_WORD = re.compile(r"[A-Z]{0,2}\$|[A-ZŁČ]+|\S")
_SYMBOLS = re.compile(r"[A-Z]{0,2}\$|[€£¥￥₩₹₪₺₽₫]|KR|ZŁ|KČ|FT|S?FR|RS|LEI")
# The dot of `Fr.` is no decimal mark, and the dash for no cents in `12,-` is no minus.
_LOOKALIKES = re.compile(r"(?<=[A-ZŁČ])\.(?![0-9])|(?<=[0-9][.,])[-\u2013\u2014]{1,2}")
_NEGATIVE = ("-", "\u2212", "\u2013", "(", "DR", "D", "OD")
_NEUTRAL = ("+", ")", "CR", "C", "*")


def _grammar(mark: str, separator: str) -> re.Pattern[str]:
    # Groups of two are the Indian way: 12,34,567.
    apart = f"[{separator}'’ ]"
    grouped = f"[1-9][0-9]{{0,2}}(?:{apart}[0-9]{{2,3}})*{apart}[0-9]{{3}}"
    return re.compile(f"(?=.?[0-9])({grouped}|[0-9]*)(?:[{mark}]([0-9]*))?")


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}
_NOT_DIGITS = re.compile("[^0-9]")


_NAMES = {
    "EUR": "€, euro, euros",
    "USD": "us$, us dollar, united states dollar, american dollar, dollar us",
    "GBP": "£, british pound, pound sterling, british pound sterling, sterling, uk pound, "
    "gb pound, great british pound, britisches pfund, pfund sterling, englisches pfund",
    "CHF": "swiss franc, schweizer franken, franken, sfr, franc suisse",
    "JPY": "yen, japanese yen, japanischer yen",
    "CAD": "c$, ca$, canadian dollar, canada dollar, kanadischer dollar",
    "AUD": "a$, au$, australian dollar, australischer dollar",
    "NZD": "nz$, new zealand dollar, nz dollar, neuseeland dollar",
    "SGD": "s$, singapore dollar, singapur dollar",
    "HKD": "hk$, hong kong dollar, hongkong dollar",
    "TWD": "nt$, new taiwan dollar, taiwan dollar",
    "SEK": "swedish krona, swedish kronor, schwedische krone, schwedische kronen",
    "NOK": "norwegian krone, norwegian kroner, norwegische krone, norwegische kronen",
    "DKK": "danish krone, danish kroner, dänische krone, dänische kronen",
    "ISK": "icelandic krona, iceland krona",
    "PLN": "zł, zloty, złoty, polish zloty, polish złoty, polnischer zloty",
    "CZK": "kč, czech koruna, tschechische krone, tschechische kronen",
    "HUF": "forint, hungarian forint, ungarischer forint",
    "RON": "romanian leu, rumänischer leu",
    "BGN": "bulgarian lev",
    "TRY": "₺, turkish lira, türkische lira",
    "RUB": "₽, russian ruble, russian rouble, russischer rubel",
    "UAH": "hryvnia, ukrainian hryvnia",
    "CNY": "yuan, renminbi, chinese yuan, yuan renminbi, chinese renminbi, chinese yuan renminbi",
    "KRW": "₩, korean won, south korean won",
    "INR": "₹, indian rupee, indische rupie",
    "IDR": "rupiah, indonesian rupiah",
    "MYR": "ringgit, malaysian ringgit",
    "PHP": "philippine peso",
    "THB": "baht, thai baht",
    "VND": "₫, vietnamese dong",
    "ILS": "₪, shekel, israeli shekel, israeli new shekel, new israeli shekel",
    "AED": "uae dirham, emirati dirham, united arab emirates dirham",
    "SAR": "saudi riyal, saudi arabian riyal",
    "QAR": "qatari riyal",
    "KWD": "kuwaiti dinar",
    "BHD": "bahraini dinar",
    "ZAR": "rand, south african rand",
    "BRL": "r$, brazilian real",
    "MXN": "mx$, mexican peso",
}
_NOT_IN_A_NAME = re.compile(r"[\s._-]")
_CODES = {
    _NOT_IN_A_NAME.sub("", name): code
    for code, names in _NAMES.items()
    for name in names.split(",")
}
# Signs that several currencies use.
_SHARED = {
    "$": "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP",
    "dollar": "USD CAD AUD NZD SGD HKD TWD",
    "¥": "JPY CNY CNH",
    "kr": "SEK NOK DKK ISK",
}
_WITH_CODE = re.compile(r"([A-Z]{3}) ?[-:(] ?\w.{3,}|.{4,}\(([A-Z]{3})\)")
_BESIDE_AMOUNT = re.compile(r"[A-Z]{0,2}\$|[€£¥₩₹₪₺₽₫]|[^\W\d_]{2,3}")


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
        sign, digits = _sign_and_digits(text, currency.upper())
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
    """Write a number in full, unless it is like 1.23E+07, whose lost digits may not be zeros."""
    if not _SCIENTIFIC.fullmatch(written):
        return None
    text = f"{(number := Decimal(written.replace(',', '.'))):f}"
    return text if "." in text or len(text.lstrip("-")) == len(number.as_tuple().digits) else None


def _sign_and_digits(written: str, currency: str) -> tuple[str, str]:
    """Return the sign and the digits, without brackets, symbols or the row's currency code."""
    found = _WITH_SYMBOLS.fullmatch(_LOOKALIKES.sub("", written))
    if not found:
        return "", ""
    symbols = _SYMBOL_OR_WORD.findall(f"{found[1]} {found[3]}")
    minuses = sum(piece in _NEGATIVE for piece in symbols)
    allowed = (*_NEGATIVE, *_NEUTRAL, currency if currency in USERS_CURRENCIES else "")
    if minuses > 1 or not all(piece in allowed or _SYMBOLS.fullmatch(piece) for piece in symbols):
        return "", ""
    return "-" * minuses, found[2]


def marks_in_use(numbers: Iterable[Number]) -> set[str]:
    """Return the decimal marks of the numbers that can be read one way only."""
    return {mark for number in numbers if len(number.readings) == 1 for mark in number.readings}


def number_value(number: Number, column: str, mark: str | None, options: FileOptions) -> str:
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


@lru_cache(maxsize=1024)
def named_currency(written: str, expected: str | None = None) -> str:
    """Return the code of a name or sign, or else the text. A shared sign may mean `expected`."""
    if (code := unicodedata.normalize("NFKC", written).strip(" .").upper()) in USERS_CURRENCIES:
        return code
    name = _NOT_IN_A_NAME.sub("", written.casefold())
    if expected and expected in _SHARED.get(name.removesuffix("s"), ""):
        return expected
    if found := _WITH_CODE.fullmatch(written):
        code = found[1] or found[2]
        return code if code in USERS_CURRENCIES else written
    return _CODES.get(name) or _CODES.get(name.removesuffix("s")) or written


def is_shared_sign(written: str) -> bool:
    return written.casefold().rstrip("s.") in _SHARED


def currency_beside(amount: str) -> str:
    """Return the code or symbol in a cell such as `€1,190.00`, if it has one."""
    for piece in _BESIDE_AMOUNT.findall(amount):
        if is_shared_sign(piece) or named_currency(piece) in USERS_CURRENCIES:
            return str(piece)
    return ""
