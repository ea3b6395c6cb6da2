"""Draws task number i of a split, from the seed and the recipe alone."""

import hashlib
from typing import Any

from reconbench.generator.drawing.draw import HARDEST, Draw
from reconbench.generator.drawing.pools import pool_of_split
from reconbench.generator.drawing.vocabulary import load_vocabulary
from reconbench.generator.pairs.account import draw_account
from reconbench.generator.pairs.entries import draw_statement
from reconbench.generator.pairs.faults import FAULTS, inject_faults
from reconbench.generator.pairs.layout import TaskLayout, draw_layout
from reconbench.generator.pairs.ledger import write_ledger
from reconbench.generator.pairs.recipe import PairRecipe
from reconbench.generator.pairs.records import entry_records, ledger_record
from reconbench.generator.pairs.scenario import draw_scenario
from reconbench.generator.pairs.schedule import label_at
from reconbench.taxonomy import MATCH

# What manifests record. A recipe gives the same tasks in every release, so a change to the
# generator needs a recipe key (see option_keys.py), and never a new version.
GENERATOR_VERSION = 1


def _task_id(key: str, index: int) -> str:
    return hashlib.sha256(f"{key}|id|{index}".encode()).hexdigest()[:20]


def _layout_for(draw: Draw, recipe: PairRecipe, label: str, held_out: bool) -> TaskLayout:
    """Rejection gives a fault the very mix of layouts of the clean tasks that could carry it."""
    mix = recipe.mix
    while True:
        formats = mix.ledger_formats.pick(draw), mix.statement_formats.pick(draw)
        layout = draw_layout(draw, *formats, mix.options, held_out)
        if (label == MATCH or FAULTS[label].fits(layout)) and recipe.allows(layout, held_out):
            return layout


def draw_task(
    seed: int, recipe: PairRecipe, split: str, index: int, attempt: int = 0
) -> dict[str, Any]:
    """A row without its signature. Another `attempt` keeps the id and the label."""
    key = f"1|{seed}|{recipe.digest}|{split}"
    paired = split == "contrast"
    # Twins read the same stream, and only one of them has the fault applied.
    number = index // 2 if paired else index
    fault = label_at(key, recipe.mix.exceptions if paired else recipe.mix.labels, number)
    faulty = fault != MATCH and (
        not paired or Draw(f"{key}|twin|{number}", 1).below(2) == index % 2
    )

    stream = f"{key}|{number}|{attempt}"
    draw = Draw(stream, 256)
    difficulty = draw.between(*recipe.difficulty)
    options, pool = recipe.mix.options, pool_of_split(split)
    held_out = bool(options.held_out) and pool == "test" and draw.percent(options.held_out_percent)
    layout = _layout_for(draw, recipe, fault, held_out)
    vocabulary = load_vocabulary(recipe.vocabulary_folder, pool, options.practice.bank_calendars)
    account = draw_account(draw, layout, vocabulary, difficulty, options)
    scenario = draw_scenario(draw, account, paired=paired)
    if faulty:
        inject_faults(Draw(f"{stream}|faults", 24), scenario, fault, recipe.mix.exceptions.options)
    # The writers share no stream, so that twins differ only on the side that has the fault.
    ledger = write_ledger(Draw(f"{stream}|ledger", 24), scenario.ledger_account, scenario.ledger)
    statement, entries = None, []
    if scenario.arrived:
        statement_draw = Draw(f"{stream}|statement", 12)
        style = layout.dialect.draw_style(statement_draw, difficulty)
        written = layout.dialect.write(statement_draw, draw_statement(draw, scenario, style))
        statement, entries = written.text, entry_records(scenario, written.printed)
    row = {
        "id": _task_id(key, index),
        "split": split,
        "difficulty": difficulty / HARDEST,
        "ledger": ledger.text,
        "statement": statement,
        "ledger_format": layout.ledger_format.name,
        "statement_format": layout.statement_format.name if scenario.arrived else None,
        "policy": scenario.account.policy(),
        "label": fault if faulty else MATCH,
        "faults": scenario.faults,
        "twin": _task_id(key, index ^ 1) if paired else None,
        "fields": {"ledger": ledger_record(scenario, ledger), "entries": entries},
    }
    if options.annotations:
        # The verifier says which clauses decide.
        row |= {"layout": "held-out" if held_out else "shared", "decided_by": None}
    return row
