"""The baselines of period tasks. Those of one rule are here, and the others have modules.

To add one, write a function from Books to an answer and list it in BASELINES.
"""

from collections.abc import Callable
from typing import Any

from reconbench.kinds.period.books import Answer, Books, ItemsByKey, books_of, link
from reconbench.kinds.period.greedy import greedy_answer, groups_by_reference
from reconbench.kinds.period.learner import learner_answer
from reconbench.registry import Row
from reconbench.scoring.grader import Baseline


def _statement_only(books: Books) -> Answer:
    return {"open": books.left_open(line for line in books.lines if line.is_banks_own)}


def _one_sided(books: Books) -> Answer:
    """Leave open only rows that can't have been paid, since most late rows were paid too."""
    unpaid = (row for row in books.rows if row.type == "unpriced" or row.day > books.closing_day)
    return {"open": [*books.left_open(unpaid), *_statement_only(books)["open"]]}


def _by_reference(books: Books) -> Answer:
    return {"groups": [link(group) for group in groups_by_reference(books)]}


def _by_amount_and_date(books: Books) -> Answer:
    priced = (row for row in books.rows if row.type != "unpriced")
    free, groups = ItemsByKey(priced, lambda row: [row.amount]), []
    for line in books.lines:
        if row := next(free.between(line.amount, *books.window_of(line)), None):
            free.take(row)
            groups.append(link([row, line]))
    return {"groups": groups}


def _true_links(task: Row) -> Answer:
    answer = task["answer"]
    groups = [{"ledger": one["ledger"], "bank": one["bank"]} for one in answer["groups"]]
    return {"groups": groups, "open": answer["open"]}


def _on_books(description: str, rule: Callable[[Books], Answer], **facts: Any) -> Baseline:
    def answer(task: Row) -> Answer:
        return rule(books_of(task))

    return Baseline.from_rule(description, answer, columns=("fields", "policy"), **facts)


BASELINES = {
    "silence": Baseline.from_rule(
        "Leaves every item to a person", lambda task: {"groups": [], "open": []}, trivial=True
    ),
    "statement-only": _on_books(
        "Calls fee and interest lines BANK_ONLY", _statement_only, trivial=True
    ),
    "one-sided": _on_books(
        "Does what statement-only does, and leaves open the rows that have no rate or are dated "
        "after the last statement",
        _one_sided,
        trivial=True,
    ),
    "amount-and-date": _on_books(
        "Links each line to the oldest row of its amount in the window", _by_amount_and_date
    ),
    "reference-only": _on_books("Links the rows and lines that share a reference", _by_reference),
    "greedy": _on_books(
        "Applies rules in turn, oldest item first: reference; party and amount; sums; fees and "
        "discounts; amount alone. Gives flags and reasons, and leaves ties to a person. It weighs "
        "no evidence against a match",
        greedy_answer,
    ),
    "learner": _on_books(
        "Learns each party's payer and a flat rate with a fixed charge from the settled groups, "
        "and then does as greedy does",
        learner_answer,
        only_with="settled",
    ),
    "perfect-links": Baseline.from_rule(
        "The true groups and open items with no flags, which is the best that an engine without "
        "flags can do",
        _true_links,
        ceiling=True,
    ),
}
