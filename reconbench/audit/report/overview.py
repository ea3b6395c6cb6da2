"""The top of every form of the report: what was audited, the verdict, and what to do."""

from typing import NamedTuple

from reconbench.audit.findings import FAIL, NOT_MEASURED, WARN, WORST_FIRST
from reconbench.audit.results import AuditResult, AuditVerdict, LeaderboardRow
from reconbench.audit.study import AuditKind
from reconbench.registry import kind_named
from reconbench.scoring.printing import number, with_interval
from reconbench.storage.runs import TOOL_ACCESS

VERDICT_WORDS = {
    "pass": "Passed",
    "warn": "Passed, with reservations",
    "fail": "Failed",
    "not measured": "Not checked",
}


class Step(NamedTuple):
    """What to do about the check of that `name`, or about the pre-registration."""

    verdict: AuditVerdict
    name: str
    label: str
    advice: str


def audit_kind(result: AuditResult) -> AuditKind:
    return kind_named(result["kind"]).audit


def plan_status(result: AuditResult) -> tuple[str, str]:
    """Return a title and a sentence on the pre-registration, or on the lack of one."""
    plan = result["preregistration"]
    if plan is None:
        return "Exploratory", "No plan was registered before the runs were made."
    conclusion = plan["conclusion"] or "Neither registered conclusion may be drawn."
    if plan["outcome"] == "met" and not result["passed"]:
        conclusion = f"A check failed, so this can't be claimed yet: {conclusion}"
    return f"Pre-registration of {plan['date']}: {plan['outcome']}", conclusion


def facts(result: AuditResult) -> list[tuple[str, str]]:
    """Return the labelled lines that say what was audited."""
    dataset, word = result["dataset"], audit_kind(result).task_word
    tasks = " ".join(filter(None, (f"{dataset['n']:,}", dataset["split"], f"{word}s")))
    listed = [("Candidate", _candidate(result, word))]
    for one in result["comparisons"]:
        role = " (the best trivial baseline)" if one["b"] == result["floor"] else ""
        margin = with_interval(one["margins"].get(result["endpoint"]), signed=True)
        difference = f"In {result['endpoint']}, {one['a']} minus {one['b']}"
        listed.append(("Against", f"{one['b']}{role}. {difference} is {margin}"))
    if result["varies"]:
        listed.append(("Studied", f"The runs are meant to differ in {', '.join(result['varies'])}"))
    listed.append(("Best", _best(result)))
    listed.append(("Tasks", f"{tasks}, from {result['source']}"))
    if dataset["sha256"]:
        listed.append(("SHA-256", dataset["sha256"]))
    return [*listed, ("Scoring", _scoring(result)), ("Plan", "{}. {}".format(*plan_status(result)))]


def tools_in_words(card: LeaderboardRow) -> str:
    return TOOL_ACCESS.get(card["tool_access"] or "", "with unstated tools")


def warnings(result: AuditResult) -> list[str]:
    """Return each warning once, since every card repeats those on the dataset."""
    return list(dict.fromkeys(one for card in result["leaderboard"] for one in card["warnings"]))


def _best(result: AuditResult) -> str:
    """Name the leader of each leaderboard. A ceiling knows the answer, and does not compete."""
    other = audit_kind(result).layout.other_leaderboard
    cards = [card for card in result["leaderboard"] if card["role"] != "ceiling"]
    leaders = []
    for metric in ("skill", *(other.metrics[:1] if other else ())):
        card = max(cards, key=lambda one: round(one["metrics"][metric]["value"] or 0, 10))
        what = "a baseline" if card["kind"] == "baseline" else tools_in_words(card)
        what += f", on {card['n']:,} tasks" if card["subset"] else ""
        score = with_interval(card["metrics"][metric])
        leaders.append(f"In {metric.replace('_', ' ')}, {card['name']} ({what}) with {score}")
    return ". ".join(leaders)


def _scoring(result: AuditResult) -> str:
    settings, usual = result["settings"], kind_named(result["kind"]).grader.default_costs
    outcomes = audit_kind(result).describe_outcomes(settings["costs"])[1:]
    costs = ", ".join(f"{name} {cost}" for name, cost, _ in outcomes)
    which = "Costs" if settings["costs"] == dict(usual) else "Costs, which are not the default"
    text = f"Version {settings['scoring_version']}. {which}: {costs}"
    if (rate := settings["exception_rate"]) is not None:
        text += f". Tasks are reweighted to an exception rate of {rate:g}"
    return text


def _candidate(result: AuditResult, word: str) -> str:
    runs = [card for card in result["leaderboard"] if card["role"] == "candidate"]
    if not runs:
        return "No run was given, so the dataset alone was audited"
    skills = [card["metrics"]["skill"] for card in runs]
    score = f"skill {with_interval(skills[0])}"
    if len(runs) > 1:
        lowest, highest = (number(skills[end]["value"]) for end in (-1, 0))
        span = lowest if lowest == highest else f"from {lowest} to {highest}"
        score = f"{len(runs)} runs, with skill {span}"
    fewest = min(card["n"] for card in runs)
    subset = f", on {fewest:,} of the {word}s" if fewest < result["dataset"]["n"] else ""
    tools = f" ({tools_in_words(runs[0])})" if runs[0]["tool_access"] else ""
    return f"{result['candidate']}{tools}: {score}{subset}"


def steps(result: AuditResult) -> list[Step]:
    """Return what to do, with failures first and each piece of advice once."""
    if result["verdict"] == NOT_MEASURED:
        advice = "Give a whole dataset folder, with its train split, or a run to audit."
        return [Step(NOT_MEASURED, "checks", "Every check", advice)]
    parts = [
        (check["name"], f"Check {place}", check["findings"])
        for place, check in enumerate(result["checks"], 1)
    ]
    if plan := result["preregistration"]:
        failed = [one for one in plan["findings"] if one["verdict"] == FAIL]
        parts.append(("preregistration", "The plan", failed[:1]))
    found = [
        Step(one["verdict"], name, label, one["advice"])
        for name, label, findings in parts
        for one in findings
        if one["advice"] and one["verdict"] in (FAIL, WARN)
    ]
    once: dict[str, Step] = {}
    for step in sorted(found, key=lambda step: WORST_FIRST.index(step.verdict)):
        once.setdefault(step.advice, step)
    return list(once.values())
