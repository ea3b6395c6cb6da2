import json

import pytest

from reconbench.kinds.period.replies import parse_period_answer

FIRST = {"ledger": ["L1", "L2"], "bank": ["B//1"], "flags": []}
SECOND = {"ledger": ["L3"], "bank": ["B]2"], "flags": ["DUPLICATE"]}
ANSWER = {"groups": [FIRST, SECOND], "open": [{"id": "L4", "reason": "OUTSTANDING"}]}
TEXT = json.dumps(ANSWER)
DRAFT = json.dumps({"groups": [SECOND], "open": [{"id": "L1", "reason": "AMBIGUOUS"}]})


def test_only_the_json_asked_for_is_strict():
    assert parse_period_answer(f"<think>{DRAFT}</think>\n{TEXT}").strict
    assert not parse_period_answer(f"```json\n{TEXT}\n```").strict


@pytest.mark.parametrize(
    "reply",
    [
        TEXT,
        f"Here's the close:\n```json\n{json.dumps(ANSWER, indent=2)}\n```\nThat's all.",
        f"<answer>{TEXT}</answer>",
        f"<answer>{TEXT}</answer> An earlier pass gave {DRAFT}",
        f"<answer>{DRAFT}</answer> Wait, L1 has a line. {TEXT}",
        f"{TEXT}\nHad B2 come earlier, it would be {DRAFT}",
        f"<answer>{TEXT}</answer><reasoning>L1 fits</reasoning>",
        json.dumps({"name": "submit", "arguments": TEXT}),
        "\\boxed{" + TEXT.replace("{", "\\{").replace("}", "\\}") + "}",
        f"First try: {DRAFT}\nNo, L1 has a line. {TEXT}",
        f'{{"open": [{{"id": "L9"}}]}} was wrong. {json.dumps(dict(reversed(ANSWER.items())))}',
        f'{TEXT}\nThe form is {{"groups": [...], "open": ["..."]}}.',
        json.dumps({"notes": "two groups", "answer": ANSWER}),
        f'{TEXT}\nStill open: ["L4"]',
        "\nand\n".join(json.dumps({key: each}) for key, each in ANSWER.items()),
        repr(ANSWER),
        TEXT.replace("}]", "},]").replace("[]}", "[],}"),
        TEXT.replace(', "bank"', ', // it\'s a sum [of two\n"bank"').replace(
            "}, {", "}, /* } */ {"
        ),
        TEXT.replace('"ledger"', "ledger").replace('"groups"', "groups"),
        TEXT.replace("}, {", '}], "groups": [{'),
    ],
)
def test_the_answer_is_found(reply):
    assert parse_period_answer(reply).answer == ANSWER


@pytest.mark.parametrize(
    "reply",
    [
        None,
        "",
        "I can't.",
        f"<think>{TEXT}",
        "[" * 100_000,
        "{}",
        f"Either {DRAFT} or {TEXT}",
    ],
)
def test_no_answer(reply):
    assert parse_period_answer(reply).answer is None


def test_wherever_a_reply_is_cut_it_keeps_just_its_complete_entries():
    entries = [*ANSWER["groups"], *ANSWER["open"]]
    for end in range(len(TEXT)):
        found = parse_period_answer(TEXT[:end], cut_off=True).answer or {}
        complete = [one for one in entries if json.dumps(one) in TEXT[:end]]
        assert [*found.get("groups", ()), *found.get("open", ())] == complete, TEXT[:end]


def test_a_draft_in_a_reply_that_was_cut_off_is_no_answer():
    reply = f"Let me try {DRAFT} and see whether L1 could rather"
    assert parse_period_answer(reply, cut_off=True).answer is None
    assert parse_period_answer(f"```json\n{TEXT}\n```\nL4 is", cut_off=True).answer == ANSWER


def test_an_entry_that_cannot_be_read_is_kept_as_text_beside_the_others():
    broken = '{"ledger": ["L9"] "bank": ["B9"]}'
    reply = f'{{"groups": [{json.dumps(FIRST)}, {broken}, {json.dumps(SECOND)}]}}'
    assert parse_period_answer(reply).answer == {"groups": [FIRST, broken, SECOND]}
