"""Writes a period's rows as its ledger, with parties in columns or only inside descriptions."""

import csv
import io
from operator import attrgetter

from reconbench.generator.periods.activity import Row
from reconbench.generator.periods.business import Business
from reconbench.generator.periods.month import iso_date
from reconbench.generator.sampling.banks import national_number
from reconbench.generator.sampling.countries import phrase_book
from reconbench.task import LedgerRow

_PARTY_COLUMNS = {"columns": ("party", "party_account"), "descriptions": ("description",)}


def write_ledger(business: Business, rows: list[Row]) -> tuple[str, list[LedgerRow]]:
    """Return the ledger as CSV and as records, and give each row its id and position.

    Rows are sorted by date, and by chance within a day.
    """
    records = []
    for position, row in enumerate(sorted(rows, key=attrgetter("day", "order"))):
        row.id, row.position = f"L{position + 1}", position
        records.append(_row_record(business, row))
    columns = (
        *("id", "reference", "amount", "currency", "value_date"),
        *_PARTY_COLUMNS[business.channel.ledger_format],
        *("batch", "discount", "fx_rate"),
        *["order"] * any(row.their_order for row in rows),
    )
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(map(record.get, columns) for record in records)
    return text.getvalue(), records


def _row_record(business: Business, row: Row) -> LedgerRow:
    amount, currency, rate = row.amount, business.currency, None
    if row.foreign:
        amount = row.foreign.units if row.amount > 0 else -row.foreign.units
        currency = row.foreign.currency
        rate = row.foreign.rate and row.foreign.rate.shortest_text()
    is_national = "national_numbers" in business.features
    record: LedgerRow = {
        "id": row.id,
        "reference": row.reference or None,
        "amount": business.money(amount, currency),
        "currency": currency.code,
        "value_date": iso_date(row.day),
        "party": row.party or None,
        "party_account": (national_number(row.account) if is_national else row.account) or None,
        "batch": row.batch or None,
        "discount": business.money(row.discount) if row.discount else None,
        "fx_rate": rate,
    }
    if row.their_order:
        record["order"] = row.their_order
    if row.party and business.channel.ledger_format == "descriptions":
        record["party"] = record["party_account"] = None
        record["description"] = _description(row)
    return record


def _description(row: Row) -> str:
    """Return a clerk's words around the party's name. The row's random number picks them."""
    words = phrase_book()["descriptions"]
    rest, at = divmod(row.order, len(words["forms"]))
    purpose = row.purpose or words["purposes"][rest % len(words["purposes"])]
    form: str = words["forms"][at]
    return form.format(name=row.party, purpose=purpose)
