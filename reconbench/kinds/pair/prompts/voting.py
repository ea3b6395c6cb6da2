"""Several replies to one task, as one answer."""

from collections.abc import Sequence

from reconbench.kinds.pair.replies import Answer, parse_answer
from reconbench.prompts.replies import majority


def vote(outputs: Sequence[str | None]) -> tuple[Answer, str | None]:
    """The majority's answer, and the first reply that gave it.

    A tie goes to the label that was given first. A reply with no answer casts no vote but counts
    in the vote share, which is the confidence. A lone reply keeps the confidence that it states.
    """
    answers = [parse_answer(output) for output in outputs]
    first, votes = majority([answer.label for answer in answers])
    answer = answers[first]
    if votes and len(outputs) > 1:
        answer = Answer(answer.label, votes / len(outputs), answer.strict)
    return answer, outputs[first]
