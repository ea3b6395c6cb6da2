"""The verifier on generated tasks, which it knows only as data."""

import json
import random
from itertools import pairwise

import pytest

import reconbench
from reconbench.readers import read_messages
from reconbench.readers.records import ENTRY_KEYS
from reconbench.taxonomy import EXCEPTIONS
from reconbench.verifier import judge, read_fields
from reconbench.verifier.validation import validate_message
from tests.verifier.wire import saved


@pytest.fixture(scope="module")
def tasks(dataset):
    return [json.loads(row) for row in (dataset / "train-00000.jsonl").read_bytes().splitlines()]


def test_dropping_a_rule_or_swapping_neighbours_changes_the_default_test_split():
    flagged = [task for task in reconbench.tasks(7, "test", size=1000) if task["faults"]]

    def changes_a_label(order):
        verdicts = ((judge(t["fields"], t["policy"], order=order), t) for t in flagged)
        return any(verdict.label != task["label"] for verdict, task in verdicts)

    assert not changes_a_label(EXCEPTIONS)
    for rule in EXCEPTIONS:
        assert changes_a_label([other for other in EXCEPTIONS if other != rule]), rule
    for first, second in pairwise(EXCEPTIONS):
        swap = {first: second, second: first}
        assert changes_a_label([swap.get(rule, rule) for rule in EXCEPTIONS]), swap


def test_formats_are_told_from_the_text(tasks):
    for task in tasks:
        for side in ("ledger", "statement"):
            assert (
                task[side] is None
                or read_messages(task[side]).messages[0].format == task[f"{side}_format"]
            )


def test_a_task_saved_as_files_reads_back_the_same(tasks, tmp_path):
    for task in filter(lambda task: task["statement"], tasks):
        ledger = saved(tmp_path, task["ledger"], "ledger")
        statement = saved(tmp_path, task["statement"], "statement")
        report = reconbench.check(ledger, statement, policy=task["policy"])
        assert [result["fired"] for result in report["results"]] == [task["faults"]], task["id"]
        entries = [
            {key: each[key] for key in ENTRY_KEYS}
            for entry in reconbench.parse(statement)["entries"]
            for each in entry["transactions"] or [entry]
        ]
        assert entries == task["fields"]["entries"], task["id"]


_INSERTS = [*b'\x00\x1b\n\r\t -:/?,."<>&{}09CD\xff\xc3', b"\n:61:", b"\n:20:", b"{4:", b"-}"]
_INSERTS += ["²".encode(), "٣".encode(), b"9" * 50, b"\n:86:", b"<Ntry/>", b"<Amt/>", b"\n-\n"]


def _mutated(data, draws):
    for _ in range(draws.choice((1, 1, 2, 5))):
        at, size = draws.randrange(len(data) + 1), draws.choice((1, 1, 3, 30))
        insert = draws.choice(_INSERTS)
        insert = bytes([insert]) if isinstance(insert, int) else insert
        # From one tag to the next, so that XML often stays well-formed.
        start = data.find(b"<", at) + 1
        name = data[start:].partition(b">")[0].partition(b" ")[0]
        end = data.find(b"</" + name + b">", start)
        data = draws.choice(
            [
                data[:at] + insert + data[at:],
                data[:at] + insert + data[at + size :],
                data[:at] + data[at + size :],
                data[:at] + data[at : at + size] + data[at:],
                data[:at],
                data[: start - 1] + data[end + len(name) + 3 :] if end > 0 else data,
                data[: data.find(b">", start) + 1] + data[end:] if end > 0 else data,
            ]
        )
    return data


@pytest.mark.parametrize("seed", range(2))
def test_a_mutated_file_gives_entries_or_our_own_error(tasks, tmp_path, seed):
    draws, outcomes = random.Random(seed), set()
    for task in filter(lambda task: task["statement"], tasks):
        data = {side: task[side].encode() for side in ("ledger", "statement")}
        side = draws.choice(list(data))
        data[side] = _mutated(data[side], draws)
        paths = {side: saved(tmp_path, content, side) for side, content in data.items()}
        texts = {side: content.decode("utf-8", "replace") for side, content in data.items()}
        assert isinstance(validate_message(texts[side]), list)
        try:
            json.dumps(reconbench.parse(paths[side]))
            json.dumps(reconbench.check(*paths.values()))
            judge(read_fields(*texts.values()), task["policy"])
            outcomes.add("read")
        except reconbench.InputError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
