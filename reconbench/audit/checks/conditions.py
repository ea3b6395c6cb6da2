"""Check 6: were the runs made alike, but for any difference that is under study?"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from reconbench.audit.checks.handicaps import handicap
from reconbench.audit.checks.subsets import reference_subsets
from reconbench.audit.findings import FAIL, NOT_MEASURED, PASS, WARN, finding, listed
from reconbench.audit.results import AuditFinding, AuditVerdict
from reconbench.audit.study import Study
from reconbench.audit.systems import Pairing, Run, System
from reconbench.errors import InputError
from reconbench.registry import Row
from reconbench.scoring.figures import usage_per_task
from reconbench.scoring.intervals import Floats, Sampling, figure, ratio
from reconbench.scoring.printing import number
from reconbench.scoring.results import Figure
from reconbench.storage.runs import tool_access

Record = Mapping[str, Any]

_SAME_SETTINGS = "Run every system with the same settings."
_STATE_THEM = "State the settings in each run's run.json."
# A convention: twice the work is more than a difference of habit.
_MOST_EFFORT_RATIO = 2
_EFFORT_ADVICE = "Limit both with the same low --max-steps, or report the effort with the margin."
_MEASURES = {"steps": ("steps",), "tokens": ("prompt_tokens", "completion_tokens")}


def _decoding(name: str) -> Callable[[Record], str | None]:
    def value(record: Record) -> str | None:
        if record.get(name) is None:
            return "the server's default" if name in record else None
        return str(record[name]).removesuffix(".0")

    return value


def _aid(name: str) -> Callable[[Record], str | None]:
    """Describe examples or a schema. A record that states its prompt and not these had none."""

    def value(record: Record) -> str | None:
        entry = record.get(name)
        if isinstance(entry, Mapping) and "sha256" in entry:
            return f"those of the hash {entry['sha256']!s:.12}"
        return f"{entry!s:.80}" if entry else "none" if record.get("prompt") else None

    return value


def _desk(record: Record) -> Record:
    return record["tools"] if isinstance(record.get("tools"), Mapping) else {}


def _system_message(record: Record) -> str:
    return "none" if "no_system_message" in (record.get("adapted") or ()) else "one"


# Each setting's value in a record, or None if the record does not state it.
_SETTINGS: dict[str, Callable[[Record], Any]] = {
    "tools": tool_access,
    "prompt": lambda record: record.get("prompt"),
    "view": lambda record: record.get("view"),
    "samples": lambda record: record.get("samples"),
    "temperature": _decoding("temperature"),
    "max_tokens": _decoding("max_tokens"),
    "shots": _aid("shots"),
    "answer_schema": _aid("answer_schema"),
    "desk": lambda record: f"{_desk(record).get('sha256', '')!s:.12}",
    "max_steps": lambda record: _desk(record) and (_desk(record).get("max_steps") or "the default"),
    "max_history": lambda record: _desk(record).get("max_history"),
    "extra_body": lambda record: json.dumps(record.get("extra_body") or {}, sort_keys=True),
    "system_message": _system_message,
}
# A record should state these. A difference in the last two settings only gives a warning.
_TO_BE_STATED = ("tools", "prompt", "view", "samples", "temperature", "max_tokens")
_MINOR = ("extra_body", "system_message")
_SET_BY_TOOLS = ("desk", "files")


def checked_varies(names: object) -> tuple[str, ...]:
    """Check the names of the settings that a user says are under study."""
    given = [names] if isinstance(names, str) else names
    if isinstance(given, Iterable):
        chosen = [str(name).replace("-", "_") for name in given]
        if _SETTINGS.keys() >= set(chosen):
            return tuple(dict.fromkeys(chosen))
    raise InputError(f"varies must name some of {', '.join(_SETTINGS)}, not {names!r:.80}")


def check(study: Study) -> list[AuditFinding]:
    runs = [run for system in study.systems for run in system.runs]
    if len(runs) < 2:
        return [finding(NOT_MEASURED, "This check needs a second run to compare with.")]
    subsets = (reference_subsets(system, study) for system in study.systems[1:])
    handicaps = (handicap(pairing, study) for pairing in study.pairings)
    return [*_settings(runs, study), *_effort_findings(study), *chain(*subsets, *handicaps)]


def _settings(runs: Sequence[Run], study: Study) -> list[AuditFinding]:
    stated = {name: _stated(name, runs) for name in _SETTINGS}
    differing = [name for name, values in stated.items() if len(set(values.values())) > 1]
    silent = {
        name: [run.name for run in _having(name, runs) if run.name not in stated[name]]
        for name in _TO_BE_STATED
    }
    unknown = [name for name in _TO_BE_STATED if silent[name]]
    matched = [name for name in _TO_BE_STATED if name not in (*differing, *unknown)]
    # A count of settings is exact, not an estimate.
    count = Figure(value=len(matched), n=len(_TO_BE_STATED), ci=[len(matched), len(matched)])
    shown = {name: stated[name] for name in (*_TO_BE_STATED, *differing)}

    def found(verdict: AuditVerdict, sentence: str, advice: str = _SAME_SETTINGS) -> AuditFinding:
        measure = "conditions that match"
        return finding(verdict, sentence, measure, count, advice=advice, conditions=shown)

    findings = [found(*_under_study(name, stated[name], study)) for name in study.varies]
    for name in differing:
        if name not in study.varies and (matched or name not in _MINOR):
            sentence = f"The runs differ in {name}: {_each(stated[name])}."
            advice = f"{_SAME_SETTINGS} If {name} is what you study, say so with --varies {name}."
            findings.append(found(WARN if name in _MINOR else FAIL, sentence, advice))
    if unknown:
        names = listed(list(dict.fromkeys(chain(*silent.values()))))
        sentence = f"The records of {names} do not state all of: {', '.join(unknown)}."
        findings.append(found(WARN if matched else NOT_MEASURED, sentence, _STATE_THEM))
    return findings or [found(PASS, f"All {len(runs)} runs have the same tools and settings.")]


def _under_study(name: str, values: dict[str, str], study: Study) -> tuple[AuditVerdict, str, str]:
    """Judge a declared difference, which must lie between the systems and not within one."""
    of_systems = [{values.get(run.name) for run in system.runs} for system in study.systems]
    start = f"The difference under study is {name}: {_each(values) or 'no record states it'}."
    if any(len(own) > 1 for own in of_systems):
        advice = f"Give runs that differ in {name} each their own --group."
        return FAIL, f"{start} Runs of one group differ in it.", advice
    if len(set(values.values())) < 2:
        advice = f"Take {name} out of what varies, or state it in each run's run.json."
        return FAIL, f"{start} The records show no difference in it.", advice
    runs = _having("model", [run for system in study.systems for run in system.runs])
    by_system = (
        {run.record.get("model") for run in system.runs if run in runs} - {None}
        for system in study.systems
    )
    if len({frozenset(models) for models in by_system if models}) > 1:
        reading = f"The models differ too, so the margin is not that of {name} alone."
        return WARN, f"{start} {reading}", f"To measure what {name} does, use one model."
    return PASS, f"{start} The margin measures that.", ""


def _each(values: Mapping[str, str]) -> str:
    return "; ".join(f"{run} has {value}" for run, value in values.items())


def _having(setting: str, runs: Sequence[Run]) -> list[Run]:
    """Return the runs that a setting applies to. A program has no model, and tools fix the view."""
    if setting == "tools":
        return list(runs)
    models = [run for run in runs if tool_access(run.record) != "program"]
    return [
        run for run in models if setting != "view" or run.record.get("view") not in _SET_BY_TOOLS
    ]


def _stated(setting: str, runs: Sequence[Run]) -> dict[str, str]:
    """Return the value of a setting for each run whose record states it."""
    runs = _having(setting, runs)
    values = {run.name: value for run in runs if (value := _SETTINGS[setting](run.record))}
    if setting == "prompt":
        views = {run.record.get("view") for run in runs} - {None}
        return _prompts(values, in_one_view=len(views) < 2)
    return {name: str(value) for name, value in values.items()}


def _prompts(prompts: Mapping[str, Record], *, in_one_view: bool) -> dict[str, str]:
    """Identify prompts by hash if every record has one, since a name can cover two wordings.

    A hash covers the view too. Across views, our own prompts go by their name and version.
    """
    with_version = all(prompt.get("version") is not None for prompt in prompts.values())
    if all(one.get("sha256") for one in prompts.values()) and (in_one_view or not with_version):
        names = {prompt["sha256"]: prompt.get("name") or "" for prompt in prompts.values()}
        return {
            run: f"{names[prompt['sha256']]} ({prompt['sha256'][:12]})".lstrip()
            for run, prompt in prompts.items()
        }
    return {
        run: f"{one['name']} v{one['version']} {one.get('costs') or ''}".rstrip()
        if with_version
        else one["name"]
        for run, one in prompts.items()
        if one.get("name")
    }


def _effort_findings(study: Study) -> list[AuditFinding]:
    """Compare the steps and tokens of agents that worked with tools."""
    candidate, *others = study.systems
    pairings = (study.pair(candidate, other) for other in others)
    return [found for pairing in pairings for found in _effort(pairing, study)]


def _effort(pairing: Pairing, study: Study) -> Iterator[AuditFinding]:
    for name, keys in _MEASURES.items():
        ours, theirs = (_spent(system, pairing.tasks, keys) for system in (pairing.a, pairing.b))
        both = ~np.isnan(ours + theirs)
        if not theirs[both].sum():
            return  # Without steps on both sides, they did not both work at a desk.
        times = figure(ratio(ours[both], theirs[both]), Sampling(study.options.seed))
        sentence = (
            f"{pairing.a.name} takes {number(ours[both].mean(), digits=0)} {name} for each "
            f"{study.kind.task_word}, and {pairing.b.name} takes "
            f"{number(theirs[both].mean(), digits=0)}."
        )
        verdict: AuditVerdict = WARN if (times["value"] or 0) > _MOST_EFFORT_RATIO else PASS
        yield finding(verdict, sentence, f"ratio of {name}", times, advice=_EFFORT_ADVICE)


def _spent(system: System, tasks: Sequence[Row], keys: Sequence[str]) -> Floats:
    """Return each task's mean over a system's runs, or NaN where a run does not record it."""
    of_runs = (usage_per_task(tasks, run.predictions) for run in system.runs)
    return np.asarray(np.mean([np.sum([one[key] for key in keys], 0) for one in of_runs], 0))
