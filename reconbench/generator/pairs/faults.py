"""Injects faults into a clean scenario. amount_faults.py has those that concern money.

Each change that a fault makes leaves the changed side's distribution as it was: the wrong value
could as well have been drawn as a right one. docs/generator.md gives the reasoning.
"""

from collections.abc import Callable, Iterable, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from reconbench import taxonomy
from reconbench.generator.pairs.account import TaskAccount
from reconbench.generator.pairs.amount_faults import inject_amount_mismatch, inject_fx_error
from reconbench.generator.pairs.layout import TaskLayout
from reconbench.generator.pairs.parties import PartyName, draw_party, short_form, with_other_head
from reconbench.generator.pairs.payment import Payment, draw_other_value_day, draw_payment
from reconbench.generator.pairs.references import draw_uetr
from reconbench.generator.pairs.scenario import Scenario
from reconbench.generator.sampling import banks
from reconbench.generator.sampling.banks import draw_account_number, draw_branch, is_iban
from reconbench.generator.sampling.draw import Draw
from reconbench.generator.sampling.names import clearly_differ

# The chances of a second fault and of a third, at the highest difficulty.
_STACKING_PERCENT = (60, 25)


def _missing_message(draw: Draw, scenario: Scenario) -> bool:
    """Send no statement, leave the payment without a standing booking, or change its reference."""
    account = scenario.account
    near = account.near
    if not scenario.paired and draw.percent(near.no_statement):
        scenario.arrived = False
    elif scenario.void and (
        draw.percent(near.void_booking // 3) or draw.perhaps(near.void_booking, account.difficulty)
    ):
        scenario.move_to(scenario.void)
    elif draw.perhaps(2 * near.near_reference, account.difficulty):
        changed, kept = scenario.sides(draw)
        changed.serial = account.references.near(draw, kept.serial)
        changed.uetr = draw_uetr(draw)
    else:
        stranger = draw_payment(draw, account, account.layout.conversion)
        if draw.percent(50):
            scenario.ledger = stranger
        else:
            scenario.ours.payment = stranger
    return True


def _corruptible_fields(
    account: TaskAccount, payment: Payment, on_ledger: bool, extra: str
) -> list[str]:
    """Return each field as often as its weight. `extra` is the payment's extra booking."""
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


def _field_corruption(draw: Draw, scenario: Scenario) -> bool:
    """Put an impossible value in one field."""
    account = scenario.account
    layout = account.layout
    payment = scenario.sides(draw)[0] if scenario.arrived else scenario.ledger
    on_ledger = payment is scenario.ledger
    can_repeat = not on_ledger and taxonomy.DUPLICATE in scenario.stackable
    if can_repeat and draw.perhaps(account.near.corrupt_repeat):
        scenario.move_to(scenario.doubled)
        scenario.ours.first_is_sound, scenario.implied = True, taxonomy.DUPLICATE
    field = draw.pick(_corruptible_fields(account, payment, on_ledger, scenario.ours.extra))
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
        text = account.foreign.too_precise(payment.principal, draw.between(1, 9))
    else:
        units = payment.principal if in_foreign_currency else payment.settled(account)
        text = currency.too_precise(units, draw.between(1, 9))
    payment.damage = (field, text)
    scenario.taken |= {
        field if field in ("value_date", "bank", "account") else "amount",
        "direction",
    }
    return True


def _duplicate(draw: Draw, scenario: Scenario) -> bool:
    """Make the payment that the statement books twice the ledger's."""
    if "slot" in scenario.taken:
        return False
    scenario.move_to(scenario.doubled)
    return True


def _other_party(draw: Draw, scenario: Scenario, kept: Payment) -> PartyName:
    account = scenario.account
    party = kept.party
    name, full_name, look_alike = party.name, party.full_name, party.look_alike
    short = name != full_name
    if swapped := with_other_head(party):
        return swapped
    if draw.perhaps(account.near.look_alike, account.difficulty):
        form = short_form(draw, account, look_alike) if short else look_alike
        party = PartyName(form, look_alike, full_name)
    while not clearly_differ(name, party.name):
        party = draw_party(draw, account, kept.locale, short)
    return party


def _beneficiary_mismatch(draw: Draw, scenario: Scenario) -> bool:
    """Name another party or a look-alike, or give the right name another account."""
    if "name" in scenario.taken:
        return False
    account = scenario.account
    changed, kept = scenario.sides(draw)
    accounts = account.layout.compares_accounts and "account" not in scenario.taken
    # A national number is not compared with an IBAN.
    accounts = accounts and not account.national_accounts
    account_alone = accounts and draw.percent(account.near.other_account)
    if account_alone or (accounts and draw.percent(25)):
        while changed.account == kept.account:
            changed.account = draw_account_number(
                draw, account.vocabulary.pool, kept.bank, kept.bank_code
            )
    if not account_alone:
        changed.party = _other_party(draw, scenario, kept)
        scenario.taken.add("name")
    return True


def _counterparty_mismatch(draw: Draw, scenario: Scenario) -> bool:
    """Name another bank, or one whose BIC differs in a single character."""
    if "bank" in scenario.taken:
        return False
    account = scenario.account
    pool = account.vocabulary.pool
    changed, kept = scenario.sides(draw)
    country = kept.bank[4:6]
    # Where the IBAN spells the bank, the two must go on agreeing within each message.
    spelled = bool(kept.account) and country in banks.LETTERED_IBANS
    if spelled and account.layout.compares_accounts:
        changed.bank = banks.other_location(draw, kept.bank)
    elif draw.perhaps(account.near.near_bic, account.difficulty):
        changed.bank = draw.pick((banks.other_location, banks.other_last_letter))(draw, kept.bank)
    while changed.bank == kept.bank:
        changed.bank = banks.draw_bank(draw, pool, country)
    if spelled and changed.bank[:4] != kept.bank[:4]:
        changed.account = banks.draw_account_number(draw, pool, changed.bank, changed.bank_code)
    scenario.taken.add("bank")
    return True


def _partial_match(draw: Draw, scenario: Scenario) -> bool:
    """Give one side a shortened name, or another branch of the same bank."""
    account = scenario.account
    names = account.layout.compares_names and "name" not in scenario.taken
    branches = account.layout.compares_banks and "bank" not in scenario.taken
    changed, kept = scenario.sides(draw)
    if names and (not branches or draw.percent(75)):
        # Half of all names are short, so either form is as likely on the changed side.
        name, full_name = kept.party.name, kept.party.full_name
        name = (
            short_form(draw, account, full_name, kept.party.head)
            if name == full_name
            else full_name
        )
        changed.party = PartyName(name, full_name, kept.party.look_alike)
    elif branches:
        # Five BICs in nine have a branch: four of the five lose it, as the other four gain one.
        if kept.branch and draw.below(5):
            changed.branch = ""
        while changed.branch == kept.branch:
            changed.branch = draw_branch(draw)
    return names or branches


def _closed_day(draw: Draw, account: TaskAccount) -> date:
    near = [account.booking_date + timedelta(step) for step in range(-7, 8)]
    holidays = [day for day in near if day in account.calendar.closed_days]
    if holidays and draw.percent(80):
        return draw.pick(holidays)
    return draw.pick([day for day in near[3:-3] if not account.calendar.is_open(day)])


def _value_date_mismatch(draw: Draw, scenario: Scenario) -> bool:
    """Make the value dates differ, or fall on a day when the account's currency does not settle."""
    if "value_date" in scenario.taken:
        return False
    account = scenario.account
    changed, kept = scenario.sides(draw)
    # A closed day shows from one side, so it would give away a fault stacked above it.
    chance = account.near.closed_day
    if not scenario.faults and (
        draw.percent(chance // 5) or draw.perhaps(chance, account.difficulty)
    ):
        changed.value_date = _closed_day(draw, account)
        if draw.percent(80):
            kept.value_date = changed.value_date
    elif kept.value_date == account.booking_date:
        changed.value_date = draw_other_value_day(draw, account)
    else:
        changed.value_date = account.booking_date
    return True


def _anywhere(layout: TaskLayout) -> bool:
    return True


class Fault(NamedTuple):
    # It returns False, with nothing changed, when earlier faults have left no room.
    inject: Callable[[Draw, Scenario], bool]
    # Whether a clean task of this layout can always take the fault.
    fits: Callable[[TaskLayout], bool] = _anywhere


# In the order of the rules.
FAULTS = {
    taxonomy.MISSING_MESSAGE: Fault(_missing_message),
    taxonomy.FIELD_CORRUPTION: Fault(_field_corruption),
    taxonomy.AMOUNT_MISMATCH: Fault(inject_amount_mismatch),
    taxonomy.FX_CONVERSION_ERROR: Fault(inject_fx_error, lambda layout: layout.conversion),
    taxonomy.DUPLICATE: Fault(_duplicate),
    taxonomy.BENEFICIARY_MISMATCH: Fault(
        _beneficiary_mismatch, lambda layout: layout.compares_names
    ),
    taxonomy.COUNTERPARTY_MISMATCH: Fault(
        _counterparty_mismatch, lambda layout: layout.compares_banks
    ),
    taxonomy.PARTIAL_MATCH: Fault(
        _partial_match, lambda layout: layout.compares_names or layout.compares_banks
    ),
    taxonomy.VALUE_DATE_MISMATCH: Fault(_value_date_mismatch),
}


def can_carry(label: str, layout: TaskLayout) -> bool:
    return label == taxonomy.MATCH or FAULTS[label].fits(layout)


def inject_faults(draw: Draw, scenario: Scenario, label: str) -> None:
    """Inject `label`, and perhaps faults of later rules under it."""
    _inject_first_possible(draw, scenario, [label])
    if not scenario.stackable:
        return
    for percent in _STACKING_PERCENT:
        if not draw.perhaps(percent, scenario.account.difficulty):
            return
        if not _inject_first_possible(draw, scenario, _next_faults(draw, scenario)):
            return


def _next_faults(draw: Draw, scenario: Scenario) -> Sequence[str]:
    """Return the labels that may be stacked under the last fault, in the order to try them."""
    last, labels = scenario.faults[-1], scenario.stackable
    if scenario.faults[0] == taxonomy.MISSING_MESSAGE:
        # Corruption shows from one side, so it only joins a null statement, which shows too.
        stacks = not scenario.arrived and last == taxonomy.MISSING_MESSAGE
        return [label for label in labels if stacks and label == taxonomy.FIELD_CORRUPTION]
    later = labels[labels.index(last) + 1 :]
    # Favouring the next rule makes the order of each neighbouring pair decide some labels.
    return later if draw.percent(60) else draw.shuffled(later)


def _inject_first_possible(draw: Draw, scenario: Scenario, labels: Iterable[str]) -> bool:
    for label in labels:
        if FAULTS[label].fits(scenario.account.layout) and FAULTS[label].inject(draw, scenario):
            scenario.faults.append(label)
            if scenario.implied:
                scenario.faults.append(scenario.implied)
                scenario.implied = ""
            return True
    return False
