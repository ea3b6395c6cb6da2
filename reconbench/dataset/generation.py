"""Write a dataset: plan the shards, fill them in parallel, and publish them together."""

import errno
import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from reconbench.arguments import Progress, as_path, as_progress
from reconbench.dataset.gate import GatedSplit, Seed, resolve_recipe, resolve_seed
from reconbench.dataset.results import GenerateResult
from reconbench.errors import InputError, ReconbenchError
from reconbench.gc_pause import collector_paused
from reconbench.generator.recipe import Difficulty, Recipe
from reconbench.generator.recipe_files import RecipeSource
from reconbench.parallel import jobs_for, ordered_map
from reconbench.registry import kind_named
from reconbench.storage.atomic import open_for_replace, resolved, write_bytes
from reconbench.storage.folders import LEFT_ALONE, Checksums, Output, claim_folder
from reconbench.storage.jsonl import StrPath, encode_object, read_object
from reconbench.storage.manifest import (
    MANIFEST,
    Manifest,
    Shard,
    file_sha256,
    kind_in,
    read_manifest,
    shard_name,
    unedited_sha256,
)
from reconbench.storage.rows import encode_task
from reconbench.storage.tasks import export_views, split_files
from reconbench.task import FORMAT_VERSION, SPLITS

# A draft holds the shards, a receipt for each finished one, and at last the manifest.
_DRAFT_FILES = rf"manifest\.json|({'|'.join(SPLITS)})-[0-9]{{5,}}\.(jsonl|done)"


class _Run(NamedTuple):
    """What each worker is sent once."""

    seed: Seed
    recipe: Recipe
    draft: Path
    generator_version: int


class _PlannedShard(NamedTuple):
    split: str
    number: int
    start: int
    stop: int


class _FilledShard(NamedTuple):
    shard: Shard
    redraws: int
    resumed: bool


