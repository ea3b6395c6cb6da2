"""An MT entry's field 86, and the second line of its field 61, by the dialects."""

import re
from itertools import filterfalse

from reconbench.readers.dialects.kinds import mark, mark_by_codes, mark_by_text
from reconbench.readers.dialects.known import Dialects
from reconbench.readers.dialects.layouts import Field86, Item, split_field
from reconbench.readers.dialects.parties import PARTY_ROLES, other_side, read_parties
from reconbench.readers.identifiers import ibans_in, is_placeholder, is_same_account, is_whole_iban
from reconbench.readers.money import currency_code, decimal_text, unsigned_zero
from reconbench.readers.mt_narrative import read_amounts
from reconbench.readers.records import FileContents, Message, quoted
from reconbench.task import Record

_MONEY = re.compile(r" *([A-Z]{3})? *([0-9]{1,30})(?:[,.]([0-9]{0,30}))?(?![0-9,.]) *([A-Z]{3}\b)?")
_REASON = re.compile(r"[/ ]*(?:[0-9]{2}[A-Z]?/)?([A-Z0-9]{2,4})(?![A-Za-z0-9])")
# Dutch banks, whose types are numbers, put an account or an account and a name into field 61.
_DUTCH_ACCOUNT = re.compile(r"(P[0-9]{7,9}|[0-9]{9,10})(?: {2,}(\S.*))?")
_PARTYS_CODE = re.compile(
    r"NAM|NAAM|NOM\b|BEN|BNF|PAYE|CDT|DBT|CREDITOR|DEBTOR|ORDER[EI]|EMPF|ACC|ACT\b|IBAN|BBAN|KTO"
    r"|KONTO|REK|RACH|CPT|COMPTE|PARTY|PRTY|CNT|RECIP|RCPT"
)
_PARTYS_LABEL = re.compile(
    "RECIPIENT|BENEF|PAYEE|CREDITOR|COUNTERP|EMPF|BEG..?NST|DESTINA|MOTTA|PRIJEMCE|TEGENP",
    re.IGNORECASE,
)
_COMPANY = re.compile(
    r"\w (?:GMBH|AG|KG|B\.?V|N\.?V|LTD|LLC|INC|PLC|S\.?A|SAS|SARL|SRL|SPA|AB|OY|APS|Z O\.? ?O)\.?$",
    re.IGNORECASE,
)
_MOST_UNKNOWN = 10
_VALUE_ROLES = frozenset(
    ("reference", "description", "transaction_code", "return_reason", "charges", "original_amount")
)


def read_in_dialect(
    entry: Record, kind: str, details: str, lines: str, statement: Message, contents: FileContents
) -> None:
    """`entry` has what field 61's first line says, and `kind` is its transaction type."""
    dialects = contents.dialects
    assert dialects is not None
    field = split_field(lines, dialects)
    items = field.items
    if "/" in details:
        items = items + split_field(details, dialects).items
        read_amounts(entry, details)
    if "/OCMT/" in field.coded or "/CHGS/" in field.coded or "/EXCH/" in field.coded:
        read_amounts(entry, field.coded)
    entry["narrative"] = f"{details} {field.narrative}".strip() or None
    purpose = f"{details} {field.purpose}".strip() or None
    entry["purpose"] = entry["narrative"] if purpose == entry["narrative"] else purpose

    parties = [item for item in items if item[0] in PARTY_ROLES]
    references = entry["references"]
    if details or kind[1:].isdigit() or (references and len(references[0]) > 14):
        parties += _in_field_61(entry, kind, details)
    _read_values(entry, kind, details, field, items, dialects)
    if parties:
        read_parties(entry, parties, statement.account)
    if lines and field.unknown and not (entry["fee"] or entry["interest"]):
        _seek_party(entry, field, statement, contents, is_free=field.codes is dialects.labels)
    if entry["amount"][:2] == "-0":
        entry["amount"] = unsigned_zero(entry["amount"])


def _read_values(
    entry: Record, kind: str, details: str, field: Field86, items: list[Item], dialects: Dialects
) -> None:
    references, codes, description = entry["references"], field.codes, ""
    if kind[1:] == "RTI":
        mark(entry, "return")
    mark_by_codes(entry, (kind.strip(), kind[1:]), dialects)
    for role, value in items:
        if role not in _VALUE_ROLES:
            continue
        value = value.strip()
        if role == "reference":
            references.append(value)
        elif role == "description":
            description += " " + value
        elif role == "transaction_code":
            mark(entry, dialects.own_kinds.get(value.upper()) or codes.kinds.get(value))
        elif role == "return_reason":
            _read_reason(entry, value, field, dialects)
        elif role in ("charges", "original_amount") and (money := _MONEY.match(value)):
            _read_money(entry, role, money)
    mark_by_text(entry, description, entry["narrative"] or "", dialects)
    if details:
        mark(entry, dialects.words.kind_in(details, alone=True))
    if references:
        entry["references"] = list(filterfalse(is_placeholder, dict.fromkeys(references)))
    if is_placeholder(entry["servicer_reference"] or "?"):
        entry["servicer_reference"] = None


def _read_reason(entry: Record, value: str, field: Field86, dialects: Dialects) -> None:
    """Where a dialect lists its reasons, the same code holds other things too."""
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


def _in_field_61(entry: Record, kind: str, details: str) -> list[Item]:
    """An account on the second line, or in the reference's place with a name behind it."""
    is_dutch = kind[0] == "N" and kind[1:].isdigit()
    first = entry["references"][0] if entry["references"] else ""
    if len(first) > 14 and is_whole_iban(first):
        entry["references"].clear()
        return [("account", first), ("name", details if "/" not in details else "")]
    if is_dutch and (found := _DUTCH_ACCOUNT.fullmatch(first)) and found[2]:
        return [("account", found[1]), ("name", found[2])]
    account = details if is_whole_iban(details) else details.partition(" ")[0]
    if is_whole_iban(account) or (is_dutch and _DUTCH_ACCOUNT.fullmatch(details)):
        return [("party", account)]
    return []


def _seek_party(
    entry: Record, field: Field86, statement: Message, contents: FileContents, *, is_free: bool
) -> None:
    """Take the one foreign IBAN of a free text, and warn of codes that may hide a party."""
    key = "beneficiary" if other_side(entry) == "payee" else "payer"
    has_name, has_account = entry[key], entry[f"{key}_account"]
    if has_name and has_account:
        return
    if is_free and not has_account:
        ibans = {
            each for each in ibans_in(field.purpose) if not is_same_account(each, statement.account)
        }
        if len(ibans) == 1:
            entry[f"{key}_account"] = ibans.pop()
    warned = contents.unknown_codes
    for code, value in field.unknown if len(warned) < _MOST_UNKNOWN else ():
        if code in warned or not (value := value.strip()):
            continue
        is_account = any(not is_same_account(each, statement.account) for each in ibans_in(value))
        # A label such as "Account:" is as often the payer's own word for a customer number.
        is_named_so = (_PARTYS_CODE if code[0] == "/" else _PARTYS_LABEL).search(code)
        if (
            (is_account and not has_account)
            or is_named_so
            or (not has_name and _COMPANY.search(value))
        ):
            warned.add(code)
            contents.warn(
                entry["line"],
                f"the code {quoted(code)} in field 86 is unknown, and looks like a party's "
                f"({quoted(value, 40)}); name it in a --dialect file so that it is compared",
            )
