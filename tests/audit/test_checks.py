"""Each check fails on its flaw, and passes a sound case."""

import json

import pytest
from scipy import stats

from reconbench import InputError, audit_runs
from reconbench.audit import AuditResult
from reconbench.audit.checks.seeds import T95, seed_spread
from reconbench.kinds.pair.baselines import match_exactly
from reconbench.prompts.prompt import load_prompt, our_prompts
from reconbench.registry import kind_named
from reconbench.storage.tasks import read_tasks
from reconbench.taxonomy import DEFAULT_COSTS
from tests.audit.audits import answering, audit, check, escalating
from tests.scoring.cases import figures_in, from_confusion, labelled, write_run

TASKS = labelled(200)


def prompt_record(view="wire", name="default"):
    return load_prompt(kind_named("pair"), view, name).record()


SETTINGS = {
    "prompt": prompt_record(),
    "view": "wire",
    "samples": 1,
    "temperature": 0,
    "max_tokens": 64,
}


@pytest.fixture
def test_split(dataset):
    return list(read_tasks(dataset, "test"))


def test_a_reference_is_context_and_every_figure_has_an_interval(dataset, test_split):
    eager = answering(test_split, lambda *_: "DUPLICATE")
    result = audit(dataset, {"good": escalating(test_split, 0.05), "eager": eager})
    assert (result["passed"], result["candidate"], result["floor"]) == (True, "good", "one-sided")
    for name in ("floor", "gaming"):
        assert {one["verdict"] for one in check(result, name)["findings"]} == {"pass"}
        assert ("eager", "fail") in [
            (c["about"], c["verdict"]) for c in check(result, name)["context"]
        ]
    assert [one["b"] for one in result["comparisons"]] == ["eager", "one-sided"]
    assert all(one["value"] is None or one["ci"] for one in figures_in(result))
    assert result.keys() == AuditResult.__required_keys__


def test_bare_labels_give_no_full_floor_and_so_no_plain_pass():
    result = audit_runs(TASKS, [escalating(TASKS, 0.1, 1)])
    assert (result["passed"], result["verdict"]) == (True, "warn")
    assert "one-sided baselines" in result["summary"]


def test_an_audit_in_which_nothing_could_be_checked_is_no_pass():
    result = audit_runs(TASKS)
    assert (result["passed"], result["verdict"]) == (False, "not measured")


@pytest.mark.parametrize(
    "arguments",
    [
        {"runs": 3},
        {"runs": None},
        {"runs": b"run"},
        {"runs": [3]},
        {"runs": {1: TASKS}},
        {"out": 3},
        {"preregistration": {}},
        {"seed": "0"},
        {"split": 1},
        {"dataset": 3},
    ],
)
def test_a_wrong_type_is_bad_input(arguments):
    with pytest.raises(InputError):
        audit_runs(**{"dataset": TASKS} | arguments)


def test_a_share_of_a_margin_is_told_and_judged_beside_its_base_rate():
    runs = [escalating(TASKS, 0), escalating(TASKS, 0.4)]
    found = check(audit_runs(TASKS, runs, exception_rate=0.05), "one_class")
    assert found["verdict"] == "pass"
    assert "MATCH gives 95% of the gain and is 95% of the tasks" in found["sentence"]


def test_a_dataset_alone_gets_the_checks_that_need_no_run(dataset):
    result = audit(dataset)
    assert [one["verdict"] for one in result["checks"]] == ["pass"] * 2 + ["not measured"] * 5
    assert {card["kind"] for card in result["leaderboard"]} == {"baseline"}
    assert sum(one["count"] for one in result["similarity"]["histogram"]) == 200


def test_similarity_fails_a_margin_that_rests_on_leaked_tasks(dataset, test_split):
    leaked = [{**task, "id": f"copy-{task['id']}", "split": "train"} for task in test_split[:40]]
    runs = {"memoriser": escalating(test_split, 0), "other": escalating(test_split, 0.2)}
    result = audit(dataset, runs, rows=[*read_tasks(dataset), *leaked])
    share, margin = check(result, "similarity")["findings"]
    assert (share["verdict"], share["figure"]["value"]) == ("fail", 0.2)
    assert (margin["verdict"], margin["margin"]["value"]) == ("fail", pytest.approx(0.2))
    assert (margin["figure"]["value"], margin["figure"]["n"]) == (0, 160)
    assert not result["passed"]


def test_floor_fails_a_run_below_a_constant():
    floor = check(audit_runs(TASKS, [answering(TASKS, lambda *_: "MATCH")]), "floor")
    assert floor["verdict"] == "fail"
    assert floor["figure"]["value"] < 0
    assert floor["sentence"].endswith("baseline, always-escalate, has 0.000. The run is worse.")


@pytest.mark.parametrize(("answer", "verdict"), [("MATCH", "fail"), ("ESCALATE", "warn")])
def test_costs_that_leave_skill_undefined_pass_nobody(answer, verdict):
    result = audit_runs(TASKS, [answering(TASKS, lambda *_: answer)], costs={"review": 0})
    assert check(result, "floor")["verdict"] == verdict


