"""Reads the MT messages of one payment: MT103, MT202, MT205, MT300, MT900 and MT910."""

import re
from collections.abc import Callable
from typing import NamedTuple

from reconbench.errors import InputError
from reconbench.readers.dates import mt_date
from reconbench.readers.identifiers import name_as_written, real_references
from reconbench.readers.money import currency_code, decimal_text
from reconbench.readers.mt.fields import Field
from reconbench.readers.records import (
    BLANK_ENTRY,
    BLANK_LEDGER,
    ENTRY_DETAILS,
    FileContents,
    Message,
    WarningKind,
    quoted,
)
from reconbench.task import Record

_NUMBER = r"([0-9]{1,30})(?:[,.]([0-9]{0,30}))?[ -]*(?:\n|$)"
RATE = re.compile(r"\s*" + _NUMBER)
MONEY = re.compile(r"\s*([^\s,.]{0,8}?) *" + _NUMBER)
DATED_MONEY = re.compile(r"\s*([0-9]{6}) ?([^\s,.]{0,8}?) *" + _NUMBER)
_MESSAGE_END = re.compile(r"\n *[-$] *(?=\n|$)")
_PAYER_TAGS = ("50A", "50F", "50K")


class _TaggedFields:
    """A message's fields by tag. The first of a repeated tag counts."""

    def __init__(self, kind: str, fields: list[Field]) -> None:
        self.kind = kind
        self.line = fields[0][2]
        self.by_tag = {field[0]: field for field in reversed(fields)}
        tag, value, line = fields[-1]
        if "\n" in value and self.by_tag[tag] is fields[-1]:
            self.by_tag[tag] = (tag, _MESSAGE_END.split(value, 1)[0], line)

    def lines(self, tag: str) -> list[str]:
        if tag not in self.by_tag:
            return []
        return [line for line in self.by_tag[tag][1].split("\n") if line.strip()]

    def text(self, tag: str) -> str | None:
        if tag not in self.by_tag:
            return None
        return self.by_tag[tag][1].strip().partition("\n")[0].rstrip() or None

    def parts(self, tag: str, pattern: re.Pattern[str], expected: str) -> tuple[str, ...]:
        if tag not in self.by_tag:
            raise InputError(f"the MT{self.kind} has no field {tag}", line=self.line)
        _, value, line = self.by_tag[tag]
        found = pattern.match(value)
        if not found:
            cause = f"field {tag} holds {quoted(value.strip())}, not {expected}"
            raise InputError(cause, line=line)
        return found.groups("")

    def money(self, tag: str) -> tuple[str, str | None]:
        code, whole, fraction = self.parts(tag, MONEY, "a currency and an amount")
        currency = currency_code(code)
        return decimal_text(whole, fraction, currency), currency

    def rate(self) -> str | None:
        if "36" not in self.by_tag:
            return None
        whole, fraction = self.parts("36", RATE, "a rate")
        return decimal_text(whole, fraction.rstrip("0"))

    def bic(self, tag: str) -> str | None:
        """Return the BIC of a field in option A, which may start with an account line."""
        return next((line.strip() for line in self.lines(tag) if line[0] != "/"), None)

    def party(self, *tags: str) -> tuple[str | None, str | None]:
        """Return the name and the account under whichever of the tags is there."""
        for tag in tags:
            if lines := self.lines(tag):
                account = lines.pop(0)[1:].strip() or None if lines[0][0] == "/" else None
                if tag[-1] == "F":
                    lines = [" ".join(line[2:] for line in lines if line[:2] == "1/")]
                return (name_as_written(lines[0]) if lines and tag[-1] != "A" else None), account
        return None, None


def _settle(record: Record, fields: _TaggedFields, sign: str) -> None:
    day, code, whole, fraction = fields.parts(
        "32A", DATED_MONEY, "a date, a currency and an amount"
    )
    currency = record["currency"] = currency_code(code)
    record["amount"] = sign + decimal_text(whole, fraction, currency)
    record["value_date"] = mt_date(day, "status" in record)


