"""Rules 3 and 4: direction, currency and amount, with and without a conversion."""

from decimal import Decimal
from typing import Literal

from reconbench.readers.internal import INTERNAL
from reconbench.readers.money import EXACT, distance, plain
from reconbench.taxonomy import AMOUNT_MISMATCH, FX_CONVERSION_ERROR
from reconbench.verifier.pairs.case import UNEXPLAINED, CheckedRecord, Evidence, PairCase
from reconbench.verifier.pairs.postings import net_amount

# What the ledger's rate means for a posting. A payment message has "settled" its conversion, so
# its amount is the expected one. A CSV row's rate is "applied" to its amount. With "none", the
# posting is no conversion.
Conversion = Literal["none", "settled", "applied"]

_NEEDED_FOR_SIZE = frozenset({"amount", "currency", "charges", "fx_rate"})


def conversion_of(case: PairCase, posting: CheckedRecord) -> Conversion:
    ledger = case.ledger
    if not ledger.record["fx_rate"]:
        return "none"
    differ = _currencies_differ(ledger, posting)
    if ledger.record["format"] != INTERNAL:
        return "applied" if differ and "only_csv_rate" in case.without else "settled"
    if differ:
        return "none" if "csv_rate" in case.without else "applied"
    return "applied" if "idle_csv_rate" in case.without else "none"


def _currencies_differ(ledger: CheckedRecord, posting: CheckedRecord) -> bool:
    ours, theirs = ledger.valid["currency"], posting.valid["currency"]
    return ours != theirs and ours is not None and theirs is not None


def expected_amount(ledger: CheckedRecord, conversion: Conversion) -> Decimal:
    """Return the unsigned amount that the posting should have. It is not rounded."""
    size = Decimal(ledger.valid["amount"]).copy_abs()
    if conversion == "applied":
        return EXACT.multiply(size, Decimal(ledger.valid["fx_rate"]))
    return size


def amount_mismatch(case: PairCase) -> list[Evidence]:
    """Apply rule 3: the direction, the currency, and the amount or the original amount."""
    found = []
    ours = case.ledger.valid
    for posting in case.postings:
        theirs, conversion = posting.valid, conversion_of(case, posting)
        if ours["amount"] != theirs["amount"]:
            found += _wrong_direction(case, posting)
        if ours["currency"] != theirs["currency"] and conversion != "applied":
            found += _unexplained_currency(case, posting)
        if conversion != "none":
            found += _other_original(case, posting)
        elif ours["amount"] != theirs["amount"] or theirs["charges"]:
            found += _past_tolerance(case, posting, conversion)
    return found


def fx_conversion_error(case: PairCase) -> list[Evidence]:
    """Apply rule 4: in a conversion, the amount is within `fx_tolerance` of the expected one."""
    found = []
    for posting in case.postings:
        if (conversion := conversion_of(case, posting)) != "none":
            found += _past_tolerance(case, posting, conversion)
    return found


def _wrong_direction(case: PairCase, posting: CheckedRecord) -> list[Evidence]:
    ours, theirs = case.ledger.valid["amount"], posting.valid["amount"]
    if not (ours and theirs) or (ours[0] == "-") == (theirs[0] == "-"):
        return []
    # Zero goes neither way.
    if not (Decimal(ours) and Decimal(theirs)) or "direction" in case.without:
        return []
    expected, booked = ("debit", "credit") if ours[0] == "-" else ("credit", "debit")
    detail = f"The ledger expects a {expected}, but the posting is a {booked}."
    return [case.evidence(AMOUNT_MISMATCH, posting, "amount", detail, ["direction"], ["direction"])]


def _unexplained_currency(case: PairCase, posting: CheckedRecord) -> list[Evidence]:
    if not _currencies_differ(case.ledger, posting) or "currency" in case.without:
        return []
    detail = (
        f"The ledger is in {case.ledger.record['currency']} and the posting in "
        f"{posting.record['currency']}, with no rate to explain it."
    )
    return [case.evidence(AMOUNT_MISMATCH, posting, "currency", detail)]


