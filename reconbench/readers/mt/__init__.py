"""Hands each MT message of a text to its reader. Without a header, the fields tell the type."""

from collections.abc import Iterator
from itertools import chain, groupby

from reconbench.errors import InputError
from reconbench.readers.mt.fields import Block, Field, blocks
from reconbench.readers.mt.payments import PAYMENT_TYPES, read_payment
from reconbench.readers.mt.statements import STATEMENT_TYPES, StatementReader
from reconbench.readers.records import FileContents, WarningKind

_STATEMENT_TAGS = frozenset({"61", "60F", "60M", "62F", "62M", "34F", "28C"})


def read_mt(text: str, contents: FileContents) -> None:
    statements = StatementReader(contents)
    for block in blocks(text, contents):
        for at, (kind, fields) in enumerate(_typed_runs(block)):
            is_continued = block.is_continued and not at
            if not is_continued:
                statements.close()
            if kind is None or kind in STATEMENT_TYPES:
                statements.read(kind, fields)
            elif is_continued:
                continue  # These are a statement's fields, quoted in a message of another type.
            elif kind in PAYMENT_TYPES:
                read_payment(kind, block.uetr, fields, contents)
            else:
                warning = f"an MT{kind} is left out: that type is not read"
                contents.warn(WarningKind.SKIPPED_MESSAGE, fields[0][2], warning)
    statements.close()


def _typed_runs(block: Block) -> Iterator[tuple[str | None, list[Field]]]:
    """Yield each payment or run of statements with its type, which is None for a bare statement."""
    kind, _, fields, _ = block
    if not fields:
        return
    if kind in PAYMENT_TYPES:
        yield from ((kind, message) for message in _messages(fields))
    elif kind:
        yield kind, fields
    elif (tags := {field[0] for field in fields}) & {"32A", "32B"}:
        for kind, messages in groupby(_messages(fields), _untyped_kind):
            if kind is None:  # Only their reader can tell a field 20 from wrapped text.
                yield None, list(chain.from_iterable(messages))
            else:
                yield from ((kind, message) for message in messages)
    elif tags & _STATEMENT_TAGS or block.is_continued:
        yield None, fields
    else:
        raise InputError("these fields make neither a statement nor a payment", line=fields[0][2])


def _messages(fields: list[Field]) -> Iterator[list[Field]]:
    """Split the fields before each field 20, or before the 15A that leads it."""
    start = 0
    for at in range(1, len(fields)):
        tag = fields[at][0]
        if tag == "15A" or (tag == "20" and fields[at - 1][0] != "15A"):
            yield fields[start:at]
            start = at
    yield fields[start:]


def _untyped_kind(message: list[Field]) -> str | None:
    tags, line = {field[0] for field in message}, message[0][2]
    # A field 20 with no payment's field behind it is an entry's wrapped text, such as a time.
    if tags & _STATEMENT_TAGS or tags <= {"20", "86", "NS"}:
        return None
    numbers = {tag[:2] for tag in tags}
    if tags & {"15A", "30V"}:
        return "300"
    if "58" in numbers:
        return "202"
    if "59" in numbers or "23B" in tags:
        return "103"
    if "25" not in numbers:
        raise InputError("the message has no header, and its fields fit no known type", line=line)
    if numbers & {"50", "56"}:
        return "910"
    if "52" not in numbers:  # An MT910 must have 50a or 52a.
        return "900"
    raise InputError(
        "without a header this advice could be a debit (MT900) or a credit (MT910); "
        "put it between {2:O900}{4: and -}, or {2:O910}{4: and -}",
        line=line,
    )
