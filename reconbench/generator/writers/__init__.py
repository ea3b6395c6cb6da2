"""Writes bank messages from plain records, for every kind of task. See docs/generator.md."""

from importlib import import_module

from reconbench.generator.writers.formats import StatementFormat

# Each module describes one format, as its FORMAT. Recipes weigh them in this order.
_STATEMENT_MODULES = ("mt940", "mt950", "camt053", "camt054", "camt052")

STATEMENT_FORMATS: dict[str, StatementFormat] = {
    each.name: each
    for each in (import_module(f"{__name__}.{module}").FORMAT for module in _STATEMENT_MODULES)
}
