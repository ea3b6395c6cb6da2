"""Fine-tune with LoRA over several seeds, and audit the result against the base model.

    pip install ".[audit]" -r examples/requirements.txt
    python examples/finetune_lora.py exports/seed-7 --out lora

Each model answers the test split by greedy decoding into a run folder with a record, as
docs/running.md describes for predictions made elsewhere. A seed that is finished is not repeated.
docs/finetune.md has a study that was made with this script.
"""

import argparse
import hashlib
import itertools
import json
import math
import random
import subprocess
import sys
import time
from importlib.metadata import version
from pathlib import Path

import reconbench

MAX_ANSWER_TOKENS = 32
# Every reply is begun for the model. A small base model would otherwise write prose until it is
# cut off, and the tuned one would gain from knowing the format alone.
REPLY_START = '{"label": "'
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
    parser.add_argument("--steps", type=int, help="by default one epoch")
    parser.add_argument("--batch", type=int, default=16, help="examples in a step")
    parser.add_argument("--learning-rate", type=float, default=2e-4)
    parser.add_argument("--layers", type=int, help="tune only the last few, which is faster")
    parser.add_argument("--bf16", action="store_true", help="on a CPU too; faster on recent ones")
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
        prompt_ids = tokenizer.encode(prompt + REPLY_START, add_special_tokens=False)
        answer_ids = tokenizer.encode(answer.removeprefix(REPLY_START), add_special_tokens=False)
        examples.append({"id": task["id"], "prompt": prompt_ids, "answer": answer_ids})
    needed = {example["id"]: len(example["prompt"]) + MAX_ANSWER_TOKENS for example in examples}
    if too_long := [task_id for task_id, length in needed.items() if length > max_length]:
        raise reconbench.InputError(
            f"{len(too_long)} of {len(needed)} examples, such as {too_long[0]}, need more than "
            f"{max_length} tokens (up to {max(needed.values())}), and none is cut short. "
            "Raise --max-length, or use --view fields or a model with a longer context"
        )
    return examples


def load_model(options):
    import torch
    from transformers import AutoModelForCausalLM

    if torch.cuda.is_available():
        return AutoModelForCausalLM.from_pretrained(options.model, dtype=torch.bfloat16).to("cuda")
    # In bfloat16, a CPU trains faster with plain attention than with the fused kernel.
    fast = {"dtype": torch.bfloat16, "attn_implementation": "eager"}
    settings = fast if options.bf16 else {"dtype": torch.float32}
    return AutoModelForCausalLM.from_pretrained(options.model, **settings)


def train(examples: list[dict], options, seed: int):
    """Return the tuned model and each step's loss. The seed sets the first weights and order."""
    import torch
    from peft import LoraConfig, get_peft_model
    from transformers import get_linear_schedule_with_warmup, set_seed

    set_seed(seed)
    model = load_model(options)
    depth, dtype = model.config.num_hidden_layers, model.dtype
    if model.device.type == "cuda":
        model.gradient_checkpointing_enable({"use_reentrant": False})
    projections = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]
    layers = list(range(depth))[-(options.layers or depth) :]
    lora = LoraConfig(r=16, lora_alpha=32, target_modules=projections, layers_to_transform=layers)
    model = get_peft_model(model, lora).train()
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    steps = options.steps or math.ceil(len(examples) / options.batch)
    optimizer = torch.optim.AdamW(weights, lr=options.learning_rate, weight_decay=0)
    schedule = get_linear_schedule_with_warmup(optimizer, steps // 20, steps)
    shuffled = itertools.cycle(random.sample(examples, len(examples)))
    losses = []
    for step in range(1, steps + 1):
        losses.append(0.0)
        for example in itertools.islice(shuffled, options.batch):
            ids = torch.tensor([example["prompt"] + example["answer"]], device=model.device)
            kept = len(example["answer"])  # Only the answer's tokens need logits.
            with torch.autocast(model.device.type, torch.bfloat16, dtype == torch.bfloat16):
                logits = model(ids[:, :-1], logits_to_keep=kept, use_cache=False).logits[0]
            loss = torch.nn.functional.cross_entropy(
                logits.float(), ids[0, -kept:], reduction="sum"
            )
            (loss / options.batch).backward()
            losses[-1] += loss.item() / options.batch
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        print(f"Seed {seed}, step {step} of {steps}: loss {losses[-1]:.3f}", flush=True)
    model.save_pretrained(options.out / f"adapter-{seed}")
    return model, losses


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
            "output": REPLY_START + tokenizer.decode(reply, skip_special_tokens=True),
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
    steps = f"{options.steps} steps" if options.steps else "one epoch"
    layers = f"the last {options.layers} layers" if options.layers else "all layers"
    training = f"LoRA on {layers}, {steps}, batch {options.batch}, rate {options.learning_rate}"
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
            "runtime": f"transformers {version('transformers')}{', bf16' if options.bf16 else ''}",
            "reply_start": REPLY_START,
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
        folder.mkdir(parents=True, exist_ok=True)
        if seed is None:
            model = load_model(options)
        else:
            started = time.process_time()
            model, losses = train(train_set, options, seed)
            seconds = round(time.process_time() - started)
            log = {"cpu_seconds": seconds, "losses": [round(loss, 3) for loss in losses]}
            (folder / "training.json").write_text(json.dumps(log), encoding="utf-8")
        rows = predict(model, tokenizer, test_set)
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
