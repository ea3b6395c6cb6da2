"""The probes of periods find planted hints, each where it was planted, and no others."""

import copy

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from reconbench.audit.probes import auc_over_tasks
from reconbench.generator.periods import draw_period, read_recipe
from reconbench.generator.recipe_files import RecipeReader
from reconbench.kinds.period.features import items_of, swapped_pairs
from reconbench.kinds.period.probes import fit_probes, probe_results


@pytest.fixture(scope="module")
def periods():
    usual = {"kind": "period", "items": [140, 160]}
    cases = read_recipe(RecipeReader(usual)).as_dict()["cases"] | {"errors": 4}
    recipe = read_recipe(RecipeReader(usual | {"cases": cases}))
    return [draw_period(3, recipe, "test", at).row for at in range(48)]


def hints_in(periods, *plants):
    tasks = copy.deepcopy(periods)
    for task in tasks:
        for plant in plants:
            plant(task)
    results = probe_results(fit_probes(tasks[:24], tasks[24:]))
    return {(one["fault"], one["sees"]) for one in results if one["verdict"] != "pass"}


def rename_lines(task, name_of):
    """`name_of` takes a line's id and the first row of its group."""
    rows, names = {row["id"]: row for row in task["fields"]["rows"]}, {}
    for group in task["answer"]["groups"]:
        names |= {one: name_of(one, rows[group["ledger"][0]]) for one in group["bank"]}
        group["bank"] = [names[one] for one in group["bank"]]
    for line in task["fields"]["lines"]:
        line["id"] = names.get(line["id"], line["id"])


def ids_in_step(task):
    rename_lines(task, lambda old, row: f"{old.replace('/', '-')}-{int(row['id'][1:]) + 500}")


def amounts_in_references(task):
    rename_lines(
        task,
        lambda old, row: f"{old.replace('/', '-')}X{row['amount'].strip('-').replace('.', '')}X7",
    )


def lines_in_the_order_of_their_rows(task):
    place = {one: at for at, group in enumerate(task["answer"]["groups"]) for one in group["bank"]}
    task["fields"]["lines"].sort(key=lambda line: (line["value_date"], place.get(line["id"], 0)))


def a_word_on_unidentified_lines(task):
    ids = {one["id"] for one in task["answer"]["open"] if one["reason"] == "UNIDENTIFIED"}
    for line in task["fields"]["lines"]:
        if line["id"] in ids:
            line["narrative"] = "MISC RECEIPT"


def round_wrong_amounts(task):
    groups = [one for one in task["answer"]["groups"] if "AMOUNT_MISMATCH" in one["flags"]]
    for row in task["fields"]["rows"]:
        if any(row["id"] in group["ledger"] for group in groups):
            row["amount"] = row["amount"].partition(".")[0] + "000000"


def test_generated_periods_have_no_strong_hint(periods):
    assert hints_in(periods) == set()


def test_hints_in_ids_and_in_one_side_are_found(periods):
    found = hints_in(periods, ids_in_step, a_word_on_unidentified_lines, round_wrong_amounts)
    # A line's id is the bank's reference, so that probe may see the plant too.
    assert found - {("LINK", "bank references")} == {
        ("LINK", "ids"),
        ("UNIDENTIFIED", "statement"),
        ("AMOUNT_MISMATCH", "ledger"),
    }


def test_hints_in_order_and_in_the_banks_references_are_found(periods):
    found = hints_in(periods, lines_in_the_order_of_their_rows, amounts_in_references)
    assert {("LINK", "order"), ("LINK", "bank references")} <= found
    assert ("LINK", "ids") not in found


def test_dates_alone_cannot_hint_true_pairs_from_swapped_ones(periods):
    true, false = swapped_pairs("", items_of(periods[0]), ("ledger", "statement"), 1000)
    assert true
    assert sorted((a.day, b.day) for a, b in true) == sorted((a.day, b.day) for a, b in false)
    assert all(a.case is b.case for a, b in true)
    assert not any(a.case is b.case for a, b in false)


def test_auc_over_periods_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    tasks = [
        [random.integers(2, 9, n).tolist(), random.integers(0, 7, 2 * n).tolist()]
        for n in range(1, 9)
    ]
    labels = [
        label for task in tasks for label, part in zip((1, 0), task, strict=True) for _ in part
    ]
    expected = roc_auc_score(labels, [score for task in tasks for part in task for score in part])
    figure = auc_over_tasks(tasks, 0)
    assert figure["value"] == pytest.approx(expected)
    assert figure["ci"][0] < expected < figure["ci"][1]
