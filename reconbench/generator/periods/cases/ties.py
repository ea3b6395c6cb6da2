"""Items with more than one candidate: equal amounts, eliminations and true ties."""

from reconbench.generator.periods.activity import Match
from reconbench.generator.periods.business import Business
from reconbench.generator.periods.case import Case, Families, PartyFilter
from reconbench.generator.periods.cases.payments import (
    DEPOSITOR,
    UNQUOTING_PAYER,
    deposit_line,
    journal_row,
)
from reconbench.generator.periods.cases.sums import QUOTING_BUNDLER, UNQUOTING_BUNDLER
from reconbench.generator.periods.simulator import Simulator

FAMILIES: Families = {}

# Ties and eliminations are counted by the period, so that at the highest difficulty nearly every
# period has one, however small it is.
_PER_ITEMS = 200


# The rules can sort out these equal amounts, so an equal amount is no sign of a tie.


def _equal_invoices(sim: Simulator, size: int) -> None:
    """Pay all of one party's equal invoices. Unquoted, they settle however they pair off."""
    row_days, line_days = sim.overlapping_days(late=sim.draw.percent(20))
    amount = sim.amount()
    rows = sim.rows([amount] * (size // 2), row_days)
    lines = [sim.line(amount, sim.draw.pick(line_days), [row]) for row in rows]
    if sim.party.type.quotes:
        for row, line in zip(rows, lines, strict=True):
            sim.match([row], [line], "reference")
    else:
        sim.activity.matches.append(Match(rows, lines, sim.unquoted_pass, interchangeable=True))


def _equal_across_parties(sim: Simulator, size: int) -> None:
    """Give several parties one amount. At an odd size, one of them has not paid."""
    row_days, line_days = sim.overlapping_days(late=sim.draw.percent(40))
    amount, pick = sim.amount(), sim.draw.pick
    for party in sim.parties:
        row = sim.row(amount, pick(row_days), party)
        if size % 2 and party is sim.party:
            sim.unpaid(row)
        else:
            sim.match([row], [sim.line(amount, pick(line_days), [row], party)], sim.usual_pass)


def _unrelated_equals(sim: Simulator, size: int) -> None:
    """Leave one party's row and another's line, with nothing in common but the amount."""
    amount, row_day, line_day = sim.amount_and_days()
    sim.unmatched(sim.row(amount, row_day), sim.unquoted_line(amount, line_day, sim.others[0]))


def _interchangeable_sums(sim: Simulator, size: int) -> None:
    """Make one invoice equal to two others, where both lines are paid either way."""
    row_days, line_days = sim.overlapping_days(late=sim.draw.percent(20))
    pick, (first, second), extra = sim.draw.pick, sim.parts(2), sim.exact_amount()
    whole = first + second
    rows = sim.rows((first, second, whole, extra), row_days)
    small = sim.unquoted_line(whole, pick(line_days))
    large = sim.unquoted_line(sim.numbers.reserve(whole + extra), pick(line_days))
    ways = [
        (rows[:2], [small]),
        ([rows[2]], [small]),
        (rows[2:], [large]),
        ([*rows[:2], rows[3]], [large]),
    ]
    sim.activity.matches.append(
        Match(rows, [small, large], "party", interchangeable=True, candidates=ways)
    )


_QUOTING = PartyFilter(quotes=True, terms=("plain",))
_UNQUOTING = PartyFilter(quotes=False, terms=("plain",))
FAMILIES["equal_amounts"] = (
    Case(_equal_invoices, [4, 4, 6, 8], _UNQUOTING, company=(3, 8), nostro=(42, 54)),
    Case(_equal_invoices, [4, 4, 6], _QUOTING, company=(4, 6), nostro=(6, 8)),
    Case(
        _equal_across_parties,
        [3, 4, 5],
        _QUOTING,
        company=(3, 6),
        nostro=(4, 10),
        parties=lambda size: (size + 1) // 2,
    ),
    Case(
        _equal_across_parties,
        [3, 4, 5, 6],
        _UNQUOTING,
        company=(2, 12),
        nostro=(2, 12),
        needs="names",
        parties=lambda size: (size + 1) // 2,
    ),
    Case(
        _unrelated_equals,
        [2],
        UNQUOTING_PAYER,
        company=(0, 14),
        nostro=(0, 8),
        needs="names",
        parties=2,
    ),
    Case(_interchangeable_sums, [6], UNQUOTING_BUNDLER, company=(0, 8), needs="names"),
)


# In an elimination, each line but one has a choice until that one is settled.


def _chain_lengths(business: Business) -> range:
    return range(2, 3 + business.difficulty * 4 // 1100)


def _window_chain_sizes(business: Business) -> list[int]:
    return [2 * length for length in _chain_lengths(business)]


def _sum_chain_sizes(business: Business) -> list[int]:
    return [4 * length - 1 for length in _chain_lengths(business)]


def _chained_days(sim: Simulator, count: int) -> list[tuple[int, int]]:
    """Return rows' and lines' days. Each line is on its window's last day, past the one before."""
    month = sim.month
    steps: list[tuple[int, int]] = []
    for line_day in month.days:
        if not steps or line_day > steps[-1][0] + month.latest:
            steps.append((month.row_day(line_day, month.latest), line_day))
    first = sim.draw.below(len(steps) - count + 1)
    return steps[first : first + count]


def _chain_of_windows(sim: Simulator, size: int) -> None:
    """Pay one party's equal invoices, such that the last line fits the last row alone."""
    amount = sim.amount()
    for row_day, line_day in _chained_days(sim, size // 2):
        row, line = sim.row(amount, row_day), sim.unquoted_line(amount, line_day)
        sim.match([row], [line], sim.unquoted_pass)


def _chain_of_deposits(sim: Simulator, size: int) -> None:
    """Make a chain of windows across parties, with lines that name nobody."""
    amount = sim.amount()
    for party, (row_day, line_day) in zip(sim.parties, _chained_days(sim, size // 2), strict=True):
        row, line = sim.row(amount, row_day, party), deposit_line(sim, amount, line_day)
        sim.match([row], [line], "amount")


def _crosswise(sim: Simulator, size: int) -> None:
    """Make a journal entry and a deposit look like a pair, though another item needs each."""
    row_days, line_days = sim.overlapping_days(late=sim.draw.percent(25))
    amount, pick = sim.amount(), sim.draw.pick
    invoice, journal = sim.row(amount, pick(row_days)), journal_row(sim, amount, pick(row_days))
    sim.match([invoice], [deposit_line(sim, amount, pick(line_days))], "amount")
    sim.match([journal], [sim.unquoted_line(amount, pick(line_days), sim.others[0])], "amount")


def _chain_of_sums(sim: Simulator, size: int) -> None:
    """Let each line also equal an unpaid invoice plus one that the line before it needs."""
    pick = sim.draw.pick
    row_days, line_days = sim.overlapping_days(late=sim.draw.percent(80))
    parts = sim.parts(2)
    for link in range((size + 1) // 4):
        if link:
            needed, unpaid = min(parts), sim.exact_amount()
            sim.unpaid(sim.row(unpaid, pick(row_days)))
            parts = sim.split(sim.numbers.reserve(needed + unpaid))
        rows = sim.rows(parts, row_days)
        sim.match(rows, [sim.unquoted_line(sum(parts), pick(line_days))], "party")


FAMILIES["eliminations"] = (
    Case(_chain_of_windows, _window_chain_sizes, UNQUOTING_PAYER, company=(0, 5), nostro=(0, 10)),
    Case(
        _chain_of_deposits,
        _window_chain_sizes,
        DEPOSITOR,
        company=(0, 450),
        nostro=(0, 750),
        parties=lambda size: size // 2,
        per_items=_PER_ITEMS,
    ),
    Case(
        _crosswise,
        [4],
        DEPOSITOR,
        company=(0, 700),
        nostro=(0, 1600),
        needs="names",
        parties=2,
        per_items=_PER_ITEMS,
    ),
    Case(
        _chain_of_sums,
        _sum_chain_sizes,
        UNQUOTING_BUNDLER,
        company=(0, 1200),
        nostro=(0, 400),
        needs="names",
        per_items=_PER_ITEMS,
    ),
)


# Nothing breaks a true tie, and its choice matters: it is between parties, or unlike invoices.


def _whose_deposit(sim: Simulator, size: int) -> None:
    """Receive a line that names nobody, while several parties owe that much."""
    row_days, line_days = sim.overlapping_days(late=sim.draw.percent(25))
    amount, pick = sim.amount(), sim.draw.pick
    rows = [sim.row(amount, pick(row_days), party) for party in sim.parties]
    sim.ambiguous(rows, [deposit_line(sim, amount, pick(line_days))])


def _whose_row(sim: Simulator, size: int) -> None:
    """Book a row that names nobody, while two parties pay that much."""
    row_days, line_days = sim.overlapping_days(late=sim.draw.percent(25))
    amount, pick = sim.amount(), sim.draw.pick
    row = journal_row(sim, amount, pick(row_days))
    lines = [sim.unquoted_line(amount, pick(line_days), party) for party in sim.parties]
    sim.ambiguous([row], lines)


def _which_invoices(sim: Simulator, size: int) -> None:
    """Let a line equal two sets of one party's invoices. Only a party that quotes says which."""
    draw = sim.draw
    row_days, line_days = sim.overlapping_days(late=draw.percent(40))
    parts = sim.parts(2)
    total = sum(parts)
    rivals = [total] if size == 4 else sim.split(total)
    paid, unpaid = draw.shuffled([sim.rows(parts, row_days), sim.rows(rivals, row_days)])
    line = sim.line(total, draw.pick(line_days), paid)
    if sim.party.type.quotes:
        sim.match(paid, [line], "reference")
        sim.unpaid(*unpaid)
    else:
        sim.ambiguous(paid + unpaid, [line])


FAMILIES["ties"] = (
    Case(
        _whose_deposit,
        [3, 3, 3, 4],
        DEPOSITOR,
        company=(20, 950),
        nostro=(20, 1000),
        parties=lambda size: size - 1,
        per_items=_PER_ITEMS,
    ),
    Case(
        _whose_row,
        [3],
        DEPOSITOR,
        company=(0, 250),
        nostro=(0, 300),
        needs="names",
        parties=2,
        per_items=_PER_ITEMS,
    ),
    Case(
        _which_invoices,
        [4, 5],
        UNQUOTING_BUNDLER,
        company=(0, 800),
        nostro=(0, 250),
        needs="names",
        per_items=_PER_ITEMS,
    ),
    Case(_which_invoices, [4, 5], QUOTING_BUNDLER, company=(0, 8), needs="text"),
)
