"""Reads a camt entry and its transactions: amounts, references, charges and parties.

The gate runs this on every generated camt statement, so each element is visited once at most.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal

from reconbench.errors import InputError
from reconbench.readers.dates import xml_date
from reconbench.readers.identifiers import NO_REFERENCE, name_as_written, real_references
from reconbench.readers.iso20022 import xml
from reconbench.readers.iso20022.camt_dialect import CamtDialect, read_unflagged_charges
from reconbench.readers.iso20022.xml import LOCAL, Element, Money, child_list, flag_of
from reconbench.readers.money import distance, negated, plain, total
from reconbench.readers.records import BLANK_DETAILED_ENTRY, BLANK_ENTRY
from reconbench.task import Record

# The `MsgId` and `PmtInfId` of a batch.
BatchIds = tuple[str, ...]

_SIGNS = {"DBIT": "-", "CRDT": ""}
_REPEATABLE = frozenset({"NtryDtls", "TxDtls", "NtryRef", "Chrgs"})


def read_entry(
    node: Element, currency: str | None, detailed: bool, dialect: CamtDialect | None
) -> tuple[Record, Sequence[Record]]:
    """Return the entry, and its transactions unless one alone says the same."""
    parts: dict[str, Element] = {}
    details: list[tuple[Element, BatchIds]] = []
    charges: list[Element] = []
    references: list[str | None] = []
    for child in child_list(node):
        parts[name := LOCAL[child.tag]] = child
        if name not in _REPEATABLE:
            continue
        if name == "NtryDtls":
            ids: BatchIds = ()
            for detail in child_list(child):
                if LOCAL[detail.tag] == "TxDtls":
                    details.append((detail, ids))
                else:
                    ids = batch_ids(detail)
                    references += ids
        elif name == "TxDtls":  # Version 1 has no NtryDtls.
            details.append((child, ()))
        elif name == "NtryRef":
            references.append(child.text)
        else:
            charges.append(child)

    entry = read_booking(node, parts, currency, detailed)
    entry["references"] = real_references(references) if references else []
    if dialect:
        dialect.booking(entry, parts)
    transactions = read_batch(entry, details, list, dialect) if len(details) > 1 else []
    if "AmtDtls" in parts:
        _read_amounts(entry, parts["AmtDtls"])
    if charges:
        entry["charges"] = _included_charges(charges, entry["currency"])
    if "AddtlNtryInf" in parts:
        entry["narrative"] = xml.text_at(parts["AddtlNtryInf"])
        if detailed:
            entry["purpose"] = entry["narrative"]
    lone = details[0][0] if len(details) == 1 else None
    own = None if lone is None else _read_transaction(entry, lone)[0]
    if dialect:
        dialect.transaction(entry, lone, own)
        if charges:
            read_unflagged_charges(entry, node, own)
    if own and own[0] != entry["amount"].lstrip("-") and _stands_apart(entry, *own):
        sign = "-" if entry["amount"][0] == "-" else ""
        transactions = [{**entry, "amount": sign + own[0]}]
    return entry, transactions


def read_booking(
    node: Element, parts: dict[str, Element], currency: str | None, detailed: bool
) -> Record:
    """Return the part of an entry that the transactions of a batch inherit."""
    entry = (BLANK_DETAILED_ENTRY if detailed else BLANK_ENTRY).copy()
    entry["amount"], entry["currency"] = signed_money(node, parts, currency)
    entry["value_date"] = day_of(parts.get("ValDt"))
    if status := xml.chosen_text(parts.get("Sts")):
        entry["status"] = status
    if "AcctSvcrRef" in parts:
        _read_servicer_reference(entry, parts["AcctSvcrRef"])
    if "RvslInd" in parts:
        entry["reversal"] = xml.is_true(parts["RvslInd"])
    if "BkTxCd" in parts:
        _read_transaction_code(entry, parts["BkTxCd"])
    if detailed:
        entry["booking_date"] = day_of(parts.get("BookgDt"))
        entry["line"] = xml.line_of(node)
    return entry


def read_batch(
    entry: Record,
    details: Iterable[tuple[Element, BatchIds]],
    keep: Callable[[Iterable[Record]], Sequence[Record]],
    dialect: CamtDialect | None,
) -> Sequence[Record]:
    """Return an entry's transactions, in the kind of sequence that `keep` makes."""
    sign = "-" if entry["amount"][0] == "-" else ""
    opposed: set[int] = set()

    def transaction_at(position: int, detail: Element, ids: BatchIds) -> Record:
        transaction = entry.copy()
        transaction["references"] = []
        if entry["servicer_reference"]:
            # Two equal transactions of one batch are two payments, not one entry sent again.
            transaction["servicer_reference"] = f"{entry['servicer_reference']}/{position + 1}"
        if "line" in entry:
            transaction["line"] = xml.line_of(detail)
            transaction["batch_references"] += ids
        own, direction = _read_transaction(transaction, detail)
        if own is None and transaction["original_currency"] == entry["currency"]:
            own = transaction["original_amount"], entry["currency"]
        if own and own[0]:
            transaction["amount"], transaction["currency"] = sign + own[0], own[1]
            if _SIGNS.get(direction, sign) != sign:
                opposed.add(position)
        else:
            transaction["amount"] = None
        if dialect:
            dialect.transaction(transaction, detail)
        return transaction

    def turned() -> Iterator[Record]:
        for at, each in enumerate(transactions):
            yield each | {"amount": negated(each["amount"])} if at in opposed else each

    transactions = keep(transaction_at(at, *detail) for at, detail in enumerate(details))
    # A transaction goes against its entry's direction only where the entry is their net sum.
    if opposed and total(each["amount"] or "0" for each in turned()) == Decimal(entry["amount"]):
        return keep(turned())
    return transactions


