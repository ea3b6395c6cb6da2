"""Account numbers and BICs."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from string import ascii_uppercase

# ISO 9362:2014, which allows digits in the first four characters.
_BIC = re.compile(r"[A-Z0-9]{4}[A-Z]{2}[A-Z0-9]{2}(?:[A-Z0-9]{3})?")
_IBAN_PREFIX = re.compile(r"[A-Z]{2}[0-9]{2}")
_IBAN = re.compile(r"[A-Z]{2}(?!00|01|99)[0-9]{2}[A-Z0-9]{1,30}")
_LETTERS_AS_NUMBERS = {ord(letter): str(n) for n, letter in enumerate(ascii_uppercase, 10)}


def compact(identifier: str) -> str:
    return "".join(identifier.upper().split())


def is_bic(bic: str) -> bool:
    return (_BIC.fullmatch(bic) or _BIC.fullmatch(compact(bic))) is not None


def bank_and_branch(bic: str) -> tuple[str, str]:
    bic = compact(bic)
    return bic[:8], bic[8:] or "XXX"


def is_iban(account: str) -> bool:
    """Whether a compacted account number claims to be an IBAN."""
    return _IBAN_PREFIX.match(account) is not None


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


_COUNTRIES = {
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
_IBAN_LENGTHS = {code: length for length, codes in _COUNTRIES.items() for code in codes.split()}
_IBAN_START = re.compile(r"[A-Z]{2}[0-9]{2}(?= ?[0-9A-Z]{4} ?[0-9A-Z]{4} ?[0-9A-Z])")
# A name on the next line comes glued to the number.
_NUMBER = re.compile(
    r"[0-9]{6,}+(?=[A-Z]{2,}+(?![0-9]))|[A-Z]{0,4}[0-9]{2}[0-9A-Z]*(?:[-. ][0-9]+\b)*"
)
_SIGNS = re.compile(r"[\W_]+")
_SHORTEST_NUMBER = 4


def _iban_at(text: str, at: int) -> tuple[str, int]:
    """An IBAN of its country's length, in groups or not, and where it ends."""
    length = _IBAN_LENGTHS.get(text[at : at + 2])
    iban = text[at : at + 2 * (length or 0)].replace(" ", "")[:length]
    # A creditor identifier has ZZZ there.
    if len(iban) != length or not (iban.isascii() and iban.isalnum()) or iban[4:7] == "ZZZ":
        return "", at
    end = at + length
    while end - at - text.count(" ", at, end) < length:
        end += 1
    return iban, end


def ibans_in(text: str) -> Iterator[str]:
    """Those whose check digits are right."""
    for start in _IBAN_START.finditer(text):
        iban, _ = _iban_at(text, start.start())
        if iban and not has_wrong_check_digits(iban):
            yield iban


def is_whole_iban(text: str) -> bool:
    """By its shape. One with wrong check digits is read, and then reported."""
    text = text.strip()
    return bool(_IBAN_START.match(text)) and _iban_at(text, 0)[1] == len(text)


def leading_account(value: str) -> tuple[str, str]:
    """The account with which a value starts, as written, and the rest."""
    text = value.strip().lstrip("/")
    if not text or not any(map(str.isdigit, text[:6])):
        return "", value
    end = _iban_at(text, 0)[1] if _IBAN_START.match(text) else 0
    if not end or text[end : end + 1].isdigit():
        number = _NUMBER.match(text.upper())
        end = number.end() if number else 0
    digits = sum(map(str.isdigit, text[:end]))
    if digits < _SHORTEST_NUMBER + 2 * bool(text[end:]) or not text[:end].strip("0"):
        return "", value
    return text[:end], text[end:]


def bare(account: str) -> str:
    """Without signs, leading zeros, and the P of a Dutch giro account."""
    number = _SIGNS.sub("", account.upper())
    return number if is_iban(number) else number.removeprefix("P").lstrip("0")


def is_same_account(one: str, other: str | None) -> bool:
    """Whether one is the other in another spelling, or the national number within its IBAN.

    `other` may be field 25, with a bank's code before the number and a currency after it.
    """
    if not other:
        return False
    ours = bare(one)
    if is_iban(ours) and ours in _SIGNS.sub("", other.upper()):
        return True
    for theirs in map(bare, {other, other.rpartition("/")[2]}):
        theirs = theirs[:-3] if theirs[-3:].isalpha() and not is_iban(theirs) else theirs
        if ours == theirs:
            return True
        if is_iban(ours) != is_iban(theirs):
            iban, number = (ours, theirs) if is_iban(ours) else (theirs, ours)
            # Some countries put check digits behind the number.
            if len(number) > _SHORTEST_NUMBER and number in iban[-len(number) - 2 :]:
                return True
    return False


NO_REFERENCE = frozenset({"", "NONREF", "NOTPROVIDED"})
_FIGURES = frozenset("123456789")
SEPA_CODES = "EREF|KREF|MREF|CRED|DEBT|COAM|OAMT|SVWZ|ABWA|ABWE|PURP|IBAN|BIC"
_PLACEHOLDER = re.compile(
    r"\s*(?:NON?[ _-]?REF(?:ERENCE)?|NOT[ _-]?(?:PROVIDED|AVAIL(?:ABLE)?)|[EKMP]REF\+?"
    r"|MARF|NONE|NULL|N/A|NICHT ANGEGEBEN|[-0.]*)\s*",
    re.IGNORECASE,
).fullmatch


def real_references(written: Iterable[str | None]) -> list[str]:
    """In order, without repeats or placeholders."""
    references: dict[str, None] = {}
    for reference in written:
        if reference and (reference := reference.strip()) not in NO_REFERENCE:
            references[reference] = None
    return [*references]


def is_placeholder(value: str) -> bool:
    """Whether a bank has only filled a field, or says that the reference stands in field 86."""
    if value[-1:] in _FIGURES:
        return False
    return len(value) < 36 and _PLACEHOLDER(value) is not None


# A name cut after this many characters is still the same name.
SHORTEST_CUT = 27


def name_as_written(text: str | None) -> str | None:
    """Drop padding, but keep the one space on which a cut may fall: it counts as a character."""
    if not text:
        return None
    name = text.strip()
    if len(name) == SHORTEST_CUT - 1 and text == name + " ":
        return text
    return name or None
