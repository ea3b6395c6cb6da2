"""Lines that pay several invoices at once: bundles, sums that nearly fit, and crowds."""

from dataclasses import replace

from reconbench.generator.periods.activity import Row
from reconbench.generator.periods.business import HARDEST_SUMS_FROM, Business, most_unquoted_parts
from reconbench.generator.periods.case import Case, Families, PartyFilter
from reconbench.generator.periods.parties import IN, NARROW_STEPS
from reconbench.generator.periods.simulator import Simulator

FAMILIES: Families = {}

QUOTING_BUNDLER = PartyFilter(quotes=True, terms=("bundles",))
UNQUOTING_BUNDLER = PartyFilter(quotes=False, terms=("bundles",))


# A bundle is several invoices in one payment, perhaps less a credit note.


def _credit_note(sim: Simulator, amount: int, day: int) -> Row:
    row = sim.row(-amount, day)
    if sim.sign == IN and not sim.business.is_nostro:
        row.reference = sim.reference("credit_notes", day)
    return row


def _bundle(sim: Simulator, size: int) -> None:
    line_day, parts = sim.line_day(), sim.parts(size - 1)
    rows = [sim.row(amount, sim.row_day(line_day)) for amount in parts]
    sim.match(rows, [sim.line(sum(parts), line_day, rows)], sim.usual_pass)


