"""pacs.008 and pacs.009: one ledger record for each `CdtTrfTxInf`."""

from reconbench.errors import InputError
from reconbench.readers import xml
from reconbench.readers.dates import xml_date
from reconbench.readers.identifiers import name_as_written, real_references
from reconbench.readers.records import BLANK_LEDGER, FileContents, Message
from reconbench.readers.xml import LOCAL, Element
from reconbench.task import Record

_REFERENCES = ("InstrId", "EndToEndId", "UETR")


def read_pacs(kind: str, body: Element, contents: FileContents) -> None:
    message = Message(kind, xml.line_of(body), False)
    header = xml.descend(body, "GrpHdr")
    for transfer in body:
        if LOCAL[transfer.tag] == "CdtTrfTxInf":
            message.records.append(_payment(kind[:8], transfer, header, contents.detailed))
    if contents.detailed:
        message.reference = xml.text_at(header, "MsgId")
        stated = xml.text_at(header, "NbOfTxs")
        if stated and stated.lstrip("0") != str(len(message.records)):
            found = len(message.records)
            contents.warn(message.line, f"the header counts {stated} payments, but {found} follow")
    contents.messages.append(message)


def _payment(family: str, transfer: Element, header: Element | None, detailed: bool) -> Record:
    parts = xml.children(transfer)
    if "IntrBkSttlmAmt" not in parts:
        raise InputError("the payment has no IntrBkSttlmAmt", line=xml.line_of(transfer))
    record = BLANK_LEDGER.copy()
    record["format"] = family
    record["references"] = real_references(
        [child.text for child in parts.get("PmtId", ()) if LOCAL[child.tag] in _REFERENCES]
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
