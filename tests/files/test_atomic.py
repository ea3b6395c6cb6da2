import errno
import os
from pathlib import Path

import pytest

from reconbench.errors import InputError
from reconbench.storage.atomic import open_for_replace, staged_folder, write_bytes


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def is_ours(folder):
    return (folder / "mark").exists()


@pytest.fixture(params=["beside", "within"])
def out(request, tmp_path, monkeypatch):
    """An earlier output. The working directory can't be renamed, so it is staged within."""
    folder = tmp_path / "out"
    for name in ("mark", "stale", ".git/HEAD"):
        write_bytes(folder / name, b"old")
    if request.param == "within":
        monkeypatch.chdir(folder)
    return folder


def test_a_failed_write_keeps_the_old_file_and_names_it(tmp_path):
    write_bytes(path := tmp_path / "report.json", b"old")
    with pytest.raises(OSError, match=r"report\.json'"), open_for_replace(path) as file:
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert contents(tmp_path) == {"report.json": b"old"}


@pytest.mark.posix
def test_a_write_goes_through_a_link_and_keeps_the_mode(tmp_path):
    write_bytes(real := tmp_path / "real", b"old")
    real.chmod(0o600)
    (link := tmp_path / "link").symlink_to(real)
    write_bytes(link, b"new")
    assert (link.is_symlink(), real.read_bytes()) == (True, b"new")
    assert real.stat().st_mode & 0o777 == 0o600


@pytest.mark.posix
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_bytes(pipe, b"new")
        assert reader.read() == b"new"


def test_a_staged_folder_replaces_all_but_hidden_entries(out):
    with staged_folder(out, ours=is_ours) as new:
        write_bytes(new / "mark", b"new")
        assert (out / "mark").read_bytes() == b"old"
    assert contents(out.parent) == {"out/mark": b"new", "out/.git/HEAD": b"old"}


def test_an_interrupted_staging_changes_nothing(out):
    before = contents(out.parent)
    with pytest.raises(KeyboardInterrupt), staged_folder(out, ours=is_ours) as new:
        write_bytes(new / "mark", b"new")
        raise KeyboardInterrupt
    assert contents(out.parent) == before


@pytest.mark.parametrize("renames", [1, 2])
def test_a_swap_that_was_cut_short_loses_nothing(out, monkeypatch, renames):
    rename, left = Path.rename, iter(range(renames))

    def rename_then_stop(source, target):
        if next(left, None) is None:
            raise KeyboardInterrupt
        return rename(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "rename", rename_then_stop)
        with staged_folder(out, ours=is_ours) as new:
            write_bytes(new / "mark", b"new")
    with staged_folder(out, ours=is_ours) as new:
        write_bytes(new / "mark", b"newer")
    assert contents(out.parent) == {"out/mark": b"newer", "out/.git/HEAD": b"old"}


def test_a_foreign_folder_is_refused(out):
    (out / "mark").unlink()
    before = contents(out.parent)
    with pytest.raises(InputError, match="left alone"), staged_folder(out, ours=is_ours):
        pass
    assert contents(out.parent) == before


def test_two_stagings_of_one_folder_do_not_mix(out):
    with staged_folder(out, ours=is_ours) as new:
        write_bytes(new / "mark", b"first")
        with pytest.raises(InputError, match="another run"), staged_folder(out, ours=is_ours):
            pass
    assert (out / "mark").read_bytes() == b"first"
