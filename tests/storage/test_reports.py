"""A saved file replaces an unedited one of its sort, and nothing else."""

import csv
import io
import json
import shutil
import subprocess
import sys

import pytest

from reconbench.errors import InputError
from reconbench.storage.atomic import write_bytes
from reconbench.storage.folders import staged_folder
from reconbench.storage.reports import ReportFile, without_checksum
from tests.storage.test_folders import OUTPUT

JSON, CSV, HTML = (ReportFile("a report", format) for format in ("json", "csv", "html"))
TEXTS = {
    JSON: ['{"ok":', " true}\n"],
    CSV: ['"id","text"\r\n"1","two\r\nlines, ""quoted"""\r\n', "2,żółw\n3,\n"],
    HTML: ["<!doctype html>", "<p>Text</p>\n"],
}


@pytest.mark.parametrize("kind", TEXTS, ids=lambda kind: kind.format)
def test_only_the_very_bytes_that_were_written_are_replaced(tmp_path, kind):
    (out := tmp_path / "out").touch()
    kind.save(out, TEXTS[kind])
    written = out.read_bytes()
    kind.save(shutil.copyfile(out, copy := tmp_path / "copy"), TEXTS[kind])
    assert copy.read_bytes() == written and sorted(tmp_path.iterdir()) == [copy, out]
    edits = [written[:at] + b"#" + written[at + 1 :] for at in range(len(written))]
    edits += [written + b"\n", written[:-1], written[1:], "".join(TEXTS[kind]).encode(), b" "]
    for edited in edits:
        out.write_bytes(edited)
        with pytest.raises(InputError, match="out: this is not a report as reconbench wrote it"):
            kind.save(out, ["new"])
        assert out.read_bytes() == edited
    with pytest.raises(InputError, match="not another report"):
        ReportFile("another report", kind.format).check(copy)


def test_other_programs_read_the_same_data():
    data = b"".join(JSON.encode(TEXTS[JSON]))
    assert json.loads(data) == {"ok": True} and without_checksum(data) == b'{"ok": true}\n'
    text = b"".join(CSV.encode(TEXTS[CSV])).decode()
    header, *rows = csv.reader(io.StringIO(text, newline=""), strict=True)
    assert header == ["id", "text", "checksum"]
    assert rows[:2] == [["1", 'two\r\nlines, "quoted"', ""], ["2", "żółw", ""]]
    assert rows[2][:2] == ["3", ""] and [len(row) for row in rows] == [3, 3, 3]


@pytest.mark.posix
def test_an_input_is_no_output_by_any_name(tmp_path):
    CSV.save(own := tmp_path / "in" / "own.csv", TEXTS[CSV])
    (tmp_path / "soft").symlink_to(own)
    (tmp_path / "hard").hardlink_to(own)
    (tmp_path / "folder").symlink_to(own.parent)
    names = [own, *(tmp_path / name for name in ("soft", "hard", "folder/../in/own.csv"))]
    for out in names:
        CSV.check(out, [None, tmp_path / "absent"])
        for source in (*names, own.parent, tmp_path / "folder"):
            with pytest.raises(InputError, match="input"):
                CSV.check(out, [source])
    with pytest.raises(InputError, match="is an input"):
        CSV.check(tmp_path / "folder" / "new" / "out.csv", [own.parent])


def test_checking_writes_nothing_and_saving_makes_the_folder(tmp_path):
    JSON.check(out := tmp_path / "new" / "out.json")
    assert not list(tmp_path.iterdir())
    JSON.save(out, ["1"])
    assert json.loads(out.read_bytes()) == 1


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
        "ReportFile('a report', 'json').save('/dev/stdout', ['report '])\n"
        "print('after')"
    )
    (log := tmp_path / "log").write_bytes(b"before ")
    with log.open("ab") as appended:
        subprocess.run([sys.executable, "-c", code], stdout=appended, check=True)
    assert log.read_bytes() == b"before report after\n"
    assert subprocess.check_output([sys.executable, "-c", code]) == b"report after\n"
