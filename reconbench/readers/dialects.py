"""Dialects say how banks write what the formats leave open: parties, fees and returns.

Users' files are read with the dialects in seeds/dialects/, and with a user's own laid over them
(docs/dialects.md). A task is read with dialects only if its recipe names one, because its `fields`
must not change when a dialect learns a code.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, lru_cache
from itertools import groupby
from typing import Any

from reconbench.arguments import as_path
from reconbench.errors import InputError
from reconbench.readers.kind_words import KindWords, find_reason
from reconbench.resources import SEEDS
from reconbench.storage.jsonl import StrPath
from reconbench.storage.toml import line_of, parse_toml
from reconbench.task import Record

DialectSource = StrPath | Mapping[str, Any]
Pairs = tuple[tuple[str, str], ...]

_LAYOUTS = ("slash", "subfields", "labels")
_ROLES = (
    *("name", "account", "bank", "party", "payee", "payer", "payee_account", "payer_account"),
    *("ultimate_payee", "ultimate_payer", "reference", "text", "description", "transaction_code"),
    *("return_reason", "charges", "original_amount", "other"),
)
_KINDS = ("fee", "interest", "return")
_WORDS = tuple(f"{kind}_words" for kind in _KINDS)
_KEYS = ("layout", "separator", *_ROLES, *_KINDS, *_WORDS, "reasons")
_LARGEST_FILE = 2**18

_SHAPES = {
    "slash": (r"[^/\s]{1,35}", 'a code without its slashes, such as "NAME"'),
    "subfields": ("[0-9]{2}", 'two digits, such as "32"'),
    "labels": (r"(?=.*[^\W\d_]).{2,35}", 'a label as the bank writes it, such as "NAAM:"'),
}


@dataclass(frozen=True)
class DialectFile:
    """A file's codes with their roles, its transaction codes and words by kind, and its reasons."""

    layout: str | None = None
    separators: str = ""
    roles: Pairs = ()
    kinds: Pairs = ()
    words: Pairs = ()
    reasons: Pairs = ()


_NO_DIALECT = DialectFile()


class Codes:
    """What the codes of one layout mean. Of two codes with one role, the earlier is preferred."""

    def __init__(self, bundled: DialectFile, own: DialectFile = _NO_DIALECT) -> None:
        self.roles = dict(own.roles)
        # A number means different things at different banks, so there a user's role replaces ours.
        replaced = set(self.roles.values()) if own.layout == "subfields" else ()
        for code, role in bundled.roles:
            if role not in replaced:
                self.roles.setdefault(code, role)
        self.kinds = dict(bundled.kinds)
        self.reasons = dict(bundled.reasons + own.reasons)
        self.own = frozenset(code for code, _ in own.roles)


class Dialects:
    """The bundled dialects, with a user's own laid over them."""

    def __init__(self, own: DialectFile = _NO_DIALECT) -> None:
        by_layout = {each.layout: each for each in _bundled()}
        self.slash, self.labels = (
            Codes(by_layout[layout], own if own.layout == layout else _NO_DIALECT)
            for layout in ("slash", "labels")
        )
        numbered = {sign: each for each in _bundled() for sign in each.separators}
        self.subfields = {sign: Codes(each) for sign, each in numbered.items()}
        self.own_subfields = None
        if own.layout == "subfields":
            signs = own.separators or "?"
            self.subfields |= {
                sign: Codes(numbered.get(sign, numbered["~"]), own) for sign in signs
            }
            self.own_subfields = re.compile(f"[0-9A-Z ]{{0,12}}([{re.escape(signs)}])[0-9]{{2}}")

        self.slash_code = re.compile(f"/({_any_of(self.slash.roles)})(?=/)")
        self.label = _label_pattern(self.labels.roles)
        self.own_label = _label_pattern(self.labels.own) if self.labels.own else None

        self.own_kinds = dict(own.kinds)
        self.kinds = dict(by_layout[None].kinds) | self.own_kinds
        self.words = KindWords(by_layout[None].words + own.words)
        self._own_words = KindWords(own.words) if own.words else None

    def mark_by_text(self, entry: Record, text: str) -> None:
        """Mark an entry by a text that a payer may have typed.

        Payers write "Ruecklastschrift" when they make up for one, and "tax return". So their text
        marks a return only with a reason code beside the word, or by a word of the user's dialect.
        """
        if self._own_words:
            mark(entry, self._own_words.kind_in(text))
        reason = find_reason(text)
        if reason and (entry["reversal"] or self.words.kind_in(text) == "return"):
            mark(entry, "return")
            entry["return_reason"] = entry["return_reason"] or reason[0]


