"""Books a period's lines as the bank would, and writes a statement for each business day."""

import zlib
from bisect import bisect_left
from datetime import date
from functools import cache
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

from reconbench.generator.periods.activity import REVERSAL, Line
from reconbench.generator.periods.business import Business
from reconbench.generator.periods.channels import Channel
from reconbench.generator.periods.month import iso_date
from reconbench.generator.sampling.draw import Draw
from reconbench.generator.writers.bank_csv import BANK_CSV, as_one_file
from reconbench.generator.writers.codes import Operation, Route, TransactionCode, transaction_code
from reconbench.generator.writers.spelling import draw_spelling
from reconbench.generator.writers.statement import (
    NOT_PROVIDED,
    BankAccount,
    Conversion,
    Entry,
    Printed,
    Statement,
    Transaction,
    WrittenStatement,
)
from reconbench.task import BankLine

# A line's route gives its transaction code through one of these two tables.
_OPERATIONS: dict[str, Operation] = {
    "sepa": "transfer",
    "domestic": "transfer",
    "cross_border": "transfer",
    "run": "payment run",
    "payroll": "payroll",
    "direct_debit": "direct debit",
    "cheque": "cheque",
    "payout": "card payout",
    "bank_transfer": "bank transfer",
    "fx": "fx deal",
    "fee": "fee",
    "interest": "interest",
}
_FIXED_CODES = {
    "deposit": TransactionCode(
        "payment", "NMSC", "082?00EINZAHLUNG", ("PMNT", "CNTR", "MIXD"), "DEPOSIT"
    ),
    "advised": TransactionCode(
        "payment", "NTRF", "088?00EILGUTSCHRIFT", ("PMNT", "RCDT", "SDVA"), "CREDIT"
    ),
    "money_market": TransactionCode(
        "payment", "NLDP", "", ("LDAS", "FTDP", "DPST"), "MONEY MARKET"
    ),
    "securities": TransactionCode("payment", "NSEC", "", ("SECU", "SETT", "TRAD"), "SECURITIES"),
}
# On these routes, the text is the bank's own and no payer's.
_BANK_TEXTS = frozenset({"run", "payroll", "cheque", "deposit", "advised", "fee", "interest"})
# By route: the percentage of lines that are booked on another business day than their value date,
# and which. What is paid in has to clear; a cheque, or a message after the cut-off, is back-valued.
_OTHER_DAY = {
    "deposit": (40, -1),
    "cheque": (50, 1),
    "cross_border": (25, 1),
    "bank_transfer": (6, 1),
}
_ID_PREFIXES = ("B", "BK", "T", "FT", "N", "R", "E", "")


class _Books(NamedTuple):
    """The entries of each business day, and all lines in the order of those entries."""

    days: list[list[Entry]]
    lines: list[Line]


def write_statements(
    key: str, business: Business, lines: list[Line]
) -> tuple[list[str], list[BankLine]]:
    """Return the statements and a record of their lines, and give each line its id and position."""
    draw = Draw(f"{key}|bank")
    account = _draw_account(draw, business)
    days, lines = _book(Draw(f"{key}|entries"), business, lines)
    is_csv = business.channel.statement_format == BANK_CSV.name
    if is_csv:
        # A table ends with its last entry, so the last ones are booked on the closing day.
        days.append(days.pop(max((at for at, day in enumerate(days) if day), default=0)))
    opening = _draw_opening_balance(draw, business, days)
    written = _write_days(f"{key}|statements", business, account, opening, days)
    if written is None:
        # An account whose day outgrows one FIN message gets all its statements as files.
        account.delivery = "file"
        written = _write_days(f"{key}|statements", business, account, opening, days) or []
    printed = [shown for statement in written for shown in statement.printed]
    records = []
    for position, (line, shown) in enumerate(zip(lines, printed, strict=True)):
        line.id, line.position = shown.id, position
        records.append(_line_record(business, line, shown))
    texts = [statement.text for statement in written]
    return [as_one_file(texts)] if is_csv else texts, records


