"""Amounts in the account's currency, for baselines and for the figures by amount."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from reconbench.errors import InputError
from reconbench.scoring.grader import Row


def in_account_currency(
    row: Mapping[str, Any], key: str, currency: str, unit: Decimal
) -> Decimal | None:
    """A row's `amount` or `discount`. None where it is in another currency, and has no rate."""
    amount = Decimal(row.get(key) or 0)
    if row.get("currency") in (None, currency):
        return amount
    if not row.get("fx_rate"):
        return None
    return (amount * Decimal(row["fx_rate"])).quantize(unit, ROUND_HALF_UP)


def minor_unit(fields: Mapping[str, Any]) -> Decimal:
    """Read off a line, since each is written with the currency's minor units."""
    written = fields["lines"][0]["amount"] if fields["lines"] else "0.00"
    return Decimal(1).scaleb(-len(written.partition(".")[2]))


def unsound_fields(task: Row) -> InputError:
    return InputError(
        f"the fields or policy of task {task['id']} are not sound; "
        "`reconbench verify` compares them with the text"
    )


def item_weights(tasks: Sequence[Row]) -> list[dict[str, float]] | None:
    """Each item's unsigned amount, over the mean total of the periods in its currency.

    Yen and euros can't be added, so each currency weighs as much as its number of periods.
    """
    if not all("fields" in task for task in tasks):
        return None
    amounts = [_unsigned_amounts(task) for task in tasks]
    totals = defaultdict(list)
    for task, each in zip(tasks, amounts, strict=True):
        totals[task["fields"]["currency"]].append(sum(each.values(), Decimal(0)))
    scale = {currency: len(each) / (sum(each) or Decimal(1)) for currency, each in totals.items()}
    return [
        {item: float(amount * scale[task["fields"]["currency"]]) for item, amount in each.items()}
        for task, each in zip(tasks, amounts, strict=True)
    ]


def _unsigned_amounts(task: Row) -> dict[str, Decimal]:
    try:
        fields = task["fields"]
        currency, unit = str(fields["currency"]), minor_unit(fields)
        amounts = {line["id"]: abs(Decimal(line["amount"])) for line in fields["lines"]}
        for row in fields["rows"]:
            amounts[row["id"]] = abs(
                in_account_currency(row, "amount", currency, unit) or Decimal(0)
            )
        if sum(amounts.values(), Decimal(0)) < 10**30:
            return amounts
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError):
        pass
    raise unsound_fields(task)
