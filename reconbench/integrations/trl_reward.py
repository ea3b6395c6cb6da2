"""A reward function in TRL's shape. It needs no library."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

from reconbench.errors import InputError
from reconbench.prompts import parse_answer
from reconbench.taxonomy import EXCEPTIONS, LABELS, MATCH

# The default recipe: half of the tasks are clean, and the rest are spread evenly.
DEFAULT_MIX = {MATCH: len(EXCEPTIONS), **dict.fromkeys(EXCEPTIONS, 1)}
WRONG = 0.0
UNPARSEABLE = -0.2

Completion = str | Mapping[str, Any] | Sequence[Mapping[str, Any]] | None


def reward(
    prompts: Sequence[Any] | None = None,
    completions: Sequence[Completion] = (),
    *,
    label: Sequence[str] | None = None,
    class_mix: Mapping[str, float] | None = None,
    **columns: Any,
) -> list[float]:
    """One reward per completion, against the dataset's `label` column.

    A right label earns 1 / (number of classes × its class's share), so every constant answer
    earns the same on average, and a perfect model 1. A wrong label and ESCALATE earn 0, and a reply
    with no single label -0.2. `class_mix` gives each label's count or share in your training data,
    if it is not the default recipe's: bind it with `functools.partial`.
    """
    if label is None or isinstance(label, str) or len(label) != len(completions):
        raise InputError(
            "reward needs `completions` and the dataset's `label` column, one label per "
            "completion: reward(completions=[...], label=[...])"
        )
    earned = _reward_when_right(DEFAULT_MIX if class_mix is None else class_mix)
    rewards = []
    for completion, truth in zip(completions, label, strict=True):
        if truth not in earned:
            raise InputError(f"the label {truth!r} is not in the class mix: {', '.join(earned)}")
        answer = parse_answer(_text(completion)).label
        rewards.append(earned[truth] if answer == truth else WRONG if answer else UNPARSEABLE)
    return rewards


def _reward_when_right(mix: Mapping[str, float]) -> dict[str, float]:
    for name, share in mix.items():
        if name not in LABELS:
            raise InputError(f"the class mix names {name!r}, which is not a label")
        if not isinstance(share, Real) or not 0 <= float(share) < math.inf:
            raise InputError(f"the share of {name} must be a number, 0 or more, not {share!r}")
    present = {name: float(share) for name, share in mix.items() if share}
    total = sum(present.values())
    return {name: total / (len(present) * share) for name, share in present.items()}


def _text(completion: Completion) -> str:
    """A completion is text, or the messages of a turn, of which the model's last one answers."""
    if isinstance(completion, str):
        return completion
    turn = [completion] if isinstance(completion, Mapping) else completion or ()
    own = [message for message in turn if message.get("role", "assistant") == "assistant"]
    content = (own[-1].get("content") if own else None) or ""
    if isinstance(content, str):
        return content
    return "".join(part.get("text") or "" for part in content)
