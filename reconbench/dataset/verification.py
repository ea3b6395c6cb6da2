"""Check a dataset, an export or one file of rows against its own text and its manifest."""

import pickle
import tempfile
import zlib
from array import array
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Mapping, Sized
from contextlib import closing, suppress
from pathlib import Path
from typing import IO, Any, Literal, cast, get_args

from reconbench.arguments import (
    Progress,
    as_choice,
    as_costs,
    as_flag,
    as_path,
    as_progress,
    is_path,
)
from reconbench.dataset.gate import Seed, resolve_recipe, resolve_seed
from reconbench.dataset.generation import too_many_redraws
from reconbench.dataset.results import ReportedProblem, VerifyResult
from reconbench.dataset.shard_checks import (
    Checker,
    Findings,
    Problem,
    RawRow,
    SeenTask,
    ShardFile,
    raw_rows,
)
from reconbench.dataset.task_maker import Validation
from reconbench.errors import InputError
from reconbench.generator.recipe import Recipe
from reconbench.parallel import jobs_for, ordered_map
from reconbench.prompts.prompt import Prompt, our_prompts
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
# Ids are sorted into so many buckets, which spill to a file whenever so many are held.
_BUCKETS, _HELD = 256, 10_000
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
    manifest's seed and recipe. That takes the generator version that made the dataset, and for a
    sealed one its `secret`.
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
        prompts = _export_prompts(path, kind, notes)
        checker = Checker(path.resolve(), validation, kind, regenerate, origin, prompts)
        files = list(_shard_files(path, manifest))
        findings.tally["shards"] = sum(file.shard is not None for file in files)
        sizes = [file.shard["tasks"] if file.shard else 0 for file in files]
        jobs = jobs_for(sum(sizes), kind.maker.shard_size(manifest["recipe"]), jobs)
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

    with closing(parts), closing(_SeenTasks()) as seen:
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
        if isinstance(row, str):
            size += len(row)
        else:  # A row's texts are a small part of it, and quicker to measure than the whole.
            size += 5 * sum(len(value) for value in row.values() if isinstance(value, str))
        if len(batch) == _BATCH_ROWS or size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _check_manifest(manifest: Manifest, findings: Findings) -> None:
    listed: Counter[str] = Counter()
    for shard in manifest["shards"]:
        listed[shard["split"]] += shard["tasks"]
    sizes = manifest["recipe"].get("sizes")
    for split in SPLITS:
        count = manifest["counts"].get(split, 0)
        counted = f"it counts {count:,} {split} tasks"
        if count != listed[split]:
            detail = f"{counted}, and its shards hold {listed[split]:,}"
            findings.add(Problem(None, MANIFEST, None, "count", detail))
        if isinstance(sizes, dict) and count != (size := sizes.get(split, 0)):
            detail = f"{counted}, and its recipe says {size!r:.40}"
            findings.add(Problem(None, MANIFEST, None, "count", detail))
    # Each generator version has its own limit, and only today's is known here.
    is_ours = manifest["generator_version"] == kind_in(manifest).maker.generator_version
    if is_ours and (excess := too_many_redraws(manifest)):
        findings.add(Problem(None, MANIFEST, None, "redraws", excess))


def _origin(
    manifest: Manifest, secret: StrPath | None, needed: bool, findings: Findings, notes: list[str]
) -> tuple[Seed, Recipe] | None:
    """Return the manifest's seed and recipe, if this reconbench draws the same tasks from them."""
    seed = None if secret is None else resolve_seed(None, secret)
    if seed and seed.sha256 != manifest.get("secret_sha256"):
        findings.add(Problem(None, MANIFEST, None, "manifest", "it commits to another secret"))
        return None
    maker = kind_in(manifest).maker
    try:
        if advice := maker.other_version(manifest["generator_version"]):
            raise InputError(advice)
        if seed is None and manifest["seed"] is None:
            raise InputError("their seed is a secret, which --secret gives")
        recipe = resolve_recipe(manifest["recipe"])
        most = maker.shard_size(recipe.as_dict())
        if not all(0 < shard["tasks"] <= most for shard in manifest["shards"]):
            raise InputError(f"the generator writes 1 to {most:,} tasks to a shard")
        return seed or resolve_seed(manifest["seed"], None), recipe
    except InputError as error:
        cause = f"the tasks can't be drawn again: {error.cause}"
        if needed:
            raise InputError(cause) from None
        notes.append(f"{cause}. A failed hash may name only its shard.")
        return None


