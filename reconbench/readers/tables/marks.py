"""Marks of direction, such as D and C, and the columns that hold them under any name."""

import re
from collections import Counter
from collections.abc import Callable

from reconbench.readers.tables.column_names import name_key
from reconbench.readers.tables.products import SAP
from reconbench.readers.tables.rows import ParsedTable

DEBIT, CREDIT, OUT, IN = "debit", "credit", "out", "in"
OPPOSITE = {DEBIT: CREDIT, CREDIT: DEBIT, OUT: IN, IN: OUT}

_WORDS = {
    DEBIT: "d dr db dt deb dbt dbit debit debits debited debet débit débito debito s soll debe "
    "dare wn borç дебет дт д 借 借方",
    CREDIT: "c cr ct cred crd cdt crdt credit credits credited crédit crédito credito k kredit h "
    "haben haber avere ma alacak кредит кт к 貸 貸方 贷 贷方",
    OUT: "- − -1 o p out outgoing outbound outflow paid pay payment sent spend spent withdrawal "
    "expense af aus ausgang ausgabe auszahlung belastung lastschrift zahlungsausgang send uit "
    "uttag utgift udgift otto uscita salida saída cargo sortie dépense wydatek obciążenie výdaj "
    "расход 出金 支出",
    IN: "+ +1 1 i r in incoming inbound inflow received receive receipt deposit income bij ein "
    "eingang einnahme einzahlung gutschrift zahlungseingang insättning inkomst indtægt pano "
    "entrata entrada ingreso abono entrée recette wpływ uznanie příjem приход 入金 收入",
}
_MEANINGS = {word: meaning for meaning, words in _WORDS.items() for word in words.split()}
# These may as well be a placeholder, a status or a customer's payment.
_VAGUE = frozenset(
    {*"-−1opir", "paid", "pay", "payment", "sent", "lastschrift", "gutschrift", "otto", "cargo"}
)
# And beside signed amounts these may be a status or a tax code.
_LETTERS = frozenset("cshk")
_CLEARED = re.compile(r"cl(?:ea)?r|reconcil", re.IGNORECASE)
_FREE_TEXT = ("narrative", "description", "type", "status")
_MOST_SPELLINGS = 12
_POSTING_KEYS = {"40": DEBIT, "50": CREDIT}
_SAGE_TYPES = {
    **dict.fromkeys(("BP", "PP", "PA", "SP", "VP", "CP"), OUT),
    **dict.fromkeys(("BR", "SR", "SA", "PR", "VR", "CR"), IN),
}

# What could be a mark in a language that we don't know.
_SHORT = re.compile(r"[^\W\d_]{1,4}|[^\w\s]{1,2}|[012]|[45]0").fullmatch
_SAYS_OTHERWISE = re.compile(
    r"stat(?:us|e)|cl(?:ea)?r|reconcil|approv|posted|open|offen|paid|bezahlt|dep(?:t|art)|abteil"
    r"|class|categ|kateg|cost|kost|cent(?:er|re)|proje[ck]t|team|unit|segment|region|country|land"
    r"|city|site|locat|branch|office|store|entity|compan|firm|mandant|bank|account|konto|user|owner"
    r"|author|clerk|name|customer|kunde|vendor|supplier|client|tax|vat|steuer|mwst|ust|rate|method"
    r"|channel|source|system|prio|lang|note|comment|memo|text|descr|tag|label|product|item|term"
    r"|period|month|quarter|year|qty|quantity|count|line|row|version|group|batch|^t/c$"
    r"|(?:\b|_)(?:by|id|no|nr)\b",
    re.IGNORECASE,
)
_NO_MARKS = re.compile(
    r"y|n|j|yes|no|ja|nein|oui|non|true|ok|open|done|paid|new|sepa|wire|ach|bacs|eft|card|cash"
    r"|inv|n/a|none|null|eu|uk|us|[-–—]"
).fullmatch


def plain_mark(written: str) -> str:
    return written.strip().lstrip("'").strip("().").casefold()