def mark(entry: Record, kind: str | None) -> None:
    """Mark an entry as a return, a fee or interest.

    The first mark holds, but a return outranks a fee, because no rule looks at a fee line again.
    """
    if kind == "return":
        entry["reversal"] = entry["returned"] = True
        entry["fee"] = entry["interest"] = False
    elif kind and not (entry["fee"] or entry["interest"] or entry["reversal"]):
        entry[kind] = entry["kind_by_dialect"] = True


_laid_over = lru_cache(maxsize=8)(Dialects)
_by_content: dict[str, Dialects] = {}


def dialects_with(own: DialectSource | None) -> Dialects:
    """Return the bundled dialects, under the user's own if there is one."""
    if own is None:
        return _laid_over()
    if not isinstance(own, Mapping):
        return _laid_over(read_dialect(own))
    # A recipe's table comes with every task, and is checked once.
    if (content := repr(own)) not in _by_content:
        _by_content.clear()
        _by_content[content] = _laid_over(read_dialect(own))
    return _by_content[content]


@cache
def _bundled() -> list[DialectFile]:
    return [read_dialect(path) for path in sorted((SEEDS / "dialects").glob("*.toml"))]


def _any_of(codes: Iterable[str]) -> str:
    """Return a pattern that prefers the longest code. Grouping by first letter makes it quick."""
    in_order = sorted(codes, key=lambda code: (code[0], -len(code), code))
    return "|".join(
        f"{re.escape(first)}(?:{'|'.join(re.escape(code[1:]) for code in group)})"
        for first, group in groupby(in_order, key=lambda code: code[0])
    )


def _label_pattern(labels: Iterable[str]) -> re.Pattern[str]:
    """Return a pattern for any label that starts a word and ends one."""
    ends = r"(?:(?<!\w)|(?!\w))"
    return re.compile(rf"(?<![^\W_])({_any_of(labels)}){ends}".replace("\\:", " ?:"), re.IGNORECASE)


class _KeyFaultError(Exception):
    def __init__(self, key: str, cause: str) -> None:
        self.key, self.cause = key, cause


def read_dialect(source: DialectSource) -> DialectFile:
    """Read and check a dialect's TOML file, or its content as a dict."""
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
    if layout is not None and layout not in _LAYOUTS:
        raise _KeyFaultError("layout", f"layout must be {choices}, not {layout!r:.40}")
    separators = _texts(table, "separator")
    if separators and layout != "subfields":
        raise _KeyFaultError("separator", 'a separator needs layout = "subfields"')
    if not all(re.fullmatch(r"[^\w\s]", each) for each in separators):
        raise _KeyFaultError("separator", 'a separator is one sign, such as "?" or "~"')
    roles = _codes(table, _ROLES, layout)
    if roles and layout is None:
        role = roles[0][1]
        raise _KeyFaultError(role, f"{role} is a code of field 86, so give a layout: {choices}")
    for code, role in roles:
        shape, wanted = _SHAPES[layout or ""]
        if not re.fullmatch(shape, code):
            raise _KeyFaultError(role, f"{role} must be {wanted}, not {code!r:.40}")
    words = tuple((word, kind) for kind in _KINDS for word in _texts(table, f"{kind}_words"))
    for word, kind in words:
        if not any(map(str.isalnum, word)):
            raise _KeyFaultError(f"{kind}_words", f"{word!r:.40} is no word")
    kinds, reasons = _codes(table, _KINDS, None), _reasons(table)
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
