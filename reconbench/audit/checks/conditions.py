"""Check 6: were the runs asked the same things, in the same way?"""

import json
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import Any

from reconbench.audit.checks.effort import effort_findings
from reconbench.audit.checks.finding import FAIL, NOT_MEASURED, PASS, WARN, finding
from reconbench.audit.checks.subsets import reference_subsets
from reconbench.audit.results import AuditFinding, AuditVerdict
from reconbench.audit.study import Study
from reconbench.audit.systems import Run
from reconbench.scoring.figures import Figure

CONDITIONS = ("prompt", "view", "samples", "temperature", "max_tokens")
# What a model may be given beside the prompt. A record without the key had none.
_AIDS: dict[str, Callable[[Mapping[str, Any]], str]] = {
    "shots": lambda entry: "examples",
    "answer_schema": lambda entry: "a schema",
    "tools": lambda entry: (
        f"desk {entry.get('version')} with {entry.get('max_steps') or 'the default'} steps"
    ),
}
_ASK_ALIKE = "Ask every system with the same settings, or report the margin as one of settings too."
_STATE_THEM = "State the settings in each run's run.json."


def check(study: Study) -> list[AuditFinding]:
    runs = [run for system in study.systems for run in system.runs]
    if len(runs) < 2:
        return [finding(NOT_MEASURED, "This needs two runs or more.")]
    subsets = (reference_subsets(system, study) for system in study.systems[1:])
    return [*_settings(runs), *effort_findings(study), *chain.from_iterable(subsets)]


def _settings(runs: Sequence[Run]) -> list[AuditFinding]:
    stated = {condition: _stated(condition, runs) for condition in CONDITIONS}
    differing = [name for name, values in stated.items() if len(set(values.values())) > 1]
    unknown = [name for name, values in stated.items() if len(values) < len(runs)]
    matched = [name for name in CONDITIONS if name not in (*differing, *unknown)]
    # A count of settings is exact, not an estimate.
    count = Figure(value=len(matched), n=len(CONDITIONS), ci=[len(matched), len(matched)])

    def found(verdict: AuditVerdict, sentence: str, advice: str = _ASK_ALIKE) -> AuditFinding:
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
        sentence = f"No record states {', '.join(unknown)} for all runs: see {', '.join(silent)}."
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
    same = f"All {len(runs)} runs share their prompt, view, samples, temperature and token budget."
    return findings or [found(PASS, same)]


def _aid(entry: object, described: Callable[[Mapping[str, Any]], str]) -> str:
    """A record that its user wrote may hold anything under these keys."""
    if not isinstance(entry, Mapping) or "sha256" not in entry:
        return f"{entry!s:.80}" if entry else "none"
    return f"{described(entry)} ({entry['sha256']!s:.12})"


def _difference(name: str, values: dict[str, str]) -> str:
    listed = "; ".join(f"{run} has {value}" for run, value in values.items())
    return f"The runs differ in {name}: {listed}."


def _stated(condition: str, runs: Sequence[Run]) -> dict[str, str]:
    """Each run's value, where its record has one. A null setting was left to the server."""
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
    """By hash where every record has one, since a name can cover two wordings."""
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
