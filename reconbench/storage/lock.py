"""A lock that the operating system releases when its process ends, however it ends."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from reconbench.errors import InputError


@contextmanager
def exclusive(lock: Path, target: Path) -> Iterator[None]:
    """Hold the file `lock` while writing `target`; refuse at once if another run holds it."""
    # FileLock itself leaves its file behind, and may fall back on a lock that outlives a kill.
    from filelock import lock_descriptor

    while True:
        with lock.open("ab") as file:
            if not lock_descriptor(file.fileno(), blocking=False):
                cause = "another run is writing here; wait for it, or choose another folder"
                raise InputError(cause, target)
            # The last holder may have removed the file between our opening and locking it.
            try:
                if not os.path.samestat(os.fstat(file.fileno()), lock.stat()):
                    continue
            except FileNotFoundError:
                continue
            try:
                yield
            finally:
                # Windows removes no file that is open: not by us, and so not by the next holder.
                if sys.platform == "win32":
                    file.close()
                with suppress(OSError):
                    # We never write to it, so one with content is somebody else's.
                    if not lock.stat().st_size:
                        lock.unlink()
            return
