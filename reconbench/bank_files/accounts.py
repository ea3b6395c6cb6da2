"""Sorts statements into accounts, however each format spells the number."""

import re
import shlex
from collections import defaultdict
from collections.abc import Sequence

from reconbench.errors import InputError, name_some
from reconbench.readers.identifiers import compact, is_iban
from reconbench.readers.records import Message
from reconbench.verifier.balances import in_order

# The number and the currency, since one number may hold several currencies.
Account = tuple[str, str]

_SEPARATORS = re.compile(r"[.-]")
_MOST_IBANS = 100
_MOST_CHOICES = 50


def accounts_of(messages: Sequence[Message]) -> list[Account]:
    """Return each message's account.

    A national number counts as the IBAN that holds it. A message that names no number or no
    currency takes that of the others, if they have only one.
    """
    written = {(message.account, message.currency): message for message in messages}
    found = [(_number(message), message.currency or "") for message in written.values()]
    numbers = {number for number, _ in found} - {""}
    ibans = sorted(filter(is_iban, numbers))[:_MOST_IBANS]
    same = {}
    for number in numbers:
        holders = [iban for iban in ibans if not is_iban(number) and _is_within(number, iban)]
        same[number] = holders[0] if len(holders) == 1 else number
    same[""] = same[min(numbers)] if len(set(same.values())) == 1 else ""
    currencies: dict[str, set[str]] = {}
    for number, currency in found:
        currencies.setdefault(same[number], set()).update([currency] if currency else [])
    sole = {number: min(each) for number, each in currencies.items() if len(each) == 1}
    accounts = {
        key: (same[number], currency or sole.get(same[number], ""))
        for key, (number, currency) in zip(written, found, strict=True)
    }
    return [accounts[message.account, message.currency] for message in messages]


def _number(message: Message) -> str:
    """Return the bare number. Field 25 may put a bank before it, and a currency after it."""
    number = compact(message.account or "").removesuffix(message.currency or "").strip("/")
    last = number.rpartition("/")[2]
    return last if is_iban(last) else _SEPARATORS.sub("", number)


def _is_within(number: str, iban: str) -> bool:
    bank, _, own = number.rpartition("/")
    own = own.lstrip("0")
    return len(own) >= 5 and iban.endswith(own) and (not bank.isdigit() or bank in iban)


def by_account(messages: Sequence[Message]) -> list[list[Message]]:
    """Return the messages of each account, with the accounts in the order of their numbers."""
    found: dict[Account, list[Message]] = defaultdict(list)
    for account, message in zip(accounts_of(messages), messages, strict=True):
        found[account].append(message)
    return [found[account] for account in sorted(found)]


def sorted_messages(messages: Sequence[Message]) -> list[Message]:
    """Sort by account, and then by what each message says of its place."""
    return [message for own in by_account(messages) for message in in_order(own)]


def of_account(messages: Sequence[Message], wanted: str) -> list[Message]:
    """Pick by the number as any statement spells it, or its last digits, and perhaps a currency."""
    accounts = accounts_of(messages)
    asked = _SEPARATORS.sub("", compact(wanted))
    exact, partial = set(), set()
    for message, (number, currency) in zip(messages, accounts, strict=True):
        rest = asked.removesuffix(currency).rstrip("/")
        if rest in (number, _number(message)) or compact(wanted) == compact(message.account or ""):
            exact.add((number, currency))
        elif not rest or (len(rest) >= 4 and number.endswith(rest)):
            partial.add((number, currency))
    chosen = exact or partial
    if not chosen or len({number for number, _ in chosen}) > 1:
        known = name_some(_choices(accounts)).strip(", ") or "no account"
        how = "several accounts fit" if chosen else "no statement is of the account"
        raise InputError(f"{how} {wanted!r:.60}; the statements name {known}")
    return [each for each, account in zip(messages, accounts, strict=True) if account in chosen]


def refuse_several_accounts(messages: Sequence[Message]) -> None:
    choices = _choices(accounts_of(messages))
    if len(choices) > 1:
        options = [f"--account {shlex.quote(choice)}" for choice in choices]
        raise InputError(f"the statements are of several accounts; pick one: {name_some(options)}")


def _choices(accounts: Sequence[Account]) -> list[str]:
    """Return the value of `--account` that picks each account."""
    distinct = sorted(set(accounts))
    numbers = [number for number, _ in distinct]
    return [
        number if number and numbers.count(number) == 1 else f"{number} {currency}".strip()
        for number, currency in distinct[:_MOST_CHOICES]
    ]
