"""The two models that baselines and probes fit, through scikit-learn (the extra `audit`)."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from reconbench.errors import import_extra
from reconbench.scoring.predictions import Prediction

# Words, and numbers whole. Closing tags repeat what opening ones said.
_CLOSING_TAG = re.compile(r"</\w+>")
_TOKEN = re.compile(r"[^\W\d_]+|\d+")


@contextmanager
def fitting() -> Iterator[None]:
    """One thread: sums then add up in one order, and small fits run faster on a busy machine."""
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
    return [
        Prediction(str(model.classes_[chances.argmax()]), confidence=round(float(chances.max()), 3))
        for chances in model.predict_proba(features)
    ]
