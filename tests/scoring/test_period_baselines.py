import json
from datetime import date, timedelta
from pathlib import Path

import pytest

from reconbench import InputError
from reconbench.kinds.period.grader import GRADER
from reconbench.kinds.period.parties import PartyIndex, party_of
from reconbench.scoring.baselines import baseline_scores
from reconbench.verifier.periods import read_period, settle

CASES = Path(__file__).parents[1] / "cases/periods"
WITHOUT_TIES = (
    *("bank-fees", "bundle-with-credit-note", "cheque-number", "damaged-references"),
    *("equal-amounts", "errors-inside-a-run", "exact-before-fee", "fee-and-discount"),
    *("instalments", "list-cut-short", "paid-twice", "payment-run", "returned-less-charges"),
    *("same-reference-each-month", "window-edges", "wrong-payee-and-late"),
    *(f"month-0{at}" for at in range(2, 10)),
)


def task_of(name):
    ledger, statement, policy = (
        (CASES / name / file).read_text(encoding="utf-8")
        for file in ("ledger.csv", "statement.sta", "policy.json")
    )
    fields, policy = read_period(ledger, [statement]), json.loads(policy)
    task = {"id": name, "ledger": ledger, "statements": [statement], "policy": policy}
    return task | {"fields": fields, "answer": settle(fields, policy).answer}


def answer_of(baseline, task):
    return GRADER.baselines[baseline].build([])([task])[0].answer


def figures(tasks, name):
    metrics = baseline_scores(tasks, names=[name])[name]["metrics"]
    return {key: one["value"] for key, one in metrics.items()}


@pytest.fixture(scope="module")
def months():
    return [task_of(name) for name in WITHOUT_TIES]


def test_the_greedy_matcher_closes_every_period_without_a_tie(months):
    blind = [{key: task[key] for key in ("fields", "policy")} for task in months]
    assert list(map(answer_of, ["greedy"] * len(blind), blind)) == [
        answer_of("greedy", one) for one in months
    ]
    assert figures(months, "greedy")["closed"] == 1


def test_it_leaves_a_tie_that_it_sees_and_breaks_none_by_elimination():
    assert answer_of("greedy", task_of("tie")) == {"groups": [], "open": []}
    assert figures([task_of("elimination")], "greedy")["closed"] == 0


def test_it_pairs_nameless_lines_oldest_first_when_each_row_gets_one():
    task = task_of("tie")
    first, second = task["fields"]["rows"]
    line = task["fields"]["lines"][0]
    latest = timedelta(task["policy"]["window"][1])
    for at, row in enumerate((first, second)):
        row["value_date"] = str(date(2025, 7, 1 + at))
    task["fields"]["lines"] = [
        line | {"id": f"B{at}", "value_date": str(date(2025, 7, at) + latest)} for at in (1, 2)
    ]
    groups = answer_of("greedy", task)["groups"]
    assert [one["ledger"] + one["bank"] for one in groups] == [["L1", "B1"], ["L2", "B2"]]


def test_it_finds_an_unquoted_sum_of_six_among_thirty():
    task = task_of("equal-amounts")
    row, line = task["fields"]["rows"][0], task["fields"]["lines"][0]
    amounts = [2**at for at in range(30)]
    rows = [row | {"id": f"L{at}", "amount": f"{one}.00"} for at, one in enumerate(amounts)]
    task["fields"] |= {"rows": rows, "lines": [line | {"amount": f"{sum(amounts[4::5])}.00"}]}
    assert answer_of("greedy", task)["groups"] == []
    task["policy"]["max_parts"] = 6
    [group] = answer_of("greedy", task)["groups"]
    assert group["ledger"] == ["L4", "L9", "L14", "L19", "L24", "L29"]


def test_the_baselines_rank_as_their_knowledge_does(months):
    found = {name: figures(months, name) for name in GRADER.baselines}
    assert found["oracle"]["skill"] == 1
    assert 1 > found["perfect-links"]["skill"] > found["one-sided"]["skill"]
    assert found["one-sided"]["skill"] > found["statement-only"]["skill"] > 0
    assert found["silence"]["skill"] == 0
    assert found["perfect-links"]["match_rate"] == 1
    assert 0.3 < found["reference-only"]["match_rate"] < 0.8
    assert 0.3 < found["amount-and-date"]["match_rate"] < 0.8


@pytest.mark.parametrize("name", [name for name, one in GRADER.baselines.items() if one.trivial])
def test_a_trivial_baseline_never_compares_the_sides(months, name):
    for task in months:
        alone = (task | {"fields": task["fields"] | {side: []}} for side in ("lines", "rows"))
        apart = [item for one in alone for item in answer_of(name, one)["open"]]
        assert answer_of(name, task)["open"] == apart


@pytest.mark.parametrize(
    ("name", "agrees"),
    [
        ("MUELLER AND SOEHNE HANDELSHAUS GMBH", True),
        ("MULLER SOHNE HANDELSHAUS GMBH", True),
        ("MUELLER AND SOEHNE HANDELSH+", True),
        ("Mller & Sohne", True),
        ("Müller", True),
        ("MULLER SOHNE HANDELSHAUS AN+", True),
        ("Müller & Töchter", False),
        ("Miller & Söhne Handelshaus GmbH", False),
    ],
)
def test_a_party_is_found_under_the_spellings_of_banks(name, agrees):
    ours, theirs = party_of({"party": "Müller & Söhne Handelshaus GmbH"}), party_of({"party": name})
    assert PartyIndex([ours]).agreeing(theirs) == [ours] * agrees
    assert PartyIndex([theirs]).agreeing(ours) == [theirs] * agrees


def test_edited_fields_get_an_error_that_names_the_task():
    task = task_of("tie")
    task["fields"]["rows"][0]["value_date"] = "soon"
    with pytest.raises(InputError, match="task tie"):
        baseline_scores([task], names=["greedy"])
