"""Check 6: were the runs made with the same prompt and settings, and with like effort?"""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from reconbench.audit.checks.subsets import reference_subsets
from reconbench.audit.findings import FAIL, NOT_MEASURED, PASS, WARN, finding, listed
from reconbench.audit.results import AuditFinding, AuditVerdict
from reconbench.audit.study import Study
from reconbench.audit.systems import Pairing, Run, System
from reconbench.registry import Row
from reconbench.scoring.figures import usage_per_task
from reconbench.scoring.intervals import Floats, Sampling, figure, ratio
from reconbench.scoring.printing import number
from reconbench.scoring.results import Figure

_CONDITIONS = ("prompt", "view", "samples", "temperature", "max_tokens")
# What a model may be given beside the prompt. A record without the key had none.
_AIDS: dict[str, Callable[[Mapping[str, Any]], str]] = {
    "shots": lambda entry: "examples",
    "answer_schema": lambda entry: "a schema",
    "tools": lambda entry: (
        f"desk {entry.get('version')} with {entry.get('max_steps') or 'the default'} steps"
    ),
}
_SAME_SETTINGS = "Run every system with the same settings, or say that the settings differ too."
_STATE_THEM = "State the settings in each run's run.json."
# A convention: twice the work is more than a difference of habit.
_MOST_EFFORT_RATIO = 2
_EFFORT_ADVICE = "Limit both with the same low --max-steps, or report the effort with the margin."
_MEASURES = {"steps": ("steps",), "tokens": ("prompt_tokens", "completion_tokens")}


def check(study: Study) -> list[AuditFinding]:
    runs = [run for system in study.systems for run in system.runs]
    if len(runs) < 2:
        return [finding(NOT_MEASURED, "This check needs a second run to compare with.")]
    subsets = (reference_subsets(system, study) for system in study.systems[1:])
    return [*_settings(runs), *_effort_findings(study), *chain.from_iterable(subsets)]


def _settings(runs: Sequence[Run]) -> list[AuditFinding]:
    stated = {condition: _stated(condition, runs) for condition in _CONDITIONS}
    differing = [name for name, values in stated.items() if len(set(values.values())) > 1]
    unknown = [name for name, values in stated.items() if len(values) < len(runs)]
    matched = [name for name in _CONDITIONS if name not in (*differing, *unknown)]
    # A count of settings is exact, not an estimate.
    count = Figure(value=len(matched), n=len(_CONDITIONS), ci=[len(matched), len(matched)])

    def found(verdict: AuditVerdict, sentence: str, advice: str = _SAME_SETTINGS) -> AuditFinding:
        measure = "conditions that match"
        return finding(verdict, sentence, measure, count, advice=advice, conditions=stated)

    findings = [found(FAIL, _difference(name, stated[name])) for name in differing]
    recorded = [run for run in runs if run.record.get("prompt")]
    for name, described in _AIDS.items():
        given = {run.name: _aid(run.record.get(name), described) for run in recorded}
        if len(set(given.values())) > 1:
            findings.append(found(FAIL, _difference(name, given)))
    histories = {
        run.name: f"{size} characters"
        for run in runs
        if isinstance(tools := run.record.get("tools"), Mapping)
        and (size := tools.get("max_history"))
    }
    if len(set(histories.values())) > 1:
        findings.append(found(FAIL, _difference("max_history", histories)))
    if unknown:
        silent = [run.name for run in runs if any(run.name not in stated[one] for one in unknown)]
        sentence = f"The records of {listed(silent)} do not state all of: {', '.join(unknown)}."
        findings.append(found(WARN if matched else NOT_MEASURED, sentence, _STATE_THEM))
    extras = {
        run.name: json.dumps(run.record.get("extra_body") or {}, sort_keys=True) for run in runs
    }
    if len(set(extras.values())) > 1 and matched:
        findings.append(found(WARN, _difference("extra_body", extras)))
    asked = {run.name: "no_system_message" in (run.record.get("adapted") or ()) for run in runs}
    if len(set(asked.values())) > 1:
        where = {name: "none" if lacks else "one" for name, lacks in asked.items()}
        findings.append(found(WARN, _difference("their system message", where)))
    same = f"All {len(runs)} runs have the same prompt, view, samples, temperature and max_tokens."
    return findings or [found(PASS, same)]


def _aid(entry: object, described: Callable[[Mapping[str, Any]], str]) -> str:
    """Describe examples, a schema or tools. A record that a user wrote may hold anything."""
    if not isinstance(entry, Mapping) or "sha256" not in entry:
        return f"{entry!s:.80}" if entry else "none"
    return f"{described(entry)} ({entry['sha256']!s:.12})"


def _difference(name: str, values: dict[str, str]) -> str:
    each = "; ".join(f"{run} has {value}" for run, value in values.items())
    return f"The runs differ in {name}: {each}."


def _stated(condition: str, runs: Sequence[Run]) -> dict[str, str]:
    """Return each run's value, if its record has one. A null setting was left to the server."""
    if condition == "prompt":
        return _prompts(runs)
    values = {run.name: run.record[condition] for run in runs if condition in run.record}
    if condition in ("view", "samples"):
        return {name: str(value) for name, value in values.items() if value is not None}
    return {
        name: "the server's default" if value is None else str(value).removesuffix(".0")
        for name, value in values.items()
    }


def _prompts(runs: Sequence[Run]) -> dict[str, str]:
    """Identify prompts by hash if every record has one, since a name can cover two wordings."""
    prompts = {run.name: prompt for run in runs if (prompt := run.record.get("prompt"))}
    if all(prompt.get("sha256") for prompt in prompts.values()):
        names = {prompt["sha256"]: prompt.get("name") or "" for prompt in prompts.values()}
        return {
            run: f"{names[prompt['sha256']]} ({prompt['sha256'][:12]})".lstrip()
            for run, prompt in prompts.items()
        }
    with_version = all(prompt.get("version") is not None for prompt in prompts.values())
    return {
        run: f"{prompt['name']} v{prompt['version']}" if with_version else prompt["name"]
        for run, prompt in prompts.items()
        if prompt.get("name")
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