def _customer_transfer(record: Record, fields: _TaggedFields) -> None:
    _settle(record, fields, "-")
    record["beneficiary"], record["beneficiary_account"] = fields.party("59", "59F", "59A")
    record["counterparty"] = fields.bic("57A")
    record["fx_rate"] = fields.rate()
    if "33B" in fields.by_tag:
        record["original_amount"], record["original_currency"] = fields.money("33B")


def _bank_transfer(record: Record, fields: _TaggedFields) -> None:
    _settle(record, fields, "-")
    record["counterparty"] = fields.bic("57A") or fields.bic("58A")


def _exchange(record: Record, fields: _TaggedFields) -> None:
    """Fill in the bought leg. The verifier turns it round where the account has the other."""
    record["amount"], record["currency"] = fields.money("32B")
    record["original_amount"], record["original_currency"] = fields.money("33B")
    day = fields.text("30V")
    record["value_date"] = day and mt_date(day)
    record["counterparty"] = fields.bic("87A")
    record["fx_rate"] = fields.rate()


def _debit_advice(entry: Record, fields: _TaggedFields) -> None:
    """Fill in an MT900. Its ordering bank is on our side, and so is no counterparty."""
    _settle(entry, fields, "-")


def _credit_advice(entry: Record, fields: _TaggedFields) -> None:
    _settle(entry, fields, "")
    entry["counterparty"] = fields.bic("52A")


class _PaymentType(NamedTuple):
    """`fill` adds all but the references. An advice is a statement of one entry."""

    fill: Callable[[Record, _TaggedFields], None]
    is_advice: bool = False
    may_be_cover: bool = False


# A new type is a function that fills its record, and one line here.
PAYMENT_TYPES = {
    "103": _PaymentType(_customer_transfer),
    "202": _PaymentType(_bank_transfer, may_be_cover=True),
    "205": _PaymentType(_bank_transfer, may_be_cover=True),
    "300": _PaymentType(_exchange),
    "900": _PaymentType(_debit_advice, is_advice=True),
    "910": _PaymentType(_credit_advice, is_advice=True),
}


def read_payment(kind: str, uetr: str | None, wire: list[Field], contents: FileContents) -> None:
    known = PAYMENT_TYPES[kind]
    if known.may_be_cover:
        # A cover message repeats the customer's transfer from field 50a on, with the same tags.
        cover = next((at for at, field in enumerate(wire) if field[0] in _PAYER_TAGS), None)
        wire = wire[: cover or None]
    fields = _TaggedFields(kind, wire)
    message = Message("MT" + kind, fields.line, known.is_advice, reference=fields.text("20"))
    if known.is_advice:
        record = _advice(fields, uetr)
    else:
        record = BLANK_LEDGER.copy()
        record["format"] = message.type
        record["references"] = real_references((message.reference, uetr))
    known.fill(record, fields)
    if known.is_advice:
        message.account = fields.text("25") or fields.text("25P")
        message.currency = record["currency"]
    if contents.detailed:
        if message.is_statement:
            record |= ENTRY_DETAILS
            record["purpose"] = " ".join(fields.lines("72")).strip() or None
        else:
            record["narrative"] = "\n".join(fields.lines("70")).strip() or None
        record["payer"], record["payer_account"] = fields.party(*_PAYER_TAGS)
        record["line"] = fields.line
        if fields.text("22A") in ("AMND", "CANC"):
            contents.warn(
                WarningKind.DOUBTFUL_ENTRY,
                fields.line,
                "this MT300 amends or cancels a deal, but is read as a deal",
            )
    message.records.append(record)
    contents.messages.append(message)


def _advice(fields: _TaggedFields, uetr: str | None) -> Record:
    entry = BLANK_ENTRY.copy()
    entry["references"] = real_references((fields.text("21"), uetr))
    entry["servicer_reference"] = next(iter(real_references([fields.text("20")])), None)
    entry["narrative"] = "\n".join(fields.lines("72")).strip() or None
    return entry
