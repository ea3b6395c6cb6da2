from pathlib import Path

import pytest

from reconbench.bank_files.books import read_books
from reconbench.bank_files.entries import Entry, IndexedEntries
from reconbench.bank_files.ledgers import LedgerFile
from reconbench.readers.records import WarningKind
from tests.verifier.wire import camt, line, mt940, ntry, row, saved, transaction

USERS = Path(__file__).parents[1] / "cases" / "users"


def test_the_type_names_every_key_that_a_reader_gives():
    keys = []
    for statement in sorted(USERS.glob("*/statement.*")):
        bank = read_books(USERS.parent / "user-tables/ledger.csv", statement, {}, no_ledger).bank
        keys += [set(entry) for entry in IndexedEntries(bank.messages).entries]
    assert set.intersection(*keys) == Entry.__required_keys__
    assert set.union(*keys) <= Entry.__annotations__.keys()


def no_ledger(_file, _currency):
    return []


@pytest.mark.parametrize("is_packed", [False, True])
def test_an_entry_knows_its_file_line_and_message(tmp_path, monkeypatch, is_packed):
    monkeypatch.setattr("reconbench.readers.packed.UNPACKED_IN_A_COMMAND", 0)
    batch = ntry(transaction("A", "1.00"), "\n", transaction("B", "2.00"), amount="3.00", bank="B2")
    files = [saved(tmp_path, mt940(line()), "a.sta"), saved(tmp_path, camt(batch), "b.xml")]
    bank = read_books(saved(tmp_path, row()), files, {}, LedgerFile.records, lazily=is_packed).bank
    indexed = IndexedEntries(bank.messages)

    def places(entries):
        return [
            (Path(each["file"]).name, each["line"], bank.messages[each["message"]].type[:8])
            for each in entries
        ]

    transactions = [("b.xml", 4, "camt.054"), ("b.xml", 5, "camt.054")]
    assert sorted(places(indexed.entries)) == [("a.sta", 5, "MT940"), *transactions]
    ((booking, indices),) = indexed.batches()
    assert places(booking["transactions"]) == places(indexed.entries[at] for at in indices)
    assert places(booking["transactions"]) == transactions


def test_a_warning_has_its_kind_and_place(tmp_path):
    short = saved(tmp_path, mt940(line(), closing="1,00"), "a.sta")
    files = [short, saved(tmp_path, short.read_bytes(), "b.sta")]
    bank = read_books(saved(tmp_path, row()), files, {}, LedgerFile.records).bank
    assert [(each.kind, Path(each.file).name, each.line) for each in bank.warnings] == [
        (WarningKind.REPEAT, "b.sta", 1),
        (WarningKind.BALANCE, "a.sta", 1),
    ]
