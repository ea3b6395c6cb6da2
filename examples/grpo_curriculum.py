"""Train with GRPO on the reward that follows the score, from easy tasks to hard ones.

    pip install ".[tokens]" -r examples/requirements.txt
    python examples/grpo_curriculum.py exports/seed-7 --out grpo
    python examples/grpo_curriculum.py exports/seed-7-periods --out grpo-desk --tools

Start from a model that is sometimes right, such as a fine-tuned one. For any other, leaving every
task to a person pays best, and it soon tries nothing else.
"""

import argparse
import random
import sys
from pathlib import Path

import reconbench

STAGES = 4
# An agent's whole work counts as its completion, with every result that it reads.
DESK_TOKENS = 16_384


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("dataset", type=Path, help="a dataset folder with a train split")
    parser.add_argument("--out", type=Path, required=True, help="for the rows and the adapter")
    parser.add_argument("--model", default="Qwen/Qwen3-1.7B")
    parser.add_argument("--view", choices=["wire", "fields"])
    parser.add_argument(
        "--tools", action="store_true", help="let the model settle periods with tools"
    )
    parser.add_argument("--prompts", type=int, default=2000, help="tasks to train on")
    parser.add_argument("--generations", type=int, default=8, help="replies to each")
    parser.add_argument("--max-completion-length", type=int, help="in tokens")
    parser.add_argument("--seed", type=int, default=1)
    return parser.parse_args()


def curriculum(difficulties: list[float], count: int, seed: int) -> list[int]:
    """Return the rows' order. Each stage adds the next harder quarter to the easier ones."""
    by_difficulty = sorted(range(len(difficulties)), key=difficulties.__getitem__)
    draw, order = random.Random(seed), []
    for stage in range(1, STAGES + 1):
        allowed = by_difficulty[: max(1, len(by_difficulty) * stage // STAGES)]
        order += draw.choices(allowed, k=count * stage // STAGES - len(order))
    return order


def main() -> None:
    options = read_options()
    # The prompt states the costs that the reward charges. To change them, give both `costs=`.
    record = reconbench.export_dataset(
        options.dataset,
        options.out / "rows",
        format="grpo",
        splits=["train"],
        view=options.view,
        prompt="costs",
        tools=options.tools,
        tokenizer=options.model,
    )

    import torch
    from datasets import load_dataset
    from peft import LoraConfig
    from transformers import AutoConfig, set_seed
    from trl import GRPOConfig, GRPOTrainer

    context = AutoConfig.from_pretrained(options.model).max_position_embeddings
    if record.get("max_length", 0) > context:
        raise reconbench.InputError(
            f"the longest task needs {record['max_length']} tokens, and the model has {context}. "
            "Use --view fields, --tools, or a model with a longer context"
        )
    rows = load_dataset("json", data_files=str(options.out / "rows" / "train.jsonl"), split="train")
    # A right reply is compact JSON, and a model that is still learning needs more room.
    room = 2 * record["max_completion_length"] if "max_completion_length" in record else DESK_TOKENS
    on_gpu = torch.cuda.is_available()
    set_seed(options.seed)
    trainer = GRPOTrainer(
        model=options.model,
        reward_funcs=reconbench.skill_reward,
        train_dataset=rows.select(
            curriculum(list(rows["difficulty"]), options.prompts, options.seed)
        ),
        environment_factory=reconbench.Desk if options.tools else None,
        peft_config=LoraConfig(
            r=16, lora_alpha=32, target_modules="all-linear", task_type="CAUSAL_LM"
        ),
        args=GRPOConfig(
            output_dir=str(options.out / "adapter"),
            seed=options.seed,
            shuffle_dataset=False,  # Or the curriculum is lost.
            scale_rewards="none",  # Or a dear mistake weighs no more than a cheap one.
            num_generations=options.generations,
            per_device_train_batch_size=1,
            gradient_accumulation_steps=options.generations,
            max_completion_length=options.max_completion_length or room,
            chat_template_kwargs={"enable_thinking": False},  # For Qwen3; others ignore it.
            learning_rate=1e-5,
            num_train_epochs=1,
            bf16=on_gpu,
            use_cpu=not on_gpu,
            save_strategy="no",
            report_to="none",
        ),
    )
    trainer.train()
    trainer.save_model()


if __name__ == "__main__":
    try:
        main()
    except (reconbench.ReconbenchError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
