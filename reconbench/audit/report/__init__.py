"""The audit as JSON, Markdown and one HTML page. The same result gives the same bytes."""

import json
from contextlib import AbstractContextManager
from os import PathLike
from pathlib import Path
from typing import Any

from reconbench.audit.report.markdown import markdown_report
from reconbench.audit.report.page import html_report
from reconbench.audit.results import AuditResult
from reconbench.audit.study import Study
from reconbench.storage.atomic import write_bytes
from reconbench.storage.folders import Output, staged_folder

JSON, MARKDOWN, HTML = "audit.json", "audit.md", "audit.html"


def report_folder(out: str | PathLike[str]) -> AbstractContextManager[Path]:
    """Open a new or empty folder, or an earlier report's, in which any other files stay."""
    return staged_folder(out, Output("an audit report", JSON, r"audit\.(json|md|html)"))


def write_report(folder: Path, result: AuditResult, study: Study) -> None:
    texts = {
        JSON: _json_text(_rounded(result)) + "\n",
        MARKDOWN: markdown_report(result),
        HTML: html_report(result, study),
    }
    for name, text in texts.items():
        write_bytes(folder / name, text.encode("utf-8", "backslashreplace"))


def _rounded(value: Any, key: str = "") -> Any:
    """Round to six decimals, or a p-value to six digits: the last bits differ by machine."""
    if isinstance(value, dict):
        return {name: _rounded(part, name) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(part) for part in value]
    if isinstance(value, float):
        return float(f"{value:.6g}") if key == "p_value" else round(round(value, 10), 6) + 0.0
    return value


def _json_text(value: Any, indent: str = "") -> str:
    """Write JSON with one figure on each line, so that a diff of two reports can be read."""
    flat = json.dumps(value, allow_nan=False)
    if len(flat) <= 100 or not isinstance(value, dict | list):
        return flat
    inner = indent + " "
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + _json_text(one, inner) for one in value) + f"\n{indent}]"
    lines = (f"{inner}{json.dumps(key)}: {_json_text(one, inner)}" for key, one in value.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
