import csv
import inspect
import json
import re

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reconbench
from reconbench import Desk, InputError
from reconbench.kinds.period.desk import DESK_TYPE
from reconbench.prompts.episode import desk_settings

LONGEST_RESULT = 6300
SETTINGS = desk_settings(DESK_TYPE, None, None)


def row(id, amount, **more):
    empty = dict.fromkeys(["reference", "party", "party_account", "batch", "discount", "fx_rate"])
    known = {"id": id, "amount": amount, "currency": "EUR", "value_date": "2025-06-02"}
    return empty | known | more


def line(id, amount, **more):
    empty = dict.fromkeys(["charges", "party", "party_account", "narrative"]) | {"references": []}
    known = {"id": id, "amount": amount, "value_date": "2025-06-03", "type": "payment"}
    return empty | known | more


ROWS = [
    row("L1", "-100.10", reference="INV-25/0042", party="Grün, Söhne"),
    row("L2", "-0.20", value_date="2025-06-20"),
    row("L3", "10.00", currency="USD", fx_rate="0.9125"),
    row("L4", "10.00", currency="USD"),
]
LINES = [line("B1", "-112.30", charges="12.00", narrative="inv 25 0042"), line("7/2", "9.13")]
POLICY = {
    "amount_tolerance": "0",
    "fx_tolerance": "0",
    "window": [0, 5],
    "fees": [],
    "max_parts": 2,
}


def month(rows=ROWS, lines=LINES, statements=(":61:X//B11\n", ":61:X//B1\n", "<AcctSvcrRef>7<")):
    fields = {"currency": "EUR", "closing_date": "2025-06-30", "rows": rows, "lines": lines}
    return {"fields": fields, "statements": list(statements), "policy": POLICY}


def desk_with(task=None, **options):
    desk = Desk(**options)
    desk.reset(**(task or month()))
    return desk


def listed(result):
    return [item["id"] for item in csv.DictReader(result.splitlines(True)[1:-1])]


def test_the_tools_have_one_hash_for_each_version():
    record = SETTINGS.record()
    assert (record["version"], record["sha256"][:16]) == (1, "6e0b31c11169dac6")
    for schema in SETTINGS.functions:
        jsonschema.Draft202012Validator.check_schema(schema["parameters"])


def test_the_public_methods_are_the_tools_and_reset_as_trl_needs():
    methods = {name for name, _ in inspect.getmembers(Desk(), inspect.ismethod) if name[0] != "_"}
    assert methods == {"reset", *(schema["name"] for schema in SETTINGS.functions)}


def test_the_true_answer_can_be_entered_within_the_steps(periods):
    tasks, answers = reconbench.load(periods, "test"), {}
    for task in tasks:
        desk = desk_with(task)
        for group in task["answer"]["groups"]:
            desk.submit_group(group["ledger"], group["bank"], group["flags"])
        for item in task["answer"]["open"]:
            desk.leave_open([item["id"]], item["reason"])
        assert re.search(r"\[(\d+) of \1 items placed; the desk is closed", desk.finish())
        assert desk.steps < desk.max_steps / 2
        answers[task["id"]] = desk.answer
    assert reconbench.score(periods, answers, baseline=None)["metrics"]["closed"]["value"] == 1


def test_the_answer_is_never_read_and_a_wrong_group_is_taken_as_a_right_one(tasks):
    task = tasks[0]
    right, other = task["answer"]["groups"][:2]
    question = {name: task[name] for name in ("fields", "statements", "policy")}
    assert Desk().reset(**task) == Desk().reset(**question, answer=object())
    said = {
        desk_with(task).submit_group(group["ledger"][:1], right["bank"][:1], flags)
        for group in (right, other)
        for flags in ([], ["DUPLICATE"])
    }
    assert len(said) == 1


