"""The six checks. Each is a function from the study to findings."""

from collections.abc import Callable

from reconbench.audit.checks import (
    conditions,
    gaming,
    one_class,
    seeds,
    similarity,
    trivial_baselines,
)
from reconbench.audit.findings import worst
from reconbench.audit.results import AuditCheck, AuditFinding
from reconbench.audit.study import Study

# A title says what holds when its check passes.
CHECKS: dict[str, tuple[str, Callable[[Study], list[AuditFinding]]]] = {
    "similarity": ("The tasks are not in train", similarity.check),
    "floor": ("No shortcut does as well", trivial_baselines.check),
    "gaming": ("The score is not gamed", gaming.check),
    "one_class": ("The gain spans several classes", one_class.check),
    "seed_variance": ("The margin holds across seeds", seeds.check),
    "matched_conditions": ("The runs were asked alike", conditions.check),
}


def run_checks(study: Study) -> list[AuditCheck]:
    results: list[AuditCheck] = []
    for name, (title, check) in CHECKS.items():
        found = check(study)
        findings = [one for one in found if "about" not in one]
        first = worst(findings)
        results.append(
            {
                "name": name,
                "title": title,
                "verdict": first["verdict"],
                "sentence": first["sentence"],
                "measure": first["measure"],
                "figure": first["figure"],
                "advice": first["advice"],
                "findings": findings,
                "context": [one for one in found if "about" in one],
            }
        )
    return results