def meaning_of(written: str) -> str | None:
    """Return what a mark means. It may be spelt out, as in `D - Debit` or `Money out`."""
    mark = plain_mark(written)
    if mark in _MEANINGS:
        return _MEANINGS[mark]
    words = re.findall(r"\w+", mark.replace("money", "")) if len(mark) < 20 else []
    meanings = set(map(_MEANINGS.get, words))
    return meanings.pop() if len(meanings) == 1 else None


def meanings_in(table: ParsedTable, at: int) -> Callable[[str], str | None]:
    """Return the function that reads a column's marks. Some products have codes of their own."""
    if [at] == table.header.positions.get("posting_key"):
        return _POSTING_KEYS.get
    return _SAGE_TYPES.get if _holds_sage_types(table, at) else meaning_of


def _holds_sage_types(table: ParsedTable, at: int) -> bool:
    if table.kind.is_statement or name_key(table.header.cells[at]) not in ("type", "tp"):
        return False
    values = values_in(table, at).keys()
    return bool(values - {"CR"}) and values <= _SAGE_TYPES.keys()


def values_in(table: ParsedTable, at: int) -> Counter[str]:
    values = Counter(row[at].strip() for row in table.written)
    del values[""]
    return values


def marks_given(money_out: str | None) -> set[str]:
    return set(map(plain_mark, money_out.split(","))) if money_out else set()


def unknown_marks(table: ParsedTable) -> int | None:
    """Find an unread column that may give the direction, in marks that we don't know.

    It has two short values, or a single very short one, and neither they nor its name say
    what else it is.
    """
    used = {
        at for column, found in table.header.positions.items() if column != "type" for at in found
    }
    for at, name in enumerate(table.header.cells):
        if at in used or _SAYS_OTHERWISE.search(name):
            continue
        marks = set(map(plain_mark, values_in(table, at)))
        if not 0 < len(marks) <= 2 or not all(map(_SHORT, marks)) or all(map(_NO_MARKS, marks)):
            continue
        mark = min(marks)
        if len(marks) == 2 or (len(mark) <= 2 and mark not in ("0", "1")):
            return at
    return None


def mark_columns(table: ParsedTable, money_out: str | None) -> list[int]:
    """Return the column that is called a direction, and any other that holds such marks."""
    header, positions = table.header, table.header.positions
    used = {at for column, found in positions.items() if column not in _FREE_TEXT for at in found}
    columns = [at for at in positions.get("direction", []) if values_in(table, at)]
    is_signed = any(row["amount"][0] == "-" for row in table.rows)
    if header.product and columns:
        return columns
    if header.product is SAP and (is_signed or "posting_key" in positions):
        # Its document and account types look like marks.
        return [] if is_signed else positions["posting_key"]
    for at, name in enumerate(header.cells):
        values = Counter[str]() if at in used else values_in(table, at)
        if not 0 < len(values) <= _MOST_SPELLINGS:
            continue
        marks = set(map(plain_mark, values))
        is_named = not columns and not marks.isdisjoint(marks_given(money_out))
        is_named = is_named or (not is_signed and _holds_sage_types(table, at))
        # Signs and a product's own ways say more than a vague word does.
        is_overruled = (is_signed or header.product) and marks & _VAGUE
        if is_named or (not is_overruled and _holds_marks(name, values, is_signed)):
            columns.append(at)
    return columns


def _holds_marks(name: str, values: Counter[str], is_signed: bool) -> bool:
    meanings = {value: meaning for value in values if (meaning := meaning_of(value))}
    is_pure = len(meanings) == len(values)
    if any(OPPOSITE[meaning] in meanings.values() for meaning in meanings.values()):
        is_mostly = sum(map(values.__getitem__, meanings)) * 2 >= values.total()
        return is_pure or (is_mostly and not is_signed)
    marks = set(map(plain_mark, values))
    is_vague = marks <= _VAGUE or (marks <= _LETTERS and (is_signed or _CLEARED.search(name)))
    return is_pure and not is_vague
