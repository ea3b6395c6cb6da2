"""Finds positions in ISO 20022 XML: which of the elements that may hold a value has it."""

import html
import re
from collections.abc import Iterator

from reconbench.readers.dates import xml_date
from reconbench.readers.excerpts import NOTHING, Excerpt, Excerpts, stretch
from reconbench.readers.iso20022 import xml
from reconbench.readers.iso20022.parsing import parse_whole_file
from reconbench.readers.iso20022.xml import LOCAL, Element
from reconbench.readers.money import currency_code, decimal_text
from reconbench.readers.records import Message
from reconbench.task import Record

_ASIDE = r"<!--.*?-->|<\?.*?\?>"
_TAG = re.compile(
    _ASIDE + r"""|<!\[CDATA\[.*?\]\]>|<(/?)([^\s<>/!]+)(?:[^<>"']|"[^"]*"|'[^']*')*>""", re.DOTALL
)
_CHARACTER = re.compile(_ASIDE + r"|<!\[CDATA\[|\]\]>|(&#?\w+;|.)", re.DOTALL)
_CURRENCY = re.compile(r"""\sCcy\s*=\s*["']([^"']*)""")

# How the path of each value's element ends.
_PATHS = {
    "references": r"/(Refs|PmtId|Strd)/.*|/NtryRef|/Btch/(MsgId|PmtInfId)",
    "servicer_reference": r"/AcctSvcrRef",
    "amount": r"^/(Ntry|TxDtls)/Amt|/(TxAmt|CntrValAmt|InstdAmt)/Amt|/IntrBkSttlmAmt",
    "value_date": r"/ValDt(/\w+)?|/IntrBkSttlmDt",
    "beneficiary": r"/Cdtr(/Pty)?/Nm",
    "beneficiary_account": r"/CdtrAcct/Id/.*",
    "counterparty": r"/(Cdtr|Dbtr)(/?Agt)?/FinInstnId/BIC(FI)?",
    "fx_rate": r"/XchgRate",
    "original_amount": r"/InstdAmt(/Amt)?",
    "status": r"^/Ntry/Sts(/\w+)?",
    "direction": r"^/(Ntry|TxDtls)/CdtDbtInd",
    "narrative": r"/(Ustrd|AddtlRmtInf|AddtlTxInf|AddtlNtryInf)",
}
_Leaves = list[tuple[str, Element]]


