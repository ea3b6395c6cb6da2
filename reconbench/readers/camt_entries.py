"""A camt entry, and the transactions of a batch."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal

from reconbench.errors import InputError
from reconbench.readers import xml
from reconbench.readers.camt_details import (
    included_charges,
    read_amounts,
    read_code,
    read_transaction,
)
from reconbench.readers.dates import xml_date
from reconbench.readers.dialects.camt import CamtDialect, read_unflagged_charges
from reconbench.readers.identifiers import NO_REFERENCE, real_references
from reconbench.readers.money import distance, negated, total
from reconbench.readers.records import BLANK_DETAILED_ENTRY, BLANK_ENTRY
from reconbench.readers.xml import LOCAL, Element, inside
from reconbench.task import Record

BatchIds = tuple[str, ...]

_SIGNS = {"DBIT": "-", "CRDT": ""}


def signed_money(owner: Element, parts: dict[str, Element], currency: str | None) -> xml.Money:
    sign = _SIGNS.get(xml.text_at(parts.get("CdtDbtInd")) or "")
    if sign is None or "Amt" not in parts:
        missing = "CdtDbtInd of CRDT or DBIT" if "Amt" in parts else "Amt"
        raise InputError(f"the {LOCAL[owner.tag]} has no {missing}", line=xml.line_of(owner))
    amount, currency = xml.money(parts["Amt"], currency)
    return sign + amount, currency


def day_of(choice: Element | None) -> str | None:
    """`Dt` or `DtTm`."""
    if choice is None:
        return None
    written = (choice[0] if len(choice) else choice).text
    return xml_date(written, True) or None if written else None


def read_booking(
    node: Element, parts: dict[str, Element], currency: str | None, detailed: bool
) -> Record:
    """What the transactions of a batch inherit from their entry."""
    entry = (BLANK_DETAILED_ENTRY if detailed else BLANK_ENTRY).copy()
    entry["amount"], entry["currency"] = signed_money(node, parts, currency)
    entry["value_date"] = day_of(parts.get("ValDt"))
    if (status := parts.get("Sts")) is not None:
        entry["status"] = xml.text_at(status[0] if len(status) else status) or entry["status"]
    if (servicer := xml.text_at(parts.get("AcctSvcrRef"))) not in NO_REFERENCE:
        entry["servicer_reference"] = servicer
    if "RvslInd" in parts:
        entry["reversal"] = (xml.text_at(parts["RvslInd"]) or "").lower() in ("true", "1")
    if "BkTxCd" in parts:
        read_code(entry, parts["BkTxCd"])
    if detailed:
        entry["booking_date"] = day_of(parts.get("BookgDt"))
        entry["line"] = xml.line_of(node)
    return entry


def read_entry(
    node: Element, currency: str | None, detailed: bool, dialect: CamtDialect | None = None
) -> tuple[Record, Sequence[Record]]:
    """The entry, and its transactions unless one alone says the same."""
    parts: dict[str, Element] = {}
    details: list[tuple[Element, BatchIds]] = []
    charges: list[Element] = []
    references: list[str | None] = []
    for child in inside(node):
        name = LOCAL[child.tag]
        if name == "NtryDtls":
            ids: BatchIds = ()
            for detail in inside(child):
                if LOCAL[detail.tag] == "TxDtls":
                    details.append((detail, ids))
                else:
                    ids = batch_ids(detail)
                    references += ids
        elif name == "NtryRef":
            references.append(child.text)
            parts[name] = child
        elif name == "TxDtls":  # Version 1 has no NtryDtls.
            details.append((child, ()))
        elif name == "Chrgs":
            charges.append(child)
        else:
            parts[name] = child

    entry = read_booking(node, parts, currency, detailed)
    entry["references"] = real_references(references) if references else []
    if dialect:
        dialect.booking(entry, parts)
    transactions = read_batch(entry, details, list, dialect) if len(details) > 1 else []
    if "AmtDtls" in parts:
        read_amounts(entry, parts["AmtDtls"])
    if charges:
        entry["charges"] = included_charges(charges, entry["currency"])
    if "AddtlNtryInf" in parts:
        entry["narrative"] = xml.text_at(parts["AddtlNtryInf"])
        if detailed:
            entry["purpose"] = entry["narrative"]
    lone = details[0][0] if len(details) == 1 else None
    own = None if lone is None else read_transaction(entry, lone)[0]
    if dialect:
        dialect.transaction(entry, lone, own)
        if charges:
            read_unflagged_charges(entry, node, own)
    if own and stands_apart(entry, *own):
        sign = "-" if entry["amount"][0] == "-" else ""
        transactions = [{**entry, "amount": sign + own[0]}]
    return entry, transactions


def batch_ids(batch: Element) -> BatchIds:
    """`Btch` holds all that names a payment run which is booked as one sum."""
    return tuple(real_references(xml.text_at(batch, tag) for tag in ("MsgId", "PmtInfId")))


def stands_apart(entry: Record, amount: str, currency: str | None) -> bool:
    """Whether a lone transaction's amount is another one, and not the entry's restated.

    Banks restate it in the payment's currency, or without the charges that the entry includes.
    """
    booked = entry["amount"].lstrip("-")
    if amount == booked or currency != entry["currency"]:
        return False
    return distance(Decimal(amount), Decimal(booked)) not in (0, Decimal(entry["charges"] or 0))


def read_batch(
    entry: Record,
    details: Iterable[tuple[Element, BatchIds]],
    kept: Callable[[Iterable[Record]], Sequence[Record]],
    dialect: CamtDialect | None,
) -> Sequence[Record]:
    sign = "-" if entry["amount"][0] == "-" else ""
    opposed: set[int] = set()

    def transaction_at(position: int, detail: Element, ids: BatchIds) -> Record:
        transaction = {**entry, "references": []}
        if entry["servicer_reference"]:
            # Two equal transactions of one batch are two payments, not one entry sent again.
            transaction["servicer_reference"] = f"{entry['servicer_reference']}/{position + 1}"
        if "line" in entry:
            transaction["line"] = xml.line_of(detail)
            transaction["batch_references"] += ids
        own, direction = read_transaction(transaction, detail)
        if own is None and transaction["original_currency"] == entry["currency"]:
            own = transaction["original_amount"], entry["currency"]
        if own and own[0]:
            transaction["amount"], transaction["currency"] = sign + own[0], own[1]
            if _SIGNS.get(direction or "", sign) != sign:
                opposed.add(position)
        else:
            transaction["amount"] = None
        if dialect:
            dialect.transaction(transaction, detail)
        return transaction

    def turned() -> Iterator[Record]:
        for at, each in enumerate(transactions):
            yield each | {"amount": negated(each["amount"])} if at in opposed else each

    transactions = kept(transaction_at(at, *detail) for at, detail in enumerate(details))
    # A transaction goes against its entry's direction only where the entry is their net sum.
    if opposed and total(each["amount"] or "0" for each in turned()) == Decimal(entry["amount"]):
        return kept(turned())
    return transactions
