"""What the MT writers share: the FIN envelope, amounts and dates."""

from datetime import date
from functools import lru_cache

from reconbench.generator.sampling.draw import Draw
from reconbench.generator.sampling.money import Currency, decimal_text


def amount(units: int, currency: Currency, trimmed: bool = False) -> str:
    """Return an amount with its decimal comma. A `trimmed` one has no zeros after it."""
    text = decimal_text(units, currency.minor_units, ",")
    return text.rstrip("0") if trimmed else text


def money(units: int, currency: Currency, trimmed: bool = False) -> str:
    return currency.code + amount(units, currency, trimmed)


@lru_cache(maxsize=4096)
def yymmdd(day: date) -> str:
    return day.isoformat()[2:].replace("-", "")


def _draw_counters(draw: Draw) -> int:
    """Draw a session's number of four digits, followed by a message's of six."""
    return (1 + draw.word() % 9999) * 10**6 + 1 + draw.word() % 999_999


def sent(
    draw: Draw, message_type: str, sender: str, receiver: str, uetr: str, body: list[str]
) -> str:
    """Return a message in its envelope, as its sender keeps it."""
    user_header = f"{{3:{{121:{uetr}}}}}" if uetr else ""
    text = "\r\n".join(body)
    return (
        f"{{1:F01{sender}AXXX{_draw_counters(draw):010}}}"
        f"{{2:I{message_type}{receiver[:8]}X{receiver[8:] or 'XXX'}N}}"
        f"{user_header}{{4:\r\n{text}\r\n-}}"
    )


def received(
    draw: Draw, message_type: str, sender: str, receiver: str, day: str, texts: list[str]
) -> list[str]:
    """Return messages that arrived in one minute, with the trailer that marks test traffic."""
    time = f"{draw.between(17, 22)}{draw.below(60):02}"
    own, theirs = _draw_counters(draw), _draw_counters(draw)
    return [
        f"{{1:F01{receiver}AXXX{(own + page) % 10**10:010}}}"
        f"{{2:O{message_type}{time}{day}{sender}AXXX{(theirs + page) % 10**10:010}{day}{time}N}}"
        f"{{4:\r\n{text}\r\n-}}{{5:{{CHK:{draw.below(1 << 48):012X}}}{{TNG:}}}}"
        for page, text in enumerate(texts)
    ]
