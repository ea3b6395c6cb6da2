"""What the pool promises: order, flat memory, and nothing left behind however it ends."""

import itertools
import multiprocessing
import operator
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import pytest

from reconbench.errors import InputError
from reconbench.parallel import WorkerError, ordered_map
from reconbench.storage.jsonl import read_object
from tests.dataset.processes import finish, is_gone, python, wait_until, workers_of
from tests.parallel import work

SLEEPER = """
import signal, sys, time
from reconbench.parallel import ordered_map
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    for _ in ordered_map(time.sleep, [0, 0, 3600, 3600], jobs=2):
        print("working", flush=True)
except KeyboardInterrupt:
    sys.exit(130)
"""


def test_results_come_in_order_from_other_processes():
    assert list(ordered_map(partial(operator.mul, 3), range(50), jobs=2)) == list(range(0, 150, 3))
    assert os.getpid() not in set(ordered_map(operator.call, [os.getpid] * 6, jobs=2))


def test_only_a_few_items_are_taken_ahead_and_closing_ends_the_workers():
    items = itertools.count()
    with closing(ordered_map(abs, items, jobs=2)) as results:
        assert next(results) == 0
        wait_until(lambda: len(workers_of()) == 2)
        workers = workers_of()
    assert next(items) < 10
    assert all(map(is_gone, workers))


def test_a_workers_error_keeps_its_type_and_place(tmp_path):
    with pytest.raises(InputError, match="no such file") as caught:
        list(ordered_map(read_object, [tmp_path / "a", tmp_path / "b"], jobs=2))
    assert caught.value.path == tmp_path / "a"


def test_a_result_that_cannot_be_sent_is_an_error_and_not_a_hang():
    with pytest.raises(TypeError, match="pickle"):
        list(ordered_map(operator.call, [threading.RLock] * 2, jobs=2))


def test_a_worker_that_ends_is_one_clear_error():
    with pytest.raises(WorkerError, match="ended with status 7"):
        list(ordered_map(os._exit, [7, 7], jobs=2))


@pytest.mark.posix
def test_a_worker_killed_while_it_sends_is_one_clear_error(capfd):
    with pytest.raises(WorkerError, match="signal 9"):
        list(ordered_map(work.die_while_sending, [1, 2], jobs=2))
    assert capfd.readouterr() == ("", "")
    assert workers_of() == []


def test_what_a_worker_prints_stays_out_of_standard_output(capfd):
    assert list(ordered_map(partial(print, flush=True), "ab", jobs=2)) == [None, None]
    out, err = capfd.readouterr()
    assert (out, sorted("".join(err.split()))) == ("", ["a", "b"])


def test_the_function_reaches_each_worker_once():
    calls = list(ordered_map(work.Counting(), range(20), jobs=np.int64(2)))
    assert len(set(calls)) == 20
    assert sum(count == 1 for _, count in calls) <= 2


def test_pools_run_in_threads_side_by_side():
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(work.total, [4, 5])) == [6, 10]


def test_a_worker_of_another_pool_does_the_work_itself():
    with multiprocessing.get_context("spawn").Pool(1) as others:
        assert others.apply(work.total, [4]) == 6


@pytest.mark.parametrize("jobs", [0, -1, 1.5, True])
def test_jobs_must_be_a_count(jobs):
    with pytest.raises(InputError, match="jobs must be"):
        ordered_map(abs, [1], jobs=jobs)


def test_a_script_needs_no_main_guard_and_its_folder_is_not_imported_from(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from reconbench.parallel import ordered_map\n"
        "print('start')\n"
        "print(list(ordered_map(abs, [-1, -2, -3], jobs=2)))\n",
        "utf-8",
    )
    (data := tmp_path / "data").mkdir()
    for name in ("random", "signal", "loky"):
        (data / f"{name}.py").write_text("raise SystemExit('imported')", "utf-8")
    with python("-W", "error", script, cwd=data) as process:
        assert finish(process) == (0, "start\n[1, 2, 3]\n", "")


def test_a_session_without_a_script_that_stops_halfway_ends_cleanly():
    """As a notebook's, with workers that import numpy and must not read its standard input."""
    session = (
        "import numpy; from reconbench.parallel import ordered_map\n"
        "results = ordered_map(numpy.sqrt, range(100), jobs=2)\n"
        "print(next(results), next(results), input())\n"
    )
    done = subprocess.run(
        [sys.executable, "-W", "error", "-c", session],
        input="typed\n",
        capture_output=True,
        encoding="utf-8",
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "0.0 1.0 typed\n", "")


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_busy_workers_end_with_their_parent_and_leave_nothing(ending):
    with python("-c", SLEEPER) as process:
        assert [process.stdout.readline() for _ in range(2)] == ["working\n"] * 2
        family = psutil.Process(process.pid).children(recursive=True)
        getattr(process, ending)()
        assert finish(process)[2] == ""
    assert len(family) >= 2
    wait_until(lambda: all(map(is_gone, family)))
    assert not list(Path("/dev/shm").glob(f"sem.loky-{process.pid}-*"))


@pytest.mark.posix
@pytest.mark.parametrize("moment", ["starting", "working"])
def test_ctrl_c_is_clean(moment):
    with python("-c", SLEEPER) as process:
        if moment == "working":
            assert process.stdout.readline() == "working\n"
        workers = wait_until(lambda: workers_of(process.pid))
        # A terminal sends it to the workers too.
        os.killpg(process.pid, signal.SIGINT)
        status, out, err = finish(process)
    assert (status, out.replace("working\n", ""), err) == (130, "", "")
    assert all(map(is_gone, workers))
