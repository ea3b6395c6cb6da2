"""Check 3: is recall bought with false claims, or a score with a choice of tasks?"""

from reconbench.audit.checks.subsets import own_subsets
from reconbench.audit.findings import (
    FAIL,
    NOT_MEASURED,
    PASS,
    WARN,
    about,
    clear_sign,
    finding,
    sign,
)
from reconbench.audit.results import AuditFinding, AuditVerdict
from reconbench.audit.study import Pairing, Study
from reconbench.scoring.printing import in_full, with_interval

# A cautious reference has a precision of 1, which any system that answers falls a little short of.
_SMALL_LOSS = 0.05


def check(study: Study) -> list[AuditFinding]:
    if study.candidate is None:
        return [finding(NOT_MEASURED, "This needs a run.")]
    findings = [
        *(_trade(pairing, study) for pairing in study.pairings if not pairing.b.is_baseline),
        study.kind.bought_recall(study.floor(study.candidate)),
        *own_subsets(study.candidate, study),
    ]
    for system in study.systems[1:]:
        findings.append(about(system.name, study.kind.bought_recall(study.floor(system))))
    for pairing in study.pairings:
        if not pairing.b.is_baseline and sign(pairing.margin(study.kind.recall)) < 0:
            findings.append(about(pairing.b.name, _trade(pairing.reversed(), study)))
    return findings


def _trade(pairing: Pairing, study: Study) -> AuditFinding:
    names = (study.kind.recall, study.kind.precision, "operational_cost")
    recall, precision, cost = map(pairing.margin, names)
    gained, lost = round(recall["value"] or 0, 10), -round(precision["value"] or 0, 10)
    is_dear = lost > max(gained, _SMALL_LOSS)
    verdict: AuditVerdict = PASS
    if gained > 0:
        if clear_sign(cost) > 0:
            verdict = FAIL
        elif is_dear and clear_sign(precision) < 0:
            verdict = WARN if clear_sign(cost) < 0 else FAIL
        elif clear_sign(recall) and (is_dear or sign(cost) > 0):
            verdict = WARN
    words = [name.replace("_", " ") for name in names]
    reading = {
        FAIL: "The gain is paid for, and must not be quoted alone.",
        WARN: "The gain may be paid for.",
        PASS: "Nothing is gained at their expense.",
    }
    sentence = (
        f"{pairing.name}: {words[0]} moves by {in_full(recall, signed=True)}, {words[1]} by "
        f"{with_interval(precision, signed=True)} and cost by {with_interval(cost, signed=True)}. "
        f"{reading[verdict]}"
    )
    advice = f"Quote {words[0]} only beside {words[1]} and cost, or compare on skill."
    guards = {names[1]: precision, names[2]: cost}
    return finding(verdict, sentence, f"{names[0]} margin", recall, advice=advice, **guards)
