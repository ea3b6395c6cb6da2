"""Currencies by name or symbol, as accounting systems and spreadsheets show them."""

import re
from functools import lru_cache

from reconbench.readers.money import USERS_CURRENCIES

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


@lru_cache(maxsize=1024)
def named_currency(written: str, expected: str | None = None) -> str:
    """The code. A shared sign is the `expected` currency if that uses it. All else is kept."""
    if written.strip().upper() in USERS_CURRENCIES:
        return written.strip().upper()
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
    """The code or symbol in a cell such as `€1,190.00`, if it has one."""
    for piece in _BESIDE_AMOUNT.findall(amount):
        if is_shared_sign(piece) or named_currency(piece) in USERS_CURRENCIES:
            return str(piece)
    return ""
