"""Each table hides money in one place. Its honest twin differs only there, and is clear."""

import pytest

from reconbench import InputError, reconcile
from tests.verifier.wire import saved

LEDGER = """Date,Reference,Payee,Amount,Status
2025-07-03,INV-1001,Nord AG,-100.00,Posted
2025-07-10,INV-1002,Sued GmbH,250.00,Posted
"""
BANK = """Date,Description,Amount,Currency,Balance,Status,Type,Fee
2025-07-03,Nord AG INV-1001,-100.00,EUR,900.00,Booked,,
2025-07-10,Sued GmbH INV-1002,250.00,EUR,1150.00,Booked,,
"""


@pytest.fixture
def is_clear(tmp_path):
    def run(ledger=LEDGER, bank=BANK):
        files = (
            each if not isinstance(each, str) else saved(tmp_path, each, name)
            for name, each in (("ledger", ledger), ("bank", bank))
        )
        return reconcile(*files)["ok"]

    return run


@pytest.mark.parametrize(
    ("row", "wrong", "honest"),
    [
        ("2025-07-11,Shady Ltd,-900.00,EUR,{},Pending", "250.00", ""),
        ("2025-07-11,Card,-5.00,EUR,,Pending\n,Total,{}", "9150.00", "150.00"),
        ("2025-07-11,Interest,{},EUR,,,Interest", "-90000.00", "-9.00"),
        ("2025-07-11,Wire to Shady Ltd,-9.00,EUR,,,{}", "INT TRANSFER", "Fee"),
        (",Final balance,{}", "10150.00", "1150.00"),
        ("Closing balance: {}", "10150.00", "1150.00"),
    ],
)
def test_a_last_row_of_the_bank(is_clear, row, wrong, honest):
    assert not is_clear(bank=BANK + row.format(wrong))
    assert is_clear(bank=BANK + row.format(honest))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2025-07-11;Shady Ltd;-900.00;EUR", "whole row is in one cell"),
        ("2025-07-11,Balance transfer to savings,,EUR", "no amount"),
        (",Account charge,,,,,,900.00", "no amount"),
    ],
)
def test_a_row_that_has_lost_its_amount_is_refused(is_clear, row, cause):
    with pytest.raises(InputError, match=f"line 4: .*{cause}"):
        is_clear(bank=BANK + row)


@pytest.mark.parametrize("name", ["Balance", "Bal", "Balance Amount", "Balance after transaction"])
def test_a_running_balance_that_jumps(is_clear, name):
    bank = BANK.replace("Balance", name)
    assert is_clear(bank=bank)
    assert not is_clear(bank=bank.replace("1150.00", "10150.00"))
    assert not is_clear(bank=bank.replace("1150.00", "7850.00 OD"))
    bank += "2025-07-11,Fee,-5.00,EUR,1145.00,,Fee,\n"
    assert is_clear(bank=bank)
    assert not is_clear(bank=bank.replace("1150.00", "10150.00"))


def test_both_balances_may_stand_in_one_title(is_clear):
    title = "Opening balance,1000.00,Closing balance,{}\n\n"
    bank = BANK.replace("900.00", "").replace("1150.00", "")
    assert is_clear(bank=title.format("1150.00") + bank)
    assert not is_clear(bank=title.format("10150.00") + bank)


@pytest.mark.parametrize("status", ["Returned", "Unposted", "Ungebucht", "Niet geboekt"])
def test_an_old_payment_that_is_not_booked_clears_nothing(is_clear, status):
    ledger = LEDGER.replace("07-03", "06-03")
    bank = BANK.replace("900.00", "").replace("1150.00", "").replace("07-03", "06-03")
    assert is_clear(ledger, bank)
    assert not is_clear(ledger, bank.replace("Booked", status, 1))


@pytest.mark.parametrize("status", ["Bounced", "Stopped", "Returned", "Draft"])
def test_a_ledger_row_with_an_alarming_status(is_clear, status):
    assert not is_clear(LEDGER.replace("Posted", status, 1))


def test_a_ledgers_total_is_checked_beside_a_void_row(is_clear):
    ledger = LEDGER + "2025-07-11,INV-1003,Ost AG,-5.00,Void\nTotal,,,{},"
    found = [is_clear(ledger.format(each)) for each in ("150.00", "145.00", "9150.00")]
    assert found == [True, True, False]


def test_a_net_amount_must_follow_from_the_fee(is_clear):
    bank = (
        "Date,Description,Gross,Fee,Net,Currency\n"
        "2025-07-03,INV-1001,-100.00,-1.00,-101.00,EUR\n"
        "2025-07-10,INV-1002,250.00,-3.00,{},EUR\n"
    )
    assert is_clear(bank=bank.format("247.00"))
    assert not is_clear(bank=bank.format("47.00"))


@pytest.mark.parametrize("state", ["visible", "hidden"])
def test_a_second_sheet_of_rows(is_clear, tmp_path, state):
    book = pytest.importorskip("openpyxl").Workbook()
    for line in LEDGER.splitlines():
        book.active.append(line.split(","))
    more = book.create_sheet("Page 2")
    more.sheet_state = state
    more.append(["Prepared by the accounts office"])
    book.save(path := tmp_path / "ledger.xlsx")
    assert is_clear(path)
    more.append(["2025-07-11", "INV-1003", "Ost AG", "-9000.00"])
    book.save(path)
    assert not is_clear(path)


def test_a_cash_book_with_its_balance_carried_down_is_clear(is_clear):
    assert is_clear(
        "Date,Reference,Description,Debit,Credit,Balance\n"
        "2025-07-01,,Balance b/d,1000.00,,1000.00\n"
        "2025-07-03,INV-1001,Nord AG,,100.00,900.00\n"
        "2025-07-10,INV-1002,Sued GmbH,250.00,,1150.00\n"
        "2025-07-31,,Balance c/d,,1150.00,\n"
        ",,Total,1250.00,1250.00,\n"
    )


def test_each_row_may_show_the_balance_at_the_end_of_its_day(is_clear):
    ledger = LEDGER + "2025-07-10,INV-1003,West KG,-50.00,"
    bank = BANK + "2025-07-10,West KG INV-1003,-50.00,EUR,1150.00"
    assert is_clear(ledger, bank.replace("1150.00", "1100.00"))
    assert not is_clear(ledger, bank)


def test_an_unknown_status_is_a_doubt_and_a_remark_is_none(is_clear):
    bank = BANK.replace("Booked", "Branch")
    assert not is_clear(bank=bank)
    assert is_clear(bank=bank.replace("Status", "Info"))


def test_a_service_charge_in_its_own_column_is_seen(is_clear):
    bank = BANK.replace("Fee", "Service Charge").replace("1150.00", "")
    assert is_clear(bank=bank)
    assert not is_clear(bank=bank.replace("Booked,,", "Booked,,25.00", 1))
