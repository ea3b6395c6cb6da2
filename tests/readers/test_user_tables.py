import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from reconbench import InputError, check, parse, reconcile
from reconbench.cli import main
from tests.readers.test_ledger_exports import BOOKED, pain, values
from tests.verifier.wire import saved

CASES = Path(__file__).parents[1] / "cases" / "user-tables"
LEDGER, JUNE = CASES / "ledger.csv", CASES / "june.sta"


def assert_right(ledger, statement):
    report = check(ledger, statement)
    assert (sorted(values(report["results"])), report["totals"]) == (sorted(BOOKED), {"MATCH": 2})
    assert not report["unclaimed_money"]
    month = reconcile(ledger, statement)
    assert (month["ok"], len(month["groups"]), month["open"]) == (True, 2, [])


@pytest.mark.parametrize("path", sorted((CASES / "ledgers").iterdir()), ids=lambda path: path.stem)
def test_a_ledger_is_read_unedited(path):
    assert_right(path, JUNE)


@pytest.mark.parametrize("path", sorted((CASES / "banks").iterdir()), ids=lambda path: path.stem)
def test_a_banks_table_is_read_unedited(path):
    assert_right(LEDGER, path)


def ours(name, first, second, paid="-640.00"):
    return (
        f"reference,amount,currency,value_date,{name}\n"
        f"RE-2025-0412,1190.00,EUR,2025-06-04,{first}\nER-7781,{paid},EUR,2025-06-24,{second}\n"
    )


@pytest.mark.parametrize(
    "column",
    [
        ("Name", "June sales", "Office paper"),
        ("Type,Num", "Invoice,1", "Bill,2"),
        ("Account", "1200", "1210"),
        ("IBAN", "DE02120300000000202051", "DE02120300000000202051"),
        ("BIC", "BYLADEM1001", "BYLADEM1001"),
        ("Customer", "K-100", "K-200"),
        ("Paid,Received", "no,yes", "yes,no"),
        ("Exchange Rate", "0", "0"),
    ],
    ids=lambda column: column[0],
)
def test_an_unrelated_column_beside_our_own_changes_nothing(tmp_path, column):
    assert check(saved(tmp_path, ours(*column)), JUNE)["totals"] == {"MATCH": 2}


def test_a_column_that_is_plainly_the_payee_is_compared(tmp_path):
    report = check(saved(tmp_path, ours("Payee", "Tarnwick GmbH", "Somebody Else")), JUNE)
    assert report["totals"] == {"MATCH": 1, "BENEFICIARY_MISMATCH": 1}


def all_received(tmp_path):
    text = JUNE.read_text(encoding="utf-8").replace("DR640", "CR640").replace("50550", "51830")
    (tmp_path / "wrong.sta").write_text(text, encoding="utf-8")
    return tmp_path / "wrong.sta"


UNKNOWN_MARKS = [("Tip", "A", "B"), ("BSCHL", "40", "50"), ("Яз", "пр", "рх"), ("", ">", "<")]


@pytest.mark.parametrize("function", [check, reconcile])
@pytest.mark.parametrize("column", [*UNKNOWN_MARKS, ("Kz", "", "X"), ("Irány", "T", "T")])
def test_unknown_marks_never_let_a_payment_match_a_credit(tmp_path, function, column):
    with pytest.raises(InputError, match="may give the direction"):
        function(saved(tmp_path, ours(*column, paid="640.00")), all_received(tmp_path))


def pasted(arguments, mark):
    """The command's result with the options that its refusal gives for this mark."""
    refusal = CliRunner().invoke(main, arguments)
    advice = re.search(f"'{mark}' is money paid out, add: (.*)", refusal.output)
    assert refusal.exit_code == 2
    return CliRunner().invoke(main, [*arguments, *shlex.split(advice[1])])


@pytest.mark.parametrize("command", ["check", "reconcile"])
@pytest.mark.parametrize("column", UNKNOWN_MARKS)
def test_the_advice_on_unknown_marks_works_as_pasted(tmp_path, command, column):
    ledger = saved(tmp_path, ours(*column, paid="640.00"))
    assert pasted([command, str(ledger), str(JUNE)], column[2]).exit_code == 0
    bank = tmp_path / "bank.csv"
    rows = ours(*column, paid="640.00").replace("reference", "Description")
    bank.write_text(rows, encoding="utf-8")
    assert pasted([command, str(LEDGER), str(bank)], column[2]).exit_code == 0


