"""Everyday payments: transfers, open items, cheques, cards, deposits and instalments."""

from dataclasses import replace
from functools import partial

from reconbench.generator.periods.activity import Line, Row
from reconbench.generator.periods.business import Business
from reconbench.generator.periods.case import Case, Families, PartyFilter
from reconbench.generator.periods.parties import IN, OUT, Party
from reconbench.generator.periods.party_names import without_legal_form
from reconbench.generator.periods.simulator import Simulator

FAMILIES: Families = {}

QUOTING_PAYER = PartyFilter(IN, quotes=True, terms=("plain",))
UNQUOTING_PAYER = PartyFilter(IN, quotes=False, terms=("plain",))
PAYEE = PartyFilter(OUT, terms=("plain",))
DEPOSITOR = PartyFilter(terms=("plain",), except_role="supplier")


# Plain transfers fill whatever room the families leave.


def _plain_transfer(sim: Simulator, size: int) -> None:
    # Some parties have a second account, so that a new one is no sign of fraud.
    row, line = sim.payment(sim.party_at_another_bank() if sim.draw.percent(8) else sim.party)
    sim.match([row], [line], sim.usual_pass)


def _outstanding(sim: Simulator, size: int) -> None:
    """Book a row that reaches the bank only next month."""
    sim.unpaid(sim.row(sim.amount(), sim.late_day()))


PLAIN_TRANSFER = Case(_plain_transfer, [2], company=(680, 250), nostro=(860, 770))
# It fills a period that has room for one more item.
LAST_ITEM = Case(_outstanding, [1])


# Open items have nothing on the other side. Each is half of a plain transfer, and looks like one.


def _never_paid(sim: Simulator, size: int) -> None:
    # With a long window, few rows of a month are due. The oldest day that there can be always is.
    days = (sim.days()[0] for _ in range(12))
    oldest = sim.month.row_day(sim.month.days[0], sim.month.latest)
    sim.unpaid(sim.row(sim.amount(), next(filter(sim.month.is_due, days), oldest)))


def _never_booked(sim: Simulator, size: int) -> None:
    _, line = sim.payment()
    sim.unbooked(line)


FAMILIES["open_items"] = (
    Case(_outstanding, [1], company=(70, 50), nostro=(25, 25)),
    Case(_never_paid, [1], company=(10, 16), nostro=(8, 14)),
    Case(_never_booked, [1], company=(10, 16), nostro=(8, 14)),
)


def _at_window_edge(outside: bool, sim: Simulator, size: int) -> None:
    """Pay on the window's first or last day, or one day outside it."""
    draw, month, amount = sim.draw, sim.month, sim.amount()
    lag = month.latest + outside if draw.percent(65) else month.earliest - outside
    row_day, line_day = sim.days_apart(lag)
    row = sim.row(amount, row_day)
    line = sim.line(amount, line_day, [row])
    if not outside:
        sim.match([row], [line], sim.usual_pass)
    elif sim.party.type.quotes:
        sim.match([row], [line], "reference", "VALUE_DATE_MISMATCH")
    else:
        sim.unmatched(row, line)


FAMILIES["window_edges"] = tuple(
    Case(partial(_at_window_edge, outside), [2], company=(2, 20), nostro=(2, 20))
    for outside in (False, True)
)


def _cheque_text(business: Business) -> str:
    return "Check" if business.country.code == "US" else business.phrases["bank"]["cheque"]


def cheque_row(sim: Simulator, *, late: bool = False) -> tuple[Row, int]:
    """Return a cheque that was written, and a day on which it could be presented."""
    amount, line_day = sim.amount(), sim.line_day()
    row_day = sim.late_day() if late else sim.month.row_day(line_day, sim.draw.between(3, 12))
    row = sim.row(amount, row_day)
    row.reference, row.account = sim.reference("cheques", row_day), ""
    return row, line_day


def cheque_line(sim: Simulator, amount: int, day: int, number: str) -> Line:
    """Return a cheque that the bank paid, of which it shows only the number."""
    line = sim.nameless_line(amount, day, "cheque", f"{_cheque_text(sim.business)} {number}")
    line.reference = number
    return line


def _cheque(sim: Simulator, size: int) -> None:
    """Write a cheque. At size 1 it is never presented."""
    row, line_day = cheque_row(sim, late=size == 1 and sim.draw.percent(75))
    if size == 1:
        sim.unpaid(row)
    else:
        sim.match([row], [cheque_line(sim, -row.amount, line_day, row.reference)], "reference")


def _voided_cheque(sim: Simulator, size: int) -> None:
    """Void a cheque that was never presented, by a row of the opposite sign."""
    day = sim.line_day()
    row, _ = cheque_row(sim)
    row.day = sim.month.row_day(day, sim.draw.between(30, 90))
    sim.match(
        [row, replace(row, order=sim.draw.word(), amount=-row.amount, day=day)], [], "reversal"
    )


FAMILIES["voided_cheques"] = (Case(_voided_cheque, [2], PAYEE, company=(30, 30), needs="cheques"),)
FAMILIES["cheques"] = (Case(_cheque, [1, 2, 2, 2, 2], PAYEE, company=(45, 35), needs="cheques"),)

_CARD_TEXTS = ("POS PURCHASE", "CARD PURCHASE", "POS")


def card_purchase(sim: Simulator, shop: Party) -> tuple[Row, Line]:
    """Return a row of the main party, and a card payment of its amount that names a shop."""
    amount, row_day, line_day = sim.amount_and_days()
    text = f"{sim.draw.pick(_CARD_TEXTS)} {without_legal_form(shop.name)}"
    return sim.row(amount, row_day), sim.nameless_line(amount, line_day, "payout", text)


