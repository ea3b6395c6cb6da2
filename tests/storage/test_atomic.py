import errno
import os

import pytest

from reconbench.storage.atomic import open_for_replace, write_bytes
from tests.dataset.helpers import contents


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
