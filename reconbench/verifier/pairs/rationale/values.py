"""Explain rules 2, 3, 4 and 9: impossible values, amounts, conversions and the value date."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date
from decimal import Decimal

from reconbench.readers.dates import weekday
from reconbench.readers.identifiers import compact, is_iban
from reconbench.readers.internal import INTERNAL
from reconbench.readers.money import EXACT, distance, plain
from reconbench.task import WEEKDAYS, Record
from reconbench.verifier.pairs.amount_rules import (
    amount_mismatch,
    conversion_of,
    expected_amount,
    fx_conversion_error,
)
from reconbench.verifier.pairs.case import CheckedRecord, PairCase, impossible_values
from reconbench.verifier.pairs.postings import net_amount
from reconbench.verifier.pairs.rationale.postings import entry_name
from reconbench.verifier.wording import listed, sentence

_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_DAYS: dict[str | None, str] = dict(zip(WEEKDAYS, _NAMES, strict=True))
# A closed day so near to the value date is worth a word.
_NEAR_DAYS = 3


def explain_validity(case: PairCase, fires: bool) -> Iterator[str]:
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
            value = (
                f"the {field.replace('_', ' ')} {entry[field]} of {entry_name(case.entries, at)}"
            )
            yield sentence(f"{value} {how}, but that is no standing posting")


def explain_value_date(case: PairCase, fires: bool) -> Iterator[str]:
    ours, theirs = case.ledger.valid["value_date"], case.postings[0].valid["value_date"]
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


def explain_amount(case: PairCase, fires: bool) -> Iterator[str]:
    yield sentence(_expectation(case))
    yield from _for_each(case, _against_ledger)


def explain_conversion(case: PairCase, fires: bool) -> Iterator[str]:
    rate = case.ledger.record["fx_rate"]
    if not rate:
        yield "No rate."
    elif all(conversion_of(case, posting) == "none" for posting in case.postings):
        yield "None."
    else:
        # Where the rule fires, the evidence has the arithmetic.
        yield f"The ledger's rate is {rate}, so fx_tolerance applies." if fires else ""
        yield from _for_each(case, _against_rate)


def _for_each(case: PairCase, tell: Callable[[PairCase, CheckedRecord], str]) -> Iterator[str]:
    """Yield a sentence for each posting. `tell` gives what follows the posting's name."""
    told = [tell(replace(case, postings=[posting]), posting) for posting in case.postings]
    if len(set(told)) == 1:
        yield sentence(told[0] and f"{'each' if told[1:] else 'the'} posting {told[0]}")
        return
    for posting, text in zip(case.postings, told, strict=True):
        yield sentence(text and f"{entry_name(case.entries, posting.index or 0)} {text}")


def _money(record: Record) -> str:
    if not record["amount"]:
        return "no amount"
    side = "debit" if record["amount"][0] == "-" else "credit"
    return " ".join(
        filter(None, (f"a {side} of", record["currency"], record["amount"].lstrip("-")))
    )


def _original(record: Record) -> str | None:
    amount, currency = record["original_amount"], record["original_currency"]
    return f"{currency} {amount}" if amount and currency else None


def _expectation(case: PairCase) -> str:
    ledger = case.ledger.record
    expects, original = f"expected {_money(ledger)}", _original(ledger)
    if ledger["format"] == INTERNAL:
        if not (rate := ledger["fx_rate"]):
            return expects
        if any(conversion_of(case, posting) == "applied" for posting in case.postings):
            return (
                f"the ledger has {_money(ledger)} and a CSV rate, which explains another currency"
            )
        return f"{expects}; its CSV rate {rate} is ignored, as the currencies agree"
    if ledger["format"] == "MT300":
        leg = "sold" if ledger["amount"][0] == "-" else "bought"
        return f"{expects}, the deal's {leg} leg"
    if original and original != f"{ledger['currency']} {ledger['amount'].lstrip('-')}":
        return f"{expects}, not the instructed {original}"
    return expects


def _net(entry: Record) -> str:
    """Return the arithmetic of charges that follows the booked amount, if there are any."""
    if not (entry["amount"] and entry["charges"]):
        return ""
    sign, net = "-" if entry["amount"][0] == "-" else "+", net_amount(entry)
    return f" {sign} {entry['charges']} included charges = {plain(net, entry['currency'])}"


def _against_ledger(case: PairCase, posting: CheckedRecord) -> str:
    ledger, entry = case.ledger.record, posting.record
    if not entry["amount"]:
        return "states no amount to compare"
    wrong = {evidence.field for evidence in amount_mismatch(case)}
    said = f"is {_money(entry)}{_net(entry)}"
    ours, theirs = _original(ledger), _original(entry)
    if "currency" in wrong and ledger["fx_rate"]:
        return f"{said}; only a CSV rate explains another currency, not this {ledger['fx_rate']}"
    if wrong:
        return said
    if conversion_of(case, posting) != "none":
        if ours and theirs:
            return f"{said}; both originals are {theirs}"
        return f"{said}; no originals to compare"
    gap = distance(net_amount(entry), Decimal(ledger["amount"]).copy_abs())
    tolerance = case.policy["amount_tolerance"]
    if gap:
        how = "exactly at" if gap == Decimal(tolerance) else "within"
        said += f", {plain(gap, entry['currency'])} off, {how} the tolerance of {tolerance}"
    else:
        said = f"{said}, as expected" if entry["charges"] else "is as expected"
    if ours and theirs and ours != theirs:
        said += f"; its original {theirs} counts only in a conversion"
    return said


def _against_rate(case: PairCase, posting: CheckedRecord) -> str:
    ledger, entry = case.ledger.record, posting.record
    conversion = conversion_of(case, posting)
    if not entry["amount"] or conversion == "none" or fx_conversion_error(case):
        return ""
    currency, size = entry["currency"], ledger["amount"].lstrip("-")
    expected, target = expected_amount(case.ledger, conversion), f"the expected {size}"
    if conversion == "applied":
        target = f"{size} x {ledger['fx_rate']} = {plain(expected, currency)}"
    if not (gap := distance(net_amount(entry), expected)):
        return f"is exactly {target}"
    tolerance = case.policy["fx_tolerance"]
    limit = EXACT.multiply(Decimal(tolerance), expected)
    return (
        f"is {plain(gap, currency)} from {target}, {'exactly at' if gap == limit else 'within'} "
        f"the tolerance of {plain(limit, currency)} ({tolerance} of it)"
    )
