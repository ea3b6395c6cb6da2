"""Transaction codes: what each format calls a transfer, a direct debit, a fee or a return."""

from functools import cache
from typing import Literal, NamedTuple

Route = Literal["sepa", "domestic", "cross-border"]
Operation = Literal[
    "transfer",
    "payment run",
    "payroll",
    "direct debit",
    "cheque",
    "card payout",
    "customer transfer",
    "bank transfer",
    "fx deal",
    "fee",
    "interest",
]
EntryType = Literal["payment", "fee", "interest", "return", "reversal"]
UNDOING = frozenset({"return", "reversal"})


class TransactionCode(NamedTuple):
    """What each format calls one kind of entry."""

    type: EntryType
    # Field 61's transaction type.
    mt: str
    # The German business transaction code (GVC), and its posting text after ?00.
    german: str
    # ISO 20022's domain, family and subfamily.
    iso: tuple[str, str, str]
    # What field 86 says of an entry without a text.
    text: str

    @property
    def undoes(self) -> bool:
        """Whether it is a return or a reversal."""
        return self.type in UNDOING


# ISO 20022's reason codes, with the key that German statements give in ?34.
RETURN_REASONS = {
    "AC01": "901",  # wrong account number
    "AC04": "902",  # account closed
    "AC06": "903",  # account blocked
    "AG01": "904",  # not allowed on this account
    "AM04": "906",  # too little money
    "AM05": "907",  # paid twice
    "BE04": "908",  # the creditor's address is missing
    "MD01": "909",  # no mandate
    "MD06": "912",  # the debtor asked for a refund
    "MS02": "914",  # no reason given, by the customer
    "MS03": "914",  # no reason given, by the bank
    "RC01": "915",  # wrong BIC
}

# By operation: the MT type and the text; then, for a debit and for a credit, the German code
# and the ISO domain, family and subfamily. A subfamily of * depends on the route.
_OPERATIONS: dict[Operation, tuple[str, str, str, str]] = {
    "transfer": (
        "NTRF",
        "TRANSFER",
        "116?00UEBERWEISUNG PMNT ICDT *",
        "166?00GUTSCHRIFT PMNT RCDT *",
    ),
    "payment run": (
        "NTRF",
        "BULK PAYMENT",
        "191?00SAMMELUEBERWEISUNG PMNT ICDT *",
        "194?00SAMMELGUTSCHRIFT PMNT RCDT *",
    ),
    "payroll": (
        "NTRF",
        "SALARIES",
        "191?00LOHN/GEHALT PMNT ICDT SALA",
        "153?00LOHN/GEHALT PMNT RCDT SALA",
    ),
    "direct debit": (
        "NDDT",
        "DIRECT DEBIT",
        "105?00BASISLASTSCHRIFT PMNT RDDT *",
        "171?00LASTSCHRIFTEINZUG PMNT IDDT *",
    ),
    "cheque": (
        "NCHK",
        "CHEQUE",
        "101?00INHABERSCHECK PMNT ICHQ *",
        "170?00SCHECKEINREICHUNG PMNT RCHQ *",
    ),
    "card payout": (
        "NMSC",
        "CARD SETTLEMENT",
        "106?00KARTENZAHLUNG PMNT MCRD POSP",
        "198?00KARTENGUTSCHRIFT PMNT MCRD POSP",
    ),
    # These two are what a correspondent books on a bank's account, by the message that moved it.
    "customer transfer": (
        "S103",
        "CUSTOMER TRANSFER",
        "116?00UEBERWEISUNG PMNT ICDT *",
        "166?00GUTSCHRIFT PMNT RCDT *",
    ),
    "bank transfer": (
        "S202",
        "BANK TRANSFER",
        "087?00EILUEBERWEISUNG PMNT ICDT FICT",
        "088?00EILGUTSCHRIFT PMNT RCDT FICT",
    ),
    "fx deal": (
        "NFEX",
        "FX SETTLEMENT",
        "411?00DEVISENKASSAKAUF FORX SPOT OTHR",
        "412?00DEVISENKASSAVERKAUF FORX SPOT OTHR",
    ),
    "fee": ("NCHG", "CHARGES", "808?00GEBUEHREN ACMT MDOP CHRG", "808?00GEBUEHREN ACMT MCOP CHRG"),
    "interest": ("NINT", "INTEREST", "814?00ZINSEN ACMT MDOP INTR", "814?00ZINSEN ACMT MCOP INTR"),
}
# By the family's last letters.
_SUBFAMILIES = {
    "CDT": {"sepa": "ESCT", "domestic": "DMCT", "cross-border": "XBCT"},
    "DDT": {"sepa": "ESDD", "domestic": "PMDD", "cross-border": "XBDD"},
    "CHQ": {"sepa": "CCHQ", "domestic": "CCHQ", "cross-border": "XBCQ"},
}
# The subfamily of a return, and its German code as a debit and as a credit.
_RETURNS = {
    "CDT": ("RRTN", "159?00RUECKUEBERWEISUNG", "159?00RUECKUEBERWEISUNG"),
    "DDT": ("UPDD", "109?00RUECKLASTSCHRIFT", "181?00WIEDERGUTSCHRIFT"),
    "CHQ": ("UPCQ", "111?00RUECKSCHECK", "183?00SCHECKRUECKGABE"),
}
_RETURN_ABROAD = ("XRTN", "201?00RUECKUEBERWEISUNG", "202?00RUECKUEBERWEISUNG")
_GERMAN_ABROAD = ("201?00ZAHLUNGSAUFTRAG", "202?00AUSLANDSVERGUETUNG")


@cache
def transaction_code(
    operation: Operation,
    credit: bool,
    route: Route = "domestic",
    undone: Literal["return", "reversal"] | None = None,
) -> TransactionCode:
    """Return an entry's codes. `credit` is its own direction, so a returned payment is a credit."""
    mt, text, *sides = _OPERATIONS[operation]
    received = credit != bool(undone)
    german, domain, family, subfamily = sides[received].split()
    instrument = family[1:]
    if subfamily == "*":
        subfamily = _SUBFAMILIES[instrument][route]
    abroad = instrument == "CDT" and route == "cross-border"
    if abroad:
        german = _GERMAN_ABROAD[received]
    entry_type: EntryType = "payment"
    if undone == "return":
        if instrument not in _RETURNS:
            raise ValueError(f"a {operation} is reversed, never returned")
        subfamily, *returned = _RETURN_ABROAD if abroad else _RETURNS[instrument]
        entry_type, mt, german, text = "return", "NRTI", returned[credit], "RETURN"
    elif undone:
        entry_type, german, text = "reversal", "899?00STORNO", "REVERSAL"
    elif operation == "fee" or operation == "interest":
        entry_type = operation
    return TransactionCode(entry_type, mt, german, (domain, family, subfamily), text)