def _export_prompts(folder: Path, kind: Kind, notes: list[str]) -> dict[str, Prompt]:
    """Return, by view, the prompt that an export names for its `messages`, if it is one of ours."""
    views, path = [view.name for view in export_views(folder)], folder / EXPORT_RECORD
    records = read_object(path).get("prompts") if views and path.exists() else None
    prompts = {}
    for view in views:
        if isinstance(records, dict) and isinstance(record := records.get(view), dict):
            named = (view, record.get("name"), record.get("version"))
            # Not by the recorded hash, or an edit of that would turn the check off.
            with suppress(InputError):
                costs = as_costs(kind.prompting.default_costs, record.get("costs"))
                for prompt in our_prompts(kind, costs):
                    if (prompt.view, prompt.name, prompt.version) == named:
                        prompts[view] = prompt
    if len(prompts) < len(views):
        notes.append("`messages` was not checked: export.json names no prompt that we have.")
    return prompts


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


def _problem(task: SeenTask, check: str, detail: str) -> Problem:
    return Problem(task.id, task.file, task.line, check, detail)


def _bucket(id: str) -> int:
    return zlib.crc32(id.encode()) % _BUCKETS


class _SeenTasks:
    """Checks across rows, in flat memory: no id occurs twice, and twins name each other."""

    def __init__(self) -> None:
        self._held: list[list[SeenTask]] = [[] for _ in range(_BUCKETS)]
        self._count = 0
        self._spill: IO[bytes] | None = None
        self._offsets = [array("q") for _ in range(_BUCKETS)]

    def add(self, tasks: Iterable[SeenTask]) -> None:
        for task in tasks:
            # A row goes to its twin's bucket too, where the two can be compared.
            for bucket in {_bucket(task.id), _bucket(task.twin.id or task.id)}:
                self._held[bucket].append(task)
            self._count += 1
        if self._count >= _HELD:
            self._spill = self._spill or tempfile.TemporaryFile()  # noqa: SIM115 (see close)
            for held, offsets in zip(self._held, self._offsets, strict=True):
                offsets.append(self._spill.tell())
                pickle.dump(held, self._spill)
                held.clear()
            self._count = 0

    def close(self) -> None:
        if self._spill:
            self._spill.close()

    def _read(self, bucket: int) -> Iterator[SeenTask]:
        if self._spill:
            for offset in self._offsets[bucket]:
                self._spill.seek(offset)
                yield from pickle.load(self._spill)
        yield from self._held[bucket]

    def problems(self, *, whole: bool) -> Iterator[Problem]:
        """Yield what is wrong. If `whole`, as in a folder, every twin must be present."""
        for bucket in range(_BUCKETS):
            tasks = list(self._read(bucket))
            by_id: dict[str, SeenTask] = {}
            for task in tasks:
                if _bucket(task.id) != bucket:
                    continue
                if (first := by_id.setdefault(task.id, task)) is not task:
                    yield _problem(task, "id", f"the id is also at {first.file}, line {first.line}")
            for task in tasks:
                if task.twin.id and _bucket(task.twin.id) == bucket:
                    yield from _twin_problems(task, by_id.get(task.twin.id), whole)


def _twin_problems(task: SeenTask, twin: SeenTask | None, whole: bool) -> Iterator[Problem]:
    if twin is None:
        if whole:
            yield _problem(task, "twin", f"its twin {task.twin.id} is missing")
    elif twin.twin.id != task.id:
        yield _problem(task, "twin", f"its twin is {twin.id}, whose own twin is {twin.twin.id}")
    elif task.twin.faults + twin.twin.faults != 1:
        yield _problem(task, "twin", f"it and {twin.id} do not hold just one fault between them")
