"""Each clause of edition 2 on a period that it decides, and on a twin that it leaves alone."""

from collections import Counter

import pytest

import reconbench
from reconbench.clauses import later_clauses
from reconbench.verifier.periods import settle
from tests.verifier.periods.brute_editions import brute_answer
from tests.verifier.periods.months import ANN, BOB, POLICY, awkward_in_edition_2, line, month, row

CLAUSES = sorted(later_clauses(1))
IBAN, OTHER_IBAN = "DE89370400440532013000", "DE02120300000000202051"
MATCH, SHORT = "L1 B1", "L1 B1 AMOUNT_MISMATCH"
APART, FEE_APART = "L1 MISSING_MESSAGE, B1 UNIDENTIFIED", "L1 MISSING_MESSAGE, B1 BANK_ONLY"
SECOND_OPEN = "L1 B1, L2 MISSING_MESSAGE"
BOTH_OPEN = "L1 MISSING_MESSAGE, L2 MISSING_MESSAGE"

# A period with one value left open, then that value in the case and in its twin. The answers are
# the case's with the clause, the case's without it, and the twin's either way.
CASES = {
    "name_order": (
        lambda name: ([row(5, "Jane Doe")], [line(5, name)]),
        ("DOE, JANE M", "DOE, JOHN M"),
        (MATCH, APART, APART),
    ),
    "national_account": (
        lambda number: ([row(5, party_account=IBAN)], [line(5, BOB, party_account=number)]),
        ("37040044/532013000", "37040044/532013999"),
        (MATCH, APART, APART),
    ),
    "account_decides": (
        lambda name: ([row(5, party_account=IBAN)], [line(5, name, party_account=OTHER_IBAN)]),
        ("Annerley", ANN),
        (APART, MATCH, MATCH),
    ),
    "party_in_text": (
        lambda text: (
            [row(amount, None, description=text) for amount in (2, 3)],
            [line(5, None, narrative="ACH CREDIT FENNEL SOFTWARE 0412")],
        ),
        ("March services (Fennel Software Inc)", "March services (Tarnwick Print KG)"),
        ("L1 L2 B1", f"{BOTH_OPEN}, B1 UNIDENTIFIED", f"{BOTH_OPEN}, B1 UNIDENTIFIED"),
    ),
    "reference_in_text": (
        lambda text: ([row(5, description=text)], [line(4, narrative="Invoice 4471")]),
        ("Paper, invoice 4471", "Paper, 4471 sheets"),
        (SHORT, APART, APART),
    ),
    "marked_number": (
        lambda text: ([row(-5, reference="612")], [line(-4, narrative=text)]),
        ("Check Paid #612", "Store #612"),
        (SHORT, APART, APART),
    ),
    "leading_zeros": (
        lambda text: ([row(5, reference="GALA-00072")], [line(4, narrative=text)]),
        ("GALA-72", "GALA-720"),
        (SHORT, APART, APART),
    ),
    "whole_reference": (
        lambda other: (
            [row(5, reference="202505-014"), row(7, reference=other)],
            [line(5, narrative="202505-014")],
        ),
        ("202505-019", "202506-019"),
        (SECOND_OPEN, "L1 L2 B1 AMOUNT_MISMATCH", SECOND_OPEN),
    ),
    "reversal": (
        lambda text: ([row(5, reference="INV-4471"), row(-5, description=text)], []),
        ("Cancels INV-4471", "Cancels INV-4472"),
        ("L1 L2", BOTH_OPEN, BOTH_OPEN),
    ),
    "other_number": (
        lambda text: ([row(-5, reference="612")], [line(-5, None, narrative=text)]),
        ("Check 613", "Check 70613"),
        (APART, "L1 B1 REFERENCE_MISMATCH", MATCH),
    ),
    "return_line": (
        lambda text: ([row(-5, description=text)], [line(-5, None, narrative="Returned item")]),
        ("Paper", "Bounced cheque"),
        (APART, MATCH, MATCH),
    ),
    "other_party": (
        lambda text: ([row(-5)], [line(-5, None, narrative=text)]),
        ("POS PURCHASE DUNMARROW FUEL", "POS PURCHASE ANNRLY MARKET"),
        (APART, MATCH, MATCH),
    ),
    "fee_row": (
        lambda name: ([row(-5, name)], [line(-5, None, type="fee")]),
        ("Nordbank AG", "Bankside Cafe"),
        (MATCH, FEE_APART, FEE_APART),
    ),
    "party_balance": (
        lambda paid: (
            [row(2, ANN, 5, "INV-4471"), row(3, BOB, 5, "INV-4472")],
            [line(paid, ANN, 8, "INV-4471 INV-4472"), line(5 - paid, BOB, 8, "INV-4472")],
        ),
        (3, 2),
        ("L1 L2 B1 B2 AMOUNT_MISMATCH", "L1 L2 B1 B2", "L1 L2 B1 B2"),
    ),
    "large_fee": (
        lambda fee: ([row(900)], [line(900), line(-fee, None, type="fee")]),
        (100.01, 100),
        ("L1 B1, B2 UNIDENTIFIED", "L1 B1, B2 BANK_ONLY", "L1 B1, B2 BANK_ONLY"),
    ),
    "PARTY_MISMATCH": (
        lambda payer: ([row(5, ANN, 5, "INV-4471"), row(7, BOB)], [line(5, payer, 8, "INV-4471")]),
        (BOB, "Tarnwick Print KG"),
        ("L1 B1 PARTY_MISMATCH, L2 MISSING_MESSAGE", SECOND_OPEN, SECOND_OPEN),
    ),
    "REFERENCE_MISMATCH": (
        lambda text: ([row(5, reference="INV-4471")], [line(5, narrative=text)]),
        ("INV-4417", "PO-4417"),
        ("L1 B1 REFERENCE_MISMATCH", MATCH, MATCH),
    ),
    "EXCESSIVE_CHARGES": (
        lambda charges: ([row(100)], [line(100 - charges, charges=charges)]),
        (51, 50),
        ("L1 B1 EXCESSIVE_CHARGES", MATCH, MATCH),
    ),
}


