import io
import json
import os
import zipfile

import pytest
from click.testing import CliRunner

from reconbench import InputError, check, parse
from reconbench.bank_files.books import read_books
from reconbench.bank_files.ledgers import LedgerFile
from reconbench.cli import main
from reconbench.readers import input_files
from tests.readers.test_ledger_exports import CASES, pain, workbook
from tests.verifier.wire import IBAN, OTHER_IBAN, camt, line, ntry, row, saved


def day(number, opening=None, account=IBAN, date=None, numbered=None):
    """The statement of a day in March, on which 100 is paid."""
    opening = 1100 - 100 * number if opening is None else opening
    date = date or f"2503{10 + number}"
    return (
        f":20:ST{number}\n:25:{account}\n:28C:{numbered or number}\n:60F:C{date}EUR{opening},00\n"
        f"{line(ref=f'PAY{number}', bank=None, day=date)}\n:62F:C{date}EUR{opening - 100},00\n-\n"
    )


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def folder(tmp_path, files):
    (tmp_path / "in").mkdir()
    for name, content in files.items():
        saved(tmp_path / "in", content, name)
    return "in"


def read(tmp_path, *texts, **options):
    """The references in the order read, and the warnings."""
    files = {f"{at}.sta": text for at, text in enumerate(texts)}
    parsed = parse(folder(tmp_path, files), **options)
    return [each["references"][0] for each in parsed["entries"]], parsed["warnings"]


FILES = {"a.sta": day(3), "b.sta": day(1), "c.sta": day(2)}


@pytest.mark.parametrize("form", ["files", "folder", "zip", "zip in a zip"])
def test_statements_are_read_in_the_order_of_what_they_say(tmp_path, form):
    given = {
        "files": lambda: [str(saved(tmp_path, text, name)) for name, text in FILES.items()],
        "folder": lambda: [folder(tmp_path, FILES)],
        "zip": lambda: [str(saved(tmp_path, zipped(FILES)))],
        "zip in a zip": lambda: [str(saved(tmp_path, zipped({"d/": "", "d/x": zipped(FILES)})))],
    }[form]()
    parsed = parse(given)
    assert [each["file"][-5:] for each in parsed["messages"]] == ["b.sta", "c.sta", "a.sta"]
    assert parsed["warnings"] == []
    assert json.loads(CliRunner().invoke(main, ["parse", *given, "--json"]).stdout) == parsed
    ledger = saved(tmp_path, row(reference="PAY2", value_date="2025-03-12"), "ledger")
    report = check(ledger, given)
    assert [each["file"][-5:] for each in report["unclaimed"]] == ["b.sta", "a.sta"]
    command = ["check", str(ledger), *given]
    assert json.loads(CliRunner().invoke(main, [*command, "--json"]).stdout) == report
    assert "MATCH  c.sta:5" in CliRunner().invoke(main, command).stdout


def test_where_days_and_numbers_tie_the_balances_give_the_order(tmp_path):
    texts = [day(number, date="250311", numbered="1") for number in (2, 3, 1)]
    assert read(tmp_path, *texts) == (["PAY1", "PAY2", "PAY3"], [])


@pytest.mark.parametrize(
    ("second", "words"),
    [
        (day(3), ["the opening balance is 800.00, but", "3 comes after 1"]),
        (day(3, opening=900), ["3 comes after 1"]),
        (day(2, opening=901), ["closes at 900.00 (in/0.sta, line 1)"]),
        (day(2, account=f"37040044/0{IBAN[-9:]}", opening=901), ["closes at 900.00"]),
        (day(5, account=OTHER_IBAN), []),
    ],
)
def test_a_break_in_an_accounts_run_is_reported(tmp_path, second, words):
    _, warnings = read(tmp_path, day(1), second)
    assert len(warnings) == len(words)
    for warning, expected in zip(warnings, words, strict=True):
        assert warning.startswith("in/1.sta, line 1: ") and expected in warning


def test_numbers_start_again_in_a_new_year(tmp_path):
    texts = day(2, date="250102", numbered="1"), day(1, date="241231", numbered="252")
    assert read(tmp_path, *texts) == (["PAY1", "PAY2"], [])


def test_pages_may_lie_in_files_of_their_own(tmp_path):
    first = day(1, numbered="7/1").replace("62F", "62M")
    second = day(2, numbered="7/2", date="250311").replace("60F", "60M")
    assert read(tmp_path, second, first) == (["PAY1", "PAY2"], [])


