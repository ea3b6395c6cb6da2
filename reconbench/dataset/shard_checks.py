"""A worker's part of `verify`: one shard of a folder, or one batch of a file's rows."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from reconbench.dataset.gate import GatedSplit, GateError, Seed
from reconbench.dataset.task_maker import Twin, Validation, first_difference
from reconbench.errors import InputError
from reconbench.gc_pause import collector_paused
from reconbench.generator.recipe import Recipe
from reconbench.prompts.prompt import Prompt
from reconbench.registry import Kind, kind_of
from reconbench.storage import jsonl, parquet
from reconbench.storage.manifest import Shard, file_sha256
from reconbench.storage.rows import as_task, encode_task, own_columns
from reconbench.storage.tasks import parquet_columns, split_of
from reconbench.task import SPLITS

# A line of JSON Lines is left for the worker to decode; a row of Parquet comes decoded.
RawRow = tuple[int, str | dict[str, Any]]

# Past this, problems are counted and not kept, so that a ruined dataset can't fill the memory.
MAX_LISTED = 1000
# The sample for xmlschema is the first few rows of every thousand.
_SAMPLED, _OUT_OF = 5, 1000


class Problem(NamedTuple):
    id: str | None
    file: str
    line: int | None
    check: str
    detail: str


class SeenTask(NamedTuple):
    """What the checks across rows need of one."""

    id: str
    twin: Twin
    file: str
    line: int


@dataclass
class Findings:
    """What `verify` has found so far, in one part of a dataset or in the whole."""

    problems: list[Problem] = field(default_factory=list)
    problem_count: int = 0
    tally: Counter[str] = field(default_factory=Counter)
    classes: Counter[tuple[str, str]] = field(default_factory=Counter)
    # Left out of a merge, so that memory stays flat.
    seen: list[SeenTask] = field(default_factory=list)
    # Not checked yet. One process takes them all, since xmlschema is slow to load.
    sample: list[tuple[Any, str, int]] = field(default_factory=list)

    def add(self, problem: Problem) -> None:
        self.problem_count += 1
        if len(self.problems) < MAX_LISTED:
            self.problems.append(problem)

    def merge(self, other: "Findings") -> None:
        self.problems += other.problems[: MAX_LISTED - len(self.problems)]
        self.problem_count += other.problem_count
        self.tally += other.tally
        self.classes += other.classes


@dataclass(frozen=True)
class ShardFile:
    """One file of a folder. `shard` is None if the manifest does not list it."""

    name: str
    shard: Shard | None = None
    start: int = 0
    # An export's second view repeats the first, so its tasks are not counted again.
    repeat: bool = False


def raw_rows(file: Path, *more_columns: str) -> Iterator[RawRow]:
    if parquet.is_parquet(file):
        return parquet.read_rows(file, (*parquet_columns(file), *more_columns))
    return jsonl.read_lines(file)


@dataclass(frozen=True)
class Checker:
    """Checks shards or rows. It is sent to each worker once, and a folder sets every field."""

    path: Path
    validation: Validation
    kind: Kind | None = None
    regenerate: bool = False
    # The manifest's, if this reconbench can draw the tasks again.
    origin: tuple[Seed, Recipe] | None = None
    # An export's prompt in each view, if it is one of ours.
    prompts: dict[str, Prompt] | None = None

    def check_rows(self, rows: list[RawRow]) -> Findings:
        """Check a batch of rows. With no hash to go by, a malformed one is bad input."""
        found = Findings()
        for line, raw in rows:
            self._check(self._task(raw, self.path, line), self.path.name, line, found)
        return found

    @collector_paused()
    def check_file(self, part: ShardFile) -> Findings:
        """Check one shard's rows, and the shard against the manifest and the generator."""
        if not self.path.is_dir():
            raise InputError("a worker can't see this folder, which all must share", self.path)
        found, file, shard = Findings(), self.path / part.name, part.shard
        split = split_of(file)
        source = GatedSplit(*self.origin, split) if self.origin else None

        def add(check: str, detail: str, id: str | None = None, line: int | None = None) -> None:
            found.add(Problem(id, part.name, line, check, detail))

        if shard and not file.is_file():
            first_id = source.task(part.start)["id"] if source else None
            add("shard", f"the shard is missing, with its {shard['tasks']:,} tasks", first_id)
            return found

        is_parquet = file.suffix == ".parquet"
        digest, count, first = hashlib.sha256(), 0, None
        prompt = (self.prompts or {}).get(file.parent.name)
        for line, task in self._readable(file, part.name, found, prompt):
            count += 1
            first = first or task
            if is_parquet:
                digest.update(encode_task(own_columns(task)))
            if task["split"] != split:
                detail = f"its split is {task['split']}, in a shard of {split}"
                add("split", detail, task["id"], line)
            if not part.repeat:
                self._check(task, part.name, line, found, part.start + count)
        if shard is None:
            add("shard", "the manifest does not list this shard", first["id"] if first else None)
            return found

        matches = shard["sha256"] == (digest.hexdigest() if is_parquet else file_sha256(file))
        found.tally["shards_matched"] += matches
        if not matches:
            add("hash", "the SHA-256 is not the manifest's")
        if count != shard["tasks"]:
            listed = f"the manifest says {shard['tasks']:,}"
            add("count", f"the shard holds {count:,} tasks, and {listed}")
        # No hash covers the manifest's seed and recipe, so one task of each shard is drawn again.
        try:
            if source and (self.regenerate or not matches or first != source.task(part.start)):
                rows = list(self._readable(file, part.name, Findings(), None))
                for problem in _against_generator(source, part, shard, rows):
                    found.add(problem)
        except GateError as error:
            add("gate", str(error))
        return found

    def _task(self, raw: str | dict[str, Any], file: Path, line: int) -> Any:
        row = jsonl.parse_row(raw, file, line) if isinstance(raw, str) else raw
        return as_task(row, file, line, any_answer=True, kind=self.kind)

    def _check(self, task: Any, name: str, line: int, found: Findings, number: int = 0) -> None:
        validation = self.validation
        if validation.second_opinion == "sample":
            if ((number or line) - 1) % _OUT_OF < _SAMPLED:
                found.sample.append((task, name, line))
                return
            validation = Validation(validation.xsd_dir, "none")
        self._check_now(task, name, line, found, validation)

    @collector_paused()
    def check_sample(self, part: Findings) -> Findings:
        """Check the rows that a worker set aside for the second opinion of xmlschema."""
        found = Findings()
        for task, name, line in part.sample:
            self._check_now(task, name, line, found, self.validation)
        return found

    def _check_now(
        self, task: Any, name: str, line: int, found: Findings, validation: Validation
    ) -> None:
        kind = self.kind or kind_of(task)
        id, split = task["id"], task["split"]
        if split not in SPLITS:
            found.add(Problem(id, name, line, "split", f"there is no split {split!r}"))
        for check, detail in kind.maker.check(task, found.tally, validation):
            found.add(Problem(id, name, line, check, detail))
        found.tally["tasks"] += 1
        for counted in kind.classes(task):
            found.classes[split, counted] += 1
        found.seen.append(SeenTask(id, kind.maker.twin(task), name, line))

    def _readable(
        self, file: Path, name: str, found: Findings, prompt: Prompt | None
    ) -> Iterator[tuple[int, Any]]:
        """Yield a shard's well-formed rows. Each other row is a problem, as is a wrong prompt."""
        try:
            for line, raw in raw_rows(file, "messages") if prompt else raw_rows(file):
                stored = raw.pop("messages", None) if isinstance(raw, dict) else None
                try:
                    task = self._task(raw, file, line)
                    right = prompt and prompt.messages(task)
                except InputError as error:
                    found.add(Problem(None, name, line, "row", error.cause))
                    continue
                if prompt and stored != right:
                    detail = first_difference("messages", stored, right, "the row")
                    found.add(Problem(task["id"], name, line, "messages", detail))
                yield line, task
        except InputError as error:
            found.add(Problem(None, name, error.line, "shard", error.cause))


