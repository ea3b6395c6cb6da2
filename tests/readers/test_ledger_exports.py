import re
import shlex
from collections import Counter
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner

from reconbench import InputError, check, parse, reconcile
from reconbench.bank_files.ledgers import LedgerFile
from reconbench.cli import main
from reconbench.readers.file_options import FileOptions
from reconbench.readers.tables.column_names import PERIOD_COLUMNS, PERIOD_LEDGER, STATEMENT
from reconbench.readers.tables.ledgers import period_rows
from tests.verifier.wire import IBAN, MT300, line, mt103, mt940, saved

CASES = Path(__file__).parents[1] / "cases" / "ledger-exports"
MONTH = CASES / "month.sta"
BOOKED = [
    ("RE-2025-0412", "1190.00", "EUR", "2025-06-04"),
    ("ER-7781", "-640.00", "EUR", "2025-06-24"),
]
PRODUCTS = ("xero.csv", "qbo.csv", "netsuite.csv", "datev.csv", "sap.txt")


def case(name):
    return (CASES / name).read_bytes().decode("cp1252")


def values(rows):
    return [(r["reference"], r["amount"], r["currency"], r["value_date"]) for r in rows]


def assert_read_right(path, **options):
    report = check(path, MONTH, **options)
    assert (values(report["results"]), report["totals"]) == (BOOKED, {"MATCH": 2})
    assert values(reconcile(path, MONTH, **options)["rows"]) == BOOKED


@pytest.mark.parametrize("name", PRODUCTS)
def test_each_products_export_is_read_unedited(name):
    assert_read_right(CASES / name, encoding="cp1252" if name == "datev.csv" else None)


