"""Test BICs and account numbers, each of which belongs to one pool."""

from collections.abc import Callable
from functools import cache
from operator import mul
from string import ascii_uppercase

from reconbench.generator.sampling.draw import Draw
from reconbench.generator.sampling.money import POWERS_OF_TEN, TWO_DIGITS
from reconbench.generator.sampling.pools import POOLS, pool_of_number

_STEM_LIST = (
    "ALD ARV BEL BOR BRA BRE CAL CED COR DAL DEL DOR ELM EST FAL FEN FOR GAL GRA HAL "
    "HAV HOL IVE JAR KAL KEL KOR LAN LIN LUM MAL MER MON NAV NEL NOV OLM ORV OST PAL "
    "PEL PRO QUA RAV REN ROS SAL SEL SIL SOL TAL TEL TOR ULM VAL VEL VER WAL WES WIN "
    "YAR ZEL ZOR AMB BAV CIR DUN ERL GIL HEM ISL JOR KIR LOV MIR NIM OAK PIR RIV SAV "
    "TAV URB VIK WOL ZAN ASK BIR CAV DRA EVE GOR HUL INV KAS LED MUR NYL OND PLA RUN"
)
_LAST_LETTERS = "ABIKNOST"
_POOL_STEMS = {
    pool: [stem for number, stem in enumerate(_STEM_LIST.split()) if pool_of_number(number) == pool]
    for pool in POOLS
}
# A BIC's seventh character. The eighth is always 0, which marks a test BIC.
_LOCATIONS = "23ABDFHLMPSZ"

# Their IBANs spell out the BIC's first four letters.
LETTERED_IBANS = frozenset({"BH", "GB", "IE", "KW", "NL", "RO"})
_DIGIT_VALUES = bytes.maketrans(b"0123456789", bytes(range(10)))
_ITALIAN_VALUES = bytes.maketrans(b"0123456789", bytes((1, 0, 5, 7, 9, 13, 15, 17, 19, 21)))
_DOUBLED_VALUES = bytes.maketrans(b"0123456789", bytes((0, 2, 4, 6, 8, 1, 3, 5, 7, 9)))


def draw_bank(draw: Draw, pool: str, country: str) -> str:
    """Draw a test BIC of eight characters. Its first three letters decide its pool."""
    stems, word = _POOL_STEMS[pool], draw.word
    stem, letter = stems[word() % len(stems)], _LAST_LETTERS[word() % len(_LAST_LETTERS)]
    return f"{stem}{letter}{country}{_LOCATIONS[word() % len(_LOCATIONS)]}0"


def other_location(draw: Draw, bic: str) -> str:
    """Return the BIC with another seventh character."""
    return bic[:6] + draw.pick(_LOCATIONS.replace(bic[6], "")) + bic[7:]


def other_last_letter(draw: Draw, bic: str) -> str:
    """Return the BIC with another fourth letter."""
    return bic[:3] + draw.pick(_LAST_LETTERS.replace(bic[3], "")) + bic[4:]


def draw_branch(draw: Draw) -> str:
    return str(100 + draw.word() % 900)


def _values(digits: str) -> bytes:
    return digits.encode().translate(_DIGIT_VALUES)


def _weighted_sum(digits: str, weights: tuple[int, ...]) -> int:
    return sum(map(mul, _values(digits), weights))


# Each of these joins a bank code and a number into a BBAN, with its country's check digits.


def _spanish(bank: str, number: str) -> str:
    weights = (1, 2, 4, 8, 5, 10, 9, 7, 3, 6)
    first, second = _weighted_sum(f"00{bank}", weights), _weighted_sum(number, weights)
    return f"{bank}{'01234567891'[-first % 11]}{'01234567891'[-second % 11]}{number}"


def _french(bank: str, number: str) -> str:
    return f"{bank}{number}{97 - int(bank + number) * 100 % 97:02}"


def _italian(bank: str, number: str) -> str:
    digits = bank + number
    odd = sum(digits[::2].encode().translate(_ITALIAN_VALUES))
    return ascii_uppercase[(odd + sum(_values(digits[1::2]))) % 26] + digits


def _finnish(bank: str, number: str) -> str:
    digits = bank + number
    doubled = sum(digits[::2].encode().translate(_DOUBLED_VALUES))
    return f"{digits}{-(doubled + sum(_values(digits[1::2]))) % 10}"


