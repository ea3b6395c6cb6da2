import json
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn import calibration, metrics

from reconbench import InputError, compare, score
from reconbench.kinds.pair.metrics import precision_interval
from reconbench.taxonomy import ESCALATE, LABELS, MATCH
from tests.scoring.cases import figures_in, from_confusion, labelled, noisy, values, write_run

TASKS = labelled(600)
ROWS = noisy(TASKS, 0.3)
TRUTH = np.array([task["label"] for task in TASKS])
SAID = np.array([row["label"] for row in ROWS])


@pytest.fixture(scope="module")
def result():
    return score(TASKS, ROWS)


def test_published_figures():
    cases = json.loads(
        (Path(__file__).parents[1] / "cases/scoring-cases.json").read_text(encoding="utf-8")
    )
    tasks, answers = from_confusion(cases["fine_tune"]["confusion"])
    runs = [
        (answers, cases["fine_tune"]["expected"] | cases["fine_tune"]["under_our_default_costs"])
    ]
    for answer, expected in cases["constant_policies_on_the_same_tasks"].items():
        runs.append((dict.fromkeys(answers, answer), expected))
    for predictions, expected in runs:
        got = values(score(tasks, predictions))
        assert {name: got[name] for name in expected} == approx(expected, abs=6e-5)


def test_quality_agrees_with_scikit_learn(result):
    flags = metrics.precision_recall_fscore_support(TRUTH != MATCH, SAID != MATCH, average="binary")
    got = values(result)
    assert got["accuracy"] == approx(metrics.accuracy_score(TRUTH, SAID))
    assert got["macro_f1"] == approx(metrics.f1_score(TRUTH, SAID, labels=LABELS, average="macro"))
    assert (got["flag_precision"], got["flag_recall"], got["flag_f1"]) == approx(flags[:3])
    matrix = metrics.confusion_matrix(TRUTH, SAID, labels=[*LABELS, ESCALATE])[:10]
    assert [list(row.values())[:11] for row in result["confusion"].values()] == matrix.tolist()


def test_calibration_agrees_with_scikit_learn(result):
    kept = SAID != ESCALATE
    right, stated = (TRUTH == SAID)[kept], np.array([row["confidence"] for row in ROWS])[kept]
    accuracy, confidence = calibration.calibration_curve(right, stated, n_bins=10)
    sizes = [one["accuracy"]["n"] for one in result["reliability"]]
    assert [one["accuracy"]["value"] for one in result["reliability"]] == approx(accuracy)
    assert [one["confidence"]["value"] for one in result["reliability"]] == approx(confidence)
    assert values(result)["brier"] == approx(metrics.brier_score_loss(right, stated))
    assert values(result)["ece"] == approx(np.average(abs(accuracy - confidence), weights=sizes))
    assert result["metrics"]["ece"]["n"] == kept.sum()
    assert result["settings"]["bins"] == 10
    assert "ece" in result["slices"]["class"][MATCH]
    assert values(score(TASKS, ROWS, bins=1))["ece"] == approx(abs(right.mean() - stated.mean()))


def test_intervals_agree_with_scipy(result):
    wilson = stats.binomtest(int((TRUTH == SAID).sum()), 600).proportion_ci(method="wilson")
    assert result["metrics"]["accuracy"]["ci"] == approx(list(wilson))

    def f1(truth, said, axis):
        return 2 * (truth * said).sum(axis) / (truth.sum(axis) + said.sum(axis))

    data = ((TRUTH != MATCH) * 1, (SAID != MATCH) * 1)
    theirs = stats.bootstrap(data, f1, paired=True, method="percentile", rng=1)
    assert result["metrics"]["flag_f1"]["ci"] == approx(list(theirs.confidence_interval), abs=0.005)


def test_every_figure_has_its_n_and_an_interval_that_holds_it(result):
    figures = [one for one in figures_in(result) if one["value"] is not None]
    assert len(figures) > 100
    assert all(one["n"] > 0 and one["ci"][0] <= one["value"] <= one["ci"][1] for one in figures)
    json.dumps(result, allow_nan=False)


def test_the_seed_fixes_the_intervals_and_the_order_of_predictions_is_nothing(result):
    assert score(TASKS, ROWS[::-1]) == result
    assert score(TASKS, ROWS, seed=1)["metrics"]["skill"]["ci"] != result["metrics"]["skill"]["ci"]


