import csv
import gc
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import reconbench
from reconbench import InputError
from reconbench.cli import main
from tests.verifier.wire import (
    IBAN,
    MT202,
    MT300,
    camt,
    line,
    mt103,
    mt940,
    ntry,
    row,
    saved,
    transaction,
)

LEDGER = """reference,amount,currency,value_date
PAY1,-100.00,EUR,2025-03-11
PAY2,-50.00,EUR,2025-03-11
PAY3,20.50,EUR,2025-03-11
PAY4,-7,USD,2025-03-11
"""
STATEMENT = mt940(
    line(),
    line(amount="2,", kind="NCHG", bank="B2"),
    line(amount="50,01", ref="NONREF", bank="B3", text="INVOICE PAY2"),
    line("C", "9,", ref="OTHER", bank="B4"),
    closing="856,99",
)


@pytest.fixture
def check(tmp_path):
    def run(ledger, statement, **options):
        paths = saved(tmp_path, ledger, "ledger"), saved(tmp_path, statement, "statement")
        return reconbench.check(*paths, **options)

    return run


@pytest.fixture
def command(tmp_path):
    def run(ledger, statement, *options):
        paths = saved(tmp_path, ledger, "ledger"), saved(tmp_path, statement, "statement")
        return CliRunner().invoke(main, ["check", *map(str, (*paths, *options))])

    return run


def labels(report):
    return [result["label"] for result in report["results"]]


def test_a_whole_ledger(check):
    report = check(LEDGER, STATEMENT)
    assert labels(report) == ["MATCH", "AMOUNT_MISMATCH", "MISSING_MESSAGE", "MISSING_MESSAGE"]
    assert report["results"][1]["reference"] == "PAY2"
    assert report["results"][1]["evidence"][0]["statement_value"] == "-50.01"
    assert [(each["line"], each["amount"]) for each in report["unclaimed"]] == [
        (6, "-2.00"),
        (9, "9.00"),
    ]
    assert report["totals"] == {"MISSING_MESSAGE": 2, "AMOUNT_MISMATCH": 1, "MATCH": 1}
    assert report["amount_at_risk"] == {"EUR": "70.50", "USD": "7.00"}
    assert report["warnings"] == []


def test_a_file_of_messages_is_a_ledger(check):
    report = check(mt103() + MT202.replace("PAY1", "PAY2"), STATEMENT)
    assert labels(report) == ["MATCH", "AMOUNT_MISMATCH"]


def test_both_legs_of_a_deal_are_checked_where_the_file_has_both_accounts(check):
    sold, bought = mt940(line()), mt940(line("C", "108,50"), currency="USD")
    assert labels(check(MT300, sold + bought)) == ["MATCH"]
    assert labels(check(MT300, mt940() + bought)) == ["MISSING_MESSAGE"]


def test_a_statement_sent_twice_makes_no_duplicates(check):
    assert labels(check(row(), STATEMENT + STATEMENT)) == ["MATCH"]


@pytest.mark.parametrize(
    ("currency", "day", "label", "warning"),
    [
        ("EUR", "2025-04-18", "VALUE_DATE_MISMATCH", None),
        ("USD", "2025-04-18", "MATCH", None),
        ("KWD", "2025-03-14", "VALUE_DATE_MISMATCH", None),
        ("EUR", "2010-04-02", "MATCH", "no bundled calendar for EUR in 2010"),
        ("THB", "2025-03-15", "VALUE_DATE_MISMATCH", "no bundled calendar for THB"),
    ],
)
def test_the_default_calendar_is_the_currencys(check, currency, day, label, warning):
    statement = mt940(line(day=day[2:].replace("-", "")), currency=currency)
    report = check(row(currency=currency, value_date=day), statement)
    assert labels(report) == [label]
    assert [each.partition(":")[0] for each in report["warnings"]] == [warning] * bool(warning)


def test_the_default_fx_tolerance_is_a_thousandth(check):
    ledger = row(currency="USD", amount="-125.00", fx_rate="0.8")
    assert labels(check(ledger, mt940(line(amount="100,10")))) == ["MATCH"]
    assert labels(check(ledger, mt940(line(amount="100,11")))) == ["FX_CONVERSION_ERROR"]