def _norwegian(bank: str, number: str) -> str:
    """Return "" for the one number in eleven that has no check digit."""
    check = -_weighted_sum(bank + number, (5, 4, 3, 2, 7, 6, 5, 4, 3, 2)) % 11
    return "" if check == 10 else f"{bank}{number}{check}"


def _polish(bank: str, number: str) -> str:
    return f"{bank}{-_weighted_sum(bank, (3, 9, 7, 1, 3, 9, 7)) % 10}{number}"


def _czech(bank: str, number: str) -> str:
    """Return "" for a number that has no check digit. Like most accounts, it has no prefix."""
    check = -_weighted_sum(number, (6, 3, 7, 9, 10, 5, 8, 4, 2)) % 11
    return "" if check == 10 else f"{bank}000000{number}{check}"


def _hungarian(bank: str, number: str) -> str:
    weights = (9, 7, 3, 1) * 4
    return "".join(f"{part}{-_weighted_sum(part, weights) % 10}" for part in (bank, number))


# Digits of the bank code and of the account number, and how national check digits join them.
_IBAN_LAYOUTS: dict[str, tuple[int, int, Callable[[str, str], str]]] = {
    "AT": (5, 11, str.__add__),
    "BH": (4, 10, str.__add__),
    "CH": (5, 12, str.__add__),
    "CZ": (4, 9, _czech),
    "DE": (8, 10, str.__add__),
    "DK": (4, 10, str.__add__),
    "ES": (8, 10, _spanish),
    "FI": (6, 7, _finnish),
    "FR": (10, 11, _french),
    "GB": (6, 8, str.__add__),
    "HU": (7, 15, _hungarian),
    "IE": (6, 8, str.__add__),
    "IT": (10, 12, _italian),
    "KW": (10, 12, str.__add__),
    "NL": (1, 9, str.__add__),
    "NO": (4, 6, _norwegian),
    "PL": (7, 16, _polish),
    "RO": (4, 12, str.__add__),
    "SA": (6, 14, str.__add__),
    "SE": (8, 12, str.__add__),
}


@cache
def _as_digits(letters: str) -> str:
    """Return letters as an IBAN's check counts them: A is 10."""
    return "".join(str(int(letter, 36)) for letter in letters)


# By its digits: where a number's third may start, and how many values it has.
_THIRDS = {n: (10 ** (n - 1) // 3 + 1, 10**n // 3 - 10 ** (n - 1) // 3 - 1) for n in range(6, 17)}


def _number(draw: Draw, pool: str, digits: int) -> str:
    """Draw a number of so many digits. Its remainder by three decides its pool."""
    lowest, count = _THIRDS[digits]
    return str(3 * (lowest + draw.word() % count) + POOLS.index(pool))


def draw_account_number(draw: Draw, pool: str, bic: str, bank_code: int) -> str:
    """Draw an IBAN, or a plain number where the country has none. `bank_code` is any number."""
    country = bic[4:6]
    if country not in _IBAN_LAYOUTS:
        return _number(draw, pool, draw.between(9, 12))
    bank_digits, digits, join = _IBAN_LAYOUTS[country]
    lowest = POWERS_OF_TEN[bank_digits - 1]
    bank = str(lowest + bank_code % (8 * lowest))
    while not (bban := join(bank, _number(draw, pool, digits))):
        pass
    if country in LETTERED_IBANS:
        bban, figures = bic[:4] + bban, _as_digits(bic[:4]) + bban
    else:
        # An Italian number starts with a letter.
        figures = _as_digits(bban[0]) + bban[1:]
    check = 98 - int(f"{figures}{_as_digits(country)}00") % 97
    return f"{country}{TWO_DIGITS[check]}{bban}"


def outside_qr_range(bank_code: int) -> int:
    """Move a code off the Swiss range 30000 to 31999, whose IBANs take only QR-bill payments."""
    return bank_code + 2000 if 20_000 <= bank_code % 80_000 < 22_000 else bank_code


def national_number(account: str) -> str:
    """Return an IBAN as older records hold it: its digits after the check digits."""
    return account[4:].lstrip(ascii_uppercase) if is_iban(account) else account


def is_iban(account: str) -> bool:
    return account[:2].isalpha()
