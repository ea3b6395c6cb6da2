"""Reads field 86 as docs/rules.md defines it for tasks: slash codes, German subfields or free text.

These codes are fixed, since labels depend on them. Users' files go through dialect.py instead.
"""

import re
from collections.abc import Iterable

from reconbench.readers.identifiers import (
    NO_REFERENCE,
    SEPA_CODES,
    has_wrong_check_digits,
    is_iban,
    name_as_written,
)
from reconbench.readers.money import currency_code, decimal_text, plain, total
from reconbench.task import Record

_REFERENCE_CODES = frozenset({"EREF", "KREF", "PREF", "IREF", "CREF", "MREF", "ROC", "RFB", "UETR"})
_PARTY_CODES = frozenset({"BENM", "ORDP", "ULTB", "ULTC", "ULTD", "INIT"})
_PARTY_KEYS = {"BENM": ("beneficiary", "beneficiary_account"), "ORDP": ("payer", "payer_account")}
_OTHER_CODES = """
    NAME IBAN ACCT BIC CNTP REMI OCMT CHGS EXCH ACCW ADDR CDTRREF CDTRREFTP CSID ID ISDT MARF
    ORDB OBK BBK PURP RTRN SVCL TRCD TRTP
"""
_SLASH_CODE = re.compile(
    f"/({'|'.join(sorted({*_REFERENCE_CODES, *_PARTY_CODES, *_OTHER_CODES.split()}))})(?=/)"
)
_UNKNOWN_CODE = re.compile(r"/[A-Z]{4}/")
_MONEY = r"/ ?([A-Za-z][A-Za-z0-9]{2}) ?([0-9]{1,30})(?:[,.]([0-9]{0,30}))?"
ORIGINAL = re.compile("/OCMT" + _MONEY)
CHARGES = re.compile("/CHGS" + _MONEY)
RATE = re.compile(r"/EXCH/ ?([0-9]{1,30})(?:[,.]([0-9]{0,30}))?")
_RETURN_REASON = re.compile(r"/RTRN/ ?([A-Z0-9]{4})(?![A-Z0-9])")

# Other countries' banks use the German layout with other separators, and some give the code twice.
GERMAN_START = re.compile(
    r" *(?:[0-9]{3} (?=[0-9]{3}))?[0-9A-Z]{0,4} ?([?<>~^]|(?<=^[0-9]{3})\+(?=[02]0))[0-9]{2}"
)
SUBFIELD = re.compile(r"\?([0-9]{2})")
SEPA_CODE = re.compile(rf"(?:{SEPA_CODES})\+")
_SEPA_REFERENCE = re.compile(r"REF\+(?<=[EKM]REF\+)(?=([^?]{0,200})(?:\?[26][0-9]([^?]{0,200}))?)")
# The German banks' keys in ?34 that stand for one ISO reason code each.
_GERMAN_RETURN_KEYS = {
    "901": "AC01",
    "902": "AC04",
    "903": "AC06",
    "904": "AG01",
    "905": "AG02",
    "906": "AM04",
    "907": "AM05",
    "908": "BE04",
    "909": "MD01",
    "910": "MD02",
    "912": "MD06",
    "913": "MD07",
    "915": "RC01",
}
FULL_SUBFIELD = 27
SHORTEST_WRAPPED = 55


def read_narrative(entry: Record, details: str, lines: str) -> None:
    """Fill in the entry from field 61's details and field 86."""
    # A reversal names the parties of the entry that it undoes.
    outgoing = (entry["amount"][0] == "-") != entry["reversal"]
    text = coded = lines.replace("\n", "")
    if text[:1] != "/" and (german := GERMAN_START.match(text)):
        if german[1] != "?":
            text = re.sub(re.escape(german[1]) + "(?=[0-9]{2})", "?", text)
        _read_subfields(entry, text, outgoing, is_german=german[1] == "?")
        coded = SUBFIELD.sub("", text) if "/" in text else ""
    elif "/" in text and len(parts := _SLASH_CODE.split(text)) > 1:
        _read_slash_codes(entry, parts, outgoing)
    elif len(text) < len(lines):
        text = free_text(lines)
    # Some banks state the same amounts in both places, so field 86 replaces and never adds.
    if "/" in details:
        read_amounts(entry, details)
    if "/OCMT/" in coded or "/CHGS/" in coded or "/EXCH/" in coded:
        read_amounts(entry, coded)
    entry["narrative"] = (f"{details} {text}" if details else text).strip() or None
    if "purpose" in entry:
        purpose = entry["purpose"] or text.replace("\n", " ")
        purpose = (f"{details} {purpose}" if details else purpose).strip() or None
        entry["purpose"] = entry["narrative"] if purpose == entry["narrative"] else purpose
        if entry["reversal"] and (reason := _RETURN_REASON.search(f"{details} {coded}")):
            entry["return_reason"] = reason[1]


def free_text(lines: str) -> str:
    """Join full lines, which were wrapped. A short one may have been too, so its break is kept."""
    filled = filter(None, lines.split("\n"))
    return "".join([line if len(line) >= SHORTEST_WRAPPED else line + "\n" for line in filled])