def _less_credit_note(sim: Simulator, size: int) -> None:
    """Pay invoices less a credit note. On a nostro, that is a deal the other way, netted."""
    party, line_day, parts = sim.party, sim.line_day(), sim.parts(size - 2)
    rows = [sim.row(amount, sim.row_day(line_day)) for amount in parts]
    credited = sim.numbers.amount(sim.draw.between(min(parts) // 8, min(parts) * 3 // 4))
    note = _credit_note(sim, credited, sim.row_day(line_day))
    line = sim.line(sim.numbers.reserve(sum(parts) - credited), line_day, [*rows, note])
    if party.type.quotes and not sim.business.is_nostro:
        invoices = sim.reference_list(rows, party)
        line.text = f"{invoices} {party.phrases['credit_note']} {party.restyle(note.reference)}"
    sim.match([*rows, note], [line], sim.usual_pass)


def _one_part_too_many(sim: Simulator, size: int) -> None:
    """Pay more invoices than the policy lets an unquoted sum have."""
    row_days, line_days = sim.overlapping_days(late=sim.draw.percent(70))
    parts = sim.parts(size - 1)
    sim.unpaid(*sim.rows(parts, row_days))
    sim.unbooked(sim.unquoted_line(sum(parts), sim.draw.pick(line_days)))


def _beside_cancelled_invoice(sim: Simulator, size: int) -> None:
    """Pay beside an invoice and its credit note, which cancel out and so are part of no sum."""
    row_days, line_days = sim.overlapping_days(late=True)
    amount, cancelled, pick = sim.amount(), sim.amount(), sim.draw.pick
    row = sim.row(amount, pick(row_days))
    sim.match([row], [sim.unquoted_line(amount, pick(line_days))], "party")
    first, second = sorted((pick(row_days), pick(row_days)))
    sim.unpaid(sim.row(cancelled, first), _credit_note(sim, cancelled, second))


def _unquoted_sizes(business: Business) -> range:
    return range(3, min(most_unquoted_parts(business.difficulty), 5) + 2)


FAMILIES["bundles"] = (
    Case(
        _bundle, [3, 3, 4, 4, 5, 6], QUOTING_BUNDLER, company=(26, 20), nostro=(9, 4), needs="text"
    ),
    Case(
        _less_credit_note, [3, 4, 5], QUOTING_BUNDLER, company=(8, 8), nostro=(3, 2), needs="text"
    ),
    Case(
        _bundle, _unquoted_sizes, UNQUOTING_BUNDLER, company=(6, 22), nostro=(4, 4), needs="names"
    ),
    Case(
        _less_credit_note,
        _unquoted_sizes,
        UNQUOTING_BUNDLER,
        company=(0, 12),
        nostro=(0, 2),
        needs="names",
    ),
    Case(
        _one_part_too_many,
        lambda business: [business.limits.max_parts + 2],
        UNQUOTING_BUNDLER,
        company=(0, 14),
        needs="names",
    ),
    Case(
        _beside_cancelled_invoice,
        [4],
        PartyFilter(IN, quotes=False),
        company=(0, 16),
        needs="names",
    ),
)


def _small_miss(sim: Simulator) -> int:
    """Return a difference within the tolerance, which no unquoted sum gets."""
    return sim.draw.sign() * sim.draw.between(1, sim.limits.tolerance)


def _near_sum(sim: Simulator, size: int) -> None:
    """Leave two rows that just miss a line. Above size 3, other rows make that line exactly."""
    row_days, line_days = sim.overlapping_days(late=sim.draw.percent(80))
    parts = sim.parts(max(size - 3, 2))
    line = sim.unquoted_line(sum(parts), sim.draw.pick(line_days))
    sim.unpaid(*sim.rows(sim.split(sum(parts) + _small_miss(sim)), row_days))
    if size == 3:
        sim.unbooked(line)
    else:
        sim.match(sim.rows(parts, row_days), [line], "party")


FAMILIES["near_sums"] = (
    Case(_near_sum, [3, 5, 5, 6], UNQUOTING_BUNDLER, company=(0, 14), nostro=(0, 2), needs="names"),
)


# A crowd is many open invoices of one party, paid in sums that quote nothing.

_FEWEST_ROWS, _MOST_ROWS = 5, 30
# A small period keeps room for so many items beside its crowd.
_OTHER_ITEMS = 10
# Sums of large amounts with cents are unique, and amounts of one size give no hint of them.
_CROWD_CENTS = (2_000_000, 9_000_000)


def _crowd_lines(business: Business, size: int) -> int:
    """Return how many items of a crowd are lines. A nostro's matches are mostly one to one."""
    parts = most_unquoted_parts(business.difficulty)
    return max(1, size // (2 * parts + 2 if business.is_nostro else parts + 2))


def _crowd_sizes(business: Business) -> list[int]:
    hardness = min(business.difficulty, HARDEST_SUMS_FROM)
    most = _FEWEST_ROWS + (_MOST_ROWS - _FEWEST_ROWS) * hardness // HARDEST_SUMS_FROM
    room = business.items - _OTHER_ITEMS
    return [
        size
        for size in range(_FEWEST_ROWS, min(2 * _MOST_ROWS, room + 1))
        if most * 5 // 6 <= size - _crowd_lines(business, size) <= most
    ] or [room]


def _crowd(sim: Simulator, size: int) -> None:
    """Pay some sums late in the month, so that the rows which they leave are not yet due."""
    draw, business = sim.draw, sim.business
    usual = max(sim.party.usual_amount, business.units(draw.between(*_CROWD_CENTS)))
    sim.party = replace(sim.party, usual_amount=usual, amount_steps=NARROW_STEPS)
    row_days, line_days = sim.overlapping_days(late=True)
    most, count = most_unquoted_parts(business.difficulty), _crowd_lines(business, size)
    paid = []
    for _ in range(count):
        parts = [sim.exact_amount() for _ in range(max(2, most - draw.below(2)))]
        paid.append(sim.numbers.reserve_sum(parts))
        rows = sim.rows(parts, row_days)
        sim.match(rows, [sim.unquoted_line(sum(parts), draw.pick(line_days))], "party")
    unpaid = [sim.exact_amount() for _ in range(size - count - sum(map(len, paid)))]
    # Two unpaid rows come to nearly as much as two that were paid together.
    for parts, at in zip(paid, range(0, len(unpaid) - 1, 2), strict=False):
        if draw.percent(50):
            unpaid[at : at + 2] = sim.split(parts[0] + parts[1] + _small_miss(sim))
    sim.unpaid(*sim.rows(unpaid, row_days))


def _crowd_past_limit(sim: Simulator, size: int) -> None:
    """Put more than 30 rows in each line's window, so that a line takes one of them or none."""
    pick = sim.draw.pick
    row_days, line_days = sim.overlapping_days(late=True)
    single, pairs = sim.exact_amount(), (sim.parts(2), sim.parts(2))
    paid = sim.row(single, pick(row_days))
    sim.match([paid], [sim.unquoted_line(single, pick(line_days))], "party")
    for pair in pairs:
        sim.unbooked(sim.unquoted_line(sum(pair), pick(line_days)))
    unpaid = [*pairs[0], *pairs[1], *(sim.exact_amount() for _ in range(size - 8))]
    sim.unpaid(*sim.rows(unpaid, row_days))


_WHOLESALE_CUSTOMER = UNQUOTING_BUNDLER._replace(sign=IN)
FAMILIES["crowds"] = (
    Case(
        _crowd,
        _crowd_sizes,
        _WHOLESALE_CUSTOMER,
        company=(0, 1600),
        nostro=(0, 1000),
        needs="names",
        per_items=300,
        alone=True,
    ),
    Case(
        _crowd_past_limit,
        lambda business: [_MOST_ROWS + 5, _MOST_ROWS + 6] if business.items >= 100 else [],
        _WHOLESALE_CUSTOMER,
        company=(0, 400),
        needs="names",
        per_items=1000,
        alone=True,
    ),
)