def test_a_policy_may_give_some_keys_only(check, tmp_path):
    policy = saved(tmp_path, '\ufeff{"amount_tolerance": 0.01}', "policy.json")
    assert labels(check(LEDGER, STATEMENT, policy=policy))[1] == "MATCH"
    assert labels(check(row(), STATEMENT, policy={"weekend": ["Tuesday"]})) != ["MATCH"]


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        ('{"amount_tolerance": "-1"}', "0 or more"),
        ('{"fx_tolerance": "0.1%"}', "0 or more"),
        ('{"fx_tolerance": NaN}', "0 or more"),
        ('{"fx_tolerance": 1e999999999999999999999}', "0 or more"),
        ('{"tolerance": "1"}', "the key 'tolerance'"),
        ('{"weekend": "SAT"}', "must be a list"),
        ('{"weekend": ["SA"]}', "MON to SUN"),
        ('{"weekend": [], "weekend": []}', "twice"),
        ('{"closed_days": ["2025-02-30"]}', "YYYY-MM-DD"),
        ("[]", "a JSON object"),
        ('{\n"weekend": }', "line 2: the policy is not JSON"),
    ],
)
def test_a_bad_policy(check, tmp_path, policy, cause):
    with pytest.raises(InputError, match=rf"policy\.json.*{cause}"):
        check(row(), STATEMENT, policy=saved(tmp_path, policy, "policy.json"))


def test_two_records_that_claim_one_entry_are_reported(check):
    (warning,) = check(LEDGER.replace("PAY3", "PAY1"), STATEMENT)["warnings"]
    assert warning.endswith("line 5: 2 ledger records claim this one entry")


def test_a_match_without_an_amount_to_compare_is_reported(check):
    report = check(row(), camt(ntry(transaction(), transaction("X"))))
    assert labels(report) == ["MATCH"]
    assert report["warnings"][0].endswith("has no amount to compare")


def test_a_reference_shared_by_everything_is_refused_and_not_worked_through(check):
    ledger = "reference,amount,currency,value_date\n" + "SALARY,-1,EUR,2025-03-11\n" * 400
    with pytest.raises(InputError, match="'SALARY' alone is in 400"):
        check(ledger, mt940(*[line(ref="SALARY")] * 400))


def test_the_garbage_collector_runs_again_after_an_error(check):
    with pytest.raises(InputError):
        check(LEDGER, LEDGER)
    assert gc.isenabled()


def test_exit_statuses(command):
    assert command(row(), STATEMENT).exit_code == 0
    assert command(LEDGER, STATEMENT).exit_code == 1
    for ledger, statement, cause in [
        (STATEMENT, LEDGER, "give the ledger first"),
        (LEDGER, LEDGER, "no MT message"),
        (LEDGER.partition("\n")[0], STATEMENT, "no records"),
    ]:
        result = command(ledger, statement)
        assert (result.exit_code, result.stdout) == (2, "")
        assert cause in result.stderr


def test_the_table_shows_results_unclaimed_entries_totals_and_risk(command):
    shown = " ".join(command(LEDGER, STATEMENT).stdout.split())
    for part in ("PAY2 -50.00 EUR AMOUNT_MISMATCH", "9.00 EUR OTHER", "MISSING_MESSAGE 2"):
        assert part in shown
    assert shown.endswith("Amount at risk: EUR 70.50, USD 7.00")


def test_json_is_alone_on_standard_output_and_an_unbalanced_statement_is_read(command):
    result = command(row(), mt940(line(), closing="1,"), "--json")
    assert labels(json.loads(result.stdout)) == ["MATCH"]
    assert "balances do not add up" in result.stderr


def test_the_options_reach_the_reader(command):
    ledger = "reference;Betrag;currency;value_date\nPAY1;-100,000;EUR;11/03/2025"
    options = "--column", "amount=Betrag", "--decimal", "comma", "--date-order", "dmy"
    assert command(ledger, STATEMENT, *options).exit_code == 0
    assert command(ledger, STATEMENT, "--column", "Betrag").exit_code == 2


