"""`make bench`: run the rows, and print and save each result as it is measured."""

import json
import platform
import tempfile
import traceback
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path

import click

from benchmarks import (
    checking,
    large_files,
    learning,
    neighbours,
    reading,
    reconciling,
    scaling,
    settling,
    verifying,
)
from benchmarks.harness import Bench
from reconbench.parallel import core_count

# The quick rows come first.
ROWS = {
    "task-cost": reading.task_cost,
    "verify-cost": verifying.verify_cost,
    "contamination-cost": verifying.contamination_cost,
    "mt940-reader": reading.mt940_reader,
    "mt940-parse": reading.mt940_parse,
    "check": checking.check,
    "long-entry": large_files.long_entry,
    "reconcile": reconciling.scaling,
    "reconcile-parse": reconciling.against_parse,
    "reconcile-memory": reconciling.memory,
    "settle": settling.against_cp_sat,
    "habits": learning.against_enumeration,
    "habits-parties": learning.scaling,
    "habits-memory": learning.memory,
    "jobs": scaling.jobs,
    "neighbours": neighbours.neighbours,
    "statement-memory": large_files.statement_memory,
    "generate-memory": scaling.generate_memory,
    "verify-memory": scaling.verify_memory,
    "export-memory": scaling.export_memory,
    "contamination": scaling.contamination,
}


@click.command(epilog=f"\b\nRows: {', '.join(ROWS)}")
@click.argument("rows", nargs=-1, type=click.Choice(list(ROWS)), metavar="[ROW]...")
@click.option(
    "--scale",
    type=click.FloatRange(min=0, min_open=True),
    default=1.0,
    help="Multiplies every size. The targets are meant for 1.",
)
@click.option(
    "--work",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep the datasets here, with their timings, and reuse those of an earlier run.",
)
@click.option(
    "--results",
    type=click.Path(dir_okay=False, path_type=Path),
    default=Path(__file__).parent / "results" / "results.jsonl",
    help="Each result is appended to this file.  [default: benchmarks/results/results.jsonl]",
)
def main(rows: tuple[str, ...], scale: float, work: Path | None, results: Path) -> None:
    """Measure the given rows, or all. Exit status 1 means that a target was missed."""
    machine = f"Python {platform.python_version()}, {platform.machine()}, {core_count()} cores"
    print(f"{machine}, scale {scale:g}", flush=True)
    results.parent.mkdir(parents=True, exist_ok=True)
    all_met = True
    with nullcontext(work) if work else tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder).resolve(), scale)
        bench.work.mkdir(parents=True, exist_ok=True)
        for row in rows or ROWS:
            try:
                result = ROWS[row](bench)
            except Exception:  # The other rows take too long to be lost to this one.
                print(f"{row:<16} FAILED\n{traceback.format_exc()}", flush=True)
                all_met = False
                continue
            all_met &= result.met
            verdict = "met" if result.met else "MISSED"
            print(f"{row:<16} {result.ratio:6.2f}x  {verdict:<6}  target: {result.target}")
            print(f"  {result.detail}", flush=True)
            record = {"row": row, "scale": scale, "machine": machine, **asdict(result)}
            with results.open("a", encoding="utf-8") as file:
                file.write(json.dumps(record) + "\n")
    raise SystemExit(0 if all_met else 1)


if __name__ == "__main__":
    main()