def said(rows, lines, without=(), rules=2):
    fields, policy = month(rows, lines), POLICY | {"rules": rules}
    answer = settle(fields, policy, without).answer
    if not without:
        assert answer == brute_answer(fields, policy)
    groups = [" ".join(g["ledger"] + g["bank"] + g["flags"]) for g in answer["groups"]]
    return ", ".join(groups + [f"{item['id']} {item['reason']}" for item in answer["open"]])


@pytest.mark.parametrize("name", CLAUSES)
def test_a_clause_decides_its_case_and_leaves_the_twin_alone(name):
    period, (case, twin), (decided, undecided, harmless) = CASES[name]
    assert said(*period(case)) == decided
    assert said(*period(case), without={name}) == undecided
    assert said(*period(twin)) == said(*period(twin), without={name}) == harmless


@pytest.mark.parametrize("name", CLAUSES)
def test_edition_1_ignores_a_clause(name):
    period, (case, _), (_, undecided, _) = CASES[name]
    # Without `other_number`, another clause of edition 2 flags the match.
    assert said(*period(case), rules=1) == (MATCH if name == "other_number" else undecided)


@pytest.mark.parametrize(
    ("text", "flag"), [("GALA-00073", ""), ("GALA-00074", " REFERENCE_MISMATCH")]
)
def test_a_number_of_the_group_is_no_other_number_whatever_its_zeros(text, flag):
    rows = [row(1, reference="GALA-73"), row(2, reference="GALA-00072")]
    assert said(rows, [line(3, narrative=text)]) == "L1 L2 B1" + flag


def test_a_brute_force_of_the_rules_agrees_on_awkward_periods():
    decided, too_large = Counter(), 0
    for seed in range(300):
        fields, policy = awkward_in_edition_2(seed)
        try:
            expected = brute_answer(fields, policy)
        except OverflowError:
            too_large += 1
            continue
        settlement = settle(fields, policy)
        assert settlement.answer == expected, seed
        assert settlement.proof["holds"]
        for name in CLAUSES:
            if decided[name] < 2:
                decided[name] += settle(fields, policy, {name}).answer != expected
    assert too_large < 5
    assert [name for name in CLAUSES if decided[name] < 2] == []


def _declared_in_mt940(paid):
    return (
        f":20:S\n:25:1\n:28C:1\n:60F:C250701EUR500,\n:61:250708D{paid},NTRFINV-4471//B1\n"
        f":86:/CHGS/EUR7,/\n:62F:C250731EUR{500 - paid},\n-"
    )


def _stated_in_camt(paid):
    """Without `ChrgInclInd`, the bank does not say whether the amount includes the charges."""
    return (
        "<Document xmlns='urn:iso:std:iso:20022:tech:xsd:camt.053.001.02'><BkToCstmrStmt><Stmt>"
        "<Bal><Tp><CdOrPrtry><Cd>CLBD</Cd></CdOrPrtry></Tp><Amt Ccy='EUR'>0</Amt>"
        "<CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-07-31</Dt></Dt></Bal>"
        f"<Ntry><NtryRef>INV-4471</NtryRef><Amt Ccy='EUR'>{paid}</Amt><CdtDbtInd>DBIT</CdtDbtInd>"
        "<Sts>BOOK</Sts><ValDt><Dt>2025-07-08</Dt></ValDt><Chrgs><Amt Ccy='EUR'>7</Amt></Chrgs>"
        "</Ntry></Stmt></BkToCstmrStmt></Document>"
    )


@pytest.mark.parametrize(
    ("statement", "paid", "flags", "difference"),
    [
        (_declared_in_mt940, 107, [], "0.00"),
        (_declared_in_mt940, 113, ["AMOUNT_MISMATCH"], "-6.00"),
        (_stated_in_camt, 107, [], "0.00"),
        # Were the charges taken as included, the policy's fee would explain the rest.
        (_stated_in_camt, 112, ["AMOUNT_MISMATCH"], "-12.00"),
    ],
)
def test_charges_clear_only_the_difference_that_they_explain(
    statement, paid, flags, difference, tmp_path
):
    ledger, bank = tmp_path / "ledger.csv", tmp_path / "statement.txt"
    ledger.write_text("reference,amount,value_date\nINV-4471,-100.00,2025-07-07\n", "utf-8")
    bank.write_text(statement(paid), "utf-8")
    (group,) = reconbench.reconcile(ledger, bank, {"fees": ["5.00"]})["groups"]
    assert (group["flags"], group["difference"]) == (flags, difference)