DATEV = case("datev.csv")
DATEV_HEAD = "\n".join(DATEV.splitlines()[:2]) + "\n"
OTHER_EXPORTS = {
    "xero in two currencies": "Date,Source,Contact,Reference,Currency,Debit (Source),"
    "Credit (Source),Debit (GBP),Credit (GBP),Running Balance (GBP)\n"
    "4 Jun 2025,Receivable Payment,Tarnwick GmbH,RE-2025-0412,EUR,1190.00,0.00,1000.00,0.00,1000\n"
    "24 Jun 2025,Payable Payment,Brellig Papier GmbH,ER-7781,EUR,0.00,640.00,0.00,540.00,460\n"
    "Net movement,,,,,550.00,,,,",
    "xero with a column more": case("xero.csv")
    .replace("VAT", "VAT,Note")
    .replace("Account\n", "Account,,,,,,,,,x\n"),
    "xero spent and received": "Date,Description,Reference,Spent,Received\n"
    "4 Jun 2025,Tarnwick,RE-2025-0412,,1190.00\n24 Jun 2025,Brellig,ER-7781,640.00,",
    "quickbooks register": "Date,Ref No.,Payee,Memo,Payment,Deposit,Reconciliation Status,Balance\n"
    "06/04/2025,RE-2025-0412,Tarnwick GmbH,,,1190.00,C,1190.00\n"
    "06/24/2025,ER-7781,Brellig Papier GmbH,,640.00,,C,550.00",
    "quickbooks desktop": ",Type,Date,Num,Name,Memo,Clr,Split,Debit,Credit,Balance\n"
    "Checking,,,,,,,,,,0.00\n,Payment,06/04/2025,RE-2025-0412,Tarnwick GmbH,,X,AR,1190.00,,1190\n"
    ",Check,06/20/2025,77,VOID,,X,AP,,,1190.00\n"
    ",Check,06/24/2025,ER-7781,Brellig Papier GmbH,,X,AP,,640.00,550.00\n"
    'TOTAL,,,,,,,,1190.00,640.00,550.00\n"Tuesday, Jul 01, 2025 - Accrual Basis"',
    "netsuite in a foreign currency": "Date,Document Number,Currency: Name,Debit,Credit,"
    "Amount (Foreign Currency)\n6/4/2025,RE-2025-0412,Euro,1300.00,,1190.00\n"
    "6/24/2025,ER-7781,Euro,,700.00,640.00",
    "datev with the bank as Gegenkonto": DATEV_HEAD
    + '1190,00;"H";;;;;10001;1800;;406;"RE-2025-0412"\n640,00;"S";;;;;70001;1800;;2406;"ER-7781"',
    "datev with the bank on either side": DATEV_HEAD
    + '1190,00;"S";;;;;1200;10001;;0406;"RE-2025-0412"\n5,00;"S";;;;;10001;8400;;0506;"RE-9"\n'
    + '640,00;"S";;;;;70001;1200;;2406;"ER-7781";;12,80',
    "datev where 1200 is no bank": DATEV_HEAD.replace('"EUR"', '"EUR";;;;;"04"')
    + '1190,00;"H";;;;;1200;1800;;0406;"RE-2025-0412"\n640,00;"S";;;;;1200;1800;;2406;"ER-7781"',
    "datev in dollars": DATEV.replace(
        '1190,00;"S";"EUR";;;""', '1309,00;"S";"USD";1,1;1190,00;"EUR"'
    ),
    "datev account sheet": "Datum;Gegenkonto;Belegfeld1;Umsatz Soll;Umsatz Haben\n"
    "01.06.2025;9000;;50.000,00;;\n".replace("9000", "EB-Wert")
    + "04.06.2025;10001;RE-2025-0412;1.190,00;\n24.06.2025;70001;ER-7781;;640,00",
    "sap in German": "Zuordnung\tReferenz\tBuchungsdatum\tSoll/Haben-Kennz.\tBetrag in Hauswährung"
    "\tHauswährung\n20250604\tRE-2025-0412\t04.06.2025\tS\t1.190,00\tEUR\n"
    "ER-7781\t\t24.06.2025\tH\t640,00\tEUR",
    "sap with posting keys alone": case("sap.txt").replace("640,00-", "640,00 "),
    "sap on two pages": case("sap.txt").replace(
        "|    |ER", "\n".join(case("sap.txt").splitlines()[:6]) + "\n|    |ER"
    ),
    "german names": "Belegnummer;Valuta;Betrag (€);Empfänger\nRE-2025-0412;04.06.25;1.190,00;\n"
    "ER-7781;24.06.25;-640,00;Brellig Papier GmbH\nSumme;;550,00;",
    "a year in the title": "Bank, June 2025\nPrinted 2 January 2026\n\nDate,Ref,Amount\n"
    "4 Jun,RE-2025-0412,1190\n24 Jun,ER-7781,-640",
    "a year in the header": "Datum 2025;Referenz;Betrag\n"
    + "04.06.;RE-2025-0412;1190\n24.06.;ER-7781;-640",
    "currency names": "reference,amount,currency,value_date\nRE-2025-0412,1190,€,2025-06-04\n"
    "ER-7781,-640,EUR - Euro,2025-06-24",
    "the books' view, by the balance": "Date,Ref,Debit,Credit,Balance\n"
    "2025-06-04,RE-2025-0412,1190,,2190\n2025-06-24,ER-7781,,640,1550",
    "the bank's view, by the balance": "Date,Ref,Amount,Dr/Cr,Balance\n"
    "2025-06-04,RE-2025-0412,1190,CR,2190\n2025-06-24,ER-7781,640,DR,1550",
    "marks in plain words": "Date,Ref,Amount,Kind\n2025-06-04,RE-2025-0412,1190,Receipt\n"
    "2025-06-24,ER-7781,640,Payment",
    "marks that repeat the signs": case("dc.csv").replace("640.00", "-640.00"),
    "netsuite general ledger": "Account,Type,Date,Document Number,Debit,Credit,Balance\n"
    "1000 - Checking,,,,,,€100.00\n,Payment,6/4/2025,RE-2025-0412,€1190.00,,€1290.00\n"
    ",Bill Payment,6/24/2025,ER-7781,,€640.00,€650.00\nTotal - 1000 - Checking,,,,1190,640,650",
    "sap with a quote in its text": case("sap.txt").replace("Tarnwick ", '"Tarnwick'),
    "a value date on some rows": "Date,Value Date,Ref,Amount\n2025-06-04,,RE-2025-0412,1190\n"
    "2025-06-23,2025-06-24,ER-7781,-640",
    "valuta as the currency": "Datum;Ref;Bedrag;Valuta\n04.06.2025;RE-2025-0412;1190;EUR\n"
    "24.06.2025;ER-7781;-640;EUR",
    "a markdown table": "| Ref | Date | Amount |\n|---|---|---|\n"
    "| RE-2025-0412 | 2025-06-04 | 1190 |\n| ER-7781 | 2025-06-24 | -640 |",
}


