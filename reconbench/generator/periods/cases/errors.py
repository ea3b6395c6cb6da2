"""Payments that go wrong: mistakes, duplicates, returns and reversals."""

from dataclasses import replace

from reconbench.generator.periods.activity import REVERSAL, Line, Row
from reconbench.generator.periods.case import Case, Families, PartyFilter
from reconbench.generator.periods.cases.batches import QUOTING_COLLECTOR, collected_line
from reconbench.generator.periods.cases.differences import PAYEE_ABROAD
from reconbench.generator.periods.parties import IN, OUT
from reconbench.generator.periods.party_names import never_agree
from reconbench.generator.periods.simulator import Simulator

FAMILIES: Families = {}

_PAYEE = PartyFilter(OUT, quotes=True)


# An error is a mistake in a quoted payment. Each can fall on either side, and errs either way.


def _miskeyed(sim: Simulator, amount: int) -> int:
    """Return the amount with a typing slip, or another amount. It is as round as the right one."""
    draw, digits = sim.draw, str(amount)
    at = draw.between(0, max(min(len(digits.rstrip("0")), len(digits) - 1) - 2, 0))
    slips = (
        digits[:at] + digits[at + 1] + digits[at] + digits[at + 2 :],
        digits[:at] + str(draw.between(1, 9)) + digits[at + 1 :],
    )
    slip = draw.pick(slips)
    # One that starts with a zero would make the smallest amounts suspect.
    return int(slip) if slip[0] != "0" and draw.percent(75) else sim.amount()


def _transfer_or_debit(sim: Simulator, amount: int, day: int, row: Row) -> Line:
    # Direct debits must go wrong too, or a direct debit would be sure to be right.
    if sim.party.type.role == "collector":
        return collected_line(sim, amount, day, row)
    return sim.line(amount, day, [row])


def _wrong_amount(sim: Simulator, size: int) -> None:
    amount, row_day, line_day = sim.amount_and_days()
    while True:
        wrong = _miskeyed(sim, amount)
        if wrong == amount:
            continue
        booked, paid = sim.draw.shuffled([amount, sim.numbers.amount(wrong)])
        gap = abs(booked - paid)
        if gap > sim.limits.tolerance and gap not in sim.limits.fees:
            break
    row = sim.row(booked, row_day)
    sim.match([row], [_transfer_or_debit(sim, paid, line_day, row)], "reference", "AMOUNT_MISMATCH")
    if size == 4:
        # Add a clean payment of one of the two, or an amount that recurs would be sure to be right.
        equal, (row_day, line_day) = sim.draw.pick((booked, paid)), sim.days()
        row = sim.row(equal, row_day)
        sim.match([row], [sim.line(equal, line_day, [row])], "reference")


def _paid_twice(sim: Simulator, size: int) -> None:
    row, line = sim.payment()
    again = sim.line(abs(row.amount), sim.soon_after(row, line), [row])
    sim.match([row], [line, again], "reference", "DUPLICATE")


def _booked_twice(sim: Simulator, size: int) -> None:
    row, line = sim.payment()
    again = replace(row, order=sim.draw.word(), day=sim.row_day(line.day))
    sim.match([row, again], [line], "reference", "DUPLICATE")


def _wrong_payee(sim: Simulator, size: int) -> None:
    """Pay another of the business's parties, a look-alike, or the right name's other account."""
    draw, party, other = sim.draw, sim.party, sim.others[0]
    if party.ledger_has_account and "accounts" in sim.business.features and draw.percent(20):
        other = sim.party_at_another_bank()
    elif (name := party.lookalike) and draw.percent(15) and never_agree(party.name, name):
        other = replace(sim.party_at_another_bank(), name=name, ledger_name=name)
    booked, paid = draw.shuffled([party, other])
    amount, row_day, line_day = sim.amount_and_days()
    row = sim.row(amount, row_day, booked)
    line = sim.quoting_line(amount, line_day, [row], booked)
    sim.show_party(line, paid)
    sim.match([row], [line], "reference", "BENEFICIARY_MISMATCH")


def _long_overdue(sim: Simulator, size: int) -> None:
    lag = sim.month.latest + sim.draw.between(2, 6 if sim.business.is_nostro else 14)
    amount, (row_day, line_day) = sim.amount(), sim.days_apart(lag)
    row = sim.row(amount, row_day)
    line = _transfer_or_debit(sim, amount, line_day, row)
    sim.match([row], [line], "reference", "VALUE_DATE_MISMATCH")


