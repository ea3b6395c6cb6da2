"""Check a dataset, an export or one file of rows against its own text and its manifest."""

from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Mapping, Sized
from contextlib import closing
from pathlib import Path
from typing import Any, Literal, cast, get_args

from reconbench.arguments import Progress, as_choice, as_flag, as_path, as_progress, is_path
from reconbench.dataset.gate import resolve_recipe
from reconbench.dataset.generation import jobs_for, redraw_excess
from reconbench.dataset.id_checks import SeenTasks
from reconbench.dataset.results import ReportedProblem, VerifyResult
from reconbench.dataset.seeds import Seed, resolve_seed
from reconbench.dataset.shard_checks import Checker, Findings, Problem, RawRow, ShardFile, raw_rows
from reconbench.dataset.task_maker import Validation
from reconbench.errors import InputError
from reconbench.generator.recipe import Recipe
from reconbench.parallel import ordered_map
from reconbench.registry import Kind
from reconbench.storage.jsonl import StrPath, read_object
from reconbench.storage.manifest import MANIFEST, Manifest, kind_in, read_manifest
from reconbench.storage.rows import numbered_rows
from reconbench.storage.tasks import EXPORT_RECORD, export_views, split_files
from reconbench.task import SPLITS

SecondOpinion = Literal["sample", "all", "none"]

_BATCH_ROWS, _BATCH_CHARACTERS = 500, 4_000_000
# Stands where a report or an error would name a file.
_IN_MEMORY = Path("<tasks>")
_TALLIES = ("tasks", "agreed", "messages_validated", "second_opinions", "shards", "shards_matched")


