"""Check a period task against its own text: at the gate, and once it is stored."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal

from reconbench.dataset.task_maker import Rejection, Validation, first_difference
from reconbench.errors import InputError
from reconbench.kinds.period.tables import every_item
from reconbench.readers import syntax_of
from reconbench.readers.records import FileContents
from reconbench.registry import Row
from reconbench.task import PeriodAnswer, PeriodFields, PeriodTask
from reconbench.verifier.balances import breaks, imbalance
from reconbench.verifier.periods import read_period, settle
from reconbench.verifier.periods.fields import (
    period_of,
    period_signature,
    read_statement,
    with_settled,
)
from reconbench.verifier.periods.rationale import rationales_of
from reconbench.verifier.validation import examine_message

if TYPE_CHECKING:
    from reconbench.generator.periods import Draft

# Of a sampled period's messages, xmlschema sees so many.
_SAMPLED = 2
# A twin is in a group with no flag, or is an ordinary fee.
_HARMLESS = (None, "BANK_ONLY")
_SIDES: tuple[Literal["rows", "lines"], ...] = ("rows", "lines")


def fields_in_text(task: Row) -> PeriodFields:
    dialect, settled = task["policy"].get("dialect"), task.get("settled")
    return read_period(task["ledger"], task["statements"], dialect, settled)


def admit(draft: "Draft") -> dict[str, Any] | Rejection:
    row: dict[str, Any] = dict(draft.row)
    try:
        fields: Any = fields_in_text(row)
    except InputError as error:
        return Rejection(f"the verifier can't read it: {error}", ())
    if "dialect" in row["policy"]:
        _accept_spacing(row["fields"], fields)
    if fields != row["fields"]:
        reason = first_difference("fields", row["fields"], fields, "the text")
        return _rejection(draft, reason, _items(row["fields"]), _items(fields))
    settlement = settle(fields, row["policy"])
    if "settled" in row:
        _accept_passes(row["answer"], settlement.answer)
    if settlement.answer != row["answer"]:
        ours, theirs = _cases(row["answer"]), _cases(settlement.answer)
        return _rejection(
            draft, _first_differing_case(row["answer"], settlement.answer), ours, theirs
        )
    if settlement.warnings:
        # A search of the history names the party on which it gave up.
        warning, rows = settlement.warnings[0], fields["rows"] if "settled" in row else ()
        named = {draft.party_of[r["id"]] for r in rows if r["party"] and r["party"] in warning}
        return Rejection(f"the verifier warns: {warning}", named)
    if wrong := dict(_wrong_traps(row, fields)):
        return Rejection(next(iter(wrong.values())), {draft.party_of[id] for id in wrong})
    return row | {"signature": period_signature(fields)}


def _accept_spacing(drafted: PeriodFields, read: PeriodFields) -> None:
    """Take the reader's spaces, as a user's dialect does not say where wrapped lines end words."""
    for ours, theirs in zip(every_item(drafted)[1], every_item(read)[1], strict=False):
        if len({(line["narrative"] or "").replace(" ", "") for line in (ours, theirs)}) == 1:
            ours["narrative"] = theirs["narrative"]


def _accept_passes(drafted: PeriodAnswer, found: PeriodAnswer) -> None:
    """Take the verifier's `by`. Any party may keep a schedule by chance, which then finds it."""
    cases = _cases(found)
    for group in drafted["groups"]:
        group["by"] = cases.get(group["ledger"][0], group).get("by", group["by"])


def _rejection(
    draft: "Draft", reason: str, ours: dict[str, Any], theirs: dict[str, Any]
) -> Rejection:
    """Reject the parties of the ids whose items or cases differ."""
    differing = (id for id in ours if ours[id] != theirs.get(id))
    return Rejection(reason, {draft.party_of[id] for id in differing})


def _items(fields: Any) -> dict[str, Any]:
    return {item["id"]: item for side in every_item(fields) for item in side}


def _cases(answer: PeriodAnswer) -> dict[str, Any]:
    """Return each id's group or open item."""
    cases: dict[str, Any] = {item["id"]: item for item in answer["open"]}
    for group in answer["groups"]:
        cases |= dict.fromkeys(group["ledger"] + group["bank"], group)
    return cases


def _first_differing_case(stated: PeriodAnswer, right: PeriodAnswer) -> str:
    ours, theirs = _cases(stated), _cases(right)
    for id in theirs | ours:
        if ours.get(id) != theirs.get(id):
            stated_case, right_case = _case_in_words(ours.get(id)), _case_in_words(theirs.get(id))
            return f"the answer has {id} {stated_case}, and the text gives {right_case}"
    return first_difference("answer", stated, right, "the text")


