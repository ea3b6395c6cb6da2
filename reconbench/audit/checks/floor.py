"""Check 2: does a run beat the trivial baselines, and can a shortcut solve the dataset?"""

from reconbench.audit.findings import (
    FAIL,
    NO_FIGURE,
    NOT_MEASURED,
    PASS,
    WARN,
    about,
    clear_sign,
    finding,
    sign,
)
from reconbench.audit.results import AuditFinding, AuditVerdict
from reconbench.audit.study import Study
from reconbench.audit.systems import Run, System
from reconbench.scoring.figures import BANDS
from reconbench.scoring.printing import in_full, number, with_interval

# A gain in skill that a few more tricks on one side of a task could give.
SMALL_GAIN = 0.05
# A shortcut that gets this share right has solved the tasks.
SOLVED = 0.95
_FEWEST_IN_A_BAND = 20
DRAW_HARDER = "Generate harder tasks with `--difficulty`, since a score on these shows little."


def check(study: Study) -> list[AuditFinding]:
    findings = []
    for system in study.systems:
        each = [_against_floor(run, study) for run in system.runs]
        findings += each if system is study.candidate else [about(system.name, one) for one in each]
    if not study.probes:
        reason = study.absent.get("probes", "too few held-out tasks have each fault")
        findings.append(finding(NOT_MEASURED, f"The probes could not run: {reason}."))
    needed = (*study.tasks.grader.trivial_baselines, *study.kind.shortcuts, "oracle")
    findings += study.kind.dataset_findings(study)
    if missing := [study.absent[name] for name in needed if name not in study.baselines]:
        findings.append(finding(NOT_MEASURED, f"A baseline could not run: {'; '.join(missing)}."))
    return [*findings, *_difficulty(study), *_oracle(study)]


def _against_floor(run: Run, study: Study) -> AuditFinding:
    card, alone = study.cards[run.name], System(run.name, [run])
    skill, constant = card["metrics"]["skill"], card["best_constant"]["answer"]
    if skill["value"] is None:
        sentence = (
            f"The skill of {run.name} is undefined, because always answering {constant} costs "
            "nothing on these tasks."
        )
        advice = "Score it on tasks of several classes, and give a review a cost above 0."
        is_bogus = card["subset"] or sign(card["metrics"]["operational_cost"])
        return finding(FAIL if is_bogus else WARN, sentence, advice=advice)
    floor = study.floor(alone)
    margin, name = floor.margin("skill"), floor.b.name
    gap = with_interval(margin, signed=True)

    def found(verdict: AuditVerdict, reading: str, advice: str | None = None) -> AuditFinding:
        sentence = (
            f"{run.name} has skill {in_full(skill)}. The best trivial baseline, {name}, has "
            f"{number(floor.point(floor.of_b, 'skill'))}. {reading}"
        )
        return finding(verdict, sentence, "skill", skill, advice=advice, floor=name, margin=margin)

    if sign(margin) <= 0:
        advice = (
            f"Do not claim any skill, since the trivial baseline {name} does as well. Read the "
            "system's errors in audit.html, and let it leave to a person what it is unsure of."
        )
        return found(FAIL, f"The run is {'worse' if sign(margin) else 'no better'}.", advice)
    if not clear_sign(margin):
        advice = f"Score more tasks before you claim a gain over {name}."
        return found(WARN, f"The run's lead of {gap} could be chance.", advice)
    if round(margin["value"] or 0, 10) < SMALL_GAIN:
        advice = f"Quote the run's lead over {name}, and not its skill alone."
        return found(WARN, f"The run leads by only {gap}.", advice)
    fewest, tasks = study.kind.fewest_tasks, f"{study.kind.task_word}s"
    if len(run.tasks) < fewest:
        reading = f"The run leads, but {len(run.tasks)} {tasks} are too few to trust an interval."
        return found(WARN, reading, f"Score {fewest} {tasks} or more.")
    for shortcut in filter(study.baselines.__contains__, study.kind.shortcuts):
        lead = study.pair(alone, study.baselines[shortcut]).margin("skill")
        if sign(lead) <= 0:
            reading = (
                f"The run beats that, but not the baseline {shortcut}: its skill minus that "
                f"baseline's is {in_full(lead, signed=True)}."
            )
            advice = f"Report {shortcut} beside the run. It knows no rules, and does as well."
            return found(WARN, reading, advice)
    return found(PASS, f"The run leads by {gap}.")


def _difficulty(study: Study) -> list[AuditFinding]:
    """Check that hard tasks are harder, if the easiest and hardest bands have enough of them."""
    baseline, metric = study.kind.difficulty_baseline, study.tasks.grader.right_metric
    if baseline not in study.cards:
        return []
    bands = study.cards[baseline]["slices"].get("difficulty", {})
    easy, hard = (bands.get(BANDS[end], {}).get(metric, NO_FIGURE) for end in (0, -1))
    if min(easy["n"], hard["n"]) < _FEWEST_IN_A_BAND:
        return []
    share = "right"
    if easy["value"] == 0 and "case_accuracy" in bands[BANDS[0]]:
        # Where no whole task is right, only the cases can show a difference.
        metric, share = "case_accuracy", f"of the {study.kind.case_word}s right"
        easy, hard = (bands[BANDS[end]][metric] for end in (0, -1))
    is_harder = (hard["value"] or 0) < (easy["value"] or 0)
    sentence = (
        f"Hard {study.kind.task_word}s are {'' if is_harder else 'no '}harder for the baseline "
        f"{baseline}. It gets {in_full(easy)} {share} at difficulty {BANDS[0]}, and "
        f"{in_full(hard)} at {BANDS[-1]}."
    )
    advice = "Do not read the slices by difficulty as easy and hard."
    measure = f"{metric} of {baseline} on the hardest tasks"
    return [finding(PASS if is_harder else WARN, sentence, measure, hard, advice=advice)]


def _oracle(study: Study) -> list[AuditFinding]:
    if "oracle" not in study.baselines:
        return []
    grader, right = study.tasks.grader, study.baselines["oracle"].runs[0].outcomes.right
    stored = f"{len(right):,} stored {grader.answer_key}s"
    sentence = f"The verifier agrees with all {stored}."
    if wrong := int((~right).sum()):
        sentence = f"The verifier disagrees with {wrong:,} of {stored}."
    advice = "Generate the dataset again. `reconbench verify DIR` names the wrong tasks."
    measure = f"{grader.right_metric} of the oracle"
    value = study.cards["oracle"]["metrics"][grader.right_metric]
    return [finding(FAIL if wrong else PASS, sentence, measure, value, advice=advice)]
