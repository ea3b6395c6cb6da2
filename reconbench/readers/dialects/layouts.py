"""Field 86 as a list of roles and values, whichever layout it has."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from reconbench.readers.dialects.known import Codes, Dialects
from reconbench.readers.identifiers import is_whole_iban
from reconbench.readers.mt_narrative import (
    FULL_SUBFIELD,
    GERMAN_START,
    SEPA_CODE,
    SHORTEST_WRAPPED,
    SUBFIELD,
    free_text,
    joined_purpose,
    sepa_references,
)
from reconbench.readers.mt_sections import LINE_WIDTHS

Item = tuple[str, str]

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
_SEPA_ROLES = {"COAM+": "charges", "OAMT+": "original_amount", "IBAN+": "account", "BIC+": "bank"}
_SEPA_ROLES |= {"ABWA+": "ultimate_payer", "ABWE+": "ultimate_payee"}
_SEPA_VALUE = re.compile(f"({SEPA_CODE.pattern})")


class Field86(NamedTuple):
    """`coded` is the text in which /OCMT/ and /CHGS/ are sought, and `purpose` the running text."""

    narrative: str
    purpose: str
    coded: str
    items: list[Item]
    codes: Codes
    # Each code that the dialect lacks, as written, with its value.
    unknown: Iterable[Item]


def split_field(lines: str, dialects: Dialects) -> Field86:
    text = lines.replace("\n", "")
    if dialects.own_label and dialects.own_label.search(text):
        return _labelled(lines, text, dialects)
    start = dialects.own_subfields and dialects.own_subfields.match(text)
    if start := start or (text[:1] != "/" and GERMAN_START.match(text)) or None:
        return _numbered(text, start[1], dialects.subfields[start[1]])
    if "/" in text and len(parts := dialects.slash_code.split(text)) > 1:
        return _slashed(lines, text, parts, dialects.slash)
    return _labelled(lines, text, dialects)


def _running(lines: str, *, for_reading: bool = False) -> str:
    """A full line runs on in the next. Any other may have ended a word, and gets a space.

    `for_reading` leaves that out behind a long line, unless a number stands at the break.
    """
    if "\n" not in lines:
        return lines
    pieces = []
    for line, following in pairwise([*lines.split("\n"), ""]):
        runs_on = len(line) in LINE_WIDTHS or not following or " " in (line[-1:], following[0])
        if for_reading and len(line) >= SHORTEST_WRAPPED and not runs_on:
            runs_on = not _DIGIT.search(line.rpartition(" ")[2] + following.partition(" ")[0])
        pieces.append(line if runs_on else line + " ")
    return "".join(pieces).rstrip()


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
        items.append((role, value))
    purpose = _running(lines, for_reading=True) if len(text) < len(lines) else text
    unknown = _unknown_codes(unread, codes) if unread else ()
    return Field86(text, purpose, text, items, codes, unknown)


def _unknown_codes(text: str, codes: Codes) -> Iterator[Item]:
    for code, value in _ANY_CODE.findall(text):
        if code not in codes.roles:
            yield f"/{code}/", value


def _labelled(lines: str, text: str, dialects: Dialects) -> Field86:
    codes = dialects.labels
    items = []
    has_labels = dialects.own_label or ":" in text or "/" in text or "=" in text
    parts = dialects.label.split(_running(lines)) if has_labels else []
    for label, value in zip(parts[1::2], parts[2::2], strict=True):
        label = label.upper()
        role = codes.roles.get(label) or codes.roles.get(label.replace(" :", ":"), "other")
        if role != "text":
            value = _NEXT_LABEL.split(value.lstrip(), 1)[0]
        value = value.strip(" /,")
        items.append((role, value.partition(" ")[0] if role in ("bank", "reference") else value))

    def unknown() -> Iterator[Item]:
        yield from _unknown_codes(text, dialects.slash)
        for part in parts[::2]:
            yield from ((f"{label}:", value) for label, value in _ANY_LABEL.findall(part))

    narrative = free_text(lines) if len(text) < len(lines) else text
    return Field86(narrative, _running(lines, for_reading=True), text, items, codes, unknown())


def _numbered(text: str, separator: str, codes: Codes) -> Field86:
    if separator != "?":
        text = re.sub(re.escape(separator) + "(?=[0-9]{2})", "?", text)
    parts = SUBFIELD.split(text)
    # One Polish bank fills an empty subfield with this byte.
    values = {n: value.strip("\xff") for n, value in zip(parts[1::2], parts[2::2], strict=True)}
    items = [("reference", each) for each in sepa_references(text)]
    if leading := _LEADING_CODE.match(parts[0]):
        items.append(("transaction_code", leading[1]))
    roles, previous = codes.roles, ""
    for number in filter(values.__contains__, roles):
        role, value = roles[number], values[number]
        # Outside Germany, the bank may be given by its name.
        if role == "text" or (role == "bank" and separator != "?" and " " in value.strip()):
            continue
        if role == "name" and len(value) > 14 and is_whole_iban(value):
            items.insert(0, ("account", value))
        elif role in _JOINED and previous and _follows(number, previous, roles):
            before = items[-1][1]
            # Outside Germany, what follows a name that has ended is its address.
            is_cut = len(before) >= FULL_SUBFIELD or " " in (before[-1:], value[:1]) or not before
            if is_cut or separator == "?" or number in codes.own:
                items[-1] = role, before + value
        elif role != "account" or number in _ACCOUNTS or number in codes.own or _NUMBER(value):
            items.append((role, value))
            previous = number
    purpose = joined_purpose(
        each for each in zip(parts[1::2], parts[2::2], strict=True) if roles.get(each[0]) == "text"
    )
    if "+" in purpose and len(coded := _SEPA_VALUE.split(purpose)) > 1:
        pairs = zip(coded[1::2], coded[2::2], strict=True)
        items += [(_SEPA_ROLES[code], value) for code, value in pairs if code in _SEPA_ROLES]
    unknown = ((separator + n, value) for n, value in values.items() if n not in roles)
    return Field86(
        text, purpose, SUBFIELD.sub("", text) if "/" in text else "", items, codes, unknown
    )


def _follows(number: str, previous: str, roles: dict[str, str]) -> bool:
    between = range(int(previous), int(number) + 1)
    return len(between) > 1 and all(roles.get(f"{n:02}") == roles[number] for n in between)
