"""Recompute one task from its text, and say where the stored row differs."""

import reprlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from reconbench.errors import InputError
from reconbench.task import SPLITS, Task
from reconbench.taxonomy import FIELD_CORRUPTION
from reconbench.verifier import detect_format, judge, read_fields, signature, validate_message

_ABSENT = object()
_SHORT = reprlib.Repr()
_SHORT.maxstring = 80


def check_row(
    task: Task, tally: Counter[str], *, xsd_dir: Path | None, second_opinion: bool
) -> Iterator[tuple[str, str]]:
    """Yield (check, detail) for each problem, and count what was checked in `tally`."""
    if task["split"] not in SPLITS:
        yield "split", f"there is no split {task['split']!r}"
    try:
        fields = read_fields(task["ledger"], task["statement"])
    except InputError as error:
        yield "message", f"the text can't be read: {error}"
        return

    verdict = judge(fields, task["policy"])
    if task["label"] == verdict.label:
        tally["agreed"] += 1
    else:
        yield "label", f"the label is {task['label']}, and the text gives {verdict.label}"
    if task["faults"] != list(verdict.fired):
        yield "faults", f"faults is {task['faults']}, and the text gives {list(verdict.fired)}"
    # Equal fields give an equal verdict, so only unequal ones need judging again.
    if task["fields"] != fields:
        yield "fields", first_difference("fields", task["fields"], fields, "the text")
        yield from _judge_stored_fields(task)
    if task["signature"] != signature(fields):
        yield "signature", "the signature is not that of the text"

    for side, text, stored in (
        ("ledger", task["ledger"], task["ledger_format"]),
        ("statement", task["statement"], task["statement_format"]),
    ):
        found = None if text is None else detect_format(text)
        if stored != found:
            yield "format", f"{side}_format is {stored}, and the text gives {found}"
        if text is not None and FIELD_CORRUPTION not in task["faults"]:
            twice = second_opinion and text.lstrip().startswith("<")
            tally["messages_validated"] += 1
            tally["second_opinions"] += twice
            for fault in validate_message(text, xsd_dir=xsd_dir, second_opinion=twice):
                yield "message", f"the {side} is not valid: {fault}"


def _judge_stored_fields(task: Task) -> Iterator[tuple[str, str]]:
    try:
        label = judge(task["fields"], task["policy"]).label
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        # The judge trusts the readers, and these records are known not to be theirs.
        yield "fields", "the stored fields are too malformed to give a label"
    else:
        if label != task["label"]:
            yield "fields", f"the label is {task['label']}, and the stored fields give {label}"


def first_difference(path: str, stored: Any, right: Any, source: str) -> str:
    """Say where two unequal JSON values first part, as in `fields.entries[2].amount`."""
    if isinstance(stored, dict) and isinstance(right, dict):
        for key in right | stored:
            if (ours := stored.get(key, _ABSENT)) != (theirs := right.get(key, _ABSENT)):
                return first_difference(f"{path}.{key}".lstrip("."), ours, theirs, source)
    if isinstance(stored, list) and isinstance(right, list):
        if len(stored) != len(right):
            return f"{path} has {len(stored)} items, and {source} gives {len(right)}"
        for index, (ours, theirs) in enumerate(zip(stored, right, strict=True)):
            if ours != theirs:
                return first_difference(f"{path}[{index}]", ours, theirs, source)
    if isinstance(stored, str) and isinstance(right, str) and len(right) > _SHORT.maxstring:
        pairs = enumerate(zip(stored, right, strict=False))
        at = next((at for at, (a, b) in pairs if a != b), min(len(stored), len(right)))
        near = slice(max(0, at - 20), at + 20)
        return f"{path} has {stored[near]!r}, and {source} gives {right[near]!r}"
    shown = ["nothing" if value is _ABSENT else _SHORT.repr(value) for value in (stored, right)]
    return f"{path} is {shown[0]}, and {source} gives {shown[1]}"
