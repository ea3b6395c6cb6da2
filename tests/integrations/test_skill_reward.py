import inspect
import json
import random
from collections import Counter
from statistics import mean

import pytest

import reconbench
from reconbench import LABELS, InputError, reward, skill_reward
from reconbench.kinds.pair.rewards import DEFAULT_MIX


def skill_of(tasks, replies, costs=None):
    rows = [{"id": task["id"], "output": text} for task, text in zip(tasks, replies, strict=True)]
    return reconbench.score(tasks, rows, baseline=None, costs=costs)["metrics"]["skill"]["value"]


def test_it_has_the_signature_of_reward_and_costs():
    ours = dict(inspect.signature(skill_reward).parameters)
    assert ours.pop("costs").default is None and ours == inspect.signature(reward).parameters


@pytest.mark.parametrize("costs", [None, {"review": 9, "miss": 3}])
def test_its_mean_is_the_skill_of_any_policy_on_pairs(dataset, costs):
    tasks, draw = reconbench.load(dataset, "test"), random.Random(1)
    labels = [task["label"] for task in tasks]
    for share in (0, 0.6, 1):
        others = [*LABELS, "ESCALATE", "no idea"]
        said = [label if draw.random() < share else draw.choice(others) for label in labels]
        replies = [json.dumps({"label": label}) for label in said]
        earned = skill_reward(None, replies, label=labels, costs=costs, class_mix=Counter(labels))
        assert mean(earned) == pytest.approx(skill_of(tasks, replies, costs))


def test_what_games_reward_earns_little_here_and_escalating_pays():
    labels = list(Counter(DEFAULT_MIX).elements())
    flag_the_clean = ["DUPLICATE" if label == "MATCH" else label for label in labels]
    pass_amounts = ["MATCH" if label == "AMOUNT_MISMATCH" else label for label in labels]
    for said, skill in ((flag_the_clean, 1 - 0.4 * 2), (pass_amounts, 1 - 0.14 * 20)):
        assert mean(reward(completions=said, label=labels)) == pytest.approx(0.9)
        assert mean(skill_reward(completions=said, label=labels)) == pytest.approx(skill)
    said = ["AMOUNT_MISMATCH", "ESCALATE", "?", "DUPLICATE", "MATCH"]
    assert skill_reward(completions=said, label=["AMOUNT_MISMATCH"] * 5) == [1, 0, 0, -1, -19]


def without(task, groups):
    return json.dumps({**task["answer"], "groups": task["answer"]["groups"][groups:]})


@pytest.mark.parametrize("costs", [None, {"review": 3, "mismatched": 5}])
def test_its_mean_is_the_skill_of_any_policy_on_periods(periods, costs):
    tasks = reconbench.load(periods, "test")
    answers = [json.dumps(task["answer"]) for task in tasks]
    wrong = '{"groups": [{"ledger": ["L1", "L2"], "bank": []}]}'
    for replies in ([without(task, 3) for task in tasks], [*answers[:6], *[wrong] * 6], [""] * 12):
        earned = skill_reward(completions=replies, answer=answers, costs=costs)
        assert mean(earned) == pytest.approx(skill_of(tasks, replies, costs), abs=1e-9)


def test_with_the_exported_column_a_reward_does_not_depend_on_its_batch(periods, tmp_path):
    reconbench.export_dataset(periods, tmp_path, format="grpo", splits=["test"], jobs=1)
    rows = map(json.loads, (tmp_path / "test.jsonl").read_text("ascii").splitlines())
    tasks = reconbench.load(periods, "test")
    replies = [without(task, 2) for task in tasks]
    earned = [
        skill_reward([row.pop("prompt")], [reply], **{key: [row[key]] for key in row})[0]
        for row, reply in zip(rows, replies, strict=True)
    ]
    assert len(set(earned)) == 1 and earned[0] == pytest.approx(skill_of(tasks, replies))


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"costs": {"mismatched": 1}}, "no cost is called 'mismatched'"),
        ({"costs": {"review": 0}}, "skill is undefined"),
        ({"label": ["ESCALATE"]}, "the column `label` is 'ESCALATE'"),
        ({"label": None}, "skill_reward needs the dataset's `label` column"),
        ({"label": None, "answer": [{"groups": [], "open": []}], "mean_cases": 0}, "from 1 up"),
        (
            {"label": None, "answer": ["{}"], "environments": [None, None]},
            "2 environments for 1 completions",
        ),
    ],
)
def test_bad_arguments_are_named(options, says):
    with pytest.raises(InputError, match=says):
        skill_reward(**{"completions": ["MATCH"], "label": ["MATCH"], **options})
