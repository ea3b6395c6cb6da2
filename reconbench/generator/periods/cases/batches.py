"""Many payments under one order: payment runs, the payroll, direct debits and card payouts."""

from reconbench.generator.periods.activity import Line, Row
from reconbench.generator.periods.business import Business
from reconbench.generator.periods.case import MONTHLY, Case, Families, PartyFilter
from reconbench.generator.periods.parties import OUT, Party
from reconbench.generator.periods.simulator import Simulator

FAMILIES: Families = {}

QUOTING_COLLECTOR = PartyFilter(quotes=True, roles=("collector",))


# A payment run pays many parties in one order. The bank books it as one line, or lists it.

_RUN_LENGTHS = (3, 3, 4, 4, 5, 6, 8, 11, 16, 24, 40, 80, 200)
_ONE_LINE_SIZES = [count + 1 for count in _RUN_LENGTHS]
_LISTED_SIZES = [2 * count for count in _RUN_LENGTHS]


def _run_rows(sim: Simulator, row_day: int) -> list[Row]:
    """Return a row for each party of the case, under one batch id."""
    batch = sim.reference("runs", row_day)
    rows = [sim.row(sim.exact_amount(party), row_day, party) for party in sim.parties]
    for row in rows:
        row.batch = batch
    return rows


def _total_line(sim: Simulator, rows: list[Row], day: int, route: str, text: str) -> Line:
    total = sim.numbers.reserve(-sum(row.amount for row in rows))
    line = sim.nameless_line(total, day, route, text)
    line.batch, line.count = rows[0].batch, len(rows)
    return line


def _run_as_one_line(sim: Simulator, size: int) -> None:
    row_day, line_day = sim.days()
    rows = _run_rows(sim, row_day)
    line = _total_line(sim, rows, line_day, "run", sim.business.phrases["bank"]["batch"])
    sim.match(rows, [line], "reference")


def _run_with_rejection(sim: Simulator, size: int) -> None:
    """Book a run as one line, less one payment that the bank rejected."""
    row_day, line_day = sim.days()
    rows = _run_rows(sim, row_day)
    line = _total_line(sim, rows[1:], line_day, "run", sim.business.phrases["bank"]["batch"])
    sim.match(rows, [line], "reference", "AMOUNT_MISMATCH")


def _payroll(sim: Simulator, size: int) -> None:
    payday = sim.draw.pick(sim.month.days[-5:])
    rows = _run_rows(sim, payday)
    for row in rows:
        row.reference = ""
    text = sim.phrase([sim.business.phrases["salary"]], payday, sim.party)
    sim.match(rows, [_total_line(sim, rows, payday, "payroll", text)], "reference")


