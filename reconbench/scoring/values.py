"""A record's values as a simple program would read them: a corrupt one is just unreadable."""

import math
from datetime import date
from decimal import Decimal, InvalidOperation

from reconbench.task import Fields, Record

# Trees get this in place of NaN, since a column that is all NaN can't be binned.
ABSENT = -1e6


def decimal_of(text: object) -> Decimal | None:
    try:
        value = Decimal(str(text))
    except InvalidOperation:
        return None
    return value if value.is_finite() and abs(value.adjusted()) < 20 else None


def date_of(text: object) -> date | None:
    try:
        return date.fromisoformat(str(text))
    except ValueError:
        return None


def magnitude(value: Decimal | None) -> float:
    """log10 of the size, with zero below every real amount."""
    return ABSENT if value is None else math.log10(float(abs(value)) + 1e-12)


def decimals(text: object) -> int:
    return len(str(text or "").partition(".")[2])


def carriers(fields: Fields) -> list[Record]:
    """The entries in which a reference of the ledger occurs."""
    references = fields["ledger"].get("references") or ()
    return [
        entry
        for entry in fields["entries"]
        if any(
            reference in (entry.get("references") or ())
            or reference in (entry.get("narrative") or "")
            for reference in references
        )
    ]
