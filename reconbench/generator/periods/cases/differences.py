"""Money that the ledger does not expect: fees, discounts, roundings, interest and FX rates."""

from datetime import date
from fractions import Fraction
from math import floor, isqrt

from reconbench.generator.periods.activity import ForeignAmount, Line, Row
from reconbench.generator.periods.case import MONTHLY, Case, Families, PartyFilter
from reconbench.generator.periods.cases.payments import QUOTING_PAYER, UNQUOTING_PAYER
from reconbench.generator.periods.parties import IN, OUT, SMALLEST_USUAL_CENTS
from reconbench.generator.periods.simulator import Simulator
from reconbench.generator.sampling.money import Rate, draw_charge, mid_rate

FAMILIES: Families = {}

PAYEE_ABROAD = PartyFilter(OUT, quotes=True, terms=("abroad",))


# An allowance is a difference that the policy accepts. Each also has a case just past its limit.


def _payment_off_by(sim: Simulator, difference: int) -> tuple[Row, Line]:
    row, line = sim.payment()
    line.amount = sim.numbers.reserve(line.amount + difference)
    return row, line


def _either_side_off_by(sim: Simulator, difference: int) -> tuple[Row, Line]:
    """Return a payment with a difference. The amount that is not round is on either side."""
    if sim.draw.percent(50):
        return _payment_off_by(sim, difference)
    row, line = sim.payment()
    row.amount = sim.numbers.reserve(row.amount - difference)
    return row, line


def _allowed(sim: Simulator, rows: list[Row], line: Line) -> None:
    sim.match(rows, [line], "reference" if sim.party.type.quotes else "allowance")


def _not_allowed(sim: Simulator, row: Row, line: Line) -> None:
    if sim.party.type.quotes:
        sim.match([row], [line], "reference", "AMOUNT_MISMATCH")
    else:
        sim.unmatched(row, line)


def _unlisted_fee(sim: Simulator) -> int:
    """Return a fee that the policy does not list."""
    while (fee := draw_charge(sim.draw, sim.business.currency)) in sim.limits.fees:
        pass
    return fee


