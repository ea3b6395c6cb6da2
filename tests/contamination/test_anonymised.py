"""Copies of pair tasks in which whole families of values were replaced."""

import pytest

import reconbench
from reconbench import measure_contamination
from reconbench.contamination.measure import nearest_neighbours
from reconbench.contamination.results import NEAR_THRESHOLD
from reconbench.verifier import read_fields
from tests.contamination.anonymising import amounts, dates, parties, references
from tests.contamination.planting import FORMS, anonymised_copies, found_copies


@pytest.fixture(scope="module")
def tasks(dataset):
    return reconbench.load(dataset, "test")


@pytest.mark.parametrize("form", FORMS)
def test_copies_with_new_references_and_dates_are_found(tasks, form):
    rows = anonymised_copies(tasks, form, references, dates)
    report = measure_contamination(rows, tasks, jobs=1)
    assert len(found_copies(report)) >= 0.99 * len(tasks)
    assert report["near_found_by"]["shared_values"] >= 0.95 * len(tasks)


@pytest.mark.parametrize(
    ("families", "least"),
    [
        ((references, dates, parties), 0.9),
        ((references, dates, amounts), 0.6),
        ((dates, parties, amounts), 0.9),
    ],
    ids=["amounts kept", "parties kept", "references kept"],
)
def test_one_family_that_is_kept_gives_most_copies_away(tasks, families, least):
    rows = anonymised_copies(tasks[:100], "task", *families)
    assert len(found_copies(measure_contamination(rows, tasks[:100], jobs=1))) >= least * len(rows)


@pytest.mark.parametrize("form", ["task", "wire chat", "fields chat"])
def test_a_round_amount_and_a_bank_with_no_statement_are_enough(tasks, form):
    ledger = "{1:F01GILBITF0AXXX9462856524}{2:I202SAVTDEH0XXXXN}{4:\r\n:20:NT013693\r\n"
    ledger += ":21:NONREF\r\n:32A:250616CHF5000000,\r\n:58A:HEMNNLZ0611\r\n-}"
    task = tasks[0] | {"ledger": ledger, "statement": None}
    task["fields"] = read_fields(ledger, None)
    others = [task | {"ledger": ledger.replace(*edit)} for edit in [("F5", "F4"), ("HEM", "TAR")]]
    for train, leaks in (([task], 1), (others, 0)):
        rows = anonymised_copies(train, form, references, dates)
        assert measure_contamination(rows, [task], jobs=1)["leaks"] == leaks


def test_copies_packed_into_one_long_text_are_found(tasks):
    rows = anonymised_copies(tasks[:100], "text", references, dates)
    report = measure_contamination([" ".join(row["text"] for row in rows)], tasks, jobs=1)
    assert {one["id"] for one in report["near"]} <= {task["id"] for task in tasks[:100]}
    assert report["leaks"] >= 97


def test_the_audit_sees_them_too(tasks):
    found = nearest_neighbours(anonymised_copies(tasks[:20], "task", references, dates), tasks[:40])
    assert [one.similarity >= NEAR_THRESHOLD for one in found] == [True] * 20 + [False] * 20


def test_another_seeds_tasks_from_the_same_pools_raise_no_alarm(tasks):
    others = list(reconbench.tasks(seed=8, split="test")[:200])
    rows = [row for form in FORMS for row in anonymised_copies(others, form)]
    assert measure_contamination(rows, tasks, jobs=1)["leaks"] == 0
