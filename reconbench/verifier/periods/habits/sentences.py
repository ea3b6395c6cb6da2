"""Say a party's habits in words, each with the number of precedents that it reaches."""

from decimal import Decimal

from reconbench.verifier.periods.habits import terms as catalogue
from reconbench.verifier.periods.habits.history import History
from reconbench.verifier.periods.habits.party import Party
from reconbench.verifier.periods.habits.quotes import ORDER
from reconbench.verifier.periods.habits.schedules import CUT_OFFS, Schedule
from reconbench.verifier.periods.habits.terms import Terms
from reconbench.verifier.periods.items import Period
from reconbench.verifier.periods.parties import agree
from reconbench.verifier.wording import listed

_DAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
_ORDINALS = ("", "second ", "third ", "fourth ")
_COUNTS = {4: "four", 5: "five", 6: "six"}
_SORTS = ("payer", "quote", "schedule", "terms")


def sentences_of(
    party: Party, history: History, period: Period, sorts: tuple[str, ...] = _SORTS
) -> list[str]:
    """Return a sentence for each of these sorts of habit that the party has."""
    found = []
    if "payer" in sorts and (payer := history.payer(party)):
        line, rows, _ = payer.reached[0]
        if not all(agree(row.party, line.party) for row in rows):
            written = period.line_fields(line)
            name = line.name_in_text or written["party"]
            account = line.party.account and f"account {written['party_account']}"
            who = " at ".join(filter(None, (name, account)))
            number = f", under the number {listed(sorted(payer.numbers))}" if payer.numbers else ""
            found.append((f"{_verb(party)} through {who}{number}", len(payer.reached)))
    if "quote" in sorts and party.quotes:
        ways = [
            "order" if way == ORDER else f"last {_COUNTS[way]} digits" for way in party.quotes.ways
        ]
        found.append((f"Quotes each row's {listed(ways)}", party.quotes.reach))
    parts = []
    if "schedule" in sorts and (schedules := party.schedules):
        days = {each.line.day % 7 for each in party.precedents[: schedules.reach]}
        when = f"on {_DAYS[days.pop()]}s " if len(days) == 1 else ""
        but = ", with some held back" * schedules.are_loose
        parts.append((when + _schedule_text(_plainest(schedules.counting)) + but, schedules.reach))
    if "terms" in sorts and party.terms:
        parts.append((terms_text(party.terms, period), party.terms.reach))
    if parts:
        texts, reaches = zip(*parts, strict=True)
        found.append((f"{_verb(party)} {', '.join(texts)}", min(reaches)))
    return [f"{text} ({reach} precedents)" for text, reach in found]


def _verb(party: Party) -> str:
    return "Pays" if party.sign > 0 else "Is paid"


def _plainest(schedules: list[Schedule]) -> Schedule:
    """Choose one of the schedules that count. A week's end is likelier than its count of days."""
    return min(
        schedules,
        key=lambda each: (each.wait.days, CUT_OFFS[each.cut_off][0] in ("day", "weekday")),
    )


def _schedule_text(schedule: Schedule) -> str:
    kind, count = CUT_OFFS[schedule.cut_off]
    if kind in ("week", "half month"):
        end = "Sunday" if kind == "week" else "15th or month's end"
        text = f"for rows up to the {_ORDINALS[count - 1]}{end} before"
    elif count:
        text = f"for rows up to {count} {kind}{'s' * (count > 1)} before"
    else:
        text = "for rows up to that day"
    days, limit, series = schedule.wait
    if days:
        rows = f"rows over {limit}" if limit else f"{series} rows"
        text += f" ({days} days earlier for {rows})"
    return text


def _percent(steps: int) -> str:
    return f"{Decimal(100 * steps) / catalogue.WHOLE:f}%"


def terms_text(terms: Terms, period: Period) -> str:
    """Say what the plainest of some terms deduct, starting with "less"."""
    rate, row_fee, vat, bound, condition, series, reserve, on_total, per_row, fee = terms.first
    inner = []
    if rate or series:
        text = _percent(rate) + " of the total" * on_total
        if series:
            name, step = divmod(series - 1, len(catalogue.SURCHARGES))
            text += f" ({_percent(rate + catalogue.SURCHARGES[step])} on {terms.series[name]} rows)"
        inner.append(text + (f" net of {catalogue.VATS[vat]}% VAT" if vat else ""))
    if row_fee:
        inner.append(f"{period.text(row_fee * period.minor_unit)} a row")
    parts = [" and ".join(inner)] if inner else []
    if bound:
        is_cap, size = divmod(bound - 1, catalogue.MOST_BOUND)
        each = f"{period.text((size + 1) * period.unit)} a row"
        parts.append(f"at {'most' if is_cap else 'least'} {each}" if inner else each)
    if limit := catalogue.limit_of(condition):
        parts.append(f"only on rows over {limit}")
    elif condition:
        days = catalogue.EARLY[condition - len(catalogue.LARGE) - 1]
        parts.append(f"only on rows paid within {days} days")
    extras = [", ".join(parts) + "," * (len(parts) > 1)] if parts else []
    if fee:
        extras.append(f"{period.text(fee * period.minor_unit)} a {'row' if per_row else 'payment'}")
    if reserve:
        percent, lag = catalogue.RESERVES[reserve]
        later = "with the next payment" if lag == 1 else f"{lag} payments later"
        extras.append(f"a reserve of {percent}% that is released {later}")
    return f"less {' and '.join(extras).rstrip(',')}"
