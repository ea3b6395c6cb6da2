"""A table's own balances, totals and marks settle how it is read, and no row is lost."""

import io
import random
from datetime import date
from decimal import Decimal

import pytest

from reconbench import InputError, check, parse, reconcile
from tests.verifier.wire import saved

OURS, PAYEE, OTHER = "DE02120300000000202051", "DE89370400440532013000", "GB82WEST12345698765432"
BANK = "Date,Description,Amount,Currency\n2025-05-06,INV-3301,-700.00,EUR\n"
LEDGER = "reference,amount,currency,value_date\nINV-3301,-700.00,EUR,2025-05-06\n"


@pytest.fixture
def amounts(tmp_path):
    def read(*lines, **options):
        found = parse(saved(tmp_path, "\n".join(lines)), **options)
        return [entry["amount"] for entry in found["entries"]]

    return read


@pytest.fixture
def both(tmp_path):
    def run(ledger, bank, **options):
        files = saved(tmp_path, ledger, "ledger"), saved(tmp_path, bank, "bank")
        return check(*files, **options), reconcile(*files, **options)

    return run


@pytest.mark.parametrize(
    "way", ["opposite", "unsigned", "fee on top", "fee inside", "minus credit"]
)
@pytest.mark.parametrize("step", [1, -1])
def test_a_running_balance_settles_signs_and_fees(tmp_path, way, step):
    for seed in range(15):
        draws = random.Random(seed)
        moves = [Decimal(sign * draws.randint(900, 90_000)) / 100 for sign in (-1, 1, -1, 1, -1)]
        draws.shuffle(moves)
        balance = Decimal("5000.00")
        rows = [f"2025-05-01,Opening balance,,,{balance}"]
        for day, move in enumerate(moves, 2):
            balance, fee = balance + move, Decimal(draws.randint(1, 500)) / 100
            cells = {
                "opposite": f"{-move:.2f},",
                "unsigned": f"{abs(move):.2f},",
                "fee on top": f"{move + fee:.2f},{fee:.2f}",
                "fee inside": f"{move:.2f},{-fee:.2f}",
                "minus credit": f"{-move:.2f}," if move < 0 else f",{-move:.2f}",
            }
            rows.append(f"2025-05-{day:02},Item,{cells[way]},{balance:.2f}")
        columns = "Debit,Credit" if way == "minus credit" else "Amount,Fee"
        found = parse(saved(tmp_path, "\n".join([f"Date,Text,{columns},Balance", *rows[::step]])))
        assert [Decimal(entry["amount"]) for entry in found["entries"]] == moves
        assert found["messages"][0]["adds_up"]


def test_an_unsigned_first_row_is_refused_without_an_opening_balance(amounts):
    rows = "Date,Text,Amount,Balance", "2025-05-02,A,5.00,95.00", "2025-05-03,B,7.00,88.00"
    with pytest.raises(InputError, match=r"line 2: .*which way this row goes"):
        amounts(*rows)
    assert amounts(*rows, columns={"debit": "Amount"}) == ["-5.00", "-7.00"]


@pytest.mark.parametrize(
    "rows",
    [
        ("Date,Text,Card No,Amount", "2025-05-02,A,1234,5.00", "2025-05-03,B,1234,-7.00"),
        ("Date,Text,Amount", "2025-05-02,A,5.00", "2025-05-03,PAYMENT - THANK YOU,-7.00"),
        ("Date,Text,Debit,Credit", "2025-05-02,A,5.00,", "2025-05-03,B,,-7.00"),
    ],
)
def test_a_cards_signs_are_asked_for(amounts, rows):
    with pytest.raises(InputError, match=r"which way .* --money-out \+"):
        amounts(*rows)
    assert amounts(*rows, money_out="+") == ["-5.00", "7.00"]
    assert amounts(*rows, money_out="-")[1] == "-7.00"


def test_a_balance_that_is_owed_is_turned(tmp_path):
    text = "Date,Text,Debit,Credit,Balance\n2025-05-02,A,5.00,,25.00\n2025-05-03,B,,7.00,18.00"
    (message,) = parse(saved(tmp_path, text))["messages"]
    assert (message["closing_balance"], message["adds_up"]) == ("-18.00", True)


