"""Amounts and reference numbers, none of which a period gives out twice.

So two cases never meet by chance, and whatever is equal was planted. A clash moves the later number
without a random draw, which leaves the rest of that party's month as it was.
"""

from typing import NamedTuple


class Series(NamedTuple):
    """How one office numbers its documents. The numbers rise by about `pace` a day."""

    prefix: str
    start: int
    pace: int
    width: int = 0


class UniqueNumbers:
    """The amounts and serial numbers that a period has used. Amounts are unsigned here."""

    def __init__(self, first_day: int) -> None:
        self._first_day = first_day
        self._amounts: set[int] = set()
        # Years stand in dates and references.
        self._serials = set(range(2020, 2030))

    def amount(self, wanted: int) -> int:
        """Take `wanted`, or the next amount that is free."""
        step = 1 + wanted % 89
        while wanted in self._amounts:
            wanted += step
            step += 1
        self._amounts.add(wanted)
        return wanted

    def reserve(self, amount: int) -> int:
        """Take an amount that follows from others, and so cannot move."""
        self._amounts.add(abs(amount))
        return amount

    def reserve_sum(self, parts: list[int]) -> list[int]:
        """Take the sum of the parts, after moving the first part until that sum is free."""
        while len(parts) > 1 and sum(parts) in self._amounts:
            parts[0] = self.amount(parts[0] + 1)
        self._amounts.add(sum(parts))
        return parts

    def serial(self, wanted: int) -> int:
        """Take `wanted`, or the next serial number that is free."""
        step = 1
        while wanted in self._serials:
            wanted += step
            step += 1
        self._serials.add(wanted)
        return wanted

    def reference(self, series: Series, day: int, word: int) -> str:
        """Take a reference of the series. `word` is random, so the number reveals only its day."""
        prefix, start, pace, width = series
        wanted = start + (day - self._first_day) * pace + word % (4 * pace)
        return prefix + str(self.serial(wanted)).zfill(width)
