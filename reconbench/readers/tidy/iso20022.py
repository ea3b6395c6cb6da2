"""camt and pacs with no prefixes or comments, and at most a line break between the larger parts.

Every character is matched, so a text that fits is well-formed XML.
"""

import re
from functools import cache
from typing import NamedTuple

from reconbench.readers.camt_details import FEE_CODES, RETURN_CODES
from reconbench.readers.camt_entries import stands_apart
from reconbench.readers.dates import xml_date
from reconbench.readers.identifiers import NO_REFERENCE, name_as_written, real_references
from reconbench.readers.money import decimal_text, dotted
from reconbench.readers.records import BLANK_LEDGER, Message
from reconbench.task import Record

# Printable Latin-1, but for the three characters of markup.
_TEXT = r"[ -%'-;=?-~\xa1-\xff]++(?:&amp;[ -%'-;=?-~\xa1-\xff]*+)*"
_WORD = r"[+-:A-Za-z]++"
_NUMBER = r"[0-9]{1,30}+(?:\.[0-9]{1,30}+)?"
_CURRENCY = "[A-Z]{3}"


def _tag(path: str, content: str) -> str:
    names = path.split("/")
    return "".join(
        [*(f"<{name}>" for name in names), content, *(f"</{name}>" for name in names[::-1])]
    )


def _maybe(path: str, content: str) -> str:
    return f"(?:{_tag(path, content)}|)"


def _money(name: str, currency: str, number: str) -> str:
    return f'<{name} Ccy="{currency}">{number}</{name}>'


def _account(word: str) -> str:
    """One group serves both kinds of number, and the end must fit the start."""
    ends = rf"(?=<IBAN>{_WORD}</IBAN></Id>|<Othr><Id>{_WORD}</Id></Othr></Id>)"
    return rf"<Id>{ends}(?:<IBAN>|<Othr><Id>){word}(?:</IBAN>|</Id></Othr>)</Id>"


_START = re.compile(
    r'<\?xml version="1\.0" encoding="UTF-8"\?>\n<Document xmlns="urn:iso:std:iso:20022:tech:xsd:'
    r'(camt\.05[234]\.001\.0[28]|pacs\.00[89]\.001\.08)">\n'
)
_BODY_AND_REPORT = {
    "camt.052": ("BkToCstmrAcctRpt", "Rpt"),
    "camt.053": ("BkToCstmrStmt", "Stmt"),
    "camt.054": ("BkToCstmrDbtCdtNtfctn", "Ntfctn"),
}
_ENTRY_REFERENCES = ("InstrId", "EndToEndId", "UETR", "MndtId")
_HEADER = _tag("MsgId", _WORD) + _tag("CreDtTm", _WORD)


_INSTITUTION = "FIId/FinInstnId/BICFI"
_ENVELOPE = re.compile(
    r'(<\?xml [^<>]*+>\n)<Envelope xmlns="urn:swift:xsd:envelope">\n'
    r'(<AppHdr xmlns="urn:iso:std:iso:20022:tech:xsd:head\.001\.001\.02">'
    + "".join(_tag(path, f"({_WORD})") for path in (f"Fr/{_INSTITUTION}", f"To/{_INSTITUTION}"))
    + "".join(_tag(name, f"({_WORD})") for name in ("BizMsgIdr", "MsgDefIdr"))
    + _maybe("BizSvc", _WORD)
    + _tag("CreDt", _WORD)
    + "</AppHdr>)\n"
)
_ENVELOPE_END = "</Envelope>\n"


class Enveloped(NamedTuple):
    """The `AppHdr`, its Fr, To, BizMsgIdr and MsgDefIdr, and the document as a text of its own."""

    header: str
    stated: tuple[str, ...]
    document: str


def opened(text: str) -> Enveloped | None:
    found = _ENVELOPE.match(text) if text.endswith(_ENVELOPE_END) else None
    if found is None:
        return None
    document = found[1] + text[found.end() : -len(_ENVELOPE_END)]
    return Enveloped(found[2], found.groups()[2:], document)


def read(text: str) -> Message | None:
    if start := _START.match(text):
        return (_statement if start[1][0] == "c" else _payment)(start[1], text, start.end())
    envelope = opened(text)
    message = read(envelope.document) if envelope and _START.match(envelope.document) else None
    if message:
        message.line += 2
    return message


