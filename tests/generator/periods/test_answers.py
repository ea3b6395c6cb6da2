"""The simulated history against the verifier, which is used as a black box."""

from collections import Counter
from datetime import date

import pytest

from reconbench.generator.periods import draw_period
from reconbench.generator.periods.cases import FAMILIES
from reconbench.generator.sampling.money import CURRENCY_BY_CODE
from tests.generator.periods.drafts import assert_agreed, cases, drawn, items, published, recipe_of


@pytest.mark.parametrize("family", FAMILIES)
def test_the_verifier_finds_the_history_of_each_family(family):
    keys = {"name": "x", "difficulty": 1, "items": 110, "profiles": {"company": 1}}
    keys |= {"currencies": {"GBP": 1}, "dialects": {"slash": 1, "v08": 1}}
    tasks = drawn(2, cases={family: 30}, **keys)
    assert_agreed(tasks)
    # Plain transfers alone are groups of two, with nothing to say about them.
    assert any(is_eventful(task) for task in tasks)


def is_eventful(task):
    groups, lines = task["answer"]["groups"], task["fields"]["lines"]
    return (
        task["answer"]["open"]
        or any(group["flags"] or len(group["ledger"] + group["bank"]) > 2 for group in groups)
        or any(not group["bank"] for group in groups)
        or any(not line["party"] for line in lines)
    )


@pytest.mark.parametrize("currency", CURRENCY_BY_CODE)
def test_the_verifier_finds_the_history_in_each_currency(currency):
    # Names and numbers meet by chance now and then, which is the gate's business.
    cases = dict.fromkeys(("allowances", "bank_charges", "bundles", "errors", "returns"), 3)
    keys = {"currencies": {currency: 1}, "dialects": {"slash": 1, "v08": 1}, "items": 50}
    assert_agreed(drawn(2, "validation", cases=cases, **keys))


def test_without_cases_a_period_is_plain_transfers():
    tasks = drawn(5, cases={}, items=40, statement_formats={"camt.053": 1})
    assert_agreed(tasks)
    assert not any(map(is_eventful, tasks))


def test_each_trap_is_planted_in_thirty_cases_and_has_twins():
    planted = Counter()
    for task in published():
        for clause, ids in task["traps"].items():
            for role in ("trap", "twin"):
                touched = (case for case in cases(task["answer"]) if set(case) & set(ids[role]))
                planted[clause, role] += len(list(touched))
    assert len(planted) == 2 * 18
    assert {key: n for key, n in planted.items() if n < (30 if key[1] == "trap" else 10)} == {}


def test_no_tie_is_between_like_invoices_of_one_party():
    ties = 0
    for task in published():
        tied = {item["id"] for item in task["answer"]["open"] if item["reason"] == "AMBIGUOUS"}
        for side in ("rows", "lines"):
            items = [x for x in task["fields"][side] if x["id"] in tied]
            kinds = [
                (x["party"] or x.get("description") or x.get("narrative"), x["amount"])
                for x in items
            ]
            assert len(set(kinds)) == len(kinds)
            ties += len(kinds)
    assert ties > 300


def test_nothing_is_missing_before_it_is_due_and_no_row_is_from_the_future():
    for task in published():
        closing = date.fromisoformat(task["fields"]["closing_date"])
        age = {x["id"]: (closing - date.fromisoformat(x["value_date"])).days for x in items(task)}
        assert min(age.values()) >= 0
        for item in task["answer"]["open"]:
            if item["reason"] == "MISSING_MESSAGE":
                assert age[item["id"]] >= task["policy"]["window"][1]


def story_of(draft, keys):
    """The amounts and days of these parties' items. Ids are positions, which a redraw moves."""
    mine = [item for item in items(draft.row) if draft.party_of[item["id"]] in keys]
    return sorted((item["amount"], item["value_date"], item["party"] or "") for item in mine)


def test_a_party_that_is_refused_again_and_again_brings_a_new_plan():
    recipe = recipe_of(items=60)
    first, again = (draw_period(7, recipe, "test", 0, {"party-1": n}) for n in (5, 6))
    assert not set(story_of(first, {"party-2"})) & set(story_of(again, {"party-2"}))
    assert (again.row["id"], len(items(again.row))) == (first.row["id"], 60)


def test_a_redraw_changes_one_party_and_keeps_its_cases():
    recipe = recipe_of(items=120, difficulty=1, profiles={"company": 1}, dialects={"v08": 1})
    first = draw_period(7, recipe, "test", 0)
    # The crowd is planned first.
    again = draw_period(7, recipe, "test", 0, {"party-1": 1})
    others = set(first.party_of.values()) - {"party-1"}
    assert story_of(again, others) == story_of(first, others)
    old, new = story_of(first, {"party-1"}), story_of(again, {"party-1"})
    assert len(old) == len(new) >= 28
    assert not set(old) & set(new)
    assert again.row["id"] == first.row["id"]
    assert_agreed([again.row])
