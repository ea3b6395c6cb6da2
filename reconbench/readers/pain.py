"""pain.001, versions 2 to 12: one ledger record for each `CdtTrfTxInf`."""

import re
from collections.abc import Sequence
from decimal import Decimal

from reconbench.errors import InputError
from reconbench.readers import xml
from reconbench.readers.dates import xml_date
from reconbench.readers.identifiers import name_as_written, real_references
from reconbench.readers.money import currency_code, is_decimal, total
from reconbench.readers.records import BLANK_LEDGER, FileContents, Message
from reconbench.readers.xml import LOCAL, Element
from reconbench.task import Record

PAIN = "pain.001"

# The end-to-end id goes first, since it is the one that a statement has to repeat.
_REFERENCES = ("EndToEndId", "InstrId", "UETR")
# German banks take this date for "as soon as possible".
_NO_DATE = "1999-01-01"
_IS_NUMBER = re.compile(r"(?=.*[0-9])\S{4,35}").fullmatch


def read_pain(kind: str, body: Element, contents: FileContents) -> None:
    """One message for each `PmtInf`, which has one debtor's account and one day."""
    header = xml.descend(body, "GrpHdr")
    payments: list[Record] = []
    for run in body:
        if LOCAL[run.tag] == "PmtInf":
            message = _run(kind, run, header, contents.detailed)
            _compare_counts(run, message.records, contents)
            contents.messages.append(message)
            payments += message.records
    if header is not None:
        _compare_counts(header, payments, contents)


def _compare_counts(owner: Element, payments: Sequence[Record], contents: FileContents) -> None:
    name, line = LOCAL[owner.tag], xml.line_of(owner)
    count, control = xml.text_at(owner, "NbOfTxs"), xml.text_at(owner, "CtrlSum")
    if count and count.lstrip("0") != str(len(payments)):
        contents.warn(line, f"{name} counts {count} payments, but {len(payments)} follow")
    found = total(payment["amount"].lstrip("-") for payment in payments)
    if control and is_decimal(control) and Decimal(control) != found:
        contents.warn(line, f"{name} has the control sum {control}, but its payments make {found}")


def _run(kind: str, run: Element, header: Element | None, detailed: bool) -> Message:
    message = Message(kind, xml.line_of(run), False)
    parts = xml.children(run)
    message.reference = xml.text_at(parts.get("PmtInfId")) or xml.text_at(header, "MsgId")
    message.account = xml.account_number(parts.get("DbtrAcct"))
    message.currency = currency_code(xml.text_at(parts.get("DbtrAcct"), "Ccy"))
    requested = parts.get("ReqdExctnDt")
    # From version 8 on, the date stands under `Dt` or `DtTm`.
    day = xml.text_at(requested[0] if requested is not None and len(requested) else requested)
    if not day or day.startswith(_NO_DATE):
        day = xml.text_at(header, "CreDtTm")
    if not day:
        raise InputError("the payments have no ReqdExctnDt and no CreDtTm", line=message.line)
    for transfer in run:
        if LOCAL[transfer.tag] == "CdtTrfTxInf":
            record = _payment(transfer, detailed)
            record["value_date"] = xml_date(day)
            if detailed:
                record["payer"] = name_as_written(xml.party_name(parts.get("Dbtr")))
                record["payer_account"] = message.account
                record["batch"] = message.reference
            message.records.append(record)
    return message


def _payment(transfer: Element, detailed: bool) -> Record:
    parts = xml.children(transfer)
    amount = xml.descend(parts.get("Amt"), "InstdAmt")
    if amount is None:
        amount = xml.descend(parts.get("Amt"), "EqvtAmt", "Amt")
    if amount is None:
        raise InputError("the payment has no InstdAmt and no EqvtAmt", line=xml.line_of(transfer))
    record = BLANK_LEDGER.copy()
    record["format"] = PAIN
    structured, text = xml.remittance(parts["RmtInf"]) if "RmtInf" in parts else ([], [])
    ids = [xml.text_at(parts.get("PmtId"), name) for name in _REFERENCES]
    # With no id, a text of one word with a digit in it is the invoice's number.
    words = [each for each in text if _IS_NUMBER(each)] if len(text) == 1 else []
    record["references"] = real_references(ids) or real_references(structured or words)
    record["original_amount"], record["original_currency"] = xml.money(amount)
    record["amount"] = "-" + record["original_amount"]
    record["currency"] = record["original_currency"]
    record["beneficiary"] = name_as_written(xml.party_name(parts.get("Cdtr")))
    record["beneficiary_account"] = xml.account_number(parts.get("CdtrAcct"))
    record["counterparty"] = xml.bank_bic(parts.get("CdtrAgt"))
    if detailed:
        record["line"] = xml.line_of(transfer)
        record["narrative"] = xml.joined_lines(text)
    return record
