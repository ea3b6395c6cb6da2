"""The command `export`, and what it says about each format."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from reconbench.cli.models import prompt_options
from reconbench.task import SPLITS
from reconbench.terminal import jobs_option, json_option, progress_bar, say, say_json, say_table

_TRL_LENGTH = 1024


@click.command("export")
@click.argument("dataset", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--format",
    type=click.Choice(["hf", "sft", "prompt-completion", "grpo", "verl", "files", "harbor"]),
    default="hf",
    show_default=True,
    help="hf is Parquet with a dataset card, files a folder of plain files for each task, and "
    "harbor a task for an agent with a shell. The others are for training: whole chats, prompts "
    "apart from replies, or prompts with what a reward needs in TRL or in verl.",
)
@click.option("--out", type=click.Path(path_type=Path), required=True, help="The folder to write.")
@click.option(
    "--split",
    "splits",
    type=click.Choice(SPLITS),
    multiple=True,
    help="Write this split; not for hf.  [default: train and validation; for files, all; for "
    "harbor, test]",
)
@click.option(
    "--limit", type=click.IntRange(min=1), help="Write only each split's first tasks; not for hf."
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
    help="hf, files, harbor: leave the answers out, for a sealed test.",
)
@click.option("--url", help="hf: the dataset's page, for Croissant.  [default: that of --push]")
@click.option("--creator", metavar="NAME", help="hf: who publishes it.  [default: that of --push]")
@click.option("--published", metavar="YYYY-MM-DD", help="hf: the day on which it is published.")
@click.option("--push", metavar="REPO", help="Upload to this Hugging Face repository.")
@click.option("--public", is_flag=True, help="Let the repository be public.  [default: private]")
@jobs_option
@json_option
def export(dataset: Path, out: Path, as_json: bool, **options: Any) -> None:
    """Export a dataset for Hugging Face, training, Harbor or a matching engine."""
    from reconbench.export.exporting import export_dataset

    with progress_bar("Exporting") as progress:
        record = export_dataset(dataset, out, progress=progress, **options)
    if not options["answers"] and record["seed"] is not None:
        advice = "`generate --secret` makes a dataset that nobody else can"
        say(f"Warning: anyone can regenerate the answers from the seed; {advice}.", err=True)
    if as_json:
        say_json(record)
        return
    say(f"Wrote {sum(record['counts'].values()):,} tasks to {out}\n")
    if options["format"] == "harbor":
        _say_harbor(record, dataset, out)
        return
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
    if lacking := record.get("croissant_lacks"):
        flags = ", ".join(f"--{name}" for name in lacking)
        say(f"Croissant requires facts that only you know. Before you publish, give {flags}.")
    if "commit_url" in record:
        say(f"Pushed: {record['commit_url']}")


def _say_harbor(record: Mapping[str, Any], dataset: Path, out: Path) -> None:
    split = list(record["counts"])[-1]
    choice = "" if split == "test" else f" --split {split}"
    say(f"Run them with: harbor run -p {out / split} -a AGENT -m MODEL")
    say(f"Score the job with: reconbench score {dataset} jobs/JOB{choice}")
    if not record.get("answers", True):
        say("Harbor will give no reward, and only count the tasks that have an answer.")
    elif record["seed"] is None:
        advice = "keep it private, or export with --no-answers"
        say(f"Warning: this export holds the answers of a sealed dataset; {advice}.", err=True)


def _say_training(record: Mapping[str, Any], options: Mapping[str, Any]) -> None:
    length, reply = record["max_length"], record["max_completion_length"]
    exactly = "" if options["tokenizer"] else " --tokenizer MODEL counts for your model."
    if options["format"] == "verl":
        say(
            f"\nSet data.max_prompt_length={length} and data.max_response_length={reply} or more, "
            f"and more yet for reasoning.{exactly}"
        )
        return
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
