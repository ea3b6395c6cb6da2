import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reconbench.kinds.pair.prompting import PROMPTING
from reconbench.kinds.pair.replies import Answer, parse_answer
from reconbench.taxonomy import ESCALATE, LABELS


@pytest.mark.parametrize("label", [*LABELS, ESCALATE])
def test_every_label_is_read_in_every_form(label):
    assert parse_answer(f'{{"label": "{label}", "confidence": 1}}') == Answer(label, 1.0, True)
    for output in (label, label.lower(), label.replace("_", " ").title(), f"It is **{label}**."):
        assert parse_answer(output) == Answer(label)


@pytest.mark.parametrize(
    ("output", "confidence"),
    [
        ('{"label": "DUPLICATE"}', None),
        ('\n{"confidence": 0, "label": "DUPLICATE"}\n', 0),
        ('{"label": "DUPLICATE", "reason": "not a MATCH"}', None),
        ('<think>{"label": "MATCH"}?</think>{"label": "DUPLICATE", "confidence": 0.5}', 0.5),
        ('MATCH, or so the template opened it</think>\n{"label": "DUPLICATE"}', None),
        ('[THINK]MATCH[/THINK]{"label": "DUPLICATE"}', None),
    ],
)
def test_strict(output, confidence):
    assert parse_answer(output) == Answer("DUPLICATE", confidence, strict=True)


@pytest.mark.parametrize(
    ("output", "confidence"),
    [
        ('```json\n{"label": "DUPLICATE", "confidence": 0.8}\n```', 0.8),
        ("```\nduplicate\n```", None),
        ("```DUPLICATE```", None),
        ('No AMOUNT_MISMATCH, so {"label": "DUPLICATE"} rather than MATCH.', None),
        ('My confidence: 0.1 at first. {"label": "DUPLICATE", "confidence": 0.9}', None),
        ("{'label': 'duplicate', 'confidence': '0.25',}", 0.25),
        ("{label: DUPLICATE, confidence: 80%}", 0.8),
        ('{"label": "DUPLICATE", "confid', None),
        ('{"label": "DUPLICATE", "confidence": 0.', None),
        ('{"label": "DUPLICATE", "confidence": 0,9}', None),
        ('{"label": "DUPLICATE", "confidence": 80}', None),
        ('{"label": "DUPLICATE", "confidence": -0.5}', None),
        ('{"label": "DUPLICATE", "confidence": NaN}', None),
        ('{"label": "DUPLICATE", "confidence": true}', None),
        ('{"answer": {"label": "DUPLICATE"}}', None),
        ('{"label": "DUPLICATE"} {"label": "DUPLICATE"}', None),
        ("Label: duplicate\nConfidence: 0.6.", 0.6),
        ("**Label:** Duplicate\nThe amounts match.", None),
        ("The amounts match, but it is a DUPLICATE.", None),
        ("THE LABEL IS DUPLICATE", None),
        ("Label: likely DUPLICATE", None),
        ('{"label": "DUPLICATE (a clear duplicate)"}', None),
        ("DUPLICATE: no other rule fires", None),
    ],
)
def test_lenient(output, confidence):
    assert parse_answer(output) == Answer("DUPLICATE", confidence, strict=False)


