"""Rules 3 and 4: direction, currency and amount, with and without a conversion."""

from decimal import Decimal

from reconbench.readers.internal import INTERNAL
from reconbench.readers.money import EXACT, distance, plain
from reconbench.taxonomy import AMOUNT_MISMATCH, FX_CONVERSION_ERROR
from reconbench.verifier.pairs.case import CheckedRecord, Evidence, PairCase
from reconbench.verifier.pairs.postings import net_amount

# The field, a sentence, and the values that decide in the ledger and in the posting.
_Finding = tuple[str, str, list[str], list[str]]

_NEEDED_FOR_SIZE = frozenset({"amount", "currency", "charges", "fx_rate"})


def amount_mismatch(case: PairCase) -> list[Evidence]:
    found = []
    for posting in case.postings:
        for finding in (
            _wrong_direction(case, posting),
            _other_currency(case, posting),
            _other_original(case, posting)
            if is_conversion(case, posting)
            else _too_far(case, posting, relative=False),
        ):
            if finding:
                found.append(case.evidence(AMOUNT_MISMATCH, posting, *finding))
    return found


def fx_conversion_error(case: PairCase) -> list[Evidence]:
    if not case.ledger.record["fx_rate"]:
        return []
    return [
        case.evidence(FX_CONVERSION_ERROR, posting, *finding)
        for posting in case.postings
        if is_conversion(case, posting) and (finding := _too_far(case, posting, relative=True))
    ]


def _currencies_differ(ledger: CheckedRecord, posting: CheckedRecord) -> bool:
    ours, theirs = ledger.sound["currency"], posting.sound["currency"]
    return ours != theirs and ours is not None and theirs is not None


def applies_rate(case: PairCase, posting: CheckedRecord) -> bool:
    """Whether the expected amount is the ledger's times its rate, which explains the currency."""
    ledger = case.ledger
    if not ledger.record["fx_rate"]:
        return False
    is_csv = ledger.record["format"] == INTERNAL
    if not _currencies_differ(ledger, posting):
        return is_csv and "idle_csv_rate" in case.without
    return "csv_rate" not in case.without if is_csv else "only_csv_rate" in case.without


def is_conversion(case: PairCase, posting: CheckedRecord) -> bool:
    if not case.ledger.record["fx_rate"]:
        return False
    return case.ledger.record["format"] != INTERNAL or applies_rate(case, posting)


def _wrong_direction(case: PairCase, posting: CheckedRecord) -> _Finding | None:
    ours, theirs = case.ledger.sound["amount"], posting.sound["amount"]
    if not (ours and theirs) or (ours[0] == "-") == (theirs[0] == "-"):
        return None
    if not (Decimal(ours) and Decimal(theirs)):  # Zero goes neither way.
        return None
    if "direction" in case.without:
        return None
    expected, booked = ("debit", "credit") if ours[0] == "-" else ("credit", "debit")
    detail = f"The ledger expects a {expected}, but the posting is a {booked}."
    return "amount", detail, ["direction"], ["direction"]


def _other_currency(case: PairCase, posting: CheckedRecord) -> _Finding | None:
    ledger = case.ledger
    if not _currencies_differ(ledger, posting) or applies_rate(case, posting):
        return None
    if "currency" in case.without:
        return None
    detail = (
        f"The ledger is in {ledger.record['currency']} and the posting in "
        f"{posting.record['currency']}, with no rate to explain it."
    )
    return "currency", detail, ["currency"], ["currency"]


def _other_original(case: PairCase, posting: CheckedRecord) -> _Finding | None:
    ledger = case.ledger
    ours, our_currency = ledger.sound["original_amount"], ledger.sound["original_currency"]
    theirs, their_currency = posting.sound["original_amount"], posting.sound["original_currency"]
    if not (ours and our_currency and theirs and their_currency):
        return None
    if Decimal(ours) == Decimal(theirs) and (
        our_currency == their_currency or "original_currency" in case.without
    ):
        return None
    if "original_amount" in case.without:
        return None
    detail = (
        f"The posting states an original amount of {their_currency} {theirs}, "
        f"but the ledger's is {our_currency} {ours}."
    )
    field = "original_amount" if our_currency == their_currency else "original_currency"
    both = ["original_currency", "original_amount"]
    return field, detail, both, both


def _is_past(case: PairCase, gap: Decimal, limit: Decimal, *, relative: bool) -> bool:
    if relative and "fx_tolerance" in case.without:
        limit, relative_limit = Decimal(case.policy["amount_tolerance"]), False
    else:
        relative_limit = relative
    is_past = (
        gap > limit
        or (gap == limit and "at_limit" in case.without)
        or (not relative_limit and "amount_tolerance" in case.without)
    )
    return is_past and ("converted_amount" if relative else "amount") not in case.without


def _too_far(case: PairCase, posting: CheckedRecord, *, relative: bool) -> _Finding | None:
    ledger = case.ledger
    ours, theirs = ledger.sound, posting.sound
    if not (ours["amount"] and theirs["amount"]):
        return None
    if not _NEEDED_FOR_SIZE.isdisjoint((*ledger.impossible, *posting.impossible)):
        return None
    converts = applies_rate(case, posting)
    if not converts and _currencies_differ(ledger, posting) and "currency" not in case.without:
        return None
    if ours["amount"] == theirs["amount"] and not (converts or theirs["charges"]):
        return None

    expected = Decimal(ours["amount"]).copy_abs()
    if converts:
        expected = EXACT.multiply(expected, Decimal(ours["fx_rate"]))
    tolerance = case.policy["fx_tolerance"] if relative else case.policy["amount_tolerance"]
    limit = EXACT.multiply(Decimal(tolerance), expected) if relative else Decimal(tolerance)
    booked = net_amount(theirs)
    gap = distance(booked, expected)
    if not gap or not _is_past(case, gap, limit, relative=relative):
        return None
    if not case.explains:
        return "amount", "", [], []

    currency = theirs["currency"] or ours["currency"]
    charges = f" (charges of {theirs['charges']} aside)" if theirs["charges"] else ""
    product = f" ({ours['amount'].lstrip('-')} x {ours['fx_rate']})" if converts else ""
    allowed = f"{plain(limit, currency)} ({tolerance} of it)" if relative else tolerance
    detail = (
        f"The posting's {plain(booked, currency)}{charges} is {plain(gap, currency)} from the "
        f"expected {plain(expected, currency)}{product}; the tolerance is {allowed}."
    )
    in_ledger = ["amount", "fx_rate"] if relative else ["amount"]
    return "amount", detail, in_ledger, ["amount", "charges"] if theirs["charges"] else ["amount"]
