"""Companies with a history, as the generator draws them."""

from collections import Counter
from datetime import date
from functools import cache

import pytest

from reconbench import InputError
from reconbench.clauses import HABITS, TWISTS
from reconbench.dataset.gate import resolve_recipe
from reconbench.generator.periods import draw_period
from reconbench.generator.periods.activity import Row
from reconbench.generator.periods.habits import OTHER_SERIES, Payment, Schedule, Terms
from reconbench.kinds.period.tables import every_item
from tests.generator.periods.drafts import recipe_of

MONDAY = date(2025, 6, 2).toordinal()


@cache
def drafts(split):
    recipe = resolve_recipe(resolve_recipe("history").as_dict() | {"items": [60, 120]}, 0.9)
    return [draw_period(7, recipe, split, index) for index in range(14)]


def row(amount, age=0, reference="INV-1"):
    return Row("", 0, amount, MONDAY - age, reference)


@pytest.mark.parametrize(
    ("terms", "paid"),
    [
        (Terms(rate=250), 118_950 - 2974),
        (Terms(rate=250, on_total=True), 118_950 - 2974),
        (Terms(row_fee=30), 118_950 - 60),
        (Terms(rate=100, line_fee=1500), 118_950 - 1190 - 1500),
        (Terms(rate=200, net_of_vat=19), 118_950 - 1681 - 318),
        (Terms(rate=100, floor=500), 118_950 - 1000 - 500),
        (Terms(rate=100, cap=500), 118_950 - 500 - 190),
        (Terms(rate=100, large_rows=100_000), 118_950),
        (Terms(rate=100, early_rows=10), 118_950 - 1000),
        (Terms(rate=100, series_rate=50), 118_950 - 1000 - 284),
    ],
)
def test_terms_take_off_what_the_catalogue_says(terms, paid):
    rows = [row(100_000, 10), row(18_950, 11, f"{OTHER_SERIES}2")]
    assert terms.amounts([Payment(MONDAY, rows)]) == [paid]


def test_a_reserve_is_released_later():
    payments = [Payment(MONDAY, [row(amount)]) for amount in (1000, 2000, 3000)]
    assert Terms(reserve=10, released_after=2).amounts(payments) == [900, 1800, 2800]


@pytest.mark.parametrize(
    ("units", "count", "day"),
    [("days", 3, 30), ("weekdays", 2, 29), ("weeks", 2, 25), ("half months", 2, 15)],
)
def test_a_cut_off_before_monday_the_second_of_june(units, count, day):
    assert Schedule(units, count).cut_off(MONDAY) == date(2025, 5, day).toordinal()


def test_every_item_is_settled_or_a_case_and_six_months_are_settled():
    for draft in drafts("test"):
        task, month = draft.row, draft.row["fields"]["closing_date"][:7]
        groups = [*task["settled"], *task["answer"]["groups"]]
        ids = [id for group in groups for id in group["ledger"] + group["bank"]]
        assert Counter([*ids, *(one["id"] for one in task["answer"]["open"])]) == Counter(
            item["id"] for side in every_item(task["fields"]) for item in side
        )
        months = {
            line["value_date"][:7] for one in task["fields"]["settled"] for line in one["lines"]
        }
        assert len(months) == 6 and max(months) < month


def test_only_test_has_parties_with_two_twists():
    def twists_by_line(split):
        return Counter(
            (draft.row["id"], line)
            for draft in drafts(split)
            for twist in TWISTS
            for line in draft.row["habits"].get(twist, ())
        )

    assert set(twists_by_line("train").values()) == {1}
    held_out = {
        (d.row["id"], id) for d in drafts("test") for id in d.row["habits"].get("held_out", ())
    }
    assert (
        {line for line, count in twists_by_line("test").items() if count > 1} == held_out != set()
    )
    assert {name for draft in drafts("test") for name in draft.row["habits"]} >= set(HABITS)


def test_no_party_of_test_is_in_train():
    def parties(split):
        sides = (side for draft in drafts(split) for side in every_item(draft.row["fields"]))
        items = [item for side in sides for item in side]
        return {(item[key] or "").upper() for item in items for key in ("party", "party_account")}

    assert parties("test") & parties("train") == {""}


def test_a_redrawn_regular_keeps_its_habits():
    recipe = resolve_recipe(resolve_recipe("history").as_dict() | {"items": 100}, 1)

    def habits(draft):
        return {
            (name, draft.party_of[id]) for name, ids in draft.row["habits"].items() for id in ids
        }

    first = draw_period(7, recipe, "test", 0)
    again = draw_period(7, recipe, "test", 0, {party: 1 for _, party in habits(first)})
    assert habits(again) == habits(first) and again.row["ledger"] != first.row["ledger"]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"currencies": {"JPY": 1}}, "worth about a euro"),
        (
            {"statement_formats": {"MT950": 1}, "profiles": {"nostro": 1}},
            "statements that name them",
        ),
        ({"settled_months": 2}, "6"),
    ],
)
def test_a_history_that_could_show_no_habit_is_refused(keys, cause):
    with pytest.raises(InputError, match=cause):
        recipe_of(**{"settled_months": 6} | keys)
