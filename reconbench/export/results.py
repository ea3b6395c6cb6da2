"""What `export_dataset` returns."""

from typing import Any, NotRequired, TypedDict


class ExportResult(TypedDict):
    """An export's record, as in its export.json. `counts` are of tasks, by split.

    `prompts` gives each view's prompt, with its hash. All but "files" and "harbor" have
    `prompt_lengths`. "hf" has the card's `baselines` and `contamination`, or None where they could
    not be measured. `max_length` and `max_completion_length` are the tokens to allow in training,
    for a whole example and for its reply. Only a push has `commit_url`. `croissant_lacks` names the
    options that croissant.json still needs.
    """

    reconbench_export: int
    format: str
    seed: int | None
    answers: NotRequired[bool]
    prompts: dict[str, dict[str, Any]]
    counts: dict[str, int]
    rationale: NotRequired[bool]
    prompt_lengths: NotRequired[dict[str, Any]]
    max_length: NotRequired[int]
    max_completion_length: NotRequired[int]
    baselines: NotRequired[dict[str, Any] | None]
    contamination: NotRequired[dict[str, Any] | None]
    croissant_lacks: NotRequired[list[str]]
    card_sha256: NotRequired[str]
    answers_sha256: NotRequired[str]
    commit_url: NotRequired[str]
