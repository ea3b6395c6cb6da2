import json

import pytest

import reconbench
from reconbench import InputError, export_dataset, measure_contamination, messages
from reconbench.export.lengths import estimate_tokens
from reconbench.kinds.pair.replies import parse_answer
from reconbench.verifier import judge
from tests.dataset.helpers import cli


def rows_of(path):
    return [json.loads(line) for line in path.read_text("ascii").splitlines()]


def test_train_and_validation_get_a_file_each_and_test_stays_out(dataset, tmp_path):
    export_dataset(dataset, tmp_path, format="sft", jobs=1)
    names = sorted(file.name for file in tmp_path.iterdir())
    assert names == [".reconbench.sha256", "export.json", "train.jsonl", "validation.jsonl"]
    tasks = reconbench.load(dataset, "train")
    for row, task in zip(rows_of(tmp_path / "train.jsonl"), tasks, strict=True):
        answer = {
            "role": "assistant",
            "content": json.dumps({"label": task["label"], "confidence": 1.0}),
        }
        assert row == {"id": task["id"], "messages": [*messages(task), answer]}
    assert measure_contamination(tmp_path, dataset, split="test", jobs=1)["leaks"] == 0


def test_a_rationale_holds_the_verifiers_evidence(dataset, tmp_path):
    options = {"splits": ["test"], "view": "fields", "prompt": "rationale"}
    export_dataset(dataset, tmp_path, format="sft", jobs=1, **options)
    tasks = reconbench.load(dataset, "test")
    for row, task in zip(rows_of(tmp_path / "test.jsonl"), tasks, strict=True):
        reply = row["messages"][-1]["content"]
        answer = parse_answer(reply)
        assert (answer.label, answer.confidence, answer.strict) == (task["label"], None, True)
        assert list(json.loads(reply)) == ["rationale", "label"]
        evidence = judge(task["fields"], task["policy"]).evidence[0]
        assert evidence.detail in json.loads(reply)["rationale"]
    assert len(measure_contamination(tmp_path, dataset, split="test", jobs=1)["exact"]) == 200


def test_the_three_forms_hold_the_same_prompts(tiny, tmp_path):
    rows = {}
    for form in ("sft", "prompt-completion", "grpo"):
        printed = cli("export", tiny, "--format", form, "--prompt=label-only", "--out", tmp_path)
        record = json.loads((tmp_path / "export.json").read_bytes())
        assert f"{record['max_length']}" in printed.stdout.replace(",", "")
        rows[form] = rows_of(tmp_path / "train.jsonl")
    for task, chat, apart, for_grpo in zip(
        reconbench.load(tiny, "train"), *rows.values(), strict=True
    ):
        assert chat["messages"] == apart["prompt"] + apart["completion"]
        assert json.loads(apart["completion"][0]["content"]) == {"label": task["label"]}
        known = {key: task[key] for key in ("id", "label", "difficulty")}
        assert task["label"] in for_grpo.pop("label_counts")
        assert for_grpo == {**known, "prompt": apart["prompt"]}


def test_the_length_to_set_holds_every_example_and_little_more(dataset, tmp_path):
    record = export_dataset(dataset, tmp_path, format="sft", rationale=True, jobs=1)
    chats = [
        row["messages"] for name in record["counts"] for row in rows_of(tmp_path / f"{name}.jsonl")
    ]
    longest = max(estimate_tokens("".join(turn["content"] for turn in chat)) for chat in chats)
    assert 1.1 * longest < record["max_length"] < 1.1 * longest + 128


def test_prompt_lengths_in_characters_and_in_a_tokenizers_tokens(tiny, tmp_path):
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "truncation": {
            "max_length": 8,
            "stride": 0,
            "strategy": "LongestFirst",
            "direction": "Right",
        },
        "pre_tokenizer": {"type": "WhitespaceSplit"},
        "model": {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"},
    }
    (tmp_path / "words").mkdir()
    (tmp_path / "words/tokenizer.json").write_text(json.dumps(tokenizer), encoding="utf-8")
    record = export_dataset(
        tiny, tmp_path / "out", format="sft", tokenizer=str(tmp_path / "words"), jobs=1
    )
    chats = map(messages, reconbench.load(tiny, "train"))
    prompts = [chat[0]["content"] + chat[1]["content"] for chat in chats]
    reported = record["prompt_lengths"]["views"]["wire"]["train"]
    for unit, sizes in [
        ("characters", sorted(map(len, prompts))),
        ("tokens", sorted(len(prompt.split()) for prompt in prompts)),
    ]:
        spread = {"min": sizes[0], "median": sizes[2], "p95": sizes[5], "max": sizes[5]}
        assert reported[unit] == {"n": 6, **spread}
    assert "tokenizer of words" in record["prompt_lengths"]["token_method"]
    with pytest.raises(InputError, match="can't load the tokenizer"):
        export_dataset(tiny, tmp_path / "out", format="sft", tokenizer=str(tmp_path))
