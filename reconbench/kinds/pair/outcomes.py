"""One run's answers beside the true labels, as arrays that metrics read."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reconbench.errors import InputError, name_some
from reconbench.kinds.pair.replies import parse_answer
from reconbench.scoring.grader import Outcomes, Row, ScoringOptions
from reconbench.scoring.intervals import Floats, Integers, Mask, Sampling
from reconbench.scoring.predictions import Prediction, Predictions, canonical, run_warnings
from reconbench.taxonomy import ESCALATE, LABELS, MATCH, RULES

NO_ANSWER = "NO_ANSWER"
ANSWERS = (*LABELS, ESCALATE, NO_ANSWER)
CODE = {answer: code for code, answer in enumerate(ANSWERS)}
WEIGHT = np.array([*(rule.weight for rule in RULES), 0.0])


@dataclass(frozen=True)
class PairOutcomes(Outcomes):
    """`truth` and `answer` index ANSWERS. `confidence` and `strict` are NaN where unknown."""

    truth: Integers
    answer: Integers
    confidence: Floats
    strict: Floats
    options: ScoringOptions

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def right(self) -> Mask:
        return np.asarray(self.answer == self.truth)

    @property
    def cost(self) -> Floats:
        return cost_table(self.options.costs)[self.truth, self.answer]

    @property
    def classes(self) -> dict[str, Integers]:
        present = np.unique(self.truth)
        return {ANSWERS[code]: (self.truth == code).astype(np.int64) for code in present}

    @property
    def mistakes(self) -> list[Hashable]:
        answers = zip(self.answer, self.right, strict=True)
        return [None if is_right else ANSWERS[code] for code, is_right in answers]

    @property
    def exception(self) -> Mask:
        return np.asarray(self.truth != CODE[MATCH])

    @property
    def flagged(self) -> Mask:
        return np.asarray((self.answer != CODE[MATCH]) & (self.answer != CODE[NO_ANSWER]))

    @property
    def answered(self) -> Mask:
        return self.answer < len(LABELS)

    def only(self, keep: Mask) -> "PairOutcomes":
        return PairOutcomes(
            self.truth[keep],
            self.answer[keep],
            self.confidence[keep],
            self.strict[keep],
            self.options,
        )

    def within_class(self, name: str, elsewhere: "PairOutcomes") -> "PairOutcomes":
        inside = self.truth == CODE[name]
        return replace(self, answer=np.where(inside, self.answer, elsewhere.answer))


def cost_table(costs: Mapping[str, float]) -> Floats:
    """The cost of each answer (column) to each true label (row)."""
    table = np.full((len(LABELS), len(ANSWERS)), costs["wrong_type"])
    table[CODE[MATCH], :] = costs["false_flag"]
    table[:, CODE[MATCH]] = costs["miss"] * WEIGHT
    table[:, [CODE[ESCALATE], CODE[NO_ANSWER]]] = costs["review"]
    np.fill_diagonal(table, 0)
    return table


def outcomes_of(
    tasks: Sequence[Row], predictions: Predictions, options: ScoringOptions
) -> PairOutcomes:
    read = [_read(predictions.rows.get(task["id"])) for task in tasks]
    return PairOutcomes(
        truth=np.array([CODE[task["label"]] for task in tasks], dtype=np.int64),
        answer=np.array([answer for answer, _, _ in read], dtype=np.int64),
        confidence=np.array([confidence for _, confidence, _ in read], dtype=np.float64),
        strict=np.array([strict for _, _, strict in read], dtype=np.float64),
        options=options,
    )


def _read(row: Prediction | None) -> tuple[int, float | None, bool | None]:
    if row is None:
        return CODE[NO_ANSWER], None, None
    reply = None if row.output is None else parse_answer(row.output, cut_off=row.cut_off)
    label, confidence = row.label and canonical(row.label), row.confidence
    if reply and label is None and not row.decided:
        label = reply.label
    if reply and confidence is None and label == reply.label and not row.decided:
        confidence = reply.confidence
    code = CODE.get(label or NO_ANSWER, CODE[NO_ANSWER])
    return code, confidence, None if reply is None else reply.strict and code != CODE[NO_ANSWER]


def warnings_for(
    tasks: Sequence[Row], predictions: Predictions, options: ScoringOptions
) -> list[str]:
    """Why some tasks count as unanswered, where the cause may be the file or the server."""
    warnings = run_warnings([task["id"] for task in tasks], predictions, options.costs)
    labels = (row.label for row in predictions.rows.values() if row.label)
    if unknown := Counter(label for label in labels if canonical(label) not in CODE):
        warnings.append(
            f"{unknown.total()} predictions in {predictions.name} give no known label, "
            f"and count as no answer: {name_some(list(unknown))}"
        )
    return warnings


def twin_pairs(tasks: Sequence[Row]) -> Integers:
    """The positions of each pair of twins that are both among `tasks`."""
    position = {task["id"]: index for index, task in enumerate(tasks)}
    twins = ((index, position.get(task.get("twin"), -1)) for index, task in enumerate(tasks))
    return np.array([pair for pair in twins if pair[0] < pair[1]], dtype=np.int64).reshape(-1, 2)


def sampling_of(tasks: Sequence[Row], options: ScoringOptions) -> Sampling:
    units = weights = None
    if len(pairs := twin_pairs(tasks)):
        units = np.arange(len(tasks))
        units[pairs[:, 1]] = pairs[:, 0]
    if (rate := options.exception_rate) is not None:
        exception = np.array([task["label"] != MATCH for task in tasks])
        share = exception.mean()
        if share in (0, 1):
            raise InputError("reweighting to an exception rate needs clean tasks and exceptions")
        weights = np.where(exception, rate / share, (1 - rate) / (1 - share))
    return Sampling(options.seed, weights, units)
