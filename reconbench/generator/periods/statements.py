"""A period's statements, one for each business day, and the generator's record of their lines."""

from datetime import date
from itertools import accumulate

from reconbench.generator.drawing.draw import Draw
from reconbench.generator.drawing.names import draw_spelling
from reconbench.generator.periods.business import Business
from reconbench.generator.periods.entries import book
from reconbench.generator.periods.records import Line
from reconbench.generator.writers.statement import (
    NOT_PROVIDED,
    BankAccount,
    Entry,
    Printed,
    Statement,
    Transaction,
    WrittenStatement,
)
from reconbench.task import BankLine


def _draw_account(draw: Draw, business: Business) -> BankAccount:
    writer = business.channel.writer
    upper = draw.percent(30 if writer.lists_batches else 75)
    expands_umlauts = draw.percent(90 if business.country.language == "de" else 40)
    return BankAccount(
        business.account,
        business.currency,
        business.servicer,
        business.owner_bank,
        draw_spelling(draw, writer.names, False, upper, expands_umlauts),
        writer.draw_style(draw, business.difficulty),
        delivery="fin" if business.is_nostro else "file",
        shows_conversions=draw.percent(75),
        shows_details=True,
    )


def _opening(draw: Draw, business: Business, days: list[list[Entry]]) -> int:
    """Enough for the worst day, unless the account is overdrawn for most of the month."""
    moves = [sum(e.amount if e.credit else -e.amount for e in entries) for entries in days]
    balances = sorted(accumulate(moves, initial=0))
    usual = sum(map(abs, moves)) // len(moves) + business.units(100_000)
    cushion = draw.between(usual // 2, 4 * usual)
    if business.overdrawn:
        return -balances[len(balances) * 3 // 4] - cushion // 8
    return cushion - balances[0]


def _write(
    key: str, business: Business, account: BankAccount, opening: int, days: list[list[Entry]]
) -> list[WrittenStatement]:
    """It stops before a day that needs a second page."""
    month, write, draw = business.month, business.channel.writer.write, Draw(key)
    previous, written = date.fromordinal(month.previous_day), []
    for number, (day, entries) in enumerate(zip(month.days, days, strict=True), 1):
        today = date.fromordinal(day)
        statement = Statement(
            account, today, previous, opening, entries, month.statements_before + number
        )
        message = write(draw, statement)
        if len(message.pages) > 1:
            break
        written.append(message)
        previous, opening = today, statement.closing
    return written


def _german_purpose(shown: Printed) -> str:
    """The purpose subfields as running text, after field 61's details."""
    entry, payment = shown.entry, shown.transaction or Transaction(None)
    end_to_end = "" if payment.end_to_end == NOT_PROVIDED else payment.end_to_end
    parts = {
        "EREF+": end_to_end or payment.reference,
        "KREF+": entry.batch,
        "MREF+": payment.mandate,
        "SVWZ+": shown.remittance or entry.code.text,
    }
    details = (shown.narrative or "").partition(entry.code.german)[0]
    return details + " ".join(code + value for code, value in parts.items() if value)


def _record(business: Business, line: Line, shown: Printed) -> BankLine:
    kind = shown.entry.code.type
    german = business.channel.dialect == "german"
    return {
        "id": line.id,
        "amount": business.money(line.booked),
        "charges": business.money(line.charges) if line.charges else None,
        "value_date": shown.entry.value_date,
        "party": shown.party,
        "party_account": shown.party_account,
        "references": shown.references,
        "narrative": _german_purpose(shown) if german else shown.narrative,
        "type": "return" if kind == "reversal" else kind,
    }


def write_statements(
    key: str, business: Business, lines: list[Line]
) -> tuple[list[str], list[BankLine]]:
    """Also gives each line its id and position."""
    draw = Draw(f"{key}|bank")
    account = _draw_account(draw, business)
    booked = list(book(Draw(f"{key}|entries"), business, lines).values())
    days = [[entry for entry, _ in day] for day in booked]
    opening = _opening(draw, business, days)
    written = _write(f"{key}|statements", business, account, opening, days)
    if len(written) < len(days):
        # An account whose day outgrows one FIN message gets all its statements as files.
        account.delivery = "file"
        written = _write(f"{key}|statements", business, account, opening, days)
    in_order = (line for day in booked for _, listed in day for line in listed)
    printed = (shown for statement in written for shown in statement.printed)
    records = []
    for position, (line, shown) in enumerate(zip(in_order, printed, strict=True)):
        line.id, line.position = shown.id, position
        records.append(_record(business, line, shown))
    return [statement.text for statement in written], records
