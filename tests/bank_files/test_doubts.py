"""Whatever may hide money rules out an all-clear, in both commands and in every report."""

import csv
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from reconbench import check, reconcile
from reconbench.cli import main
from reconbench.readers.records import MOST_WARNINGS, FileWarning, WarningKind, add_warning
from tests.bank_files.test_overlaps import advice, interim
from tests.bank_files.test_statement_files import day, folder, in_scratch  # noqa: F401
from tests.verifier.wire import camt, charges, line, mt940, ntry, row, transaction

PAID = mt940(line())
TABLE = "Date,Bank Reference,Description,Amount,Currency\n"
IN_TABLE = "2025-03-11,B1,PAY1,-100.00,EUR\n"
TWO_ROWS = row() + "PAY3,-100.00,EUR,2025-03-13,,,,\n"
FEE = line(amount="1,", kind="NCHG", ref="NONREF", bank="F1")
TO_NORDWIND = "/BENM//NAME/NORDWIND AG"

# The words of the doubt, the statements, and the ledger if it is not one row that they pay.
OF_BOTH = {
    "short": ("do not add up", [mt940(line(), closing="800,00")]),
    "cut off": ("no closing balance", [PAID.partition(":62F:")[0]]),
    "gap": ("is missing", [day(1), day(3)], TWO_ROWS),
    "gap that cancels": ("do not chain", [day(1), day(3, opening=900)], TWO_ROWS),
    "lost page": ("page after", [PAID.replace(":62F:", ":62M:")]),
    "other file": ("is left out", [PAID, "OFXHEADER:100\n<OFX>"]),
    "lost tag": ("has no :61:", [mt940(line(), ":86:X\n250311D0,00NTRFPAY2")]),
    "twins, no balance": ("no balance shows", [TABLE + IN_TABLE * 2]),
    "unknown status": ("not known", [f"{TABLE[:-1]},Status\n{IN_TABLE[:-1]},Xyz\n"]),
    "advice": ("does not book", [mt940(closing="1000,00"), advice()]),
    "pending return": ("may be a return", [mt940(line(), line("EC", bank="B2"))]),
    "month without a table": (
        "may be missing",
        [TABLE + "2025-01-31,B0,PAY0,-5.00,EUR\n", TABLE + IN_TABLE],
        row() + "PAY0,-5.00,EUR,2025-01-31,,,,\n",
    ),
}
OF_CHECK = {
    "one entry, two records": ("2 ledger records", [PAID], row() + row().partition("\n")[2]),
    "declared charges": (
        "out of all proportion",
        [camt(ntry(transaction(), amount="900.00", charges=charges("800.00")))],
    ),
    "fee line": (
        "out of all proportion",
        [mt940(line(), line(amount="800,", kind="NCHG", bank="B2"), closing="100,00")],
    ),
    "another party in the text": (
        "text names 'DUNMARROW FUEL",
        [TABLE + "2025-03-11,B1,DUNMARROW FUEL PAY1,-100.00,EUR\n2025-03-11,B2,PAY2,-7.00,EUR\n"],
        row(beneficiary="Pellworth Stationers") + "PAY2,-7.00,EUR,2025-03-11,Dunmarrow Fuel,,,\n",
    ),
    "paid again": (
        "a second time",
        [mt940(line(), line(ref="NONREF", bank="B2", text=TO_NORDWIND), closing="800,00")],
        row(beneficiary="Nordwind AG"),
    ),
    "paid again in lower case": (
        "a second time",
        [mt940(line(), line(ref="pay1", bank="B2"), closing="800,00")],
    ),
}
OF_RECONCILE = {
    "no rate": ("fx_rate", [PAID], row() + "PAY2,-9.00,USD,2025-03-11,,,,\n"),
    "next month": ("every row", [mt940(FEE, closing="999,00")], row(value_date="2025-04-11")),
    "advised later": ("no statement", [day(1), interim(line(ref="PAY3", day="250313"))], TWO_ROWS),
    "floor": ("its floor", [interim(line()).replace("EUR0,", "EUR50,")]),
    "interim repeats": (
        "no balance shows",
        [interim(line(bank=None)), interim(line(bank=None), FEE, number=2)],
        row() + row().partition("\n")[2],
    ),
}
HONEST = {
    "resent": [mt940(line(), line())],
    "resent in the next statement": [
        PAID,
        day(2).replace(line(ref="PAY2", bank=None, day="250312"), line()).replace("800", "900"),
    ],
    "resent advice": [camt(ntry(), ntry())],
    "numbered by the day": [
        PAID,
        ":20:S\n:25:{}\n:28C:4/1\n:60F:C250311EUR900,\n:62F:C250314EUR900,\n".format(
            PAID.split(":25:")[1].split()[0]
        ),
    ],
    "the ledger beside it": [PAID, row()],
    "pending": [mt940(line(), line("ED", ref="PAY2", bank="B2"))],
    "a usual fee": [mt940(line(), line(amount="5,", kind="NCHG", bank="B2"), closing="895,00")],
}


