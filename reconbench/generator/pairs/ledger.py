"""Writes a task's ledger record, and its `fields` as the generator knows them.

The gate compares those fields with the verifier's. Values come from the scenario, and the writer
says only which of them were printed, and how a name or an impossible value was spelled.
"""

from reconbench.generator.pairs.account import TaskAccount
from reconbench.generator.pairs.payment import Payment
from reconbench.generator.pairs.remittance import payers_text
from reconbench.generator.pairs.scenario import Scenario
from reconbench.generator.sampling.banks import national_number
from reconbench.generator.sampling.calendars import iso_day
from reconbench.generator.sampling.draw import Draw
from reconbench.generator.sampling.money import mid_rate
from reconbench.generator.writers.ledger import Instruction, Owner, WrittenLedger
from reconbench.generator.writers.statement import Conversion
from reconbench.task import Record


def write_ledger(draw: Draw, account: TaskAccount, payment: Payment) -> WrittenLedger:
    layout, references = account.layout, account.references
    owner = Owner(
        account.owner_bank,
        account.servicer,
        account.number,
        account.currency,
        account.days[2],
        account.ledger_spelling,
        account.home,
        account.vocabulary,
        account.plain_names,
        account.difficulty,
        layout.ledger_dialect,
    )
    conversion = None
    if layout.conversion:
        rate = payment.rate(account)
        if payment.damage[0] == "rate":
            rate = rate._replace(digits=0)
        conversion = Conversion(payment.principal, account.foreign, rate)
    number = payment.account if layout.ledger_account else ""
    if account.national_accounts:
        number = national_number(number)
    elif account.lower_case_accounts:
        number = number.lower()
    text = ""
    if not account.is_company:
        text = payers_text(account, payment.locale.country, payment.token, False)
    amount, charges = payment.settlement(account)
    instruction = Instruction(
        references.instruction(payment.serial),
        references.end_to_end(payment.serial),
        payment.uetr,
        layout.credit,
        amount,
        charges,
        conversion,
        payment.value_date,
        payment.party.name if layout.ledger_name else "",
        number,
        payment.bic(account.ledger_writes_xxx) if layout.ledger_bank else "",
        payment.locale,
        text,
        payment.damage,
    )
    if account.unused_rate:
        day = account.booking_date
        instruction.unused_rate = mid_rate(account.currency, account.foreign, day, False)
    return layout.ledger_format.write(draw, owner, instruction)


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
        figure = currency.text(units)
    own: tuple[str | None, str | None] = figure, payment.written("currency", currency.code)
    original = own if ledger_format.is_company_row else (None, None)
    if written.original:
        units, currency = written.original
        figure = payment.written("original", currency.text(units))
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
        "fx_rate": written.rate and written.rate.shortest_text(),
        "original_amount": original[0],
        "original_currency": original[1],
    }
