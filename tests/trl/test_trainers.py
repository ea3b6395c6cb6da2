"""TRL's real trainers, on a model with random weights. `make test-trl` installs TRL for them."""

import json
import re
import runpy
import sys
from pathlib import Path

import pytest

import reconbench
from tests.desk.agent import at_a_plain_desk, next_calls

trl = pytest.importorskip("trl", reason="TRL is too heavy for CI; run `make test-trl`")

ON_CPU = {"use_cpu": True, "bf16": False, "report_to": "none", "save_strategy": "no"}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """SmolLM2's tokenizer with Qwen3's chat template, whose tool calls TRL can read."""
    from transformers import AutoTokenizer, Qwen3Config, Qwen3ForCausalLM
    from trl.chat_template_utils import qwen3_chat_template

    folder = tmp_path_factory.mktemp("model")
    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    tokenizer.chat_template, tokenizer.model_max_length = qwen3_chat_template, 2**16
    tokenizer.save_pretrained(folder)
    config = Qwen3Config(
        vocab_size=len(tokenizer),
        max_position_embeddings=2**16,
        eos_token_id=tokenizer.eos_token_id,
        **dict.fromkeys(("hidden_size", "intermediate_size", "head_dim"), 8),
        **dict.fromkeys(("num_hidden_layers", "num_attention_heads", "num_key_value_heads"), 1),
    )
    Qwen3ForCausalLM(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A few tasks of each kind."""
    folder = tmp_path_factory.mktemp("tiny")
    sizes = {"train": 6, "validation": 0, "test": 0, "contrast": 0}
    reconbench.generate(folder / "pair", seed=7, sizes=sizes, jobs=1)
    recipe = {"kind": "period", "items": [20, 24], "sizes": {"train": 2}}
    reconbench.generate(folder / "period", seed=7, recipe=recipe, jobs=1)
    return folder


def exported(dataset, out, **options):
    from datasets import load_dataset

    record = reconbench.export_dataset(dataset, out, splits=["train"], jobs=1, **options)
    files = {"data_files": str(out / "train.jsonl"), "cache_dir": str(out / "cache")}
    return load_dataset("json", split="train", **files), record


def test_trl_tells_a_model_of_the_tools_what_we_tell_it():
    from transformers.utils import get_json_schema

    for ours in (schema["function"] for schema in reconbench.Desk.schemas):
        theirs = get_json_schema(getattr(reconbench.Desk(), ours["name"]))["function"]
        for one in theirs["parameters"]["properties"].values():
            one.pop("nullable", None)
        assert {"required": [], **theirs["parameters"]} == ours["parameters"]
        assert theirs["description"] == ours["description"]


def test_the_scripted_agent_earns_its_skill_through_environment_factory(model, tiny, tmp_path):
    class Scripted(trl.GRPOTrainer):
        """Only the sampling of tokens is replaced, and the loss, which is slow on a CPU."""

        def _generate_single_turn(self, prompt_ids, *_, **__):
            return [self.turn(ids) for ids in prompt_ids], None, None

        def turn(self, ids):
            said = self.processing_class.decode(ids)
            results = re.findall(r"<tool_response>\n(.*?)\n</tool_response>", said, re.S)
            calls = [] if results and results[-1].startswith("Finished") else next_calls(results)
            written = (json.dumps({"name": name, "arguments": given}) for name, given in calls)
            text = "\n".join(f"<tool_call>\n{call}\n</tool_call>" for call in written) or "Done."
            return self.processing_class.encode(text + self.processing_class.eos_token)

        def _calculate_rewards(self, *arguments):
            raise StopIteration(super()._calculate_rewards(*arguments))

    rows, _ = exported(tiny / "period", tmp_path, format="grpo", tools=True)
    sizes = {"num_generations": 2, "per_device_train_batch_size": 4, "max_completion_length": 2**15}
    trainer = Scripted(
        model=model,
        reward_funcs=reconbench.skill_reward,
        train_dataset=rows,
        environment_factory=reconbench.Desk,
        args=trl.GRPOConfig(str(tmp_path), shuffle_dataset=False, max_steps=1, **sizes, **ON_CPU),
    )
    trainer._get_per_token_logps_and_entropies = None
    with pytest.raises(StopIteration) as stopped:
        trainer.train()
    tasks = reconbench.load(tiny / "period", "train")
    answers = {task["id"]: at_a_plain_desk(task).answer for task in tasks}
    assert [desk.answer for desk in trainer.environments[::2]] == list(answers.values())
    skill = reconbench.score(tasks, answers, baseline=None)["metrics"]["skill"]["value"]
    assert float(stopped.value.value.mean()) == pytest.approx(skill, abs=1e-5)


@pytest.mark.parametrize("kind", ["pair", "period"])
def test_with_the_printed_length_the_loss_is_on_each_whole_reply_alone(model, tiny, tmp_path, kind):
    options = {"format": "prompt-completion", "prompt": "rationale"}
    rows, record = exported(tiny / kind, tmp_path, **options)
    config = trl.SFTConfig(str(tmp_path), max_length=record["max_length"], **ON_CPU)
    trainer = trl.SFTTrainer(model=model, train_dataset=rows, args=config)
    for row, encoded in zip(rows, trainer.train_dataset, strict=True):
        labels = trainer.data_collator([encoded])["labels"][0]
        learnt = trainer.processing_class.decode(labels[labels >= 0])
        assert row["completion"][0]["content"] in learnt and "Policy" not in learnt


@pytest.mark.parametrize("task", ["pair --view fields", "period --tools"])
def test_the_grpo_example_trains(model, tiny, tmp_path, monkeypatch, task):
    kind, *options = task.split()
    options += ["--prompts=1", "--generations=2", "--max-completion-length=4", f"--model={model}"]
    monkeypatch.setattr(sys, "argv", ["grpo", str(tiny / kind), f"--out={tmp_path}", *options])
    example = Path(__file__).parents[2] / "examples" / "grpo_curriculum.py"
    runpy.run_path(str(example), run_name="__main__")
    assert (tmp_path / "adapter" / "adapter_model.safetensors").exists()
