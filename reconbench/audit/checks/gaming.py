"""Check 3: was the score raised by claiming too much, or by choosing which tasks to answer?"""

from reconbench.audit.checks.subsets import own_subsets
from reconbench.audit.findings import (
    FAIL,
    PASS,
    WARN,
    about,
    clear_sign,
    finding,
    sign,
)
from reconbench.audit.results import AuditFinding, AuditVerdict
from reconbench.audit.study import Study
from reconbench.audit.systems import Pairing
from reconbench.scoring.printing import with_interval

# A cautious reference has a precision of 1, which any system that answers falls a little short of.
_SMALL_LOSS = 0.05


def check(study: Study) -> list[AuditFinding]:
    candidate, *others = study.systems
    with_runs = [pairing for pairing in study.pairings if not pairing.b.is_baseline]
    findings = [
        *(_trade_off(pairing, study) for pairing in with_runs),
        study.kind.recall_finding(study.floor(candidate)),
        *own_subsets(candidate, study),
    ]
    for system in others:
        findings.append(about(system.name, study.kind.recall_finding(study.floor(system))))
    for pairing in with_runs:
        if sign(pairing.margin(study.kind.recall)) < 0:
            findings.append(about(pairing.b.name, _trade_off(pairing.reversed(), study)))
    return findings


def _trade_off(pairing: Pairing, study: Study) -> AuditFinding:
    """Judge whether A's lead in recall over B costs precision or money."""
    names = (study.kind.recall, study.kind.precision, "operational_cost")
    recall, precision, cost = map(pairing.margin, names)
    gained, lost = round(recall["value"] or 0, 10), -round(precision["value"] or 0, 10)
    is_costly = lost > max(gained, _SMALL_LOSS)
    verdict: AuditVerdict = PASS
    if gained > 0:
        if clear_sign(cost) > 0:
            verdict = FAIL
        elif is_costly and clear_sign(precision) < 0:
            verdict = WARN if clear_sign(cost) < 0 else FAIL
        elif clear_sign(recall) and (is_costly or sign(cost) > 0):
            verdict = WARN
    words = [name.replace("_", " ") for name in names]
    reading = {
        FAIL: "The higher recall comes from wrong claims, so it is no real gain.",
        WARN: "The higher recall may come from wrong claims.",
        PASS: "No recall is gained by making wrong claims.",
    }
    sentence = (
        f"{pairing.describe_margin(words[0], recall)}. In {words[1]} it is "
        f"{with_interval(precision, signed=True)}, and in cost {with_interval(cost, signed=True)}. "
        f"{reading[verdict]}"
    )
    advice = (
        f"Quote {words[0]} only together with {words[1]} and cost, or compare the runs on skill."
    )
    guards = {names[1]: precision, names[2]: cost}
    return finding(verdict, sentence, f"{names[0]} margin", recall, advice=advice, **guards)
