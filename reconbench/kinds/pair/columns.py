"""The columns of a pair task. docs/datasets.md describes them."""

from typing import Any

from reconbench.storage.rows import (
    DIFFICULTY,
    ID,
    SIGNATURE,
    SPLIT,
    BadValueError,
    Column,
    all_are,
    is_day,
    json_object,
    list_of,
    one_of,
    require,
    text,
    tolerances,
)
from reconbench.task import WEEKDAYS
from reconbench.taxonomy import LABELS


def _policy(value: Any) -> dict[str, Any]:
    policy = tolerances(value)
    require(policy, "weekend", all_are(WEEKDAYS.__contains__), 'a list such as ["SAT"]')
    require(policy, "closed_days", all_are(is_day), 'a list such as ["2025-05-01"]')
    return policy


def _fields(value: Any) -> dict[str, Any]:
    fields = json_object(value)
    entries = fields.get("entries")
    if not isinstance(fields.get("ledger"), dict):
        raise BadValueError("must hold an object under ledger")
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise BadValueError("must hold a list of objects under entries")
    return fields


COLUMNS = (
    ID,
    SPLIT,
    DIFFICULTY,
    Column("ledger", "What was booked, as a message or a CSV row"),
    Column("statement", "What the bank reported; null when nothing arrived", nullable=True),
    Column("ledger_format", "The ledger's format"),
    Column("statement_format", "The statement's format, or null", nullable=True),
    Column("policy", "The account's tolerances and calendar, as JSON text", _policy, "json"),
    Column("label", "The answer", one_of(LABELS), verified=text, answers=True),
    Column(
        "faults",
        "Every injected fault, in the order of the rules",
        list_of(one_of(LABELS)),
        "texts",
        verified=list_of(text),
        answers=True,
    ),
    Column(
        "twin",
        "In contrast, the id of the same task with or without its fault",
        nullable=True,
        answers=True,
    ),
    Column("fields", "What the readers extract from both messages, as JSON text", _fields, "json"),
    SIGNATURE,
    # Unchecked, since users' files may have a column of this name already.
    Column(
        "layout",
        "shared, or held-out: laid out as no task of train is",
        lambda value: value,
        optional=True,
    ),
    Column(
        "decided_by",
        "The clauses without which the label would be another",
        list_of(text),
        "texts",
        answers=True,
        optional=True,
    ),
)
