"""Write a dataset: plan the shards, fill them in parallel, and publish them together."""

import errno
import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from reconbench.arguments import Progress, as_path, as_progress
from reconbench.dataset.gate import GatedSplit, resolve_recipe
from reconbench.dataset.results import GenerateResult
from reconbench.dataset.seeds import Seed, resolve_seed
from reconbench.dataset.workspace import Workspace
from reconbench.errors import InputError, ReconbenchError
from reconbench.generator.recipe import Difficulty, Recipe
from reconbench.generator.recipe_files import RecipeSource
from reconbench.parallel import check_jobs, ordered_map
from reconbench.registry import kind_named
from reconbench.storage.atomic import open_for_replace, write_bytes
from reconbench.storage.atomic import resolved as resolved_path
from reconbench.storage.jsonl import StrPath, read_object
from reconbench.storage.manifest import Manifest, Shard, file_sha256, kind_in, shard_name
from reconbench.storage.rows import encode_task
from reconbench.task import FORMAT_VERSION, SPLITS


@dataclass(frozen=True)
class _Generation:
    seed: Seed
    recipe: Recipe
    folder: Path
    generator_version: int


@dataclass(frozen=True)
class _Filled:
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
    folder, report = as_path("out", out), as_progress(progress)
    resolved = resolve_recipe(recipe, difficulty, sizes)
    kind = kind_named(resolved.kind)
    counts = {split: size for split in SPLITS if (size := resolved.sizes.get(split, 0))}
    if not counts:
        raise InputError("every split has size 0, so there is nothing to generate")
    total, shard_size = sum(counts.values()), kind.maker.shard_size(resolved)
    jobs = jobs_for(total, shard_size, jobs)
    if secret is not None and resolved_path(as_path("secret", secret)).is_relative_to(
        resolved_path(folder)
    ):
        raise InputError("keep the secret outside the dataset's folder", secret)
    own = resolve_seed(seed, secret, create=True)
    manifest = Manifest(
        format_version=FORMAT_VERSION,
        generator_version=kind.maker.generator_version,
        seed=None if own.sha256 else own.number,
        recipe=resolved.as_dict(),
        counts=counts,
        redraws=0,
        shards=[],
    )
    if own.sha256:
        manifest["secret_sha256"] = own.sha256
    workspace = Workspace(folder)
    with workspace.claim() as recovered:
        workspace.refuse_another_seal(own.sha256)
        if recovered and {**recovered, "redraws": 0, "shards": []} == manifest:
            return _result(recovered, resumed=total)
        identity = repr((FORMAT_VERSION, kind.maker.generator_version, own.number, resolved.digest))
        shards = workspace.shard_folder(hashlib.sha256(identity.encode()).hexdigest()[:32])
        fill = partial(_fill, _Generation(own, resolved, shards, kind.maker.generator_version))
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
            workspace.publish(shards, manifest)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            advice = "make room, and the same command resumes from the finished shards"
            raise OSError(error.errno, f"{error.strerror} in {out}; {advice}") from None
    return _result(manifest, resumed)


def jobs_for(tasks: int, shard_size: int, jobs: int | None) -> int:
    """A shard's worth of tasks is done in about the time that workers take to start."""
    return 1 if jobs is None and tasks <= shard_size else check_jobs(jobs)


def redraw_excess(manifest: Manifest) -> str | None:
    tasks = sum(shard["tasks"] for shard in manifest["shards"])
    return kind_in(manifest).maker.redraw_excess(manifest["redraws"], tasks, manifest["recipe"])


def _result(manifest: Manifest, resumed: int) -> GenerateResult:
    tasks = sum(manifest["counts"].values())
    return {"ok": not redraw_excess(manifest), "tasks": tasks, "resumed": resumed, **manifest}


def _plan(counts: Mapping[str, int], shard_size: int) -> Iterator[tuple[str, int, int, int]]:
    """Yield (split, shard number, start, stop)."""
    for split, count in counts.items():
        for number, start in enumerate(range(0, count, shard_size)):
            yield split, number, start, min(start + shard_size, count)


def _fill(run: _Generation, part: tuple[str, int, int, int]) -> _Filled:
    """Write one shard and its receipt, unless an earlier run left both in good order."""
    if run.generator_version != (own := kind_named(run.recipe.kind).maker.generator_version):
        raise ReconbenchError(
            f"a worker has generator version {own}, not {run.generator_version}; "
            "install the same reconbench on every worker"
        )
    if not run.folder.is_dir():
        raise InputError("a worker can't see this folder, which all must share", run.folder)
    split, number, start, stop = part
    path = run.folder / shard_name(split, number)
    receipt = path.with_suffix(".done")
    shard = Shard(name=path.name, split=split, tasks=stop - start, sha256="")

    with suppress(InputError, FileNotFoundError):
        earlier = read_object(receipt)
        shard["sha256"] = file_sha256(path)
        if earlier.get("shard") == shard:
            return _Filled(shard, earlier["redraws"], resumed=True)

    digest, redraws = hashlib.sha256(), 0
    with open_for_replace(path) as file:
        for passed, redrawn in GatedSplit(run.seed, run.recipe, split).passes(start, stop):
            redraws += redrawn
            for line in map(encode_task, passed):
                digest.update(line)
                file.write(line)
    shard["sha256"] = digest.hexdigest()
    write_bytes(receipt, json.dumps({"shard": shard, "redraws": redraws}).encode("ascii"))
    return _Filled(shard, redraws, resumed=False)