@cache
def _head(kind: str) -> tuple[re.Pattern[str], str]:
    """What comes before a statement's entries, and what comes after them."""
    body, report = _BODY_AND_REPORT[kind[:8]]
    money = _money("Amt", "(?P=currency)", f"({_NUMBER})") + _tag("CdtDbtInd", "(CRDT|DBIT)")
    balances = "".join(
        _tag("Bal", _tag("Tp/CdOrPrtry/Cd", code) + money + _tag("Dt/Dt", _WORD)) + "\n"
        for code in ("OPBD", "CLBD")
    )
    servicer = _maybe("Svcr/FinInstnId/" + ("BIC" if kind.endswith("02") else "BICFI"), _WORD)
    account = _account(_WORD) + _tag("Ccy", f"(?P<currency>{_CURRENCY})") + servicer
    head = (
        f"<{body}>\n{_tag('GrpHdr', _HEADER)}\n<{report}>{_tag('Id', _WORD)}"
        f"{_tag('CreDtTm', _WORD)}\n{_tag('Acct', account)}\n(?:{balances}|)"
    )
    return re.compile(head), f"</{report}>\n</{body}>\n</Document>\n"


@cache
def _entry_pattern(is_old: bool) -> re.Pattern[str]:
    word, number = f"({_WORD})", f"({_NUMBER})"
    name, bic = ("Nm", "BIC") if is_old else ("Pty/Nm", "BICFI")
    own = _money("Amt", r"\1", number)
    currencies = "".join(_tag(role, _CURRENCY) for role in ("SrcCcy", "TrgtCcy", "UnitCcy"))
    original = _money("Amt", f"({_CURRENCY})", number)
    original += _maybe("CcyXchg", currencies + _tag("XchgRate", number))
    charge = own + _tag("CdtDbtInd", _WORD) + _tag("ChrgInclInd", "(true|false)")
    transaction = (
        _tag("Refs", "".join(_maybe(tag, word) for tag in _ENTRY_REFERENCES)),
        f"(?:{own}{_tag('CdtDbtInd', _WORD)}|)",
        _maybe("AmtDtls", _maybe("InstdAmt", original) + _maybe("TxAmt", own)),
        _maybe("Chrgs/Rcrd", charge),
        _maybe(
            "RltdPties",
            _maybe(f"Dbtr/{name}", _TEXT)
            + _maybe("DbtrAcct", _account(_WORD))
            + _maybe(f"Cdtr/{name}", f"({_TEXT})")
            + _maybe("CdtrAcct", _account(word)),
        ),
        _maybe(
            "RltdAgts",
            "".join(_maybe(f"{role}Agt/FinInstnId/{bic}", word) for role in ("Dbtr", "Cdtr")),
        ),
        _maybe("RmtInf/Ustrd", f"({_TEXT})"),
        _maybe("RtrInf/Rsn/Cd", word),
    )
    code = "([A-Z]{4})"
    entry = (
        _money("Amt", f"({_CURRENCY})", number),
        _tag("CdtDbtInd", "(CRDT|DBIT)"),
        _maybe("RvslInd", "(true)"),
        _tag("Sts" if is_old else "Sts/Cd", word),
        _maybe("BookgDt/Dt", _WORD),
        _tag("ValDt/Dt", word),
        _tag("AcctSvcrRef", word),
        _tag(
            "BkTxCd/Domn",
            _tag("Cd", code) + _tag("Fmly", _tag("Cd", code) + _tag("SubFmlyCd", code)),
        ),
        _tag("NtryDtls/TxDtls", "".join(transaction)),
    )
    return re.compile(_tag("Ntry", "".join(entry)) + "\n")


def _statement(kind: str, text: str, at: int) -> Message | None:
    head, tail = _head(kind)
    found = head.match(text, at)
    if found is None:
        return None
    currency, opening, opening_side, closing, closing_side = found.groups()
    message = Message(kind, 5, True, currency=currency)
    if opening:
        message.opening_balance = "-" * (opening_side == "DBIT") + dotted(opening, currency)
        message.closing_balance = "-" * (closing_side == "DBIT") + dotted(closing, currency)
    match, at = _entry_pattern(kind[-1] == "2").match, found.end()
    while found := match(text, at):
        entry = _entry(*found.groups())
        if entry is None:
            return None
        message.records.append(entry)
        at = found.end()
    return message if text[at:] == tail else None


