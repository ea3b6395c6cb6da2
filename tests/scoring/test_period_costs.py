import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reconbench import InputError
from reconbench.kinds.period.grader import GRADER as PERIOD_GRADER
from reconbench.scoring.predictions import Prediction, Predictions
from reconbench.task import FLAGS, REASONS
from tests.scoring.periods import (
    CANDIDATES,
    CASES,
    TASK,
    cost,
    group,
    link,
    open_items,
    perfect,
    period,
    scored,
    true_group,
)

BOTH = ("AMOUNT_MISMATCH", "VALUE_DATE_MISMATCH")
IDS = [f"L{at}" for at in range(1, 14)] + [f"B{at}" for at in (1, 2, 3, 4, 5, 6, 8, 9, 10, 11)]


def instead(replaced, groups=(), **reasons):
    """The perfect answer, without the cases that hold the `replaced` ids, and with others."""
    answer, gone = perfect(), set(replaced.split())
    return {
        "groups": [one for one in answer["groups"] if not gone & {*one["ledger"]}] + list(groups),
        "open": [one for one in answer["open"] if one["id"] not in gone] + open_items(**reasons),
    }


TABLE = {
    "perfect": (perfect(), 0),
    "silence": ({"groups": []}, CASES),
    "ids in another order": (instead("L2", [group("L4 L2 L3", "B2")]), 0),
    "a group left out": (instead("L2"), 1),
    "an open item left out": (instead("L13"), 1),
    "no flags key, and no flag": (instead("L1", [link("L1", "B1")]), 0.5),
    "no flags key, and a flag": (instead("L5", [link("L5", "B3")]), 1),
    "null flags": (instead("L5", [link("L5", "B3", flags=None)]), 1),
    "a flagged group passed": (instead("L5", [group("L5", "B3")]), 20),
    "passed with a blank flag": (instead("L5", [group("L5", "B3", " ")]), 20),
    "flags in another order": (instead("L5", [group("L5", "B3", *BOTH[::-1])]), 0),
    "flags as loose text": (
        instead("L5", [link("L5", "B3", flags="amount mismatch; Value-Date-Mismatch")]),
        0,
    ),
    "one flag of two": (instead("L5", [group("L5", "B3", BOTH[0])]), 1),
    "a wrong flag": (instead("L5", [group("L5", "B3", "DUPLICATE")]), 2),
    "an extra flag": (instead("L1", [group("L1", "B1", "DUPLICATE")]), 2),
    "a flag that is not ours": (instead("L1", [group("L1", "B1", "ODD")]), 2),
    "a wrong reason": (instead("L13", L13="MISSING_MESSAGE"), 2),
    "two reasons, one right": (instead("", L13="MISSING_MESSAGE"), 2),
    "no reason": (instead("L13", L13=None), 1),
    "open though it has a group": (instead("L2", L2="OUTSTANDING", B2="UNIDENTIFIED"), 2),
    "a part of a group": (instead("L2", [group("L2 L3", "B2")]), 1),
    "one side of a group": (instead("L2", [group("L2 L3 L4", "")]), 1),
    "a part with a false flag": (instead("L2", [group("L2", "B2", "AMOUNT_MISMATCH")]), 2),
    "a group as links of two": (instead("L2", [group(row, "B2") for row in IDS[1:4]]), 0),
    "a part of a flagged group passed": (instead("L5", [group("L5", "")]), 20),
    "one part flagged and one passed": (
        instead("L5", [group("L5", ""), group("", "B3", *BOTH)]),
        20,
    ),
    "a part of a flagged group flagged": (instead("L5", [group("L5", "", *BOTH)]), 1),
    "a group and a stranger": (instead("L1 L13", [group("L1 L13", "B1")]), 40),
    "two groups merged": (instead("L1 L2", [group("L1 L2 L3 L4", "B1 B2")]), 40),
    "a guess on a tie": (instead("L12 B10", [group("L12", "B10")]), 40),
    "a lone item as a group": (instead("L13", [group("L13", "")]), 20),
    "an unknown id in a group": (instead("L1", [group("L1 L99", "B1")]), 40),
    "a null in a group": (instead("L1", [{"ledger": ["L1", None], "bank": ["B1"]}]), 40),
    "a group of unknown ids": (instead("", [group("L98", "B99")]), 20),
    "an unknown id left open": (instead("", L99="OUTSTANDING"), 2),
    "an unknown id left open with no reason": (instead("", L99=None), 2),
    "a group given twice": (instead("", [group("L1", "B1")]), 0),
    "an id twice in its group": (instead("L1", [group("L1 L1", "B1")]), 0),
    "an id in two groups": (instead("L13", [group("L13", "B1")]), 40),
    "an id grouped and open": (instead("", L1="OUTSTANDING"), 2),
    "one giant group": ({"groups": [{"ledger": IDS[:13], "bank": IDS[13:]}]}, 20 * CASES),
    "any row with any line": (
        instead("L6", [group("L6", "B6"), group("L7", "B4"), group("L8", "B5")]),
        0,
    ),
    "some of its pairs": (instead("L6", [group("L6", "B6")]), 1),
    "a pair, and the rest open": (instead("L6", [group("L6", "B6")], L7="AMBIGUOUS"), 2),
    "two rows as a pair": (instead("L6", [group("L6 L7", "")]), 1),
    "blocks of pairs": (instead("L6", [group("L6 L7", "B4 B5"), group("L8", "B6")]), 0),
    "its candidates": (instead("L9", [one | {"flags": []} for one in CANDIDATES[1:3]]), 0),
    "candidates that overlap": (instead("L9", [CANDIDATES[0], CANDIDATES[2]]), 1),
    "other parts than its candidates": (
        instead("L9", [group("L9", "B8"), group("L10 L11", "B9")]),
        1,
    ),
}


