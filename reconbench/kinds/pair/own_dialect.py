"""A recipe's own dialect must be a sound dialect file, and read back as it is written."""

from dataclasses import replace

from reconbench.dataset.task_maker import Objection
from reconbench.errors import InputError
from reconbench.generator import draw_task
from reconbench.generator.pairs.recipe import OWN_DIALECT, HeldOut, PairRecipe
from reconbench.generator.recipe_files import RecipeReader
from reconbench.kinds.pair.checks import admit
from reconbench.readers.dialects import read_dialect

_TRIALS = 150


def check_own_dialect(reader: RecipeReader, recipe: PairRecipe) -> None:
    path = reader.path_of("dialect_file")
    trial = replace(
        recipe,
        exception_rate=0,
        statement_formats={"MT940": 1},
        dialects={OWN_DIALECT: 1},
        held_out=HeldOut(0, ()),
        entries=(4, 4),
    )
    with reader.at("dialect_file" if path else "own_dialect"):
        read_dialect(path or reader.content["own_dialect"])
        judged = (admit(draw_task(0, trial, "train", index)) for index in range(_TRIALS))
        objections = [one for one in judged if isinstance(one, Objection)]
        # One may be chance, which the gate redraws.
        if len(objections) > 1:
            raise InputError(f"this dialect does not read back as written: {objections[0].reason}")
