"""A bag of words. It can't compare one side with the other, so it shows what wording gives away."""

import json
from collections.abc import Sequence

from reconbench.scoring import learning
from reconbench.scoring.grader import Baseline, Predictor, Row


def _texts(tasks: Sequence[Row]) -> list[str]:
    return [
        f"{task['ledger']}\n{task['statement'] or 'NOSTATEMENT'}\n{json.dumps(task['policy'])}"
        for task in tasks
    ]


def _fit(train: Sequence[Row]) -> Predictor:
    with learning.fitting():
        words = learning.vectorizer()
        model = learning.logistic_regression()
        model.fit(words.fit_transform(_texts(train)), [task["label"] for task in train])
    return lambda tasks: learning.most_likely(model, words.transform(_texts(tasks)))


BASELINE = Baseline(
    "TF-IDF of the wire text and policy, with logistic regression",
    _fit,
    columns=("ledger", "statement", "policy"),
    train_size=2000,
)
