"""MT202, a transfer between financial institutions."""

from reconbench.generator.drawing.banks import draw_bank
from reconbench.generator.drawing.draw import Draw
from reconbench.generator.writers import fin
from reconbench.generator.writers.ledgers.instruction import (
    Instruction,
    LedgerFormat,
    Owner,
    WrittenLedger,
)
from reconbench.generator.writers.ledgers.mt_fields import settlement


def _write(draw: Draw, owner: Owner, payment: Instruction) -> WrittenLedger:
    related = f"{draw.pick(('DL', 'MM', 'DEP', 'CL'))}{draw.between(10**6, 10**8)}"
    day, code, amount = settlement(owner, payment, draw.percent(40))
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


FORMAT = LedgerFormat(
    "MT202", _write, ("FT", "FI", "MM", "TR", "NT"), treasury=True, has_uetr=True, mt_type="S202"
)
