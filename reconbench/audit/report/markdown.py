"""The report as Markdown, and the escaping that keeps users' names and sentences as text."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from reconbench.audit.report.overview import VERDICT_WORDS, facts, plan_status, steps, warnings
from reconbench.audit.report.tables import ReportTable, all_tables
from reconbench.audit.results import AuditFinding, AuditResult
from reconbench.scoring.printing import describe_settings

# Controls, line separators, direction marks, characters of no width, surrogates and tags.
_HIDDEN = re.compile(
    "[\x00-\x1f\x7f-\x9f\xad\u061c\u180e\u200b-\u200f\u2028-\u202e\u2060-\u206f\ud800-\udfff"
    "\ufeff\ufff9-\ufffb\ufffe\uffff\U000e0000-\U000e007f]"
)
_LAYOUT = re.compile(r"(\r?\n|\t)")
# An underscore inside a word is no markup, nor is a bracket that no "(", "[" or ":" follows.
_MARKUP = re.compile(r"[\\`*<>|&#~$]|\](?=[(\[:])|(?<![^\W_])_|_(?![^\W_])")
_BREAKS = re.compile(r"\r?\n|\t")


def spelled_out(text: str) -> str:
    """Spell out hidden characters in one line, so that `\\u202e` stands where that one did."""
    return _HIDDEN.sub(lambda found: ascii(found[0])[1:-1], text)


def spelled_out_within(value: Any) -> Any:
    """Spell out hidden characters in every text of JSON data. Line ends and tabs stay."""
    if isinstance(value, str):
        parts = _LAYOUT.split(value)
        return "".join(part[-1] if at % 2 else spelled_out(part) for at, part in enumerate(parts))
    if isinstance(value, dict):
        return {spelled_out(key): spelled_out_within(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [spelled_out_within(part) for part in value]
    return value


def as_text(text: str) -> str:
    """Escape all that Markdown would take for markup."""
    return _MARKUP.sub(lambda found: "\\" + found[0], spelled_out(_BREAKS.sub(" ", text)))


def markdown_table(table: ReportTable) -> str:
    lines = [list(map(as_text, table.header)), ["---"] * len(table.header)]
    for at, row in enumerate(table.rows):
        if at in table.sections:
            lines.append([f"*{table.sections[at].partition(',')[0]}*", *[""] * (len(row) - 1)])
        lines.append(list(map(as_text, row)))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def markdown_report(result: AuditResult) -> str:
    return "\n\n".join(filter(None, _blocks(result))) + "\n"


def _findings(findings: Iterable[AuditFinding]) -> str:
    return "\n".join(f"- **{one['verdict']}**: {as_text(one['sentence'])}" for one in findings)


def _blocks(result: AuditResult) -> Iterator[str]:
    yield "# Audit"
    yield f"**{VERDICT_WORDS[result['verdict']]}.** {as_text(result['summary'])}"
    yield "\n".join(f"- {name}: {as_text(text)}" for name, text in facts(result))
    if to_do := steps(result):
        yield "## What to do"
        # Advice names commands, and also the user's systems, so it is text like the rest.
        yield "\n".join(f"- {one.label} ({one.verdict}): {as_text(one.advice)}" for one in to_do)
    yield "## Verdicts"
    for place, check in enumerate(result["checks"], 1):
        yield f"### {place}. {check['title']}: {check['verdict']}"
        yield _findings(check["findings"])
        if check["context"]:
            yield "These findings are about the references, and are not part of the verdict:"
            yield _findings(check["context"])
    if result["preregistration"]:
        yield f"### {as_text(plan_status(result)[0])}"
        yield _findings(result["preregistration"]["findings"])
    for table in all_tables(result).values():
        if table.rows:
            yield from (f"## {table.title}", markdown_table(table), table.note)
    yield "## Method"
    yield describe_settings(result["kind"], result["settings"])
    yield from (f"Warning: {as_text(warning)}." for warning in warnings(result))
