"""What a matcher reports about a group that it has made."""

from collections import Counter
from collections.abc import Sequence

from reconbench.kinds.period.scoring.baselines.books import BookItem, Books
from reconbench.kinds.period.scoring.baselines.parties import differ


def difference(group: Sequence[BookItem]) -> int:
    return sum(-item.amount if item.is_row else item.amount for item in group)


def balances(group: Sequence[BookItem], books: Books) -> bool:
    """Exactly, or but for a fee, the discounts or the tolerance."""
    rows = [item for item in group if item.is_row]
    booked, gap = sum(row.amount for row in rows), difference(group)
    converted = sum(abs(row.amount) for row in rows if row.type == "converted")
    return (
        abs(gap) <= (books.fx_tolerance * converted if converted else books.tolerance)
        or (-gap in books.fees and booked * (booked + gap) > 0)
        or booked + gap == sum(row.net for row in rows)
    )


def shortfall(group: Sequence[BookItem], books: Books) -> str | None:
    """The flag of a group that does not balance."""
    if balances(group, books):
        return None
    if any(item.type == "return" for item in group):
        return "RETURNED"
    copies = Counter((item.is_row, item.amount) for item in group)
    for twice in {
        (one.is_row, one.amount): one for one in group if copies[one.is_row, one.amount] > 1
    }.values():
        if balances([item for item in group if item is not twice], books):
            return "DUPLICATE"
    is_converted = any(item.type == "converted" for item in group)
    return "FX_CONVERSION_ERROR" if is_converted else "AMOUNT_MISMATCH"


def flags_of(group: Sequence[BookItem], books: Books) -> list[str]:
    rows = [item for item in group if item.is_row]
    lines = [item for item in group if not item.is_row]
    flags = [short] if (short := shortfall(group, books)) else []
    debits = (line for line in lines if line.amount < 0 and line.type != "return")
    if any(all(differ(row.party, line.party) for row in rows) for line in debits):
        flags.append("BENEFICIARY_MISMATCH")
    if any(not any(books.in_window(row, line) for row in rows) for line in lines):
        flags.append("VALUE_DATE_MISMATCH")
    return flags
