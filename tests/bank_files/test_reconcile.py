"""`reconcile` on users' files, as a function and as a command."""

import csv
import json
import re
import shutil
import zipfile
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from click.testing import CliRunner

import reconbench
from reconbench import InputError
from reconbench.bank_files.policies import DEFAULT_POLICY
from reconbench.cli import main
from reconbench.resources import SCHEMAS
from reconbench.verifier.periods.results import ExplainedGroup, ExplainedItem, Reconciliation
from tests.verifier.periods.months import outline

ROOT = Path(__file__).parents[2]
SAMPLE = [ROOT / "examples/month/ledger.csv", ROOT / "examples/month/july.sta"]
HEADER = "id,reference,amount,currency,value_date,party,party_account"
ROW = "L1,INV-31007,100.00,EUR,2025-07-01,Annerley Foods GmbH,"
PAID = ":61:2507020702C100,00NTRFINV-31007//B1"


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    return CliRunner().invoke(main, ["reconcile", *map(str, arguments)])


def write(name, *lines):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return name


def statement(name, *entries, closing=100, opening=0, day=31, number=1, account="12345678"):
    head = [":20:S", f":25:{account}", f":28C:{number}/1", f":60F:C250701EUR{opening},00"]
    return write(name, *head, *entries, f":62F:C2507{day:02}EUR{closing},00", "-")


def camt(name, entry):
    def balance(code, amount):
        return (
            f"<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp><Amt Ccy='EUR'>{amount}</Amt>"
            "<CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-07-31</Dt></Dt></Bal>"
        )

    return write(
        name,
        "<Document xmlns='urn:iso:std:iso:20022:tech:xsd:camt.053.001.02'><BkToCstmrStmt><Stmt>"
        f"<Id>S</Id><Acct><Ccy>EUR</Ccy></Acct>{balance('OPBD', 0)}{balance('CLBD', 100)}"
        "<Ntry><Amt Ccy='EUR'>100</Amt><CdtDbtInd>CRDT</CdtDbtInd><Sts>BOOK</Sts>"
        f"<BookgDt><Dt>2025-07-02</Dt></BookgDt>{entry}</Ntry></Stmt></BkToCstmrStmt></Document>",
    )


def batch(*amounts):
    details = "".join(
        f"<TxDtls><Refs><EndToEndId>INV-3100{n}</EndToEndId></Refs>"
        + (f"<AmtDtls><TxAmt><Amt Ccy='EUR'>{amount}</Amt></TxAmt></AmtDtls>" if amount else "")
        + "</TxDtls>"
        for n, amount in enumerate(amounts, 7)
    )
    return f"<NtryDtls><Btch><PmtInfId>RUN-1</PmtInfId></Btch>{details}</NtryDtls>"


@pytest.fixture
def ledger():
    return write("ledger.csv", HEADER, ROW)


def test_the_manual_shows_what_the_sample_prints():
    result = run(*SAMPLE)
    assert result.exit_code == 1
    page = (ROOT / "docs/reconcile.md").read_text(encoding="utf-8")
    shown = page.partition("```text\n")[2].partition("...\n```")[0]
    assert "Unexplained" in shown and result.stdout.startswith(shown)


def test_the_json_is_the_typed_result():
    report = reconbench.reconcile(*SAMPLE)
    assert json.loads(run(*SAMPLE, "--json", "--out", "report.json").stdout) == report
    assert json.loads(Path("report.json").read_text("utf-8")) == report
    assert report.keys() == Reconciliation.__annotations__.keys()
    assert report["groups"][0].keys() == ExplainedGroup.__annotations__.keys()
    assert report["open"][0].keys() == ExplainedItem.__annotations__.keys()
    assert report["summary"]["unclaimed"] == {
        "count": 2,
        "money_in": "500.00",
        "money_out": "18.90",
    }


def test_a_month_that_check_can_not_match_reconciles_fully(shared):
    files = (shared / "ledger-exports" / name for name in ("month.csv", "month.sta"))
    report = reconbench.reconcile(*files)
    assert report["ok"] and not report["open"] and not report["warnings"]


@pytest.mark.parametrize(
    ("row", "entry", "closing", "status"),
    [
        ("L2,,7.00,EUR,2025-07-30,,", ":61:2507310731D1,00NCHGNONREF//B2", 99, 0),
        ("L2,,7.00,EUR,2025-07-01,,", "", 100, 1),
        ("", ":61:2507310731D1,00NTRFNONREF//B2", 99, 1),
        ("", ":61:2507310731C100,00NTRFINV-31007//B2", 200, 1),
    ],
)
def test_only_outstanding_and_bank_only_items_leave_the_status_at_0(row, entry, closing, status):
    result = run(write("l.csv", HEADER, ROW, row), statement("s.sta", PAID, entry, closing=closing))
    assert (result.exit_code, result.stderr) == (status, "")


