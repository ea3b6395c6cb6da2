from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reconbench import InputError, parse
from reconbench.readers.file_options import FileOptions
from reconbench.readers.tables.ledgers import read_ledger_table
from tests.verifier.wire import HEADER, saved

CLEAN = """reference,amount,currency,value_date,beneficiary,fx_rate
A1,-1234.50,EUR,2025-03-04,"Müller, Söhne",
A2,1000.00,USD,2025-03-25,,1.085
"""
SEMICOLONS = """Reference;Amount;Currency;Value Date;Beneficiary;FX-Rate
A1;-1.234,50;EUR;04.03.2025;Müller, Söhne;
A2;1.000;USD;25.03.2025;;1,085
"""
SAME_TABLE = {
    "semicolons": SEMICOLONS,
    "windows": SEMICOLONS.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": SEMICOLONS.replace("\n", "\r"),
    "unicode text": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "pipes": SEMICOLONS.replace(";", "|"),
    "separator hint": ("sep=;\n" + SEMICOLONS).encode("utf-8-sig"),
    "title and empty rows": "Payments, March;;\n\n" + SEMICOLONS.replace("\n", "\n;;;;;\n\n"),
    "header again": SEMICOLONS.replace("A2", SEMICOLONS.split("\n")[0] + "\nA2"),
    "trailing delimiters": SEMICOLONS.replace("\n", ";;\n"),
    "short row": CLEAN.replace('",\n', '"\n'),
    "spaces": CLEAN.replace(",-", ", -").replace(',"', ', "').replace(",amount", " , amount"),
    "thousands": CLEAN.replace("-1234.50", '"-1,234.50"').replace("1000.00", '"1,000"'),
    "kept as text": CLEAN.replace("A1", '"=""A1"""'),
    "text after a quote": '"March" report\n' + CLEAN.replace('Söhne",', 'Sö"hne ,'),
    "null": CLEAN.replace('",\n', '",NULL\n'),
    "other order": "FX_RATE,beneficiary,value_date,currency,amount,reference\n"
    ',"Müller, Söhne",3/4/2025,eur,-1234.5,A1\n1.085,,3/25/2025,usd,1000,A2',
}


@pytest.mark.parametrize("name", SAME_TABLE)
def test_the_same_ledger_as_people_save_it(tmp_path, name):
    clean = parse(saved(tmp_path, CLEAN))["entries"]
    assert [(each["amount"], each["fx_rate"]) for each in clean] == [
        ("-1234.50", None),
        ("1000.00", "1.085"),
    ]
    parsed = parse(saved(tmp_path, SAME_TABLE[name]))
    assert (parsed["entries"], parsed["warnings"]) == (clean, [])


def column(key, *cells, **options):
    usual = {"reference": "A", "amount": "1", "currency": "EUR", "value_date": "2025-03-04"}
    rows = [{**usual, key: cell} for cell in cells]
    text = "\n".join(map(";".join, [rows[0], *(each.values() for each in rows)]))
    return [
        each[key] for each in read_ledger_table(text, FileOptions(**options)).messages[0].records
    ]


@pytest.mark.parametrize(
    "cell",
    [
        *("-1 234,5", "-1\u00a0234,50", "-1'234.50", "(1,234.50)", "1.234,50-", "\u22121234.5"),
        *("-€1,234.50", "-1.234,50 €", "EUR -1234.50", "1,234.50 DR", "-1.2345E+03"),
        *("kr. -1.234,50", "-1 234,50 zł", "Fr. -1'234.50", "1,234.50 Dr."),
    ],
)
def test_spellings_of_an_amount(cell):
    assert column("amount", cell) == ["-1234.50"]


def test_a_dash_in_place_of_the_cents_is_no_minus():
    cells = "12,-", "1'234.\u2013", "-12,--", "€ 1.234,-", "12-"
    assert column("amount", *cells) == ["12.00", "1234.00", "-12.00", "1234.00", "-12.00"]


