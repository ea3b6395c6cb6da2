"""How every command ends. Status 0 means that all was written, and 1 only that a check failed."""

import errno
import io
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

import click

from reconbench.errors import ReconbenchError
from reconbench.terminal import say

# Also for input that this machine has no room for, in memory or on disk.
BAD_INPUT = 2
BROKE_DOWN = 3
# As a shell reports a program that SIGINT or SIGPIPE ended.
INTERRUPTED = 130
READER_LEFT = 141


class _OutputError(OSError):
    """Standard output could not take what was written."""


class _WholeWrites(io.FileIO):
    """A standard stream whose writes are whole or raise, once; after that it drops the rest.

    Unbuffered, Python ignores a short write. Buffered, it tries again on exit, and changes the
    exit status when that fails.
    """

    has_failed = False

    def write(self, data: Any) -> int:
        rest = memoryview(data).cast("B")
        size = len(rest)
        try:
            while rest and not self.has_failed:
                written = super().write(rest)
                if written is None:
                    # A full pipe that the caller has made non-blocking.
                    import select

                    select.select([], [self], [])
                rest = rest[written or 0 :]
        except OSError as error:
            self.has_failed = True
            # A lost progress bar or warning is no reason to give up the work.
            if self.fileno() == 1:
                raise _OutputError(error.errno, error.strerror) from None
        return size


def _checked(stream: Any, descriptor: int) -> Any:
    """Wrap the process's own stream if it leads to a file or a pipe, and leave any other."""
    if stream is None:
        # Closed by the caller. Left so, the next file that we open would get its descriptor.
        return open(os.devnull, "w", encoding="utf-8")
    if stream not in (sys.__stdout__, sys.__stderr__) or stream.isatty():
        return stream
    stream.flush()
    raw: Any = _WholeWrites(descriptor, "w", closefd=False)
    return io.TextIOWrapper(raw, stream.encoding, stream.errors, newline="", write_through=True)


@contextmanager
def checked_output() -> Iterator[None]:
    """Make a short or failed write to standard output an error within the block."""
    before = sys.stdout, sys.stderr
    sys.stdout, sys.stderr = _checked(sys.stdout, 1), _checked(sys.stderr, 2)
    try:
        yield
    finally:
        sys.stdout, sys.stderr = before


class _Failure(click.ClickException):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.exit_code = status  # type: ignore[misc]

    def show(self, file: Any = None) -> None:
        with suppress(OSError):
            say(f"Error: {self.message}", err=True)


@contextmanager
def exit_status() -> Iterator[None]:
    """Turn whatever stops a command into one message and its status."""
    try:
        yield
    except (click.ClickException, click.exceptions.Exit):
        raise
    except (KeyboardInterrupt, click.Abort):
        say("\nStopped.", err=True)
        raise SystemExit(INTERRUPTED) from None
    except Exception as error:
        _fail(error)


def _fail(error: Exception) -> NoReturn:
    # Windows reports a pipe that is closed as an invalid argument.
    closed = (errno.EPIPE, errno.EINVAL) if os.name == "nt" else (errno.EPIPE,)
    if isinstance(error, _OutputError) and error.errno in closed:
        raise SystemExit(READER_LEFT) from None
    if isinstance(error, _OutputError):
        message, status = f"standard output is cut short: {error.strerror}", BAD_INPUT
    elif isinstance(error, MemoryError):
        # The frames hold what filled the memory, and the message needs a little.
        traceback.clear_frames(error.__traceback__)
        message, status = "out of memory; use less data at once, or fewer --jobs", BAD_INPUT
    elif isinstance(error, ReconbenchError | OSError) or _is_link_loop(error):
        message, status = str(error), BAD_INPUT
    else:
        say("".join(traceback.format_exception(error)), err=True)
        message, status = "reconbench broke down; please report the lines above", BROKE_DOWN
    raise _Failure(message, status) from error


def _is_link_loop(error: Exception) -> bool:
    """Recognise a loop of links, which `Path.resolve` wraps in a RuntimeError before 3.13."""
    cause = error.__context__
    return isinstance(error, RuntimeError) and getattr(cause, "errno", None) == errno.ELOOP
