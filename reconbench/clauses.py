"""The clauses of a period's rules that can be switched off. docs/period-rules.md defines them."""

from typing import Literal, NamedTuple

Part = Literal["term", "allowance", "citing", "pass", "choice", "habit", "flag", "reason"]


WAITS = ("limit_wait", "series_wait")
TWISTS = ("net_of_vat", "floor", "cap", "large_rows", "early_rows", "series_rate", "reserve")
HABITS = ("payer", "quote", "schedule", *WAITS, "terms", *TWISTS)


class Clause(NamedTuple):
    """`settle(..., without={name})` switches it off. A dataset's card shows its `text`, if any."""

    name: str
    part: Part
    text: str = ""
    # The first edition of the rules that has it.
    edition: int = 1


# Passes, flags and reasons stand in their order of precedence, but `reversal` and then `schedule`
# follow pass 1. docs/habits.md defines that pass and the habits.
CLAUSES = (
    Clause("declared_charges", "term"),
    Clause("conversion", "term"),
    Clause("name_order", "term", edition=2),
    Clause("national_account", "term", edition=2),
    Clause("account_decides", "term", edition=2),
    Clause("party_in_text", "term", edition=2),
    Clause("reference_in_text", "term", edition=2),
    Clause("batch_citation", "citing"),
    Clause("number_citation", "citing"),
    Clause("marked_number", "citing", edition=2),
    Clause("leading_zeros", "citing", edition=2),
    Clause("fee_allowance", "allowance"),
    Clause("discount_allowance", "allowance"),
    Clause("amount_tolerance", "allowance"),
    Clause("fx_tolerance", "allowance"),
    Clause("short_number", "citing"),
    Clause("fee_line", "citing"),
    Clause("shared_reference", "citing"),
    Clause("whole_batch", "citing"),
    Clause("whole_reference", "citing", edition=2),
    Clause("reference", "pass", "Lines are grouped with the rows whose references they quote."),
    Clause("party", "pass", "Rows and lines of one party, close in date, balance exactly."),
    Clause("allowance", "pass", "They balance once a fee or the discounts are allowed for."),
    Clause("amount", "pass", "A row and a line have equal amounts, and one names no party."),
    Clause("reversal", "pass", "A row and its reversal settle each other, with no line.", 2),
    Clause("schedule", "pass", "With a history, a line pays the rows that its party's habit says."),
    *(Clause(name, "habit") for name in ("payer", "quote", "terms", *WAITS, *TWISTS)),
    Clause("other_number", "choice", edition=2),
    Clause("return_line", "choice", edition=2),
    Clause("other_party", "choice", edition=2),
    Clause("fee_row", "choice", edition=2),
    Clause("zero_sum", "choice"),
    Clause("crowd", "choice"),
    Clause("elimination", "choice"),
    Clause("interchangeable", "choice"),
    Clause("party_balance", "term", edition=2),
    Clause("large_fee", "term", edition=2),
    Clause("RETURNED", "flag", "The group does not balance, and has a return or a reversal."),
    Clause("DUPLICATE", "flag", "It would balance without one of two equal amounts."),
    Clause("FX_CONVERSION_ERROR", "flag", "It does not balance, and has a converted row."),
    Clause("AMOUNT_MISMATCH", "flag", "It does not balance, for any other cause."),
    Clause("BENEFICIARY_MISMATCH", "flag", "A debit's payee differs from that of every row."),
    Clause("VALUE_DATE_MISMATCH", "flag", "A line's date is outside the window of every row."),
    Clause("PARTY_MISMATCH", "flag", "A line names another party of the ledger than its rows'.", 2),
    Clause("REFERENCE_MISMATCH", "flag", "A line quotes another number of a row's form.", 2),
    Clause("EXCESSIVE_CHARGES", "flag", "A line's declared charges are out of proportion.", 2),
    Clause("AMBIGUOUS", "reason", "The item fits in several ways, and nothing decides."),
    Clause("OUTSTANDING", "reason", "The row may still be paid after the closing date."),
    Clause("MISSING_MESSAGE", "reason", "The row was due, and no line settles it."),
    Clause("BANK_ONLY", "reason", "The line is a fee or interest that the ledger lacks."),
    Clause("UNIDENTIFIED", "reason", "The line is any other that no row explains."),
)

SWITCHES = tuple(clause.name for clause in CLAUSES)

LATEST_EDITION = max(clause.edition for clause in CLAUSES)


def later_clauses(edition: int) -> frozenset[str]:
    """Return the clauses that an edition lacks. It is the latest with these switched off."""
    return frozenset(clause.name for clause in CLAUSES if clause.edition > edition)


# The word lists of edition 2. The stock words also include the English names of the months, and the
# cheque, invoice, number, return, payee and fee words.
WORDS = {
    "legal": "AG APS BV CO CORP CORPORATION GMBH INC KG LIMITED LLC LLP LP LTD NV OHG OY PLC PTY "
    "SA SARL SAS SL SPA SRL UG",
    "link": "AN AT BY FOR FROM FUER POUR RE REF TO VIA VON VOOR",
    "cheque": "ASSEGNO CHECK CHEQUE CHK CHQ CK CZEK SCHECK",
    "invoice": "FACTURA FACTURE FACTUUR FAKTURA FATTURA INV INVOICE RECHNUNG RECHNUNGSNR "
    "RECHNUNGSNUMMER RG",
    "number": "N NO NR NUM NUMBER NUMERO NUMMER PAID",
    "return": "BOUNCED CHARGEBACK DEVOLUCION IMPAYE NSF REJECTED REJET RETOUR RETURN RETURNED "
    "REVERSAL REVERSED RUECKBUCHUNG RUECKGABE RUECKLASTSCHRIFT RUECKUEBERWEISUNG STORNO UNPAID "
    "VOID",
    "payee": "ACH CARD CARTE CHECKCARD DD FROM KARTENZAHLUNG LASTSCHRIFT POS PRLV PURCHASE TO "
    "WIRE ZELLE",
    "fee": "CHARGE CHARGES ENTGELT FEE FEES FRAIS GEBUEHR GEBUEHREN INTEREST KOSTEN ZINSEN",
    "bank": "BANCA BANCO BANK BANQUE SPARKASSE",
    "stock": "ACCOUNT ATM AUTO AUTOPAY BACS BANK BENM BGC BILL BRANCH CASH CCD CREDIT DEBIT "
    "DEPOSIT DIRECT E EFT EREF FASTER FPI FPO GUTSCHRIFT ID IN INCOMING ITEM MOBILE "
    "MONTHLY OF ONLINE ORDER ORDP OUT OUTGOING PAY PAYMENT PMT PPD RECEIPT RECEIVED REMI "
    "SEPA SERVICE STANDING SVWZ TFR THE TRANSFER UEBERWEISUNG VIR VIREMENT WEB WITHDRAWAL "
    "ZAHLUNG",
}

# The cost of one case, in units of one review by a person.
DEFAULT_COSTS = {"review": 1.0, "misjudged": 2.0, "mismatched": 20.0}