def _draw_account(draw: Draw, business: Business) -> BankAccount:
    writer = business.channel.writer
    upper = draw.percent(30 if writer.lists_batches else 75)
    expands_umlauts = draw.percent(90 if business.country.language == "de" else 40)
    style = writer.draw_style(draw, business.difficulty)
    if writer.codes:
        # A user's dialect has no code for a batch, so that must stand in field 61.
        style.hides_reference = False
    return BankAccount(
        business.account,
        business.currency,
        business.servicer,
        business.owner_bank,
        draw_spelling(draw, writer.names, False, upper, expands_umlauts),
        style,
        delivery="fin" if business.is_nostro else "file",
        shows_conversions=draw.percent(75),
        shows_details=True,
    )


def _book(draw: Draw, business: Business, lines: list[Line]) -> _Books:
    """Turn lines into entries. Within a day they are in random order, but returns come last."""
    lists_batches = business.channel.writer.lists_batches
    prefix, stamp_from = draw.pick(_ID_PREFIXES), draw.pick((2, 4, 4))
    digits = len(str(4 * len(lines) + 999))
    batches: dict[Line | str, list[Line]] = {}
    for line in lines:
        batches.setdefault(line.batch if lists_batches and line.batch else line, []).append(line)
    days, salt = business.days, draw.word()
    by_day: dict[int, list[list[Line]]] = {day: [] for day in days}
    for batch in batches.values():
        by_day[_booking_day(days, batch[0], salt)].append(batch)

    books = _Books([], [])
    for day, booked in by_day.items():
        entries: list[Entry] = []
        books.days.append(entries)
        if not booked:
            continue
        # The bank's reference is the day and a counter, which other accounts' entries advance too.
        stamp, counter = prefix + iso_date(day).replace("-", "")[stamp_from:], draw.below(500)
        for batch in sorted(booked, key=lambda batch: (bool(batch[0].undoes), batch[0].order)):
            batch.sort(key=attrgetter("order"))
            counter += draw.between(1, 40)
            entries.append(_entry(business, batch, stamp + str(counter).zfill(digits)))
            books.lines.extend(batch)
    return books


def _booking_day(days: list[int], line: Line, salt: int) -> int:
    """Return the day of the statement that holds the line.

    A party's lines of one value date move together, so that no return comes before its payment.
    """
    if line.booked_on or line.route not in _OTHER_DAY:
        return line.booked_on or line.day
    paid_in = line.route == "cheque" and line.amount > 0
    percent, step = _OTHER_DAY["deposit" if paid_in else line.route]
    at = bisect_left(days, line.day) + step
    moves = zlib.crc32(f"{salt}|{line.owner}|{line.day}".encode()) % 100 < percent
    return days[at] if moves and 0 <= at < len(days) else line.day


def _entry(business: Business, lines: list[Line], servicer_reference: str) -> Entry:
    """Return the entry for one line, or for the lines of a batch that the statement lists."""
    first = lines[0]
    route = "run" if len(lines) > 1 and first.route != "direct_debit" else first.route
    credit = first.amount > 0
    code = _code(route, credit, first.undoes, business.is_nostro, business.currency.code == "EUR")
    has_bank_text = first.route in _BANK_TEXTS
    amount, transactions = 0, []
    for line in lines:
        amount += line.amount - line.charges
        if first.reference or not has_bank_text:
            transactions.append(_transaction(business, line, code))
    return Entry(
        code,
        credit,
        abs(amount),
        iso_date(first.day),
        transactions,
        servicer_reference,
        batch=first.batch,
        batch_size=first.count,
        information=first.text if has_bank_text else "",
    )


@cache
def _code(route: str, credit: bool, undoes: str, nostro: bool, euro: bool) -> TransactionCode:
    if route in _FIXED_CODES:
        code = _FIXED_CODES[route]
        return code._replace(type="reversal", text="REVERSAL") if undoes else code
    operation = "customer transfer" if nostro and route == "cross_border" else _OPERATIONS[route]
    way: Route = "cross-border" if route == "cross_border" else "sepa" if euro else "domestic"
    # A deal is reversed by the bank, and never returned by the other side.
    if undoes == REVERSAL or (undoes and route == "fx"):
        return transaction_code(operation, credit, way, "reversal")
    return transaction_code(operation, credit, way, "return" if undoes else None)


