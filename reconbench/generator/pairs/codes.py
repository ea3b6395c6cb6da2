"""The transaction codes of pair tasks, by the ledger's format alone, or by the route."""

from functools import cache
from typing import Literal

from reconbench.generator.pairs.places import in_sepa
from reconbench.generator.writers.codes import Operation, Route, TransactionCode, transaction_code
from reconbench.generator.writers.ledgers.instruction import LedgerFormat

Booking = Literal["payment", "fee", "reversal", "return"]

# In place of a payment's MT type, German code and text.
_OTHERS = {
    "fee": ("NCHG", "808?00GEBUEHREN", "TRANSFER CHARGES"),
    "reversal": ("", "899?00STORNO", "REVERSAL"),
    "return": ("NRTI", "159?00RUECKUEBERWEISUNG", "RETURN OF FUNDS"),
}


@cache
def pair_code(
    booking: Booking, credit: bool, ledger_format: LedgerFormat, euro: bool, over_fin: bool
) -> TransactionCode:
    deal, treasury = ledger_format.is_deal, ledger_format.treasury
    received = credit != (booking in ("reversal", "return"))
    domain, family = ("FORX", "SPOT") if deal else ("PMNT", "RCDT" if received else "ICDT")
    subfamily = "CHRG" if booking == "fee" else "OTHR" if deal else "FICT" if treasury else "XBCT"
    iso = domain, family, subfamily
    mt = ledger_format.mt_type if over_fin else "NTRF"
    if booking != "payment":
        own_type, german, text = _OTHERS[booking]
        return TransactionCode(booking, own_type or mt, german, iso, text, replaces_remittance=True)
    if euro and not treasury:
        german = "166?00GUTSCHRIFT" if credit else "116?00UEBERWEISUNG"
    else:
        german = "202?00AUSLANDSVERGUETUNG" if credit else "201?00ZAHLUNGSAUFTRAG"
    return TransactionCode(booking, mt, german, iso, "FX SETTLEMENT" if deal else "BANK TRANSFER")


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
