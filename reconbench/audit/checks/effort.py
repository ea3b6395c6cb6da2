"""Part of check 6: at a desk, did the candidate work much longer than its reference?"""

from collections.abc import Iterator, Sequence

import numpy as np

from reconbench.audit.checks.finding import PASS, WARN, finding
from reconbench.audit.results import AuditFinding, AuditVerdict
from reconbench.audit.study import Study
from reconbench.audit.systems import Pairing, System
from reconbench.scoring.display import number
from reconbench.scoring.grader import Row
from reconbench.scoring.intervals import Floats, Sampling, figure, ratio
from reconbench.scoring.usage import per_task

# A convention: twice the work is more than a difference of habit.
MOST_RATIO = 2

_ADVICE = "Give both a --max-steps that binds, or report the effort with the margin."
_MEASURES = {"steps": ("steps",), "tokens": ("prompt_tokens", "completion_tokens")}


def effort_findings(study: Study) -> list[AuditFinding]:
    candidate, *others = study.systems
    pairings = (study.pair(candidate, other) for other in others)
    return [found for pairing in pairings for found in _compared(pairing, study.options.seed)]


def _compared(pairing: Pairing, seed: int) -> Iterator[AuditFinding]:
    for name, keys in _MEASURES.items():
        ours, theirs = (_spent(system, pairing.tasks, keys) for system in (pairing.a, pairing.b))
        both = ~np.isnan(ours + theirs)
        if not theirs[both].sum():
            return  # Without steps on both sides, they did not both work at a desk.
        times = figure(ratio(ours[both], theirs[both]), Sampling(seed))
        sentence = (
            f"{pairing.a.name} takes {number(ours[both].mean(), digits=0)} {name} a period, and "
            f"{pairing.b.name} {number(theirs[both].mean(), digits=0)}."
        )
        verdict: AuditVerdict = WARN if (times["value"] or 0) > MOST_RATIO else PASS
        yield finding(verdict, sentence, f"ratio of {name}", times, advice=_ADVICE)


def _spent(system: System, tasks: Sequence[Row], keys: Sequence[str]) -> Floats:
    """For each task, the mean over the system's runs. NaN where one of them does not say."""
    of_runs = (per_task(tasks, run.predictions) for run in system.runs)
    return np.asarray(np.mean([np.sum([one[key] for key in keys], 0) for one in of_runs], 0))