def generate(
    out: StrPath,
    *,
    seed: int | None = None,
    secret: StrPath | None = None,
    recipe: RecipeSource = "default",
    difficulty: Difficulty | None = None,
    sizes: Mapping[str, int] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> GenerateResult:
    """Write a dataset of verified tasks to the folder `out`.

    `recipe` is a bundled name, a TOML file or a dict of its keys. `difficulty` (a number, or lowest
    and highest) and `sizes` override it, and a size of 0 leaves a split out. A dataset already in
    `out` stays whole until the new one is complete, and a stopped run resumes when called again.

    In place of `seed`, `secret` names a file with a secret one, which is made if it is not there.
    """
    path, report = as_path("out", out), as_progress(progress)
    chosen = resolve_recipe(recipe, difficulty, sizes)
    maker = kind_named(chosen.kind).maker
    counts = {split: size for split in SPLITS if (size := chosen.sizes.get(split, 0))}
    if not counts:
        raise InputError("every split has size 0, so there is nothing to generate")
    total, shard_size = sum(counts.values()), maker.shard_size(chosen.as_dict())
    jobs = jobs_for(total, shard_size, jobs)
    if secret is not None and resolved(as_path("secret", secret)).is_relative_to(resolved(path)):
        raise InputError("keep the secret outside the dataset's folder", secret)
    own_seed = resolve_seed(seed, secret, create=True)
    manifest = Manifest(
        format_version=FORMAT_VERSION,
        generator_version=maker.generator_version,
        seed=None if own_seed.sha256 else own_seed.number,
        recipe=chosen.as_dict(),
        counts=counts,
        redraws=0,
        shards=[],
    )
    if own_seed.sha256:
        manifest["secret_sha256"] = own_seed.sha256

    check = partial(_refuse_other_data, manifest)
    output = Output("a dataset", MANIFEST, _DRAFT_FILES, _recorded_files, check)
    with claim_folder(path, output) as folder:
        if folder.recovered:
            found = read_manifest(path)
            if {**found, "redraws": 0, "shards": []} == manifest:
                return _result(found, resumed=total)
        # The sizes are left out, so that a run of other sizes keeps the shards that fit.
        identity = repr((FORMAT_VERSION, maker.generator_version, own_seed.number, chosen.digest))
        draft = folder.draft(hashlib.sha256(identity.encode()).hexdigest()[:32])
        fill = partial(_fill, _Run(own_seed, chosen, draft, maker.generator_version))
        plan = _plan(counts, shard_size)
        done = resumed = 0
        try:
            with closing(ordered_map(fill, plan, jobs=jobs, scheduler=scheduler)) as work:
                report(0, total)
                for filled in work:
                    manifest["shards"].append(filled.shard)
                    manifest["redraws"] += filled.redraws
                    done += filled.shard["tasks"]
                    resumed += filled.shard["tasks"] * filled.resumed
                    report(done, total)
            write_bytes(draft / MANIFEST, encode_object(manifest))
            hashes = {shard["name"]: shard["sha256"] for shard in manifest["shards"]}
            folder.publish(draft, hashes | {MANIFEST: file_sha256(draft / MANIFEST)})
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            advice = "make room, and the same command resumes from the finished shards"
            raise OSError(error.errno, f"{error.strerror} in {error.filename}; {advice}") from None
    return _result(manifest, resumed)


def too_many_redraws(manifest: Manifest) -> str | None:
    """Say so if a dataset of today's generator needed more redraws than chance explains."""
    maker, redraws = kind_in(manifest).maker, manifest["redraws"]
    tasks = sum(shard["tasks"] for shard in manifest["shards"])
    limit = maker.redraw_limit(manifest["recipe"], tasks)
    if redraws <= limit:
        return None
    return f"{redraws:,} {maker.redrawn_part} were redrawn, and the limit at this size is {limit:,}"


def _result(manifest: Manifest, resumed: int) -> GenerateResult:
    tasks = sum(manifest["counts"].values())
    return {"ok": not too_many_redraws(manifest), "tasks": tasks, "resumed": resumed, **manifest}


def _recorded_files(folder: Path) -> Checksums:
    if not (folder / MANIFEST).exists():
        return {}
    try:
        shards = {shard["name"]: shard["sha256"] for shard in read_manifest(folder)["shards"]}
        return {MANIFEST: unedited_sha256(folder / MANIFEST, Manifest), **shards}
    except InputError as error:
        raise InputError(f"{error.cause}; {LEFT_ALONE}", error.path, error.line) from None


def _refuse_other_data(new: Manifest, folder: Path) -> None:
    """Refuse a folder whose tasks must not be replaced, or would mix with the new ones."""
    ours = _recorded_files(folder)
    for file in split_files(folder, "jsonl"):
        if file.name not in ours:
            cause = f"is named like a shard, but is not in the folder's manifest; {LEFT_ALONE}"
            raise InputError(cause, file)
    if not ours:
        return
    if export_views(folder):
        raise InputError(f"this is an export; {LEFT_ALONE}", folder)
    # A sealed test set is replaced only by a run that could make it again.
    old = read_manifest(folder)
    if "secret_sha256" not in old:
        return
    if old["secret_sha256"] != new.get("secret_sha256"):
        raise InputError(f"this dataset is sealed with another secret; {LEFT_ALONE}", folder)
    if advice := kind_in(old).maker.other_version(old["generator_version"]):
        cause = f"these tasks are sealed, and can't be drawn again: {advice}"
        raise InputError(f"{cause}. Choose a new folder for the new ones", folder)


def _plan(counts: Mapping[str, int], shard_size: int) -> Iterator[_PlannedShard]:
    for split, count in counts.items():
        for number, start in enumerate(range(0, count, shard_size)):
            yield _PlannedShard(split, number, start, min(start + shard_size, count))


@collector_paused()
def _fill(run: _Run, planned: _PlannedShard) -> _FilledShard:
    """Write one shard and its receipt, unless an earlier run left both in good order."""
    if run.generator_version != (own := kind_named(run.recipe.kind).maker.generator_version):
        raise ReconbenchError(
            f"a worker has generator version {own}, not {run.generator_version}; "
            "install the same reconbench on every worker"
        )
    if not run.draft.is_dir():
        raise InputError("a worker can't see this folder, which all must share", run.draft)
    split, number, start, stop = planned
    path = run.draft / shard_name(split, number)
    receipt = path.with_suffix(".done")
    shard = Shard(name=path.name, split=split, tasks=stop - start, sha256="")

    with suppress(InputError, FileNotFoundError):
        earlier = read_object(receipt)
        shard["sha256"] = file_sha256(path)
        if earlier.get("shard") == shard:
            return _FilledShard(shard, earlier["redraws"], resumed=True)

    digest, redraws = hashlib.sha256(), 0
    with open_for_replace(path) as file:
        for batch, redrawn in GatedSplit(run.seed, run.recipe, split).batches(start, stop):
            redraws += redrawn
            for line in map(encode_task, batch):
                digest.update(line)
                file.write(line)
    shard["sha256"] = digest.hexdigest()
    write_bytes(receipt, json.dumps({"shard": shard, "redraws": redraws}).encode("ascii"))
    return _FilledShard(shard, redraws, resumed=False)
