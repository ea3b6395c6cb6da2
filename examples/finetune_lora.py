"""Fine-tune with LoRA over several seeds, and audit the result against the base model.

    pip install ".[audit]" -r examples/requirements.txt
    python examples/finetune_lora.py exports/seed-7 --out lora

Each model answers the test split by greedy decoding into a run folder with a record, as
docs/running.md describes for predictions made elsewhere. A seed that is finished is not repeated.
"""

import argparse
import hashlib
import json
import subprocess
import sys
import time
from importlib.metadata import version
from pathlib import Path

import reconbench

MAX_ANSWER_TOKENS = 32
# Qwen3 would otherwise spend the answer's tokens on reasoning. Other templates ignore this.
TEMPLATE_OPTIONS = {"enable_thinking": False}


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("dataset", type=Path, help="a dataset folder with train and test")
    parser.add_argument("--out", type=Path, required=True, help="for adapters, runs and the audit")
    parser.add_argument("--model", default="Qwen/Qwen3-1.7B")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--view", default="wire", choices=["wire", "fields"])
    parser.add_argument("--prompt", default="label-only", help="a name, or a file")
    parser.add_argument("--max-length", type=int, help="in tokens; by default the model's context")
    parser.add_argument("--steps", type=int, default=-1, help="by default one epoch")
    parser.add_argument("--batch", type=int, default=16, help="examples in a step")
    parser.add_argument("--preregistration", type=Path)
    return parser.parse_args()


def encode(tasks, tokenizer, options, max_length: int) -> list[dict]:
    """Return the token ids of each prompt and of its answer.

    An example is never cut: the entry that decides its label could be in the part that is lost.
    """
    examples = []
    for task in tasks:
        turns = reconbench.messages(task, view=options.view, prompt=options.prompt)
        prompt = tokenizer.apply_chat_template(
            turns, add_generation_prompt=True, tokenize=False, **TEMPLATE_OPTIONS
        )
        certain = {"confidence": 1.0} if '"confidence"' in turns[0]["content"] else {}
        answer = json.dumps({"label": task["label"], **certain}) + tokenizer.eos_token
        prompt_ids = tokenizer.encode(prompt, add_special_tokens=False)
        answer_ids = tokenizer.encode(answer, add_special_tokens=False)
        examples.append({"id": task["id"], "prompt": prompt_ids, "answer": answer_ids})
    needed = {example["id"]: len(example["prompt"]) + MAX_ANSWER_TOKENS for example in examples}
    if too_long := [task_id for task_id, length in needed.items() if length > max_length]:
        raise reconbench.InputError(
            f"{len(too_long)} of {len(needed)} examples, such as {too_long[0]}, need more than "
            f"{max_length} tokens (up to {max(needed.values())}), and none is cut short. "
            "Raise --max-length, or use --view fields or a model with a longer context"
        )
    return examples


def load_model(name: str):
    import torch
    from transformers import AutoModelForCausalLM

    if torch.cuda.is_available():
        return AutoModelForCausalLM.from_pretrained(name, dtype=torch.bfloat16).to("cuda")
    return AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)


def train(examples: list[dict], tokenizer, options, seed: int):
    from datasets import Dataset
    from peft import LoraConfig
    from transformers import set_seed
    from trl import SFTConfig, SFTTrainer

    rows = [
        {
            "input_ids": example["prompt"] + example["answer"],
            "completion_mask": [0] * len(example["prompt"]) + [1] * len(example["answer"]),
        }
        for example in examples
    ]
    # The adapter's first weights are drawn before the trainer sets its own seed.
    set_seed(seed)
    model = load_model(options.model)
    on_gpu = model.device.type == "cuda"
    trainer = SFTTrainer(
        model=model,
        processing_class=tokenizer,
        train_dataset=Dataset.from_list(rows),
        peft_config=LoraConfig(
            r=16, lora_alpha=32, target_modules="all-linear", task_type="CAUSAL_LM"
        ),
        args=SFTConfig(
            output_dir=str(options.out / f"adapter-{seed}"),
            seed=seed,
            max_length=None,  # TRL cuts examples at 1,024 tokens unless told not to.
            completion_only_loss=True,
            learning_rate=2e-4,
            num_train_epochs=1,
            max_steps=options.steps,
            per_device_train_batch_size=1,
            gradient_accumulation_steps=options.batch,
            bf16=on_gpu,
            gradient_checkpointing=on_gpu,
            use_cpu=not on_gpu,
            save_strategy="no",
            report_to="none",
        ),
    )
    trainer.train()
    trainer.save_model()
    return trainer.model


