"""Draws tasks. docs/generator.md explains the design."""

from reconbench.generator.pairs.recipe_reading import load_recipe
from reconbench.generator.pairs.tasks import GENERATOR_VERSION, draw_task

__all__ = ["GENERATOR_VERSION", "draw_task", "load_recipe"]
