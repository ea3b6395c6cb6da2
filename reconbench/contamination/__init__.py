"""Finds test tasks, or edited copies of them, in training data. See docs/contamination.md."""

from reconbench.contamination.measure import nearest_neighbours, surface_overlap

__all__ = ["nearest_neighbours", "surface_overlap"]
