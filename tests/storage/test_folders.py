"""The one way in which datasets, exports and reports replace their files in a folder."""

import hashlib
import itertools
import shutil
import sys
from pathlib import Path

import pytest

from reconbench.errors import InputError
from reconbench.storage.atomic import write_bytes
from reconbench.storage.folders import CHECKSUMS, Output, claim_folder, staged_folder
from tests.dataset.helpers import contents

OLD = ["same", "stale", "deep/same", "deep/stale", "gone/a/b"]
NEW = ["same", "fresh", "deep/same", "deep/fresh", "added/a"]
USERS = {"notes": b"mine", "deep/notes": b"mine", ".git/HEAD": b"mine"}


OUTPUT = Output("a sample", "record", r"record|.*(same|stale|fresh|a|b)")


def files(names, text):
    named, sha256 = dict.fromkeys(["record", *names], text), hashlib.sha256(text).hexdigest()
    return named | {CHECKSUMS: "".join(f"{sha256}  {name}\n" for name in sorted(named)).encode()}


def fill(folder, named):
    for name, data in named.items():
        if name != CHECKSUMS or ".unfinished" not in folder.parts:
            write_bytes(folder / name, data)


def replace(out, names=NEW, text=b"new"):
    with staged_folder(out, OUTPUT) as draft:
        fill(draft, files(names, text))


@pytest.fixture
def out(tmp_path):
    fill(tmp_path / "out", files(OLD, b"old") | USERS)
    return tmp_path / "out"


def test_our_files_are_replaced_and_the_users_stay(out, monkeypatch):
    monkeypatch.chdir(out)
    with staged_folder(out, OUTPUT) as draft:
        fill(draft, files(NEW, b"new"))
        assert contents(out).items() > files(OLD, b"old").items()
    assert contents(Path.cwd()) == files(NEW, b"new") | USERS
    assert not any((out / name).exists() for name in ("gone", ".unfinished"))


def test_an_interrupted_draft_changes_nothing(out):
    before = contents(out.parent)
    for folder in (out, out.parent / "new"):
        with pytest.raises(KeyboardInterrupt), staged_folder(folder, OUTPUT) as draft:
            fill(draft, files(NEW, b"new"))
            raise KeyboardInterrupt
    assert contents(out.parent) == before
    assert list(out.parent.iterdir()) == [out]


def test_a_kill_at_any_step_leaves_the_old_files_the_new_ones_or_no_record(tmp_path, monkeypatch):
    old, new = files(OLD, b"old") | USERS, files(NEW, b"new") | USERS
    for kill_at in itertools.count():
        fill(out := tmp_path / str(kill_at), old)
        steps = itertools.count()

        def dying(step, steps=steps, kill_at=kill_at):
            def call(path, *arguments, **options):
                if not path.name.endswith((".tmp", ".lock")) and next(steps) == kill_at:
                    raise KeyboardInterrupt
                return step(path, *arguments, **options)

            return call

        try:
            with monkeypatch.context() as patch:
                patch.setattr(Path, "rename", dying(Path.rename))
                patch.setattr(Path, "unlink", dying(Path.unlink))
                replace(out)
            break
        except KeyboardInterrupt:
            left = {name: data for name, data in contents(out).items() if ".unfin" not in name}
        assert left in (old, new) or "record" not in left
        with claim_folder(out, OUTPUT) as folder:
            expected = new if folder.recovered else old
        assert contents(out) == expected
    assert kill_at > len(OLD) + len(NEW)


@pytest.mark.parametrize("name", ["fresh", "deep/fresh", "added", "fresh/below"])
def test_a_users_file_in_the_way_stops_the_run(out, name):
    write_bytes(out / name, b"mine")
    before = contents(out)
    with pytest.raises(InputError, match=r"(fresh|added): this is not a file of a sample"):
        replace(out)
    assert contents(out) == before


@pytest.mark.parametrize("name", ["record", *OLD])
def test_an_edited_file_stops_the_run_wherever_the_folder_went(out, tmp_path, name):
    copy = shutil.copytree(out, tmp_path / "copy", copy_function=shutil.copyfile)
    (copy / name).write_bytes(b"Old")
    before = contents(copy)
    with pytest.raises(InputError, match="left alone") as refusal:
        replace(copy)
    assert refusal.value.path == copy / name and contents(copy) == before
    (copy / name).unlink()
    replace(copy)
    assert contents(copy) == files(NEW, b"new") | USERS


def test_an_edit_during_the_work_or_after_a_kill_is_kept(out, monkeypatch):
    with pytest.raises(InputError, match="stale"), staged_folder(out, OUTPUT) as draft:
        fill(draft, files(NEW, b"new"))
        (out / "stale").write_bytes(b"mine")
    (out / "stale").write_bytes(b"old")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr("reconbench.storage.folders.ClaimedFolder._move_in", sys.exit)
        replace(out)
    (out / "stale").write_bytes(b"mine")
    with pytest.raises(InputError, match="stale"):
        replace(out)
    assert contents(out).items() > (files(OLD, b"old") | {"stale": b"mine"}).items()


def test_another_sort_of_output_is_not_replaced(out):
    other = Output("another", "same", "same")
    with pytest.raises(InputError, match="not another"), staged_folder(out, other):
        pass


@pytest.mark.posix
def test_nothing_is_removed_through_a_link(out, tmp_path):
    (out / "gone").rename(tmp_path / "elsewhere")
    (out / "gone").symlink_to(tmp_path / "elsewhere")
    replace(out)
    assert contents(tmp_path / "elsewhere") == {"a/b": b"old"}


def test_a_record_or_a_list_cannot_name_a_file_outside_the_folder(out, tmp_path):
    write_bytes(tmp_path / "neighbour/a", b"mine")
    sha256 = hashlib.sha256(b"mine").hexdigest()
    write_bytes(out / ".unfinished/complete/.remove.json", b'["../neighbour/a"]')
    with (out / CHECKSUMS).open("a", encoding="ascii") as listing:
        listing.write(f"{sha256}  ../neighbour/a\n")
    replace(out)
    assert (tmp_path / "neighbour/a").read_bytes() == b"mine"


def test_a_foreign_folder_is_refused_and_one_of_hidden_files_is_not(out, tmp_path):
    (out / CHECKSUMS).unlink()
    before = contents(out)
    with pytest.raises(InputError, match="not a sample, and it holds deep"):
        replace(out)
    assert contents(out) == before
    fill(tmp_path / "clone", {".git/HEAD": b"mine"})
    replace(tmp_path / "clone")
    assert contents(tmp_path / "clone") == files(NEW, b"new") | {".git/HEAD": b"mine"}


def test_two_runs_in_one_folder_do_not_mix(out):
    with staged_folder(out, OUTPUT) as draft:
        fill(draft, files(NEW, b"first"))
        with pytest.raises(InputError, match="another run"):
            replace(out)
    assert contents(out) == files(NEW, b"first") | USERS
