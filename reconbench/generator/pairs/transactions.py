"""What the bank reports of one payment: its references, its parties, its text and its code."""

from dataclasses import replace
from functools import cache
from typing import Literal

from reconbench.generator.pairs import remittance
from reconbench.generator.pairs.account import TaskAccount
from reconbench.generator.pairs.payment import Payment
from reconbench.generator.pairs.places import in_sepa
from reconbench.generator.pairs.scenario import Slot
from reconbench.generator.writers.codes import Operation, Route, TransactionCode, transaction_code
from reconbench.generator.writers.ledger import LedgerFormat
from reconbench.generator.writers.statement import NOT_PROVIDED, Conversion, Transaction

Booking = Literal["payment", "fee", "reversal", "return"]

_TRANSFER_RETURNS = ("AC01", "AC04", "AC04", "AC06", "AG01", "MS02", "MS03", "RC01")


@cache
def _route_between(servicer: str, party: str, in_euros: bool) -> Route:
    """Return the route between two countries. `in_euros` marks a company's transfer in EUR."""
    if in_euros and in_sepa(servicer) and in_sepa(party):
        return "sepa"
    return "domestic" if servicer == party else "cross-border"


@cache
def _routed_code(
    booking: Booking, credit: bool, ledger_format: LedgerFormat, route: Route, collected: bool
) -> TransactionCode:
    if booking == "fee":
        return transaction_code("fee", credit)
    operation: Operation = "transfer" if ledger_format.is_company_row else "customer transfer"
    if collected:
        operation = "direct debit"
    elif ledger_format.treasury:
        operation = "fx deal" if ledger_format.is_deal else "bank transfer"
    code = transaction_code(operation, credit, route, None if booking == "payment" else booking)
    # An S type names the MT that moved the money.
    return code._replace(mt="NTRF") if code.mt[0] == "S" != ledger_format.mt_type[0] else code


def code_of(
    account: TaskAccount, slot: Slot, payment: Payment, booking: Booking, credit: bool
) -> TransactionCode:
    euro = account.currency.code == "EUR" and account.is_company and payment.spread_ppm is None
    route = _route_between(account.servicer[4:6], payment.locale.country, euro)
    return _routed_code(booking, credit, account.layout.ledger_format, route, slot.collected)


def _add_payers_part(
    account: TaskAccount, slot: Slot, payment: Payment, transaction: Transaction, fee: bool
) -> None:
    """Add the references and the text that the payer gave.

    The owner's reference stands in a field only where the owner gave the instruction.
    """
    layout = account.layout
    country, token, company = payment.locale.country, payment.token, account.is_company
    quoted = ""
    if not layout.ledger_format.is_deal:
        if slot.credit or layout.credit:
            if slot.credit == layout.credit or slot.refund:
                quoted = transaction.quoted = transaction.reference
            if slot.credit:
                theirs = transaction.end_to_end = remittance.payers_reference(account, token)
                transaction.reference = "" if company else theirs
            else:
                transaction.reference = remittance.owners_reference(account, token)
            if quoted and not layout.dialect.has_narrative:
                transaction.reference = quoted
        if company and not slot.credit:
            transaction.end_to_end = transaction.reference
    if fee:
        transaction.remittance = (
            f"{remittance.bank_language(account).transfer_fee} {quoted}".rstrip()
        )
    elif quoted and slot.refund:
        transaction.remittance = remittance.refund_text(account, country, token, quoted)
    elif slot.collected:
        collector, transaction.remittance = remittance.direct_debit(
            account, payment.party.name, token
        )
        transaction.party = transaction.party and collector
        transaction.reference, transaction.quoted = "", ""
        transaction.end_to_end = remittance.payers_reference(account, token)
        transaction.mandate = f"M{token % 10**8:08}"
    else:
        transaction.remittance = remittance.payers_text(
            account, country, token, slot.credit, quoted
        )


def transaction_of(
    account: TaskAccount, slot: Slot, payment: Payment, *, fee: bool = False
) -> Transaction:
    """Return what this bank reports of the payment. Under a fee, that is only its references."""
    layout, references = account.layout, account.references
    transaction = Transaction(None, references.instruction(payment.serial))
    if layout.ledger_format.has_uetr:
        transaction.end_to_end = references.end_to_end(payment.serial) or NOT_PROVIDED
        transaction.uetr = payment.uetr
        if account.uetr_alone and not slot.credit:
            transaction.reference, transaction.end_to_end = "", NOT_PROVIDED
    if not fee:
        transaction.amount = payment.settled(account)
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
    _add_payers_part(account, slot, payment, transaction, fee)
    return transaction


def include_charges(
    account: TaskAccount, transaction: Transaction, amount: int, charges: int, extra_digit: str
) -> None:
    transaction.amount, transaction.included_charges = amount, charges
    if extra_digit:
        transaction.impossible_charges = account.currency.too_precise(charges, extra_digit)


def returned(transaction: Transaction, payment: Payment) -> Transaction:
    reason = _TRANSFER_RETURNS[payment.token % len(_TRANSFER_RETURNS)]
    return replace(transaction, return_reason=reason)