def test_files_a_folder_and_a_zip_give_one_answer(ledger):
    first = statement("july/1.sta", PAID.replace("C100", "C60"), closing=60, day=2)
    entry = ":61:2507030703C40,00NTRFINV-31007"
    second = statement("july/2.sta", entry, opening=60, day=3, number=2)
    with zipfile.ZipFile("july.zip", "w") as archive:
        archive.write(second)
        archive.write(first)
    for statements in (
        [second, first],
        (Path(name) for name in (first, second)),
        "july",
        "july.zip",
    ):
        report = reconbench.reconcile(ledger, statements)
        assert report["groups"][0]["bank"] == ["B1", "B0703-ed553559"]
        assert (report["ok"], report["closing_date"], report["warnings"]) == (
            True,
            "2025-07-03",
            [],
        )


def test_several_accounts_are_refused_with_the_option_that_picks_one(ledger):
    files = statement("a.sta", PAID), statement("b.sta", closing=0, account="99990001")
    refused = run(ledger, *files)
    assert refused.exit_code == 2 and "--account" in refused.stderr
    assert run(ledger, *files, "--account", "12345678").exit_code == 0


def test_pending_and_resent_entries_are_named_and_not_counted(ledger):
    file = statement("s.sta", PAID, PAID, ":61:2507030703EC55,00NTRFNONREF//B9")
    report = reconbench.reconcile(ledger, file)
    assert [(e["id"], e["why"]) for e in report["left_out"]] == [
        ("B1", "resent"),
        ("B9", "pending"),
    ]
    assert len(report["lines"]) == 1
    assert report["ok"] and "resent, and counted once: B1" in report["warnings"]
    assert re.search(r"pending +B9 .* 55\.00", run(ledger, file).stdout)


def test_ids_that_repeat_or_are_the_ledgers_are_made_from_the_content(ledger):
    entries = [PAID, PAID.replace("C100", "C1"), PAID.replace("B1", "L1"), PAID.replace("B1", "B2")]
    report = reconbench.reconcile(ledger, statement("s.sta", *entries, closing=301))
    first, second, twin, own = (line["id"] for line in report["lines"])
    assert (first, twin, own) == ("B0702-6d5f91e2", "B0702-6d5f91e2.2", "B2")
    assert second.startswith("B0702-") and first not in second
    assert report["proof"]["holds"]


@pytest.mark.parametrize(
    ("entry", "lines"),
    [
        ("<AcctSvcrRef>B</AcctSvcrRef>" + batch(70, 30), {"B/1": "70.00", "B/2": "30.00"}),
        ("<AcctSvcrRef>B</AcctSvcrRef>" + batch(70, None), {"B": "100.00"}),
        (
            "<AcctSvcrRef>B</AcctSvcrRef>" + batch(70, 20),
            {"B/1": "70.00", "B/2": "20.00", "B/rest": "10.00"},
        ),
        (batch(50, 50), {"B0702-70e81381": "50.00", "B0702-e8df723b": "50.00"}),
    ],
)
def test_a_batch_gives_lines_that_add_up_to_it(ledger, entry, lines):
    report = reconbench.reconcile(ledger, camt("s.xml", entry))
    assert {line["id"]: line["amount"] for line in report["lines"]} == lines
    assert {"INV-31007", "RUN-1"} <= set(report["lines"][0]["references"])
    assert bool(report["warnings"]) == ("B/rest" in lines)


def test_mt940_camt_and_a_banks_table_give_one_answer(ledger):
    details = "<NtryDtls><TxDtls><RmtInf><Ustrd>inv 31007</Ustrd></RmtInf></TxDtls></NtryDtls>"
    table = write("bank.csv", "Booking date,Description,Amount", "2025-07-02,INV 31007,100.00")
    for file in (statement("s.sta", PAID), camt("s.xml", details), table):
        groups, left = outline(reconbench.reconcile(ledger, file))
        assert ([(len(ids), by) for ids, by, _ in groups], left) == ([(2, "reference")], {})


@pytest.mark.parametrize(
    ("row", "entry", "warning"),
    [
        (ROW.replace("EUR", "EUX"), PAID, "no ISO 4217 code: L1"),
        (ROW.replace("EUR", "USD"), PAID, "with no fx_rate, L1"),
        (ROW.replace("100.00", "100.0041"), PAID, "past the currency's minor units"),
        (ROW + "DE03120300000000202051", PAID, "wrong check digits"),
        (ROW, PAID.replace("250702", "250732"), "'250732' is no date, so the entry is dated"),
    ],
)
def test_a_corrupt_value_gets_a_warning(row, entry, warning):
    result = run(write("l.csv", HEADER, row), statement("s.sta", entry))
    assert warning in result.stderr and result.exit_code in (0, 1)


