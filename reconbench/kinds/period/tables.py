"""A period's fields as text: for the `fields` view, the desk, and engines that read no MT."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from reconbench.task import BankLine, LedgerRow, PeriodPolicy, SettledGroup, SettledItems

_LINE_COLUMNS = (
    *("id", "value_date", "amount", "charges", "currency", "party", "party_account"),
    *("references", "narrative", "type"),
)


def every_item(fields: Mapping[str, Any]) -> tuple[list[LedgerRow], list[BankLine]]:
    """Return all rows and all lines: the settled ones, and then those to place."""
    parts = [*fields.get("settled", ()), fields]
    rows, lines = ([item for part in parts for item in part[side]] for side in ("rows", "lines"))
    return rows, lines


def settled_csv(groups: Iterable[SettledGroup]) -> str:
    """Return the settled groups as the file that `reconcile --settled` reads."""
    items = (
        {"group": number, "id": id, "flags": " ".join(group["flags"])}
        for number, group in enumerate(groups, 1)
        for id in (*group["ledger"], *group["bank"])
    )
    return _csv(("group", "id", "flags"), items)


def policy_line(policy: Mapping[str, Any], *, with_dialect: bool = True) -> str:
    absent = {key for key in PeriodPolicy.__optional_keys__ if key not in policy}
    left_out = absent if with_dialect else {*absent, "dialect"}
    keys = [key for key in PeriodPolicy.__annotations__ if key not in left_out]
    return json.dumps({key: policy[key] for key in keys})


def account_line(fields: Mapping[str, Any]) -> str:
    return f"Account in {fields['currency']}; last closing balance on {fields['closing_date']}."


def lines_csv(lines: Iterable[BankLine], currency: str) -> str:
    """Return the lines as CSV, with every column."""
    return _csv(_LINE_COLUMNS, (_flat(line) | {"currency": currency} for line in lines))


def compact_rows(rows: Sequence[LedgerRow], currency: str) -> str:
    """Return the rows as CSV, without the account's own currency and without empty columns."""
    shown = [{**row, "currency": None} if row["currency"] == currency else row for row in rows]
    return _compact(list(LedgerRow.__annotations__), shown)


def compact_lines(lines: Sequence[BankLine]) -> str:
    """Return the lines as CSV, without the type `payment` and without empty columns."""
    shown = [_flat(line) | ({"type": None} if line["type"] == "payment" else {}) for line in lines]
    return _compact(_LINE_COLUMNS, shown)


def compact_settled(groups: Iterable[tuple[int, SettledItems]], currency: str) -> str:
    """Return numbered settled groups as two tables, which the column `group` joins."""
    rows: list[Any] = []
    lines: list[Any] = []
    for number, group in groups:
        verdict = {"group": number, "flags": " ".join(group["flags"])}
        rows += [{**row, **verdict} for row in group["rows"]]
        lines += [{**line, **verdict} for line in group["lines"]]
    return (
        f"Settled lines:\n{compact_lines(lines)}\n\nSettled rows:\n{compact_rows(rows, currency)}"
    )


def _flat(line: BankLine) -> dict[str, Any]:
    return {**line, "references": " | ".join(line["references"])}


def _compact(columns: Sequence[str], items: Sequence[Mapping[str, Any]]) -> str:
    columns = ("group", *columns, "flags")
    used = [name for name in columns if name == "id" or any(item.get(name) for item in items)]
    return _csv(used, items).rstrip("\n")


def _csv(columns: Sequence[str], items: Iterable[Mapping[str, Any]]) -> str:
    out = io.StringIO()
    writer = csv.DictWriter(out, columns, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    writer.writerows(items)
    return out.getvalue()
