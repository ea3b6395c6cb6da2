import inspect

import pytest
from click.testing import CliRunner

import reconbench
from reconbench import InputError, check, parse, reconcile
from reconbench.bank_files.options import ParseOptions, ReadingOptions
from reconbench.cli import main
from tests.verifier.wire import line, mt940, row, saved

NAME = "Łódź Stal"
LEDGER = row(beneficiary=NAME)
STATEMENT = mt940(line(text=f"/BENM//NAME/{NAME}"))
BANK_TABLE = f"Booking date,Amount,Currency,Description\n2025-03-11,-100.00,EUR,PAY1 {NAME}\n"
PICTURE = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff\xfe"


@pytest.mark.parametrize(
    ("name", "options"),
    [("parse", ParseOptions), ("check", ReadingOptions), ("reconcile", ReadingOptions)],
)
def test_a_function_and_its_command_take_the_same_reading_options(name, options):
    keywords = inspect.signature(getattr(reconbench, name)).parameters.keys()
    flags = {each.name for each in main.get_command(None, name).params}
    every = ReadingOptions.__annotations__.keys()
    assert keywords & every == flags & every == options.__annotations__.keys()


def test_an_unknown_keyword_is_a_type_error():
    with pytest.raises(TypeError, match="statement_encoding"):
        parse("statement.sta", statement_encoding="cp1250")
    with pytest.raises(TypeError, match="encodings"):
        check("ledger.csv", "statement.sta", encodings="cp1250")


def books(folder, ledger_encoding, statement_encoding):
    ledger = saved(folder, LEDGER.encode(ledger_encoding), "ledger.csv")
    return ledger, saved(folder, STATEMENT.encode(statement_encoding), "statement.sta")


@pytest.mark.parametrize(
    ("encodings", "options"),
    [
        (("cp1250", "cp1250"), {"encoding": "cp1250"}),
        (("utf-8", "cp1250"), {"statement_encoding": "cp1250"}),
        (("cp1250", "utf-8"), {"encoding": "cp1250", "statement_encoding": "utf-8"}),
        (("cp1250", "cp852"), {"encoding": "cp1250", "statement_encoding": "cp852"}),
    ],
)
def test_a_ledger_and_its_statements_may_differ_in_encoding(tmp_path, encodings, options):
    files = books(tmp_path, *encodings)
    report = reconcile(*files, **options)
    assert (report["rows"][0]["party"], report["lines"][0]["party"]) == (NAME, NAME)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    result = CliRunner().invoke(main, ["check", *map(str, files), *flags])
    assert (result.exit_code, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("encodings", "error"),
    [
        (("cp1250", "utf-8"), r"ledger.csv, line 2: .* with --encoding,"),
        (("utf-8", "cp1250"), r"statement.sta, line 6: .* with --statement-encoding,"),
    ],
)
def test_a_decoding_error_names_the_option_that_mends_its_file(tmp_path, encodings, error):
    with pytest.raises(InputError, match=error):
        check(*books(tmp_path, *encodings))


def test_the_ledgers_encoding_is_not_forced_on_a_utf8_statement_in_silence(tmp_path):
    ledger, _ = books(tmp_path, "cp1250", "utf-8")
    report = check(ledger, saved(tmp_path, STATEMENT.replace("Ł", "L")), encoding="cp1250")
    assert "--statement-encoding utf-8" in report["warnings"][0]


@pytest.mark.parametrize("text", [STATEMENT, BANK_TABLE], ids=["MT940", "table"])
@pytest.mark.parametrize("encoding", ["cp1250", "utf-16-le"])
def test_an_undecodable_statement_in_a_folder_stops_the_command(tmp_path, text, encoding):
    (bank := tmp_path / "bank").mkdir()
    saved(bank, text.replace(NAME, "OTHER"), "june")
    saved(bank, text.encode(encoding), "july")
    with pytest.raises(InputError, match=r"july, line .*--statement-encoding"):
        check(saved(tmp_path, LEDGER), bank)


@pytest.mark.parametrize("text", [STATEMENT, BANK_TABLE], ids=["MT940", "table"])
def test_other_undecodable_files_in_a_folder_are_left_out(tmp_path, text):
    ledger = saved(tmp_path, LEDGER.encode("cp1250"), "ledger.csv")
    saved(tmp_path, text, "july")
    saved(tmp_path, PICTURE, "logo.png")
    saved(tmp_path, f"Ask {NAME}".encode("cp1250"), "notes.txt")
    report = check(ledger, tmp_path, encoding="cp1250", statement_encoding="utf-8")
    assert report["totals"] == {"MATCH": 1}
    assert report["doubts"] == [
        f"{tmp_path / name} is left out: it is no statement" for name in ("logo.png", "notes.txt")
    ]


def test_mapped_columns_make_a_statement_of_any_text_file_but_not_of_a_picture(tmp_path):
    (bank := tmp_path / "bank").mkdir()
    ledger, table = saved(tmp_path, LEDGER), "Dzień,Ile,Opis\n2025-03-11,-100.00,PAY1\n"
    columns = {"value_date": "Dzień", "amount": "Ile", "narrative": "Opis"}
    saved(bank, table, "july")
    saved(bank, PICTURE, "logo.png")
    assert check(ledger, bank, statement_columns=columns)["totals"] == {"MATCH": 1}
    saved(bank, table.encode("cp1250"), "august")
    with pytest.raises(InputError, match=r"august, line 1: .*--statement-encoding"):
        check(ledger, bank, statement_columns=columns)
