"""Rebuilds the published audits, docs/audit.png and the tables in README.md and docs/.

`make report` fits nothing. `make baselines` passes --fit, which first writes exports/baselines/,
exports/baselines-periods/ and exports/baselines-realistic/.
"""

import argparse
import os
import platform
import re
import sys
from collections.abc import Collection, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from importlib.metadata import version
from itertools import repeat
from pathlib import Path

from exports.period_facts import fact_tables, save_facts
from exports.picture import refresh_picture
from exports.realistic_report import publish_realistic
from exports.scorecards import small_periods
from reconbench.audit.auditor import audit_tasks
from reconbench.audit.fitted import save_fitted
from reconbench.audit.report.markdown import markdown_table
from reconbench.audit.report.tables import ReportTable, all_tables, compact_leaderboard
from reconbench.audit.study import read_systems
from reconbench.errors import InputError, ReconbenchError
from reconbench.scoring.inputs import read_task_set
from reconbench.storage.atomic import write_bytes

MARKED = re.compile(r"^(<!-- report:([\w-]+) -->)\n.*?^(<!-- /report:\2 -->)", re.M | re.S)
# For each kind, how the names of its folders end, and how those of its tables begin.
KINDS = {"pairs": ("", ""), "periods": ("-periods", "period-")}
PARTS = (*KINDS, "realistic")


def build(root: Path, *, fit: Collection[str] = ()) -> None:
    exports, tables = root / "exports", {}
    # Fitting also times the baselines, which one kind's work would disturb for the other.
    with ProcessPoolExecutor(1 if fit else len(PARTS)) as pool:
        stated = _machine() if fit else {}
        realistic = pool.submit(publish_realistic, exports, "realistic" in fit, **stated)
        for of_kind in pool.map(publish, repeat(exports), KINDS, (kind in fit for kind in KINDS)):
            tables |= of_kind
        tables |= realistic.result()
    tables["small-period-leaderboard"] = small = small_periods(exports)
    # No model has been run on the published periods, so the README shows those on the small ones.
    runs = [[*row[:2], f"{row[2]} (small)", *row[3:]] for row in small.rows if row[1] == "run"]
    published = tables["period-leaderboard"]
    tables["period-headlines"] = replace(published, rows=[*runs, *published.rows])
    for page in [root / "README.md", *sorted(root.glob("docs/*.md"))]:
        fill_tables(page, tables)
    refresh_picture(exports / "report" / "audit.html", root / "docs" / "audit.png")


def publish(exports: Path, kind: str, fit: bool) -> dict[str, ReportTable]:
    """Writes one kind's audit, and gives its tables."""
    ending, prefix = KINDS[kind]
    dataset, fitted, runs, out = (
        exports / f"{name}{ending}" for name in ("seed-7", "baselines", "runs", "report")
    )
    tasks = read_task_set(dataset)
    if fit:
        save_fitted(tasks, fitted, **_machine())
        if kind == "periods":
            save_facts(tasks, dataset, fitted)
    options = tasks.grader.options()
    systems = read_systems(sorted(one.parent for one in runs.glob("*/run.json")), tasks, options)
    result = audit_tasks(tasks, systems, options, out=out, fitted=fitted)

    described = {card["name"]: card["record"].get("description") for card in result["leaderboard"]}
    rows = [[name, described[name]] for name in tasks.grader.baselines if name in described]
    tables = {
        "leaderboard": compact_leaderboard(result),
        "baselines": ReportTable("Baselines", ["Baseline", "What it is"], rows),
        **all_tables(result),
        **(fact_tables(dataset, fitted) if kind == "periods" else {}),
    }
    return {prefix + name: table for name, table in tables.items()}


def _machine() -> dict[str, str]:
    return {
        "hardware": f"one of {os.cpu_count()} {platform.machine()} cores",
        "runtime": f"Python {platform.python_version()}, scikit-learn {version('scikit-learn')}",
    }


def fill_tables(page: Path, tables: Mapping[str, ReportTable]) -> None:
    def filled(marked: re.Match[str]) -> str:
        if marked[2] not in tables:
            raise InputError(f"no table is called {marked[2]}; see: {', '.join(tables)}", page)
        return f"{marked[1]}\n{markdown_table(tables[marked[2]])}\n{marked[3]}"

    old = page.read_bytes().decode("utf-8")
    if (new := MARKED.sub(filled, old)) != old:
        write_bytes(page, new.encode("utf-8"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--fit",
        nargs="*",
        choices=PARTS,
        help="fit the baselines and probes again; by default all",
    )
    chosen = parser.parse_args().fit
    try:
        build(Path(__file__).resolve().parents[1], fit=() if chosen is None else chosen or PARTS)
    except ReconbenchError as error:
        sys.exit(f"Error: {error}")
    print("Wrote exports/report/, exports/report-periods/, and the tables in README.md and docs/.")
