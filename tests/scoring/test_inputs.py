import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

import reconbench
from reconbench import InputError, score
from reconbench.cli import main
from reconbench.storage.tasks import read_tasks, split_sha256
from tests.scoring.cases import labelled, noisy, values, write_rows, write_run

TASKS = labelled(20)


def cli(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def answers(dataset, split="test"):
    return [{"id": task["id"], "label": task["label"]} for task in read_tasks(dataset, split)]


@pytest.mark.parametrize(
    "row",
    [
        {"id": "7", "label": "AMOUNT_MISMATCH", "confidence": 0.9},
        {"id": 7, "label": " amount mismatch ", "confidence": "0.9"},
        {"ID": " 7 ", "Label": "Amount-Mismatch", "Confidence": "90%"},
        {"id": "7", "label": "AMOUNT_MISMATCH", "confidence": "0,9", "output": "MATCH"},
        {"id": "7", "output": '```json\n{"label": "AMOUNT_MISMATCH", "confidence": 0.9}\n```'},
        {"id": "7", "label": None, "output": "AMOUNT_MISMATCH", "confidence": 0.9},
    ],
)
def test_spellings_of_one_prediction(tmp_path, row):
    file = tmp_path / "p.jsonl"
    file.write_bytes(f"\ufeff\r\n{json.dumps(row)}\r\n\r\n".encode())
    got = values(score([{"id": "7", "label": "AMOUNT_MISMATCH"}], file))
    assert (got["accuracy"], got["brier"]) == (1, pytest.approx(0.01))


def test_a_run_that_found_no_answer_is_not_parsed_again():
    row = {"id": "t1", "label": None, "output": "MATCH", "requests": [{}]}
    assert values(score(TASKS[1:2], [row]))["parse_rate"] == 0


def test_strict_and_lenient_parsing_are_both_reported():
    outputs = ['{"label": "MATCH"}', "It is a MATCH.", "No idea.", "MATCH or DUPLICATE"]
    got = values(score(TASKS[:4], [{"id": f"t{i}", "output": x} for i, x in enumerate(outputs)]))
    assert (got["parse_rate"], got["strict_parse_rate"]) == (0.5, 0.25)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"id": "t0", "label": "MATCH"}, "line 2: duplicate ids: t0"),
        ({"id": "stranger", "label": "MATCH"}, "unknown ids.*stranger"),
        ({"label": "MATCH"}, 'line 2: "id"'),
        ({"id": "t1", "prediction": "MATCH"}, "line 2: t1 has neither"),
        ({"id": "t1", "label": "MATCH", "confidence": 90}, "line 2.*from 0 to 1, not 90"),
        ({"id": "t1", "label": "MATCH", "confidence": float("nan")}, "line 2.*from 0 to 1"),
        ({"id": "t1", "output": ["MATCH"]}, "line 2.*as text"),
        ({"id": "t1", "label": "MATCH", "requests": [{"latency_s": "1"}]}, "line 2.*latency_s"),
        ({"id": "t1", "label": "MATCH", "format_version": 2}, "upgrade reconbench"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        score(TASKS, write_rows(tmp_path / "p.jsonl", [TASKS[0], row]))


def test_duplicate_tasks_are_named():
    with pytest.raises(InputError, match="duplicate task ids: t3"):
        score([*TASKS, TASKS[3]], {})


def test_missing_and_unknown_answers_are_pointed_out():
    first, second, _ = score(TASKS, {"t0": "BANANA"})["warnings"]
    assert "19 of 20" in first
    assert "BANANA" in second


def test_a_limited_run_is_scored_on_the_ids_it_records(tmp_path):
    run = write_run(tmp_path / "run", TASKS[:4], ids=[task["id"] for task in TASKS[:5]])
    for source in (run, run / "predictions.jsonl"):
        result = score(TASKS, source)
        assert (result["subset"], result["n"], values(result)["accuracy"]) == (True, 5, 0.8)
    assert "a subset: 5 of 20" in cli("score", write_rows(tmp_path / "t.jsonl", TASKS), run).stdout
    with pytest.raises(InputError, match=r"outside the subset.*t3"):
        score(TASKS, write_run(tmp_path / "other", TASKS[:4], ids=["t0", "t1", "t2"]))


def test_a_run_on_other_tasks_is_refused(dataset, tmp_path):
    def run(**made_on):
        return write_run(tmp_path / "run", answers(dataset), dataset=made_on)

    right = run(split="test", sha256=split_sha256(dataset, "test"))
    assert values(score(dataset, right, baseline=None))["accuracy"] == 1
    assert values(score(write_rows(tmp_path / "t.jsonl", answers(dataset)), right))["accuracy"] == 1
    with pytest.raises(InputError, match="made on other tasks"):
        score(dataset, run(sha256="0" * 64))
    with pytest.raises(InputError, match="--split contrast"):
        score(dataset, run(split="contrast"))


def test_a_file_of_one_split_needs_no_option(dataset):
    result = score(dataset / "contrast-00000.jsonl", answers(dataset, "contrast"))
    assert (values(result)["pair_accuracy"], result["metrics"]["pair_accuracy"]["n"]) == (1, 50)
    assert "train split" in result["absent"]["baseline"]


def test_the_score_command(dataset, tmp_path):
    file = write_rows(tmp_path / "p.jsonl", noisy(answers(dataset), 0.2))
    result = json.loads(cli("score", dataset, file, "--json", "--cost", "miss=50").stdout)
    assert (result["baseline"]["name"], result["settings"]["costs"]["miss"]) == ("tfidf", 50)
    assert 0 < values(result)["relative_error"] < 1
    assert list(result["slices"]) == [
        "class",
        "ledger_format",
        "statement_format",
        "difficulty",
        "layout",
    ]
    shown = cli("score", dataset, file, "--baseline", "naive", "--exception-rate", "0.02").stdout
    for text in ("flag_precision", "10 equal bins", "a share of 0.02 are exceptions"):
        assert text in " ".join(shown.split())
    assert cli("score", dataset, file, "--cost", "miss").exit_code == 2
    assert cli("score", dataset, tmp_path / "none.jsonl").exit_code == 2


def test_the_compare_command(tmp_path):
    tasks = write_rows(tmp_path / "t.jsonl", TASKS)
    worse = write_rows(tmp_path / "b.jsonl", TASKS[:15])
    assert "+25.00 percentage points" in cli("compare", tasks, tasks, worse).stdout
    assert json.loads(cli("compare", tasks, tasks, worse, "--json").stdout)["mcnemar"]["b"] == 5


def test_scoring_works_without_scikit_learn(dataset):
    program = (
        "import sys; sys.modules.update(sklearn=None, scipy=None, lxml=None); import reconbench; "
        "print(reconbench.score(sys.argv[1], {})['absent']['baseline'])"
    )
    done = subprocess.run([sys.executable, "-c", program, dataset], capture_output=True, text=True)
    assert '".[audit]"' in done.stdout, done.stderr


def test_lazy_tasks_can_be_scored():
    tasks = reconbench.tasks(seed=7, split="validation")[:10]
    assert values(score(tasks, tasks))["accuracy"] == 1
