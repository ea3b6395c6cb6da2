"""A task's cost, and our MT940 reader, against the usual libraries on the same messages."""

import csv
import io
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from zipfile import ZipFile

import mt940
from lxml import etree
from swift_parser_py import SwiftParser

import reconbench
from benchmarks.harness import ROUNDS, Bench, Result, cpu_seconds, median_ratio
from benchmarks.large_files import mt940_statement, saved
from reconbench.readers import read_messages
from reconbench.resources import SCHEMAS
from reconbench.task import SPLITS

_SWIFT = SwiftParser()
_TASK_COST = 1.4
# Its `parse` knew no dialects.
_FIRST_RELEASE = "340c488"
_ROOT = Path(__file__).parents[1]
_TIMED_PARSE = """
import sys, time, reconbench
parse = reconbench.parse
start = time.process_time()
print(len(parse(sys.argv[1])["entries"]), time.process_time() - start)
"""


@cache
def _schema(root_tag: str) -> etree.XMLSchema:
    message = etree.QName(root_tag).namespace.rpartition(":")[2]
    return etree.XMLSchema(etree.parse(SCHEMAS / f"{message}.xsd"))


def _read_as_usual(messages: list[tuple[str, str]]) -> None:
    for kind, text in messages:
        if kind in ("MT940", "MT950"):
            mt940.parse(text)
        elif kind.startswith("MT"):
            _SWIFT.process(text)
        elif kind == "INTERNAL":
            list(csv.DictReader(io.StringIO(text)))
        else:
            root = etree.fromstring(text.encode())
            # An envelope holds an AppHdr and a Document, and each has its schema.
            for part in [root] if etree.QName(root).localname == "Document" else root:
                _schema(part.tag).validate(part)


def _messages(tasks: list[reconbench.Task]) -> list[tuple[str, str]]:
    sides = ("ledger", "statement")
    pairs = [(task[f"{side}_format"], task[side]) for task in tasks for side in sides]
    # `mt-940` stops at an impossible date, and a reader that stops early is no baseline.
    return [pair for pair in pairs if pair[1] is not None and _is_readable(pair)]


def _is_readable(message: tuple[str, str]) -> bool:
    try:
        _read_as_usual([message])
    except ValueError:
        return False
    return True


def _rounds(bench: Bench) -> Iterator[tuple[float, list[reconbench.Task]]]:
    """Yield CPU time and tasks for slices of the default recipe, no task twice."""
    splits = [reconbench.tasks(7, split) for split in SPLITS]
    for number in range(ROUNDS + 1):
        slices = []
        for tasks in splits:
            step = max(2, round(len(tasks) * min(bench.scale, 1) / (ROUNDS + 1)) // 2 * 2)
            slices.append(tasks[number * step : (number + 1) * step])
        timed = cpu_seconds(lambda parts: [task for part in parts for task in part], slices)
        if number:  # The first round loads the vocabulary.
            yield timed


def task_cost(bench: Bench) -> Result:
    pairs, count, left_out = [], 0, 0
    for ours, tasks in _rounds(bench):
        messages = _messages(tasks)
        count += len(tasks)
        left_out += sum(1 + (task["statement"] is not None) for task in tasks) - len(messages)
        theirs, _ = cpu_seconds(_read_as_usual, messages)
        pairs.append((ours / len(tasks), theirs / len(tasks)))
    ratio, ours, theirs = median_ratio(pairs)
    detail = (
        f"generating and gate-checking {ours * 1e6:.0f} us a task, only reading {theirs * 1e6:.0f}"
        f" us; {count:,} tasks; {left_out} messages that a library rejects are not in its time"
    )
    return Result(ratio, f"at most {_TASK_COST}", ratio <= _TASK_COST, detail)


def _count_entries(text: str) -> int:
    return sum(len(message.records) for message in read_messages(text).messages)


def mt940_reader(bench: Bench) -> Result:
    pairs, count = [], 0
    for _, tasks in _rounds(bench):
        texts = [text for kind, text in _messages(tasks) if kind == "MT940"]
        if not texts:
            continue
        count += len(texts)
        theirs, read = cpu_seconds(lambda texts: [len(mt940.parse(t)) for t in texts], texts)
        ours, entries = cpu_seconds(lambda texts: [_count_entries(t) for t in texts], texts)
        if read != entries:
            raise RuntimeError("the two readers found different numbers of entries")
        pairs.append((theirs / len(texts), ours / len(texts)))
    ratio, theirs, ours = median_ratio(pairs)
    detail = f"ours {ours * 1e6:.0f} us a statement, mt-940 {theirs * 1e6:.0f} us; {count:,} read"
    return Result(ratio, "at least 3", ratio >= 3, detail)


def _parse_seconds(source: Path, statement: Path, count: int) -> float:
    """Return the CPU time of `parse` for one entry, with the package that is in this folder."""
    command = [sys.executable, "-c", _TIMED_PARSE, str(statement)]
    entries, seconds = subprocess.check_output(command, cwd=source, text=True).split()
    if int(entries) != count:
        raise RuntimeError(f"`parse` found {entries} of {count} entries")
    return float(seconds) / count


def mt940_parse(bench: Bench) -> Result:
    count, first = bench.size(50_000), bench.work / _FIRST_RELEASE
    path = saved(bench.work / "parsed.sta", mt940_statement(count))
    archive = subprocess.check_output(["git", "archive", "--format=zip", _FIRST_RELEASE], cwd=_ROOT)
    ZipFile(io.BytesIO(archive)).extractall(first)
    pairs = [
        (_parse_seconds(_ROOT, path, count), _parse_seconds(first, path, count))
        for _ in range(ROUNDS)
    ]
    ratio, ours, theirs = median_ratio(pairs)
    detail = f"parse {ours * 1e6:.1f} us an entry, and {theirs * 1e6:.1f} us at {_FIRST_RELEASE}"
    return Result(ratio, "at most 1", ratio <= 1, detail)
