"""What the bank reports of one payment: its references, its parties, its text and its code."""

from dataclasses import replace

from reconbench.generator.pairs import wording
from reconbench.generator.pairs.account import TaskAccount
from reconbench.generator.pairs.codes import Booking, route_between, routed_code
from reconbench.generator.pairs.payment import Payment
from reconbench.generator.pairs.scenario import Slot
from reconbench.generator.sampling.currencies import decimal_text
from reconbench.generator.writers.codes import TransactionCode
from reconbench.generator.writers.statement import NOT_PROVIDED, Conversion, Transaction

_TRANSFER_RETURNS = ("AC01", "AC04", "AC04", "AC06", "AG01", "MS02", "MS03", "RC01")


def code_of(
    account: TaskAccount, slot: Slot, payment: Payment, booking: Booking, credit: bool
) -> TransactionCode:
    euro = account.currency.code == "EUR" and account.is_company and payment.spread_ppm is None
    route = route_between(account.servicer[4:6], payment.locale.country, euro)
    return routed_code(booking, credit, account.layout.ledger_format, route, slot.collected)


def _reword(
    account: TaskAccount, slot: Slot, payment: Payment, transaction: Transaction, fee: bool
) -> None:
    """The owner's reference stands in a field only where the owner gave the instruction."""
    layout = account.layout
    country, token, company = payment.locale.country, payment.token, account.is_company
    quoted = ""
    if not layout.ledger_format.is_deal:
        if slot.credit or layout.credit:
            if slot.credit == layout.credit or slot.refund:
                quoted = transaction.quoted = transaction.reference
            if slot.credit:
                theirs = transaction.end_to_end = wording.payers_reference(account, token)
                transaction.reference = "" if company else theirs
            else:
                transaction.reference = wording.own_order(account, token)
            if quoted and not layout.dialect.has_narrative:
                transaction.reference = quoted
        if company and not slot.credit:
            transaction.end_to_end = transaction.reference
    if fee:
        transaction.remittance = f"{wording.bank_language(account).transfer_fee} {quoted}".rstrip()
    elif quoted and slot.refund:
        transaction.remittance = wording.refund(account, country, token, quoted)
    elif slot.collected:
        collector, transaction.remittance = wording.collection(account, payment.party.name, token)
        transaction.party = transaction.party and collector
        transaction.reference, transaction.quoted = "", ""
        transaction.end_to_end = wording.payers_reference(account, token)
        transaction.mandate = f"M{token % 10**8:08}"
    else:
        transaction.remittance = wording.remittance(account, country, token, slot.credit, quoted)


def transaction_of(
    account: TaskAccount, slot: Slot, payment: Payment, *, fee: bool = False
) -> Transaction:
    """As much of the payment as this bank reports. Under a fee, that is its references."""
    layout, references = account.layout, account.references
    transaction = Transaction(None, references.instruction(payment.serial))
    if layout.ledger_format.has_uetr:
        transaction.end_to_end = references.end_to_end(payment.serial) or NOT_PROVIDED
        transaction.uetr = payment.uetr
        if account.uetr_alone and not slot.credit:
            transaction.reference, transaction.end_to_end = "", NOT_PROVIDED
    if not fee:
        is_plain = payment.spread_ppm is None and not payment.adjustment
        transaction.amount = payment.principal if is_plain else payment.settlement(account)[0]
        if layout.entry_name or layout.dialect.names_in_text:
            transaction.party = payment.party.name
        if layout.entry_account:
            transaction.party_account = payment.account
        if layout.entry_bank:
            transaction.party_bank = payment.bic(account.bank_writes_xxx)
        if payment.spread_ppm is not None:
            rate = payment.rate(account)
            transaction.conversion = Conversion(payment.principal, account.foreign, rate)
        if payment.damage[0]:
            transaction.party_account = payment.written("account", transaction.party_account)
            transaction.party_bank = payment.written("bank", transaction.party_bank)
            transaction.currency_code = payment.written("currency", "")
            transaction.impossible_original = payment.written("original", "")
    _reword(account, slot, payment, transaction, fee)
    return transaction


def include_charges(
    account: TaskAccount, transaction: Transaction, amount: int, charges: int, extra_digit: str
) -> None:
    transaction.amount, transaction.included_charges = amount, charges
    if extra_digit:
        places = account.currency.minor_units + 1
        transaction.impossible_charges = decimal_text(10 * charges + int(extra_digit), places)


def returned(transaction: Transaction, payment: Payment) -> Transaction:
    reason = _TRANSFER_RETURNS[payment.token % len(_TRANSFER_RETURNS)]
    return replace(transaction, return_reason=reason)