def test_pages_show_every_item_once_and_are_bounded():
    lines = [line(f"B{at}", "1.00", narrative="x" * (at * 37 % 9000)) for at in range(400)]
    desk, seen = desk_with(month(lines=lines)), []
    while len(seen) < 400:
        result = desk.list_items("bank", len(seen) + 1)
        seen += listed(result)
        assert len(result) < LONGEST_RESULT
        assert (f"start={len(seen) + 1}." in result) == (len(seen) < 400)
    assert seen == [one["id"] for one in lines]


@pytest.mark.parametrize(
    ("filters", "found"),
    [
        ({"text": "inv250042"}, ["L1"]),
        ({"text": "GRÜN SÖHNE"}, ["L1"]),
        ({"text": "Gruen & Sohne"}, ["L1"]),
        ({"text": "grun and soehne"}, ["L1"]),
        ({"min_amount": "10", "max_amount": 10.0}, ["L3", "L4"]),
        ({"min_amount": "-100.10", "max_amount": "-100.10"}, ["L1"]),
        ({"max_amount": "0.2"}, ["L2"]),
        ({"from_date": "2025-06-20"}, ["L2"]),
        ({"to_date": "2025-06-02", "start": "2"}, ["L3", "L4"]),
        ({"text": "0042 Grün"}, []),
    ],
)
def test_search(filters, found):
    assert listed(desk_with().search("ledger", **filters)) == found


def test_adding_is_exact_converts_rows_and_judges_nothing():
    desk = desk_with()
    assert desk.add_up(["L1", "L2"], ["B1"], ["12"]).splitlines()[0] == (
        "Rows in EUR: -100.30. Lines as booked: -112.30. Charges included in the lines: 12.00. "
        "Amounts: 12. Lines less rows, plus amounts: 0.00."
    )
    assert desk.add_up(["L3"]).startswith("Rows in EUR: 9.13.\n")
    many = '{"amounts": [0.1, 0.2, 12345678901234567890.01]}'
    assert "12345678901234567890.31." in desk("add_up", many)


def test_a_message_is_found_by_its_line_and_read_in_pieces():
    assert desk_with().read_message(line="B1").startswith("Message 2 of 3")
    assert desk_with().read_message(line="7/2").startswith("Message 3 of 3")
    text = "a" * 20_000 + "//B1\n" + "b" * 9000
    desk = desk_with(month(statements=[text]))
    assert "//B1" in desk.read_message(line="B1")
    pieces = [desk.read_message(1, start=start) for start in range(1, len(text), 6000)]
    assert "".join(piece.partition("\n")[2].rpartition("\n")[0] for piece in pieces) == text


def test_every_line_of_a_generated_period_has_its_message(periods):
    for task in reconbench.load(periods, "test"):
        desk = desk_with(task)
        for one in task["fields"]["lines"]:
            heading, _, text = desk.read_message(line=one["id"]).partition("\n")
            assert heading.startswith("Message") and one["id"].partition("/")[0] in text


def test_withdrawing_frees_a_whole_group():
    desk = desk_with()
    desk.submit_group(["L1", "L2"], ["B1"], ["amount mismatch"])
    desk.leave_open(["L3", "7/2"], "ambiguous")
    assert listed(desk.list_items("ledger", unplaced=True)) == ["L4"]
    assert desk.answer["groups"][0]["flags"] == ["AMOUNT_MISMATCH"]
    assert desk.withdraw("L2").startswith("Withdrawn: L1, L2, B1.")
    desk.withdraw("L3")
    desk.submit_group("L3", '["B1"]', "")
    desk.answer["groups"][0]["ledger"].append("L4")
    assert desk.answer == {
        "groups": [{"ledger": ["L3"], "bank": ["B1"], "flags": []}],
        "open": [{"id": "7/2", "reason": "AMBIGUOUS"}],
    }