def _entry(
    currency: str,
    amount: str,
    direction: str,
    reversal: str | None,
    status: str,
    day: str,
    servicer: str,
    domain: str,
    family: str,
    subfamily: str,
    instruction: str | None,
    end_to_end: str | None,
    uetr: str | None,
    mandate: str | None,
    own: str | None,
    original_currency: str | None,
    original: str | None,
    rate: str | None,
    stated: str | None,
    charges: str | None,
    included: str | None,
    payee: str | None,
    account: str | None,
    payers_bank: str | None,
    payees_bank: str | None,
    text: str | None,
    reason: str | None,
) -> Record | None:
    codes = (domain, family, subfamily)
    is_debit, is_reversal = (
        direction == "DBIT",
        bool(reversal or reason) or not RETURN_CODES.isdisjoint(codes),
    )
    size = dotted(amount, currency)
    entry = {
        "references": real_references((instruction, end_to_end, uetr, mandate)),
        "servicer_reference": None if servicer in NO_REFERENCE else servicer,
        "amount": "-" + size if is_debit else size,
        "currency": currency,
        "value_date": xml_date(day, True),
        "beneficiary": payee and name_as_written(payee.replace("&amp;", "&")),
        "beneficiary_account": account,
        "counterparty": payees_bank if is_debit != is_reversal else payers_bank,
        "fx_rate": rate and _rate(rate),
        "original_amount": original and dotted(original, original_currency),
        "original_currency": original_currency,
        "status": status,
        "reversal": is_reversal,
        "fee": not FEE_CODES.isdisjoint(codes),
        "charges": dotted(charges, currency) if charges and included == "true" else None,
        "narrative": text and (text.replace("&amp;", "&").strip() or None),
    }
    own = own or stated
    if own and own != amount and stands_apart(entry, dotted(own, currency), currency):
        return None
    return entry


def _rate(written: str) -> str:
    whole, _, fraction = written.partition(".")
    return decimal_text(whole, fraction.rstrip("0"))


@cache
def _payment_pattern(family: str) -> re.Pattern[str]:
    def bank(role: str, word: str = _WORD) -> str:
        return _maybe(f"{role}/FinInstnId/BICFI", word)

    def line(pattern: str) -> str:
        return f"(?:{pattern}\n|)"

    def named(name: str, pattern: str = _WORD) -> str:
        return f"(?P<{name}>{pattern})"

    def money(tag: str, name: str) -> str:
        return _money(tag, named(f"{name}_currency", _CURRENCY), named(name, _NUMBER))

    ids = "".join(_maybe(tag, named(tag)) for tag in ("InstrId", "EndToEndId", "UETR"))
    lines = [
        _tag("PmtId", ids),
        money("IntrBkSttlmAmt", "settled"),
        _tag("IntrBkSttlmDt", named("day")),
    ]
    hop = bank("InstgAgt") + "\n" + bank("InstdAgt") + "\n"
    if family == "pacs.008":
        body = "FIToFICstmrCdtTrf"
        parts = ("StrtNm", "BldgNb", "TwnNm", "Ctry")
        address = _maybe("PstlAdr", "".join(_maybe(tag, _TEXT) for tag in parts))
        rest = [
            line(money("InstdAmt", "original")),
            line(_tag("XchgRate", named("rate", _NUMBER))),
            line(_tag("ChrgBr", _WORD)),
            f"(?:{_tag('ChrgsInf', _money('Amt', _CURRENCY, _NUMBER) + bank('Agt'))}\n)*",
            hop,
            line(_tag("Dbtr", _tag("Nm", _TEXT) + address)),
            line(_tag("DbtrAcct", _account(_WORD))),
            line(bank("DbtrAgt")),
            line(bank("CdtrAgt", named("agent"))),
            line(_tag("Cdtr", _tag("Nm", named("payee", _TEXT)) + address)),
            line(_tag("CdtrAcct", _account(named("account")))),
            line(_tag("RmtInf/Ustrd", _TEXT)),
        ]
    else:
        body = "FICdtTrf"
        rest = [hop, line(bank("Dbtr")), line(bank("CdtrAgt", named("agent")))]
        rest.append(line(bank("Cdtr", named("bank"))))
    header = _HEADER + _tag("NbOfTxs", "1") + _tag("SttlmInf/SttlmMtd", _WORD)
    transfer = _tag("CdtTrfTxInf", "\n".join(["", *lines, "".join(rest)]))
    return re.compile(_tag(body, f"\n{_tag('GrpHdr', header)}\n{transfer}\n") + "\n</Document>\n")


def _payment(kind: str, text: str, at: int) -> Message | None:
    found = _payment_pattern(kind[:8]).fullmatch(text, at)
    if found is None:
        return None
    parts = found.groupdict()
    record = BLANK_LEDGER.copy()
    record["format"] = kind[:8]
    record["references"] = real_references(found.group("InstrId", "EndToEndId", "UETR"))
    currency = record["currency"] = parts["settled_currency"]
    record["amount"] = "-" + dotted(parts["settled"], currency)
    record["value_date"] = xml_date(parts["day"])
    record["counterparty"] = parts["agent"] or parts.get("bank")
    if payee := parts.get("payee"):
        record["beneficiary"] = name_as_written(payee.replace("&amp;", "&"))
    record["beneficiary_account"] = parts.get("account")
    if rate := parts.get("rate"):
        record["fx_rate"] = _rate(rate)
    if original := parts.get("original"):
        currency = record["original_currency"] = parts["original_currency"]
        record["original_amount"] = dotted(original, currency)
    return Message(kind, 3, False, [record])
