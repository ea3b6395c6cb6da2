"""Reads a run's label for each pair task, and prices it against the true label."""

from collections.abc import Mapping, Sequence

import numpy as np

from reconbench.kinds.pair.replies import parse_answer
from reconbench.prompts.replies import canonical
from reconbench.registry import Row
from reconbench.scoring.intervals import Floats, Integers, Mask
from reconbench.scoring.outcomes import CASE_FIELDS, Outcomes, ScoringOptions
from reconbench.scoring.predictions import Prediction, Predictions
from reconbench.taxonomy import ESCALATE, LABELS, MATCH, RULES

NO_ANSWER = "NO_ANSWER"
ANSWERS = (*LABELS, ESCALATE, NO_ANSWER)
CODE = {answer: code for code, answer in enumerate(ANSWERS)}
WEIGHT = np.array([*(rule.weight for rule in RULES), 0.0])


# `confidence` is NaN where none was given, and `strict` is NaN where there is no raw reply.
_CASE = np.dtype([*CASE_FIELDS, ("confidence", np.float64), ("strict", np.float64)])


class PairOutcomes(Outcomes):
    """A pair task is one case. Its class is the true label, and its outcome is the answer."""

    CLASSES = LABELS
    OUTCOMES = ANSWERS

    @property
    def truth(self) -> Integers:
        return np.asarray(self.cases["of_class"])

    @property
    def answer(self) -> Integers:
        return np.asarray(self.cases["outcome"])

    @property
    def confidence(self) -> Floats:
        return np.asarray(self.cases["confidence"])

    @property
    def exception(self) -> Mask:
        return np.asarray(self.truth != CODE[MATCH])

    @property
    def flagged(self) -> Mask:
        """Whether the answer is an exception's label or ESCALATE."""
        return np.asarray((self.answer != CODE[MATCH]) & (self.answer != CODE[NO_ANSWER]))

    @property
    def answered(self) -> Mask:
        """Whether the answer is one of the ten labels."""
        return self.answer < len(LABELS)


def cost_table(costs: Mapping[str, float]) -> Floats:
    """Return the cost of each answer (column) to each true label (row)."""
    table = np.full((len(LABELS), len(ANSWERS)), costs["wrong_type"])
    table[CODE[MATCH], :] = costs["false_flag"]
    table[:, CODE[MATCH]] = costs["miss"] * WEIGHT
    table[:, [CODE[ESCALATE], CODE[NO_ANSWER]]] = costs["review"]
    np.fill_diagonal(table, 0)
    return table


def outcomes_of(tasks: Sequence[Row], run: Predictions, options: ScoringOptions) -> PairOutcomes:
    table, cases = cost_table(options.costs), []
    for at, task in enumerate(tasks):
        truth = CODE[task["label"]]
        answer, confidence, strict = _read(run.rows.get(task["id"]))
        cases.append((at, truth, answer, answer == truth, table[truth, answer], confidence, strict))
    return PairOutcomes(len(tasks), np.array(cases, dtype=_CASE), options)


def written_label(row: Prediction) -> str | None:
    return None if row.answer is None else str(row.answer).strip() or None


def _read(row: Prediction | None) -> tuple[int, float | None, bool | None]:
    """Return the answer's code, its confidence, and whether the reply was strict JSON."""
    if row is None:
        return CODE[NO_ANSWER], None, None
    reply = None if row.output is None else parse_answer(row.output, cut_off=row.cut_off)
    written = written_label(row)
    label, confidence = written and canonical(written), row.confidence
    if reply and label is None and not row.decided:
        label = reply.label
    if reply and confidence is None and label == reply.label and not row.decided:
        confidence = reply.confidence
    code = CODE.get(label or NO_ANSWER, CODE[NO_ANSWER])
    return code, confidence, None if reply is None else reply.strict and code != CODE[NO_ANSWER]
