"""What `verify` and `contamination` cost, against `generate` on the same tasks."""

import resource
import shutil

from benchmarks.harness import Bench, Result, median_ratio, run_command

_TASKS, _ROUNDS = 13_000, 3


def _cpu_seconds(*arguments: object) -> float:
    """Of the command and its workers, from start to exit."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    run_command(*arguments, "--jobs", 2)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def _against_generate(bench: Bench, command: str, most: float) -> Result:
    folder, count = bench.work / f"{command}-cost", bench.size(_TASKS) // 26 * 2 or 2
    # The default recipe's splits, in its proportions.
    shares = {"train": 8, "validation": 1, "test": 2, "contrast": 2}
    sizes = [f"--size={split}={share * count}" for split, share in shares.items()]
    pairs = []
    for _ in range(_ROUNDS):
        generating = _cpu_seconds("generate", "--seed", 7, "--out", folder, *sizes)
        pairs.append((_cpu_seconds(command, folder), generating))
        shutil.rmtree(folder)
    ratio, seconds, generating = median_ratio(pairs)
    detail = f"{13 * count:,} tasks: {command} {seconds:.1f} s of CPU, generate {generating:.1f} s"
    return Result(ratio, f"at most {most}", ratio <= most, detail)


def verify_cost(bench: Bench) -> Result:
    return _against_generate(bench, "verify", 0.8)


def contamination_cost(bench: Bench) -> Result:
    return _against_generate(bench, "contamination", 0.4)
