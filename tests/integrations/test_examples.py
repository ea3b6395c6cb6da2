import runpy
import sys
from argparse import Namespace
from pathlib import Path

import pytest

import reconbench

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_matcher_example_prints_its_scores(dataset, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["own_matcher.py", str(dataset)])
    runpy.run_path(str(EXAMPLES / "own_matcher.py"), run_name="__main__")
    lines = {line.split()[0]: line for line in capsys.readouterr().out.splitlines()}
    assert "n = 200" in lines["accuracy"] and 0 < float(lines["skill"].split()[1]) < 1


def test_the_curriculum_widens_from_the_easiest_quarter_to_all():
    curriculum = runpy.run_path(str(EXAMPLES / "grpo_curriculum.py"))["curriculum"]
    difficulties = [at * 37 % 100 for at in range(100)]
    seen = [difficulties[at] for at in curriculum(difficulties, 4000, seed=1)]
    stages = [seen[start : start + 1000] for start in range(0, 4000, 1000)]
    assert [(min(one), max(one)) for one in stages] == [(0, 24), (0, 49), (0, 74), (0, 99)]


class ByteTokenizer:
    eos_token = "$"

    def apply_chat_template(self, turns, **options):
        return "".join(turn["content"] for turn in turns)

    def encode(self, text, **options):
        return list(text.encode())


def test_the_fine_tune_refuses_to_cut_an_example_short(dataset):
    example = runpy.run_path(str(EXAMPLES / "finetune_lora.py"))
    tasks = reconbench.load(dataset, "validation")
    arguments = (tasks, ByteTokenizer(), Namespace(view="wire", prompt="default"))
    encoded = example["encode"](*arguments, 10**6)
    longest = max(encoded, key=lambda one: len(one["prompt"]))
    enough = len(longest["prompt"]) + example["MAX_ANSWER_TOKENS"]
    assert example["encode"](*arguments, enough) == encoded
    with pytest.raises(reconbench.InputError, match=f"1 of 40 examples, such as {longest['id']}"):
        example["encode"](*arguments, enough - 1)


@pytest.mark.parametrize(
    ("prompt", "end"), [("label-only", '"}$'), ("default", '", "confidence": 1.0}$')]
)
def test_the_fine_tune_begins_the_reply_and_teaches_the_rest(dataset, prompt, end):
    encode = runpy.run_path(str(EXAMPLES / "finetune_lora.py"))["encode"]
    task = reconbench.load(dataset, "validation")[0]
    (example,) = encode([task], ByteTokenizer(), Namespace(view="wire", prompt=prompt), 10**6)
    assert bytes(example["prompt"]).endswith(b'{"label": "')
    assert bytes(example["answer"]).decode() == task["label"] + end
