"""Lets a table's running balance settle its signs, fees and statuses."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from itertools import pairwise

from reconbench.errors import InputError
from reconbench.readers.money import EXACT, negated, plain
from reconbench.readers.records import WarningKind, quoted
from reconbench.readers.tables.rows import NOT_BOOKED, Cells, ParsedTable
from reconbench.readers.tables.summaries import Role

# A row, and how far the running balance moves with it.
Step = tuple[Cells, Decimal]

_IS_NET = re.compile(r"net|netto", re.IGNORECASE).match


def balance_steps(table: ParsedTable) -> list[list[Step]]:
    """Return the steps of the running balance, downward and upward as far as the dates allow."""
    rows = [row for row in table.rows if row.get("balance")]
    openings = [
        opening
        for each in table.summaries
        if each.role is Role.OPENING and (opening := each.values.get("balance")) is not None
    ]
    found = []
    for run, start in ((rows, openings[:1]), (rows[::-1], openings[-1:])):
        if run and _day(run[0]) <= _day(run[-1]):
            balances = [*start, *(Decimal(row["balance"]) for row in run)]
            moves = [EXACT.subtract(after, before) for before, after in pairwise(balances)]
            found.append(list(zip(run[len(run) - len(moves) :], moves, strict=True)))
    return found


def _day(row: Cells) -> str:
    return row.get("booking_date") or row["value_date"]


def best_reading(table: ParsedTable, readings: Sequence[Callable[[Cells], Decimal]]) -> int | None:
    """Return the first of the readings that explain the most steps, if that is over half."""
    best, most = None, 0
    runs = [[step for step in steps if amount_of(step[0])] for steps in balance_steps(table)]
    for at, reading in enumerate(readings):
        for steps in runs:
            explained = sum(reading(row) == move for row, move in steps)
            if explained > max(most, len(steps) // 2):
                best, most = at, explained
    return best


def amount_of(row: Cells) -> Decimal:
    return Decimal(row["amount"])


def against_amount(row: Cells) -> Decimal:
    return Decimal(row["amount"]).copy_negate()


def turn(table: ParsedTable, column: str) -> None:
    """Give a column the opposite signs."""
    for row in table.rows:
        if row.get(column) and Decimal(row[column]):
            row[column] = negated(row[column])
    for each in table.summaries:
        if column in each.values:
            each.values[column] = each.values[column].copy_negate()


def sign_by_balance(table: ParsedTable) -> bool:
    """Sign amounts that have no sign, if the running balance falls by some. Say whether it did."""
    fitting = [
        steps
        for steps in balance_steps(table)
        if steps and all(move.copy_abs() == amount_of(row) for row, move in steps)
    ]
    if not fitting or any(all(move >= 0 for _, move in steps) for steps in fitting):
        return False
    steps = fitting[0]
    if len(steps) < len(table.rows):
        signed = {id(row) for row, _ in steps}
        rows = zip(table.lines, table.rows, strict=True)
        raise InputError(
            "no amount has a sign. The running balance shows that some are payments, but not "
            "which way this row goes. Add a row 'Opening balance' with the balance before it, or "
            f"if all are payments, add: {table.header.option('debit', 'amount')}",
            line=next(line for line, row in rows if id(row) not in signed),
        )
    for row, move in steps:
        row["amount"] = negated(row["amount"]) if move < 0 else row["amount"]
    return True


def add_fees(table: ParsedTable) -> None:
    """Take a column of fees off the amounts, unless they hold it already. It becomes `charges`."""
    positions, mapped = table.header.positions, table.header.options.columns
    column = next((each for each in ("fee", "charges") if each in positions), None)
    rows = [row for row in table.rows if column and row[column] and Decimal(row[column])]
    if not (column and rows):
        return
    # Some banks write a fee with a minus, and a fee that is paid back with the other sign.
    usual = 1 if 2 * sum(row[column][0] == "-" for row in rows) < len(rows) else -1

    def fee_of(row: Cells) -> Decimal:
        return EXACT.multiply(Decimal(row[column] or 0), usual)

    def with_fee(row: Cells) -> Decimal:
        return EXACT.subtract(amount_of(row), fee_of(row))

    is_extra = None if column in mapped else _fee_is_extra(table, fee_of, with_fee)
    name = quoted(table.header.name(column))
    if is_extra is None:
        is_extra = column == "fee"
        if is_extra and column not in mapped:
            table.contents.warn(
                WarningKind.DOUBTFUL_ENTRY,
                table.header.line,
                f"no balance shows whether the amounts hold the fees under {name}, so these are "
                f"taken off. If that is right, add {table.header.option('fee', column)}, and if "
                f"not, {table.header.option('charges', column)}",
            )
    elif is_extra:
        text = f"the fees under {name} are taken off the amounts, as the table's own figures show"
        table.contents.warn(WarningKind.ASSUMPTION, table.header.line, text)
    table.has_all_amounts = table.has_all_amounts and not is_extra
    for row, line in zip(table.rows, table.lines, strict=True):
        if is_extra and row.get("net") and abs(Decimal(row["net"])) != abs(with_fee(row)):
            text = f"the net amount is {row['net']}, but amount and fee give {plain(with_fee(row))}"
            table.contents.warn(WarningKind.DOUBTFUL_ENTRY, line, text)
    for row in rows:
        fee, is_only_a_fee = fee_of(row), not amount_of(row)
        if is_extra:
            row["amount"] = plain(with_fee(row))
        row["charges"] = plain(fee) if fee > 0 and not is_only_a_fee else ""
        if is_extra and is_only_a_fee:
            row["type"] = "fee"


def _fee_is_extra(
    table: ParsedTable, fee_of: Callable[[Cells], Decimal], with_fee: Callable[[Cells], Decimal]
) -> bool | None:
    """Tell by the running balance, or by a column of net or gross amounts."""
    votes: Counter[bool] = Counter()
    shown = [(row, Decimal(row["net"])) for row in table.rows if row.get("net")]
    for row, move in (*shown, *(step for steps in balance_steps(table) for step in steps)):
        if fee_of(row) and move in (amount_of(row), with_fee(row)):
            votes[move != amount_of(row)] += 1
    if votes:
        return votes[True] > votes[False]
    return (
        False
        if "amount" in table.header.positions and _IS_NET(table.header.name("amount"))
        else None
    )


def counted_rows(table: ParsedTable, rows: Iterable[Cells]) -> list[Cells]:
    """Return those of the rows by whose amount the running balance moves."""
    steps = (step for steps in balance_steps(table) for step in steps)
    counted = {id(row) for row, move in steps if move and move == amount_of(row)}
    return [row for row in rows if id(row) in counted]


def book_counted_rows(table: ParsedTable) -> None:
    """Take an entry as booked if the balance counts it, whatever its status says."""
    if unbooked := [
        row for row in table.rows if NOT_BOOKED.search(row.get("status", "").casefold())
    ]:
        for row in counted_rows(table, unbooked):
            row["status"] = ""


def drop_other_balance(table: ParsedTable) -> None:
    """Pass over a ledger's `Balance` that is each row's own, still due, or in another currency."""
    header, rows = table.header, [row for row in table.rows if row.get("balance")]
    if table.kind.is_statement or not rows:
        return
    runs = balance_steps(table)
    if any(amount_of(row) == move for steps in runs for row, move in steps):
        return
    is_foreign = header.currency_of("balance") not in (None, rows[0]["currency"])
    is_copy = all(Decimal(row["balance"]).copy_abs() in (0, abs(amount_of(row))) for row in rows)
    is_labelled = any(each.role is Role.OPENING for each in table.summaries)
    if is_foreign or (not is_labelled and (is_copy or (len(rows) > 2 and runs))):
        del header.positions["balance"]
        for each in table.rows:
            each.pop("balance", None)
        table.summaries = [each for each in table.summaries if each.role is Role.TOTAL]
