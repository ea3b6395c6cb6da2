"""Splits field 86 into roles and values by the dialects, whichever layout it has."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from reconbench.readers.dialects import Codes, Dialects
from reconbench.readers.identifiers import is_whole_iban
from reconbench.readers.mt.fields import LINE_WIDTHS
from reconbench.readers.mt.narrative import (
    FULL_SUBFIELD,
    GERMAN_START,
    SEPA_CODE,
    SHORTEST_WRAPPED,
    SUBFIELD,
    free_text,
    joined_purpose,
    sepa_references,
)

# A role, such as "name", and its value.
Item = tuple[str, str]

_UNREAD = ("text", "other")
_JOINED = ("name", "payee", "payer", "ultimate_payee", "ultimate_payer", "reference")
# Any other subfield is an account only if it is a long number, and no journal's or payer's text.
_ACCOUNTS = ("31", "38")
_NUMBER = re.compile(" *(?:[A-Z]{2})?[0-9]{9,} *").fullmatch
_DIGIT = re.compile("[0-9]")
_LEADING_CODE = re.compile(r" *([0-9]{3,4})")
_NEXT_CODE = re.compile(r"/[A-Z]{4}/")
_NEXT_CODE_AFTER_NAME = re.compile(r"/[A-Z][A-Z0-9]{1,11}/")
_ANY_CODE = re.compile(r"/([A-Z][A-Z0-9]{1,15})(?=/+([^/]*))")
_ANY_LABEL = re.compile(r"\b([^\W\d_]{2,20}\.?) ?:(?= *([^:]{0,70}))")
_NEXT_LABEL = re.compile(r";| {3,}|[ /][A-Z]{3,20}\.?:| /[A-Z]{2,8} ")
# Every bundled label has one of these. The search for labels is slow, and most texts have none.
_SIGN_OF_A_LABEL = re.compile(r"[:=/](?<![^\W_]/)")
_SEPA_ROLES = {"COAM+": "charges", "OAMT+": "original_amount", "IBAN+": "account", "BIC+": "bank"}
_SEPA_ROLES |= {"ABWA+": "ultimate_payer", "ABWE+": "ultimate_payee"}
_SEPA_VALUE = re.compile(f"({SEPA_CODE.pattern})")
_SEPA_CODE_WITH_ROLE = re.compile(r"\+(?:(?<=COAM.|OAMT.|IBAN.|ABW[AE].)|(?<=BIC.))")


@dataclass(slots=True)
class Field86:
    narrative: str
    # The running text: wrapped lines joined, and of subfields the purpose alone.
    purpose: str
    # The text in which /OCMT/, /CHGS/ and /EXCH/ are sought.
    coded: str
    # Its values, but for free text and those whose role is "other".
    items: list[Item]
    codes: Codes
    # Each code that the dialect lacks, as written, with its value. It is worked out on demand.
    unknown: Iterable[Item] | None


class _Subfields(NamedTuple):
    """What the numbers of a field's subfields say, whatever their values are."""

    purpose: list[int]
    # Each other subfield's position, number and role, in the dialect's order of preference.
    roles: list[tuple[int, str, str]]
    unknown: list[tuple[int, str]]


def split_field(lines: str, dialects: Dialects) -> Field86:
    text = lines.replace("\n", "")
    if dialects.own_label and dialects.own_label.search(text):
        return _labelled(lines, text, dialects)
    start = dialects.own_subfields and dialects.own_subfields.match(text)
    if start or (text[:1] != "/" and (start := GERMAN_START.match(text))):
        return _numbered(text, start[1], dialects.subfields[start[1]])
    if "/" in text and len(parts := dialects.slash_code.split(text)) > 1:
        return _slashed(lines, text, parts, dialects.slash)
    return _labelled(lines, text, dialects)


def _slashed(lines: str, text: str, parts: list[str], codes: Codes) -> Field86:
    items, roles = [], codes.roles
    # An unknown code stands before the first known one, or behind a value. A lone word is a value.
    unread = parts[0]
    for at in range(1, len(parts), 2):
        role, value = roles[parts[at]], parts[at + 1][1:]
        if "/" in value and role != "party":
            unread += f"/{value.rstrip('/')} "
            is_name = role in ("name", "payee", "payer") and not value[:6].isdigit()
            value = (_NEXT_CODE_AFTER_NAME if is_name else _NEXT_CODE).split(value, 1)[0]
            value = value.rstrip("/")
        if role not in _UNREAD:
            items.append((role, value))
    purpose = _running(lines, for_reading=True) if len(text) < len(lines) else text
    unknown = _unknown_codes(unread, codes) if unread else None
    return Field86(text, purpose, text, items, codes, unknown)


