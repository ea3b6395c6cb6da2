import json

import pytest

from reconbench import InputError, score
from tests.scoring.cases import values, write_rows
from tests.scoring.periods import TASK, open_items, perfect, period, true_group

TASKS = [
    period(
        "p1",
        [true_group("L1 L2", "B1"), true_group("L3", "B2", "RETURNED", "VALUE_DATE_MISMATCH")],
        open_items(L4="OUTSTANDING"),
    ),
    period("p2", [true_group("L1", "007")], open_items(B2="BANK_ONLY")),
]
BY_ID = {task["id"]: task["answer"] for task in TASKS}
LINKS = """task,group,id,flags,reason
p1,1,L1,,
p1,1,L2,,
p1,1,B1,,
p1,2,L3,RETURNED VALUE_DATE_MISMATCH,
p1,2,B2,,
p1,,L4,,OUTSTANDING
p2,1,L1,,
p2,1,007,,
p2,,B2,,BANK_ONLY
"""
HEADER, *LINES = LINKS.splitlines(keepends=True)


def scored_file(tmp_path, content, name="links.csv", tasks=TASKS):
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return score(tasks, path, baseline=None)


FORMS = {
    "csv": LINKS,
    "semicolons and a hint": "sep=;\r\n" + LINKS.replace(",", ";").replace("\n", "\r\n"),
    "unicode text": LINKS.replace(",", "\t").encode("utf-16"),
    "a mark, a title and empty rows": "\ufeffMy links,,,,\n,,,,\n" + LINKS + ",,,,\n\n",
    "another spelling of the header": "Task ID, Group, ID, Flags, Reason\n" + "".join(LINES),
    "an index column": "".join(f"{at or ''},{line}" for at, line in enumerate([HEADER, *LINES])),
    "rows in any order": HEADER + "".join(sorted(LINES, key=lambda line: line.split(",")[2])),
    "joined files": HEADER + "".join(LINES[:6]) + HEADER + "".join(LINES[6:]),
    "quoted flags": LINKS.replace("RETURNED VALUE_DATE_MISMATCH", '"RETURNED,VALUE_DATE_MISMATCH"'),
    "a flag on each row": LINKS.replace(
        " VALUE_DATE_MISMATCH,\np1,2,B2,", ",\np1,2,B2,VALUE_DATE_MISMATCH"
    ),
    "nulls": LINKS.replace(",,", ",NULL,"),
    "short rows": LINKS.replace(",,\n", "\n"),
    "an id kept as text": LINKS.replace("007", '="007"'),
    "numbered open items": LINKS.replace(",,L4", ",3,L4"),
    "json lines": "".join(json.dumps(task) + "\n" for task in TASKS),
    "json lines of answers with ids": "\n".join(
        json.dumps({"id": key, **one}) for key, one in BY_ID.items()
    ),
    "json lines of replies": "\n".join(
        json.dumps({"id": key, "output": f"```json\n{json.dumps(one)}\n```"})
        for key, one in BY_ID.items()
    ),
    "one object": json.dumps(BY_ID),
    "one indented object": json.dumps(BY_ID, indent=2),
    "a list": json.dumps(TASKS, indent=2),
}


@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS)
def test_each_form_of_a_perfect_answer_is_perfect(tmp_path, content):
    result = scored_file(tmp_path, content)
    assert (values(result)["skill"], result["warnings"]) == (1, [])


def test_a_table_without_flags_knows_none_and_one_with_empty_flags_passes_them(tmp_path):
    without = "".join(
        ",".join([*line.split(",")[:3], line.split(",")[4]]) for line in [HEADER, *LINES]
    )
    assert values(scored_file(tmp_path, without))["operational_cost"] == 2 / 5
    result = scored_file(tmp_path, LINKS.replace("RETURNED VALUE_DATE_MISMATCH", ""))
    assert values(result)["operational_cost"] == 20 / 5
    assert "leave out the key, or the column" in result["warnings"][0]


