"""Rules 3 and 4: the arithmetic of charges, rates and tolerances."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal

from reconbench.readers.internal import INTERNAL
from reconbench.readers.money import EXACT, distance, plain
from reconbench.task import Record
from reconbench.verifier.pairs.amount_rules import (
    amount_mismatch,
    applies_rate,
    fx_conversion_error,
    is_conversion,
)
from reconbench.verifier.pairs.case import CheckedRecord, PairCase
from reconbench.verifier.pairs.postings import net_amount
from reconbench.verifier.pairs.rationale.naming import named
from reconbench.verifier.wording import sentence


def amount(case: PairCase, fires: bool) -> Iterator[str]:
    yield sentence(_expectation(case))
    yield from _for_each(case, _against_ledger)


def conversion(case: PairCase, fires: bool) -> Iterator[str]:
    rate = case.ledger.record["fx_rate"]
    if not rate:
        yield "No rate."
    elif not any(is_conversion(case, posting) for posting in case.postings):
        yield "None."
    else:
        # Where the rule fires, the evidence has the arithmetic.
        yield f"The ledger's rate is {rate}, so fx_tolerance applies." if fires else ""
        yield from _for_each(case, _against_rate)


def _for_each(case: PairCase, tell: Callable[[PairCase, CheckedRecord], str]) -> Iterator[str]:
    """`tell` gives what follows the posting's name, for a case with that posting alone."""
    told = [tell(replace(case, postings=[posting]), posting) for posting in case.postings]
    if len(set(told)) == 1:
        yield sentence(told[0] and f"{'each' if told[1:] else 'the'} posting {told[0]}")
        return
    for posting, text in zip(case.postings, told, strict=True):
        yield sentence(text and f"{named(case.entries, posting.index or 0)} {text}")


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
        if any(applies_rate(case, posting) for posting in case.postings):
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
    """What follows the booked amount."""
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
    if is_conversion(case, posting):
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
    if not (entry["amount"] and is_conversion(case, posting)) or fx_conversion_error(case):
        return ""
    currency, size = entry["currency"], ledger["amount"].lstrip("-")
    expected, target = Decimal(size), f"the expected {size}"
    if applies_rate(case, posting):
        expected = EXACT.multiply(expected, Decimal(ledger["fx_rate"]))
        target = f"{size} x {ledger['fx_rate']} = {plain(expected, currency)}"
    if not (gap := distance(net_amount(entry), expected)):
        return f"is exactly {target}"
    tolerance = case.policy["fx_tolerance"]
    limit = EXACT.multiply(Decimal(tolerance), expected)
    return (
        f"is {plain(gap, currency)} from {target}, {'exactly at' if gap == limit else 'within'} "
        f"the tolerance of {plain(limit, currency)} ({tolerance} of it)"
    )