@pytest.mark.parametrize("cell", ["1,23,4", "1.2.3", "--5", "5 USD", "5k", "1.2E+07", "NaN", "-"])
def test_what_is_no_amount(cell):
    with pytest.raises(InputError, match=r"line 2: the amount .* is not a number"):
        column("amount", cell)


def test_an_ambiguous_amount_is_settled_by_its_column_or_by_the_option():
    with pytest.raises(InputError, match=r"line 3: .*1\.234 or 1234\. .* --decimal point"):
        column("amount", "5", "1,234")
    assert column("amount", "5.5", "1,234")[1] == "1234.00"
    assert column("amount", "5,5", "1,234")[1] == "1.234"
    assert column("amount", "1,234", decimal="point") == ["1234.00"]
    assert column("amount", "1,234", decimal="comma") == ["1.234"]
    with pytest.raises(InputError, match="ambiguous"):
        column("amount", "5.5", "5,5", "1,234")
    with pytest.raises(InputError, match="--decimal"):
        column("amount", "5.5", decimal="comma")


def test_the_amounts_never_make_a_rate_a_thousand_times_larger(tmp_path):
    with pytest.raises(InputError, match=r"the fx_rate '1\.085' is ambiguous"):
        parse(saved(tmp_path, SEMICOLONS.replace("1,085", "1.085")))


def test_the_layout_of_a_task_has_decimal_points(tmp_path):
    path = saved(tmp_path, f"{HEADER}\nA,-123.456,EUR,2025-02-30,,,,1.085")
    (entry,) = parse(path)["entries"]
    assert (entry["amount"], entry["value_date"]) == ("-123.456", "2025-02-30")
    with pytest.raises(InputError, match="--decimal"):
        parse(saved(tmp_path, f'{HEADER}\nA,"-1,234",EUR,2025-03-04'))


@pytest.mark.parametrize(
    "cell",
    [
        *("2025/3/4", "20250304", "04.03.2025", "4.3.25", "2025-03-04 00:00:00", "45720"),
        *("2025-03-04T23:30:00-05:00", "4 Mar 2025", "04-MAR-25", "Tuesday, March 4th, 2025"),
        *("4. März 2025", "mardi 4 mars 2025"),
    ],
)
def test_spellings_of_a_date(cell):
    assert column("value_date", cell) == ["2025-03-04"]


def test_an_ambiguous_date_is_settled_by_its_column_or_by_the_option():
    with pytest.raises(InputError, match=r"line 3: .*03/04/2025.* --date-order dmy or"):
        column("value_date", "04/04/2025", "03/04/2025")
    assert column("value_date", "03/04/2025", "13/04/2025")[0] == "2025-04-03"
    assert column("value_date", "03/04/2025", "04/13/2025")[0] == "2025-03-04"
    assert column("value_date", "03/04/2025", date_order="mdy") == ["2025-03-04"]
    assert column("value_date", "25/04/03", date_order="ymd") == ["2025-04-03"]
    with pytest.raises(InputError, match=r"line 3: .* another order"):
        column("value_date", "13/04/2025", "04/13/2025")


def test_an_impossible_date_stays_as_written_and_other_text_is_refused():
    assert column("value_date", "31/04/2025", "13/13/2025") == ["31/04/2025", "13/13/2025"]
    with pytest.raises(InputError, match="line 2: the value_date 'soon' is not a date"):
        column("value_date", "soon")


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.decimals(-(10**12), 10**12, places=2).filter(bool),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.dates(date(1990, 1, 1), date(2060, 1, 1)),
    st.sampled_from([("%d/%m/%Y", "dmy"), ("%m-%d-%y", "mdy"), ("%Y%m%d", None)]),
)
def test_what_is_written_reads_back(amount, marks, day, spelling):
    written = f"{amount:,.2f}".translate(str.maketrans(",.", marks))
    assert Decimal(*column("amount", written)) == amount
    pattern, order = spelling
    assert column("value_date", day.strftime(pattern), date_order=order) == [day.isoformat()]


