"""How tasks are put to a model: our prompt or a user's, worked examples and an answer schema."""

from reconbench.asking.wording import Wording, wording_of

__all__ = ["Wording", "wording_of"]
