"""Regulars: the parties that trade in every month of a history, and always in the same way.

What sort of habits a regular has is planned, and stays when the gate redraws it. Their values, such
as its rate and its payday, are drawn with its rows.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from reconbench.generator.periods.activity import Line, Match, Row
from reconbench.generator.periods.business import Business
from reconbench.generator.periods.case import Case, PartyFilter
from reconbench.generator.periods.habits import (
    LIMITS,
    OTHER_SERIES,
    TWIST_SETS,
    Payment,
    Terms,
    draw_schedule,
    draw_terms,
)
from reconbench.generator.periods.parties import IN, OUT, reference_runs
from reconbench.generator.periods.simulator import Simulator
from reconbench.generator.periods.unique_numbers import Series
from reconbench.generator.sampling.draw import Draw, Weighted

# How its lines are tied to their rows. "sums" quote nothing, and keep to no schedule.
_Way = Literal["schedule", "reference", "order", "digits", "sums"]
_WAYS: Weighted[_Way] = Weighted(
    [("schedule", 56), ("reference", 12), ("order", 11), ("digits", 11), ("sums", 10)]
)
_ROLES = Weighted([("customer", 64), ("supplier", 22), ("provider", 14)])
# Rows and lines in a month.
_SIZES = (7, 8, 10, 12, 14, 14, 17, 20, 26, 36)
_WEEKLY_FROM, _TWICE_A_WEEK_FROM = 12, 26
# What the rules need to learn terms, and the precedents in which each part of them must show.
_FEWEST_PRECEDENTS, _FEWEST_SHOWN = 5, 3
_TRIES_OF_TERMS = 30
_LONGEST_LAG = 45


@dataclass(frozen=True, slots=True)
class Regular:
    """The sort of habits that one party has."""

    role: str
    size: int
    way: _Way
    # Who pays for it. For a supplier, that is a fraudster who is paid in its place.
    payer: Literal["itself", "parent", "factor"]
    has_terms: bool
    twists: tuple[str, ...]
    wait: str | None
    # What happened in its past, or at its last payment.
    event: Literal["rate_change", "dispute", "changed_payer", "new_payer"] | None

    @property
    def case(self) -> Case:
        """Its other parties are a parent, a stranger, and a factor that the plan adds."""
        if self.role == "provider":
            wanted = PartyFilter(roles=("provider",))
        else:
            sign = IN if self.role == "customer" else OUT
            wanted = PartyFilter(sign, terms=("plain",))
        return Case(self._simulate, [self.size], wanted, strangers=2, alone=True)

    def _simulate(self, sim: Simulator, size: int) -> None:
        while not _Trade(sim, self).run():
            pass

    def labels(self) -> list[str]:
        """Return the names under which a task lists its lines."""
        has = {
            "payer": self.payer != "itself",
            "quote": self.way in ("order", "digits"),
            "schedule": self.way == "schedule",
            "terms": self.has_terms,
            "held_out": len(self.twists) > 1,
        }
        named = [name for name, holds in has.items() if holds]
        return [*named, *self.twists, *filter(None, (self.wait, self.event))]


def draw_regulars(draw: Draw, business: Business, items: int) -> Iterator[Regular]:
    """Yield regulars until they have about so many items a month."""
    while items > 0:
        size = draw.pick([size for size in _SIZES if size <= max(items, _SIZES[0])])
        items -= size
        yield _draw_regular(draw, business, size)


def _draw_regular(draw: Draw, business: Business, size: int) -> Regular:
    difficulty, role = business.difficulty, _ROLES.pick(draw)
    if business.is_nostro and role == "provider":
        role = "customer"
    way = "schedule" if role == "provider" else _WAYS.pick(draw)
    count = int(draw.percent(12) or draw.perhaps(92, difficulty))
    while count and count < 3 and business.pool == "test" and draw.perhaps(50, difficulty):
        count += 1
    # Among sums, nothing shows which payment releases a reserve.
    sets = [one for one in TWIST_SETS if way != "sums" or one != ("reserve",)]
    twists = [draw.pick(one) for one in draw.shuffled(sets)[:count]]
    has_terms = bool(twists) or role == "provider" or draw.percent(80)
    payer = draw.pick(("itself", "itself", "parent", "factor"))
    # A payee that only a text names is not compared, so no flag would show the fraud.
    is_defrauded = "name_fields" in business.features and draw.percent(15)
    if role == "provider" or (role == "supplier" and not is_defrauded):
        payer = "itself"
    events = {
        "rate_change": has_terms,
        "dispute": way == "schedule",
        "changed_payer": payer != "itself",
        "new_payer": role == "customer",
    }
    event = draw.pick(sorted(events))
    waits = way == "schedule" and draw.perhaps(50, difficulty)
    return Regular(
        role=role,
        size=size,
        way=way,
        payer=payer,  # type: ignore[arg-type]
        has_terms=has_terms,
        twists=tuple(sorted(twists)),
        wait=draw.pick(("limit_wait", "series_wait")) if waits else None,
        event=event if events[event] and draw.percent(55) else None,  # type: ignore[arg-type]
    )


class _Trade:
    """One try at a regular's months: its rows, its payments, and then the lines that they make."""

    def __init__(self, sim: Simulator, regular: Regular) -> None:
        self._sim, self._regular, self._draw = sim, regular, sim.draw
        business = sim.business
        first = business.months[0]
        # The days before the statements begin give the first payments their rows.
        self._days = first.row_days(0, first.previous_day) + business.days
        self._first_day, self._closing_from = first.days[0], business.month.days[0]
        self._usual = self._draw.pick(LIMITS)
        # A second series and orders are common also where no habit uses them.
        by_series = "series_rate" in regular.twists or regular.wait == "series_wait"
        self._other_percent = 35 if by_series or self._draw.percent(50) else 0
        self._orders = None
        if regular.way == "order" or self._draw.percent(40):
            self._orders = Series("", self._draw.between(4 * 10**9, 5 * 10**9), 900)
        self._open: list[Row] = []

    def run(self) -> bool:
        """Write the party into the activity, unless its past would not show its habits."""
        unquoted = self._regular.way in ("schedule", "sums")
        every = self._on_paydays() if unquoted else self._one_by_one()
        payments = [one for one in every if one.day >= self._first_day and one.rows]
        settled = sum(payment.day < self._closing_from for payment in payments)
        if not _FEWEST_PRECEDENTS + 2 <= settled < len(payments):
            return False
        since = 0
        if self._regular.event == "rate_change":
            since = self._draw.between(1, settled - _FEWEST_PRECEDENTS - 1)
        can_be_off = self._regular.way != "sums"
        is_off = [
            can_be_off and self._draw.percent(4 if at < settled else 14)
            for at in range(len(payments))
        ]
        precedents = [at for at in range(since, settled) if not is_off[at]]
        if len(precedents) < _FEWEST_PRECEDENTS:
            return False
        if not (amounts := self._amounts(payments, since, precedents)):
            return False
        self._write(payments, amounts, is_off, settled)
        return True

    def _row(self, day: int) -> Row:
        sim, draw = self._sim, self._draw
        party = sim.party
        if draw.percent(self._other_percent):
            party = replace(party, row_series=party.row_series._replace(prefix=OTHER_SERIES))
        amount = sim.numbers.amount(draw.log_uniform(self._usual // 4, self._usual * 4))
        row = sim.row(amount, day, party)
        if self._orders:
            row.their_order = sim.reference(self._orders, day)
        return row

    def _paydays(self) -> list[int]:
        """Return the days on which it pays, each moved to the next business day."""
        size, offset = self._regular.size, self._draw.below(5)
        weekdays = (offset % 2, offset % 2 + 3) if size >= _TWICE_A_WEEK_FROM else (offset,)
        wanted = (
            day
            for day in map(date.fromordinal, range(self._days[0], self._days[-1] + 1))
            if (day.weekday() in weekdays if size >= _WEEKLY_FROM else day.day % 15 == offset + 2)
        )
        places = {bisect_left(self._days, day.toordinal()) for day in wanted}
        return [self._days[at] for at in sorted(places)]

    def _on_paydays(self) -> list[Payment]:
        """Pay what is due on each payday. A disputed row is held back, and paid later."""
        regular, draw, paydays = self._regular, self._draw, self._paydays()
        schedule = draw_schedule(draw, regular.wait, self._usual)
        count = regular.size * len(self._days) // 21 - len(paydays)
        most = count
        if regular.way == "sums":
            most = self._sim.limits.max_parts
            count = min(count, len(paydays) * most // 2)
        self._open = [self._row(day) for day in sorted(draw.pick(self._days) for _ in range(count))]
        settled = [day for day in paydays if self._first_day <= day < self._closing_from]
        disputed = set()
        if regular.event == "dispute":
            disputed = {draw.pick(settled[: -_FEWEST_PRECEDENTS - 2] or settled[:1]) for _ in "12"}
        elif regular.way == "sums":
            disputed = {day for day in paydays if draw.percent(50)} | {settled[-2]}
        payments = []
        for day in paydays:
            cut_off = schedule.cut_off(day)
            due = [row for row in self._open if schedule.is_due(row, cut_off)]
            if day in disputed and due:
                # Holding back the latest row would look like an earlier cut-off.
                due.pop(draw.below(max(1, len(due) - 1)))
            paid = dict.fromkeys(due[:most])
            self._open = [row for row in self._open if row not in paid]
            payments.append(Payment(day, list(paid)))
        return payments

    def _one_by_one(self) -> list[Payment]:
        """Pay a row or a few on any day, each after a time of its own."""
        draw, days = self._draw, self._days
        later = range(days[-1] + 1, days[-1] + _LONGEST_LAG)
        payments = []
        for day in (*days, *(day for day in later if date.fromordinal(day).weekday() < 5)):
            if day < self._first_day or not draw.percent(2 * self._regular.size):
                continue
            dated = [day - draw.between(2, _LONGEST_LAG) for _ in range(draw.pick((1, 1, 1, 2, 3)))]
            rows = [self._row(days[bisect_right(days, d) - 1]) for d in dated if d <= days[-1]]
            if day <= days[-1]:
                payments.append(Payment(day, rows))
            else:
                self._open += rows
        return payments

    def _amounts(self, payments: list[Payment], since: int, precedents: list[int]) -> list[int]:
        """Return what terms make of each payment, or nothing if no terms show in the precedents."""
        regular = self._regular
        if not regular.has_terms:
            return Terms().amounts(payments)
        for _ in range(_TRIES_OF_TERMS):
            terms = draw_terms(self._draw, regular.twists, self._usual, regular.role == "provider")
            amounts = terms.amounts(payments)
            parts = [*regular.twists, *["rate"] * bool(terms.rate)]
            others = (replace(terms, **{part: 0}).amounts(payments) for part in parts)  # type: ignore[arg-type]
            shown = (sum(amounts[at] != other[at] for at in precedents) for other in others)
            if min(shown, default=_FEWEST_SHOWN) >= _FEWEST_SHOWN:
                before = replace(terms, rate=abs(terms.rate - 5 * self._draw.between(2, 5)))
                amounts[:since] = before.amounts(payments)[:since]
                if min(amounts) > self._usual // 10:
                    return amounts
        return []

    def _off(self, amount: int, total: int) -> int:
        """Return an amount that is a little off, or the whole total where less was due."""
        draw, limits = self._draw, self._sim.limits
        while True:
            overcharge = total * draw.between(5, 40) // 10_000
            slip = draw.sign() * draw.between(3, 500)
            paid = draw.pick((amount - overcharge, amount - overcharge, amount + slip, total))
            is_allowed = abs(total - paid) <= limits.tolerance or total - paid in limits.fees
            if paid != amount and (self._regular.has_terms or not is_allowed):
                return paid

    def _write(
        self, payments: list[Payment], amounts: list[int], is_off: list[bool], settled: int
    ) -> None:
        sim, regular, draw = self._sim, self._regular, self._draw
        parent, stranger, factor = sim.others
        usual = {"itself": sim.party, "parent": parent, "factor": factor}[regular.payer]
        payers = [usual] * len(payments)
        if regular.event == "changed_payer":
            changed = draw.between(1, settled - 2)
            payers[:changed] = [sim.party] * changed
        elif regular.event == "new_payer":
            payers[-1] = stranger
        digits = draw.between(4, 6)
        for at, (day, rows) in enumerate(payments):
            total = sum(abs(row.amount) for row in rows)
            paid = self._off(amounts[at], total) if is_off[at] else amounts[at]
            line = self._line(sim.numbers.reserve(paid), day, rows, digits)
            sim.show_party(line, payers[at])
            if payers[at] is factor:
                line.text = f"Client {sim.party.customer_number} {line.text}"
            if at >= settled:
                sim.activity.habits += [(label, line) for label in regular.labels()]
            if payers[at] is stranger and regular.way != "reference":
                sim.unbooked(line)
                self._open += rows
                continue
            is_fraud = sim.sign == OUT and payers[at] is not sim.party
            flags = ("AMOUNT_MISMATCH",) * is_off[at] + ("BENEFICIARY_MISMATCH",) * is_fraud
            by = {"schedule": "schedule", "sums": "allowance"}.get(regular.way, "reference")
            matches = sim.activity.settled if at < settled else sim.activity.matches
            matches.append(Match(rows, [line], by, flags))
        sim.unpaid(*self._open)

    def _line(self, amount: int, day: int, rows: list[Row], digits: int) -> Line:
        sim, way = self._sim, self._regular.way
        # A line's text may name its month.
        sim.month = next(month for month in sim.business.months if day <= month.closing)
        if way == "reference":
            return sim.quoting_line(amount, day, rows)
        line = sim.unquoted_line(amount, day)
        if way == "order":
            orders = " ".join(row.their_order for row in rows)
            line.text = sim.phrase(sim.party.phrases["order"], day, sim.party, order=orders)
        elif way == "digits":
            line.text = sim.quote(_last_digits(rows, digits), day, sim.party, "invoices")
        return line


def _last_digits(rows: list[Row], count: int) -> str:
    joined = ("".join(filter(str.isdigit, reference_runs(row.reference))) for row in rows)
    return " ".join(digits[-count:] for digits in joined)