def _transaction(business: Business, line: Line, code: TransactionCode) -> Transaction:
    payment = Transaction(None, party=line.party, party_account=line.account, party_bank=line.bic)
    payment.included_charges, payment.mandate = line.charges, line.mandate
    if line.route not in _BANK_TEXTS:
        payment.amount, payment.remittance = abs(line.amount - line.charges), line.text
    if code.type == "return":
        payment.return_reason = line.undoes
    instructed = line.route != "direct_debit" and (line.amount < 0) != bool(line.undoes)
    if line.route == "cheque":
        payment.cheque = line.reference
    elif business.is_nostro or (instructed and not business.channel.writer.lists_batches):
        payment.reference = line.reference
    else:
        payment.end_to_end = line.reference or (NOT_PROVIDED if line.route == "sepa" else "")
    if line.foreign and line.foreign.rate:
        payment.conversion = Conversion(*line.foreign[:2], line.foreign.rate)
    return payment


def _draw_opening_balance(draw: Draw, business: Business, days: list[list[Entry]]) -> int:
    """Return enough for the worst day, unless the account is overdrawn for most of the month."""
    moves = [sum(e.amount if e.credit else -e.amount for e in entries) for entries in days]
    balances = sorted(accumulate(moves, initial=0))
    usual = sum(map(abs, moves)) // len(moves) + business.units(100_000)
    cushion = draw.between(usual // 2, 4 * usual)
    if business.overdrawn:
        return -balances[len(balances) * 3 // 4] - cushion // 8
    return cushion - balances[0]


def _write_days(
    key: str, business: Business, account: BankAccount, opening: int, days: list[list[Entry]]
) -> list[WrittenStatement] | None:
    """Write each day's statement, or return None if a day needs a second page."""
    month, write, draw = business.months[0], business.channel.writer.write, Draw(key)
    previous = date.fromordinal(month.previous_day)
    written: list[WrittenStatement] = []
    for day, entries in zip(business.days, days, strict=True):
        # Quiet days of settled months would make up most of a small company's text.
        if not entries and day < business.month.days[0]:
            continue
        today = date.fromordinal(day)
        statement = Statement(
            account, today, previous, opening, entries, month.statements_before + len(written) + 1
        )
        message = write(draw, statement)
        if len(message.pages) > 1:
            return None
        written.append(message)
        previous, opening = today, statement.closing
    return written


def _line_record(business: Business, line: Line, shown: Printed) -> BankLine:
    """Return what the statement shows of a line. The gate compares it with what a reader finds."""
    kind = shown.entry.code.type
    return {
        "id": line.id,
        "amount": business.money(line.amount - line.charges),
        "charges": business.money(line.charges) if line.charges else None,
        "value_date": shown.entry.value_date,
        "party": shown.party,
        "party_account": shown.party_account,
        "references": shown.references,
        "narrative": _purpose(business.channel, shown),
        "type": "return" if kind == "reversal" else kind,
    }


def _purpose(channel: Channel, shown: Printed) -> str | None:
    """Return a line's running text. Of subfields, that is the purpose, after field 61's details."""
    codes = channel.writer.codes
    if channel.dialect != "german" and not (codes and codes["layout"] == "subfields"):
        return shown.narrative and shown.narrative.replace("\n", " ")
    entry, payment = shown.entry, shown.transaction or Transaction(None)
    details, _, subfields = (shown.narrative or "").partition(entry.code.german[:3] + "?")
    if codes:
        texts = (part[2:] for part in subfields.split("?") if part[:2] in codes["text"])
        return details + " ".join(texts)
    end_to_end = "" if payment.end_to_end == NOT_PROVIDED else payment.end_to_end
    parts = {
        "EREF+": end_to_end or payment.reference,
        "KREF+": entry.batch,
        "MREF+": payment.mandate,
        "SVWZ+": shown.remittance or entry.code.text,
    }
    return details + " ".join(code + value for code, value in parts.items() if value)
