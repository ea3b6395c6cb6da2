"""Validates one MT message: envelope, order of fields, character set, patterns and values."""

import re
from collections.abc import Iterator

from reconbench.readers.dates import booking_date, mt_date, weekday
from reconbench.readers.identifiers import has_wrong_check_digits
from reconbench.readers.money import CURRENCIES, MINOR_UNITS
from reconbench.readers.mt.fields import split_fields
from reconbench.readers.records import quoted
from reconbench.verifier.validation.mt_layouts import (
    LAYOUTS,
    X_SET,
    field_order,
    field_pattern,
)
from reconbench.verifier.validation.mt_network import NETWORK_RULES, Checked

_ADDRESS = "[A-Z0-9]{4}[A-Z]{2}[A-Z0-9]{6}"
_ENVELOPE = re.compile(
    rf"\{{1:F01(?P<own>{_ADDRESS})[0-9]{{10}}\}}"
    rf"\{{2:(?:I[0-9]{{3}}(?P<receiver>{_ADDRESS})[NUS]?"
    rf"|O[0-9]{{13}}(?P<sender>{_ADDRESS})[0-9]{{20}}[NUS]?)\}}"
    rf"(?:\{{3:(?:\{{(?:108:[{X_SET}]{{1,16}}|121:(?P<uetr>[^{{}}]+)"
    rf"|(?!108|121)[0-9]{{3}}:[^{{}}]+)\}})+\}})?"
    r"\{4:\n(?P<text>:[^{}]*)\n-\}"
    r"(?:\{5:(?:\{(?:CHK:[0-9A-F]{12}|(?!CHK)[A-Z]{3}:[^{}]*)\})+\})?\n?"
)
# Statements also reach customers as a bare text block.
_BARE = re.compile(r"(?P<text>:20:.*?)(?:\n-)?\n?", re.DOTALL)
_STATEMENTS = ("940", "942", "950")
_OUTSIDE_X_SET = re.compile(f"[^{X_SET}\n]")
_BAD_CONTINUATION = re.compile(r"\n(?:[:-]| *(?:\n|$))")
_LONGEST_TEXT = 10_000


def mt_problems(text: str, kind: str) -> list[str]:
    if kind not in LAYOUTS:
        return [f"there are no validation rules for an MT{kind}"]
    text = text.replace("\r\n", "\n")
    envelope = _ENVELOPE.fullmatch(text) or (_BARE.fullmatch(text) if kind in _STATEMENTS else None)
    if envelope is None:
        return ["the FIN blocks are missing or malformed"]
    body = envelope["text"]
    if len(body) + body.count("\n") > _LONGEST_TEXT and kind not in _STATEMENTS:
        return [f"the text block is longer than {_LONGEST_TEXT:,} characters"]

    problems = []
    fields = split_fields(body, text.count("\n", 0, envelope.start("text")) + 1)
    tags = "".join([field[0] + " " for field in fields])
    if not field_order(kind).fullmatch(tags) or "\n :" in body:
        problems.append(f"the fields {tags}do not follow the layout of an MT{kind}")
    matched = []
    for tag, value, line in fields:
        if (known := field_pattern(tag)) is None:
            continue
        notation, pattern = known
        found = pattern.fullmatch(value)
        if found and not ("\n" in value and _BAD_CONTINUATION.search(value)):
            matched.append((tag, found))
        else:
            problems.append(f"line {line}: field {tag} {_misfit(value, notation)}")
    if problems:
        return problems

    problems += _impossible_values(matched)
    header = envelope.groupdict()
    addresses = tuple(filter(None, map(header.get, ("own", "sender", "receiver"))))
    message = Checked(kind, matched, header.get("uetr"), addresses)
    for rule in NETWORK_RULES[kind]:
        problems += rule(message)
    return problems


def _misfit(value: str, notation: str) -> str:
    if outside := _OUTSIDE_X_SET.search(value):
        return f"holds {outside[0]!r}, which is not in the X character set"
    if _BAD_CONTINUATION.search(value):
        return "has a line that is blank, or starts with a colon or a hyphen"
    return f"holds {quoted(value)}, which does not fit {notation}"


def _impossible_values(fields: list[tuple[str, re.Match[str]]]) -> Iterator[str]:
    account_currency = ""
    for tag, value in fields:
        if value.lastgroup is None:
            continue
        parts = value.groupdict()
        currency = parts.get("currency")
        if currency and currency not in CURRENCIES:
            yield f"T52: field {tag} holds the unknown currency {currency}"
        account_currency = account_currency or currency or ""
        digits = MINOR_UNITS.get(account_currency if tag == "61" else currency or "")
        if digits is not None and len(parts.get("amount", "").partition(",")[2]) > digits:
            yield f"C03: field {tag} holds {parts['amount']}, with more than {digits} decimals"
        if written := parts.get("date"):
            day = mt_date(written, tag[0] == "6")
            if not weekday(day):
                yield f"T50: field {tag} holds {written}, which is no date"
            elif parts.get("booked") and not weekday(booking_date(parts["booked"], day)):
                yield f"T50: field {tag} holds the booking date {parts['booked']}, which is no date"
        if parts.get("account") and has_wrong_check_digits(parts["account"]):
            yield f"field {tag} holds {parts['account']}, whose IBAN check digits are wrong"