@pytest.mark.parametrize(
    "output",
    [
        None,
        "",
        "The records match.",
        "MISMATCH",
        "NO_MATCH",
        "NO MATCH",
        "They do not MATCH.",
        "MATCH or DUPLICATE",
        "MATCH/PARTIAL_MATCH",
        "MATCH-DUPLICATE",
        " ".join(LABELS),
        "Label: MATCH or duplicate",
        "Label:\n- MATCH\n- DUPLICATE",
        '{"label": "MATCH or duplicate"}',
        '{"label": "MATCH" or "DUPLICATE"}',
        '{"label": ["MATCH",\n "DUPLICATE"]}',
        '{"label": "MATCH", "label": "DUPLICATE"}',
        '{"label": "MATCH", "\\u006cabel": "DUPLICATE"}',
        '{"label": "MATCH"}\n{"label": "DUPLICATE"}',
        '{"label": "no match"}',
        '{"label": "does not really match"}',
        '{"label": "FUZZY MATCH"}',
        '{"label": "Near match"}',
        '{"label": "UN-MATCH"}',
        '{"label": "MATCH NOT FOUND"}',
        '{"label": "MATCH or maybe duplicate"}',
        '{"MATCH": false}',
        "NEAR MATCH",
        "MATCH failed",
        "This is not an exact MATCH.",
        "They do not quite MATCH.",
        '{"label": "UNKNOWN", "reason": "perhaps DUPLICATE"}',
        '{"label": null}',
        '{"label": "<label>", "confidence": <0 to 1>}',
        '<think>So {"label": "MATCH"}, unless',
        "<think>MATCH</think>",
        pytest.param("[" * 100_000, id="deep"),
        pytest.param('"label":' * 2_000, id="long"),
    ],
)
def test_no_answer(output):
    assert parse_answer(output) == Answer()


FINAL = [
    "MISSING_MESSAGE: no. FIELD_CORRUPTION: no.\n<answer>DUPLICATE</answer>",
    "<final_answer>\nduplicate\n</final_answer> MATCH would need one posting.",
    'Is it MATCH? <answer>{"label": "DUPLICATE"}</answer>',
    "MATCH? No. <answer>DUPLICATE",
    "<answer>MATCH</answer> Wait, two stand. <answer>DUPLICATE</answer>",
    r"Not MATCH since two stand. \boxed{DUPLICATE}",
    r"AMOUNT_MISMATCH fails, so $\boxed{\text{DUPLICATE}}$.",
    r'MATCH is out. \boxed{\{"label": "DUPLICATE"\}}',
    "Not MATCH. <|begin_of_box|>DUPLICATE<|end_of_box|>",
    'Draft {"label":"MATCH"}. Wait, there are two postings.\nFinal: {"label":"DUPLICATE"}',
    "1. MISSING_MESSAGE: no\n2. AMOUNT_MISMATCH: no\n\n**Final answer:** Duplicate",
    "MATCH fails.\n### Final Answer\n\nDUPLICATE\n\nPARTIAL_MATCH comes later in the order.",
    "Not MATCH. The final answer is DUPLICATE, since MATCH needs one posting.",
    "FINAL ANSWER: DUPLICATE (not MATCH)",
    'Final answer: MATCH. Hmm, no: two stand.\n```json\n{"label": "DUPLICATE"}\n```',
    "AMOUNT_MISMATCH does not apply. So the answer is DUPLICATE.",
    "AMOUNT_MISMATCH does not fire, and two postings stand.\n\nDUPLICATE",
    "Label: MATCH\nWait, two stand.\nLabel: DUPLICATE\nConfidence: 0.9",
    'analysisSo {"label": "MATCH"}. But two stand.assistantfinal{"label": "DUPLICATE"}',
    '<mull>{"label": "MATCH"}</mull>{"label": "DUPLICATE"}',
    '<|hm|>{"label": "MATCH"}?<|say|>It is a DUPLICATE.<|im_end|>',
    '◁think▷{"label": "MATCH"}◁/think▷DUPLICATE',
    '=== thoughts ===\nPerhaps {"label": "MATCH"}\n=== reply ===\n{"label": "DUPLICATE"}',
    '{"label": "DUPLICATE"} since <Sts>BOOK</Sts> stands twice, and AMOUNT_MISMATCH does not fire',
    '{"label": "DUPLICATE"}\nWith one posting the answer is MATCH.',
]


@pytest.mark.parametrize("output", FINAL)
def test_a_final_answer_beats_the_labels_on_the_way(output):
    assert parse_answer(output).label == "DUPLICATE"


