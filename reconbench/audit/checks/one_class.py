"""Check 4: does one class carry a gain? If so, it may show a hint or a memory, not a skill."""

from collections.abc import Mapping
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
    percent,
    sign,
)
from reconbench.audit.results import AuditFinding
from reconbench.audit.study import Pairing, Study
from reconbench.scoring.intervals import Z95, Statistic, combine, estimate, figure
from reconbench.scoring.printing import in_full

# The share of a class's forms that train may hold. Common words are abbreviated in every split,
# and shapes are shared on purpose.
_MOST_SEEN = {"names": 0.05, "name_pairs": 0.05, "banks": 0.05, "abbreviated_words": 0.5}
_FEWEST_FORMS = 5
_COMMON = 1 / 3
# Widens a 95% interval to 99.5%, which leaves ten classes together a 5% chance of a false alarm.
_FOR_TEN_CLASSES = NormalDist().inv_cdf(0.9975) / Z95


def check(study: Study) -> list[AuditFinding]:
    if not study.pairings:
        return [finding(NOT_MEASURED, "This needs a run.")]
    findings = []
    for pairing in study.pairings:
        found = _judge(pairing, study)
        # A gain over a hopeless reference mostly shows where that reference is worst.
        is_context = found["verdict"] != FAIL and study.is_straw(pairing.b)
        findings.append(about(pairing.b.name, found) if is_context else found)
    return findings


def _judge(pairing: Pairing, study: Study) -> AuditFinding:
    grader = pairing.grader
    metric = study.endpoint if grader.metrics[study.endpoint].additive else "skill"
    whole = pairing.margin(metric)
    start = f"{pairing.name}: the {metric} margin is {in_full(whole, signed=True)}"
    if sign(pairing.gain(metric)) <= 0:
        return finding(NOT_MEASURED, f"{start}, so there is no gain to split.")
    by_class = grader.margin_by_class(pairing.of_a, pairing.of_b, metric)
    parts = estimate(by_class, pairing.sampling)
    share = {name: (part["value"] or 0) / (whole["value"] or 1) for name, part in parts.items()}
    base_rate = _base_rates(pairing)
    # A class is expected to give as much of the margin as it has of the cases.
    excess = {
        one: round((share[one] - base_rate[one]) / (1 - base_rate[one] or 1), 10) for one in parts
    }
    # Of a margin near zero, any class's luck is a large share.
    stands_out = clear_sign if clear_sign(whole) else _is_clear_among_ten
    carrying = [one for one in parts if excess[one] > 0.5 and stands_out(parts[one])]
    # The commonest class leads most margins. That says little while the others gain as well.
    carrying = [
        one
        for one in carrying
        if base_rate[one] < _COMMON or _sign_of_the_rest(by_class, one, pairing) != sign(whole)
    ]
    name = max(carrying or parts, key=lambda one: round(share[one], 10))
    part, measure = parts[name], f"{metric} margin from {name}"
    if not carrying and not clear_sign(whole):
        sentence = f"{start}, which can't be told from zero, and no class stands out."
        return finding(NOT_MEASURED, sentence, f"{metric} margin", whole, by_class=parts)
    gives = (
        f"{name} gives {percent(share[name])} of it, with {percent(base_rate[name])} of the "
        f"{study.kind.case_word}s"
    )
    details: dict[str, Any] = {"by_class": parts, "base_rates": base_rate}
    if len(parts) == 1:
        sentence = f"{start}. {gives}, so there is no other class to compare."
        return finding(NOT_MEASURED, sentence, measure, part, **details)
    if not carrying:
        sentence = f"{start}. No class carries it: at most, {gives}."
        return finding(PASS, sentence, measure, part, **details)

    defined, overlap = _is_defined(name, pairing, study), None
    if study.neighbours:
        overlap = study.kind.overlap_with_train(study, pairing, name)
    seen = [
        f"{overlap[kind]['seen']} of its {overlap[kind]['total']} {kind.replace('_', ' ')}"
        for kind, most in _MOST_SEEN.items()
        if overlap and kind in overlap
        if overlap[kind]["total"] >= _FEWEST_FORMS
        if overlap[kind]["seen"] > most * overlap[kind]["total"]
    ]
    prompt = {
        True: "Every run's prompt defines the class",
        False: "A run's prompt does not define the class",
        None: "The records do not show that every prompt defines the class",
    }[defined]
    forms = f"train holds {', '.join(seen)}" if seen else "its surface forms are held out"
    # Against a baseline, which has no prompt, nobody was put at a disadvantage by it.
    is_unfair = defined is False and not pairing.b.is_baseline
    advice = f"Report the margin by class, and claim it for {name} alone."
    if is_unfair:
        advice = f"Ask both systems again with a prompt that defines {name}."
    elif seen:
        advice = f"Score on tasks whose names and banks are not in train: {name} may be recalled."
    return finding(
        FAIL if is_unfair or seen else WARN,
        f"{start}, and {gives}. {prompt}, and {forms if overlap else 'no train is at hand'}.",
        measure,
        part,
        advice=advice,
        carried_by=name,
        prompt_defines_it=defined,
        surface_overlap=overlap,
        **details,
    )


def _sign_of_the_rest(by_class: Mapping[str, Statistic], name: str, pairing: Pairing) -> int:
    others = [part for other, part in by_class.items() if other != name]
    return clear_sign(figure(combine(others, lambda *each: np.sum(each, axis=0)), pairing.sampling))


def _base_rates(pairing: Pairing) -> dict[str, float]:
    """Each class's share of the cases, as they are weighted in the margin."""
    weights = pairing.sampling.weights
    weights = np.ones(len(pairing.tasks)) if weights is None else weights
    sizes = {name: float(cases @ weights) for name, cases in pairing.of_a[0].classes.items()}
    return {name: size / sum(sizes.values()) for name, size in sizes.items()}


def _is_clear_among_ten(part: Mapping[str, Any]) -> int:
    value = part["value"]
    widened = [value + (end - value) * _FOR_TEN_CLASSES for end in part["ci"] or ()]
    return clear_sign({"ci": widened})


def _is_defined(name: str, pairing: Pairing, study: Study) -> bool | None:
    systems = [system for system in (pairing.a, pairing.b) if not system.is_baseline]
    answers = [study.kind.prompt_defines(run.record, name) for one in systems for run in one.runs]
    return False if False in answers else None if None in answers else True