def test_abstentions_stay_in_the_denominator():
    tasks, answers = from_confusion({MATCH: {MATCH: 720, "DUPLICATE": 80, ESCALATE: 120, None: 80}})
    got = values(score(tasks, answers))
    assert (got["coverage"], got["answered_accuracy"], got["accuracy"]) == (0.8, 0.9, 0.72)
    assert got["parse_rate"] == 0.92


@pytest.mark.parametrize("row", [None, {"output": "Hmm."}, {"label": None}, {"label": "BANANA"}])
def test_no_answer_is_never_a_catch_and_costs_a_review(row):
    tasks = [{"id": "a", "label": "AMOUNT_MISMATCH"}]
    got = values(score(tasks, {} if row is None else {"a": row}))
    assert (got["severity_weighted_recall"], got["flag_recall"], got["parse_rate"]) == (0, 0, 0)
    assert (got["operational_cost"], got["flag_precision"]) == (1, None)


def test_only_a_high_exception_is_caught_by_any_flag():
    case = from_confusion({"AMOUNT_MISMATCH": {ESCALATE: 1}, "PARTIAL_MATCH": {"DUPLICATE": 1}})
    assert values(score(*case))["severity_weighted_recall"] == approx(1 / 1.5)


def test_each_cost_can_be_set():
    case = from_confusion(
        {MATCH: {"DUPLICATE": 1, ESCALATE: 1}, "PARTIAL_MATCH": {MATCH: 1, "DUPLICATE": 1}}
    )
    assert values(score(*case))["operational_cost"] == (2 + 1 + 10 + 2) / 4
    costs = {"review": 1, "false_flag": 10, "wrong_type": 100, "miss": 2000}
    assert values(score(*case, costs=costs))["operational_cost"] == 1111 / 4


@pytest.mark.parametrize("options", [{}, {"exception_rate": 0.02}, {"costs": {"review": 9}}])
def test_no_constant_has_skill_and_the_best_has_none(options):
    tasks = TASKS[:100]
    skills = [
        score(tasks, {task["id"]: answer for task in tasks}, **options)["metrics"]["skill"]
        for answer in (*LABELS, ESCALATE)
    ]
    assert max(skill["value"] for skill in skills) == max(one["ci"][1] for one in skills) == 0


def test_reweighting_is_like_having_that_rate():
    faulty = {"AMOUNT_MISMATCH": {"AMOUNT_MISMATCH": 16, MATCH: 4}}
    reweighted = score(
        *from_confusion(faulty | {MATCH: {MATCH: 18, "DUPLICATE": 2}}), exception_rate=0.02
    )
    real = score(*from_confusion(faulty | {MATCH: {MATCH: 882, "DUPLICATE": 98}}))
    assert values(reweighted) == approx(values(real))
    assert reweighted["best_constant"]["answer"] == MATCH
    assert reweighted["metrics"]["accuracy"]["n"] == 40
    assert reweighted["metrics"]["accuracy"]["ci"][0] < real["metrics"]["accuracy"]["ci"][0]
    assert reweighted["metrics"]["flag_recall"] == real["metrics"]["flag_recall"]


def test_reweighting_claims_no_certainty_from_a_perfect_run():
    perfect = from_confusion({"DUPLICATE": {"DUPLICATE": 100}, MATCH: {MATCH: 100}})
    got = score(*perfect, exception_rate=0.02)["metrics"]
    effective = 1 / (0.02**2 / 100 + 0.98**2 / 100)
    assert got["accuracy"]["ci"] == approx(
        [effective / (effective + stats.norm.ppf(0.975) ** 2), 1]
    )
    false_flags = stats.binomtest(0, 100).proportion_ci(method="wilson").high
    least = 0.02 / (0.02 + 0.98 * false_flags)
    assert got["flag_precision"] == {"value": 1, "n": 100, "ci": approx([least, 1], abs=0.001)}


@pytest.mark.parametrize("false_flag_rate", [0.005, 0.05, 0.5])
def test_reweighted_precision_holds_the_true_value_about_95_times_in_100(false_flag_rate):
    true = 0.02 * 0.9 / (0.02 * 0.9 + 0.98 * false_flag_rate)
    exception = np.arange(200) < 100
    weights, chances = np.where(exception, 0.02, 0.98), np.where(exception, 0.9, false_flag_rate)
    draws = np.random.default_rng(0).random((500, 200)) < chances
    intervals = [precision_interval(flagged, exception, weights) for flagged in draws]
    assert 0.9 <= np.mean([low <= true <= high for low, high in intervals]) <= 0.98


