import pytest

from reconbench.errors import InputError
from reconbench.storage.atomic import exclusive
from tests.dataset.processes import python, wait_until

HOLDER = """
import pathlib, sys, time
from reconbench.storage.atomic import exclusive
with exclusive(pathlib.Path(sys.argv[1]), None):
    print("held", flush=True)
    time.sleep(3600)
"""


def is_free(lock):
    try:
        with exclusive(lock, lock.parent):
            return True
    except InputError as error:
        assert "another run is writing" in str(error)
        return False


def test_a_killed_run_leaves_no_lock_and_a_clean_one_no_file(tmp_path):
    lock = tmp_path / ".lock"
    with python("-c", HOLDER, lock) as holder:
        assert holder.stdout.readline() == "held\n"
        # Twice, since a run that is refused must not take the file away.
        assert not is_free(lock)
        assert not is_free(lock)
    wait_until(lambda: is_free(lock))
    assert list(tmp_path.iterdir()) == []


def test_an_error_releases_the_lock(tmp_path):
    with pytest.raises(KeyboardInterrupt), exclusive(tmp_path / ".lock", tmp_path):
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []


def test_a_users_file_of_the_same_name_is_kept(tmp_path):
    (lock := tmp_path / ".lock").write_bytes(b"mine")
    assert is_free(lock)
    assert lock.read_bytes() == b"mine"