def test_columns_of_other_names_are_mapped(tmp_path):
    path = saved(tmp_path, "Nr;Wieviel;currency;value_date;Wer\nA;5,00;EUR;2025-03-04;Nord")
    with pytest.raises(InputError, match=r"no column amount.*--column amount=NAME"):
        parse(path)
    mapped = {"reference": "nr", "amount": "Wieviel"}
    assert parse(path, columns=mapped)["warnings"] == [
        "line 1: columns not used: 'Wer'; --column maps one"
    ]
    (entry,) = parse(path, columns={**mapped, "beneficiary": "Wer"})["entries"]
    assert (entry["references"], entry["amount"], entry["beneficiary"]) == (["A"], "5.00", "Nord")
    with pytest.raises(InputError, match="no column Konto"):
        parse(path, columns={**mapped, "beneficiary_account": "Konto"})
    with pytest.raises(InputError, match="'payee' is none of"):
        parse(path, columns={"payee": "Wer"})


def sides(*rows, **columns):
    text = "reference;Out;In;currency;value_date\n"
    text += "".join(f"A;{row};EUR;2025-03-04\n" for row in rows) + ";9,00;9,00;;"
    reading = read_ledger_table(text, FileOptions({"debit": "Out", "credit": "In", **columns}))
    assert str(reading.warnings[0]) == f"line {len(rows) + 2}: a row of totals is left out"
    return [record["amount"] for record in reading.messages[0].records]


def test_debit_and_credit_columns_make_one_signed_amount():
    assert sides("1.234;", ";5,5", "0,00;7", "8;€ -") == ["-1234.00", "5.50", "7.00", "-8.00"]
    assert sides("-1;", "(2);0", "0;3") == ["-1.00", "-2.00", "3.00"]
    assert sides("1;", "-2;", ";-3") == ["-1.00", "2.00", "-3.00"]


@pytest.mark.parametrize(
    ("row", "columns", "cause"),
    [
        ("1;2", {}, "line 2: the row has both a debit and a credit"),
        (";", {}, "line 2: the row has no amount"),
        ("x;", {}, "line 2: the debit 'x' is not a number"),
        ("1;", {"amount": "Sum"}, "either amount, or debit and credit"),
        ("1;", {"credit": "out"}, "mapped twice"),
    ],
)
def test_what_is_wrong_with_debit_and_credit_columns(row, columns, cause):
    with pytest.raises(InputError, match=cause):
        sides(row, **columns)


def test_debit_and_credit_are_never_guessed_from_their_names(tmp_path):
    path = saved(tmp_path, "reference,debit,credit,currency,value_date\nA,5,,EUR,2025-03-04")
    with pytest.raises(InputError, match="add: --column debit=credit --column credit=debit"):
        parse(path)


@pytest.mark.parametrize(
    "footer",
    [
        *("Total,-234.50,,", ",-234.50", ",-234.50,EUR", ",-234.50,EUR,Total", ",5,,,Subtotal"),
        *("Zwischensumme,5,,", "Closing balance,5,EUR,", "Printed by accounts"),
    ],
)
def test_a_footer_is_left_out_with_a_warning(tmp_path, footer):
    parsed = parse(saved(tmp_path, CLEAN + footer))
    assert len(parsed["entries"]) == 2
    assert [warning[:7] for warning in parsed["warnings"]] == ["line 4:"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("1000.00", "", "line 3: the row has no amount"),
        ('2025-03-04,"Müller', ',"Total', "line 2: the row has no value_date"),
        ("1000.00", "1000,00", "line 3: 7 cells under 6 columns"),
        ('Söhne"', "Söhne", "line 2: the CSV can't be read"),
        ("A2", "1.23457E+11", "line 3: a spreadsheet has rounded the reference"),
        ("beneficiary", "Amount", "line 1: the header has the column 'Amount' twice"),
    ],
)
def test_a_bad_row_is_an_error_with_its_line(tmp_path, old, new, cause):
    with pytest.raises(InputError, match=cause):
        parse(saved(tmp_path, CLEAN.replace(old, new)))