def _other_original(case: PairCase, posting: CheckedRecord) -> list[Evidence]:
    ledger = case.ledger
    ours, our_currency = ledger.valid["original_amount"], ledger.valid["original_currency"]
    theirs, their_currency = posting.valid["original_amount"], posting.valid["original_currency"]
    if not (ours and our_currency and theirs and their_currency):
        return []
    if Decimal(ours) == Decimal(theirs) and (
        our_currency == their_currency or "original_currency" in case.without
    ):
        return []
    if "original_amount" in case.without:
        return []
    detail = (
        f"The posting states an original amount of {their_currency} {theirs}, "
        f"but the ledger's is {our_currency} {ours}."
    )
    field = "original_amount" if our_currency == their_currency else "original_currency"
    both = ["original_currency", "original_amount"]
    return [case.evidence(AMOUNT_MISMATCH, posting, field, detail, both, both)]


def _past_tolerance(
    case: PairCase, posting: CheckedRecord, conversion: Conversion
) -> list[Evidence]:
    """Compare the unsigned amounts: for rule 4 in a conversion, and otherwise for rule 3."""
    if not _are_comparable(case, posting, conversion):
        return []
    ours, theirs, is_fx = case.ledger.valid, posting.valid, conversion != "none"
    expected, booked = expected_amount(case.ledger, conversion), net_amount(theirs)
    if not (gap := distance(booked, expected)):
        return []
    tolerance = case.policy["fx_tolerance"] if is_fx else case.policy["amount_tolerance"]
    limit = EXACT.multiply(Decimal(tolerance), expected) if is_fx else Decimal(tolerance)
    if not _is_past(case, gap, limit, is_fx):
        return []
    if not case.explains:
        return [UNEXPLAINED]

    currency = theirs["currency"] or ours["currency"]
    charges = f" (charges of {theirs['charges']} aside)" if theirs["charges"] else ""
    factors = f" ({ours['amount'].lstrip('-')} x {ours['fx_rate']})" * (conversion == "applied")
    allowed = f"{plain(limit, currency)} ({tolerance} of it)" if is_fx else tolerance
    detail = (
        f"The posting's {plain(booked, currency)}{charges} is {plain(gap, currency)} from the "
        f"expected {plain(expected, currency)}{factors}; the tolerance is {allowed}."
    )
    rule = FX_CONVERSION_ERROR if is_fx else AMOUNT_MISMATCH
    in_ledger = ["amount", "fx_rate"] if is_fx else ["amount"]
    in_posting = ["amount", "charges"] if theirs["charges"] else ["amount"]
    return [case.evidence(rule, posting, "amount", detail, in_ledger, in_posting)]


def _are_comparable(case: PairCase, posting: CheckedRecord, conversion: Conversion) -> bool:
    """Tell whether both sides have a valid amount, in one currency or with a rate between."""
    ledger = case.ledger
    if not (ledger.valid["amount"] and posting.valid["amount"]):
        return False
    if not _NEEDED_FOR_SIZE.isdisjoint((*ledger.impossible, *posting.impossible)):
        return False
    if conversion == "applied" or not _currencies_differ(ledger, posting):
        return True
    return "currency" in case.without


def _is_past(case: PairCase, gap: Decimal, limit: Decimal, is_fx: bool) -> bool:
    """Tell whether `gap > limit`. All else here is what a solver does without some clause."""
    is_relative = is_fx and "fx_tolerance" not in case.without
    if is_fx and not is_relative:
        limit = Decimal(case.policy["amount_tolerance"])
    is_past = (
        gap > limit
        or (gap == limit and "at_limit" in case.without)
        or (not is_relative and "amount_tolerance" in case.without)
    )
    return is_past and ("converted_amount" if is_fx else "amount") not in case.without
