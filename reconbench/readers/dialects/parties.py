"""An entry's parties, from the values that a dialect finds."""

import re

from reconbench.readers.identifiers import (
    compact,
    is_iban,
    is_placeholder,
    is_same_account,
    leading_account,
    name_as_written,
)
from reconbench.task import Record

PARTY_ROLES = frozenset(
    ("name", "account", "bank", "party", "payee", "payer", "payee_account", "payer_account")
) | {"ultimate_payee", "ultimate_payer"}

_KEYS = {"payee": "beneficiary", "payer": "payer"}
_NEXT_PART = re.compile(r"/(?![A-Z]\b)")  # But not in A/S.
_HAS_LETTER = re.compile(r"[^\W\d_]").search
# A Polish street or postal code, which banks there put behind the name.
_ADDRESS = re.compile(r"[ ,]+(?:(?:UL|AL|OS|PL)\.|UL |[0-9]{2}-[0-9]{3} )", re.IGNORECASE)


def other_side(entry: Record) -> str:
    """A reversal names the parties of the entry that it undoes."""
    return "payee" if (entry["amount"][0] == "-") != entry["reversal"] else "payer"


def read_parties(entry: Record, items: list[tuple[str, str]], own_account: str | None) -> None:
    """A name or account belongs to the party last named, or else to the other side.

    The first value counts, since a payer's text comes later and may quote anything. Some banks
    give the statement's own account, so any other is preferred.
    """
    party = other = other_side(entry)
    found: dict[str, str] = {}

    def add_account(of: str, value: str) -> str:
        account, rest = leading_account(value)
        if account and of == other and is_same_account(account, own_account):
            found["own"] = account
        elif account:
            found.setdefault(f"{of}_account", account)
        return rest

    def add_name(of: str, value: str) -> None:
        if _HAS_LETTER(value) and not is_placeholder(value):
            found.setdefault(of, value)

    for role, value in items:
        if role == "party":  # account/BIC/name/town
            party = other
            account, bank, name = [*value.split("/", 2), "", ""][:3]
            add_account(party, account)
            add_name(party, _NEXT_PART.split(name, 1)[0])
            _add_bank(entry, bank)
        elif role == "name":
            add_name(party, value)
        elif role == "account":
            add_account(party if party in _KEYS else other, value)
        elif role == "bank":
            if party == other:
                _add_bank(entry, value)
        elif role in ("payee_account", "payer_account"):
            add_account(role[:5], value)
        elif role in PARTY_ROLES:
            party = role
            if not value:
                continue
            if (rest := add_account(role, value)) != value:
                value = _NEXT_PART.split(rest.lstrip("/ "), 1)[0]
            add_name(role, value)

    if not found:
        return
    if "own" in found and f"{other}_account" not in found and is_iban(compact(found["own"])):
        found[f"{other}_account"], entry["names_own_account"] = found["own"], True
    for role, key in _KEYS.items():
        entry[f"{key}_account"] = found.get(f"{role}_account")
        if written := found.get(role):
            entry[key] = name_as_written(_ADDRESS.split(written, 1)[0])
    if ultimate := found.get(f"ultimate_{other}"):
        add_ultimate(entry, ultimate)


def _add_bank(entry: Record, bank: str) -> None:
    """A bank given in digits is a national code, which no BIC can be compared with."""
    bank = bank.strip()
    if not (entry["counterparty"] or bank.isdigit() or is_placeholder(bank)):
        entry["counterparty"] = bank


def add_ultimate(entry: Record, name: str | None) -> None:
    """The party on whose behalf the other side acts stands in for one that is not named."""
    if name := name_as_written(name):
        key = _KEYS[other_side(entry)]
        entry["ultimate_party" if entry[key] else key] = name
