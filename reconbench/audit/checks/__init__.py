"""The seven checks. Each is a function from a study to findings."""

from collections.abc import Callable
from typing import NamedTuple

from reconbench.audit.checks import (
    conditions,
    floor,
    gaming,
    one_class,
    record,
    seeds,
    similarity,
)
from reconbench.audit.findings import NOT_MEASURED, finding, worst
from reconbench.audit.results import AuditCheck, AuditFinding
from reconbench.audit.study import Study


class Check(NamedTuple):
    # Says what holds when the check passes.
    title: str
    findings: Callable[[Study], list[AuditFinding]]
    needs_a_run: bool = True


CHECKS = {
    "similarity": Check("The tasks are not in the training data", similarity.check, False),
    "floor": Check("No shortcut does as well", floor.check, False),
    "gaming": Check("The score is not gamed", gaming.check),
    "one_class": Check("The gain spans several classes", one_class.check),
    "seed_variance": Check("The margin holds across training seeds", seeds.check),
    "matched_conditions": Check("The comparison is fair", conditions.check),
    "record": Check("The replies give the answers", record.check),
}


def run_checks(study: Study) -> list[AuditCheck]:
    results: list[AuditCheck] = []
    for name, check in CHECKS.items():
        if check.needs_a_run and study.candidate is None:
            found = [finding(NOT_MEASURED, "This check judges a run, and none was given.")]
        else:
            found = check.findings(study)
        findings = [one for one in found if "about" not in one]
        first = worst(findings)
        results.append(
            {
                "name": name,
                "title": check.title,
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
