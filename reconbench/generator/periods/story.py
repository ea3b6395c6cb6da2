"""One party's month. Cases write their events to both sides through a Story, and say what they are.

Left to itself, a Story makes no trouble: its amounts and numbers are new, its days are in the
window, and its names agree. So a case has to think only of what it plants.
"""

from collections.abc import Sequence

from reconbench.generator.drawing.draw import Draw
from reconbench.generator.periods.business import Business
from reconbench.generator.periods.figures import Series
from reconbench.generator.periods.habits import IN
from reconbench.generator.periods.parties import Counterparty
from reconbench.generator.periods.quoting import restyled, without_echo, written_date
from reconbench.generator.periods.records import History, Line, Row, TrueGroup

_MT950_TEXT = 34
_REMITTANCE_TEXT = 140
# From an invoice's date to the day on which it is due.
_CREDIT_DAYS = 28


class Story:
    def __init__(
        self, draw: Draw, business: Business, party: Counterparty, history: History
    ) -> None:
        self.draw = draw
        self.business = business
        self.month = business.month
        self.limits = business.limits
        self.figures = business.figures
        self.party = party
        self.history = history
        # Those of the present episode: its direction, and the other parties in it.
        self.sign = IN
        self.guests: Sequence[Counterparty] = ()
        # Round amounts add up to one another, so a party has one, and one without cents.
        self._roundings = ["whole", "round"]

    def exact_amount(self, party: Counterparty | None = None) -> int:
        """Unsigned, and with cents."""
        party, draw = party or self.party, self.draw
        low = party.scale * draw.pick(party.steps) // 1000
        return self.figures.amount(low + draw.below(low * 2 // 5))

    def amount(self) -> int:
        amount = self.exact_amount()
        if not (self._roundings and self.draw.percent(35)):
            return amount
        unit: int = 10 ** (len(str(amount)) - 2 if self._roundings.pop() == "round" else 2)
        return self.figures.amount(amount - amount % unit)

    def parts(self, count: int) -> list[int]:
        """Amounts whose sum is new too."""
        return self.figures.summing([self.amount() for _ in range(count)])

    def split(self, total: int) -> list[int]:
        """Two amounts with this sum."""
        first = self.figures.amount(self.draw.between(total // 4, total * 9 // 20))
        return [first, self.figures.reserve(total - first)]

    def line_day(self) -> int:
        return self.draw.pick(self.month.days)

    def row_day(self, line_day: int) -> int:
        """As early or late as the party pays."""
        lag, draw = self.party.lag, self.draw
        if lag:
            lag += draw.between(-4, 6)
        elif draw.percent(15 if self.business.is_nostro else 40):
            lag = draw.pick((1, 1, 2, -1))
        return self.month.row_day(line_day, lag)

    def days(self) -> tuple[int, int]:
        """A row's and its line's."""
        line_day = self.line_day()
        return self.row_day(line_day), line_day

    def late_day(self) -> int:
        """For a row that is not yet due. The month's last days are the likeliest."""
        days = self.month.row_days(self.month.closing - self.month.latest + 1, self.month.closing)
        return max(self.draw.pick(days), self.draw.pick(days))

    def soon_after(self, row: Row, line: Line) -> int:
        """A day for another line, still in the row's window."""
        last = min(line.day + 7, row.day + self.month.latest)
        return self.draw.pick(self.month.line_days(line.day + 1, last) or [line.day])

    def reference(self, series: Series | str, day: int) -> str:
        """The next of a series, or of one of the business's by its name."""
        series = self.business.series[series] if isinstance(series, str) else series
        return self.figures.reference(series, day, self.draw.word())

    def bare_row(self, amount: int, day: int, reference: str | None) -> Row:
        """One that names nobody. Here and below, an amount is in the episode's direction."""
        return Row(self.party.key, self.draw.word(), self.sign * amount, day, reference)

    def row(self, amount: int, day: int, party: Counterparty | None = None) -> Row:
        party = party or self.party
        row = self.bare_row(amount, day, self.reference(party.series, day))
        row.party = party.ledger_name
        row.account = party.account if party.ledger_has_account else None
        row.discount = max(amount, 0) * party.discount_percent // 100
        return row

    def bare_line(self, amount: int, day: int, route: str, text: str = "") -> Line:
        """One that names nobody."""
        line = Line(self.party.key, self.draw.word(), self.sign * amount, day, route)
        line.text = text
        return line

    def name(self, line: Line, party: Counterparty) -> None:
        """Show the party on the line, as far as the statement does."""
        features = self.business.features
        if "text" in features:
            line.party, line.bic = party.name, party.bic
            line.account = party.account if "accounts" in features else None

    def phrase(self, options: Sequence[str], day: int, party: Counterparty, **words: str) -> str:
        phrase = self.draw.pick(options)
        if "{date}" in phrase:
            words["date"] = written_date(day, party.phrases["date"])
        if "{month}" in phrase:
            words["month"] = f"{self.month.number:02}/{self.month.year}"
        if "{order}" in phrase and "order" not in words:
            words["order"] = self.reference(party.papers, day)
        return phrase.format(number=party.customer_number, **words)

    def quote(self, written: str, day: int, party: Counterparty, kind: str = "invoice") -> str:
        """A text around a reference as written, or around a list of them."""
        text = self.phrase(
            party.phrases[kind], day - _CREDIT_DAYS, party, ref=written, refs=written
        )
        text = without_echo(text, written)
        width = _REMITTANCE_TEXT if "text" in self.business.features else _MT950_TEXT
        return text if len(text) <= width else written

    def listed(self, rows: Sequence[Row], party: Counterparty) -> str:
        separator = self.draw.pick((" ", ", ", ", ", ",", " + "))
        return separator.join(restyled(row.reference or "", party.style) for row in rows)

    def silent_line(self, amount: int, day: int, party: Counterparty | None = None) -> Line:
        """A transfer that quotes nothing from the ledger."""
        party, draw = party or self.party, self.draw
        line = self.bare_line(amount, day, party.route)
        self.name(line, party)
        nostro = self.business.is_nostro
        terse = draw.percent(25)
        if not (nostro and terse):
            # Securities settle two business days after the trade.
            dated = self.month.row_days(day - 14, day)[-3] if party.route == "securities" else day
            line.text = self.phrase(party.phrases["unquoted"], dated, party)
        if self.sign == IN:
            line.reference = None if terse else self.reference(party.own_series, day)
        elif nostro or not terse:
            line.reference = self.reference("hub" if nostro else "payments", day)
        return line

    def quoting_line(
        self, amount: int, day: int, rows: Sequence[Row], party: Counterparty | None = None
    ) -> Line:
        party, first = party or self.party, rows[0]
        line = self.silent_line(amount, day, party)
        if len(rows) > 1:
            line.text = self.quote(self.listed(rows, party), first.day, party, "invoices")
        elif party.instructed and self.sign != IN:
            line.reference = first.reference
            if not self.business.is_nostro and self.draw.percent(80):
                line.text = self.quote(self.reference(party.papers, first.day), first.day, party)
        else:
            line.text = self.quote(restyled(first.reference or "", party.style), first.day, party)
        return line

    def line(
        self, amount: int, day: int, rows: Sequence[Row], party: Counterparty | None = None
    ) -> Line:
        """For these rows, which it quotes if the party does."""
        if (party or self.party).habit.quotes:
            return self.quoting_line(amount, day, rows, party)
        return self.silent_line(amount, day, party)

    def payment(self) -> tuple[Row, Line]:
        """An invoice, paid in full and in time."""
        amount, (row_day, line_day) = self.amount(), self.days()
        row = self.row(amount, row_day)
        return row, self.line(amount, line_day, [row])

    @property
    def unquoted_pass(self) -> str:
        """The pass that finds an equal row for a line that quotes nothing."""
        return "party" if "names" in self.business.features else "amount"

    @property
    def usual_pass(self) -> str:
        return "reference" if self.party.habit.quotes else self.unquoted_pass

    def match(self, rows: Sequence[Row], lines: Sequence[Line], by: str, *flags: str) -> None:
        self.history.matches.append(TrueGroup(list(rows), list(lines), by, flags))

    def unpaid(self, *rows: Row) -> None:
        for row in rows:
            reason = "MISSING_MESSAGE" if self.month.is_due(row.day) else "OUTSTANDING"
            self.history.open_rows.append((row, reason))

    def unbooked(self, line: Line, reason: str = "UNIDENTIFIED") -> None:
        self.history.open_lines.append((line, reason))

    def ambiguous(self, rows: Sequence[Row], lines: Sequence[Line]) -> None:
        self.history.open_rows += [(row, "AMBIGUOUS") for row in rows]
        self.history.open_lines += [(line, "AMBIGUOUS") for line in lines]