def _payroll_sizes(business: Business) -> list[int]:
    """Give a business with many payments a large staff."""
    return [size for size in _ONE_LINE_SIZES if size > business.items // 60] or _ONE_LINE_SIZES[-1:]


def _listed_run(sim: Simulator, *, quoted: bool) -> list[tuple[Row, Line]]:
    """Return a run's rows, each with a line of its own."""
    row_day, line_day = sim.days()
    pairs = []
    for party, row in zip(sim.parties, _run_rows(sim, row_day), strict=True):
        if quoted:
            line = sim.quoting_line(-row.amount, line_day, [row], party)
        else:
            line = sim.unquoted_line(-row.amount, line_day, party)
            line.reference = ""
        line.batch = row.batch
        pairs.append((row, line))
    return pairs


def _listed_by_reference(sim: Simulator, size: int) -> None:
    for row, line in _listed_run(sim, quoted=True):
        sim.match([row], [line], "reference")


def _listed_by_name(sim: Simulator, size: int) -> None:
    for row, line in _listed_run(sim, quoted=False):
        sim.match([row], [line], "party")


def _amounts_swapped(sim: Simulator, size: int) -> None:
    """Swap two amounts of a listed run, so that the errors cancel out in its total."""
    quoted = "names" not in sim.business.features or sim.draw.percent(65)
    first, second, *others = sim.draw.shuffled(_listed_run(sim, quoted=quoted))
    first[1].amount, second[1].amount = second[1].amount, first[1].amount
    for row, line in others:
        sim.match([row], [line], "reference" if quoted else "party")
    for row, line in (first, second):
        if quoted:
            sim.match([row], [line], "reference", "AMOUNT_MISMATCH")
        else:
            sim.unmatched(row, line)


def _one_line_parties(size: int) -> int:
    return size - 1


def _listed_parties(size: int) -> int:
    return size // 2


_SUPPLIER = PartyFilter(OUT, quotes=True, terms=("plain",))
FAMILIES["payment_runs"] = (
    Case(
        _payroll,
        _payroll_sizes,
        PartyFilter(roles=("employee",)),
        company=(450, 450),
        parties=_one_line_parties,
        per_items=MONTHLY,
    ),
    Case(_run_as_one_line, _ONE_LINE_SIZES, _SUPPLIER, company=(9, 5), parties=_one_line_parties),
    Case(
        _run_with_rejection,
        _ONE_LINE_SIZES[:6],
        _SUPPLIER,
        company=(1, 3),
        parties=_one_line_parties,
    ),
    Case(_listed_by_reference, _LISTED_SIZES, _SUPPLIER, company=(5, 5), parties=_listed_parties),
    Case(
        _listed_by_name, [6, 8], _SUPPLIER, company=(0, 9), needs="names", parties=_listed_parties
    ),
    Case(_amounts_swapped, [6, 8], _SUPPLIER, company=(0, 8), parties=_listed_parties),
)


# Direct debits are bills that are collected from the business, and subscriptions that it collects.

_DEBIT_RETURN_REASONS = ("AM04", "AM04", "AM04", "AC04", "MD01", "MD06", "MS02")
_SUBSCRIBER_COUNTS = (3, 3, 4, 5, 6, 9, 14, 24, 60, 250, 1000)


def _direct_debit(sim: Simulator, amount: int, day: int, party: Party, text: str) -> Line:
    line = sim.nameless_line(amount, day, "direct_debit", text)
    sim.show_party(line, party)
    line.mandate = f"M{party.customer_number}"
    return line


def collected_line(sim: Simulator, amount: int, day: int, row: Row) -> Line:
    """Return a bill's direct debit. It gives the bill's purpose, and may quote its number."""
    party = sim.party
    text = sim.phrase([party.purpose], day, party)
    if party.type.quotes:
        text += f" {party.restyle(row.reference)}"
    line = _direct_debit(sim, amount, day, party, text)
    line.reference = sim.reference(party.payment_series, day)
    return line


def _bill(sim: Simulator, size: int) -> None:
    row_day, line_day = sim.days()
    amount = sim.amount()
    row = sim.row(amount, row_day)
    sim.match([row], [collected_line(sim, amount, line_day, row)], sim.usual_pass)


def _subscription_price(sim: Simulator) -> int:
    """Return a price in whole units, or a few cents short of them."""
    cents = 100 * sim.draw.between(19, 180) - sim.draw.pick((0, 0, 1, 5, 10))
    return sim.numbers.amount(sim.business.units(cents))


def _subscriptions(sim: Simulator, size: int) -> None:
    """Collect equal amounts from many people. At an odd size, one comes back."""
    price, day = _subscription_price(sim), sim.line_day()
    batch = sim.reference("runs", day)
    text = sim.phrase(sim.party.phrases["subscription"], day, sim.party)
    for party in sim.parties:
        row, line = sim.row(price, day, party), _direct_debit(sim, price, day, party, text)
        row.account, line.reference = party.account, row.reference
        row.batch = line.batch = batch
        if size % 2 and party is sim.party:
            back = sim.undoing_line(row, line, sim.draw.pick(_DEBIT_RETURN_REASONS))
            back.batch = ""
            sim.match([row], [line, back], "reference", "RETURNED")
        else:
            sim.match([row], [line], "reference")


def _standing_orders(sim: Simulator, size: int) -> None:
    """Receive equal amounts that only names tell apart. At an odd size, one is not paid."""
    price = _subscription_price(sim)
    row_days, line_days = sim.overlapping_days(late=False)
    row_day = sim.draw.pick(row_days)
    for party in sim.parties:
        row = sim.row(price, row_day, party)
        if size % 2 and party is sim.party:
            sim.unpaid(row)
            continue
        line = sim.unquoted_line(price, sim.draw.pick(line_days), party)
        line.text = sim.phrase(party.phrases["subscription"], row_day, party)
        sim.match([row], [line], "party")


FAMILIES["direct_debits"] = (
    Case(_bill, [2], PartyFilter(roles=("collector",)), company=(26, 18)),
    Case(
        _subscriptions,
        [2 * count + returned for count in _SUBSCRIBER_COUNTS for returned in (0, 1)],
        PartyFilter(quotes=True, roles=("subscriber",)),
        company=(150, 150),
        parties=_listed_parties,
        per_items=10_000,
    ),
    Case(
        _standing_orders,
        [6, 7, 8, 9, 11],
        PartyFilter(quotes=False, roles=("subscriber",)),
        company=(1, 3),
        needs="names",
        parties=lambda size: (size + 1) // 2,
    ),
)


def _payout(sim: Simulator, size: int) -> None:
    """Receive a card provider's payout: some days' sales, less a refund and the provider's fee."""
    draw, party, day = sim.draw, sim.party, sim.line_day()
    payout = sim.reference(party.row_series, day)
    sales = [sim.exact_amount() for _ in range(size - 2)]
    if len(sales) > 2 and draw.percent(40):
        sales[-1] = -sim.numbers.amount(min(sales) // draw.between(3, 12))
    fee = sim.numbers.amount(sum(sales) * (120 + party.customer_number % 180) // 10_000)
    rows = [sim.row(amount, sim.month.row_day(day, draw.between(1, 4))) for amount in sales]
    rows.append(sim.row(-fee, day))
    for row in rows:
        row.reference, row.batch = sim.reference("journal", row.day), payout
    text = sim.quote(payout, day, party)
    line = sim.nameless_line(sim.numbers.reserve(sum(sales) - fee), day, "payout", text)
    sim.show_party(line, party)
    line.reference = sim.reference(party.payment_series, day)
    sim.match(rows, [line], "reference")


FAMILIES["payouts"] = (
    Case(_payout, [3, 3, 4, 5, 6], PartyFilter(roles=("provider",)), company=(12, 8)),
)
