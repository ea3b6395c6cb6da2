"""Where the generator and the verifier meet: make datasets, check them and read them."""

from reconbench.dataset.generation import generate
from reconbench.dataset.reading import load, show
from reconbench.dataset.sequence import tasks
from reconbench.dataset.verification import verify

__all__ = ["generate", "load", "show", "tasks", "verify"]
