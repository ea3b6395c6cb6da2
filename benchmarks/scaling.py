"""Whole commands, at two sizes or with two numbers of workers."""

import shutil
from collections.abc import Callable
from pathlib import Path

from benchmarks.harness import MB, Bench, Result, Usage, run_command

SMALL, LARGE = 100_000, 1_000_000


def jobs(bench: Bench) -> Result:
    count = bench.size(SMALL)
    (first, one), (second, two) = bench.dataset(count, jobs=1), bench.dataset(count, jobs=2)
    if (first / "manifest.json").read_bytes() != (second / "manifest.json").read_bytes():
        raise RuntimeError("one worker and two wrote different bytes")
    ratio = one.seconds / two.seconds
    detail = f"{count:,} tasks: --jobs 1 {one.seconds:.1f} s, --jobs 2 {two.seconds:.1f} s"
    return Result(ratio, "at least 1.7", ratio >= 1.7, detail)


def _at_both_sizes(
    bench: Bench, measure: Callable[[Path, Usage], Usage]
) -> tuple[Usage, Usage, str]:
    counts = bench.size(SMALL), bench.size(LARGE)
    small, large = (measure(*bench.dataset(count)) for count in counts)
    detail = "; ".join(
        f"{count:,} tasks: {usage.seconds:.1f} s, largest process {usage.largest / MB:.0f} MB, "
        f"all together {usage.total / MB:.0f} MB"
        for count, usage in zip(counts, (small, large), strict=True)
    )
    return small, large, detail


def _memory(bench: Bench, measure: Callable[[Path, Usage], Usage]) -> Result:
    small, large, detail = _at_both_sizes(bench, measure)
    ratio = large.largest / small.largest
    met = ratio <= 1.25 and large.largest < 1000 * MB
    return Result(ratio, "at most 1.25, and under 1 GB a process", met, detail)


def generate_memory(bench: Bench) -> Result:
    return _memory(bench, lambda _, making: making)


def verify_memory(bench: Bench) -> Result:
    return _memory(bench, lambda folder, _: run_command("verify", folder, "--jobs", 2))


def export_memory(bench: Bench) -> Result:
    def export(folder: Path, _: Usage) -> Usage:
        out = bench.work / "export"
        try:
            return run_command("export", folder, "--format", "hf", "--out", out, "--jobs", 2)
        finally:
            shutil.rmtree(out, ignore_errors=True)

    return _memory(bench, export)


def contamination(bench: Bench) -> Result:
    count = bench.size(10_000)
    test, _ = bench.dataset(count, "test")

    def measure(train: Path, _: Usage) -> Usage:
        # Status 1 says that a near-duplicate was found, which takes no less time.
        return run_command("contamination", train, test, "--jobs", 2, statuses=(0, 1))

    small, large, detail = _at_both_sizes(bench, measure)
    ratio = large.seconds / small.seconds
    met = ratio <= 12 and large.total < 4000 * MB
    return Result(ratio, "at most 12, and under 4 GB", met, f"against {count:,}, {detail}")