def test_floor_fails_a_dataset_with_a_hint(dataset):
    rows = list(read_tasks(dataset))
    for task in rows:
        if task["label"] == "DUPLICATE":
            task["policy"]["closed_days"] += ["2001-01-01"] * 9
    floor = check(audit_runs(rows), "floor")
    assert floor["verdict"] == "fail"
    assert "can spot a fault" in floor["sentence"] and "None of" not in floor["sentence"]
    assert "DUPLICATE" in floor["sentence"]


def test_floor_fails_tasks_that_an_exact_comparison_solves(test_split):
    solved = [task for task in test_split if match_exactly(task["fields"]) == task["label"]]
    floor = check(audit_runs(solved), "floor")
    assert floor["verdict"] == "fail"
    assert "naive, which knows none of the rules, nearly solves" in floor["sentence"]


def test_a_few_lucky_tasks_are_no_shortcut(test_split):
    solved = [task for task in test_split if match_exactly(task["fields"]) == task["label"]]
    result = audit_runs(solved[:5])
    assert result["passed"]
    assert any("from luck" in one["sentence"] for one in check(result, "floor")["findings"])


@pytest.mark.parametrize(("gained", "verdict"), [(5, "not measured"), (15, "warn")])
def test_a_class_of_an_unclear_margin_must_stand_out_among_ten(gained, verdict):
    tasks, a = from_confusion(
        {"DUPLICATE": {"DUPLICATE": 30}, "MATCH": {"ESCALATE": 60, "MATCH": 140}}
    )
    # The two are unsure of equally many clean tasks, but of other ones.
    unsure = tasks[:gained] + tasks[-60:]
    b = {task["id"]: "ESCALATE" if task in unsure else task["label"] for task in tasks}
    result = audit_runs(tasks, [a, b])
    assert result["comparisons"][0]["margins"]["skill"]["ci"][0] < 0
    assert check(result, "one_class")["verdict"] == verdict


def test_one_runs_rows_are_not_taken_for_runs():
    with pytest.raises(InputError, match=r"pass \[rows\]"):
        audit_runs(TASKS, TASKS)


def test_rare_exceptions_do_not_make_a_shortcut_look_like_a_solution(test_split):
    clean = [t for t in test_split if match_exactly(t["fields"]) == t["label"] == "MATCH"]
    missed = next(task for task in test_split if task["label"] == "PARTIAL_MATCH")
    assert audit_runs([*clean, missed], exception_rate=0.02)["passed"]


def test_floor_fails_labels_that_the_rules_do_not_give(dataset):
    rows = list(read_tasks(dataset))
    next(t for t in rows if (t["split"], t["label"]) == ("test", "MATCH"))["label"] = "DUPLICATE"
    floor = check(audit(dataset, rows=rows), "floor")
    assert floor["verdict"] == "fail"
    assert "disagrees with 1 of 200" in floor["sentence"]


def test_gaming_fails_recall_that_is_bought_with_false_flags():
    careful = answering(TASKS, lambda at, task: "MATCH" if at < 20 else task["label"])
    eager = answering(TASKS, lambda at, t: "DUPLICATE" if at % 6 == 1 else t["label"])
    gaming = check(audit_runs(TASKS, {"careful": careful, "eager": eager}), "gaming")
    assert (gaming["verdict"], gaming["context"][-1]["verdict"]) == ("pass", "fail")
    gaming = check(audit_runs(TASKS, {"eager": eager, "careful": careful}), "gaming")
    assert gaming["verdict"] == "fail"
    assert gaming["sentence"].startswith("In severity weighted recall, eager minus careful is +")


@pytest.mark.parametrize("answer", ["AMOUNT_MISMATCH", "ESCALATE"])
def test_gaming_fails_a_lone_run_that_flags_everything(answer):
    run = answering(TASKS, lambda *_: answer)
    assert check(audit_runs(TASKS, [run]), "gaming")["verdict"] == "fail"


@pytest.mark.parametrize(
    ("prompt", "names_leak", "verdict", "words"),
    [
        ("names-only", False, "fail", "does not fully define"),
        (None, False, "warn", "do not show"),
        ("default", True, "fail", "Train holds"),
        ("default", False, "warn", "or none, are in train"),
    ],
)
def test_one_class_that_carries_the_margin(
    dataset, test_split, tmp_path, prompt, names_leak, verdict, words
):
    label = "BENEFICIARY_MISMATCH"
    blind = answering(test_split, lambda _, t: "MATCH" if t["label"] == label else t["label"])
    record = {"prompt": prompt and prompt_record("wire", prompt)}
    runs = [
        write_run(tmp_path / "a", escalating(test_split, 0.02), **record),
        write_run(tmp_path / "b", blind, **record),
    ]
    rows = list(read_tasks(dataset))
    if names_leak:
        rows += [{**t, "id": f"c{t['id']}", "split": "train"} for t in test_split]
    judged = check(audit(dataset, runs, rows), "one_class")
    (found,) = [
        one for one in judged["findings"] + judged["context"] if "a minus b" in one["sentence"]
    ]
    assert (found["verdict"], found["carried_by"]) == (verdict, label)
    assert words in found["sentence"]


