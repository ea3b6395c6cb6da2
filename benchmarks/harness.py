"""What the rows share: measuring a command, the large datasets, and the form of a result."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import psutil

from reconbench.task import SPLITS

MB = 10**6
ROUNDS = 7

# A child's peak memory starts from its parent's, so a small process stands in between.
_LAUNCHER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


@dataclass(frozen=True)
class Result:
    ratio: float
    target: str
    met: bool
    detail: str


@dataclass(frozen=True)
class Usage:
    seconds: float
    # Resident bytes: the exact peak of the largest process, and the sampled peak of their sum.
    largest: int
    total: int


def run_command(*arguments: object, statuses: Sequence[int] = (0,)) -> Usage:
    """Run `reconbench ...` from start to exit."""
    command = [sys.executable, "-m", "reconbench", *map(str, arguments)]
    print(f"  running reconbench {' '.join(command[3:])}", file=sys.stderr, flush=True)
    with tempfile.TemporaryFile() as errors:
        start, total = time.perf_counter(), 0
        with subprocess.Popen(
            [sys.executable, "-S", "-c", _LAUNCHER, *command], stdout=subprocess.PIPE, stderr=errors
        ) as launcher:
            while launcher.returncode is None:
                with suppress(psutil.Error):
                    family = psutil.Process(launcher.pid).children(recursive=True)
                    total = max(total, sum(member.memory_info().rss for member in family))
                with suppress(subprocess.TimeoutExpired):
                    peak, _ = launcher.communicate(timeout=0.5)
        seconds = time.perf_counter() - start
        if launcher.returncode not in statuses:
            errors.seek(0)
            raise RuntimeError(f"exit status {launcher.returncode}: {errors.read().decode()}")
    largest = int(peak) * (1 if sys.platform == "darwin" else 1024)
    return Usage(seconds, largest, max(total, largest))


def cpu_seconds(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    start = time.process_time()
    value = work(*arguments)
    return time.process_time() - start, value


def median_ratio(pairs: Sequence[tuple[float, float]]) -> tuple[float, float, float]:
    """From rounds of two timings: the median of their ratios, and the median of each."""
    first, second = zip(*pairs, strict=True)
    ratio = statistics.median(a / b for a, b in pairs)
    return ratio, statistics.median(first), statistics.median(second)


@dataclass(frozen=True)
class Bench:
    work: Path
    scale: float

    def size(self, full: int) -> int:
        return max(20, round(full * self.scale))

    def dataset(self, count: int, split: str = "train", jobs: int = 2) -> tuple[Path, Usage]:
        """A dataset of one split, made once, and what making it took."""
        folder = self.work / f"{split}-{count}-jobs-{jobs}"
        record = folder.with_suffix(".usage")
        if not record.exists():
            sizes = [f"--size={name}={count if name == split else 0}" for name in SPLITS]
            if folder.exists():  # A run that resumed would look quicker than it is.
                raise RuntimeError(f"remove {folder}, which a stopped run left")
            usage = run_command("generate", "--seed", 7, "--out", folder, "--jobs", jobs, *sizes)
            record.write_text(json.dumps(asdict(usage)), "utf-8")
        return folder, Usage(**json.loads(record.read_text("utf-8")))
