"""Reads an MT entry's field 86, and the second line of its field 61, by the dialects."""

import re
from functools import lru_cache

from reconbench.readers.dialects import Dialects, mark
from reconbench.readers.identifiers import (
    compact,
    ibans_in,
    is_iban,
    is_placeholder,
    is_same_account,
    is_whole_iban,
    leading_account,
    name_as_written,
)
from reconbench.readers.money import currency_code, decimal_text, unsigned_zero
from reconbench.readers.mt.layouts import Field86, Item, split_field
from reconbench.readers.mt.narrative import read_amounts
from reconbench.readers.records import FileContents, Message, WarningKind, other_side, quoted
from reconbench.task import Record

_VALUE_ROLES = frozenset(
    ("reference", "description", "transaction_code", "return_reason", "charges", "original_amount")
)
# The key of an entry that each role fills. An ultimate party's is settled later.
_KEYS = {
    "payee": "beneficiary",
    "payer": "payer",
    "ultimate_payee": "ultimate_beneficiary",
    "ultimate_payer": "ultimate_payer",
}
_NAME_KEYS = ("beneficiary", "payer")

_MONEY = re.compile(r" *([A-Z]{3})? *([0-9]{1,30})(?:[,.]([0-9]{0,30}))?(?![0-9,.]) *([A-Z]{3}\b)?")
_REASON = re.compile(r"[/ ]*(?:[0-9]{2}[A-Z]?/)?([A-Z0-9]{2,4})(?![A-Za-z0-9])")
# Dutch banks, whose types are numbers, put an account or an account and a name into field 61.
_DUTCH_ACCOUNT = re.compile(r"(P[0-9]{7,9}|[0-9]{9,10})(?: {2,}(\S.*))?")
_NEXT_PART = re.compile(r"/(?![A-Z]\b)")  # But not in A/S.
_HAS_LETTER = re.compile(r"[^\W\d_]").search
# A Polish street or postal code, which banks there put behind the name.
_ADDRESS = re.compile(r"[ ,][ ,]*+(?:(?i:(?:UL|AL|OS|PL)\.|UL )|[0-9]{2}-[0-9]{3} )")

# What makes an unknown code, an unknown label or its value look like a party's.
_PARTY_CODE = re.compile(
    r"NAM|NAAM|NOM\b|BEN|BNF|PAYE|CDT|DBT|CREDITOR|DEBTOR|ORDER[EI]|EMPF|ACC|ACT\b|IBAN|BBAN|KTO"
    r"|KONTO|REK|RACH|CPT|COMPTE|PARTY|PRTY|CNT|RECIP|RCPT"
)
_PARTY_LABEL = re.compile(
    "RECIPIENT|BENEF|PAYEE|CREDITOR|COUNTERP|EMPF|BEG..?NST|DESTINA|MOTTA|PRIJEMCE|TEGENP",
    re.IGNORECASE,
)
_COMPANY = re.compile(
    r"\w (?:GMBH|AG|KG|B\.?V|N\.?V|LTD|LLC|INC|PLC|S\.?A|SAS|SARL|SRL|SPA|AB|OY|APS|Z O\.? ?O)\.?$",
    re.IGNORECASE,
)
_MOST_UNKNOWN_CODES = 10