def test_a_row_with_neither_group_nor_reason_goes_to_a_person(tmp_path):
    result = scored_file(tmp_path, "task,group,id\np2,,L1\np2,,007\n", tasks=TASKS[1:])
    assert values(result)["skill"] == 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("ledger_id,bank_id\nL1,B1\n", "whose header is task,group,id"),
        (LINKS.replace("RETURNED ", "RETURNED,X,"), "line 5: the row does not fit"),
        (LINKS.replace("p1,2,L3,", 'p1,2,L3,"'), "close each quote"),
        (LINKS.replace("p1,1,L2", ",1,L2"), "line 3: the row has no task"),
        (LINKS.replace("007", "1.23457E+15"), "line 9: a spreadsheet has rounded the id"),
        (LINKS.replace("p2", "p9"), "unknown ids.*p9"),
        (LINKS.replace("flags", "id"), "two columns are called id"),
        ("task,group,id,confidence\np1,1,L1,85\n", "line 2.*from 0 to 1"),
        ("group,id\n1,L1\n", "one period's answer, and there are 2 tasks"),
        (json.dumps(BY_ID["p1"]), "one period's answer, and there are 2 tasks"),
        ('{"p1": {"groups": []}, "p1": {"groups": []}}', "a key twice: p1"),
        ('{\n\n"p1": {"groups": [}\n}', "line 3: not valid JSON"),
        ('{"id": "p1", "label": "MATCH"}', 'neither "answer" nor "output"'),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        scored_file(tmp_path, content)


def test_an_answer_that_names_no_task_is_for_the_only_one_or_that_of_its_file(tmp_path):
    answer = perfect() | {"proof": {"holds": True}, "format_version": 1, "warnings": []}
    assert values(score([TASK], answer, baseline=None))["skill"] == 1
    assert (
        values(scored_file(tmp_path, json.dumps(answer, indent=1), "out.json", [TASK]))["skill"]
        == 1
    )
    result = scored_file(tmp_path, json.dumps(BY_ID["p2"]), "p2.json")
    assert values(result)["closed"] == 1 / 2
    assert "1 of 2 tasks have no prediction" in result["warnings"][0]


def test_a_folder_of_answers_by_task(tmp_path):
    (tmp_path / "p1.json").write_text(json.dumps(BY_ID["p1"]))
    (tmp_path / "p2").mkdir()
    (tmp_path / "p2/links.csv").write_text("group,id,reason,flags\n1,L1\n1,007\n,B2,BANK_ONLY\n")
    (tmp_path / "p2/ledger.csv").write_text("id,amount\n")
    (tmp_path / "p3.json").write_text("{}")
    result = score(TASKS, tmp_path, baseline=None)
    assert values(result)["skill"] == 1
    assert result["warnings"][0].endswith("were not read: p3.json")
    (tmp_path / "p2.json").write_text(json.dumps(BY_ID["p2"]))
    with pytest.raises(InputError, match="another file answers the task p2"):
        score(TASKS, tmp_path)


def test_a_reply_that_is_cut_off_keeps_its_complete_groups(tmp_path):
    reply = json.dumps(BY_ID["p1"]).partition("RETURNED")[0]
    row = {"id": "p1", "output": reply, "requests": [{"output": reply, "finish_reason": "length"}]}
    result = score(TASKS[:1], write_rows(tmp_path / "run.jsonl", [row]), baseline=None)
    assert (values(result)["match_rate"], values(result)["match_precision"]) == (1 / 2, 1)
    assert ["token limit" in one for one in result["warnings"]] == [True, False]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *(("p2.json", one) for one in ("{}", "[]", '{"groups": null, "open": null}', "")),
        *(("p2/links.csv", one) for one in ("group,id\n", HEADER, "")),
        ("all.json", '{"p2": {}}'),
        ("all.jsonl", '{"id": "p2", "answer": {}}'),
    ],
)
def test_an_empty_answer_is_an_answer(tmp_path, name, content):
    result = scored_file(tmp_path, content, name, TASKS[1:])
    assert (values(result)["parse_rate"], values(result)["skill"], result["warnings"]) == (1, 0, [])


def test_a_table_leaves_a_task_that_it_has_no_row_for_to_a_person(tmp_path):
    result = scored_file(tmp_path, HEADER + "".join(LINES[:6]))
    assert (values(result)["parse_rate"], values(result)["skill"]) == (1, 3 / 5)
    [warning] = result["warnings"]
    assert "have no row" in warning and warning.endswith("p2")
