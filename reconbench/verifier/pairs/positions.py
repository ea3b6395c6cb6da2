"""Locate a task's fields in its two texts, and the values that decide its label."""

from collections.abc import Iterable, Iterator
from typing import TypedDict

from reconbench.readers.dialects import DialectSource
from reconbench.readers.excerpts import Excerpt, Excerpts, Span, merged
from reconbench.readers.positions import locate
from reconbench.verifier.pairs.case import Evidence
from reconbench.verifier.pairs.fields import read_fields
from reconbench.verifier.references import whole_at

Positions = dict[str, list[Span]]


class FieldPositions(TypedDict):
    """For each record of `Fields`, the (start, end) of each value in its text.

    The keys are the record's, `direction`, and `record` for the whole. A wrapped value has
    several spans, and one that the text lacks has no key.
    """

    ledger: Positions
    entries: list[Positions]


def locate_fields(
    ledger: str, statement: str | None, *, dialect: DialectSource | None = None
) -> FieldPositions:
    """Return the positions of what `read_fields` reads from the same texts."""
    ours, theirs = _located(ledger, statement, dialect)
    return {"ledger": _positions(ours), "entries": list(map(_positions, theirs))}


def deciding_spans(
    ledger: str,
    statement: str | None,
    evidence: Iterable[Evidence],
    *,
    dialect: DialectSource | None = None,
) -> tuple[list[Span], list[Span]]:
    """Return the spans to mark in the ledger and in the statement, in order and not overlapping."""
    ours, theirs = _located(ledger, statement, dialect)
    in_ledger: list[Span] = []
    in_statement: list[Span] = []
    for each in evidence:
        for value in each.decided_by:
            entry, field = value["entry"], value["field"]
            found, spans = (ours, in_ledger) if entry is None else (theirs[entry], in_statement)
            parts: Iterable[Excerpt] = found.get(field, [])
            if field == "references" and each.statement_value:
                parts = _occurrences(each.statement_value, found)
            spans += (span for part in parts for span in part.spans())
    return merged(in_ledger), merged(in_statement)


def _located(
    ledger: str, statement: str | None, dialect: DialectSource | None
) -> tuple[Excerpts, list[Excerpts]]:
    """Return the excerpts of the ledger record and of each entry."""
    record = read_fields(ledger, statement)["ledger"]
    (ours,) = locate(ledger)
    if record["format"] == "MT300" and record["amount"].startswith("-"):  # The sold leg.
        for key in ("amount", "currency", "direction"):
            other = "original_" + key
            ours[key], ours[other] = ours.get(other, []), ours.get(key, [])
    ours.pop("original_direction", None)
    return ours, [] if statement is None else locate(statement, dialect)


def _positions(found: Excerpts) -> Positions:
    return {key: [span for part in parts for span in part.spans()] for key, parts in found.items()}


def _occurrences(reference: str, found: Excerpts) -> Iterator[Excerpt]:
    """Yield each place where an entry carries the reference whole, wrapped or not."""
    for key in ("references", "servicer_reference", "narrative"):
        for part in found.get(key, []):
            for text in (part, part.without("\n")):
                yield from (text[at : at + len(reference)] for at in whole_at(text.text, reference))