def test_a_server_that_failed_is_not_taken_for_a_silent_model():
    failed, answered = {"error": "HTTP 500"}, {"output": "MATCH", "error": None}
    rows = [
        {"id": "t0", "label": None, "requests": [failed]},
        {"id": "t1", "label": MATCH, "requests": [failed, answered]},
        {"id": "t2", "label": None, "requests": [{"output": "Hmm.", "error": None}]},
    ]
    (warning,) = score(TASKS[:3], rows)["warnings"]
    assert warning.startswith("1 of 3 tasks have no answer in predictions because")
    assert warning.endswith("HTTP 500")


def wrong_on(count, n=1000):
    return from_confusion({MATCH: {"DUPLICATE": count, MATCH: n - count}})[1]


@pytest.mark.parametrize(("errors", "expected"), [(20, 0.8), (10, 0.4)])
def test_error_relative_to_a_baseline(errors, expected):
    tasks, _ = from_confusion({MATCH: {MATCH: 1000}})
    got = score(tasks, wrong_on(errors), baseline=wrong_on(25))
    assert got["baseline"]["baseline_error"]["value"] == 0.025
    assert got["baseline"]["error"]["value"] == errors / 1000
    assert values(got)["relative_error"] == approx(expected)


def test_a_ratio_to_zero_is_null():
    tasks, perfect = from_confusion({MATCH: {MATCH: 1000}})
    got = score(tasks, wrong_on(5), baseline=perfect)["metrics"]
    assert got["relative_error"] == got["skill"] == {"value": None, "n": 1000, "ci": None}


def test_the_average_across_slices_leaves_out_a_perfect_baseline_slice():
    def run(clean, duplicate, partial):
        wrong = {MATCH: clean, "DUPLICATE": duplicate, "PARTIAL_MATCH": partial}
        return from_confusion({key: {ESCALATE: n, key: 20 - n} for key, n in wrong.items()})

    got = score(*run(1, 6, 3), baseline=run(10, 4, 0)[1])["baseline"]
    assert got["mean_relative_error"]["class"]["value"] == approx((0.1 + 1.5) / 2)
    assert got["slices_left_out"]["class"] == ["PARTIAL_MATCH"]


def test_risk_falls_as_unsure_answers_are_dropped():
    tasks, _ = from_confusion({MATCH: {MATCH: 5}})
    answers = [(MATCH, 0.9), (MATCH, 0.9), ("DUPLICATE", 0.6), (MATCH, None), (ESCALATE, 1)]
    rows = [{"id": f"t{i}", "label": a, "confidence": c} for i, (a, c) in enumerate(answers)]
    curve = [
        (one["threshold"], one["coverage"]["value"], one["risk"]["value"])
        for one in score(tasks, rows)["risk_coverage"]
    ]
    assert curve == [(0.9, 0.4, 0), (0.6, 0.6, 1 / 3), (None, 0.8, 0.25)]


def test_twins_are_resampled_together():
    tasks = [
        {"id": str(i), "label": "DUPLICATE" if i % 2 else MATCH, "twin": str(i ^ 1)}
        for i in range(400)
    ]

    def width(is_right):
        answers = {one["id"]: one["label"] for one in tasks if is_right(int(one["id"]))}
        low, high = score(tasks, answers, baseline=None)["metrics"]["operational_cost"]["ci"]
        return high - low

    # Each pair costs 1, so no draw of whole pairs differs from another.
    assert width(lambda i: i % 2) == 0
    # Twins that fail together tell as much as 200 tasks do; 400 would give 0.098.
    assert width(lambda i: i < 200) == pytest.approx(2 * 1.96 * 0.5 / 200**0.5, rel=0.1)


def test_numpy_values_are_options_like_any_other():
    tasks = labelled(40)
    options = {"exception_rate": np.float32(0.25), "bins": np.int64(5), "seed": np.uint8(3)}
    result = score(tasks, noisy(tasks, 0.3), costs={"miss": np.int32(30)}, **options)
    plain = {"exception_rate": 0.25, "bins": 5, "seed": 3, "costs": {"miss": 30}}
    assert json.dumps(result) == json.dumps(score(tasks, noisy(tasks, 0.3), **plain))


def test_a_pair_counts_when_both_twins_are_right():
    tasks = [
        {"id": str(i), "label": "DUPLICATE" if i % 2 else MATCH, "twin": str(i ^ 1)}
        for i in range(8)
    ]
    got = score(tasks, {"1": "DUPLICATE"} | {str(i): MATCH for i in range(8) if i != 1})
    assert (values(got)["accuracy"], values(got)["pair_accuracy"]) == (5 / 8, 1 / 4)
    assert got["metrics"]["pair_accuracy"]["n"] == 4


