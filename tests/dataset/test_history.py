"""Each command on periods with a history."""

import json

import pytest

import reconbench
from reconbench.clauses import TWISTS
from reconbench.dataset.gate import resolve_recipe
from reconbench.scoring.baselines import baseline_scores
from tests.dataset.helpers import cli, write_shard

RECIPE = resolve_recipe("history").as_dict() | {"items": [30, 50], "difficulty": [0.7, 1]}


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("history") / "data"
    sizes = {"train": 2, "validation": 0, "test": 6}
    reconbench.generate(folder, seed=7, recipe=RECIPE, sizes=sizes, jobs=1)
    return folder


@pytest.fixture(scope="module")
def tasks(dataset):
    return list(reconbench.load(dataset, "test"))


def test_it_verifies_and_shows_its_habits(dataset, tasks):
    assert reconbench.verify(dataset, jobs=1)["ok"]
    assert "precedents)" in cli("show", dataset, tasks[0]["id"]).stdout


@pytest.mark.parametrize(
    ("check", "change"),
    [
        ("answer", lambda task: {"settled": task["settled"][:-9]}),
        ("message", lambda task: {"settled": task["settled"] * 2}),
        ("habits", lambda task: {"habits": {"terms": task["settled"][0]["bank"]}}),
        ("fields", lambda task: {"fields": task["fields"] | {"settled": []}}),
    ],
)
def test_verify_finds_an_edited_history(tasks, tmp_path, check, change):
    write_shard(tmp_path / "tasks.jsonl", [tasks[0] | change(tasks[0])])
    problems = reconbench.verify(tmp_path / "tasks.jsonl", jobs=1)["problems"]
    assert check in [problem["check"] for problem in problems]


def test_the_learner_beats_greedy_and_is_listed_only_here(dataset, tasks):
    scores = baseline_scores(dataset, names=["greedy", "learner", "oracle"])
    greedy, learner, oracle = (one["metrics"]["skill"]["value"] for one in scores.values())
    assert greedy + 0.3 < learner < oracle == 1
    plain = list(reconbench.tasks(7, "test", recipe="periods", size=1))
    assert "learner" in baseline_scores(tasks[:1]) and "learner" not in baseline_scores(plain)


def test_slices_hold_the_lines_of_each_habit(tasks):
    slices = reconbench.score(tasks, {t["id"]: t["answer"] for t in tasks}, baseline=None)["slices"]

    def lines(name):
        return sum(len(task["habits"].get(name, ())) for task in tasks)

    assert slices["habit"]["terms"]["skill"]["n"] == lines("terms") > 0
    assert slices["held_out"]["two twists or more"]["skill"]["n"] == lines("held_out") > 0
    assert list(slices["held_out"]) == ["as in train", "two twists or more"]


def test_settled_items_are_no_cases(tasks):
    task, (old, *_), (new, *others) = tasks[0], tasks[0]["settled"], tasks[0]["answer"]["groups"]
    restated = task["answer"] | {"groups": [old, new, *others]}
    assert reconbench.grade(task, restated).reward == 1
    mixed = task["answer"] | {"groups": [new | {"ledger": old["ledger"]}, *others]}
    assert reconbench.grade(task, mixed).cost == 40


@pytest.mark.parametrize("view", ["wire", "fields"])
@pytest.mark.parametrize("prompt", ["default", "names-only", "costs", "rationale"])
def test_a_prompt_shows_the_history_and_never_the_catalogue(tasks, view, prompt):
    task = tasks[0]
    system, user = (one["content"] for one in reconbench.messages(task, view=view, prompt=prompt))
    assert "The history" in system and "Settled " in user
    assert not [word for word in (*TWISTS, "VAT", "weekday", "half month") if f" {word} " in system]
    assert all(id in user for one in task["settled"] for id in one["ledger"] + one["bank"])
    blind = {key: value for key, value in task.items() if key not in ("answer", "habits")}
    assert reconbench.messages(blind, view=view, prompt=prompt)[1]["content"] == user


def test_the_desk_finds_a_partys_settled_groups(tasks):
    task, desk = tasks[0], reconbench.Desk()
    assert '"settled"' in desk.reset(**task)
    assert '"settled"' in reconbench.messages(task, tools=True)[0]["content"]
    line = task["habits"]["terms"][0]
    row = next(group for group in task["answer"]["groups"] if line in group["bank"])["ledger"][0]
    party = next(one["party"] for one in task["fields"]["rows"] if one["id"] == row)
    own = [g for g in task["fields"]["settled"] if party in [one["party"] for one in g["rows"]]]
    page = desk.search("settled", text=party)
    assert f"of {len(own)}." in page.splitlines()[0]
    assert page.splitlines()[3].split(",")[1] == own[-1]["lines"][0]["id"]

    ids = [[item["id"] for item in own[-1][side]] for side in ("rows", "lines")]
    assert "Lines less rows" in desk.add_up(*ids)
    assert "was settled before" in desk.submit_group(*ids, [])
    assert own[-1]["lines"][0]["id"] not in desk.list_items("bank")


def test_exports_keep_the_history(dataset, tasks, tmp_path):
    for format in ("hf", "files", "sft", "grpo"):
        reconbench.export_dataset(dataset, tmp_path / format, format=format, jobs=1)
    assert reconbench.load(tmp_path / "hf", "test")[0]["settled"] == tasks[0]["settled"]
    train = reconbench.load(dataset, "train")[0]
    row = json.loads((tmp_path / "grpo/train.jsonl").read_text().splitlines()[0])
    restated = train["answer"] | {"groups": [*train["settled"], *train["answer"]["groups"]]}
    assert reconbench.grade(row, restated).right and "The history" in row["prompt"][0]["content"]

    for task in tasks[:2]:
        folder = tmp_path / "files/test" / task["id"]
        for statements in ("statements", "statements-csv"):
            files = (folder / name for name in ("ledger.csv", statements, "policy.json"))
            end = task["fields"]["closing_date"]
            report = reconbench.reconcile(*files, settled=folder / "settled.csv", period_end=end)
            assert reconbench.grade(task, report).right


def test_an_export_without_answers_keeps_settled_and_drops_habits(dataset, tmp_path):
    reconbench.export_dataset(dataset, tmp_path / "hf", answers=False, jobs=1)
    task = reconbench.load(tmp_path / "hf", "test")[0]
    assert "settled" in task and not {"habits", "answer"} & task.keys()


@pytest.mark.parametrize("view", ["wire", "fields"])
def test_a_prompt_in_the_training_data_is_found(dataset, tasks, tmp_path, view):
    assert cli("contamination", dataset, "--jobs", 1).exit_code == 0
    leak = {"messages": reconbench.messages(tasks[0], view=view)}
    (tmp_path / "train.jsonl").write_text(json.dumps(leak) + "\n")
    result = cli("contamination", tmp_path / "train.jsonl", dataset, "--jobs", 1)
    assert result.exit_code == 1 and tasks[0]["id"] in result.output
