"""What a model is asked, and how its reply is read."""

from reconbench.prompts.answers import Answer, parse_answer
from reconbench.prompts.render import VIEWS, messages, prompt_hash, prompt_record
from reconbench.prompts.texts import PROMPTS
from reconbench.prompts.voting import vote

__all__ = [
    "PROMPTS",
    "VIEWS",
    "Answer",
    "messages",
    "parse_answer",
    "prompt_hash",
    "prompt_record",
    "vote",
]
