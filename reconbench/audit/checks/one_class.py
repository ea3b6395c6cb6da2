"""Check 4: does one class give most of a gain? Then it may show a hint or a memory, not skill."""

from collections.abc import Mapping
from itertools import compress
from statistics import NormalDist
from typing import Any

import numpy as np

from reconbench.audit.findings import (
    FAIL,
    NOT_MEASURED,
    PASS,
    WARN,
    about,
    clear_sign,
    finding,
    listed,
    percent,
    sign,
)
from reconbench.audit.results import AuditFinding, AuditVerdict
from reconbench.audit.study import Study
from reconbench.audit.systems import Pairing
from reconbench.prompts.prompt import recorded_prompt
from reconbench.scoring.intervals import Z95, Statistic, combine, estimate, figure

# The share of a class's names, banks and so on that train may hold. Common words are abbreviated
# in every split.
_MOST_SEEN = {"names": 0.05, "name_pairs": 0.05, "banks": 0.05, "abbreviated_words": 0.5}
_FEWEST_FORMS = 5
_COMMON = 1 / 3
# Widens a 95% interval to 99.5%, which leaves ten classes together a 5% chance of a false alarm.
_FOR_TEN_CLASSES = NormalDist().inv_cdf(0.9975) / Z95


def check(study: Study) -> list[AuditFinding]:
    findings = []
    for pairing in study.pairings:
        found = _judge(pairing, study)
        # A gain over a weak reference mostly shows where that reference is worst.
        is_context = found["verdict"] != FAIL and study.is_weak_reference(pairing.b)
        findings.append(about(pairing.b.name, found) if is_context else found)
    return findings


def _judge(pairing: Pairing, study: Study) -> AuditFinding:
    grader = pairing.grader
    metric = study.endpoint if grader.metrics[study.endpoint].additive else "skill"
    whole = pairing.margin(metric)
    start = pairing.describe_margin(metric, whole)
    if sign(pairing.gain(metric)) <= 0:
        return finding(NOT_MEASURED, f"{start}, so there is no gain to split by class.")
    by_class = grader.margin_by_class(pairing.of_a, pairing.of_b, metric)
    parts = estimate(by_class, pairing.sampling)
    share = {name: (part["value"] or 0) / (whole["value"] or 1) for name, part in parts.items()}
    base_rate = _base_rates(pairing)

    def carries(name: str) -> bool:
        # A class is expected to give as much of the margin as it has of the cases.
        excess = round((share[name] - base_rate[name]) / (1 - base_rate[name] or 1), 10)
        # Of a margin near zero, any class's luck is a large share.
        stands_out = clear_sign if clear_sign(whole) else _is_clear_among_ten
        if excess <= 0.5 or not stands_out(parts[name]):
            return False
        # The commonest class leads most margins. That says little while the others gain as well.
        is_rare = base_rate[name] < _COMMON
        return is_rare or _sign_of_the_rest(by_class, name, pairing) != sign(whole)

    carrying = list(filter(carries, parts))
    if not carrying and not clear_sign(whole):
        sentence = f"{start}. That could be chance, and no class stands out."
        return finding(NOT_MEASURED, sentence, f"{metric} margin", whole, by_class=parts)
    name = max(carrying or parts, key=lambda one: round(share[one], 10))
    gives = (
        f"{name} gives {percent(share[name])} of the gain and is {percent(base_rate[name])} of "
        f"the {study.kind.case_word}s"
    )
    details: dict[str, Any] = {"by_class": parts, "base_rates": base_rate}
    verdict: AuditVerdict
    if len(parts) == 1:
        verdict, reading = NOT_MEASURED, f"{gives}, so there is no other class to compare."
    elif not carrying:
        verdict, reading = PASS, f"No single class explains that. The largest part: {gives}."
    else:
        verdict, cause, more = _seek_cause(name, pairing, study)
        reading, details = f"One class explains most of that: {gives}. {cause}", details | more
    measure = f"{metric} margin from {name}"
    return finding(verdict, f"{start}. {reading}", measure, parts[name], **details)


