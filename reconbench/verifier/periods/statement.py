"""Draw up the reconciliation statement of a settled period, from its items and two balances."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple, cast

from reconbench.readers.money import EXACT, plain, total
from reconbench.verifier.periods.items import Period, PeriodItem
from reconbench.verifier.periods.results import (
    ExplainedGroup,
    ExplainedItem,
    Reconciliation,
    ReconciliationStatement,
)

# The terms of each part in their order, with their captions. results.py says what each holds.
_TERMS = {
    "bank": {
        "deposits_in_transit": "deposits in transit",
        "outstanding_payments": "outstanding payments",
    },
    "books": {
        "bank_credits": "interest and refunds, to book",
        "bank_debits": "fees and interest, to book",
        "declared_charges": "charges within payments, to book",
        "allowances": "discounts and allowed differences, to book",
        "booked_later": "rows that the books date after the period",
        "settled_differences": "differences in settled groups, to book",
    },
    "unexplained": {
        "flagged_groups": "differences in flagged groups",
        "bank_receipts": "unmatched receipts at the bank",
        "bank_payments": "unmatched payments at the bank",
        "ledger_receipts": "unmatched receipts in the books",
        "ledger_payments": "unmatched payments in the books",
    },
}
# Captions for a part's balance, its adjusted balance, and its sum if it has no balance.
_SIDES = {
    "bank": ("Bank's closing balance", "Adjusted bank balance", "Net amount in transit"),
    "books": ("Books' balance", "Adjusted books' balance", "Net amount to book"),
}


class StatementLine(NamedTuple):
    """A line as it is printed. A term's caption starts with its sign, as "plus" or "less"."""

    caption: str
    amount: str
    is_term: bool = False


def term_of(item: ExplainedItem) -> str | None:
    """Name the term that holds an open item. A row with no rate, or of a later day, is in none."""
    if item["amount"] is None or (item["side"] == "ledger" and item["age"] < 0):
        return None
    is_payment = item["amount"][0] == "-"
    if item["reason"] == "OUTSTANDING":
        return "outstanding_payments" if is_payment else "deposits_in_transit"
    if item["reason"] == "BANK_ONLY":
        return "bank_debits" if is_payment else "bank_credits"
    return f"{item['side']}_{'payments' if is_payment else 'receipts'}"


def statement_of(
    period: Period, groups: Sequence[ExplainedGroup], open_items: Sequence[ExplainedItem]
) -> ReconciliationStatement:
    """Return the statement's terms. `set_balances` adds the balances, where they are known."""
    items = {item.id: item for item in (*period.rows, *period.lines)}
    sums: dict[str, int] = defaultdict(int)
    for group in groups:
        for term, amount in _group_terms(group, items, period.closing_day):
            sums[term] += amount
    for each in open_items:
        if name := term_of(each):
            item = items[each["id"]]
            # A row that the bank lacks leaves the bank's side short of the books'.
            sums[name] += -item.amount if name.startswith("ledger") else item.amount - item.charges

    def terms(part: str) -> dict[str, str]:
        return {term: period.text(sums[term]) for term in _TERMS[part]}

    unexplained = period.text(sum(sums[term] for term in _TERMS["unexplained"]))
    later = [row.amount for row in period.rows if row.day > period.closing_day]
    statement = {
        "bank": {"balance": None, **terms("bank"), "adjusted": None},
        "books": {"balance": None, **terms("books"), "adjusted": None},
        "unexplained": {**terms("unexplained"), "untraced": None, "total": unexplained},
        "later_rows": period.text(sum(later)),
        "notes": [],
    }
    return cast(ReconciliationStatement, statement)


def _group_terms(
    group: ExplainedGroup, items: Mapping[str, PeriodItem], closing_day: int
) -> Iterator[tuple[str, int]]:
    """Yield the terms that make up a group's lines, as booked, less its rows of the period."""
    difference = charges = later = 0
    for name in group["bank"]:
        difference += items[name].amount
        charges += items[name].charges
    for name in group["ledger"]:
        row = items[name]
        difference -= row.amount
        later += row.amount if row.day > closing_day else 0
    if group["flags"]:
        yield "flagged_groups", difference - charges + later
    elif difference or charges or later:
        yield from (
            ("allowances", difference),
            ("declared_charges", -charges),
            ("booked_later", later),
        )


def sum_of(statement: ReconciliationStatement, part: str) -> Decimal:
    """Add up the terms of one part, without its balance."""
    return total(_amounts(statement, part)[term] for term in _TERMS[part])


def _amounts(statement: ReconciliationStatement, part: str) -> Mapping[str, str]:
    return cast("Mapping[str, Mapping[str, str]]", statement)[part]


def set_balances(
    statement: ReconciliationStatement, bank: Decimal | None, books: Decimal | None, currency: str
) -> None:
    """Enter the two balances at the period's end, and what follows from them."""
    if bank is not None:
        statement["bank"]["balance"] = plain(bank, currency)
        bank = EXACT.add(bank, sum_of(statement, "bank"))
        statement["bank"]["adjusted"] = plain(bank, currency)
    if books is not None:
        statement["books"]["balance"] = plain(books, currency)
        books = EXACT.add(books, sum_of(statement, "books"))
        statement["books"]["adjusted"] = plain(books, currency)
    if bank is not None and books is not None:
        difference = EXACT.subtract(bank, books)
        untraced = EXACT.subtract(difference, sum_of(statement, "unexplained"))
        statement["unexplained"]["total"] = plain(difference, currency)
        statement["unexplained"]["untraced"] = plain(untraced, currency)


def statement_parts(report: Reconciliation) -> list[list[StatementLine]]:
    """Return the three parts as they are printed. The last line of each is the sum of the rest."""
    statement, parts = report["statement"], []
    for part, (first, adjusted, net) in _SIDES.items():
        amounts = _amounts(statement, part)
        if amounts["balance"] is None:
            last = StatementLine(net, plain(sum_of(statement, part), report["currency"]))
        else:
            last = StatementLine(adjusted, amounts["adjusted"])
        balance = StatementLine(first, amounts["balance"] or "not given")
        parts.append([balance, *_term_lines(statement, part), last])
    terms = list(_term_lines(statement, "unexplained"))
    untraced, whole = statement["unexplained"]["untraced"], statement["unexplained"]["total"]
    if untraced and Decimal(untraced):
        terms.append(_term_line("a difference that no item explains", untraced))
    heading = [StatementLine("Why the two sides differ", "")] if terms else []
    return [*parts, [*heading, *terms, StatementLine("Unexplained (bank less books)", whole)]]


def _term_lines(statement: ReconciliationStatement, part: str) -> Iterator[StatementLine]:
    for term, caption in _TERMS[part].items():
        amount = _amounts(statement, part)[term]
        # A reader looks for the bank's two terms even when they are nil.
        if term == "outstanding_payments":
            yield StatementLine(f"less {caption}", amount.lstrip("-"), is_term=True)
        elif Decimal(amount) or part == "bank":
            yield _term_line(caption, amount)


def _term_line(caption: str, amount: str) -> StatementLine:
    sign = "less" if amount[0] == "-" else "plus"
    return StatementLine(f"{sign} {caption}", amount.lstrip("-"), is_term=True)
