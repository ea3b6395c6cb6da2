"""The transaction codes of pair tasks, which depend on a payment's route."""

from functools import cache
from typing import Literal

from reconbench.generator.pairs.places import in_sepa
from reconbench.generator.writers.codes import Operation, Route, TransactionCode, transaction_code
from reconbench.generator.writers.ledger import LedgerFormat

Booking = Literal["payment", "fee", "reversal", "return"]


@cache
def route_between(servicer: str, party: str, in_euros: bool) -> Route:
    """Of two countries. `in_euros` is a company's transfer, instructed and booked in them."""
    if in_euros and in_sepa(servicer) and in_sepa(party):
        return "sepa"
    return "domestic" if servicer == party else "cross-border"


@cache
def routed_code(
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
