"""Put the ids, amounts, parties and dates of rows and lines into words, for rationales."""

from collections.abc import Iterable, Sequence

from reconbench.verifier.periods.amount_candidates import Objection
from reconbench.verifier.periods.items import Period, PeriodItem, total
from reconbench.verifier.periods.parties import same_account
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
    fields = period.fields_of(item)
    if item.party.name:
        return f'"{item.name_in_text or fields["party"]}"'
    return f"account {fields['party_account']}" if item.party.account else "no party"


def agreement(row: PeriodItem, line: PeriodItem, period: Period) -> str:
    """Say in what a row and a line agree."""
    if same_account(row.party, line.party):
        return f"account {period.row_fields(row)['party_account']}"
    ours, theirs = party_text(row, period), party_text(line, period)
    if row.party in line.party.pays_for:
        return f"its usual payer ({theirs} for {ours})"
    return f"name {ours}" if ours == theirs else f"name ({ours}, {theirs})"


def objection_text(objection: Objection, row: PeriodItem, line: PeriodItem, period: Period) -> str:
    """Say why their amount alone does not join a row and a line."""
    return {
        "fee": "a fee or interest line does not go by amount with another party's row",
        "parties": "their parties do not agree",
        "other_number": f"{line.id} quotes another number than {row.reference}",
        "return_line": f"{line.id} is a return, and {row.id} books none",
        "other_party": f"the text of {line.id} names another party than {party_text(row, period)}",
    }[objection]


def lag(row: PeriodItem, line: PeriodItem) -> str:
    """Say how many days lie between a row and a line."""
    days = line.day - row.day
    if not days:
        return f"{line.id} is on the day of {row.id}"
    side = "after" if days > 0 else "before"
    return f"{line.id} is {abs(days)} day{'s' * (abs(days) != 1)} {side} {row.id}"


def window(period: Period) -> str:
    return f"the window of {period.earliest} to {period.latest}"
