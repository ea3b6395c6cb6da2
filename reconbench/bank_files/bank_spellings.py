"""What only the ledger can tell about a user's statement. `check` and `reconcile` share it."""

import re
from collections.abc import Collection
from decimal import Decimal

from reconbench.readers.identifiers import (
    bare,
    compact,
    has_wrong_check_digits,
    ibans_in,
    is_iban,
    is_same_account,
)
from reconbench.readers.records import quoted
from reconbench.verifier.names import likeness

_POLISH_NUMBER = re.compile("[0-9]{26}")
_CZECH_NUMBER = re.compile(r"\b(?:[0-9]{1,6}-)?[0-9]{6,10}/[0-9]{4}\b")
_DIGITS = re.compile(r"(?<![\w./-])[0-9]+(?:\.[0-9]+)*(?![\w/-])")
_SHORTEST_ACCOUNT = 7


def comparable_account(ours: str, theirs: str) -> str:
    """The statement's account as the ledger would write it, where that can be known."""
    if compact(ours) == compact(theirs) or has_wrong_check_digits(theirs):
        return theirs
    # The other way round, a national number would be read as field 25 is.
    if is_same_account(ours, theirs.replace("/", "")):
        return ours
    one, other = compact(ours), compact(theirs)
    if one.startswith("PL") and _POLISH_NUMBER.fullmatch(other):
        return "PL" + other
    return other[2:] if other.startswith("PL") and _POLISH_NUMBER.fullmatch(one) else theirs


def paid_on_behalf(
    name: str, account: str | None, their_account: str | None, ultimate: str
) -> bool:
    """Whether the ledger names the ultimate party, and the money went to its account."""
    is_ours = bool(account) and is_same_account(account or "", their_account)
    return is_ours and likeness(name, ultimate) == "same"


def account_doubt(
    ours: str, theirs: str | None, text: str, references: Collection[str], own: Collection[str]
) -> str | None:
    """Where no rule could compare the payee's account, what suggests that it is another."""
    if theirs:
        if is_iban(compact(ours)) == is_iban(compact(theirs)) or is_same_account(ours, theirs):
            return None
        return f"this entry pays {quoted(theirs)}, which is no form of the ledger's {quoted(ours)}"
    number = bare(ours)
    named = list(ibans_in(text))
    known = set(map(bare, references))
    for each in _DIGITS.findall(text):
        digits = each.replace(".", "")
        if is_iban(number):  # In Poland, the national number has the check digits too.
            fits = len(digits) in (len(number) - 4, len(number) - 2) and number[4:].isdigit()
        else:
            fits = len(bare(each)) == len(number) >= _SHORTEST_ACCOUNT
        named += [each] * (fits and bare(each) not in known)
    if _CZECH_NUMBER.fullmatch(ours):
        named += _CZECH_NUMBER.findall(text)
    if any(is_same_account(ours, each) for each in named):
        return None
    for each in named:
        if not any(is_same_account(each, account) for account in own):
            doubt = f"this entry's text has {quoted(each)}, which may be the account paid"
            return f"{doubt}; the ledger's is {quoted(ours)}"
    return None


def may_undo(amount: Decimal, payment: Decimal) -> bool:
    """Whether it goes against the payment, and is of its size but for what banks charge."""
    size, paid = amount.copy_abs(), payment.copy_abs()
    return amount * payment < 0 and paid <= 2 * size <= 4 * paid
