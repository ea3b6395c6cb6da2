"""Read a pair task's wire text into its `fields`, and compute its `signature`."""

import json
from hashlib import sha256
from json.encoder import encode_basestring_ascii as _string
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from reconbench.arguments import as_text
from reconbench.errors import InputError
from reconbench.readers import read_messages, without_details
from reconbench.readers.dialects import DialectSource
from reconbench.readers.records import ENTRY_KEYS, Message
from reconbench.task import Fields, Record
from reconbench.verifier.pairs.postings import leg_on_account

_encode = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False).encode
_FIRST_VALUES = itemgetter(*sorted(ENTRY_KEYS)[:9])
_LAST_VALUES = itemgetter(*sorted(ENTRY_KEYS)[9:])


def read_ledger(text: str) -> Record:
    """Return the record of one payment message or CSV row. An MT300 gives its bought leg."""
    return _ledger_record(read_messages(as_text("ledger", text)).messages)


def _ledger_record(messages: list[Message]) -> Record:
    records: list[Record] = []
    for message in messages:
        if message.is_statement:
            raise InputError(f"the ledger is a statement ({message.type}), not a payment")
        records += message.records
    if len(records) != 1:
        raise InputError(f"a task's ledger holds one record, not {len(records)}")
    return records[0]


def read_fields(
    ledger: str, statement: str | None, *, dialect: DialectSource | None = None
) -> Fields:
    """Read both sides of a task. A corrupt value stays as written; unreadable text is an error.

    `dialect`, a TOML file or its content as a dict, is the one that the statement is written in.
    """
    ours = read_messages(as_text("ledger", ledger)).messages
    if statement is None:
        return _fields_of(ours, [])
    return _fields_of(
        ours, read_messages(as_text("statement", statement), dialect=dialect).messages
    )


def _fields_of(ledger: list[Message], statements: list[Message]) -> Fields:
    """Do as `read_fields`, for messages that have been read already."""
    record = _ledger_record(ledger)
    entries: list[Record] = []
    currency = None
    for message in statements:
        if not message.is_statement:
            raise InputError(f"the statement is a payment ({message.type}), not a statement")
        entries += message.records
        currency = currency or message.currency
    if statements and record["format"] == "MT300":
        currency = currency or (entries[0]["currency"] if entries else None)
        record = leg_on_account(record, currency, entries)
    return {"ledger": record, "entries": entries}


def signature(fields: Fields) -> str:
    """Return the SHA-256 of the records that the readers gave, as docs/rules.md specifies it."""
    lines = [_encode(fields["ledger"]), *sorted(map(_entry_line, fields["entries"]))]
    return sha256("\n".join(lines).encode("ascii")).hexdigest()


def _entry_line(entry: Record) -> str:
    """Write an entry as JSON with sorted keys. `json` would take three times as long."""
    amount, name, account, charges, bic, currency, fee, rate, text = _FIRST_VALUES(entry)
    original, its_currency, references, reversal, servicer, status, day = _LAST_VALUES(entry)
    return (
        f'{{"amount":{"null" if amount is None else _string(amount)},'
        f'"beneficiary":{"null" if name is None else _string(name)},'
        f'"beneficiary_account":{"null" if account is None else _string(account)},'
        f'"charges":{"null" if charges is None else _string(charges)},'
        f'"counterparty":{"null" if bic is None else _string(bic)},'
        f'"currency":{"null" if currency is None else _string(currency)},'
        f'"fee":{"true" if fee else "false"},'
        f'"fx_rate":{"null" if rate is None else _string(rate)},'
        f'"narrative":{"null" if text is None else _string(text)},'
        f'"original_amount":{"null" if original is None else _string(original)},'
        f'"original_currency":{"null" if its_currency is None else _string(its_currency)},'
        f'"references":[{",".join(map(_string, references))}],'
        f'"reversal":{"true" if reversal else "false"},'
        f'"servicer_reference":{"null" if servicer is None else _string(servicer)},'
        f'"status":{_string(status)},'
        f'"value_date":{"null" if day is None else _string(day)}}}'
    )


class Examined(NamedTuple):
    """`formats` and `problems` are the ledger's and then the statement's."""

    fields: Fields
    formats: tuple[str, str | None]
    problems: tuple[list[str], list[str]]


def examine_pair(
    ledger: str,
    statement: str | None,
    *,
    validate: bool = True,
    xsd_dir: Path | None = None,
    second_opinion: bool = False,
    dialect: DialectSource | None = None,
) -> Examined:
    """Return what `read_fields`, `detect_format` and `validate_message` give, from one parse.

    An InputError with a `path` is about a schema, and any other about a text that can't be read.
    """
    # Validation loads lxml, which scoring stored fields can do without.
    from reconbench.verifier.validation import examine_message

    def examine(text: str, dialect: DialectSource | None) -> tuple[list[Message], list[str]]:
        if not validate:
            return read_messages(text, dialect=dialect).messages, []
        contents, _, problems = examine_message(
            text, xsd_dir=xsd_dir, second_opinion=second_opinion, dialect=dialect
        )
        if dialect is not None:
            return read_messages(text, dialect=dialect).messages, problems
        return without_details(contents).messages, problems

    payments, ledger_problems = examine(ledger, None)
    statements, statement_problems = ([], []) if statement is None else examine(statement, dialect)
    formats = payments[0].format, statements[0].format if statements else None
    return Examined(
        _fields_of(payments, statements), formats, (ledger_problems, statement_problems)
    )
