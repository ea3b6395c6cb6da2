"""Check a pair task against its own text: at the gate, and once it is stored."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from reconbench.dataset.task_maker import Rejection, Validation, first_difference
from reconbench.errors import InputError
from reconbench.task import Fields, Task
from reconbench.taxonomy import FIELD_CORRUPTION
from reconbench.verifier import deciding_clauses, judge, read_fields
from reconbench.verifier.pairs.ablation import Ablation
from reconbench.verifier.pairs.fields import examine_pair, signature
from reconbench.verifier.pairs.rationale import rationale_of


def _read(task: Mapping[str, Any]) -> Fields:
    return read_fields(task["ledger"], task["statement"], dialect=task["policy"].get("dialect"))


def admit(drafts: Sequence[dict[str, Any]]) -> list[dict[str, Any] | Rejection]:
    # Each step goes over all the drafts, which keeps its code in the processor's cache.
    judged = list(map(_judged, drafts, list(map(_read_draft, drafts))))
    for row in judged:
        if not isinstance(row, Rejection):
            row["signature"] = signature(row["fields"])
    return judged


def _read_draft(draft: dict[str, Any]) -> Fields | Rejection:
    try:
        return _read(draft)
    except InputError as error:
        return Rejection(f"the verifier can't read it: {error}", ["task"])


def _judged(draft: dict[str, Any], fields: Fields | Rejection) -> dict[str, Any] | Rejection:
    if isinstance(fields, Rejection):
        return fields
    # An ablation judges the task on its way, which spares judging it twice.
    verdict = (Ablation if "decided_by" in draft else judge)(fields, draft["policy"])
    if verdict.label != draft["label"] or list(verdict.fired) != draft["faults"]:
        ours = f"{draft['label']} {draft['faults']}"
        theirs = f"{verdict.label} {list(verdict.fired)}"
        return Rejection(f"the generator says {ours}, the verifier {theirs}", ["task"])
    if fields != draft["fields"]:
        # A redraw would hide a bug in a reader or a writer. Only a user's dialect gets one, since
        # it is read with guesses, such as that a text holds an IBAN.
        parts = ["task"] if "dialect" in draft["policy"] else []
        return Rejection(first_difference("fields", draft["fields"], fields, "the text"), parts)
    if isinstance(verdict, Ablation):
        draft["decided_by"] = list(verdict.deciding())
    return draft


def problems(task: Task, tally: Counter[str], validation: Validation) -> Iterator[tuple[str, str]]:
    if (task["split"] == "contrast") != bool(task["twin"]):
        yield "twin", "a task has a twin if, and only if, its split is contrast"
    # A corrupt message is invalid on purpose.
    validate = FIELD_CORRUPTION not in task["faults"]
    second_opinion = validation.second_opinion != "none"
    try:
        fields, formats, faults = examine_pair(
            task["ledger"],
            task["statement"],
            validate=validate,
            xsd_dir=validation.xsd_dir,
            second_opinion=second_opinion,
            dialect=task["policy"].get("dialect"),
        )
    except InputError as error:
        if error.path is not None:  # A schema, and not the task, is at fault.
            raise
        yield "message", f"the text can't be read: {error}"
        return

    verdict = judge(fields, task["policy"])
    if task["label"] == verdict.label:
        tally["agreed"] += 1
    else:
        yield "label", f"the label is {task['label']}, and the text gives {verdict.label}"
    if task["faults"] != list(verdict.fired):
        yield "faults", f"faults is {task['faults']}, and the text gives {list(verdict.fired)}"
    listed = task.get("decided_by")
    if listed is not None and listed != (clauses := deciding_clauses(fields, task["policy"])):
        yield "decided_by", f"decided_by is {listed}, and the text gives {clauses}"
    # Equal fields give an equal verdict, so only unequal ones need judging again.
    if task["fields"] != fields:
        yield "fields", first_difference("fields", task["fields"], fields, "the text")
        yield from _judge_stored_fields(task)
    if task["signature"] != signature(fields):
        yield "signature", "the signature is not that of the text"

    for side, text, stored, found, invalid in (
        ("ledger", task["ledger"], task["ledger_format"], formats[0], faults[0]),
        ("statement", task["statement"], task["statement_format"], formats[1], faults[1]),
    ):
        if stored != found:
            yield "format", f"{side}_format is {stored}, and the text gives {found}"
        if validate and text is not None:
            tally["messages_validated"] += 1
            tally["second_opinions"] += second_opinion and text.lstrip().startswith("<")
        for fault in invalid:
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


def explain(task: Task) -> dict[str, Any]:
    fields = _read(task)
    verdict = judge(fields, task["policy"])
    return {
        "verified_label": verdict.label,
        "fired": list(verdict.fired),
        "label_without": Ablation(fields, task["policy"]).deciding(),
        "evidence": [asdict(evidence) for evidence in verdict.evidence],
    }


def rationale(task: Task) -> str:
    """Return the verifier's grounds for a task's label, which must be the verifier's own."""
    verdict = judge(task["fields"], task["policy"])
    if verdict.label != task["label"]:
        raise InputError(
            f"task {task['id']} is labelled {task['label']}, and the verifier says {verdict.label}"
        )
    return rationale_of(task["fields"], task["policy"])