@pytest.mark.parametrize(
    ("name", "arguments", "says"),
    [
        ("reset", {}, "no tool 'reset'. Call list_items, search"),
        ("list_items", '{"side": ', "not valid JSON. list_items takes side, start, unplaced"),
        ("list_items", "[]", "must be a JSON object"),
        ("list_items", {}, "needs side"),
        ("list_items", {"side": "bank", "page": 2}, "no argument 'page'"),
        ("list_items", {"side": "bank", "start": 3}, "from 1 to 2"),
        ("list_items", {"side": "bank", "start": 1.5}, "start must be a whole number"),
        ("search", {"side": "bank", "min_amount": "1,000"}, "must look like -1234.50"),
        ("search", {"side": "bank", "to_date": "June"}, "must look like 2025-06-30"),
        ("read_message", {}, "either the message's number or a line's id"),
        ("read_message", {"number": 0}, "from 1 to 3"),
        ("add_up", {"amounts": ["1e999999"]}, "must look like"),
        ("add_up", {"ledger": ["L4"]}, "L4 is in another currency and has no rate"),
        ("submit_group", {"ledger": ["L2"], "bank": ["7/2"]}, "needs flags"),
        ("submit_group", {"ledger": ["L2"], "bank": ["B9"], "flags": []}, "the id 'B9'"),
        (
            "submit_group",
            {"ledger": ["7/2"], "bank": ["L2"], "flags": []},
            "7/2 belongs under bank",
        ),
        (
            "submit_group",
            {"ledger": ["L2", "L2"], "bank": ["7/2"], "flags": []},
            "L2 is given twice",
        ),
        ("submit_group", {"ledger": ["L2"], "bank": [], "flags": []}, "Use leave_open"),
        (
            "submit_group",
            {"ledger": ["L2"], "bank": ["B1"], "flags": []},
            "B1 is already in a group. Withdraw",
        ),
        ("submit_group", {"ledger": "L2", "bank": "7/2", "flags": ["OK"]}, "no flag 'OK'. Choose"),
        ("leave_open", {"ids": ["L2", "L1"], "reason": "AMBIGUOUS"}, "L1 is already in a group"),
        ("leave_open", {"ids": ["L2"], "reason": "late"}, "no reason 'late'. Choose from AMB"),
        ("withdraw", {"id": "L2"}, "L2 is not placed"),
    ],
)
def test_a_bad_call_takes_a_step_changes_nothing_and_says_what_to_do(name, arguments, says):
    desk = desk_with()
    desk.submit_group(["L1"], ["B1"], [])
    before, result = desk.answer, desk(name, arguments)
    assert result.startswith("Error: ") and says in result
    assert (desk.answer, desk.steps) == (before, 2)


_WORDS = st.sampled_from(["L1", "L4", "B1", "7/2", "bank", "AMBIGUOUS", "x" * 10_000, "\ud800"])
_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | _WORDS,
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=4,
)


@given(st.data())
@settings(max_examples=150, deadline=None, derandomize=True)
def test_no_call_raises_or_answers_without_bound(data):
    desk, schema = desk_with(), data.draw(st.sampled_from(SETTINGS.functions))
    names = st.sampled_from([*schema["parameters"]["properties"], "desk", "self"])
    result = getattr(desk, schema["name"])(**data.draw(st.dictionaries(names, _VALUES)))
    assert len(result.encode("utf-8")) < LONGEST_RESULT and desk.steps == 1


def test_the_desk_closes_at_the_step_limit_and_a_reset_clears_it():
    desk = desk_with(max_steps=3)
    assert desk.leave_open(["L1"], "OUTSTANDING").endswith("1 of 6 items placed; 2 steps left]")
    desk.list_items("bank")
    assert desk.leave_open(["L2"], "OUTSTANDING").endswith("the desk is closed]")
    assert desk.withdraw("L1").startswith("Error: the desk is closed")
    assert (desk.steps, len(desk.answer["open"])) == (3, 2)
    desk.reset(**{name: json.dumps(value) for name, value in month().items()})
    assert (desk.steps, desk.closed, desk.answer) == (0, False, {"groups": [], "open": []})


def test_what_is_no_period_is_refused():
    with pytest.raises(InputError, match="call reset"):
        Desk().finish()
    with pytest.raises(InputError, match="this is a pair task"):
        Desk().reset(**reconbench.tasks(7)[0])
    with pytest.raises(InputError, match="has no 'fields'"):
        Desk().reset(id="t", prompt=[])