def predict(model, tokenizer, examples: list[dict]) -> list[dict]:
    import torch

    model.eval()
    rows = []
    for example in examples:
        prompt = torch.tensor([example["prompt"]], device=model.device)
        started = time.perf_counter()
        reply = model.generate(
            input_ids=prompt,
            attention_mask=torch.ones_like(prompt),
            do_sample=False,
            use_cache=True,
            max_new_tokens=MAX_ANSWER_TOKENS,
        )[0, prompt.shape[1] :].tolist()
        request = {
            "output": tokenizer.decode(reply, skip_special_tokens=True),
            "finish_reason": "stop" if reply[-1] == tokenizer.eos_token_id else "length",
            "prompt_tokens": prompt.shape[1],
            "completion_tokens": len(reply),
            "latency_s": round(time.perf_counter() - started, 3),
        }
        rows.append({"id": example["id"], "output": request["output"], "requests": [request]})
    return rows


def record_of(options, seed: int | None) -> dict:
    """Return what `audit` needs to tell the runs apart and to compare their conditions."""
    plan = options.preregistration
    training = f"LoRA rank 16, steps {options.steps}, batch {options.batch}"
    return {
        **reconbench.run_record(options.dataset, view=options.view, prompt=options.prompt),
        "model": options.model,
        "samples": 1,
        "temperature": 0,
        "max_tokens": MAX_ANSWER_TOKENS,
        "extra_body": {"chat_template_kwargs": TEMPLATE_OPTIONS},
        "group": "base" if seed is None else "lora",
        "train_seed": seed,
        "preregistration_sha256": plan and hashlib.sha256(plan.read_bytes()).hexdigest(),
        "stated": {
            "checkpoint": options.model if seed is None else f"{options.model} + {training}",
            "runtime": f"transformers {version('transformers')}",
        },
    }


def main() -> int:
    options = read_options()
    from transformers import AutoConfig, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(options.model)
    context = AutoConfig.from_pretrained(options.model).max_position_embeddings
    max_length = min(options.max_length or context, context)
    train_set, test_set = (
        encode(reconbench.load(options.dataset, split), tokenizer, options, max_length)
        for split in ("train", "test")
    )

    # The tuned runs come first: `audit` compares the first group with the others.
    folders = []
    for seed in [*dict.fromkeys(options.seeds), None]:
        folder = options.out / ("base" if seed is None else f"lora-{seed}")
        folders.append(folder)
        record, record_file = record_of(options, seed), folder / "run.json"
        if record_file.exists():
            if json.loads(record_file.read_bytes()) != record:
                raise reconbench.InputError("made under other settings; change --out", folder)
            continue
        if seed is None:
            rows = predict(load_model(options.model), tokenizer, test_set)
        else:
            rows = predict(train(train_set, tokenizer, options, seed), tokenizer, test_set)
        folder.mkdir(parents=True, exist_ok=True)
        lines = "".join(json.dumps(row) + "\n" for row in rows)
        (folder / "predictions.jsonl").write_text(lines, encoding="utf-8")
        record_file.write_text(json.dumps(record, indent=1), encoding="utf-8")

    audit = ["audit", options.dataset, *folders, "--out", options.out / "audit"]
    if options.preregistration:
        audit += ["--preregistration", options.preregistration]
    return subprocess.run([sys.executable, "-m", "reconbench", *audit]).returncode


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (reconbench.ReconbenchError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
