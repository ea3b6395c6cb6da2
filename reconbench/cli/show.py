from pathlib import Path
from typing import Any

import click

from reconbench.terminal import json_option, printable, say, say_json


@click.command("show")
@click.argument("tasks", type=click.Path(path_type=Path))
@click.argument("task_id", metavar="ID")
@json_option
def command(tasks: Path, task_id: str, as_json: bool) -> None:
    """Print one task, with the evidence for its answer."""
    from reconbench.dataset.reading import show

    task: Any = show(tasks, task_id)
    if as_json:
        say_json(task)
        return

    keys = ("split", "difficulty", "twin", "layout")
    facts = [f"{key} {task[key]}" for key in keys if task.get(key) is not None]
    say(printable(", ".join([f"Task {task['id']}", *facts])))
    (_say_period if "verified_answer" in task else _say_pair)(task)


def _say_period(task: dict[str, Any]) -> None:
    from reconbench.verifier.periods import report_lines

    kind = printable(task.get("statement_format") or "")
    say(f"{len(task['statements']):,} {kind} statements; --json prints them, and the ledger.\n")
    say("\n".join(map(printable, report_lines(task["evidence"]))))
    if task.get("answer", task["verified_answer"]) != task["verified_answer"]:
        say("\nThe stored answer is another, which the text does not support.")


def _say_pair(task: dict[str, Any]) -> None:
    for side in ("ledger", "statement"):
        kind = task.get(f"{side}_format")
        say(f"\n{side.capitalize()}" + (f" ({printable(kind)})" if kind else ""))
        say((task[side] or "Nothing arrived.").rstrip())

    say("\nPolicy")
    for key in ("amount_tolerance", "fx_tolerance"):
        say(f"  {key}: {task['policy'][key]}")
    for key in ("weekend", "closed_days"):
        say(f"  {key}: {', '.join(task['policy'][key]) or 'none'}")

    say(f"\nLabel: {task['verified_label']}")
    if task.get("label", task["verified_label"]) != task["verified_label"]:
        say(printable(f"The stored label is {task['label']}, which the text does not support."))
    for evidence in task["evidence"]:
        _say_evidence(evidence)
    _say_clauses(task)


def _say_clauses(task: dict[str, Any]) -> None:
    from reconbench.verifier.pairs.clauses import CLAUSES

    if labels := task["label_without"]:
        say("\nDecided by")
    for name, label in labels.items():
        say(f"  {name}: a solver that {CLAUSES[name]} answers {label}")
    if task.get("decided_by") not in (None, list(labels)):
        stored = ", ".join(task["decided_by"]) or "none"
        say(printable(f"The stored clauses are {stored}, which the text does not support."))


def _say_evidence(evidence: dict[str, Any]) -> None:
    entry = "" if evidence["entry"] is None else f", entry {evidence['entry'] + 1}"
    say(printable(f"  {evidence['rule']}{entry}: {evidence['detail']}"))
    for side in ("ledger", "statement"):
        if (value := evidence[f"{side}_value"]) is not None:
            say(printable(f"    {side:<9}  {evidence['field'] or 'value'}: {value}"))
