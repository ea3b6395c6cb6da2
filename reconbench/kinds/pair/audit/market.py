"""Usual rates and amounts, estimated from the records themselves and never from their labels."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import median
from typing import NamedTuple

from reconbench.kinds.pair.scoring.field_values import ABSENT, date_of, decimal_of, magnitude
from reconbench.task import Record

_QUOTES_EACH_WAY = 6


class _Quote(NamedTuple):
    day: int
    log_rate: float
    owner: str


def implied_log_rate(record: Record) -> float | None:
    """From the record's two amounts, where it gives them in two currencies."""
    if record["original_currency"] in (None, record["currency"]):
        return None
    amount, original = decimal_of(record["amount"]), decimal_of(record["original_amount"])
    return math.log(abs(amount / original)) if amount and original else None


def _day(record: Record) -> int:
    day = date_of(record["value_date"])
    return day.toordinal() if day else 0


class Market:
    """`records` are by owner: a task, or a pair of twins."""

    def __init__(self, records: Mapping[str, Sequence[Record]]) -> None:
        sizes = defaultdict(list)
        self._quotes: dict[str, dict[str, list[_Quote]]] = defaultdict(dict)
        for owner, owned in records.items():
            rates = defaultdict(list)
            for record in owned:
                sizes[record["currency"]].append(magnitude(decimal_of(record["amount"])))
                if (rate := implied_log_rate(record)) is not None:
                    rates[record["original_currency"], record["currency"]].append(rate)
                    rates[record["currency"], record["original_currency"]].append(-rate)
            for (source, target), each in rates.items():
                quote = _Quote(_day(owned[0]), median(each), owner)
                self._quotes[source].setdefault(target, []).append(quote)
        for targets in self._quotes.values():
            for quotes in targets.values():
                quotes.sort()
        self._usual_size = {currency: median(each) for currency, each in sizes.items()}

    def usual_size(self, record: Record) -> float:
        return self._usual_size.get(record["currency"], ABSENT)

    def gap(self, record: Record, owner: str) -> float | None:
        """The log of the record's rate over the market's, around its value date."""
        targets, rate = self._quotes[record["original_currency"]], implied_log_rate(record)
        candidates = [targets.get(record["currency"], [])]
        if rate is None:
            stated = decimal_of(record["fx_rate"])
            if stated is None or stated <= 0:
                return None
            # A CSV row does not name the currency that its rate leads to, so the nearest is taken.
            candidates, rate = list(self._quotes[record["currency"]].values()), math.log(stated)
        around = (_around(quotes, _day(record), owner) for quotes in candidates)
        return min((rate - median(rates) for rates in around if rates), key=abs, default=None)


def _around(quotes: list[_Quote], day: int, owner: str) -> list[float]:
    # The owner's quote is left out, or the other side of the task would show through it.
    at = bisect_left(quotes, (day,))
    nearest = quotes[max(0, at - _QUOTES_EACH_WAY) : at + _QUOTES_EACH_WAY]
    return [quote.log_rate for quote in nearest if quote.owner != owner]
