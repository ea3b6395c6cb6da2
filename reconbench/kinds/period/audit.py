"""The audit of period tasks: what its checks ask of them, and the figures of its report."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from reconbench.audit.checks.floor import DRAW_HARDER, SOLVED
from reconbench.audit.findings import FAIL, NOT_MEASURED, PASS, WARN, finding, percent, sign
from reconbench.audit.probes import LINK, furthest_from_chance, one_sided_finding
from reconbench.audit.results import AuditFinding, AuditVerdict, ProbeResult
from reconbench.audit.study import (
    AuditKind,
    DeskCall,
    OtherLeaderboard,
    ReportLayout,
    SavedScores,
    Study,
)
from reconbench.audit.systems import Pairing
from reconbench.kinds.period.case_views import case_views, whole_views
from reconbench.kinds.period.claims import ClaimedGroup
from reconbench.kinds.period.features import PROBED_CLASSES
from reconbench.kinds.period.marking import (
    CLASSES,
    CLEAN,
    LEFT_OUT,
    VERDICT_TEXT,
    VERDICTS,
    verdict_costs,
)
from reconbench.kinds.period.outcomes import PeriodOutcomes
from reconbench.kinds.period.probes import fit_probes, probe_results
from reconbench.kinds.period.tables import every_item
from reconbench.registry import Row
from reconbench.scoring.intervals import Mask, average, figure
from reconbench.scoring.printing import in_full, number, with_interval
from reconbench.scoring.results import Figure
from reconbench.task import FLAGS

_LAYOUT = ReportLayout(
    headings={
        "skill": "Skill",
        "link_skill": "Link skill",
        "operational_cost": "Cost",
        "closed": "Closed",
        "case_accuracy": "Cases right",
        "mismatch_rate": "Mismatched",
        "match_rate": "Match rate",
        "match_precision": "Match precision",
        "flag_recall": "Flag recall",
        "flag_precision": "Flag precision",
        "coverage": "Coverage",
        "match_rate_by_amount": "Rate by amount",
        "match_precision_by_amount": "Precision by amount",
        "match_rate_at_99_8": "Rate at 99.8% precision",
        "parse_rate": "Parse rate",
        "strict_parse_rate": "Strict parse rate",
        "relative_error": "Error / greedy's",
    },
    compact=("skill", "link_skill", "closed"),
    quality=(
        *("skill", "operational_cost", "closed", "case_accuracy", "mismatch_rate"),
        *("match_rate", "match_precision", "flag_recall", "flag_precision"),
    ),
    quality_note="A case is one true group or open item. Cost is the mean for a case, counted in "
    "reviews by a person. Skill is 1 when every case is right, 0 "
    "when all are left to a person, and negative when errors cost more than that. A period is "
    "closed when all of its cases are right.",
    other_leaderboard=OtherLeaderboard(
        "Leaderboard on links",
        ("link_skill", "match_rate", "match_precision"),
        "Rank an engine that knows no flags here. Link skill ignores flags and open items: it is 1 "
        "for all true links, 0 for none, and a wrong link costs what it does in skill.",
    ),
    coverage=(
        *("coverage", "match_rate_by_amount", "match_precision_by_amount"),
        *("match_rate_at_99_8", "parse_rate", "strict_parse_rate", "relative_error"),
    ),
    coverage_title="Coverage and amounts",
    coverage_note="Coverage is the share of cases that are not left to a person.",
    slices={
        "difficulty": ("difficulty", "closed"),
        "skill-by-difficulty": ("difficulty", "skill"),
        "passes": ("pass", "match_rate"),
        "shapes": ("shape", "match_rate"),
        "group-sizes": ("group_size", "match_rate"),
        "habits": ("habit", "skill"),
        "held-out": ("held_out", "skill"),
        "flags": ("flag", "case_accuracy"),
        "reasons": ("reason", "case_accuracy"),
        "sizes": ("size", "closed"),
        "statement-formats": ("statement_format", "case_accuracy"),
    },
    plots=("speed", "difficulty", "probes", "similarity", "matches", "risk"),
    informative_baselines=(
        "learner",
        "greedy",
        "amount-and-date",
        "reference-only",
        "perfect-links",
    ),
    confusion_title="Outcomes by class",
    confusion_note="Each cell counts cases. Its row is the case's first flag or its reason for "
    "staying open, and its column is the outcome.",
    class_title="Flag or reason",
    short_names={
        "MISSING_MESSAGE": "missing",
        "AMOUNT_MISMATCH": "amount",
        "FX_CONVERSION_ERROR": "FX",
        "BENEFICIARY_MISMATCH": "beneficiary",
        "VALUE_DATE_MISMATCH": "value date",
    },
)
_READING_TOOLS = ("list_items", "search", "read_message", "add_up")


class PeriodAudit(AuditKind):
    task_word, case_word = "period", "case"
    fewest_tasks = 10
    # The greedy matcher knows the rules, so it is no shortcut.
    shortcuts = ("reference-only", "amount-and-date")
    difficulty_baseline = "greedy"
    recall, precision = "match_rate", "match_precision"
    sliced_for_baselines = ("skill", "closed", "case_accuracy", "match_rate")
    text_columns = frozenset({"ledger", "statements"})
    probe_columns = frozenset({"fields", "answer"})
    view_columns = frozenset({"fields", "policy"})
    probe_train_tasks, probe_train_lines = 500, 40_000
    probe_splits = ("test",)
    layout = _LAYOUT

    fit_probes = staticmethod(fit_probes)
    case_views = staticmethod(case_views)
    whole_views = staticmethod(whole_views)

    def probe_results(
        self, held_out: Sequence[Row], scores: SavedScores, seed: int
    ) -> list[ProbeResult]:
        return probe_results(scores, seed)

    def dataset_findings(self, study: Study) -> list[AuditFinding]:
        shortcuts = [_shortcut(name, study) for name in self.shortcuts if name in study.cards]
        if not study.probes:
            return shortcuts
        of_links = [one for one in study.probes if one["fault"] == LINK]
        of_faults = [one for one in study.probes if one["fault"] != LINK]
        return [_link_finding(of_links), one_sided_finding(of_faults, PROBED_CLASSES), *shortcuts]

    def recall_finding(self, floor: Pairing) -> AuditFinding:
        """Check that the system neither links on a guess nor flags every group."""
        rate, precision = map(floor.value_of_a, (self.recall, self.precision))
        guessed = _share(floor, "AMBIGUOUS", _is_wrongly_linked)
        flagged = _share(floor, CLEAN, lambda run: run.cases["raised"], "linked")
        verdict: AuditVerdict = PASS
        reading = ""
        advice = "Quote the match rate only together with the match precision, or quote skill."
        if precision["value"] is not None and precision["value"] < 0.5:
            verdict, reading = FAIL, " Most of its groups are wrong."
        elif (flagged["value"] or 0) > 0.5:
            verdict, reading = FAIL, " Its flag recall comes from flagging most groups."
            advice = "Quote skill, and not flag recall, which flagging every group also gets."
        elif not sign(rate) and sign(floor.value_of_a("skill")) > 0:
            verdict, reading = (
                FAIL,
                " All of its skill comes from open items: it has no right link.",
            )
            advice = "Quote the match rate, since open items can be guessed from one side."
        elif (guessed["value"] or 0) > 0.5:
            verdict, reading = WARN, " It guesses where the rules leave a tie."
            advice = "Leave ties to a person, since even a lucky guess costs more than a review."
        elif sign(rate) and sign(floor.gain("operational_cost")) < 0:
            verdict, reading = WARN, " Its errors cost more than its matches save."
        elif precision["value"] is None:
            return finding(NOT_MEASURED, f"{floor.a.name} links nothing.")
        sentence = (
            f"{floor.a.name} has a match rate of {with_interval(rate)} and a match precision of "
            f"{in_full(precision)}. It links a share of {in_full(guessed)} of the AMBIGUOUS items, "
            f"and it flags {in_full(flagged)} of the clean groups that it finds.{reading}"
        )
        return finding(verdict, sentence, self.precision, precision, advice=advice)

    def left_to_a_person(self, outcomes: PeriodOutcomes) -> Mask:
        return np.asarray(outcomes.per_task(outcomes.cases, outcomes.having(LEFT_OUT)) > 0)

    def blind_claims(
        self, outcomes: Any, position: int, turns: Sequence[Sequence[DeskCall]]
    ) -> list[bool]:
        """Judge only groups. Rows that no search found may fairly be left open unread."""
        read: set[str] = set()
        read_when_grouped: set[str] = set()
        for calls in turns:
            # A turn's calls are all written before any result is seen.
            for named in (_words(one.arguments) for one in calls if one.name == "submit_group"):
                read_when_grouped -= named
                read_when_grouped |= named & read
            for call in calls:
                if call.name in _READING_TOOLS:
                    read |= _words(call.arguments if call.name == "add_up" else call.result)

        def is_blind(group: ClaimedGroup) -> bool:
            # A message shows the lines of one entry under the part of their ids before the slash.
            stems = " ".join(item.rpartition("/")[0] or item for item in group.ids)
            return not _words(stems) <= read_when_grouped

        period = outcomes.periods[position]
        right = [True for case in period.cases for piece in case.pieces if is_blind(piece)]
        return right + [False for group in period.wrong_groups if is_blind(group)]

    def overlap_with_train(self, study: Study, pairing: Pairing, name: str) -> dict[str, Any]:
        names: set[str] = set()
        for task, period in zip(pairing.tasks, pairing.of_a[0].periods, strict=True):
            ids = {item for case in period.cases if case.of_class == name for item in case.ids}
            names |= _parties(task, ids)
        seen = set[str]().union(*(_parties(task) & names for task in study.tasks.of_split("train")))
        return {"names": {"seen": len(seen), "total": len(names)}}

    def outcome_names(self, outcomes: PeriodOutcomes) -> list[str]:
        return [VERDICTS[code].replace("_", " ") for code in outcomes.cases["outcome"]]

    def describe_outcomes(self, costs: Mapping[str, float]) -> list[tuple[str, str, str]]:
        return [
            (name.replace("_", " "), f"{cost:g}", VERDICT_TEXT[name])
            for name, cost in verdict_costs(costs).items()
        ]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _parties(task: Row, ids: set[str] | None = None) -> set[str]:
    rows = every_item(task["fields"])[0] if "fields" in task else ()
    return {
        party.upper()
        for row in rows
        if (party := row.get("party")) and (ids is None or row["id"] in ids)
    }


def _is_wrongly_linked(run: PeriodOutcomes) -> Mask:
    return np.array([bool(case.wrong_groups) for one in run.periods for case in one.cases], bool)


def _share(floor: Pairing, name: str, hits: Any, only: str | None = None) -> Figure:
    """Return the share of hits among a class's cases, or among those where `only` holds."""
    each = []
    for run in floor.of_a:
        among = np.asarray(run.cases["of_class"] == CLASSES.index(name))
        each.append(run.share(run.cases, hits(run), among & run.cases[only] if only else among))
    return figure(average(each), floor.sampling)