def _seek_cause(
    name: str, pairing: Pairing, study: Study
) -> tuple[AuditVerdict, str, dict[str, Any]]:
    """Ask whether a prompt's gap, or memory of train, explains a gain in one class.

    Return the verdict, the sentences that give the reason, and more keys for the finding.
    """
    omitted = _omitted_rules(name, pairing, study)
    defined = None if omitted is None else not omitted
    overlap = study.kind.overlap_with_train(study, pairing, name) if study.neighbours else None
    seen = [
        f"{counts['seen']} of its {counts['total']} {form.replace('_', ' ')}"
        for form, most in _MOST_SEEN.items()
        if (counts := (overlap or {}).get(form)) and counts["total"] >= _FEWEST_FORMS
        if counts["seen"] > most * counts["total"]
    ]
    on_prompts = "The runs' records do not show whether every prompt defines this class."
    if omitted:
        on_prompts = f"A run's prompt does not fully define this class. {' '.join(omitted)}"
    elif defined:
        on_prompts = "Every run's prompt defines this class."
    on_train = "There is no train split to search for its names."
    if seen:
        on_train = f"Train holds {listed(seen)}."
    elif overlap:
        on_train = "Few of its names, or none, are in train."

    # A baseline has no prompt, so against one nobody was put at a disadvantage.
    is_unfair = defined is False and not pairing.b.is_baseline and "prompt" not in study.varies
    advice = f"Report the margin by class, and claim a gain only for {name}."
    if is_unfair:
        advice = f"Run both systems again with a prompt that fully defines {name}."
    elif seen:
        advice = f"Score on names and banks that are not in train, since {name} may be memorised."
    keys = {"carried_by": name, "prompt_defines_it": defined, "surface_overlap": overlap}
    verdict: AuditVerdict = FAIL if is_unfair or seen else WARN
    return verdict, f"{on_prompts} {on_train}", {"advice": advice, **keys}


def _omitted_rules(name: str, pairing: Pairing, study: Study) -> list[str] | None:
    """Return what the runs' prompts leave out of a class's rules, or None if that is unknown.

    Only reconbench's own prompts are known, in each of their versions.
    """
    runs = [run for one in (pairing.a, pairing.b) if not one.is_baseline for run in one.runs]
    prompts = [recorded_prompt(study.tasks.kind, run.record.get("prompt") or {}) for run in runs]
    has_class = pairing.of_a[0].classes[name] > 0
    tasks = list(compress(pairing.tasks, has_class))
    omitted = [
        f'Version {prompt.version} of {prompt.name} omits "{rule}"' if prompt.states_rules else rule
        for prompt in filter(None, prompts)
        for rule in prompt.omitted_rules(name, tasks)
    ]
    return list(dict.fromkeys(omitted)) if omitted or all(prompts) else None


def _sign_of_the_rest(by_class: Mapping[str, Statistic], name: str, pairing: Pairing) -> int:
    others = [part for other, part in by_class.items() if other != name]
    return clear_sign(figure(combine(others, lambda *each: np.sum(each, axis=0)), pairing.sampling))


def _base_rates(pairing: Pairing) -> dict[str, float]:
    """Return each class's share of the cases, as they are weighted in the margin."""
    weights = pairing.sampling.weights
    weights = np.ones(len(pairing.tasks)) if weights is None else weights
    sizes = {name: float(cases @ weights) for name, cases in pairing.of_a[0].classes.items()}
    return {name: size / sum(sizes.values()) for name, size in sizes.items()}


def _is_clear_among_ten(part: Mapping[str, Any]) -> int:
    value = part["value"]
    widened = [value + (end - value) * _FOR_TEN_CLASSES for end in part["ci"] or ()]
    return clear_sign({"ci": widened})
