"""Reads what identifies a payment and its parties: references, names, accounts and BICs."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from string import ascii_uppercase
from typing import Any

NO_REFERENCE = frozenset({"", "NONREF", "NOTPROVIDED"})
SEPA_CODES = "EREF|KREF|MREF|CRED|DEBT|COAM|OAMT|SVWZ|ABWA|ABWE|PURP|IBAN|BIC"
# A name cut after this many characters is still the same name.
SHORTEST_CUT = 27

_FIGURES = frozenset("123456789")
_PLACEHOLDER = re.compile(
    r"\s*(?:NON?[ _-]?REF(?:ERENCE)?|NOT[ _-]?(?:PROVIDED|AVAIL(?:ABLE)?)|[EKMP]REF\+?"
    r"|MARF|NONE|NULL|N/A|NICHT ANGEGEBEN|[-0.]*)\s*",
    re.IGNORECASE,
).fullmatch

# ISO 9362:2014, which allows digits in the first four characters.
_BIC = re.compile(r"[A-Z0-9]{4}[A-Z]{2}[A-Z0-9]{2}(?:[A-Z0-9]{3})?")

_COUNTRIES_BY_IBAN_LENGTH = {
    15: "NO",
    16: "BE",
    18: "DK FI FO GL NL",
    19: "MK SI",
    20: "AT BA EE KZ LT LU XK",
    21: "CH HR LI LV",
    22: "BG BH CR DE GB GE IE ME RS VA",
    23: "AE GI IL IQ OM TL",
    24: "AD CZ ES MD PK RO SA SE SK TN VG",
    25: "LY PT ST",
    26: "IS TR",
    27: "FR GR IT MC MR SM",
    28: "AL AZ BY CY DO GT HU LB PL SV",
    29: "BR EG PS QA UA",
    30: "JO KW MU",
    31: "MT SC",
}
_IBAN_LENGTHS = {
    code: length for length, codes in _COUNTRIES_BY_IBAN_LENGTH.items() for code in codes.split()
}
_IBAN_PREFIX = re.compile(r"[A-Z][A-Z][0-9][0-9]")
_IBAN_START = re.compile(r"[A-Z][A-Z][0-9][0-9](?= ?[0-9A-Z]{4} ?[0-9A-Z]{4} ?[0-9A-Z])")
_IBAN = re.compile(r"[A-Z]{2}(?!00|01|99)[0-9]{2}[A-Z0-9]{1,30}")
_LETTERS_AS_NUMBERS = {ord(letter): str(n) for n, letter in enumerate(ascii_uppercase, 10)}
# A name on the next line comes glued to the number.
_ACCOUNT_NUMBER = re.compile(
    r"[0-9]{6,}+(?=[A-Z]{2,}+(?![0-9]))|[A-Z]{0,4}[0-9]{2}[0-9A-Z]*(?:[-. ][0-9]+\b)*"
)
_DIGIT = re.compile(r"\d")
_SIGNS = re.compile(r"[\W_]+")
_SHORTEST_NUMBER = 4
_MADE_ID = re.compile(r"[LB][0-9]{4}-[0-9a-f]{8}(\.[0-9]+)?")
_IN_A_MADE_ID = ("value_date", "reference", "party", "party_account", "description", "narrative")


def real_references(written: Iterable[str | None]) -> list[str]:
    """Return the references in order, trimmed, and without repeats or placeholders."""
    references: dict[str, None] = {}
    for reference in written:
        if reference and (reference := reference.strip()) not in NO_REFERENCE:
            references[reference] = None
    return [*references]


def is_placeholder(value: str) -> bool:
    """Tell whether a bank has only filled a field, or says that the reference is in field 86."""
    return value[-1:] not in _FIGURES and len(value) < 36 and _PLACEHOLDER(value) is not None


def name_as_written(text: str | None) -> str | None:
    """Drop padding, but keep the one space on which a cut may fall: it counts as a character."""
    if not text:
        return None
    name = text.strip()
    if len(name) == SHORTEST_CUT - 1 and text == name + " ":
        return text
    return name or None


def compact(identifier: str) -> str:
    """Return an account number or a BIC in capitals and without spaces."""
    return "".join(identifier.upper().split())


def is_bic(bic: str) -> bool:
    return (_BIC.fullmatch(bic) or _BIC.fullmatch(compact(bic))) is not None


def bank_and_branch(bic: str) -> tuple[str, str]:
    bic = compact(bic)
    return bic[:8], bic[8:] or "XXX"


def is_iban(account: str) -> bool:
    """Tell whether a compacted account number claims to be an IBAN."""
    return _IBAN_PREFIX.match(account) is not None


def is_whole_iban(text: str) -> bool:
    """Tell an IBAN by its shape. One with wrong check digits is read, and then reported."""
    text = text.strip()
    return bool(_IBAN_START.match(text)) and _iban_at(text, 0)[1] == len(text)


# The ledger, its postings and validation ask about the same few accounts in turn.
@lru_cache(maxsize=256)
def has_wrong_check_digits(account: str) -> bool:
    account = compact(account)
    if not _IBAN.fullmatch(account):
        return is_iban(account)
    number = account[4:]
    if not number.isdigit():
        number = number.translate(_LETTERS_AS_NUMBERS)
    return int(number + account[:2].translate(_LETTERS_AS_NUMBERS) + account[2:4]) % 97 != 1


def ibans_in(text: str) -> list[str]:
    """Return the IBANs in a running text whose check digits are right."""
    ibans = []
    found = _IBAN_START.search(text)
    while found:
        iban, _ = _iban_at(text, found.start())
        if iban and not has_wrong_check_digits(iban):
            ibans.append(iban)
        found = _IBAN_START.search(text, found.end())
    return ibans


def leading_account(value: str) -> tuple[str, str]:
    """Return the account with which a value starts, as written or else empty, and the rest."""
    text = value.strip().lstrip("/")
    if not _DIGIT.search(text, 0, 6):
        return "", value
    end = _iban_at(text, 0)[1] if _IBAN_START.match(text) else 0
    if not end or text[end : end + 1].isdigit():
        number = _ACCOUNT_NUMBER.match(text.upper())
        end = number.end() if number else 0
    account, rest = text[:end], text[end:]
    fewest = _SHORTEST_NUMBER + 2 * bool(rest)
    has_enough = len(account) >= fewest and account[-fewest:].isdigit()
    if (has_enough or sum(map(str.isdigit, account)) >= fewest) and account.strip("0"):
        return account, rest
    return "", value


def bare(account: str) -> str:
    """Return an account without signs, leading zeros, and the P of a Dutch giro account."""
    number = account.upper()
    if not number.isalnum():
        number = _SIGNS.sub("", number)
    return number if is_iban(number) else number.removeprefix("P").lstrip("0")


def is_same_account(one: str, other: str | None) -> bool:
    """Tell whether one is the other in another spelling, or the national number within its IBAN.

    `other` may be field 25, with a bank's code before the number and a currency after it.
    """
    if not other:
        return False
    ours = bare(one)
    ours_is_iban, (whole, spellings) = is_iban(ours), _spellings(other)
    if ours_is_iban and ours in whole:
        return True
    for theirs, theirs_is_iban in spellings:
        if ours == theirs:
            return True
        if ours_is_iban != theirs_is_iban:
            iban, number = (ours, theirs) if ours_is_iban else (theirs, ours)
            # Some countries put check digits behind the number.
            if len(number) > _SHORTEST_NUMBER and number in iban[-len(number) - 2 :]:
                return True
    return False


# Every entry of a statement is compared with the same account.
@lru_cache(maxsize=64)
def _spellings(account: str) -> tuple[str, list[tuple[str, bool]]]:
    """Return field 25 without signs, and each number that it may mean, flagged if an IBAN."""
    numbers = map(bare, {account, account.rpartition("/")[2]})
    cut = [each[:-3] if each[-3:].isalpha() and not is_iban(each) else each for each in numbers]
    return _SIGNS.sub("", account.upper()), [(each, is_iban(each)) for each in cut]


def _iban_at(text: str, at: int) -> tuple[str, int]:
    """Return an IBAN of its country's length, in groups or not, and where it ends."""
    length = _IBAN_LENGTHS.get(text[at : at + 2])
    if length is None:
        return "", at
    iban = text[at : at + 2 * length].replace(" ", "")[:length]
    # A creditor identifier has ZZZ there.
    if len(iban) != length or not (iban.isascii() and iban.isalnum()) or iban[4:7] == "ZZZ":
        return "", at
    end = at + length
    while end - at - text.count(" ", at, end) < length:
        end += 1
    return iban, end


