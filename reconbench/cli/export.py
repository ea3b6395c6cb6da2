"""`reconbench export`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from reconbench.cli.run_options import prompt_options
from reconbench.task import SPLITS
from reconbench.terminal import jobs_option, json_option, progress_bar, say, say_json, say_table

_TRL_LENGTH = 1024


@click.command("export")
@click.argument("dataset", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--format",
    type=click.Choice(["hf", "sft", "prompt-completion", "grpo", "files"]),
    default="hf",
    show_default=True,
    help="hf is Parquet with a dataset card, and files a folder of plain files for each task. The "
    "others are JSON Lines for training: whole chats, prompts apart from replies, or prompts with "
    "what a reward needs.",
)
@click.option("--out", type=click.Path(path_type=Path), required=True, help="The folder to write.")
@click.option(
    "--split",
    "splits",
    type=click.Choice(SPLITS),
    multiple=True,
    help="Write this split; not for hf.  [default: train and validation; for files, all]",
)
@click.option("--view", help="Training: wire or fields.  [default: wire]")
@click.option("--rationale", is_flag=True, help="Training: walk through the rules in each reply.")
@click.option("--tools", is_flag=True, help="grpo: rows of periods for work at a desk.")
@prompt_options
@click.option(
    "--tokenizer",
    metavar="MODEL",
    help="Count tokens with this model's tokenizer: a Hub name, a folder or a tokenizer.json.",
)
@click.option(
    "--answers/--no-answers",
    default=True,
    help="hf, files: leave the answers out, for a sealed test.",
)
@click.option("--push", metavar="REPO", help="Upload to this Hugging Face repository.")
@click.option("--public", is_flag=True, help="Let the repository be public.  [default: private]")
@jobs_option
@json_option
def command(dataset: Path, out: Path, as_json: bool, **options: Any) -> None:
    """Export a dataset for Hugging Face, for fine-tuning, or for a matching engine."""
    from reconbench.export import export_dataset

    with progress_bar("Exporting") as progress:
        record = export_dataset(dataset, out, progress=progress, **options)
    if not options["answers"] and record["seed"] is not None:
        advice = "`generate --secret` makes a dataset that nobody else can"
        say(f"Warning: anyone can regenerate the answers from the seed; {advice}.", err=True)
    if as_json:
        say_json(record)
        return
    say(f"Wrote {sum(record['counts'].values()):,} tasks to {out}\n")
    if "prompt_lengths" not in record:
        if options["answers"]:
            say("Keep answers.jsonl from the engine.")
        say(
            f"Score its links with: reconbench score {out if options['answers'] else dataset} LINKS"
        )
        return
    lengths = record["prompt_lengths"]
    say_table(
        ("view", "split", "tasks", "prompt characters", "prompt tokens"),
        [
            (view, split, f"{record['counts'][split]:,}", *map(_spread, row.values()))
            for view, splits in lengths["views"].items()
            for split, row in splits.items()
        ],
    )
    say(f"\nLengths are median / 95th percentile / maximum. Tokens are {lengths['token_method']}.")
    if "max_length" in record:
        _say_training(record, options)
    if leaks := (record.get("contamination") or {}).get("leaks"):
        say(f"Warning: {leaks:,} held-out tasks have a copy in train; the card says so.", err=True)
    if "commit_url" in record:
        say(f"Pushed: {record['commit_url']}")


def _say_training(record: Mapping[str, Any], options: Mapping[str, Any]) -> None:
    length, reply = record["max_length"], record["max_completion_length"]
    exactly = "" if options["tokenizer"] else " --tokenizer MODEL counts for your model."
    if options["format"] == "grpo":
        say(
            f"\nThe model needs a context of {length:,} tokens. Set max_completion_length={reply} "
            f"or more, and more yet for reasoning.{exactly}"
        )
        return
    cuts = f" TRL's default of {_TRL_LENGTH} would cut answers off." if length > _TRL_LENGTH else ""
    say(f"\nSet max_length={length} or more.{cuts}{exactly}")
    if options["format"] == "sft":
        say("TRL learns every token of these chats; --format prompt-completion, the replies alone.")
    if options["rationale"] and options["prompt"] != "rationale":
        say("The replies hold a rationale, which --prompt rationale asks for.")


def _spread(row: dict[str, int]) -> str:
    return f"{row['median']:,} / {row['p95']:,} / {row['max']:,}"
