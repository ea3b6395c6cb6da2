"""Sort a period's settled groups into the precedents of each party."""

from collections import defaultdict
from typing import NamedTuple

from reconbench.verifier.periods.items import Period, PeriodItem, Settled
from reconbench.verifier.periods.numbers import runs_of

# A name in capitals, or else an account. It tells one party from another.
Identity = tuple[str, str]
# A party, and 1 for its receipts or -1 for its payments.
Direction = tuple[Identity, int]


def identity_of(row: PeriodItem) -> Identity:
    name = row.party.name
    return (name.upper(), "") if name else ("", row.party.account)


def sign_of(line: PeriodItem) -> int:
    """Return 1 for a receipt and -1 for a payment. A return goes with what it returns."""
    return 1 if (line.amount >= 0) != line.is_return else -1


def direction_of(rows: list[PeriodItem], lines: list[PeriodItem]) -> Direction | None:
    """Return whose a group is, if it has one payment and only that party's unconverted rows."""
    if not rows or len(lines) != 1 or not lines[0].is_payment:
        return None
    identity = identity_of(rows[0])
    for row in rows:
        if row.is_converted or row.lacks_rate or identity_of(row) != identity:
            return None
    return (identity, sign_of(lines[0])) if any(identity) else None


def runs_in(line: PeriodItem, period: Period) -> list[list[str]]:
    """Return the runs of each of a line's texts."""
    return [runs_of(text) for text in (*period.line_fields(line)["references"], line.text)]


class Precedent(NamedTuple):
    line: PeriodItem
    rows: list[PeriodItem]
    flags: list[str]


def precedents_of(period: Period) -> dict[Direction, list[Precedent]]:
    """Return each party's precedents, the latest first."""

    def order(group: Settled) -> tuple[object, ...]:
        """Order the lines of one day by what they say, and not by their place in a file."""
        line = group.lines[0]
        rows = sorted([(row.day, row.amount, row.reference or "") for row in group.rows])
        references = period.line_fields(line)["references"]
        return line.day, line.amount, rows, line.party, line.text, references, sorted(group.flags)

    groups = defaultdict(list)
    for group in period.settled:
        if direction := direction_of(group.rows, group.lines):
            groups[direction].append(group)
    return {
        direction: [
            Precedent(each.lines[0], each.rows, each.flags)
            for each in sorted(its, key=order, reverse=True)
        ]
        for direction, its in groups.items()
    }
