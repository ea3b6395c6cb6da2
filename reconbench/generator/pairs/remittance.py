"""Remittance texts, and the references of others.

All of it follows from a payment's `token`, so each booking of a payment words it alike.
"""

from datetime import date
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from reconbench.generator.sampling.countries import (
    BANK_PREFIXES,
    COUNTRIES,
    PAYER_PREFIXES,
    pair_book,
    phrase_book,
    written_date,
)
from reconbench.generator.sampling.money import TWO_DIGITS

if TYPE_CHECKING:
    from reconbench.generator.pairs.account import TaskAccount


class Language(NamedTuple):
    date: str
    # Texts that quote a reference, and the same together with some that don't.
    quoting: list[str]
    paying: list[str]
    fee_words: list[str]
    refunds: list[str]
    sales: list[str]
    purchases: list[str]
    collectors: list[list[str]]
    transfer_fee: str
    fee: str


@cache
def _language(code: str) -> Language:
    phrases, own = phrase_book()[code], pair_book()
    return Language(
        phrases["date"],
        phrases["invoice"],
        2 * phrases["invoice"] + list(filter(None, phrases["unquoted"])),
        own["fee_words"].get(code, own["fee_words"]["en"]),
        own["refunds"][code],
        phrases["sales"],
        phrases["purchases"],
        phrases["collectors"],
        phrases["bank"]["transfer_fee"],
        phrases["bank"]["fee"],
    )


@cache
def _language_of(country: str) -> Language:
    return _language(COUNTRIES[country].language if country in COUNTRIES else "en")


@cache
def _interbank(is_deal: bool) -> list[str]:
    kinds = ("fx",) if is_deal else ("bank_transfer", "money_market")
    return [text for kind in kinds for text in phrase_book()["interbank"][kind]["unquoted"]]


def _filled(text: str, reference: str, token: int, day: date, pattern: str) -> str:
    text = text.replace("{ref}", reference)
    if "{" not in text:
        return text
    if "{number}" in text:
        text = text.replace("{number}", str(10_000 + (token >> 24) % 900_000))
    if "{order}" in text:
        text = text.replace("{order}", str(4_500_000 + (token >> 28) % 400_000))
    if "{date}" in text:
        weeks_before = 1 + (token >> 20) % 6
        text = text.replace("{date}", written_date(day.toordinal() - 7 * weeks_before, pattern))
    if "{month}" in text:
        text = text.replace("{month}", written_date(day.toordinal() - 28, "%m/%Y"))
    return text


def _prefix(prefixes: list[str], choice: int, day: date) -> str:
    return prefixes[choice % len(prefixes)].replace("{yy}", TWO_DIGITS[day.year % 100])


def sales_prefix(country: str, choice: int, day: date) -> str:
    return _prefix(_language_of(country).sales, choice, day)


def _payers_language(account: "TaskAccount", country: str, token: int) -> Language:
    """Return the payer's language. Across a language border, half of all payers write English."""
    theirs = _language_of(country)
    return theirs if token & 1 or theirs is _language_of(account.home.country) else _language("en")


def payers_text(
    account: "TaskAccount", country: str, token: int, credit: bool, quoted: str = ""
) -> str:
    """Return the payer's text, with `quoted` in it. `country` is the other side's."""
    day = account.days[4]
    if account.layout.treasury:
        texts = _interbank(account.layout.ledger_format.is_deal)
        return _filled(texts[token % len(texts)], "", token, day, "%d%b%y")
    language = _payers_language(account, country, token)
    if (token >> 1) % 100 < account.near.fee_words:
        text = language.fee_words[(token >> 8) % len(language.fee_words)]
    elif own := account.recipe.remittance.get("receipts" if credit else "payments"):
        text = own[(token >> 8) % len(own)]
        if quoted and "{ref}" not in text:
            text += " {ref}"
    else:
        texts = language.quoting if quoted else language.paying
        text = texts[(token >> 8) % len(texts)]
    if not quoted and "{ref}" in text:
        if credit:
            prefix = sales_prefix(account.home.country, account.series, day)
        else:
            prefix = _prefix(_language_of(country).purchases, token >> 16, day)
        quoted = f"{prefix}{100_000 + (token >> 36) % 900_000}"
    return _filled(text, quoted, token, day, language.date)


def refund_text(account: "TaskAccount", country: str, token: int, quoted: str) -> str:
    texts: list[str] = _payers_language(account, country, token).refunds
    if account.layout.treasury:
        texts = pair_book()["refunds"]["interbank"]
    return texts[(token >> 8) % len(texts)].replace("{ref}", quoted)


def bank_language(account: "TaskAccount") -> Language:
    """Return the language of the bank's own texts. Banks write English to each other."""
    return _language_of(account.servicer[4:6] if account.is_company else "GB")


def direct_debit(account: "TaskAccount", name: str, token: int) -> tuple[str, str]:
    """Return who collects a direct debit, named after `name`, and what it is for."""
    country = account.home.country
    language = _language_of(country)
    trade, text = language.collectors[token % len(language.collectors)]
    form = COUNTRIES[country].form.replace("/", "") if country in COUNTRIES else ""
    collector = f"{name.partition(' ')[0].rstrip(',')} {trade} {form}".rstrip()
    return collector, _filled(text, "", token, account.days[4], language.date)


def payers_reference(account: "TaskAccount", token: int) -> str:
    prefixes = PAYER_PREFIXES if account.is_company else BANK_PREFIXES
    return f"{prefixes[(token >> 12) % len(prefixes)]}{10**7 + (token >> 18) % (9 * 10**8)}"


def owners_reference(account: "TaskAccount", token: int) -> str:
    """Return the owner's reference for a payment, on an account whose ledger holds a receipt."""
    prefixes = account.layout.ledger_format.prefixes
    stamp = written_date(account.days[2].toordinal(), "%y%m")
    return f"{prefixes[account.series % len(prefixes)]}{stamp}{(token >> 18) % 10**5:05}"
