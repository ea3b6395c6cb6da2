"""Read tasks from a dataset folder, a downloaded export, or one JSON Lines or Parquet file."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from reconbench.arguments import as_path, as_text
from reconbench.errors import InputError
from reconbench.registry import Kind, kind_of
from reconbench.storage import jsonl, parquet
from reconbench.storage.jsonl import StrPath
from reconbench.storage.manifest import (
    MANIFEST,
    Manifest,
    file_sha256,
    read_manifest,
    refuse_unfinished,
)
from reconbench.storage.rows import as_task, rows_sha256
from reconbench.task import SPLITS

# The columns that a reader needs: the same of every kind, or each kind's own. None is all.
Required = Collection[str] | Callable[[Kind], Collection[str]] | None

# An export's folders. Each holds every task, so reading takes the first that is there.
VIEWS = ("wire", "fields")
EXPORT_RECORD = "export.json"
# An export of plain files keeps what scoring needs here.
ANSWERS = "answers.jsonl"
# In its place, where the answers are withheld.
TASK_LIST = "tasks.jsonl"

_NO_ANSWERS = "holds no answers; only the dataset that it was exported from does"
_FILE_NAME = re.compile(rf"({'|'.join(SPLITS)})-([0-9]{{5,}})\.(jsonl|parquet)")


def split_of(file: Path) -> str:
    """Return the split of a file in a dataset or an export."""
    return file.name.partition("-")[0]


def split_files(folder: Path, suffix: str) -> list[Path]:
    """Return a folder's files named `<split>-NNNNN.<suffix>`, in the tasks' order."""
    names = (_FILE_NAME.fullmatch(file.name) for file in folder.glob(f"*.{suffix}"))
    ordered = sorted((SPLITS.index(name[1]), int(name[2]), name[0]) for name in names if name)
    return [folder / name for _, _, name in ordered]


def export_views(folder: Path) -> list[Path]:
    """Return the view folders of an export. A dataset has none."""
    if split_files(folder, "jsonl"):
        return []
    return [folder / view for view in VIEWS if split_files(folder / view, "parquet")]


def task_files(path: StrPath, split: str | None = None) -> list[Path]:
    """Return the files that hold a split's tasks, or all tasks, checked against the manifest.

    One file stands for itself, and so does a folder that has no manifest.
    """
    files, manifest = listed_files(path, split)
    if files[0].name == ANSWERS and Path(path).is_dir():
        _require_whole_answers(files[0])
    if manifest:
        hashes = {Path(shard["name"]).stem: shard["sha256"] for shard in manifest["shards"]}
        for file in files:
            require_hash(file, hashes[file.stem])
    return files


def listed_files(path: StrPath, split: str | None = None) -> tuple[list[Path], Manifest | None]:
    """Return the files of `task_files` and their manifest, without checking their content."""
    folder = as_path("tasks", path)
    if split is not None:
        as_text("split", split)
    if not folder.exists():
        raise InputError("no such file or folder", path)
    if not folder.is_dir():
        return [folder], None
    if (folder / EXPORT_RECORD).is_file() and not (folder / MANIFEST).exists():
        if (folder / ANSWERS).is_file():
            return [folder / ANSWERS], None
        if (folder / TASK_LIST).is_file():
            raise InputError(_NO_ANSWERS, path)
    refuse_unfinished(folder)
    views = export_views(folder)
    files = split_files(folder, "jsonl") or split_files(views[0] if views else folder, "parquet")
    chosen = [file for file in files if split in (None, split_of(file))]
    # One view of an export has its manifest in the folder above.
    is_view = folder.name in VIEWS and not (folder / MANIFEST).exists()
    home = folder.parent if is_view and (folder.parent / EXPORT_RECORD).exists() else folder
    manifest = read_manifest(home) if (home / MANIFEST).exists() else None
    if manifest:
        suffix = files[0].suffix if files else ".jsonl"
        _require_listed(folder, manifest, split, chosen, suffix)
    if not files:
        raise InputError("not a dataset: it holds no files such as test-00000.jsonl", path)
    if not chosen:
        raise _no_such_split(path, split, [split_of(file) for file in files])
    return chosen, manifest


def _require_listed(
    folder: Path, manifest: Manifest, split: str | None, files: list[Path], suffix: str
) -> None:
    shards = [shard for shard in manifest["shards"] if split in (None, shard["split"])]
    listed = dict.fromkeys(Path(shard["name"]).stem for shard in shards)
    present = {file.stem for file in files}
    for stem in listed:
        if stem not in present:
            seed = "secret" if manifest["seed"] is None else f"seed ({manifest['seed']})"
            origin = f"{seed}, recipe and generator version ({manifest['generator_version']})"
            again = f"`reconbench generate` with the manifest's {origin} writes it"
            advice = again if suffix == ".jsonl" else "download it"
            raise InputError(f"the shard {stem}{suffix} is missing; {advice} again", folder)
    for file in files:
        if file.stem not in listed:
            raise InputError("the manifest does not list this shard; move it away", file)
    for name, count in manifest["counts"].items():
        held = sum(shard["tasks"] for shard in shards if shard["split"] == name)
        if split in (None, name) and held != count:
            cause = f"the manifest counts {count:,} {name} tasks, and its shards hold {held:,}"
            raise InputError(cause, folder)


def _require_whole_answers(file: Path) -> None:
    written = jsonl.read_object(file.with_name(EXPORT_RECORD)).get("answers_sha256")
    if isinstance(written, str) and not _has_hash(file.resolve(), _state(file), written):
        raise InputError(
            "the file was cut or edited since the export; export again. "
            "To use tasks of your own choosing, pass the file and not its folder",
            file,
        )


def _state(file: Path) -> tuple[int, ...]:
    status = file.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def require_hash(file: Path, sha256: str) -> None:
    """Refuse a shard that was cut or edited."""
    if not _has_hash(file.resolve(), _state(file), sha256):
        raise InputError(
            "the shard differs from its manifest: it was cut or edited, and `reconbench verify` "
            "names the task. To use tasks of your own choosing, pass them as one file",
            file,
        )


@lru_cache(maxsize=4096)
def _has_hash(file: Path, state: tuple[int, ...], sha256: str) -> bool:
    """Check a file once for each `state`, which changes whenever the file does."""
    # The file's own bytes are quickest. An export's, or a Windows checkout's, differ.
    if file.suffix == ".jsonl" and file_sha256(file) == sha256:
        return True
    try:
        tasks = (as_task(row, file, line, required=()) for line, row in file_rows(file))
        return rows_sha256(tasks) == sha256
    except InputError:
        return False


def _no_such_split(path: StrPath, split: str | None, present: Sequence[str]) -> InputError:
    if not present:
        return InputError("holds no tasks", path)
    names = ", ".join(dict.fromkeys(present))
    return InputError(f"holds no tasks of the split {split!r}; its splits are: {names}", path)


def parquet_columns(file: Path) -> tuple[str, ...]:
    """Return the columns of the kind of task that a Parquet file holds."""
    for _, row in parquet.read_rows(file):
        return kind_of(row).column_names
    return ()


def file_rows(file: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield (line or row number, unchecked row) from one file of either format."""
    if parquet.is_parquet(file):
        return parquet.read_rows(file, parquet_columns(file))
    return jsonl.read_rows(file)


