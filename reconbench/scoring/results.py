"""What `score` and `compare` return. docs/scoring.md defines each figure."""

from typing import TypedDict

from reconbench.scoring.figures import Figure, OptionsUsed, PairedFigures, Scorecard


class ScoredSplit(TypedDict):
    """`sha256` is None for rows in memory, and for rows that lack columns."""

    split: str | None
    sha256: str | None
    n: int


class ResultHeader(TypedDict):
    """`kind` is "pair" or "period". `subset`: only `n` of the split's tasks were scored."""

    format_version: int
    kind: str
    dataset: ScoredSplit
    subset: bool
    settings: OptionsUsed


class ScoreResult(ResultHeader, Scorecard):
    """One run's figures. `metrics` maps each name to `{value, n, ci}`."""

    name: str


class CompareResult(ResultHeader, PairedFigures):
    """Two runs on the same tasks. Each of `margins` is A's value less B's."""


class BaselineScore(TypedDict):
    description: str
    metrics: dict[str, Figure]
