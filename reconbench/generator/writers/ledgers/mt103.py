"""MT103, a single customer credit transfer."""

from textwrap import wrap

from reconbench.generator.drawing.draw import Draw
from reconbench.generator.drawing.names import NameField
from reconbench.generator.writers import fin
from reconbench.generator.writers.ledgers.customers import Address, draw_address, draw_customer
from reconbench.generator.writers.ledgers.instruction import (
    Instruction,
    LedgerFormat,
    Owner,
    WrittenLedger,
)
from reconbench.generator.writers.ledgers.mt_fields import settlement
from reconbench.generator.writers.remittance import spelled

_LINE, _NUMBERED_LINE = 35, 33


def _lines(text: str) -> str:
    lines = (line.lstrip(" :-") for line in wrap(text, _LINE, break_on_hyphens=False)[:4])
    return "\r\n".join(filter(None, lines))


def _party(
    owner: Owner, tags: tuple[str, str], number: str, name: str, at: Address
) -> tuple[str, str]:
    """The field and the name in it. `tags` are the free-form option and F, for long names."""
    name = lines = owner.spelling.fitted(name)
    if owner.spelling.width <= 35:
        return f":{tags[0]}:/{number}\r\n{name}\r\n{at.line}\r\n{at.town} {at.country}", name
    if len(name) > _NUMBERED_LINE:
        end = name.rfind(" ", 0, _NUMBERED_LINE + 1)
        first, second = name[:end], name[end + 1 :][:_NUMBERED_LINE].rstrip()
        name, lines = f"{first} {second}", f"{first}\r\n1/{second}"
    return f":{tags[1]}:/{number}\r\n1/{lines}\r\n2/{at.line}\r\n3/{at.country}/{at.town}", name


def _write(draw: Draw, owner: Owner, payment: Instruction) -> WrittenLedger:
    trimmed = draw.percent(30)
    units, currency, rate = payment.conversion or (
        payment.amount - payment.charges,
        owner.currency,
        None,
    )
    payer, payer_account = draw_customer(draw, owner)
    payer_address = draw_address(draw, owner, owner.home)
    address = draw_address(draw, owner, payment.locale)
    day, code, amount = settlement(owner, payment, trimmed)
    original = payment.written("original", fin.amount(units, currency, trimmed)).replace(".", ",")
    body = [
        f":20:{payment.reference}",
        ":23B:CRED",
        f":32A:{day[2:]}{code}{amount}",
        f":33B:{currency.code}{original}",
    ]
    if owner.dialect:
        sent_at = f":13C:/SNDTIME/{draw.between(7, 15):02}{draw.below(60):02}+0000"
        body[1:2] = sent_at, body[1], f":23E:{draw.pick(('SDVA', 'CORT'))}"
    if rate:
        body.append(f":36:{rate.text(',')}")
    body.append(_party(owner, ("50K", "50F"), payer_account, payer, payer_address)[0])
    if owner.dialect:
        body.append(f":52A:{owner.bank}")
    if draw.percent(40):
        body.append(f":53B:/{owner.account}")
    bank = payment.written("bank", payment.party_bank)
    number = payment.written("account", payment.party_account)
    payee, name = _party(owner, ("59", "59F"), number, payment.party, address)
    body += [f":57A:{bank}", payee]
    if text := spelled(payment.remittance, owner.spelling, fin=True):
        body.append(f":70:{text if len(text) <= _LINE else _lines(text)}")
    if payment.charges:
        charges = fin.money(abs(payment.charges), owner.currency, trimmed)
        body += (
            [":71A:OUR", f":71G:{charges}"]
            if payment.charges > 0
            else [":71A:BEN", f":71F:{charges}"]
        )
    else:
        body.append(":71A:SHA" if draw.percent(75) else ":71A:OUR")
    if owner.dialect:
        body.append(f":72:/INS/{owner.bank}\r\n/ACC/PLEASE ADVISE BENEFICIARY")
    text = fin.sent(draw, "103", owner.bank, owner.servicer, payment.uetr, body)
    references = [payment.reference, payment.uetr]
    return WrittenLedger(
        text, references, amount, day[2:], bank, name, number, (units, currency), rate
    )


FORMAT = LedgerFormat(
    "MT103",
    _write,
    ("PAY", "FT", "OP", "CT", "TT", "OUT", "RM"),
    NameField((35, 35, 66)),
    name_line=_NUMBERED_LINE,
    conversion_percent=22,
    has_uetr=True,
    has_charges=True,
    mt_type="S103",
    dialects=("full",),
)
