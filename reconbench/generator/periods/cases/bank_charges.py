"""The bank's own fees and interest, which the ledger may have booked."""

from math import isqrt

from reconbench.generator.drawing.amounts import draw_charge
from reconbench.generator.periods.case import MONTHLY, CaseType
from reconbench.generator.periods.habits import IN, OUT, Who
from reconbench.generator.periods.records import Line
from reconbench.generator.periods.story import Story

_BANK = Who(OUT, roles=("bank",))
# Millionths a year.
_CREDIT_RATE, _DEBIT_RATE = (3_000, 18_000), (25_000, 50_000)


def _fee(story: Story, text: str, cents: tuple[int, int], day: int) -> Line:
    business = story.business
    low, high = (business.units(end) * (10 if business.is_nostro else 1) for end in cents)
    amount = story.draw.between(low, high)
    words = business.phrases["bank"][text]
    return story.bare_line(story.figures.amount(amount), day, "fee", words)


def _booked_or_not(story: Story, line: Line, size: int) -> None:
    if size == 1:
        story.unbooked(line, "BANK_ONLY")
        return
    reference = story.reference("journal", line.day) if story.draw.percent(60) else None
    story.match([story.bare_row(abs(line.amount), line.day, reference)], [line], "amount")


def _account_fee(story: Story, size: int) -> None:
    day = story.draw.pick((story.month.days[0], story.month.closing, story.month.closing))
    _booked_or_not(story, _fee(story, "account_fee", (800, 9000), day), size)


def _service_fee(story: Story, size: int) -> None:
    _booked_or_not(story, _fee(story, "fee", (300, 40_000), story.line_day()), size)


def _interest(story: Story, size: int) -> None:
    """A month's, on about the balance that so many payments of that size leave."""
    business, overdrawn = story.business, story.business.overdrawn
    story.sign = OUT if overdrawn else IN
    balance = business.units(business.usual_cents) * isqrt(business.items)
    amount = balance * story.draw.between(*_DEBIT_RATE if overdrawn else _CREDIT_RATE) // 12_000_000
    words = business.phrases["bank"]["debit_interest" if overdrawn else "credit_interest"]
    line = story.bare_line(story.figures.amount(amount), story.month.closing, "interest", words)
    _booked_or_not(story, line, size)


def _fee_on_a_transfer(story: Story, size: int) -> None:
    """It comes under the transfer's reference, and is no part of the transfer."""
    business = story.business
    amount, (row_day, line_day) = story.amount(), story.days()
    row = story.row(amount, row_day)
    line = story.line(amount, line_day, [row])
    story.match([row], [line], "reference")
    charge = story.figures.reserve(draw_charge(story.draw, business.currency))
    fee = story.bare_line(charge, line_day, "fee", business.phrases["bank"]["transfer_fee"])
    fee.reference = row.reference
    if size == 3:
        story.unbooked(fee, "BANK_ONLY")
    else:
        story.match([story.bare_row(charge, row_day, row.reference)], [fee], "reference")


def _like_a_bill(story: Story, size: int) -> None:
    """A fee of the very amount of an unpaid bill does not pay it."""
    fee = _fee(story, "fee", (6000, 40_000), story.line_day())
    story.unbooked(fee, "BANK_ONLY")
    story.unpaid(story.row(abs(fee.amount), story.row_day(fee.day)))


_ABROAD = Who(OUT, True, ("abroad",))
CASES = (
    CaseType(_account_fee, [1, 1, 2], (900, 900), (700, 700), _BANK, per_items=MONTHLY),
    CaseType(_interest, [1, 1, 2], (500, 500), (700, 700), _BANK, per_items=MONTHLY),
    CaseType(_service_fee, [1, 1, 2], company=(6, 6), nostro=(6, 6), who=_BANK),
    CaseType(_fee_on_a_transfer, [3], company=(5, 10), nostro=(4, 10), who=_ABROAD),
    CaseType(_fee_on_a_transfer, [4], company=(0, 6), who=_ABROAD, needs=("names",)),
    CaseType(_like_a_bill, [2], company=(0, 16), who=Who(OUT, roles=("collector",))),
)
