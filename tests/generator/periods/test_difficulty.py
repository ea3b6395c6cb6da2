"""Difficulty, the profiles' shares, and what one side gives away."""

from collections import Counter
from datetime import date
from statistics import correlation

from reconbench.generator.periods import read_recipe
from reconbench.generator.recipe_files import RecipeReader
from reconbench.kinds.period.grader import GRADER as PERIOD_GRADER
from reconbench.scoring.predictions import Predictions
from tests.generator.periods.drafts import drawn, items, published

# The baseline finds no party in a text.
NAMED = {"ledger_formats": {"columns": 1}, "dialects": {"slash": 1, "german": 1, "v08": 1}}


def closed_by_greedy(tasks):
    answers = PERIOD_GRADER.baselines["greedy"].build([])(tasks)
    by_id = {task["id"]: answer for task, answer in zip(tasks, answers, strict=True)}
    outcomes = PERIOD_GRADER.outcomes(tasks, Predictions("greedy", by_id), PERIOD_GRADER.options())
    return outcomes.right.mean()


def test_greedy_rules_close_easy_periods_and_not_hard_ones_of_the_same_size():
    easy, middling, hard = (
        closed_by_greedy(drawn(40, difficulty=level, items=[40, 80], **NAMED))
        for level in (0, 0.5, 1)
    )
    assert easy > 0.8
    assert 0.25 < middling < 0.8
    assert hard < 0.2


def linked_by_greedy(task):
    """Whether it makes every link that is forced. Ties and flags are not looked at."""
    (made,) = PERIOD_GRADER.baselines["greedy"].build([])([task])
    links = {frozenset(group["ledger"] + group["bank"]) for group in made.answer["groups"]}
    forced = [group for group in task["answer"]["groups"] if not group["interchangeable"]]
    return all(frozenset(group["ledger"] + group["bank"]) in links for group in forced)


def test_greedy_rules_miss_links_at_the_top_and_not_only_the_word_ambiguous():
    for profile in ("company", "nostro"):
        keys = {"items": [60, 90], "profiles": {profile: 1}, "dialects": {"slash": 1}}
        keys["statement_formats"] = {"MT940": 1}
        assert sum(map(linked_by_greedy, drawn(20, difficulty=0, **keys))) >= 19
        assert sum(map(linked_by_greedy, drawn(20, difficulty=1, **keys))) <= 12


def test_no_period_for_engines_is_easy():
    assert read_recipe(RecipeReader.open("periods-large")).difficulty[0] >= 700


def test_the_easiest_period_is_still_a_real_month():
    answers = [task["answer"] for task in drawn(20, difficulty=0, items=150)]
    reasons = Counter(item["reason"] for answer in answers for item in answer["open"])
    flagged = sum(bool(group["flags"]) for answer in answers for group in answer["groups"])
    assert min(reasons["BANK_ONLY"], reasons["OUTSTANDING"], flagged) >= len(answers)


def crowds(task):
    """For each unquoted sum of five or six, its parts and the party's rows in its window."""
    by_id, (first, last) = {item["id"]: item for item in items(task)}, task["policy"]["window"]
    for group in task["answer"]["groups"]:
        if group["by"] == "party" and len(group["ledger"]) >= 5:
            party = by_id[group["ledger"][0]]["party"]
            day = date.fromisoformat(by_id[group["bank"][0]]["value_date"])
            days = [row["value_date"] for row in task["fields"]["rows"] if row["party"] == party]
            lags = [(day - date.fromisoformat(other)).days for other in days]
            yield len(group["ledger"]), sum(first <= lag <= last for lag in lags)


def test_the_top_band_has_sums_of_five_and_six_among_25_to_30_rows():
    tasks = drawn(12, difficulty=[0.8, 1], items=[45, 90], profiles={"company": 1}, **NAMED)
    found = [[parts for parts, rows in crowds(task) if 25 <= rows <= 30] for task in tasks]
    assert min(map(len, found)) >= 3
    assert {parts for each in found for parts in each} == {5, 6}


def test_a_nostro_has_the_shares_of_benchrec():
    tasks = drawn(50, profiles={"nostro": 1})
    groups = [group for task in tasks for group in task["answer"]["groups"]]
    many = Counter((len(group["ledger"]) > 1) + (len(group["bank"]) > 1) for group in groups)
    unquoted = sum(group["by"] != "reference" for group in groups)
    assert abs(many[0] / len(groups) - 0.90) < 0.02
    assert abs(many[1] / len(groups) - 0.03) < 0.015
    assert abs(many[2] / len(groups) - 0.07) < 0.015
    assert abs(unquoted / len(groups) - 0.35) < 0.05


def test_an_amount_that_recurs_in_the_ledger_can_still_be_wrong():
    recurs = []
    for task in published():
        amounts = {row["id"]: row["amount"] for row in task["fields"]["rows"]}
        counts = Counter(amounts.values())
        for group in task["answer"]["groups"]:
            if group["flags"] == ["AMOUNT_MISMATCH"] and len(group["ledger"]) == 1:
                recurs.append(counts[amounts[group["ledger"][0]]] > 1)
    assert 0.015 < sum(recurs) / len(recurs) < 0.08


def places_in_their_day(records):
    totals, seen = Counter(record["value_date"] for record in records), Counter()
    for record in records:
        day = record["value_date"]
        yield record["id"], (seen[day] + 0.5) / totals[day]
        seen[day] += 1


def test_the_order_within_a_day_says_nothing_of_links_or_faults():
    linked, faulty = [], []
    for task in published():
        fields = task["fields"]
        place = dict([*places_in_their_day(fields["rows"]), *places_in_their_day(fields["lines"])])
        for group in task["answer"]["groups"]:
            if len(group["ledger"]) == len(group["bank"]) == 1:
                linked.append((place[group["ledger"][0]], place[group["bank"][0]]))
                faulty.append(bool(group["flags"]))
    rows, lines = zip(*linked, strict=True)
    assert len(linked) > 10_000
    for one, other in ((rows, lines), (rows, faulty), (lines, faulty)):
        assert abs(correlation(one, other)) < 0.03