@pytest.mark.parametrize(
    "output",
    [
        "Final answer: MATCH or DUPLICATE",
        "Final answer: MATCH or duplicate",
        "Final answer: MATCH, DUPLICATE",
        "Final answer: not MATCH",
        "Final answer: FUZZY MATCH",
        "<answer>MATCH/DUPLICATE</answer>",
        "<answer>" + " ".join(LABELS) + "</answer>",
        '{"label": "MATCH"} or {"label": "DUPLICATE"}',
        "It could be MATCH. Or possibly\nDUPLICATE",
        "\n".join(LABELS),
    ],
)
def test_marking_a_hedge_does_not_make_it_an_answer(output):
    assert parse_answer(output) == Answer()


@pytest.mark.parametrize(
    ("output", "label"),
    [
        ("The first rule is MISSING_MESSAGE, so I have to look for the", None),
        ('It might be {"label": "MATCH"}, but first the', None),
        ("Final answer: MATCH. Wait, there is a second", None),
        ("MISSING_MESSAGE: let us see whether", None),
        ('{"label": "DUPLICATE", "reason": "two postings stand, so MATCH is', "DUPLICATE"),
        ('```json\n{\n  "label": "DUPLICATE",\n  "conf', "DUPLICATE"),
        ("Not MATCH.\nFinal answer: DUPLICATE\nThe reason is that the", "DUPLICATE"),
    ],
)
def test_a_reply_that_was_cut_off_counts_only_if_it_had_answered(output, label):
    assert parse_answer(output, cut_off=True).label == label


def test_replies_in_many_styles_are_read_as_they_are_meant():
    """The replies are model-written, and their readings model-labelled."""
    lines = (Path(__file__).parents[1] / "cases" / "replies.jsonl").read_text("utf-8").splitlines()
    cases = list(map(json.loads, lines))
    read = [parse_answer(one["output"], cut_off="cut_off" in one).label for one in cases]
    assert cases
    assert [one for one, label in zip(cases, read, strict=True) if label != one["label"]] == []


def test_the_table_in_the_docs_is_true():
    page = (Path(__file__).parents[2] / "docs" / "prompts.md").read_text(encoding="utf-8")
    rows = page.split("| Reply |")[1].split("\n\n")[0].splitlines()[2:]
    assert len(rows) == 5
    for row in rows:
        output, label, confidence, strict = (cell.strip(" `") for cell in row.split("|")[1:-1])
        stated = float(confidence) if confidence else None
        assert parse_answer(output) == Answer(label or None, stated, strict == "yes")


PIECES = [
    *LABELS,
    '"label"',
    '"confidence"',
    "<think>",
    "</think>",
    "```",
    "1e999",
    *'{}[]:," 0.1%',
]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join))
def test_any_text_gives_a_valid_answer_or_none(output):
    answer = parse_answer(output)
    assert answer.label in (*LABELS, ESCALATE) or answer == Answer()
    assert answer.confidence is None or 0 <= answer.confidence <= 1


@pytest.mark.parametrize(
    ("outputs", "label", "confidence", "output"),
    [
        (["MATCH confidence: 0.3"], "MATCH", 0.3, "MATCH confidence: 0.3"),
        (["MATCH", "duplicate", "DUPLICATE"], "DUPLICATE", 2 / 3, "duplicate"),
        (["MATCH", "DUPLICATE", "DUPLICATE", "MATCH"], "MATCH", 0.5, "MATCH"),
        (["DUPLICATE", "MATCH", "MATCH", "DUPLICATE"], "DUPLICATE", 0.5, "DUPLICATE"),
        ([None, "?", "?", "MATCH"], "MATCH", 0.25, "MATCH"),
        (["?", None], None, None, "?"),
    ],
)
def test_vote(outputs, label, confidence, output):
    vote = PROMPTING.vote([{"output": one} for one in outputs])
    assert vote == (label, confidence, False, output)