def signed_money(owner: Element, parts: dict[str, Element], currency: str | None) -> Money:
    """Return the amount of an entry or a balance, negative for a debit, and its currency."""
    sign = _SIGNS.get(xml.text_at(parts.get("CdtDbtInd")) or "")
    if sign is None or "Amt" not in parts:
        missing = "CdtDbtInd of CRDT or DBIT" if "Amt" in parts else "Amt"
        raise InputError(f"the {LOCAL[owner.tag]} has no {missing}", line=xml.line_of(owner))
    amount, currency = xml.money(parts["Amt"], currency)
    return sign + amount, currency


def day_of(choice: Element | None) -> str | None:
    """Return the day under `Dt` or `DtTm`."""
    written = xml.chosen_text(choice)
    return written and xml_date(written, True)


def batch_ids(batch: Element) -> BatchIds:
    """Return all that names a payment run which is booked as one sum."""
    parts = xml.children(batch)
    ids = [parts[name].text for name in ("MsgId", "PmtInfId") if name in parts]
    return tuple(real_references(ids))


def _read_transaction(entry: Record, detail: Element) -> tuple[Money | None, str]:
    """Add a `TxDtls` to the entry. Return its own amount and direction, where it has them."""
    references: list[str | None] = []
    text: list[str] = []
    charges: list[Element] = []
    own = stated = parties = agents = None
    direction = ""
    for child in child_list(detail):
        name = LOCAL[child.tag]
        if name == "Refs":
            for reference in child_list(child):
                if len(reference):
                    references.append(xml.text_at(reference, "Ref"))
                elif entry["servicer_reference"] or LOCAL[reference.tag] != "AcctSvcrRef":
                    references.append(reference.text)
                else:
                    _read_servicer_reference(entry, reference)
        elif name == "RmtInf":
            structured, lines = xml.remittance(child)
            references += structured
            text += lines
        elif name == "RltdPties":
            parties = child
        elif name == "RltdAgts":
            agents = child
        elif name == "AmtDtls":
            stated = _read_amounts(entry, child)
        elif name == "Amt":
            own = xml.money(child, entry["currency"])
        elif name == "CdtDbtInd":
            direction = (child.text or "").strip()
        elif name == "AddtlTxInf":
            text.append(child.text or "")
        elif name == "Chrgs":
            charges.append(child)
        elif name == "BkTxCd":
            _read_transaction_code(entry, child)
        elif name == "RtrInf":
            entry["reversal"] = True
            if "return_reason" in entry and (reason := xml.descend(child, "Rsn")) is not None:
                entry["return_reason"] = xml.chosen_text(reason)

    entry["references"] = real_references(references + entry["references"])
    if text:
        if entry["narrative"]:
            text.append(entry["narrative"])
        entry["narrative"] = xml.joined_lines(text)
        if "purpose" in entry:
            entry["purpose"] = entry["narrative"]
    if charges:
        entry["charges"] = _included_charges(charges, entry["currency"]) or entry["charges"]
    # A reversal names the parties of the entry that it undoes.
    other_side = "Cdtr" if (entry["amount"][0] == "-") != entry["reversal"] else "Dbtr"
    if agents is not None:
        entry["counterparty"] = xml.bank_bic(agents, other_side + "Agt")
    if parties is not None:
        _read_parties(entry, parties, other_side)
    return (_on_account(entry, own, stated) if stated else own), direction


