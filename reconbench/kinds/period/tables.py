"""Rows and lines as CSV: the `fields` view, and the copies for engines that read no MT."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from reconbench.task import BankLine, LedgerRow

_LINE_COLUMNS = (
    *("id", "value_date", "amount", "charges", "currency", "party", "party_account"),
    *("references", "narrative", "type"),
)


def _csv(columns: Sequence[str], items: Iterable[Mapping[str, Any]]) -> str:
    out = io.StringIO()
    writer = csv.DictWriter(out, columns, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    writer.writerows(items)
    return out.getvalue()


def _flat(line: BankLine) -> dict[str, Any]:
    return {**line, "references": " | ".join(line["references"])}


def lines_csv(lines: Iterable[BankLine], currency: str) -> str:
    return _csv(_LINE_COLUMNS, (_flat(line) | {"currency": currency} for line in lines))


def _compact(columns: Sequence[str], items: Sequence[Mapping[str, Any]]) -> str:
    used = [name for name in columns if name == "id" or any(item.get(name) for item in items)]
    return _csv(used, items).rstrip("\n")


def compact_rows(rows: Sequence[LedgerRow], currency: str) -> str:
    """Without the account's own currency, and without columns that are empty throughout."""
    shown = [{**row, "currency": None} if row["currency"] == currency else row for row in rows]
    return _compact(list(LedgerRow.__annotations__), shown)


def compact_lines(lines: Sequence[BankLine]) -> str:
    shown = [_flat(line) | ({"type": None} if line["type"] == "payment" else {}) for line in lines]
    return _compact(_LINE_COLUMNS, shown)
