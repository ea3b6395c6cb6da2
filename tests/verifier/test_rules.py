import decimal
from pathlib import Path

import pytest

from reconbench import InputError
from reconbench.taxonomy import (
    AMOUNT_MISMATCH,
    BENEFICIARY_MISMATCH,
    COUNTERPARTY_MISMATCH,
    DUPLICATE,
    EXCEPTIONS,
    FIELD_CORRUPTION,
    FX_CONVERSION_ERROR,
    MISSING_MESSAGE,
    PARTIAL_MATCH,
    VALUE_DATE_MISMATCH,
)
from reconbench.verifier import judge, read_fields
from reconbench.verifier.pairs.case import Evidence
from reconbench.verifier.pairs.rules import CHECKS
from tests.verifier.wire import (
    IBAN,
    MT202,
    MT300,
    OTHER_IBAN,
    POLICY,
    camt,
    fired,
    line,
    mt103,
    mt940,
    ntry,
    row,
    transaction,
)


def test_every_exception_has_a_rule():
    assert set(CHECKS) == set(EXCEPTIONS)


@pytest.mark.parametrize(
    "ledger",
    [
        row(currency="EUX"),
        row(currency="XXX"),
        row(amount="-100.001"),
        row(value_date="2025-04-31"),
        row(value_date="2025-02-30"),
        row(counterparty="CHARDEM"),
        row(counterparty="CHAR1EM0"),
        row(beneficiary_account=IBAN.replace("89", "88")),
        row(fx_rate="0"),
        mt103(":32A:251311EUR100,00"),
        mt103(":32A:250311EUR100,00\n:33B:JPY16000,5\n:36:0,00625"),
    ],
)
def test_an_impossible_ledger_value_is_corruption_and_is_not_compared(ledger):
    statement = mt940(line(text=f"116?30CHARDEM0?31{IBAN}"))
    assert fired(ledger, statement) == (FIELD_CORRUPTION,)
    assert fired(ledger, None) == (MISSING_MESSAGE, FIELD_CORRUPTION)


@pytest.mark.parametrize(
    "entry",
    [
        line(amount="100,005"),
        line(day="250332"),
        line(text="116?30CHARDEM0X"),
        line(text="116?31DE00370400440532013000"),
        line(text="/OCMT/USX100,/"),
        line(text="/CHGS/EUR0,001/"),
    ],
)
def test_an_impossible_value_counts_in_a_posting_and_nowhere_else(entry):
    assert fired(mt103(), mt940(entry)) == (FIELD_CORRUPTION,)
    assert fired(mt103(), mt940(entry.replace("PAY1", "PAY2"), line())) == ()


def test_other_fields_are_still_compared_beside_a_corrupt_one():
    statement = mt940(line(amount="90,00"))
    assert fired(row(value_date="2025-04-31"), statement) == (FIELD_CORRUPTION, AMOUNT_MISMATCH)


@pytest.mark.parametrize(
    "changes",
    [
        {"amount": "-100"},
        {"amount": "-0100.0000"},
        {"currency": "eur"},
        {"counterparty": "chardem0xxx"},
        {"beneficiary_account": "de89 3704 0044 0532 0130 00"},
    ],
)
def test_another_spelling_is_not_corruption(changes):
    assert fired(row(**changes), mt940(line(text=f"116?30CHARDEM0?31{IBAN}"))) == ()


@pytest.mark.parametrize(
    ("written", "meant"),
    [("250229", "2025-02-28"), ("250230", "2025-02-28"), ("240230", "2024-02-29")],
)
def test_the_banks_end_of_february_is_its_last_day(written, meant):
    assert fired(row(value_date=meant), mt940(line(day=written))) == ()


@pytest.mark.parametrize(
    ("amount", "expected"),
    [("100,05", ()), ("99,95", ()), ("100,06", (AMOUNT_MISMATCH,)), ("99,94", (AMOUNT_MISMATCH,))],
)
def test_the_amount_tolerance_includes_its_bound(amount, expected):
    assert fired(row(), mt940(line(amount=amount))) == expected