def read_amounts(entry: Record, text: str) -> None:
    """Read the original amount, the charges and the rate, where the text has their codes."""
    if "/OCMT/" in text and (found := ORIGINAL.search(text)):
        currency = entry["original_currency"] = currency_code(found[1])
        entry["original_amount"] = decimal_text(found[2], found[3] or "", currency)
    if "/CHGS/" in text:
        currency = entry["currency"]
        charges = [
            decimal_text(whole, fraction, currency)
            for code, whole, fraction in CHARGES.findall(text)
            if currency_code(code) == currency
        ]
        if charges:
            entry["charges"] = plain(total(charges), currency)
    if "/EXCH/" in text and (found := RATE.search(text)):
        entry["fx_rate"] = decimal_text(found[1], (found[2] or "").rstrip("0"))


def _add_reference(entry: Record, reference: str) -> None:
    reference = reference.strip()
    if reference not in NO_REFERENCE and reference not in entry["references"]:
        entry["references"].append(reference)


def _read_slash_codes(entry: Record, parts: list[str], outgoing: bool) -> None:
    # A name or an account that follows no party's code is the other side's.
    party = other_side = "BENM" if outgoing else "ORDP"
    for at in range(1, len(parts), 2):
        code, value = parts[at], parts[at + 1][1:]
        if "/" in value and code != "CNTP":
            value = _UNKNOWN_CODE.split(value, 1)[0].rstrip("/")
        if code in _REFERENCE_CODES:
            _add_reference(entry, value)
            continue
        name = account = bic = None
        if code in _PARTY_CODES:
            party, name = code, value
        elif code == "NAME":
            name = value
        elif code in ("IBAN", "ACCT"):
            account = value
        elif code == "BIC":
            bic = value
        elif code == "CNTP":  # ING: account/BIC/name/town
            party = other_side
            account, bic, name = [*value.split("/"), "", ""][:3]
        name_key, account_key = _PARTY_KEYS.get(party, ("", ""))
        if name and name_key in entry:
            entry[name_key] = name_as_written(name)
        if account and account_key in entry:
            entry[account_key] = account.strip() or None
        if bic and party == other_side:
            entry["counterparty"] = _bic(bic)


def _bic(bank: str) -> str | None:
    """Return the bank, unless it is a national code in digits, which can't be matched to a BIC."""
    bank = bank.strip()
    return None if not bank or bank.isdigit() else bank


def _as_german(subfields: dict[str, str]) -> None:
    """Move subfields to their German places. Elsewhere 30 may be a bank's name, and 33 an IBAN."""
    if " " in subfields.get("30", "").strip():
        del subfields["30"]
    last = subfields.get("33", "").strip()
    if is_iban(last) and not has_wrong_check_digits(last):
        subfields.setdefault("38", subfields.pop("33"))


def _read_subfields(entry: Record, text: str, outgoing: bool, *, is_german: bool) -> None:
    parts = SUBFIELD.split(text)
    subfields = dict(zip(parts[1::2], parts[2::2], strict=True))
    if not is_german:
        _as_german(subfields)
    for reference in sepa_references(text):
        _add_reference(entry, reference)
    if "30" in subfields:
        entry["counterparty"] = _bic(subfields["30"])
    name_key, account_key = _PARTY_KEYS["BENM" if outgoing else "ORDP"]
    if name_key in entry:
        entry[name_key] = name_as_written(subfields.get("32", "") + subfields.get("33", ""))
        account = subfields.get("38", "").strip() or subfields.get("31", "").strip()
        entry[account_key] = account or None
    if "purpose" in entry:
        numbered = zip(parts[1::2], parts[2::2], strict=True)
        purpose = (
            value for number, value in numbered if number[0] == "2" or "60" <= number <= "65"
        )
        entry["purpose"] = joined_purpose(purpose) or " "
        if entry["reversal"] and (key := subfields.get("34", "").strip()):
            entry["return_reason"] = _GERMAN_RETURN_KEYS.get(key, key)


def sepa_references(text: str) -> list[str]:
    references = []
    for found in _SEPA_REFERENCE.finditer(text):
        reference, following = found.groups()
        # A reference that ends a full subfield runs on in the next one of the purpose.
        if following and text.rfind("?", 0, found.end()) == found.end(1) - FULL_SUBFIELD - 3:
            reference += following
        references.append(SEPA_CODE.split(reference)[0] if "+" in reference else reference)
    return references


def joined_purpose(subfields: Iterable[str]) -> str:
    """Join a purpose. A full subfield runs on in the next, unless a SEPA code starts that one."""
    pieces: list[str] = []
    for text in subfields:
        ends_word = pieces and (len(pieces[-1]) < FULL_SUBFIELD or SEPA_CODE.match(text))
        if ends_word and pieces[-1][-1:] != " " and text[:1] != " ":
            pieces.append(" ")
        pieces.append(text)
    return "".join(pieces)
