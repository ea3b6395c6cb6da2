"""MT103 (a customer transfer), MT202 (a transfer between banks) and MT300 (an FX spot deal)."""

from textwrap import wrap

from reconbench.generator.sampling.banks import draw_bank
from reconbench.generator.sampling.calendars import iso_day, open_day
from reconbench.generator.sampling.draw import Draw
from reconbench.generator.sampling.money import Rate
from reconbench.generator.sampling.vocabulary import home_countries
from reconbench.generator.writers import fin
from reconbench.generator.writers.ledger import (
    Address,
    Instruction,
    LedgerFormat,
    Owner,
    WrittenLedger,
    draw_address,
    draw_customer,
)
from reconbench.generator.writers.spelling import NameField

_LINE, _NUMBERED_LINE = 35, 33


def _settlement(owner: Owner, payment: Instruction, trimmed: bool) -> tuple[str, str, str]:
    """Return the date (YYYYMMDD), the currency and the amount that settle."""
    figure = fin.amount(payment.amount, owner.currency, trimmed)
    return (
        payment.written("value_date", iso_day(payment.value_date)).replace("-", ""),
        payment.written("currency", owner.currency.code),
        payment.written("amount", figure).replace(".", ","),
    )


def _four_lines(text: str) -> str:
    lines = (line.lstrip(" :-") for line in wrap(text, _LINE, break_on_hyphens=False)[:4])
    return "\r\n".join(filter(None, lines))


def _party(
    owner: Owner, tags: tuple[str, str], number: str, name: str, at: Address
) -> tuple[str, str]:
    """Return a party's field, and the name in it. `tags` are the free-form option, and F."""
    name = lines = owner.spelling.name(name)
    if owner.spelling.width <= 35:
        return f":{tags[0]}:/{number}\r\n{name}\r\n{at.line}\r\n{at.town} {at.country}", name
    if len(name) > _NUMBERED_LINE:
        end = name.rfind(" ", 0, _NUMBERED_LINE + 1)
        first, second = name[:end], name[end + 1 :][:_NUMBERED_LINE].rstrip()
        name, lines = f"{first} {second}", f"{first}\r\n1/{second}"
    return f":{tags[1]}:/{number}\r\n1/{lines}\r\n2/{at.line}\r\n3/{at.country}/{at.town}", name


def _write_mt103(draw: Draw, owner: Owner, payment: Instruction) -> WrittenLedger:
    trimmed = draw.percent(30)
    units, currency, rate = payment.conversion or (
        payment.amount - payment.charges,
        owner.currency,
        None,
    )
    payer, payer_account = draw_customer(draw, owner)
    payer_address = draw_address(draw, owner, owner.home)
    address = draw_address(draw, owner, payment.locale)
    day, code, amount = _settlement(owner, payment, trimmed)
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
    if text := owner.spelling.fin_text(payment.remittance):
        body.append(f":70:{text if len(text) <= _LINE else _four_lines(text)}")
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


MT103 = LedgerFormat(
    "MT103",
    _write_mt103,
    ("PAY", "FT", "OP", "CT", "TT", "OUT", "RM"),
    NameField((35, 35, 66)),
    name_line=_NUMBERED_LINE,
    has_uetr=True,
    has_charges=True,
    mt_type="S103",
    dialects=("full",),
)


def _write_mt202(draw: Draw, owner: Owner, payment: Instruction) -> WrittenLedger:
    related = f"{draw.pick(('DL', 'MM', 'DEP', 'CL'))}{draw.between(10**6, 10**8)}"
    day, code, amount = _settlement(owner, payment, draw.percent(40))
    body = [
        f":20:{payment.reference}",
        f":21:{related if draw.percent(75) else 'NONREF'}",
        f":32A:{day[2:]}{code}{amount}",
    ]
    if draw.percent(40):
        body.append(f":53B:/{owner.account}")
    bank = payment.written("bank", payment.party_bank)
    if draw.percent(55):
        customer = draw_bank(draw, owner.vocabulary.pool, payment.locale.country)
        body += [f":57A:{bank}", f":58A:{customer}"]
    else:
        body.append(f":58A:{bank}")
    text = fin.sent(draw, "202", owner.bank, owner.servicer, payment.uetr, body)
    return WrittenLedger(text, [payment.reference, payment.uetr], amount, day[2:], bank)


MT202 = LedgerFormat(
    "MT202",
    _write_mt202,
    ("FT", "FI", "MM", "TR", "NT"),
    treasury=True,
    has_uetr=True,
    mt_type="S202",
)


def _common_reference(one: str, other: str, rate: Rate) -> str:
    """Return field 22C: both banks' codes in order, around the rate's last four digits."""
    codes = [bic[:4] + bic[6:8] for bic in (one, other)]
    codes.sort(key=lambda code: [(character.isdigit(), character) for character in code])
    return f"{codes[0]}{str(rate.digits).rstrip('0')[-4:]:0>4}{codes[1]}"


def _write_mt300(draw: Draw, owner: Owner, deal: Instruction) -> WrittenLedger:
    if deal.conversion is None:
        raise ValueError("an MT300 needs two currencies")
    vocabulary, trimmed = owner.vocabulary, draw.percent(40)
    units, foreign, rate = deal.conversion
    spot_days = 1 if {owner.currency.code, foreign.code} == {"USD", "CAD"} else 2
    calendars = vocabulary.calendars[owner.currency], vocabulary.calendars[foreign]
    traded = open_day(deal.value_date, -spot_days, *calendars)
    day, code, amount = _settlement(owner, deal, trimmed)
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


MT300 = LedgerFormat(
    "MT300",
    _write_mt300,
    ("FX", "FXS", "SP", "DL"),
    treasury=True,
    credit_percent=50,
    is_deal=True,
    mt_type="NFEX",
)
