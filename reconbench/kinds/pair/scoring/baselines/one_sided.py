"""The faults that show without comparing the two sides. Everything else goes to a person."""

from collections.abc import Sequence

from reconbench import taxonomy
from reconbench.kinds.pair.scoring.field_values import date_of
from reconbench.scoring.grader import Baseline, Row
from reconbench.scoring.predictions import Prediction
from reconbench.task import WEEKDAYS, Policy, Record


def _is_closed(record: Record, policy: Policy) -> bool:
    day = date_of(record["value_date"])
    closed = {*policy["weekend"], *policy["closed_days"]}
    return day is not None and bool(closed & {WEEKDAYS[day.weekday()], day.isoformat()})


def _answer(task: Row, sides: Sequence[str]) -> str:
    # Imported late: scoring alone needs no XML library.
    from reconbench.verifier.pairs.case import impossible_values

    entries = task["fields"]["entries"]
    if "statement" in sides and not entries:
        return taxonomy.MISSING_MESSAGE
    records = {"ledger": [task["fields"]["ledger"]], "statement": entries}
    seen = [record for side in sides for record in records[side]]
    if any(map(impossible_values, seen)):
        return taxonomy.FIELD_CORRUPTION
    if any(_is_closed(record, task["policy"]) for record in seen):
        return taxonomy.VALUE_DATE_MISMATCH
    return taxonomy.ESCALATE


def _reading(description: str, *sides: str) -> Baseline:
    return Baseline(
        description,
        lambda train: lambda tasks: [Prediction(_answer(task, sides)) for task in tasks],
        columns=("fields", "policy"),
        trivial=True,
    )


LEDGER_ONLY = _reading(
    "Names an impossible value or a closed value date in the ledger, and escalates the rest",
    "ledger",
)
STATEMENT_ONLY = _reading("The same for the statement, and names a missing one", "statement")
BOTH = _reading("Those two together; it never compares the sides", "ledger", "statement")