def _card_purchase(sim: Simulator, size: int) -> None:
    row, line = card_purchase(sim, sim.party)
    sim.match([row], [line], "party")


FAMILIES["card_purchases"] = (Case(_card_purchase, [2], PAYEE, company=(20, 30)),)


# Nameless items name nobody, or somebody else: deposits, journal entries and third parties.

# Nobody brings more than this to a branch in cash.
_MOST_CASH_CENTS = 1_000_000


def deposit_line(sim: Simulator, amount: int, day: int) -> Line:
    """Return cash or a cheque paid in, or a transfer whose details come in a separate advice."""
    business = sim.business
    if business.is_nostro:
        line = sim.nameless_line(amount, day, sim.party.route)
        line.reference = "" if sim.sign == IN else sim.reference("hub", day)
        return line
    if amount <= business.units(_MOST_CASH_CENTS):
        return sim.nameless_line(amount, day, "deposit", business.phrases["bank"]["deposit"])
    if "cheques" in business.features:
        return sim.nameless_line(amount, day, "cheque", _cheque_text(business))
    return sim.nameless_line(amount, day, "advised", business.phrases["advised"])


def journal_row(sim: Simulator, amount: int, day: int) -> Row:
    """Return a journal entry, which names no party."""
    reference = sim.reference("journal", day) if sim.draw.percent(70) else ""
    return sim.nameless_row(amount, day, reference)


def _deposit(sim: Simulator, size: int) -> None:
    amount, row_day, line_day = sim.amount_and_days()
    sim.match([sim.row(amount, row_day)], [deposit_line(sim, amount, line_day)], "amount")


def _journal_entry(sim: Simulator, size: int) -> None:
    amount, row_day, line_day = sim.amount_and_days()
    sim.match([journal_row(sim, amount, row_day)], [sim.unquoted_line(amount, line_day)], "amount")


def _paid_by_third_party(sim: Simulator, size: int) -> None:
    """Let a parent company or a factor pay. On a credit, another name is no fault."""
    amount, row_day, line_day = sim.amount_and_days()
    row = sim.row(amount, row_day)
    sim.match([row], [sim.quoting_line(amount, line_day, [row], sim.others[0])], "reference")


def _renamed_payer(sim: Simulator, size: int) -> None:
    """Book the payer under another name, so that only the account agrees."""
    row, line = sim.payment()
    row.party, row.account = sim.others[0].ledger_name, sim.party.account
    sim.match([row], [line], "party")


FAMILIES["nameless"] = (
    Case(_deposit, [2], DEPOSITOR, company=(10, 14), nostro=(8, 12)),
    Case(_journal_entry, [2], company=(6, 10), nostro=(4, 6)),
    Case(_paid_by_third_party, [2], QUOTING_PAYER, company=(4, 8), strangers=1),
    Case(_renamed_payer, [2], UNQUOTING_PAYER, company=(0, 16), needs="accounts", parties=2),
)


# Instalments pay one invoice in parts.

# By the number of parts, the percentages that each part but the last can have.
_INSTALMENT_PERCENTS = {2: (30, 40, 50, 50, 50, 60, 70), 3: (25, 30, 40)}


def _agreed_parts(sim: Simulator, count: int) -> list[int]:
    """Split an ordinary amount into instalments. Equal ones look like a payment made twice."""
    total, percent = sim.amount(), sim.draw.pick(_INSTALMENT_PERCENTS[count])
    parts = [total * percent // 100] * (count - 1)
    return [sim.numbers.reserve(part) for part in (*parts, total - sum(parts))]


def _pay_parts(sim: Simulator, parts: list[int], paid: int) -> tuple[Row, list[Line]]:
    """Return an invoice for all the parts, and lines for the first `paid` of them."""
    party, (row_day, day) = sim.party, sim.days()
    row, lines = sim.row(sum(parts), row_day), []
    for amount in parts[:paid]:
        line = sim.line(amount, day, [row])
        if party.type.quotes and not sim.business.is_nostro and sim.draw.percent(60):
            line.text = sim.quote(party.restyle(row.reference), row_day, party, "instalment")
        lines.append(line)
        day = sim.soon_after(row, line)
    return row, lines


def _all_instalments(sim: Simulator, size: int) -> None:
    row, lines = _pay_parts(sim, _agreed_parts(sim, size - 1), size - 1)
    sim.match([row], lines, sim.usual_pass)


def _last_instalment_missing(sim: Simulator, size: int) -> None:
    row, lines = _pay_parts(sim, _agreed_parts(sim, size), size - 1)
    sim.match([row], lines, "reference", "AMOUNT_MISMATCH")


def _second_instalment_unquoted(sim: Simulator, size: int) -> None:
    parts = _agreed_parts(sim, 2)
    row, (first,) = _pay_parts(sim, parts, 1)
    second = sim.unquoted_line(parts[1], sim.soon_after(row, first))
    sim.match([row], [first, second], "party")


FAMILIES["instalments"] = (
    Case(_all_instalments, [3, 3, 4], QUOTING_PAYER, company=(10, 10), nostro=(11, 6)),
    Case(_last_instalment_missing, [2, 2, 3], QUOTING_PAYER, company=(2, 3), nostro=(1, 1)),
    Case(
        _all_instalments,
        lambda business: [3, 3, 4] if business.difficulty > 500 else [3],
        UNQUOTING_PAYER,
        company=(0, 10),
        nostro=(0, 4),
        needs="names",
    ),
    Case(_second_instalment_unquoted, [3], QUOTING_PAYER, company=(0, 12), needs="names"),
)
