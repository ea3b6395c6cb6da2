import json

import pytest

from reconbench.errors import InputError
from reconbench.storage import jsonl


@pytest.mark.parametrize("size", range(84, 92))
def test_a_row_may_be_longer_than_the_limit(tmp_path, monkeypatch, size):
    monkeypatch.setattr(jsonl, "MAX_LINE", 100)
    rows = [{"reply": "x" * size}, {"reply": "y" * 1000}, {"reply": ""}]
    (path := tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)), "utf-8")
    assert list(jsonl.read_rows(path)) == list(enumerate(rows, 1))


def test_a_long_line_that_is_no_object_is_not_read_to_its_end(tmp_path, monkeypatch):
    monkeypatch.setattr(jsonl, "MAX_LINE", 100)
    (path := tmp_path / "rows.json").write_text(json.dumps([{"id": 1}] * 100), "utf-8")
    with pytest.raises(InputError, match="line 1: not JSON Lines: the line is over"):
        list(jsonl.read_rows(path))


def test_a_large_object_is_written_in_small_pieces_with_the_same_bytes():
    value = {"rows": [{"id": f"é{number}", "of": [number, None]} for number in range(10_000)]}
    pieces = list(jsonl.object_pieces(value))
    assert "".join(pieces).encode("ascii") == jsonl.encode_object(value)
    assert max(map(len, pieces)) < sum(map(len, pieces)) / 10
