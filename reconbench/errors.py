"""The errors that reconbench raises on purpose."""

import importlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from types import ModuleType

_MOST_NAMED = 10


class ReconbenchError(Exception):
    """Base of every error that reconbench raises on purpose."""


class InputError(ReconbenchError, ValueError):
    """A file, option or argument that can't be used. Commands exit with status 2."""

    def __init__(
        self, cause: str, path: str | PathLike[str] | None = None, line: int | None = None
    ) -> None:
        super().__init__(cause, path, line)
        self.cause = cause
        self.path = path
        self.line = line

    def __str__(self) -> str:
        place = [] if self.path is None else [str(self.path)]
        if self.line is not None:
            place.append(f"line {self.line}")
        return f"{', '.join(place)}: {self.cause}" if place else self.cause


class EncodingError(InputError):
    """A file's bytes are not text in the encoding that it was read in."""


class MissingExtraError(ReconbenchError, ImportError):
    """An optional library is not installed. The message gives the install command."""


class WorkerError(ReconbenchError):
    """A worker ended, or a cluster was lost, before the work was done."""


@contextmanager
def errors_in(path: str | PathLike[str]) -> Iterator[None]:
    """Name the file in any InputError that does not name one yet."""
    try:
        yield
    except InputError as error:
        raise type(error)(error.cause, error.path or path, error.line) from None


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional library, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"this needs {module}, which can't be imported ({error}). "
            f'In the reconbench checkout, run: pip install ".[{extra}]"'
        ) from error


def name_some(ids: Sequence[str]) -> str:
    """The first few ids, for an error message."""
    more = f" and {len(ids) - _MOST_NAMED} more" if len(ids) > _MOST_NAMED else ""
    return ", ".join(task_id[:80] for task_id in ids[:_MOST_NAMED]) + more
