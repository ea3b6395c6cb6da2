import json
from collections import Counter
from functools import partial
from statistics import mean

import pytest

import reconbench
from reconbench import LABELS, reward
from reconbench.generator import load_recipe
from reconbench.kinds.pair.rewards import DEFAULT_MIX


def constant(answer, labels, function=reward):
    completions = [json.dumps({"label": answer})] * len(labels)
    return mean(function(prompts=[""] * len(labels), completions=completions, label=labels))


def test_all_ten_constants_tie_on_the_default_recipe():
    recipe = load_recipe().as_dict()
    rate, weights = recipe["exception_rate"], recipe["classes"]
    shares = {name: rate * weight / sum(weights.values()) for name, weight in weights.items()}
    labels = list(Counter(DEFAULT_MIX).elements())
    in_mix = {name: count / len(labels) for name, count in DEFAULT_MIX.items()}
    assert in_mix == pytest.approx(shares | {"MATCH": 1 - rate})
    assert [constant(answer, labels) for answer in LABELS] == pytest.approx([0.1] * 10)
    assert mean(reward(completions=labels, label=labels)) == pytest.approx(1)


def test_the_default_mix_is_what_the_default_recipe_draws(dataset):
    labels = [task["label"] for task in reconbench.load(dataset, "train")]
    assert [constant(answer, labels) for answer in LABELS] == pytest.approx([0.1] * 10, abs=0.011)


def test_they_tie_exactly_on_a_dataset_whose_mix_is_given(dataset):
    labels = [task["label"] for task in reconbench.load(dataset, "train")]
    balanced = partial(reward, class_mix=Counter(labels))
    assert [constant(answer, labels, balanced) for answer in LABELS] == pytest.approx([0.1] * 10)


@pytest.mark.parametrize("truth", ["MATCH", "DUPLICATE"])
def test_unparseable_is_below_wrong_and_escalate_is_no_better_than_wrong(truth):
    said = [truth, "PARTIAL_MATCH", "ESCALATE", "no idea", " ".join(LABELS)]
    right, wrong, escalate, nothing, everything = reward(completions=said, label=[truth] * 5)
    assert right > wrong == escalate > nothing == everything


def test_completions_may_be_messages_and_other_columns_are_ignored():
    completions = [
        [{"role": "assistant", "content": "MATCH"}],
        [{"role": "assistant", "content": [{"type": "text", "text": "MATCH"}]}],
        [{"role": "assistant", "content": None}, {"role": "tool", "content": "MATCH"}],
    ]
    rewards = reward([""] * 3, completions, label=["MATCH"] * 3, id=[1, 2, 3], trainer_state=None)
    assert rewards == pytest.approx([0.25, 0.25, -0.2])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "`label` column"),
        ({"label": []}, "one label per completion"),
        ({"label": ["MATCH"], "class_mix": {"DUPLICATE": 1}}, "not in the class mix"),
        ({"label": ["MATCH"], "class_mix": {"match": 1}}, "not a label"),
        ({"label": ["MATCH"], "class_mix": {"MATCH": -1}}, "0 or more"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(reconbench.InputError, match=cause):
        reward(completions=["MATCH"], **arguments)


def test_a_lone_message_is_read_and_a_missing_completion_is_no_answer():
    completions = [{"role": "assistant", "content": "MATCH"}, None]
    assert reward(completions=completions, label=["MATCH", "MATCH"]) == [0.25, -0.2]