@pytest.mark.parametrize("name", OTHER_EXPORTS)
def test_other_exports_of_the_same_two_rows(tmp_path, name):
    assert_read_right(saved(tmp_path, OTHER_EXPORTS[name]))


def pasted(path):
    """The exit status under each set of options that the refusal offers."""
    arguments = ["check", str(path), str(MONTH)]
    refusal = CliRunner().invoke(main, arguments)
    assert (refusal.exit_code, refusal.stdout) == (2, "")
    offers = re.findall(r"add: (.*)", refusal.stderr)
    return [CliRunner().invoke(main, arguments + shlex.split(each)).exit_code for each in offers]


@pytest.mark.parametrize("name", ["D/C", "Kz", "Type", "Status", "", "it's", "Notes"])
@pytest.mark.parametrize("marks", [("C", "D"), ("H", "S"), ("Credit", "Debit"), ("cr", "")])
def test_a_column_of_marks_is_never_passed_over(tmp_path, name, marks):
    text = case("dc.csv").replace(",C,", f",{marks[0]},").replace(",D,", f",{marks[1]},")
    assert pasted(saved(tmp_path, text.replace("D/C", name))) == [0, 1, 1]


def test_a_payment_marked_as_one_never_matches_a_credit(tmp_path):
    path = saved(tmp_path, "reference,amount,x,value_date\nRE-2025-0412,1190.00,D,2025-06-04")
    for columns in ({}, {"amount": "amount"}, {"credit": "amount"}):
        with pytest.raises(InputError, match="--money-out D"):
            check(path, MONTH, columns=columns)
    assert check(path, MONTH, money_out="D")["totals"] == {"AMOUNT_MISMATCH": 1}


def test_marks_of_any_language_can_be_named(tmp_path):
    text = case("dc.csv").replace(",C,", ",jóváírás,").replace(",D,", ",terhelés,")
    with pytest.raises(InputError, match=r"line 2: .*'jóváírás' is no mark.*--money-out MARK"):
        parse(saved(tmp_path, text))
    assert_read_right(saved(tmp_path, text.replace("D/C", "Strona")), money_out="terhelés")
    with pytest.raises(InputError, match="no column holds the mark 'X'"):
        parse(CASES / "month.csv", money_out="X")
    with pytest.raises(InputError, match="'Q' is no mark"):
        parse(saved(tmp_path, case("dc.csv") + "A,1,Q,EUR,2025-06-24"), money_out="D")


@pytest.mark.parametrize(
    ("text", "statuses"),
    [
        ("Date,Ref,Debit Amount,Credit Amount\n04.06.2025,RE-2025-0412,1190,", [0, 1]),
        ("Datum;Referenz;Soll;Haben;Saldo\n24.06.2025;ER-7781;640,00;;0", [1, 0]),
        ("Date,Ref,Amount,Debit,Credit\n24.06.2025,ER-7781,640,,640", [0, 1]),
        ("Datum;Referenz;Betrag\n04.06.2025;RE-2025-0412;1.190,00 S", [1, 0, 0]),
        (DATEV_HEAD + '640,00;"H";;;;;1200;1800;;2406;"ER-7781"', [0, 1]),
    ],
)
def test_a_direction_in_doubt_gives_the_options_to_paste(tmp_path, text, statuses):
    assert pasted(saved(tmp_path, text)) == statuses


