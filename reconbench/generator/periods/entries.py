"""How the bank books a period's lines: their codes, their batches and its own references."""

import zlib
from bisect import bisect_left
from functools import cache

from reconbench.generator.drawing.draw import Draw
from reconbench.generator.periods.business import Business
from reconbench.generator.periods.month import iso
from reconbench.generator.periods.records import REVERSAL, Line
from reconbench.generator.writers.codes import Operation, Route, TransactionCode, transaction_code
from reconbench.generator.writers.statement import NOT_PROVIDED, Conversion, Entry, Transaction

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
_OWN_CODES = {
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
# A deal is reversed by the bank, and never returned by the other side.
_DEALS = ("fx", "money_market", "securities")
# On these, the text is the bank's own and no payer's.
_BANK_TEXTS = ("run", "payroll", "cheque", "deposit", "advised", "fee", "interest")
# By route: the percentage of lines that are booked on another business day than their value date,
# and which. What is paid in has to clear; a cheque, or a message after the cut-off, is back-valued.
_OTHER_DAY = {
    "deposit": (40, -1),
    "cheque": (50, 1),
    "cross_border": (25, 1),
    "bank_transfer": (6, 1),
}
_ID_PREFIXES = ("B", "BK", "T", "FT", "N", "R", "E", "")


@cache
def _code(
    route: str, credit: bool, undoes: str | None, nostro: bool, euro: bool
) -> TransactionCode:
    if route in _OWN_CODES:
        code = _OWN_CODES[route]
        return code._replace(type="reversal", text="REVERSAL") if undoes else code
    operation = "customer transfer" if nostro and route == "cross_border" else _OPERATIONS[route]
    way: Route = "cross-border" if route == "cross_border" else "sepa" if euro else "domestic"
    if undoes == REVERSAL or (undoes and route in _DEALS):
        return transaction_code(operation, credit, way, "reversal")
    return transaction_code(operation, credit, way, "return" if undoes else None)


def _transaction(business: Business, line: Line, code: TransactionCode, xml: bool) -> Transaction:
    own_text = line.route in _BANK_TEXTS
    payment = Transaction(
        None if own_text else abs(line.booked),
        party=line.party or "",
        party_account=line.account or "",
        party_bank=line.bic or "",
        remittance="" if own_text else line.text,
        included_charges=line.charges,
        mandate=line.mandate or "",
        return_reason=line.undoes or "" if code.type == "return" else "",
    )
    reference = line.reference or ""
    instructed = line.route != "direct_debit" and (line.amount < 0) != code.undoes
    if line.route == "cheque":
        payment.cheque = reference
    elif business.is_nostro or (instructed and not xml):
        payment.reference = reference
    else:
        payment.end_to_end = reference or (NOT_PROVIDED if line.route == "sepa" else "")
    if line.foreign and line.foreign.rate:
        payment.conversion = Conversion(*line.foreign[:2], line.foreign.rate)
    return payment


def _entry(business: Business, lines: list[Line], xml: bool) -> Entry:
    first = lines[0]
    route = "run" if len(lines) > 1 and first.route != "direct_debit" else first.route
    credit = first.amount > 0
    code = _code(route, credit, first.undoes, business.is_nostro, business.currency.code == "EUR")
    detailed = first.route not in _BANK_TEXTS or first.reference
    return Entry(
        code,
        credit,
        abs(sum(line.booked for line in lines)),
        iso(first.day),
        [_transaction(business, line, code, xml) for line in lines] if detailed else (),
        batch=first.batch or "",
        batch_size=first.count,
        information=first.text if first.route in _BANK_TEXTS else "",
    )


def _booking_day(days: list[int], line: Line, salt: int) -> int:
    """A party's lines of one value date move together, so no return comes before its payment."""
    if line.booked_on or line.route not in _OTHER_DAY:
        return line.booked_on or line.day
    paid_in = line.route == "cheque" and line.amount > 0
    percent, step = _OTHER_DAY["deposit" if paid_in else line.route]
    at = bisect_left(days, line.day) + step
    moves = zlib.crc32(f"{salt}|{line.owner}|{line.day}".encode()) % 100 < percent
    return days[at] if moves and 0 <= at < len(days) else line.day


def _bookings(
    lines: list[Line], lists_batches: bool, days: list[int], salt: int
) -> list[tuple[int, list[Line]]]:
    """With their days. Within a day they are in chance's order, but that returns come last."""
    bookings: dict[Line | str, list[Line]] = {}
    for line in lines:
        bookings.setdefault(line.batch if lists_batches and line.batch else line, []).append(line)
    dated = [(_booking_day(days, booking[0], salt), booking) for booking in bookings.values()]
    dated.sort(key=lambda pair: (pair[0], bool(pair[1][0].undoes), pair[1][0].order))
    return [(day, sorted(booking, key=lambda line: line.order)) for day, booking in dated]


def book(
    draw: Draw, business: Business, lines: list[Line]
) -> dict[int, list[tuple[Entry, list[Line]]]]:
    """Each business day's entries, with the lines of each.

    The bank's reference is the day and a counter, which other accounts' entries advance too.
    """
    xml = business.channel.writer.lists_batches
    prefix, stamp_from = draw.pick(_ID_PREFIXES), draw.pick((2, 4, 4))
    digits = len(str(40 * len(lines) // 10 + 999))
    days: dict[int, list[tuple[Entry, list[Line]]]] = {day: [] for day in business.month.days}
    counter = 0
    for day, booking in _bookings(lines, xml, business.month.days, draw.word()):
        entry = _entry(business, booking, xml)
        counter = (counter if days[day] else draw.below(500)) + draw.between(1, 40)
        stamp = iso(day).replace("-", "")[stamp_from:]
        entry.servicer_reference = f"{prefix}{stamp}{counter:0{digits}}"
        days[day].append((entry, booking))
    return days
