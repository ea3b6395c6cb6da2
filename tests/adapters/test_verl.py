"""The verl export and its reward, without verl. test_real_verl.py runs verl itself."""

from collections import Counter

import pyarrow.parquet as pq
import pytest

import reconbench
from reconbench.integrations.verl_reward import compute_score


def exported(dataset, out, split="test", **options):
    reconbench.export_dataset(dataset, out, format="verl", splits=[split], jobs=1, **options)
    return pq.read_table(out / f"{split}.parquet").to_pylist()


def scored(row, reply):
    truth = row["reward_model"]["ground_truth"]
    return compute_score(row["data_source"], reply, truth, row["extra_info"])


def test_the_policy_earns_its_skill(any_months, tmp_path):
    rows = exported(any_months.folder, tmp_path)
    assert [row["prompt"] for row in rows] == list(map(reconbench.messages, any_months.tasks))
    earned = {row["id"]: scored(row, any_months.replies[row["id"]])["score"] for row in rows}
    assert earned == any_months.rewards
    assert scored(rows[0], "All is matched.") == {"score": 0, "acc": 0}


def test_a_pair_earns_what_it_does_in_trl_at_the_stated_costs(dataset, tmp_path):
    costs = {"miss": 7}
    rows = exported(dataset, tmp_path, "validation", prompt="costs", costs=costs)
    labels = [task["label"] for task in reconbench.load(dataset, "validation")]
    wanted = reconbench.skill_reward(
        completions=["MATCH"] * len(rows), label=labels, class_mix=Counter(labels), costs=costs
    )
    assert [scored(row, "MATCH")["score"] for row in rows] == pytest.approx(wanted)
    assert scored(rows[0], labels[0]) == {"score": 1, "acc": 1}


def test_it_replaces_an_export_for_trl_and_is_replaced_by_one(months, tmp_path):
    for form, name in [("grpo", "jsonl"), ("verl", "parquet"), ("grpo", "jsonl")]:
        reconbench.export_dataset(months.folder, tmp_path, format=form, splits=["test"], jobs=1)
        assert [file.name for file in tmp_path.glob("test.*")] == [f"test.{name}"]


@pytest.mark.parametrize("truth", ["72", "MATCH", None, "{}"])
def test_a_row_from_elsewhere_is_refused(truth):
    with pytest.raises(reconbench.InputError):
        compute_score("openai/gsm8k", "72", truth)
