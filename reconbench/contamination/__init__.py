"""Whether test tasks, or payments much like them, occur in training data."""

from reconbench.contamination.exact import exact_neighbours
from reconbench.contamination.lsh import minhashes
from reconbench.contamination.measure import compare_shards, measure_contamination
from reconbench.contamination.neighbours import Neighbour, nearest_neighbours, surface_overlap
from reconbench.contamination.reading import task_shingles
from reconbench.contamination.shingles import NEAR_THRESHOLD, jaccard

__all__ = [
    "NEAR_THRESHOLD",
    "Neighbour",
    "compare_shards",
    "exact_neighbours",
    "jaccard",
    "measure_contamination",
    "minhashes",
    "nearest_neighbours",
    "surface_overlap",
    "task_shingles",
]
