"""The dataset that is exported, and what its shards turn out to hold."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reconbench.errors import InputError
from reconbench.export.lengths import Lengths
from reconbench.storage.manifest import read_manifest
from reconbench.storage.rows import as_task, encode_task
from reconbench.storage.tasks import file_rows, task_files
from reconbench.task import Task


@dataclass(frozen=True)
class Shard:
    path: Path
    split: str
    tasks: int
    sha256: str

    @property
    def is_first(self) -> bool:
        return self.path.stem.endswith("-00000")

    def read(self) -> list[Task]:
        """The tasks, provided that they are the ones which the manifest lists."""
        tasks = [as_task(row, self.path, line) for line, row in file_rows(self.path)]
        # The file's own bytes are quickest. An export's, or a Windows checkout's, differ.
        if not self._is(self.path.read_bytes()) and not self._is(b"".join(map(encode_task, tasks))):
            cause = "the shard differs from its manifest; `reconbench verify` names the task"
            raise InputError(cause, self.path)
        return tasks

    def _is(self, data: bytes) -> bool:
        return hashlib.sha256(data).hexdigest() == self.sha256


@dataclass(frozen=True)
class Source:
    folder: Path
    manifest: dict[str, Any]
    shards: list[Shard]

    @classmethod
    def open(cls, folder: Path) -> "Source":
        if folder.is_file():
            raise InputError("this is a file, and a dataset's folder is needed", folder)
        manifest = read_manifest(folder)
        files = {file.stem: file.absolute() for file in task_files(folder)}
        shards = []
        for listed in manifest["shards"]:
            if (file := files.get(Path(listed["name"]).stem)) is None:
                raise InputError(f"the shard {listed['name']} is missing", folder)
            shards.append(Shard(file, listed["split"], listed["tasks"], listed["sha256"]))
        if not shards:
            raise InputError("the manifest lists no shards", folder)
        return cls(folder, manifest, shards)

    @property
    def splits(self) -> list[str]:
        return list(dict.fromkeys(shard.split for shard in self.shards))

    def of(self, *splits: str) -> list[Shard]:
        return [shard for shard in self.shards if shard.split in splits]


@dataclass(frozen=True)
class Options:
    splits: Sequence[str]
    view: str
    prompt: str
    rationale: bool
    count_tokens: Callable[[str], int]
    token_method: str
    jobs: int | None
    progress: Callable[[int, int], None] | None


@dataclass
class Contents:
    """Counts by split, whose size does not grow with the dataset's."""

    tasks: Counter[str] = field(default_factory=Counter)
    values: Counter[tuple[str, str, str | None]] = field(default_factory=Counter)
    stacked: Counter[str] = field(default_factory=Counter)
    lengths: dict[tuple[str, str], Lengths] = field(default_factory=lambda: defaultdict(Lengths))

    def count(self, split: str, tasks: Sequence[Task]) -> None:
        self.tasks[split] += len(tasks)
        for task in tasks:
            self.values[split, "label", task["label"]] += 1
            self.values[split, "ledger_format", task["ledger_format"]] += 1
            self.values[split, "statement_format", task["statement_format"]] += 1
            self.stacked[split] += len(task["faults"]) > 1

    def merge(self, other: "Contents") -> None:
        self.tasks.update(other.tasks)
        self.values.update(other.values)
        self.stacked.update(other.stacked)
        for key, lengths in other.lengths.items():
            self.lengths[key].merge(lengths)

    def prompt_lengths(self, options: Options) -> dict[str, Any]:
        views: dict[str, Any] = {}
        for (view, split), lengths in self.lengths.items():
            views.setdefault(view, {})[split] = lengths.summary(options.count_tokens)
        return {"token_method": options.token_method, "views": views}