def verify(
    tasks: StrPath | Iterable[Mapping[str, Any]],
    *,
    xsd_dir: StrPath | None = None,
    second_opinion: SecondOpinion = "sample",
    regenerate: bool = False,
    secret: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> VerifyResult:
    """Recompute every answer, `fields`, signature and shard hash, and validate the messages.

    `tasks` is a dataset folder, a downloaded export, one file of rows, or rows in memory.
    `xsd_dir` holds official schemas to use in place of ours; `second_opinion` says which XML
    messages xmlschema sees; `regenerate` also compares every task with a new draw from the
    manifest's seed and recipe. For a sealed dataset that takes its `secret`.
    """
    report, regenerate = as_progress(progress), as_flag("regenerate", regenerate)
    validation = Validation(
        _schema_folder(xsd_dir),
        as_choice("second_opinion", second_opinion, get_args(SecondOpinion)),
    )
    in_memory = not is_path(tasks)
    path = _IN_MEMORY if in_memory else as_path("tasks", tasks)
    if not in_memory and not path.exists():
        raise InputError("no such file or folder", path)
    is_folder = not in_memory and path.is_dir()
    findings, notes = Findings(), list[str]()
    parts: Generator[Findings, None, None]
    if is_folder:
        manifest = read_manifest(path)
        kind = kind_in(manifest)
        _check_manifest(manifest, findings)
        if "split_sha256" in manifest:
            raise InputError("holds no answers; verify the dataset that it was exported from", path)
        origin = _origin(manifest, secret, regenerate, findings, notes)
        prompt = _export_prompt(path, kind, notes)
        checker = Checker(path.resolve(), validation, kind, regenerate, origin, prompt)
        files = list(_shard_files(path, manifest))
        findings.tally["shards"] = sum(file.shard is not None for file in files)
        sizes = [file.shard["tasks"] if file.shard else 0 for file in files]
        jobs = jobs_for(sum(sizes), kind.maker.shard_size(origin[1]) if origin else 0, jobs)
        parts = ordered_map(checker.check_file, files, jobs=jobs, scheduler=scheduler)
    elif regenerate or secret:
        raise InputError("only a folder has the manifest that regenerating needs", path)
    else:
        sizes = []  # One file's length is not known until it has been read.
        if in_memory and isinstance(tasks, Sized):
            jobs = jobs_for(len(tasks), 2 * _BATCH_ROWS, jobs)
        batches = _batches(numbered_rows(cast(Any, tasks)) if in_memory else raw_rows(path))
        checker = Checker(path, validation)
        parts = ordered_map(checker.check_rows, batches, jobs=jobs, scheduler=scheduler)

    with closing(parts), closing(SeenTasks()) as seen:
        done, total = 0, sum(sizes)
        for number, found in enumerate(parts):
            for some in (checker.check_sample(found), found):
                findings.merge(some)
                seen.add(some.seen)
            if sizes:
                done += sizes[number]
                report(done, total)
        for problem in seen.problems(whole=is_folder):
            findings.add(problem)
    if not findings.tally["tasks"] and not findings.problems:
        raise InputError("holds no tasks", path)
    return _report(findings, notes)


def _schema_folder(xsd_dir: StrPath | None) -> Path | None:
    if xsd_dir is None:
        return None
    if not any(as_path("xsd_dir", xsd_dir).rglob("*.xsd")):
        raise InputError("not a folder with .xsd files", xsd_dir)
    return Path(xsd_dir).resolve()


def _batches(rows: Iterator[RawRow]) -> Iterator[list[RawRow]]:
    batch, size = list[RawRow](), 0
    for line, row in rows:
        batch.append((line, row))
        size += len(row) if isinstance(row, str) else len(str(row.get("ledger"))) * 10
        if len(batch) == _BATCH_ROWS or size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _check_manifest(manifest: Manifest, findings: Findings) -> None:
    listed: Counter[str] = Counter()
    for shard in manifest["shards"]:
        listed[shard["split"]] += shard["tasks"]
    for split in SPLITS:
        if (count := manifest["counts"].get(split, 0)) != listed[split]:
            detail = f"it counts {count:,} {split} tasks, and its shards hold {listed[split]:,}"
            findings.add(Problem(None, MANIFEST, None, "count", detail))
    if excess := redraw_excess(manifest):
        findings.add(Problem(None, MANIFEST, None, "redraws", excess))


def _origin(
    manifest: Manifest, secret: StrPath | None, needed: bool, findings: Findings, notes: list[str]
) -> tuple[Seed, Recipe] | None:
    """The manifest's seed and recipe, if this reconbench draws the same tasks from them."""
    seed = None if secret is None else resolve_seed(None, secret)
    if seed and seed.sha256 != manifest.get("secret_sha256"):
        findings.add(Problem(None, MANIFEST, None, "manifest", "it commits to another secret"))
        return None
    try:
        if seed is None and manifest["seed"] is None:
            raise InputError("their seed is a secret, which --secret gives")
        kind, version = kind_in(manifest), manifest["generator_version"]
        if version != (own := kind.maker.generator_version):
            raise InputError(f"generator version {version} made them; this is {own}")
        seed = seed or resolve_seed(manifest["seed"], None)
        recipe = resolve_recipe(manifest["recipe"])
        most = kind.maker.shard_size(recipe)
        if not all(0 < shard["tasks"] <= most for shard in manifest["shards"]):
            raise InputError(f"the generator writes 1 to {most:,} tasks to a shard")
    except InputError as error:
        cause = f"the tasks can't be drawn again: {error.cause}"
        if needed:
            raise InputError(cause) from None
        notes.append(f"{cause}. A failed hash may name only its shard.")
        return None
    for split in SPLITS:
        if (size := recipe.sizes.get(split, 0)) != (count := manifest["counts"].get(split, 0)):
            detail = f"it counts {count:,} {split} tasks, and its recipe says {size:,}"
            findings.add(Problem(None, MANIFEST, None, "count", detail))
    return seed, recipe


def _export_prompt(folder: Path, kind: Kind, notes: list[str]) -> str | None:
    """The prompt of an export's `messages`, if this reconbench renders the same one."""
    views = export_views(folder)
    if not views:
        return None
    record = folder / EXPORT_RECORD
    stated = str(read_object(record)) if record.exists() else ""
    for prompt in kind.prompting.prompts:
        if all(
            kind.prompting.prompt_record(view.name, prompt)["sha256"] in stated for view in views
        ):
            return prompt
    notes.append("`messages` was not checked: export.json names no prompt of this version.")
    return None


def _shard_files(folder: Path, manifest: Manifest) -> Iterator[ShardFile]:
    views = export_views(folder)
    suffix = "parquet" if views else "jsonl"
    for number, home in enumerate(views or [folder]):
        prefix = f"{home.name}/" if views else ""
        unlisted = dict.fromkeys(file.name for file in split_files(home, suffix))
        starts: Counter[str] = Counter()
        for shard in manifest["shards"]:
            name = shard["name"].removesuffix("jsonl") + suffix
            unlisted.pop(name, None)
            yield ShardFile(prefix + name, shard, starts[shard["split"]], repeat=number > 0)
            starts[shard["split"]] += shard["tasks"]
        yield from (ShardFile(prefix + name, repeat=number > 0) for name in unlisted)


def _report(findings: Findings, notes: list[str]) -> VerifyResult:
    classes: dict[str, dict[str, int]] = {split: {} for split in SPLITS}
    for (split, name), count in sorted(findings.classes.items()):
        classes.setdefault(split, {})[name] = count
    report = {
        "ok": not findings.problem_count,
        **{name: findings.tally[name] for name in _TALLIES},
        "labels": {split: counts for split, counts in classes.items() if counts},
        "problem_count": findings.problem_count,
        "problems": [cast(ReportedProblem, problem._asdict()) for problem in findings.problems],
        "notes": notes,
    }
    return cast(VerifyResult, report)
