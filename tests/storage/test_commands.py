"""Each command that writes single files may run twice, and replaces nothing of the user's."""

import shutil

import pytest

from tests.dataset.helpers import PINNED, ROOT, cli, contents

BANK = "ledger.csv statement.sta"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/cases/periods/tie", tmp_path / "here"))
    (tmp_path / "here/task.jsonl").write_bytes(
        (PINNED / "train-00000.jsonl").read_bytes().partition(b"\n")[0]
    )
    return tmp_path / "here"


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (f"reconcile {BANK} --out other --csv out", "out"),
        (f"reconcile {BANK} --csv other --html out", "out"),
        (f"reconcile {BANK} --out out", "out"),
        ("verify task.jsonl --jobs 1 --out out", "out"),
        ("contamination task.jsonl task.jsonl --jobs 1 --out out", "out"),
        ("freeze --calendars --out .", "calendars.json"),
    ],
)
def test_an_edited_output_stops_the_command(here, command, name):
    assert all(cli(*command.split()).exit_code < 2 for _ in range(2))
    (here / name).write_bytes((here / name).read_bytes().replace(b"\n", b",note\n"))
    (here / "other").unlink(missing_ok=True)
    before, result = contents(here), cli(*command.split())
    assert result.exit_code == 2 and f"{name}: this is not" in result.stderr
    assert contents(here) == before


def test_a_report_that_is_read_is_not_written_over(here):
    cli("reconcile", *BANK.split(), "--csv", "out.csv")
    before = contents(here)
    for inputs in ("out.csv statement.sta", "ledger.csv .", f"{BANK} --policy out.csv"):
        result = cli("reconcile", *inputs.split(), "--csv", "../here/out.csv")
        assert result.exit_code == 2 and "input" in result.stderr
    assert contents(here) == before
