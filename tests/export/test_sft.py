import json

import pytest

import reconbench
from reconbench import InputError, export_dataset, measure_contamination
from reconbench.prompts import messages, parse_answer
from reconbench.verifier import judge


def rows_of(path):
    return [json.loads(line) for line in path.read_text("ascii").splitlines()]


def test_train_and_validation_get_a_file_each_and_test_stays_out(dataset, tmp_path):
    export_dataset(dataset, tmp_path, format="sft", jobs=1)
    names = sorted(file.name for file in tmp_path.iterdir())
    assert names == ["export.json", "train.jsonl", "validation.jsonl"]
    tasks = reconbench.load(dataset, "train")
    for row, task in zip(rows_of(tmp_path / "train.jsonl"), tasks, strict=True):
        answer = {"role": "assistant", "content": json.dumps({"label": task["label"]})}
        assert row == {"id": task["id"], "messages": [*messages(task), answer]}
    assert measure_contamination(tmp_path, dataset, split="test", jobs=1)["leaks"] == 0


def test_a_rationale_is_the_verifiers_evidence_and_states_no_confidence(dataset, tmp_path):
    options = {"splits": ["test"], "view": "fields", "rationale": True}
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
