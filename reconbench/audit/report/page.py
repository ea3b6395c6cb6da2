"""The report as one HTML page. The templates escape all text, and page.js sets it as text."""

import base64
import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files
from itertools import chain, islice, zip_longest
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from reconbench.audit.report.case_views import CaseViews
from reconbench.audit.report.layouts import LAYOUTS
from reconbench.audit.report.markdown import spelled_out, spelled_out_within
from reconbench.audit.report.overview import VERDICT_WORDS, facts, plan_status, steps
from reconbench.audit.report.plots import colours, plots
from reconbench.audit.report.tables import all_tables, informative
from reconbench.audit.results import AuditResult, LeaderboardRow
from reconbench.audit.study import Run, Study
from reconbench.kinds.pair.audit import PairViews
from reconbench.kinds.period.audit import PeriodViews
from reconbench.scoring.intervals import Mask
from reconbench.scoring.printing import describe_settings

_PACKAGE = "reconbench.audit.report"
_FIGURE = re.compile(r"([-+]?\d[\d.]*(?: m?s)?) (\[[^\]]*\]) ?(.*)")
_FIRST_TABLES = ("quality", "margins")
_SHORT = {
    "MISSING_MESSAGE": "missing",
    "FIELD_CORRUPTION": "corrupt",
    "AMOUNT_MISMATCH": "amount",
    "FX_CONVERSION_ERROR": "FX",
    "BENEFICIARY_MISMATCH": "beneficiary",
    "COUNTERPARTY_MISMATCH": "counterparty",
    "PARTIAL_MATCH": "partial",
    "VALUE_DATE_MISMATCH": "value date",
}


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
    """Every value that a template prints passes here. Markup is our own, or already escaped."""
    return spelled_out(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _figure_parts(text: str) -> tuple[str, ...]:
    """The value, its interval and its n, which a cell sets one above the other."""
    found = _FIGURE.fullmatch(text)
    return found.groups() if found else (text, "", "")


def html_report(result: AuditResult, study: Study) -> str:
    style, script = (
        files(_PACKAGE).joinpath("templates", name).read_text(encoding="utf-8")
        for name in ("page.css", "page.js")
    )
    layout, shown = LAYOUTS[result["kind"]], informative(result)
    tables = {name: table for name, table in all_tables(result).items() if table.rows}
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
        grids=[_confusion(card) for card in shown],
        browser=spelled_out_within(browser_data(study, [card["name"] for card in shown])),
        method=[describe_settings(result["kind"], result["settings"])],
        style=Markup(style),
        style_hash=_source_hash(style),
        script=Markup(script),
        script_hash=_source_hash(script),
    )


def _source_hash(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode('utf-8')).digest()).decode()}"


def _confusion(card: LeaderboardRow) -> dict[str, Any]:
    def short(name: str) -> str:
        return _SHORT.get(name, name.lower().replace("_", " "))

    rows = []
    for name, counts in card["confusion"].items():
        cells = []
        for answer, count in counts.items():
            depth = -(-4 * count // sum(counts.values())) if count else 0
            cells.append((count, f"{'right' if answer in (name, 'right') else 'wrong'}{depth}"))
        rows.append((short(name), cells))
    columns = [short(answer) for answer in next(iter(card["confusion"].values()))]
    return {"title": card["name"], "columns": columns, "rows": rows}


_VIEWS: dict[str, type[CaseViews]] = {"pair": PairViews, "period": PeriodViews}
_MOST_BY_CLASS = 200
# Of one system in one class. Past the first of each, errors are added until the page is full.
_MOST_ERRORS = 10
_FULL_PAGE = 260


def browser_data(study: Study, names: Sequence[str]) -> dict[str, Any]:
    known = {
        run.name: run for one in (*study.systems, *study.baselines.values()) for run in one.runs
    }
    runs = [known[name] for name in names]
    views = _VIEWS[study.tasks.grader.kind](study, runs)
    cases = views.cases()
    task_of = np.array([at for at, _ in cases], dtype=np.int64)
    class_of = np.array([name for _, name in cases], dtype=str)
    classes = {name: class_of == name for name in views.classes if name in class_of}
    wrong = [study.kind.wrong_cases(run.outcomes) & run.given[task_of] for run in runs]
    is_run = [study.cards[name]["kind"] == "run" for name in names]

    can_show = np.array([views.can_show(task) for task in study.tasks.rows])[task_of]
    order = _order(runs, wrong, is_run, task_of)
    members = [order[(inside & can_show)[order]] for inside in classes.values()]
    return {
        "unit": study.kind.case_word,
        "class_title": views.class_title,
        "totals": {name: int(inside.sum()) for name, inside in classes.items()},
        "systems": [
            {"name": name, "errors": dict(sorted(Counter(class_of[mask].tolist()).items()))}
            for name, mask in zip(names, wrong, strict=True)
        ],
        "cases": [views.view(place) for place in _sample(members, wrong)],
    }


def _order(runs: Sequence[Run], wrong: Sequence[Mask], is_run: Sequence[bool], task_of: Any) -> Any:
    """Cases that more runs were given, then got wrong, come first; then each task's in turn."""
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
    """`members` are each class's cases, in order."""
    chosen = dict.fromkeys(islice(_in_turn(members), _MOST_BY_CLASS))
    errors = [cases[mask[cases]].tolist() for mask in wrong for cases in members]
    for wanted in range(1, _MOST_ERRORS + 1):
        for cases in errors:
            if wanted > 1 and len(chosen) >= _FULL_PAGE:
                return list(chosen)
            if sum(map(chosen.__contains__, cases)) < min(wanted, len(cases)):
                chosen[next(one for one in cases if one not in chosen)] = None
    return list(chosen)