_QUOTING = PartyFilter(quotes=True)
# Rows with a discount have their share of wrong amounts among the allowances.
_NO_DISCOUNT = PartyFilter(quotes=True, terms=("plain", "bundles", "abroad"))
FAMILIES["errors"] = (
    Case(_wrong_amount, [2, 2, 2, 2, 4], _NO_DISCOUNT, company=(6, 10), nostro=(4, 8)),
    Case(_paid_twice, [3], _QUOTING, company=(3, 6), nostro=(2, 3)),
    Case(_booked_twice, [3], _QUOTING, company=(2, 5), nostro=(1, 2)),
    Case(_wrong_payee, [2], _PAYEE, company=(5, 14), nostro=(4, 9), needs="name_fields", parties=2),
    Case(_long_overdue, [2], _QUOTING, company=(5, 6), nostro=(4, 6)),
    Case(_wrong_amount, [2], QUOTING_COLLECTOR, company=(1, 2)),
    Case(_long_overdue, [2], QUOTING_COLLECTOR, company=(1, 1)),
)


# A return is a payment that comes back with a reason code. A reversal is the bank's own correction.

# After these, a payment to the same account can go through.
_PASSING_REASONS = ("AC06", "AG01", "BE04", "MS03")
RETURN_REASONS = ("AC01", "AC01", "AC04", "AC04", "RC01", *_PASSING_REASONS)


def _returned_payment(sim: Simulator, reasons: tuple[str, ...]) -> tuple[Row, Line, Line]:
    row, line = sim.payment()
    return row, line, sim.undoing_line(row, line, sim.draw.pick(reasons))


def _row_for_return(sim: Simulator, row: Row, back: Line) -> Row:
    return replace(row, order=sim.draw.word(), amount=-row.amount, day=back.day)


def _unbooked_return(sim: Simulator, size: int) -> None:
    row, line, back = _returned_payment(sim, RETURN_REASONS)
    if sim.party.type.terms == "abroad":
        back.amount -= sim.party.fee
    sim.match([row], [line, back], "reference", "RETURNED")


def _booked_return(sim: Simulator, size: int) -> None:
    row, line, back = _returned_payment(sim, RETURN_REASONS)
    sim.match([row, _row_for_return(sim, row, back)], [line, back], "reference")


def _return_booked_without_fee(sim: Simulator, size: int) -> None:
    """Book a return but not its fee. The rows cancel out, and only a payment is allowed a fee."""
    row, line, back = _returned_payment(sim, RETURN_REASONS)
    back.amount -= sim.party.fee
    sim.match([row, _row_for_return(sim, row, back)], [line, back], "reference", "RETURNED")


def _returned_and_paid_again(sim: Simulator, size: int) -> None:
    row, line, back = _returned_payment(sim, _PASSING_REASONS)
    again = replace(line, order=sim.draw.word(), day=sim.soon_after(row, back))
    sim.match([row], [line, back, again], "reference")


def _receipt_reversed(sim: Simulator, size: int) -> None:
    """Reverse a receipt. Its payer may be a third party, which is no wrong beneficiary here."""
    amount, row_day, line_day = sim.amount_and_days()
    row = sim.row(amount, row_day)
    line = sim.quoting_line(amount, line_day, [row], sim.draw.pick(sim.parties))
    sim.match([row], [line, sim.undoing_line(row, line, REVERSAL)], "reference", "RETURNED")


_PAYER = PartyFilter(IN, quotes=True)
FAMILIES["returns"] = (
    Case(_unbooked_return, [3], _PAYEE, company=(4, 7), nostro=(2, 3)),
    Case(_booked_return, [4], _PAYEE, company=(3, 5), nostro=(3, 3)),
    Case(_return_booked_without_fee, [4], PAYEE_ABROAD, company=(0, 14), nostro=(0, 4)),
    Case(_returned_and_paid_again, [4], _PAYEE, company=(2, 6), nostro=(1, 2)),
    Case(_receipt_reversed, [3], _PAYER, company=(1, 12), nostro=(1, 2), strangers=1),
)
