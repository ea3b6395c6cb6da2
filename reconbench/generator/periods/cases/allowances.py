"""Payments a little off: by a bank's fee, a discount or a rounding, and just past each of them."""

from reconbench.generator.drawing.amounts import draw_charge
from reconbench.generator.periods.case import CaseType
from reconbench.generator.periods.habits import IN, Who
from reconbench.generator.periods.quoting import restyled
from reconbench.generator.periods.records import Line, Row
from reconbench.generator.periods.story import Story

_NAMES = ("names",)


def _off_by(story: Story, difference: int) -> tuple[Row, Line]:
    row, line = story.payment()
    line.amount = story.figures.reserve(line.amount + difference)
    return row, line


def _apart_by(story: Story, difference: int) -> tuple[Row, Line]:
    """The amount that is not round is on either side."""
    if story.draw.percent(50):
        return _off_by(story, difference)
    row, line = story.payment()
    row.amount = story.figures.reserve(row.amount - difference)
    return row, line


def _allowed(story: Story, rows: list[Row], line: Line) -> None:
    story.match(rows, [line], "reference" if story.party.habit.quotes else "allowance")


def _not_allowed(story: Story, row: Row, line: Line) -> None:
    if story.party.habit.quotes:
        story.match([row], [line], "reference", "AMOUNT_MISMATCH")
    else:
        story.unpaid(row)
        story.unbooked(line)


def _unlisted_fee(story: Story) -> int:
    while (fee := draw_charge(story.draw, story.business.currency)) in story.limits.fees:
        pass
    return fee


def _less_fee(story: Story, size: int) -> None:
    row, line = _off_by(story, -story.party.fee)
    _allowed(story, [row], line)


def _less_unlisted_fee(story: Story, size: int) -> None:
    _not_allowed(story, *_apart_by(story, -_unlisted_fee(story)))


def _declared_charges(story: Story, size: int) -> None:
    row, line = story.payment()
    line.charges = _unlisted_fee(story)
    story.match([row], [line], story.usual_pass)


def _discounted(story: Story, count: int) -> tuple[list[Row], Line]:
    party, line_day = story.party, story.line_day()
    rows = [story.row(amount, story.row_day(line_day)) for amount in story.parts(count)]
    paid = story.figures.reserve(sum(abs(row.amount) - row.discount for row in rows))
    line = story.line(paid, line_day, rows)
    if count == 1 and party.habit.quotes and story.draw.percent(40):
        written = restyled(rows[0].reference or "", party.style)
        line.text = story.quote(written, line_day, party, "discount")
    return rows, line


def _less_discount(story: Story, size: int) -> None:
    _allowed(story, *_discounted(story, size - 1))


def _less_discount_and_more(story: Story, size: int) -> None:
    """Allowances never add up."""
    (row,), line = _discounted(story, 1)
    more = story.party.fee if story.draw.percent(60) else story.limits.tolerance
    while row.discount + more in story.limits.fees or row.discount + more <= story.limits.tolerance:
        more += 1
    line.amount = story.figures.reserve(line.amount - more)
    _not_allowed(story, row, line)


def _within_tolerance(story: Story, size: int) -> None:
    draw, tolerance = story.draw, story.limits.tolerance
    at_limit = draw.percent(20) or draw.when_hard(60, story.business.difficulty)
    row, line = _apart_by(
        story, draw.sign() * (tolerance if at_limit else draw.between(1, tolerance))
    )
    if story.party.habit.quotes:
        story.match([row], [line], "reference")
    else:
        # Only a reference earns the tolerance.
        _not_allowed(story, row, line)


def _past_tolerance(story: Story, size: int) -> None:
    _not_allowed(story, *_apart_by(story, story.draw.sign() * (story.limits.tolerance + 1)))


def _terms(name: str, *, quotes: bool | None, sign: int = 0) -> Who:
    return Who(sign, quotes, (name,))


CASES = (
    CaseType(_less_fee, [2], (12, 12), (8, 8), _terms("abroad", quotes=True)),
    CaseType(_less_fee, [2], (2, 14), (0, 8), _terms("abroad", quotes=False), _NAMES),
    CaseType(_less_unlisted_fee, [2], (1, 10), (1, 6), _terms("abroad", quotes=None)),
    CaseType(
        _declared_charges, [2], (10, 14), (10, 14), _terms("abroad", quotes=None), ("charges",)
    ),
    CaseType(_less_discount, [2, 2, 2, 3, 4], (22, 16), who=_terms("discount", quotes=True)),
    CaseType(_less_discount, [2], (3, 6), who=_terms("discount", quotes=False), needs=_NAMES),
    CaseType(_less_discount, [3, 4], (0, 10), who=_terms("discount", quotes=False), needs=_NAMES),
    CaseType(_less_discount_and_more, [2], (0, 11), who=_terms("discount", quotes=True, sign=IN)),
    CaseType(_within_tolerance, [2], (9, 14), who=_terms("plain", quotes=True, sign=IN)),
    CaseType(_past_tolerance, [2], (1, 10), who=_terms("plain", quotes=True, sign=IN)),
    CaseType(
        _within_tolerance, [2], (0, 15), who=_terms("plain", quotes=False, sign=IN), needs=_NAMES
    ),
)
