"""A pair's rationale: the rules in order, on the task's values, up to the one that fires."""

from reconbench.verifier.pairs.rationale.walk import rationale_of

__all__ = ["rationale_of"]