def test_the_default_policy_is_stated_alike_everywhere():
    written = json.dumps(DEFAULT_POLICY)
    assert written in " ".join(run("--help").stdout.split())
    assert written in (ROOT / "docs/reconcile.md").read_text(encoding="utf-8")
    schema = json.loads((SCHEMAS / "period-policy.schema.json").read_text("utf-8"))
    assert {key: schema["properties"][key]["default"] for key in DEFAULT_POLICY} == DEFAULT_POLICY
    jsonschema.validate(reconbench.reconcile(*SAMPLE)["policy"], schema)


def test_a_policy_may_hold_numbers_and_leave_keys_out():
    file = write("policy.json", '{"fees": [15.10], "max_parts": 2, "fx_tolerance": null}')
    for policy in (file, {"fees": np.array(["15.10"]), "max_parts": np.int64(2)}):
        report = reconbench.reconcile(*SAMPLE, policy)
        assert report["policy"] == DEFAULT_POLICY | {"fees": ["15.10"], "max_parts": 2}
        assert "party" not in report["summary"]["by"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not JSON"),
        ("[]", "a JSON object"),
        ('{"weekend": []}', "policy of `check`"),
        ('{"window": [20, -3]}', "the lesser first, as in [-3, 20], not [20, -3]"),
        ('{"window": [0, 1.5]}', "whole numbers"),
        ('{"window": 20}', "two whole numbers"),
        ('{"fees": "15.00"}', "a list"),
        ('{"fees": ["-15"]}', "0 or more"),
        ('{"max_parts": 0}', "from 1 up"),
        ('{"max_parts": true}', "from 1 up"),
        ('{"amount_tolerance": NaN}', "0 or more"),
    ],
)
def test_a_faulty_policy_is_refused(text, cause):
    result = run(*SAMPLE, "--policy", write("policy.json", text))
    assert result.exit_code == 2 and "policy.json" in result.stderr and cause in result.stderr


@pytest.mark.parametrize(
    "wrong",
    [{"ledger": 3}, {"statements": None}, {"statements": []}, {"policy": 3}, {"columns": 3}],
)
def test_a_wrong_type_is_an_input_error(wrong):
    with pytest.raises(InputError, match="must"):
        reconbench.reconcile(**{"ledger": SAMPLE[0], "statements": SAMPLE[1], **wrong})


@pytest.mark.parametrize("option", ["--out", "--csv", "--html"])
def test_a_report_replaces_only_its_own_kind(option):
    ledger = shutil.copy(SAMPLE[0], ".")
    assert [run(ledger, SAMPLE[1], option, "report").exit_code for _ in range(2)] == [1, 1]
    assert run(ledger, SAMPLE[1], option, ledger).exit_code == 2
    assert Path(ledger).read_bytes() == SAMPLE[0].read_bytes()
    other = "--csv" if option == "--out" else "--out"
    assert run(*SAMPLE, other, "report").exit_code == 2
    assert "the same file" in run(*SAMPLE, option, "new", other, "./new").stderr


def test_the_csv_has_every_row_and_line_once():
    records = list(csv.DictReader(run(*SAMPLE, "--csv", "-").stdout.splitlines()))
    assert len({record["id"] for record in records}) == len(records) == 14
    assert [r["id"] for r in records if r["flags"] == "RETURNED"] == ["L5", "B1", "B3"]
    assert all(bool(record["group"]) != bool(record["reason"]) for record in records)


def test_a_users_text_stays_text():
    odd = "<script>\x1b[2J\u202e\u200f</script>"
    ledger = write("l.csv", HEADER, f"=L1{odd},@INV-31007,-100.00,EUR,2025-07-01,+1{odd},")
    paid = PAID.replace("C100", "D100"), ":86:/BENM//NAME/-2<b>\u202e"
    result = run(ledger, statement("s.sta", *paid), "--csv", "r.csv", "--html", "r.html")
    table, page = (Path(name).read_text(encoding="utf-8") for name in ("r.csv", "r.html"))
    for text in (result.output, table, page):
        assert "BENEFICIARY_MISMATCH" in text and not re.search("[\x1b\u202e\u200f]", text)
    assert "<script" not in page and "-2<b>" not in page
    cells = [cell for record in csv.reader(table.splitlines()) for cell in record]
    assert {cell for cell in cells if cell.startswith(("=", "+", "-", "@"))} == {"-100.00"}


def test_a_long_report_is_cut_unless_all_is_asked_for():
    rows = (f"L{n},,{n}.50,EUR,2025-07-01,," for n in range(70))
    files = write("l.csv", HEADER, *rows), statement("s.sta", closing=0)
    assert "and 20 more, which --all shows" in run(*files).stdout
    assert len(re.findall("MISSING_MESSAGE +L", run(*files, "--all").stdout)) == 70
