"""A task as it is stored: one row of a dataset. docs/data-format.md describes each column."""

from typing import Any, TypedDict

from reconbench.errors import InputError

FORMAT_VERSION = 1

SPLITS = ("train", "validation", "test", "contrast")
LEDGER_FORMATS = ("MT103", "MT202", "MT300", "pacs.008", "pacs.009", "INTERNAL")
STATEMENT_FORMATS = ("MT940", "MT950", "camt.053", "camt.054")
WEEKDAYS = ("MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN")

Record = dict[str, Any]


def check_split(split: str) -> str:
    if split not in SPLITS:
        raise InputError(f"there is no split {split!r}; the splits are {', '.join(SPLITS)}")
    return split


class Policy(TypedDict):
    """One account's tolerances, as decimal strings, and its calendar."""

    amount_tolerance: str
    fx_tolerance: str
    weekend: list[str]
    closed_days: list[str]


class Fields(TypedDict):
    """What the verifier's readers extract from the two messages."""

    ledger: Record
    entries: list[Record]


class Task(TypedDict):
    """A ledger record, a statement and a policy, with their label."""

    id: str
    split: str
    difficulty: float
    ledger: str
    statement: str | None
    ledger_format: str
    statement_format: str | None
    policy: Policy
    label: str
    faults: list[str]
    twin: str | None
    fields: Fields
    signature: str
