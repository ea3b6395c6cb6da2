"""Settle a period from its text and its policy alone, by docs/period-rules.md."""

from reconbench.verifier.periods.fields import read_period
from reconbench.verifier.periods.settlement import settle

__all__ = ["read_period", "settle"]