def read_in_dialect(
    entry: Record, kind: str, details: str, lines: str, statement: Message, contents: FileContents
) -> None:
    """Add to an entry that has what field 61's first line says. `kind` is its transaction type."""
    dialects = contents.dialects
    assert dialects is not None
    field = split_field(lines, dialects)
    items, narrative, purpose = field.items, field.narrative, field.purpose
    if details:
        narrative, purpose = f"{details} {narrative}", f"{details} {purpose}"
        if "/" in details:
            items = items + split_field(details, dialects).items
            read_amounts(entry, details)
    if "/OCMT/" in (coded := field.coded) or "/CHGS/" in coded or "/EXCH/" in coded:
        read_amounts(entry, coded)
    narrative = narrative.strip()
    entry["narrative"] = narrative or None
    # Equal texts share one string.
    entry["purpose"] = (narrative if purpose == narrative else purpose.strip()) or None

    references, in_field_61 = entry["references"], None
    if details or (references and len(references[0]) > 10):
        in_field_61 = _parties_in_field_61(references, kind, details)
    if references and is_placeholder(references[0]):
        references.clear()
    if entry["servicer_reference"] and is_placeholder(entry["servicer_reference"]):
        entry["servicer_reference"] = None
    for each in _kinds_of_type(dialects, kind):
        mark(entry, each)
    parties = _read_values(entry, field, items, dialects) if items else []
    dialects.mark_by_text(entry, narrative)
    if details:
        mark(entry, dialects.words.kind_in(details, alone=True))

    if in_field_61:
        parties += in_field_61
    if parties:
        entry.update(_parties(other_side(entry), statement.account, *parties))
    is_free_text = field.codes is dialects.labels
    if (is_free_text or field.unknown) and not (entry["fee"] or entry["interest"]):
        _seek_party(entry, field, statement, contents, is_free_text)
    if "-0" in entry["amount"]:
        entry["amount"] = unsigned_zero(entry["amount"])


@lru_cache(maxsize=1024)
def _kinds_of_type(dialects: Dialects, kind: str) -> tuple[str, ...]:
    """Return the kinds of a transaction type, which may be listed without its first letter."""
    listed = map(dialects.kinds.get, (kind.strip(), kind[1:]))
    return ("return",) * (kind[1:] == "RTI") + tuple(filter(None, listed))


def _read_values(
    entry: Record, field: Field86, items: list[Item], dialects: Dialects
) -> list[Item]:
    """Read references, amounts and the entry's kind. Return the items that concern its parties."""
    parties, description = [], ""
    for item in items:
        role, value = item
        if role not in _VALUE_ROLES:
            parties.append(item)
            continue
        value = value.strip()
        if role == "reference":
            if value not in entry["references"] and not is_placeholder(value):
                entry["references"].append(value)
        elif role == "description":
            description += " " + value
        elif role == "transaction_code":
            if kind := dialects.own_kinds.get(value.upper()) or field.codes.kinds.get(value):
                mark(entry, kind)
        elif role == "return_reason":
            _read_reason(entry, value, field, dialects)
        elif money := _MONEY.match(value):
            _read_money(entry, role, money)
    # The bank alone fills this field, so any of its words counts.
    if description and (kind := dialects.words.kind_in(description)):
        mark(entry, kind)
    return parties


def _read_reason(entry: Record, value: str, field: Field86, dialects: Dialects) -> None:
    """Read a return's reason. Where a dialect lists them, the same code holds other things too."""
    reasons = field.codes.reasons
    is_numbered = field.codes is not dialects.slash and field.codes is not dialects.labels
    if value in reasons or (value.strip("0") and not (is_numbered and reasons)):
        mark(entry, "return")
    if entry["reversal"] and value:
        code = _REASON.match(value)
        entry["return_reason"] = reasons.get(value) or (code[1] if code else value)


def _read_money(entry: Record, role: str, money: re.Match[str]) -> None:
    currency = currency_code(money[1] or money[4]) or entry["currency"]
    amount = decimal_text(money[2], money[3] or "", currency)
    if role == "original_amount":
        if entry["original_amount"] is None:
            entry["original_amount"], entry["original_currency"] = amount, currency
    elif currency == entry["currency"] and entry["charges"] is None:
        entry["charges"] = amount


def _parties_in_field_61(references: list[str], kind: str, details: str) -> list[Item]:
    """Find an account on the second line, or in the reference's place with a name behind it."""
    is_dutch = kind[0] == "N" and kind[1:].isdigit()
    first = references[0] if references else ""
    if len(first) > 14 and is_whole_iban(first):
        references.clear()
        return [("account", first), ("name", details if "/" not in details else "")]
    if is_dutch and (found := _DUTCH_ACCOUNT.fullmatch(first)) and found[2]:
        return [("account", found[1]), ("name", found[2])]
    if not details:
        return []
    account = details if is_whole_iban(details) else details.partition(" ")[0]
    if is_whole_iban(account) or (is_dutch and _DUTCH_ACCOUNT.fullmatch(details)):
        return [("party", account)]
    return []


