"""What a camt entry says of its transactions: references, amounts, charges and parties."""

from reconbench.readers import xml
from reconbench.readers.identifiers import NO_REFERENCE, name_as_written, real_references
from reconbench.readers.money import plain, total
from reconbench.readers.xml import LOCAL, Element, Money, inside
from reconbench.task import Record

# The proprietary code is often the MT transaction type, as in `NCHG+808+9999`.
FEE_CODES = frozenset({"CHRG", "NCHG", "FCHG"})
_INTEREST_CODES = frozenset({"INTR", "NINT", "FINT"})
RETURN_CODES = frozenset({"RRTN", "NRTI", "FRTI"})


def read_code(entry: Record, code: Element) -> None:
    """`BkTxCd` marks fee lines, returns and interest."""
    for part in code.iter():
        text = part.text
        if text:
            text = text.partition("+")[0].strip()
            if text in FEE_CODES:
                entry["fee"] = True
            elif text in RETURN_CODES:
                entry["reversal"] = True
            elif text in _INTEREST_CODES and "interest" in entry:
                entry["interest"] = True


def read_amounts(entry: Record, amounts: Element) -> Money | None:
    """Take the original amount and the rate from `AmtDtls`. Returns the transaction's amount."""
    own = counter_value = None
    for kind in inside(amounts):
        role = LOCAL[kind.tag]
        for part in inside(kind):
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
    return _on_account(entry, own, counter_value)


def _on_account(entry: Record, preferred: Money | None, other: Money | None) -> Money | None:
    """Of two statements of an amount, the one in the entry's currency."""
    if other and other[1] == entry["currency"] and (not preferred or preferred[1] != other[1]):
        return other
    return preferred or other


def is_included(charge: dict[str, Element]) -> bool:
    return (xml.text_at(charge.get("ChrgInclInd")) or "").lower() in ("true", "1")


def included_charges(charges: list[Element], currency: str | None) -> str | None:
    included = []
    for group in charges:
        for record in (group, *group):
            parts = xml.children(record)
            if "Amt" in parts and is_included(parts):
                amount, charged_in = xml.money(parts["Amt"], currency)
                if charged_in == currency:
                    included.append(amount)
    return plain(total(included), currency) if included else None


def read_transaction(entry: Record, detail: Element) -> tuple[Money | None, str | None]:
    """Add a `TxDtls` to the entry. Returns its own amount and direction, where it has them."""
    references: list[str | None] = []
    text: list[str] = []
    charges: list[Element] = []
    own = stated = direction = parties = agents = None
    for child in inside(detail):
        name = LOCAL[child.tag]
        if name == "Refs":
            for reference in inside(child):
                if len(reference):
                    references.append(xml.text_at(reference, "Ref"))
                elif entry["servicer_reference"] or LOCAL[reference.tag] != "AcctSvcrRef":
                    references.append(reference.text)
                elif (servicer := xml.text_at(reference)) not in NO_REFERENCE:
                    entry["servicer_reference"] = servicer
        elif name == "Amt":
            own = xml.money(child, entry["currency"])
        elif name == "CdtDbtInd":
            direction = xml.text_at(child)
        elif name == "AmtDtls":
            stated = read_amounts(entry, child)
        elif name == "RltdPties":
            parties = child
        elif name == "RltdAgts":
            agents = child
        elif name == "RmtInf":
            structured, lines = xml.remittance(child)
            references += structured
            text += lines
        elif name == "AddtlTxInf":
            text.append(child.text or "")
        elif name == "Chrgs":
            charges.append(child)
        elif name == "BkTxCd":
            read_code(entry, child)
        elif name == "RtrInf":
            entry["reversal"] = True
            if "return_reason" in entry and (reason := xml.descend(child, "Rsn")) is not None:
                entry["return_reason"] = xml.text_at(reason[0] if len(reason) else reason)

    entry["references"] = real_references(references + entry["references"])
    if text:
        entry["narrative"] = xml.joined_lines(
            [*text, entry["narrative"]] if entry["narrative"] else text
        )
        if "purpose" in entry:
            entry["purpose"] = entry["narrative"]
    if charges:
        entry["charges"] = included_charges(charges, entry["currency"]) or entry["charges"]
    _read_parties(entry, parties, agents)
    return _on_account(entry, own, stated), direction


def _read_parties(entry: Record, parties: Element | None, agents: Element | None) -> None:
    # A reversal names the parties of the entry that it undoes.
    other_side = "Cdtr" if (entry["amount"][0] == "-") != entry["reversal"] else "Dbtr"
    bic = None if agents is None else xml.bank_bic(xml.descend(agents, other_side + "Agt"))
    for party in () if parties is None else inside(parties):
        name = LOCAL[party.tag]
        if name == "Cdtr":
            entry["beneficiary"] = name_as_written(xml.party_name(party))
        elif name == "CdtrAcct":
            entry["beneficiary_account"] = xml.account_number(party)
        elif name == "Dbtr" and "payer" in entry:
            entry["payer"] = name_as_written(xml.party_name(party))
        elif name == "DbtrAcct" and "payer" in entry:
            entry["payer_account"] = xml.account_number(party)
        if bic is None and name == other_side:
            bic = xml.bank_bic(xml.descend(party, "Agt"))
    entry["counterparty"] = bic