def test_a_fee_that_nothing_settles_is_a_doubt_until_it_is_mapped(both):
    bank = "Date,Description,Amount,Fee,Currency\n2025-05-06,INV-3301,-700.00,4.20,EUR\n"
    assert [report["ok"] for report in both(LEDGER, bank)] == [False, False]
    checked, month = both(LEDGER, bank, statement_columns={"fee": "Fee"})
    assert checked["ok"] and month["ok"] and month["proof"]["bank"] == "-704.20"
    net = bank.replace("Fee", "Fee,Net").replace("4.20", "-4.20,-704.20")
    net = net.replace("EUR", "EUR.") + ",Total,-700.00,-4.20,-704.20,"
    assert [report["ok"] for report in both(LEDGER, net)] == [True, True]


@pytest.mark.parametrize(
    ("more", "ok"),
    [
        (",Total,-700.00,", True),
        (",Total,-7700.00,", False),
        (",Total Energies,-55.00,EUR", False),
        (",,-55.00,", False),
        ("#12,Fuel,-55.00,EUR", None),
    ],
)
def test_a_total_must_be_a_sum_of_the_rows(both, more, ok):
    if ok is None:
        with pytest.raises(InputError, match="not a date"):
            both(LEDGER, BANK + more)
    else:
        assert [report["ok"] for report in both(LEDGER, BANK + more)] == [ok, ok]


@pytest.mark.parametrize("closing", ["300.00", "250.00"])
@pytest.mark.parametrize(
    "layout",
    [
        "{head}\n2025-05-01,Balance b/f,1000.00\n{row}\n2025-05-31,Closing balance,{end}",
        "{head}\n,Ending balance,{end}\n{row}\n,Anfangssaldo,1000.00",
        "Beginning balance as of 05/01/2025,,1000.00\nEnding balance,,{end}\n\n{head}\n{row}",
    ],
)
def test_opening_and_closing_rows_are_checked_on_either_side(both, layout, closing):
    def table(head):
        return layout.format(head=head, row="2025-05-06,INV-3301,-700.00", end=closing)

    bank, ledger = table("Date,Description,Amount"), table("Date,Reference,Amount")
    for sides in ((LEDGER, bank), (ledger, BANK)):
        assert [report["ok"] for report in both(*sides)] == [closing == "300.00"] * 2
    statement = both(ledger, bank, currency="EUR")[1]["statement"]
    assert statement["bank"]["balance"] == statement["books"]["balance"] == closing


def test_a_ledgers_balance_holds_in_any_order_and_shows_a_missing_row(both):
    rows = [f"2025-05-0{n},INV-330{n},-{n}.00,{left}.00" for n, left in ((1, 99), (2, 97), (3, 94))]
    bank = "\n".join(["Date,Description,Amount,Balance", *rows])
    head = "Date,Reference,Amount,Balance"
    assert both("\n".join([head, rows[1], rows[0], rows[2]]), bank, currency="EUR")[1]["ok"]
    gap = both("\n".join([head, rows[0], rows[2]]), bank, currency="EUR")[0]
    assert "a row may be missing" in gap["doubts"][0]


@pytest.mark.parametrize("balances", [("-1", "-3", "-6"), ("-1", "-2", "-3"), ("0", "0", "3")])
def test_a_running_total_or_an_amount_due_is_not_the_books_balance(both, balances):
    rows = [f"2025-05-0{n},INV-330{n},-{n}.00" for n in (1, 2, 3)]
    ledger = ["Date,Reference,Amount,Balance", *map(",".join, zip(rows, balances, strict=True))]
    bank = ["Date,Description,Amount", ",Opening balance,100.00", *rows]
    month = both("\n".join(ledger), "\n".join(bank), currency="EUR")[1]
    assert month["ok"] and month["statement"]["books"]["balance"] is None


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1), (0, 2, 1)])
def test_a_stray_quotation_mark_is_refused_and_a_cell_of_two_lines_is_not(amounts, order):
    def table(*rows):
        rows = [("Date", "Amount", "Description"), *rows]
        return [",".join(row[at] for at in order) for row in rows]

    with pytest.raises(InputError, match="line 2: a quotation mark joins 2 rows"):
        amounts(*table(("2025-05-02", "-5.00", '"Big'), ("2025-05-03", "-7.00", 'Screen 27"')))
    assert amounts(*table(("2025-05-02", "-5.00", '"1, High St,\n2025-05-03, paid"'))) == ["-5.00"]


