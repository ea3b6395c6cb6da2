"""pacs.008 and pacs.009, one transaction each, as cross-border payments are sent."""

from reconbench.generator.sampling.banks import draw_bank
from reconbench.generator.sampling.calendars import iso_day
from reconbench.generator.sampling.draw import Draw
from reconbench.generator.writers import iso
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
from reconbench.generator.writers.statement import NOT_PROVIDED

_PAYMENT_TYPE = "<PmtTpInf><InstrPrty>NORM</InstrPrty><SvcLvl><Cd>G001</Cd></SvcLvl></PmtTpInf>"


def _first_parts(
    draw: Draw, owner: Owner, payment: Instruction
) -> tuple[list[str], WrittenLedger, iso.AppHeader]:
    """Return the parts up to the value date, what they show, and the application header."""
    number = f"{owner.bank[:4]}{draw.between(10**11, 10**12 - 1)}"
    created = iso.timestamp(draw, min(owner.day, payment.value_date), 5)
    code = payment.written("currency", owner.currency.code)
    amount = payment.written("amount", owner.currency.text(payment.amount))
    value_date = payment.written("value_date", iso_day(payment.value_date))
    parts = [
        f"<GrpHdr><MsgId>{number}</MsgId>"
        f"<CreDtTm>{created}</CreDtTm><NbOfTxs>1</NbOfTxs>"
        "<SttlmInf><SttlmMtd>INDA</SttlmMtd></SttlmInf></GrpHdr>",
        "<CdtTrfTxInf>",
        f"<PmtId><InstrId>{payment.reference}</InstrId>"
        f"<EndToEndId>{payment.end_to_end or NOT_PROVIDED}</EndToEndId>"
        f"<UETR>{payment.uetr}</UETR></PmtId>",
        f'<IntrBkSttlmAmt Ccy="{code}">{amount}</IntrBkSttlmAmt>',
        f"<IntrBkSttlmDt>{value_date}</IntrBkSttlmDt>",
    ]
    references = list(filter(None, (payment.reference, payment.end_to_end, payment.uetr)))
    header = iso.AppHeader(owner.bank, owner.servicer, number, created)
    return parts, WrittenLedger("", references, amount, value_date, None), header


def _instructing_agents(owner: Owner) -> list[str]:
    return [iso.agent("InstgAgt", owner.bank), iso.agent("InstdAgt", owner.servicer)]


def _party(owner: Owner, tag: str, name: str, at: Address, number: str) -> str:
    place = f"<TwnNm>{iso.escaped(at.town)}</TwnNm><Ctry>{at.country}</Ctry>"
    if owner.dialect:
        place += f"<AdrLine>{iso.escaped(at.line)}</AdrLine>"
    else:
        place = f"<StrtNm>{iso.escaped(at.street)}</StrtNm><BldgNb>{at.building}</BldgNb>{place}"
    return (
        f"<{tag}><Nm>{iso.escaped(name)}</Nm><PstlAdr>{place}</PstlAdr></{tag}>\n"
        f"<{tag}Acct>{iso.account_id(number)}</{tag}Acct>"
    )


def _charges(draw: Draw, owner: Owner, charges: int) -> str:
    if not charges:
        return f"<ChrgBr>{'SHAR' if draw.percent(75) else 'DEBT'}</ChrgBr>"
    bearer, taker = ("DEBT", owner.servicer) if charges > 0 else ("CRED", owner.bank)
    amount = iso.amount("Amt", abs(charges), owner.currency)
    return f"<ChrgBr>{bearer}</ChrgBr>\n<ChrgsInf>{amount}{iso.agent('Agt', taker)}</ChrgsInf>"


def _write_customer_transfer(draw: Draw, owner: Owner, payment: Instruction) -> WrittenLedger:
    parts, shown, header = _first_parts(draw, owner, payment)
    if owner.dialect:
        parts.insert(3, _PAYMENT_TYPE)
    payer, payer_account = draw_customer(draw, owner)
    payer_address = draw_address(draw, owner, owner.home)
    address = draw_address(draw, owner, payment.locale)
    if payment.conversion:
        shown.original, shown.rate = payment.conversion[:2], payment.conversion.rate
    elif draw.percent(50) or payment.charges:
        shown.original = payment.amount - payment.charges, owner.currency
    if shown.original:
        units, currency = shown.original
        figure = payment.written("original", currency.text(units))
        parts.append(f'<InstdAmt Ccy="{currency.code}">{figure}</InstdAmt>')
    if shown.rate:
        parts.append(f"<XchgRate>{shown.rate.text()}</XchgRate>")
    shown.counterparty = payment.written("bank", payment.party_bank)
    shown.beneficiary = owner.spelling.name(payment.party)
    shown.beneficiary_account = payment.written("account", payment.party_account)
    parts += [
        _charges(draw, owner, payment.charges),
        *_instructing_agents(owner),
        _party(owner, "Dbtr", owner.spelling.name(payer), payer_address, payer_account),
        iso.agent("DbtrAgt", owner.bank),
        iso.agent("CdtrAgt", shown.counterparty),
        _party(owner, "Cdtr", shown.beneficiary, address, shown.beneficiary_account),
    ]
    if owner.dialect:
        parts.append(f"<Purp><Cd>{draw.pick(('SUPP', 'GDDS', 'SCVE', 'TRAD'))}</Cd></Purp>")
    if text := owner.spelling.xml_text(payment.remittance):
        parts.append(f"<RmtInf><Ustrd>{iso.escaped(text)}</Ustrd></RmtInf>")
    parts.append("</CdtTrfTxInf>")
    shown.text = iso.document("pacs.008.001.08", "FIToFICstmrCdtTrf", parts, header)
    return shown


def _write_bank_transfer(draw: Draw, owner: Owner, payment: Instruction) -> WrittenLedger:
    parts, shown, header = _first_parts(draw, owner, payment)
    parts += [*_instructing_agents(owner), iso.agent("Dbtr", owner.bank)]
    bank = shown.counterparty = payment.written("bank", payment.party_bank)
    if draw.percent(55):
        customer = draw_bank(draw, owner.vocabulary.pool, payment.locale.country)
        parts += [iso.agent("CdtrAgt", bank), iso.agent("Cdtr", customer)]
    else:
        parts.append(iso.agent("Cdtr", bank))
    shown.text = iso.document("pacs.009.001.08", "FICdtTrf", [*parts, "</CdtTrfTxInf>"], header)
    return shown


PACS_008 = LedgerFormat(
    "pacs.008",
    _write_customer_transfer,
    ("PAY", "FT", "OP", "CT", "TX", "PMT", "XB"),
    NameField((140,), ampersand=True),
    has_uetr=True,
    has_end_to_end=True,
    has_charges=True,
    dialects=("full",),
)
PACS_009 = LedgerFormat(
    "pacs.009",
    _write_bank_transfer,
    ("FT", "FI", "MM", "TR", "LQ"),
    treasury=True,
    has_uetr=True,
    has_end_to_end=True,
)
