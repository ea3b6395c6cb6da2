"""The baselines. To add one, write a function from Books to an answer and list it here."""

from reconbench.errors import InputError
from reconbench.kinds.period.books import (
    Books,
    Closing,
    ItemsByKey,
    from_fields,
    link,
)
from reconbench.kinds.period.greedy import GREEDY, groups_by_reference
from reconbench.scoring.grader import Baseline, Row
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


def _true_links(task: Row) -> Prediction:
    answer = task["answer"]
    groups = [{"ledger": one["ledger"], "bank": one["bank"]} for one in answer["groups"]]
    return Prediction(None, answer={"groups": groups, "open": answer["open"]})


def _apply_rules(task: Row) -> Prediction:
    # Imported late: scoring alone needs no XML library.
    from reconbench.verifier.periods import read_period, settle

    try:
        fields = read_period(task["ledger"], task["statements"])
        return Prediction(None, answer=settle(fields, task["policy"]).answer)
    except InputError:
        return Prediction(None)


PERFECT_LINKS = Baseline(
    "The true groups and open items with no flags: the best of an engine that knows none",
    lambda train: lambda tasks: list(map(_true_links, tasks)),
    ceiling=True,
)
ORACLE = Baseline(
    "The verifier's rules on the files; perfect by construction",
    lambda train: lambda tasks: list(map(_apply_rules, tasks)),
    columns=("ledger", "statements", "policy"),
    ceiling=True,
)


BASELINES = {
    "silence": SILENCE,
    "statement-only": STATEMENT_ONLY,
    "one-sided": ONE_SIDED,
    "amount-and-date": AMOUNT_AND_DATE,
    "reference-only": REFERENCE_ONLY,
    "greedy": GREEDY,
    "perfect-links": PERFECT_LINKS,
    "oracle": ORACLE,
}
