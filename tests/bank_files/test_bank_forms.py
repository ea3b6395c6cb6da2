"""Banks' forms of returns, parties, references and fees, through `check` and `reconcile`."""

import pytest

from reconbench import check, reconcile
from tests.bank_files.bank_forms import (
    BOUNCED,
    DE,
    DOUBTFUL,
    HONEST,
    MISDIRECTED,
    PAID,
    ledger,
    mt,
    xml_entry,
)
from tests.verifier.wire import camt, ntry, saved, transaction


@pytest.fixture
def judged(tmp_path):
    def both(ours, theirs):
        files = saved(tmp_path, ours, "ledger"), saved(tmp_path, theirs, "statement")
        return check(*files), reconcile(*files)

    return both


def _flags(report):
    return [group["flags"] for group in report["groups"]]


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_payment_passes_without_a_warning(judged, name):
    checked, reconciled = judged(*HONEST[name])
    assert checked["totals"] == {"MATCH": 1}
    assert (_flags(reconciled), reconciled["ok"]) == ([[]], True)
    warnings = checked["warnings"] + reconciled["warnings"]
    assert [each for each in warnings if "calendar" not in each and "closing" not in each] == []


@pytest.mark.parametrize("name", BOUNCED)
def test_a_payment_that_came_back_does_not_stand(judged, name):
    checked, reconciled = judged(*BOUNCED[name])
    assert [each["role"] for each in checked["results"][0]["entries"]] == ["cancelled", "reversal"]
    assert checked["totals"] == {"MISSING_MESSAGE": 1}
    assert _flags(reconciled) == [["RETURNED"]]


@pytest.mark.parametrize("name", MISDIRECTED)
def test_a_payment_to_someone_else_is_flagged(judged, name):
    checked, reconciled = judged(*MISDIRECTED[name])
    assert checked["totals"] == {"BENEFICIARY_MISMATCH": 1}
    assert _flags(reconciled) == [["BENEFICIARY_MISMATCH"]]


@pytest.mark.parametrize("name", DOUBTFUL)
def test_a_match_in_doubt_has_a_warning(judged, name):
    ours, theirs, warning = DOUBTFUL[name]
    checked, reconciled = judged(ours, theirs)
    assert checked["totals"] == {"MATCH": 1}
    assert any(warning in each for each in checked["warnings"])
    assert reconciled["summary"]["attention"] or any(warning in w for w in reconciled["warnings"])


@pytest.mark.parametrize(
    "entry", ["C640,00NRTINONREF//B2", "C640,00NTRFNONREF//B2|RETOURE KONTO ERLOSCHEN"]
)
def test_a_return_without_the_reference_is_pointed_out(judged, entry):
    checked, reconciled = judged(ledger(), mt(PAID, entry))
    (warning,) = checked["warnings"]
    assert "may undo 'RE-2025-0731', which is MATCH" in warning
    assert not reconciled["ok"]


def test_the_return_of_another_payment_says_nothing(judged):
    checked, _ = judged(ledger(), mt(PAID, "D90,00NTRFX-77//B2", "C90,00NRTIX-77//B3"))
    assert (checked["totals"], checked["warnings"]) == ({"MATCH": 1}, [])


def test_a_refund_for_returned_goods_is_no_return(judged):
    checked, reconciled = judged(ledger(), mt(PAID, "C600,00NTRFRE-2025-0731//B2|RETURNED GOODS"))
    assert checked["totals"] == {"AMOUNT_MISMATCH": 1}
    assert _flags(reconciled) == [["AMOUNT_MISMATCH"]]


def test_a_run_is_claimed_whole_and_a_return_from_it_is_pointed_out(judged):
    batch = "<Btch><PmtInfId>LAUF-0311</PmtInfId></Btch>"
    run = ntry(batch, transaction("A1", "400.00"), transaction("A2", "240.00"), amount="640.00")
    back = xml_entry(side="CRDT", amount="240.00", ref="A2", code="RRTN")
    checked, reconciled = judged(ledger(reference="LAUF-0311"), camt(run, back))
    assert [each["amount"] for each in checked["unclaimed"]] == ["240.00"]
    assert "this return of 240.00" in checked["warnings"][0]
    assert not reconciled["ok"]
    assert judged(ledger("-650.00", "LAUF-0311"), camt(run))[0]["totals"] == {"AMOUNT_MISMATCH": 1}


@pytest.mark.parametrize(
    "written", ["RE-2025-07310", "RE-2025-0731-2", "XRE-2025-0731", "RE-2025-073 2"]
)
def test_a_reference_inside_another_is_not_found(judged, written):
    checked, _ = judged(ledger(), mt(f"D640,00NTRFNONREF|{written}"))
    assert checked["totals"] == {"MISSING_MESSAGE": 1}


def test_two_payments_under_a_placeholder_are_two(judged):
    twice = "D640,00NTRFRE-2025-0731//NONE"
    checked, reconciled = judged(ledger(), mt(twice, twice))
    assert (checked["totals"], _flags(reconciled)) == ({"DUPLICATE": 1}, [["DUPLICATE"]])


def test_charges_that_do_not_make_up_the_gap_explain_nothing(judged):
    entry = xml_entry('<Chrgs><Amt Ccy="EUR">12.00</Amt></Chrgs>', amount="628.00")
    checked, reconciled = judged(ledger(), camt(entry))
    assert (checked["totals"], _flags(reconciled)) == (
        {"AMOUNT_MISMATCH": 1},
        [["AMOUNT_MISMATCH"]],
    )


def test_a_return_with_the_reference_cut_short_is_pointed_out(judged):
    checked, _ = judged(ledger(), mt(PAID, "C630,00NTRFRE-2025-07//B2|RETURN LESS CHARGES"))
    assert "this return of 630.00" in checked["warnings"][0]


def test_an_entry_in_another_currency_is_left_out_with_a_warning(judged):
    foreign = xml_entry(amount="9.00", ref="X9").replace('Ccy="EUR"', 'Ccy="SEK"')
    _, reconciled = judged(ledger(), camt(xml_entry(), foreign))
    assert [(each["why"], each["amount"]) for each in reconciled["left_out"]] == [
        ("foreign", "-9.00")
    ]
    assert any("is in 'SEK'" in each for each in reconciled["warnings"])
    assert (_flags(reconciled), reconciled["proof"]["holds"]) == ([[]], True)


def test_warnings_have_a_limit(judged):
    unbalanced = mt(PAID).replace("C250311EUR360", "C250311EUR361")
    checked, _ = judged(ledger(), "".join(unbalanced.replace("B1", f"B{n}") for n in range(1100)))
    assert len(checked["warnings"]) < 1010
    assert any("further warnings" in each for each in checked["warnings"])


def test_a_national_number_does_not_excuse_a_wrong_iban(judged):
    checked, _ = judged(ledger(account="12345678"), mt(PAID + f"|/IBAN/DE00{DE[4:]}"))
    assert checked["totals"] == {"FIELD_CORRUPTION": 1}