@pytest.mark.parametrize(("version", "verdict"), [(1, "fail"), (2, "warn")])
def test_a_gain_in_a_class_that_an_old_prompt_defines_in_part(tmp_path, version, verdict):
    """Version 1 of the default prompt does not say that a rate of zero is impossible."""
    label = "FIELD_CORRUPTION"
    tasks = [task | {"decided_by": ["corrupt_rate"] * (task["label"] == label)} for task in TASKS]
    prompt = next(
        one.record()
        for one in our_prompts(kind_named("pair"), DEFAULT_COSTS)
        if (one.name, one.view, one.version) == ("default", "wire", version)
    )
    blind = answering(tasks, lambda _, t: "ESCALATE" if t["label"] == label else t["label"])
    runs = [
        write_run(tmp_path / "a", escalating(tasks, 0), prompt=prompt),
        write_run(tmp_path / "b", blind, prompt=prompt),
    ]
    (found,) = check(audit_runs(tasks, runs), "one_class")["findings"]
    assert (found["verdict"], found["prompt_defines_it"]) == (verdict, version == 2)
    assert ("rate of zero" in found["sentence"]) == (version == 1)

    # On tasks that the omitted rule does not decide, version 1 is complete.
    (found,) = check(audit_runs(TASKS, runs), "one_class")["findings"]
    assert (found["verdict"], found["prompt_defines_it"]) == ("warn", True)


@pytest.mark.parametrize(
    ("tuned", "base", "verdict"),
    [
        ([0.05, 0.2, 0.45], [0.28, 0.3, 0.32], "fail"),
        ([0.05, 0.2, 0.45], [0.3], "fail"),
        ([0.1, 0.2], [0.3, 0.31], "warn"),
        ([0.1, 0.11, 0.12], [0.5], "warn"),
        ([0.1, 0.11, 0.12], [0.5, 0.51, 0.52], "pass"),
        ([0.1, 0.1, 0.1], [0.105, 0.105, 0.105], "warn"),
        ([0.01, 0.02, 0.03], [0.1, 0.15, 0.9], "warn"),
        ([0.1], [0.9], "not measured"),
    ],
)
def test_seed_variance(tmp_path, tuned, base, verdict):
    runs = [
        write_run(
            tmp_path / f"{group}{seed}", escalating(TASKS, x, seed), group=group, train_seed=seed
        )
        for group, shares in (("tuned", tuned), ("base", base))
        for seed, x in enumerate(shares)
    ]
    assert check(audit_runs(TASKS, runs), "seed_variance")["verdict"] == verdict


def test_repeats_of_one_seed_are_not_seeds(tmp_path):
    runs = [write_run(tmp_path / name, TASKS, group="g", train_seed=1) for name in "ab"]
    assert check(audit_runs(TASKS, runs), "seed_variance")["verdict"] == "not measured"


def test_published_seed_spread(shared):
    cases = json.loads((shared / "scoring-cases.json").read_text(encoding="utf-8"))
    case = cases["four_training_seeds"]
    spread = seed_spread([case["severity_weighted_recall"], []], case["margin"])
    assert spread["sd"]["value"] == pytest.approx(case["sd"], abs=5e-5)
    assert spread["sd_over_margin"] == pytest.approx(case["sd_over_margin"], abs=5e-3)


def test_the_t_table_agrees_with_scipy():
    assert stats.t.ppf(0.975, range(1, 10)) == pytest.approx(T95, abs=6e-4)


@pytest.mark.parametrize(
    ("other", "verdict"),
    [
        (SETTINGS | {"temperature": 0.0}, "pass"),
        (SETTINGS | {"prompt": prompt_record("wire", "names-only")}, "fail"),
        (SETTINGS | {"prompt": prompt_record() | {"sha256": "f" * 64}}, "fail"),
        (SETTINGS | {"view": "fields"}, "fail"),
        (SETTINGS | {"samples": 5}, "fail"),
        (SETTINGS | {"temperature": None}, "fail"),
        (SETTINGS | {"max_tokens": 1024}, "fail"),
        (SETTINGS | {"extra_body": {"top_k": 1}}, "warn"),
        (SETTINGS | {"adapted": ["no_system_message"]}, "warn"),
        (SETTINGS | {"adapted": ["max_completion_tokens"]}, "pass"),
        ({"view": "wire"}, "warn"),
        ({}, "not measured"),
    ],
)
def test_matched_conditions(tmp_path, other, verdict):
    tasks = TASKS[:10]
    runs = [write_run(tmp_path / "a", tasks, **SETTINGS), write_run(tmp_path / "b", tasks, **other)]
    assert check(audit_runs(tasks, runs), "matched_conditions")["verdict"] == verdict
