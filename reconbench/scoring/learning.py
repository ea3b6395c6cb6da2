"""The two models that baselines and probes fit with scikit-learn, and their inputs."""

import math
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

import numpy as np

from reconbench.errors import import_extra
from reconbench.scoring.predictions import Prediction

# Named numbers that describe one example.
Features = dict[str, Any]

# Trees get this in place of NaN, since a column that is all NaN can't be binned.
ABSENT = -1e6

# Words, and numbers whole. Closing tags repeat what opening ones said.
_CLOSING_TAG = re.compile(r"</\w+>")
_TOKEN = re.compile(r"[^\W\d_]+|\d+")


@contextmanager
def fitting() -> Iterator[None]:
    """Fit on one thread, so that sums add up in one order and results repeat exactly."""
    for module in ("sklearn.ensemble", "sklearn.linear_model"):
        import_extra(module, "audit")
    with import_extra("threadpoolctl", "audit").threadpool_limits(1), warnings.catch_warnings():
        # scikit-learn warns about few tasks per class, which the intervals show anyway.
        warnings.simplefilter("ignore", UserWarning)
        yield


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(_CLOSING_TAG.sub(" ", text))


def vectorizer() -> Any:
    text = import_extra("sklearn.feature_extraction.text", "audit")
    return text.TfidfVectorizer(analyzer=_tokens, min_df=2, sublinear_tf=True)


def logistic_regression() -> Any:
    return import_extra("sklearn.linear_model", "audit").LogisticRegression(C=10, max_iter=300)


def boosted_trees(rounds: int) -> Any:
    return import_extra("sklearn.ensemble", "audit").HistGradientBoostingClassifier(
        max_iter=rounds,
        max_leaf_nodes=12,
        min_samples_leaf=10,
        l2_regularization=1.0,
        max_bins=127,
        early_stopping=False,
        random_state=0,
    )


def most_likely(model: Any, features: Any) -> list[Prediction]:
    """Predict the likeliest class of each row, with its probability as the confidence."""
    return [
        Prediction(str(model.classes_[chances.argmax()]), confidence=round(float(chances.max()), 3))
        for chances in model.predict_proba(features)
    ]


def magnitude(value: Decimal | None) -> float:
    """Return log10 of an amount's size. Zero comes out below every real amount."""
    return ABSENT if value is None else math.log10(float(abs(value)) + 1e-12)


def as_matrix(rows: Sequence[Features]) -> Any:
    """Return a row for each example and a column for each feature, in order of name."""
    names = sorted({name for row in rows for name in row})
    return np.array([[row.get(name, ABSENT) for name in names] for row in rows], dtype=np.float64)
