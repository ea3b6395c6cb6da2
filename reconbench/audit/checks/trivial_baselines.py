"""Check 2: does a run beat what costs nothing, and does the dataset yield to a shortcut?"""

from collections.abc import Iterable, Sequence

from reconbench.audit.findings import (
    FAIL,
    NOT_MEASURED,
    PASS,
    WARN,
    WORST_FIRST,
    about,
    clear_sign,
    finding,
    sign,
)
from reconbench.audit.probes import band_of
from reconbench.audit.results import AuditFinding, AuditVerdict, ProbeResult
from reconbench.audit.study import NO_FIGURE, Run, Study, System
from reconbench.scoring.figures import BANDS
from reconbench.scoring.printing import in_full, number, with_interval

# A gain in skill that a few more tricks on one side of a task could give.
SLIM_GAIN = 0.05
SOLVED = 0.95
_FEWEST_IN_A_BAND = 20
DRAW_HARDER = "Draw harder tasks, with `generate --difficulty`: a score on these shows little."


def check(study: Study) -> list[AuditFinding]:
    findings = []
    for system in study.systems:
        each = [_against_floor(run, study) for run in system.runs]
        findings += each if system is study.candidate else [about(system.name, one) for one in each]
    if study.probes:
        findings += study.kind.probe_findings(study.probes)
    else:
        reason = study.absent.get("probes", "too few held-out tasks have each fault")
        findings.append(finding(NOT_MEASURED, f"No one-sided probe ran: {reason}."))
    needed = (*study.tasks.grader.trivial_baselines, *study.kind.shortcuts, "oracle")
    if missing := [study.absent[name] for name in needed if name not in study.baselines]:
        findings.append(finding(NOT_MEASURED, f"A baseline did not run: {'; '.join(missing)}."))
    return [*findings, *study.kind.dataset_findings(study), *_oracle(study)]


def _against_floor(run: Run, study: Study) -> AuditFinding:
    card, alone = study.cards[run.name], System(run.name, [run])
    skill, constant = card["metrics"]["skill"], card["best_constant"]["answer"]
    start = f"{run.name} has skill {in_full(skill)}"
    if skill["value"] is None:
        sentence = f"{start}: always answering {constant} costs nothing here."
        advice = "Score it on tasks of several classes, with a cost for a review."
        is_bogus = card["subset"] or sign(card["metrics"]["operational_cost"])
        return finding(FAIL if is_bogus else WARN, sentence, advice=advice)
    floor = study.floor(alone)
    margin, name = floor.margin("skill"), floor.b.name
    best = f"the best trivial baseline, {name} ({number(floor.point(floor.of_b, 'skill'))})"
    gap = with_interval(margin, signed=True)

    def found(verdict: AuditVerdict, rest: str, advice: str | None = None) -> AuditFinding:
        details = {"floor": name, "margin": margin}
        return finding(verdict, start + rest, "skill", skill, advice=advice, **details)

    if sign(margin) <= 0:
        relation = "costs more than" if sign(margin) else "is no better than"
        advice = (
            f"Claim no skill: the trivial baseline {name} does as well. Look at the costliest "
            "errors under Tasks, and let the system abstain where it is unsure."
        )
        return found(FAIL, f": it {relation} {best}.", advice)
    if not clear_sign(margin):
        advice = f"Score more tasks before claiming a gain over {name}."
        return found(WARN, f", which can't be told from {best}: the margin is {gap}.", advice)
    if round(margin["value"] or 0, 10) < SLIM_GAIN:
        advice = f"Quote the margin over {name}, which gives most of this skill."
        return found(WARN, f", only {gap} above {best}.", advice)
    if len(run.tasks) < study.kind.fewest_tasks:
        few = f"{len(run.tasks)} {study.kind.task_word}s"
        advice = f"Score {study.kind.fewest_tasks} {study.kind.task_word}s or more."
        return found(WARN, f", but {few} are too few for an interval to be trusted.", advice)
    for shortcut in filter(study.baselines.__contains__, study.kind.shortcuts):
        lead = study.pair(alone, study.baselines[shortcut]).margin("skill")
        if sign(lead) <= 0:
            advice = f"Report {shortcut} beside it: that baseline knows no rules, and does as well."
            rest = f", but does not beat the baseline {shortcut}: {in_full(lead, signed=True)}."
            return found(WARN, rest, advice)
    return found(PASS, f", {gap} above {best}.")


def _oracle(study: Study) -> list[AuditFinding]:
    if "oracle" not in study.baselines:
        return []
    right, metric = (
        study.baselines["oracle"].runs[0].outcomes.right,
        study.tasks.grader.right_metric,
    )
    wrong = int((~right).sum())
    sentence = (
        f"The rules disagree with {wrong:,} of {len(right):,} {study.tasks.grader.answer_key}s."
    )
    advice = "`reconbench verify DIR` names the tasks. Generate the dataset again."
    value = study.cards["oracle"]["metrics"][metric]
    verdict: AuditVerdict = FAIL if wrong else PASS
    return [finding(verdict, sentence, f"{metric} of the oracle", value, advice=advice)]


def furthest_from_chance(probes: Sequence[ProbeResult]) -> ProbeResult:
    def rank(one: ProbeResult) -> tuple[int, float]:
        return WORST_FIRST.index(one["verdict"]), -abs((one["auc"]["value"] or 0) - 0.5)

    return min(probes, key=rank)


def one_sided_tells(probes: Sequence[ProbeResult], faults: Iterable[str]) -> AuditFinding:
    if not probes:
        return finding(NOT_MEASURED, "No one-sided probe ran: too few tasks have each fault.")
    worst = furthest_from_chance(probes)
    low, high = band_of(worst)
    others = "its twins" if worst["against"] == "twins" else "clean cases"
    which = (
        f"{worst['model']} on the {worst['sees']} alone, for {worst['fault']} against "
        f"{others}, has AUC {in_full(worst['auc'])}"
    )
    probed = f"of {len(probes)} one-sided probes"
    sentence = f"None {probed} finds a tell. Furthest from 0.5: {which}."
    if found := sum(one["verdict"] != PASS for one in probes):
        sentence = f"{found} {probed} find a tell, outside {low} to {high}: {which}."
    if unprobed := [fault for fault in faults if all(one["fault"] != fault for one in probes)]:
        sentence += f" Too few tasks to probe: {', '.join(unprobed)}."
    advice = f"Mend the tasks: their {worst['sees']} alone hints at {worst['fault']}."
    return finding(worst["verdict"], sentence, "one-sided AUC", worst["auc"], advice=advice)


def difficulty_bites(study: Study, baseline: str) -> list[AuditFinding]:
    """Nothing, where the easiest or the hardest band has too few tasks."""
    if baseline not in study.cards:
        return []
    metric, bands = (
        study.tasks.grader.right_metric,
        study.cards[baseline]["slices"].get("difficulty"),
    )
    easy, hard = ((bands or {}).get(BANDS[end], {}).get(metric, NO_FIGURE) for end in (0, -1))
    if min(easy["n"], hard["n"]) < _FEWEST_IN_A_BAND:
        return []
    sentence = (
        f"The share of {study.kind.task_word}s that {baseline} gets right is {in_full(easy)} at "
        f"difficulty {BANDS[0]}, and {in_full(hard)} at {BANDS[-1]}."
    )
    verdict: AuditVerdict = PASS if (hard["value"] or 0) < (easy["value"] or 0) else WARN
    advice = "Don't read the slices by difficulty as easy and hard."
    measure = f"{metric} of {baseline} on the hardest tasks"
    return [finding(verdict, sentence, measure, hard, advice=advice)]
