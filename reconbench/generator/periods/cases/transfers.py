"""The plain transfer, which fills whatever room the other cases leave."""

from dataclasses import replace

from reconbench.generator.drawing.banks import draw_bank
from reconbench.generator.periods.business import draw_account
from reconbench.generator.periods.case import CaseType
from reconbench.generator.periods.parties import Counterparty
from reconbench.generator.periods.story import Story


def at_another_bank(story: Story) -> Counterparty:
    pool = story.business.pool
    bic = draw_bank(story.draw, pool, story.party.country.code)
    return replace(story.party, bic=bic, account=draw_account(story.draw, pool, bic))


def _plain(story: Story, size: int) -> None:
    # Some parties have a second account, so that a new one is no sign of fraud.
    party = at_another_bank(story) if story.draw.percent(8) else story.party
    amount, (row_day, line_day) = story.amount(), story.days()
    row = story.row(amount, row_day, party)
    story.match([row], [story.line(amount, line_day, [row], party)], story.usual_pass)


def outstanding(story: Story, size: int) -> None:
    """Booked, and at the bank only next month."""
    story.unpaid(story.row(story.amount(), story.late_day()))


PLAIN = CaseType(_plain, [2], company=(700, 430), nostro=(860, 770))
# For a period's last item.
LAST = CaseType(outstanding, [1])
