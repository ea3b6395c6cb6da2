import json

import pytest

import reconbench
from reconbench.dataset import gate
from reconbench.generator import draw_task, load_recipe
from reconbench.kinds.pair import checks, making
from reconbench.verifier import read_fields
from tests.dataset.helpers import cli, only, size_options

SPOILERS = {
    "label": lambda task: {"label": "DUPLICATE" if task["label"] == "MATCH" else "MATCH"},
    "faults": lambda task: {"faults": [*task["faults"], "VALUE_DATE_MISMATCH"]},
    "text": lambda task: {"ledger": "nothing that a bank would send"},
}


@pytest.fixture
def spoil(monkeypatch):
    """Make the generator wrong on chosen (index, attempt) pairs."""

    def install(is_spoilt, how="label"):
        def draw(seed, recipe, split, index, attempt):
            task = draw_task(seed, recipe, split, index, attempt)
            return task | SPOILERS[how](task) if is_spoilt(index, attempt) else task

        def draw_first(seed, recipe, split, indices):
            return [draw(seed, recipe, split, index, 0) for index in indices]

        monkeypatch.setattr(making, "draw_task", draw)
        monkeypatch.setattr(making, "draw_tasks", draw_first)

    return install


@pytest.mark.parametrize("how", SPOILERS)
def test_a_task_that_the_verifier_rejects_is_redrawn_and_counted(spoil, tmp_path, how):
    first = reconbench.tasks(7, "test")[3]
    spoil(lambda index, attempt: (index, attempt) == (3, 0), how)
    result = reconbench.generate(tmp_path, seed=7, sizes=only(test=6), jobs=1)
    redrawn = reconbench.load(tmp_path)[3]
    assert (result["ok"], result["redraws"]) == (True, 1)
    assert (redrawn["id"], redrawn["label"]) == (first["id"], first["label"])
    assert redrawn["ledger"] != first["ledger"]
    assert reconbench.verify(tmp_path, second_opinion="none")["ok"]


def test_twins_are_redrawn_together(spoil):
    spoil(lambda index, attempt: (index, attempt) == (1, 0))
    second_draws = [draw_task(7, load_recipe(), "contrast", index, 1) for index in (0, 1)]
    twins = reconbench.tasks(7, "contrast")[:2]
    assert [task["ledger"] for task in twins] == [task["ledger"] for task in second_draws]
    assert twins[0] == next(iter(twins))


def test_there_is_no_fallback_task(spoil, tmp_path):
    spoil(lambda index, attempt: index == 2)
    with pytest.raises(gate.GateError, match="task 2 of test, seed 7, failed the gate"):
        reconbench.generate(tmp_path, seed=7, sizes=only(test=4), jobs=1)
    assert not list(tmp_path.iterdir())


def test_too_many_redraws_fail_generate_and_verify(spoil, tmp_path):
    spoil(lambda index, attempt: index < 2 and attempt == 0)
    made = cli("generate", "--seed", 7, "--out", tmp_path, *size_options(only(test=4)), "--json")
    assert (made.exit_code, json.loads(made.stdout)["redraws"]) == (1, 2)
    assert "2 tasks were redrawn, and the limit at this size is 1" in made.stderr
    problems = reconbench.verify(tmp_path, second_opinion="none")["problems"]
    assert [problem["check"] for problem in problems] == ["redraws"]


def test_the_limit_is_a_thousandth():
    for tasks, limit in ((10, 1), (1999, 1), (13_000, 13)):
        assert making.MAKER.redraw_limit({}, tasks) == limit


def test_a_reader_that_zeroes_every_decoy_fails_generate_and_verify(copy, tmp_path, monkeypatch):
    def zeroing(ledger, statement, dialect):
        fields = read_fields(ledger, statement)
        for entry in fields["entries"]:
            if not any(one in str(entry) for one in fields["ledger"]["references"]):
                entry["amount"] = "0.00"
        return fields

    monkeypatch.setattr(checks, "read_fields", zeroing)
    with pytest.raises(gate.GateError, match=r"entries\[\d\]\.amount .* the text gives '0.00'"):
        reconbench.generate(tmp_path / "new", seed=7, sizes=only(test=4), jobs=1)
    report = reconbench.verify(copy, regenerate=True, second_opinion="none", jobs=1)
    assert {problem["check"] for problem in report["problems"]} == {"gate"}
