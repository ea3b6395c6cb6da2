import pytest

import reconbench
from reconbench.contamination.measure import measure_contamination
from reconbench.contamination.results import NEAR_THRESHOLD
from tests.contamination.neighbours import exact_neighbours, task_shingles
from tests.contamination.planting import KINDS, found_copies, planted, write_ledger, write_rows


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_leak_is_found_and_named(dataset, tmp_path, kind):
    rows = planted(reconbench.load(dataset, "test"), kind)
    train = write_rows(tmp_path / "train.jsonl", rows)
    report = measure_contamination(train, dataset, split="test", jobs=1)
    assert len(rows) >= 20
    assert report["train"]["tasks"] == len(rows)
    assert len(found_copies(report)) >= 0.99 * len(rows)
    assert report["near_found_by"]["mention"] == 0
    if kind == "exact copy":
        assert (len(report["exact"]), report["near"]) == (len(rows), [])
    else:
        assert report["near_found_by"]["lsh"] >= 0.9 * len(rows)


def test_a_csv_copy_under_the_last_reference_and_with_no_bank_is_found(dataset, tmp_path):
    rows = []
    for task in reconbench.load(dataset, "test"):
        ledger = task["fields"]["ledger"]
        ledger = ledger | {"references": ledger["references"][-1:], "counterparty": None}
        text = write_ledger("INTERNAL", ledger, None)
        rows.append({"id": "copy-of-" + task["id"], "ledger": text, "statement": None})
    report = measure_contamination(write_rows(tmp_path / "t.jsonl", rows), dataset, split="test")
    assert len(found_copies(report)) == len(rows)
    assert report["near_found_by"]["mention"] > 0


def test_two_seeds_train_splits_raise_at_most_one_alarm_in_a_thousand():
    first, second = (
        [task_shingles(task) for task in reconbench.tasks(seed=seed, split="train")[:2000]]
        for seed in (7, 8)
    )
    similarities = [similarity for _, similarity in exact_neighbours(first, second)]
    assert sum(value >= NEAR_THRESHOLD for value in similarities) <= 2
    # The pools are shared, so unrelated payments do meet on a date and a bank.
    assert max(similarities) > 0.25