def test_signs_that_disagree_with_the_marks_are_never_turned_in_silence(tmp_path):
    text = "Date,Ref,Amount,Kind\n2025-06-04,RE-2025-0412,1190,{}\n2025-06-24,ER-7781,-640,{}\n"
    for marks in (("D", "D"), ("out", "out")):
        with pytest.raises(InputError, match="line 2: the signs and the column 'Kind' disagree"):
            parse(saved(tmp_path, text.format(*marks)))
        assert_read_right(tmp_path / "file", columns={"direction": "-"})
    assert_read_right(saved(tmp_path, text.format("C", "C")))
    path = saved(tmp_path, text.format("Payment", "Expense") + "2025-06-24,X,5,Deposit")
    assert [each["amount"] for each in parse(path)["entries"]] == ["1190", "-640", "5"]


def test_a_products_export_has_its_marks_read_too(tmp_path):
    text = "Date,Type,Num,Amount,x\n2025-06-04,Payment,RE-2025-0412,1190,C"
    assert check(saved(tmp_path, text), MONTH)["totals"] == {"AMOUNT_MISMATCH": 1}


def test_a_negative_amount_turns_its_mark_round(tmp_path):
    path = saved(tmp_path, case("dc.csv") + "X,-5.00,D,EUR,2025-06-24")
    amounts = [each["amount"] for each in parse(path, money_out="D")["entries"]]
    assert amounts == ["1190.00", "-640.00", "5.00"]


def test_datevs_year_follows_its_batch_over_new_year(tmp_path):
    text = DATEV.replace("20250601;20250630", "20241201;20250131").replace("0406", "3112")
    days = [each["value_date"] for each in parse(saved(tmp_path, text))["entries"]]
    assert days == ["2024-12-31", "2025-06-24"]
    with pytest.raises(InputError, match=r"line 2: the value_date '0406' has no year"):
        parse(saved(tmp_path, DATEV.partition("\n")[2]))


def test_the_currency_is_the_statements_only_where_the_ledger_names_none(tmp_path):
    def first(text, **options):
        return check(saved(tmp_path, text), MONTH, **options)["results"][0]

    plain = "Date,Ref,Amount\n2025-06-04,RE-2025-0412,1190.00"
    assert first(plain)["compared"] == ["reference", "amount", "value_date"]
    assert "currency" in first(plain, currency="euro")["compared"]
    assert first(plain, currency="USD")["label"] == "AMOUNT_MISMATCH"
    unnamed = plain.replace("Amount", "Amount,Unit") + ",British Pound"
    for other in (plain.replace("Amount", "Amount (GBP)"), plain.replace("1190", "£1190"), unnamed):
        assert (first(other)["currency"], first(other)["label"]) == ("GBP", "AMOUNT_MISMATCH")
    with pytest.raises(InputError, match=r"several currencies are written '\$'"):
        first(plain.replace("1190", "$1190"))
    both = saved(tmp_path, mt940(line()) + mt940(currency="USD"), "both")
    with pytest.raises(InputError, match="give --currency or --account"):
        check(saved(tmp_path, plain), both)


