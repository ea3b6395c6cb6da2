"""A record's values as a simple program would read them: a corrupt one is just unreadable."""

import math
from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal, InvalidOperation
from typing import Any

from reconbench.errors import InputError
from reconbench.task import Fields, Record

# Trees get this in place of NaN, since a column that is all NaN can't be binned.
ABSENT = -1e6


_TEXTS = (
    *("amount", "currency", "value_date", "beneficiary", "beneficiary_account", "counterparty"),
    *("fx_rate", "original_amount", "original_currency"),
)
_KINDS: dict[str, Any] = dict.fromkeys(_TEXTS, str | None) | {"references": list}
_ENTRY_KINDS = _KINDS | dict.fromkeys(("status", "charges", "narrative"), str | None)
_ENTRY_KINDS |= dict.fromkeys(("fee", "reversal"), bool)


def check_fields(tasks: Iterable[Mapping[str, Any]]) -> None:
    """Baselines and probes trust the `fields` column, which a user may have edited."""
    for task in tasks:
        entries = ((entry, _ENTRY_KINDS) for entry in task["fields"]["entries"])
        for record, kinds in ((task["fields"]["ledger"], _KINDS), *entries):
            wrong = [key for key, kind in kinds.items() if not isinstance(record.get(key, 0), kind)]
            if wrong or not all(isinstance(one, str) for one in record["references"]):
                raise InputError(
                    f"the fields of task {task['id']} lack a sound {(wrong or ['references'])[0]}; "
                    "`reconbench verify` compares them with the text"
                )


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