def _read_parties(entry: Record, parties: Element, other_side: str) -> None:
    for party in child_list(parties):
        name = LOCAL[party.tag]
        if name == "Cdtr":
            entry["beneficiary"] = name_as_written(xml.party_name(party))
        elif name == "CdtrAcct":
            entry["beneficiary_account"] = xml.account_number(party)
        elif name == "Dbtr" and "payer" in entry:
            entry["payer"] = name_as_written(xml.party_name(party))
        elif name == "DbtrAcct" and "payer" in entry:
            entry["payer_account"] = xml.account_number(party)
        if name == other_side and entry["counterparty"] is None:
            entry["counterparty"] = xml.bank_bic(party, "Agt")  # The party may be a bank.


def _read_servicer_reference(entry: Record, reference: Element) -> None:
    if (servicer := (reference.text or "").strip()) not in NO_REFERENCE:
        entry["servicer_reference"] = servicer


def _read_transaction_code(entry: Record, code: Element) -> None:
    """Flag a fee line, a return or interest."""
    for part in code.iter():
        if (text := part.text) and (flag := flag_of(text)) and flag in entry:
            entry[flag] = True


def _read_amounts(entry: Record, amounts: Element) -> Money | None:
    """Take the original amount and the rate from `AmtDtls`. Return the transaction's amount."""
    own = counter_value = None
    for kind in child_list(amounts):
        role = LOCAL[kind.tag]
        for part in child_list(kind):
            name = LOCAL[part.tag]
            if name == "CcyXchg":
                if (rate := xml.descend(part, "XchgRate")) is not None:
                    entry["fx_rate"] = xml.rate(rate)
            elif name != "Amt":
                continue
            elif role == "TxAmt":
                own = xml.money(part, entry["currency"])
            elif role == "InstdAmt":
                entry["original_amount"], entry["original_currency"] = xml.money(part)
            elif role == "CntrValAmt":
                counter_value = xml.money(part)
    return _on_account(entry, own, counter_value) if counter_value else own


def _on_account(entry: Record, preferred: Money | None, other: Money) -> Money:
    """Return, of two statements of one amount, that in the entry's currency."""
    if preferred is None or (other[1] == entry["currency"] and preferred[1] != other[1]):
        return other
    return preferred


def _stands_apart(entry: Record, amount: str, currency: str | None) -> bool:
    """Tell whether a lone transaction's amount is another one, and not the entry's restated.

    Banks restate it in the payment's currency, or without the charges that the entry includes.
    """
    difference = distance(Decimal(amount), Decimal(entry["amount"].lstrip("-")))
    return currency == entry["currency"] and difference not in (0, Decimal(entry["charges"] or 0))


def _included_charges(charges: list[Element], currency: str | None) -> str | None:
    included = []
    for group in charges:
        for record in (group, *group):
            parts = xml.children(record)
            if "Amt" in parts and xml.is_true(parts.get("ChrgInclInd")):
                amount, charged_in = xml.money(parts["Amt"], currency)
                if charged_in == currency:
                    included.append(amount)
    return plain(total(included), currency) if included else None
