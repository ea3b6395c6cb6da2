"""What the ISO 20022 writers share. Templates are far faster than a tree builder."""

from datetime import date
from typing import NamedTuple

from reconbench.generator.sampling.banks import is_iban
from reconbench.generator.sampling.calendars import iso_day
from reconbench.generator.sampling.draw import Draw
from reconbench.generator.sampling.money import TWO_DIGITS, Currency

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


class AppHeader(NamedTuple):
    """The business application header, which accompanies a message between banks."""

    sender: str
    receiver: str
    message_number: str
    created: str


def document(message_id: str, root: str, parts: list[str], header: AppHeader | None = None) -> str:
    """Return a message with each part on one unindented line, which keeps prompts short."""
    body = "\n".join(parts)
    text = (
        f'<Document xmlns="urn:iso:std:iso:20022:tech:xsd:{message_id}">\n'
        f"<{root}>\n{body}\n</{root}>\n</Document>\n"
    )
    if header is None:
        return _DECLARATION + text
    return (
        f'{_DECLARATION}<Envelope xmlns="urn:swift:xsd:envelope">\n'
        '<AppHdr xmlns="urn:iso:std:iso:20022:tech:xsd:head.001.001.02">'
        f"<Fr>{agent('FIId', header.sender)}</Fr><To>{agent('FIId', header.receiver)}</To>"
        f"<BizMsgIdr>{header.message_number}</BizMsgIdr><MsgDefIdr>{message_id}</MsgDefIdr>"
        f"<BizSvc>swift.cbprplus.02</BizSvc><CreDt>{header.created}</CreDt></AppHdr>\n"
        f"{text}</Envelope>\n"
    )


def escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def amount(tag: str, units: int, currency: Currency) -> str:
    return f'<{tag} Ccy="{currency.code}">{currency.text(units)}</{tag}>'


def account_id(number: str) -> str:
    if is_iban(number):
        return f"<Id><IBAN>{number}</IBAN></Id>"
    return f"<Id><Othr><Id>{number}</Id></Othr></Id>"


def agent(tag: str, bic: str, bic_tag: str = "BICFI") -> str:
    return f"<{tag}><FinInstnId><{bic_tag}>{bic}</{bic_tag}></FinInstnId></{tag}>"


def timestamp(draw: Draw, day: date, earliest_hour: int) -> str:
    """Draw a time on that day, within five hours of the earliest."""
    word = draw.word
    hour, minute, second = earliest_hour + word() % 5, word() % 60, word() % 60
    return f"{iso_day(day)}T{TWO_DIGITS[hour]}:{TWO_DIGITS[minute]}:{TWO_DIGITS[second]}+00:00"