def test_slices_follow_the_columns(result):
    assert list(result["slices"]) == ["class"]
    assert "no difficulty column" in result["absent"]["slices by difficulty"]
    tasks = [{"id": str(d), "label": MATCH, "difficulty": d} for d in (0, 0.2, 0.6, 0.8, 1)]
    bands = score(tasks, {})["slices"]["difficulty"]
    sizes = {band: figures["accuracy"]["n"] for band, figures in bands.items()}
    assert sizes == {"0.0-0.2": 1, "0.2-0.4": 1, "0.6-0.8": 1, "0.8-1.0": 2}


def test_money_comes_only_from_given_prices(tmp_path):
    request = {"prompt_tokens": 1000, "completion_tokens": 10, "latency_s": 1.5}
    rows = [{**task, "requests": [request, request]} for task in TASKS[:4]]
    prices = {"input_per_million": "0.1", "output_per_million": "2"}
    usage = score(TASKS[:4], write_run(tmp_path / "a", rows, prices=prices))["usage"]
    assert usage["latency_s"]["value"] == 3
    assert usage["money_per_1000_tasks"]["value"] == approx(0.24)
    assert usage["money_total"] == "0.00096"
    assert "money_total" not in score(TASKS[:4], write_run(tmp_path / "b", rows))["usage"]


@pytest.mark.parametrize(
    "options",
    [
        {"costs": {"mis": 1}},
        {"costs": {"miss": -1}},
        {"costs": {"miss": float("nan")}},
        {"exception_rate": 2},
        {"exception_rate": 0},
        {"bins": 0},
        {"seed": -1},
        {"baseline": "nieve"},
        {"baseline": "naive"},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        score(TASKS, ROWS, **options)


def test_a_subset_is_warned_of_unless_it_is_the_first_tasks(tmp_path):
    def run_on(name, rows):
        return write_run(tmp_path / name, rows, ids=[row["id"] for row in rows])

    first = run_on("first", ROWS[:100][::-1])
    picked = run_on(
        "picked", [row for row, right in zip(ROWS, SAID == TRUTH, strict=True) if right]
    )
    assert score(TASKS, first)["warnings"] == []
    for result in (score(TASKS, picked), compare(TASKS, first, picked)):
        [warning] = result["warnings"]
        assert warning.startswith("picked is scored on") and "not the first" in warning


def test_a_reply_that_was_cut_off_is_not_scored_on_a_label_that_it_mentions():
    musing = "The first rule is MISSING_MESSAGE, so I have to look for the"
    replies = {
        "a": (musing, "length"),
        "b": (musing, "stop"),
        "c": ('{"label": "MISSING_MESSAGE", "conf', "max_tokens"),
    }
    tasks = [{"id": key, "label": "MISSING_MESSAGE"} for key in replies]
    rows = [
        {"id": key, "output": text, "requests": [{"output": text, "finish_reason": reason}]}
        for key, (text, reason) in replies.items()
    ]
    result = score(tasks, rows)
    assert result["confusion"]["MISSING_MESSAGE"]["NO_ANSWER"] == 1
    assert result["warnings"][0].startswith("2 of 3 tasks")


def test_reasoning_and_cached_tokens_are_reported():
    request = {"prompt_tokens": 900, "cached_tokens": 600, "reasoning_tokens": np.int64(40)}
    usage = score(TASKS[:2], [row | {"requests": [request] * 2} for row in ROWS[:2]])["usage"]
    assert (usage["cached_tokens"]["value"], usage["reasoning_tokens"]["value"]) == (1200, 80)


@pytest.mark.parametrize(
    "wrong",
    [
        *({"tasks": one} for one in (None, 7, b"tasks", {"id": "a"})),
        *({"predictions": one} for one in (None, 7, b"run", [7])),
        *({"baseline": one} for one in (7, True, np.arange(3))),
        *({"split": one} for one in (7, ["test"])),
        *({"costs": one} for one in ([1], {"miss": "5"}, {"miss": 10**400}, {7: 1})),
        *({"seed": one} for one in ("0", 1.5, None)),
    ],
)
def test_a_wrong_type_is_bad_input(wrong):
    with pytest.raises(InputError):
        score(**{"tasks": TASKS[:4], "predictions": ROWS[:4]} | wrong)


def test_a_data_frame_is_rows():
    pandas = pytest.importorskip("pandas")
    rows = [{"id": "t0", "label": None}, *ROWS[1:20]]
    assert score(TASKS[:20], pandas.DataFrame(rows)) == score(TASKS[:20], rows)
