"""Run a program with a time limit, and leave none of its processes behind."""

import io
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from threading import Thread
from typing import NamedTuple, cast

from reconbench.errors import InputError

_KEPT_BYTES = 4000


class Ending(NamedTuple):
    """`status` is None if time ran out. `printed` is the end of both output streams."""

    status: int | None
    seconds: float
    printed: str


def run_limited(command: Sequence[str], timeout: float) -> Ending:
    start, tail = time.monotonic(), bytearray()
    try:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except OSError as error:
        raise InputError(f"the program can't be started: {error.strerror}", command[0]) from None

    def keep_tail() -> None:
        with cast(io.BufferedReader, process.stdout) as stream:
            while piece := stream.read1():
                tail[:] = (tail + piece)[-_KEPT_BYTES:]

    reader = Thread(target=keep_tail, daemon=True)
    try:
        reader.start()
        status = process.wait(timeout)
    except subprocess.TimeoutExpired:
        status = None
    finally:
        seconds = time.monotonic() - start
        _kill_group(process)
    # A process that left the group may hold the pipe open.
    reader.join(1)
    return Ending(status, seconds, tail.decode("utf-8", "replace"))


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        if process.poll() is None:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
