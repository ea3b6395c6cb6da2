"""`export_dataset`: check the options, build the export aside, move it in, and push it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, cast

from reconbench.arguments import (
    Progress,
    as_choice,
    as_flag,
    as_path,
    as_progress,
    as_text,
    as_whole_number,
)
from reconbench.errors import InputError
from reconbench.export import harbor, hf, hub, ownership, task_folders, training
from reconbench.export.harbor import HARBOR
from reconbench.export.lengths import token_counter
from reconbench.export.results import ExportResult
from reconbench.export.source import ExportOptions, StoredDataset
from reconbench.export.training import GRPO, REWARD_FORMATS, TRAINING_FORMATS
from reconbench.parallel import check_jobs
from reconbench.prompts.prompt import load_prompt
from reconbench.runner import workspace
from reconbench.storage.atomic import resolved, write_bytes
from reconbench.storage.folders import CHECKSUMS, listed_checksums, staged_folder
from reconbench.storage.jsonl import StrPath, encode_object
from reconbench.storage.tasks import EXPORT_RECORD

_WRITERS: dict[str, Callable[[StoredDataset, Path, ExportOptions], dict[str, Any]]] = {
    "hf": hf.write,
    **{form: partial(training.write, form) for form in TRAINING_FORMATS},
    "files": task_folders.write,
    HARBOR: harbor.write,
}
_USUAL_SPLITS: dict[str, Sequence[str]] = {
    **dict.fromkeys(TRAINING_FORMATS, training.DEFAULT_SPLITS),
    HARBOR: harbor.DEFAULT_SPLITS,
}


def export_dataset(
    dataset: StrPath,
    out: StrPath,
    *,
    format: str = "hf",
    splits: Sequence[str] | None = None,
    limit: int | None = None,
    view: str | None = None,
    prompt: StrPath = "default",
    costs: Mapping[str, float] | None = None,
    rationale: bool = False,
    tools: bool = False,
    answers: bool = True,
    tokenizer: StrPath | None = None,
    url: str | None = None,
    creator: str | None = None,
    published: str | None = None,
    push: str | None = None,
    public: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> ExportResult:
    """Write a dataset for Hugging Face ("hf"), an engine ("files"), "harbor" or training.

    The formats for training are "sft", "prompt-completion", "grpo" and "verl". `splits` is for them
    (by default train and validation), "files" (all) and "harbor" (test), and `view` (by default
    "wire") for them alone. `rationale` puts the working in each reply, and `tools` makes "grpo"
    rows for a `Desk`. `tokenizer` is a model's name on the Hub, or a tokenizer.json, to count
    lengths with. `push` names a repository on the Hub, which is private unless `public`. Without
    `answers`, no column or file gives them. `limit` keeps the first tasks of each split, and is not
    for "hf". `url`, `creator` and `published` (such as "2027-01-31") say in the Croissant metadata
    of "hf" where, by whom and when the dataset is published.
    """
    as_choice("format", format, _WRITERS)
    rationale, answers = as_flag("rationale", rationale), as_flag("answers", answers)
    public, tools = as_flag("public", public), as_flag("tools", tools)
    is_training, has_own_prompt = format in TRAINING_FORMATS, prompt != "default" or costs
    if format == "hf" and (splits or view or rationale):
        raise InputError(
            "--split, --view and --rationale are for --format sft; hf holds every split and view"
        )
    if format == "hf" and limit is not None:
        raise InputError("hf holds a whole dataset, and takes no --limit; use `generate --size`")
    if format == "files" and (view or rationale or tokenizer or push or has_own_prompt):
        raise InputError(
            "--format files holds no prompts and is not pushed: it takes --split and --limit"
        )
    if format == HARBOR and (view or rationale or tokenizer or push):
        raise InputError(
            "--format harbor gives a task as files, and takes no --view, --rationale, --tokenizer "
            "or --push"
        )
    if is_training and not answers:
        raise InputError(f"--format {format} is made of answers, so it can't go without")
    if tools and format != GRPO:
        raise InputError("--tools is for --format grpo")
    if rationale and format in REWARD_FORMATS:
        raise InputError(f"--format {format} holds no replies; --prompt rationale asks for one")
    if public and push is None:
        raise InputError("--public needs --push")
    check_jobs(jobs)
    if push is not None:
        hub.check_repo(as_text("push", push))
    if format != "hf" and (url or creator or published):
        raise InputError("--url, --creator and --published are for --format hf")
    publication = _publication(url, creator, published, push)
    source, target = StoredDataset.open(as_path("dataset", dataset)), as_path("out", out)
    inputs = (source.folder, *(shard.path for shard in source.shards))
    if any(path.resolve().is_relative_to(resolved(target)) for path in inputs):
        raise InputError("the dataset itself lies here; export to another folder", out)
    if limit is not None:
        source = source.first(as_whole_number("limit", limit, 1))
    prompts = []
    if format != "files":
        views = list(source.kind.prompting.views)
        views = views if format == "hf" else [view or views[0]]
        prompts = [load_prompt(source.kind, each, prompt, costs, tools=tools) for each in views]
    if format == HARBOR:
        workspace.require_periods(source.kind, "--format harbor")
        workspace.require_rules_alone(prompts[0], prompt)
    chosen = _chosen_splits(source, splits, _USUAL_SPLITS.get(format))
    counter = token_counter(tokenizer)
    options = ExportOptions(
        chosen, prompts, rationale, answers, *counter, jobs, as_progress(progress), publication
    )

    with staged_folder(target, ownership.EXPORT) as folder:
        record = {
            "reconbench_export": ownership.EXPORT_VERSION,
            "format": format,
            "seed": source.manifest["seed"],
            **({} if answers else {"answers": False}),
            "prompts": {one.view: one.record() for one in prompts},
            **_WRITERS[format](source, folder, options),
        }
        write_bytes(folder / EXPORT_RECORD, encode_object(record))
    if push is not None:
        files, replaced = [*listed_checksums(target), CHECKSUMS], ownership.TASK_FILES[format]
        record["commit_url"] = hub.push(target, files, push, public=public, replaced=replaced)
    return cast(ExportResult, record)


def _publication(
    url: str | None, creator: str | None, published: str | None, push: str | None
) -> dict[str, str | None]:
    """Check the facts that only a publisher knows. None is made up or taken from the clock."""
    given = {"url": url, "creator": creator, "published": published}
    for name, value in given.items():
        if value is not None and not as_text(name, value).strip():
            raise InputError(f"--{name} is empty")
    if url and not re.fullmatch(r"https?://[^\s/@]+(/\S*)?", url):
        raise InputError("--url must look like https://example.org/our-dataset")
    try:
        given["published"] = published and date.fromisoformat(published).isoformat()
    except ValueError:
        raise InputError(f"--published must be like 2027-01-31, not {published!r:.60}") from None
    if push and "/" in push:
        given["url"] = url or f"https://huggingface.co/datasets/{push}"
        given["creator"] = creator or push.partition("/")[0]
    return given


def _chosen_splits(
    source: StoredDataset, asked: Iterable[str] | None, usual: Sequence[str] | None
) -> list[str]:
    present = ", ".join(source.splits)
    if not isinstance(asked, Iterable | None):
        raise InputError(f"splits must be a list of names, not {asked!r:.60}")
    wanted = [asked] if isinstance(asked, str) else list(asked or ())
    for split in wanted:
        if split not in source.splits:
            raise InputError(f"has no split {split!r}; its splits are: {present}", source.folder)
    chosen = [split for split in source.splits if split in (wanted or usual or source.splits)]
    if not chosen:
        cause = f"has no {' or '.join(usual or ())} split; choose one of {present} with --split"
        raise InputError(cause, source.folder)
    return chosen