def test_text_from_a_file_stays_text(command, tmp_path):
    ledger = LEDGER.replace("PAY3", "=1+1").replace("PAY4", "\x1b[2JX")
    shown = command(ledger, STATEMENT, "--csv", tmp_path / "out.csv").output
    written = (tmp_path / "out.csv").read_text(encoding="utf-8")
    rows = list(csv.DictReader(written.splitlines()))
    assert [each["reference"] for each in rows] == ["PAY1", "PAY2", "'=1+1", "\\x1b[2JX"]
    assert rows[1]["amount"] == "-50.00"
    printed = command(ledger, STATEMENT, "--csv", "-").stdout.splitlines()
    assert printed == [line.rpartition(",")[0] for line in written.splitlines()]
    listed = CliRunner().invoke(main, ["parse", str(tmp_path / "ledger")]).output
    for output in (shown, listed):
        assert "\\x1b[2JX" in output


def test_csv_output_never_replaces_an_input(command, tmp_path):
    assert command(LEDGER, STATEMENT, "--csv", tmp_path / "ledger").exit_code == 2
    assert (tmp_path / "ledger").read_text(encoding="utf-8") == LEDGER


def test_parse_exits_1_where_the_given_schemas_find_a_fault(shared, tmp_path):
    def parse(text):
        arguments = [saved(tmp_path, text), "--json", "--xsd-dir", shared / "iso20022-xsd"]
        return CliRunner().invoke(main, ["parse", *map(str, arguments)])

    assert parse(camt(ntry())).exit_code == 0
    invalid = parse(camt(ntry(after="<Extra/>")))
    assert invalid.exit_code == 1
    assert json.loads(invalid.stdout)["problems"][0].startswith("line 4: Element 'Extra'")
    assert parse(camt(ntry()).replace("001.08", "001.77")).exit_code == 2


def test_a_payment_run_booked_as_one_sum_is_found_by_its_batch_reference(check):
    run = "<Btch><MsgId>FILE9</MsgId><PmtInfId>PAY1</PmtInfId><NbOfTxs>3</NbOfTxs></Btch>"
    assert check(row(), camt(ntry(run)))["totals"] == {"MATCH": 1}


@pytest.mark.parametrize("text", ["FOR pay1", "FOR PAY 1"])
def test_a_reference_that_is_there_but_not_whole_is_pointed_out(check, text):
    report = check(row(), mt940(line(ref="NONREF", text=text)))
    assert report["totals"] == {"MISSING_MESSAGE": 1}
    (warning,) = report["warnings"]
    assert "line 5: this entry has 'PAY1' in another case or spelling" in warning
    assert check(row(), mt940(line(ref="NONREF", text=text + "2")))["warnings"] == []


@pytest.mark.parametrize(("amount", "is_uneven"), [("101", False), ("700", True)])
def test_a_batch_that_its_transactions_do_not_make_up_is_pointed_out(check, amount, is_uneven):
    batch = ntry(transaction(amount="100"), transaction("X", "1"), amount=amount)
    warnings = [each.partition(", ")[2] for each in check(row(), camt(batch))["warnings"]]
    assert warnings == ["line 4: the entry is -700.00, its transactions -101.00"] * is_uneven


def test_the_table_gives_the_entrys_line_and_names_the_other_rules(check, command):
    statement = mt940(line(ref="X"), line(amount="9,", day="250312"), closing="891,")
    assert check(row(), statement)["entry_lines"] == [5, 6]
    record = command(row(), statement).output.splitlines()[1]
    assert record.split()[3:5] == ["AMOUNT_MISMATCH", "6"]
    assert "Also VALUE_DATE_MISMATCH: The posting's value date is 2025-03-12" in record