def _in_proportion(charge: int, row: Row) -> int:
    """Lower a charge on a small payment, to under the tenth that would need attention."""
    return min(charge, abs(row.amount) // 12)


def _less_fee(sim: Simulator, size: int) -> None:
    row, line = _payment_off_by(sim, -sim.party.fee)
    _allowed(sim, [row], line)


def _less_unlisted_fee(sim: Simulator, size: int) -> None:
    _not_allowed(sim, *_either_side_off_by(sim, -_unlisted_fee(sim)))


def _declared_charges(sim: Simulator, size: int) -> None:
    row, line = sim.payment()
    line.charges = _in_proportion(_unlisted_fee(sim), row)
    sim.match([row], [line], sim.usual_pass)


def _discounted(sim: Simulator, count: int) -> tuple[list[Row], Line]:
    """Return invoices, and one line that pays them less their discounts."""
    party, line_day = sim.party, sim.line_day()
    rows = [sim.row(amount, sim.row_day(line_day)) for amount in sim.parts(count)]
    paid = sim.numbers.reserve(sum(abs(row.amount) - row.discount for row in rows))
    line = sim.line(paid, line_day, rows)
    if count == 1 and party.type.quotes and sim.draw.percent(40):
        line.text = sim.quote(party.restyle(rows[0].reference), line_day, party, "discount")
    return rows, line


def _less_discount(sim: Simulator, size: int) -> None:
    _allowed(sim, *_discounted(sim, size - 1))


def _less_discount_and_more(sim: Simulator, size: int) -> None:
    """Take a fee or the tolerance on top of a discount, although allowances never add up."""
    (row,), line = _discounted(sim, 1)
    more = sim.party.fee if sim.draw.percent(60) else sim.limits.tolerance
    while row.discount + more in sim.limits.fees or row.discount + more <= sim.limits.tolerance:
        more += 1
    line.amount = sim.numbers.reserve(line.amount - more)
    _not_allowed(sim, row, line)


def _within_tolerance(sim: Simulator, size: int) -> None:
    draw, tolerance = sim.draw, sim.limits.tolerance
    at_limit = draw.percent(20) or draw.perhaps(60, sim.business.difficulty)
    difference = draw.sign() * (tolerance if at_limit else draw.between(1, tolerance))
    row, line = _either_side_off_by(sim, difference)
    if sim.party.type.quotes:
        sim.match([row], [line], "reference")
    else:
        # Only a reference earns the tolerance.
        sim.unmatched(row, line)


def _past_tolerance(sim: Simulator, size: int) -> None:
    _not_allowed(sim, *_either_side_off_by(sim, sim.draw.sign() * (sim.limits.tolerance + 1)))


_ABROAD = PartyFilter(terms=("abroad",))
_QUOTING_ABROAD = PartyFilter(quotes=True, terms=("abroad",))
_UNQUOTING_ABROAD = PartyFilter(quotes=False, terms=("abroad",))
_QUOTING_DISCOUNTER = PartyFilter(quotes=True, terms=("discount",))
_UNQUOTING_DISCOUNTER = PartyFilter(quotes=False, terms=("discount",))
FAMILIES["allowances"] = (
    Case(_less_fee, [2], _QUOTING_ABROAD, company=(12, 12), nostro=(8, 8)),
    Case(_less_fee, [2], _UNQUOTING_ABROAD, company=(2, 14), nostro=(0, 8), needs="names"),
    Case(_less_unlisted_fee, [2], _ABROAD, company=(1, 10), nostro=(1, 6)),
    Case(_declared_charges, [2], _ABROAD, company=(10, 14), nostro=(10, 14), needs="charges"),
    Case(_less_discount, [2, 2, 2, 3, 4], _QUOTING_DISCOUNTER, company=(22, 16)),
    Case(_less_discount, [2], _UNQUOTING_DISCOUNTER, company=(3, 6), needs="names"),
    Case(_less_discount, [3, 4], _UNQUOTING_DISCOUNTER, company=(0, 10), needs="names"),
    Case(_less_discount_and_more, [2], _QUOTING_DISCOUNTER._replace(sign=IN), company=(0, 11)),
    Case(_within_tolerance, [2], QUOTING_PAYER, company=(9, 14)),
    Case(_past_tolerance, [2], QUOTING_PAYER, company=(1, 10)),
    Case(_within_tolerance, [2], UNQUOTING_PAYER, company=(0, 15), needs="names"),
)


# Bank charges are the bank's own fees and interest, which the ledger may have booked.

# The lowest and highest rates of interest, in millionths a year.
_CREDIT_RATES, _DEBIT_RATES = (3_000, 18_000), (25_000, 50_000)


def _fee_line(sim: Simulator, phrase: str, cents: tuple[int, int], day: int) -> Line:
    business = sim.business
    low, high = (business.units(end) * (10 if business.is_nostro else 1) for end in cents)
    # A fee of over a tenth of the month's largest payment would need attention.
    high = min(high, business.units(max(business.usual_cents, SMALLEST_USUAL_CENTS)) // 15)
    amount = sim.numbers.amount(sim.draw.between(min(low, high // 2), high))
    return sim.nameless_line(amount, day, "fee", business.phrases["bank"][phrase])


def _book_at_size_2(sim: Simulator, line: Line, size: int) -> None:
    """Match the bank's line with a journal entry, or at size 1 leave it open."""
    if size == 1:
        sim.unbooked(line, "BANK_ONLY")
        return
    reference = sim.reference("journal", line.day) if sim.draw.percent(60) else ""
    sim.match([sim.nameless_row(abs(line.amount), line.day, reference)], [line], "amount")


def _account_fee(sim: Simulator, size: int) -> None:
    day = sim.draw.pick((sim.month.days[0], sim.month.closing, sim.month.closing))
    _book_at_size_2(sim, _fee_line(sim, "account_fee", (800, 9000), day), size)


def service_fee_line(sim: Simulator) -> Line:
    return _fee_line(sim, "fee", (300, 40_000), sim.line_day())


def _service_fee(sim: Simulator, size: int) -> None:
    _book_at_size_2(sim, service_fee_line(sim), size)


def _interest(sim: Simulator, size: int) -> None:
    """Book a month's interest on about the balance that the period's payments leave."""
    business, overdrawn = sim.business, sim.business.overdrawn
    sim.sign = OUT if overdrawn else IN
    balance = business.units(business.usual_cents) * isqrt(business.items)
    rate = sim.draw.between(*(_DEBIT_RATES if overdrawn else _CREDIT_RATES))
    amount = sim.numbers.amount(balance * rate // 12_000_000)
    text = business.phrases["bank"]["debit_interest" if overdrawn else "credit_interest"]
    _book_at_size_2(sim, sim.nameless_line(amount, sim.month.closing, "interest", text), size)


def _fee_on_transfer(sim: Simulator, size: int) -> None:
    """Charge a fee under a transfer's reference, although it is no part of the transfer."""
    row, line = sim.payment()
    sim.match([row], [line], "reference")
    charge = sim.numbers.reserve(_in_proportion(draw_charge(sim.draw, sim.business.currency), row))
    fee = sim.nameless_line(charge, line.day, "fee", sim.business.phrases["bank"]["transfer_fee"])
    fee.reference = row.reference
    if size == 3:
        sim.unbooked(fee, "BANK_ONLY")
    else:
        sim.match([sim.nameless_row(charge, row.day, row.reference)], [fee], "reference")


def _fee_equal_to_bill(sim: Simulator, size: int) -> None:
    """Charge a fee of the very amount of an unpaid bill, which it does not pay."""
    fee = _fee_line(sim, "fee", (6000, 40_000), sim.line_day())
    sim.unbooked(fee, "BANK_ONLY")
    sim.unpaid(sim.row(abs(fee.amount), sim.row_day(fee.day)))


BANK = PartyFilter(OUT, roles=("bank",))
FAMILIES["bank_charges"] = (
    Case(_account_fee, [1, 1, 2], BANK, company=(900, 900), nostro=(700, 700), per_items=MONTHLY),
    Case(_interest, [1, 1, 2], BANK, company=(500, 500), nostro=(700, 700), per_items=MONTHLY),
    Case(_service_fee, [1, 1, 2], BANK, company=(6, 6), nostro=(6, 6)),
    Case(_fee_on_transfer, [3], PAYEE_ABROAD, company=(5, 10), nostro=(4, 10)),
    Case(_fee_on_transfer, [4], PAYEE_ABROAD, company=(0, 6), needs="names"),
    Case(_fee_equal_to_bill, [2], PartyFilter(OUT, roles=("collector",)), company=(0, 16)),
)


# A conversion is an invoice in the party's currency, which the bank converts at its own rate.


def _converted_payment(
    sim: Simulator, low: int, high: int, *, quoted: bool = True
) -> tuple[Row, Line]:
    """Return a payment at a rate that is `low` to `high` per cent of the tolerance off ours."""
    draw, own, currency = sim.draw, sim.business.currency, sim.party.country.currency
    row_day, line_day = sim.days()
    rate = mid_rate(currency, own, date.fromordinal(row_day), False)
    rate = rate._replace(digits=rate.digits + rate.digits * draw.between(-4000, 4000) // 10**6)
    units = sim.amount() * 10**currency.extra_digits // 10**own.extra_digits
    step = rate.digits * sim.limits.fx_tolerance * draw.between(low, high) // 10**6
    bank_rate = rate._replace(digits=rate.digits + draw.sign() * step)

    def worth(at: Rate) -> int:
        shift = own.minor_units - currency.minor_units - at.places
        half_up = floor(units * at.digits * Fraction(10) ** shift + Fraction(1, 2))
        return sim.numbers.reserve(half_up)

    row, paid = sim.row(worth(rate), row_day), worth(bank_rate)
    line = sim.line(paid, line_day, [row]) if quoted else sim.unquoted_line(paid, line_day)
    row.foreign = ForeignAmount(units, currency, rate)
    line.foreign = ForeignAmount(units, currency, bank_rate)
    return row, line


def _within_fx_tolerance(sim: Simulator, row: Row, line: Line) -> bool:
    return abs(line.amount - row.amount) <= abs(row.amount) * sim.limits.fx_tolerance // 10_000


def _near_our_rate(sim: Simulator, size: int) -> None:
    close_call = sim.draw.perhaps(50, sim.business.difficulty)
    while True:
        row, line = _converted_payment(sim, 93 if close_call else 0, 100)
        if _within_fx_tolerance(sim, row, line):
            sim.match([row], [line], "reference")
            return


def _far_from_our_rate(sim: Simulator, size: int) -> None:
    close_call = sim.draw.perhaps(60, sim.business.difficulty)
    while True:
        row, line = _converted_payment(sim, 101, 107 if close_call else 400)
        is_a_fee = abs(line.amount - row.amount) in sim.limits.fees
        if not (is_a_fee or _within_fx_tolerance(sim, row, line)):
            sim.match([row], [line], "reference", "FX_CONVERSION_ERROR")
            return


def _row_without_rate(sim: Simulator, size: int) -> None:
    row, line = _converted_payment(sim, 0, 100)
    row.foreign = row.foreign and row.foreign._replace(rate=None)
    sim.unmatched(row, line)


def _unquoted_conversion(sim: Simulator, size: int) -> None:
    """Pay at our very rate, but without the reference that a converted row needs."""
    sim.unmatched(*_converted_payment(sim, 0, 0, quoted=False))


def _unpaid_conversion(sim: Simulator, size: int) -> None:
    row, _ = _converted_payment(sim, 0, 0)
    sim.unpaid(row)


_FOREIGN = PartyFilter(roles=("foreign_customer", "foreign_supplier"))
FAMILIES["conversions"] = (
    Case(_near_our_rate, [2], _FOREIGN, company=(18, 26), needs="conversions"),
    Case(_far_from_our_rate, [2], _FOREIGN, company=(5, 16), needs="conversions"),
    Case(_row_without_rate, [2], _FOREIGN, company=(0, 6), needs="conversions"),
    Case(_unquoted_conversion, [2], _FOREIGN, company=(0, 6), needs="conversions"),
    Case(_unpaid_conversion, [1], _FOREIGN, company=(2, 2), needs="conversions"),
)
