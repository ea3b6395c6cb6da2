"""Baselines of one rule, or none. They give no flags, and leave the rest to a person."""

from reconbench.kinds.period.scoring.baselines.books import (
    Books,
    Closing,
    ItemsByKey,
    from_fields,
    link,
)
from reconbench.kinds.period.scoring.baselines.references import groups_by_reference
from reconbench.scoring.grader import Baseline
from reconbench.scoring.predictions import Prediction

SILENCE = Baseline(
    "Leaves every item to a person",
    lambda train: lambda tasks: [Prediction(None, answer={"groups": [], "open": []})] * len(tasks),
    trivial=True,
)


def _statement_only(books: Books) -> Closing:
    return {"open": books.left_open(line for line in books.lines if line.is_banks_own)}


def _one_sided(books: Books) -> Closing:
    """Most rows of the last days have been paid all the same, so calling them open would lose."""
    unpaid = (row for row in books.rows if row.type == "unpriced" or row.day > books.closing_day)
    return {"open": [*books.left_open(unpaid), *_statement_only(books)["open"]]}


def _by_reference(books: Books) -> Closing:
    return {"groups": [link(group) for group in groups_by_reference(books)]}


def _by_amount_and_date(books: Books) -> Closing:
    priced = (row for row in books.rows if row.type != "unpriced")
    free, groups = ItemsByKey(priced, lambda row: [row.amount]), []
    for line in books.lines:
        if row := next(free.between(line.amount, *books.window_of(line)), None):
            free.take(row)
            groups.append(link([row, line]))
    return {"groups": groups}


STATEMENT_ONLY = from_fields(
    "Calls fee and interest lines BANK_ONLY", _statement_only, trivial=True
)
ONE_SIDED = from_fields(
    "As statement-only, and leaves open the rows with no rate, or dated after the last statement",
    _one_sided,
    trivial=True,
)
REFERENCE_ONLY = from_fields("Links the rows and lines that share a reference", _by_reference)
AMOUNT_AND_DATE = from_fields(
    "Links each line to the oldest row of its amount in the window", _by_amount_and_date
)
