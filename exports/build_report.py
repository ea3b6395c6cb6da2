"""Rebuilds the published audits and tables, the README's leaderboards and docs/audit.png.

`make report` fits nothing. `make baselines` passes --fit, which first writes the folders
exports/baselines*/.
"""

import argparse
import os
import platform
import re
import sys
from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from itertools import repeat
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import reconbench
from exports import pair_facts, period_facts
from exports.picture import refresh_picture
from reconbench.audit.auditor import audit_tasks
from reconbench.audit.fitted import save_fitted
from reconbench.audit.report.markdown import markdown_table
from reconbench.audit.report.overview import tools_in_words
from reconbench.audit.report.tables import ReportTable
from reconbench.audit.results import AuditResult, LeaderboardRow
from reconbench.audit.systems import read_systems
from reconbench.errors import InputError, ReconbenchError
from reconbench.scoring.inputs import read_task_set
from reconbench.scoring.printing import number, with_interval
from reconbench.storage.atomic import write_bytes
from reconbench.storage.jsonl import encode_object, read_object
from reconbench.storage.runs import TOOL_ACCESS

MARKED = re.compile(r"^(<!-- report:([\w-]+) -->)\n.*?^(<!-- /report:\2 -->)", re.M | re.S)
_FACTS = "facts.json"


class Published(NamedTuple):
    """How a kind's folders end, its module of further tables, and its leaderboard in the README."""

    ending: str
    facts: ModuleType
    metrics: Mapping[str, str]
    systems: Mapping[str, str]


KINDS = {
    "pairs": Published(
        "",
        pair_facts,
        {"accuracy": "Right labels"},
        {
            "trees": "Boosted trees on comparisons of the two sides' fields",
            "one-sided": "Answers only what one side shows alone",
            "always-escalate": "Leaves every task to a person",
            "naive": "Compares fields exactly",
            "always-match": "Passes every payment",
        },
    ),
    "periods": Published(
        "-periods",
        period_facts,
        {
            "link_skill": "Link skill",
            "closed": "Months wholly right",
            "match_rate": "Matches found",
        },
        {
            "greedy": "A rule engine such as products have",
            "reference-only": "Matches by quoted references alone",
            "silence": "Leaves every item to a person",
            "amount-and-date": "Matches equal amounts that are close in time",
        },
    ),
    "histories": Published(
        "-history",
        period_facts,
        {
            "link_skill": "Link skill",
            "closed": "Months wholly right",
            "match_rate": "Matches found",
        },
        {
            "learner": "Learns each party's payer and a flat rate, as products do",
            "greedy": "The rule engine above, which ignores the history",
        },
    ),
}


def build(root: Path, *, fit: Collection[str] = ()) -> None:
    exports = root / "exports"
    # Fitting also times the baselines, which one kind's work would disturb for the other.
    with ProcessPoolExecutor(1 if fit else len(KINDS)) as pool:
        boards = pool.map(publish, repeat(exports), KINDS, (kind in fit for kind in KINDS))
        fill_tables(root / "README.md", dict(zip(KINDS, boards, strict=True)))
    _write_page(exports / "earlier-runs.md", "Earlier runs", [earlier_runs(exports)])
    refresh_picture(exports / "report" / "audit.html", root / "docs" / "audit.png")


def publish(exports: Path, kind: str, fit: bool) -> ReportTable:
    """Write one kind's audit and further tables, and return its short leaderboard."""
    published = KINDS[kind]
    dataset, fitted, runs, out = (
        exports / f"{name}{published.ending}" for name in ("seed-7", "baselines", "runs", "report")
    )
    tasks = read_task_set(dataset)
    if fit:
        save_fitted(tasks, fitted, **_machine())
        write_bytes(fitted / _FACTS, encode_object(published.facts.measure(tasks)))
    options = tasks.grader.options()
    systems = read_systems(sorted(one.parent for one in runs.glob("*/run.json")), tasks, options)
    result = audit_tasks(tasks, systems, options, out=out, fitted=fitted)
    tables = published.facts.tables(read_object(fitted / _FACTS), result)
    _write_page(out / "dataset.md", f"What decides the {kind} of seed 7", tables)
    return _short_leaderboard(published, result)


def _short_leaderboard(published: Published, result: AuditResult) -> ReportTable:
    """List some baselines, and then the runs under a heading for their tools."""
    cards = [card for card in result["leaderboard"] if card["name"] in published.systems]
    sections = {}
    for tools in (*TOOL_ACCESS, None):
        runs = [c for c in result["leaderboard"] if (c["kind"], c["tool_access"]) == ("run", tools)]
        if runs:
            sections[len(cards)] = f"Runs {tools_in_words(runs[0])}"
        cards += runs
    rows = [
        [
            card["name"],
            published.systems.get(card["name"]) or _what_a_run_is(card),
            with_interval(card["metrics"]["skill"], digits=2),
            *(number(card["metrics"][name]["value"], digits=2) for name in published.metrics),
        ]
        for card in cards
    ]
    header = ["System", "What it is", "Skill", *published.metrics.values()]
    return ReportTable("", header, rows, sections=sections)


def _what_a_run_is(card: LeaderboardRow) -> str:
    what = "An outside program" if card["tool_access"] == "program" else "A language model"
    return f"{card['record'].get('description') or what}, on {card['n']:,} tasks"


def earlier_runs(exports: Path) -> ReportTable:
    rows = []
    for folder in sorted((exports / "earlier-runs").iterdir()):
        scored = reconbench.score(folder / "tasks.jsonl.gz", folder, baseline=None)
        right = scored["metrics"].get("accuracy") or scored["metrics"]["closed"]
        figures = map(with_interval, (scored["metrics"]["skill"], right))
        rows.append([folder.name, scored["kind"], f"{scored['n']:,}", *figures])
    note = (
        "Each folder of earlier-runs/ holds a run under version 1 of the prompts, with the tasks "
        "that it answered. docs/results.md describes them."
    )
    return ReportTable("Scores", ["Run", "Kind", "Tasks", "Skill", "Wholly right"], rows, note)


def _machine() -> dict[str, str]:
    return {
        "hardware": f"one of {os.cpu_count()} {platform.machine()} cores",
        "runtime": f"Python {platform.python_version()}, scikit-learn {version('scikit-learn')}",
    }


def _write_page(path: Path, title: str, tables: Iterable[ReportTable]) -> None:
    blocks = [f"# {title}", "`make report` writes this page. Brackets hold 95% intervals."]
    for table in tables:
        blocks += [f"## {table.title}", table.note, markdown_table(table)]
    write_bytes(path, ("\n\n".join(blocks) + "\n").encode("utf-8"))


def fill_tables(page: Path, tables: Mapping[str, ReportTable]) -> None:
    def filled(marked: re.Match[str]) -> str:
        if marked[2] not in tables:
            raise InputError(f"no table is called {marked[2]}; see: {', '.join(tables)}", page)
        return f"{marked[1]}\n{markdown_table(tables[marked[2]])}\n{marked[3]}"

    write_bytes(page, MARKED.sub(filled, page.read_bytes().decode("utf-8")).encode("utf-8"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--fit", nargs="*", choices=KINDS, help="fit the baselines and probes again; by default all"
    )
    chosen = parser.parse_args().fit
    try:
        build(Path(__file__).resolve().parents[1], fit=() if chosen is None else chosen or KINDS)
    except ReconbenchError as error:
        sys.exit(f"Error: {error}")
    print("Wrote the folders exports/report*/ and the README's leaderboards.")
