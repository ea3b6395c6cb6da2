"""Finds positions in MT messages, by the readers' own patterns."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from reconbench.readers.excerpts import NOTHING, Excerpt, Excerpts, Span
from reconbench.readers.money import currency_code
from reconbench.readers.mt import narrative, payments
from reconbench.readers.mt.fields import TYPE, blocks, cleaned
from reconbench.readers.mt.statements import BALANCE, CLOSING, OPENING, rejoined, unwrapped
from reconbench.readers.records import FileContents, Message
from reconbench.task import Record

# What stands before each value in field 86. The same words may come again in its free text.
_LEAD_INS = {
    "beneficiary": r"(?:.32|/BENM/(?:/?NAME/)?) *$",
    "beneficiary_account": r"(?:.3[18]|/(?:IBAN|ACCT|CNTP)/) *$",
    "counterparty": r"(?:.30|/BIC/) *$",
    "references": r"(?:REF[+/]|/(?:ROC|RFB|UETR)/) *$",
}


class _PlacedField(NamedTuple):
    tag: Excerpt
    value: Excerpt
    line: int
    whole: Excerpt


def locate(text: str, messages: list[Message]) -> Iterator[Excerpts]:
    plain = _aligned(cleaned(text), text)
    starts = [0, *accumulate(len(line) + 1 for line in plain.text.split("\n"))]
    fields = list(_fields(text, plain, starts))
    lines = [field.line for field in fields]
    firsts = [bisect_left(lines, message.line) for message in messages]
    for message, first, after in zip(messages, firsts, [*firsts[1:], len(fields)], strict=True):
        own = fields[first:after]
        if message.type[2:] in payments.PAYMENT_TYPES:
            before = plain[: starts[message.line]]
            header = before[max(before.text.rfind("{1:"), 0) :]
            yield _payment(message.records[0], own, header)
        else:
            yield from _statement(message, own)


def _aligned(plain: str, original: str) -> Excerpt:
    """Place a cleaned text in its original. Cleaning keeps all but white space in order."""
    places: list[Span | None] = []
    at = 0
    for character in plain:
        if not character.isspace():
            at = original.index(character, at)
        elif character == "\n" or original[at : at + 1] not in (character, "\t"):
            places.append(None)
            at += len(original[at : at + 3]) - len(original[at : at + 3].lstrip("\r\n"))
            continue
        places.append((at, at + 1))
        at += 1
    return Excerpt(plain, tuple(places))


def _fields(text: str, plain: Excerpt, starts: list[int]) -> Iterator[_PlacedField]:
    unheard = FileContents()
    for block in blocks(text, unheard):
        fields = block.fields
        if any(tag == "61" for tag, _, _ in fields):
            fields = rejoined(fields, unheard)
        for tag, value, line in fields:
            start = plain.text.find(f":{tag}:", starts[line - 1])
            whole = plain[start : start + len(tag) + 2 + len(value)]
            end = re.search(r"\n *[-$] *(?=\n|$)", whole.text)
            whole = whole[: end.start()] if end else whole
            yield _PlacedField(whole[1 : len(tag) + 1], whole[len(tag) + 2 :], line, whole)


def _extent(fields: list[_PlacedField]) -> list[Excerpt]:
    return [(fields[0].whole + fields[-1].whole).extent()]


def _payment(record: Record, fields: list[_PlacedField], header: Excerpt) -> Excerpts:
    by_tag = {field.tag.text: field for field in reversed(fields)}

    def holding(value: str | None, *tags: str) -> list[Excerpt]:
        texts = [by_tag[tag].value for tag in tags if tag in by_tag]
        if value and tags[0] == "59" and "59F" in by_tag:  # The name's lines are joined.
            texts += [Excerpt(text.text.replace("\n1/", " \0\0"), text.places) for text in texts]
        found = (text.without("\0").find(value.strip()) for text in texts if value)
        return [part for part in found if part.text][:1]

    def parts(tag: str, pattern: re.Pattern[str], *keys: str) -> Excerpts:
        value = by_tag[tag].value if tag in by_tag else NOTHING
        if not (match := pattern.match(value.text)):
            return {}
        found = {key: [value.group(match, number)] for number, key in enumerate(keys, 1)}
        return found | {keys[-1]: [value.group(match, len(keys), len(keys) + 1)]}

    found = {
        "record": _extent(fields),
        "references": [
            (holding(reference, "21" if "status" in record else "20") or [header.find(reference)])[
                0
            ]
            for reference in record["references"]
        ],
        "servicer_reference": holding(record.get("servicer_reference"), "20"),
        "beneficiary": holding(record["beneficiary"], "59", "59F"),
        "beneficiary_account": holding(record["beneficiary_account"], "59", "59F", "59A"),
    }
    if record["fx_rate"]:
        found |= parts("36", payments.RATE, "fx_rate")
    if record["original_amount"]:
        found |= parts("33B", payments.MONEY, "original_currency", "original_amount")
    if record.get("format") == "MT300":
        found |= parts("32B", payments.MONEY, "currency", "amount")
        found["counterparty"] = holding(record["counterparty"], "87A")
        found["value_date"] = [by_tag["30V"].value.stripped()] if "30V" in by_tag else []
        # A leg's tag says whether it is bought or sold.
        found["direction"], found["original_direction"] = [by_tag["32B"].tag], [by_tag["33B"].tag]
        return found
    found |= parts("32A", payments.DATED_MONEY, "value_date", "currency", "amount")
    found["counterparty"] = holding(record["counterparty"], "57A", "58A", "52A")
    if kind := TYPE.search(header.text):
        found["direction"] = [header.group(kind, 1)]
    if "status" in record and "72" in by_tag:
        found["narrative"] = [by_tag["72"].value]
    return found


def _statement(message: Message, fields: list[_PlacedField]) -> Iterator[Excerpts]:
    currencies = [
        field.value.group(match, 3)
        for field in fields
        if field.tag.text in OPENING + CLOSING and (match := BALANCE.match(field.value.text))
    ] or [
        field.value.find(message.currency or "")
        for field in fields
        if field.tag.text in ("34F", "90C", "90D")
    ]
    starts = [at for at, field in enumerate(fields) if field.tag.text == "61"]
    for record, start in zip(message.records, starts, strict=False):
        end = start + 1
        while end < len(fields) and fields[end].tag.text in ("86", "NS"):
            end += 1
        yield _entry(record, fields[start:end]) | {"currency": currencies[:1]}


def _entry(record: Record, fields: list[_PlacedField]) -> Excerpts:
    line = fields[0].value.without(r"(?m)^ *$|\n")
    match, _ = unwrapped(fields[0].value.text, fields[0].line)
    mark, kind, details = line.group(match, 3), line.group(match, 6), line[match.end() :].stripped()
    ours, _, theirs = match[7].partition("//")
    reference = line.group(match, 7)[: len(ours)].stripped()
    servicer = line.group(match, 7)[len(ours) + 2 :].stripped()
    found = {
        "record": _extent(fields),
        "value_date": [line.group(match, 1)],
        "direction": [mark],
        "amount": [line.group(match, 4, 5)],
        "references": [reference] if reference.text in record["references"] else [],
        "servicer_reference": [servicer] if theirs and record["servicer_reference"] else [],
        "status": [mark] if mark.text[0] == "E" else [],
        "fee": [kind] if record["fee"] else [],
        "reversal": [mark if mark.text[0] == "R" else kind] if record["reversal"] else [],
        "narrative": [details, *(field.value for field in fields[1:])],
    }
    text = sum((field.value for field in fields if field.tag.text == "86"), NOTHING).without("\n")
    german = narrative.GERMAN_START.match(text.text)
    subfield = re.escape(german[1]) + "[0-9]{2}" if german else "(?!)"
    for key, lead_in in _LEAD_INS.items():
        values = record[key] if key == "references" else filter(None, [record[key]])
        found.setdefault(key, []).extend(_coded(text, each, lead_in, subfield) for each in values)
    for source in (details, text.without(subfield)):  # Field 86 replaces the line's own.
        found |= _amounts(source, record)
    return found


def _coded(text: Excerpt, value: str, lead_in: str, subfield: str) -> Excerpt:
    """Find a value of field 86, which may run on from one subfield into the next."""
    pattern = re.compile(f"(?:{subfield})?".join(map(re.escape, value.strip())))
    found = list(pattern.finditer(text.text))
    found.sort(key=lambda each: not re.search(lead_in, text.text[: each.start()]))
    return text.group(found[0], 0).without(subfield) if found else NOTHING


def _amounts(text: Excerpt, record: Record) -> Excerpts:
    found = {}
    if match := narrative.ORIGINAL.search(text.text):
        found["original_currency"] = [text.group(match, 1)]
        found["original_amount"] = [text.group(match, 2, 3)]
    if match := narrative.RATE.search(text.text):
        found["fx_rate"] = [text.group(match, 1, 2)]
    matches = narrative.CHARGES.finditer(text.text)
    charges = [text.group(m, 2, 3) for m in matches if currency_code(m[1]) == record["currency"]]
    return found | {"charges": charges} if charges else found