@pytest.mark.parametrize(
    "column",
    [
        ("Dept", "A", "B"),
        ("Status", "O", "X"),
        ("Geprüft", "ja", "nein"),
        ("Type", "SEPA", "WIRE"),
        ("Booked by", "AK", "MS"),
        ("Firma", "AB", "AB"),
        ("Werk", "Nord", "Nord"),
        ("Werk", "100", "200"),
        ("Paid,Received", "no,yes", "no,yes"),
    ],
)
def test_a_ledger_of_receipts_alone_is_not_refused(tmp_path, column):
    ledger = saved(tmp_path, ours(*column, paid="640.00"))
    assert check(ledger, all_received(tmp_path))["totals"] == {"MATCH": 2}


@pytest.mark.parametrize("names", ["Sollkonto,Habenkonto", "Soll,Haben"])
def test_a_journals_accounts_give_the_direction(tmp_path, names):
    assert_right(saved(tmp_path, ours(names, "1020,1100", "2000,1020", "640.00")), JUNE)
    journal = saved(tmp_path, ours(names, "1800,1200", "1800,1200", "640.00"))
    with pytest.raises(InputError, match="do not show which is the bank"):
        check(journal, all_received(tmp_path))


def test_debit_and_credit_may_name_accounts_but_ticks_are_no_accounts(tmp_path):
    assert_right(saved(tmp_path, ours("Debit,Credit", "Bank,Sales", "Paper,Bank", "640.00")), JUNE)
    with pytest.raises(InputError, match="do not show which is the bank"):
        check(saved(tmp_path, ours("Debit,Credit", "yes,", ",yes", "640.00")), JUNE)


def bank_with(tmp_path, name, first, second):
    return saved(tmp_path, ours(name, first, second).replace("reference", "Description"))


@pytest.mark.parametrize("name", ["Status", "Transaction Status"])
@pytest.mark.parametrize("status", ["Returned", "Denied", "Scheduled", "Fehlgeschlagen", "On hold"])
def test_a_payment_that_the_banks_table_calls_unfinished_is_no_match(tmp_path, name, status):
    bank = bank_with(tmp_path, name, "Completed", status)
    assert check(LEDGER, bank)["totals"] == {"MATCH": 1, "MISSING_MESSAGE": 1}
    assert "ledger.csv:3" not in [
        row
        for group in reconcile(LEDGER, bank)["groups"]
        if not group["flags"]
        for row in group["ledger"]
    ]


@pytest.mark.parametrize("paid, back", [("Completed", "Returned"), ("Returned", "Completed")])
def test_a_return_in_two_rows_is_no_match(tmp_path, paid, back):
    text = ours("Status", "Completed", paid) + f"ER-7781,640.00,EUR,2025-06-26,{back}\n"
    bank = saved(tmp_path, text.replace("reference", "Description"))
    assert check(LEDGER, bank)["results"][1]["label"] != "MATCH"
    assert not reconcile(LEDGER, bank)["ok"]


def test_an_unknown_status_and_a_void_row_are_named(tmp_path):
    (warning,) = check(LEDGER, bank_with(tmp_path, "Status", "Completed", "Z9"))["warnings"]
    assert warning.endswith("counts as booked: 'Z9'")
    warnings = check(saved(tmp_path, ours("Status", "Paid", "Voided")), JUNE)["warnings"]
    assert "line 3: the row is marked 'Voided'" in warnings[-2] and "cancelled" in warnings[-1]


def test_an_original_currency_is_not_the_amounts(tmp_path):
    text = "Date,Description,Amount,Original Currency\n2025-06-24,ER-7781,-640.00,USD\n"
    assert check(LEDGER, saved(tmp_path, text))["results"][1]["label"] == "MATCH"


def test_only_a_total_of_the_rows_above_is_no_payee(tmp_path):
    text = (CASES / "ledgers" / "total-payee.csv").read_text(encoding="utf-8")
    assert len(parse(saved(tmp_path, text.replace("550.00", "-55.00")))["entries"]) == 3


def test_a_payment_file_without_any_date_is_refused(tmp_path):
    text = re.sub(r"<(ReqdExctnDt|CreDtTm)>.*?</\1>", "", pain("03"))
    with pytest.raises(InputError, match="no ReqdExctnDt"):
        check(saved(tmp_path, text), JUNE)