def make_ids_distinct(letter: str, items: Sequence[Any], taken: Iterable[str] = ()) -> None:
    """Replace each id that is missing, repeated or `taken` by one made from its item's content."""
    uses = Counter(item["id"] for item in items)
    uses.update(taken)
    made = Counter(name for name, count in uses.items() if count == 1)
    for item in items:
        if not item["id"] or uses[item["id"]] > 1:
            item["id"] = _made_id(letter, item, made)


def _made_id(letter: str, item: Mapping[str, Any], made: Counter[str]) -> str:
    """Return an id from an item's content, which is the same in every export that holds it.

    `made` counts the ids so far, so that equal items get a number after the first.
    """
    texts = [item.get(key) or "" for key in _IN_A_MADE_ID]
    amount = f"{Decimal(item['amount']):f}"
    texts += [amount.rstrip("0") if "." in amount else f"{amount}.", *item.get("references", ())]
    digest = hashlib.sha256("\n".join(texts).encode("utf-8", "replace")).hexdigest()
    name = f"{letter}{item['value_date'][5:].replace('-', '')}-{digest[:8]}"
    made[name] += 1
    return name if made[name] == 1 else f"{name}.{made[name]}"


def is_made_id(name: str) -> bool:
    return _MADE_ID.fullmatch(name) is not None