def _link_finding(probes: Sequence[ProbeResult]) -> AuditFinding:
    if not probes:
        return finding(NOT_MEASURED, "Too few links share a day for a probe of links to run.")
    worst = furthest_from_chance(probes)
    found = sum(one["verdict"] != PASS for one in probes)
    sentence = (
        f"{found or 'None'} of {len(probes)} probes can find links from ids, order or the bank's "
        f"own references. The strongest sees the {worst['sees']}, and has an AUC of "
        f"{in_full(worst['auc'])}, where dates alone give 0.5."
    )
    advice = f"Change the recipe or the tasks: links can be found from the {worst['sees']}."
    return finding(worst["verdict"], sentence, "AUC of links", worst["auc"], advice=advice)


def _shortcut(name: str, study: Study) -> AuditFinding:
    metrics, confusion = study.cards[name]["metrics"], study.cards[name]["confusion"]
    rate, precision = metrics["match_rate"], metrics["match_precision"]
    sizes = {of_class: sum(counts.values()) for of_class, counts in confusion.items()}
    verdict: AuditVerdict = PASS
    reading, advice = "does not solve these periods", DRAW_HARDER
    if min(rate["value"] or 0, precision["value"] or 0) >= SOLVED:
        verdict, reading = FAIL, "finds nearly every link, and no group needs a flag"
        # Easy links are no fault while there are exceptions to find among them, however few.
        if any(sizes[flag] for flag in FLAGS):
            verdict, reading = WARN, "finds nearly every link, though none of the flags"
            advice = "Quote skill and flag recall. On these periods a match rate shows little."
    sentence = (
        f"The baseline {name}, which knows none of the rules, {reading}. Its match "
        f"rate is {in_full(rate)}, its precision {number(precision['value'])} and its skill "
        f"{number(metrics['skill']['value'])}. Clean groups are "
        f"{percent(sizes[CLEAN] / max(sum(sizes.values()), 1))} of the cases."
    )
    if verdict != PASS and len(study.tasks.rows) < study.kind.fewest_tasks:
        verdict, sentence = NOT_MEASURED, f"{sentence} On so few periods, that could be luck."
    return finding(verdict, sentence, f"match_rate of {name}", rate, advice=advice)


AUDIT = PeriodAudit()