def workbook(folder, sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for each in rows:
            sheet.append(each)
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


SHEET = [
    ["Bank account"],
    [],
    ["Date", "Reference", "Amount"],
    [datetime(2025, 6, 4), "RE-2025-0412", 1190.0000000000002],
    [datetime(2025, 6, 24, 9, 30), "ER-7781", -640],
    ["Total", None, 550],
]


def test_a_workbook(tmp_path):
    path = workbook(tmp_path, {"Notes": [["Made by accounts"]], "June": SHEET})
    assert_read_right(path)
    assert [each["line"] for each in check(path, MONTH)["results"]] == [4, 5]


def test_a_workbooks_numbers_are_what_was_typed(tmp_path):
    numbers = [0.1 + 0.2, 1190.1 - 1190, 1.234, 1234567890123.45, 19.99]
    path = workbook(tmp_path, {"A": [SHEET[2], *(["2025-06-04", 1001, n] for n in numbers)]})
    entries = parse(path, currency="EUR")["entries"]
    assert [each["amount"] for each in entries] == [
        *("0.30", "0.10", "1.234", "1234567890123.45", "19.99")
    ]
    assert entries[0]["references"] == ["1001"]
    with pytest.raises(InputError, match="rounded the reference"):
        parse(workbook(tmp_path, {"A": [SHEET[2], ["2025-06-04", 1.234567890123457e21, 1]]}))


def test_a_workbook_of_several_tables_needs_its_sheet_named(tmp_path):
    path = workbook(tmp_path, {"May": SHEET[:4], "June": SHEET})
    with pytest.raises(InputError, match="'May', 'June' each hold a table; choose with --sheet"):
        parse(path)
    with pytest.raises(InputError, match="there is no sheet 'July'"):
        parse(path, sheet="July")
    assert_read_right(path, sheet="June")


def pain(version, body="CstmrCdtTrfInitn", day="2025-06-24", bic="BIC", total="645.00"):
    def payment(reference, amount):
        return (
            f"<CdtTrfTxInf><PmtId><InstrId>I{amount}</InstrId><EndToEndId>{reference}</EndToEndId>"
            f'</PmtId><Amt><InstdAmt Ccy="EUR">{amount}</InstdAmt></Amt><CdtrAgt><FinInstnId>'
            f"<{bic}>CHARDEM0</{bic}></FinInstnId></CdtrAgt><Cdtr><Nm>Brellig Papier GmbH</Nm>"
            f"</Cdtr><CdtrAcct><Id><IBAN>{IBAN}</IBAN></Id></CdtrAcct></CdtTrfTxInf>"
        )

    return (
        f'<Document xmlns="urn:iso:std:iso:20022:tech:xsd:pain.001.001.{version}"><{body}><GrpHdr>'
        f"<MsgId>M1</MsgId><CreDtTm>2025-06-24T08:00:00</CreDtTm><NbOfTxs>2</NbOfTxs><CtrlSum>{total}"
        f"</CtrlSum></GrpHdr><PmtInf><PmtInfId>RUN1</PmtInfId><ReqdExctnDt>{day}</ReqdExctnDt>"
        f"{payment('ER-7781', '640')}{payment('ER-7782', '5')}</PmtInf></{body}></Document>"
    )


@pytest.mark.parametrize(
    "text",
    [
        pain("02", "pain.001.001.02"),
        pain("03"),
        pain("03", day="1999-01-01"),
        pain("03").replace("pain.001.001.03", "pain.001.003.03"),
        pain("09", day="<Dt>2025-06-24</Dt>", bic="BICFI"),
        pain("12", day="<DtTm>2025-06-24T10:00:00+02:00</DtTm>", bic="BICFI"),
    ],
    ids=range(6),
)
def test_pain_001_is_a_ledger(tmp_path, text):
    report = check(saved(tmp_path, text), MONTH)
    assert values(report["results"])[0] == BOOKED[1]
    assert (report["totals"], report["warnings"]) == ({"MISSING_MESSAGE": 1, "MATCH": 1}, [])
    assert report["results"][0]["not_compared"] == ["beneficiary_account", "counterparty"]
    rows = LedgerFile(tmp_path / "file", FileOptions()).rows(None)
    assert [(each["batch"], each["party_account"]) for each in rows] == [("RUN1", IBAN)] * 2
    assert rows[0]["id"] == "L0624-57ee4465" != rows[1]["id"]


def test_a_wrong_control_sum_is_reported(tmp_path):
    (warning,) = parse(saved(tmp_path, pain("03", total="700")))["warnings"]
    assert "control sum 700, but its payments make 645.00" in warning


def test_no_name_stands_for_two_columns():
    in_two = {"buchungstext", "verwendungszweck"}
    for kind in (PERIOD_LEDGER, STATEMENT):
        # A column of cheques' numbers holds references too.
        columns = [listed for column, listed in kind.names.items() if column != "cheque"]
        counts = Counter(name for listed in columns for name in set(listed))
        assert {name for name, count in counts.items() if count > 1} <= in_two


def test_counterparty_is_a_bank_or_else_the_partys_name(tmp_path):
    text = "Date,Reference,Amount,Counterparty\n2025-06-24,ER-7781,-640,"
    for cell, expected in (("CHARDEM0", (None, "CHARDEM0")), ("Nord AG", ("Nord AG", None))):
        (entry,) = parse(saved(tmp_path, text + cell))["entries"]
        assert (entry["beneficiary"], entry["counterparty"]) == expected
        assert period_rows(text + cell)[0]["party"] == expected[0]


def test_a_row_that_lost_its_amount_is_an_error_in_a_products_export_too(tmp_path):
    with pytest.raises(InputError, match="line 2: the row has no amount"):
        parse(saved(tmp_path, case("netsuite.csv").replace("1190.00", "")))


def test_the_rows_of_a_period():
    rows = period_rows(
        "id,reference,amount,currency,value_date,party,party_account,batch,discount,fx_rate\n"
        "L1,INV-1,-100,USD,2025-06-04,C,123,RUN,2,0.9200\nL2,,5,,2025-06-05,D,,,,\n"
        "L2,NONREF,1.234,KWD,2025-06-05,,,,,\n,,7,JPY,2025-06-05,,,,,"
    )
    assert list(rows[0].values()) == [
        *("L1", "INV-1", "-100.00", "USD", "2025-06-04", "C", "123", "RUN", "2.00", "0.92")
    ]
    assert [(each["id"][:6], each["reference"], each["amount"]) for each in rows[1:]] == [
        ("L0605-", None, "5"),
        ("L0605-", None, "1.234"),
        ("L0605-", None, "7"),
    ]
    with pytest.raises(InputError, match=r"line 2: .* is no day of the calendar"):
        period_rows("amount,value_date\n1,2025-02-30")


@pytest.mark.parametrize("column", range(10))
def test_the_short_way_reads_our_own_columns_as_the_long_way_does(column):
    def read(header, cells):
        try:
            return period_rows(f"{header}\n{','.join(cells)}\n")
        except InputError as error:
            return error.cause

    header = ",".join(PERIOD_COLUMNS)
    odd = ("", "x ", "NULL", "'1", "1.085", "-0", "1.2E+11", "EURO", "eur", "Opening balance", "D")
    for cell in odd:
        cells = ["L1", "", "-1.50", "EUR", "2025-06-04", "Nord", "1", "RUN", "0.10", "1.1"]
        cells[column] = cell
        assert read(header, cells) == read(header.upper(), cells), cell


def test_each_kind_of_ledger_understands_the_others_names(tmp_path):
    text = "reference,amount,value_date,{0},{0}_account\nER-7781,-640,2025-06-24,Nordwind,123"
    (row,) = period_rows(text.format("beneficiary"))
    assert (row["party"], row["party_account"]) == ("Nordwind", "123")
    report = check(saved(tmp_path, text.format("party")), MONTH)
    assert report["totals"] == {"BENEFICIARY_MISMATCH": 1}


def test_payment_messages_as_the_rows_of_a_period(tmp_path):
    rows = LedgerFile(saved(tmp_path, mt103() + MT300), FileOptions()).rows("EUR")
    assert values(rows) == [("PAY1", "-100.00", "EUR", "2025-03-11")] * 2
    assert rows[0]["party"] == "NORDWIND AG"