@pytest.mark.parametrize(
    ("ledger", "text", "compared", "not_compared"),
    [
        (
            row(beneficiary="Nord", counterparty="CHARDEM0"),
            None,
            [],
            ["beneficiary", "counterparty"],
        ),
        (row(beneficiary="Nord"), "/BENM//NAME/NORD", ["beneficiary"], []),
        (row(beneficiary_account="123"), f"/IBAN/{IBAN}", [], ["beneficiary_account"]),
        (row(currency="USD", fx_rate="1"), None, ["fx_rate"], ["original_amount"]),
        (row(currency="USD", fx_rate="1"), "/OCMT/USD100,00/", ["fx_rate", "original_amount"], []),
    ],
)
def test_a_result_says_what_was_compared(check, command, ledger, text, compared, not_compared):
    statement = mt940(line(text=text))
    report = check(ledger, statement)
    (result,) = report["results"]
    compared = ["reference", "amount", "currency", "value_date", *compared]
    assert [result[key] for key in ("label", "compared", "not_compared")] == [
        *("MATCH", compared, not_compared)
    ]
    assert report["not_compared"] == dict.fromkeys(not_compared, 1)
    (cells,) = csv.DictReader(command(ledger, statement, "--csv", "-").stdout.splitlines())
    assert (cells["compared"].split(), cells["not_compared"].split()) == (compared, not_compared)
    table = command(ledger, statement).stdout
    assert f"Compared: {', '.join(compared)}." in table
    assert (f"Not compared: {', '.join(not_compared)}." in table) == bool(not_compared)


def test_an_amount_that_was_not_compared_is_not_said_to_be(check):
    assert check(row(), camt(ntry(transaction(), transaction("X"))))["not_compared"] == {
        "amount": 1
    }
    assert check(row(currency="USD"), mt940(line()))["not_compared"] == {"amount": 1}
    assert check(row(), mt940())["results"][0]["compared"] == []


def test_every_entry_with_a_records_reference_shows_up(check, command):
    statement = mt940(
        line(bank="B0"),
        line("RD", bank="B2"),
        line(),
        line(),
        line(amount="2,", kind="NCHG", bank="B3"),
        line("ED", bank="B4"),
    )
    (result,) = check(row(), statement)["results"]
    roles = ["cancelled", "reversal", "posting", "resent", "fee", "pending"]
    assert [(each["entry"], each["role"]) for each in result["entries"]] == list(enumerate(roles))
    for options in ((), ("--csv", "-")):
        shown = command(row(), statement, *options).stdout
        assert "resent -100.00 at 8, fee -2.00 at 9, pending -100.00 at 10" in shown


def test_unclaimed_money_stands_in_the_summary(check, command):
    unknown = line(amount="250000,", ref="X", bank="B2")
    statement = mt940(line(), unknown, unknown, line("ED", ref="Y"), line("C", "3,", ref="Z"))
    money = {"EUR": {"entries": 2, "debits": "250000.00", "credits": "3.00"}}
    assert check(row(), statement)["unclaimed_money"] == money
    shown = command(row(), statement).stdout
    assert "Unclaimed money: EUR 250000.00 debited, EUR 3.00 credited" in shown
    assert "none" not in shown
    assert command(row(), mt940(line())).stdout.endswith("money: none\nAmount at risk: none\n")


def test_a_batch_without_amounts_is_unclaimed_money_too(check):
    batch = ntry(transaction("X"), transaction("Y"), amount="700", bank="B2")
    assert check(row(), camt(ntry(), batch))["unclaimed_money"]["EUR"]["debits"] == "700.00"


def test_another_payer_than_the_ledgers_is_pointed_out(check):
    ledger = "reference,amount,value_date,party\nPAY1,100,2025-03-11,Nordwind AG"
    report = check(ledger, mt940(line("C", text="/ORDP//NAME/SUEDWIND AG"), closing="1100,"))
    assert "the payer is 'SUEDWIND AG', but the ledger's is 'Nordwind AG'" in report["warnings"][0]


def test_csv_output_replaces_only_its_own_kind(command, tmp_path):
    out, shard = tmp_path / "out.csv", saved(tmp_path, '{"id": "a"}\n', "test-00000.jsonl")
    assert [command(row(), STATEMENT, "--csv", out).exit_code for _ in range(2)] == [0, 0]
    assert command(row(), STATEMENT, "--csv", shard).exit_code == 2
    assert shard.read_text(encoding="utf-8") == '{"id": "a"}\n'


def test_the_example_in_the_docs_prints_what_they_show(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])
    page = Path("docs/bank-files.md").read_text(encoding="utf-8")
    typed, *lines = page.partition("```console\n")[2].partition("```")[0].splitlines()
    result = CliRunner().invoke(main, typed.split()[2:])
    assert (result.exit_code, result.stderr, len(lines)) == (1, "", 9)
    for shown in lines:
        assert shown.removesuffix("...") in result.stdout
