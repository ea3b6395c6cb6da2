"""Defines ISO 4217's currencies, and exact arithmetic on amounts, which are decimal strings."""

import re
from collections.abc import Iterable
from decimal import Context, Decimal
from functools import reduce

_CURRENT = {
    0: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF",
    2: """
        AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BMD BND BOB BOV BRL BSD BTN BWP
        BYN BZD CAD CDF CHE CHF CHW CNY COP COU CRC CUC CUP CVE CZK DKK DOP DZD EGP ERN ETB EUR
        FJD FKP GBP GEL GHS GIP GMD GTQ GYD HKD HNL HTG HUF IDR ILS INR IRR JMD KES KGS KHR KPW
        KYD KZT LAK LBP LKR LRD LSL MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MXV MYR MZN
        NAD NGN NIO NOK NPR NZD PAB PEN PGK PHP PKR PLN QAR RON RSD RUB SAR SBD SCR SDG SEK SGD
        SHP SLE SOS SRD SSP STN SVC SYP SZL THB TJS TMT TOP TRY TTD TWD TZS UAH USD USN UYU UZS
        VED VES WST XAD XCD XCG YER ZAR ZMW ZWG
    """,
    3: "BHD IQD JOD KWD LYD OMR TND",
    4: "CLF UYW",
}
# Banks' archives hold these: the euro's predecessors, and codes withdrawn since about 2000.
_WITHDRAWN = {
    0: "ADP BEF BYR ESP GRD ITL LUF MGF PTE ROL TPE TRL",
    2: """
        AFA ATS AZM BGL CSD CYP DEM EEK FIM FRF GHC GWP HRK IEP LTL LVL MRO MTL MZM NLG RUR SDD
        SIT SKK SLL SRG STD TMM USS VEB VEF XEU YUM ZMK ZWD ZWL ZWN ZWR
    """,
}
# Metals and units of account have no minor unit. XXX and XTS are left out: no money is in them.
_WITHOUT_MINOR_UNIT = "XAG XAU XBA XBB XBC XBD XDR XPD XPT XSU XUA"

MINOR_UNITS = {
    code: digits
    for table in (_CURRENT, _WITHDRAWN)
    for digits, codes in table.items()
    for code in codes.split()
}
CURRENCIES = frozenset((*MINOR_UNITS, *_WITHOUT_MINOR_UNIT.split()))

# Banks and ledgers use these, though ISO 4217 does not: in a task they are corrupt.
MARKET_CODES = {"CNH": "CNY", "CNT": "CNY", "RMB": "CNY", "NTD": "TWD", "NIS": "ILS"}
USERS_CURRENCIES = CURRENCIES | MARKET_CODES.keys()
MINOR_UNITS["CNH"] = 2


# Wide enough for the product of any three numbers that `is_decimal` lets through.
EXACT = Context(prec=200)

# ISO 4217's code for none.
NO_CURRENCY = "XXX"

is_decimal = re.compile(r"-?[0-9]{1,30}(?:\.[0-9]{1,30})?").fullmatch


def iso_code(code: str) -> str:
    return MARKET_CODES.get(code, code)


def currency_code(written: str | None) -> str | None:
    """Return the code in capitals. An unknown one stays as written."""
    if written in CURRENCIES or written is None:
        return written
    code = written.strip()
    return code.upper() if code.upper() in CURRENCIES else code or None


def decimal_text(whole: str, fraction: str, currency: str | None = None) -> str:
    """Spell an amount with its currency's minor units, and any non-zero digits past them."""
    digits = MINOR_UNITS.get(currency)  # type: ignore[arg-type]
    if digits is not None and len(fraction) != digits:
        fraction = fraction.rstrip("0").ljust(digits, "0")
    whole = whole.lstrip("0") or "0"
    return f"{whole}.{fraction}" if fraction else whole


def plain(number: Decimal, currency: str | None = None) -> str:
    whole, _, fraction = f"{number.copy_abs():f}".partition(".")
    fraction = fraction.ljust(2, "0") if currency == NO_CURRENCY else fraction
    return ("-" if number < 0 else "") + decimal_text(whole, fraction, currency)


def total(amounts: Iterable[str | Decimal]) -> Decimal:
    return reduce(EXACT.add, map(Decimal, amounts), Decimal(0))


def distance(one: Decimal, other: Decimal) -> Decimal:
    return EXACT.subtract(one, other).copy_abs()


def negated(amount: str) -> str:
    return amount[1:] if amount[0] == "-" else "-" + amount


def unsigned_zero(amount: str) -> str:
    return amount if amount.strip("-0.") else amount.lstrip("-")


def fits_currency(amount: str, currency: str | None) -> bool:
    """Tell whether every digit past the currency's minor units is zero."""
    digits = MINOR_UNITS.get(currency)  # type: ignore[arg-type]
    return digits is None or not amount.partition(".")[2][digits:].strip("0")
