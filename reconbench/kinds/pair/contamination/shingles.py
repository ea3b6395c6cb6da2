"""A payment as a set of weighted values, whatever format carries it.

Four key values stand in every format: the first reference, the amount with its currency, the value
date and the bank. A re-issued or edited copy keeps at least three, which is a Jaccard similarity
near 3/5. Unrelated payments that share two (a date and a bank, say) lie near 2/6. The other values
weigh little, because formats drop, cut and add them.
"""

from collections.abc import Sequence

from reconbench.contamination.spelling import name_words, plain_number
from reconbench.task import Record

KEY_WEIGHT = 10

Shingles = frozenset[str]

_KEY = "*"
# No format cuts a name before its 27th character; spaces and punctuation take up some of those.
_NAME_LETTERS = 16


def payment_shingles(ledger: Record, postings: Sequence[Record] = ()) -> Shingles:
    """The values of a ledger record and its postings. The key values are the ledger's."""
    found = {f"{_KEY}{kind}{value}" for kind, value in zip("radb", key_values(ledger), strict=True)}
    for record in (ledger, *postings):
        get = record.get
        found.update(["r" + reference for reference in get("references") or ()])
        if value := get("amount"):
            found.add("a" + plain_number(value))
        if value := get("original_amount"):
            found.add("a" + plain_number(value))
        if value := get("currency"):
            found.add("c" + value)
        if value := get("value_date"):
            found.add("d" + value)
        if value := get("counterparty"):
            found.add("b" + value[:8])
        if value := get("beneficiary"):
            found.add("n" + "".join(name_words(value))[:_NAME_LETTERS])
        if value := get("beneficiary_account"):
            found.add("i" + value.replace(" ", "").upper())
        if value := get("fx_rate"):
            found.add("x" + plain_number(value))
    return frozenset(found)


def key_values(ledger: Record) -> tuple[str, str, str, str]:
    """Reference, money, date and bank. Two ledgers that both name no bank agree on it."""
    money = f"{plain_number(ledger.get('amount') or '')} {ledger.get('currency') or ''}"
    date = ledger.get("value_date") or ""
    # Lacking a reference is no sign of being the same payment.
    reference = (ledger.get("references") or [f"{money} {date}"])[0]
    return reference, money, date, (ledger.get("counterparty") or "")[:8]


def weight(shingle: str) -> int:
    return KEY_WEIGHT if shingle[0] == _KEY else 1


def jaccard(first: Shingles, second: Shingles) -> float:
    """The weight of the shared shingles over the weight of all."""
    return sum(map(weight, first & second)) / max(1, sum(map(weight, first | second)))
