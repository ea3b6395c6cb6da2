"""Companies with six settled months and an open one, whose customers have random habits.

Nothing is redrawn, so a past may leave its present undecided, as in real books.
"""

from collections import Counter
from datetime import date, timedelta
from random import Random

from tests.verifier.periods import plain_habits as plain
from tests.verifier.periods.months import POLICY, line, row

HISTORY_POLICY = {**POLICY, "window": [-3, 120], "max_parts": 6, "rules": 2}
FIRST, PRESENT, LAST = date(2025, 1, 1), date(2025, 7, 1), date(2025, 7, 31)
SERIES = ("INV", "SRV")


def _name(draws, form):
    word = "".join(draws.choice("bdfgklmnprstv") + draws.choice("aeiou") for _ in range(5))
    return f"{word.title()} {form}"


def _money(cents):
    return f"{'-' * (cents < 0)}{abs(cents) // 100}.{abs(cents) % 100:02}"


def random_terms(draws, twists, table=None):
    chosen = tuple(map(draws.choice, draws.sample(table or plain.twist_table(SERIES), twists)))
    on_total = all(name in ("net_of_vat", "reserve") for name, _ in chosen) and draws.random() < 0.4
    fee_on = draws.choice(["line", "top"] if on_total else ["line", "top", "row"])
    fee = draws.choice([0, draws.randint(1, 5000 if fee_on == "line" else 100)])
    return plain.Terms(draws.randrange(50, 600, 5), fee, fee_on, on_total, chosen)


def random_schedule(draws):
    wait = draws.choice(plain.waits(SERIES)) if draws.random() < 0.4 else plain.NO_WAIT
    return draws.choice(plain.CUT_OFFS + 3 * plain.CUT_OFFS[46:]), wait


class Company:
    """`fields` is the period, and `truth` has each line's rows and whether it is off its terms.

    A party has up to `twists` twists. A share `changes` of the parties once had another rate, and
    a share `disputes` hold a row back from one payment in five.
    """

    def __init__(self, seed, parties=12, twists=1, changes=0.0, disputes=0.0):
        self.fields = {"currency": "EUR", "closing_date": LAST.isoformat(), "rows": [], "lines": []}
        self.fields["settled"] = []
        self.truth = {}
        self._draws = draws = Random(seed)
        self._count = 0
        self._factor = _name(draws, "Factoring AG").upper()
        for _ in range(parties):
            terms = random_terms(draws, draws.randint(0, twists))
            self._add_party(
                terms if draws.random() < 0.85 else plain.Terms(),
                changed=FIRST + timedelta(draws.randint(30, 90) * (draws.random() < changes)),
                disputes=draws.random() < disputes,
            )

    def _rows(self, name, count):
        """Return rows as cents, date, series, id and fields. The last two make them distinct."""
        draws, rows = self._draws, {}
        scale = draws.choice([40_000, 100_000, 400_000])
        for _ in range(count):
            self._count += 1
            cents = scale * draws.randint(30, 200) * draws.randint(30, 200) // 13_000
            cents += draws.randrange(100)
            day, series = FIRST + timedelta(draws.randrange(212)), draws.choice(SERIES)
            rows[cents, day, series, f"L{self._count}"] = {
                **row(_money(cents), name, reference=f"{series}-25-{300_000 + self._count}"),
                "id": f"L{self._count}",
                "value_date": day.isoformat(),
                "order": str(4_500_000_000 + draws.randrange(10**8)),
            }
        return rows

    def _payments(self, rows, by_schedule, disputes):
        """Yield each day on which the party pays, with the rows."""
        draws = self._draws
        if not by_schedule:
            days = sorted((each[1] + timedelta(draws.randint(3, 35)), each) for each in rows)
            yield from ((day, [each]) for day, each in days if day <= LAST)
            return
        schedule, left, held = random_schedule(draws), list(rows), {}
        for offset in range(draws.randrange(7), 212, draws.choice([7, 7, 14])):
            day = FIRST + timedelta(offset)
            due = [each for each in plain.due(schedule, day, left) if held.get(each, day) <= day]
            if disputes and due[1:] and draws.random() < 0.2:
                held[due.pop(draws.randrange(len(due)))] = day + timedelta(draws.randint(7, 35))
            if due:
                left = [each for each in left if each not in due]
                yield day, due

    def _add_party(self, terms, changed, disputes):
        draws = self._draws
        name, quotes = _name(draws, "Foods GmbH"), draws.choice([None] * 5 + ["order", "reference"])
        payer = draws.choice([name, name, _name(draws, "Holding BV"), self._factor]).upper()
        client = f"CLIENT {draws.randrange(10**5, 10**6)} " * (payer == self._factor)
        rows, earlier = self._rows(name, 30 if quotes else 110), []
        for day, paid in [*self._payments(rows, not quotes, disputes)]:
            now = terms._replace(rate=terms.rate + 50) if day < changed else terms
            cents = plain.expected(now, [(r[0], (day - r[1]).days, r[2]) for r in paid], earlier)
            earlier.insert(0, sum(each[0] for each in paid))
            is_off = draws.random() < (0.12 if day >= PRESENT else 0.04)
            cents += is_off * draws.choice([-1, 1]) * draws.choice([50, 100, 250, 500, 1730])
            its = [rows.pop(each) for each in paid]
            text = its[0][quotes] if quotes else f"ADVICE {draws.randrange(10**6, 10**7)}"
            self._count += 1
            booked = line(_money(cents), payer, narrative=client + text)
            booked |= {"id": f"B{self._count}", "value_date": day.isoformat()}
            flags = ["AMOUNT_MISMATCH"] * is_off
            if day < PRESENT:
                self.fields["settled"].append({"rows": its, "lines": [booked], "flags": flags})
            else:
                self.fields["rows"] += its
                self.fields["lines"].append(booked)
                self.truth[booked["id"]] = {each["id"] for each in its}, flags
        self.fields["rows"] += rows.values()

    def marks(self, answer):
        """Count the lines that are "right", "passed" though wrong, or left to a "review"."""
        marks = Counter(review=len(self.truth))
        for group in answer["groups"]:
            for name in group["bank"]:
                is_right = (set(group["ledger"]), group["flags"]) == self.truth[name]
                marks["right" if is_right else "review" if group["flags"] else "passed"] += 1
                marks["review"] -= 1
        return marks