def _against_generator(
    source: GatedSplit, part: ShardFile, shard: Shard, rows: Sequence[tuple[int, Any]]
) -> Iterator[Problem]:
    """Name the tasks behind a failed hash, which says only that something changed.

    A row that was deleted, moved, or edited so that it still agrees with itself can be named only
    by drawing the shard again.
    """
    batches, file = source.batches(part.start, part.start + shard["tasks"]), part.name
    drawn = [task for batch, _ in batches for task in batch]
    if hashlib.sha256(b"".join(map(encode_task, drawn))).hexdigest() != shard["sha256"]:
        detail = "the manifest's seed and recipe do not give the hash that it holds for this shard"
        yield Problem(None, file, None, "manifest", detail)

    originals = {task["id"]: task for task in drawn}
    present = {task["id"] for _, task in rows}
    if rows and present.isdisjoint(originals):
        detail = f"no task here is the generator's, whose first is {drawn[0]['id']}"
        yield Problem(rows[0][1]["id"], file, rows[0][0], "edit", detail)
        return

    kept: dict[str, int] = {}
    for line, task in rows:
        id = task["id"]
        if id not in originals or id in kept:
            yield Problem(id, file, line, "edit", "this row was added to the shard")
            continue
        kept[id] = line
        if task != originals[id]:
            detail = first_difference("", task, originals[id], "the generator")
            yield Problem(id, file, line, "edit", detail)
        elif encode_task(task) != encode_task(originals[id]) or list(task) != list(
            own_columns(task)
        ):
            yield Problem(id, file, line, "edit", "the row's keys or numbers were rewritten")

    for id in originals:
        if id not in kept:
            yield Problem(id, file, None, "edit", "this task is missing from the shard")
    in_order = (id for id in originals if id in kept)
    for found, wanted in zip(kept, in_order, strict=True):
        if found != wanted:
            detail = f"rows were moved: the generator has {wanted} in this place"
            yield Problem(found, file, kept[found], "edit", detail)
            break
