"""The dataset that is exported, and what its shards turn out to hold."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from reconbench.arguments import Progress
from reconbench.errors import InputError
from reconbench.export.lengths import Lengths
from reconbench.prompts.prompt import Prompt
from reconbench.registry import Kind
from reconbench.storage.manifest import Manifest, kind_in, read_manifest
from reconbench.storage.rows import Column, as_task
from reconbench.storage.tasks import file_rows, listed_files, require_hash


@dataclass(frozen=True)
class StoredShard:
    """One file of the dataset, with what the manifest says of it."""

    path: Path
    split: str
    tasks: int
    sha256: str

    @property
    def is_first(self) -> bool:
        return self.path.stem.endswith("-00000")

    def read(self) -> list[Any]:
        """Return the tasks, provided that they are the ones which the manifest lists."""
        require_hash(self.path, self.sha256)
        rows = islice(file_rows(self.path), self.tasks)
        return [as_task(row, self.path, line) for line, row in rows]


@dataclass(frozen=True)
class StoredDataset:
    folder: Path
    manifest: Manifest
    shards: list[StoredShard]

    @classmethod
    def open(cls, folder: Path) -> "StoredDataset":
        if folder.is_file():
            raise InputError("this is a file, and a dataset's folder is needed", folder)
        manifest = read_manifest(folder)
        if "split_sha256" in manifest:
            raise InputError("holds no answers; export the dataset that it was made from", folder)
        files = {file.stem: file.absolute() for file in listed_files(folder)[0]}
        shards = [
            StoredShard(files[Path(one["name"]).stem], one["split"], one["tasks"], one["sha256"])
            for one in manifest["shards"]
        ]
        return cls(folder, manifest, shards)

    @property
    def kind(self) -> Kind:
        return kind_in(self.manifest)

    def columns(self, answers: bool) -> list[Column]:
        """Return the columns that the tasks have, with or without those that give answers."""
        _, first = next(file_rows(self.shards[0].path), (0, {}))
        held = (one for one in self.kind.columns if not one.optional or one.name in first)
        return [column for column in held if answers or not column.answers]

    @property
    def splits(self) -> list[str]:
        return list(dict.fromkeys(shard.split for shard in self.shards))

    def first(self, limit: int) -> "StoredDataset":
        """Return the first tasks of each split."""
        left, shards = dict.fromkeys(self.splits, limit), []
        for shard in self.shards:
            if taken := min(left[shard.split], shard.tasks):
                left[shard.split] -= taken
                shards.append(replace(shard, tasks=taken))
        return replace(self, shards=shards)

    def shards_of(self, *splits: str) -> list[StoredShard]:
        return [shard for shard in self.shards if shard.split in splits]


@dataclass(frozen=True)
class ExportOptions:
    """The checked options that each format's `write` is given."""

    splits: Sequence[str]
    # One for each view that is written.
    prompts: Sequence[Prompt]
    rationale: bool
    answers: bool
    count_tokens: Callable[[str], int]
    token_method: str
    jobs: int | None
    progress: Progress
    # The `url`, `creator` and `published` that the user gave, or that a push implies.
    publication: Mapping[str, str | None]


@dataclass
class Contents:
    """Counts by split, whose size does not grow with the dataset's."""

    tasks: Counter[str] = field(default_factory=Counter)
    # By split, and by the heading and the row of one of the card's tables.
    rows: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    # The classes of all answers, whatever their split.
    classes: Counter[str] = field(default_factory=Counter)
    # By view and split.
    lengths: dict[tuple[str, str], Lengths] = field(default_factory=lambda: defaultdict(Lengths))

    def merge(self, other: "Contents") -> None:
        self.tasks.update(other.tasks)
        self.rows.update(other.rows)
        self.classes.update(other.classes)
        for key, lengths in other.lengths.items():
            self.lengths[key].merge(lengths)

    def prompt_lengths(self, options: ExportOptions) -> dict[str, Any]:
        views: dict[str, Any] = {}
        for (view, split), lengths in self.lengths.items():
            views.setdefault(view, {})[split] = lengths.summary(options.count_tokens)
        return {"token_method": options.token_method, "views": views}
