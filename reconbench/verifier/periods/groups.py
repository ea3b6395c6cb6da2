"""A group of rows and lines: whether it balances, and the flags that it earns."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Literal, NamedTuple

from reconbench.readers.identifiers import is_iban
from reconbench.verifier.periods.items import Period, PeriodItem
from reconbench.verifier.periods.parties import AgreementIndex, PartyKey, differ
from reconbench.verifier.periods.steps import Steps, rationed

if TYPE_CHECKING:
    from reconbench.verifier.periods.clusters import Cluster

Balance = Literal["exact", "fee", "discount", "amount_tolerance", "fx_tolerance"]

# Up to so many parties in a group, it is quickest to compare a line with each.
_FEW = 30


class Sums(NamedTuple):
    """All that decides whether rows and lines balance."""

    rows: int
    discounted: int
    lines: int
    converted_rows: int = 0
    converted_size: int = 0

    @property
    def difference(self) -> int:
        return self.lines - self.rows

    def less(self, item: PeriodItem) -> "Sums":
        if not item.is_row:
            return self._replace(lines=self.lines - item.amount)
        return Sums(
            self.rows - item.amount,
            self.discounted - item.discounted,
            self.lines,
            self.converted_rows - item.is_converted,
            self.converted_size - abs(item.amount) * item.is_converted,
        )


def sums_of(rows: Iterable[PeriodItem], lines: Iterable[PeriodItem]) -> Sums:
    booked = discounted = paid = converted_rows = converted_size = 0
    for row in rows:
        booked += row.amount
        discounted += row.discounted
        if row.is_converted:
            converted_rows += 1
            converted_size += abs(row.amount)
    for line in lines:
        paid += line.amount
    return Sums(booked, discounted, paid, converted_rows, converted_size)


def balance(sums: Sums, period: Period, *, tolerant: bool) -> Balance | None:
    """How the sums balance, if they do. Only pass 1 is `tolerant`."""
    difference = sums.lines - sums.rows
    if not difference:
        return "exact"
    if -difference in period.fees and sums.lines * sums.rows > 0:
        return "fee"
    if sums.lines == sums.discounted:
        return "discount"
    if not tolerant:
        return None
    if sums.converted_rows and "fx_tolerance" not in period.without:
        is_within = abs(difference) <= period.fx_tolerance * sums.converted_size
        return "fx_tolerance" if is_within else None
    is_within = abs(difference) <= period.tolerance and "amount_tolerance" not in period.without
    return "amount_tolerance" if is_within else None


@dataclass(slots=True, eq=False)
class Match:
    """A group. `shortfall` is its flag while it is short."""

    rows: list[PeriodItem]
    lines: list[PeriodItem]
    by: str
    sums: Sums
    shortfall: str | None = None
    # For passes 2 to 4.
    cluster: "Cluster | None" = None


def surplus(match: Match, period: Period) -> PeriodItem | None:
    """One of two equal amounts on one side, without which the group would balance."""
    for side in (match.lines, match.rows):
        counts = Counter(item.amount for item in side) if len(side) > 1 else {}
        for item in reversed(side) if len(counts) < len(side) > 1 else ():
            if counts[item.amount] > 1 and balance(match.sums.less(item), period, tolerant=True):
                return item
    return None


def shortfall(match: Match, period: Period) -> str | None:
    """The flag of a group of pass 1 that does not balance."""
    if balance(match.sums, period, tolerant=True):
        return None
    if "RETURNED" not in period.without and any(line.is_return for line in match.lines):
        return "RETURNED"
    if "DUPLICATE" not in period.without and surplus(match, period):
        return "DUPLICATE"
    if "FX_CONVERSION_ERROR" not in period.without and match.sums.converted_rows:
        return "FX_CONVERSION_ERROR"
    return "AMOUNT_MISMATCH"


def misdirected(match: Match) -> list[PeriodItem]:
    """The debit lines that differ from every row, in account or in name."""
    debits = [line for line in match.lines if line.amount < line.charges and not line.is_return]
    if not debits:
        return []
    ours = {row.party for row in match.rows}
    theirs = list({line.party for line in debits} - ours)
    if len(ours) <= _FEW:
        strangers = {party for party in theirs if all(differ(party, own) for own in ours)}
    else:
        index = AgreementIndex(ours)
        # A party that neither agrees nor differs has nothing to compare, which depends only on
        # whether it has a name and on its kind of account. So one of each such kind will do.
        kinds = {(not own.name, not own.account, is_iban(own.account)): own for own in ours}

        def is_stranger(party: PartyKey, steps: Steps) -> bool:
            near = chain(kinds.values(), index.agreeing(party, steps))
            return all(differ(party, own) for own in near)

        # A payee that can't be confirmed within the limit is flagged, so that someone looks.
        verdicts = zip(theirs, rationed(theirs, is_stranger), strict=True)
        strangers = {party for party, verdict in verdicts if verdict is not False}
    return [line for line in debits if line.party in strangers]


def untimely(match: Match, period: Period) -> list[PeriodItem]:
    """The lines that are in the window of none of the rows."""
    if len(match.rows) == 1:
        return [line for line in match.lines if not period.in_window(match.rows[0], line)]
    days = sorted({row.day for row in match.rows})
    return [
        line
        for line in match.lines
        if bisect_left(days, line.day - period.latest)
        == bisect_right(days, line.day - period.earliest)
    ]


def flags_of(match: Match, period: Period) -> list[str]:
    flags = [match.shortfall] if match.shortfall else []
    if misdirected(match):
        flags.append("BENEFICIARY_MISMATCH")
    if untimely(match, period):
        flags.append("VALUE_DATE_MISMATCH")
    return [flag for flag in flags if flag not in period.without] if flags else flags
