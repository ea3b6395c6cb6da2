"""Reads what banks put into a camt entry beyond the elements that the rules name."""

import re
from decimal import Decimal

from reconbench.readers.dialects import Dialects, mark
from reconbench.readers.identifiers import is_placeholder, is_same_account, name_as_written
from reconbench.readers.iso20022 import xml
from reconbench.readers.iso20022.xml import LOCAL, Element, Money
from reconbench.readers.money import EXACT, plain, total, unsigned_zero
from reconbench.readers.records import Message, other_side
from reconbench.task import Record

# German banks give the MT type and their own code of the transaction, as in NTRF+159+9310.
_GERMAN_CODE = re.compile(r"[NSF][A-Z0-9]{3}\+([0-9]{3})(?![0-9])")
_NAMES = ("beneficiary", "payer")
_PLACES = (*_NAMES, "beneficiary_account", "payer_account", "counterparty", "servicer_reference")


class CamtDialect:
    """Adds to each entry of one statement, once the rules' elements have been read."""

    def __init__(self, dialects: Dialects, statement: Message) -> None:
        self._dialects, self._statement = dialects, statement

    def booking(self, entry: Record, parts: dict[str, Element]) -> None:
        """Add to an entry before its transactions inherit from it."""
        if is_placeholder(entry["servicer_reference"] or "?"):
            entry["servicer_reference"] = None
        if not is_placeholder(reference := xml.text_at(parts.get("NtryRef")) or ""):
            entry["batch_references"] = (reference,)
        self._read_marks(entry, parts, "AddtlNtryInf")

    def transaction(self, entry: Record, detail: Element | None, own: Money | None = None) -> None:
        """Add to a transaction of a batch, or to an entry with one `TxDtls` or none."""
        parts = {} if detail is None else xml.children(detail)
        if "RtrInf" in parts:
            mark(entry, "return")
        if xml.text_at(parts.get("Refs"), "ChqNb"):
            entry["is_cheque"] = True
        self._read_marks(entry, parts, "AddtlTxInf")
        self._dialects.mark_by_text(entry, entry["narrative"] or "")
        entry["references"] = [each for each in entry["references"] if not is_placeholder(each)]
        for key in _PLACES:
            if entry[key] and is_placeholder(entry[key]):
                entry[key] = None
        if entry["amount"] is None:
            return
        if "RltdPties" in parts:
            self._read_parties(entry, parts["RltdPties"])
        if "Chrgs" in parts and detail is not None:
            read_unflagged_charges(entry, detail, own)
        entry["amount"] = unsigned_zero(entry["amount"])

    def _read_marks(self, entry: Record, parts: dict[str, Element], text: str) -> None:
        dialects = self._dialects
        codes = list(parts["BkTxCd"].iter()) if "BkTxCd" in parts else []
        for part in codes:
            if not (code := (part.text or "").strip().upper()) or LOCAL[part.tag] == "Issr":
                continue
            first = code.partition("+")[0]
            mark(entry, "return" if xml.flag_of(code) == "reversal" else None)
            mark(entry, dialects.kinds.get(code))
            mark(entry, dialects.kinds.get(first))
            if german := _GERMAN_CODE.match(code):
                number = german[1]
                mark(
                    entry,
                    dialects.own_kinds.get(number) or dialects.subfields["?"].kinds.get(number),
                )
            elif len(code) > 4:
                mark(entry, dialects.words.kind_in(code))
        # Some banks name the kind of entry here, and some repeat what the payer wrote.
        if words := xml.text_at(parts.get(text)):
            mark(entry, dialects.words.kind_in(words, alone=True))

    def _read_parties(self, entry: Record, parties: Element) -> None:
        is_debit = other_side(entry) == "beneficiary"
        other, owner = _NAMES if is_debit else _NAMES[::-1]
        theirs, ours = entry[f"{other}_account"], entry[f"{owner}_account"]
        own = self._statement.account
        # Some banks have a fixed role for the account's owner, whichever way the money goes.
        is_swapped = (
            theirs and ours and is_same_account(theirs, own) and not is_same_account(ours, own)
        )
        if is_swapped and not entry["reversal"]:
            entry[other], entry[owner] = entry[owner], entry[other]
            entry[f"{other}_account"], entry[f"{owner}_account"] = ours, theirs
            entry["counterparty"] = None
        ultimate = xml.descend(parties, "UltmtCdtr" if is_debit else "UltmtDbtr")
        if not entry[other]:
            entry[other] = _first_address_line(xml.descend(parties, "Cdtr" if is_debit else "Dbtr"))
        if name := name_as_written(xml.party_name(ultimate)):  # It stands in if no other is named.
            entry["ultimate_party" if entry[other] else other] = name


def _first_address_line(party: Element | None) -> str | None:
    """Return the name of a party that is given as lines alone. A line with a number is a street."""
    lines = [] if party is None else list(party.iter("{*}AdrLine"))
    first = xml.text_at(lines[0]) if len(lines) > 1 else None
    return None if first is None or any(map(str.isdigit, first)) else first


def read_unflagged_charges(entry: Record, owner: Element, own: Money | None) -> None:
    """Count charges without `ChrgInclInd`, which version 2 lacks, if the amounts include them.

    Where the entry gives no other amount, only the ledger can tell: see `stated_charges`.
    """
    currency, amounts = entry["currency"], []
    for group in (child for child in xml.child_list(owner) if LOCAL[child.tag] == "Chrgs"):
        records = [xml.children(each) for each in (group, *group)]
        listed = [each for each in records if "Amt" in each]
        amounts += [
            xml.money(each["Amt"], currency) for each in listed if "ChrgInclInd" not in each
        ]
        if not listed and "TtlChrgsAndTaxAmt" in records[0]:
            amounts.append(xml.money(records[0]["TtlChrgsAndTaxAmt"], currency))
    charges = total(amount for amount, charged_in in amounts if charged_in == currency)
    if entry["charges"] or not charges:
        return
    without = EXACT.add(Decimal(entry["amount"]), charges).copy_abs()
    stated = [(entry["original_amount"], entry["original_currency"]), own or (None, None)]
    is_shown = any(
        amount and code == currency and Decimal(amount) == without for amount, code in stated
    )
    entry["charges" if is_shown else "stated_charges"] = plain(charges, currency)
