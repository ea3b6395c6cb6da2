"""A saved report replaces an earlier one of its kind, and nothing else."""

import subprocess
import sys
from pathlib import Path

import pytest

from reconbench.errors import InputError
from reconbench.storage.atomic import write_bytes
from reconbench.storage.folders import staged_folder
from reconbench.storage.reports import ReportFile
from tests.storage.test_folders import OUTPUT

ROOT = Path(__file__).parents[2]
JSON = ReportFile.json("verification report", "ok", "agreed", "messages_validated")
CSV = ReportFile.csv("check report", "reference", "label", "amount")
HTML = ReportFile.html("page", '<meta name="generator" content="reconbench">')
PAGE = b'<!DOCTYPE html><meta name="generator" content="reconbench">'


@pytest.mark.parametrize(
    ("kind", "earlier"),
    [
        (JSON, b""),
        (JSON, b"\n"),
        (JSON, (ROOT / "exports/seed-7/verification.json").read_bytes()),
        (CSV, b'"reference","label","amount","currency"\r\n'),
        (CSV, b"\xef\xbb\xbfreference,label,amount\n"),
        (HTML, PAGE),
    ],
    ids=range(6),
)
def test_an_empty_file_or_an_earlier_report_is_replaced(tmp_path, kind, earlier):
    (out := tmp_path / "out").write_bytes(earlier)
    kind.save(out, b"new")
    assert out.read_bytes() == b"new"


@pytest.mark.parametrize(
    ("kind", "other"),
    [
        (JSON, (ROOT / "tests/pinned/train-00000.jsonl").read_bytes()),
        (JSON, (ROOT / "tests/pinned/manifest.json").read_bytes()),
        (JSON, (ROOT / "exports/seed-7/contamination.json").read_bytes()),
        (JSON, b'{"ok": true}'),
        (JSON, b" " * 5000 + b"notes"),
        (CSV, b"reference,amount,currency\n"),
        (CSV, b"reference,label,amounts\n"),
        (HTML, b"<!doctype html><title>reconbench</title>"),
        (HTML, b"Notes on " + PAGE),
    ],
    ids=range(9),
)
def test_any_other_file_is_left_alone(tmp_path, kind, other):
    (out := tmp_path / "out").write_bytes(other)
    for attempt in (kind.check, lambda path: kind.save(path, b"new")):
        with pytest.raises(InputError, match=f"not a {kind.name}"):
            attempt(out)
    assert out.read_bytes() == other


def test_checking_writes_nothing_and_saving_makes_the_folder(tmp_path):
    JSON.check(out := tmp_path / "new" / "out.json")
    assert not list(tmp_path.iterdir())
    JSON.save(out, b"new")
    assert out.read_bytes() == b"new"


def test_a_folder_or_a_path_through_a_file_is_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="is a folder"):
        JSON.check(tmp_path)
    with pytest.raises(InputError, match="can't be written"):
        JSON.check(tmp_path / "file" / "out.json")


@pytest.mark.posix
def test_a_loop_of_links_is_bad_input(tmp_path):
    (loop := tmp_path / "loop").symlink_to("loop")
    for path in (loop, loop / "below"):
        with pytest.raises(InputError, match="loop"):
            JSON.check(path)
        with pytest.raises(InputError, match="loop"):
            write_bytes(path, b"new")
        with pytest.raises(InputError, match="loop"), staged_folder(path, OUTPUT):
            pass


@pytest.mark.posix
def test_standard_output_is_written_to_even_when_it_is_a_file(tmp_path):
    code = (
        "from reconbench.storage.reports import ReportFile\n"
        "ReportFile.json('report', 'ok').save('/dev/stdout', b'report ')\n"
        "print('after')"
    )
    (log := tmp_path / "log").write_bytes(b"before ")
    with log.open("ab") as appended:
        subprocess.run([sys.executable, "-c", code], stdout=appended, check=True)
    assert log.read_bytes() == b"before report after\n"
    assert subprocess.check_output([sys.executable, "-c", code]) == b"report after\n"