def _labelled(lines: str, text: str, dialects: Dialects) -> Field86:
    codes, items, parts = dialects.labels, [], []
    if dialects.own_label or (
        (":" in text or "/" in text or "=" in text) and _SIGN_OF_A_LABEL.search(lines)
    ):
        parts = dialects.label.split(_running(lines))
    for at in range(1, len(parts), 2):
        label, value = parts[at].upper(), parts[at + 1]
        role = codes.roles.get(label) or codes.roles.get(label.replace(" :", ":"), "other")
        if role in _UNREAD:
            continue
        value = _NEXT_LABEL.split(value.lstrip(), 1)[0].strip(" /,")
        items.append((role, value.partition(" ")[0] if role in ("bank", "reference") else value))
    unknown = _unknown_labels(text, parts[::2], dialects) if parts or "/" in text else None
    if len(text) == len(lines):
        return Field86(text, text, text, items, codes, unknown)
    return Field86(free_text(lines), _running(lines, for_reading=True), text, items, codes, unknown)


def _numbered(text: str, separator: str, codes: Codes) -> Field86:
    if separator != "?":
        text = re.sub(re.escape(separator) + "(?=[0-9]{2})", "?", text)
    parts = SUBFIELD.split(text)
    subfields = _subfields(codes, *parts[1::2])
    items = [("reference", each) for each in sepa_references(text)] if "REF+" in text else []
    if code := _leading_code(parts[0]):
        items.append(("transaction_code", code))
    previous = ""
    for at, number, role in subfields.roles:
        value = parts[at].strip("\xff")  # One Polish bank fills an empty subfield with this byte.
        if role == "account":
            if number not in _ACCOUNTS and number not in codes.own and not _NUMBER(value):
                continue
        elif role == "bank":
            if separator != "?" and " " in value.strip():  # Outside Germany, it may be a name.
                continue
        elif role == "name" and value[2:4].isdigit() and len(value) > 14 and is_whole_iban(value):
            items.insert(0, ("account", value))
            continue
        elif previous and role in _JOINED and _follows(codes, number, previous):
            before = items[-1][1]
            # Outside Germany, what follows a name that has ended is its address.
            is_cut = len(before) >= FULL_SUBFIELD or " " in (before[-1:], value[:1]) or not before
            if is_cut or separator == "?" or number in codes.own:
                items[-1] = role, before + value
            continue
        items.append((role, value))
        previous = number
    purpose = joined_purpose([parts[at] for at in subfields.purpose])
    if _SEPA_CODE_WITH_ROLE.search(purpose):
        coded = _SEPA_VALUE.split(purpose)
        pairs = zip(coded[1::2], coded[2::2], strict=True)
        items += [(_SEPA_ROLES[code], value) for code, value in pairs if code in _SEPA_ROLES]
    unknown = ((separator + number, parts[at].strip("\xff")) for at, number in subfields.unknown)
    return Field86(text, purpose, "".join(parts[::2]), items, codes, unknown)


# A bank fills the same few sets of subfields again and again.
@lru_cache(maxsize=1024)
def _subfields(codes: Codes, *numbers: str) -> _Subfields:
    """Return positions in what `SUBFIELD.split` gives. Of a repeated number, the last counts."""
    roles, placed = codes.roles, list(zip(count(2, 2), numbers, strict=False))
    last = {number: at for at, number in placed}
    return _Subfields(
        [at for at, number in placed if roles.get(number) == "text"],
        [(last[n], n, role) for n, role in roles.items() if n in last and role not in _UNREAD],
        [(at, number) for number, at in last.items() if number not in roles],
    )


@lru_cache(maxsize=1024)
def _leading_code(start: str) -> str | None:
    found = _LEADING_CODE.match(start)
    return found[1] if found else None


@lru_cache(maxsize=1024)
def _follows(codes: Codes, number: str, previous: str) -> bool:
    """Tell whether every subfield from the previous one to this has the same role."""
    between, roles = range(int(previous), int(number) + 1), codes.roles
    return len(between) > 1 and all(roles.get(f"{n:02}") == roles[number] for n in between)


def _running(lines: str, *, for_reading: bool = False) -> str:
    """Join wrapped lines. A full one runs on. Any other may have ended a word, and gets a space.

    `for_reading` leaves that space out behind a long line, unless a number stands at the break.
    """
    if "\n" not in lines:
        return lines
    line, *rest = lines.split("\n")
    pieces = [line]
    for following in rest:
        runs_on = len(line) in LINE_WIDTHS or not following or " " in (line[-1:], following[0])
        if for_reading and len(line) >= SHORTEST_WRAPPED and not runs_on:
            runs_on = not _DIGIT.search(line.rpartition(" ")[2] + following.partition(" ")[0])
        pieces.append(following if runs_on else " " + following)
        line = following
    return "".join(pieces).rstrip()


def _unknown_codes(text: str, codes: Codes) -> Iterator[Item]:
    for code, value in _ANY_CODE.findall(text):
        if code not in codes.roles:
            yield f"/{code}/", value


def _unknown_labels(text: str, unlabelled: list[str], dialects: Dialects) -> Iterator[Item]:
    yield from _unknown_codes(text, dialects.slash)
    for part in unlabelled:
        if ":" in part:
            yield from ((f"{label}:", value) for label, value in _ANY_LABEL.findall(part))