def test_wrong_direction_and_unexplained_currency():
    assert fired(row(), mt940(line(mark="C"))) == (AMOUNT_MISMATCH,)
    assert fired(row(currency="USD"), mt940(line())) == (AMOUNT_MISMATCH,)


@pytest.mark.parametrize(
    ("amount", "expected"),
    [("92,09", ()), ("91,91", ()), ("92,10", (FX_CONVERSION_ERROR,))],
)
def test_a_csv_rate_converts(amount, expected):
    assert fired(row(currency="USD", fx_rate="0.92"), mt940(line(amount=amount))) == expected


def test_the_expected_amount_is_not_rounded_whatever_the_callers_decimal_context():
    # 1.00 x 0.925 is 0.005 from either cent, and the tolerance is 0.000925.
    ledger = row(amount="-1.00", currency="USD", fx_rate="0.925")
    with decimal.localcontext(prec=2):
        assert fired(ledger, mt940(line(amount="0,92"))) == (FX_CONVERSION_ERROR,)
        assert fired(row(), mt940(line(amount="100,06"))) == (AMOUNT_MISMATCH,)


def test_a_csv_rate_is_ignored_when_the_currencies_agree():
    assert fired(row(fx_rate="0.92"), mt940(line(amount="100,08"))) == (AMOUNT_MISMATCH,)


CONVERTED = mt103(":32A:250311EUR100,00\n:33B:USD125,00\n:36:0,8")


def test_a_messages_rate_makes_a_conversion_but_explains_no_other_currency():
    assert fired(CONVERTED, mt940(line(amount="100,08"))) == ()
    assert fired(CONVERTED, mt940(line(amount="100,11"))) == (FX_CONVERSION_ERROR,)
    assert fired(CONVERTED, mt940(line(amount="80,00"), currency="USD")) == (AMOUNT_MISMATCH,)


@pytest.mark.parametrize(
    ("original", "expected"),
    [("USD125,", ()), ("USD125,01", (AMOUNT_MISMATCH,)), ("CAD125,", (AMOUNT_MISMATCH,))],
)
def test_an_original_amount_must_agree_exactly_in_a_conversion_only(original, expected):
    statement = mt940(line(text=f"/OCMT/{original}/"))
    assert fired(CONVERTED, statement) == expected
    assert fired(mt103(), statement) == ()


def test_a_deal_expects_its_leg_in_the_accounts_currency():
    assert fired(MT300, mt940(line())) == ()
    assert fired(MT300, mt940(line("C", "108,50"), currency="USD")) == ()
    assert fired(MT300, mt940(line("D", "108,50"), currency="USD")) == (AMOUNT_MISMATCH,)
    assert fired(MT300.replace("EUR", "EUX"), mt940(line())) == (FIELD_CORRUPTION,)
    sold = read_fields(MT300, mt940())["ledger"]
    assert (sold["amount"], sold["original_amount"]) == ("-100.00", "108.50")
    assert read_fields(MT300, None)["ledger"]["amount"] == "108.50"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"116?30CHARDEM0XXX?31{IBAN}?32NORDW?33IND AG", ()),
        (f"116?31{OTHER_IBAN}?32NORDWIND AG", (BENEFICIARY_MISMATCH,)),
        ("116?3037040044?31532013001?32NORDWIND AG", ()),
        ("116?32SUEDWIND AG", (BENEFICIARY_MISMATCH,)),
        ("116?32NORDWIND", (PARTIAL_MATCH,)),
        ("116?30CHARDEM1", (COUNTERPARTY_MISMATCH,)),
        ("116?30CHARDEM0123", (PARTIAL_MATCH,)),
        ("/BENM//NAME/SUEDWIND AG/REMI/X", (BENEFICIARY_MISMATCH,)),
        ("/BENM//NAME/NORDWIND AG/ULTC//NAME/SUEDWIND AG", ()),
        ("/ORDP//NAME/SUEDWIND AG", ()),
        ("PAID TO SUEDWIND AG", ()),
    ],
)
def test_parties(text, expected):
    assert fired(mt103(), mt940(line(text=text))) == expected


