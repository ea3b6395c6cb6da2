"""Run a function over many items, in order: here, in worker processes, or on a Dask cluster.

loky starts the worker processes, so there is no fork beside threads and no second import of the
user's script. Each worker has a pipe of its own, in place of the queues that loky's executor shares
among its workers. With those, a worker that is killed while it sends a result hangs the parent for
good, and a parent that is killed leaves its workers running and its semaphores behind.
"""

import math
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from itertools import chain, islice
from multiprocessing import Pipe, current_process, resource_tracker
from pathlib import Path
from typing import Any, TypeVar

from reconbench.arguments import as_text, as_whole_number
from reconbench.errors import InputError, WorkerError, import_extra

Item = TypeVar("Item")
Result = TypeVar("Result")

# Items under way for each worker: enough to keep it busy, few enough to keep memory flat.
_AHEAD = 3
_CONNECT_SECONDS = 10
# The workers fill the cores, so threads within each would only compete.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Starting a process also reaps those that have ended, so one thread at a time does either.
_PROCESSES = threading.Lock()


def core_count() -> int:
    """Count the cores that this process may use, within a container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text("ascii").split()
        return min(cores or 1, math.ceil(int(quota) / int(period)))
    return cores or 1


def check_jobs(jobs: int | None) -> int:
    """Return the number of workers that `jobs` asks for."""
    return core_count() if jobs is None else as_whole_number("jobs", jobs, least=1)


def jobs_for(tasks: int, shard_size: int, jobs: int | None) -> int:
    """Return the workers for so many tasks. One shard takes as long as starting them."""
    return 1 if jobs is None and tasks <= shard_size else check_jobs(jobs)


def ordered_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Generator[Result, None, None]:
    """Yield `function(item)` for each item, in order, with only a few items under way.

    `function` must be importable, or a `functools.partial` of one; it is sent to each worker once,
    so large shared arguments belong in the partial. Paths should be absolute. On Dask an item runs
    again when its worker dies. Closing the iterator ends the workers.
    """
    workers = check_jobs(jobs)
    if scheduler is not None:
        return _on_cluster(function, iter(items), as_text("scheduler", scheduler))
    return _on_this_machine(function, iter(items), workers)


def _in_order(
    submit: Callable[[Item], Any], items: Iterator[Item], ahead: Callable[[], int]
) -> Iterator[Any]:
    pending: deque[Any] = deque()
    while True:
        pending.extend(map(submit, islice(items, max(0, ahead() - len(pending)))))
        if not pending:
            return
        yield pending.popleft().result()


def _on_this_machine(
    function: Callable[[Item], Result], items: Iterator[Item], jobs: int
) -> Generator[Result, None, None]:
    first = list(islice(items, jobs))
    items = chain(first, items)
    # Python lets a worker of someone else's pool start no processes of its own.
    if len(first) < 2 or current_process().daemon:
        yield from map(function, items)
        return

    with _pool(function, len(first)) as submit:
        yield from _in_order(submit, items, lambda: _AHEAD * len(first))


def _call_on_cluster(function: list[Callable[[Any], Result]], item: bytes) -> Result:
    return function[0](pickle.loads(item))


def _on_cluster(
    function: Callable[[Item], Result], items: Iterator[Item], scheduler: str
) -> Generator[Result, None, None]:
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"can't reach a Dask scheduler at {scheduler}: {error}") from None
    lost = (distributed.KilledWorker, distributed.CancelledError, distributed.comm.CommClosedError)
    run = uuid.uuid4().hex
    with client:
        # Arguments travel as bytes, since Dask looks into lists and tuples for tasks and keys.
        # The function is a task's result, not scattered data, so it outlives a worker.
        shared = client.submit(pickle.loads, pickle.dumps([function]), key=f"function-{run}")

        def submit(item: Item) -> Any:
            key = f"reconbench-{uuid.uuid4().hex}"
            return client.submit(_call_on_cluster, shared, pickle.dumps(item), key=key)

        try:
            if not client.nthreads():
                print(f"Waiting for a worker to join {scheduler}", file=sys.stderr)
            yield from _in_order(
                submit, items, lambda: _AHEAD * max(1, sum(client.nthreads().values()))
            )
        except lost as error:
            raise WorkerError(f"the cluster at {scheduler} did not finish: {error}") from None


@contextmanager
def _pool(function: Callable[[Any], Any], size: int) -> Iterator[Callable[[Any], Future[Any]]]:
    """Yield `submit(item)`. Leaving the block ends the workers, whatever they are doing."""
    pickled = pickle.dumps(function)
    workers = [_Worker(pickled) for _ in range(size)]
    idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def call(item: object) -> Any:
        worker = idle.get()
        try:
            return worker.call(item)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(size)
    try:
        yield lambda item: threads.submit(call, item)
    finally:
        for worker in workers:
            worker.kill()
        threads.shutdown(cancel_futures=True)
        for worker in workers:
            worker.pipe.close()


class _Worker:
    """One process. It starts on its first item, in a thread, where Ctrl-C can't break in."""

    def __init__(self, function: bytes) -> None:
        self.pipe, self._far_end = Pipe()
        self._function = function
        self._process: Any = None

    def call(self, item: object) -> Any:
        request = pickle.dumps(item)
        is_new = self._start()
        try:
            if is_new:
                self.pipe.send_bytes(self._function)
            self.pipe.send_bytes(request)
            reply = self.pipe.recv_bytes()
        except (EOFError, OSError):
            status = self._status()
            how = f"was ended by signal {-status}" if status < 0 else f"ended with status {status}"
            raise WorkerError(f"a worker process {how}; if memory ran out, lower --jobs") from None
        failed, value = pickle.loads(reply)
        if failed:
            raise value
        return value

    def kill(self) -> None:
        with _PROCESSES:
            self._far_end.close()
            if self._process is not None and self._process.is_alive():
                with suppress(OSError):
                    os.kill(self._process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
                self._process.join()

    def _start(self) -> bool:
        from loky.backend import get_context

        with _PROCESSES:
            if self._far_end.closed:
                return False
            _start_trackers()
            if sys.platform != "win32":
                # Ctrl-C is for the parent. A worker inherits this, and so is deaf from its start.
                signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            environment = _ONE_THREAD | dict(os.environ) | _same_imports()
            process = get_context("loky").Process(
                target=_serve, args=(self._far_end,), env=environment, daemon=True
            )
            with self._far_end:
                process.start()
            self._process = process
            return True

    def _status(self) -> int:
        with _PROCESSES:
            if self._process is None:
                return 0
            self._process.join()
            return self._process.exitcode or 0


def _same_imports() -> dict[str, str]:
    """Return settings with which a new interpreter finds our modules, and no local `random.py`."""
    return {"PYTHONSAFEPATH": "1", "PYTHONPATH": os.pathsep.join(map(str, filter(None, sys.path)))}


@cache
def _start_trackers() -> None:
    """Start loky's two helper processes, which can only take their environment from ours."""
    from loky.backend import resource_tracker as loky_tracker

    before = {name: os.environ.get(name) for name in _same_imports()}
    os.environ.update(_same_imports())
    try:
        loky_tracker.ensure_running()
        if sys.platform != "win32":
            resource_tracker.ensure_running()
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value


def _serve(pipe: Any) -> None:
    """Run a worker: take the function, then answer each item."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(OSError):
        os.dup2(2, 1)  # A stray print must not land in the parent's --json.
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        # The pipe closes when the parent ends, however it ends: stop at once, even mid-item.
        # It is not standard input, since on Windows a wait on that blocks the import of numpy.
        try:
            while True:
                requests.put(pipe.recv_bytes())
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    pickled, function = requests.get(), None
    while True:
        request = requests.get()
        try:
            if function is None:
                function, pickled = pickle.loads(pickled), b""
            reply = pickle.dumps((False, function(pickle.loads(request))))
        except BaseException as error:
            reply = _pickled_failure(error)
        with suppress(OSError):
            pipe.send_bytes(reply)


def _pickled_failure(error: BaseException) -> bytes:
    details = "".join(traceback.format_exception(error))
    error.add_note(f"In a worker process:\n{details}")
    try:
        reply = pickle.dumps((True, error))
        pickle.loads(reply)
    except Exception:
        return pickle.dumps((True, RuntimeError(details)))
    return reply
