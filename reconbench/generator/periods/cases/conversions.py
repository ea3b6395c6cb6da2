"""Invoices in a party's own currency, which the bank converts at its rate and not at ours."""

from datetime import date
from fractions import Fraction
from math import floor

from reconbench.generator.drawing.currencies import Rate, mid_rate
from reconbench.generator.periods.case import CaseType
from reconbench.generator.periods.habits import Who
from reconbench.generator.periods.records import Foreign, Line, Row
from reconbench.generator.periods.story import Story

_FOREIGN = Who(roles=("foreign_customer", "foreign_supplier"))


def _worth(story: Story, foreign: Foreign, rate: Rate) -> int:
    """In the account's currency, rounded half up."""
    shift = story.business.currency.minor_units - foreign.currency.minor_units - rate.places
    return floor(foreign.units * rate.digits * Fraction(10) ** shift + Fraction(1, 2))


def _converted(
    story: Story, low: int, high: int, *, quoted: bool = True
) -> tuple[Row, Line, int, int]:
    """The bank's rate is off ours by `low` to `high` per cent of the tolerance.

    Also returns how far apart the two amounts are, and how far they may be.
    """
    draw, own, currency = story.draw, story.business.currency, story.party.foreign
    assert currency is not None
    row_day, line_day = story.days()
    rate = mid_rate(currency, own, date.fromordinal(row_day), False)
    rate = rate._replace(digits=rate.digits + rate.digits * draw.between(-4000, 4000) // 10**6)
    units = story.amount() * 10**currency.extra_digits // 10**own.extra_digits
    invoice = Foreign(units, currency, rate)
    step = rate.digits * story.limits.fx_tolerance * draw.between(low, high) // 10**6
    bank_rate = rate._replace(digits=rate.digits + draw.sign() * step)
    booked, paid = (story.figures.reserve(_worth(story, invoice, r)) for r in (rate, bank_rate))
    row = story.row(booked, row_day)
    line = story.line(paid, line_day, [row]) if quoted else story.silent_line(paid, line_day)
    row.foreign, line.foreign = invoice, invoice._replace(rate=bank_rate)
    return row, line, abs(paid - booked), booked * story.limits.fx_tolerance // 10_000


def _near_our_rate(story: Story, size: int) -> None:
    close_call = story.draw.when_hard(50, story.business.difficulty)
    while True:
        row, line, gap, allowed = _converted(story, 93 if close_call else 0, 100)
        if gap <= allowed:
            story.match([row], [line], "reference")
            return


def _far_from_our_rate(story: Story, size: int) -> None:
    close_call = story.draw.when_hard(60, story.business.difficulty)
    while True:
        row, line, gap, allowed = _converted(story, 101, 107 if close_call else 400)
        if gap > allowed and gap not in story.limits.fees:
            story.match([row], [line], "reference", "FX_CONVERSION_ERROR")
            return


def _without_a_rate(story: Story, size: int) -> None:
    row, line, *_ = _converted(story, 0, 100)
    row.foreign = row.foreign and row.foreign._replace(rate=None)
    story.unpaid(row)
    story.unbooked(line)


def _unquoted(story: Story, size: int) -> None:
    """Even at an agreed rate, only a reference ties a line to a converted row."""
    row, line, *_ = _converted(story, 0, 0, quoted=False)
    story.unpaid(row)
    story.unbooked(line)


def _unpaid(story: Story, size: int) -> None:
    story.unpaid(_converted(story, 0, 0)[0])


CASES = (
    CaseType(_near_our_rate, [2], company=(18, 26), who=_FOREIGN),
    CaseType(_far_from_our_rate, [2], company=(5, 16), who=_FOREIGN),
    CaseType(_without_a_rate, [2], company=(0, 6), who=_FOREIGN),
    CaseType(_unquoted, [2], company=(0, 6), who=_FOREIGN),
    CaseType(_unpaid, [1], company=(2, 2), who=_FOREIGN),
)
