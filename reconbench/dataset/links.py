"""Checks across rows: no id twice, and twins that name each other.

Rows are sorted by id into buckets that spill to a temporary file, so memory stays flat.
"""

import pickle
import tempfile
import zlib
from array import array
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

from reconbench.dataset.findings import Problem
from reconbench.task import Task
from reconbench.taxonomy import MATCH

_BUCKETS = 256
_HELD = 10_000


class Link(NamedTuple):
    id: str
    twin: str | None
    faults: int
    file: str
    line: int

    @classmethod
    def of(cls, task: Task, file: str, line: int) -> "Link":
        faults = len(task["faults"]) or int(task["label"] != MATCH)
        return cls(task["id"], task["twin"], faults, file, line)

    def problem(self, check: str, detail: str) -> Problem:
        return Problem(self.id, self.file, self.line, check, detail)


def _bucket(id: str) -> int:
    return zlib.crc32(id.encode()) % _BUCKETS


class Links:
    def __init__(self) -> None:
        self._held: list[list[Link]] = [[] for _ in range(_BUCKETS)]
        self._count = 0
        self._spill: IO[bytes] | None = None
        self._offsets = [array("q") for _ in range(_BUCKETS)]

    def add(self, links: Iterable[Link]) -> None:
        for link in links:
            # A row goes to its twin's bucket too, where the two can be compared.
            for bucket in {_bucket(link.id), _bucket(link.twin or link.id)}:
                self._held[bucket].append(link)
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

    def _read(self, bucket: int) -> Iterator[Link]:
        if self._spill:
            for offset in self._offsets[bucket]:
                self._spill.seek(offset)
                yield from pickle.load(self._spill)
        yield from self._held[bucket]

    def problems(self, *, whole: bool) -> Iterator[Problem]:
        """`whole` says that every twin must be present, which a selection of rows need not be."""
        for bucket in range(_BUCKETS):
            links = list(self._read(bucket))
            by_id: dict[str, Link] = {}
            for link in links:
                if _bucket(link.id) != bucket:
                    continue
                if (first := by_id.setdefault(link.id, link)) is not link:
                    yield link.problem("id", f"the id is also at {first.file}, line {first.line}")
            for link in links:
                if link.twin and _bucket(link.twin) == bucket:
                    yield from _twin_problems(link, by_id.get(link.twin), whole)


def _twin_problems(link: Link, twin: Link | None, whole: bool) -> Iterator[Problem]:
    if twin is None:
        if whole:
            yield link.problem("twin", f"its twin {link.twin} is missing")
    elif twin.twin != link.id:
        yield link.problem("twin", f"its twin is {twin.id}, whose own twin is {twin.twin}")
    elif link.faults + twin.faults != 1:
        yield link.problem("twin", f"it and {twin.id} are not one MATCH and one single fault")
