"""Usual rates and amounts, estimated from the records themselves and never from their labels."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from statistics import median

from reconbench.scoring.values import ABSENT, date_of, decimal_of, magnitude
from reconbench.task import Record

_QUOTES_EACH_WAY = 7


def implied_log_rate(record: Record) -> float | None:
    """From the record's two amounts, where it gives them in two currencies."""
    amount, original = decimal_of(record.get("amount")), decimal_of(record.get("original_amount"))
    if not amount or not original or record.get("currency") == record.get("original_currency"):
        return None
    return math.log(abs(amount / original))


def _day(record: Record) -> int:
    day = date_of(record.get("value_date"))
    return day.toordinal() if day else 0


class Market:
    def __init__(self, records: Iterable[Record], conversions: Iterable[Record]) -> None:
        sizes = defaultdict(list)
        self._quotes: dict[str, dict[str, list[tuple[int, float]]]] = defaultdict(dict)
        for record in records:
            sizes[record.get("currency")].append(magnitude(decimal_of(record.get("amount"))))
        for record in conversions:
            if (rate := implied_log_rate(record)) is not None:
                source, target = record["original_currency"], record["currency"]
                self._quotes[source].setdefault(target, []).append((_day(record), rate))
                self._quotes[target].setdefault(source, []).append((_day(record), -rate))
        for targets in self._quotes.values():
            for quotes in targets.values():
                quotes.sort()
        self._usual_size = {currency: median(each) for currency, each in sizes.items()}

    def usual_size(self, record: Record) -> float:
        return self._usual_size.get(record.get("currency"), ABSENT)

    def gap(self, record: Record) -> float | None:
        """The log of the record's rate over the market's, around its value date."""
        day, rate = _day(record), implied_log_rate(record)
        if rate is not None:
            quotes = self._quotes[record["original_currency"]].get(record["currency"])
            return rate - _around(quotes, day) if quotes else None
        stated = decimal_of(record.get("fx_rate"))
        if stated is None or stated <= 0:
            return None
        # A CSV row does not name the currency that its rate leads to, so the nearest is taken.
        targets = self._quotes[record["currency"]].values()
        gaps = (math.log(stated) - _around(quotes, day) for quotes in targets)
        return min(gaps, key=abs, default=None)


def _around(quotes: list[tuple[int, float]], day: int) -> float:
    at = bisect_left(quotes, (day, 0.0))
    return median(rate for _, rate in quotes[max(0, at - _QUOTES_EACH_WAY) : at + _QUOTES_EACH_WAY])
