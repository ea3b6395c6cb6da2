"""The report as one HTML page. The templates escape all text, and page.js sets it as text."""

import base64
import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import chain, groupby, islice, zip_longest
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from reconbench.audit.report.markdown import spelled_out, spelled_out_within
from reconbench.audit.report.overview import (
    VERDICT_WORDS,
    audit_kind,
    facts,
    plan_status,
    steps,
    warnings,
)
from reconbench.audit.report.plots import colours, plots
from reconbench.audit.report.tables import all_tables, informative
from reconbench.audit.results import AuditResult, LeaderboardRow
from reconbench.audit.study import Study
from reconbench.scoring.printing import describe_settings

_PACKAGE = "reconbench.audit.report"
_FIGURE = re.compile(r"([-+]?\d[\d.]*(?: m?s)?) (\[[^\]]*\]) ?(.*)")
_FIRST_TABLES = ("quality", "other-leaderboard", "margins")
_MOST_BY_CLASS = 100
# The first system is the candidate, or else the best baseline.
_MOST_ERRORS_OF_THE_FIRST, _MOST_ERRORS_OF_OTHERS = 160, 20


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
    outcomes = tables.pop("outcomes")
    names = [card["name"] for card in shown]
    browser = _browser_data(study, names) if study.shows_tasks else None
    page = _environment().get_template("page.html")
    return page.render(
        result=result,
        verdict_word=VERDICT_WORDS[result["verdict"]],
        facts=facts(result),
        steps=steps(result),
        status=plan_status(result),
        warnings=warnings(result),
        colours=colours(result),
        first_tables=[table for name, table in tables.items() if name in _FIRST_TABLES],
        other_tables=[table for name, table in tables.items() if name not in _FIRST_TABLES],
        plots=plots(result),
        outcomes=outcomes,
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
    """Return the cases that the page holds: some of each class, and each system's costliest."""
    systems = (*study.systems, *study.baselines.values())
    known = {run.name: run for system in systems for run in system.runs}
    runs, every = [known[name] for name in names], study.silence.runs[0].outcomes
    task_of, class_of = every.cases["task"], np.array(every.CLASSES)[every.cases["of_class"]]
    outcomes = [np.array(study.kind.outcome_names(run.outcomes), dtype=str) for run in runs]
    wrong = [~run.outcomes.cases["right"] & run.given[task_of] for run in runs]

    # Cases that more runs were given come first, and tasks take turns.
    given = np.zeros(len(task_of), dtype=int)
    given += sum(run.given[task_of] for system in study.systems for run in system.runs)
    place_in_task = np.arange(len(task_of)) - np.searchsorted(task_of, task_of)
    order = np.lexsort((task_of, place_in_task, -given))
    can_show = np.array([task.keys() >= study.kind.view_columns for task in study.tasks.rows])
    order = order[can_show[task_of][order]]

    chosen: dict[int, None] = {}
    for place, (run, named, mask) in enumerate(zip(runs, outcomes, wrong, strict=True)):
        most = _MOST_ERRORS_OF_OTHERS if place else _MOST_ERRORS_OF_THE_FIRST
        errors = _errors(order[mask[order]], run.outcomes.cases["cost"], named, class_of, most)
        chosen |= dict.fromkeys(errors)
    of_classes = (order[class_of[order] == name] for name in every.classes)
    chosen |= dict.fromkeys(islice(_in_turn(of_classes), _MOST_BY_CLASS))

    views = study.kind.case_views(study, runs, list(chosen))
    for place, view in zip(chosen, views, strict=True):
        for run, named, answer in zip(runs, outcomes, view["answers"], strict=True):
            if answer is not None:
                cost = round(float(run.outcomes.cases["cost"][place]), 6)
                answer |= {"outcome": str(named[place]), "cost": cost}
    return {
        "unit": study.kind.case_word,
        "class_title": study.kind.layout.class_title,
        "totals": {name: int(sizes.sum()) for name, sizes in every.classes.items()},
        "outcomes": study.kind.describe_outcomes(study.options.costs),
        "systems": [
            {"name": name, "errors": _counted(class_of[mask], named[mask])}
            for name, named, mask in zip(names, outcomes, wrong, strict=True)
        ],
        "cases": views,
        "wholes": study.kind.whole_views(study, runs),
    }


def _counted(class_of: Any, named: Any) -> list[tuple[str, str, int]]:
    counts = Counter(zip(class_of.tolist(), named.tolist(), strict=True))
    return sorted((*key, count) for key, count in counts.items())


def _errors(places: Any, cost: Any, named: Any, class_of: Any, most: int) -> list[int]:
    """Choose a system's costliest errors, and one of each outcome in each class besides."""
    kinds: dict[tuple[float, str, str], list[int]] = {}
    for place in places.tolist():
        kinds.setdefault((-cost[place], named[place], class_of[place]), []).append(place)
    by_cost = groupby(sorted(kinds), key=lambda kind: kind[0])
    costliest = chain.from_iterable(_in_turn(map(kinds.__getitem__, same)) for _, same in by_cost)
    return [*islice(costliest, most), *(each[0] for each in kinds.values())]


def _in_turn(lists: Iterable[Iterable[int]]) -> Iterable[int]:
    return (int(one) for one in chain.from_iterable(zip_longest(*lists)) if one is not None)
