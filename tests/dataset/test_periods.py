"""Period tasks through the parts that ask the kind: the gate, verify, show and storage."""

import json
import pickle
import shutil
from copy import deepcopy

import pytest

import reconbench
from reconbench.dataset.gate import GateError
from reconbench.kinds.period import checks, making
from reconbench.registry import kind_named
from tests.dataset.helpers import cli, contents, rows_of, write_shard
from tests.dataset.test_format import validator

RECIPE = {"kind": "period", "items": (20, 60), "sizes": {"train": 4, "test": 12}}


@pytest.fixture(scope="module")
def task(periods):
    tasks = reconbench.load(periods, "test")
    return next(
        one for one in tasks if one["answer"]["open"] and one["statement_format"] == "MT940"
    )


def checks_failed(tasks):
    report = reconbench.verify(tasks, jobs=1, second_opinion="none")
    return {problem["check"] for problem in report["problems"]}


def test_the_dataset_verifies_and_follows_its_schema(periods):
    report = reconbench.verify(periods, regenerate=True, jobs=1)
    assert (report["problems"], report["agreed"]) == ([], 16)
    tasks, schema = reconbench.load(periods), validator("period-task")
    assert report["messages_validated"] == sum(len(task["statements"]) for task in tasks)
    assert tuple(schema.schema["properties"]) == kind_named("period").column_names
    for one in tasks[:4]:
        schema.validate(one)


def test_tasks_are_lazy_endless_and_the_datasets_own(periods):
    endless = reconbench.tasks(7, "test", recipe=RECIPE, size=10**12)
    assert list(endless[:12]) == reconbench.load(periods, "test")
    assert pickle.loads(pickle.dumps(endless))[10**11] == endless[10**11]
    with pytest.raises(reconbench.InputError, match="no split 'contrast' of period tasks"):
        reconbench.tasks(7, "contrast", recipe="periods")


def test_the_kind_sets_the_size_of_a_shard_and_workers_change_no_byte(tmp_path, monkeypatch):
    monkeypatch.setattr(making, "SHARD_ITEMS", 180)
    for jobs in (1, 2):
        made = reconbench.generate(tmp_path / str(jobs), seed=7, recipe=RECIPE, jobs=jobs)
    assert [shard["tasks"] for shard in made["shards"]] == [3, 1, 3, 3, 3, 3]
    assert contents(tmp_path / "1") == contents(tmp_path / "2")


def without_a_statement(task):
    del task["statements"][
        next(at for at, text in enumerate(task["statements"]) if at and ":61:" in text)
    ]


EDITS = {
    "a reason": (lambda task: task["answer"]["open"][0].update(reason="FINE"), "answer"),
    "a flag": (lambda task: task["answer"]["groups"][0]["flags"].append("DUPLICATE"), "answer"),
    "a group dropped": (lambda task: task["answer"]["groups"].pop(), "answer"),
    "the window": (lambda task: task["policy"].update(window=[90, 91]), "answer"),
    "a line's amount": (lambda task: task["fields"]["lines"][0].update(amount="0"), "fields"),
    "no fields": (lambda task: task["fields"].clear(), "fields"),
    "the signature": (lambda task: task.update(signature="0"), "signature"),
    "the format": (lambda task: task.update(statement_format="MT950"), "format"),
    "a statement lost": (without_a_statement, "message"),
    "no statement": (lambda task: task["statements"].clear(), "message"),
    "the ledger": (lambda task: task.update(ledger="nothing"), "message"),
}


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_is_found_from_the_row_alone(task, name):
    edit, check = EDITS[name]
    edit(edited := deepcopy(task))
    assert checks_failed([task]) == set()
    assert check in checks_failed([edited])


def test_the_gate_redraws_only_the_party_that_it_objects_to(tmp_path, monkeypatch):
    draw, spoilt = making.draw_period, []

    def spoiling(seed, recipe, split, index, redraws):
        draft = draw(seed, recipe, split, index, redraws)
        if not redraws:
            group = draft.row["answer"]["groups"][0]
            group["flags"] = ["RETURNED", "DUPLICATE"]
            spoilt.append((draft, draft.party_of[group["ledger"][0]]))
        return draft

    monkeypatch.setattr(making, "draw_period", spoiling)
    made = reconbench.generate(tmp_path, seed=7, recipe=RECIPE, sizes={"train": 0, "test": 1})
    ((first, party),), (task,) = spoilt, reconbench.load(tmp_path)
    assert (made["redraws"], task["id"]) == (1, first.row["id"])

    def amounts(rows):
        return {(row["amount"], row["value_date"]) for row in rows}

    others = [row for row in first.row["fields"]["rows"] if first.party_of[row["id"]] != party]
    assert amounts(others) < amounts(task["fields"]["rows"]) != amounts(first.row["fields"]["rows"])


def test_a_reader_that_loses_a_value_fails_the_gate(monkeypatch):
    read = checks.read_period

    def forgetful(*texts):
        fields = read(*texts)
        return fields | {"closing_date": "2000-01-01"}

    monkeypatch.setattr(checks, "read_period", forgetful)
    with pytest.raises(GateError, match=r"fields\.closing_date"):
        reconbench.tasks(7, "test", recipe=RECIPE)[0]


def test_too_many_parties_redrawn_mean_a_bug():
    recipe = {"items": [20, 300]}
    assert making.MAKER.redraw_limit(recipe, 1400) == 10 + 420
    assert making.MAKER.redraw_limit({"items": "edited"}, 100) == 10


def test_show_gives_evidence_for_every_item(periods, task):
    shown = reconbench.show([task], task["id"])
    assert shown["verified_answer"] == task["answer"]
    assert shown["evidence"]["proof"]["holds"]
    printed = cli("show", periods, task["id"]).stdout
    assert all(item["id"] in printed for item in task["fields"]["rows"] + task["fields"]["lines"])
    assert json.loads(cli("show", periods, task["id"], "--json").stdout) == shown


def test_kinds_do_not_mix_in_a_file_or_a_dataset(periods, task, tmp_path):
    pair = reconbench.tasks(7, "test")[0]
    write_shard(file := tmp_path / "rows.jsonl", [task, pair])
    with pytest.raises(reconbench.InputError, match="line 2: a pair task can't stand among period"):
        reconbench.load(file)
    shard = shutil.copytree(periods, tmp_path / "copy") / "test-00000.jsonl"
    write_shard(shard, [pair, *rows_of(shard)[1:]])
    assert {"row", "hash"} <= checks_failed(shard.parent)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"policy": {"amount_tolerance": "0", "fx_tolerance": "0"}}, "has no window"),
        ({"answer": {"groups": [{"ledger": ["L1"]}]}}, "groups[0], which has no bank"),
        ({"answer": {"groups": [], "open": [{"id": "a", "reason": "LOST"}]}}, "reason 'LOST'"),
        ({"answer": {"groups": [], "open": [{"id": "a", "reason": "AMBIGUOUS"}] * 2}}, "twice"),
        ({"statements": "one text"}, "must be a list"),
    ],
)
def test_a_malformed_period_is_named(task, tmp_path, changes, cause):
    write_shard(file := tmp_path / "rows.jsonl", [task | changes])
    with pytest.raises(reconbench.InputError) as caught:
        reconbench.load(file)
    assert cause in str(caught.value)


def test_a_dataset_of_the_lowest_difficulty_can_be_drawn_again(tmp_path):
    reconbench.generate(
        tmp_path, seed=1, recipe=RECIPE, difficulty=0, sizes={"train": 0, "test": 1}
    )
    assert reconbench.verify(tmp_path, regenerate=True, second_opinion="none")["ok"]
