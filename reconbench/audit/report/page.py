"""The report as one HTML page. The templates escape all text, and page.js sets it as text."""

import base64
import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import chain, islice, zip_longest
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from reconbench.audit.report.markdown import spelled_out, spelled_out_within
from reconbench.audit.report.overview import VERDICT_WORDS, audit_kind, facts, plan_status, steps
from reconbench.audit.report.plots import colours, plots
from reconbench.audit.report.tables import all_tables, informative
from reconbench.audit.results import AuditResult, LeaderboardRow
from reconbench.audit.study import Study
from reconbench.audit.systems import Run
from reconbench.scoring.intervals import Mask
from reconbench.scoring.printing import describe_settings

_PACKAGE = "reconbench.audit.report"
_FIGURE = re.compile(r"([-+]?\d[\d.]*(?: m?s)?) (\[[^\]]*\]) ?(.*)")
_FIRST_TABLES = ("quality", "margins")
_MOST_BY_CLASS = 200
# Of one system in one class. Past the first of each, errors are added until the page is full.
_MOST_ERRORS = 10
_FULL_PAGE = 260


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(_PACKAGE),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["css_class"] = lambda verdict: verdict.replace(" ", "-")
    environment.filters["figure_parts"] = _figure_parts
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def _shown(value: Any) -> Any:
    """Spell out hidden characters in all that a template prints, except our own markup."""
    return spelled_out(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _figure_parts(text: str) -> tuple[str, ...]:
    """Split a figure into its value, interval and n, which a cell sets one above the other."""
    found = _FIGURE.fullmatch(text)
    return found.groups() if found else (text, "", "")


def html_report(result: AuditResult, study: Study) -> str:
    style, script = (
        files(_PACKAGE).joinpath("templates", name).read_text(encoding="utf-8")
        for name in ("page.css", "page.js")
    )
    layout, shown = audit_kind(result).layout, informative(result)
    tables = {name: table for name, table in all_tables(result).items() if table.rows}
    names = [card["name"] for card in shown]
    browser = _browser_data(study, names) if study.shows_tasks else None
    page = _environment().get_template("page.html")
    return page.render(
        result=result,
        verdict_word=VERDICT_WORDS[result["verdict"]],
        facts=facts(result),
        steps=steps(result),
        status=plan_status(result),
        warnings=[warning for card in result["leaderboard"] for warning in card["warnings"]],
        colours=colours(result),
        first_tables=[table for name, table in tables.items() if name in _FIRST_TABLES],
        other_tables=[table for name, table in tables.items() if name not in _FIRST_TABLES],
        plots=plots(result),
        grid_title=layout.confusion_title,
        grid_note=layout.confusion_note,
        grids=[_confusion(card, layout.short_names) for card in shown],
        browser=spelled_out_within(browser),
        method=describe_settings(result["kind"], result["settings"]),
        style=Markup(style),
        style_hash=_source_hash(style),
        script=Markup(script),
        script_hash=_source_hash(script),
    )


def _source_hash(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode('utf-8')).digest()).decode()}"


def _confusion(card: LeaderboardRow, short_names: Mapping[str, str]) -> dict[str, Any]:
    def short(name: str) -> str:
        return short_names.get(name, name.lower().replace("_", " "))

    rows = []
    for name, counts in card["confusion"].items():
        cells = []
        for answer, count in counts.items():
            depth = -(-4 * count // sum(counts.values())) if count else 0
            cells.append((count, f"{'right' if answer in (name, 'right') else 'wrong'}{depth}"))
        rows.append((short(name), cells))
    columns = [short(answer) for answer in next(iter(card["confusion"].values()))]
    return {"title": card["name"], "columns": columns, "rows": rows}


def _browser_data(study: Study, names: Sequence[str]) -> dict[str, Any]:
    """Return the cases that the page holds: some of each class, and of each system's errors."""
    systems = (*study.systems, *study.baselines.values())
    known = {run.name: run for system in systems for run in system.runs}
    runs, every = [known[name] for name in names], study.silence.runs[0].outcomes
    task_of, class_of = every.cases["task"], np.array(every.CLASSES)[every.cases["of_class"]]
    classes = {name: class_of == name for name in every.classes}
    wrong = [~run.outcomes.cases["right"] & run.given[task_of] for run in runs]
    is_run = [study.cards[name]["kind"] == "run" for name in names]

    can_show = np.array([task.keys() >= study.kind.view_columns for task in study.tasks.rows])
    order = _order(runs, wrong, is_run, task_of)
    members = [order[(inside & can_show[task_of])[order]] for inside in classes.values()]
    return {
        "unit": study.kind.case_word,
        "class_title": study.kind.layout.class_title,
        "totals": {name: int(inside.sum()) for name, inside in classes.items()},
        "systems": [
            {"name": name, "errors": dict(sorted(Counter(class_of[mask].tolist()).items()))}
            for name, mask in zip(names, wrong, strict=True)
        ],
        "cases": study.kind.case_views(study, runs, _sample(members, wrong)),
    }


def _order(runs: Sequence[Run], wrong: Sequence[Mask], is_run: Sequence[bool], task_of: Any) -> Any:
    """Order cases: first those that more runs were given, then wrong ones, then by turns."""
    given, missed = np.zeros(len(task_of), dtype=int), np.zeros(len(task_of), dtype=bool)
    for run, mask, counts in zip(runs, wrong, is_run, strict=True):
        if counts:
            given += run.given[task_of]
            missed |= mask
    place_in_task = np.arange(len(task_of)) - np.searchsorted(task_of, task_of)
    return np.lexsort((task_of, place_in_task, ~missed, -given))


def _in_turn(lists: Iterable[Iterable[int]]) -> Iterable[int]:
    return (int(one) for one in chain.from_iterable(zip_longest(*lists)) if one is not None)


def _sample(members: Sequence[Any], wrong: Sequence[Mask]) -> list[int]:
    """Choose the cases for the page. `members` has each class's cases, in order."""
    chosen = dict.fromkeys(islice(_in_turn(members), _MOST_BY_CLASS))
    errors = [cases[mask[cases]].tolist() for mask in wrong for cases in members]
    for wanted in range(1, _MOST_ERRORS + 1):
        for cases in errors:
            if wanted > 1 and len(chosen) >= _FULL_PAGE:
                return list(chosen)
            if sum(map(chosen.__contains__, cases)) < min(wanted, len(cases)):
                chosen[next(one for one in cases if one not in chosen)] = None
    return list(chosen)
