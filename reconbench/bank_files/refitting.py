"""What the groups of a user's period show about how to read its lines."""

from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal
from typing import Any

from reconbench.bank_files.bank_spellings import (
    account_doubt,
    comparable_account,
    may_undo,
    paid_on_behalf,
)
from reconbench.readers.dialects import Dialects
from reconbench.readers.money import total
from reconbench.readers.records import quoted
from reconbench.task import BankLine, LedgerRow, Record
from reconbench.verifier.periods.results import ExplainedGroup, Reconciliation

_MOST_ROWS = 50
_MOST_WARNINGS = 20


def _members(
    report: Reconciliation,
) -> Iterator[tuple[ExplainedGroup, list[LedgerRow], list[BankLine]]]:
    rows = {row["id"]: row for row in report["rows"]}
    lines = {line["id"]: line for line in report["lines"]}
    for group in report["groups"]:
        yield group, [rows[id] for id in group["ledger"]], [lines[id] for id in group["bank"]]


def refit(report: Reconciliation, hints: Mapping[str, Record], dialects: Dialects) -> bool:
    """Change the lines in place, and say whether any changed. `hints` are by a line's id."""
    has_changed = False
    for group, rows, lines in _members(report):
        is_short = "AMOUNT_MISMATCH" in group["flags"] or "DUPLICATE" in group["flags"]
        changes: list[dict[str, Any]] = [{} for _ in lines]
        if is_short:
            stated = [hints.get(line["id"], {}).get("stated_charges") for line in lines]
            is_explained = total(filter(None, stated)) == -Decimal(group["difference"])
            for line, change, charges in zip(lines, changes, stated, strict=True):
                if charges and is_explained:
                    change["charges"] = charges
                elif len(rows) <= _MOST_ROWS and _is_return(line, rows, dialects):
                    change["type"] = "return"
        for line, change in zip(lines, changes, strict=True):
            if len(rows) <= _MOST_ROWS:
                change |= _party(line, rows, hints.get(line["id"], {}))
            line.update(change)  # type: ignore[typeddict-item]
            has_changed = has_changed or bool(change)
    return has_changed


def _is_return(line: BankLine, rows: list[LedgerRow], dialects: Dialects) -> bool:
    amount = Decimal(line["amount"])
    if line["type"] != "payment" or any(amount * Decimal(row["amount"]) > 0 for row in rows):
        return False
    paid = (Decimal(row["amount"]) for row in rows)
    is_against = may_undo(amount, total(row["amount"] for row in rows))
    is_against = is_against or any(may_undo(amount, each) for each in paid)
    return is_against and dialects.words.speaks_of_a_return(line["narrative"] or "")


def _party(line: BankLine, rows: list[LedgerRow], hints: Record) -> dict[str, str | None]:
    theirs, ultimate = line["party_account"], hints.get("ultimate_party")
    if not theirs:
        return {}
    changes: dict[str, str | None] = {}
    accounts = [row["party_account"] for row in rows if row["party_account"]]
    if accounts and theirs not in accounts:
        forms = [comparable_account(ours, theirs) for ours in accounts]
        form = next((each for each in forms if each in accounts), forms[0])
        changes = {"party_account": form} if form != theirs else {}
        if hints.get("names_own_account") and form not in accounts:
            changes = {"party_account": None}
    for row in rows if ultimate else ():
        if paid_on_behalf(row["party"] or "", row["party_account"], theirs, ultimate or ""):
            changes["party"] = ultimate or ""
    return changes


def doubts(report: Reconciliation, own: Collection[str]) -> list[str]:
    """What speaks against a group that has no flag."""
    found = []
    settled: dict[str, LedgerRow] = {}
    for group, rows, lines in _members(report):
        if group["flags"]:
            continue
        settled |= {row["reference"]: row for row in rows if row["reference"]}
        accounts = {row["party_account"] for row in rows}
        for line in lines if None not in accounts and len(accounts) <= _MOST_ROWS else ():
            if line["amount"][0] == "-" and line["type"] == "payment":
                theirs, text = line["party_account"], line["narrative"] or ""
                known = [
                    *line["references"],
                    *(row["reference"] or "" for row in rows[:_MOST_ROWS]),
                ]
                against = [
                    account_doubt(each, theirs, text, known, own)
                    for each in sorted(filter(None, accounts))
                ]
                if all(against):
                    found.append(f"{line['id']}: {against[0]}")
    bank_only = {item["id"] for item in report["open"] if item["reason"] == "BANK_ONLY"}
    for line in report["lines"] if bank_only else ():
        for row in filter(
            None, map(settled.get, line["references"] if line["id"] in bank_only else ())
        ):
            if may_undo(Decimal(line["amount"]), Decimal(row["amount"])):
                reference = quoted(row["reference"] or "")
                found.append(
                    f"{line['id']}: this fee is large enough to be a return of {reference}"
                )
    more = len(found) - _MOST_WARNINGS
    return found[:_MOST_WARNINGS] + [f"and {more:,} more such doubts"] * (more > 0)