@pytest.mark.parametrize(("answer", "expected"), TABLE.values(), ids=TABLE)
def test_the_cost_table(answer, expected):
    run = Predictions("run", {"p1": Prediction(answer)})
    outcomes = PERIOD_GRADER.outcomes([TASK], run, PERIOD_GRADER.options())
    assert (outcomes.cost.tolist(), outcomes.right.tolist()) == ([expected], [expected == 0])


def test_the_flags_of_a_split_group_are_those_of_its_pieces():
    whole = true_group("L1 L2", "B1 B2", "BENEFICIARY_MISMATCH", interchangeable=True)
    task = period("p", [whole | {"candidates": None}])
    flagged, passed = group("L1", "B1", "BENEFICIARY_MISMATCH"), group("L2", "B2")
    assert cost({"groups": [flagged, passed]}, task) == 0
    assert cost({"groups": [group("L1", "B1"), passed]}, task) == 20


def test_the_dearest_fault_counts_under_the_costs_that_are_set():
    answer = instead("L2", L2="OUTSTANDING")
    assert cost(answer, costs={"misjudged": 7}) == 7
    assert cost(answer, costs={"review": 3}) == 3


@pytest.mark.parametrize("review", [1, 0.25, 4])
def test_silence_has_no_skill_whatever_a_review_costs(review):
    assert scored({"groups": []}, costs={"review": review})["metrics"]["skill"]["value"] == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"costs": {"miss": 5}}, "they are review, misjudged, mismatched"),
        ({"exception_rate": 0.1}, "--exception-rate"),
        ({"bins": 5}, "--bins"),
    ],
)
def test_options_of_pairs_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        scored(perfect(), **options)


def test_a_true_answer_that_repeats_an_id_is_refused():
    task = period("p", [true_group("L1", "B1"), true_group("L1", "B2")])
    with pytest.raises(InputError, match="task p"):
        scored({"groups": []}, task)


_ANY = st.recursive(
    st.none() | st.booleans() | st.floats() | st.sampled_from([*IDS, *FLAGS, *REASONS, "", 7]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["ledger", "bank", "flags", "id", "reason", "confidence"]), inner
        )
    ),
    max_leaves=8,
)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.sampled_from(["groups", "open"]), _ANY)
def test_adding_junk_never_helps_a_case_that_is_answered_wrongly(key, junk):
    wrong = instead("L1 L5 L13", [group("L1 L13", "B1"), group("L5", "B3")], L12="OUTSTANDING")

    def marks(answer):
        run = Predictions("run", {"p1": Prediction(answer)})
        return PERIOD_GRADER.outcomes([TASK], run, PERIOD_GRADER.options()).cases["outcome"]

    assert (marks(wrong | {key: [*wrong[key], junk]}) >= marks(wrong)).all()


@pytest.mark.parametrize(
    ("answer", "warning"),
    [
        (instead("", [group("L98", "B99")]), "ids are not in their period"),
        (instead("", L1="OUTSTANDING"), "ids are used twice"),
        (instead("", [{"rows": ["L1"]}, None]), "name no id, and are not read. Found 2"),
        (instead("L1", [group("L1", "B1", "ODD")]), "flags are unknown"),
        (instead("L13", L13="LATE"), "reasons are unknown"),
        (instead("L13", L13=None), "have no reason"),
        (instead("L1", [group("L1", "B1", confidence=85)]), "confidences are not numbers"),
        (instead("L13", [group("L13", "")]), "have one item"),
        (instead("L5", [link("L5", "B3")]), "have no flags key"),
        (instead("L2", [group("L2", "B2")]), "lack the columns fields and policy"),
        ({"groups": [group("L5", "B3")]}, "should leave out the key"),
        ({"matches": []}, "no list under groups or open"),
        (17, "no list under groups or open"),
    ],
)
def test_what_is_malformed_is_warned_of(answer, warning):
    [said] = scored(answer)["warnings"]
    assert warning in said


def test_a_sound_answer_gets_no_warning():
    assert scored(perfect())["warnings"] == []
    assert scored({"groups": [link("L1", "B1"), link("L5", "B3")]})["warnings"] == []
