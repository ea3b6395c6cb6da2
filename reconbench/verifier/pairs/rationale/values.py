"""Rules 2 and 9: impossible values, and the value date."""

from collections.abc import Iterator
from datetime import date

from reconbench.readers.dates import weekday
from reconbench.readers.identifiers import compact, is_iban
from reconbench.task import WEEKDAYS
from reconbench.verifier.pairs.case import PairCase, impossible_values
from reconbench.verifier.pairs.rationale.naming import named
from reconbench.verifier.wording import listed, sentence

_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_DAYS: dict[str | None, str] = dict(zip(WEEKDAYS, _NAMES, strict=True))
# A closed day so near to the value date is worth a word.
_NEAR_DAYS = 3


def possible(case: PairCase, fires: bool) -> Iterator[str]:
    if fires:
        return
    records = [case.ledger.record, *(posting.record for posting in case.postings)]
    keys = ("currency", "original_currency")
    checked = [record[key] for record in records for key in keys if record[key]]
    checked += ["decimals", "dates"]
    checked += ["BIC" for record in records if record["counterparty"]]
    checked += ["IBAN" for r in records if is_iban(compact(r["beneficiary_account"] or ""))]
    yield sentence(f"{listed(checked)} are valid")
    stand = {posting.index for posting in case.postings}
    for at, entry in enumerate(case.entries):
        if at not in stand and (wrong := impossible_values(entry)):
            field, how = next(iter(wrong.items()))
            value = f"the {field.replace('_', ' ')} {entry[field]} of {named(case.entries, at)}"
            yield sentence(f"{value} {how}, but that is no standing posting")


def value_date(case: PairCase, fires: bool) -> Iterator[str]:
    ours, theirs = case.ledger.sound["value_date"], case.postings[0].sound["value_date"]
    day = ours or theirs
    if not day:
        yield "Neither side gives one."
        return
    if ours and theirs and ours != theirs:
        return
    side = "ledger" if ours else "posting"
    given = f"both {day}" if ours == theirs else f"only the {side} gives one, {day}"
    if fires:
        yield sentence(given)
        return
    weekend, closed = case.policy["weekend"], case.policy["closed_days"]
    note = ""
    if weekday(day) in ("FRI", "SAT", "SUN") and weekend != ["SAT", "SUN"]:
        note = f"the weekend is {listed(weekend)}" if weekend else "the policy has no weekend"
    near = [each for each in closed if _days_apart(each, day) <= _NEAR_DAYS]
    only = f" (unlike {listed(near)})" if near else ""
    yield sentence(f"{given}, a {_DAYS[weekday(day)]}, not a weekend or closed day{only}", note)


def _days_apart(one: str, other: str) -> int:
    return abs((date.fromisoformat(one) - date.fromisoformat(other)).days)
