"""The building blocks of cases: amounts, days, rows and lines of one party, and their outcomes.

What a `Simulator` makes is harmless by itself: its amounts and numbers are new, its days are in the
window, and its names agree. So a case has to think only about what it plants.

Amounts that are passed in are in the direction of the case. A method that takes a `party` uses the
case's main party when it is given none.
"""

from collections.abc import Sequence
from dataclasses import replace

from reconbench.generator.periods.activity import REVERSAL, Activity, Line, Match, Row
from reconbench.generator.periods.business import Business, draw_account
from reconbench.generator.periods.parties import IN, Party, reference_runs
from reconbench.generator.periods.unique_numbers import Series
from reconbench.generator.sampling.banks import draw_bank
from reconbench.generator.sampling.countries import phrase_book, written_date
from reconbench.generator.sampling.draw import Draw

_MT950_TEXT_WIDTH = 34
_REMITTANCE_WIDTH = 140
# From an invoice's date to the day on which it is due.
_CREDIT_DAYS = 28

Items = tuple[Row | Line, ...]


class Simulator:
    """Writes one party's cases into the activity, from that party's own random stream."""

    def __init__(self, draw: Draw, business: Business, party: Party, activity: Activity) -> None:
        self.draw = draw
        self.business = business
        # The month of the present case.
        self.month = business.month
        self.limits = business.limits
        self.numbers = business.numbers
        self.party = party
        self.activity = activity
        # The direction of the present case, and the other parties in it.
        self.sign = IN
        self.others: Sequence[Party] = ()
        # Round amounts add up to one another, so a party has only one, and one without cents.
        self._roundings = ["whole", "round"]

    @property
    def parties(self) -> tuple[Party, ...]:
        """All parties of the present case, starting with the main one."""
        return (self.party, *self.others)

    def party_at_another_bank(self) -> Party:
        """Return the main party with a second account."""
        pool = self.business.pool
        bic = draw_bank(self.draw, pool, self.party.country.code)
        return replace(self.party, bic=bic, account=draw_account(self.draw, pool, bic))

    # Amounts

    def exact_amount(self, party: Party | None = None) -> int:
        """Return a new amount with cents."""
        party, draw = party or self.party, self.draw
        low = party.usual_amount * draw.pick(party.amount_steps) // 1000
        return self.numbers.amount(low + draw.below(low * 2 // 5))

    def amount(self) -> int:
        """Return a new amount, which may be round."""
        amount = self.exact_amount()
        if not (self._roundings and self.draw.percent(35)):
            return amount
        unit: int = 10 ** (len(str(amount)) - 2 if self._roundings.pop() == "round" else 2)
        return self.numbers.amount(amount - amount % unit)

    def parts(self, count: int) -> list[int]:
        """Return new amounts whose sum is new too."""
        return self.numbers.reserve_sum([self.amount() for _ in range(count)])

    def split(self, total: int) -> list[int]:
        """Return two amounts with this sum."""
        first = self.numbers.amount(self.draw.between(total // 4, total * 9 // 20))
        return [first, self.numbers.reserve(total - first)]

    # Days

    def line_day(self) -> int:
        return self.draw.pick(self.month.days)

    def row_day(self, line_day: int) -> int:
        """Return a day for a line's row, as early or late as the party pays."""
        lag, draw = self.party.days_late, self.draw
        if lag:
            lag += draw.between(-4, 6)
        elif draw.percent(15 if self.business.is_nostro else 40):
            lag = draw.pick((1, 1, 2, -1))
        return self.month.row_day(line_day, lag)

    def days(self) -> tuple[int, int]:
        """Return a day for a row, and one for its line."""
        line_day = self.draw.pick(self.month.days)
        return self.row_day(line_day), line_day

    def amount_and_days(self) -> tuple[int, int, int]:
        """Return a new amount, a day for its row, and one for its line."""
        return self.amount(), *self.days()

    def late_day(self) -> int:
        """Return a day for a row that is not yet due. The month's last days are the likeliest."""
        month = self.month
        days = month.row_days(month.closing - month.latest + 1, month.closing)
        return max(self.draw.pick(days), self.draw.pick(days))

    def soon_after(self, row: Row, line: Line) -> int:
        """Return a day for a further line, still in the row's window."""
        last = min(line.day + 7, row.day + self.month.latest)
        return self.draw.pick(self.month.line_days(line.day + 1, last) or [line.day])

    def days_apart(self, lag: int) -> tuple[int, int]:
        """Return a day for a row, and one for a line exactly `lag` days later."""
        days = self.month.days
        row_days = set(self.month.row_days(days[0] - lag, days[-1] - lag))
        # A lag of a few days can fall on a weekend, but never from every day of a month.
        line_day = self.draw.pick([day for day in days if day - lag in row_days])
        return line_day - lag, line_day

    def overlapping_days(self, *, late: bool) -> tuple[list[int], list[int]]:
        """Return days for rows and days for lines, such that every line is in every row's window.

        With `late`, none of the rows is due by the end of the month.
        """
        month = self.month
        closing, latest = month.closing, month.latest
        if late:
            first = self.draw.pick(month.line_days(closing - latest // 3, closing))
            return month.row_days(closing - latest + 1, first), month.line_days(first, closing)
        first = self.draw.pick(month.days)
        line_days = month.line_days(first, first + latest // 2)
        return month.row_days(line_days[-1] - latest, first), line_days

    def contested_days(self) -> tuple[list[int], list[int]]:
        """Return overlapping days for a case that leaves a row unpaid, and mostly not yet due."""
        return self.overlapping_days(late=self.draw.percent(70))

    # References and texts

    @property
    def invoice_word(self) -> str:
        """The word that marks a bare number as an invoice's."""
        words: dict[str, str] = phrase_book()["invoice_words"]
        return words.get(self.business.country.language, words["en"])

    def reference(self, series: Series | str, day: int) -> str:
        """Return a new reference of a series, or of the business's series of that name."""
        series = self.business.series[series] if isinstance(series, str) else series
        return self.numbers.reference(series, day, self.draw.word())

    def phrase(self, options: Sequence[str], day: int, party: Party, **words: str) -> str:
        """Pick one of a phrase book's templates, and fill it in."""
        phrase = self.draw.pick(options)
        if "{date}" in phrase:
            words["date"] = written_date(day, party.phrases["date"])
        if "{month}" in phrase:
            words["month"] = f"{self.month.number:02}/{self.month.year}"
        if "{order}" in phrase and "order" not in words:
            words["order"] = self.reference(party.document_series, day)
        return phrase.format(number=party.customer_number, **words)

    def quote(self, written: str, day: int, party: Party, kind: str = "invoice") -> str:
        """Return a remittance text around a reference, or a list of them, as it is `written`."""
        options = party.phrases[kind]
        text = self.phrase(options, day - _CREDIT_DAYS, party, ref=written, refs=written)
        # Nobody writes "FX FX-1042".
        word, _, rest = text.partition(" ")
        if rest.startswith(written) and reference_runs(rest)[0] == word.upper():
            text = rest
        width = _REMITTANCE_WIDTH if "text" in self.business.features else _MT950_TEXT_WIDTH
        return text if len(text) <= width else written

    def reference_list(self, rows: Sequence[Row], party: Party) -> str:
        separator = self.draw.pick((" ", ", ", ", ", ",", " + "))
        return separator.join(party.restyle(row.reference) for row in rows)

    # Rows and lines

    def nameless_row(self, amount: int, day: int, reference: str) -> Row:
        """Return a row with no party name or account."""
        return Row(self.party.key, self.draw.word(), self.sign * amount, day, reference)

    def row(self, amount: int, day: int, party: Party | None = None) -> Row:
        """Return a party's invoice or payment order, under a new reference."""
        party = party or self.party
        row = self.nameless_row(amount, day, self.reference(party.row_series, day))
        row.party = party.ledger_name
        if party.ledger_has_account:
            row.account = party.account
        if amount > 0:
            row.discount = amount * party.discount_percent // 100
        return row

    def rows(self, amounts: Sequence[int], days: Sequence[int]) -> list[Row]:
        """Return a row for each amount, each on any of these days."""
        return [self.row(amount, self.draw.pick(days)) for amount in amounts]

    def nameless_line(self, amount: int, day: int, route: str, text: str = "") -> Line:
        """Return a statement line with no party name or account."""
        return Line(self.party.key, self.draw.word(), self.sign * amount, day, route, text)

    def show_party(self, line: Line, party: Party) -> None:
        """Put the party on the line, as far as the account's statements can show it."""
        features = self.business.features
        if "text" in features:
            line.party, line.bic = party.name, party.bic
            line.account = party.account if "accounts" in features else ""

    def unquoted_line(self, amount: int, day: int, party: Party | None = None) -> Line:
        """Return a party's transfer that quotes nothing from the ledger."""
        party, nostro = party or self.party, self.business.is_nostro
        line = self.nameless_line(amount, day, party.route)
        self.show_party(line, party)
        terse = self.draw.percent(25)
        if not (nostro and terse):
            # Securities settle two business days after the trade.
            dated = self.month.row_days(day - 14, day)[-3] if party.route == "securities" else day
            line.text = self.phrase(party.phrases["unquoted"], dated, party)
        if self.sign == IN:
            line.reference = "" if terse else self.reference(party.payment_series, day)
        elif nostro or not terse:
            # A number of the series of payments would contradict the row's.
            line.reference = self.reference("hub", day)
        return line

    def quoting_line(
        self, amount: int, day: int, rows: Sequence[Row], party: Party | None = None
    ) -> Line:
        """Return a party's transfer that quotes the references of these rows."""
        party, first = party or self.party, rows[0]
        line = self.unquoted_line(amount, day, party)
        if len(rows) > 1:
            line.text = self.quote(self.reference_list(rows, party), first.day, party, "invoices")
        elif party.instructed and self.sign != IN:
            line.reference = first.reference
            if not self.business.is_nostro and self.draw.percent(80):
                invoice = self.reference(party.document_series, first.day)
                line.text = self.quote(invoice, first.day, party)
        else:
            line.text = self.quote(party.restyle(first.reference), first.day, party)
        return line

    def line(self, amount: int, day: int, rows: Sequence[Row], party: Party | None = None) -> Line:
        """Return a party's transfer for these rows, which quotes them if that is its habit."""
        if (party or self.party).type.quotes:
            return self.quoting_line(amount, day, rows, party)
        return self.unquoted_line(amount, day, party)

    def payment(self, party: Party | None = None) -> tuple[Row, Line]:
        """Return an invoice, and the line that pays it in full and in time."""
        amount, row_day, line_day = self.amount_and_days()
        row = self.row(amount, row_day, party)
        return row, self.line(amount, line_day, [row], party)

    def undoing_line(self, row: Row, line: Line, reason: str) -> Line:
        """Return the return or reversal of a line, with the same references, text and party."""
        day = self.soon_after(row, line)
        back = replace(line, order=self.draw.word(), amount=-line.amount, day=day, undoes=reason)
        if reason == REVERSAL:
            # It takes the first value date, so that the error earns no interest.
            line.booked_on, back.booked_on, back.day = line.day, day, line.day
        return back

    # Outcomes. Every row and line must be given exactly one.

    @property
    def unquoted_pass(self) -> str:
        """The pass of the rules that finds an equal row for a line that quotes nothing."""
        return "party" if "names" in self.business.features else "amount"

    @property
    def usual_pass(self) -> str:
        """The pass of the rules that matches what `line` returns."""
        return "reference" if self.party.type.quotes else self.unquoted_pass

    def match(self, rows: Sequence[Row], lines: Sequence[Line], by: str, *flags: str) -> None:
        """Record that these items form a group, which the pass `by` finds."""
        self.activity.matches.append(Match(list(rows), list(lines), by, flags))

    def unpaid(self, *rows: Row) -> None:
        """Record that no line settles these rows."""
        for row in rows:
            reason = "MISSING_MESSAGE" if self.business.month.is_due(row.day) else "OUTSTANDING"
            self.activity.open_rows.append((row, reason))

    def unbooked(self, line: Line, reason: str = "UNIDENTIFIED") -> None:
        """Record that no row explains this line."""
        self.activity.open_lines.append((line, reason))

    def unmatched(self, row: Row, line: Line) -> None:
        """Record that a row and a line both stay open."""
        self.unpaid(row)
        self.unbooked(line)

    def match_unless(self, apart: bool, row: Row, line: Line, by: str) -> Items:
        """Record a row and a line as a clean group, or as both open, and return them."""
        if apart:
            self.unmatched(row, line)
        else:
            self.match([row], [line], by)
        return row, line

    def ambiguous(self, rows: Sequence[Row], lines: Sequence[Line]) -> None:
        """Record that these items are in a tie that nothing breaks."""
        self.activity.open_rows += [(row, "AMBIGUOUS") for row in rows]
        self.activity.open_lines += [(line, "AMBIGUOUS") for line in lines]
