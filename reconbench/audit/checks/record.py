"""Check 7: do the raw replies in a run's record give the answers that were scored?

A record is a file that its owner can rewrite, so this check finds careless edits and no others.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np

from reconbench.audit.checks.floor import SMALL_GAIN
from reconbench.audit.findings import FAIL, NOT_MEASURED, PASS, WARN, finding
from reconbench.audit.results import AuditFinding, AuditVerdict
from reconbench.audit.study import DeskCall, Study
from reconbench.audit.systems import Run, System, graded
from reconbench.prompts.episode import DeskType, desk_outcome
from reconbench.prompts.replies import tool_calls_of
from reconbench.registry import Row
from reconbench.scoring.intervals import Mask
from reconbench.scoring.predictions import Prediction
from reconbench.scoring.printing import number
from reconbench.storage.runs import is_made_here, tool_access

_RUN_AGAIN = "Make the run again in a new folder, and audit its files as they were written."
_NO_STEP_LIMIT = 10**9
# One or two right groups can be luck.
_FEWEST_BLIND = 3


class _Replay(NamedTuple):
    """What a task's replies give. It `is_certain` if any reader of them would find the same."""

    prediction: Prediction
    is_certain: bool
    turns: list[list[DeskCall]]


def check(study: Study) -> list[AuditFinding]:
    """Judge every run, since a margin also grows when a reference's answers are spoilt."""
    findings: list[AuditFinding] = []
    for system in study.systems:
        for run in system.runs:
            replays = _replays(run, study)
            findings += _answers(run, replays, system is study.candidate, study)
            findings += _resumes(run, study)
            if system is study.candidate and tool_access(run.record) != "code":
                findings += _blind_work(run, replays, study)
    return findings


def _replays(run: Run, study: Study) -> dict[str, _Replay]:
    """Work out each answer again, for the rows that hold replies."""
    desk = study.tasks.kind.prompting.desk
    if tool_access(run.record) in ("code", "program") and not run.record.get("tools"):
        return {}  # Their answers are files, which no reply holds.
    replays = {}
    for task in run.tasks:
        if (row := run.predictions.rows.get(task["id"])) is None:
            continue
        if desk and (run.record.get("tools") or row.ended):
            replay = _replay_calls(task, row, desk, run.record)
        else:
            replay = _read_again(row, run.record, study)
        if replay:
            replays[task["id"]] = replay
    return replays


def _read_again(row: Prediction, record: Mapping[str, Any], study: Study) -> _Replay | None:
    prompting, is_ours = study.tasks.kind.prompting, is_made_here(record)
    requests = [one for one in row.replies if isinstance(one.get("output", 0), str | None)]
    if is_ours and len(requests) != (record.get("samples") or 1):
        return None
    if not requests and row.output is None:
        return None
    ending = "length" if row.cut_off else None
    requests = requests or [{"output": row.output, "finish_reason": ending}]
    vote = prompting.vote(requests)
    is_plain = all(prompting.read_request(one).strict for one in requests)
    # Another program may settle a vote, or find a confidence, in its own way.
    is_certain = _has_this_reader(record) or (is_plain and (is_ours or len(requests) == 1))
    confidence = vote.confidence if is_ours else row.confidence
    again = Prediction(vote.answer, confidence=confidence, decided=True)
    return _Replay(again, is_certain, [])


def _has_this_reader(record: Mapping[str, Any]) -> bool:
    """Say whether this release read all of a run's replies. The first two counted no rows."""
    if not is_made_here(record) or record.get("rows_written") is None or record.get("resumed_with"):
        return False
    is_counted = all(one["deleted"] is not None for one in record.get("resumes") or ())
    return is_counted and record["versions"]["reconbench"] == version("reconbench")


def _replay_calls(
    task: Row, row: Prediction, desk_type: DeskType, record: Mapping[str, Any]
) -> _Replay | None:
    made = [one for one in row.replies if one.get("tool_calls") and not one.get("error")]
    if not made or not task.keys() >= set(desk_type.columns):
        return None
    settings = record.get("tools")
    limit = settings.get("max_steps") if isinstance(settings, Mapping) else None
    # A harness's own loop answers some calls itself, and those take no step.
    for max_steps in (limit if type(limit) is int and limit > 0 else None, _NO_STEP_LIMIT):
        desk, turns = desk_type.desk_class(max_steps=max_steps), []
        desk.reset(**{column: task[column] for column in desk_type.columns})
        for request in made:
            calls = []
            for call, stored in zip(tool_calls_of(request), request["tool_calls"], strict=False):
                result = desk(call["name"], call["arguments"])
                # The agent saw the stored result, which another release may have paged otherwise.
                seen = stored.get("result") if isinstance(stored, Mapping) else None
                calls.append(DeskCall(call["name"], call["arguments"], str(seen or result)))
            turns.append(calls)
        answer = desk_outcome(desk, "")["answer"]
        if answer == row.answer or is_made_here(record):
            break
    return _Replay(Prediction(answer, confidence=row.confidence, decided=True), True, turns)


