"""MT300, the confirmation of a spot deal. One leg settles on the task's account."""

from reconbench.generator.drawing.banks import draw_bank
from reconbench.generator.drawing.calendars import open_day
from reconbench.generator.drawing.currencies import Rate
from reconbench.generator.drawing.draw import Draw
from reconbench.generator.drawing.vocabulary import home_countries
from reconbench.generator.writers import fin
from reconbench.generator.writers.ledgers.instruction import (
    Instruction,
    LedgerFormat,
    Owner,
    WrittenLedger,
)
from reconbench.generator.writers.ledgers.mt_fields import settlement


def _common_reference(one: str, other: str, rate: Rate) -> str:
    codes = [bic[:4] + bic[6:8] for bic in (one, other)]
    codes.sort(key=lambda code: [(character.isdigit(), character) for character in code])
    return f"{codes[0]}{str(rate.digits).rstrip('0')[-4:]:0>4}{codes[1]}"


def _write(draw: Draw, owner: Owner, deal: Instruction) -> WrittenLedger:
    if deal.conversion is None:
        raise ValueError("an MT300 needs two currencies")
    vocabulary, trimmed = owner.vocabulary, draw.percent(40)
    units, foreign, rate = deal.conversion
    spot_days = 1 if {owner.currency.code, foreign.code} == {"USD", "CAD"} else 2
    calendars = vocabulary.calendars[owner.currency], vocabulary.calendars[foreign]
    traded = open_day(deal.value_date, -spot_days, *calendars)
    day, code, amount = settlement(owner, deal, trimmed)
    foreign_agent = draw_bank(draw, vocabulary.pool, draw.pick(home_countries(foreign)))
    foreign_leg = f"{fin.money(units, foreign, trimmed)}\r\n:57A:{foreign_agent}"
    agent = owner.servicer if deal.credit else draw_bank(draw, vocabulary.pool, owner.servicer[4:6])
    own_leg = f"{code}{amount}\r\n:57A:{agent}"
    bought, sold = (own_leg, foreign_leg) if deal.credit else (foreign_leg, own_leg)
    bank = deal.written("bank", deal.party_bank)
    body = [
        ":15A:",
        f":20:{deal.reference}",
        ":22A:NEWT",
        f":22C:{_common_reference(owner.bank, deal.party_bank, rate)}",
        f":82A:{owner.bank}",
        f":87A:{bank}",
        ":15B:",
        f":30T:{traded.isoformat().replace('-', '')}",
        f":30V:{day}",
        f":36:{rate.text(',')}",
        f":32B:{bought}",
        f":33B:{sold}",
    ]
    text = fin.sent(draw, "300", owner.bank, deal.party_bank, "", body)
    return WrittenLedger(
        text, [deal.reference], amount, day, bank, original=(units, foreign), rate=rate
    )


FORMAT = LedgerFormat(
    "MT300",
    _write,
    ("FX", "FXS", "SP", "DL"),
    treasury=True,
    credit_percent=50,
    conversion_percent=100,
    is_deal=True,
    mt_type="NFEX",
)
