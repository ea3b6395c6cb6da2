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
    assert "n = 200" in lines["accuracy"] and 0.3 < float(lines["accuracy"].split()[1]) < 1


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