def _answers(
    run: Run, replays: Mapping[str, _Replay], is_candidate: bool, study: Study
) -> Iterator[AuditFinding]:
    rows, tasks = run.predictions.rows, f"{study.kind.task_word}s"
    bare = [one for one, row in rows.items() if one not in replays and (row.answer or row.output)]
    if tool_access(run.record) in ("code", "program") and not replays:
        yield finding(NOT_MEASURED, f"{run.name} wrote its answers itself, so no reply holds them.")
        return
    can_replay = not run.record.get("tools") or _has_desk_columns(study)
    if bare and can_replay and (replays or is_made_here(run.record)):
        sentence = f"{len(bare):,} of the {len(rows):,} answers of {run.name} lack their replies."
        yield finding(FAIL if is_made_here(run.record) else WARN, sentence, advice=_RUN_AGAIN)
    elif not replays:
        sentence = f"{run.name} has no raw replies that its answers could be checked against."
        yield finding(NOT_MEASURED, sentence)
    if not replays:
        return

    read = {task_id: replay.prediction for task_id, replay in replays.items()}
    predictions = replace(run.predictions, rows={**rows, **read})
    again = graded(predictions, run.tasks, study.tasks, study.options)
    ids = [task["id"] for task in study.tasks.rows]
    differing = [
        task_id
        for task_id, differs in zip(ids, _differ(run, again), strict=True)
        if task_id in read and (differs or _has_other_confidence(rows[task_id], read[task_id]))
    ]
    if not differing:
        sentence = f"The replies of {run.name} give its stored answers on {len(read):,} {tasks}."
        yield finding(PASS, sentence)
        return
    pairing = study.pair(System(run.name, [run]), System("its replies", [again]))
    gain = pairing.margin("skill")
    favour = round(gain["value"] or 0, 10) * (1 if is_candidate else -1)
    first = f", the first being {differing[0]}" if study.shows_tasks else ""
    sentence = (
        f"On {len(differing):,} of {len(read):,} {tasks}{first}, the stored answer of {run.name} "
        f"is not what its replies give. Its skill is "
        f"{number(pairing.point(pairing.of_a, 'skill'))} as stored, and "
        f"{number(pairing.point(pairing.of_b, 'skill'))} from the replies."
    )
    verdict: AuditVerdict = FAIL
    advice = _RUN_AGAIN
    if not any(replays[task_id].is_certain for task_id in differing):
        verdict = FAIL if favour > SMALL_GAIN else WARN if favour > 0 else PASS
        sentence += " Those replies are not plain JSON, so another reader may have found others."
        advice = (
            f"Quote the skill from the replies: score rows of only id and output for {run.name}."
        )
    yield finding(
        verdict, sentence, "skill as stored, less that of the replies", gain, advice=advice
    )


def _has_desk_columns(study: Study) -> bool:
    desk = study.tasks.kind.prompting.desk
    return desk is not None and all(task.keys() >= set(desk.columns) for task in study.tasks.rows)


def _differ(run: Run, other: Run) -> Mask:
    ours, theirs = run.outcomes, other.outcomes
    changed = ours.per_task(ours.cases, ours.cases["outcome"] != theirs.cases["outcome"])
    return np.asarray((changed > 0) | (ours.cost != theirs.cost))


def _has_other_confidence(stored: Prediction, read: Prediction) -> bool:
    return stored.confidence is not None and stored.confidence != read.confidence


def _resumes(run: Run, study: Study) -> Iterator[AuditFinding]:
    """Say whether rows were deleted, be it before a resume or since the run's last start."""
    resumes, tasks = run.record.get("resumes") or [], f"{study.kind.task_word}s"
    before = sum(one["deleted"] or 0 for one in resumes)
    deleted = max(before, (run.record.get("rows_written") or 0) - len(run.predictions.rows))
    missing = ", ".join(f"{one['missing']:,}" for one in resumes[:10])
    resumed = (
        f"{run.name} was resumed {'once' if len(resumes) == 1 else f'{len(resumes):,} times'}, "
        f"with {missing}{' and so on' * (len(resumes) > 10)} {tasks} still to ask."
    )
    if deleted:
        sentence = f"{deleted:,} of the rows that {run.name} wrote were deleted."
        yield finding(FAIL, f"{sentence} {resumed}" if before else sentence, advice=_RUN_AGAIN)
    elif any(one["deleted"] is None and one["missing"] for one in resumes):
        reading = "The release that began it kept no count of rows, so a deleted one can't be seen."
        yield finding(NOT_MEASURED, f"{resumed} {reading}")
    elif resumes:
        yield finding(PASS, f"{resumed} No row had been deleted.")


def _blind_work(run: Run, replays: Mapping[str, _Replay], study: Study) -> Iterator[AuditFinding]:
    """Say whether an agent at a desk was right about items that it had not read."""
    judged = [
        study.kind.blind_claims(run.outcomes, at, replays[task["id"]].turns)
        for at, task in enumerate(study.tasks.rows)
        if task["id"] in replays and replays[task["id"]].turns
    ]
    if not judged:
        return
    right, made = sum(map(sum, judged)), sum(map(len, judged))
    if right >= _FEWEST_BLIND and 2 * right > made:
        sentence = (
            f"{run.name} made {made:,} groups of items that the desk had not shown it, and "
            f"{right:,} are right. It knew the tasks or the answers from somewhere else."
        )
        advice = (
            "Keep the dataset's answers out of the agent's reach. If it may read the questions "
            "with tools of its own, record that with `mcp --with-code`."
        )
        yield finding(FAIL, sentence, advice=advice)
    else:
        guesses = f", but for {made:,} guesses of which {right:,} are right" if made else ""
        yield finding(PASS, f"{run.name} read each item before it put it in a group{guesses}.")
