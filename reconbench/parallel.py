"""Run a function over many items, in order: here, in worker processes, or on a Dask cluster.

The workers are fresh interpreters on pipes, not `multiprocessing`'s. Those either fork, which is
unsafe beside threads, or import the caller's script again, which breaks one that has no
`__main__` guard; and they live on when their parent is killed.
"""

import math
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, TypeVar

from reconbench.errors import InputError, ReconbenchError, import_extra

Item = TypeVar("Item")
Result = TypeVar("Result")

# Items under way for each worker: enough to keep it busy, few enough to keep memory flat.
_AHEAD = 3
_CONNECT_SECONDS = 10
_BOOT = "import sys; sys.path[:] = sys.argv[1:]; from reconbench.parallel import _serve; _serve()"
# The workers fill the cores, so threads within each would only compete.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class WorkerError(ReconbenchError):
    """A worker ended, or a cluster was lost, before the work was done."""


def core_count() -> int:
    """The cores that this process may use, within a container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text("ascii").split()
        return min(cores or 1, math.ceil(int(quota) / int(period)))
    return cores or 1


def check_jobs(jobs: int | None) -> int:
    """The number of workers that `jobs` asks for."""
    if jobs is None:
        return core_count()
    if isinstance(jobs, bool) or not isinstance(jobs, int) or jobs < 1:
        raise InputError(f"jobs must be a whole number from 1 up, not {jobs!r}")
    return jobs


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
        return _on_cluster(function, iter(items), scheduler)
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
    if len(first) < 2:
        yield from map(function, items)
        return

    workers: list[_Worker] = []
    idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()

    def call(item: Item) -> Any:
        worker = idle.get()
        try:
            return worker.call(item)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(len(first))
    try:
        pickled = pickle.dumps(function)
        for _ in first:
            workers.append(_Worker(pickled))
            idle.put(workers[-1])
        yield from _in_order(
            lambda item: threads.submit(call, item), items, lambda: _AHEAD * len(workers)
        )
    finally:
        for worker in workers:
            worker.process.kill()
        threads.shutdown(cancel_futures=True)
        for worker in workers:
            worker.close()


def _send(pipe: IO[bytes], data: bytes) -> None:
    pipe.write(len(data).to_bytes(8))
    pipe.write(data)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(pipe.read(8))
    data = pipe.read(size)
    if not size or len(data) < size:
        raise EOFError
    return data


class _Worker:
    def __init__(self, function: bytes) -> None:
        self.unsent: bytes | None = function
        self.process = subprocess.Popen(
            [sys.executable, "-c", _BOOT, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_ONE_THREAD | dict(os.environ),
            # Ctrl-C is for the parent, which then ends the workers.
            process_group=0,
        )
        assert self.process.stdin and self.process.stdout
        self.requests, self.replies = self.process.stdin, self.process.stdout

    def call(self, item: object) -> Any:
        request = pickle.dumps(item)
        try:
            if self.unsent:
                _send(self.requests, self.unsent)
                self.unsent = None
            _send(self.requests, request)
            failed, value = pickle.loads(_receive(self.replies))
        except (EOFError, OSError):
            status = self.process.wait()
            how = f"was ended by signal {-status}" if status < 0 else f"ended with status {status}"
            raise WorkerError(f"a worker process {how}; if memory ran out, lower --jobs") from None
        if failed:
            raise value
        return value

    def close(self) -> None:
        self.process.wait()
        self.replies.close()
        with suppress(OSError):
            self.requests.close()


def _serve() -> None:
    """A worker's whole life: take the function, then answer each item."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A stray print must not land among the replies.
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        # The pipe closes when the parent ends, however it ends: stop at once, even mid-item.
        try:
            while True:
                requests.put(_receive(sys.stdin.buffer))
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
            _send(replies, reply)


def _pickled_failure(error: BaseException) -> bytes:
    details = "".join(traceback.format_exception(error))
    error.add_note(f"In a worker process:\n{details}")
    try:
        reply = pickle.dumps((True, error))
        pickle.loads(reply)
    except Exception:
        return pickle.dumps((True, RuntimeError(details)))
    return reply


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