def written(tmp_path, texts, ledger=None):
    Path("ledger.csv").write_text(ledger or row(), encoding="utf-8")
    return "ledger.csv", str(folder(tmp_path, {f"{n}.txt": text for n, text in enumerate(texts)}))


@pytest.mark.parametrize(
    ("command", "name"),
    [("check", name) for name in OF_BOTH | OF_CHECK]
    + [("reconcile", name) for name in OF_BOTH | OF_RECONCILE],
)
def test_a_doubt_alone_fails_the_command_and_stands_in_every_report(tmp_path, command, name):
    words, *books = (OF_BOTH | OF_CHECK | OF_RECONCILE)[name]
    arguments = [command, *written(tmp_path, *books)]
    page = ["--html", "page.html"] * (command == "reconcile")
    text = CliRunner().invoke(main, [*arguments, "--csv", "out.csv", *page])
    report = json.loads(CliRunner().invoke(main, [*arguments, "--json"]).stdout)
    assert (text.exit_code, report["ok"]) == (1, False)
    assert report["summary"]["attention"] == 0 if page else list(report["totals"]) == ["MATCH"]
    assert words in " ".join(report["doubts"]) and words in text.stdout
    assert "Nothing needs" not in text.stdout
    records = csv.reader(Path("out.csv").read_text("utf-8").splitlines())
    assert any("DOUBT" in record and words in " ".join(record) for record in records)
    assert not page or words in Path("page.html").read_text("utf-8").partition('id="doubts"')[2]


@pytest.mark.parametrize("function", [check, reconcile])
@pytest.mark.parametrize("name", HONEST)
def test_honest_books_pass(tmp_path, function, name):
    report = function(*written(tmp_path, HONEST[name]))
    assert (report["doubts"], report["ok"]) == ([], True)


def test_a_fault_in_an_account_that_is_not_asked_for_is_no_doubt(tmp_path):
    other = day(2, account="99990001").replace("D100", "D7")
    files = written(tmp_path, [PAID, other])
    assert not check(*files)["ok"] and check(*files, account=PAID.split(":25:")[1].split()[0])["ok"]


@pytest.mark.parametrize(
    "texts",
    [
        [mt940(line(), line(), closing="800,00")],
        [PAID, day(2).replace(line(ref="PAY2", bank=None, day="250312"), line())],
        [f"{TABLE[:-1]},Balance\n{IN_TABLE[:-1]},900.00\n{IN_TABLE[:-1]},800.00\n"],
    ],
)
def test_an_entry_that_the_balances_count_twice_is_a_duplicate(tmp_path, texts):
    files = written(tmp_path, texts)
    assert check(*files)["totals"] == {"DUPLICATE": 1}
    assert reconcile(*files)["groups"][0]["flags"] == ["DUPLICATE"]


def test_harmless_warnings_can_not_crowd_out_a_doubt():
    warnings = []
    for kind in [WarningKind.REPEAT] * 2 * MOST_WARNINGS + [WarningKind.BALANCE] * MOST_WARNINGS:
        add_warning(warnings, FileWarning(kind, ""))
    assert len(warnings) < MOST_WARNINGS + 5
    assert any(warning.kind.may_hide_money for warning in warnings)
