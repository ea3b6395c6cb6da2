import json
from statistics import mean

import pytest
from pytest import approx

import reconbench
from reconbench import LABELS, InputError, grade, reward, skill_reward
from reconbench.integrations import harness
from reconbench.registry import kind_named
from tests.scoring.periods import group
from tests.scoring.test_period_fairness import DODGES, GUESSES, pairs, tranches, with_groups

TASK = tranches(100, 200, 300)
PIECES = pairs("B1", "B2", "B3")


@pytest.mark.parametrize(
    "reply",
    [
        PIECES,
        {"answer": PIECES},
        {"id": "p", "output": json.dumps(PIECES)},
        f"Here it is:\n```json\n{json.dumps(PIECES)}\n```",
        [{"role": "user", "content": "?"}, {"role": "assistant", "content": json.dumps(PIECES)}],
    ],
)
def test_a_reply_is_graded_in_any_form(reply):
    found = grade(TASK, reply)
    assert (found.reward, found.cost, found.right, found.cases) == (1, 0, True, 1)
    assert (found.answer, found.wrong_cases) == (PIECES, [])


def test_a_pair_is_graded_and_a_task_is_left_as_it_was():
    task = {"label": "AMOUNT_MISMATCH"}
    said = ["AMOUNT_MISMATCH", {"label": "escalate"}, None, '{"label": "MATCH"}']
    assert [grade(task, reply).reward for reply in said] == [1, 0, 0, -19]
    assert grade(task, "MATCH", costs={"miss": 5}).wrong_cases[0]["cost"] == 5
    assert task == {"label": "AMOUNT_MISMATCH"}


@pytest.mark.parametrize(
    ("task", "reply", "cause"),
    [
        ("MATCH", "MATCH", "task must be a dict"),
        ({"ledger": "x"}, "MATCH", "`label`.* is missing"),
        ({"label": "MATCH"}, 7, "a reply must be text"),
        ({"label": "MATCH", "label_counts": "many"}, "MATCH", "label_counts"),
    ],
)
def test_bad_arguments_are_named(task, reply, cause):
    with pytest.raises(InputError, match=cause):
        grade(task, reply)


def test_a_harness_keeps_what_grading_needs():
    kind = kind_named("period")
    target = harness.HarnessRun(kind, [], None, {}).target(TASK)
    reply = kind.prompting.read_request({"output": json.dumps(PIECES)})
    assert harness.figures(kind, [target], [reply])["skill"] == 1


def exported(dataset, out, **options):
    reconbench.export_dataset(dataset, out, format="grpo", splits=["train"], jobs=1, **options)
    rows = list(map(json.loads, (out / "train.jsonl").read_text("ascii").splitlines()))
    return {name: [row[name] for row in rows] for name in rows[0] if name != "prompt"}


def skill_of(tasks, replies):
    rows = [{"id": task["id"], "output": text} for task, text in zip(tasks, replies, strict=True)]
    return reconbench.score(tasks, rows, baseline=None)


def test_where_exceptions_are_rare_a_constant_earns_its_skill(tmp_path):
    sizes = {"train": 100, "validation": 0, "test": 0, "contrast": 0}
    recipe = {"exception_rate": 0.03, "sizes": sizes}
    reconbench.generate(tmp_path / "rare", seed=7, recipe=recipe, jobs=1)
    tasks, columns = (
        reconbench.load(tmp_path / "rare"),
        exported(tmp_path / "rare", tmp_path / "rl"),
    )
    for label in (*LABELS, "ESCALATE"):
        result = skill_of(tasks, [label] * 100)
        earned = mean(skill_reward(completions=[label] * 100, **columns))
        assert earned == approx(result["metrics"]["skill"]["value"], abs=1e-9) and earned < 1e-9
    present = set(columns["label"])
    taught = [mean(reward(completions=[label] * 100, **columns)) for label in present]
    assert taught == approx([1 / len(present)] * len(present))
    [warning] = result["warnings"]
    assert set(warning.replace(",", "").split()) & set(LABELS) == set(LABELS) - present


def test_no_trick_earns_more_as_a_reward_than_as_a_score(periods, tmp_path):
    tasks, columns = reconbench.load(periods, "train")[:2], exported(periods, tmp_path, limit=2)
    for policy in (*GUESSES.values(), *map(with_groups, DODGES.values())):
        replies = [json.dumps(policy(task["answer"])) for task in tasks]
        skill = skill_of(tasks, replies)["metrics"]["skill"]["value"]
        assert mean(skill_reward(completions=replies, **columns)) == approx(skill)


def test_rewards_know_balanced_pieces_and_charge_for_invented_groups():
    invented = {"groups": [*PIECES["groups"], group("L9", "B9")]}
    columns = {name: [json.dumps(TASK[name])] * 2 for name in ("answer", "fields", "policy")}
    for function in (reward, skill_reward):
        assert function(completions=list(map(json.dumps, (PIECES, invented))), **columns) == [
            1,
            -19,
        ]