def test_a_statement_given_twice_counts_once(tmp_path):
    assert read(tmp_path, day(1), day(2), day(1).replace("ST1", "COPY")) == (
        ["PAY1", "PAY2"],
        ["in/2.sta, line 1: this repeats in/0.sta, line 1, so it is left out"],
    )
    ledger = saved(tmp_path, row(), "ledger")
    for given in (["in/0.sta", "in/0.sta"], saved(tmp_path, day(1) * 2)):
        report = check(ledger, given)
        assert (report["totals"], len(report["warnings"])) == ({"MATCH": 1}, 1)
    assert len(parse(["in/0.sta", "in/0.sta"])["entries"]) == 1


def test_a_statement_given_in_two_formats_counts_once(tmp_path):
    balances = "".join(
        f'<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp><Amt Ccy="EUR">{amount}</Amt>'
        "<CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-03-11</Dt></Dt></Bal>"
        for code, amount in (("OPBD", 1000), ("CLBD", 900))
    )
    references, (warning,) = read(tmp_path, day(1), camt(balances, ntry()))
    assert references == ["PAY1"] and "repeats" in warning


def test_a_second_statement_that_says_something_else_is_kept(tmp_path):
    references, (warning,) = read(tmp_path, day(1), day(1).replace("PAY1", "PAY9"))
    assert sorted(references) == ["PAY1", "PAY9"] and "two overlap" in warning


def test_files_that_are_no_statements_are_named(tmp_path):
    others = {
        "advice.pdf": b"%PDF-1.7",
        "empty": "",
        "ledger.csv": row(),
        "notes.txt": "Sent by the bank",
        "copy.csv": (CASES / "bank.csv").read_bytes(),
        "payments.xml": pain("03"),
        "x.ofx": "OFXHEADER:100\n<OFX>",
    }
    report = check("in/ledger.csv", folder(tmp_path, {"1.sta": day(1), "._1.sta": b"\0", **others}))
    named = sorted(each.partition(" is left out: ")[0] for each in report["warnings"])
    assert named == sorted(os.path.join("in", name) for name in others)
    assert (report["totals"], report["unclaimed"]) == ({"MATCH": 1}, [])
    os.remove("in/1.sta")
    os.remove("in/copy.csv")
    with pytest.raises(InputError, match=r"(?s)found no statement.*advice\.pdf"):
        check("in/ledger.csv", "in")


@pytest.mark.posix
def test_a_pipe_or_a_loop_in_a_folder_is_named_and_never_opened(tmp_path):
    folder(tmp_path, {"1.sta": day(1)})
    os.mkfifo("in/pipe")
    os.symlink(".", "in/loop")
    assert len(parse("in")["warnings"]) == 2


@pytest.mark.parametrize("broken", [day(2).replace("D100,00", "X"), camt(ntry())[:400]])
def test_a_broken_statement_among_others_stops_the_command(tmp_path, broken):
    with pytest.raises(InputError, match=r"file/2\.sta, line"):
        parse(saved(tmp_path, zipped({"1.sta": day(1), "2.sta": broken})))


def test_limits_count_the_bytes_that_are_really_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(input_files, "MOST_UNPACKED", 2**20)
    monkeypatch.setattr(input_files, "MOST_FILES", 5)
    half = " " * 2**19 + day(1)
    honest = zipped({"1": half + half})
    size = len(half + half).to_bytes(4, "little")
    deep = day(1)
    for _ in range(4):
        deep = zipped({"x": deep})
    for data, cause in [
        (honest, "unpacks to more than the limit of 1 MiB"),
        (honest.replace(size, (10).to_bytes(4, "little")), "can't be unpacked"),
        (zipped({"1": zipped({"a": half}), "2": zipped({"b": half})}), "unpacks to more"),
        (zipped({"xl/workbook.xml": half + half}), "unpacks to more"),
        (zipped({"xl/workbook.xml": "<a"}), "the workbook can't be read"),
        (zipped(dict.fromkeys("abcdef", day(1))), "more files than the limit of 5"),
        (deep, "nested deeper than the limit of 3"),
        (zipped({"1": day(1)}, zipfile.ZIP_BZIP2), "not packed with Deflate"),
        (honest[:-30], "the ZIP archive can't be read"),
        (zipped({}), "found no statement"),
    ]:
        with pytest.raises(InputError, match=cause):
            parse(saved(tmp_path, data))


