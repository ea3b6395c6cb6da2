"""The catalogue of docs/habits.md, written out plainly: one habit and one precedent at a time.

It shares no code with the learner. Amounts are in cents, and rates in hundredths of a percent.
"""

from datetime import date, timedelta
from itertools import combinations, product
from typing import NamedTuple

LIMITS = [
    limit
    for limit in range(100, 10_001, 50)
    if len(str(limit).rstrip("0")) == 1 or str(limit).rstrip("0") in ("15", "25", "75")
]
CUT_OFFS = [
    *(("days", count) for count in range(46)),
    *(("weekdays", count) for count in range(1, 11)),
    *((kind, count) for kind in ("weeks", "half months") for count in range(1, 5)),
]


class Terms(NamedTuple):
    """`fee_on` is "line", "row" or "top". Each twist is its clause and its value."""

    rate: int = 0
    fee: int = 0
    fee_on: str = "line"
    on_total: bool = False
    twists: tuple = ()


def twist_table(series):
    return [
        [("net_of_vat", vat) for vat in (19, 20, 21, 25)],
        [(name, bound) for name in ("floor", "cap") for bound in range(1, 101)],
        [("large_rows", n) for n in LIMITS] + [("early_rows", n) for n in (7, 10, 14, 21, 30)],
        [("series_rate", (name, more)) for name in series for more in range(25, 301, 25)],
        [("reserve", (percent, lag)) for percent in (5, 10) for lag in range(1, 7)],
    ]


def rounded(numerator, denominator):
    whole, rest = divmod(abs(numerator), denominator)
    return (whole + (2 * rest >= denominator)) * (-1 if numerator < 0 else 1)


def expected(terms, rows, earlier):
    """`rows` are amounts with their ages and series, and `earlier` has totals, the latest first."""
    twists, total = dict(terms.twists), sum(row[0] for row in rows)

    def part(amount, rate):
        return rounded(rounded(100 * amount, 100 + twists.get("net_of_vat", 0)) * rate, 10_000)

    paid = total - terms.fee * {"line": 1, "top": len(rows), "row": 0}[terms.fee_on]
    if terms.on_total:
        paid -= part(total, terms.rate)
    else:
        dearer, more = twists.get("series_rate", (None, 0))
        for amount, age, series in rows:
            deduction = part(amount, terms.rate + more * (series == dearer))
            deduction += terms.fee * (terms.fee_on == "row")
            if "floor" in twists:
                deduction = max(deduction, 100 * twists["floor"])
            if "cap" in twists:
                deduction = min(deduction, 100 * twists["cap"])
            is_small = "large_rows" in twists and amount <= 100 * twists["large_rows"]
            if not is_small and age <= twists.get("early_rows", age):
                paid -= deduction
    if "reserve" in twists:
        percent, lag = twists["reserve"]
        paid -= rounded(total * percent, 100)
        paid += rounded(earlier[lag - 1] * percent, 100) if lag <= len(earlier) else 0
    return paid


def _fees(terms, rows, paid, earlier):
    """Return the fees with which the terms hold in one precedent."""
    if terms.fee_on == "row":
        gaps = [expected(terms._replace(fee=fee), rows, earlier) - paid for fee in (1, 100)]
        return range(1, 101) if gaps[0] >= 0 >= gaps[1] else []
    fee, rest = divmod(
        expected(terms, rows, earlier) - paid, len(rows) if terms.fee_on == "top" else 1
    )
    return [fee] if not rest and 0 <= fee <= (100 if terms.fee_on == "top" else 5000) else []


def _counting(fitting):
    """Return the habits that count. Each comes with its reach, count of twists and limit."""
    best = max(((reach, -twists) for _, reach, twists, _ in fitting), default=(0, 0))
    kept = [(habit, limit) for habit, reach, twists, limit in fitting if (reach, -twists) == best]
    roundest = {limit for _, limit in kept if str(limit).rstrip("0") in ("1", "2", "25", "5")}
    return best[0], [
        habit for habit, limit in kept if not (roundest and limit) or limit in roundest
    ]


def _reach(holds, precedents):
    return next((at for at, each in enumerate(precedents) if not holds(each)), len(precedents))


def counting_terms(payments, table, most_twists):
    """Return the reach and the terms that count. A payment is rows, amount and earlier totals."""

    def holds(terms):
        return lambda payment: expected(terms, payment[0], payment[2]) == payment[1]

    fitting = []
    for count in range(most_twists + 1):
        for twists in (each for lines in combinations(table, count) for each in product(*lines)):
            ways = [("line", False), ("top", False), ("row", False)]
            if all(name in ("net_of_vat", "reserve") for name, _ in twists):
                ways += [("line", True), ("top", True)]
            for rate, way in product(range(0, 1001, 5), ways):
                for fee in _fees(Terms(rate, 0, *way, twists), *payments[0]):
                    terms = Terms(rate, fee, *way, twists)
                    if (reach := _reach(holds(terms), payments)) < 5:
                        continue
                    plainer = [
                        terms._replace(twists=rest)
                        for rest in combinations(twists, max(count - 1, 0))
                        if twists
                    ]
                    plainer += [Terms()] * bool(rate or fee or twists)
                    if all(reach - sum(map(holds(it), payments[:reach])) >= 2 for it in plainer):
                        fitting.append((terms, reach, count, dict(twists).get("large_rows", 0)))
    return _counting(fitting)


def cut_off(day: date, kind, count):
    if kind == "days":
        return day - timedelta(count)
    while count:
        day -= timedelta(1)
        if kind == "half months":
            count -= day.day == 15 or (day + timedelta(1)).day == 1
        else:
            count -= day.weekday() == 6 if kind == "weeks" else day.weekday() < 5
    return day


def due(schedule, day, rows):
    """Return the rows that a line of this day pays. A row starts with amount, date and series."""
    (kind, count), (limit, series, days) = schedule
    last = cut_off(day, kind, count)
    return [
        row
        for row in rows
        if row[1] + timedelta(days * (row[2] == series or 0 < 100 * limit < row[0])) <= last
    ]


NO_WAIT = (0, None, 0)


def waits(series):
    return [
        (*which, days)
        for which in (*((limit, None) for limit in LIMITS), *((0, name) for name in series))
        for days in (7, 14, 30)
    ]


def counting_schedules(precedents, series):
    """Return the reach and the schedules that count. A precedent is day, paid and open rows."""

    def holds(schedule):
        return lambda precedent: set(due(schedule, precedent[0], precedent[2])) == set(precedent[1])

    fitting = []
    for schedule in product(CUT_OFFS, [NO_WAIT, *waits(series)]):
        reach, has_wait = _reach(holds(schedule), precedents), schedule[1] != NO_WAIT
        shows = reach - sum(map(holds((schedule[0], NO_WAIT)), precedents[:reach]))
        if reach >= 5 and (shows >= 2 or not has_wait):
            fitting.append((schedule, reach, has_wait, schedule[1][0]))
    return _counting(fitting)