@pytest.mark.parametrize("mark", [("Status", "Voided"), ("Is Cancelled", "1"), ("Storniert", "ja")])
def test_a_cancelled_row_clears_nothing(both, mark):
    head = f"reference,amount,currency,value_date,{mark[0]}\n"
    void, live = f"INV-3301,-700.00,EUR,2025-05-06,{mark[1]}\n", LEDGER.split()[1] + ",\n"
    other = "INV-3302,-1.00,EUR,2025-05-06,\n"
    bank = BANK + "2025-05-06,INV-3302,-1.00,EUR\n"
    assert [report["ok"] for report in both(head + void + other, bank)] == [False, False]
    for rows in (void + live, void + live.replace("-7", "7") + live):
        assert [report["ok"] for report in both(head + rows, BANK)] == [True, True]


@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        ("Amount,Foreign Amount,Foreign Currency", "-615.30,700.00,EUR"),
        ("Amount,Currency,Original Amount,Original Currency", "-615.30,GBP,-700.00,EUR"),
        ("Amount,Currency,Original Amount,Original Currency", "-700.00,EUR,-800.00,USD"),
        ("Amount,Amount in Currency,Currency", "-700.00,-800.00,USD"),
        ("Amount (GBP),Amount (EUR)", "-615.30,-700.00"),
    ],
)
def test_of_two_amounts_the_one_in_the_accounts_currency_counts(both, columns, cells):
    checked, month = both(f"Date,Reference,{columns}\n2025-05-06,INV-3301,{cells}", BANK)
    assert checked["ok"] and month["ok"] and month["proof"]["ledger"] == "-700.00"


@pytest.mark.parametrize("paid", [PAYEE, OTHER])
@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        ("Gegenkonto", "{}"),
        ("From,To", OURS + ",{}"),
        ("Konto,Ziel", OURS + ",{}"),
        ("Payee", "{}"),
    ],
)
def test_a_payees_iban_is_found_under_any_name(both, columns, cells, paid):
    ledger = f"Date,Reference,Amount,Bank details\n2025-05-06,INV-3301,-700.00,{PAYEE}"
    bank = f"Date,Description,Amount,{columns}\n2025-05-06,INV-3301,-700.00,{cells.format(paid)}"
    assert [report["ok"] for report in both(ledger, bank, currency="EUR")] == [paid == PAYEE] * 2


@pytest.mark.parametrize(
    ("key", "amount"),
    [("", "-5.00"), ("9", "-5.00"), ("29", "5.00"), ("80", "5.00"), ("201", "-5.00")],
)
def test_datevs_reversal_keys(amounts, key, amount):
    head = "Umsatz;Soll/Haben-Kennzeichen;Konto;Gegenkonto;BU-Schlüssel;Belegdatum;Belegfeld 1"
    assert amounts(head, f"5,00;H;1200;70000;{key};02.06.2025;A1") == [amount]


def workbook(tmp_path, rows, change=lambda book: None):
    book, out = pytest.importorskip("openpyxl").Workbook(), io.BytesIO()
    for row in [("reference", "amount", "currency", "value_date"), *rows]:
        book.active.append(row)
    change(book)
    book.save(out)
    (tmp_path / "book.xlsx").write_bytes(out.getvalue())
    return tmp_path / "book.xlsx"


def test_a_formula_without_a_value_is_refused_unless_it_is_a_total(tmp_path):
    row = ("A-1", -5, "EUR", date(2025, 6, 2))
    assert len(parse(workbook(tmp_path, [row, ("Total", "=SUM(B2:B2)")]))["entries"]) == 1
    with pytest.raises(InputError, match="line 3: the amount is a formula"):
        parse(workbook(tmp_path, [row, ("A-2", "=B2", *row[2:]), row]))


def test_a_workbook_may_count_its_days_from_1904(tmp_path):
    def from_1904(book):
        book.epoch = pytest.importorskip("openpyxl.utils.datetime").CALENDAR_MAC_1904

    rows = [("A-1", -44348, "EUR", day) for day in (date(2025, 6, 2), 44348)]
    entries = parse(workbook(tmp_path, rows, from_1904))["entries"]
    assert [(each["amount"], each["value_date"]) for each in entries] == [
        ("-44348.00", "2025-06-02")
    ] * 2


def test_formatted_cells_in_the_last_column_are_passed_over_up_to_a_limit(tmp_path, monkeypatch):
    def format_last_column(book):
        for row in range(1, 50):
            book.active.cell(row, 16384).number_format = "0.00"

    path = workbook(tmp_path, [("A-1", -5, "EUR", date(2025, 6, 2))], format_last_column)
    assert len(parse(path)["entries"]) == 1
    monkeypatch.setattr("reconbench.readers.tables.workbook._MOST_CELLS", 100_000)
    with pytest.raises(InputError, match="100,000 cells"):
        parse(path)
