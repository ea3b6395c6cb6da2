import json

import pytest

import reconbench
from reconbench import InputError, measure_contamination
from reconbench.contamination.measure import nearest_neighbours, surface_overlap
from reconbench.contamination.results import NEAR_THRESHOLD
from tests.contamination.planting import found_copies, write_rows
from tests.contamination.planting_periods import EXACT, NEAR, planted
from tests.dataset.helpers import PINNED, cli


@pytest.fixture(scope="module")
def tasks(periods):
    return reconbench.load(periods, "test")


@pytest.mark.parametrize("kind", EXACT | NEAR)
def test_each_kind_of_leak_is_found_and_no_other_period(tasks, kind):
    report = measure_contamination(planted(tasks[:6], kind), tasks, jobs=1)
    # A few round amounts, or the few parties, of a small month prove nothing.
    thin = ("five ledger rows", "half of the statements", "new references, dates and amounts")
    least = 4 if kind in thin else 6
    assert len(found_copies(report)) == report["leaks"] >= least
    assert len(report["exact"]) == (6 if kind in EXACT else 0)


def test_a_generated_dataset_is_clean_and_shares_no_party(periods):
    result = cli("contamination", periods, "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["leaks"], report["kind"]) == (0, 0, "period")
    assert (report["lsh_candidates"], report["near_found_by"]) == (None, {"shared_values": 0})
    assert list(report["surface"]["test"]) == ["names", "accounts", "banks"]
    assert all(form["seen"] == 0 < form["total"] for form in report["surface"]["test"].values())


def test_the_functions_over_rows_take_periods(tasks):
    copies = planted(tasks[:1], "new references and dates")
    near, clean = nearest_neighbours(copies, tasks[:2])
    assert near.neighbour == copies[0]["id"]
    assert clean.similarity < NEAR_THRESHOLD < near.similarity
    some, whole = (surface_overlap(train, tasks[:2])["test"] for train in (tasks[:1], tasks[:2]))
    assert 0 < some["names"]["seen"] < some["names"]["total"]
    assert all(form["seen"] == form["total"] for form in whole.values())


def test_an_export_of_plain_files_is_searched(periods, tmp_path):
    reconbench.export_dataset(periods, tmp_path / "files", format="files", splits=["test"], jobs=1)
    assert measure_contamination(tmp_path / "files", periods, jobs=1)["leaks"] == 12


def test_tasks_of_the_other_kind_are_searched_as_text_and_the_report_says_so(periods, tasks):
    for train, test in ((periods, PINNED), (PINNED, periods)):
        result = cli("contamination", train, test, "--jobs", 1)
        assert result.exit_code == 0
        assert "were searched as text" in result.stdout
    pair = reconbench.load(PINNED, "test")[0] | {"ledger": tasks[0]["ledger"]}
    report = measure_contamination([pair], tasks, jobs=1)
    assert ([one["id"] for one in report["near"]], report["surface"]) == ([tasks[0]["id"]], None)


def test_a_test_of_both_kinds_or_a_damaged_period_is_refused(tasks, tmp_path):
    mixed = write_rows(tmp_path / "mixed.jsonl", [tasks[0], reconbench.load(PINNED)[0]])
    with pytest.raises(InputError, match="mixes pair and period"):
        measure_contamination(PINNED, mixed, jobs=1)
    damaged = write_rows(tmp_path / "damaged.jsonl", [tasks[0] | {"statements": ["?"]}])
    with pytest.raises(InputError, match=r"line 1: .* can't be read"):
        measure_contamination(damaged, tasks, jobs=1)