# An account's customers and suppliers come again and again.
@lru_cache(maxsize=2**14)
def _parties(other: str, own_account: str | None, *items: Item) -> Record:
    """Return an entry's keys for its parties. `other` is the key of the other side's name.

    A name or an account belongs to the party last named, or else to the other side. The first
    value counts, since a payer's text comes later and may quote anything. Some banks give the
    statement's own account, so any other is preferred.
    """
    found: Record = {}
    party, own, ultimate = other, "", ""
    for role, value in items:
        holder, name, account, bank = party, "", "", ""
        if role == "name":
            name = value
        elif role == "account":
            holder, account = party if party in _NAME_KEYS else other, leading_account(value)[0]
        elif role == "bank":
            bank = value if party == other else ""
        elif role == "party":  # account/BIC/name/town
            holder = party = other
            account, bank, name = [*value.split("/", 2), "", ""][:3]
            account, name = leading_account(account)[0], _NEXT_PART.split(name, 1)[0]
        elif role in ("payee_account", "payer_account"):
            holder, account = _KEYS[role[:5]], leading_account(value)[0]
        else:
            holder = party = _KEYS[role]
            account, name = leading_account(value) if value else ("", "")
            name = _NEXT_PART.split(name.lstrip("/ "), 1)[0] if account else name
        if account and holder == other and is_same_account(account, own_account):
            own = account
        elif account and holder in _NAME_KEYS:
            found.setdefault(f"{holder}_account", account)
        if name and _HAS_LETTER(name) and not is_placeholder(name):
            if holder in _NAME_KEYS:
                found.setdefault(holder, name_as_written(_ADDRESS.split(name, 1)[0]))
            elif holder.endswith(other):
                ultimate = ultimate or name
        # A bank given in digits is a national code, which no BIC can be compared with.
        if bank and not ((bank := bank.strip()).isdigit() or is_placeholder(bank)):
            found.setdefault("counterparty", bank)
    if own and f"{other}_account" not in found and is_iban(compact(own)):
        found[f"{other}_account"], found["names_own_account"] = own, True
    if ultimate:  # It stands in for a party that is not named.
        found["ultimate_party" if found.get(other) else other] = name_as_written(ultimate)
    return found


def _seek_party(
    entry: Record, field: Field86, statement: Message, contents: FileContents, is_free_text: bool
) -> None:
    """Take the one foreign IBAN of a free text, and warn of codes that may hide a party."""
    key = other_side(entry)
    has_name, has_account = entry[key], entry[f"{key}_account"]
    if has_name and has_account:
        return
    ibans = _foreign_ibans(field.purpose, statement) if is_free_text and not has_account else None
    if ibans and len(ibans) == 1:
        entry[f"{key}_account"] = ibans.pop()
    warned = contents.unknown_codes
    if field.unknown is None or len(warned) >= _MOST_UNKNOWN_CODES:
        return
    for code, value in field.unknown:
        if code in warned or not (value := value.strip()):
            continue
        # A label such as "Account:" is as often the payer's own word for a customer number.
        if (
            (_PARTY_CODE if code[0] == "/" else _PARTY_LABEL).search(code)
            or (not has_account and _foreign_ibans(value, statement))
            or (not has_name and _COMPANY.search(value))
        ):
            warned.add(code)
            contents.warn(
                WarningKind.UNUSED,
                entry["line"],
                f"the code {quoted(code)} in field 86 is unknown, and looks like a party's "
                f"({quoted(value, 40)}); name it in a --dialect file so that it is compared",
            )


def _foreign_ibans(text: str, statement: Message) -> set[str]:
    return {each for each in ibans_in(text) if not is_same_account(each, statement.account)}