def test_one_account_can_be_picked(tmp_path):
    texts = day(1), day(2, account=OTHER_IBAN), day(3, account=OTHER_IBAN).replace("EUR", "USD")
    assert read(tmp_path, *texts, account="de89 3704 0044 0532 0130 00")[0] == ["PAY1"]
    with pytest.raises(InputError, match=f"--account {IBAN}, --account '{OTHER_IBAN} EUR', "):
        read_books(saved(tmp_path, row()), "in", {}, LedgerFile.rows, one_account=True)
    for account in (f"{OTHER_IBAN} USD", "5432 USD", "USD"):
        found = read_books(
            "file", "in", {"account": account}, LedgerFile.rows, one_account=True
        ).bank
        assert ([each.reference for each in found.messages], found.currencies) == (["ST3"], ["USD"])
    with pytest.raises(InputError, match=f"no statement is of the account '9999'; .*{IBAN}"):
        parse("in", account="9999")


BANK_TABLES = {
    "balance": "Date,Description,Amount,Balance\n2025-03-11,TO NORDWIND PAY1,-100.00,900.00",
    "newest first, in two columns": "Transaction Date,Transaction Description,Debit Amount,"
    "Credit Amount,Balance\n13/03/2025,OTHER,,5.00,905.00\n11/03/2025,PAY1,100.00,,900.00",
    "marks": "Booking date;Amount;D/C;Details\n11.03.2025;100,00;D;PAY1",
    "savings bank": "Auftragskonto;Buchungstag;Valutadatum;Buchungstext;Verwendungszweck;"
    "Kundenreferenz (End-to-End);Beguenstigter/Zahlungspflichtiger;Betrag;Waehrung;Info\n"
    f"{IBAN};12.03.25;12.03.25;UEBERWEISUNG;;PAY1;Nordwind AG;-100,00;EUR;Umsatz vorgemerkt\n"
    f"{IBAN};11.03.25;11.03.25;ENTGELT;PAY1;;;-2,00;EUR;Umsatz gebucht\n"
    f"{IBAN};10.03.25;11.03.25;UEBERWEISUNG;;PAY1;Nordwind AG;-100,00;EUR;Umsatz gebucht",
    "titles and a footer": '"Umsätze";"Zeitraum: 01.03.2025 - 31.03.2025"\n\n"Buchungstag";'
    '"Wertstellung (Valuta)";"Vorgang";"Buchungstext";"Umsatz in EUR";\n"offen";"--";"Karte";"X";'
    '"-1,00";\n"11.03.2025";"11.03.2025";"Übertrag";"Gebühr PAY1";"-100,00";\n\n'
    '"Alter Kontostand";"1.000,00 EUR";',
}


@pytest.mark.parametrize("name", BANK_TABLES)
def test_a_banks_table_is_a_statement(tmp_path, name):
    table = saved(tmp_path, BANK_TABLES[name])
    report = check(saved(tmp_path, row(), "ledger"), table)
    assert report["totals"] == {"MATCH": 1}
    assert not any("add up" in each for each in report["warnings"])
    assert check(saved(tmp_path, row(amount="100"), "ledger"), table)["totals"] != {"MATCH": 1}
    assert parse(table)["messages"][0]["type"] == "CSV"


@pytest.mark.parametrize("step", [1, -1])
def test_a_large_table_read_in_parts_is_the_table_read_whole(tmp_path, monkeypatch, step):
    rows = [f"{day:02}/03/2025,PAY{day},-1.00,{100 - day}.00" for day in range(1, 21)]
    path = saved(tmp_path, "\n".join(["March", "Date,Description,Amount,Balance", *rows[::step]]))
    whole = parse(path)
    (message,) = whole["messages"]
    assert [message[key] for key in ("opening_balance", "closing_balance", "adds_up")] == [
        *("100.00", "80.00", True)
    ]
    assert [each["value_date"] for each in whole["entries"]][:2] == ["2025-03-01", "2025-03-02"]
    monkeypatch.setattr("reconbench.readers.tables.table.ROWS_IN_A_PART", 3)
    monkeypatch.setattr("reconbench.readers.tables.statements.LARGE_TEXT", 0)
    assert parse(path) == whole
    ledger = saved(tmp_path, row(reference="PAY11", amount="-1"), "ledger")
    assert check(ledger, path)["totals"] == {"MATCH": 1}


