"""Settles a period from its text and its policy alone, by docs/period-rules.md."""

from reconbench.verifier.periods.fields import period_signature, read_period
from reconbench.verifier.periods.rendering import report_lines
from reconbench.verifier.periods.settlement import Settlement, settle

__all__ = ["Settlement", "period_signature", "read_period", "report_lines", "settle"]