def test_on_a_credit_the_named_party_is_the_payer_and_its_bank_the_counterparty():
    ledger = row(amount="100", beneficiary="Us", beneficiary_account=IBAN, counterparty="CHARDEM0")
    text = f"166?30CHARDEM0?31{OTHER_IBAN}?32THEM"
    assert fired(ledger, mt940(line("C", text=text))) == ()
    bank = "<FinInstnId><BICFI>{}</BICFI></FinInstnId>".format
    agents = f"<DbtrAgt>{bank('DELTCHZ0')}</DbtrAgt><CdtrAgt>{bank('CHARDEM0')}</CdtrAgt>"
    details = transaction(more=f"<RltdAgts>{agents}</RltdAgts>")
    assert fired(ledger, camt(ntry(details, side="CRDT"))) == (COUNTERPARTY_MISMATCH,)
    assert fired(mt103(), camt(ntry(details))) == ()


def test_a_bank_transfers_counterparty_is_57a_or_else_58a():
    statement = mt940(line(text="116?30DELTCHZ0?32ANY NAME"))
    assert fired(MT202, statement) == (COUNTERPARTY_MISMATCH,)
    assert fired(MT202.replace(":57A:CHARDEM0\r\n", ""), statement) == ()


@pytest.mark.parametrize(
    ("payee", "name"),
    [
        (":59:NORDWIND AG\nHAFENWEG 1", "NORDWIND AG"),
        (f":59F:/{IBAN}\n1/NORDWIND\n1/AG\n2/HAFENWEG 1", "NORDWIND AG"),
        (f":59A:/{IBAN}\nNORDDEM0", None),
    ],
)
def test_the_beneficiary_of_field_59(payee, name):
    assert read_fields(mt103(payee=payee), None)["ledger"]["beneficiary"] == name


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("2025-03-11", "250312"), ("2025-03-15", "250315"), ("2025-05-01", "250501")],
)
def test_value_dates_differ_or_are_closed(ours, theirs):
    assert fired(row(value_date=ours), mt940(line(day=theirs))) == (VALUE_DATE_MISMATCH,)


def test_without_a_value_date_on_the_entry_only_the_ledgers_is_checked():
    statement = camt(ntry(day="<BookgDt><Dt>2025-03-16</Dt></BookgDt>"))
    assert fired(row(), statement) == ()
    assert fired(row(value_date="2025-03-15"), statement) == (VALUE_DATE_MISMATCH,)


def test_every_rule_that_fires_gives_evidence_with_the_entry_and_both_values():
    statement = mt940(line(ref="OTHER"), line(), line(amount="10,00", bank="B2"))
    fields = read_fields(row(), statement)
    verdict = judge(fields, POLICY)
    assert (verdict.label, verdict.fired) == (AMOUNT_MISMATCH, (AMOUNT_MISMATCH, DUPLICATE))
    detail = "The posting's 10.00 is 90.00 from the expected 100.00; the tolerance is 0.05."
    assert verdict.evidence[0] == Evidence(
        AMOUNT_MISMATCH, 2, "amount", "-100.00", "-10.00", detail
    )
    assert [each.entry for each in verdict.evidence[1:]] == [1, 2]
    assert judge(fields, POLICY, order=EXCEPTIONS[::-1]).label == DUPLICATE
    with pytest.raises(InputError, match="no such rule: MATCH"):
        judge(fields, POLICY, order=["MATCH"])


def test_a_match_names_its_posting():
    (evidence,) = judge(read_fields(row(), mt940(line(ref="X"), line())), POLICY).evidence
    assert (evidence.rule, evidence.entry, evidence.ledger_value) == ("MATCH", 1, "PAY1")


def test_the_example_in_the_docs_prints_what_they_show(capsys):
    page = (Path(__file__).parents[2] / "docs" / "rules.md").read_text(encoding="utf-8")
    _, code, _, shown, *_ = page.split("```")
    exec(code.removeprefix("python"), {})
    assert capsys.readouterr().out == shown.removeprefix("text\n")
