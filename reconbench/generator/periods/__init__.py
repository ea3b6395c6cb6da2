"""Simulates a business's month, and writes it to a ledger and to statements.

docs/generator.md explains the design.
"""

from reconbench.generator.periods.recipe import PeriodRecipe, read_recipe
from reconbench.generator.periods.tasks import GENERATOR_VERSION, Draft, draw_period

__all__ = ["GENERATOR_VERSION", "Draft", "PeriodRecipe", "draw_period", "read_recipe"]
