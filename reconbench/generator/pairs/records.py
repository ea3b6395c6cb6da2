"""A task's `fields` as the generator knows them, which the gate compares with the verifier's.

Values come from the scenario. The writers say only which of them were printed, and how a name or
an impossible value was spelled. docs/rules.md describes each key.
"""

from reconbench.generator.pairs.scenario import Scenario
from reconbench.generator.sampling.calendars import iso_day
from reconbench.generator.sampling.currencies import TWO_DIGITS, Rate, decimal_text
from reconbench.generator.writers.ledger import WrittenLedger
from reconbench.generator.writers.statement import Printed
from reconbench.task import Record

# In the order in which a shard holds the keys.
_BLANK_ENTRY: Record = {
    **dict.fromkeys(("references", "servicer_reference", "amount", "currency", "value_date")),
    **dict.fromkeys(("beneficiary", "beneficiary_account", "counterparty", "fx_rate")),
    **dict.fromkeys(("original_amount", "original_currency")),
    "status": "BOOK",
    "reversal": False,
    "fee": False,
    "charges": None,
    "narrative": None,
}


def _rate(rate: Rate) -> str:
    return rate.text().rstrip("0").rstrip(".") if rate.places else rate.text()


def ledger_record(scenario: Scenario, written: WrittenLedger) -> Record:
    account, payment = scenario.ledger_account, scenario.ledger
    ledger_format, damaged = account.layout.ledger_format, payment.damage[0]
    if ledger_format.is_company_row and account.layout.conversion:
        units, currency = payment.principal, account.foreign
    else:
        units, currency = payment.settled(account), account.currency
    if damaged in ("amount", "currency"):
        figure = written.amount.replace(",", ".").rstrip(".")
    else:
        figure = decimal_text(units, currency.minor_units)
    own: tuple[str | None, str | None] = figure, payment.written("currency", currency.code)
    original = own if ledger_format.is_company_row else (None, None)
    if written.original:
        units, currency = written.original
        figure = payment.written("original", decimal_text(units, currency.minor_units))
        original = figure, currency.code
    sign = "" if account.layout.credit else "-"
    if ledger_format.is_deal and sign and not scenario.arrived:
        # With no statement to name the account's currency, a deal is known by what it bought.
        sign, own, original = "", original, own
    return {
        "format": ledger_format.name,
        "references": written.references,
        "amount": f"{sign}{own[0]}",
        "currency": own[1],
        "value_date": written.value_date
        if damaged == "value_date"
        else iso_day(payment.value_date),
        "beneficiary": written.beneficiary,
        "beneficiary_account": written.beneficiary_account,
        "counterparty": written.counterparty,
        "fx_rate": written.rate and _rate(written.rate),
        "original_amount": original[0],
        "original_currency": original[1],
    }


def entry_records(scenario: Scenario, printed: list[Printed]) -> list[Record]:
    currency = scenario.account.currency
    places = currency.minor_units
    # Only the ledger's own payment is ever damaged.
    damaged, impossible = scenario.ours.payment.damage
    no_such_date = impossible if damaged == "value_date" else None
    blank = _BLANK_ENTRY | {"currency": currency.code}
    records = []
    for shown in printed:
        entry, record = shown.entry, blank.copy()
        units, day = shown.amount, entry.value_date
        if places == 2:
            figure = f"{units // 100}.{TWO_DIGITS[units % 100]}"
        else:
            figure = decimal_text(units, places)
        record["references"] = shown.references
        record["servicer_reference"] = shown.id
        record["amount"] = figure if entry.credit else f"-{figure}"
        record["value_date"] = shown.value_date if day == no_such_date else day
        record["counterparty"] = shown.party_bank
        record["narrative"] = shown.narrative
        if shown.party and entry.outgoing:
            record["beneficiary"], record["beneficiary_account"] = shown.party, shown.party_account
        if shown.original:
            units, original = shown.original
            record["fx_rate"] = shown.rate and _rate(shown.rate)
            record["original_amount"] = decimal_text(units, original.minor_units)
            record["original_currency"] = original.code
        if entry.pending:
            record["status"] = "PDNG"
        if entry.code.type != "payment":
            record["reversal"], record["fee"] = entry.code.undoes, entry.code.type == "fee"
        # Charges count only where they are in the entry's own currency.
        if shown.currency_code:
            record["currency"] = shown.currency_code
        elif shown.included_charges:
            record["charges"] = decimal_text(shown.included_charges, places)
        if damaged and (transaction := shown.transaction):
            if shown.original and transaction.impossible_original:
                record["original_amount"] = transaction.impossible_original
            record["charges"] = transaction.impossible_charges or record["charges"]
        records.append(record)
    return records