def test_a_banks_table_in_a_workbook(tmp_path):
    rows = [each.split(",") for each in BANK_TABLES["balance"].splitlines()]
    book = workbook(tmp_path, {"February": rows[:1], "March": rows})
    assert check(saved(tmp_path, row()), book, sheet="March")["totals"] == {"MATCH": 1}


def test_a_row_lost_from_a_banks_table_shows_in_its_balances(tmp_path):
    text = BANK_TABLES["balance"] + "\n2025-03-12,OTHER,-1.00,800.00"
    assert "the balances do not add up" in parse(saved(tmp_path, text))["warnings"][0]


def test_a_banks_table_has_options_of_its_own(tmp_path):
    ledger, table = (
        saved(tmp_path, row(), "ledger"),
        saved(tmp_path, "Dag,Bel,Memo\n03/11/2025,-100,PAY1"),
    )
    with pytest.raises(InputError, match="--statement-column amount=NAME"):
        check(ledger, table)
    columns = {"amount": "Bel", "value_date": "Dag"}
    with pytest.raises(InputError, match="--statement-date-order mdy"):
        check(ledger, table, statement_columns=columns)
    for order in ({"date_order": "mdy"}, {"date_order": "dmy", "statement_date_order": "mdy"}):
        (result,) = check(ledger, table, statement_columns=columns, **order)["results"]
        assert (result["label"], result["not_compared"]) == ("MATCH", ["currency"])


@pytest.mark.parametrize(
    ("ledger", "statement"),
    [
        *(("month.sta", name) for name in ("month.csv", "xero.csv", "dc.csv", "datev.csv")),
        ("bank.csv", "month.csv"),
        ("bank.csv", "month.sta"),
        ("qbo.csv", "netsuite.csv"),
        (".", "month.sta"),
    ],
)
def test_a_refusal_suggests_swapped_arguments(ledger, statement):
    with pytest.raises(InputError, match="Are the arguments swapped"):
        check(CASES / ledger, CASES / statement, encoding="cp1252")


def test_a_ledger_is_never_checked_against_itself_or_its_copy(tmp_path):
    text = "Date,Reference,Description,Amount\n2025-03-11,PAY1,Paper,-100.00"
    ledger = saved(tmp_path, text, "ledger")
    for statement in (ledger, saved(tmp_path, text), folder(tmp_path, {"copy.csv": text})):
        with pytest.raises(InputError, match="the ledger itself"):
            check(ledger, statement)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("OFX", "OFXHEADER:100\nDATA:OFXSGML\n\n<OFX><SIGNONMSGSRSV1>"),
        ("OFX", '<?xml version="1.0"?>\n<?OFX OFXHEADER="200"?>\n<OFX></OFX>'),
        ("BAI2", "01,BANK,US,250311,0800,1,80,,2/\n02,US,BANK,1,250310,,USD,2/\n03,1,USD/"),
        ("QIF", "!Type:Bank\nD03/11/2025\nT-100.00\n^"),
        ("CODA", "0000011032572505        00000001".ljust(127) + "2\n10001"),
        ("Norma 43", "11" + "00491500" + "0123456789" + "250301250331" + "2" + "0" * 14 + "9783"),
        ("pain.008", pain("02", "CstmrDrctDbtInitn").replace("pain.001", "pain.008")),
        ("HTML", "<html><table><tr><td>Date"),
    ],
)
def test_a_format_that_is_not_read_is_named(tmp_path, name, text):
    with pytest.raises(InputError, match=name):
        check(saved(tmp_path, row(), "ledger"), saved(tmp_path, text))


@pytest.mark.parametrize(
    "wrong",
    [
        *({"ledger": value} for value in (None, 3, b"x", ["x"], "\0")),
        *({"statement": value} for value in (None, 3, b"x", [], [3], {"a": 1})),
        *({"policy": value} for value in (3, ["x"], False)),
        *({"columns": value} for value in ("amount=x", {"amount": 3}, {1: "x"})),
        *(
            {key: 3}
            for key in ("decimal", "date_order", "encoding", "currency", "account", "sheet")
        ),
        {"currency": "XYZ"},
    ],
    ids=str,
)
def test_a_wrong_type_is_an_input_error(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        check(**{"ledger": CASES / "month.csv", "statement": CASES / "month.sta", **wrong})
