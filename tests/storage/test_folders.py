"""The one way in which datasets, exports and reports replace their files in a folder."""

import itertools
import json
from pathlib import Path

import pytest

from reconbench.errors import InputError
from reconbench.storage.atomic import write_bytes
from reconbench.storage.folders import Output, claim_folder, staged_folder
from tests.dataset.helpers import contents

OLD = ["same", "stale", "deep/same", "deep/stale", "gone/a/b"]
NEW = ["same", "fresh", "deep/same", "deep/fresh", "added/a"]
USERS = {"notes": b"mine", "deep/notes": b"mine", ".git/HEAD": b"mine"}


def listed(folder):
    record = folder / "record"
    return ["record", *json.loads(record.read_bytes())] if record.exists() else []


OUTPUT = Output("a sample", "record", r"record|.*(same|stale|fresh|a|b)", listed)


def files(names, text):
    return dict.fromkeys(names, text) | {"record": json.dumps(names).encode()}


def fill(folder, named):
    for name, data in named.items():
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
        fill(draft, files(NEW, b"new") | {"unlisted/a": b"scratch"})
        assert contents(out).items() > files(OLD, b"old").items()
    assert contents(Path.cwd()) == files(NEW, b"new") | USERS
    assert not any((out / name).exists() for name in ("gone", "unlisted", ".unfinished"))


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
    with pytest.raises(InputError, match=r"(fresh|added) is not from a sample"):
        replace(out)
    assert contents(out) == before


@pytest.mark.posix
def test_nothing_is_removed_through_a_link(out, tmp_path):
    (out / "gone").rename(tmp_path / "elsewhere")
    (out / "gone").symlink_to(tmp_path / "elsewhere")
    replace(out)
    assert contents(tmp_path / "elsewhere") == {"a/b": b"old"}


def test_a_record_or_a_list_cannot_name_a_file_outside_the_folder(out, tmp_path):
    write_bytes(tmp_path / "neighbour", b"mine")
    write_bytes(out / ".unfinished/complete/.remove.json", b'["../neighbour"]')
    write_bytes(out / "record", json.dumps([*OLD, "../neighbour"]).encode())
    replace(out)
    assert (tmp_path / "neighbour").read_bytes() == b"mine"


def test_a_foreign_folder_is_refused_and_one_of_hidden_files_is_not(out, tmp_path):
    (out / "record").unlink()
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
