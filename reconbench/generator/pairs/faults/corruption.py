"""One field holds an impossible value."""

from datetime import date

from reconbench.generator.pairs.account import TaskAccount
from reconbench.generator.pairs.layout import TaskLayout
from reconbench.generator.pairs.payment import Payment
from reconbench.generator.pairs.scenario import Scenario
from reconbench.generator.sampling.banks import is_iban
from reconbench.generator.sampling.currencies import decimal_text
from reconbench.generator.sampling.draw import Draw
from reconbench.taxonomy import DUPLICATE


def fits(layout: TaskLayout) -> bool:
    return True


def _fields(account: TaskAccount, payment: Payment, on_ledger: bool, extra: str) -> list[str]:
    """Each as often as its weight. `extra` is what else the bank booked for the payment."""
    layout, near = account.layout, account.near
    ledger_format = layout.ledger_format
    fields = ["value_date"] * near.corrupt_date
    if layout.ledger_bank if on_ledger else layout.entry_bank:
        fields += ["bank"] * near.corrupt_bic
    has_account = layout.ledger_account if on_ledger else layout.entry_account
    if has_account and not layout.credit and is_iban(payment.account):
        fields += ["account"] * near.corrupt_iban
    # An MT300's leg is found by its currency, and an MT statement's lines name none.
    if not ledger_format.is_deal and (on_ledger or layout.statement_format.has_entry_currency):
        fields += ["currency"] * near.corrupt_currency
    # On a statement, the balances would have to carry the extra digit too.
    if on_ledger:
        fields += ["amount"] * near.corrupt_amount
    elif layout.dialect.declares_charges and extra in ("", "included_charges"):
        fields += ["charges"] * near.corrupt_charges
    if layout.conversion:
        if on_ledger:
            fields += ["rate"] * near.corrupt_rate
        if ledger_format.has_charges if on_ledger else layout.entry_original:
            fields += ["original"] * near.corrupt_original
    return fields or ["value_date"]


def _no_such_date(draw: Draw, day: date) -> str:
    options = [(day.month, draw.between(32, 39)), (day.month, 0), (draw.between(13, 19), day.day)]
    if day.day > 12:
        options.append((day.day, day.month))
    if day.month in (2, 4, 6, 9, 11):
        options += [(day.month, 31)] * 4
    month, day_of_month = draw.pick(options)
    return f"{day.year}-{month:02}-{day_of_month:02}"


def _malformed_bic(draw: Draw, bic: str) -> str:
    at = draw.below(len(bic))
    digit_in_country = f"{bic[:5]}{draw.below(10)}{bic[6:]}"
    return draw.pick((bic[:at] + bic[at + 1 :], bic[: at + 1] + bic[at:], digit_in_country))


def _one_wrong_digit(draw: Draw, iban: str) -> str:
    at = draw.pick([place for place, character in enumerate(iban) if character.isdigit()])
    return f"{iban[:at]}{(int(iban[at]) + draw.between(1, 9)) % 10}{iban[at + 1 :]}"


def inject(draw: Draw, scenario: Scenario) -> bool:
    account = scenario.account
    layout = account.layout
    payment = scenario.sides(draw)[0] if scenario.arrived else scenario.ledger
    on_ledger = payment is scenario.ledger
    can_repeat = not on_ledger and DUPLICATE in scenario.stackable
    if can_repeat and draw.perhaps(account.near.corrupt_repeat):
        scenario.move_to(scenario.doubled)
        scenario.ours.first_is_sound, scenario.implied = True, DUPLICATE
    field = draw.pick(_fields(account, payment, on_ledger, scenario.ours.extra))
    in_foreign_currency = on_ledger and layout.conversion and layout.ledger_format.is_company_row
    currency = account.foreign if in_foreign_currency else account.currency
    if field == "value_date":
        text = _no_such_date(draw, payment.value_date)
    elif field == "bank":
        text = _malformed_bic(draw, payment.bic(xxx=False))
    elif field == "account":
        text = _one_wrong_digit(draw, payment.account)
    elif field == "currency":
        text = draw.pick(currency.typos)
    elif field == "rate":
        text = "0"
    elif field == "charges":
        # The digit alone, as the charges are drawn with the statement.
        scenario.ours.extra, text = "included_charges", str(draw.between(1, 9))
        scenario.taken.add("slot")
    elif field == "original":
        places = account.foreign.minor_units + 1
        text = decimal_text(10 * payment.principal + draw.between(1, 9), places)
    else:
        units = payment.principal if in_foreign_currency else payment.settled(account)
        text = decimal_text(10 * units + draw.between(1, 9), currency.minor_units + 1)
    payment.damage = (field, text)
    scenario.taken |= {
        field if field in ("value_date", "bank", "account") else "amount",
        "direction",
    }
    return True