class _Document:
    """lxml knows only lines, so the text's tags are counted off against the tree's elements."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.root = parse_whole_file(text)
        pairs: list[list[re.Match[str]]] = []
        unclosed: list[list[re.Match[str]]] = []
        for tag in _TAG.finditer(text):
            if tag[1] and unclosed:
                unclosed.pop()[1] = tag
            elif tag[2]:
                pairs.append([tag, tag])
                if not tag[0].endswith("/>"):
                    unclosed.append(pairs[-1])
        # From the end, since the parser wraps the text in one more element.
        self.tags = dict(zip(reversed(list(self.root.iter())), reversed(pairs), strict=False))

    def whole(self, element: Element) -> Excerpt:
        start, end = self.tags[element]
        return stretch(start.start(), end.end())

    def name(self, element: Element) -> Excerpt:
        return Excerpt.of(self.text, *self.tags[element][0].span(2))

    def content(self, element: Element) -> Excerpt:
        start, end = self.tags[element]
        written = [c for c in _CHARACTER.finditer(self.text, start.end(), end.start()) if c[1]]
        text = "".join(html.unescape(character[1])[:1] for character in written)
        return Excerpt(text, tuple(character.span() for character in written)).stripped()

    def currency(self, element: Element) -> Excerpt:
        found = _CURRENCY.search(self.text, *self.tags[element][0].span())
        return Excerpt.of(self.text, *found.span(1)) if found else NOTHING


def locate(text: str, messages: list[Message]) -> Iterator[Excerpts]:
    document = _Document(text)
    records = (record for message in messages for record in message.records)
    nodes = document.root.iter("{*}Ntry", "{*}CdtTrfTxInf")
    for record, node in zip(records, nodes, strict=True):
        if "format" in record:
            yield _payment(document, record, node)
            continue
        own = list(_leaves(node))
        details = list(node.iter("{*}TxDtls"))
        if len(details) > 1:
            for transaction, detail in zip(record["transactions"], details, strict=True):
                yield _entry(document, transaction, detail, [*_leaves(detail), *own])
        else:
            own += (leaf for detail in details for leaf in _leaves(detail))
            yield _entry(document, (record["transactions"] or [record])[0], node, own)


def _leaves(element: Element, above: str = "") -> Iterator[tuple[str, Element]]:
    path = f"{above}/{LOCAL[element.tag]}"
    if not len(element):
        yield path, element
    for child in element:
        if LOCAL[child.tag] != "TxDtls":
            yield from _leaves(child, path)


def _holds(element: Element, key: str, record: Record) -> bool:
    written = xml.text_at(element) or ""
    if key == "direction":
        return written == ("DBIT" if (record["amount"] or "").startswith("-") else "CRDT")
    value = record.get(key)
    if not (value and written):
        return False
    if key in ("references", "narrative"):
        return written in value
    if key == "servicer_reference":
        return written in (value, value.rpartition("/")[0])
    if key == "value_date":
        return bool(xml_date(written, "status" in record) == value)
    if key in ("amount", "original_amount", "fx_rate"):
        whole, _, fraction = written.lstrip("+").replace(",", ".").partition(".")
        ours, _, our_fraction = value.lstrip("-").partition(".")
        return (decimal_text(whole, ""), fraction.rstrip("0")) == (ours, our_fraction.rstrip("0"))
    return bool(written == value.strip())


def _values(document: _Document, record: Record, leaves: _Leaves) -> Excerpts:
    found: Excerpts = {}
    for key, ending in _PATHS.items():
        holders = [
            (path, element)
            for path, element in leaves
            if re.search(f"(?:{ending})$", path) and _holds(element, key, record)
        ]
        if key == "counterparty":  # Both parties may use one bank.
            was_debit = (record["amount"] or "").startswith("-") != bool(record.get("reversal"))
            holders.sort(key=lambda holder: ("/Cdtr" in holder[0]) != was_debit)
        if key not in ("references", "narrative"):
            holders = holders[:1]
        found[key] = [document.content(element) for _, element in holders]
        if key.endswith("amount"):
            currency = key.replace("amount", "currency")
            found[currency] = [document.currency(element) for _, element in holders]
    return found


def _payment(document: _Document, record: Record, node: Element) -> Excerpts:
    body = next(node.iterancestors())
    header = xml.descend(body, "GrpHdr")
    leaves = [*_leaves(node), *(() if header is None else _leaves(header))]
    found = _values(document, record | {"narrative": None}, leaves)
    # An instruction has no mark: that it is a credit transfer makes it a debit for its sender.
    return found | {"record": [document.whole(node)], "direction": [document.name(body)]}


def _entry(document: _Document, record: Record, node: Element, leaves: _Leaves) -> Excerpts:
    found = _values(document, record, leaves)
    found |= {"record": [document.whole(node)], "fee": [], "reversal": [], "charges": []}
    charges: dict[bool, list[Excerpt]] = {}
    for path, element in leaves:
        written = xml.text_at(element) or ""
        flag = xml.flag_of(written) if "/BkTxCd/" in path else None
        is_indicator = path == "/Ntry/RvslInd" and xml.is_true(element)
        if flag == "fee":
            found["fee"].append(document.content(element))
        elif flag == "reversal" or is_indicator or "/RtrInf/Rsn" in path:
            found["reversal"].append(document.content(element))
        elif record["charges"] and "/Chrgs/" in path and path.endswith("/Amt"):
            in_currency = currency_code(element.get("Ccy")) in (None, record["currency"])
            if in_currency and xml.is_true(xml.descend(element.getparent(), "ChrgInclInd")):
                charges.setdefault(path.startswith("/TxDtls"), []).append(document.content(element))
    # A transaction's charges replace its entry's.
    found["charges"] = charges.get(True) or charges.get(False, [])
    return found
