"""The learner against a plain enumeration of the catalogue, and on whole companies."""

import csv
import json
from collections import Counter, defaultdict
from random import Random

import pytest

from reconbench.verifier.periods import settle
from reconbench.verifier.periods.fields import with_settled
from reconbench.verifier.periods.habits.terms_search import learn_terms
from reconbench.verifier.periods.rationale import rationales_of
from tests.verifier.periods import plain_habits as plain
from tests.verifier.periods.companies import HISTORY_POLICY, SERIES, Company, random_terms
from tests.verifier.periods.months import line, outline, row
from tests.verifier.periods.random_parties import (
    learned_schedules,
    one_spelling,
    plain_terms,
    random_paydays,
    random_payments,
)

TABLE = plain.twist_table(SERIES)


def test_the_whole_catalogue_of_one_twist_gives_the_learners_terms():
    terms = plain.Terms(235, 40, "top", False, (("cap", 20),))
    payments = random_payments(Random(5), terms, count=7, most_rows=2)
    learned = learn_terms(payments, 100, frozenset())
    reach, counting = plain.counting_terms(payments, TABLE, 1)
    assert (learned.reach, one_spelling(plain_terms(learned))) == (reach, one_spelling(counting))
    assert terms in counting


# With seeds 7, 13 and 15, thousands of terms count, and the enumeration is too slow for this test.
@pytest.mark.parametrize("seed", [0, 2, 4, 5, 6, 8, 9, 10, 11, 14, 19, 23])
def test_a_thinned_catalogue_of_three_twists_gives_the_learners_terms(seed):
    draws = Random(seed)
    terms = random_terms(draws, seed % 4)
    payments = random_payments(
        draws, terms, 9, most_rows=3, old=draws.choice([0, 2]), credit_notes=draws.choice([0, 0.2])
    )
    learned = learn_terms(payments, 100, frozenset())
    found = plain_terms(learned) if learned else []
    # The true twists, some that the learner found, and another for each line that has neither.
    kept = {twist for each in (terms, *found[:1], *found[-1:]) for twist in each.twists}
    table = [[twist for twist in its if twist in kept] or [draws.choice(its)] for its in TABLE]
    kept = {twist for its in table for twist in its}
    reach, counting = plain.counting_terms(payments, table, 3)
    assert (learned.reach if learned else 0) == reach
    assert one_spelling(it for it in found if kept.issuperset(it.twists)) == one_spelling(counting)


@pytest.mark.parametrize("seed", range(10))
def test_the_whole_catalogue_of_schedules_gives_the_learners(seed):
    precedents = random_paydays(Random(seed), 9)
    reach, counting = plain.counting_schedules(precedents, SERIES)
    assert learned_schedules(precedents) == (reach, set(counting))


@pytest.mark.parametrize("scale", [1, 10**5, 10**20])
def test_huge_amounts_do_not_overflow(scale):
    terms = plain.Terms(995, 30, "top", False, (("net_of_vat", 19), ("series_rate", ("SRV", 300))))
    payments = [
        each._replace(rows=tuple(it._replace(amount=it.amount * scale + 7) for it in each.rows))
        for each in random_payments(Random(1), terms, 8, most_rows=3)
    ]
    payments = [each._replace(paid=plain.expected(terms, each.rows, ())) for each in payments]
    learned = learn_terms(tuple(payments), 100, frozenset())
    assert plain_terms(learned) == [terms]
    assert learned.amounts(payments[0].rows, ()) == [payments[0].paid]


@pytest.mark.parametrize(
    "kind",
    [{"twists": 1}, {"twists": 3, "changes": 0.3, "disputes": 0.4}, {"twists": 0, "disputes": 1}],
)
def test_most_lines_of_random_companies_are_right_and_none_is_wrongly_passed(kind):
    marks = Counter()
    for seed in range(5):
        company = Company(seed, 16, **kind)
        settlement = settle(company.fields, HISTORY_POLICY)
        assert settlement.proof["holds"]
        assert not settlement.warnings
        marks += company.marks(settlement.answer)
    assert marks["passed"] == 0
    assert marks["right"] >= 0.95 * marks.total() > 200


def test_no_result_depends_on_the_order_of_items_or_of_settled_groups():
    fields = Company(8, 16, twists=3, changes=0.3, disputes=0.4).fields
    before = settle(fields, HISTORY_POLICY).report
    shuffle = Random(1).shuffle
    for items in (fields["rows"], fields["lines"], fields["settled"]):
        shuffle(items)
    for group in fields["settled"]:
        shuffle(group["rows"])
    after = settle(fields, HISTORY_POLICY).report
    assert outline(after) == outline(before)
    assert after["habits"] == before["habits"]
    groups, left = rationales_of(fields, HISTORY_POLICY)
    assert (len(groups), len(left)) == (len(after["groups"]), len(after["open"]))


def test_the_shared_company_gives_its_answer(shared):
    folder = shared / "history-case"

    def records(name):
        return csv.DictReader((folder / name).read_text(encoding="utf-8").splitlines())

    groups = defaultdict(lambda: {"ledger": [], "bank": [], "flags": []})
    for each in records("settled.csv"):
        groups[each["group"]]["ledger" if each["id"][0] == "L" else "bank"].append(each["id"])
        groups[each["group"]]["flags"] = each["flags"].split()
    fields = {
        "currency": "EUR",
        "closing_date": "2025-07-31",
        "rows": [row(0) | each for each in records("ledger.csv")],
        "lines": [line(0) | each for each in records("bank.csv")],
    }
    policy = HISTORY_POLICY | json.loads((folder / "policy.json").read_bytes())
    report = settle(with_settled(fields, list(groups.values())), policy).report

    def links(answer):
        return {(frozenset(g["ledger"] + g["bank"]), *g["flags"]) for g in answer["groups"]}

    assert links(report) == links(json.loads((folder / "answer.json").read_bytes()))
    assert (report["doubts"], report["summary"]["settled"]) == ([], len(groups))
    assert {
        "party": "Durpel Retail SA",
        "text": "Pays on Mondays for rows up to the Sunday before, less 3.25% (24 precedents)",
    } in report["habits"]
