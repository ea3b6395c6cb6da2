"""A dialect's TOML file. docs/dialects.md describes the keys."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from reconbench.arguments import as_path
from reconbench.errors import InputError
from reconbench.storage.jsonl import StrPath
from reconbench.storage.toml import line_of, parse_toml

DialectSource = StrPath | Mapping[str, Any]
Pairs = tuple[tuple[str, str], ...]

LAYOUTS = ("slash", "subfields", "labels")
ROLES = (
    *("name", "account", "bank", "party", "payee", "payer", "payee_account", "payer_account"),
    *("ultimate_payee", "ultimate_payer", "reference", "text", "description", "transaction_code"),
    *("return_reason", "charges", "original_amount", "other"),
)
KINDS = ("fee", "interest", "return")
_WORDS = tuple(f"{kind}_words" for kind in KINDS)
_KEYS = ("layout", "separator", *ROLES, *KINDS, *_WORDS, "reasons")
_LARGEST_FILE = 2**18

_SHAPES = {
    "slash": (r"[^/\s]{1,35}", 'a code without its slashes, such as "NAME"'),
    "subfields": ("[0-9]{2}", 'two digits, such as "32"'),
    "labels": (r"(?=.*[^\W\d_]).{2,35}", 'a label as the bank writes it, such as "NAAM:"'),
}


@dataclass(frozen=True)
class DialectFile:
    """Codes with their roles, transaction codes and words with their kinds, and reasons."""

    layout: str | None
    separators: str
    roles: Pairs
    kinds: Pairs
    words: Pairs
    reasons: Pairs


class _KeyFaultError(Exception):
    def __init__(self, key: str, cause: str) -> None:
        self.key, self.cause = key, cause


def read_dialect(source: DialectSource) -> DialectFile:
    """From a TOML file, or from its content as a dict."""
    path, text = None, ""
    if isinstance(source, Mapping):
        table = source
    else:
        path = as_path("dialect", source)
        try:
            with path.open("rb") as file:
                data = file.read(_LARGEST_FILE + 1)
        except OSError as error:
            raise InputError(f"the dialect can't be read: {error.strerror}", path) from None
        if len(data) > _LARGEST_FILE:
            raise InputError("is too large for a dialect, which is a small TOML file", path)
        table, text = parse_toml(data, path)
    try:
        return _dialect(table)
    except _KeyFaultError as fault:
        cause = fault.cause if path else f"dialect: {fault.cause}"
        raise InputError(cause, path, line_of(text, [fault.key]) if fault.key else None) from None


def _dialect(table: Mapping[str, Any]) -> DialectFile:
    for key in table:
        if key not in _KEYS:
            near = get_close_matches(str(key), _KEYS, 1)
            hint = f"did you mean {near[0]}?" if near else f"the keys are {', '.join(_KEYS)}"
            raise _KeyFaultError(str(key), f"unknown key {key!r:.40}; {hint}")
    layout, choices = table.get("layout"), '"slash", "subfields" or "labels"'
    if layout is not None and layout not in LAYOUTS:
        raise _KeyFaultError("layout", f"layout must be {choices}, not {layout!r:.40}")
    separators = _texts(table, "separator")
    if separators and layout != "subfields":
        raise _KeyFaultError("separator", 'a separator needs layout = "subfields"')
    if not all(re.fullmatch(r"[^\w\s]", each) for each in separators):
        raise _KeyFaultError("separator", 'a separator is one sign, such as "?" or "~"')
    roles = _codes(table, ROLES, layout)
    if roles and layout is None:
        role = roles[0][1]
        raise _KeyFaultError(role, f"{role} is a code of field 86, so give a layout: {choices}")
    for code, role in roles:
        shape, wanted = _SHAPES[layout or ""]
        if not re.fullmatch(shape, code):
            raise _KeyFaultError(role, f"{role} must be {wanted}, not {code!r:.40}")
    words = tuple((word, kind) for kind in KINDS for word in _texts(table, f"{kind}_words"))
    for word, kind in words:
        if not any(map(str.isalnum, word)):
            raise _KeyFaultError(f"{kind}_words", f"{word!r:.40} is no word")
    kinds, reasons = _codes(table, KINDS, None), _reasons(table)
    if not (roles or kinds or words or reasons or separators):
        raise _KeyFaultError("", 'the dialect names no code; give one such as fee = "N808"')
    return DialectFile(layout, "".join(separators), roles, kinds, words, reasons)


def _texts(table: Mapping[str, Any], key: str) -> list[str]:
    value = table.get(key, [])
    values = value if isinstance(value, list | tuple) else [value]
    for each in values:
        if not isinstance(each, str) or not each.strip():
            wanted = "text in quotes, or a list of such"
            raise _KeyFaultError(key, f"{key} must be {wanted}, not {each!r:.40}")
    return [each.strip() for each in values]


def _codes(table: Mapping[str, Any], keys: tuple[str, ...], layout: str | None) -> Pairs:
    meanings: dict[str, str] = {}
    for key in filter(keys.__contains__, table):
        for written in _texts(table, key):
            code = written.strip("/") if layout == "slash" else written.upper()
            if meanings.setdefault(code, key) != key:
                raise _KeyFaultError(key, f"{written!r:.40} is under {meanings[code]} already")
    return tuple(meanings.items())


def _reasons(table: Mapping[str, Any]) -> Pairs:
    reasons = table.get("reasons", {})
    if not isinstance(reasons, Mapping):
        raise _KeyFaultError("reasons", 'reasons must be a table, with lines such as 901 = "AC01"')
    for key, value in reasons.items():
        if key in _KEYS:
            raise _KeyFaultError(key, f"{key} stands under [reasons]; move it above that line")
        if not isinstance(value, str):
            raise _KeyFaultError(str(key), f"a reason must be text in quotes, not {value!r:.40}")
    return tuple((str(key), value) for key, value in reasons.items())
