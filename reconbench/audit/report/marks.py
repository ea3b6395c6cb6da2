"""Finds the verifier's evidence in the wire text, where values are spelled in the format's way."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from reconbench.verifier import Evidence

Span = tuple[int, int]
# A stretch of text, and 0 for plain, 1 for inside a cited entry, 2 for a cited value.
Segment = tuple[str, int]

_MT_ENTRY = re.compile(r"^:61:.*?(?=^:6[1-5][A-Z]?:|^-\}?\s*$|\Z)", re.MULTILINE | re.DOTALL)
_XML_ENTRY = re.compile(r"<Ntry>.*?</Ntry>", re.DOTALL)
_DATE = re.compile(r"(\d\d)(\d\d)-(\d\d)-(\d\d)")
_AMOUNT = re.compile(r"-?(\d+)(?:\.(\d*?)0*)?")
# A value may be wrapped, or go on in the next subfield.
_BREAK = r"(?:\r?\n|\?\d\d|1/)*"


def entry_spans(statement: str) -> list[Span]:
    """Where each of `fields["entries"]` stands. A batch's transactions share their entry's span."""
    spans = [found.span() for found in _MT_ENTRY.finditer(statement)]
    for found in _XML_ENTRY.finditer(statement):
        spans += [found.span()] * max(1, found[0].count("<TxDtls>"))
    return spans


def _pattern(field: str | None, value: str) -> str:
    if field == "value_date" and (day := _DATE.fullmatch(value)):
        return f"{value}|(?:{day[1]})?{day[2]}{day[3]}{day[4]}"
    if field in ("amount", "original_amount", "charges") and (amount := _AMOUNT.fullmatch(value)):
        fraction = f"[.,]{amount[2]}0*" if amount[2] else "(?:[.,]0*|(?=<))"
        return rf"(?<![\d.]){amount[1]}{fraction}(?!\d)"
    letters = {"&": "&(?:amp;)?", "'": "(?:'|&apos;)", '"': '(?:"+|&quot;)', " ": r"\s*"}
    return _BREAK.join(letters.get(letter) or re.escape(letter) for letter in value)


def _find(text: str, within: Span, field: str | None, values: Iterable[str]) -> Iterator[Span]:
    for value in filter(str.strip, values):
        yield from (
            one.span() for one in re.compile(_pattern(field, value)).finditer(text, *within)
        )


def _segments(text: str, entries: Sequence[Span], values: Sequence[Span]) -> list[Segment]:
    edges = sorted({0, len(text), *(edge for span in (*entries, *values) for edge in span)})

    def level(at: int) -> int:
        if any(start <= at < end for start, end in values):
            return 2
        return int(any(start <= at < end for start, end in entries))

    return [(text[start:end], level(start)) for start, end in pairwise(edges)]


def mark_ledger(ledger: str, evidence: Sequence[Evidence]) -> list[Segment]:
    values: list[Span] = []
    for one in evidence:
        value = one.ledger_value or ""
        each = value.split(", ") if one.field == "references" else [value]
        values += _find(ledger, (0, len(ledger)), one.field, each)
    return _segments(ledger, [], values)


def mark_statement(statement: str, evidence: Sequence[Evidence]) -> list[Segment]:
    spans = entry_spans(statement)
    entries: list[Span] = []
    values: list[Span] = []
    for one in evidence:
        if one.entry is not None and one.entry < len(spans):
            entries.append(spans[one.entry])
            values += _find(statement, spans[one.entry], one.field, [one.statement_value or ""])
    return _segments(statement, entries, values)
