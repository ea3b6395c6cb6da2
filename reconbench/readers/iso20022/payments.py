"""Reads pacs.008, pacs.009 and pain.001: one ledger record for each `CdtTrfTxInf`."""

import re
from collections.abc import Sequence
from decimal import Decimal

from reconbench.errors import InputError
from reconbench.readers.dates import xml_date
from reconbench.readers.identifiers import name_as_written, real_references
from reconbench.readers.iso20022 import xml
from reconbench.readers.iso20022.parsing import Tree
from reconbench.readers.iso20022.xml import LOCAL, Element, child_list
from reconbench.readers.money import currency_code, is_decimal, total
from reconbench.readers.records import BLANK_LEDGER, FileContents, Message, WarningKind
from reconbench.task import Record

PAIN = "pain.001"

# In pain.001 the end-to-end id goes first, since it is the one that a statement has to repeat.
_PAYMENT_IDS = ("EndToEndId", "InstrId", "UETR")
# German banks take this date for "as soon as possible".
_NO_DATE = "1999-01-01"
_IS_INVOICE_NUMBER = re.compile(r"(?=.*[0-9])\S{4,35}").fullmatch


def read_pacs(kind: str, body: Element, tree: Tree, contents: FileContents) -> None:
    """Add one message with all the body's transfers."""
    tree.finish(body)
    message = Message(kind, xml.line_of(body), False)
    header, transfers = xml.descend(body, "GrpHdr"), _transfers(body)
    message.records = [
        _pacs_payment(message.format, each, header, contents.detailed) for each in transfers
    ]
    if contents.detailed:
        _refuse_other_entries(body, transfers)
        message.reference = xml.text_at(header, "MsgId")
        stated = xml.text_at(header, "NbOfTxs")
        if stated and stated.lstrip("0") != str(len(transfers)):
            text = f"the header counts {stated} payments, but {len(transfers)} follow"
            contents.warn(WarningKind.BALANCE, message.line, text)
    contents.messages.append(message)


def read_pain(kind: str, body: Element, tree: Tree, contents: FileContents) -> None:
    """Add one message for each `PmtInf`, which has one debtor's account and one day."""
    tree.finish(body)
    header = xml.descend(body, "GrpHdr")
    runs = [child for child in child_list(body) if LOCAL[child.tag] == "PmtInf"]
    payments: list[Record] = []
    for run in runs:
        message = _payment_run(kind, run, header, contents.detailed)
        _compare_counts(run, message.records, contents)
        contents.messages.append(message)
        payments += message.records
    if header is not None:
        _compare_counts(header, payments, contents)
    if contents.detailed:
        _refuse_other_entries(body, [transfer for run in runs for transfer in _transfers(run)])


def _transfers(parent: Element) -> list[Element]:
    return [child for child in child_list(parent) if LOCAL[child.tag] == "CdtTrfTxInf"]


def _refuse_other_entries(body: Element, transfers: list[Element]) -> None:
    read = set(transfers)
    for entry in body.iter(*xml.ENTRY_TAGS):
        if entry not in read:
            raise xml.misplaced(entry)


def _pacs_payment(family: str, transfer: Element, header: Element | None, detailed: bool) -> Record:
    parts = xml.children(transfer)
    if "IntrBkSttlmAmt" not in parts:
        raise InputError("the payment has no IntrBkSttlmAmt", line=xml.line_of(transfer))
    record = BLANK_LEDGER.copy()
    record["format"] = family
    ids = child_list(parts["PmtId"]) if "PmtId" in parts else []
    record["references"] = real_references(
        [child.text for child in ids if LOCAL[child.tag] in _PAYMENT_IDS]
    )
    amount, record["currency"] = xml.money(parts["IntrBkSttlmAmt"])
    record["amount"] = "-" + amount
    day = xml.text_at(parts.get("IntrBkSttlmDt")) or xml.text_at(header, "IntrBkSttlmDt")
    record["value_date"] = day and xml_date(day)
    if family == "pacs.008":
        record["beneficiary"] = name_as_written(xml.party_name(parts.get("Cdtr")))
        record["beneficiary_account"] = xml.account_number(parts.get("CdtrAcct"))
    record["counterparty"] = xml.bank_bic(parts.get("CdtrAgt")) or xml.bank_bic(parts.get("Cdtr"))
    if "XchgRate" in parts:
        record["fx_rate"] = xml.rate(parts["XchgRate"])
    if "InstdAmt" in parts:
        record["original_amount"], record["original_currency"] = xml.money(parts["InstdAmt"])
    if detailed:
        record["payer"] = name_as_written(xml.party_name(parts.get("Dbtr")))
        record["payer_account"] = xml.account_number(parts.get("DbtrAcct"))
        record["line"] = xml.line_of(transfer)
        text = xml.remittance(parts["RmtInf"])[1] if "RmtInf" in parts else []
        record["narrative"] = xml.joined_lines(text)
    return record


def _payment_run(kind: str, run: Element, header: Element | None, detailed: bool) -> Message:
    message = Message(kind, xml.line_of(run), False)
    parts = xml.children(run)
    message.reference = xml.text_at(parts.get("PmtInfId")) or xml.text_at(header, "MsgId")
    message.account = xml.account_number(parts.get("DbtrAcct"))
    message.currency = currency_code(xml.text_at(parts.get("DbtrAcct"), "Ccy"))
    day = xml.chosen_text(parts.get("ReqdExctnDt"))
    if not day or day.startswith(_NO_DATE):
        day = xml.text_at(header, "CreDtTm")
    if not day:
        raise InputError("the payments have no ReqdExctnDt and no CreDtTm", line=message.line)
    payer = name_as_written(xml.party_name(parts.get("Dbtr")))
    for transfer in _transfers(run):
        record = _pain_payment(transfer, detailed)
        record["value_date"] = xml_date(day)
        if detailed:
            record |= {"payer": payer, "payer_account": message.account, "batch": message.reference}
        message.records.append(record)
    return message


def _pain_payment(transfer: Element, detailed: bool) -> Record:
    parts = xml.children(transfer)
    amount = xml.descend(parts.get("Amt"), "InstdAmt")
    if amount is None:
        amount = xml.descend(parts.get("Amt"), "EqvtAmt", "Amt")
    if amount is None:
        raise InputError("the payment has no InstdAmt and no EqvtAmt", line=xml.line_of(transfer))
    record = BLANK_LEDGER.copy()
    record["format"] = PAIN
    structured, text = xml.remittance(parts["RmtInf"]) if "RmtInf" in parts else ([], [])
    ids = [xml.text_at(parts.get("PmtId"), name) for name in _PAYMENT_IDS]
    # With no id, a text of one word with a digit in it is the invoice's number.
    words = text if len(text) == 1 and _IS_INVOICE_NUMBER(text[0]) else []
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


def _compare_counts(owner: Element, payments: Sequence[Record], contents: FileContents) -> None:
    name, line = LOCAL[owner.tag], xml.line_of(owner)
    count, control = xml.text_at(owner, "NbOfTxs"), xml.text_at(owner, "CtrlSum")
    if count and count.lstrip("0") != str(len(payments)):
        text = f"{name} counts {count} payments, but {len(payments)} follow"
        contents.warn(WarningKind.BALANCE, line, text)
    found = total(payment["amount"].lstrip("-") for payment in payments)
    if control and is_decimal(control) and Decimal(control) != found:
        text = f"{name} has the control sum {control}, but its payments make {found}"
        contents.warn(WarningKind.BALANCE, line, text)