def _wrong_traps(task: Row, fields: PeriodFields) -> Iterator[tuple[str, str]]:
    """Yield each id that `traps` lists wrongly, and why.

    A twin must be harmless. A trap must come out otherwise when its clause is switched off. Only
    that clause's traps are settled for this, since the whole period would take too long.
    """
    cases = _cases(task["answer"])
    for clause, ids in task.get("traps", {}).items():
        for id in (*ids["trap"], *ids["twin"]):
            if id not in cases:
                yield id, f"{id} of the trap {clause} is in no case"
        for id in filter(cases.__contains__, ids["twin"]):
            if cases[id].get("flags") or cases[id].get("reason") not in _HARMLESS:
                yield id, f"{id} is {_case_in_words(cases[id])}, so it is no twin of {clause}"
        if not (trapped := [id for id in ids["trap"] if id in cases]):
            continue
        kept = {one for id in trapped for one in _outcome(cases[id])[0]}
        part: Any = {
            **fields,
            **{side: [item for item in fields[side] if item["id"] in kept] for side in _SIDES},
            "settled": [],
        }
        without = _cases(settle(part, task["policy"], {clause}).answer)
        for id in trapped:
            if id in without and _outcome(without[id]) == _outcome(cases[id]):
                yield id, f"the clause {clause} does not decide {id}"


def _outcome(case: dict[str, Any]) -> tuple[list[str], Any]:
    """Return a case's ids, and its flags or its reason."""
    if "reason" in case:
        return [case["id"]], case["reason"]
    return case["ledger"] + case["bank"], case["flags"]


def _case_in_words(case: dict[str, Any] | None) -> str:
    if case is None:
        return "nowhere"
    return f"open as {case['reason']}" if "reason" in case else f"in {case!s:.300}"


def _examine(
    text: str, task: PeriodTask, validation: Validation, second_opinion: bool
) -> tuple[FileContents, str, list[str]]:
    """Return a statement's reading, its format and its faults. A table has no standard to meet."""
    if syntax_of(text) == "csv":
        read = read_statement(text)
        faults = [*map(str, read.warnings), *filter(None, map(imbalance, read.messages))]
        return read, read.messages[0].format, faults
    dialect = task["policy"].get("dialect")
    read, format, faults = examine_message(
        text, xsd_dir=validation.xsd_dir, second_opinion=second_opinion, dialect=dialect
    )
    return read_statement(text, dialect) if dialect else read, format, faults


def problems(
    task: PeriodTask, tally: Counter[str], validation: Validation
) -> Iterator[tuple[str, str]]:
    messages, invalid = [], []
    for number, text in enumerate(task["statements"], 1):
        is_sampled = validation.second_opinion == "sample" and number <= _SAMPLED
        is_wanted = is_sampled or validation.second_opinion == "all"
        second_opinion = is_wanted and text.lstrip().startswith("<")
        try:
            read, format, faults = _examine(text, task, validation, second_opinion)
        except InputError as error:
            if error.path is not None:  # A schema, and not the task, is at fault.
                raise
            yield "message", f"statement {number} can't be read: {error}"
            return
        messages += [(f"statement-{number}", message) for message in read.messages]
        tally["messages_validated"] += 1
        tally["second_opinions"] += second_opinion
        invalid += [("message", f"statement {number} is not valid: {fault}") for fault in faults]
        # Only a FIN header tells an MT950 from an MT940, and a file has none.
        is_bare_mt950 = text.startswith(":20:") and ":86:" not in text
        if task["statement_format"] not in (format, is_bare_mt950 and "MT950"):
            stored = f"statement_format is {task['statement_format']}"
            invalid.append(("format", f"{stored}, and statement {number} is {format}"))
    try:
        fields = with_settled(period_of(task["ledger"], messages), task.get("settled"))
        settlement = settle(fields, task["policy"])
    except InputError as error:
        yield "message", f"the text can't be read: {error}"
        return

    if task["answer"] == settlement.answer:
        tally["agreed"] += 1
        yield from (("traps", fault) for _, fault in _wrong_traps(task, fields))
    else:
        yield "answer", _first_differing_case(task["answer"], settlement.answer)
    yield from (("answer", warning) for warning in settlement.warnings)
    if not settlement.proof["holds"]:
        yield "answer", "the proof does not add up"
    to_place = {line["id"] for line in fields["lines"]}
    for habit, ids in task.get("habits", {}).items():
        if not to_place.issuperset(ids):
            yield "habits", f"{habit} lists an id that is no line of the month to close"
    if task["fields"] != fields:
        yield "fields", first_difference("fields", task["fields"], fields, "the text")
    if task["signature"] != period_signature(fields):
        yield "signature", "the signature is not that of the text"
    yield from invalid
    yield from (("message", fault.text) for fault in breaks([one for _, one in messages]))


def explain(task: PeriodTask) -> dict[str, Any]:
    settlement = settle(fields_in_text(task), task["policy"])
    return {"verified_answer": settlement.answer, "evidence": settlement.report}


def with_rationales(task: PeriodTask) -> dict[str, Any]:
    """Return the answer as a model gives it, with the verifier's grounds before each entry."""
    settlement = settle(task["fields"], task["policy"])
    if settlement.answer != task["answer"]:
        raise InputError(
            f"task {task['id']}: {_first_differing_case(task['answer'], settlement.answer)}"
        )
    of_groups, of_open = rationales_of(task["fields"], task["policy"])
    return {
        "groups": [
            {"rationale": text, "ledger": it["ledger"], "bank": it["bank"], "flags": it["flags"]}
            for text, it in zip(of_groups, settlement.answer["groups"], strict=True)
        ],
        "open": [
            {"rationale": text, "id": item["id"], "reason": item["reason"]}
            for text, item in zip(of_open, settlement.answer["open"], strict=True)
        ],
    }
