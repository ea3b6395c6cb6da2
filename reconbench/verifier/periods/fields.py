"""Read a period task's texts into its `fields`, and compute its `signature`."""

import json
from collections.abc import Sequence
from hashlib import sha256

from reconbench.arguments import as_text
from reconbench.errors import InputError
from reconbench.readers import read_messages, syntax_of
from reconbench.readers.dialects import DialectSource
from reconbench.readers.file_options import FileOptions
from reconbench.readers.records import FileContents, Message
from reconbench.readers.tables.ledgers import period_rows
from reconbench.readers.tables.statements import read_statement_table, statement_likelihood
from reconbench.task import PeriodFields, SettledGroup, SettledItems
from reconbench.verifier.periods.lines import bank_lines, closing_date

_encode = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False).encode


def read_statement(text: str, dialect: DialectSource | None = None) -> FileContents:
    """Read one of a task's statements in detail, be it a message or a bank's table."""
    if syntax_of(as_text("text", text)) == "csv" and statement_likelihood(text):
        return read_statement_table(text, FileOptions())
    return read_messages(text, detailed=True, dialect=dialect)


def read_period(
    ledger: str,
    statements: Sequence[str],
    dialect: DialectSource | None = None,
    settled: Sequence[SettledGroup] | None = None,
) -> PeriodFields:
    """Read a task's ledger, and the statements of its one account.

    `dialect` is the policy's, and `settled` the task's, if they have one.
    """
    messages = [
        (f"statement-{number}", message)
        for number, text in enumerate(statements, 1)
        for message in read_statement(text, dialect).messages
    ]
    return with_settled(period_of(ledger, messages), settled)


def period_of(ledger: str, messages: Sequence[tuple[str, Message]]) -> PeriodFields:
    """Do as `read_period`, for named statements that have been read in detail."""
    rows = period_rows(ledger)
    for name, message in messages:
        if not message.is_statement:
            raise InputError(f"{name} is a payment ({message.type}), not a statement")
    accounts = {(message.account, message.currency) for _, message in messages}
    if len(accounts) != 1:
        raise InputError(f"a period has the statements of one account, not of {len(accounts)}")
    if (currency := accounts.pop()[1]) is None:
        raise InputError("the statements name no currency")
    lines = bank_lines(messages, currency, [row["id"] for row in rows])
    if (last_day := closing_date(message for _, message in messages)) is None:
        raise InputError("no statement has a closing balance with a date")
    return {"currency": currency, "closing_date": last_day, "rows": rows, "lines": lines}


def with_settled(fields: PeriodFields, groups: Sequence[SettledGroup] | None) -> PeriodFields:
    """Move the items of these groups out of `rows` and `lines`, and into `settled`."""
    if not groups:
        return fields
    rows = {row["id"]: row for row in fields["rows"]}
    lines = {line["id"]: line for line in fields["lines"]}
    try:
        settled: list[SettledItems] = [
            {
                "rows": list(map(rows.pop, group["ledger"])),
                "lines": list(map(lines.pop, group["bank"])),
                "flags": list(group["flags"]),
            }
            for group in groups
        ]
    except KeyError as error:
        cause = f"settled has the id {error} twice, on the wrong side, or for no row or line"
        raise InputError(cause) from None
    return {**fields, "rows": [*rows.values()], "lines": [*lines.values()], "settled": settled}


def period_signature(fields: PeriodFields) -> str:
    """Return the SHA-256 of all that a period says, whatever the ids and order of its items."""
    texts = [_encode([fields["currency"], fields["closing_date"]])]
    texts += _without_ids(fields)
    texts += sorted(
        _encode([_without_ids(group), group["flags"]]) for group in fields.get("settled", ())
    )
    return sha256("\n".join(texts).encode("ascii")).hexdigest()


def _without_ids(items: PeriodFields | SettledItems) -> list[str]:
    sides = (items["rows"], items["lines"])
    return [text for side in sides for text in sorted(_encode({**i, "id": None}) for i in side)]
