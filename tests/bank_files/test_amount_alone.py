"""An equal amount gives no all-clear where anything else on the line speaks against it."""

import json

import pytest

from reconbench import reconcile
from tests.verifier.wire import saved

LEDGER = "Date,Reference,Party,Description,Amount\n2025-05-05,{},{},{},{}\n"
BANK = "Date,Check Number,Name,Description,Amount\n2025-05-07,{},{},{},{}\n"
MT940 = ":20:S\n:25:1\n:28C:1\n:60F:C250501EUR60,\n:61:250507D60,NCHK{}\n:62F:C250510EUR0,\n-"


@pytest.fixture
def is_clear(tmp_path):
    def run(row, line, amount="-60.00"):
        bank = line if isinstance(line, str) else BANK.format(*line, amount)
        ledger = saved(tmp_path, LEDGER.format(*row, amount), "ledger")
        return reconcile(ledger, saved(tmp_path, bank))["ok"]

    return run


@pytest.mark.parametrize("reference", ["274", "CHK-274", "000274"])
@pytest.mark.parametrize(("number", "ok"), [("274", True), ("291", False)])
def test_a_cheques_number_counts_in_text_column_and_code(is_clear, reference, number, ok):
    lines = [("", "", f"Check #{number}"), (number, "", "PAID ITEM"), MT940.format(number)]
    assert [is_clear((reference, "Acme Ltd", ""), line) for line in lines] == [ok] * 3


@pytest.mark.parametrize("text", ["ACH RETURN", "Rückgabe Lastschrift", "PAYMENT REJECTED"])
def test_a_return_settles_no_invoice(is_clear, text):
    assert not is_clear(("INV-1001", "Acme Ltd", ""), ("", "", text), "60.00")


@pytest.mark.parametrize(
    "row",
    [
        ("", "Pellworth Stationers", ""),
        ("", "", "Pellworth Stationers Ltd - paper"),
        ("", "", "Payment to Pellworth"),
    ],
)
def test_a_line_that_seems_to_name_a_stranger_is_not_clear(is_clear, row):
    strangers = ["DUNMARROW FUEL", "POS TESCO", "STANDING ORDER J HALVORSEN", "SVWZ+POS Ort Bau"]
    assert not any(is_clear(row, ("", "", text)) for text in strangers)
    assert not is_clear(row, ("", "Dunmarrow Fuel", ""))
    harmless = ["POS PELLWORTH 0412", "ONLINE TRANSFER", "Office paper", "TRADE SETTLEMENT"]
    assert all(is_clear(row, ("", "", text)) for text in harmless)


def test_a_purpose_in_the_ledger_is_no_name(is_clear):
    assert is_clear(("", "", "Office chairs"), ("", "NORRELL SEATING", ""))


@pytest.mark.parametrize("name", ["Dunlap and Massey LLC", "DUNLAP & MASSEY", "Dunlap Massey"])
def test_a_described_name_agrees_with_and_or_without(tmp_path, name):
    rows = "".join(f"2025-05-05,hire (Dunlap & Massey LLC),{each}.00\n" for each in (20, 40))
    ledger = saved(tmp_path, "Date,Description,Amount\n" + rows, "ledger")
    report = reconcile(ledger, saved(tmp_path, BANK.format("", name, "", "60.00")))
    assert report["ok"] and [group["by"] for group in report["groups"]] == ["party"]


def test_a_month_of_descriptions_is_cleared_and_nothing_across_parties(shared):
    folder = shared / "descriptions-only"
    history = json.loads((folder / "history.json").read_bytes())
    groups = reconcile(folder / "ledger.csv", folder / "bank.csv")["groups"]
    party = {item: each["party"] for each in history for item in each["ledger"] + each["bank"]}
    payable = {line for each in history if each["ledger"] for line in each["bank"]}
    cleared = {line for group in groups if not group["flags"] for line in group["bank"]}
    assert len(cleared & payable) >= 0.9 * len(payable) > 90
    assert all(len({*map(party.get, each["ledger"] + each["bank"])}) == 1 for each in groups)


@pytest.mark.parametrize("text", ["ACH RETURN", "Retoure", "RECALL"])
def test_a_return_that_names_the_customer_settles_no_invoice(is_clear, text):
    row = ("INV-1001", "Acme Ltd", "")
    assert not is_clear(row, ("", "Acme Ltd", text), "60.00")
    assert is_clear(row, ("", "Acme Ltd", "ACH CREDIT"), "60.00")


def test_a_debit_with_our_reference_may_still_pay_another_firm(is_clear):
    row = ("INV-7001", "Nord AG", "")
    assert not is_clear(row, ("", "", "Transfer to Shady Trading Ltd INV-7001"))
    assert is_clear(row, ("", "", "Transfer to Nord AG INV-7001"))


def test_one_word_on_a_debit_is_a_name_unless_it_is_a_purpose(is_clear):
    row = ("", "Pellworth Stationers", "")
    found = [is_clear(row, ("", "", text)) for text in ("STREAMBOX", "PELLWORTH", "FOREX")]
    assert found == [False, True, True]


@pytest.mark.parametrize(("second", "ok"), [("Nord AG", True), ("Sued GmbH", False)])
def test_a_debit_to_one_payee_clears_no_other(tmp_path, second, ok):
    rows = LEDGER.format("INV-7001", "Nord AG", "", "-20.00")
    ledger = saved(tmp_path, f"{rows}2025-05-05,INV-7002,{second},,-40.00\n", "ledger")
    bank = saved(tmp_path, BANK.format("", "Nord AG", "INV-7001 INV-7002", "-60.00"))
    assert reconcile(ledger, bank)["ok"] is ok


@pytest.mark.parametrize(
    ("text", "booked"),
    [("Refund", "Refund of a deposit"), ("REV PAYMENT", "Reversal"), ("ATM WITHDRAWAL", "Cash")],
)
def test_a_refund_or_cash_settles_only_a_row_that_books_one(is_clear, text, booked):
    assert not is_clear(("INV-7001", "Nord AG", ""), ("", "", text))
    assert is_clear(("INV-7001", "Nord AG", booked), ("", "", text))
