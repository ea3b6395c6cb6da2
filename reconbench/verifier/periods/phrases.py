"""Put the ids, amounts, parties and dates of rows and lines into words, for rationales."""

from collections.abc import Iterable, Sequence

from reconbench.verifier.periods.items import Period, PeriodItem, total
from reconbench.verifier.wording import some

_MOST_TERMS = 8


def ids(items: Iterable[PeriodItem]) -> str:
    return some([*dict.fromkeys(item.id for item in items)])


def amount_of(item: PeriodItem, period: Period) -> str:
    """Write the amount that is compared, and how it comes from the written one."""
    amount = period.text(item.amount)
    if item.is_converted:
        row = period.row_fields(item)
        return f"{amount} ({row['currency']} {row['amount']} x {row['fx_rate']})"
    if item.charges:
        booked, charges = period.text(item.amount - item.charges), period.text(item.charges)
        return f"{amount} ({booked} + {charges} declared charges)"
    return amount


def terms_of(items: Sequence[PeriodItem], period: Period) -> str:
    """Write the amounts as the terms of a sum, or only count them if they are many."""
    if len(items) > _MOST_TERMS:
        return f"{len(items)} {'rows' if items[0].is_row else 'lines'}"
    first, *rest = (amount_of(item, period) for item in items)
    return "".join([first, *(f" - {t[1:]}" if t[0] == "-" else f" + {t}" for t in rest)])


def sum_of(items: Sequence[PeriodItem], period: Period) -> str:
    terms = terms_of(items, period)
    return f"{terms} = {period.text(total(items))}" if items[1:] else terms


def party_text(item: PeriodItem, period: Period) -> str:
    """Write the name as it was given, or else the account."""
    fields = period.row_fields(item) if item.is_row else period.line_fields(item)
    if item.party.name:
        return f'"{fields["party"]}"'
    return f"account {fields['party_account']}" if item.party.account else "no party"


def agreement(row: PeriodItem, line: PeriodItem, period: Period) -> str:
    """Say in what a row and a line agree."""
    if row.party.account and row.party.account == line.party.account:
        return f"account {period.row_fields(row)['party_account']}"
    ours, theirs = party_text(row, period), party_text(line, period)
    return f"name {ours}" if ours == theirs else f"name ({ours}, {theirs})"


def lag(row: PeriodItem, line: PeriodItem) -> str:
    """Say how many days lie between a row and a line."""
    days = line.day - row.day
    if not days:
        return f"{line.id} is on the day of {row.id}"
    side = "after" if days > 0 else "before"
    return f"{line.id} is {abs(days)} day{'s' * (abs(days) != 1)} {side} {row.id}"


def window(period: Period) -> str:
    return f"the window of {period.earliest} to {period.latest}"
