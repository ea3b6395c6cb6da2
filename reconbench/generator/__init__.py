"""Draws tasks and writes their messages. docs/generator.md explains the design."""

from reconbench.generator.recipe import Recipe
from reconbench.generator.recipe_files import load_recipe, recipe_from_dict
from reconbench.generator.tasks import GENERATOR_VERSION, draw_task

__all__ = ["GENERATOR_VERSION", "Recipe", "draw_task", "load_recipe", "recipe_from_dict"]
