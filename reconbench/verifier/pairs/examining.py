"""All that `verify` asks of a task's two texts, from one reading of each."""

from pathlib import Path
from typing import NamedTuple

from reconbench.readers import read_messages, without_details
from reconbench.readers.dialects import DialectSource
from reconbench.readers.records import Message
from reconbench.task import Fields
from reconbench.verifier.pairs.fields import fields_of
from reconbench.verifier.validation import examine_message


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

    def examine(text: str, dialect: DialectSource | None) -> tuple[list[Message], list[str]]:
        if not validate:
            return read_messages(text, dialect=dialect).messages, []
        contents, _, problems = examine_message(
            text, xsd_dir=xsd_dir, second_opinion=second_opinion
        )
        if dialect is not None:
            return read_messages(text, dialect=dialect).messages, problems
        return without_details(contents).messages, problems

    payments, ledger_problems = examine(ledger, None)
    statements, statement_problems = ([], []) if statement is None else examine(statement, dialect)
    formats = payments[0].format, statements[0].format if statements else None
    return Examined(fields_of(payments, statements), formats, (ledger_problems, statement_problems))
