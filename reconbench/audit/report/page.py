"""The report as one HTML page. The templates escape all text, and page.js sets it as text."""

import base64
import hashlib
import re
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from reconbench.audit.report.browser import browser_data
from reconbench.audit.report.hidden_characters import spelled_out, spelled_out_within
from reconbench.audit.report.layouts import LAYOUTS
from reconbench.audit.report.overview import VERDICT_WORDS, facts, plan_status, steps
from reconbench.audit.report.plots import colours, plots
from reconbench.audit.report.tables import all_tables, informative
from reconbench.audit.results import AuditResult, LeaderboardRow
from reconbench.audit.study import Study
from reconbench.scoring.display import describe_settings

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
        method=[describe_settings(result["settings"])],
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