def read_tasks(
    path: StrPath, split: str | None = None, *, required: Required = None
) -> Iterator[Any]:
    """Stream checked tasks, all of one kind. It is an error if there is none.

    In a folder, file names say what belongs to a split. In one file, the `split` column does,
    and a row without it belongs to every split.
    """
    files = task_files(path, split)
    is_withheld = _withheld_hashes(path, split) is not None
    by_column = split is not None and (files[0].name == ANSWERS or not Path(path).is_dir())
    others: dict[str, None] = {}
    found, kind = False, None
    for file in files:
        for line, row in file_rows(file):
            kind = kind or kind_of(as_task(row, file, line, required=()))
            needed = required(kind) if callable(required) else required
            if is_withheld:
                needed = _without_answers(kind, needed, path)
            task = as_task(row, file, line, required=needed, kind=kind)
            if by_column and task.get("split", split) != split:
                others[task["split"]] = None
            else:
                found = True
                yield task
    if not found:
        raise _no_such_split(path, split, list(others))


def _withheld_hashes(path: StrPath, split: str | None) -> dict[str, str] | None:
    manifest = listed_files(path, split)[1]
    return manifest.get("split_sha256") if manifest else None


def _without_answers(kind: Kind, needed: Collection[str] | None, path: StrPath) -> Collection[str]:
    if needed is None:
        return [column.name for column in kind.columns if not (column.answers or column.optional)]
    if kind.answer_column in needed:
        raise InputError(_NO_ANSWERS, path)
    return needed


def is_sealed(path: Path) -> bool:
    """Tell whether a dataset or an export, or a view or file inside one, comes from a secret."""
    for folder in (path.resolve(), *path.resolve().parents[:2]):
        for record in (folder / MANIFEST, folder / EXPORT_RECORD):
            if record.is_file():
                # Another program's manifest.json may lie beside a user's own file of tasks.
                with suppress(InputError):
                    return jsonl.read_object(record).get("seed", 0) is None
    return False


def kind_at(path: StrPath, split: str | None = None) -> Kind:
    """Return the kind of the tasks that are stored at a path."""
    return kind_of(next(read_tasks(path, split, required=())))


def split_sha256(path: StrPath, split: str) -> str:
    """Return the SHA-256 of a split's rows, which in a dataset is that of `cat <split>-*.jsonl`.

    An export without answers gives its dataset's, so that a run on it can be scored there.
    """
    own = rows_sha256(read_tasks(path, split, required=()))
    return (_withheld_hashes(path, split) or {}).get(split, own)
