"""MT940 in a user's own dialect, whose file docs/dialects.md describes.

The readers interpret that file too. This does so separately, so the gate can compare the two.
"""

import re
from collections.abc import Mapping
from functools import partial
from textwrap import wrap
from typing import Any

from reconbench.errors import InputError
from reconbench.generator.sampling.draw import Draw
from reconbench.generator.sampling.names import SHORTEST_CUT
from reconbench.generator.writers import mt940
from reconbench.generator.writers.spelling import NameField
from reconbench.generator.writers.statement import (
    BankAccount,
    Dialect,
    FieldShares,
    Printed,
    Statement,
    Transaction,
    WrittenStatement,
)

OWN = "own"

_CODE_KEYS = ("reference", "name", "account", "bank", "text", "return_reason")
_CODES = {
    "slash": r"[A-Z][A-Z0-9]{1,8}",
    "subfields": r"[0-9]{2}",
    "labels": r"[A-Za-z][A-Za-z0-9 .]{0,14}:",
}
# A longer line of labels might be read as running on in the next.
_LABELS_LINE = 54

# Swift's network carries no other sign, so a bank with another separator sends files.
_SWIFT_SIGNS = "/-?:().,'+"

Codes = dict[str, Any]


def writable_part(table: Mapping[str, Any]) -> Codes:
    """Return the keys of a dialect file that can be written, each with its code or subfields."""
    layout = table.get("layout")
    if not isinstance(layout, str) or layout not in _CODES or "text" not in table:
        raise InputError(
            f"to be written, a dialect needs a layout ({', '.join(_CODES)}) and a code for text"
        )
    part: Codes = {"layout": layout}
    for key in (*_CODE_KEYS, "fee", "return"):
        given = table.get(key, [])
        codes = list(given) if isinstance(given, list | tuple) else [given]
        if not all(isinstance(code, str) for code in codes):
            raise InputError(f"{key} must be text or a list of texts, not {given!r:.80}")
        if key not in _CODE_KEYS:
            shape = r"[NF][A-Z0-9]{3}" + (r"|[0-9]{3}" if layout == "subfields" else "")
            codes = [code for code in codes if re.fullmatch(shape, code)]
        elif wrong := [code for code in codes if not re.fullmatch(_CODES[layout], code)]:
            raise InputError(f"{key} = {wrong[0]!r:.80} can't be written in the layout {layout}")
        if codes and not (layout == "subfields" and key == "return_reason"):
            runs_on = layout == "subfields" and key in ("name", "text") and len(codes) > 1
            part[key] = codes if runs_on else codes[0]
    if layout == "subfields" and "separator" in table:
        part["separator"] = _first_separator(table["separator"])
    return part


def _first_separator(given: object) -> str:
    first = next(iter(given), "?") if isinstance(given, list | tuple) else given
    sign = first.strip() if isinstance(first, str) else ""
    if not (re.fullmatch(r"[^\w\s]", sign) and sign.isprintable()):
        raise InputError(f'a separator is one visible sign, such as "?" or "~", not {first!r:.80}')
    return sign


def _values(
    codes: Codes,
    account: BankAccount,
    payment: Transaction,
    shown: Printed,
    reference: str,
    purpose: str,
) -> dict[str, str]:
    """Return the values that the dialect has codes for, in the order in which they are written."""
    if reference and "reference" not in codes:
        purpose = f"{reference} {purpose}"
    values = {
        "reference": reference,
        "return_reason": payment.return_reason,
        "name": account.spelling.name(payment.party),
        "account": payment.party_account,
        "bank": payment.party_bank,
        "text": purpose,
    }
    values = {key: value for key, value in values.items() if value and key in codes}
    if sign := codes.get("separator"):
        # Before two digits, the sign would start a subfield.
        mark, stand_in = re.compile(re.escape(sign) + "(?=[0-9]{2})"), "." if sign == "-" else "-"
        values = {key: mark.sub(stand_in, value) for key, value in values.items()}
    if "reference" in values:
        shown.add_reference(values["reference"])
    shown.party, shown.party_account = values.get("name"), values.get("account")
    shown.party_bank = values.get("bank")
    return values


def _subfields(codes: list[str] | str, key: str, value: str) -> str:
    """Spread a value over subfields. A text breaks between words, so references stay whole."""
    if isinstance(codes, str):
        return f"?{codes}{value}"
    if key == "name":
        parts = [value[:SHORTEST_CUT], value[SHORTEST_CUT:]]
    else:
        parts = wrap(value, SHORTEST_CUT - 1, break_long_words=False, break_on_hyphens=False)
        parts[len(codes) - 1 :] = [" ".join(parts[len(codes) - 1 :])]
        # A full subfield runs on in the next, unless a space ends it.
        parts[:-1] = [part + " " * (len(part) >= SHORTEST_CUT) for part in parts[:-1]]
    return "".join(f"?{code}{part}" for code, part in zip(codes, parts, strict=False) if part)


def _labelled(codes: Codes, values: dict[str, str]) -> str:
    lines = [""]
    for key, value in values.items():
        item = f"{codes[key]} {value}"
        if len(lines[-1]) + len(item) < _LABELS_LINE:
            lines[-1] = f"{lines[-1]} {item}".lstrip()
        else:
            lines += wrap(item, _LABELS_LINE, break_on_hyphens=False)
    return "\n".join(filter(None, (line.lstrip(" :-") for line in lines)))


def _field_86(
    codes: Codes,
    account: BankAccount,
    payment: Transaction,
    shown: Printed,
    reference: str,
    purpose: str,
) -> tuple[str, str]:
    values = _values(codes, account, payment, shown, reference, purpose)
    if codes["layout"] == "slash":
        text = "".join(f"/{codes[key]}/{value}" for key, value in values.items())
        return "", text + mt940.amount_codes(account, payment, shown)
    details = mt940.original_details(account, payment, shown)
    if codes["layout"] == "labels":
        return details, _labelled(codes, values)
    parts = sorted(_subfields(codes[key], key, value) for key, value in values.items())
    return details, shown.entry.code.german[:3] + "".join(parts)


def _write(codes: Codes, draw: Draw, statement: Statement) -> WrittenStatement:
    for entry in statement.entries:
        if code := codes.get(entry.code.type):
            part = {"german": code} if code.isdigit() else {"mt": code}
            entry.code = entry.code._replace(**part)
    separator = codes.get("separator", "?")
    if separator not in _SWIFT_SIGNS:
        statement.account.delivery = "file"
    return mt940.writer(partial(_field_86, codes), separator)(draw, statement)


def own_dialect(codes: Codes) -> Dialect:
    """Return the dialect that writes these codes, which are a file's `writable_part`."""
    widths = (35,)
    if codes["layout"] == "subfields":
        widths = (SHORTEST_CUT if isinstance(codes.get("name"), str) else 2 * SHORTEST_CUT,)
    name, account, bank = (100 * (key in codes) for key in ("name", "account", "bank"))
    return Dialect(
        OWN,
        partial(_write, codes),
        NameField(widths, punctuation=codes["layout"] == "subfields"),
        FieldShares(name, account, bank, conversion=70),
        mt940.draw_style,
        declares_charges=codes["layout"] == "slash",
        codes=codes,
    )
